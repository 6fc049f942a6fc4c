//! Verifying the ops that a rewrite concerns, as they will be after it.
//!
//! The driver goes on to fold those ops, and a fold relies on valid IR. So it would be too late to verify after the pass.

use smallvec::SmallVec;
use stratir::Use;
use stratir::prelude::*;
use stratir::rewrite::Attempt;

use super::removals::Removals;
use super::{Cause, Refusal};

/// An operand that gets a value of another type.
struct Retyped {
    used: Use,
    old: Value,
    new: Value,
    step: Location,
}

/// A block whose last op goes.
struct Ending {
    block: Block,
    was_terminated: bool,
    step: Location,
}

/// The edits that can make an op invalid, each with the step that asks for it.
#[derive(Default)]
pub(super) struct Trial {
    retyped: Vec<Retyped>,
    endings: SmallVec<[Ending; 1]>,
}

impl Trial {
    pub(super) fn note_new_type(&mut self, used: Use, old: Value, new: Value, step: Location) {
        self.retyped.push(Retyped { used, old, new, step });
    }

    pub(super) fn note_removal(&mut self, ir: &Ir, op: Op, step: Location) {
        if let Some(block) = op.block(ir).filter(|_| op.next(ir).is_none()) {
            self.endings.push(Ending { block, was_terminated: op.has_trait::<Terminator>(ir), step });
        }
    }

    /// Makes those edits, verifies, and takes them back.
    pub(super) fn run(
        &self,
        attempt: &mut Attempt<'_, '_>,
        removals: &Removals,
        created: &[(Op, Location)],
    ) -> Result<(), Refusal> {
        let (point, mut detached) = (attempt.insertion_point(), SmallVec::<[_; 2]>::new());
        for &Ending { block, .. } in &self.endings {
            while let Some(last) = block.last_op(attempt).filter(|&last| removals.contains(last)) {
                attempt.detach(last);
                detached.push((last, block));
            }
        }
        for Retyped { used, new, .. } in &self.retyped {
            attempt.set_operand(used.op(), used.index(), *new);
        }
        // In a conversion, the op around a terminator may be converted before or after it.
        let checks_parents = attempt.converter().is_none();
        let retyped = self.retyped_ops(attempt);
        let verdict = self.verify(attempt, removals, created, &retyped, checks_parents);
        for Retyped { used, old, .. } in self.retyped.iter().rev() {
            attempt.set_operand(used.op(), used.index(), *old);
        }
        for &(op, block) in detached.iter().rev() {
            attempt.move_op(op, InsertPoint::End(block));
        }
        if let Some(point) = point.filter(|_| !detached.is_empty()) {
            attempt.set_insertion_point(point);
        }
        verdict
    }

    /// The ops that a new type concerns, but for those that can wait. Patterns that lower a dialect change the type of an
    /// op's operands before they come to that op.
    fn retyped_ops(&self, attempt: &mut Attempt<'_, '_>) -> Vec<(Op, Location)> {
        let (mut ops, mut seen) = (Vec::new(), hashbrown::HashSet::new());
        for Retyped { used, step, .. } in &self.retyped {
            // What a terminator gives is checked by the op around it.
            let parent = used.op().parent_op(attempt).filter(|_| used.op().has_trait::<Terminator>(attempt));
            let concerned = [used.op()].into_iter().chain(parent).filter(|&op| seen.insert(op));
            ops.extend(concerned.filter(|&op| !attempt.verify_later(op)).map(|op| (op, *step)));
        }
        ops
    }

    fn verify(
        &self,
        ir: &Ir,
        removals: &Removals,
        created: &[(Op, Location)],
        retyped: &[(Op, Location)],
        checks_parents: bool,
    ) -> Result<(), Refusal> {
        let blame = |step: Location, checked: Result<()>| {
            checked.map_err(|error| Refusal::new(Cause::Fault, step, format!("after it, {}", error.message())))
        };
        for &(op, step) in created.iter().filter(|&&(op, _)| op.is_live(ir) && !removals.contains(op)) {
            blame(step, op.verify_alone(ir))?;
        }
        for &(op, step) in retyped {
            blame(step, op.verify_alone(ir))?;
        }
        for Ending { block, was_terminated, step } in &self.endings {
            blame(*step, block.verify_end(ir))?;
            if *was_terminated && checks_parents {
                blame(*step, block.parent_op(ir).verify_alone(ir))?;
            }
        }
        Ok(())
    }
}
