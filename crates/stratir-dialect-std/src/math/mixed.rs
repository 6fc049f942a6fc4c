//! The functions of floats that have other signatures.

use stratir::builtin::IntegerType;
use stratir::num::{Float, Int};
use stratir::prelude::*;

use super::IntegerLike;
use crate::arith::FastMathFlags;
use stratir::elementwise::unary;

/// `i1`, in the shape of `ty`.
fn bool_like(ty: Type, context: &Context) -> Option<Type> {
    let bool = IntegerType::signless(context, 1);
    if ty.is_vector_or_tensor(context) { ty.with_element(context, bool) } else { Some(bool.into()) }
}

macro_rules! class_ops {
    ($($(#[$doc:meta])* $op:ident $name:tt $test:ident;)*) => {$(
        $(#[$doc])*
        #[op($name, traits(Pure, Elementwise), implements(Fold), format = "$input attr-dict `:` type($input)")]
        pub struct $op {
            /// The operand.
            input: Operand<Like<AnyFloat>>,
            /// What it may assume.
            #[default(FastMathFlags::NONE)]
            fastmath: Property<FastMathFlags>,
            /// The answer.
            #[type_from(input, bool_like)]
            result: OpResult<Like<I1>>,
        }

        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                let test = |value: &Float| Some(Int::from_bool(value.$test()));
                Folded::to(unary(ir, self.input(ir), self.result(ir).ty(ir), test)?)
            }
        }
    )*};
}

class_ops! {
    /// Whether a float is neither infinite nor NaN.
    IsFiniteOp "math.isfinite" is_finite;
    /// Whether a float is infinite, with either sign.
    IsInfOp "math.isinf" is_infinite;
    /// Whether a float is NaN.
    IsNaNOp "math.isnan" is_nan;
    /// Whether a float is finite, and neither zero nor denormal.
    IsNormalOp "math.isnormal" is_normal;
}

/// A product plus an addend, rounded once.
#[op(
    "math.fma",
    traits(Pure, SameOperandsAndResultType, Elementwise),
    format = "$lhs `,` $rhs `,` $addend (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
)]
pub struct FmaOp {
    /// The first factor.
    lhs: Operand<Like<AnyFloat>>,
    /// The second factor.
    rhs: Operand<Like<AnyFloat>>,
    /// What is added to their product.
    addend: Operand<Like<AnyFloat>>,
    /// What it may assume.
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    /// The result.
    result: OpResult<Like<AnyFloat>>,
}

/// The number within two bounds that is nearest to the operand.
#[op(
    "math.clampf",
    traits(Pure, SameOperandsAndResultType, Elementwise),
    format = "$input `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
)]
pub struct ClampFOp {
    /// The operand.
    input: Operand<Like<AnyFloat>>,
    /// The lower bound.
    min: Operand<Like<AnyFloat>>,
    /// The upper bound.
    max: Operand<Like<AnyFloat>>,
    /// What it may assume.
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    /// The result.
    result: OpResult<Like<AnyFloat>>,
}

/// Both the sine and the cosine of an angle.
#[op(
    "math.sincos",
    traits(Pure, SameOperandsAndResultShape, Elementwise),
    implements(ValueNames),
    format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input)"
)]
pub struct SincosOp {
    /// The angle, in radians.
    input: Operand<Like<AnyFloat>>,
    /// What it may assume.
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    /// Its sine.
    #[same_type(input)]
    sin: OpResult<Like<AnyFloat>>,
    /// Its cosine.
    #[same_type(input)]
    cos: OpResult<Like<AnyFloat>>,
}

impl ValueNames for SincosOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        hints.name(self.sin(ir), "sin");
        hints.name(self.cos(ir), "cos");
    }
}

/// A float to the power of a signed integer.
#[op(
    "math.fpowi",
    traits(Pure, SameOperandsAndResultShape, Elementwise),
    format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)"
)]
pub struct FPowIOp {
    /// The base.
    lhs: Operand<Like<AnyFloat>>,
    /// The exponent.
    rhs: Operand<IntegerLike>,
    /// What it may assume.
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    /// The result.
    #[same_type(lhs)]
    result: OpResult<Like<AnyFloat>>,
}
