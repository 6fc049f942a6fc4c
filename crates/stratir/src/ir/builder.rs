//! What generated builders call to fill in an [`OpState`]. A field is named by its index among those of its sort.
//!
//! The macro has worked out where each inferred type comes from. A user's crate has no link-time optimisation, so all
//! that the usual op needs is inlined there.

use super::field::{group_sizes, property_type};
use super::{Block, Build, Ir, OpState, Value};
use crate::define::{Arity, OpDefinition, PropertyKind};
use crate::interfaces::InferenceInput;
use crate::{Attribute, OpHandle, OpKind, Type};

/// The `into_state` of a builder that has its own `store_in`.
#[inline]
#[track_caller]
pub fn stored_state(builder: impl Build, ir: &Ir) -> OpState {
    let mut state = OpState::empty();
    builder.store_in(ir, &mut state);
    state
}

#[cold]
#[track_caller]
fn unregistered(name: &str) -> ! {
    panic!("`{name}` is not registered: register its dialect, and list the op there")
}

/// Takes the fields of each sort in order, and the results last.
#[allow(missing_debug_implementations)]
pub struct StateBuilder<'a> {
    ir: &'a Ir,
    definition: &'static OpDefinition,
    state: &'a mut OpState,
}

impl<'a> StateBuilder<'a> {
    /// Makes an empty state that of a `T` with only the defaults of its properties.
    #[inline]
    #[track_caller]
    pub fn new<T: OpHandle>(ir: &'a Ir, state: &'a mut OpState) -> Self {
        let (kind, definition) = (OpKind::of::<T>(), T::definition());
        if !kind.is_registered(ir) {
            unregistered(T::NAME);
        }
        state.start(kind, definition);
        kind.info(ir).fill_defaults(ir, &mut state.words);
        Self { ir, definition, state }
    }

    #[inline]
    pub fn operands(&mut self, field: usize, values: &[Value]) {
        if self.definition.operand_segments {
            self.state.words[self.definition.operand_segment_words().start + field] = values.len() as u32;
        }
        for &value in values {
            self.state.operands.push(value);
        }
    }

    pub fn operand_groups(&mut self, field: usize, groups: &[Vec<Value>]) {
        if let Arity::Groups(property) = self.definition.operands[field].arity {
            self.state.words[usize::from(property)] = group_sizes(self.ir, groups);
        }
        self.operands(field, &groups.concat());
    }

    #[inline]
    pub fn results(&mut self, field: usize, types: &[Type]) {
        if self.definition.result_segments {
            self.state.words[self.definition.result_segment_words().start + field] = types.len() as u32;
        }
        for &ty in types {
            self.state.result_types.push(ty);
        }
    }

    #[inline]
    pub fn property<K: PropertyKind>(&mut self, index: usize, value: Option<K::Value>) {
        if let Some(value) = value {
            self.state.words[index] = Attribute::word(Some(K::encode(value, self.ir)));
        }
    }

    #[inline]
    pub fn successors(&mut self, _field: usize, blocks: &[Block]) {
        for &block in blocks {
            self.state.successors.push(block);
        }
    }

    #[inline]
    pub fn more_regions(&mut self, count: usize) {
        self.state.region_count += count as u32;
    }

    /// The one type that the constraint of a result allows.
    #[inline]
    pub fn only_type(&self, field: usize) -> Option<Type> {
        self.definition.results[field].constraint.only.map(|only| only(self.ir))
    }

    pub fn property_type(&self, index: usize) -> Option<Type> {
        property_type(self.ir, Attribute::from_word(self.state.words[index])?)
    }

    /// The type of a result, from that of the field that it follows.
    #[inline]
    #[track_caller]
    pub fn derive(&self, field: usize, source: Option<Type>) -> Type {
        match source.and_then(|source| self.definition.results[field].derive(source, self.ir)) {
            Some(ty) => ty,
            None => not_inferred(self.definition, field),
        }
    }

    /// For an op whose own function infers all its result types.
    #[track_caller]
    pub fn infer_results(&mut self) {
        if let Some(infer) = self.definition.infer_results {
            match infer(self.ir, &InferenceInput::of_state(self.ir, self.state)) {
                Ok(types) => self.state.result_types = types.into(),
                Err(error) => panic!("cannot build `{}`: {error}", self.definition.name),
            }
        }
    }
}

#[cold]
#[track_caller]
fn not_inferred(definition: &OpDefinition, field: usize) -> ! {
    let (result, op) = (&definition.results[field].name, &definition.name);
    panic!("the type of the result `{result}` of `{op}` cannot be inferred from these operands")
}
