//! The ops that compute.

use stratir::prelude::*;

use super::folds::{negate_imaginary_part, negate_real_part};
use super::{ComplexFloat, part_of};
use crate::arith::FastMathFlags;

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $op:ident $name:tt [$($interface:ident)?];)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure, SameOperandsAndResultType, Elementwise),
            implements($($interface)?),
            format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
        )]
        pub struct $op {
            /// The first operand.
            lhs: Operand<ComplexFloat>,
            /// The second operand.
            rhs: Operand<ComplexFloat>,
            /// What it may assume.
            #[default(FastMathFlags::NONE)]
            fastmath: Property<FastMathFlags>,
            /// The result.
            result: OpResult<ComplexFloat>,
        }
    )*};
}

binary_ops! {
    /// The sum.
    AddOp "complex.add" [Fold];
    /// The difference.
    SubOp "complex.sub" [Fold];
    /// The product.
    MulOp "complex.mul" [Fold];
    /// The quotient.
    DivOp "complex.div" [Fold];
    /// The principal value of `lhs` to the power `rhs`.
    PowOp "complex.pow" [];
    /// `-i log((rhs + i lhs) / sqrt(lhs² + rhs²))`, which on real operands is the angle of the point `(rhs, lhs)`.
    Atan2Op "complex.atan2" [];
}

macro_rules! unary_ops {
    ($($(#[$doc:meta])* $op:ident $name:tt [$($interface:ident, $fact:ident)?];)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure, SameOperandsAndResultType, Elementwise, $($fact)?),
            implements($($interface)?),
            format = "$complex (`fastmath` `` $fastmath^)? attr-dict `:` type($complex)"
        )]
        pub struct $op {
            /// The operand.
            complex: Operand<ComplexFloat>,
            /// What it may assume.
            #[default(FastMathFlags::NONE)]
            fastmath: Property<FastMathFlags>,
            /// The result.
            result: OpResult<ComplexFloat>,
        }
    )*};
}

unary_ops! {
    /// The number with both signs changed.
    NegOp "complex.neg" [Fold, Involution];
    /// The number with the sign of its imaginary part changed.
    ConjOp "complex.conj" [Fold, Involution];
    /// The number divided by its modulus. A zero stays as it is.
    SignOp "complex.sign" [];
    /// The exponential.
    ExpOp "complex.exp" [];
    /// The exponential less 1, which is accurate near 0.
    Expm1Op "complex.expm1" [];
    /// The principal natural logarithm.
    LogOp "complex.log" [];
    /// The logarithm of 1 more than the number, which is accurate near 0.
    Log1pOp "complex.log1p" [];
    /// The square root whose real part is not negative.
    SqrtOp "complex.sqrt" [];
    /// The reciprocal of that square root.
    RsqrtOp "complex.rsqrt" [];
    /// The sine.
    SinOp "complex.sin" [];
    /// The cosine.
    CosOp "complex.cos" [];
    /// The tangent.
    TanOp "complex.tan" [];
    /// The hyperbolic tangent.
    TanhOp "complex.tanh" [];
}

macro_rules! real_ops {
    ($($(#[$doc:meta])* $op:ident $name:tt [$($interface:ident, $pattern:ident)?];)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure, Elementwise),
            implements($($interface)?),
            patterns($($pattern)?),
            format = "$complex (`fastmath` `` $fastmath^)? attr-dict `:` type($complex)"
        )]
        pub struct $op {
            /// The operand.
            complex: Operand<ComplexFloat>,
            /// What it may assume.
            #[default(FastMathFlags::NONE)]
            fastmath: Property<FastMathFlags>,
            /// The result.
            #[type_from(complex, part_of)]
            result: OpResult<AnyFloat>,
        }
    )*};
}

real_ops! {
    /// The real part.
    ReOp "complex.re" [Fold, negate_real_part];
    /// The imaginary part.
    ImOp "complex.im" [Fold, negate_imaginary_part];
    /// The modulus.
    AbsOp "complex.abs" [];
    /// The angle from the positive real axis, between -π and π.
    AngleOp "complex.angle" [];
}

macro_rules! comparisons {
    ($($(#[$doc:meta])* $op:ident $name:tt;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure, SameTypeOperands, Elementwise),
            implements(Fold),
            format = "$lhs `,` $rhs attr-dict `:` type($lhs)"
        )]
        pub struct $op {
            /// The first operand.
            lhs: Operand<ComplexFloat>,
            /// The second operand.
            rhs: Operand<ComplexFloat>,
            /// The answer.
            result: OpResult<I1>,
        }
    )*};
}

comparisons! {
    /// Whether both parts are equal. A NaN equals nothing.
    EqualOp "complex.eq";
    /// Whether a part differs, or is a NaN.
    NotEqualOp "complex.neq";
}

/// A number to the power of a signed integer.
#[op(
    "complex.powi",
    traits(Pure, Elementwise),
    format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result) `,` type($rhs)"
)]
pub struct PowiOp {
    /// The base.
    lhs: Operand<ComplexFloat>,
    /// The exponent.
    rhs: Operand<SignlessInteger>,
    /// What it may assume.
    fastmath: Option<Property<FastMathFlags>>,
    /// The power.
    #[same_type(lhs)]
    result: OpResult<ComplexFloat>,
}
