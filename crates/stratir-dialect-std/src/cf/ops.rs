//! Assertions, and branches with one or two successors.

use std::ops::Range;

use stratir::builtin::StringAttr;
use stratir::prelude::*;

use super::simplify::{avoid_unreachable, join_identical_successors, merge_blocks, propagate_condition};
use super::simplify::{repeat_earlier_choice, skip_forwarding_blocks, take_known_successor};

/// Stops the program unless a condition holds.
#[op("cf.assert", implements(MemoryEffects), patterns(erase_if_true), format = "$condition `,` $message attr-dict")]
pub struct AssertOp {
    /// What must be true.
    condition: Operand<I1>,
    /// What to tell the user if it is not.
    #[name = "msg"]
    message: Property<StringAttr>,
}

impl MemoryEffects for AssertOp {
    fn list_effects(self, _: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Write, None);
    }
}

fn erase_if_true(op: AssertOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let condition = FoldContext::new(rewriter).int(op.condition(rewriter));
    NoMatch::unless(condition.is_some_and(|condition| condition.is_one()), "the condition may be false")?;
    rewriter.erase(op);
    Ok(())
}

/// Goes on in another block.
#[op(
    "cf.br",
    traits(Pure, Terminator),
    implements(Branch),
    patterns(merge_blocks, skip_forwarding_blocks),
    format = "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict"
)]
pub struct BranchOp {
    /// That block.
    dest: Successor,
    /// The values of its arguments.
    dest_operands: Vec<Operand>,
}

impl Branch for BranchOp {
    fn successor_operands(self, ir: &Ir) -> Vec<Range<usize>> {
        std::iter::once(0..self.operands(ir).len()).collect()
    }

    fn set_successor_operands(self, rewriter: &mut Rewriter<'_>, operands: Vec<Vec<Value>>) {
        self.set_dest_operands(rewriter, operands.into_iter().flatten());
    }

    fn taken_successor(self, _: &FoldContext<'_>) -> Option<usize> {
        Some(0)
    }
}

/// Goes on in one of two blocks. A poison condition is undefined behaviour.
#[op(
    "cf.cond_br",
    traits(Pure, Terminator),
    implements(Branch, Verify),
    patterns(
        take_known_successor,
        skip_forwarding_blocks,
        join_identical_successors,
        repeat_earlier_choice,
        propagate_condition,
        avoid_unreachable
    ),
    format = "$condition (`weights` `(` $branch_weights^ `)`)? `,` \
              $true_dest (`(` $true_operands^ `:` type($true_operands) `)`)? `,` \
              $false_dest (`(` $false_operands^ `:` type($false_operands) `)`)? attr-dict"
)]
pub struct CondBranchOp {
    /// What chooses the block.
    condition: Operand<I1>,
    /// Where to go if it is true.
    true_dest: Successor,
    /// The values of that block's arguments.
    true_operands: Vec<Operand>,
    /// Where to go if it is false.
    false_dest: Successor,
    /// The values of that block's arguments.
    false_operands: Vec<Operand>,
    /// How often each block is expected to be chosen, relative to the other.
    branch_weights: Option<Property<Vec<i32>>>,
}

impl Verify for CondBranchOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        match self.branch_weights(ir).as_deref() {
            Some([0, 0]) => Err(self.error(ir, "needs a weight that is not zero")),
            None | Some([] | [_, _]) => Ok(()),
            Some(weights) => Err(self.error(ir, format_args!("needs 2 weights, but has {}", weights.len()))),
        }
    }
}

impl Branch for CondBranchOp {
    fn condition_of_two(self, ir: &Ir) -> Option<Value> {
        Some(self.condition(ir))
    }

    fn successor_operands(self, ir: &Ir) -> Vec<Range<usize>> {
        let middle = 1 + self.true_operands(ir).len();
        vec![1..middle, middle..self.operands(ir).len()]
    }

    fn set_successor_operands(self, rewriter: &mut Rewriter<'_>, operands: Vec<Vec<Value>>) {
        let mut lists = operands.into_iter();
        self.set_true_operands(rewriter, lists.next().unwrap_or_default());
        self.set_false_operands(rewriter, lists.next().unwrap_or_default());
    }

    fn taken_successor(self, ir: &FoldContext<'_>) -> Option<usize> {
        Some(usize::from(ir.int(self.condition(ir))?.is_zero()))
    }
}
