//! Functions of one or two floats that give a float of the same type.

use stratir::num::{Float, FloatFormat, Rounding};
use stratir::prelude::*;

use crate::arith::FastMathFlags;
use stratir::elementwise::{binary, unary};

macro_rules! unary_ops {
    ($($(#[$doc:meta])* $op:ident $name:tt $compute:expr;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure, SameOperandsAndResultType, Elementwise),
            implements(Fold),
            format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
        )]
        pub struct $op {
            /// The operand.
            input: Operand<Like<AnyFloat>>,
            /// What it may assume.
            #[default(FastMathFlags::NONE)]
            fastmath: Property<FastMathFlags>,
            /// The result.
            result: OpResult<Like<AnyFloat>>,
        }

        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                fold_unary(self.into(), ir, $compute)
            }
        }
    )*};
}

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $op:ident $name:tt $compute:expr;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure, SameOperandsAndResultType, Elementwise),
            implements(Fold),
            format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
        )]
        pub struct $op {
            /// The first operand.
            lhs: Operand<Like<AnyFloat>>,
            /// The second operand.
            rhs: Operand<Like<AnyFloat>>,
            /// What it may assume.
            #[default(FastMathFlags::NONE)]
            fastmath: Property<FastMathFlags>,
            /// The result.
            result: OpResult<Like<AnyFloat>>,
        }

        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                fold_binary(self.into(), ir, $compute)
            }
        }
    )*};
}

/// Calls the host's function of this name, in the precision of the operands.
macro_rules! host {
    ($function:ident($first:ident $(, $second:ident)?)) => {
        |$first $(, $second)?| {
            let result = match $first.format() {
                FloatFormat::F32 => f32::$function($first.to_f64() as f32 $(, $second.to_f64() as f32)?).into(),
                FloatFormat::F64 => f64::$function($first.to_f64() $(, $second.to_f64())?),
                _ => return None,
            };
            // Whether a signalling NaN counts as a NaN differs between libraries.
            let is_signaling = $first.is_signaling() $(|| $second.is_signaling())?;
            (!result.is_nan() && !is_signaling).then(|| Float::from_f64($first.format(), result))
        }
    };
}

unary_ops! {
    /// The operand without its sign.
    AbsFOp "math.absf" |x| Some(x.abs());
    /// The least integer that is not less than the operand.
    CeilOp "math.ceil" |x| round(x, Rounding::Upward);
    /// The greatest integer that is not greater than the operand.
    FloorOp "math.floor" |x| round(x, Rounding::Downward);
    /// The nearest integer, or on a tie the one further from zero.
    RoundOp "math.round" |x| round(x, Rounding::NearestAway);
    /// The nearest integer, or on a tie the even one.
    RoundEvenOp "math.roundeven" |x| round(x, Rounding::NearestEven);
    /// The operand without its fraction.
    TruncOp "math.trunc" |x| round(x, Rounding::TowardZero);
    /// The square root.
    SqrtOp "math.sqrt" |x| (x.is_zero() || !x.is_negative() && !x.is_nan()).then(|| x.sqrt());
    /// The reciprocal of the square root.
    RsqrtOp "math.rsqrt" |x| is_one(x).then_some(x);
    /// The cube root.
    CbrtOp "math.cbrt" |x| (x.is_zero() || is_one(x.abs())).then_some(x);
    /// e to the power of the operand.
    ExpOp "math.exp" host!(exp(x));
    /// 2 to the power of the operand.
    Exp2Op "math.exp2" host!(exp2(x));
    /// e to the power of the operand, minus 1.
    ExpM1Op "math.expm1" host!(exp_m1(x));
    /// The natural logarithm.
    LogOp "math.log" host!(ln(x));
    /// The logarithm to base 2.
    Log2Op "math.log2" host!(log2(x));
    /// The logarithm to base 10.
    Log10Op "math.log10" host!(log10(x));
    /// The natural logarithm of 1 plus the operand.
    Log1pOp "math.log1p" host!(ln_1p(x));
    /// The sine of an angle in radians.
    SinOp "math.sin" host!(sin(x));
    /// The cosine of an angle in radians.
    CosOp "math.cos" host!(cos(x));
    /// The tangent of an angle in radians.
    TanOp "math.tan" host!(tan(x));
    /// The inverse sine, in radians.
    AsinOp "math.asin" host!(asin(x));
    /// The inverse cosine, in radians.
    AcosOp "math.acos" host!(acos(x));
    /// The inverse tangent, in radians.
    AtanOp "math.atan" host!(atan(x));
    /// The hyperbolic sine.
    SinhOp "math.sinh" host!(sinh(x));
    /// The hyperbolic cosine.
    CoshOp "math.cosh" host!(cosh(x));
    /// The hyperbolic tangent.
    TanhOp "math.tanh" host!(tanh(x));
    // Rust does not offer the host's versions of the rest, so they fold only where they are exact.
    /// The inverse hyperbolic sine.
    AsinhOp "math.asinh" |x| x.is_zero().then_some(x);
    /// The inverse hyperbolic cosine.
    AcoshOp "math.acosh" |x| is_one(x).then(|| Float::zero(x.format()));
    /// The inverse hyperbolic tangent.
    AtanhOp "math.atanh" |x| x.is_zero().then_some(x);
    /// The error function.
    ErfOp "math.erf" |x| x.is_zero().then_some(x);
    /// 1 minus the error function.
    ErfcOp "math.erfc" |x| x.is_zero().then(|| Float::one(x.format()));
}

binary_ops! {
    /// The first operand with the sign of the second.
    CopySignOp "math.copysign" |x, sign| x.format().has_sign().then(|| x.copysign(sign));
    /// The angle, in radians, of the point whose y is the first operand and whose x is the second.
    Atan2Op "math.atan2" host!(atan2(y, x));
    /// The first operand to the power of the second.
    PowFOp "math.powf" host!(powf(x, y));
}

fn is_one(value: Float) -> bool {
    value.bits() == Float::one(value.format()).bits()
}

fn round(value: Float, rounding: Rounding) -> Option<Float> {
    // Some small formats cannot hold the integer above their greatest number.
    let is_roomy = value.format().width() >= 16;
    is_roomy.then(|| value.round_to_integral(rounding))
}

fn fold_unary(op: Op, ir: &FoldContext<'_>, compute: fn(Float) -> Option<Float>) -> Option<Folded> {
    // The format with no sign has no zero either.
    let compute = |&value: &Float| compute(Some(value).filter(|value| value.format().has_sign())?);
    Folded::to(unary(ir, op.operand(ir, 0), op.result_at(ir, 0).ty(ir), compute)?)
}

fn fold_binary(op: Op, ir: &FoldContext<'_>, compute: fn(Float, Float) -> Option<Float>) -> Option<Folded> {
    let (lhs, rhs, ty) = (op.operand(ir, 0), op.operand(ir, 1), op.result_at(ir, 0).ty(ir));
    Folded::to(binary(ir, lhs, rhs, ty, |&lhs, &rhs| compute(lhs, rhs))?)
}
