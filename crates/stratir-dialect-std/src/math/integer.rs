//! Functions of integers.

use stratir::analysis::DataLayout;
use stratir::num::Int;
use stratir::prelude::*;

use super::IntegerLike;
use stratir::elementwise::{binary, unary};

/// The time of a power grows with the cube of the width, so wider ones do not fold.
const WIDEST_POWER: u32 = 1024;

macro_rules! unary_ops {
    ($($(#[$doc:meta])* $op:ident $name:tt $compute:expr;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure, SameOperandsAndResultType, Elementwise),
            implements(Fold),
            format = "$input attr-dict `:` type($result)"
        )]
        pub struct $op {
            /// The operand.
            input: Operand<IntegerLike>,
            /// The result.
            result: OpResult<IntegerLike>,
        }

        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                let compute: fn(&Int) -> Int = $compute;
                let ty = self.result(ir).ty(ir);
                let on_target = |value: &Int| {
                    let is_index = Index::accepts(ty.element_or_self(ir), ir);
                    let width = if is_index { DataLayout::index_width_at(ir, self) } else { value.width() };
                    Some(compute(&value.sext_or_trunc(width)).sext_or_trunc(value.width()))
                };
                Folded::to(unary(ir, self.input(ir), ty, on_target)?)
            }
        }
    )*};
}

unary_ops! {
    /// The magnitude of a signed integer. That of the least one is itself.
    AbsIOp "math.absi" Int::wrapping_abs;
    /// How many bits are above the highest one that is set. For zero, it is the width.
    CountLeadingZerosOp "math.ctlz" |value| Int::from_u64(value.width(), value.leading_zeros().into());
    /// How many bits are below the lowest one that is set. For zero, it is the width.
    CountTrailingZerosOp "math.cttz" |value| Int::from_u64(value.width(), value.trailing_zeros().into());
    /// How many bits are set.
    CtPopOp "math.ctpop" |value| Int::from_u64(value.width(), value.count_ones().into());
}

/// A signed power, which wraps and rounds toward zero. Zero to a negative power is undefined.
#[op(
    "math.ipowi",
    traits(NoMemoryEffect, SameOperandsAndResultType, Elementwise),
    implements(Fold, Speculation),
    format = "$lhs `,` $rhs attr-dict `:` type($result)"
)]
pub struct IPowIOp {
    /// The base.
    lhs: Operand<IntegerLike>,
    /// The exponent.
    rhs: Operand<IntegerLike>,
    /// The result.
    result: OpResult<IntegerLike>,
}

fn power(base: &Int, exponent: &Int) -> Option<Int> {
    match exponent.is_negative() {
        _ if base.width() > WIDEST_POWER => None,
        false => Some(base.wrapping_pow(exponent)),
        true if base.is_zero() => None,
        true if base.is_one() || base.is_all_ones() => Some(base.wrapping_pow(exponent)),
        true => Some(Int::zero(base.width())),
    }
}

impl Fold for IPowIOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(binary(ir, self.lhs(ir), self.rhs(ir), self.result(ir).ty(ir), power)?)
    }
}

impl Speculation for IPowIOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        // Zero to a negative power is lowered to a division by zero.
        let ir = &FoldContext::new(ir);
        ir.int(self.lhs(ir)).is_some_and(|base| !base.is_zero())
            || ir.int(self.rhs(ir)).is_some_and(|exponent| !exponent.is_negative())
    }
}
