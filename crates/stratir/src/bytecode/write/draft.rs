//! The ops of one function, or all those outside functions, before the things that they name have indices.

use hashbrown::HashMap;

use super::buffer::Buffer;
use super::encoder::Table;
use super::numbering::Numbering;
use super::properties::merged_dictionary;
use crate::bytecode::format::{has, section, since};
use crate::ir::unit::{NONE, OpRecord, Unit};
use crate::traits::flag;
use crate::{Attribute, Ir, Location, Op, OpKind, Result, Type, with_stack};

/// Something that has an entry in one of the file's tables.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Need {
    Name(OpKind),
    Type(Type),
    Attribute(Attribute),
    Location(Location),
    /// The properties of this op, which is the first to have them.
    Properties(Op),
}

#[derive(Clone, Copy)]
enum Token {
    Byte(u8),
    Number(u32),
    Flagged(u32, bool),
    /// The index that the file gives to this one of the draft's needs.
    Index(u32),
    FlaggedIndex(u32, bool),
    OpenSection,
    CloseSection,
    /// The next of the bodies that were left to other drafts.
    Body,
}

pub(super) struct Draft {
    tokens: Vec<Token>,
    pub(super) needs: Vec<Need>,
}

impl Draft {
    /// Also gives the functions whose bodies it leaves out.
    pub(super) fn of_module(ir: &Ir, version: u64, module: Op) -> Result<(Self, Vec<Op>)> {
        let (mut drafter, (unit, record)) = (Drafter::new(ir, version, Some(Vec::new())), ir.op_record(module));
        drafter.tokens.push(Token::Flagged(1, false));
        drafter.op(unit, &Numbering::new(ir, unit, &unit.words[record.region_words()]), module.0.index());
        let bodies = drafter.deferred.take().unwrap_or_default();
        drafter.finish().map(|draft| (draft, bodies))
    }

    pub(super) fn of_body(ir: &Ir, version: u64, function: Op) -> Result<Self> {
        let (mut drafter, (unit, record)) = (Drafter::new(ir, version, None), ir.op_record(function));
        drafter.tokens.reserve(ir.unit(record.body).ops.len() * 12);
        drafter.body(unit, record);
        drafter.finish()
    }

    /// `indices` has the index of each need.
    pub(super) fn encode(&self, indices: &[u32], bodies: Vec<Buffer>) -> Buffer {
        let size = self.tokens.len() * 3 / 2 + bodies.iter().map(|body| body.bytes.len()).sum::<usize>();
        let (mut buffer, mut open, mut bodies) =
            (Buffer { bytes: Vec::with_capacity(size) }, Vec::new(), bodies.into_iter());
        for &token in &self.tokens {
            match token {
                Token::Byte(byte) => buffer.byte(byte),
                Token::Number(number) => buffer.number(number.into()),
                Token::Flagged(number, flag) => buffer.flagged(number.into(), flag),
                Token::Index(need) => buffer.number(indices[need as usize].into()),
                Token::FlaggedIndex(need, flag) => buffer.flagged(indices[need as usize].into(), flag),
                Token::OpenSection => open.push(buffer.open_section(section::OPS)),
                Token::CloseSection => open.pop().into_iter().for_each(|start| buffer.close_section(start)),
                Token::Body => buffer.bytes.append(&mut bodies.next().unwrap_or_default().bytes),
            }
        }
        buffer
    }
}

struct Drafter<'a> {
    ir: &'a Ir,
    version: u64,
    tokens: Vec<Token>,
    needs: Table<Need>,
    properties: HashMap<(OpKind, &'a [u32]), u32>,
    /// Where functions are put to be drafted apart. Without it they are drafted at once.
    deferred: Option<Vec<Op>>,
    /// The first op with a property that the version cannot hold.
    too_new: Option<Op>,
}

impl<'a> Drafter<'a> {
    fn new(ir: &'a Ir, version: u64, deferred: Option<Vec<Op>>) -> Self {
        let (tokens, needs, properties) = Default::default();
        Self { ir, version, tokens, needs, properties, deferred, too_new: None }
    }

    fn finish(self) -> Result<Draft> {
        let Some(op) = self.too_new else { return Ok(Draft { tokens: self.tokens, needs: self.needs.items }) };
        let problem = format_args!("has a property that needs bytecode of version {} or later", since::PROPERTIES);
        Err(op.error(self.ir, problem))
    }

    #[inline]
    fn index(&mut self, need: Need) {
        self.tokens.push(Token::Index(self.needs.index(need)));
    }

    /// Writes the regions of a function, which is an op of `unit`.
    fn body(&mut self, unit: &Unit, function: &OpRecord) {
        let (regions, body) = (&unit.words[function.region_words()], self.ir.unit(function.body));
        let numbering = Numbering::new(self.ir, body, regions);
        regions.iter().for_each(|&region| self.region(body, &numbering, region));
    }

    fn region(&mut self, unit: &'a Unit, numbering: &Numbering, region: u32) {
        let (block_count, value_count) = numbering.regions[region as usize];
        self.tokens.push(Token::Number(block_count));
        self.tokens.extend((block_count > 0).then_some(Token::Number(value_count)));
        for block in unit.blocks_of(region) {
            let arguments = &unit.blocks[block as usize].arguments;
            self.tokens.push(Token::Flagged(numbering.blocks[block as usize].1, !arguments.is_empty()));
            if !arguments.is_empty() {
                self.arguments(unit, numbering, arguments);
            }
            unit.ops_of(block).for_each(|op| self.op(unit, numbering, op));
        }
    }

    fn arguments(&mut self, unit: &Unit, numbering: &Numbering, arguments: &[(u32, Location)]) {
        self.tokens.push(Token::Number(arguments.len() as u32));
        let may_omit = self.version >= since::OPTIONAL_ARGUMENT_LOCATIONS;
        for &(value, location) in arguments {
            let ty = self.needs.index(Need::Type(unit.values[value as usize].ty));
            let has_location = !may_omit || location != Location::UNKNOWN;
            self.tokens.push(if may_omit { Token::FlaggedIndex(ty, has_location) } else { Token::Index(ty) });
            if has_location {
                self.index(Need::Location(location));
            }
        }
        if self.version >= since::USE_ORDERS {
            let mask = self.tokens.len();
            self.tokens.push(Token::Byte(0));
            self.tokens[mask] =
                Token::Byte(self.use_orders(unit, numbering, arguments.iter().map(|argument| argument.0)));
        }
    }

    /// Writes the order of uses of those values that reading would not give it back to. Returns the bit that says so.
    #[inline]
    fn use_orders(&mut self, unit: &Unit, numbering: &Numbering, values: impl ExactSizeIterator<Item = u32>) -> u8 {
        let (start, is_list, mut count) = (self.tokens.len(), values.len() > 1, 0);
        for (position, value) in (0..).zip(values) {
            let Some(order) = numbering.use_order(unit, value) else { continue };
            self.tokens.extend((is_list && count == 0).then_some(Token::Number(0)));
            self.tokens.extend(is_list.then_some(Token::Number(position)));
            self.tokens.push(Token::Flagged(order.len() as u32, false));
            self.tokens.extend(order.map(Token::Number));
            count += 1;
        }
        if is_list && count > 0 {
            self.tokens[start] = Token::Number(count);
        }
        if count > 0 { has::USE_ORDERS } else { 0 }
    }

    /// Writes the op's attributes and properties. Returns the bits for those that it has.
    #[inline]
    fn header(&mut self, unit: &'a Unit, index: u32) -> u8 {
        let (record, op) = (&unit.ops[index as usize], unit.op(index));
        let words = &unit.words[record.property_words()];
        let has_properties = !words.is_empty() && (words[0] != 0 || !op.has(self.ir, flag::UNREGISTERED));
        if has_properties
            && (self.version < since::PROPERTIES || op.has(self.ir, flag::UNREGISTERED | flag::IN_DICTIONARY))
        {
            if let Some(merged) = merged_dictionary(self.ir, op) {
                self.index(Need::Attribute(merged.into()));
                return has::ATTRIBUTES;
            } else if self.version < since::PROPERTIES {
                self.too_new.get_or_insert(op);
            }
        }
        let mut parts = 0;
        if let Some(dictionary) = record.attributes {
            parts |= has::ATTRIBUTES;
            self.index(Need::Attribute(dictionary.into()));
        }
        if has_properties {
            parts |= has::PROPERTIES;
            let need =
                self.properties.entry((record.kind, words)).or_insert_with(|| self.needs.append(Need::Properties(op)));
            self.tokens.push(Token::Index(*need));
        }
        parts
    }

    fn op(&mut self, unit: &'a Unit, numbering: &Numbering, index: u32) {
        let record = &unit.ops[index as usize];
        self.index(Need::Name(record.kind));
        let mask = self.tokens.len();
        self.tokens.push(Token::Byte(0));
        self.index(Need::Location(record.location));
        let mut parts = self.header(unit, index);
        if record.result_count > 0 {
            parts |= has::RESULTS;
            self.tokens.push(Token::Number(record.result_count));
            unit.values[record.result_values()].iter().for_each(|result| self.index(Need::Type(result.ty)));
        }
        if record.operand_count > 0 {
            parts |= has::OPERANDS;
            self.tokens.push(Token::Number(record.operand_count));
            let operands = unit.uses[record.operand_uses()].iter();
            self.tokens.extend(operands.map(|operand| Token::Number(numbering.values[operand.target as usize])));
        }
        if record.successor_count > 0 {
            parts |= has::SUCCESSORS;
            self.tokens.push(Token::Number(record.successor_count));
            let successors = unit.uses[record.successor_uses()].iter();
            self.tokens.extend(successors.map(|block| Token::Number(numbering.blocks[block.target as usize].0)));
        }
        if self.version >= since::USE_ORDERS {
            parts |= self.use_orders(unit, numbering, record.result_values().map(|value| value as u32));
        }
        if record.region_count > 0 {
            parts |= has::REGIONS;
            with_stack(|| self.regions(unit, numbering, index));
        }
        self.tokens[mask] = Token::Byte(parts);
    }

    fn regions(&mut self, unit: &'a Unit, numbering: &Numbering, index: u32) {
        let record = &unit.ops[index as usize];
        let is_isolated = record.kind.info(self.ir).has(flag::ISOLATED);
        let is_section = is_isolated && self.version >= since::BODY_SECTIONS;
        self.tokens.push(Token::Flagged(record.region_count, is_isolated));
        self.tokens.extend(is_section.then_some(Token::OpenSection));
        match &mut self.deferred {
            _ if record.body == NONE => {
                unit.words[record.region_words()].iter().for_each(|&region| self.region(unit, numbering, region));
            }
            Some(deferred) => {
                deferred.push(unit.op(index));
                self.tokens.push(Token::Body);
            }
            None => self.body(unit, record),
        }
        self.tokens.extend(is_section.then_some(Token::CloseSection));
    }
}
