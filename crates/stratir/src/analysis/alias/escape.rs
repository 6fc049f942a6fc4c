//! Which allocations only their own function can reach.

use hashbrown::HashMap;

use super::place::Root;
use crate::analysis::DataLayout;
use crate::interfaces::{AnyPointerOrigin, AnyReentry, AnyRegionBranch, AnyView, Flow, Origin};
use crate::ir::Descendants;
use crate::ir::unit::NONE;
use crate::traits::flag;
use crate::{Ir, Op, Region, Value};

/// How an op runs its regions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nesting {
    /// At most one of them, once, before it returns.
    Once,
    /// Any number of times, one after another.
    Repeated,
    /// Any number of times, perhaps on several threads, before it returns.
    Concurrent,
    /// In an unknown way, or with effects of its own.
    Opaque,
}

impl Nesting {
    pub(crate) fn of(ir: &Ir, op: Op) -> Self {
        let is_transparent = op.has(ir, flag::RECURSIVE_EFFECTS)
            && !op.has(ir, flag::ISOLATED)
            && op.own_effects(ir).is_some_and(|effects| effects.is_empty())
            && op.regions(ir).all(|region| region.has_ssa_dominance(ir) || region.ops(ir).next().is_none());
        let Some(branch) = op.interface::<AnyRegionBranch>(ir).filter(|_| is_transparent) else {
            return if is_transparent { Self::Concurrent } else { Self::Opaque };
        };
        let is_last = |index| branch.all_targets(ir, Flow::Region(index)).iter().all(|&next| next == Flow::Parent);
        if (0..op.region_count(ir)).all(is_last) { Self::Once } else { Self::Repeated }
    }
}

/// The regions of `op` whose ops run in order and belong to this function, with their indices.
pub(crate) fn ordered_regions(ir: &Ir, op: Op) -> impl Iterator<Item = (usize, Region)> {
    let count = if ir.op_record(op).1.body == NONE { op.region_count(ir) } else { 0 };
    (0..count)
        .map(move |index| (index, op.region_at(ir, index)))
        .filter(move |(_, region)| region.has_ssa_dominance(ir))
}

/// The results of `op` that are views of `pointer`.
fn views_of(ir: &Ir, op: Op, pointer: Value) -> impl Iterator<Item = Value> {
    let view = op.interface::<AnyView>(ir);
    op.results(ir).filter(move |&result| view.is_some_and(|view| view.view_source(ir, result) == Some(pointer)))
}

/// The local allocations of a function.
#[derive(Debug, Default)]
pub(super) struct Locals {
    /// For each allocation, and each view of one.
    pub(super) roots: HashMap<Value, Root>,
    /// For each that does not escape, its address and its views, each after its source.
    pub(super) private: Vec<Vec<Value>>,
}

impl Locals {
    pub(super) fn find(ir: &Ir, layout: &DataLayout, unit: Op) -> Self {
        // For a region that runs as a part of the one around it, the outermost such.
        let mut threads = HashMap::<Region, Region>::new();
        let thread_of = |threads: &HashMap<Region, Region>, op: Op| {
            op.parent_region(ir).map(|region| threads.get(&region).copied().unwrap_or(region))
        };
        let (mut allocations, mut is_reentered) = (Vec::new(), false);
        for op in Descendants::in_unit(ir, unit) {
            if op.region_count(ir) > 0
                && matches!(Nesting::of(ir, op), Nesting::Once | Nesting::Repeated)
                && let Some(thread) = thread_of(&threads, op)
            {
                threads.extend(op.regions(ir).map(|region| (region, thread)));
            }
            is_reentered |= op.interface::<AnyReentry>(ir).is_some_and(|op| op.returns_twice(ir));
            if let Some(source) = op.interface::<AnyPointerOrigin>(ir)
                && op.interface::<AnyView>(ir).is_none()
                && source.origin(ir, layout) == Some(Origin::Local)
            {
                allocations.push(op);
            }
        }
        let mut locals = Self::default();
        for allocation in allocations {
            // After a second return, control has come from any call, along an edge that the graph lacks.
            let (mut escapes, thread) = (is_reentered, thread_of(&threads, allocation));
            let (mut pointers, mut done) = (vec![allocation.result_at(ir, 0)], 0);
            locals.roots.insert(pointers[0], Root::Private(allocation));
            while let Some(&pointer) = pointers.get(done) {
                done += 1;
                for user in pointer.users(ir) {
                    let mut is_borrowed = match user.as_access(ir) {
                        Some(access) => access.pointer() == pointer && access.value() != pointer,
                        None => user.role_for_pointers(ir).is_some(),
                    };
                    for view in views_of(ir, user, pointer) {
                        is_borrowed = true;
                        if locals.roots.insert(view, Root::Private(allocation)).is_none() {
                            pointers.push(view);
                        }
                    }
                    escapes |= !is_borrowed || thread_of(&threads, user) != thread;
                }
            }
            match escapes {
                true => locals.roots.extend(pointers.into_iter().map(|pointer| (pointer, Root::Escaped(allocation)))),
                false => locals.private.push(pointers),
            }
        }
        locals
    }
}
