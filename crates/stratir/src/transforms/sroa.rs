//! `sroa`

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashSet;

use crate::analysis::DataLayout;
use crate::interfaces::{AnyDestructurableAccess, AnyDestructurableAllocation, Slot};
use crate::ir::Descendants;
use crate::pass::{Pass, PassContext};
use crate::{Ir, Result};

/// `sroa`: splits an allocated aggregate into one allocation for each part in use, and those parts in turn, so that
/// [`Mem2Reg`](super::Mem2Reg) can promote them.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Sroa;

impl Sroa {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for Sroa {
    fn name(&self) -> &'static str {
        "sroa"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.for_each_unit(&|context| {
            let allocations = Descendants::in_unit(context, context.op())
                .filter_map(|op| op.interface::<AnyDestructurableAllocation>(context));
            let mut pending: Vec<_> = allocations.filter(|op| !op.destructurable_slots(context).is_empty()).collect();
            if !pending.is_empty() {
                let layout = context.analysis::<DataLayout>();
                pending.reverse();
                while let Some(allocation) = pending.pop() {
                    split(context, &layout, allocation, &mut pending);
                }
            }
            Ok(())
        })
    }
}

/// Splits the first slot of the allocation that allows it, and adds what may be split next to `pending`.
fn split(
    rewriter: &mut PassContext<'_>,
    layout: &DataLayout,
    allocation: AnyDestructurableAllocation,
    pending: &mut Vec<AnyDestructurableAllocation>,
) {
    let mut slots = allocation.destructurable_slots(rewriter).into_iter();
    let Some((slot, (users, used))) = slots.find_map(|slot| Some((slot, examine(rewriter, layout, slot)?))) else {
        return;
    };
    rewriter.count("slots-split", 1);
    let allocate = |index| (index, allocation.allocate_part(rewriter.before(allocation), layout, slot, index));
    let parts: BTreeMap<_, _> = used.into_iter().map(allocate).collect();
    for user in users {
        user.rewire(rewriter.before(user), layout, slot, &parts);
    }
    let rest = allocation.release_destructured(rewriter, slot);
    let new = parts.values().rev().filter_map(|part| part.pointer().defining_op(rewriter));
    pending.extend(rest.into_iter().chain(new).filter_map(|op| op.interface::<AnyDestructurableAllocation>(rewriter)));
}

/// The ops that use the slot, and the parts that they use, if it can be split.
fn examine(ir: &Ir, layout: &DataLayout, slot: Slot) -> Option<(Vec<AnyDestructurableAccess>, BTreeSet<u64>)> {
    let (mut users, mut used, mut derived, mut seen) = (Vec::new(), BTreeSet::new(), Vec::new(), HashSet::new());
    for user in slot.pointer().users(ir).filter(|&user| seen.insert(user)) {
        users.push(user.interface::<AnyDestructurableAccess>(ir)?);
    }
    for user in &users {
        used.extend(user.parts_used(ir, layout, slot, &mut derived)?);
    }
    // In an unreachable block a pointer can be derived from itself.
    let mut visited = HashSet::new();
    while let Some(bounds) = derived.pop() {
        visited.insert(bounds.pointer()).then_some(())?;
        for user in bounds.pointer().users(ir) {
            let is_confined = !seen.contains(&user)
                && user.interface::<AnyDestructurableAccess>(ir)?.stays_within(ir, layout, bounds, &mut derived);
            is_confined.then_some(())?;
        }
    }
    Some((users, used))
}
