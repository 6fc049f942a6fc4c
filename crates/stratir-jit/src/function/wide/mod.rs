//! Loops of vectors in the 256-bit registers of AVX2, which Cranelift lacks.
//!
//! A block that branches to itself, or a long run of ops in any block, becomes a *routine*: a leaf with no frame, which
//! the function calls as it does a stub. All that goes in or out, and all that is spilled, lies in a *record* in the
//! caller's frame. Scalars that do not depend on the routine are still computed by Cranelift, before the call.
//!
//! `select/` turns ops into a [`Program`](program::Program) without touching the function, so whatever it cannot do is
//! left to Cranelift. `assemble/` makes the code, and `call.rs` the call.

mod assemble;
mod call;
mod opcodes;
mod program;
mod select;

use cranelift_codegen::ir::InstBuilder;
use hashbrown::HashSet;
use stratir::builtin::VectorType;
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::CondBrOp;

use self::select::{Plan, Selector};
use super::{Translator, block_arguments};
use crate::refusal;
use crate::target::WIDE_BITS;

/// What a call costs, in instructions. It also makes the caller save its floats.
const COST_OF_CALL: usize = 16;

impl Translator<'_, '_> {
    /// Translates the ops of a block that has been started.
    pub(super) fn ops_with_routines(&mut self, block: Block) -> Result<()> {
        let ir = self.ir;
        if !block.ops(ir).any(|op| is_wide(ir, op)) {
            return self.plain_ops(block.ops(ir)).map(drop);
        }
        let ops: Vec<_> = block.ops(ir).collect();
        if self.try_loop(block, &ops)? {
            return Ok(());
        }
        let (mut rest, last_wide) = (&ops[..], ops.iter().rposition(|&op| is_wide(ir, op)).unwrap_or(0));
        let tail_length = ops.len() - last_wide - 1;
        while let Some(start) = rest.iter().position(|&op| is_wide(ir, op)) {
            if !self.plain_ops(rest[..start].iter().copied())? {
                return Ok(());
            }
            let (length, plan) = self.plan_run(&rest[start..rest.len() - tail_length]);
            let run;
            (run, rest) = rest[start..].split_at(length.max(1));
            match plan {
                Some(plan) => self.call_routine(plan, run[0])?,
                None if self.plain_ops(run.iter().copied())? => {}
                None => return Ok(()),
            }
        }
        self.plain_ops(rest.iter().copied()).map(drop)
    }

    /// Gives whether the block is a loop that it has translated.
    fn try_loop(&mut self, block: Block, ops: &[Op]) -> Result<bool> {
        let ir = self.ir;
        let Some((&last, body)) = ops.split_last() else { return Ok(false) };
        let Some(branch) = last.cast::<CondBrOp>(ir) else { return Ok(false) };
        let yes = (branch.true_destination(ir), branch.true_arguments(ir).to_vec());
        let no = (branch.false_destination(ir), branch.false_arguments(ir).to_vec());
        let repeats_if = yes.0 == block;
        let (back, exit) = if repeats_if { (yes, no) } else { (no, yes) };
        if back.0 != block || exit.0 == block {
            return Ok(false);
        }
        let (arguments, mut selector) = (block.arguments(ir).to_vec(), Selector::new(self, true));
        let plan = selector.enter(block, &arguments, &back.1).and_then(|()| {
            body.iter().try_for_each(|&op| selector.op(op))?;
            selector.finish_loop(branch, repeats_if, &back.1, &exit.1)
        });
        let Some(plan) = plan else { return Ok(false) };
        let wanted: HashSet<_> = plan.outputs.iter().map(|output| output.0).collect();
        self.call_routine(plan, last)?;
        // They were the values for the first trip.
        for argument in arguments.into_iter().filter(|argument| !wanted.contains(argument)) {
            self.values.remove(&argument);
        }
        let (after, parts) = self.edge(exit.0, exit.1).map_err(|reason| refusal(ir, last, reason))?;
        if self.cursor.func.dfg.num_block_params(after) != parts.len() {
            return Err(refusal(ir, last, "it branches to a landing pad"));
        }
        self.cursor.ins().jump(after, &block_arguments(&parts));
        Ok(true)
    }

    /// How many of these ops a routine could do, and its plan if that would be quicker.
    fn plan_run(&mut self, ops: &[Op]) -> (usize, Option<Plan>) {
        let mut selector = Selector::new(self, false);
        let length = ops.iter().take_while(|&&op| selector.op(op).is_some()).count();
        let is_worth_it = |plan: &Plan| {
            // Each step for a vector stands for two of Cranelift's. Steps for scalars are often slower than its own.
            let (for_vectors, for_scalars) = plan.code.step_counts();
            let crossings = plan.inputs.len() + 2 * plan.outputs.iter().map(|output| output.1.len()).sum::<usize>();
            for_vectors >= COST_OF_CALL + 2 * crossings + for_scalars / 2
        };
        (length, selector.finish_run().filter(is_worth_it))
    }
}

/// Whether an op gives or takes a vector that fills a register.
fn is_wide(ir: &Ir, op: Op) -> bool {
    let is_wide = |value: Value| {
        let ty = value.ty(ir);
        let bits = || ty.element_count(ir)?.checked_mul(ty.element_or_self(ir).scalar_width(ir)?.into());
        ty.is::<VectorType>(ir) && bits().is_some_and(|bits| bits >= WIDE_BITS.into())
    };
    op.results(ir).next().is_some_and(is_wide) || op.operands(ir).next().is_some_and(is_wide)
}
