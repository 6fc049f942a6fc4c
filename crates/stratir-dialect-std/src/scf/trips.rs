//! How often a counted loop runs.

use stratir::num::Int;
use stratir::prelude::*;

use crate::arith::{AddIOp, OverflowFlags};

/// What is known of the number of trips.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Trips {
    Zero,
    One,
    AtLeastOne,
    Unknown,
}

impl Trips {
    /// Those of a loop whose bounds and step are values.
    pub(super) fn of_values(ir: &FoldContext<'_>, [lower, upper, step]: [Value; 3], is_unsigned: bool) -> Self {
        if lower == upper {
            return Self::Zero;
        }
        let constant = |value: Value| ir.int(value);
        // With a sum that does not overflow as the upper bound, only the distance matters.
        let no_overflow = if is_unsigned { OverflowFlags::NUW } else { OverflowFlags::NSW };
        let sum = upper.defined_by::<AddIOp>(ir);
        let sum = sum.filter(|sum| sum.lhs(ir) == lower && sum.overflow_flags(ir).contains(no_overflow));
        match sum.and_then(|sum| constant(sum.rhs(ir))) {
            Some(span) => Self::of([Some(Int::zero(span.width())), Some(span), constant(step)], is_unsigned),
            None => Self::of([lower, upper, step].map(constant), is_unsigned),
        }
    }

    /// Those of a loop whose bounds and step may be constants.
    pub(super) fn of(range: [Option<Int>; 3], is_unsigned: bool) -> Self {
        let [Some(lower), Some(upper), step] = range else { return Self::Unknown };
        if if is_unsigned { lower.cmp_unsigned(&upper) } else { lower.cmp_signed(&upper) }.is_ge() {
            return Self::Zero;
        }
        // The span may overflow the signed type, but never the unsigned one.
        let span = upper.wrapping_sub(&lower);
        let is_one = step.is_some_and(|step| (is_unsigned || !step.is_negative()) && span.cmp_unsigned(&step).is_le());
        if is_one { Self::One } else { Self::AtLeastOne }
    }

    /// Those of a loop with all these dimensions.
    pub(super) fn product(dimensions: impl Iterator<Item = Self>) -> Self {
        dimensions.fold(Self::One, |all, next| match (all, next) {
            (Self::Zero, _) | (_, Self::Zero) => Self::Zero,
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            (Self::One, Self::One) => Self::One,
            _ => Self::AtLeastOne,
        })
    }

    pub(super) fn is_positive(self) -> bool {
        matches!(self, Self::One | Self::AtLeastOne)
    }
}
