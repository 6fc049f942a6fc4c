//! The integers that the ops of this dialect can give.

use stratir::analysis::{IntRange, RangeContext};
use stratir::prelude::*;

use super::*;

pub(super) fn attach(context: &mut Context) {
    attach_arithmetic(context);
    context.attach::<Comparison>().attach::<Cast<CastSOp>>().attach::<Cast<CastUOp>>().attach::<Size>();
}

/// What an op makes of the ranges of its two operands.
trait Transfer: OpHandle {
    const TRANSFER: fn(&IntRange, &IntRange) -> IntRange;
}

#[model(op, implements(InferIntRange))]
struct Arithmetic<T: Transfer>(T);

impl<T: Transfer> InferIntRange for Arithmetic<T> {
    fn infer_range(self, ir: &RangeContext<'_>, _: Value) -> Option<IntRange> {
        let op: Op = self.0.into();
        Some(T::TRANSFER(&ir.range(op.operand(ir, 0))?, &ir.range(op.operand(ir, 1))?))
    }
}

macro_rules! transfers {
    ($($op:ident: $transfer:expr;)*) => {
        $(impl Transfer for $op {
            const TRANSFER: fn(&IntRange, &IntRange) -> IntRange = $transfer;
        })*

        fn attach_arithmetic(context: &mut Context) {
            $(context.attach::<Arithmetic<$op>>();)*
        }
    };
}

transfers! {
    AddOp: |a, b| a.sum(b, false, false);
    SubOp: |a, b| a.difference(b, false, false);
    MulOp: |a, b| a.product(b, false, false);
    DivSOp: |a, b| a.quotient(b, true);
    DivUOp: |a, b| a.quotient(b, false);
    CeilDivSOp: |a, b| a.ceil_quotient(b, true);
    CeilDivUOp: |a, b| a.ceil_quotient(b, false);
    FloorDivSOp: |a, b| a.floor_quotient(b, true);
    RemSOp: |a, b| a.remainder(b, true);
    RemUOp: |a, b| a.remainder(b, false);
    MaxSOp: |a, b| a.maximum(b, true);
    MaxUOp: |a, b| a.maximum(b, false);
    MinSOp: |a, b| a.minimum(b, true);
    MinUOp: |a, b| a.minimum(b, false);
    ShlOp: |a, b| a.shift_left(b, false, false);
    ShrSOp: |a, b| a.shift_right(b, true);
    ShrUOp: |a, b| a.shift_right(b, false);
    AndOp: IntRange::and;
    OrOp: IntRange::or;
    XOrOp: IntRange::xor;
}

#[model(op, implements(InferIntRange))]
struct Comparison(CmpOp);

impl InferIntRange for Comparison {
    fn infer_range(self, ir: &RangeContext<'_>, _: Value) -> Option<IntRange> {
        let (lhs, rhs, predicate) = (ir.range(self.0.lhs(ir))?, ir.range(self.0.rhs(ir))?, self.0.predicate(ir));
        Some(lhs.compare(&rhs, predicate.is_signed(), |order| predicate.accepts(order)))
    }
}

#[model(op, implements(InferIntRange))]
struct Cast<T: OpHandle>(T);

impl<T: OpHandle> InferIntRange for Cast<T> {
    fn infer_range(self, ir: &RangeContext<'_>, value: Value) -> Option<IntRange> {
        let op: Op = self.0.into();
        Some(ir.range(op.operand(ir, 0))?.resize(ir.width(value)?, op.is::<CastSOp>(ir)))
    }
}

#[model(op, implements(InferIntRange))]
struct Size(SizeOfOp);

impl InferIntRange for Size {
    /// A lowering may still be told either of the usual widths.
    fn infer_range(self, ir: &RangeContext<'_>, value: Value) -> Option<IntRange> {
        let width = ir.width(value)?;
        Some(IntRange::from_u64(width, width.min(32).into(), width.max(64).into()))
    }
}
