//! The exponentials and logarithms of `f64`, which shaders lack.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use naga::{MathFunction as Math, Scalar};

use super::float::{is_finite, is_nan, series};
use crate::code::Expr;

const FRACTION_BITS: u64 = 52;
const BIAS: u64 = 1023;

/// `ln 2` as a sum whose first term has so few bits that its products with exponents are exact.
const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() >> 24 << 24);
const LN_2_LOW: f64 = (LN_2 - LN_2_HIGH) + 2.319_046_813_846_299_6e-17;

/// 2 to a whole power that is in the range of normal numbers.
fn power_of_two(exponent: Expr<'_>) -> Expr<'_> {
    ((exponent + BIAS as f64).convert(Scalar::U32).convert(Scalar::U64) << FRACTION_BITS).into_float(Scalar::F64)
}

/// `e^rest * 2^whole`, for a small `rest`. Two factors reach beyond the normal exponents.
fn scaled_exponential<'c>(rest: Expr<'c>, whole: Expr<'c>) -> Expr<'c> {
    let half = (whole * 0.5).math(Math::Floor, &[]);
    series(rest, 15, |_, factorial| 1.0 / factorial) * power_of_two(half) * power_of_two(whole - half)
}

/// Beyond these bounds, both exponentials are 0 or infinite.
fn bounded(x: Expr<'_>) -> Expr<'_> {
    x.math(Math::Max, &[x.like(-1200.0)]).math(Math::Min, &[x.like(1200.0)])
}

pub(crate) fn exp(x: Expr<'_>) -> Expr<'_> {
    let near = bounded(x);
    let whole = (near * LOG2_E + 0.5).math(Math::Floor, &[]);
    let rest = whole.math(Math::Fma, &[x.like(-LN_2_LOW), whole.math(Math::Fma, &[x.like(-LN_2_HIGH), near])]);
    is_nan(x).select(x, scaled_exponential(rest, whole))
}

pub(crate) fn exp2(x: Expr<'_>) -> Expr<'_> {
    let near = bounded(x);
    let whole = (near + 0.5).math(Math::Floor, &[]);
    is_nan(x).select(x, scaled_exponential((near - whole) * LN_2, whole))
}

/// The logarithm in the base in which that of 2 is `of_two`.
pub(crate) fn log(x: Expr<'_>, of_two: f64) -> Expr<'_> {
    let is_subnormal = x.lt(f64::MIN_POSITIVE);
    let bits = is_subnormal.select(x * 2_f64.powi(64), x).bits();
    let fraction = ((bits & ((1 << FRACTION_BITS) - 1)) | (BIAS << FRACTION_BITS)).into_float(Scalar::F64);
    let exponent = (bits >> FRACTION_BITS).convert(Scalar::U32).convert(Scalar::F64);
    let is_high = fraction.gt(SQRT_2);
    let exponent = exponent - is_subnormal.select(x.like(1087.0), 1023.0) + is_high.select(x.like(1.0), 0.0);
    let fraction = is_high.select(fraction * 0.5, fraction);
    let ratio = (fraction - 1.0) / (fraction + 1.0);
    let ordinary =
        exponent * of_two + ratio * series(ratio * ratio, 11, |n, _| 2.0 / (2.0 * n + 1.0)) * (of_two / LN_2);
    let of_positive = is_finite(x).select(ordinary, x);
    x.eq(0.0).select(x.like(f64::NEG_INFINITY), x.lt(0.0).select(x.like(f64::NAN), of_positive))
}
