//! What generated accessors, setters and builders call. A field is named by its index among those of its sort.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Block, Ir, Op, OpState, Value, Values};
use crate::builtin::DenseArrayAttr;
use crate::define::{Arity, Inference, OpDefinition, PropertyKind, ValueField};
use crate::interfaces::InferenceInput;
use crate::{Attribute, Context, OpHandle, OpKind, Rewriter, Type};

/// Where a field's values are among `count` operands or results. `segments` is empty if no sizes are stored.
#[inline]
pub(crate) fn field_range(fields: &[ValueField], segments: &[u32], count: usize, field: usize) -> Range<usize> {
    if !segments.is_empty() {
        let start = segments[..field].iter().map(|&size| size as usize).sum();
        return start..start + segments[field] as usize;
    }
    let is_list = |field: &&ValueField| field.arity != Arity::One;
    let lists = fields.iter().filter(is_list).count();
    if lists == 0 {
        return field..field + 1;
    }
    let length = count.saturating_sub(fields.len() - lists) / lists;
    let lists_before = fields[..field].iter().filter(is_list).count();
    let start = field - lists_before + lists_before * length;
    start..start + if fields[field].arity == Arity::One { 1 } else { length }
}

#[inline]
#[track_caller]
pub fn operand_range(op: Op, ir: &Ir, field: usize) -> Range<usize> {
    let (unit, record) = ir.op_record(op);
    let definition = record.kind.info(ir).definition;
    let segments = &unit.words[record.property_words()][definition.operand_segment_words()];
    field_range(definition.operands, segments, record.operand_count as usize, field)
}

#[inline]
#[track_caller]
pub fn operand_field(op: Op, ir: &Ir, field: usize) -> Values<'_> {
    op.operands(ir).slice(operand_range(op, ir, field))
}

#[track_caller]
pub fn operand_groups(op: Op, ir: &Ir, field: usize) -> Vec<Values<'_>> {
    let (values, mut start) = (operand_field(op, ir, field), 0usize);
    let Arity::Groups(property) = op.info(ir).definition.operands[field].arity else { return vec![values] };
    let sizes = property_at(op, ir, property.into()).and_then(|sizes| sizes.cast::<DenseArrayAttr>(ir));
    let group = |size: i64| {
        let end = start.saturating_add(size as usize);
        values.slice(std::mem::replace(&mut start, end)..end)
    };
    sizes.into_iter().flat_map(|sizes| sizes.integers(ir)).map(group).collect()
}

#[inline]
#[track_caller]
pub fn result_field(op: Op, ir: &Ir, field: usize) -> Values<'_> {
    let (definition, results) = (op.info(ir).definition, op.results(ir));
    results.slice(field_range(
        definition.results,
        &op.words(ir)[definition.result_segment_words()],
        results.len(),
        field,
    ))
}

#[inline]
#[track_caller]
pub fn only(mut values: Values<'_>) -> Value {
    values.next().expect("the op is invalid: it lacks this operand or result")
}

#[inline]
#[track_caller]
pub fn property_at(op: Op, ir: &Ir, index: usize) -> Option<Attribute> {
    Attribute::from_word(op.words(ir)[index])
}

#[inline]
#[track_caller]
pub fn optional_property<K: PropertyKind>(op: Op, ir: &Ir, index: usize) -> Option<K::Value> {
    Some(K::decode(property_at(op, ir, index)?, ir))
}

/// A property that is required, or has a default.
#[inline]
#[track_caller]
pub fn property<K: PropertyKind>(op: Op, ir: &Ir, index: usize) -> K::Value {
    K::decode(property_or_default(op, ir, index), ir)
}

#[inline]
#[track_caller]
fn property_or_default(op: Op, ir: &Ir, index: usize) -> Attribute {
    let stored = property_at(op, ir, index).or_else(|| op.info(ir).properties(ir)[index].default);
    stored.expect("the op is invalid: it lacks this property")
}

#[track_caller]
pub fn set_property<K: PropertyKind>(op: Op, rewriter: &mut Rewriter<'_>, index: usize, value: Option<K::Value>) {
    let attribute = value.map(|value| K::encode(value, rewriter));
    if let Some(attribute) = attribute {
        rewriter.interner.check(attribute.0);
    }
    rewriter.set_word(op, index, Attribute::word(attribute));
}

#[track_caller]
pub fn set_operand_field(op: Op, rewriter: &mut Rewriter<'_>, field: usize, values: impl IntoIterator<Item = Value>) {
    let (range, old) = (operand_range(op, rewriter, field), op.operands(rewriter));
    let mut operands = SmallVec::<[Value; 8]>::new();
    old.slice(0..range.start)
        .chain(values)
        .chain(old.slice(range.end..usize::MAX))
        .for_each(|value| operands.push(value));
    let size = operands.len() + range.len() - old.len();
    for &operand in &operands {
        rewriter.value_in(op.0.unit(), operand);
    }
    if let Some(word) = op.info(rewriter).definition.operand_segment_words().nth(field).filter(|_| size != range.len())
    {
        rewriter.set_word(op, word, size as u32);
    }
    rewriter.set_operands(op, operands);
}

#[track_caller]
pub fn set_operand_groups(op: Op, rewriter: &mut Rewriter<'_>, field: usize, groups: Vec<Vec<Value>>) {
    for &operand in groups.iter().flatten() {
        rewriter.value_in(op.0.unit(), operand);
    }
    if let Arity::Groups(property) = op.info(rewriter).definition.operands[field].arity {
        rewriter.set_word(op, property.into(), group_sizes(rewriter, &groups));
    }
    set_operand_field(op, rewriter, field, groups.into_iter().flatten());
}

pub(crate) fn group_sizes<T>(context: &Context, groups: &[Vec<T>]) -> u32 {
    let sizes = DenseArrayAttr::from_integers(context, 32, groups.iter().map(|group| group.len() as i64));
    Attribute::word(Some(sizes.into()))
}

/// Turns a typed builder into an [`OpState`]. Fields must be given in order.
#[allow(missing_debug_implementations)]
pub struct StateBuilder<'a> {
    ir: &'a Ir,
    definition: &'static OpDefinition,
    state: OpState,
    operand_starts: SmallVec<[usize; 4]>,
    result_starts: SmallVec<[usize; 2]>,
    /// The fields whose types were left out, and where they go.
    unknown_results: SmallVec<[usize; 2]>,
}

impl<'a> StateBuilder<'a> {
    #[inline]
    #[track_caller]
    pub fn new<T: OpHandle>(ir: &'a Ir) -> Self {
        Self::of_kind(ir, OpKind::of::<T>(), T::NAME)
    }

    #[track_caller]
    fn of_kind(ir: &'a Ir, kind: OpKind, name: &str) -> Self {
        assert!(kind.is_registered(ir), "`{name}` is not registered: register its dialect, and list the op there");
        let (definition, state) = (kind.info(ir).definition, OpState::new(ir, kind));
        let (operand_starts, result_starts, unknown_results) = Default::default();
        Self { ir, definition, state, operand_starts, result_starts, unknown_results }
    }

    pub fn operands(&mut self, values: &[Value]) {
        if let Some(word) = self.definition.operand_segment_words().nth(self.operand_starts.len()) {
            self.state.words[word] = values.len() as u32;
        }
        self.operand_starts.push(self.state.operands.len());
        self.state.operands.extend_from_slice(values);
    }

    pub fn operand_groups(&mut self, groups: &[Vec<Value>]) {
        if let Arity::Groups(property) = self.definition.operands[self.operand_starts.len()].arity {
            self.state.words[usize::from(property)] = group_sizes(self.ir, groups);
        }
        self.operands(&groups.concat());
    }

    pub fn results(&mut self, types: &[Type]) {
        if let Some(word) = self.definition.result_segment_words().nth(self.result_starts.len()) {
            self.state.words[word] = types.len() as u32;
        }
        self.result_starts.push(self.state.result_types.len());
        self.state.result_types.extend_from_slice(types);
    }

    /// A single result, whose type may be left to [`Self::finish`].
    pub fn inferred_result(&mut self, ty: Option<Type>) {
        if ty.is_none() {
            self.unknown_results.push(self.result_starts.len());
        }
        self.results(&[ty.unwrap_or_else(|| crate::builtin::NoneType::new(self.ir).into())]);
    }

    #[inline]
    pub fn property<K: PropertyKind>(&mut self, index: usize, value: Option<K::Value>) {
        if let Some(value) = value {
            self.state.words[index] = Attribute::word(Some(K::encode(value, self.ir)));
        }
    }

    pub fn successors(&mut self, blocks: &[Block]) {
        self.state.successors.extend_from_slice(blocks);
    }

    pub fn more_regions(&mut self, count: usize) {
        self.state.region_count += count as u32;
    }

    #[track_caller]
    pub fn finish(mut self, inferred: &[(u8, Inference)]) -> OpState {
        let (ir, name) = (self.ir, self.definition.name);
        for &(field, inference) in inferred.iter().filter(|(field, _)| self.unknown_results.contains(&(*field).into()))
        {
            let declared = &self.definition.results[usize::from(field)];
            let source = match inference {
                Inference::None => None,
                Inference::Constraint => declared.constraint.only.map(|only| only(ir)),
                // A closure would hide the caller's line from the panic of a stale handle.
                Inference::Operand(at)
                    if let Some(value) = self.state.operands.get(self.operand_starts[usize::from(at)]) =>
                {
                    Some(value.ty(ir))
                }
                Inference::Operand(_) => None,
                Inference::Result(at) => self.state.result_types.get(self.result_starts[usize::from(at)]).copied(),
                Inference::Property(at) => {
                    Attribute::from_word(self.state.words[usize::from(at)]).and_then(|value| property_type(ir, value))
                }
            };
            let Some(ty) = source.and_then(|source| declared.derive(source, ir)) else {
                panic!("the type of the result `{}` of `{name}` cannot be inferred from these operands", declared.name)
            };
            self.state.result_types[self.result_starts[usize::from(field)]] = ty;
        }
        self.state
    }

    /// Finishes an op whose own function infers all its result types.
    #[track_caller]
    pub fn finish_by_interface(mut self) -> OpState {
        if let Some(infer) = self.definition.infer_results {
            let types = infer(self.ir, &InferenceInput::of_state(self.ir, &self.state));
            let types = types.unwrap_or_else(|error| panic!("cannot build `{}`: {error}", self.definition.name));
            self.state.result_types = types.into();
        }
        self.state
    }
}

/// The type that a property lends to an operand or result: the one it holds, or the one it has.
pub(crate) fn property_type(context: &Context, value: Attribute) -> Option<Type> {
    value.ty(context).or_else(|| Some(value.cast::<crate::builtin::TypeAttr>(context)?.value(context)))
}

impl ValueField {
    /// The field's type, from that of the field it is tied to.
    #[inline]
    pub(crate) fn derive(&self, source: Type, context: &Context) -> Option<Type> {
        self.transform.map_or(Some(source), |transform| transform(source, context))
    }
}
