//! Making and freeing the records of ops.

use super::unit::{NONE, OpRecord, Unit};
use super::{Block, Ir, Location, Op, OpState, Region, Value};
use crate::builtin::DictionaryAttr;
use crate::context::OpInfo;
use crate::traits::flag;
use crate::{Attribute, Context, OpKind, Type};

/// From one live generation of a slot to the next. The even one between them means that it is free.
const GENERATION_STEP: u16 = 2;

#[cold]
#[track_caller]
pub(crate) fn crosses_isolation(noun: &str) -> ! {
    panic!("this {noun} belongs to another function; use `Rewriter::transfer` or `Rewriter::clone_op` to cross over")
}

impl Ir {
    /// The index of a live value of `unit`.
    #[inline]
    #[track_caller]
    pub(crate) fn value_in(&self, unit: u32, value: Value) -> u32 {
        self.value_record(value);
        if value.0.unit() == unit { value.0.index() } else { crosses_isolation("value") }
    }

    /// The index of a live block of `unit`.
    #[inline]
    #[track_caller]
    pub(crate) fn block_in(&self, unit: u32, block: Block) -> u32 {
        self.block_record(block);
        if block.0.unit() == unit { block.0.index() } else { crosses_isolation("block") }
    }

    /// Panics unless all that a new op holds is of this context, and all that it uses is live and in `home`. Returns
    /// what is known of its kind.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub(crate) fn check_new_op(&self, home: &Unit, op: &NewOp<'_, Value, Block>) -> &OpInfo {
        let info = op.kind.info(self);
        for &word in op.words.iter().take(info.definition.properties.len()) {
            if let Some(property) = Attribute::from_word(word) {
                self.interner.check(property.0);
            }
        }
        for ty in op.result_types {
            self.interner.check(ty.0);
        }
        if let Some(attributes) = op.attributes {
            self.interner.check(Attribute::from(attributes).0);
        }
        if let Some(name) = op.kind.interned_name() {
            self.interner.check(name.0);
        }
        for &operand in op.operands {
            let record = home.values.get(operand.0.index() as usize).filter(|_| operand.0.unit() == home.id);
            if record.is_none_or(|record| record.generation != operand.0.generation()) {
                self.refuse_value(operand);
            }
        }
        for &successor in op.successors {
            self.block_in(home.id, successor);
        }
        info
    }

    #[cold]
    #[track_caller]
    fn refuse_value(&self, value: Value) -> ! {
        self.value_record(value);
        crosses_isolation("value")
    }

    /// Makes a detached op in the unit `home`. Its first regions are `regions`, which have no owner yet.
    #[track_caller]
    pub(crate) fn create_op(&mut self, home: u32, state: &OpState, location: Location, regions: &[Region]) -> Op {
        let region_count = state.region_count.max(regions.len() as u32);
        let mut new = NewOp { region_count, ..NewOp::of(state, location) };
        let info = self.check_new_op(self.unit(home), &new);
        let mut filled;
        if info.lacks_defaults(new.words) {
            filled = state.words.clone();
            info.fill_defaults(self, &mut filled);
            new.words = &filled;
        }
        let (may_hold_symbols, owns_unit) = (info.has(flag::SYMBOL_TABLE | flag::UNREGISTERED), info.owns_unit());
        let unit = self.unit_mut(home);
        let index = unit.add_op(&new);
        let op = unit.op(index);
        if region_count > 0 {
            unit.has_symbol_tables |= may_hold_symbols;
            let body = match regions.first() {
                Some(region) => region.0.unit(),
                None if owns_unit => self.create_unit(),
                None => home,
            };
            self.give_regions(op, body, regions);
        }
        op
    }

    /// Fills the op's region words with `regions`, then with new regions, all of the unit `body`.
    pub(crate) fn give_regions(&mut self, op: Op, body: u32, regions: &[Region]) {
        let (home, index) = (op.0.unit(), op.0.index());
        if body != home {
            self.give_body(op, body);
        }
        for (at, word) in self.unit(home).ops[index as usize].region_words().enumerate() {
            let unit = self.unit_mut(body);
            let region = regions.get(at).map_or_else(|| unit.allocate_region(), |region| region.0.index());
            unit.regions[region as usize].owner = if body == home { index } else { NONE };
            self.unit_mut(home).words[word] = region;
        }
    }

    pub(crate) fn give_body(&mut self, op: Op, body: u32) {
        self.unit_mut(body).owner = Some(op);
        let home = self.unit_mut(op.0.unit());
        home.ops[op.0.index() as usize].body = body;
        home.has_nested_units = true;
    }

    /// Frees ops and blocks of one unit with all that is inside them. They may use each other.
    #[track_caller]
    pub(crate) fn destroy(&mut self, home: u32, ops: &[u32], blocks: &[u32]) {
        let (context, unit) = self.split_mut(home);
        ops.iter().for_each(|&op| unit.unlink_op(context, op));
        if let ([op], []) = (ops, blocks)
            && unit.ops[*op as usize].region_count == 0
        {
            unit.unlink_all_uses(*op);
            return unit.free_op(*op);
        }
        blocks.iter().for_each(|&block| unit.unlink_block(block));
        let (mut ops, mut blocks) = (ops.to_vec(), blocks.to_vec());
        let mut bodies = unit.gather_nested(&mut ops, &mut blocks);
        ops.iter().for_each(|&op| unit.unlink_all_uses(op));
        for op in ops {
            unit.free_op(op);
        }
        for block in blocks {
            unit.free_block(block);
        }
        while let Some(body) = bodies.pop() {
            bodies.extend(self.remove_unit(body).nested_units());
        }
    }
}

/// A value or block of the unit at hand: its handle, which has been checked, or its index.
pub(crate) trait Target: Copy {
    fn index(self) -> u32;
}

impl Target for u32 {
    #[inline]
    fn index(self) -> u32 {
        self
    }
}

impl Target for Value {
    #[inline]
    fn index(self) -> u32 {
        self.0.index()
    }
}

impl Target for Block {
    #[inline]
    fn index(self) -> u32 {
        self.0.index()
    }
}

/// The parts of an op.
pub(crate) struct NewOp<'a, V, B> {
    pub(crate) kind: OpKind,
    pub(crate) location: Location,
    pub(crate) attributes: Option<DictionaryAttr>,
    pub(crate) words: &'a [u32],
    pub(crate) result_types: &'a [Type],
    pub(crate) operands: &'a [V],
    pub(crate) successors: &'a [B],
    pub(crate) region_count: u32,
}

impl<'a> NewOp<'a, Value, Block> {
    #[inline]
    pub(crate) fn of(state: &'a OpState, location: Location) -> Self {
        let OpState { kind, attributes, ref words, ref result_types, ref operands, ref successors, region_count } =
            *state;
        Self { kind, location, attributes, words, result_types, operands, successors, region_count }
    }
}

impl Unit {
    /// Stores a detached op. Its regions are yet to be given.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn add_op(&mut self, op: &NewOp<'_, impl Target, impl Target>) -> u32 {
        let index = self.free.ops.last().copied().unwrap_or(self.ops.len() as u32);
        let shared = if op.region_count == 0 { self.share_words(op.words) } else { None };
        let words = shared.unwrap_or_else(|| {
            let start = self.allocate_words(op.words.len() as u32 + op.region_count);
            self.write_words(start, op.words);
            start
        });
        let results = self.allocate_values(op.result_types, index, 0, false);
        let uses = self.allocate_uses((op.operands.len() + op.successors.len()) as u32, index);
        self.link_targets(uses, op);
        self.allocate_op(OpRecord {
            location: op.location,
            order: 0,
            kind: op.kind,
            block: NONE,
            previous: NONE,
            next: NONE,
            uses,
            operand_count: op.operands.len() as u32,
            successor_count: op.successors.len() as u32,
            results,
            result_count: op.result_types.len() as u32,
            words,
            region_count: op.region_count,
            body: NONE,
            attributes: op.attributes,
            word_count: op.words.len() as u8,
            shares_words: shared.is_some(),
            generation: 0,
        })
    }

    #[inline]
    fn write_words(&mut self, start: u32, words: &[u32]) {
        // Most ops have at most one, and copying a slice takes a call.
        match *words {
            [] => {}
            [only] => self.words[start as usize] = only,
            _ => self.words[start as usize..][..words.len()].copy_from_slice(words),
        }
    }

    /// Points the uses from `first` on at the op's operands, and then at its successors.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn link_targets(&mut self, first: u32, op: &NewOp<'_, impl Target, impl Target>) {
        for (at, operand) in (first as usize..).zip(op.operands) {
            self.link_use::<false>(at, operand.index());
        }
        for (at, successor) in (first as usize + op.operands.len()..).zip(op.successors) {
            self.link_use::<true>(at, successor.index());
        }
    }

    /// Puts a new op in the records of an old one, which has as many results. Neither has regions.
    ///
    /// The op and its results move on to their next generation, so their old handles are stale, as after an erasure.
    /// But a use names its value by index alone, so the new results have all the old ones' uses with none being visited.
    #[inline]
    pub(crate) fn overwrite_op(&mut self, context: &Context, index: u32, new: &NewOp<'_, Value, Block>) {
        self.unindex_symbol(context, index);
        let old = &self.ops[index as usize];
        let (mut uses, operand_count, successor_count) = (old.uses, old.operand_count, old.successor_count);
        let (mut words, word_count, shares_words) = (old.words, u32::from(old.word_count), old.shares_words);
        for (result, &ty) in self.values[old.result_values()].iter_mut().zip(new.result_types) {
            result.ty = ty;
            result.generation = result.generation.wrapping_add(GENERATION_STEP);
        }

        if new.operands.len() as u32 == operand_count && new.successors.is_empty() && successor_count == 0 {
            // The new op mostly has the old one's operands, whose uses can then stay as they are.
            for (at, operand) in (uses as usize..).zip(new.operands) {
                if self.uses[at].target != operand.0.index() {
                    self.retarget_use::<false>(at, operand.0.index());
                }
            }
        } else {
            self.unlink_all_uses(index);
            self.free.uses.give(&mut self.uses, uses, operand_count + successor_count);
            uses = self.allocate_uses((new.operands.len() + new.successors.len()) as u32, index);
            self.link_targets(uses, new);
        }
        if shares_words || new.words.len() as u32 != word_count {
            if !shares_words {
                self.free.words.give(&mut self.words, words, word_count);
            }
            words = self.allocate_words(new.words.len() as u32);
        }
        self.write_words(words, new.words);

        let record = &mut self.ops[index as usize];
        *record = OpRecord {
            kind: new.kind,
            attributes: new.attributes,
            uses,
            operand_count: new.operands.len() as u32,
            successor_count: new.successors.len() as u32,
            words,
            word_count: new.words.len() as u8,
            shares_words: false,
            generation: record.generation.wrapping_add(GENERATION_STEP),
            ..*record
        };
        self.index_symbol(context, index);
    }

    /// Extends both lists with all that is nested in them, and returns the bodies that are stored elsewhere.
    pub(super) fn gather_nested(&self, ops: &mut Vec<u32>, blocks: &mut Vec<u32>) -> Vec<u32> {
        let (mut bodies, mut next_op, mut next_block) = (Vec::new(), 0, 0);
        loop {
            if let Some(&op) = ops.get(next_op) {
                next_op += 1;
                let record = &self.ops[op as usize];
                if record.body != NONE {
                    bodies.push(record.body);
                } else {
                    blocks.extend(self.words[record.region_words()].iter().flat_map(|&region| self.blocks_of(region)));
                }
            } else if let Some(&block) = blocks.get(next_block) {
                next_block += 1;
                ops.extend(self.ops_of(block));
            } else {
                return bodies;
            }
        }
    }

    #[track_caller]
    fn free_op(&mut self, op: u32) {
        let record = self.ops[op as usize].clone();
        assert!(record.generation & 1 == 1, "an op is listed twice among those to erase");
        self.free_values(record.results, record.result_count);
        if record.body == NONE {
            for word in record.region_words() {
                let region = &mut self.regions[self.words[word] as usize];
                region.generation = region.generation.wrapping_add(1);
                self.free.regions.push(self.words[word]);
            }
        }
        self.free.uses.give(&mut self.uses, record.uses, record.operand_count + record.successor_count);
        if !record.shares_words {
            self.free.words.give(&mut self.words, record.words, u32::from(record.word_count) + record.region_count);
        }
        self.ops[op as usize].generation = record.generation.wrapping_add(1);
        if self.free.ops.capacity() == 0 {
            self.free.ops.reserve(self.ops.len().min(1 << 10) / 2);
        }
        self.free.ops.push(op);
    }

    #[track_caller]
    fn free_block(&mut self, block: u32) {
        let record = &mut self.blocks[block as usize];
        assert!(record.generation & 1 == 1, "a block is listed twice among those to erase");
        assert!(record.first_use == NONE, "a block was erased while a branch still led to it");
        record.generation = record.generation.wrapping_add(1);
        record.symbols.take();
        for (value, _) in std::mem::take(&mut record.arguments) {
            self.free_values(value, 1);
        }
        self.free.blocks.push(block);
    }

    /// Gives an op new operands, as many as there may be.
    pub(crate) fn set_operands(&mut self, op: u32, values: &[u32]) {
        let record = self.ops[op as usize].clone();
        if values.len() == record.operand_count as usize {
            for (at, &value) in record.operand_uses().zip(values) {
                if self.uses[at].target != value {
                    self.retarget_use::<false>(at, value);
                }
            }
            return;
        }
        let successors: smallvec::SmallVec<[u32; 4]> = record.successor_uses().map(|at| self.uses[at].target).collect();
        self.unlink_all_uses(op);
        self.free.uses.give(&mut self.uses, record.uses, record.operand_count + record.successor_count);
        let uses = self.allocate_uses(values.len() as u32 + record.successor_count, op);
        let record = &mut self.ops[op as usize];
        (record.uses, record.operand_count) = (uses, values.len() as u32);
        for (at, &value) in (uses as usize..).zip(values) {
            self.link_use::<false>(at, value);
        }
        for (at, block) in (uses as usize + values.len()..).zip(successors) {
            self.link_use::<true>(at, block);
        }
    }
}
