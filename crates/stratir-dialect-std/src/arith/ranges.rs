//! The integers that the ops of this dialect can give.

use stratir::analysis::{IntRange, RangeContext};
use stratir::num::Int;
use stratir::prelude::*;

use super::*;

/// What an op makes of the ranges of its operands.
trait Transfer: OpHandle {
    fn transfer(self, ir: &RangeContext<'_>, result: Value) -> Option<IntRange>;
}

#[model(op, implements(InferIntRange))]
struct Ranged<T: Transfer>(T);

impl<T: Transfer> InferIntRange for Ranged<T> {
    fn infer_range(self, ir: &RangeContext<'_>, value: Value) -> Option<IntRange> {
        self.0.transfer(ir, value)
    }
}

macro_rules! transfers {
    ($($($op:ident),*: $transfer:expr;)*) => {
        $($(impl Transfer for $op {
            fn transfer(self, ir: &RangeContext<'_>, result: Value) -> Option<IntRange> {
                let transfer: fn(Self, &RangeContext<'_>, Value) -> Option<IntRange> = $transfer;
                transfer(self, ir, result)
            }
        })*)*

        pub(super) fn attach(context: &mut Context) {
            $($(context.attach::<Ranged<$op>>();)*)*
        }
    };
}

transfers! {
    AddIOp: |op, ir, _| flagged(op.into(), ir, op.overflow_flags(ir), IntRange::sum);
    SubIOp: |op, ir, _| flagged(op.into(), ir, op.overflow_flags(ir), IntRange::difference);
    MulIOp: |op, ir, _| flagged(op.into(), ir, op.overflow_flags(ir), IntRange::product);
    ShLIOp: |op, ir, _| flagged(op.into(), ir, op.overflow_flags(ir), IntRange::shift_left);
    DivUIOp: |op, ir, _| binary(op.into(), ir, |a, b| a.quotient(b, false));
    DivSIOp: |op, ir, _| binary(op.into(), ir, |a, b| a.quotient(b, true));
    CeilDivUIOp: |op, ir, _| binary(op.into(), ir, |a, b| a.ceil_quotient(b, false));
    CeilDivSIOp: |op, ir, _| binary(op.into(), ir, |a, b| a.ceil_quotient(b, true));
    FloorDivSIOp: |op, ir, _| binary(op.into(), ir, |a, b| a.floor_quotient(b, true));
    RemUIOp: |op, ir, _| binary(op.into(), ir, |a, b| a.remainder(b, false));
    RemSIOp: |op, ir, _| binary(op.into(), ir, |a, b| a.remainder(b, true));
    ShRUIOp: |op, ir, _| binary(op.into(), ir, |a, b| a.shift_right(b, false));
    ShRSIOp: |op, ir, _| binary(op.into(), ir, |a, b| a.shift_right(b, true));
    MinUIOp: |op, ir, _| binary(op.into(), ir, |a, b| a.minimum(b, false));
    MinSIOp: |op, ir, _| binary(op.into(), ir, |a, b| a.minimum(b, true));
    MaxUIOp: |op, ir, _| binary(op.into(), ir, |a, b| a.maximum(b, false));
    MaxSIOp: |op, ir, _| binary(op.into(), ir, |a, b| a.maximum(b, true));
    AndIOp: |op, ir, _| binary(op.into(), ir, IntRange::and);
    OrIOp: |op, ir, _| binary(op.into(), ir, IntRange::or);
    XOrIOp: |op, ir, _| binary(op.into(), ir, IntRange::xor);
    MulUIExtendedOp: |op, ir, result| full_product(op.into(), ir, result, false);
    MulSIExtendedOp: |op, ir, result| full_product(op.into(), ir, result, true);
    AddUIExtendedOp: |op, ir, result| {
        binary(op.into(), ir, |a, b| if result == op.sum(ir) { a.sum(b, false, false) } else { a.carry(b) })
    };
    ExtUIOp, IndexCastUIOp, TruncIOp, BitcastOp: |op, ir, result| {
        Some(ir.range(op.input(ir))?.resize(ir.width(result)?, false))
    };
    ExtSIOp, IndexCastOp: |op, ir, result| Some(ir.range(op.input(ir))?.resize(ir.width(result)?, true));
    CmpIOp: |op, ir, _| {
        let predicate = op.predicate(ir);
        binary(op.into(), ir, |a, b| a.compare(b, predicate.is_signed(), |order| predicate.accepts(order)))
    };
    SelectOp: |op, ir, _| match ir.range(op.condition(ir))?.as_constant().map(Int::is_zero) {
        Some(false) => ir.range(op.true_value(ir)),
        Some(true) => ir.range(op.false_value(ir)),
        None => Some(ir.range(op.true_value(ir))?.union(&ir.range(op.false_value(ir))?)),
    };
}

fn binary(op: Op, ir: &RangeContext<'_>, compute: impl FnOnce(&IntRange, &IntRange) -> IntRange) -> Option<IntRange> {
    Some(compute(&ir.range(op.operand(ir, 0))?, &ir.range(op.operand(ir, 1))?))
}

fn flagged(
    op: Op,
    ir: &RangeContext<'_>,
    flags: OverflowFlags,
    compute: fn(&IntRange, &IntRange, bool, bool) -> IntRange,
) -> Option<IntRange> {
    binary(op, ir, |a, b| compute(a, b, flags.contains(OverflowFlags::NSW), flags.contains(OverflowFlags::NUW)))
}

fn full_product(op: Op, ir: &RangeContext<'_>, result: Value, is_signed: bool) -> Option<IntRange> {
    let is_low = result.index(ir) == 0;
    binary(op, ir, |a, b| if is_low { a.product(b, false, false) } else { a.high_product(b, is_signed) })
}
