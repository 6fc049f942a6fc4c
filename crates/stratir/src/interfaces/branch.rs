//! Terminators that pass values to their successors.

use std::ops::Range;

use crate::{Ir, Rewriter, Type, Value, interface};

/// A terminator that passes some of its operands to the arguments of each successor.
#[interface(op)]
#[doc(alias = "BranchOpInterface")]
pub trait Branch {
    /// For each successor, which of the op's operands go to it. All are given at once, so that a wide switch costs
    /// time linear in its size.
    fn successor_operands(self, ir: &Ir) -> Vec<Range<usize>>;

    /// Replaces the values that go to each successor.
    fn set_successor_operands(self, rewriter: &mut Rewriter<'_>, operands: Vec<Vec<Value>>);

    /// Whether the op can pass a value of this type. By default it can.
    fn can_pass(self, ir: &Ir, ty: Type) -> bool {
        let _ = (ir, ty);
        true
    }

    /// The `i1` that chooses the first of two successors if it is true, and the second if not, if the op is just that.
    fn condition_of_two(self, ir: &Ir) -> Option<Value> {
        let _ = ir;
        None
    }

    /// Which successor is taken, if the constants among the operands decide that.
    fn taken_successor(self, context: &super::FoldContext<'_>) -> Option<usize> {
        let _ = context;
        None
    }
}

impl AnyBranch {
    /// The values that go to each successor.
    pub fn successor_values(self, ir: &Ir) -> Vec<Vec<Value>> {
        let operands = self.operands(ir);
        self.successor_operands(ir).into_iter().map(|range| operands.slice(range).collect()).collect()
    }
}
