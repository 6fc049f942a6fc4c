//! What an op on tensors says about itself, so that transforms need not know its dialect.

use std::ops::Range;

use stratir::builtin::AffineMapAttr;
use stratir::prelude::*;
use stratir_dialect_std::memref::Mixed;

/// An op that updates some of its operands, its *destinations*. On buffers it writes them. On tensors it has one result
/// for each, in order, which is that tensor as updated.
#[interface(op)]
#[doc(alias = "DestinationStyleOpInterface")]
pub trait DestinationStyle {
    /// Which of its operands are the destinations.
    #[doc(alias = "getDpsInits")]
    fn destinations(self, ir: &Ir) -> Range<usize>;
}

/// An op whose results' sizes can be computed without running it. A [`DestinationStyle`] op needs none.
#[interface(op)]
#[doc(alias = "ReifyRankedShapedTypeOpInterface")]
pub trait ResultShapes {
    /// The size of one dimension of a ranked result, from the op's operands. New ops go to the insertion point. It is
    /// asked only where the type leaves the size open, and creates nothing if it gives `None`.
    fn result_size(self, rewriter: &mut Rewriter<'_>, result: usize, dimension: usize) -> Option<Mixed>;
}

/// How the iterations of one loop of a [`Structured`] op relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Iteration {
    /// They update different elements.
    Parallel,
    /// They update the same elements, one after the other.
    Reduction,
}

/// A [`DestinationStyle`] op that is a perfect loop nest. Each iteration takes one element of every operand, computes,
/// and gives one element to each destination. Its inputs come first, and its destinations last.
#[interface(op)]
#[doc(alias = "LinalgOp")]
pub trait Structured {
    /// The kind of each loop, outermost first.
    fn iterations(self, ir: &Ir) -> Vec<Iteration>;

    /// For each operand, the map from the loops' counters to its indices. That of a scalar has no results.
    fn operand_maps(self, ir: &Ir) -> Vec<AffineMapAttr>;

    /// The block that computes one iteration, whose terminator's operands are the destinations' new elements. At first
    /// it is the op's only one.
    fn payload(self, ir: &Ir) -> Block {
        self.into().region_at(ir, 0).entry(ir).expect("a structured op has a body")
    }

    /// The argument of the payload that is the element of this operand, if it has one. At first they are in order.
    fn payload_argument(self, ir: &Ir, operand: usize) -> Option<Value> {
        self.payload(ir).arguments(ir).get(operand)
    }
}
