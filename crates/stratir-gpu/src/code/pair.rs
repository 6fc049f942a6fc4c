//! Integers of 64 bits in two words, so that `index` needs no feature that a device may lack.
//!
//! The high word is always computed, and is [pruned](super::prune) where nothing reads it. Where it is known to be 0
//! or to repeat the sign, an operation costs what it does in 32 bits.

use naga::{BinaryOperator as Binary, MathFunction, Scalar};

use super::Expr;

/// The type of a pair, which is read as unsigned. No shader holds this type, so it cannot be taken for a real one.
pub(crate) const PAIR: Scalar = Scalar::ABSTRACT_INT;

const SIGN: u64 = 1 << 31;

impl<'c> Expr<'c> {
    /// The pair for a word that is read as signed.
    pub(crate) fn sign_extended(self) -> Self {
        Self::pair([self, self.like(0) - (self >> 31)], true)
    }

    /// The pair for a word that is known to be below 2^31.
    pub(crate) fn small(self) -> Self {
        Self::pair([self, self.like(0)], true)
    }

    pub(crate) fn low(self) -> Self {
        self.words()[0]
    }

    /// Whether a pair is known to be below 2^32.
    pub(crate) fn fits_unsigned(self) -> bool {
        self.words()[1].known() == Some(0)
    }

    pub(crate) fn pair_is_negative(self) -> Self {
        self.words()[1].gt(SIGN - 1)
    }

    /// Compares two pairs as signed numbers.
    pub(crate) fn pair_is_less(self, other: Self) -> Self {
        if self.fits_unsigned() && other.fits_unsigned() {
            return self.low().lt(other.low());
        }
        if self.fits_signed() && other.fits_signed() {
            return self.low().bitcast(Scalar::I32).lt(other.low().bitcast(Scalar::I32));
        }
        (self ^ (SIGN << 32)).lt(other ^ (SIGN << 32))
    }

    /// The high half of the full product of two unsigned integers.
    pub(crate) fn high_product(self, other: Self) -> Self {
        let half = self.bit_count() / 2;
        let mask = (1_u64 << half) - 1;
        let [[a0, a1], [b0, b1]] = [self, other].map(|bits| [bits & mask, bits >> half]);
        let first = a1 * b0 + ((a0 * b0) >> half);
        let second = a0 * b1 + (first & mask);
        a1 * b1 + (first >> half) + (second >> half)
    }

    /// The amount of a shift is one word.
    pub(super) fn pair_binary(self, op: Binary, other: Self) -> Self {
        match op {
            Binary::ShiftLeft | Binary::ShiftRight => return self.pair_shift(op == Binary::ShiftLeft, other),
            Binary::Divide => return self.pair_quotient(other),
            Binary::Modulo => return self.pair_remainder(other),
            _ => {}
        }
        let ([a_low, a_high], [b_low, b_high]) = (self.words(), other.words());
        // Extension by the sign keeps both equality and the unsigned order.
        let both_fit = self.fits_signed() && other.fits_signed();
        let wide = |low, high| Self::pair([low, high], false);
        match op {
            Binary::Add => {
                let low = a_low + b_low;
                wide(low, a_high + b_high + low.lt(a_low).convert(Scalar::U32))
            }
            Binary::Subtract => wide(a_low - b_low, a_high - b_high - a_low.lt(b_low).convert(Scalar::U32)),
            Binary::Multiply => wide(a_low * b_low, a_low.high_product(b_low) + a_low * b_high + a_high * b_low),
            Binary::And | Binary::InclusiveOr | Binary::ExclusiveOr => {
                Self::pair([a_low.binary(op, b_low), a_high.binary(op, b_high)], both_fit)
            }
            _ if both_fit => a_low.binary(op, b_low),
            Binary::Equal => a_low.eq(b_low) & a_high.eq(b_high),
            Binary::NotEqual => a_low.ne(b_low) | a_high.ne(b_high),
            _ => a_high.eq(b_high).select(a_low.binary(op, b_low), a_high.lt(b_high)),
        }
    }

    fn pair_shift(self, is_left: bool, amount: Self) -> Self {
        let ([low, high], within, is_far) = (self.words(), amount & 31, (amount & 32).ne(0));
        // What crosses between the words moves in two steps, since no word can be shifted by 32.
        let rest = within ^ 31;
        let words = if is_left {
            let moved = low << within;
            [is_far.select(low.like(0), moved), is_far.select(moved, (high << within) | ((low >> 1) >> rest))]
        } else {
            let moved = high >> within;
            [is_far.select(moved, (low >> within) | ((high << 1) << rest)), is_far.select(low.like(0), moved)]
        };
        Self::pair(words, false)
    }

    fn pair_remainder(self, divisor: Self) -> Self {
        match divisor.known() {
            Some(known) if known.is_power_of_two() => self & (known - 1),
            _ if self.fits_unsigned() => {
                let rest = divisor.words()[1].eq(0).select(self.low() % divisor.low(), self.low());
                Self::pair([rest, rest.like(0)], self.fits_signed())
            }
            _ => self - self / divisor * divisor,
        }
    }

    fn pair_quotient(self, divisor: Self) -> Self {
        if let Some(known) = divisor.known().filter(|known| known.is_power_of_two()) {
            return self >> u64::from(known.ilog2());
        }
        let (code, [low, high], [divisor_low, divisor_high]) = (self.code(), self.words(), divisor.words());
        let short = divisor_high.eq(0).select(low / divisor_low, 0);
        if self.fits_unsigned() {
            return Self::pair([short, high], self.fits_signed());
        }
        let quotient = code.variable_with(short.convert(PAIR));
        code.when(high.ne(0), || quotient.set(self.long_quotient(divisor)));
        quotient.get()
    }

    /// Long division, with no loop, since a driver may limit a thread's trips.
    fn long_quotient(self, divisor: Self) -> Self {
        let ([low, high], [divisor_low, divisor_high]) = (self.words(), divisor.words());
        let is_short = divisor_high.eq(0);
        let zeros = is_short.select(divisor_low, divisor_high).math(MathFunction::CountLeadingZeros, &[]) & 31;
        let [aligned_low, aligned_high] = (divisor << zeros).words();
        // A divisor of one word leaves a remainder of the high word to go on with. One of two words is cut to its
        // leading 32 bits, and the dividend is halved, so that in both cases the quotient fits a word.
        let dividend = is_short.select(Self::pair([low, high % divisor_low], false) << zeros, self >> 1);
        let word = dividend.word_quotient(is_short.select(aligned_low, aligned_high));
        // The estimate for two words is right or one too large, so one below it is right or one too small.
        let estimate = word >> (zeros ^ 31);
        let below = estimate.eq(0).select(estimate, estimate - 1).convert(PAIR);
        let corrected = below + divisor.le(self - below * divisor).convert(PAIR);
        is_short.select(Self::pair([word, high / divisor_low], false), corrected)
    }

    /// Divides a pair by a word that has its top bit, and is above the pair's high word. The digits have 16 bits.
    fn word_quotient(self, divisor: Self) -> Self {
        let ([low, mut rest], mut quotient) = (self.words(), divisor.like(0));
        let (leading, trailing) = (divisor >> 16, divisor & 0xffff);
        for next in [low >> 16, low & 0xffff] {
            // The guess from the leading digit is at most two too large.
            let mut digit = rest / leading;
            for _ in 0..2 {
                let left = rest - digit * leading;
                let is_too_large = digit.gt(0xffff) | (left.le(0xffff) & ((left << 16) | next).lt(digit * trailing));
                digit = digit - is_too_large.convert(Scalar::U32);
            }
            rest = ((rest << 16) | next) - digit * divisor;
            quotient = (quotient << 16) | digit;
        }
        quotient
    }
}
