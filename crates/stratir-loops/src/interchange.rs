//! Swaps loops, so that the inner ones walk along memory.

use stratir::prelude::*;
use stratir_dialect_std::scf::ForOp;

use crate::analysis::{Body, Stride};
use crate::band::{are_permutable, next_in_band, spans_rectangle};
use crate::counted::{LOWER_BOUND, UPPER_BOUND, bounds, counts_by_one, is_flat, statements, trip_count};
use crate::nest::Nest;

/// A reduction of up to this many trips stays inside. What it reads fits the cache, and its total a register.
pub(crate) const SHORT_REDUCTION: u64 = 128;
/// That is, unless the two loops are known to go through more elements than this.
const SMALL_MATRIX: u64 = 1 << 15;
/// A loop of fewer trips would cost more inside than it saves.
const FEWEST_INNER_TRIPS: u64 = 4;

pub(crate) fn interchange(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    // From the outside in, so that one loop can sink past several.
    for outer in nest.loops(rewriter).into_iter().rev() {
        if is_flat(rewriter, outer) {
            continue;
        }
        let (ir, body): (&Ir, _) = (rewriter, Body::of(rewriter, outer));
        let fits =
            |&inner: &ForOp| counts_by_one(ir, outer) && counts_by_one(ir, inner) && spans_rectangle(ir, outer, inner);
        let inner = next_in_band(ir, outer, &body).filter(fits);
        let Some(inner) = inner.filter(|&inner| pays(ir, &body, outer, inner)) else { continue };
        if are_permutable(rewriter, &body, outer, inner) {
            nest.changed(rewriter, outer, format_args!("interchanged with the loop inside it"));
            swap(rewriter, outer, inner);
        } else {
            nest.remark(rewriter, outer, format_args!("not interchanged: that might reverse a dependence"));
        }
    }
}

pub(crate) fn pays(ir: &Ir, body: &Body, outer: ForOp, inner: ForOp) -> bool {
    let strides = |op: ForOp| body.accesses.iter().map(move |each| (each, body.stride(ir, each, op.counter(ir))));
    // A scattered store costs more than a scattered load.
    let jumps = |op| -> usize {
        strides(op).filter(|each| each.1 == Stride::Other).map(|each| 1 + usize::from(each.0.is_store())).sum()
    };
    let is_reduction = strides(inner).any(|(access, stride)| access.is_store() && stride == Stride::Zero);
    let is_short = |trips: u64| {
        trips <= SHORT_REDUCTION && trips.saturating_mul(trip_count(ir, outer).unwrap_or(1)) <= SMALL_MATRIX
    };
    jumps(outer) < jumps(inner)
        && trip_count(ir, outer).is_none_or(|trips| trips >= FEWEST_INNER_TRIPS)
        && !(is_reduction && trip_count(ir, inner).is_some_and(is_short))
}

/// The two ops stay where they are, and trade their bounds, their locations and the uses of their counters.
fn swap(rewriter: &mut Rewriter<'_>, outer: ForOp, inner: ForOp) {
    // That the inner trips were independent says nothing of those in different trips of the outer loop.
    let are_independent = [outer, inner].map(|op| op.is_independent(rewriter));
    outer.set_independent(rewriter, are_independent == [true; 2]);
    inner.set_independent(rewriter, are_independent[0]);
    let inside = inner.body(rewriter);
    for op in statements(rewriter, outer.body(rewriter)).into_iter().rev().skip(1) {
        rewriter.move_op(op, InsertPoint::Start(inside));
    }
    let describe = |op: ForOp| {
        let ir: &Ir = rewriter;
        (bounds(ir, op), op.location(ir), op.counter(ir).uses(ir).collect::<Vec<_>>())
    };
    for (op, (bounds, location, uses)) in [(outer, describe(inner)), (inner, describe(outer))] {
        for at in [LOWER_BOUND, UPPER_BOUND] {
            rewriter.set_operand(op, at, bounds[at]);
        }
        rewriter.set_op_location(op, location);
        let counter = op.counter(rewriter);
        for each in uses {
            rewriter.set_operand(each.op(), each.index(), counter);
        }
    }
}
