//! Rounding an exact result into a format. Every operation done in software ends here.

use std::cmp::Ordering;

use num_bigint::BigUint;

use super::format::low_bits;
use super::{Float, FloatFormat};

/// Which neighbour stands for a number that a format cannot hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rounding {
    /// The nearer one; on a tie, the one with an even significand.
    #[default]
    NearestEven,
    /// The nearer one; on a tie, the one farther from zero.
    NearestAway,
    /// The one nearer to zero.
    TowardZero,
    /// The greater one.
    Upward,
    /// The lesser one.
    Downward,
}

impl Rounding {
    /// Drops the `count` low bits of a magnitude, at least one. Also tells whether they were all zero.
    pub(super) fn shift_right(self, negative: bool, magnitude: u128, count: u32) -> (u128, bool) {
        let kept = magnitude.unbounded_shr(count);
        let rest = magnitude & low_bits(count.min(128));
        let against_half = if count > 128 { Ordering::Less } else { rest.cmp(&(1 << (count - 1))) };
        let grow = match self {
            Rounding::NearestEven => against_half.is_gt() || against_half.is_eq() && kept & 1 == 1,
            Rounding::NearestAway => against_half.is_ge(),
            _ => rest != 0 && !self.truncates(negative),
        };
        (kept + u128::from(grow), rest == 0)
    }

    /// Whether a number of this sign always moves toward zero.
    fn truncates(self, negative: bool) -> bool {
        self == Rounding::TowardZero || self == if negative { Rounding::Upward } else { Rounding::Downward }
    }
}

/// `significand * 2^exponent` with a sign.
///
/// A longer number is cut to more bits than any format has, and its lowest bit is set if anything was cut. That
/// keeps it on the same side of every value and every midpoint, so it rounds as the original would.
pub(super) struct Unrounded {
    negative: bool,
    significand: u128,
    exponent: i32,
}

impl Unrounded {
    pub(super) fn new(negative: bool, significand: u128, exponent: i32) -> Unrounded {
        Unrounded { negative, significand, exponent }
    }

    pub(super) fn from_big(negative: bool, magnitude: &BigUint, exponent: i32) -> Unrounded {
        let cut = magnitude.bits().saturating_sub(128);
        let inexact = magnitude.trailing_zeros().is_some_and(|zeros| zeros < cut);
        let kept = u128::try_from(magnitude >> cut).expect("at most 128 bits are left");
        Unrounded::new(negative, kept | u128::from(inexact), exponent + cut as i32)
    }

    /// `numerator / denominator * 2^exponent`.
    pub(super) fn from_ratio(negative: bool, numerator: &BigUint, denominator: &BigUint, exponent: i32) -> Unrounded {
        let scale = (denominator.bits() + 128).saturating_sub(numerator.bits());
        let numerator = numerator << scale;
        let mut quotient = &numerator / denominator;
        if &quotient * denominator != numerator {
            quotient.set_bit(0, true);
        }
        Unrounded::from_big(negative, &quotient, exponent - scale as i32)
    }

    /// `digits * 10^power`.
    pub(super) fn from_decimal(negative: bool, digits: &BigUint, power: i32) -> Unrounded {
        let five = BigUint::from(5u8).pow(power.unsigned_abs());
        if power >= 0 {
            Unrounded::from_big(negative, &(five * digits), power)
        } else {
            Unrounded::from_ratio(negative, digits, &five, power)
        }
    }

    pub(super) fn nearest(self, format: FloatFormat) -> Float {
        self.round(format, Rounding::NearestEven).0
    }

    /// The rounded value, and whether it is exact.
    pub(super) fn round(self, format: FloatFormat, rounding: Rounding) -> (Float, bool) {
        let Unrounded { negative, significand, exponent } = self;
        if significand == 0 {
            return (Float::zero(format).with_sign(negative && format.has_sign()), format.has_zero());
        }
        if negative && !format.has_sign() {
            return (Float::nan(format), false);
        }
        let fraction_bits = format.precision() - 1;
        let mut leading = (exponent + significand.ilog2() as i32).max(format.min_exponent());
        let excess = leading - fraction_bits as i32 - exponent;
        let (mut significand, exact) = match excess {
            ..=0 => (significand << -excess, true),
            _ => rounding.shift_right(negative, significand, excess as u32),
        };
        if significand >> format.precision() != 0 {
            significand >>= 1;
            leading += 1;
        }
        let biased = if significand >> fraction_bits == 0 { 0 } else { (leading + format.bias()) as u128 };
        let value = Float::from_fields(format, biased, significand);
        let largest = Float::largest(format);
        if biased > format.top_exponent() || value.bits() > largest.bits() {
            let limit = if rounding.truncates(negative) { largest } else { Float::infinity(format) };
            return (limit.with_sign(negative), false);
        }
        (value.with_sign(negative), exact)
    }
}
