//! Printing floats as IR text spells them.

use std::fmt;

use num_bigint::BigUint;

use super::float::Class;
use super::round::Unrounded;
use super::{Float, FloatFormat};

/// The significant digits of the short form.
const SHORT_DIGITS: u32 = 6;

/// Every power of five that fits in 128 bits.
const POWERS_OF_FIVE: [u128; 56] = {
    let mut powers = [1; 56];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 5;
        index += 1;
    }
    powers
};

impl Float {
    /// Whether `Display` gives the encoding in hexadecimal, which means nothing without the type beside it.
    pub fn prints_as_hex(self) -> bool {
        matches!(self.spelling(), Spelling::Hex)
    }

    fn spelling(self) -> Spelling {
        let (significand, exponent) = match self.class() {
            Class::Finite { significand, exponent } => (significand, exponent),
            Class::Zero => return Spelling::Short(Decimal { digits: 0, exponent: 0 }),
            Class::Infinite | Class::Nan => return Spelling::Hex,
        };
        // MLIR reads decimals through `f64`.
        if self.format().width() > 64 && !self.convert(FloatFormat::F64).1 {
            return Spelling::Hex;
        }
        let expansion = Expansion::new(significand, exponent);
        let short = expansion.to_decimal(SHORT_DIGITS);
        if short.to_float(self.format()).class() == self.class() {
            return Spelling::Short(short);
        }
        let precision = 2 + self.format().precision() * 59 / 196;
        let long = expansion.to_decimal(precision);
        // Plain notation is for numbers that need at most three zeros of padding and gain no false digits by it.
        match long.exponent {
            ..0 if long.leading_exponent() >= -3 => Spelling::Plain(long),
            // An integer in plain notation has no point, so it would not read back as a float.
            0..=3 if long.leading_exponent() < precision as i32 => Spelling::Hex,
            _ => Spelling::Scientific(long),
        }
    }
}

enum Spelling {
    /// `1.500000e+00`
    Short(Decimal),
    /// `0.333333343`
    Plain(Decimal),
    /// `3.40282347E+38`
    Scientific(Decimal),
    /// `0x7F800000`
    Hex,
}

impl fmt::Display for Float {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spelling = self.spelling();
        let (Spelling::Short(decimal) | Spelling::Plain(decimal) | Spelling::Scientific(decimal)) = spelling else {
            // Only an invalid `f80` is a NaN under another exponent, and it prints as the NaN it is taken for.
            let format = self.format();
            let invalid = format == FloatFormat::F80 && self.is_nan();
            let exponent = if invalid { format.top_exponent() << format.stored_precision() } else { 0 };
            return write!(f, "{:#X}", self.bits() | exponent);
        };
        if self.is_negative() {
            f.write_str("-")?;
        }
        let mut buffer = [0; 39];
        let digits = decimal.write_digits(&mut buffer);
        let (first, rest) = digits.split_at(1);
        let leading = decimal.leading_exponent();
        let mut write_all = |parts: &[&str]| parts.iter().try_for_each(|part| f.write_str(part));
        match spelling {
            Spelling::Short(_) => {
                write_all(&[first, ".", rest, &"000000"[rest.len()..]])?;
                write!(f, "e{leading:+03}")
            }
            Spelling::Plain(_) if leading < 0 => write_all(&[&"0.00"[..(1 - leading) as usize], digits]),
            Spelling::Plain(_) => {
                let (whole, fraction) = digits.split_at(leading as usize + 1);
                write_all(&[whole, ".", fraction])
            }
            _ => {
                write_all(&[first, ".", if rest.is_empty() { "0" } else { rest }])?;
                write!(f, "E{leading:+}")
            }
        }
    }
}

/// `digits * 10^exponent`, without trailing zeros in `digits`.
#[derive(Clone, Copy)]
struct Decimal {
    digits: u128,
    exponent: i32,
}

impl Decimal {
    /// The power of ten of the first digit.
    fn leading_exponent(self) -> i32 {
        self.exponent + self.digits.checked_ilog10().unwrap_or(0) as i32
    }

    fn write_digits(self, buffer: &mut [u8; 39]) -> &str {
        let mut start = buffer.len();
        let mut rest = self.digits;
        while rest != 0 || start == buffer.len() {
            let digit;
            (rest, digit) = split_last_digit(rest);
            start -= 1;
            buffer[start] = b'0' + digit;
        }
        str::from_utf8(&buffer[start..]).expect("digits are ASCII")
    }

    /// The nearest value of `format`. Takes a short form only.
    fn to_float(self, format: FloatFormat) -> Float {
        let Decimal { digits, exponent } = self;
        let power = exponent.unsigned_abs();
        // With at most 20 bits of digits and 70 of the power, either result fits and a quotient keeps 57 bits.
        if power <= 30 && format.width() <= 64 {
            let five = POWERS_OF_FIVE[power as usize];
            if exponent >= 0 {
                return Unrounded::new(false, digits * five, exponent).nearest(format);
            }
            let scale = digits.leading_zeros();
            let quotient = (digits << scale) / five;
            let inexact = quotient * five != digits << scale;
            return Unrounded::new(false, quotient | u128::from(inexact), exponent - scale as i32).nearest(format);
        }
        Unrounded::from_decimal(false, &digits.into(), exponent).nearest(format)
    }
}

/// Divides in 64 bits where possible, which is several times faster.
fn split_last_digit(value: u128) -> (u128, u8) {
    match u64::try_from(value) {
        Ok(value) => ((value / 10).into(), (value % 10) as u8),
        Err(_) => (value / 10, (value % 10) as u8),
    }
}

/// The exact decimal expansion of `significand * 2^exponent`, computed only as far as it is needed.
struct Expansion {
    significand: u128,
    exponent: i32,
    /// The bit length of all the digits read as one integer.
    bits: u32,
}

impl Expansion {
    fn new(significand: u128, exponent: i32) -> Expansion {
        let zeros = significand.trailing_zeros();
        let (significand, exponent) = (significand >> zeros, exponent + zeros as i32);
        let bits = if exponent >= 0 {
            significand.ilog2() + 1 + exponent as u32
        } else {
            // The digits are `significand * 5^-exponent`. A logarithm settles their length unless it is nearly whole.
            let log = (significand as f64).log2() - f64::from(exponent) * 5f64.log2();
            if (1e-6..1.0 - 1e-6).contains(&log.fract()) {
                log as u32 + 1
            } else {
                (BigUint::from(5u8).pow(exponent.unsigned_abs()) * significand).bits() as u32
            }
        };
        Expansion { significand, exponent, bits }
    }

    /// At most `precision` digits, chosen as MLIR chooses them.
    ///
    /// That is not correct rounding. Digits are first cut off by an estimate from the bit length, in which 196/59
    /// stands for log2(10), and the result is rounded half up only if a spare digit survives.
    fn to_decimal(&self, precision: u32) -> Decimal {
        let cut = self.bits.saturating_sub((precision * 196).div_ceil(59)) * 59 / 196;
        let mut exponent = self.exponent.min(0) + cut as i32;
        let mut digits = self.truncate(exponent);
        let limit = POWERS_OF_FIVE[precision as usize] << precision;
        let mut dropped = 0;
        while digits >= limit {
            (digits, dropped) = split_last_digit(digits);
            exponent += 1;
        }
        digits += u128::from(dropped >= 5);
        while let (rest @ 1.., 0) = split_last_digit(digits) {
            digits = rest;
            exponent += 1;
        }
        Decimal { digits, exponent }
    }

    /// The integer part of the value divided by `10^power`.
    fn truncate(&self, power: i32) -> u128 {
        let twos = self.exponent - power;
        let (left, right) = (twos.max(0).unsigned_abs(), twos.min(0).unsigned_abs());
        let (times, over) = (power.min(0).unsigned_abs(), power.max(0).unsigned_abs());
        let narrow = || {
            let scaled = self.significand.checked_mul(*POWERS_OF_FIVE.get(times as usize)?)?;
            let shifted = scaled.checked_mul(1u128.checked_shl(left)?)?.unbounded_shr(right);
            Some(if over == 0 { shifted } else { shifted / POWERS_OF_FIVE.get(over as usize)? })
        };
        narrow().unwrap_or_else(|| {
            let five = BigUint::from(5u8);
            let whole = ((five.pow(times) * self.significand) << left >> right) / five.pow(over);
            u128::try_from(whole).expect("the cut leaves at most 128 bits")
        })
    }
}
