//! The counters of loops.

use super::FoldContext;
use crate::Value;
use crate::analysis::DataLayout;
use crate::builtin::IntegerType;
use crate::num::Int;

/// A bound or the step of a [`LoopCounter`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[doc(alias = "OpFoldResult")]
pub enum LoopBound {
    /// A value of the counter's type, from outside the loop.
    Value(Value),
    /// A number that the op holds itself.
    Constant(i64),
}

impl From<Value> for LoopBound {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<i64> for LoopBound {
    fn from(constant: i64) -> Self {
        Self::Constant(constant)
    }
}

/// An integer or index that goes from a lower bound up to, but not including, an upper one, in positive steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopCounter {
    value: Value,
    lower_bound: LoopBound,
    upper_bound: LoopBound,
    step: LoopBound,
    is_unsigned: bool,
}

impl LoopCounter {
    /// A signed counter, which is `value` in the loop's body.
    pub fn new(
        value: Value,
        lower_bound: impl Into<LoopBound>,
        upper_bound: impl Into<LoopBound>,
        step: impl Into<LoopBound>,
    ) -> Self {
        let (lower_bound, upper_bound, step) = (lower_bound.into(), upper_bound.into(), step.into());
        Self { value, lower_bound, upper_bound, step, is_unsigned: false }
    }

    /// Sets whether the counter, its bounds and its step are unsigned.
    #[must_use]
    pub fn unsigned(self, is_unsigned: bool) -> Self {
        Self { is_unsigned, ..self }
    }

    /// What holds the counter in the loop's body.
    #[doc(alias = "getLoopInductionVars")]
    pub fn value(self) -> Value {
        self.value
    }

    /// Its first value.
    #[doc(alias = "getLoopLowerBounds")]
    pub fn lower_bound(self) -> LoopBound {
        self.lower_bound
    }

    /// What it stays below.
    #[doc(alias = "getLoopUpperBounds")]
    pub fn upper_bound(self) -> LoopBound {
        self.upper_bound
    }

    /// The distance between its values.
    #[doc(alias = "getLoopSteps")]
    pub fn step(self) -> LoopBound {
        self.step
    }

    /// Whether it, its bounds and its step are unsigned.
    pub fn is_unsigned(self) -> bool {
        self.is_unsigned
    }

    /// How many values it takes, if the constants that `context` knows decide that, and the number fits.
    #[doc(alias = "getStaticTripCount")]
    #[track_caller]
    pub fn trip_count(self, context: &FoldContext<'_>) -> Option<u64> {
        if self.lower_bound == self.upper_bound {
            return Some(0);
        }
        let (lower, upper) = (self.known(context, self.lower_bound)?, self.known(context, self.upper_bound)?);
        let order = if self.is_unsigned { lower.cmp_unsigned(&upper) } else { lower.cmp_signed(&upper) };
        if order.is_ge() {
            return Some(0);
        }
        let step = self.known(context, self.step).filter(|step| self.is_unsigned || !step.is_negative())?;
        // The span may overflow the signed type, but never the unsigned one.
        let to_last = upper.wrapping_sub(&lower).wrapping_sub(&Int::one(lower.width()));
        to_last.udiv(&step)?.to_u64()?.checked_add(1)
    }

    /// A bound as a constant of the counter's width.
    fn known(self, context: &FoldContext<'_>, bound: LoopBound) -> Option<Int> {
        let constant = match bound {
            LoopBound::Value(value) => return context.int(value),
            LoopBound::Constant(constant) => constant,
        };
        let width = match self.value.ty(context).cast::<IntegerType>(context) {
            Some(ty) => ty.width(context),
            None => DataLayout::index_width_at(context, self.value.argument_of(context)?.parent_op(context)),
        };
        Some(Int::from_i64(width, constant))
    }
}
