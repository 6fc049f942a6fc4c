//! The names that wrong text would have defined, and the placeholders that make the IR whole without it.

use std::ops::Range;

use super::spans::Subject;
use super::tokens::{TokenKind, Tokens};
use crate::builtin::StringAttr;
use crate::ir::ROOT;
use crate::ir::unit::NONE;
use crate::text::parse::Reader;
use crate::text::parse::name_table::Name;
use crate::{Context, Location, Op, OpKind, OpState, Region};

/// A search for a similar name looks at all the others, so only so many of a function's undefined names get one.
const MOST_HINTS: usize = 16;

/// The builtin dialect has no such op, so the verifier refuses it in any context, and does not look inside.
pub(super) fn placeholder_kind(context: &Context) -> OpKind {
    OpKind::named(context, "builtin.placeholder_for_text_that_is_wrong_or_for_a_value_that_is_missing")
}

impl Reader<'_> {
    /// Keeps quiet about a value or an alias until the current region ends.
    pub(super) fn excuse(&mut self, name: Range<usize>) {
        let name = Name::new(self.parser.source, name);
        self.recovery().excused.get_or_insert_with(name, || ());
    }

    /// Takes `name` for a value of unknown type, unless it is already defined. Each use then makes a stand-in.
    pub(super) fn define_untyped(&mut self, name: Range<usize>) {
        let key = Name::new(self.parser.source, name.clone());
        let defined_at = self.scope.values.get(key).map(|binding| binding.start);
        if name.len() > 1 && defined_at.is_none() && self.recovery().excused.get(key).is_none() {
            self.recovery().add(name.clone(), Subject::UntypedValue);
        }
        if name.len() > 1 && defined_at != Some(name.start) {
            self.excuse(name);
        }
    }

    /// As [`Self::define_untyped`], for each value that is named in `range`.
    pub(super) fn define_untyped_in(&mut self, range: Range<usize>) {
        let tokens = Tokens::new(&self.parser.source[..range.end], range.start);
        tokens.filter(|token| token.kind() == TokenKind::Value).for_each(|name| self.define_untyped(name.range()));
    }

    /// Records the values in scope but for the oldest `known`.
    pub(super) fn record_values(&mut self, known: usize) {
        for index in known..self.scope.values.entries().len() {
            let (name, binding) = self.scope.values.entries()[index];
            let values =
                Subject::Values { first: self.ir.unit(self.scope.unit).value(binding.first), count: binding.count };
            self.recovery().add(binding.start..binding.start + name.text.len(), values);
        }
    }

    /// Runs `read`, reports the names that it has left undefined, and forgets those that it defined. Only the
    /// outermost region of a unit can tell which values are undefined.
    pub(super) fn in_region_with_recovery(&mut self, region: u32, is_outermost: bool, read: impl FnOnce(&mut Self)) {
        let (known_values, known_excuses) =
            (self.scope.values.entries().len(), self.recovery().excused.entries().len());
        let read_and_settle = |reader: &mut Self| {
            read(reader);
            let has_names = reader.scope.values.entries().len() > known_values
                || !reader.scope.labels.entries().is_empty()
                || is_outermost && !reader.scope.awaited.is_empty();
            let is_in_root = reader.scope.unit == ROOT;
            let recovery = reader.recovery.as_mut().expect("the reader recovers");
            let excused = &recovery.excused.entries()[known_excuses..];
            recovery.shares_names |= is_in_root && recovery.region.holds_symbols && (has_names || !excused.is_empty());
            excused.iter().for_each(|(name, ())| _ = reader.scope.awaited.remove(name.text));
            // Those of the top level include aliases, which the locations of ops may still name.
            if reader.region_depth > 0 {
                reader.recovery().excused.truncate(known_excuses);
            }
            reader.settle_blocks(region);
            if is_outermost {
                reader.settle_values();
            }
            Ok(())
        };
        self.in_region(read_and_settle).expect("all blocks are defined by now");
    }

    /// Reports each block that was named and not defined, and adds it to `region`.
    fn settle_blocks(&mut self, region: u32) {
        let labels = self.scope.labels.entries().iter();
        for (name, label) in labels.filter(|(_, label)| !label.is_defined).copied().collect::<Vec<_>>() {
            self.report(&self.undefined_block(name.text, label.start));
            self.label_at(label.start..label.start + name.text.len()).is_defined = true;
            self.ir.unit_mut(self.scope.unit).link_block(label.block, region, NONE);
            self.add_placeholder(label.block);
        }
    }

    /// Reports each value that was named and not defined, at its first use.
    fn settle_values(&mut self) {
        if self.recovery().op.is_cut_off {
            return self.scope.awaited.clear();
        }
        let awaited = self.scope.awaited.drain();
        let first_uses = awaited.filter_map(|(name, uses)| Some((uses.values().map(|used| used.1).min()?, name)));
        let mut undefined: Vec<_> = first_uses.collect();
        undefined.sort_unstable();
        for (index, (start, name)) in undefined.into_iter().enumerate() {
            self.report(&self.undefined_value(name, start, index < MOST_HINTS));
        }
    }

    pub(super) fn add_placeholder(&mut self, block: u32) {
        self.add_placeholder_with(block, None, &[]);
    }

    /// Adds a placeholder to the end of `block`. As a `symbol`, an empty name means one that could not be read.
    pub(super) fn add_placeholder_with(&mut self, block: u32, symbol: Option<StringAttr>, regions: &[Region]) -> Op {
        let (context, unit) = (self.parser.context, self.scope.unit);
        let mut state = OpState::new(context, placeholder_kind(context));
        if let Some(name) = symbol {
            state = state.attribute(context, "sym_name", name);
        }
        let op = self.ir.create_op(unit, &state, Location::UNKNOWN, regions);
        self.ir.unit_mut(unit).link_op(context, op.0.index(), block, NONE);
        op
    }

    /// Leaves no stand-in among the operands and locations of the ops in `block`, which is in the root unit.
    pub(super) fn complete(&mut self, block: u32) {
        let tops = self.ir.unit(ROOT).block(block).ops(&self.ir);
        for op in tops.flat_map(|top| top.walk(&self.ir)).collect::<Vec<_>>() {
            self.complete_operands(op);
            let location = self.completed(op.location(&self.ir));
            self.ir.unit_mut(op.0.unit()).ops[op.0.index() as usize].location = location;
            for block in op.regions(&self.ir).flat_map(|region| region.blocks(&self.ir)).collect::<Vec<_>>() {
                let (unit, index) = (block.0.unit(), block.0.index() as usize);
                let mut arguments = std::mem::take(&mut self.ir.unit_mut(unit).blocks[index].arguments);
                arguments.iter_mut().for_each(|(_, location)| *location = self.completed(*location));
                self.ir.unit_mut(unit).blocks[index].arguments = arguments;
            }
        }
    }

    /// Replaces each stand-in by the result of a placeholder just before the op.
    fn complete_operands(&mut self, op: Op) {
        let (context, home, record) = (self.parser.context, op.0.unit(), self.ir.op_record(op).1);
        let block = record.block;
        for used in record.operand_uses() {
            let unit = self.ir.unit(home);
            let value = unit.values[unit.uses[used].target as usize];
            if value.owner != NONE {
                continue;
            }
            let state = OpState::new(context, placeholder_kind(context)).result_types([value.ty]);
            let placeholder = self.ir.create_op(home, &state, Location::UNKNOWN, &[]).0.index();
            let unit = self.ir.unit_mut(home);
            unit.link_op(context, placeholder, block, op.0.index());
            unit.retarget_use::<false>(used, unit.ops[placeholder as usize].results);
        }
    }

    /// The location itself, or what it stands in for.
    fn completed(&mut self, location: Location) -> Location {
        let Some((offset, _)) = location.as_pending() else { return location };
        self.parser.location_alias_at(offset).unwrap_or_else(|error| {
            self.report(&error);
            // Some verifiers refuse an unknown location.
            self.parser.file_location()
        })
    }
}
