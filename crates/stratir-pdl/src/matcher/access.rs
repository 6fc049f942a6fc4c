//! The ways from one part of the IR to the next.

use std::ops::Range;

use stratir::builtin::{DenseArrayAttr, DictionaryAttr, NamedAttribute, StringAttr};
use stratir::prelude::*;
use stratir::{OpKind, ValueFields};

use crate::Entity;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Access {
    /// From a value, or the first of a range, to its op.
    DefiningOp,
    /// From a value or an attribute to its type, or from values to theirs.
    Type,
    /// From an op to its property or discardable attribute.
    Attribute(StringAttr),
    /// From an op to some of its operands or results.
    Values(Side, Part),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Operands,
    Results,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    All,
    At(usize),
    /// A group gives a range, or else must have just one value.
    Group {
        index: usize,
        is_range: bool,
        listing: Option<Listing>,
    },
}

/// How a pattern lists all the operands or results of an op, if it does so with several handles and one is a range.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Listing {
    pub(crate) count: usize,
    pub(crate) has_several_ranges: bool,
    /// The handle that takes what is left if each other takes one value, unless that could be any of several.
    pub(crate) rest: Option<usize>,
}

impl Access {
    /// Absent if the IR has no such part.
    #[inline]
    pub(crate) fn apply(self, ir: &Ir, from: &Entity) -> Option<Entity> {
        match (self, from) {
            (Self::DefiningOp, _) => from.values().first()?.defining_op(ir).map(Entity::Op),
            (Self::Type, Entity::Value(value)) => Some(Entity::Type(value.ty(ir))),
            (Self::Type, Entity::Attribute(attribute)) => attribute.ty(ir).map(Entity::Type),
            (Self::Type, _) => Some(Entity::Types(from.values().iter().map(|value| value.ty(ir)).collect())),
            (Self::Attribute(name), _) => attribute(ir, from.op(), name.as_str(ir)).map(Entity::Attribute),
            (Self::Values(side, Part::All), _) => Some(Entity::Values(side.values(ir, from.op()).to_vec())),
            (Self::Values(side, Part::At(index)), _) => side.values(ir, from.op()).get(index).map(Entity::Value),
            (Self::Values(side, Part::Group { index, is_range, listing }), _) => {
                let group = side.group(ir, from.op(), index, listing)?;
                if is_range {
                    Some(Entity::Values(group.to_vec()))
                } else {
                    group.get(0).filter(|_| group.len() == 1).map(Entity::Value)
                }
            }
        }
    }
}

/// What stood between `<` and `>` in an unregistered op counts as its properties.
fn opaque_properties(ir: &Ir, op: Op) -> Option<DictionaryAttr> {
    op.opaque_properties(ir)?.cast(ir)
}

pub(super) fn attribute(ir: &Ir, op: Op, name: &str) -> Option<Attribute> {
    opaque_properties(ir, op).and_then(|properties| properties.get(ir, name)).or_else(|| op.attribute(ir, name))
}

/// Each name for which [`attribute`] finds something.
pub(super) fn attribute_names(ir: &Ir, op: Op) -> impl Iterator<Item = StringAttr> {
    let opaque = opaque_properties(ir, op).map_or(&[][..], |properties| properties.entries(ir));
    op.properties(ir).chain(opaque.iter().chain(op.discardable_attributes(ir)).copied()).map(NamedAttribute::name)
}

impl Side {
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Operands => "operand",
            Self::Results => "result",
        }
    }

    /// The attribute that holds the size of each group.
    pub(crate) fn segment_sizes(self) -> &'static str {
        match self {
            Self::Operands => "operandSegmentSizes",
            Self::Results => "resultSegmentSizes",
        }
    }

    pub(crate) fn fields(self, context: &Context, kind: OpKind) -> ValueFields<'_> {
        match self {
            Self::Operands => kind.operand_fields(context),
            Self::Results => kind.result_fields(context),
        }
    }

    #[inline]
    pub(crate) fn values(self, ir: &Ir, op: Op) -> Values<'_> {
        match self {
            Self::Operands => op.operands(ir),
            Self::Results => op.results(ir),
        }
    }

    fn field(self, ir: &Ir, op: Op, index: usize) -> Option<Values<'_>> {
        match self {
            Self::Operands => op.operand_field(ir, index),
            Self::Results => op.result_field(ir, index),
        }
    }

    /// The groups of a listing never overlap, and leave no value out. So the op's own division serves only if it has as
    /// many groups.
    fn group(self, ir: &Ir, op: Op, index: usize, listing: Option<Listing>) -> Option<Values<'_>> {
        let (values, fields) = (self.values(ir, op), self.fields(ir, op.kind(ir)));
        let suits = |count: usize| listing.map_or(count > 0, |listing| listing.count == count);
        if !fields.has_segment_sizes()
            && let Some(segments) = self.stated_segments(ir, op).filter(|segments| suits(segments.len()))
        {
            return Some(values.slice(segments.get(index)?.clone()));
        }
        let needs_fields = listing.is_none_or(|listing| listing.has_several_ranges);
        if suits(fields.count()) && (fields.has_segment_sizes() || needs_fields) {
            return self.field(ir, op, index);
        }
        let Some(listing) = listing else {
            // Nothing says where the group ends, so, as in MLIR, it is taken to be the last.
            return (index <= values.len()).then(|| values.slice(index..values.len()));
        };
        let (rest, length) = (listing.rest?, values.len().checked_sub(listing.count - 1)?);
        let start = if index > rest { index - 1 + length } else { index };
        Some(values.slice(start..start + if index == rest { length } else { 1 }))
    }

    /// The groups of an op whose definition has no sizes, if an attribute gives some that add up.
    fn stated_segments(self, ir: &Ir, op: Op) -> Option<Vec<Range<usize>>> {
        let sizes = attribute(ir, op, self.segment_sizes())?.cast::<DenseArrayAttr>(ir)?;
        if !sizes.element_type(ir).is_signless(ir, 32) {
            return None;
        }
        let (mut segments, mut end) = (Vec::new(), 0usize);
        for size in sizes.integers(ir) {
            let start = end;
            end = start.checked_add(size.try_into().ok()?)?;
            segments.push(start..end);
        }
        (end == self.values(ir, op).len()).then_some(segments)
    }
}
