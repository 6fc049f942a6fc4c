//! What each operation on integers makes of ranges.
//!
//! While no operand changes its sign, most operations only rise or only fall in each operand. So their bounds are
//! found at the corners of each pair of spans, in integers that are too wide to overflow.

use std::cmp::Ordering;

use super::range::{IntRange, Span, greatest, least};
use crate::limits::MAX_INTEGER_WIDTH;
use crate::num::Int;

/// Ranges that are wider than this have no room for their exact products, so their arithmetic gives no bounds.
const MAX_WIDTH: u32 = MAX_INTEGER_WIDTH / 4;

/// How an operation reads its operands, and what becomes of an exact result that does not fit.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    /// Its low bits are kept.
    Wrapping,
    /// It is poison, or undefined.
    Signed,
    Unsigned,
}

impl Mode {
    fn of(is_signed: bool) -> Self {
        if is_signed { Self::Signed } else { Self::Unsigned }
    }

    fn extend(self, value: &Int) -> Int {
        let width = 2 * value.width() + 2;
        if self == Self::Unsigned { value.zext(width) } else { value.sext(width) }
    }

    /// The range of `width` bits for some exact results.
    fn fit(self, exact: Span, width: u32) -> Option<IntRange> {
        let [lowest, highest] = match self {
            Self::Wrapping => return Some(wrap(&exact, width)),
            Self::Signed => [Int::signed_min(width), Int::signed_max(width)],
            Self::Unsigned => [Int::zero(width), Int::all_ones(width)],
        };
        let fitting =
            Span::new(greatest(&exact.min, &self.extend(&lowest)), least(&exact.max, &self.extend(&highest)))?;
        Some(wrap(&fitting, width))
    }
}

/// The low bits of each integer of a span.
fn wrap(span: &Span, width: u32) -> IntRange {
    if span.max.wrapping_sub(&span.min).active_bits() > width {
        return IntRange::full(width);
    }
    IntRange::between(&span.min.trunc(width), &span.max.trunc(width))
}

/// For an amount that is known to be below the width.
fn amount(shift: &Int) -> Option<u32> {
    shift.to_u64()?.try_into().ok()
}

/// The low bits, from the highest one in which the integers of a span differ.
fn varying_bits(span: &Span) -> Int {
    !&Int::all_ones(span.min.width()).shl((&span.min ^ &span.max).active_bits())
}

/// A span's shared bits with zeros below them, and with ones below them.
fn bit_bounds(span: &Span) -> (Int, Int) {
    let varying = varying_bits(span);
    (&span.min & &!&varying, &span.min | &varying)
}

fn unsigned_least(first: Int, second: &Int) -> Int {
    std::cmp::min_by(first, second.clone(), Int::cmp_unsigned)
}

fn unsigned_greatest(first: Int, second: &Int) -> Int {
    std::cmp::max_by(first, second.clone(), Int::cmp_unsigned)
}

impl IntRange {
    fn covering(width: u32, parts: impl Iterator<Item = Self>) -> Self {
        parts.reduce(|all, part| all.union(&part)).unwrap_or_else(|| Self::full(width))
    }

    fn each_pair(&self, other: &Self, part: impl Fn(&Span, &Span) -> Option<Self>) -> Self {
        let pairs = self.spans().flat_map(|first| other.spans().map(move |second| (first, second)));
        Self::covering(self.width(), pairs.filter_map(|(first, second)| part(first, second)))
    }

    fn at_corners(&self, other: &Self, mode: Mode, exact: impl Fn(&Int, &Int) -> Option<Int>) -> Self {
        if self.width() > MAX_WIDTH {
            return Self::full(self.width());
        }
        self.each_pair(other, |first, second| {
            let [a, b, c, d] = [&first.min, &first.max, &second.min, &second.max].map(|bound| mode.extend(bound));
            let corners = [exact(&a, &c)?, exact(&a, &d)?, exact(&b, &c)?, exact(&b, &d)?];
            let min = corners.iter().min_by(|a, b| a.cmp_signed(b))?.clone();
            let max = corners.into_iter().max_by(Int::cmp_signed)?;
            mode.fit(Span { min, max }, self.width())
        })
    }

    /// For an operation whose result may wrap, unless `nsw` or `nuw` makes that poison.
    fn overflowing(&self, other: &Self, nsw: bool, nuw: bool, exact: impl Fn(&Int, &Int) -> Option<Int>) -> Self {
        let signed = self.at_corners(other, if nsw { Mode::Signed } else { Mode::Wrapping }, &exact);
        if !nuw {
            return signed;
        }
        signed.intersection(&self.at_corners(other, Mode::Unsigned, &exact)).unwrap_or(signed)
    }

    /// Applies `operation` to the part of this range that is within two unsigned bounds.
    fn within(&self, min: &Int, max: &Int, operation: impl FnOnce(&Self) -> Self) -> Self {
        self.intersection(&Self::between(min, max)).map_or_else(|| Self::full(self.width()), |part| operation(&part))
    }

    fn as_divisor(&self, operation: impl FnOnce(&Self) -> Self) -> Self {
        self.within(&Int::one(self.width()), &Int::all_ones(self.width()), operation)
    }

    fn as_shift(&self, operation: impl FnOnce(&Self) -> Self) -> Self {
        self.within(&Int::zero(self.width()), &Int::from_u64(self.width(), u64::from(self.width() - 1)), operation)
    }

    /// The sums. With `nsw` or `nuw`, those that overflow as signed or as unsigned numbers are left out.
    #[must_use]
    pub fn sum(&self, other: &Self, nsw: bool, nuw: bool) -> Self {
        self.overflowing(other, nsw, nuw, |a, b| Some(a.wrapping_add(b)))
    }

    /// The differences, with flags as for [`sum`](Self::sum).
    #[must_use]
    pub fn difference(&self, other: &Self, nsw: bool, nuw: bool) -> Self {
        self.overflowing(other, nsw, nuw, |a, b| Some(a.wrapping_sub(b)))
    }

    /// The products, with flags as for [`sum`](Self::sum).
    #[must_use]
    pub fn product(&self, other: &Self, nsw: bool, nuw: bool) -> Self {
        self.overflowing(other, nsw, nuw, |a, b| Some(a.wrapping_mul(b)))
    }

    /// The upper halves of the full products.
    #[must_use]
    pub fn high_product(&self, other: &Self, is_signed: bool) -> Self {
        self.at_corners(other, Mode::of(is_signed), |a, b| Some(a.wrapping_mul(b).ashr(self.width())))
    }

    /// Whether the unsigned sums overflow, as a range of one bit.
    #[must_use]
    pub fn carry(&self, other: &Self) -> Self {
        let overflows = |a: &Int, b: &Int| Int::from_bool(a.checked_uadd(b).is_none());
        let lowest = overflows(self.unsigned_min(), other.unsigned_min());
        Self::between(&lowest, &overflows(self.unsigned_max(), other.unsigned_max()))
    }

    fn divided(&self, other: &Self, is_signed: bool, divide: fn(&Int, &Int) -> Option<Int>) -> Self {
        other.as_divisor(|divisor| self.at_corners(divisor, Mode::of(is_signed), divide))
    }

    /// The quotients, rounded toward zero.
    #[must_use]
    pub fn quotient(&self, other: &Self, is_signed: bool) -> Self {
        self.divided(other, is_signed, Int::sdiv)
    }

    /// The quotients, rounded up.
    #[must_use]
    pub fn ceil_quotient(&self, other: &Self, is_signed: bool) -> Self {
        self.divided(other, is_signed, Int::ceil_sdiv)
    }

    /// The quotients, rounded down.
    #[must_use]
    pub fn floor_quotient(&self, other: &Self, is_signed: bool) -> Self {
        self.divided(other, is_signed, Int::floor_sdiv)
    }

    /// The remainders of [`quotient`](Self::quotient).
    #[must_use]
    pub fn remainder(&self, other: &Self, is_signed: bool) -> Self {
        let magnitudes = |span: &Span| match is_signed && span.min.is_negative() {
            true => (span.max.wrapping_neg(), span.min.wrapping_neg()),
            false => (span.min.clone(), span.max.clone()),
        };
        let part = |dividends: &Span, divisors: &Span| {
            let ((min, max), (least_divisor, greatest_divisor)) = (magnitudes(dividends), magnitudes(divisors));
            let (min, max) = if min.udiv(&greatest_divisor) == max.udiv(&least_divisor) {
                // All quotients are the same, so no remainder starts again from zero.
                (min.urem(&greatest_divisor)?, max.urem(&least_divisor)?)
            } else {
                let below_divisor = greatest_divisor.wrapping_sub(&Int::one(self.width()));
                (Int::zero(self.width()), unsigned_least(max, &below_divisor))
            };
            Some(match is_signed && dividends.min.is_negative() {
                true => Self::between(&max.wrapping_neg(), &min.wrapping_neg()),
                false => Self::between(&min, &max),
            })
        };
        other.as_divisor(|divisor| self.each_pair(divisor, part))
    }

    /// The shifts to the left by less than the width, with flags as for [`sum`](Self::sum).
    #[must_use]
    pub fn shift_left(&self, other: &Self, nsw: bool, nuw: bool) -> Self {
        other.as_shift(|shift| self.overflowing(shift, nsw, nuw, |a, b| Some(a.shl(amount(b)?))))
    }

    /// The shifts to the right by less than the width.
    #[must_use]
    pub fn shift_right(&self, other: &Self, is_signed: bool) -> Self {
        other.as_shift(|shift| self.at_corners(shift, Mode::of(is_signed), |a, b| Some(a.ashr(amount(b)?))))
    }

    /// The lesser of each pair.
    #[must_use]
    pub fn minimum(&self, other: &Self, is_signed: bool) -> Self {
        self.at_corners(other, Mode::of(is_signed), |a, b| Some(least(a, b)))
    }

    /// The greater of each pair.
    #[must_use]
    pub fn maximum(&self, other: &Self, is_signed: bool) -> Self {
        self.at_corners(other, Mode::of(is_signed), |a, b| Some(greatest(a, b)))
    }

    /// The bits that both of a pair have.
    #[must_use]
    pub fn and(&self, other: &Self) -> Self {
        self.each_pair(other, |a, b| {
            let ((a_low, a_high), (b_low, b_high)) = (bit_bounds(a), bit_bounds(b));
            let max = unsigned_least(unsigned_least(&a_high & &b_high, &a.max), &b.max);
            Some(Self::between(&(&a_low & &b_low), &max))
        })
    }

    /// The bits that either of a pair has.
    #[must_use]
    pub fn or(&self, other: &Self) -> Self {
        self.each_pair(other, |a, b| {
            let ((a_low, a_high), (b_low, b_high)) = (bit_bounds(a), bit_bounds(b));
            let min = unsigned_greatest(unsigned_greatest(&a_low | &b_low, &a.min), &b.min);
            Some(Self::between(&min, &(&a_high | &b_high)))
        })
    }

    /// The bits in which a pair differs.
    #[must_use]
    pub fn xor(&self, other: &Self) -> Self {
        self.each_pair(other, |a, b| {
            let (varying, sample) = (&varying_bits(a) | &varying_bits(b), &a.min ^ &b.min);
            Some(Self::between(&(&sample & &!&varying), &(&sample | &varying)))
        })
    }

    /// The answers, as a range of one bit, of a comparison that `accepts` some orders of its operands.
    #[must_use]
    pub fn compare(&self, other: &Self, is_signed: bool, accepts: impl Fn(Ordering) -> bool) -> Self {
        let may_be_below = |a: &Self, b: &Self| match is_signed {
            true => a.signed_min().cmp_signed(b.signed_max()).is_lt(),
            false => a.unsigned_min().cmp_unsigned(b.unsigned_max()).is_lt(),
        };
        let orders = [
            may_be_below(self, other).then_some(Ordering::Less),
            self.intersection(other).map(|_| Ordering::Equal),
            may_be_below(other, self).then_some(Ordering::Greater),
        ];
        Self::covering(1, orders.into_iter().flatten().map(|order| Self::constant(&Int::from_bool(accepts(order)))))
    }

    /// The low bits of each integer, or its extension with copies of the sign or with zeros.
    #[must_use]
    pub fn resize(&self, width: u32, is_signed: bool) -> Self {
        let part = |span: &Span| match is_signed {
            _ if width <= self.width() => wrap(span, width),
            true => Self::between(&span.min.sext(width), &span.max.sext(width)),
            false => Self::between(&span.min.zext(width), &span.max.zext(width)),
        };
        Self::covering(width, self.spans().map(part))
    }
}
