//! Integers of up to 64 bits.

use std::marker::PhantomData;

use naga::{MathFunction, Scalar, ScalarKind};
use stratir_dialects::arith::{IntegerCode, RoundedDivision};

use crate::code::{Expr, PAIR};

/// An integer in a `u32`, a `u64` or a pair, with zeros above its width.
#[derive(Clone, Copy)]
pub(crate) struct Int<'c> {
    pub(crate) bits: Expr<'c>,
    width: u32,
}

fn container(width: u32) -> Scalar {
    if width > 32 { Scalar::U64 } else { Scalar::U32 }
}

impl<'c> Int<'c> {
    /// Takes a value as it is held.
    pub(crate) fn new(value: Expr<'c>, width: u32) -> Self {
        Self { bits: if value.scalar() == PAIR { value } else { value.convert(container(width)) }, width }
    }

    /// Takes the low bits of any integer.
    pub(crate) fn wrapping(bits: Expr<'c>, width: u32) -> Self {
        let is_signed = bits.scalar().kind == ScalarKind::Sint;
        let bits = if is_signed { bits.bitcast(Scalar { kind: ScalarKind::Uint, ..bits.scalar() }) } else { bits };
        Self { bits: bits.convert(container(width)) & (u64::MAX >> (64 - width)), width }
    }

    /// The value as it is held: a `bool` for one bit.
    pub(crate) fn value(self) -> Expr<'c> {
        if self.width == 1 { self.bits.ne(0) } else { self.bits }
    }

    /// The low bits of `bits`, at this width.
    pub(crate) fn with(self, bits: Expr<'c>) -> Self {
        if self.is_pair() { Self { bits: bits.convert(PAIR), ..self } } else { Self::wrapping(bits, self.width) }
    }

    fn is_pair(self) -> bool {
        self.bits.scalar() == PAIR
    }

    fn spare_bits(self) -> u64 {
        self.bits.bit_count() - u64::from(self.width)
    }

    /// With copies of the sign above its width.
    fn extended(self) -> Expr<'c> {
        let sign = 1_u64 << (self.width - 1);
        if self.spare_bits() == 0 { self.bits } else { (self.bits ^ sign) - sign }
    }

    /// As an `i32` or an `i64`. It must be no pair.
    pub(crate) fn signed(self) -> Expr<'c> {
        self.extended().bitcast(Scalar { kind: ScalarKind::Sint, ..self.bits.scalar() })
    }

    pub(crate) fn resize(self, width: u32, is_signed: bool) -> Self {
        if width <= self.width {
            return Self::wrapping(self.bits, width);
        }
        let wide = Self { bits: self.bits.convert(container(width)), width: self.width };
        if is_signed { Self::wrapping(wide.extended(), width) } else { Self { width, ..wide } }
    }

    /// As an `index`, by way of one word if it fits that.
    pub(crate) fn into_pair(self, is_signed: bool) -> Expr<'c> {
        match self.width {
            _ if self.is_pair() => self.bits,
            ..=32 if is_signed => self.resize(32, true).bits.sign_extended(),
            ..=32 => self.bits.convert(PAIR),
            _ => self.resize(64, is_signed).bits.convert(PAIR),
        }
    }

    pub(crate) fn is_less(self, other: Self, is_signed: bool) -> Expr<'c> {
        match is_signed {
            true if self.is_pair() => self.bits.pair_is_less(other.bits),
            true => self.signed().lt(other.signed()),
            false => self.bits.lt(other.bits),
        }
    }

    fn is_negative(self) -> Expr<'c> {
        if self.is_pair() { self.bits.pair_is_negative() } else { self.bits.gt((1_u64 << (self.width - 1)) - 1) }
    }

    /// This if `condition` holds, and otherwise `other`.
    pub(crate) fn when(self, condition: Expr<'c>, other: Self) -> Self {
        Self { bits: condition.select(self.bits, other.bits), ..self }
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        self.with(self.bits + other.bits)
    }

    pub(crate) fn times(self, other: Self) -> Self {
        self.with(self.bits * other.bits)
    }

    fn negated_if(self, condition: Expr<'c>) -> Self {
        self.with(self.bits.like(0) - self.bits).when(condition, self)
    }

    pub(crate) fn magnitude(self) -> Self {
        if self.is_pair() && self.bits.fits_signed() && !self.bits.fits_unsigned() {
            return self.with(Self::new(self.bits.low(), 32).magnitude().bits);
        }
        self.negated_if(self.is_negative())
    }

    /// The signed quotient, rounded toward zero.
    pub(crate) fn signed_div(self, other: Self) -> Self {
        if !self.is_pair() {
            return self.with(self.signed() / other.signed());
        }
        self.with(self.magnitude().bits / other.magnitude().bits).negated_if(self.is_negative().ne(other.is_negative()))
    }

    pub(crate) fn signed_rem(self, other: Self) -> Self {
        if !self.is_pair() {
            return self.with(self.bits - self.signed_div(other).bits * other.bits);
        }
        self.with(self.magnitude().bits % other.magnitude().bits).negated_if(self.is_negative())
    }

    /// A shift to the right that copies the sign.
    pub(crate) fn signed_shift(self, amount: Self) -> Self {
        if !self.is_pair() {
            return self.with(self.signed() >> amount.bits);
        }
        let flip = self.is_negative().select(self.bits.like(u64::MAX), 0);
        self.with(((self.bits ^ flip) >> amount.bits) ^ flip)
    }

    pub(crate) fn rounded_div(self, other: Self, division: RoundedDivision) -> Self {
        division.expand(&mut ShaderCode(PhantomData), self, other)
    }

    /// The high half of the full product.
    pub(crate) fn high_product(self, other: Self, is_signed: bool) -> Self {
        let mut high = self.bits.high_product(other.bits);
        if self.spare_bits() > 0 {
            high = (high << self.spare_bits()) | ((self.bits * other.bits) >> u64::from(self.width));
        }
        if is_signed {
            high = high - self.is_negative().select(other.bits, 0) - other.is_negative().select(self.bits, 0);
        }
        self.with(high)
    }

    /// Devices count bits only in 32-bit words.
    fn count(self, function: MathFunction, merge: fn(Expr<'c>, Expr<'c>) -> Expr<'c>) -> Expr<'c> {
        if self.width <= 32 {
            return self.bits.math(function, &[]);
        }
        let [low, high] = self.bits.words().map(|word| word.math(function, &[]));
        merge(low, high)
    }

    pub(crate) fn count_ones(self) -> Self {
        self.with(self.count(MathFunction::CountOneBits, |low, high| low + high))
    }

    pub(crate) fn leading_zeros(self) -> Self {
        let count = self.count(MathFunction::CountLeadingZeros, |low, high| high.eq(32).select(low + 32, high));
        self.with(count - self.spare_bits())
    }

    pub(crate) fn trailing_zeros(self) -> Self {
        let count = self.count(MathFunction::CountTrailingZeros, |low, high| low.eq(32).select(high + 32, low));
        self.with(self.bits.eq(0).select(count.like(u64::from(self.width)), count))
    }

    /// `base` to the power of this integer's magnitude, where `one` is the empty product.
    pub(crate) fn raise(self, base: Expr<'c>, one: Expr<'c>) -> Expr<'c> {
        let code = base.code();
        let [product, square, rest] = [one, base, self.magnitude().bits].map(|value| code.variable_with(value));
        code.repeat(|| {
            let (so_far, factor, bits) = (product.get(), square.get(), rest.get());
            code.break_unless(bits.ne(0));
            product.set((bits & 1).ne(0).select(so_far * factor, so_far));
            square.set(factor * factor);
            rest.set(bits >> 1);
        });
        product.get()
    }

    pub(crate) fn power(self, exponent: Self) -> Self {
        let power = self.with(exponent.raise(self.bits, self.bits.like(1)));
        let vanishes = exponent.is_negative() & self.magnitude().bits.ne(1);
        self.with(self.bits.like(0)).when(vanishes, power)
    }

    pub(crate) fn power_of_float(self, base: Expr<'c>) -> Expr<'c> {
        let power = self.raise(base, base.like(1.0));
        self.is_negative().select(base.like(1.0) / power, power)
    }
}

/// Integer arithmetic as a shader's expressions, each of which knows its code.
struct ShaderCode<'c>(PhantomData<Expr<'c>>);

impl<'c> IntegerCode for ShaderCode<'c> {
    type Int = Int<'c>;
    type Bool = Expr<'c>;

    fn constant(&mut self, like: Int<'c>, value: i64) -> Int<'c> {
        like.with(like.bits.like(value.cast_unsigned()))
    }

    fn sum(&mut self, a: Int<'c>, b: Int<'c>) -> Int<'c> {
        a.plus(b)
    }

    fn product(&mut self, a: Int<'c>, b: Int<'c>) -> Int<'c> {
        a.times(b)
    }

    fn quotient(&mut self, a: Int<'c>, b: Int<'c>, is_signed: bool) -> Int<'c> {
        if is_signed { a.signed_div(b) } else { a.with(a.bits / b.bits) }
    }

    fn remainder(&mut self, a: Int<'c>, b: Int<'c>) -> Int<'c> {
        a.with(a.bits % b.bits)
    }

    fn differ(&mut self, a: Int<'c>, b: Int<'c>) -> Expr<'c> {
        a.bits.ne(b.bits)
    }

    fn is_negative(&mut self, a: Int<'c>) -> Expr<'c> {
        a.is_negative()
    }

    fn just_one(&mut self, a: Expr<'c>, b: Expr<'c>) -> Expr<'c> {
        a.ne(b)
    }

    fn choose(&mut self, condition: Expr<'c>, yes: Int<'c>, no: Int<'c>) -> Int<'c> {
        yes.when(condition, no)
    }
}
