//! Ops that know the bounds of their integers.

use crate::analysis::{IntRange, RangeContext};
use crate::{Value, interface};

/// Tells [`IntRanges`](crate::analysis::IntRanges) about the integers that an op makes: its results, and those
/// arguments of its regions that nothing passes in, such as a loop's counter. A constant op needs no such model.
#[interface(op)]
#[doc(alias = "InferIntRangeInterface")]
pub trait InferIntRange {
    /// A range that holds `value`, or each of its elements, whenever that is not poison and the operands are within
    /// the ranges that `context` gives. It must have the width that `context` gives `value`. `None` says nothing.
    fn infer_range(self, context: &RangeContext<'_>, value: Value) -> Option<IntRange>;
}
