//! The circular functions of `f32`, and their inverses. A device's own are good only near zero, and not very near it.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use naga::Scalar;

use super::exponential::square_root;
use super::float::*;
use crate::code::{Expr, PAIR};

/// The bits of 2/π, after one word of zeros.
const TWO_OVER_PI: [u64; 8] =
    [0, 0xa2f9_836e, 0x4e44_1529, 0xfc27_57d1, 0xf534_ddc0, 0xdb62_9599, 0x3c43_9041, 0xfe51_63ab];

/// For this biased exponent, the bits of [`TWO_OVER_PI`] that matter start with its first.
const FIRST_EXPONENT: u64 = 120;

/// The bits after the point, in a count of right angles.
const TURN_BITS: u64 = 62;

/// `|x|` as a number of right angles, and what is left over, which is at most half of one.
struct Reduced<'c> {
    quadrant: Expr<'c>,
    sine: Expr<'c>,
    cosine: Expr<'c>,
}

/// `|x| * 2/π` modulo 4, in fixed point. The bits of 2/π before those that are taken only add whole turns.
fn right_angles(x: Expr<'_>) -> Expr<'_> {
    let (code, bits) = (x.code(), magnitude_bits(x));
    let significand = ((bits & ((1 << fraction_bits(x)) - 1)) | (1 << fraction_bits(x))).convert(PAIR);
    let start = (bits >> fraction_bits(x)) - FIRST_EXPONENT;
    let starts_in: Vec<_> = (0..5).map(|word: u64| (start >> 5).eq(word)).collect();
    let word = |place: usize| {
        let choices = starts_in.iter().zip(&TWO_OVER_PI[place..]);
        choices.fold(code.word(0), |other, (is_chosen, &word)| is_chosen.select(code.word(word), other))
    };
    let words = [0, 1, 2, 3].map(word);
    let [high, middle, low] =
        [0, 1, 2].map(|place| (words[place + 1].join(words[place], PAIR) << (start & 31)).words()[1]);
    significand * middle.join(high, PAIR) + ((significand * low.convert(PAIR)) >> 32)
}

fn reduce(x: Expr<'_>) -> Reduced<'_> {
    let turns = right_angles(x);
    let nearest = (turns + (1 << (TURN_BITS - 1))) >> TURN_BITS;
    let excess = turns - (nearest << TURN_BITS);
    let is_short = excess.pair_is_negative();
    let [low, high] = is_short.select(excess.like(0) - excess, excess).words().map(|word| word.convert(Scalar::F32));
    let size = (high * 2_f64.powi(32) + low) * (FRAC_PI_2 / (1_u64 << TURN_BITS) as f64);
    let is_near = is_smaller(x, FRAC_PI_4);
    let rest = is_near.select(magnitude(x), is_short.select(negate(size), size));
    let square = negate(rest * rest);
    Reduced {
        quadrant: is_near.select(low.bits().like(0), nearest.low()),
        sine: rest + rest * square * series(square, 4, |n, _| 1.0 / factorial(2.0 * n + 3.0)),
        cosine: series(square, 6, |n, _| 1.0 / factorial(2.0 * n)),
    }
}

impl<'c> Reduced<'c> {
    /// The sine, this many right angles further on.
    fn sine_after(&self, right_angles: u64) -> Expr<'c> {
        let quadrant = self.quadrant + right_angles;
        let size = (quadrant & 1).ne(0).select(self.cosine, self.sine);
        (quadrant & 2).ne(0).select(negate(size), size)
    }
}

/// An odd function that starts as `x` does, from its value for `|x|`.
fn odd<'c>(x: Expr<'c>, of_magnitude: Expr<'c>) -> Expr<'c> {
    unless_tiny(x, is_finite(x).select(has_sign(x).select(negate(of_magnitude), of_magnitude), f64::NAN))
}

pub(crate) fn sin(x: Expr<'_>) -> Expr<'_> {
    odd(x, reduce(x).sine_after(0))
}

pub(crate) fn cos(x: Expr<'_>) -> Expr<'_> {
    is_finite(x).select(reduce(x).sine_after(1), f64::NAN)
}

pub(crate) fn tan(x: Expr<'_>) -> Expr<'_> {
    let reduced = reduce(x);
    odd(x, reduced.sine_after(0) / reduced.sine_after(1))
}

/// For a ratio from 0 to 1.
fn atan_of_fraction(ratio: Expr<'_>) -> Expr<'_> {
    let is_high = ratio.gt(SQRT_2 - 1.0);
    let near = is_high.select((ratio - 1.0) / (ratio + 1.0), ratio);
    let square = negate(near * near);
    let angle = near + near * square * series(square, 8, |n, _| 1.0 / (2.0 * n + 3.0));
    unless_tiny(ratio, is_high.select(angle + FRAC_PI_4, angle))
}

/// C's `atan2f`.
pub(crate) fn atan2<'c>(y: Expr<'c>, x: Expr<'c>) -> Expr<'c> {
    let is_steep = magnitude_bits(x).lt(magnitude_bits(y));
    let (lesser, greater) = (is_steep.select(x, y), is_steep.select(y, x));
    // A plain quotient would fail for subnormals, and on some devices for huge divisors.
    let ((top, top_exponent), (bottom, bottom_exponent)) = (decompose(lesser), decompose(greater));
    let ratio = scale(top / bottom, top_exponent - bottom_exponent);
    let ratio = (is_zero(lesser) | is_infinite(greater)).select(is_infinite(lesser).select(x.like(1.0), 0.0), ratio);
    let flat = atan_of_fraction(ratio);
    let rightward = is_steep.select(x.like(FRAC_PI_2) - flat, flat);
    let leftward = is_steep.select(flat + FRAC_PI_2, x.like(PI) - flat);
    (is_nan(x) | is_nan(y)).select(x.like(f64::NAN), copy_sign(has_sign(x).select(leftward, rightward), y))
}

pub(crate) fn atan(x: Expr<'_>) -> Expr<'_> {
    atan2(x, x.like(1.0))
}

/// The other side of a right triangle whose hypotenuse is 1.
fn other_side(x: Expr<'_>) -> Expr<'_> {
    square_root((x.like(1.0) - x) * (x + 1.0))
}

pub(crate) fn asin(x: Expr<'_>) -> Expr<'_> {
    atan2(x, other_side(x))
}

pub(crate) fn acos(x: Expr<'_>) -> Expr<'_> {
    atan2(other_side(x), x)
}
