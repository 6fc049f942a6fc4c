//! The bounds of loop counters.

use stratir::analysis::{IntRange, RangeContext};
use stratir::builtin::DYNAMIC;
use stratir::num::Int;
use stratir::prelude::*;

use super::{ForOp, ForallOp, ParallelOp};

pub(super) fn attach(context: &mut Context) {
    context.attach::<Sequential>().attach::<Parallel>().attach::<Grid>();
}

/// The range of a counter in the body of its loop. Nothing is said if the loop cannot run, or if its step is not valid.
fn counter([lower, upper, step]: [IntRange; 3], is_unsigned: bool) -> Option<IntRange> {
    let (first, end, runs) = if is_unsigned {
        let (first, end) = (lower.unsigned_min(), upper.unsigned_max());
        (first, end, first.cmp_unsigned(end).is_lt() && !step.unsigned_max().is_zero())
    } else {
        let (first, end, longest) = (lower.signed_min(), upper.signed_max(), step.signed_max());
        (first, end, first.cmp_signed(end).is_lt() && !longest.is_zero() && !longest.is_negative())
    };
    let mut last = end.wrapping_sub(&Int::one(end.width()));
    if let (Some(_), Some(step)) = (lower.as_constant(), step.as_constant()) {
        last = last.wrapping_sub(&last.wrapping_sub(first).urem(step)?);
    }
    runs.then(|| IntRange::between(first, &last))
}

#[model(op, implements(InferIntRange))]
struct Sequential(ForOp);

impl InferIntRange for Sequential {
    fn infer_range(self, ir: &RangeContext<'_>, value: Value) -> Option<IntRange> {
        let op = Some(self.0).filter(|op| op.counter(ir) == value)?;
        let bounds = [ir.range(op.lower_bound(ir))?, ir.range(op.upper_bound(ir))?, ir.range(op.step(ir))?];
        counter(bounds, op.is_unsigned(ir))
    }
}

#[model(op, implements(InferIntRange))]
struct Parallel(ParallelOp);

impl InferIntRange for Parallel {
    fn infer_range(self, ir: &RangeContext<'_>, value: Value) -> Option<IntRange> {
        let (op, dimension) = (self.0, value.argument_of(ir).map(|_| value.index(ir))?);
        let range = |list: Values<'_>| ir.range(list.get(dimension)?);
        counter([range(op.lower_bounds(ir))?, range(op.upper_bounds(ir))?, range(op.steps(ir))?], false)
    }
}

#[model(op, implements(InferIntRange))]
struct Grid(ForallOp);

impl InferIntRange for Grid {
    fn infer_range(self, ir: &RangeContext<'_>, value: Value) -> Option<IntRange> {
        let (op, dimension, width) = (self.0, value.argument_of(ir).map(|_| value.index(ir))?, ir.width(value)?);
        let range = |entries: Vec<i64>, operands: Values<'_>| match *entries.get(dimension)? {
            DYNAMIC => ir.range(operands.get(entries[..dimension].iter().filter(|&&entry| entry == DYNAMIC).count())?),
            entry => Some(IntRange::constant(&Int::from_i64(width, entry))),
        };
        let lower = range(op.static_lower_bound(ir), op.dynamic_lower_bound(ir))?;
        let upper = range(op.static_upper_bound(ir), op.dynamic_upper_bound(ir))?;
        counter([lower, upper, range(op.static_step(ir), op.dynamic_step(ir))?], false)
    }
}
