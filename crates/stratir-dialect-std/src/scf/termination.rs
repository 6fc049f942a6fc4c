//! Showing that an `scf.while` ends.

use stratir::num::Int;
use stratir::prelude::*;

use super::WhileOp;
use super::carried::is_outer;
use super::regions::exit_of;
use crate::arith::{AddIOp, CmpIOp, CmpIPredicate, OverflowFlags, SubIOp};

/// How many ops are followed from a value toward the loop's counter.
const LONGEST_PATH: usize = 8;

/// A value that is an argument of the first region plus a constant.
struct Counted {
    /// The index of that argument.
    argument: usize,
    offset: Int,
    /// The kinds of overflow that all the steps on the way exclude.
    excluded: OverflowFlags,
}

fn trace(op: WhileOp, ir: &FoldContext<'_>, mut value: Value) -> Option<Counted> {
    let mut offset = Int::zero(value.ty(ir).int_width(ir)?);
    let (mut excluded, mut steps) = (OverflowFlags::NONE, 0);
    for _ in 0..LONGEST_PATH {
        if value.argument_of(ir) == Some(op.before_block(ir)) {
            // Several steps might each go their own way.
            let excluded = if steps == 1 { excluded } else { OverflowFlags::NONE };
            return Some(Counted { argument: value.index(ir), offset, excluded });
        }
        if value.argument_of(ir) == Some(op.after_block(ir)) {
            value = op.condition_op(ir).values(ir).get(value.index(ir))?;
            continue;
        }
        steps += 1;
        if let Some(sum) = value.defined_by::<AddIOp>(ir) {
            offset = offset.wrapping_add(&ir.int(sum.rhs(ir))?);
            (value, excluded) = (sum.lhs(ir), sum.overflow_flags(ir));
        } else {
            let difference = value.defined_by::<SubIOp>(ir)?;
            offset = offset.wrapping_sub(&ir.int(difference.rhs(ir))?);
            (value, excluded) = (difference.lhs(ir), difference.overflow_flags(ir));
        }
    }
    None
}

/// Whether the condition is false at once, or compares a counter that must come to fail it.
pub(super) fn always_ends(op: WhileOp, ir: &FoldContext<'_>) -> bool {
    use CmpIPredicate::{Ne, Sgt, Slt, Ugt, Ult};
    let condition = op.condition_op(ir).condition(ir);
    let Some(test) = condition.defined_by::<CmpIOp>(ir) else {
        return ir.int(condition).is_some_and(|condition| condition.is_zero());
    };
    let ends_by = |counter: Value, bound: Value| {
        let argument = trace(op, ir, counter)?.argument;
        let next = trace(op, ir, exit_of(op.after_block(ir), ir).operands(ir).get(argument)?)?;
        let is_fixed = ir.int(bound).is_some() || is_outer(bound, op.into(), ir);
        // An odd step takes the counter through every value of its type, and so to the bound itself.
        let meets_bound = !next.offset.is_zero() && next.offset.bit(0) && is_fixed;
        let stops_at_bound = matches!(test.predicate(ir), Ne | Slt | Sgt | Ult | Ugt);
        // A counter that may not overflow becomes poison, on which the loop must not branch.
        let becomes_poison = !next.offset.is_zero() && next.excluded != OverflowFlags::NONE;
        Some(next.argument == argument && (meets_bound && stops_at_bound || becomes_poison))
    };
    let (lhs, rhs) = (test.lhs(ir), test.rhs(ir));
    ends_by(lhs, rhs) == Some(true) || ends_by(rhs, lhs) == Some(true)
}
