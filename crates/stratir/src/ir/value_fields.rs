//! The fields into which a definition divides operands and results, for code that has no Rust type for the op.

use super::field::{operand_field, result_field};
use super::{Ir, Op, OpState, Values};
use crate::define::{Arity, Inference, ValueField};
use crate::interfaces::InferenceInput;
use crate::traits::SameOperandsAndResultType;
use crate::{Context, OpKind, Type};

/// The operand fields, or the result fields, of a kind of op. An unregistered kind has none.
#[derive(Clone, Copy)]
pub struct ValueFields<'a> {
    fields: &'a [ValueField],
    has_segment_sizes: bool,
}

impl ValueFields<'_> {
    /// How many fields there are.
    pub fn count(self) -> usize {
        self.fields.len()
    }

    /// Whether the field at `index` always has exactly one value.
    pub fn is_single(self, index: usize) -> bool {
        self.fields.get(index).is_some_and(|field| field.arity == Arity::One)
    }

    /// Whether an op stores the size of each field, as `operandSegmentSizes` or `resultSegmentSizes`.
    pub fn has_segment_sizes(self) -> bool {
        self.has_segment_sizes
    }
}

impl std::fmt::Debug for ValueFields<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.fields.iter().map(|field| &*field.name)).finish()
    }
}

impl OpKind {
    /// The fields of its operands.
    pub fn operand_fields(self, context: &Context) -> ValueFields<'_> {
        let definition = &self.info(context).definition;
        ValueFields { fields: &definition.operands, has_segment_sizes: definition.operand_segments }
    }

    /// The fields of its results.
    pub fn result_fields(self, context: &Context) -> ValueFields<'_> {
        let definition = &self.info(context).definition;
        ValueFields { fields: &definition.results, has_segment_sizes: definition.result_segments }
    }

    /// Whether the types of its results follow from its operands and properties.
    #[doc(alias = "InferTypeOpInterface")]
    pub fn infers_result_types(self, context: &Context) -> bool {
        let definition = &self.info(context).definition;
        let all_follow = || definition.results.iter().all(|field| self.source_of(context, field).is_some());
        definition.infer_results.is_some() || !definition.results.is_empty() && all_follow()
    }

    /// What the type of a result follows from, unless that is another result.
    fn source_of(self, context: &Context, field: &ValueField) -> Option<Inference> {
        let operands = self.operand_fields(context);
        match field.tied_to {
            _ if field.arity != Arity::One => None,
            Inference::Operand(_) | Inference::Property(_) => Some(field.tied_to),
            _ if field.constraint.only.is_some() => Some(Inference::Constraint),
            _ if operands.is_single(0) && self.has_trait::<SameOperandsAndResultType>(context) => {
                Some(Inference::Operand(0))
            }
            _ => None,
        }
    }
}

impl Op {
    /// The operands in the field at `index`, if its definition has so many fields.
    #[doc(alias = "getODSOperands")]
    #[track_caller]
    pub fn operand_field(self, ir: &Ir, index: usize) -> Option<Values<'_>> {
        (index < self.kind(ir).operand_fields(ir).count()).then(|| operand_field(self, ir, index))
    }

    /// The results in the field at `index`, if its definition has so many fields.
    #[doc(alias = "getODSResults")]
    #[track_caller]
    pub fn result_field(self, ir: &Ir, index: usize) -> Option<Values<'_>> {
        (index < self.kind(ir).result_fields(ir).count()).then(|| result_field(self, ir, index))
    }
}

impl OpState {
    /// The result types that follow from its operands and properties, which need not be valid; or why none do.
    #[track_caller]
    pub fn infer_result_types(&self, ir: &Ir) -> Result<Vec<Type>, String> {
        let (definition, input) = (&self.kind.info(ir).definition, InferenceInput::of_state(ir, self));
        if let Some(infer) = definition.infer_results {
            return infer(ir, &input);
        }
        let infer = |field: &ValueField| match self.kind.source_of(ir, field)? {
            Inference::Constraint => field.constraint.only.map(|only| only(ir)),
            source => field.derive(input.source_type(ir, source)?, ir),
        };
        definition.results.iter().map(|field| infer(field).ok_or_else(|| field.lacks_source())).collect()
    }
}
