//! Roots, exponentials, logarithms, and the functions that are made of them.
//!
//! A device's own functions are undefined or far off at the ends of their ranges, and lack `f64`. So these take floats
//! apart by their bits, which keeps subnormals too, and sum a series for the rest. Each takes `f32` or `f64`, unless it
//! says otherwise.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LOG2_E, LOG10_2, SQRT_2};

use naga::{MathFunction as Math, Scalar};

use super::float::*;
use crate::code::Expr;

/// The bits that [`leading`] keeps. The product of two such numbers is exact.
const LEADING_BITS: u64 = 12;

/// `ln 2` as a sum whose first term has so few bits that its products with exponents are exact.
const LN_2_HIGH: f64 = leading_constant(LN_2);
const LN_2_LOW: f64 = (LN_2 - LN_2_HIGH) + 2.319_046_813_846_299_6e-17;

/// Beyond this, each exponential is 0 or infinite.
const MAX_EXPONENT: f64 = 1200.0;

/// Beyond this, adding 1 to an `f32` changes nothing.
const HUGE: f64 = (1 << 26) as f64;

const fn leading_constant(x: f64) -> f64 {
    let dropped = f64::MANTISSA_DIGITS as u64 - LEADING_BITS;
    f64::from_bits(x.to_bits() >> dropped << dropped)
}

fn leading(x: Expr<'_>) -> Expr<'_> {
    first_bits(x, LEADING_BITS)
}

fn nearest_whole(x: Expr<'_>) -> Expr<'_> {
    (x + 0.5).math(Math::Floor, &[])
}

fn terms(x: Expr<'_>, for_single: u32, for_double: u32) -> u32 {
    if x.scalar() == Scalar::F64 { for_double } else { for_single }
}

pub(crate) fn square_root(x: Expr<'_>) -> Expr<'_> {
    // The bits of a subnormal count units of 2^-shift, and that power must be even.
    let shift = exponent_bias(x) + fraction_bits(x) - 1;
    let units = magnitude_bits(x).convert(x.scalar()) * (1 + shift % 2) as f64;
    let root = is_subnormal(x).select(units, x).math(Math::Sqrt, &[]);
    let root = is_subnormal(x).select(root * 0.5_f64.powi(shift.div_ceil(2) as i32), root);
    is_below_zero(x).select(x.like(f64::NAN), is_ordinary(x).select(root, x))
}

pub(crate) fn inverse_square_root(x: Expr<'_>) -> Expr<'_> {
    let root = square_root(x);
    let limit = is_zero(x).select(copy_sign(x.like(f64::INFINITY), x), is_nan(root).select(root, 0.0));
    is_ordinary(root).select(x.like(1.0) / root, limit)
}

/// For `f32`.
pub(crate) fn cube_root(x: Expr<'_>) -> Expr<'_> {
    let (fraction, exponent) = decompose(x);
    let third = nearest_whole(exponent / 3.0);
    let rest = scale(fraction, exponent - third * 3.0);
    let guess = (rest.math(Math::Log2, &[]) / 3.0).math(Math::Exp2, &[]);
    let refined = guess + (rest / (guess * guess) - guess) / 3.0;
    is_ordinary(x).select(copy_sign(scale(refined, third), x), x)
}

fn exp_near_zero(x: Expr<'_>) -> Expr<'_> {
    series(x, terms(x, 8, 15), |_, factorial| 1.0 / factorial)
}

/// `e^x` as a factor near 1 and a whole power of two.
fn exp_in_parts(x: Expr<'_>) -> (Expr<'_>, Expr<'_>) {
    let near = clamp(x, -MAX_EXPONENT, MAX_EXPONENT);
    let whole = nearest_whole(near * LOG2_E);
    // The product has no more bits than these. Cutting it keeps a shader compiler from merging it with the next.
    let most = first_bits(whole * LN_2_HIGH, 2 * LEADING_BITS - 1);
    (exp_near_zero((near - most) - whole * LN_2_LOW), whole)
}

pub(crate) fn exp(x: Expr<'_>) -> Expr<'_> {
    let (factor, whole) = exp_in_parts(x);
    is_nan(x).select(x, scale(factor, whole))
}

/// 2 to the power of a sum whose second term is small.
fn exp2_of_sum<'c>(high: Expr<'c>, low: Expr<'c>) -> Expr<'c> {
    let (near, low) = (clamp(high, -MAX_EXPONENT, MAX_EXPONENT), is_smaller(high, MAX_EXPONENT).select(low, 0.0));
    let whole = nearest_whole(near + low);
    scale(exp_near_zero(((near - whole) + low) * LN_2), whole)
}

pub(crate) fn exp2(x: Expr<'_>) -> Expr<'_> {
    is_nan(x).select(x, exp2_of_sum(x, x.like(0.0)))
}

/// For `f32`.
pub(crate) fn exp_minus_one(x: Expr<'_>) -> Expr<'_> {
    let near_zero = x + x * x * series(x, 8, |n, factorial| 1.0 / (factorial * (n + 1.0) * (n + 2.0)));
    unless_tiny(x, is_smaller(x, 0.5).select(near_zero, exp(x) - 1.0))
}

/// As [`decompose`], but with a fraction on either side of 1.
fn decompose_around_one(x: Expr<'_>) -> (Expr<'_>, Expr<'_>) {
    let (fraction, exponent) = decompose(x);
    let is_high = fraction.gt(SQRT_2);
    (is_high.select(fraction * 0.5, fraction), is_high.select(exponent + 1.0, exponent))
}

/// `atanh(x) - x`, for a small `x`.
fn atanh_beyond_linear(x: Expr<'_>, count: u32) -> Expr<'_> {
    let square = x * x;
    x * square * series(square, count, |n, _| 1.0 / (2.0 * n + 3.0))
}

/// The logarithm in the base in which that of 2 is `of_two`.
pub(crate) fn log(x: Expr<'_>, of_two: f64) -> Expr<'_> {
    let (fraction, exponent) = decompose_around_one(x);
    let ratio = (fraction - 1.0) / (fraction + 1.0);
    let ordinary = exponent * of_two + (ratio + atanh_beyond_linear(ratio, terms(x, 4, 10))) * (2.0 * of_two / LN_2);
    with_limits_of_logarithm(x, ordinary)
}

/// It takes more care than [`log`], so that a power of ten gives a whole number.
pub(crate) fn log10(x: Expr<'_>) -> Expr<'_> {
    // With this few bits, its product with some leading bits is exact. Both terms are cut as in `exp_in_parts`.
    const FACTOR_HIGH: f64 = 1233.0 / 4096.0;
    let (high, low) = precise_log2(x);
    let most = first_bits(high * FACTOR_HIGH, 2 * LEADING_BITS - 1);
    let rest = first_bits(high * (LOG10_2 - FACTOR_HIGH) + low * LOG10_2, fraction_bits(x));
    with_limits_of_logarithm(x, most + rest)
}

fn with_limits_of_logarithm<'c>(x: Expr<'c>, ordinary: Expr<'c>) -> Expr<'c> {
    let of_positive = is_finite(x).select(ordinary, x);
    is_zero(x).select(x.like(f64::NEG_INFINITY), is_below_zero(x).select(x.like(f64::NAN), of_positive))
}

/// For `f32`.
pub(crate) fn log_of_one_plus(x: Expr<'_>) -> Expr<'_> {
    let ratio = x / (x + 2.0);
    let near_zero = (ratio + atanh_beyond_linear(ratio, 7)) * 2.0;
    unless_tiny(x, is_smaller(x, 0.5).select(near_zero, log(x + 1.0, LN_2)))
}

/// `log2 |x|` as the sum of some [`leading`] bits and the rest. A power multiplies its error by the exponent.
fn precise_log2(x: Expr<'_>) -> (Expr<'_>, Expr<'_>) {
    const FACTOR: f64 = 2.0 * LOG2_E;
    const FACTOR_HIGH: f64 = leading_constant(FACTOR);
    let (fraction, exponent) = decompose_around_one(x);
    let (above, sum) = (fraction - 1.0, fraction + 1.0);
    let ratio = above / sum;
    let (ratio_high, sum_high) = (leading(ratio), leading(sum));
    let sum_low = fraction - leading(sum_high - 1.0);
    let ratio_low = ((above - ratio_high * sum_high) - ratio_high * sum_low) / sum;
    let exact = ratio_high * FACTOR_HIGH;
    let rest = ratio_high * (FACTOR - FACTOR_HIGH) + (ratio_low + atanh_beyond_linear(ratio, terms(x, 6, 11))) * FACTOR;
    let high = leading(exponent + exact + rest);
    (high, rest - ((high - exponent) - exact))
}

/// C's `powf`.
pub(crate) fn power<'c>(x: Expr<'c>, y: Expr<'c>) -> Expr<'c> {
    let ((log_high, log_low), y_high) = (precise_log2(x), leading(y));
    let ordinary = exp2_of_sum(y_high * log_high, (y - y_high) * log_high + y * log_low);
    let limit = is_smaller(x, 1.0).eq(has_sign(y)).select(x.like(f64::INFINITY), 0.0);
    let size = is_ordinary(x).select(is_infinite(y).select(limit, ordinary), limit);
    let size = has_size(x, 1.0).select(x.like(1.0), size);
    let is_whole = y.math(Math::Trunc, &[]).eq(y) & !is_subnormal(y);
    let is_odd = is_whole & !(y * 0.5).math(Math::Trunc, &[]).eq(y * 0.5);
    let is_undefined = (has_sign(x) & is_ordinary(x) & !is_whole) | is_nan(x) | is_nan(y);
    let signed = is_undefined.select(x.like(f64::NAN), is_odd.select(copy_sign(size, x), size));
    (is_zero(y) | (has_size(x, 1.0) & !has_sign(x))).select(x.like(1.0), signed)
}

/// `e^|x| / 2` and `e^-|x| / 2`. The first is finite for longer than `e^|x|` is.
fn half_exponentials(x: Expr<'_>) -> (Expr<'_>, Expr<'_>) {
    let (factor, whole) = exp_in_parts(magnitude(x));
    let rising = is_nan(x).select(x, scale(factor, whole - 1.0));
    (rising, is_smaller(rising, HUGE).select(x.like(0.25) / rising, 0.0))
}

/// For `f32`, as are all that follow.
pub(crate) fn cosh(x: Expr<'_>) -> Expr<'_> {
    let (rising, falling) = half_exponentials(x);
    rising + falling
}

pub(crate) fn sinh(x: Expr<'_>) -> Expr<'_> {
    let (rising, falling) = half_exponentials(x);
    let near_zero = x * series(x * x, 6, |n, _| 1.0 / factorial(2.0 * n + 1.0));
    unless_tiny(x, is_smaller(x, 1.0).select(near_zero, copy_sign(rising - falling, x)))
}

/// A quotient of exponentials overflows far from zero, and cancels near it.
pub(crate) fn tanh(x: Expr<'_>) -> Expr<'_> {
    let drop = exp_minus_one(magnitude(x) * -2.0);
    unless_tiny(x, copy_sign(drop / (drop + 2.0), x))
}

/// `ln(1 + excess)`, or `ln(2 * size)` where `size` is so large that its square could overflow.
fn inverse_hyperbolic<'c>(size: Expr<'c>, excess: Expr<'c>) -> Expr<'c> {
    let is_moderate = is_smaller(size, HUGE);
    let logarithm = log_of_one_plus(is_moderate.select(excess, size));
    is_moderate.select(logarithm, logarithm + LN_2)
}

pub(crate) fn asinh(x: Expr<'_>) -> Expr<'_> {
    let (size, square) = (magnitude(x), x * x);
    let excess = size + square / ((square + 1.0).math(Math::Sqrt, &[]) + 1.0);
    unless_tiny(x, copy_sign(inverse_hyperbolic(size, excess), x))
}

pub(crate) fn acosh(x: Expr<'_>) -> Expr<'_> {
    let excess = (x - 1.0) + square_root((x - 1.0) * (x + 1.0));
    (has_sign(x) | is_smaller(x, 1.0)).select(x.like(f64::NAN), inverse_hyperbolic(x, excess))
}

pub(crate) fn atanh(x: Expr<'_>) -> Expr<'_> {
    let size = magnitude(x);
    let inside = log_of_one_plus(size * 2.0 / (x.like(1.0) - size)) * 0.5;
    let outside = has_size(x, 1.0).select(x.like(f64::INFINITY), f64::NAN);
    unless_tiny(x, copy_sign(is_smaller(x, 1.0).select(inside, outside), x))
}

/// Below this the series for `erf` is used, and from it the continued fraction for `erfc`.
const ERF_SPLIT: f64 = 1.0;

/// `erf(x) / x`
fn erf_slope(x: Expr<'_>) -> Expr<'_> {
    series(negate(x * x), 12, |n, factorial| FRAC_2_SQRT_PI / (factorial * (2.0 * n + 1.0)))
}

/// `erfc |x|`, by the even part of Laplace's continued fraction.
fn erfc_of_tail(x: Expr<'_>) -> Expr<'_> {
    const DEPTH: u32 = 24;
    // By this size the result is 0.
    let size = clamp(magnitude(x), ERF_SPLIT, 16.0);
    let (square, high) = (size * size, leading(size));
    let fraction = (1..=DEPTH)
        .rev()
        .map(f64::from)
        .fold(square + (f64::from(DEPTH) + 0.5), |rest, n| square + (2.0 * n - 1.5) - x.like(n * (n - 0.5)) / rest);
    // Only the square of the leading bits is exact, and the exponential would multiply an error in it.
    let (factor, whole) = exp_in_parts(negate(high * high));
    let correction = exp_near_zero((high - size) * (high + size));
    is_nan(x).select(x, scale(factor * correction * size * (FRAC_2_SQRT_PI / 2.0) / fraction, whole))
}

pub(crate) fn erf(x: Expr<'_>) -> Expr<'_> {
    let (fraction, exponent) = decompose(x);
    let near_zero = is_zero(x).select(x, scale(fraction * erf_slope(x), exponent));
    copy_sign(is_smaller(x, ERF_SPLIT).select(near_zero, x.like(1.0) - erfc_of_tail(x)), x)
}

pub(crate) fn erfc(x: Expr<'_>) -> Expr<'_> {
    let tail = erfc_of_tail(x);
    is_smaller(x, ERF_SPLIT).select(x.like(1.0) - x * erf_slope(x), has_sign(x).select(x.like(2.0) - tail, tail))
}
