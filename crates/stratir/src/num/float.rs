//! Floating-point values: encoding, classification and conversion.

use std::fmt;

use num_bigint::{BigInt, Sign};

use super::format::{Specials, low_bits};
use super::round::Unrounded;
use super::{FloatFormat, Int, Rounding};

/// A floating-point value of any [`FloatFormat`].
///
/// Equality and hashing look at the bits, so a NaN equals itself and the two zeros differ; [`Float::compare`] is the
/// numeric order. `Display` gives the spelling used in IR text. Operations on several values panic if the formats
/// differ.
///
/// Where a format lacks a result, the nearest thing stands in. Infinity becomes NaN, or the largest value if there
/// is no NaN either. NaN becomes zero. Zero becomes the smallest value, and a negative number becomes NaN.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Float {
    format: FloatFormat,
    bits: u128,
}

/// What the bits other than the sign mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    Zero,
    /// `significand * 2^exponent`, not zero.
    Finite {
        significand: u128,
        exponent: i32,
    },
    Infinite,
    Nan,
}

impl Float {
    /// The value with the given encoding. Bits beyond the format's width are ignored.
    #[inline]
    pub fn from_bits(format: FloatFormat, bits: u128) -> Float {
        Float { format, bits: bits & low_bits(format.width()) }
    }

    /// The encoding.
    #[inline]
    pub fn bits(self) -> u128 {
        self.bits
    }

    /// The format.
    #[inline]
    pub fn format(self) -> FloatFormat {
        self.format
    }

    /// Positive zero.
    pub fn zero(format: FloatFormat) -> Float {
        Float { format, bits: 0 }
    }

    /// One.
    pub fn one(format: FloatFormat) -> Float {
        Float::from_f64(format, 1.0)
    }

    /// Positive infinity.
    pub fn infinity(format: FloatFormat) -> Float {
        match format.specials() {
            Specials::Ieee => Float::from_fields(format, format.top_exponent(), 1 << (format.precision() - 1)),
            Specials::NanIsAllOnes | Specials::NanIsNegativeZero => Float::nan(format),
            Specials::None => Float::largest(format),
        }
    }

    /// The quiet NaN with no payload.
    pub fn nan(format: FloatFormat) -> Float {
        match format.specials() {
            Specials::Ieee => Float::infinity(format).quieted(),
            Specials::NanIsAllOnes => Float { format, bits: format.magnitude_mask() },
            Specials::NanIsNegativeZero => Float { format, bits: format.sign_mask() },
            Specials::None => Float::zero(format),
        }
    }

    /// The largest finite value.
    pub fn largest(format: FloatFormat) -> Float {
        let reserved = match format.specials() {
            Specials::Ieee => 1 << format.stored_precision(),
            Specials::NanIsAllOnes => 1,
            Specials::NanIsNegativeZero | Specials::None => 0,
        };
        Float { format, bits: format.magnitude_mask() - reserved }
    }

    /// Drops the leading bit of `significand` in the formats that leave it implicit.
    pub(super) fn from_fields(format: FloatFormat, biased_exponent: u128, significand: u128) -> Float {
        let stored = format.stored_precision();
        Float { format, bits: biased_exponent << stored | significand & low_bits(stored) }
    }

    /// Sets or clears the sign, except where the sign bit is what tells zero from NaN.
    pub(super) fn with_sign(self, negative: bool) -> Float {
        let format = self.format;
        let magnitude = self.bits & format.magnitude_mask();
        if magnitude == 0 && format.specials() == Specials::NanIsNegativeZero {
            self
        } else if negative && !format.has_sign() {
            Float::nan(format)
        } else {
            Float { format, bits: magnitude | if negative { format.sign_mask() } else { 0 } }
        }
    }

    /// Sets the quiet bit of a NaN.
    pub(super) fn quieted(self) -> Float {
        let format = self.format;
        if !format.has_infinity() {
            return self;
        }
        Float { format, bits: self.bits | Float::infinity(format).bits | 1 << (format.precision() - 2) }
    }

    pub(super) fn class(self) -> Class {
        let format = self.format;
        let magnitude = self.bits & format.magnitude_mask();
        let biased = magnitude >> format.stored_precision();
        let leading = 1 << (format.precision() - 1);
        let mut significand = magnitude & low_bits(format.stored_precision());
        if biased != 0 || !format.has_zero() {
            if format == FloatFormat::F80 && significand < leading {
                // The x87 rejects a clear leading bit under a normal exponent.
                return Class::Nan;
            }
            significand |= leading;
        }
        match format.specials() {
            Specials::Ieee if biased == format.top_exponent() => {
                if significand == leading {
                    Class::Infinite
                } else {
                    Class::Nan
                }
            }
            Specials::NanIsAllOnes if magnitude == format.magnitude_mask() => Class::Nan,
            Specials::NanIsNegativeZero if self.bits == format.sign_mask() => Class::Nan,
            _ if significand == 0 => Class::Zero,
            _ => {
                let exponent = (biased as i32 - format.bias()).max(format.min_exponent());
                Class::Finite { significand, exponent: exponent - (format.precision() as i32 - 1) }
            }
        }
    }

    /// Whether this is a NaN.
    pub fn is_nan(self) -> bool {
        self.class() == Class::Nan
    }

    /// Whether this is an infinity of either sign.
    pub fn is_infinite(self) -> bool {
        self.class() == Class::Infinite
    }

    /// Whether this is neither infinite nor NaN.
    pub fn is_finite(self) -> bool {
        matches!(self.class(), Class::Zero | Class::Finite { .. })
    }

    /// Whether this is a zero of either sign.
    pub fn is_zero(self) -> bool {
        self.class() == Class::Zero
    }

    /// Whether the sign bit is set, even on a zero or a NaN.
    pub fn is_negative(self) -> bool {
        self.bits & self.format.sign_mask() != 0
    }

    /// Whether this lies strictly between zero and the smallest normal magnitude.
    pub fn is_denormal(self) -> bool {
        matches!(self.class(), Class::Finite { significand, .. } if significand >> (self.format.precision() - 1) == 0)
    }

    /// Whether this is finite and neither zero nor denormal.
    pub fn is_normal(self) -> bool {
        matches!(self.class(), Class::Finite { .. }) && !self.is_denormal()
    }

    /// Whether this is a signaling NaN.
    pub fn is_signaling(self) -> bool {
        self.format.has_infinity() && self.is_nan() && self.bits >> (self.format.precision() - 2) & 1 == 0
    }

    /// The value nearest to `value`, with ties to even.
    #[inline]
    pub fn from_f64(format: FloatFormat, value: f64) -> Float {
        let double = Float { format: FloatFormat::F64, bits: value.to_bits().into() };
        match format {
            FloatFormat::F64 => double,
            // A native cast leaves the bits of a NaN to the host.
            FloatFormat::F32 if !value.is_nan() => Float { format, bits: (value as f32).to_bits().into() },
            _ => double.convert(format).0,
        }
    }

    /// The nearest `f64`, with ties to even.
    #[inline]
    pub fn to_f64(self) -> f64 {
        match self.format {
            FloatFormat::F64 => f64::from_bits(self.bits as u64),
            FloatFormat::F32 if !f32::from_bits(self.bits as u32).is_nan() => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.convert(FloatFormat::F64).0.bits as u64),
        }
    }

    /// The nearest value of `format`, with ties to even, and whether nothing was lost.
    pub fn convert(self, format: FloatFormat) -> (Float, bool) {
        self.convert_with(format, Rounding::NearestEven)
    }

    /// The value rounded to `format`, and whether nothing was lost. A NaN that changes format becomes quiet.
    pub fn convert_with(self, format: FloatFormat, rounding: Rounding) -> (Float, bool) {
        if format == self.format {
            return (self, true);
        }
        let negative = self.is_negative();
        match self.class() {
            Class::Zero => {
                let zero = Float::zero(format).with_sign(negative && format.has_sign());
                (zero, format.has_zero() && zero.is_negative() == negative)
            }
            Class::Finite { significand, exponent } => {
                Unrounded::new(negative, significand, exponent).round(format, rounding)
            }
            Class::Infinite => (Float::infinity(format).with_sign(negative), format.has_infinity()),
            Class::Nan if format.has_infinity() && self.format.has_infinity() => {
                // Payloads line up at their top bit.
                let payload = self.bits << (129 - self.format.precision());
                let dropped = 129 - format.precision();
                let nan = Float { format, bits: payload >> dropped }.quieted().with_sign(negative);
                (nan, payload & low_bits(dropped) == 0)
            }
            Class::Nan if format.has_nan() => (Float::nan(format).with_sign(negative), !self.format.has_infinity()),
            Class::Nan => (Float::nan(format), false),
        }
    }

    /// The value nearest to an integer, with ties to even.
    pub fn from_int(format: FloatFormat, value: &Int, signed: bool) -> Float {
        Float::from_int_with(format, value, signed, Rounding::NearestEven).0
    }

    /// An integer rounded to `format`, and whether nothing was lost.
    pub fn from_int_with(format: FloatFormat, value: &Int, signed: bool, rounding: Rounding) -> (Float, bool) {
        let negative = signed && value.is_negative();
        let magnitude = if negative { &value.wrapping_neg() } else { value };
        match magnitude.to_u128() {
            Some(magnitude) => Unrounded::new(negative, magnitude, 0),
            None => Unrounded::from_big(negative, magnitude.unsigned_big().magnitude(), 0),
        }
        .round(format, rounding)
    }

    /// The integer part, or `None` if this is NaN or the integer part is out of range.
    pub fn to_int(self, width: u32, signed: bool) -> Option<Int> {
        let (significand, exponent) = match self.class() {
            Class::Finite { significand, exponent } => (significand, exponent),
            Class::Zero => return Some(Int::zero(width)),
            Class::Infinite | Class::Nan => return None,
        };
        let whole = significand.unbounded_shr(exponent.min(0).unsigned_abs());
        if whole == 0 {
            return Some(Int::zero(width));
        }
        let shift = exponent.max(0).unsigned_abs();
        let bits = whole.ilog2() + 1 + shift;
        let negative = self.is_negative();
        let sign_bits = u32::from(signed && !(negative && whole.is_power_of_two()));
        if bits + sign_bits > width || negative && !signed {
            return None;
        }
        let magnitude = Int::from_u128(width, whole).shl(shift);
        Some(if negative { magnitude.wrapping_neg() } else { magnitude })
    }

    /// The signed significand and its power of two; zero for a value that is not finite.
    pub(super) fn to_exact(self) -> (BigInt, i32) {
        let Class::Finite { significand, exponent } = self.class() else { return (BigInt::ZERO, 0) };
        let sign = if self.is_negative() { Sign::Minus } else { Sign::Plus };
        (BigInt::from_biguint(sign, significand.into()), exponent)
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self} : {}", self.format.keyword())
    }
}
