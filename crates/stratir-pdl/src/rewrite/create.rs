//! Creating an op.

use smallvec::SmallVec;
use stratir::OpKind;
use stratir::builtin::{DenseArrayAttr, DictionaryAttr, NamedAttribute, StringAttr};
use stratir::prelude::*;

use super::{Cause, Refusal, Rewriting};
use crate::Entity;
use crate::matcher::{Side, Slot};

pub(crate) struct NewOp {
    pub(crate) kind: OpKind,
    pub(crate) operands: Vec<Slot>,
    pub(crate) attributes: Vec<(StringAttr, Slot)>,
    pub(crate) result_types: ResultTypes,
}

pub(crate) enum ResultTypes {
    Given(Vec<Slot>),
    Inferred,
    /// Those of the op that it replaces.
    AsThoseOf(Slot),
}

impl Rewriting<'_, '_, '_> {
    /// The op is verified later, since a native function may be going to fill its regions.
    pub(super) fn create(&mut self, new: &NewOp) -> Result<Op, Refusal> {
        let state = self.describe(new)?;
        if self.attempt.insertion_point().is_none() {
            return self.refuse(Cause::Fault, "the place for new ops has been erased");
        }
        self.fuse_locations();
        let op = self.attempt.create(state);
        self.created.push((op, self.step));
        let (ir, dominance) = self.attempt.dominance();
        match op.operands(ir).position(|operand| !dominance.value_dominates(ir, operand, op)) {
            None => Ok(op),
            Some(index) => {
                let reason = format!("operand #{index} of the new '{}' is not defined before the root", op.name(ir));
                self.refuse(Cause::Misfit, reason)
            }
        }
    }

    fn describe(&self, new: &NewOp) -> Result<OpState, Refusal> {
        let ir: &Ir = self.attempt;
        let invalid = |problem: String| {
            Refusal::new(Cause::Fault, self.step, format!("the new '{}' op {problem}", new.kind.name(ir)))
        };
        let mut state =
            OpState::new(ir, new.kind).operands(self.join::<_, SmallVec<[_; 4]>>(&new.operands, Entity::values)?);
        let lengths = new.operands.iter().map(|&slot| self.slots[slot].values().len());
        state = with_segment_sizes(ir, state, new.kind, Side::Operands, lengths);
        if let ResultTypes::Given(types) = &new.result_types {
            let lengths = types.iter().map(|&slot| self.slots[slot].types().len());
            state = with_segment_sizes(ir, state, new.kind, Side::Results, lengths);
        }
        // Sizes that the pattern gives take the place of those above.
        if !new.attributes.is_empty() {
            let entries = new.attributes.iter().filter_map(|&(name, slot)| match self.slots[slot] {
                Entity::Attribute(value) => Some(NamedAttribute::new(name, value)),
                _ => None,
            });
            state = state
                .attributes(ir, DictionaryAttr::new(ir, entries))
                .map_err(|problem| invalid(format!("has the wrong sizes: {problem}")))?;
        }
        Ok(match &new.result_types {
            ResultTypes::Given(types) => state.result_types(self.join::<_, SmallVec<[_; 4]>>(types, Entity::types)?),
            ResultTypes::AsThoseOf(op) => state.result_types(self.read(*op)?.op().results(ir).types()),
            ResultTypes::Inferred => {
                let types = state.infer_result_types(ir).map_err(invalid)?;
                state.result_types(types)
            }
        })
    }
}

/// Gives an op that stores the sizes of its groups those of the handles, if there is a handle for each group.
fn with_segment_sizes(
    context: &Context,
    state: OpState,
    kind: OpKind,
    side: Side,
    lengths: impl ExactSizeIterator<Item = usize>,
) -> OpState {
    let fields = side.fields(context, kind);
    if !fields.has_segment_sizes() {
        return state;
    }
    let mut sizes: Vec<_> = lengths.map(|length| length as i64).collect();
    if sizes.len() != fields.count() {
        // Otherwise the values can be placed only if there are none for the lists. The verifier finds it if there are.
        sizes = (0..fields.count()).map(|index| fields.is_single(index).into()).collect();
    }
    state.attribute(context, side.segment_sizes(), DenseArrayAttr::from_integers(context, 32, sizes))
}
