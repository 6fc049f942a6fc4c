//! Ops that pass control, and values, among their regions.

use std::ops::Range;

use super::FoldContext;
use crate::traits::flag;
use crate::{Ir, Op, Rewriter, Values, interface};

/// Where control is, as seen from an op with regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flow {
    /// Outside the op: before it as a source, and after it as a target.
    Parent,
    /// In the region at this index: at an exit as a source, and at its entry as a target.
    Region(usize),
}

/// An op that runs its regions one at a time, on its own thread, such as a conditional or a loop.
///
/// A region is left through its exits: the terminators that are [`ReturnLike`](crate::traits::ReturnLike) or
/// implement [`RegionExit`]. A region with no blocks is left at once.
#[interface(op)]
#[doc(alias = "RegionBranchOpInterface")]
pub trait RegionBranch {
    /// Where control may go from `source`, given the constants that `context` knows.
    fn targets(self, context: &FoldContext<'_>, source: Flow) -> Vec<Flow>;

    /// Where control may go from `source`, whatever the operands are.
    fn all_targets(self, ir: &Ir, source: Flow) -> Vec<Flow> {
        self.targets(&FoldContext::without_constants(ir), source)
    }

    /// Which of the op's operands go to the first target. At first, none.
    fn entry_operands(self, ir: &Ir) -> Range<usize> {
        let _ = ir;
        0..0
    }

    /// How many arguments of a region's entry block the op itself provides, such as a loop's counter. They come
    /// before those that are passed on.
    fn own_arguments(self, ir: &Ir, region: usize) -> usize {
        let _ = (ir, region);
        0
    }
}

impl AnyRegionBranch {
    /// The results, or the entry block's arguments, that receive what is passed to `target`.
    pub fn inputs(self, ir: &Ir, target: Flow) -> Values<'_> {
        match target {
            Flow::Parent => self.results(ir),
            Flow::Region(index) => match self.region_at(ir, index).entry(ir) {
                Some(entry) => entry.arguments(ir).slice(self.own_arguments(ir, index)..usize::MAX),
                None => self.results(ir).slice(0..0),
            },
        }
    }
}

/// A terminator that leaves its region, and passes on only some of its operands.
#[interface(op)]
#[doc(alias = "RegionBranchTerminatorOpInterface")]
pub trait RegionExit {
    /// Which operands it passes on. They are its last ones.
    fn exit_operands(self, ir: &Ir) -> Range<usize>;
}

impl Op {
    /// The operands that this terminator passes out of its region, if it is an exit.
    #[track_caller]
    pub fn exit_range(self, ir: &Ir) -> Option<Range<usize>> {
        let listed = self.interface::<AnyRegionExit>(ir).map(|exit| exit.exit_operands(ir));
        listed.or_else(|| self.has(ir, flag::RETURN_LIKE).then(|| 0..self.operands(ir).len()))
    }
}

/// A [`RegionBranch`] that can pass on any number of further values, so that `mem2reg` can promote a variable that its
/// regions change.
///
/// Each value is added as a last result, as a last operand of each exit, and as a last argument of each region that
/// can follow a region. If there is such a region, it is also added as the op's last operand.
#[interface(op)]
#[doc(alias = "PromotableRegionOpInterface")]
pub trait CarriesValues {
    /// Whether this op can, with the exits that it has. At first, each can.
    fn can_carry(self, ir: &Ir) -> bool {
        let _ = ir;
        true
    }

    /// Gives each region that has no blocks a block with an exit.
    fn fill_empty_regions(self, rewriter: &mut Rewriter<'_>) {
        let _ = rewriter;
    }
}
