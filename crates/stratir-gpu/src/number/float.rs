//! Floats. Special values are found by their bits, since a shader compiler may assume that `x == x`, and a device may
//! read a subnormal as zero.

use naga::{MathFunction as Math, Scalar};
use stratir_dialects::arith::CmpFPredicate;

use crate::code::Expr;

fn sign_bit(x: Expr<'_>) -> u64 {
    1 << (x.bit_count() - 1)
}

/// Below this, the second term of no function's series changes an `f32`.
const TINY: f64 = 1.0 / (1 << 26) as f64;

pub(super) fn fraction_bits(x: Expr<'_>) -> u64 {
    match x.scalar() {
        Scalar::F16 => 10,
        Scalar::F32 => 23,
        _ => 52,
    }
}

pub(super) fn exponent_bias(x: Expr<'_>) -> u64 {
    (sign_bit(x) >> (fraction_bits(x) + 1)) - 1
}

pub(super) fn magnitude_bits(x: Expr<'_>) -> Expr<'_> {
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

pub(super) fn is_zero(x: Expr<'_>) -> Expr<'_> {
    magnitude_bits(x).eq(0)
}

/// It is also true of zero.
pub(super) fn is_subnormal(x: Expr<'_>) -> Expr<'_> {
    (x.bits() & infinity_bits(x)).eq(0)
}

/// Whether it is finite and not zero.
pub(super) fn is_ordinary(x: Expr<'_>) -> Expr<'_> {
    is_finite(x) & !is_zero(x)
}

pub(super) fn has_sign(x: Expr<'_>) -> Expr<'_> {
    x.bits().gt(sign_bit(x) - 1)
}

/// A NaN may count too.
pub(super) fn is_below_zero(x: Expr<'_>) -> Expr<'_> {
    x.bits().gt(sign_bit(x))
}

/// Whether its magnitude is below `size`. That of a NaN is not.
pub(super) fn is_smaller(x: Expr<'_>, size: f64) -> Expr<'_> {
    magnitude_bits(x).lt(x.like(size).bits())
}

pub(super) fn has_size(x: Expr<'_>, size: f64) -> Expr<'_> {
    magnitude_bits(x).eq(x.like(size).bits())
}

/// For a function of `f32` that starts as `x` does. This keeps subnormals, and the sign of zero.
pub(super) fn unless_tiny<'c>(x: Expr<'c>, result: Expr<'c>) -> Expr<'c> {
    is_smaller(x, TINY).select(x, result)
}

pub(super) fn clamp(x: Expr<'_>, min: f64, max: f64) -> Expr<'_> {
    x.math(Math::Max, &[x.like(min)]).math(Math::Min, &[x.like(max)])
}

/// The exponent field of some bits of a positive float, as a float of the type of `like`.
fn exponent_field<'c>(bits: Expr<'c>, like: Expr<'c>) -> Expr<'c> {
    (bits >> fraction_bits(like)).convert(Scalar::U32).convert(like.scalar())
}

/// The magnitude of an [ordinary](is_ordinary) `f32` or `f64`, as a fraction from 1 up to 2 and a whole power of two.
pub(super) fn decompose(x: Expr<'_>) -> (Expr<'_>, Expr<'_>) {
    let (places, bias, is_subnormal) = (fraction_bits(x), exponent_bias(x), is_subnormal(x));
    // The bits of a subnormal count its smallest units, and that count is a normal float.
    let bits = is_subnormal.select(magnitude_bits(x).convert(x.scalar()).bits(), magnitude_bits(x));
    let fraction = ((bits & ((1 << places) - 1)) | (bias << places)).into_float(x.scalar());
    (fraction, exponent_field(bits, x) - is_subnormal.select(x.like((2 * bias + places - 1) as f64), bias as f64))
}

/// A positive normal `x` times 2 to a whole power. The result may be subnormal, 0 or infinite.
pub(super) fn scale<'c>(x: Expr<'c>, exponent: Expr<'c>) -> Expr<'c> {
    let (places, highest, bits) = (fraction_bits(x), 2.0 * exponent_bias(x) as f64, x.bits());
    let (field, fraction) = (exponent_field(bits, x) + exponent, bits & ((1 << places) - 1));
    let integer = |number: Expr<'c>| number.convert(Scalar::U32).convert(bits.scalar());
    let normal = (integer(clamp(field, 1.0, highest)) << places) | fraction;
    let (significand, lost) = (fraction | (1 << places), integer(clamp(x.like(1.0) - field, 1.0, places as f64 + 2.0)));
    // A tie goes to the even neighbour.
    let subnormal = (significand + (bits.like(1) << (lost - 1)) - 1 + ((significand >> lost) & 1)) >> lost;
    field.lt(1.0).select(subnormal, field.le(highest).select(normal, infinity_bits(x))).into_float(x.scalar())
}

/// The first bits of the significand. They are cut off as an integer, so no shader compiler regroups sums across this.
pub(super) fn first_bits(x: Expr<'_>, count: u64) -> Expr<'_> {
    (x.bits() & (u64::MAX << (fraction_bits(x) + 1 - count))).into_float(x.scalar())
}

/// `a * b + c` from ops that each round, by adding back what the product and the sum lose. Each step that must be
/// rounded as it is written passes through `hide`.
pub(crate) fn fused_in_parts<'c>([a, b, c]: [Expr<'c>; 3], mut hide: impl FnMut(Expr<'c>) -> Expr<'c>) -> Expr<'c> {
    // A product that overflows by a little can still give a finite sum, and what a tiny one loses would underflow.
    let (plain, room) = (a * b, 2_f64.powi(2 * fraction_bits(a) as i32));
    let tiny = room * 0.5_f64.powi(exponent_bias(a) as i32);
    let has_factors = is_ordinary(a) & is_ordinary(b);
    let (is_huge, is_tiny) =
        (has_factors & is_infinite(plain), has_factors & is_smaller(plain, tiny) & is_smaller(c, tiny));
    let ratio = |huge: f64, tiny: f64| is_huge.select(a.like(huge), is_tiny.select(a.like(tiny), 1.0));
    let (inward, outward) = (ratio(0.25, room), ratio(4.0, 1.0 / room));
    let [factor, term] = [a, c].map(|x| hide(x * inward));
    let [[a_high, a_low], [b_high, b_low]] = [factor, b].map(|x| {
        let high = first_bits(x, fraction_bits(x).div_ceil(2));
        [high, hide(x - high)]
    });
    let product = hide(factor * b);
    let parts = [a_high * b_high, a_high * b_low, a_low * b_high, a_low * b_low];
    let lost_in_product = parts.map(&mut hide).into_iter().fold(negate(product), |sum, part| hide(sum + part));
    let sum = hide(product + term);
    let added = hide(sum - product);
    let kept = hide(sum - added);
    let [lost_of_product, lost_of_term] = [product - kept, term - added].map(&mut hide);
    let lost_in_sum = hide(lost_of_product + lost_of_term);
    let lost = hide(lost_in_sum + lost_in_product);
    let corrected = (is_ordinary(lost) & is_finite(sum)).select(sum + lost, sum);
    let ordinary = (has_factors & is_zero(c)).select(plain, hide(corrected) * outward);
    (has_factors & is_infinite(c)).select(c, ordinary)
}

pub(crate) fn magnitude(x: Expr<'_>) -> Expr<'_> {
    magnitude_bits(x).into_float(x.scalar())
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

/// [`Floor`](Math::Floor) or [`Ceil`](Math::Ceil), also of a subnormal, and with the sign of a zero.
pub(crate) fn round_toward(direction: Math, x: Expr<'_>) -> Expr<'_> {
    let visible = (is_subnormal(x) & !is_zero(x)).select(copy_sign(x.like(0.5), x), x);
    copy_sign(call(direction, visible), x)
}

/// Without AVX-512, llvmpipe's own `trunc` leaves the fraction of an `f64` beyond 2^24.
pub(crate) fn truncate(x: Expr<'_>) -> Expr<'_> {
    copy_sign(call(Math::Floor, magnitude(x)), x)
}

/// Without AVX-512, llvmpipe's own `round` also takes the halves of an `f64` towards zero.
pub(crate) fn round_to_even(x: Expr<'_>) -> Expr<'_> {
    if x.scalar() != Scalar::F64 {
        return copy_sign(call(Math::Round, x), x);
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

/// The nearest float of another width.
pub(crate) fn resize(x: Expr<'_>, target: Scalar) -> Expr<'_> {
    if (x.scalar(), target) != (Scalar::F64, Scalar::F16) {
        return x.convert(target);
    }
    // A device goes by way of `f32`, and would round twice. So the bits that an `f32` lacks are gathered into its last
    // one, which makes the first step exact and still tells a tie from what is beside it.
    let last_place: u64 = 1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS);
    let (bits, lost) = (x.bits(), last_place - 1);
    let gathered = (bits & lost).eq(0).select(bits, (bits & !lost) | last_place);
    gathered.into_float(Scalar::F64).convert(Scalar::F32).convert(target)
}

/// The coefficients start with the constant one.
fn polynomial<'c>(x: Expr<'c>, coefficients: &[f64]) -> Expr<'c> {
    let terms = coefficients.iter().rev().map(|&coefficient| x.like(coefficient));
    terms.reduce(|sum, coefficient| sum * x + coefficient).unwrap_or(x)
}

pub(super) fn factorial(number: f64) -> f64 {
    (1..=number as u32).map(f64::from).product()
}

/// The first terms of a power series, each coefficient as a function of its position and of the factorial of that.
pub(super) fn series(x: Expr<'_>, count: u32, coefficient: fn(f64, f64) -> f64) -> Expr<'_> {
    polynomial(x, &(0..count).map(f64::from).map(|n| coefficient(n, factorial(n))).collect::<Vec<_>>())
}
