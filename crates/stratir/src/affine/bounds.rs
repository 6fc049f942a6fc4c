//! The least and greatest values of expressions.

use std::ops::RangeInclusive;

use super::AffineBinaryOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineExprKind, with_stack};

/// What is known of the values of dimensions and symbols. One that is not listed may have any value.
#[derive(Clone, Debug, Default)]
pub struct AffineBounds {
    dims: Vec<RangeInclusive<i64>>,
    symbols: Vec<RangeInclusive<i64>>,
}

impl AffineBounds {
    /// The range of each dimension, and of each symbol. An empty range says nothing.
    pub fn new(
        dims: impl IntoIterator<Item = RangeInclusive<i64>>,
        symbols: impl IntoIterator<Item = RangeInclusive<i64>>,
    ) -> Self {
        Self { dims: dims.into_iter().collect(), symbols: symbols.into_iter().collect() }
    }

    pub(super) fn interval_of(&self, expr: &AffineExpr) -> Interval {
        let listed = match expr.kind() {
            AffineExprKind::Dim(position) => self.dims.get(position as usize),
            AffineExprKind::Symbol(position) => self.symbols.get(position as usize),
            AffineExprKind::Constant(value) => return Interval::point(value),
            AffineExprKind::Binary(op, lhs, rhs) => {
                return with_stack(|| self.interval_of(lhs).apply(op, self.interval_of(rhs)).clamped());
            }
        };
        match listed {
            Some(range) if !range.is_empty() => Interval { min: (*range.start()).into(), max: (*range.end()).into() },
            _ => Interval::ANY,
        }
    }
}

impl AffineExpr {
    /// A range that holds the value at each point within `bounds` where [`Self::evaluate`] gives one.
    pub fn range(&self, bounds: &AffineBounds) -> RangeInclusive<i64> {
        let Interval { min, max } = bounds.interval_of(self);
        min as i64..=max as i64
    }
}

/// A range with room for the product of any two numbers.
#[derive(Clone, Copy)]
pub(super) struct Interval {
    pub(super) min: i128,
    pub(super) max: i128,
}

impl Interval {
    const ANY: Self = Self { min: i64::MIN as i128, max: i64::MAX as i128 };

    pub(super) fn point(value: i64) -> Self {
        Self { min: value.into(), max: value.into() }
    }

    /// Without the values that would have overflowed.
    pub(super) fn clamped(self) -> Self {
        Self { min: self.min.clamp(Self::ANY.min, Self::ANY.max), max: self.max.clamp(Self::ANY.min, Self::ANY.max) }
    }

    pub(super) fn apply(self, op: AffineBinaryOp, other: Self) -> Self {
        match op {
            Add => Self { min: self.min.saturating_add(other.min), max: self.max.saturating_add(other.max) },
            Mul => self.at_corners(other, i128::saturating_mul),
            FloorDiv if other.min > 0 => self.at_corners(other, i128::div_euclid),
            CeilDiv if other.min > 0 => self.at_corners(other, |lhs, rhs| -lhs.saturating_neg().div_euclid(rhs)),
            FloorDiv | CeilDiv => Self::ANY,
            Mod => {
                let largest = other.max.saturating_sub(1).max(0);
                Self { min: 0, max: if self.min >= 0 { largest.min(self.max) } else { largest } }
            }
        }
    }

    /// For a function that is monotonic in each operand.
    fn at_corners(self, other: Self, function: fn(i128, i128) -> i128) -> Self {
        let [a, b] = [other.min, other.max].map(|rhs| function(self.min, rhs));
        let [c, d] = [other.min, other.max].map(|rhs| function(self.max, rhs));
        Self { min: a.min(b).min(c).min(d), max: a.max(b).max(c).max(d) }
    }
}
