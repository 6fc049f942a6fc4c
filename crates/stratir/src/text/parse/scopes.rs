//! The names of values and blocks, and the regions in which they are visible.

use std::ops::Range;

use hashbrown::HashMap;

use super::Reader;
use super::name_table::{Name, NameTable};
use super::templates::Mention;
use crate::ir::unit::NONE;
use crate::limits::{MAX_NESTING, MAX_PER_FUNCTION};
use crate::text::kept_names;
use crate::{Block, Diagnostic, Location, Region, Result, Type, Value, did_you_mean, with_stack};

/// A value's name as it was read, such as `%0` or `%pair#1`. With a type, it can be resolved.
#[doc(alias = "UnresolvedOperand")]
#[derive(Clone, Copy, Debug)]
pub struct OperandName {
    pub(super) start: usize,
    pub(super) length: u32,
    pub(super) number: u32,
}

impl OperandName {
    /// Where it is, for an error.
    pub fn position(self) -> usize {
        self.start
    }
}

/// An argument of a region's entry block that is written before the region.
#[derive(Clone, Copy, Debug)]
pub struct RegionArgument {
    pub(super) name: OperandName,
    ty: Type,
    location: Option<Location>,
}

impl RegionArgument {
    /// The argument of this name and type.
    pub fn new(name: OperandName, ty: impl Into<Type>) -> Self {
        Self { name, ty: ty.into(), location: None }
    }

    /// Gives it the location that followed it, if one did.
    #[must_use]
    pub fn at(self, location: Option<Location>) -> Self {
        Self { location, ..self }
    }

    /// Its type.
    pub fn ty(self) -> Type {
        self.ty
    }
}

/// The consecutive values that one name stands for.
#[derive(Clone, Copy)]
pub(super) struct Binding {
    pub(super) first: u32,
    pub(super) count: u32,
    pub(super) start: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Label {
    pub(super) block: u32,
    pub(super) is_defined: bool,
    pub(super) start: usize,
}

/// The names of one unit.
#[derive(Default)]
pub(super) struct Scope<'a> {
    pub(super) unit: u32,
    pub(super) values: NameTable<'a, Binding>,
    /// For each name that was used before its definition: its stand-in values by result number, with their first use.
    pub(super) awaited: HashMap<&'a str, HashMap<u32, (u32, usize)>>,
    /// Those of the current region.
    pub(super) labels: NameTable<'a, Label>,
    /// Empty tables, kept for their memory.
    spare_labels: Vec<NameTable<'a, Label>>,
    region_start: usize,
}

impl Scope<'_> {
    pub(super) fn has_no_values(&self) -> bool {
        self.values.entries().is_empty() && self.awaited.is_empty()
    }
}

impl<'a> Reader<'a> {
    pub(super) fn text_of(&self, name: OperandName) -> &'a str {
        &self.parser.source[name.start..name.start + name.length as usize]
    }

    #[inline]
    fn key_of(&self, name: OperandName) -> Name<'a> {
        Name::new(self.parser.source, name.start..name.start + name.length as usize)
    }

    /// Reads `%name`, and a result's number if `may_have_number`.
    #[inline]
    pub(super) fn operand_name(&mut self, may_have_number: bool) -> Result<OperandName> {
        self.parser.operand_name(may_have_number)
    }

    pub(super) fn resolve(&mut self, name: OperandName, ty: Type) -> Result<Value> {
        let index = self.value_named(name, ty)?;
        self.mentions.push(Mention::Value { name, ty, value: index });
        Ok(self.ir.unit(self.scope.unit).value(index))
    }

    #[inline]
    pub(super) fn value_named(&mut self, name: OperandName, ty: Type) -> Result<u32> {
        let (key @ Name { text, .. }, unit) = (self.key_of(name), self.scope.unit);
        let (index, earlier) = match self.scope.values.get(key) {
            Some(binding) if name.number < binding.count => (binding.first + name.number, binding.start),
            Some(binding) => {
                let count = crate::diagnostic::counted(binding.count as usize, "result");
                return Err(self.parser.error_at(name.start, format_args!("`{text}` has only {count}")));
            }
            None => {
                let stand_in = || (self.ir.unit_mut(unit).allocate_values(&[ty], NONE, 0, false), name.start);
                *self.scope.awaited.entry(text).or_default().entry(name.number).or_insert_with(stand_in)
            }
        };
        let actual = self.ir.unit(unit).values[index as usize].ty;
        if actual == ty { Ok(index) } else { Err(self.wrong_type(text, (name.start, ty), (earlier, actual))) }
    }

    #[cold]
    fn wrong_type(&self, name: &str, here: (usize, Type), earlier: (usize, Type)) -> Diagnostic {
        let (context, parser) = (self.parser.context, &self.parser);
        let message = format!(
            "`{name}` has the type {} here, but {} elsewhere",
            here.1.display(context),
            earlier.1.display(context)
        );
        parser.error_at(here.0, message).with_note(context, parser.location_at(earlier.0), "this is the other place")
    }

    /// Gives a name to `count` values from `first` on.
    #[inline]
    pub(super) fn define(&mut self, name: OperandName, first: u32, count: u32) -> Result<()> {
        let key @ Name { text, .. } = self.key_of(name);
        let known = self.scope.values.entries().len();
        let taken = *self.scope.values.get_or_insert_with(key, || Binding { first, count, start: name.start });
        if self.scope.values.entries().len() == known {
            let (parser, earlier) = (&self.parser, taken.start);
            let error = parser.error_at(name.start, format_args!("`{text}` is defined twice"));
            return Err(error.with_note(parser.context, parser.location_at(earlier), "it was first defined here"));
        }
        if self.scope.awaited.is_empty() { Ok(()) } else { self.replace_stand_ins(name, text, first, count) }
    }

    fn replace_stand_ins(&mut self, name: OperandName, text: &str, first: u32, count: u32) -> Result<()> {
        let mut stand_ins: Vec<_> = self.scope.awaited.remove(text).into_iter().flatten().collect();
        stand_ins.sort_unstable_by_key(|&(_, (_, used_at))| used_at);
        for (number, (stand_in, used_at)) in stand_ins {
            // The op around this region may hold the stand-in, and is not made yet.
            if used_at < self.scope.region_start {
                let (parser, context) = (&self.parser, self.parser.context);
                let error =
                    parser.error_at(used_at, format_args!("`{text}` is used outside the region that defines it"));
                return Err(error.with_note(context, parser.location_at(name.start), "it is defined here"));
            }
            if number >= count {
                return Err(self
                    .parser
                    .error_at(used_at, format_args!("`{text}` has no result #{number}, but only {count}")));
            }
            let unit = self.ir.unit_mut(self.scope.unit);
            let (actual, expected) = (unit.values[(first + number) as usize].ty, unit.values[stand_in as usize].ty);
            if actual != expected {
                return Err(self.wrong_type(text, (name.start, actual), (used_at, expected)));
            }
            while unit.values[stand_in as usize].first_use != NONE {
                unit.retarget_use::<false>(unit.values[stand_in as usize].first_use as usize, first + number);
            }
            unit.free_values(stand_in, 1);
        }
        Ok(())
    }

    /// Refuses names that were used and never defined.
    pub(super) fn check_all_defined(&self) -> Result<()> {
        let uses = self
            .scope
            .awaited
            .iter()
            .flat_map(|(name, stand_ins)| stand_ins.values().map(move |stand_in| (stand_in.1, *name)));
        uses.min().map_or(Ok(()), |(start, name)| Err(self.undefined_value(name, start, true)))
    }

    #[cold]
    pub(super) fn undefined_value(&self, name: &str, start: usize, suggests: bool) -> Diagnostic {
        if self.outer_scopes.iter().any(|scope| scope.values.get(Name::new(name, 0..name.len())).is_some()) {
            return self
                .parser
                .error_at(start, format_args!("`{name}` is defined outside a region that is isolated from above"));
        }
        let hint = if suggests && name.len() > 4 {
            did_you_mean(name, self.scope.values.entries().iter().map(|known| known.0.text))
        } else {
            String::new()
        };
        self.parser.error_at(start, format_args!("`{name}` is not defined{hint}"))
    }

    #[cold]
    pub(super) fn undefined_block(&self, name: &str, start: usize) -> Diagnostic {
        self.parser.error_at(start, format_args!("the block `{name}` is not defined in this region"))
    }

    /// Reads `^name`, and makes its block if this is the first mention.
    fn label(&mut self) -> Result<&mut Label> {
        let (start, end) = (self.parser.at, self.parser.suffix_end(self.parser.at));
        if self.parser.peek() != b'^' || end == start + 1 {
            return Err(self.parser.expected("a block, such as `^bb1`"));
        }
        self.parser.advance_to(end);
        Ok(self.label_at(start..end))
    }

    #[inline]
    pub(super) fn label_at(&mut self, range: Range<usize>) -> &mut Label {
        let (start, name) = (range.start, Name::new(self.parser.source, range));
        let (ir, unit) = (&mut self.ir, self.scope.unit);
        self.scope.labels.get_or_insert_with(name, || Label {
            block: ir.unit_mut(unit).allocate_block(),
            is_defined: false,
            start,
        })
    }

    pub(super) fn successor(&mut self) -> Result<Block> {
        let (start, block) = (self.parser.at, self.label()?.block);
        self.mentions.push(Mention::Block { start, block });
        Ok(self.ir.unit(self.scope.unit).block(block))
    }

    pub(super) fn argument(&mut self) -> Result<RegionArgument> {
        let name = self.operand_name(false)?;
        self.parser.expect(":")?;
        Ok(RegionArgument::new(name, self.parser.ty()?).at(self.parser.optional_location()?))
    }

    fn add_argument(&mut self, block: u32, argument: RegionArgument) -> Result<()> {
        let mut location = argument.location.unwrap_or_else(|| self.parser.location_at(argument.name.start));
        if self.parser.keeps_names {
            location = kept_names::attach(self.parser.context, &[self.text_of(argument.name)], location);
        }
        self.check_room(1)?;
        let value = self.ir.unit_mut(self.scope.unit).add_argument(block, argument.ty, location);
        self.define(argument.name, value, 1)
    }

    /// Refuses a function that is about to outgrow its handles.
    #[inline]
    pub(super) fn check_room(&self, more: usize) -> Result<()> {
        let unit = self.ir.unit(self.scope.unit);
        if unit.ops.len().max(unit.values.len()).max(unit.blocks.len()).max(unit.regions.len()) + more
            < MAX_PER_FUNCTION - (1 << 20)
        {
            return Ok(());
        }
        Err(self.parser.error(format_args!(
            "this function is too near the limit of {MAX_PER_FUNCTION} ops, values, blocks or regions"
        )))
    }

    /// Runs `read` with the names of the unit `body`, in which nothing from outside is visible.
    pub(super) fn in_unit<T>(&mut self, body: u32, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (inner, is_new) =
            (Scope { unit: body, ..std::mem::take(&mut self.spare_scope) }, self.ir.unit(body).regions.is_empty());
        self.outer_scopes.push(std::mem::replace(&mut self.scope, inner));
        if is_new {
            self.ir.unit_mut(body).swap_tables(&mut self.spare_unit);
        }
        let result = read(self)?;
        self.check_all_defined()?;
        self.ir.unit_mut(body).compact_into(&mut self.spare_unit);
        self.spare_scope = std::mem::replace(&mut self.scope, self.outer_scopes.pop().unwrap_or_default());
        Ok(result)
    }

    /// Reads `{ ... }` into a new region of the current unit.
    pub(super) fn region(&mut self, arguments: &[RegionArgument], holds_symbols: bool) -> Result<Region> {
        if self.region_depth >= MAX_NESTING {
            return Err(self.parser.too_deep(self.parser.at));
        }
        if self.recovery.is_some() {
            return self.region_with_recovery(arguments, holds_symbols);
        }
        self.parser.expect("{")?;
        self.parser.descend()?;
        self.region_depth += 1;
        let region = self.ir.unit_mut(self.scope.unit).allocate_region();
        self.in_region(|reader| with_stack(|| reader.blocks(region, arguments, holds_symbols)))?;
        self.region_depth -= 1;
        self.parser.ascend();
        self.parser.expect("}")?;
        Ok(self.ir.unit(self.scope.unit).region(region))
    }

    /// Runs `read`, and then forgets the names that it defined.
    pub(super) fn in_region(&mut self, read: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (values, no_labels) =
            (self.scope.values.entries().len(), self.scope.spare_labels.pop().unwrap_or_default());
        let outer_labels = std::mem::replace(&mut self.scope.labels, no_labels);
        let outer_start = std::mem::replace(&mut self.scope.region_start, self.parser.at);
        read(self)?;
        let mut labels = std::mem::replace(&mut self.scope.labels, outer_labels);
        if let Some((name, label)) = labels.entries().iter().find(|(_, label)| !label.is_defined) {
            return Err(self.undefined_block(name.text, label.start));
        }
        labels.truncate(0);
        self.scope.spare_labels.push(labels);
        self.scope.values.truncate(values);
        self.scope.region_start = outer_start;
        Ok(())
    }

    fn blocks(&mut self, region: u32, arguments: &[RegionArgument], holds_symbols: bool) -> Result<()> {
        if let Some(entry) = self.unlabelled_entry(region, arguments)? {
            self.block_ops(entry, holds_symbols)?;
        }
        while self.parser.at("^") {
            let block = self.block_header(region)?;
            self.block_ops(block, holds_symbols)?;
        }
        Ok(())
    }

    /// Makes the region's entry block, unless that has a label or the region is empty.
    #[inline]
    pub(super) fn unlabelled_entry(&mut self, region: u32, arguments: &[RegionArgument]) -> Result<Option<u32>> {
        if arguments.is_empty() && (self.parser.at("^") || self.parser.at("}")) {
            return Ok(None);
        }
        if self.parser.at("^") {
            return Err(self
                .parser
                .error("the entry block cannot have a label, since its arguments are already named"));
        }
        let entry = self.append_block(region);
        arguments.iter().try_for_each(|&argument| self.add_argument(entry, argument))?;
        Ok(Some(entry))
    }

    pub(super) fn append_block(&mut self, region: u32) -> u32 {
        let unit = self.ir.unit_mut(self.scope.unit);
        let block = unit.allocate_block();
        unit.link_block(block, region, NONE);
        block
    }

    /// Reads `^name(arguments):`, and adds that block to the end of `region`.
    #[inline]
    pub(super) fn block_header(&mut self, region: u32) -> Result<u32> {
        let (start, label) = (self.parser.at, self.label()?);
        let block = label.block;
        if std::mem::replace(&mut label.is_defined, true) {
            return Err(self.parser.error_at(start, "this block is defined twice"));
        }
        self.ir.unit_mut(self.scope.unit).link_block(block, region, NONE);
        self.check_room(0)?;
        if self.parser.eat("(") && !self.parser.eat(")") {
            loop {
                let argument = self.argument()?;
                self.add_argument(block, argument)?;
                if !self.parser.eat(",") {
                    break self.parser.expect(")")?;
                }
            }
        }
        self.parser.expect(":").map(|()| block)
    }

    fn block_ops(&mut self, block: u32, holds_symbols: bool) -> Result<()> {
        if holds_symbols {
            self.read_ahead(block);
        }
        while !matches!(self.parser.peek(), b'}' | b'^') {
            self.op(block)?;
        }
        Ok(())
    }
}

impl super::Parser<'_> {
    #[inline]
    pub(super) fn operand_name(&mut self, may_have_number: bool) -> Result<OperandName> {
        let (start, end) = (self.at, self.suffix_end(self.at));
        if self.peek() != b'%' || end == start + 1 {
            return Err(self.expected("a value, such as `%0`"));
        }
        self.advance_to(end);
        let mut number = 0;
        if may_have_number && self.peek() == b'#' && self.byte_at(self.at + 1).is_ascii_digit() {
            self.at += 1;
            number = self.integer()?;
        }
        Ok(OperandName { start, length: (end - start) as u32, number })
    }
}
