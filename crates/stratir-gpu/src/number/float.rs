//! Floats. NaNs are found by their bits, since a shader compiler may assume that `x == x`.

use std::f64::consts;

use naga::{MathFunction as Math, Scalar};
use stratir_dialects::arith::CmpFPredicate;

use crate::code::Expr;

fn sign_bit(x: Expr<'_>) -> u64 {
    1 << (x.bit_count() - 1)
}

fn magnitude_bits(x: Expr<'_>) -> Expr<'_> {
    x.bits() & (sign_bit(x) - 1)
}

fn infinity_bits(x: Expr<'_>) -> Expr<'_> {
    x.like(f64::INFINITY).bits()
}

fn call(function: Math, x: Expr<'_>) -> Expr<'_> {
    x.math(function, &[])
}

pub(crate) fn is_nan(x: Expr<'_>) -> Expr<'_> {
    magnitude_bits(x).gt(infinity_bits(x))
}

pub(crate) fn is_infinite(x: Expr<'_>) -> Expr<'_> {
    magnitude_bits(x).eq(infinity_bits(x))
}

pub(crate) fn is_finite(x: Expr<'_>) -> Expr<'_> {
    magnitude_bits(x).lt(infinity_bits(x))
}

pub(crate) fn is_normal(x: Expr<'_>) -> Expr<'_> {
    is_finite(x) & (x.bits() & infinity_bits(x)).ne(0)
}

pub(crate) fn negate(x: Expr<'_>) -> Expr<'_> {
    (x.bits() ^ sign_bit(x)).into_float(x.scalar())
}

pub(crate) fn copy_sign<'c>(x: Expr<'c>, sign: Expr<'c>) -> Expr<'c> {
    (magnitude_bits(x) | (sign.bits() & sign_bit(x))).into_float(x.scalar())
}

pub(crate) fn compare<'c>(predicate: CmpFPredicate, a: Expr<'c>, b: Expr<'c>) -> Expr<'c> {
    use CmpFPredicate::*;
    let ordered = match predicate {
        Oeq | Ueq => a.eq(b),
        Ogt | Ugt => b.lt(a),
        Oge | Uge => b.le(a),
        Olt | Ult => a.lt(b),
        Ole | Ule => a.le(b),
        One | Une => a.lt(b) | b.lt(a),
        Ord => !(is_nan(a) | is_nan(b)),
        _ => a.code().truth(predicate == True),
    };
    if matches!(predicate, Ueq | Ugt | Uge | Ult | Ule | Une | Uno) { ordered | is_nan(a) | is_nan(b) } else { ordered }
}

/// An unsigned integer that is ordered as the float is, with -0 below +0. A NaN is above all else, or below.
pub(crate) fn rank(x: Expr<'_>, is_nan_highest: bool) -> Expr<'_> {
    let (bits, ones) = (x.bits(), (sign_bit(x) << 1).wrapping_sub(1));
    let ordinary = bits ^ bits.lt(sign_bit(x)).select(bits.like(sign_bit(x)), ones);
    is_nan(x).select(bits.like(if is_nan_highest { ones } else { 0 }), ordinary)
}

/// The inverse of [`rank`].
pub(crate) fn from_rank<'c>(rank: Expr<'c>, like: Expr<'c>) -> Expr<'c> {
    let ones = (sign_bit(like) << 1).wrapping_sub(1);
    (rank ^ rank.lt(sign_bit(like)).select(rank.like(ones), sign_bit(like))).into_float(like.scalar())
}

pub(crate) fn extreme<'c>(a: Expr<'c>, b: Expr<'c>, is_maximum: bool, does_nan_win: bool) -> Expr<'c> {
    let is_less = rank(a, is_maximum == does_nan_win).lt(rank(b, is_maximum == does_nan_win));
    if is_maximum { is_less.select(b, a) } else { is_less.select(a, b) }
}

/// C's `fmod`, by long division. A shader's own `%` rounds the quotient, and so loses the remainder.
pub(crate) fn remainder<'c>(x: Expr<'c>, y: Expr<'c>) -> Expr<'c> {
    let (code, divisor) = (x.code(), call(Math::Abs, y));
    let (rest, step) = (code.variable_with(call(Math::Abs, x)), code.variable_with(divisor));
    let is_defined = is_finite(x) & divisor.gt(0.0) & !is_nan(y);
    code.when(is_defined & is_finite(y), || {
        code.repeat(|| {
            let twice = step.get() * 2.0;
            code.break_unless(twice.le(rest.get()) & is_finite(twice));
            step.set(twice);
        });
        code.repeat(|| {
            let (left, size) = (rest.get(), step.get());
            rest.set(size.le(left).select(left - size, left));
            code.break_unless(divisor.lt(size));
            step.set(size * 0.5);
        });
    });
    is_defined.select(copy_sign(rest.get(), x), f64::NAN)
}

/// Without AVX-512, llvmpipe's own `trunc` leaves the fraction of an `f64` beyond 2^24.
pub(crate) fn truncate(x: Expr<'_>) -> Expr<'_> {
    if x.scalar() != Scalar::F64 {
        return call(Math::Trunc, x);
    }
    copy_sign(call(Math::Floor, call(Math::Abs, x)), x)
}

/// Without AVX-512, llvmpipe's own `round` also takes the halves of an `f64` towards zero.
pub(crate) fn round_to_even(x: Expr<'_>) -> Expr<'_> {
    if x.scalar() != Scalar::F64 {
        return call(Math::Round, x);
    }
    let size = call(Math::Abs, x);
    let whole = call(Math::Floor, size);
    let (rest, is_odd) = (size - whole, call(Math::Floor, whole * 0.5).lt(whole * 0.5));
    copy_sign((rest.gt(0.5) | (rest.eq(0.5) & is_odd)).select(whole + 1.0, whole), x)
}

/// Rounds halves away from zero.
pub(crate) fn round(x: Expr<'_>) -> Expr<'_> {
    let whole = truncate(x);
    x.like(0.5).le(call(Math::Abs, x - whole)).select(whole + copy_sign(x.like(1.0), x), whole)
}

/// The nearest float of another type. An integer goes to `f16` by way of `f32`, which holds all that do not overflow.
pub(crate) fn from_integer(x: Expr<'_>, target: Scalar) -> Expr<'_> {
    x.convert(if target == Scalar::F16 { Scalar::F32 } else { target }).convert(target)
}

/// The coefficients start with the constant one.
fn polynomial<'c>(x: Expr<'c>, coefficients: &[f64]) -> Expr<'c> {
    let terms = coefficients.iter().rev().map(|&coefficient| x.like(coefficient));
    terms.reduce(|sum, coefficient| sum * x + coefficient).unwrap_or(x)
}

/// The first terms of a power series, each coefficient as a function of its position.
pub(super) fn series(x: Expr<'_>, count: u32, coefficient: fn(f64, f64) -> f64) -> Expr<'_> {
    let factorial = |n: u32| (1..=n).map(f64::from).product::<f64>();
    polynomial(x, &(0..count).map(|n| coefficient(n.into(), factorial(n))).collect::<Vec<_>>())
}

pub(crate) fn power<'c>(x: Expr<'c>, y: Expr<'c>) -> Expr<'c> {
    // A shader's `pow` is defined only for a positive base.
    let size = call(Math::Abs, x);
    let is_whole = call(Math::Trunc, y).eq(y);
    let is_odd = is_whole & !call(Math::Trunc, y * 0.5).eq(y * 0.5);
    let limit = size.lt(1.0).eq(y.lt(0.0)).select(x.like(f64::INFINITY), 0.0);
    let plain = (size.eq(0.0) | is_infinite(x) | is_infinite(y)).select(limit, size.math(Math::Pow, &[y]));
    let plain = size.eq(1.0).select(size, plain);
    let is_undefined = (x.lt(0.0) & is_finite(x) & !is_whole) | is_nan(x) | is_nan(y);
    let signed = is_undefined.select(x.like(f64::NAN), is_odd.select(copy_sign(plain, x), plain));
    (y.eq(0.0) | x.eq(1.0)).select(x.like(1.0), signed)
}

pub(crate) fn cube_root(x: Expr<'_>) -> Expr<'_> {
    let size = call(Math::Abs, x);
    let guess = call(Math::Exp2, call(Math::Log2, size) / 3.0);
    let refined = guess + (size / (guess * guess) - guess) / 3.0;
    (is_finite(x) & size.gt(0.0)).select(copy_sign(refined, x), x)
}

pub(crate) fn exp_minus_one(x: Expr<'_>) -> Expr<'_> {
    let near_zero = x * series(x, 8, |n, factorial| 1.0 / (factorial * (n + 1.0)));
    call(Math::Abs, x).lt(0.5).select(near_zero, call(Math::Exp, x) - 1.0)
}

pub(crate) fn log_of_one_plus(x: Expr<'_>) -> Expr<'_> {
    let ratio = x / (x + 2.0);
    let near_zero = ratio * series(ratio * ratio, 7, |n, _| 2.0 / (2.0 * n + 1.0));
    call(Math::Abs, x).lt(0.5).select(near_zero, call(Math::Log, x + 1.0))
}

/// A quotient of exponentials overflows far from zero, and cancels near it.
pub(crate) fn tanh(x: Expr<'_>) -> Expr<'_> {
    let drop = exp_minus_one(call(Math::Abs, x) * -2.0);
    copy_sign(drop / (drop + 2.0), x)
}

pub(crate) fn sinh(x: Expr<'_>) -> Expr<'_> {
    let near_zero = x * polynomial(x * x, &[1.0, 1.0 / 6.0, 1.0 / 120.0, 1.0 / 5040.0]);
    call(Math::Abs, x).lt(0.5).select(near_zero, call(Math::Sinh, x))
}

fn erf_near_zero(x: Expr<'_>) -> Expr<'_> {
    x * series(x * x * -1.0, 14, |n, factorial| consts::FRAC_2_SQRT_PI / (factorial * (2.0 * n + 1.0)))
}

/// `erfc` of the magnitude, by Laplace's continued fraction. It is good from [`ERF_SPLIT`] up.
fn erfc_of_tail(x: Expr<'_>) -> Expr<'_> {
    let size = call(Math::Abs, x);
    let fraction = (1..=32).rev().fold(size, |rest, n| size + x.like(f64::from(n) / 2.0) / rest);
    call(Math::Exp, x * x * -1.0) * (consts::FRAC_2_SQRT_PI / 2.0) / fraction
}

const ERF_SPLIT: f64 = 1.25;

pub(crate) fn erf(x: Expr<'_>) -> Expr<'_> {
    call(Math::Abs, x).lt(ERF_SPLIT).select(erf_near_zero(x), copy_sign(x.like(1.0) - erfc_of_tail(x), x))
}

pub(crate) fn erfc(x: Expr<'_>) -> Expr<'_> {
    let tail = erfc_of_tail(x);
    call(Math::Abs, x).lt(ERF_SPLIT).select(x.like(1.0) - erf_near_zero(x), x.lt(0.0).select(x.like(2.0) - tail, tail))
}
