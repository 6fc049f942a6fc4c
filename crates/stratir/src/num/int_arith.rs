//! Arithmetic, shifts and comparisons on [`Int`].

use std::cmp::Ordering;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use num_bigint::BigInt;

use super::Int;

impl Int {
    #[inline]
    #[track_caller]
    fn assert_same_width(&self, other: &Int) {
        assert_eq!(self.width(), other.width(), "integer operands differ in width");
    }

    /// Applies an operation to the signed values and wraps the result. No operation on two `i64`s overflows `i128`.
    #[inline]
    #[track_caller]
    fn signed_op(
        &self,
        other: &Int,
        small: impl FnOnce(i128, i128) -> i128,
        big: impl FnOnce(&BigInt, &BigInt) -> BigInt,
    ) -> Int {
        self.assert_same_width(other);
        match (self.small(), other.small()) {
            (Some(a), Some(b)) => Int::from_i128(self.width(), small(a.into(), b.into())),
            _ => Int::from_big(self.width(), big(&self.signed_big(), &other.signed_big())),
        }
    }

    /// Applies a division to the unsigned values, unless the divisor is zero.
    #[inline]
    #[track_caller]
    fn unsigned_division(
        &self,
        other: &Int,
        small: impl FnOnce(u64, u64) -> u64,
        big: impl FnOnce(&BigInt, &BigInt) -> BigInt,
    ) -> Option<Int> {
        self.assert_same_width(other);
        (!other.is_zero()).then(|| match (self.to_u64(), other.to_u64()) {
            (Some(a), Some(b)) => Int::from_u64(self.width(), small(a, b)),
            _ => Int::from_big(self.width(), big(&self.unsigned_big(), &other.unsigned_big())),
        })
    }

    /// The sum, modulo `2^width`.
    #[inline]
    pub fn wrapping_add(&self, other: &Int) -> Int {
        self.signed_op(other, |a, b| a + b, |a, b| a + b)
    }

    /// The difference, modulo `2^width`.
    #[inline]
    pub fn wrapping_sub(&self, other: &Int) -> Int {
        self.signed_op(other, |a, b| a - b, |a, b| a - b)
    }

    /// The product, modulo `2^width`.
    #[inline]
    pub fn wrapping_mul(&self, other: &Int) -> Int {
        self.signed_op(other, |a, b| a * b, |a, b| a * b)
    }

    /// The negation, modulo `2^width`.
    #[inline]
    pub fn wrapping_neg(&self) -> Int {
        Int::zero(self.width()).wrapping_sub(self)
    }

    /// The magnitude of the signed value. The most negative value maps to itself.
    pub fn wrapping_abs(&self) -> Int {
        if self.is_negative() { self.wrapping_neg() } else { self.clone() }
    }

    /// This value raised to the unsigned value of `exponent`, modulo `2^width`.
    pub fn wrapping_pow(&self, exponent: &Int) -> Int {
        (0..exponent.active_bits()).rev().fold(Int::one(self.width()), |power, index| {
            let square = power.wrapping_mul(&power);
            if exponent.bit(index) { square.wrapping_mul(self) } else { square }
        })
    }

    /// The upper half of the double-width signed product.
    pub fn smul_high(&self, other: &Int) -> Int {
        self.signed_op(other, |a, b| (a * b) >> self.width().min(127), |a, b| (a * b) >> self.width())
    }

    /// The upper half of the double-width unsigned product.
    pub fn umul_high(&self, other: &Int) -> Int {
        // Read as unsigned, a negative factor gains 2^width, which adds the other factor to the upper half.
        let high = self.smul_high(other);
        let high = if self.is_negative() { high.wrapping_add(other) } else { high };
        if other.is_negative() { high.wrapping_add(self) } else { high }
    }

    /// The unsigned quotient, or `None` for a zero divisor.
    pub fn udiv(&self, other: &Int) -> Option<Int> {
        self.unsigned_division(other, |a, b| a / b, |a, b| a / b)
    }

    /// The unsigned remainder, or `None` for a zero divisor.
    pub fn urem(&self, other: &Int) -> Option<Int> {
        self.unsigned_division(other, |a, b| a % b, |a, b| a % b)
    }

    /// The unsigned quotient rounded up, or `None` for a zero divisor.
    pub fn ceil_udiv(&self, other: &Int) -> Option<Int> {
        self.unsigned_division(other, u64::div_ceil, |a, b| (a + b - 1) / b)
    }

    fn has_signed_quotient(&self, other: &Int) -> bool {
        !(other.is_zero() || other.is_all_ones() && self.is_signed_min())
    }

    /// The signed quotient rounded toward zero, or `None` for a zero divisor or overflow.
    pub fn sdiv(&self, other: &Int) -> Option<Int> {
        self.has_signed_quotient(other).then(|| self.signed_op(other, |a, b| a / b, |a, b| a / b))
    }

    /// The remainder with the dividend's sign, or `None` whenever [`Int::sdiv`] gives `None`.
    pub fn srem(&self, other: &Int) -> Option<Int> {
        self.has_signed_quotient(other).then(|| self.signed_op(other, |a, b| a % b, |a, b| a % b))
    }

    /// The signed quotient rounded down, or `None` for a zero divisor or overflow.
    pub fn floor_sdiv(&self, other: &Int) -> Option<Int> {
        let adjust = self.is_negative() != other.is_negative() && !self.srem(other)?.is_zero();
        Some(self.sdiv(other)?.wrapping_sub(&Int::from_i64(self.width(), adjust.into())))
    }

    /// The signed quotient rounded up, or `None` for a zero divisor or overflow.
    pub fn ceil_sdiv(&self, other: &Int) -> Option<Int> {
        let adjust = self.is_negative() == other.is_negative() && !self.srem(other)?.is_zero();
        Some(self.sdiv(other)?.wrapping_add(&Int::from_i64(self.width(), adjust.into())))
    }

    /// Shifts left. An amount of the width or more gives zero.
    #[inline]
    pub fn shl(&self, amount: u32) -> Int {
        match self.small() {
            _ if amount >= self.width() => Int::zero(self.width()),
            Some(value) if amount < 64 => Int::from_i128(self.width(), i128::from(value) << amount),
            _ => Int::from_big(self.width(), &*self.signed_big() << amount),
        }
    }

    /// Shifts right, bringing in zeros. An amount of the width or more gives zero.
    #[inline]
    pub fn lshr(&self, amount: u32) -> Int {
        if amount >= self.width() {
            return Int::zero(self.width());
        }
        self.ashr(amount).trunc(self.width() - amount).zext(self.width())
    }

    /// Shifts right, bringing in copies of the sign. An amount of the width or more leaves only those.
    #[inline]
    pub fn ashr(&self, amount: u32) -> Int {
        match self.small() {
            Some(value) => Int::from_i64(self.width(), value >> amount.min(63)),
            None => Int::from_big(self.width(), &*self.signed_big() >> amount),
        }
    }

    /// The sum, or `None` on signed overflow.
    pub fn checked_sadd(&self, other: &Int) -> Option<Int> {
        let sum = self.wrapping_add(other);
        (self.is_negative() != other.is_negative() || sum.is_negative() == self.is_negative()).then_some(sum)
    }

    /// The sum, or `None` on unsigned overflow.
    pub fn checked_uadd(&self, other: &Int) -> Option<Int> {
        Some(self.wrapping_add(other)).filter(|sum| sum.cmp_unsigned(self).is_ge())
    }

    /// The difference, or `None` on signed overflow.
    pub fn checked_ssub(&self, other: &Int) -> Option<Int> {
        let result = self.wrapping_sub(other);
        (self.is_negative() == other.is_negative() || result.is_negative() == self.is_negative()).then_some(result)
    }

    /// The difference, or `None` on unsigned overflow.
    pub fn checked_usub(&self, other: &Int) -> Option<Int> {
        self.cmp_unsigned(other).is_ge().then(|| self.wrapping_sub(other))
    }

    /// The product, or `None` on signed overflow.
    pub fn checked_smul(&self, other: &Int) -> Option<Int> {
        Some(self.wrapping_mul(other)).filter(|low| self.smul_high(other) == low.ashr(self.width()))
    }

    /// The product, or `None` on unsigned overflow.
    pub fn checked_umul(&self, other: &Int) -> Option<Int> {
        self.umul_high(other).is_zero().then(|| self.wrapping_mul(other))
    }

    /// Shifts left, or gives `None` on signed overflow or an amount of the width or more.
    pub fn checked_sshl(&self, amount: u32) -> Option<Int> {
        (amount < self.width() && self.significant_bits() + amount <= self.width()).then(|| self.shl(amount))
    }

    /// Shifts left, or gives `None` on unsigned overflow or an amount of the width or more.
    pub fn checked_ushl(&self, amount: u32) -> Option<Int> {
        (amount < self.width() && amount <= self.leading_zeros()).then(|| self.shl(amount))
    }

    /// Orders the signed values.
    #[inline]
    pub fn cmp_signed(&self, other: &Int) -> Ordering {
        self.assert_same_width(other);
        match (self.small(), other.small()) {
            (Some(a), Some(b)) => a.cmp(&b),
            _ => self.signed_big().cmp(&other.signed_big()),
        }
    }

    /// Orders the unsigned values.
    #[inline]
    pub fn cmp_unsigned(&self, other: &Int) -> Ordering {
        self.is_negative().cmp(&other.is_negative()).then(self.cmp_signed(other))
    }
}

impl BitAnd for &Int {
    type Output = Int;

    #[inline]
    fn bitand(self, other: &Int) -> Int {
        self.signed_op(other, |a, b| a & b, |a, b| a & b)
    }
}

impl BitOr for &Int {
    type Output = Int;

    #[inline]
    fn bitor(self, other: &Int) -> Int {
        self.signed_op(other, |a, b| a | b, |a, b| a | b)
    }
}

impl BitXor for &Int {
    type Output = Int;

    #[inline]
    fn bitxor(self, other: &Int) -> Int {
        self.signed_op(other, |a, b| a ^ b, |a, b| a ^ b)
    }
}

impl Not for &Int {
    type Output = Int;

    #[inline]
    fn not(self) -> Int {
        self ^ &Int::all_ones(self.width())
    }
}
