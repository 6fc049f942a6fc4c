//! Regions, blocks and ops.

use std::ops::Range;
use std::sync::atomic::Ordering;

use hashbrown::HashMap;

use super::Decoder;
use super::file::File;
use super::use_order::UseOrders;
use crate::builtin::{DictionaryAttr, ModuleOp, NoneType};
use crate::bytecode::format::{has, section, since};
use crate::ir::unit::{NONE, Unit};
use crate::limits::{MAX_FUNCTIONS, MAX_NESTING, MAX_PER_FUNCTION};
use crate::{Block, Context, Ir, Location, Op, OpKind, OpState, Region, Result, Value, with_stack};

/// The regions of a function, which are yet to be read.
#[derive(Clone)]
pub(super) struct Body {
    pub(super) bytes: Range<usize>,
    depth: usize,
}

/// An op's name, properties and dictionary, as their indices in the file.
type HeaderKey = (usize, Option<usize>, Option<u64>);

/// What one thread keeps from one function to the next.
pub(super) struct Scratch {
    state: OpState,
    /// The values of the open regions. One that is used before it is defined has a stand-in.
    values: Vec<Option<Value>>,
    /// The blocks of the open regions.
    blocks: Vec<Block>,
    /// Where the words are in `header_words`, and the discardable attributes.
    headers: HashMap<HeaderKey, (Range<usize>, Option<DictionaryAttr>)>,
    header_words: Vec<u32>,
    spare_unit: Unit,
}

impl Scratch {
    pub(super) fn new(context: &Context) -> Self {
        let (values, blocks, headers, header_words, spare_unit) = Default::default();
        let state = OpState::new(context, OpKind::of::<ModuleOp>());
        Self { state, values, blocks, headers, header_words, spare_unit }
    }
}

/// A region that is being read. Its positions are in [`Scratch::values`] and [`Scratch::blocks`].
#[derive(Clone, Copy, Default)]
struct Frame {
    unit: u32,
    depth: usize,
    /// Where the value is that has the number 0.
    origin: usize,
    /// The values below this belong to other units.
    floor: usize,
    next_value: usize,
    first_block: usize,
}

pub(super) struct Reader<'r, 'a> {
    decoder: Decoder<'a>,
    ir: &'r mut Ir,
    scratch: &'r mut Scratch,
    frame: Frame,
    use_orders: UseOrders<'a>,
    /// How many more regions, blocks and values may be announced. Each needs a byte of its own.
    allowance: usize,
    /// Where functions are put to be read later. Without it they are read at once.
    deferred: Option<&'r mut Vec<(Op, Body)>>,
}

impl<'r, 'a> Reader<'r, 'a> {
    fn new(file: &'a File<'a>, bytes: Range<usize>, ir: &'r mut Ir, scratch: &'r mut Scratch) -> Self {
        scratch.values.clear();
        scratch.blocks.clear();
        let (allowance, decoder) = (bytes.len(), Decoder::new(file, file.cursor(bytes)));
        Self {
            decoder,
            ir,
            scratch,
            frame: Frame::default(),
            use_orders: UseOrders::default(),
            allowance,
            deferred: None,
        }
    }

    /// Reads the file's ops into `block`, all but the bodies of functions.
    pub(super) fn top_level(file: &'a File<'a>, ir: &mut Ir, block: Block) -> Result<Vec<(Op, Body)>> {
        let (mut scratch, mut deferred) = (Scratch::new(ir), Vec::new());
        let mut reader = Reader::new(file, file.ops.clone(), ir, &mut scratch);
        (reader.frame.unit, reader.deferred) = (block.0.unit(), Some(&mut deferred));
        reader.block(block)?;
        reader.decoder.cursor.finish("the ops")?;
        Ok(deferred)
    }

    /// Fills the regions of `function`, which are empty. After an error they are empty again.
    pub(super) fn body(
        file: &'a File<'a>,
        ir: &mut Ir,
        scratch: &mut Scratch,
        function: Op,
        body: &Body,
    ) -> Result<()> {
        let unit = ir.op_record(function).1.body;
        let is_fresh = ir.unit(unit).blocks.is_empty() && ir.unit(unit).ops.is_empty();
        if is_fresh {
            ir.unit_mut(unit).swap_tables(&mut scratch.spare_unit);
        }
        let mut reader = Reader::new(file, body.bytes.clone(), ir, scratch);
        reader.frame.depth = body.depth;
        let read = reader.regions(function, true).and_then(|()| reader.decoder.cursor.finish("the regions"));
        if read.is_err() {
            let blocks = function.regions(ir).flat_map(|region| region.blocks(ir));
            ir.destroy(unit, &[], &blocks.map(|block| block.0.index()).collect::<Vec<_>>());
        }
        ir.unit_mut(unit).compact_into(&mut scratch.spare_unit);
        ir.note_control_flow_edit();
        read
    }

    /// Reads a number of regions, blocks or values that the file has yet to give.
    fn announced(&mut self, count: u64) -> Result<usize> {
        if count > self.allowance as u64 {
            return Err(self
                .decoder
                .error(format_args!("the file is too short for {count} more regions, blocks or values")));
        }
        self.allowance -= count as usize;
        self.check_room(count as usize).map(|()| count as usize)
    }

    #[inline]
    fn check_room(&self, more: usize) -> Result<()> {
        let unit = self.ir.unit(self.frame.unit);
        let most = unit.ops.len().max(unit.values.len()).max(unit.blocks.len()).max(unit.regions.len());
        if most + more < MAX_PER_FUNCTION - (1 << 20) {
            return Ok(());
        }
        let limit = format_args!("the limit of {MAX_PER_FUNCTION} ops, values, blocks or regions");
        Err(self.decoder.error(format_args!("this function is too near {limit}")))
    }

    fn regions(&mut self, op: Op, is_isolated: bool) -> Result<()> {
        let (outer, values) = (self.frame, self.scratch.values.len());
        if outer.depth >= MAX_NESTING {
            return Err(self.decoder.too_deep(self.decoder.cursor.at));
        }
        for index in 0..op.region_count(self.ir) {
            let region = op.region_at(self.ir, index);
            self.frame = Frame {
                unit: region.0.unit(),
                depth: outer.depth + 1,
                origin: if is_isolated { values } else { outer.origin },
                floor: if region.0.unit() == outer.unit { outer.floor } else { values },
                next_value: values,
                first_block: self.scratch.blocks.len(),
            };
            self.region(region)?;
        }
        self.frame = outer;
        Ok(())
    }

    fn region(&mut self, region: Region) -> Result<()> {
        let block_count = self.decoder.number().and_then(|count| self.announced(count))?;
        if block_count == 0 {
            return Ok(());
        }
        let value_count = self.decoder.number().and_then(|count| self.announced(count))?;
        let (Frame { unit, next_value: first_value, first_block, .. }, orders) = (self.frame, self.use_orders.len());
        self.scratch.values.resize(first_value + value_count, None);
        for _ in 0..block_count {
            let unit = self.ir.unit_mut(unit);
            let block = unit.allocate_block();
            unit.link_block(block, region.0.index(), NONE);
            self.scratch.blocks.push(unit.block(block));
        }
        for index in first_block..first_block + block_count {
            self.block(self.scratch.blocks[index])?;
        }
        if self.frame.next_value < self.scratch.values.len() {
            return Err(self
                .decoder
                .error(format_args!("the region ends before all its {value_count} values are defined")));
        }
        self.scratch.values.truncate(first_value);
        self.scratch.blocks.truncate(first_block);
        self.use_orders.apply(orders, self.ir.unit_mut(unit))
    }

    fn block(&mut self, block: Block) -> Result<()> {
        let (op_count, has_arguments) = self.decoder.cursor.flagged()?;
        if has_arguments {
            self.arguments(block)?;
        }
        (0..op_count).try_for_each(|_| self.op(block))
    }

    fn arguments(&mut self, block: Block) -> Result<()> {
        let (version, count, first) = (self.decoder.file.version, self.decoder.cursor.count()?, self.frame.next_value);
        self.check_room(count)?;
        for _ in 0..count {
            let (ty, has_location) = match version {
                since::OPTIONAL_ARGUMENT_LOCATIONS.. => self.decoder.cursor.flagged()?,
                _ => (self.decoder.number()?, true),
            };
            let ty = self.decoder.type_at(ty)?;
            let location = if has_location { self.decoder.location()? } else { Location::UNKNOWN };
            let value = self.ir.unit_mut(self.frame.unit).add_argument(block.0.index(), ty, location);
            self.define(value as usize..value as usize + 1)?;
        }
        if version >= since::USE_ORDERS && self.decoder.boolean()? {
            let mark = self.use_orders.len();
            self.use_orders.read(&mut self.decoder.cursor, count)?;
            self.use_orders.bind(mark, &self.scratch.values[first..]);
        }
        Ok(())
    }

    /// Gives the region's next numbers to these values, which take over the uses of any stand-ins.
    #[inline]
    fn define(&mut self, values: Range<usize>) -> Result<()> {
        let unit = self.ir.unit_mut(self.frame.unit);
        for value in values {
            let Some(slot) = self.scratch.values.get_mut(self.frame.next_value) else {
                return Err(self.decoder.error("the region has more values than it announced"));
            };
            self.frame.next_value += 1;
            let Some(stand_in) = slot.replace(unit.value(value as u32)) else { continue };
            // The list moves whole, so that it keeps its order.
            let mut at = std::mem::replace(&mut unit.values[stand_in.0.index() as usize].first_use, NONE);
            unit.values[value].first_use = at;
            while let Some(record) = unit.uses.get_mut(at as usize) {
                (record.target, at) = (value as u32, record.next);
            }
            unit.free_values(stand_in.0.index(), 1);
        }
        Ok(())
    }

    #[inline]
    fn operand(&mut self) -> Result<Value> {
        let Frame { unit, origin, floor, .. } = self.frame;
        let at = origin + self.decoder.cursor.index(self.scratch.values.len() - origin, "value")?;
        match self.scratch.values[at] {
            _ if at < floor => {
                Err(self.decoder.error("this value is defined outside a region that is isolated from above"))
            }
            Some(value) => Ok(value),
            None => {
                self.check_room(1)?;
                let (ty, unit) = (NoneType::new(self.ir).into(), self.ir.unit_mut(unit));
                let stand_in = unit.allocate_values(&[ty], NONE, 0, false);
                Ok(*self.scratch.values[at].insert(unit.value(stand_in)))
            }
        }
    }

    /// Reads the op's attributes and properties into the state. Most ops repeat those of an earlier one.
    #[inline]
    fn header(&mut self, name: usize, parts: u8) -> Result<()> {
        let (decoder, Scratch { state, headers, header_words, .. }) = (&mut self.decoder, &mut *self.scratch);
        let file = decoder.file;
        let dictionary = (parts & has::ATTRIBUTES != 0).then(|| decoder.number()).transpose()?;
        let entry =
            (parts & has::PROPERTIES != 0).then(|| decoder.cursor.index(file.properties.len(), "entry of properties"));
        let (entry, name_entry) = (entry.transpose()?, &file.op_names[name]);
        let (words, attributes) = match headers.entry((name, entry, dictionary)) {
            hashbrown::hash_map::Entry::Occupied(known) => known.into_mut(),
            hashbrown::hash_map::Entry::Vacant(vacant) => {
                let dictionary =
                    dictionary.map(|index| decoder.attribute_at(index).and_then(|found| decoder.cast(found)));
                let start = header_words.len();
                header_words.resize(start + name_entry.kind.info(file.context()).definition.word_count(), 0);
                let attributes =
                    decoder.properties(name_entry, entry, dictionary.transpose()?, &mut header_words[start..])?;
                vacant.insert((start..header_words.len(), attributes))
            }
        };
        state.words.clear();
        state.words.extend_from_slice(&header_words[words.clone()]);
        (state.kind, state.attributes) = (name_entry.kind, *attributes);
        Ok(())
    }

    /// The length of a list that the op has only if `part` is among its `parts`.
    #[inline]
    fn length(&mut self, parts: u8, part: u8) -> Result<usize> {
        if parts & part == 0 { Ok(0) } else { self.decoder.cursor.count() }
    }

    #[inline]
    fn lists(&mut self, parts: u8) -> Result<()> {
        let state = &mut self.scratch.state;
        state.result_types.clear();
        state.operands.clear();
        state.successors.clear();
        for _ in 0..self.length(parts, has::RESULTS)? {
            self.scratch.state.result_types.push(self.decoder.ty()?);
        }
        for _ in 0..self.length(parts, has::OPERANDS)? {
            let operand = self.operand()?;
            self.scratch.state.operands.push(operand);
        }
        for _ in 0..self.length(parts, has::SUCCESSORS)? {
            let blocks = &self.scratch.blocks[self.frame.first_block..];
            self.scratch.state.successors.push(blocks[self.decoder.cursor.index(blocks.len(), "block")?]);
        }
        Ok(())
    }

    fn op(&mut self, block: Block) -> Result<()> {
        let file = self.decoder.file;
        let (name, parts) = (self.decoder.cursor.index(file.op_names.len(), "op name")?, self.decoder.cursor.byte()?);
        if parts & has::UNDEFINED != 0 {
            return Err(self.decoder.error("this op has a part of an unknown kind"));
        }
        let location = self.decoder.location()?;
        self.header(name, parts)?;
        self.lists(parts)?;
        let (result_count, mark) = (self.scratch.state.result_types.len(), self.use_orders.len());
        if parts & has::USE_ORDERS != 0 {
            self.use_orders.read(&mut self.decoder.cursor, result_count)?;
        }
        let (mut region_count, mut is_isolated, mut owns_unit) = (0, false, false);
        if parts & has::REGIONS != 0 {
            let (count, flag) = self.decoder.cursor.flagged()?;
            (region_count, is_isolated) = (self.announced(count)?, flag);
            owns_unit = region_count > 0 && self.scratch.state.kind.info(self.ir).owns_unit();
            if owns_unit && file.body_count.fetch_add(1, Ordering::Relaxed) >= MAX_FUNCTIONS {
                return Err(self.decoder.error(format_args!("this is past the limit of {MAX_FUNCTIONS} functions")));
            }
        }
        self.check_room(result_count)?;
        self.scratch.state.region_count = region_count as u32;
        let op = self.ir.create_op(self.frame.unit, &self.scratch.state, location, &[]);
        let (context, unit) = self.ir.split_mut(self.frame.unit);
        unit.link_op(context, op.0.index(), block.0.index(), NONE);
        let (results, first) = (unit.ops[op.0.index() as usize].result_values(), self.frame.next_value);
        self.define(results)?;
        self.use_orders.bind(mark, &self.scratch.values[first..]);
        if region_count == 0 { Ok(()) } else { with_stack(|| self.nested(op, is_isolated, owns_unit)) }
    }

    fn nested(&mut self, op: Op, is_isolated: bool, owns_unit: bool) -> Result<()> {
        if !is_isolated || self.decoder.file.version < since::BODY_SECTIONS {
            return self.regions(op, is_isolated);
        }
        let contents = self.decoder.cursor.section(section::OPS)?;
        if let Some(deferred) = self.deferred.as_mut().filter(|_| owns_unit && op.0.unit() == self.ir.home_unit()) {
            deferred.push((op, Body { bytes: contents.range(), depth: self.frame.depth }));
            return Ok(());
        }
        let outer = std::mem::replace(&mut self.decoder.cursor, contents);
        self.regions(op, true)?;
        std::mem::replace(&mut self.decoder.cursor, outer).finish("the regions")
    }
}
