//! Writing an op by its declarative format.

use super::{OpPrinter, RegionStyle};
use crate::define::{Anchor, Arity, Group, Step};
use crate::ir::field::{operand_field, property_at, result_field};
use crate::{Ir, Op, Region, Values};

#[inline]
fn values(op: Op, ir: &Ir, group: Group) -> Values<'_> {
    match group {
        Group::Operand(field) => operand_field(op, ir, field.into()),
        Group::Result(field) => result_field(op, ir, field.into()),
        Group::Operands => op.operands(ir),
        Group::Results => op.results(ir),
    }
}

/// The indices of a region or successor field, of which `fixed` are single.
fn indices(field: u8, fixed: u8, count: usize) -> std::ops::Range<usize> {
    field.into()..if field < fixed { usize::from(field) + 1 } else { count }
}

#[inline]
fn is_present(op: Op, ir: &Ir, anchor: Anchor) -> bool {
    let info = op.info(ir);
    match anchor {
        Anchor::Values(group) => !values(op, ir, group).is_empty(),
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
        let definition = info.definition;
        for step in steps {
            match *step {
                Step::Space => self.printer.text.push(' '),
                Step::Newline => self.newline(),
                Step::Literal(text) => self.write(text),
                Step::Names(group) => self.values(values(op, ir, group)),
                Step::Types { group, qualified } => {
                    let field = match group {
                        Group::Operand(field) => definition.operands.get(usize::from(field)),
                        Group::Result(field) => definition.results.get(usize::from(field)),
                        Group::Operands | Group::Results => None,
                    };
                    match field.filter(|field| !qualified && field.arity == Arity::One) {
                        Some(field) => values(op, ir, group).types().for_each(|ty| (field.constraint.print)(ty, self)),
                        None => self.types(values(op, ir, group).types()),
                    }
                }
                Step::FunctionalType(inputs, results) => {
                    self.functional_type(values(op, ir, inputs).types(), values(op, ir, results).types())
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
                Step::Optional { anchors, present, absent } => {
                    if let steps @ [_, ..] =
                        if anchors.iter().any(|&anchor| is_present(op, ir, anchor)) { present } else { absent }
                    {
                        self.steps(op, steps);
                    }
                }
                Step::Clauses(clauses) => self.steps(op, clauses),
                Step::Custom { print, .. } => print(op, self),
            }
        }
    }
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
