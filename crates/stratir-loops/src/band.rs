//! Loops that each hold nothing but the next, and arithmetic that leads up to it.

use stratir::prelude::*;
use stratir_dialect_std::scf::ForOp;

use crate::analysis::{Body, Dependences, Distance};
use crate::counted::{bounds, constant_step, is_arithmetic, statements};

/// With its tiles and guards, no nest is nearly as deep as this.
const DEEPEST_TRANSFORMED: usize = 64;

/// The loop that ends the body, if neither carries values, and all before it may be run again at any time. `body` is that
/// of the band's first loop.
pub(crate) fn next_in_band(ir: &Ir, outer: ForOp, body: &Body) -> Option<ForOp> {
    let mut ops = statements(ir, outer.body(ir));
    let inner = ops.pop()?.cast::<ForOp>(ir)?;
    let fits = [outer, inner].iter().all(|&op| may_be_in_band(ir, op))
        && ops.iter().all(|&op| is_arithmetic(ir, op) || body.is_steady_load(op));
    fits.then_some(inner)
}

pub(crate) fn may_be_in_band(ir: &Ir, op: ForOp) -> bool {
    constant_step(ir, op).is_some() && op.inits(ir).is_empty()
}

/// The longest band that starts with this loop, outermost first.
pub(crate) fn band_from(ir: &Ir, first: ForOp, body: &Body) -> Vec<ForOp> {
    std::iter::successors(Some(first), |&outer| next_in_band(ir, outer, body)).collect()
}

/// Whether `inner` has the same bounds throughout a run of `outer`.
pub(crate) fn spans_rectangle(ir: &Ir, outer: ForOp, inner: ForOp) -> bool {
    bounds(ir, inner).iter().all(|&bound| !is_inside(ir, bound, outer))
}

pub(crate) fn is_inside(ir: &Ir, value: Value, op: ForOp) -> bool {
    let owner = value.block(ir).map(|block| block.parent_op(ir));
    let around = std::iter::successors(owner, |inner| inner.parent_op(ir));
    around.take(DEEPEST_TRANSFORMED).any(|outer| outer == op.into())
}

/// Whether no trip depends on one that is earlier in `outer` and later in `inner`. Then either may go outside. `body` is
/// that of `outer`.
pub(crate) fn are_permutable(ir: &Ir, body: &Body, outer: ForOp, inner: ForOp) -> bool {
    let dependences = Dependences::new(ir, outer, body);
    let reversed = [Distance::later(outer.counter(ir)), Distance::earlier(inner.counter(ir))];
    !body.competing_pairs().any(|[first, second]| dependences.may_meet(first.1, second.1, &reversed))
}
