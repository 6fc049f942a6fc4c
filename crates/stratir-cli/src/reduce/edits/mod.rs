//! Ways to make IR smaller. They know traits and interfaces, and no dialect.
//!
//! An edit need not keep the meaning, since the test judges that. Nor need it keep the IR valid, since the verifier
//! comes first. But one bad place spoils its whole chunk, so an edit leaves alone what it can see to be hopeless.

mod attributes;
mod flow;
mod ops;
mod signatures;
mod stand_ins;
mod survey;

use std::ops::Range;

use stratir::builtin::{ModuleOp, UnrealizedConversionCastOp};
use stratir::prelude::*;

pub(super) use self::attributes::{ATTRIBUTES, ELEMENTS};
pub(super) use self::flow::{
    CALLS, EARLY_EXITS, JUMPS, LAST_SUCCESSORS, LOOPS, OTHER_SUCCESSORS, REGIONS, UNREACHABLE_BLOCKS,
};
pub(super) use self::ops::{OPS_TO_EARLIER_VALUES, OPS_TO_INPUTS, OPS_TO_ONE, OPS_TO_ZERO, SYMBOLS, UNUSED_OPS};
pub(super) use self::signatures::{BLOCK_ARGUMENTS, FUNCTION_ARGUMENTS, FUNCTION_RESULTS, OPERANDS, RESULTS};
use self::survey::Survey;

pub(crate) struct Edit {
    /// What it shrinks, for the progress line.
    pub(super) name: &'static str,
    /// At how many places of an op it applies.
    count: fn(&Ir, Op) -> usize,
    /// Edits the op's place of this index, or gives `None` if it cannot.
    change: fn(&mut Rewriter<'_>, &Survey, Op, usize) -> Option<()>,
}

impl Edit {
    pub(super) fn places(&self, ir: &Ir, module: ModuleOp) -> impl Iterator<Item = (Op, usize)> {
        module.walk(ir).flat_map(move |op| (0..(self.count)(ir, op)).map(move |index| (op, index)))
    }

    /// Edits these of its places. Returns whether the result is worth a test.
    pub(super) fn apply(&self, ir: &mut Ir, module: ModuleOp, chunk: Range<usize>, sweeps: bool) -> bool {
        let survey = Survey::of(ir, module);
        let places: Vec<_> = self.places(ir, module).skip(chunk.start).take(chunk.len()).collect();
        let rewriter = &mut Rewriter::new(ir);
        let mut has_changed = false;
        // Backwards, users go before what they use, and the indices that are still to come stay right.
        for (op, index) in places.into_iter().rev() {
            if op.is_live(rewriter) {
                rewriter.set_location(op.location(rewriter));
                has_changed |= (self.change)(rewriter, &survey, op, index).is_some();
            }
        }
        if has_changed && sweeps {
            survey.sweep(rewriter);
        }
        has_changed && !survey.has_new_endless_loop(rewriter)
    }
}

/// Whether it is the kind of op that edits put in the place of others: a constant, a value from nowhere, or a jump.
pub(super) fn is_filler(ir: &Ir, op: Op) -> bool {
    let is_source = op.has_trait::<ConstantLike>(ir) || op.is::<UnrealizedConversionCastOp>(ir);
    is_source && op.operands(ir).is_empty() || op.successors(ir).len() == 1
}

pub(super) fn blocks_of(ir: &Ir, op: Op) -> impl Iterator<Item = Block> {
    op.regions(ir).flat_map(|region| region.blocks(ir))
}

fn is_registered(ir: &Ir, op: Op) -> bool {
    op.kind(ir).is_registered(ir)
}

/// Whether its block would be valid without it. The top module has no block.
fn is_optional(ir: &Ir, op: Op) -> bool {
    let Some(block) = op.block(ir) else { return false };
    let parent = block.parent_op(ir);
    let may_end_anyhow = parent.has_trait::<NoTerminator>(ir)
        || !is_registered(ir, parent) && block.region(ir).single_block(ir).is_some() && op.successors(ir).len() == 0;
    op.next(ir).is_some() || may_end_anyhow
}
