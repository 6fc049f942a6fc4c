//! Fixed-width integers: representation, inspection and changes of width.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::sync::{Arc, Weak};

use num_bigint::{BigInt, BigUint, Sign};

use crate::limits::MAX_INTEGER_WIDTH;

/// A two's-complement integer of a fixed width. Operations, not values, are signed or unsigned.
///
/// Operations on two integers panic if the widths differ, and constructors panic on a width above
/// [`MAX_INTEGER_WIDTH`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int {
    width: u32,
    value: Value,
}

/// The signed reading of the bits, so that the cost follows the magnitude and not the width.
/// A value that fits `Small` is never `Big`, which makes the derived equality correct.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Value {
    Small(i64),
    Big(Arc<BigInt>),
}

impl Int {
    #[inline]
    fn new(width: u32, value: Value) -> Int {
        assert!(width <= MAX_INTEGER_WIDTH, "integer width {width} is too large");
        Int { width, value }
    }

    /// Sign-extends or wraps `value` to `width` bits.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Int {
        let value = match width {
            0 => 0,
            1..64 => value << (64 - width) >> (64 - width),
            _ => value,
        };
        Int::new(width, Value::Small(value))
    }

    /// Zero-extends or wraps `value` to `width` bits.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Int {
        Int::from_i128(width, value.into())
    }

    /// Sign-extends or wraps `value` to `width` bits.
    #[inline]
    pub fn from_i128(width: u32, value: i128) -> Int {
        if width <= 64 || i64::try_from(value).is_ok() {
            Int::from_i64(width, value as i64)
        } else {
            Int::from_big(width, value.into())
        }
    }

    /// Zero-extends or wraps `value` to `width` bits.
    #[inline]
    pub fn from_u128(width: u32, value: u128) -> Int {
        if width <= 128 { Int::from_i128(width, value as i128) } else { Int::from_big(width, value.into()) }
    }

    /// The one-bit integer for `value`.
    #[inline]
    pub fn from_bool(value: bool) -> Int {
        Int::from_i64(1, value.into())
    }

    /// Wraps `value` to `width` bits.
    pub(super) fn from_big(width: u32, mut value: BigInt) -> Int {
        if signed_bits(&value) > u64::from(width) {
            let modulus = BigInt::from(1) << width;
            value &= &modulus - 1;
            if width > 0 && value.bit(u64::from(width - 1)) {
                value -= modulus;
            }
        }
        Int::new(width, i64::try_from(&value).map_or_else(|_| Value::Big(Arc::new(value)), Value::Small))
    }

    /// Zero.
    #[inline]
    pub fn zero(width: u32) -> Int {
        Int::from_i64(width, 0)
    }

    /// One.
    #[inline]
    pub fn one(width: u32) -> Int {
        Int::from_i64(width, 1)
    }

    /// Every bit set: -1, or the largest unsigned value.
    #[inline]
    pub fn all_ones(width: u32) -> Int {
        Int::from_i64(width, -1)
    }

    /// The most negative signed value.
    pub fn signed_min(width: u32) -> Int {
        Int::all_ones(width).shl(width.saturating_sub(1))
    }

    /// The largest signed value.
    pub fn signed_max(width: u32) -> Int {
        !&Int::signed_min(width)
    }

    /// Reads little-endian bytes. Missing bits are zero and bits beyond `width` are ignored.
    #[inline]
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Int {
        let bytes = &bytes[..bytes.len().min(width.div_ceil(8) as usize)];
        if bytes.len() > 8 {
            return Int::from_big(width, BigInt::from_bytes_le(Sign::Plus, bytes));
        }
        let mut word = [0; 8];
        word[..bytes.len()].copy_from_slice(bytes);
        Int::from_u64(width, u64::from_le_bytes(word))
    }

    /// Appends `ceil(width / 8)` little-endian bytes. Spare bits of the last byte are zero.
    pub fn write_le_bytes(&self, out: &mut Vec<u8>) {
        let length = self.width.div_ceil(8) as usize;
        let end = out.len() + length;
        match &self.value {
            Value::Small(value) => out.extend_from_slice(&value.to_le_bytes()[..length.min(8)]),
            Value::Big(value) => out.extend(value.to_signed_bytes_le()),
        }
        out.resize(end, if self.is_negative() { 0xFF } else { 0 });
        if !self.width.is_multiple_of(8) {
            out[end - 1] &= (1 << (self.width % 8)) - 1;
        }
    }

    /// Reads an unsigned magnitude into at least 64 bits, leaving the sign bit clear unless the magnitude takes
    /// all of [`MAX_INTEGER_WIDTH`].
    ///
    /// Returns `None` unless `digits` is one or more digits of `radix` (2 to 36) and the value fits some width.
    pub fn from_digits(digits: &str, radix: u32) -> Option<Int> {
        if !(2..=36).contains(&radix) || digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return None;
        }
        if let Ok(value) = i64::from_str_radix(digits, radix) {
            return Some(Int::from_i64(64, value));
        }
        let digits = digits.trim_start_matches('0').as_bytes();
        if (digits.len() - 1) as f64 * f64::from(radix).log2() > f64::from(MAX_INTEGER_WIDTH) {
            return None;
        }
        let magnitude = parse_magnitude(digits, radix)?;
        let bits = u32::try_from(magnitude.bits()).ok().filter(|&bits| bits <= MAX_INTEGER_WIDTH)?;
        Some(Int::from_big((bits + 1).min(MAX_INTEGER_WIDTH), magnitude.into()))
    }

    /// The signed value, if it is stored inline.
    #[inline]
    pub(super) fn small(&self) -> Option<i64> {
        match self.value {
            Value::Small(value) => Some(value),
            Value::Big(_) => None,
        }
    }

    pub(super) fn signed_big(&self) -> Cow<'_, BigInt> {
        match &self.value {
            Value::Small(value) => Cow::Owned((*value).into()),
            Value::Big(value) => Cow::Borrowed(value),
        }
    }

    pub(super) fn unsigned_big(&self) -> Cow<'_, BigInt> {
        let signed = self.signed_big();
        if self.is_negative() { Cow::Owned((BigInt::from(1) << self.width) + &*signed) } else { signed }
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The fewest bits that hold the unsigned value; 0 for zero.
    #[inline]
    pub fn active_bits(&self) -> u32 {
        if self.is_negative() { self.width } else { self.significant_bits().saturating_sub(1) }
    }

    /// The fewest bits that hold the signed value, sign included; never more than the width.
    #[inline]
    pub fn significant_bits(&self) -> u32 {
        match &self.value {
            Value::Small(value) => (65 - (value ^ (value >> 63)).leading_zeros()).min(self.width),
            Value::Big(value) => signed_bits(value) as u32,
        }
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.small() == Some(0)
    }

    /// Whether the unsigned value is 1.
    #[inline]
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether no bit is clear.
    #[inline]
    pub fn is_all_ones(&self) -> bool {
        self.small() == Some(-1) || self.width == 0
    }

    /// Whether the top bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.value {
            Value::Small(value) => *value < 0,
            Value::Big(value) => value.sign() == Sign::Minus,
        }
    }

    /// Whether this is [`Int::signed_min`].
    pub fn is_signed_min(&self) -> bool {
        self.trailing_zeros() == self.width.saturating_sub(1)
    }

    /// Whether this is [`Int::signed_max`].
    pub fn is_signed_max(&self) -> bool {
        (!self).is_signed_min()
    }

    /// Whether exactly one bit is set.
    pub fn is_power_of_two(&self) -> bool {
        self.trailing_zeros() + 1 == self.active_bits()
    }

    /// The bit worth `2^index`; false beyond the width.
    pub fn bit(&self, index: u32) -> bool {
        index < self.width
            && match &self.value {
                Value::Small(value) => value >> index.min(63) & 1 == 1,
                Value::Big(value) => value.bit(index.into()),
            }
    }

    /// The number of clear bits above the highest set bit; the width for zero.
    pub fn leading_zeros(&self) -> u32 {
        self.width - self.active_bits()
    }

    /// The number of clear bits below the lowest set bit; the width for zero.
    pub fn trailing_zeros(&self) -> u32 {
        match &self.value {
            Value::Small(0) => self.width,
            Value::Small(value) => value.trailing_zeros(),
            Value::Big(value) => value.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    /// The number of set bits.
    pub fn count_ones(&self) -> u32 {
        match &self.value {
            _ if self.is_negative() => self.width - (!self).count_ones(),
            Value::Small(value) => value.count_ones(),
            Value::Big(value) => value.magnitude().count_ones() as u32,
        }
    }

    /// The signed value, if it fits.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        self.small()
    }

    /// The signed value, if it fits.
    pub fn to_i128(&self) -> Option<i128> {
        match &self.value {
            Value::Small(value) => Some((*value).into()),
            Value::Big(value) => i128::try_from(&**value).ok(),
        }
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        self.to_u128()?.try_into().ok()
    }

    /// The unsigned value, if it fits.
    #[inline]
    pub fn to_u128(&self) -> Option<u128> {
        match &self.value {
            Value::Small(value @ 0..) => Some(*value as u128),
            Value::Big(value) if value.sign() == Sign::Plus => u128::try_from(&**value).ok(),
            _ if self.width > 128 => None,
            _ => Some(self.to_i128()? as u128 & u128::MAX >> (128 - self.width)),
        }
    }

    /// Widens with zeros. Panics if `width` is smaller than the current width.
    #[track_caller]
    pub fn zext(&self, width: u32) -> Int {
        assert!(width >= self.width, "cannot extend {} bits to {width}", self.width);
        self.zext_or_trunc(width)
    }

    /// Widens with copies of the sign. Panics if `width` is smaller than the current width.
    #[track_caller]
    pub fn sext(&self, width: u32) -> Int {
        assert!(width >= self.width, "cannot extend {} bits to {width}", self.width);
        self.sext_or_trunc(width)
    }

    /// Keeps the low bits. Panics if `width` is larger than the current width.
    #[track_caller]
    pub fn trunc(&self, width: u32) -> Int {
        assert!(width <= self.width, "cannot truncate {} bits to {width}", self.width);
        self.sext_or_trunc(width)
    }

    /// Widens with zeros or keeps the low bits.
    #[inline]
    pub fn zext_or_trunc(&self, width: u32) -> Int {
        if width <= self.width || !self.is_negative() {
            return self.sext_or_trunc(width);
        }
        match self.to_u64() {
            Some(value) => Int::from_u64(width, value),
            None => Int::from_big(width, self.unsigned_big().into_owned()),
        }
    }

    /// Widens with copies of the sign or keeps the low bits.
    #[inline]
    pub fn sext_or_trunc(&self, width: u32) -> Int {
        match &self.value {
            Value::Small(value) => Int::from_i64(width, *value),
            Value::Big(_) if width >= self.width => Int::new(width, self.value.clone()),
            Value::Big(value) => Int::from_big(width, BigInt::clone(value)),
        }
    }

    /// The signed value in decimal.
    pub fn display_signed(&self) -> impl fmt::Display {
        fmt::from_fn(move |f| match &self.value {
            Value::Small(value) => fmt::Display::fmt(value, f),
            Value::Big(value) if value.bits() > SLOW_DECIMAL_BITS => write_remembered(value, f),
            Value::Big(value) => fmt::Display::fmt(value, f),
        })
    }

    /// The unsigned value in decimal.
    pub fn display_unsigned(&self) -> impl fmt::Display {
        fmt::from_fn(move |f| match self.to_u64() {
            Some(value) => fmt::Display::fmt(&value, f),
            None => fmt::Display::fmt(&self.unsigned_big(), f),
        })
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} : i{}", self.display_signed(), self.width)
    }
}

/// Past this size, writing a number in decimal takes tenths of a second.
const SLOW_DECIMAL_BITS: u64 = 1 << 20;

/// Converts a number only once, since the name of a constant spells it too.
fn write_remembered(value: &Arc<BigInt>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    thread_local! {
        static DECIMALS: RefCell<Vec<(Weak<BigInt>, String)>> = const { RefCell::new(Vec::new()) };
    }
    let mut decimals = DECIMALS.take();
    decimals.retain(|(known, _)| known.strong_count() > 0);
    let at = decimals.iter().position(|(known, _)| known.as_ptr() == Arc::as_ptr(value)).unwrap_or_else(|| {
        decimals.push((Arc::downgrade(value), value.to_string()));
        decimals.len() - 1
    });
    let written = f.write_str(&decimals[at].1);
    DECIMALS.set(decimals);
    written
}

/// The fewest two's-complement bits that hold `value`.
fn signed_bits(value: &BigInt) -> u64 {
    let bits = value.bits();
    let is_minimum = value.sign() == Sign::Minus && value.trailing_zeros() == Some(bits - 1);
    bits + u64::from(!is_minimum)
}

/// Halves long input, because reading digit by digit takes quadratic time.
fn parse_magnitude(digits: &[u8], radix: u32) -> Option<BigUint> {
    if digits.len() <= 8192 || radix.is_power_of_two() {
        return BigUint::parse_bytes(digits, radix);
    }
    let (high, low) = digits.split_at(digits.len() / 2);
    Some(parse_magnitude(high, radix)? * BigUint::from(radix).pow(low.len() as u32) + parse_magnitude(low, radix)?)
}
