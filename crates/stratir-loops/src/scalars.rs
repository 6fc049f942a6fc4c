//! Keeps elements in values, within a trip and from trip to trip.

use stratir::Mapping;
use stratir::prelude::*;
use stratir_dialect_std::scf::ForOp;

use crate::analysis::{Access, Body, Dependences};
use crate::counted::{carry, guard, hoist_invariants, is_flat};
use crate::nest::Nest;
use crate::recurrences;

pub(crate) fn replace_scalars(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    for mut op in nest.loops(rewriter) {
        if is_flat(rewriter, op) && forward(rewriter, op) {
            nest.changed(rewriter, op, format_args!("repeated accesses within a trip are merged"));
        }
        hoist_invariants(rewriter, op);
        let found = recurrences::find(rewriter, op);
        if !found.is_empty() {
            nest.changed(rewriter, op, format_args!("elements passed on to the next trip: {}", found.len()));
            op = recurrences::pass_on(rewriter, op, &found);
        }
        let elements = fixed_elements(rewriter, op);
        if !elements.is_empty() {
            nest.changed(rewriter, op, format_args!("elements kept in values: {}", elements.len()));
            promote(rewriter, op, &elements);
        }
    }
}

/// Erases the loads of what the trip already has, and the stores that it overwrites. Gives whether there were any.
fn forward(rewriter: &mut Rewriter<'_>, op: ForOp) -> bool {
    let body = Body::of(rewriter, op);
    let dependences = Dependences::new(rewriter, op, &body);
    let mut kept: Vec<&Access> = Vec::new();
    let mut replacements = Vec::new();
    for access in &body.accesses {
        // A load looks back as far as a store that may change its element, and a store as far as a load that may see it.
        let is_relevant = |earlier: &&Access| {
            earlier.has_place_of(access)
                || (earlier.memref == access.memref
                    && earlier.is_store() != access.is_store()
                    && dependences.may_meet_in_a_trip(earlier, access))
        };
        match kept.iter().rposition(is_relevant).filter(|&at| kept[at].has_place_of(access)) {
            Some(at) if !access.is_store() => {
                replacements.push((access.op, Some(kept[at].op)));
                continue;
            }
            Some(at) if kept[at].is_store() => replacements.push((kept.remove(at).op, None)),
            _ => {}
        }
        kept.push(access);
    }
    // In this order, each op is erased only after it has served as a source.
    for &(erased, source) in &replacements {
        let value = source.map(|source| element_after(rewriter, source));
        rewriter.replace(erased, value);
    }
    !replacements.is_empty()
}

/// What the element holds once this load or store has run.
fn element_after(ir: &Ir, access: Op) -> Value {
    Body::operands_of(ir, access).and_then(|operands| operands.2).unwrap_or_else(|| access.result_at(ir, 0))
}

/// For each element that every trip starts by loading, and that no other access can disturb, all its accesses.
fn fixed_elements(ir: &Ir, op: ForOp) -> Vec<Vec<Op>> {
    let body = Body::of(ir, op);
    let dependences = Dependences::new(ir, op, &body);
    let mut elements = Vec::new();
    for first in &body.accesses {
        if first.is_store() || first.op.operands(ir).any(|operand| body.defines(operand)) {
            continue;
        }
        let of_memref = body.accesses.iter().filter(|access| access.memref == first.memref);
        let (own, others): (Vec<_>, Vec<_>) = of_memref.partition(|access| access.has_place_of(first));
        let is_written = own.iter().any(|access| access.is_store());
        let disturbs = |other: &&Access| (is_written || other.is_store()) && dependences.may_meet(first, other, &[]);
        if own[0].op == first.op && own.iter().all(|access| access.is_direct()) && !others.iter().any(disturbs) {
            elements.push(own.iter().map(|access| access.op).collect());
        }
    }
    elements
}

/// Loads each element before the loop, carries it through, and stores it afterwards.
fn promote(rewriter: &mut Rewriter<'_>, mut op: ForOp, elements: &[Vec<Op>]) {
    guard(rewriter, op);
    let body = op.body(rewriter);
    for accesses in elements {
        let load = rewriter.before(op).clone_op(accesses[0], &mut Mapping::new());
        let first = load.result_at(rewriter, 0);
        let (ty, location) = (first.ty(rewriter), load.location(rewriter));
        let is_store = |ir: &Ir, access: Op| access.results(ir).is_empty();
        let last_store = accesses.iter().copied().rfind(|&access| is_store(rewriter, access));
        let mut current = if last_store.is_some() { rewriter.add_argument(body, ty, location) } else { first };
        for &access in accesses {
            if !is_store(rewriter, access) {
                rewriter.replace(access, [current]);
                continue;
            }
            current = element_after(rewriter, access);
            if Some(access) != last_store {
                rewriter.erase(access);
            }
        }
        let Some(store) = last_store else { continue };
        op = carry(rewriter, op, first, current);
        let last = op.results(rewriter).next_back().expect("a result was just added");
        let operands: Vec<_> = std::iter::once(last).chain(load.operands(rewriter)).collect();
        rewriter.move_op(store, InsertPoint::After(op.into()));
        rewriter.set_operands(store, operands);
    }
    hoist_invariants(rewriter, op);
}
