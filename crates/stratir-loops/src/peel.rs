//! Takes the first trip, or a last one that has less than a whole step, out of a loop.

use stratir::prelude::*;
use stratir_dialect_std::arith::{AddIOp, MaxSIOp, MinSIOp, MinUIOp, RemUIOp, SubIOp};
use stratir_dialect_std::scf::ForOp;

use crate::analysis::Linear;
use crate::counted::{bounds, constant, is_signed_index, split_off_back, split_off_front, trip_count};
use crate::emit::Emit;
use crate::nest::Nest;

pub(crate) fn peel(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    // From the outside in, so that the loops in a peeled trip are not peeled again.
    for op in nest.loops(rewriter).into_iter().rev() {
        if !is_signed_index(rewriter, op) || trip_count(rewriter, op).is_some_and(|trips| trips <= 1) {
            continue;
        }
        if nest.settings.peel_front == Some(true) {
            nest.changed(rewriter, op, format_args!("peeled by its first trip"));
            peel_first(rewriter, op);
        } else if constant(rewriter, op.step(rewriter)) != Some(1) {
            peel_partial(rewriter, nest, op);
        }
    }
}

/// The distance between a loop's bounds, which is unsigned, or 0 if it has no trips.
fn span(rewriter: &mut Rewriter<'_>, op: ForOp) -> Value {
    let [lower, upper, _] = bounds(rewriter, op);
    let end = rewriter.before(op).binary::<MaxSIOp>(upper, lower);
    rewriter.binary::<SubIOp>(end, lower)
}

fn peel_first(rewriter: &mut Rewriter<'_>, op: ForOp) {
    let ([lower, _, step], span) = (bounds(rewriter, op), span(rewriter, op));
    let taken = rewriter.binary::<MinUIOp>(step, span);
    let second = rewriter.binary::<AddIOp>(lower, taken);
    split_off_front(rewriter, op, second, second);
}

fn peel_partial(rewriter: &mut Rewriter<'_>, nest: &mut Nest, op: ForOp) {
    let ir: &Ir = rewriter;
    let [lower, _, step] = bounds(ir, op);
    let minima: Vec<_> = op.walk(ir).filter_map(|inner| Some((inner, whole_operand(ir, op, inner)?))).collect();
    let is_even = match bounds(ir, op).map(|bound| constant(ir, bound)) {
        [Some(lower), Some(upper), Some(step)] => step > 0 && upper.abs_diff(lower) % step.unsigned_abs() == 0,
        _ => false,
    };
    if !is_even {
        nest.changed(ir, op, format_args!("peeled by its last trip, if that has less than a whole step"));
        let (span, one) = (span(rewriter, op), rewriter.index(1));
        // A loop without trips may have any step.
        let divisor = rewriter.binary::<MaxSIOp>(step, one);
        let rest = rewriter.binary::<RemUIOp>(span, divisor);
        let whole = rewriter.binary::<SubIOp>(span, rest);
        let end = rewriter.binary::<AddIOp>(lower, whole);
        split_off_back(rewriter, op, end);
    } else if !minima.is_empty() {
        nest.changed(ir, op, format_args!("needs no peeling, since each of its trips has a whole step"));
    }
    for (minimum, at) in minima {
        rewriter.replace(minimum, [minimum.operand(rewriter, at)]);
    }
}

/// If this is the size or the end of a trip's tile, which operand it is in a whole one.
fn whole_operand(ir: &Ir, op: ForOp, minimum: Op) -> Option<usize> {
    (is_any!(minimum, ir, MinSIOp, MinUIOp) && Index::accepts(minimum.operand(ir, 0).ty(ir), ir)).then_some(())?;
    let ([_, upper, step], counter) =
        (bounds(ir, op).map(|bound| Linear::of(ir, bound)), Linear::unknown(op.counter(ir)));
    let operands = [0, 1].map(|at| Linear::of(ir, minimum.operand(ir, at)));
    let find = |whole: &Linear, limit: &Linear| {
        (0..2).find(|&at| operands[at].equals(whole) && operands[1 - at].equals(limit))
    };
    // From a negative counter, the distance to the upper bound might overflow as a signed number.
    let is_signed = minimum.is::<MinSIOp>(ir);
    let is_natural = constant(ir, op.lower_bound(ir)).is_some_and(|lower| lower >= 0);
    let size = find(&step, &upper.plus(&counter, -1)).filter(|_| !is_signed || is_natural);
    size.or_else(|| find(&counter.plus(&step, 1), &upper).filter(|_| is_signed || is_natural))
}
