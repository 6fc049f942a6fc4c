//! What generated accessors and setters call. A field is named by its index among those of its sort.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Ir, Op, Value, Values};
use crate::builtin::DenseArrayAttr;
use crate::define::{Arity, Group, Inference, PropertyKind, ValueField};
use crate::{Attribute, Context, Rewriter, Type};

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
    let definition = &record.kind.info(ir).definition;
    let segments = &unit.words[record.property_words()][definition.operand_segment_words()];
    field_range(&definition.operands, segments, record.operand_count as usize, field)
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
    let (definition, results) = (&op.info(ir).definition, op.results(ir));
    results.slice(field_range(
        &definition.results,
        &op.words(ir)[definition.result_segment_words()],
        results.len(),
        field,
    ))
}

#[inline]
pub(crate) fn field_values(op: Op, ir: &Ir, group: Group) -> Values<'_> {
    match group {
        Group::Operand(field) => operand_field(op, ir, field.into()),
        Group::Result(field) => result_field(op, ir, field.into()),
        Group::Operands => op.operands(ir),
        Group::Results => op.results(ir),
    }
}

/// The type of the field that another is tied to, if the op has that field.
#[inline]
pub(crate) fn source_type(op: Op, ir: &Ir, source: Inference) -> Option<Type> {
    match source {
        Inference::None | Inference::Constraint => None,
        Inference::Operand(field) => operand_field(op, ir, field.into()).types().next(),
        Inference::Result(field) => result_field(op, ir, field.into()).types().next(),
        Inference::Property(index) => property_type(ir, property_at(op, ir, index.into())?),
    }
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

    /// The error for an op whose text or builder gives no type for the field.
    #[cold]
    pub(crate) fn lacks_source(&self) -> String {
        format!("is given nothing from which the type of `{}` follows", self.name)
    }
}
