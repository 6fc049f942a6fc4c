//! Writing an op by its declarative format.

use super::{OpPrinter, RegionStyle};
use crate::builtin::{DictionaryAttr, StringAttr};
use crate::define::{Anchor, Arity, OptionalSteps, Step};
use crate::ir::field::{field_values, property_at};
use crate::traits::flag;
use crate::{Attribute, Ir, Op, Region};

/// The indices of a region or successor field, of which `fixed` are single.
fn indices(field: u8, fixed: u8, count: usize) -> std::ops::Range<usize> {
    field.into()..if field < fixed { usize::from(field) + 1 } else { count }
}

#[inline]
fn is_present(op: Op, ir: &Ir, anchor: Anchor) -> bool {
    let info = op.info(ir);
    match anchor {
        Anchor::Values(group) => !field_values(op, ir, group).is_empty(),
        Anchor::Property(index) => property_at(op, ir, index.into())
            .is_some_and(|value| Some(value) != info.properties(ir)[usize::from(index)].default),
        Anchor::Region(index) if index < info.definition.regions.fixed => !op.region_at(ir, index.into()).is_empty(ir),
        Anchor::Region(index) => op.region_count(ir) > index.into(),
        Anchor::Successor(index) => op.successors(ir).len() > index.into(),
    }
}

impl OpPrinter<'_> {
    pub(super) fn steps(&mut self, op: Op, steps: &[Step]) {
        let (ir, info) = (self.ir, op.info(self.ir));
        let definition = &*info.definition;
        for step in steps {
            match *step {
                Step::Space => self.printer.text.push(' '),
                Step::Newline => self.newline(),
                Step::Literal(ref text) => self.write(text),
                Step::Names(group) => self.values(field_values(op, ir, group)),
                Step::Types { group, qualified } => {
                    match definition.field(group).filter(|field| !qualified && field.arity == Arity::One) {
                        Some(field) => {
                            field_values(op, ir, group).types().for_each(|ty| (field.constraint.print)(ty, self))
                        }
                        None => self.types(field_values(op, ir, group).types()),
                    }
                }
                Step::FunctionalType(inputs, results) => {
                    self.functional_type(field_values(op, ir, inputs).types(), field_values(op, ir, results).types())
                }
                Step::Property { index, qualified } => {
                    let index = usize::from(index);
                    if let Some(value) = property_at(op, ir, index).or(info.properties(ir)[index].default) {
                        if qualified {
                            self.attribute(value)
                        } else {
                            (definition.properties[index].codec.print)(value, self)
                        }
                    }
                }
                Step::SetFlag(_) => {}
                Step::Region(field) => {
                    let regions = indices(field, definition.regions.fixed, op.region_count(ir))
                        .map(|index| op.region_at(ir, index));
                    self.separated(regions, |printer, region| {
                        printer.region(region, RegionStyle::FULL.terminator(!has_implicit_terminator(ir, region)))
                    });
                }
                Step::Successor(field) => {
                    let successors = indices(field, definition.successors.fixed, op.successors(ir).len());
                    self.separated(successors.map(|index| op.successor(ir, index)), Self::successor);
                }
                Step::Dictionary { keyword } => {
                    self.dictionary_of(op, if keyword { " attributes {" } else { " {" }, &[], |field| {
                        field.in_dictionary
                    })
                }
                Step::Optional(ref group) => self.optional(op, group),
                Step::Clauses(ref clauses) => clauses.iter().for_each(|clause| self.optional(op, clause)),
                Step::Custom(ref hooks) => (hooks.print)(op, self),
            }
        }
    }

    #[inline]
    fn optional(&mut self, op: Op, group: &OptionalSteps) {
        let is_shown = group.anchors.iter().any(|&anchor| is_present(op, self.ir, anchor));
        if let steps @ [_, ..] = if is_shown { &*group.present } else { &group.absent } {
            self.steps(op, steps);
        }
    }
}

/// Whether the format of an op that was loaded would not read back for this very op. To refuse each format in which that
/// can happen would rule out the usual ones, such as `attr-dict $value`.
pub(super) fn defeats_its_format(op: Op, ir: &Ir) -> bool {
    // The one would be taken for the op's attributes or a region, and the type of the other for the op's own.
    let is_ambiguous = |value: Attribute| {
        value.is::<DictionaryAttr>(ir)
            || value.cast::<StringAttr>(ir).is_some_and(|text| text.explicit_type(ir).is_some())
    };
    let shown = op.info(ir).definition.properties.iter().enumerate().filter(|(_, field)| !field.in_dictionary);
    // Here `{}` stands for an empty block.
    let lacks_block = op.has(ir, flag::NO_TERMINATOR) && op.regions(ir).any(|region| region.is_empty(ir));
    lacks_block || shown.filter_map(|(index, _)| property_at(op, ir, index)).any(is_ambiguous)
}

/// Whether the parser would add the region's terminator just as it is.
fn has_implicit_terminator(ir: &Ir, region: Region) -> bool {
    let declares_one =
        region.parent_op(ir).info(ir).definition.traits.iter().any(|entry| entry.implicit_terminator.is_some());
    let terminator = region.entry(ir).and_then(|entry| entry.last_op(ir)).filter(|_| declares_one);
    terminator.is_some_and(|op| {
        op.operands(ir).is_empty() && op.results(ir).is_empty() && op.held_attributes(ir).next().is_none()
    })
}
