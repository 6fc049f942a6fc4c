//! Reading an op by its declarative format.

use smallvec::SmallVec;

use super::{OpParser, OperandName};
use crate::define::{Arity, Group, Inference, OptionalSteps, PropertyKind, Step, ValueField};
use crate::interfaces::InferenceInput;
use crate::ir::field::{field_range, group_sizes, property_type};
use crate::traits::flag;
use crate::{Attribute, Block, Result, Type};

/// What was read so far, in the order of the text, each with the field that it is for.
#[derive(Default)]
pub(super) struct Pieces {
    names: SmallVec<[(u8, OperandName); 4]>,
    operand_types: SmallVec<[(u8, Type); 4]>,
    result_types: SmallVec<[(u8, Type); 2]>,
    successors: SmallVec<[(u8, Block); 2]>,
}

/// Stands for the field of an item that came in one list for all fields.
const ANY_FIELD: u8 = u8::MAX;

fn field_of(group: Group) -> u8 {
    match group {
        Group::Operand(field) | Group::Result(field) => field,
        Group::Operands | Group::Results => ANY_FIELD,
    }
}

#[inline]
fn sort_by_field<T>(items: &mut [(u8, T)]) {
    if !items.is_sorted_by_key(|item| item.0) {
        items.sort_by_key(|item| item.0);
    }
}

fn count_of<T>(items: &[(u8, T)], field: usize) -> usize {
    items.iter().filter(|item| usize::from(item.0) == field).count()
}

/// Says which field each item of a list for all fields belongs to.
fn assign_fields<T>(items: &mut [(u8, T)], fields: &[ValueField]) {
    if items.first().is_some_and(|item| item.0 == ANY_FIELD) {
        for field in 0..fields.len() {
            let range = field_range(fields, &[], items.len(), field);
            items.iter_mut().take(range.end).skip(range.start).for_each(|item| item.0 = field as u8);
        }
    }
}

impl<'a> OpParser<'_, 'a> {
    pub(super) fn declarative(&mut self, steps: &[Step], inferred: &[(Group, Inference)]) -> Result<()> {
        self.steps(steps)?;
        let (definition, pieces) = (&*self.info.definition, &mut self.pieces);
        assign_fields(&mut pieces.names, &definition.operands);
        assign_fields(&mut pieces.result_types, &definition.results);
        sort_by_field(&mut pieces.names);
        let is_one_list = pieces.operand_types.first().is_some_and(|ty| ty.0 == ANY_FIELD);
        if is_one_list {
            pieces.operand_types.iter_mut().zip(&pieces.names).for_each(|(ty, name)| ty.0 = name.0);
        }
        inferred.iter().try_for_each(|&(group, inference)| self.infer(group, inference))?;
        let pieces = &mut self.pieces;
        sort_by_field(&mut pieces.operand_types);
        sort_by_field(&mut pieces.result_types);
        sort_by_field(&mut pieces.successors);
        for (field, word) in definition.operand_segment_words().enumerate() {
            self.state.words[word] = count_of(&pieces.names, field) as u32;
        }
        for (field, word) in definition.result_segment_words().enumerate() {
            self.state.words[word] = count_of(&pieces.result_types, field) as u32;
        }
        self.state.result_types.extend(pieces.result_types.iter().map(|ty| ty.1));
        self.state.successors.extend(pieces.successors.iter().map(|successor| successor.1));
        self.check_type_count(self.pieces.names.len(), self.pieces.operand_types.len())?;
        for (&(field, name), &(typed_field, ty)) in self.pieces.names.iter().zip(&self.pieces.operand_types) {
            if field != typed_field {
                let uneven = field.min(typed_field);
                let names = self.pieces.names.iter().filter(|name| name.0 == uneven).count();
                let types = self.pieces.operand_types.iter().filter(|ty| ty.0 == uneven).count();
                let list = &self.info.definition.operands[usize::from(uneven)].name;
                return Err(self.op_error(format_args!(
                    "needs as many types as operands in each of its lists: {names} for `{list}`, not {types}"
                )));
            }
            self.state.operands.push(self.reader.resolve(name, ty)?);
        }
        if let Some(infer) = definition.infer_results.filter(|_| self.state.result_types.is_empty()) {
            let types = infer(self.context, &InferenceInput::of_state(&self.reader.ir, &self.state));
            self.state.result_types = types.map_err(|problem| self.op_error(problem))?.into();
        }
        Ok(())
    }

    #[inline]
    fn infer(&mut self, group: Group, inference: Inference) -> Result<()> {
        let (context, index) = (self.context, field_of(group));
        let Some(field) = self.field(group) else { return Ok(()) };
        let source = match inference {
            Inference::None | Inference::Constraint => field.constraint.only.map(|only| only(context)),
            Inference::Operand(source) => self.given_type(Group::Operand(source)).ok(),
            Inference::Result(source) => self.given_type(Group::Result(source)).ok(),
            Inference::Property(source) => {
                let (word, name) =
                    (self.state.words[usize::from(source)], &self.info.definition.properties[usize::from(source)].name);
                Attribute::from_word(word)
                    .or_else(|| self.dictionary_entry(name))
                    .and_then(|value| property_type(context, value))
            }
        };
        let ty = match &self.info.definition.closures {
            None => source.and_then(|source| field.derive(source, context)),
            Some(closures) => closures.derive(context, group, inference, source),
        };
        let ty = ty.ok_or_else(|| self.op_error(field.lacks_source()))?;
        match group {
            Group::Operand(_) => {
                let count = count_of(&self.pieces.names, index.into());
                self.pieces.operand_types.extend(std::iter::repeat_n((index, ty), count));
            }
            _ => self.pieces.result_types.push((index, ty)),
        }
        Ok(())
    }

    #[inline]
    fn field(&self, group: Group) -> Option<&'a ValueField> {
        self.info.definition.field(group)
    }

    /// Reads as many items as `arity` allows, while `starts` holds.
    #[inline]
    fn repeat(
        &mut self,
        arity: Arity,
        starts: impl Fn(&Self) -> bool,
        mut item: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if arity != Arity::One && !starts(self) {
            return Ok(());
        }
        item(self)?;
        while arity == Arity::Many && self.eat(",") {
            item(self)?;
        }
        Ok(())
    }

    fn steps(&mut self, steps: &[Step]) -> Result<()> {
        for step in steps {
            if !matches!(step, Step::Space) {
                self.step(step)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn step(&mut self, step: &Step) -> Result<()> {
        let definition = &*self.info.definition;
        match *step {
            Step::Space | Step::Newline => Ok(()),
            Step::Literal(ref text) => self.expect(text),
            Step::Names(group) => {
                let arity = self.field(group).map_or(Arity::Many, |field| field.arity);
                self.repeat(
                    arity,
                    |parser| parser.at("%"),
                    |parser| parser.operand().map(|name| parser.pieces.names.push((field_of(group), name))),
                )
            }
            Step::Types { group, qualified } => {
                let field = self.field(group);
                let read =
                    field.filter(|field| !qualified && field.arity == Arity::One).map(|field| field.constraint.parse);
                self.repeat(
                    field.map_or(Arity::Many, |field| field.arity),
                    |parser| parser.at_type(),
                    |parser| {
                        let ty = match read {
                            Some(read) => read(parser)?,
                            None => parser.ty()?,
                        };
                        parser.give_types(group, &[ty]);
                        Ok(())
                    },
                )
            }
            Step::FunctionalType(inputs, results) => {
                self.each("(", ")", |parser| parser.ty().map(|ty| parser.give_types(inputs, &[ty])))?;
                self.expect("->")?;
                let result = |parser: &mut Self| parser.ty().map(|ty| parser.give_types(results, &[ty]));
                if self.at("(") { self.each("(", ")", result) } else { result(self) }
            }
            Step::Property { index, qualified } => {
                let (start, field) = (self.at, &definition.properties[usize::from(index)]);
                let value = if qualified { self.attribute()? } else { (field.codec.parse)(self)? };
                if !(field.codec.accepts)(value, self.context) {
                    return Err(self.error_at(
                        start,
                        format_args!(
                            "`{}` must be {}, but it is {}",
                            field.name,
                            (field.codec.describe)(),
                            value.display(self.context)
                        ),
                    ));
                }
                self.state.words[usize::from(index)] = Attribute::word(Some(value));
                Ok(())
            }
            Step::SetFlag(index) => {
                self.give_property::<crate::define::Flag>(index, Some(()));
                Ok(())
            }
            Step::Region(index) => {
                while self.regions.len() < index.into() {
                    self.empty_region();
                }
                let arity = if index < definition.regions.fixed { Arity::One } else { Arity::Many };
                self.repeat(
                    arity,
                    |parser| parser.at("{"),
                    |parser| {
                        let region = parser.region_with_implicit_terminator(&[])?;
                        // MLIR gives a block to each such region, though an empty one may then be invalid.
                        let is_loaded = parser.info.definition.is_loaded();
                        if parser.info.has(if is_loaded { flag::NO_TERMINATOR } else { flag::SINGLE_BLOCK }) {
                            parser.last_block(region);
                        }
                        Ok(())
                    },
                )
            }
            Step::Successor(index) => {
                let arity = if index < definition.successors.fixed { Arity::One } else { Arity::Many };
                self.repeat(
                    arity,
                    |parser| parser.at("^"),
                    |parser| parser.successor().map(|block| parser.give_successors(index, &[block])),
                )
            }
            Step::Dictionary { keyword: false } => self.attribute_dictionary(),
            Step::Dictionary { keyword: true } => self.attribute_dictionary_with_keyword(),
            Step::Optional(ref group) => {
                if self.optional(&group.present)? {
                    Ok(())
                } else {
                    self.steps(&group.absent)
                }
            }
            Step::Clauses(ref clauses) => self.clauses(clauses),
            Step::Custom(ref hooks) => (hooks.parse)(self),
        }
    }

    /// Reads an optional group if its first step is there.
    fn optional(&mut self, steps: &[Step]) -> Result<bool> {
        let Some(first) = steps.iter().position(|step| !matches!(step, Step::Space | Step::Newline | Step::SetFlag(_)))
        else {
            return Ok(false);
        };
        let is_present = match steps[first] {
            Step::Literal(ref text) => self.at(text),
            Step::Names(_) => self.at("%"),
            Step::Types { .. } | Step::FunctionalType(..) => self.at_type(),
            Step::Property { index, .. } => (self.info.definition.properties[usize::from(index)].codec.starts)(self),
            Step::Region(_) => self.at("{"),
            Step::Successor(_) => self.at("^"),
            // Any other step is there if it reads something.
            _ => {
                let start = self.at;
                self.step(&steps[first])?;
                return if self.at == start { Ok(false) } else { self.steps(&steps[first + 1..]).map(|()| true) };
            }
        };
        if is_present { self.steps(steps).map(|()| true) } else { Ok(false) }
    }

    fn clauses(&mut self, clauses: &[OptionalSteps]) -> Result<()> {
        let mut seen = 0u64;
        'next: loop {
            for (index, clause) in clauses.iter().enumerate() {
                let start = self.at;
                if self.optional(&clause.present)? {
                    if seen >> index & 1 == 1 {
                        return Err(self.error_at(start, "this clause is given twice"));
                    }
                    seen |= 1 << index;
                    continue 'next;
                }
            }
            return Ok(());
        }
    }
}

/// What the glue around a `custom<...>` hook calls.
#[doc(hidden)]
impl OpParser<'_, '_> {
    pub fn give_names(&mut self, field: u8, names: &[OperandName]) {
        self.pieces.names.extend(names.iter().map(|&name| (field, name)));
    }

    pub fn give_name_groups(&mut self, field: u8, groups: &[Vec<OperandName>]) {
        if let Arity::Groups(property) = self.info.definition.operands[usize::from(field)].arity {
            self.state.words[usize::from(property)] = group_sizes(self.context, groups);
        }
        groups.iter().for_each(|names| self.give_names(field, names));
    }

    #[inline]
    pub fn give_types(&mut self, group: Group, types: &[Type]) {
        for &ty in types {
            match group {
                Group::Operand(_) | Group::Operands => self.pieces.operand_types.push((field_of(group), ty)),
                Group::Result(_) | Group::Results => self.pieces.result_types.push((field_of(group), ty)),
            }
        }
    }

    pub fn give_successors(&mut self, field: u8, blocks: &[Block]) {
        self.pieces.successors.extend(blocks.iter().map(|&block| (field, block)));
    }

    pub fn give_property<K: PropertyKind>(&mut self, index: u8, value: Option<K::Value>) {
        self.state.words[usize::from(index)] = Attribute::word(value.map(|value| K::encode(value, self.context)));
    }

    pub fn given_property<K: PropertyKind>(&self, index: u8) -> Option<K::Value> {
        let stored = Attribute::from_word(self.state.words[usize::from(index)]);
        stored.filter(|&stored| K::accepts(stored, self.context)).map(|stored| K::decode(stored, self.context))
    }

    #[inline]
    pub fn given_type(&self, group: Group) -> Result<Type> {
        let types =
            if matches!(group, Group::Operand(_)) { &self.pieces.operand_types[..] } else { &self.pieces.result_types };
        types
            .iter()
            .find(|ty| ty.0 == field_of(group))
            .map(|ty| ty.1)
            .ok_or_else(|| self.op_error("lacks one of its types"))
    }
}
