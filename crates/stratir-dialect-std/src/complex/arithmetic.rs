//! The formulas for products, quotients, moduli and roots.

use stratir::num::Float;

use super::code::{Pair, Real};

pub(super) fn multiply<'c>([a, b]: Pair<'c>, [c, d]: Pair<'c>) -> Pair<'c> {
    [a * c - b * d, b * c + a * d]
}

/// The textbook quotient, which overflows or underflows where the square of the divisor does.
pub(super) fn divide_plainly<'c>([a, b]: Pair<'c>, [c, d]: Pair<'c>) -> Pair<'c> {
    let norm = c * c + d * d;
    [(a * c + b * d) / norm, (b * c - a * d) / norm]
}

/// The greater and the lesser magnitude of the parts. A NaN is one of them.
pub(super) fn magnitudes([a, b]: Pair<'_>) -> Pair<'_> {
    let (a, b) = (a.abs(), b.abs());
    a.below(b).select_pair([b, a], [a, b])
}

/// An even power of two that brings a magnitude away from both ends of the range, and is 1 in between.
fn rescaling(magnitude: Real<'_>) -> Real<'_> {
    let format = magnitude.format();
    let huge = Float::largest(format).div(Float::from_f64(format, 4.0));
    let tiny = Float::from_f64(format, 4.0).div(huge);
    let growth = 4f64.powi(format.precision().div_ceil(2) as i32);
    magnitude.above(huge).select(0.25, magnitude.below(tiny).select(growth, 1.0))
}

/// Smith's method, on operands that are scaled so that its sums neither overflow nor lose digits.
pub(super) fn divide<'c>(dividend: Pair<'c>, divisor: Pair<'c>) -> Pair<'c> {
    let [top_scale, bottom_scale] = [dividend, divisor].map(|number| rescaling(magnitudes(number)[0]));
    let ([a, b], [c, d]) = (dividend.map(|part| part * top_scale), divisor.map(|part| part * bottom_scale));
    let is_swapped = c.abs().below(d.abs());
    let ([major, minor], [u, v]) = (is_swapped.select_pair([d, c], [c, d]), is_swapped.select_pair([b, a], [a, b]));
    let ratio = minor / major;
    let (denominator, product, scale) = (major + minor * ratio, u * ratio, bottom_scale / top_scale);
    let numerators = [u + v * ratio, is_swapped.select(product - v, v - product)];
    recover(dividend, divisor, numerators.map(|part| part / denominator * scale))
}

/// As in C, a quotient whose parts both came out as NaN may really be an infinity or a zero.
fn recover<'c>([a, b]: Pair<'c>, [c, d]: Pair<'c>, quotient: Pair<'c>) -> Pair<'c> {
    let is_lost = quotient[0].is_nan() & quotient[1].is_nan();
    let direction = |part: Real<'c>| part.is_infinite().select(1.0, 0.0).copysign(part);
    let product_with_conjugate = |[a, b]: Pair<'c>, [c, d]: Pair<'c>| [a * c + b * d, b * c - a * d];

    let infinity = c.constant(f64::INFINITY).copysign(c);
    let by_zero = [a * infinity, b * infinity];
    let of_infinity = product_with_conjugate([a, b].map(direction), [c, d]).map(|part| part * f64::INFINITY);
    // The parts are quartered, since zero times an overflow would be NaN again.
    let by_infinity = product_with_conjugate([a * 0.25, b * 0.25], [c, d].map(direction)).map(|part| part * 0.0);

    let divides_by_infinity = (c.is_infinite() | d.is_infinite()) & a.is_finite() & b.is_finite();
    let divides_infinity = (a.is_infinite() | b.is_infinite()) & c.is_finite() & d.is_finite();
    let special = divides_infinity.select_pair(of_infinity, divides_by_infinity.select_pair(by_infinity, quotient));
    is_lost.select_pair((c.equals(0.0) & d.equals(0.0)).select_pair(by_zero, special), quotient)
}

/// The square of the ratio of the lesser magnitude to the greater, which is 0 for the number 0.
pub(super) fn squared_ratio([greater, lesser]: Pair<'_>) -> Real<'_> {
    let ratio = lesser.equals(0.0).select(0.0, lesser / greater);
    ratio * ratio
}

pub(super) fn modulus(number: Pair<'_>) -> Real<'_> {
    let sorted = magnitudes(number);
    let modulus = sorted[0] * (squared_ratio(sorted) + 1.0).sqrt();
    (number[0].is_infinite() | number[1].is_infinite()).select(f64::INFINITY, modulus)
}

pub(super) fn sign(number: Pair<'_>) -> Pair<'_> {
    let greater = magnitudes(number)[0];
    let [a, b] = number.map(|part| part / greater);
    let length = (a * a + b * b).sqrt();
    (number[0].equals(0.0) & number[1].equals(0.0)).select_pair(number, [a / length, b / length])
}

pub(super) fn sqrt([a, b]: Pair<'_>) -> Pair<'_> {
    let scale = rescaling(magnitudes([a, b])[0]);
    let scaled = [a * scale, b * scale];
    // This part has no cancellation, and the other follows from it.
    let major = ((scaled[0].abs() + modulus(scaled)) * 0.5).sqrt() / scale.sqrt();
    let minor = major.equals(0.0).select(0.0, b.abs() / (major + major));
    let [real, imaginary] = a.below(0.0).select_pair([minor, major], [major, minor]);
    b.is_infinite().select_pair([b.abs(), b], [real, imaginary.copysign(b)])
}

pub(super) fn rsqrt(number: Pair<'_>) -> Pair<'_> {
    let [a, b] = sqrt(number);
    let (length, zero) = (modulus([a, b]), a.constant(0.0));
    let reciprocal = [length.equals(0.0).select(f64::INFINITY, a / length / length), -b / length / length];
    length.is_infinite().select_pair([zero, zero.copysign(-b)], reciprocal)
}

/// A power by repeated squaring.
pub(super) fn integer_power(mut base: Pair<'_>, exponent: i64) -> Pair<'_> {
    let one = || [1.0, 0.0].map(|part| base[0].constant(part));
    if exponent == 0 {
        return one();
    }
    if exponent < 0 {
        // The reciprocal of the power could be lost to an overflow.
        base = divide(one(), base);
    }
    let magnitude = exponent.unsigned_abs();
    (0..magnitude.ilog2()).rev().fold(base, |power, bit| {
        let square = multiply(power, power);
        if magnitude >> bit & 1 == 1 { multiply(square, base) } else { square }
    })
}
