//! Replacing an op by values, or by a new op.

use smallvec::SmallVec;

use super::rewriter::released_definer;
use super::{InsertPoint, Rewriter};
use crate::ir::NewOp;
use crate::ir::unit::{NONE, OpRecord};
use crate::{Block, Build, Op, OpState, Value, Values};

impl Rewriter<'_> {
    /// Panics unless giving the uses of each of `old`, in order, to the matching value leaves them all unused.
    #[inline]
    #[track_caller]
    pub(super) fn check_replacements(&self, old: Values<'_>, new: &[Value]) {
        for (index, (own, &value)) in old.clone().zip(new).enumerate() {
            self.ir.value_in(own.0.unit(), value);
            let position = value.index(self.ir);
            if position <= index && old.get(position) == Some(value) {
                let is_used = !own.is_unused(self.ir) || new[..index].contains(&own);
                assert!(!is_used, "a value that still had uses was replaced by one that is erased with it");
            }
        }
    }

    /// Gives the uses of each result to the matching value, and erases the op.
    ///
    /// # Panics
    /// Unless there is a value for each result, which is not erased with the op.
    #[doc(alias = "replaceOp")]
    #[track_caller]
    pub fn replace(&mut self, op: impl Into<Op>, values: impl IntoIterator<Item = Value>) {
        let (op, values) = (op.into(), values.into_iter().collect::<SmallVec<[_; 2]>>());
        self.check_result_count(op, values.len());
        self.check_replacements(op.results(self.ir), &values);
        if op.region_count(self.ir) > 0 {
            let results = op.results(self.ir).zip(&values);
            let needed: Vec<_> = results.filter(|(old, _)| !old.is_unused(self.ir)).map(|(_, &new)| new).collect();
            self.check_contents(op, Some(&needed));
        }
        self.replace_checked(op, &values);
    }

    #[inline]
    #[track_caller]
    fn check_result_count(&self, op: Op, count: usize) {
        let wanted = op.results(self.ir).len();
        assert!(
            count == wanted,
            "an op must be replaced by one value for each result: '{}' needs {wanted}, not {count}",
            op.name(self.ir)
        );
    }

    #[inline]
    #[track_caller]
    fn replace_checked(&mut self, op: Op, values: &[Value]) {
        if let Some(listener) = &mut self.listener {
            listener.op_replacing(self.ir, op, values);
        }
        for (index, &value) in values.iter().enumerate() {
            self.replace_all_uses(op.result_at(self.ir, index), value);
        }
        self.erase_checked(op);
    }

    /// Creates an op in the place of `op`, with its location, and replaces `op` by its results.
    #[doc(alias = "replaceOpWithNewOp")]
    #[inline]
    #[track_caller]
    pub fn replace_with<B: Build>(&mut self, op: impl Into<Op>, builder: B) -> B::Op {
        let mut state = OpState::empty();
        builder.store_in(self.ir, &mut state);
        B::wrap(self.replace_from(op.into(), &state))
    }

    #[track_caller]
    pub(crate) fn replace_from(&mut self, op: Op, state: &OpState) -> Op {
        let (unit, old) = self.ir.op_record(op);
        let new = NewOp::of(state, old.location);
        if new.result_types.len() != old.result_count as usize {
            self.check_result_count(op, new.result_types.len());
        }
        let info = self.ir.check_new_op(unit, &new);
        // A listener is shown both ops at once.
        if self.listener.is_none() && can_overwrite(old, &new) && !info.lacks_defaults(new.words) {
            return self.overwrite(op, &new);
        }
        self.check_contents(op, Some(&state.operands));
        let new = self.before(op).create_from(state);
        let results: SmallVec<[_; 2]> = new.results(self.ir).collect();
        self.replace_checked(op, &results);
        new
    }

    /// Ends as creating the op, giving it the uses and erasing the old one would, in time that no use adds to.
    #[inline]
    #[track_caller]
    fn overwrite(&mut self, op: Op, with: &NewOp<'_, Value, Block>) -> Op {
        let mut released = SmallVec::<[Op; 2]>::new();
        if self.journal.is_some() {
            for (at, operand) in op.operands(self.ir).enumerate() {
                if with.operands.get(at) != Some(&operand) {
                    released.extend(released_definer(self.ir, operand));
                }
            }
        }
        let (index, (context, unit)) = (op.0.index(), self.ir.split_mut(op.0.unit()));
        let old = &unit.ops[index as usize];
        let (location, block, next) = (old.location, old.block, old.next);
        let is_to_control_flow = old.shapes_control_flow() || !with.successors.is_empty();
        unit.overwrite_op(context, index, with);
        let new = unit.op(index);
        let point = unit.op_if_any(next).map_or_else(|| InsertPoint::End(unit.block(block)), InsertPoint::Before);
        self.restore(Some(point), location);
        self.note_edit(is_to_control_flow);
        if let Some(journal) = &mut self.journal {
            journal.push(new);
            for result in new.results(self.ir) {
                journal.extend(result.users(self.ir));
            }
            journal.extend(released);
        }
        new
    }
}

/// Whether the new op can simply take over the records of the old.
#[inline]
fn can_overwrite(old: &OpRecord, new: &NewOp<'_, Value, Block>) -> bool {
    let is_old_result = |operand: &Value| old.result_values().contains(&(operand.0.index() as usize));
    old.block != NONE && old.region_count == 0 && new.region_count == 0 && !new.operands.iter().any(is_old_result)
}
