//! The sets of integers that the analysis can tell apart.

use std::fmt;

use crate::num::Int;

/// Widening moves a bound out to the next of these numbers of bits, and last to the end of its sign.
const WIDENING_STEPS: [u32; 4] = [8, 16, 31, 32];

/// Bounds on an integer of a fixed width, both as a signed and as an unsigned number. Both ends are included.
///
/// A range says nothing of poison. So each operation on ranges covers the results that are defined, and is
/// [`full`](Self::full) if there are none. As for [`Int`], operations on two ranges need equal widths.
#[doc(alias = "ConstantIntRanges")]
#[derive(Clone, PartialEq, Eq)]
pub struct IntRange {
    width: u32,
    // Within one sign the two orders agree, so these two spans hold the four bounds. At least one is present.
    non_negative: Option<Span>,
    negative: Option<Span>,
}

/// Consecutive integers of one sign.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Span {
    pub(super) min: Int,
    pub(super) max: Int,
}

pub(super) fn least(first: &Int, second: &Int) -> Int {
    std::cmp::min_by(first, second, |a, b| a.cmp_signed(b)).clone()
}

pub(super) fn greatest(first: &Int, second: &Int) -> Int {
    std::cmp::max_by(first, second, |a, b| a.cmp_signed(b)).clone()
}

impl Span {
    /// `None` if it would be empty.
    pub(super) fn new(min: Int, max: Int) -> Option<Self> {
        min.cmp_signed(&max).is_le().then_some(Self { min, max })
    }

    fn hull(first: Option<&Self>, second: Option<&Self>) -> Option<Self> {
        match (first, second) {
            (Some(a), Some(b)) => Some(Self { min: least(&a.min, &b.min), max: greatest(&a.max, &b.max) }),
            _ => first.or(second).cloned(),
        }
    }

    fn overlap(first: Option<&Self>, second: Option<&Self>) -> Option<Self> {
        let (first, second) = first.zip(second)?;
        Self::new(greatest(&first.min, &second.min), least(&first.max, &second.max))
    }

    /// Moves each bound that is not that of `before` further out.
    fn overshoot(&mut self, before: &Self) {
        let (width, is_negative) = (self.min.width(), self.min.is_negative());
        let round_up = |bound: &Int| {
            let step = WIDENING_STEPS.into_iter().find(|&bits| bound.active_bits() <= bits && bits < width);
            !&Int::all_ones(width).shl(step.unwrap_or(width - 1))
        };
        if self.min != before.min {
            self.min = if is_negative { !&round_up(&!&self.min) } else { Int::zero(width) };
        }
        if self.max != before.max {
            self.max = if is_negative { Int::all_ones(width) } else { round_up(&self.max) };
        }
    }
}

impl IntRange {
    /// Every integer of this width.
    ///
    /// # Panics
    /// If the width is 0.
    #[track_caller]
    pub fn full(width: u32) -> Self {
        Self::between(&Int::zero(width), &Int::all_ones(width))
    }

    /// Just this integer.
    #[track_caller]
    pub fn constant(value: &Int) -> Self {
        Self::between(value, value)
    }

    /// The integers that are passed in counting up from `first` to `last`. Counting wraps, so these can be the
    /// signed bounds or the unsigned ones.
    ///
    /// # Panics
    /// If the widths differ or are 0.
    #[track_caller]
    pub fn between(first: &Int, last: &Int) -> Self {
        let width = first.width();
        assert!(width > 0, "an integer with no bits has no range");
        if first.cmp_unsigned(last).is_gt() {
            return Self::between(first, &Int::all_ones(width)).union(&Self::between(&Int::zero(width), last));
        }
        let span = |min: &Int, max: &Int| Some(Span { min: min.clone(), max: max.clone() });
        let (non_negative, negative) = match (first.is_negative(), last.is_negative()) {
            (false, false) => (span(first, last), None),
            (false, true) => (span(first, &Int::signed_max(width)), span(&Int::signed_min(width), last)),
            (true, _) => (None, span(first, last)),
        };
        Self { width, non_negative, negative }
    }

    /// The integers of this width from `min` to `max`, as unsigned numbers. A bound that does not fit is lowered.
    #[track_caller]
    pub fn from_u64(width: u32, min: u64, max: u64) -> Self {
        let fit = |bound: u64| Int::from_u64(width, bound.min(Int::all_ones(width).to_u64().unwrap_or(u64::MAX)));
        Self::between(&fit(min), &fit(max))
    }

    /// The bits in each of its integers.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The least, as a signed number.
    pub fn signed_min(&self) -> &Int {
        &self.span_of_sign(true).min
    }

    /// The greatest, as a signed number.
    pub fn signed_max(&self) -> &Int {
        &self.span_of_sign(false).max
    }

    /// The least, as an unsigned number.
    pub fn unsigned_min(&self) -> &Int {
        &self.span_of_sign(false).min
    }

    /// The greatest, as an unsigned number.
    pub fn unsigned_max(&self) -> &Int {
        &self.span_of_sign(true).max
    }

    /// Its integer, if it has only one.
    pub fn as_constant(&self) -> Option<&Int> {
        Some(self.signed_min()).filter(|&min| min == self.signed_max())
    }

    /// Whether the signed and the unsigned reading agree for each of its integers.
    pub fn is_non_negative(&self) -> bool {
        self.negative.is_none()
    }

    /// Whether it holds every integer of its width.
    pub fn is_full(&self) -> bool {
        self.unsigned_min().is_zero()
            && self.unsigned_max().is_all_ones()
            && self.signed_min().is_signed_min()
            && self.signed_max().is_signed_max()
    }

    /// Whether it holds `value`.
    pub fn contains(&self, value: &Int) -> bool {
        self.spans().any(|span| span.min.cmp_signed(value).is_le() && value.cmp_signed(&span.max).is_le())
    }

    /// The least range that covers both.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self {
            width: self.width,
            non_negative: Span::hull(self.non_negative.as_ref(), other.non_negative.as_ref()),
            negative: Span::hull(self.negative.as_ref(), other.negative.as_ref()),
        }
    }

    /// The integers that are in both, if there are any.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        let non_negative = Span::overlap(self.non_negative.as_ref(), other.non_negative.as_ref());
        let negative = Span::overlap(self.negative.as_ref(), other.negative.as_ref());
        (non_negative.is_some() || negative.is_some()).then_some(Self { width: self.width, non_negative, negative })
    }

    /// A range that covers both. Repeating it makes a range grow only a few times.
    pub(super) fn widened(&self, other: &Self) -> Self {
        let mut wider = self.union(other);
        for (span, before) in [(&mut wider.non_negative, &self.non_negative), (&mut wider.negative, &self.negative)] {
            if let (Some(span), Some(before)) = (span, before) {
                span.overshoot(before);
            }
        }
        wider
    }

    pub(super) fn spans(&self) -> impl Iterator<Item = &Span> {
        self.non_negative.iter().chain(&self.negative)
    }

    /// The span of this sign, or else the other.
    fn span_of_sign(&self, is_negative: bool) -> &Span {
        let wanted = if is_negative { &self.negative } else { &self.non_negative };
        wanted.as_ref().or_else(|| self.spans().next()).expect("a range is not empty")
    }
}

impl fmt::Debug for IntRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (min, max) = (self.signed_min().display_signed(), self.signed_max().display_signed());
        write!(f, "i{}: signed {min}..={max}", self.width)?;
        write!(f, ", unsigned {}..={}", self.unsigned_min().display_unsigned(), self.unsigned_max().display_unsigned())
    }
}
