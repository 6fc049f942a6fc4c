//! The flat storage of one function body: records that link to each other by index.

use std::ops::Range;
use std::sync::OnceLock;

use super::free::{FreeLists, FreeRuns, Linked};
use super::handle::{Handle, MAX_INDEX};
use super::symbol_index::SymbolIndex;
use super::{Block, Location, Op, Region, Value};
use crate::builtin::DictionaryAttr;
use crate::{OpKind, Type};

/// No record.
pub(crate) const NONE: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct OpRecord {
    pub(crate) location: Location,
    /// Rises along a block, with gaps.
    pub(crate) order: u64,
    pub(crate) kind: OpKind,
    pub(crate) block: u32,
    pub(crate) previous: u32,
    pub(crate) next: u32,
    /// The first of the op's uses: its operands, then its successors.
    pub(crate) uses: u32,
    pub(crate) operand_count: u32,
    pub(crate) successor_count: u32,
    pub(crate) results: u32,
    pub(crate) result_count: u32,
    /// The first of the op's words: properties and segment sizes, then the indices of its regions.
    pub(crate) words: u32,
    pub(crate) region_count: u32,
    /// The unit that holds the regions, if it is not this one.
    pub(crate) body: u32,
    pub(crate) attributes: Option<DictionaryAttr>,
    pub(crate) word_count: u8,
    /// Whether other ops may have the same words, which are then neither changed nor freed.
    pub(crate) shares_words: bool,
    pub(crate) generation: u16,
}

#[derive(Clone, Copy)]
pub(crate) struct ValueRecord {
    pub(crate) ty: Type,
    pub(crate) first_use: u32,
    /// An op, or a block if `is_argument`. [`NONE`] for the parser's stand-in for a value it has yet to see.
    pub(crate) owner: u32,
    pub(crate) position: u32,
    pub(crate) generation: u16,
    pub(crate) is_argument: bool,
}

/// One operand or successor, in a doubly linked list of all the uses of its value or block.
#[derive(Clone, Copy)]
pub(crate) struct UseRecord {
    pub(crate) target: u32,
    pub(crate) owner: u32,
    pub(crate) previous: u32,
    pub(crate) next: u32,
}

#[derive(Clone)]
pub(crate) struct BlockRecord {
    pub(crate) arguments: Vec<(u32, Location)>,
    pub(crate) symbols: OnceLock<Box<SymbolIndex>>,
    pub(crate) region: u32,
    pub(crate) previous: u32,
    pub(crate) next: u32,
    pub(crate) first: u32,
    pub(crate) last: u32,
    pub(crate) first_use: u32,
    pub(crate) generation: u16,
}

#[derive(Clone, Copy)]
pub(crate) struct RegionRecord {
    /// An op of this unit, or [`NONE`] for the unit's own owner.
    pub(crate) owner: u32,
    pub(crate) first: u32,
    pub(crate) last: u32,
    pub(crate) generation: u16,
}

const _: () = assert!(size_of::<OpRecord>() == 72 && size_of::<ValueRecord>() == 20 && size_of::<UseRecord>() == 16);

impl OpRecord {
    #[inline]
    pub(crate) fn shapes_control_flow(&self) -> bool {
        self.successor_count > 0 || self.region_count > 0
    }

    #[inline]
    pub(crate) fn operand_uses(&self) -> Range<usize> {
        self.uses as usize..(self.uses + self.operand_count) as usize
    }

    #[inline]
    pub(crate) fn successor_uses(&self) -> Range<usize> {
        let start = self.operand_uses().end;
        start..start + self.successor_count as usize
    }

    #[inline]
    pub(crate) fn result_values(&self) -> Range<usize> {
        self.results as usize..(self.results + self.result_count) as usize
    }

    #[inline]
    pub(crate) fn property_words(&self) -> Range<usize> {
        self.words as usize..self.words as usize + self.word_count as usize
    }

    #[inline]
    pub(crate) fn region_words(&self) -> Range<usize> {
        let start = self.property_words().end;
        start..start + self.region_count as usize
    }
}

#[derive(Clone, Default)]
pub(crate) struct Unit {
    pub(crate) id: u32,
    /// The generation of a slot's first use. It differs between units, which catches most foreign handles.
    pub(crate) first_generation: u16,
    pub(crate) owner: Option<Op>,
    /// False if no op here ever had a body of its own.
    pub(crate) has_nested_units: bool,
    /// False if no op here ever held symbols, or was unknown and so might have.
    pub(crate) has_symbol_tables: bool,
    pub(crate) ops: Vec<OpRecord>,
    pub(crate) values: Vec<ValueRecord>,
    pub(crate) uses: Vec<UseRecord>,
    pub(crate) words: Vec<u32>,
    pub(crate) blocks: Vec<BlockRecord>,
    pub(crate) regions: Vec<RegionRecord>,
    pub(crate) free: FreeLists,
    /// Runs of words that more ops can share, by a hash of them. There are some only while a body is being read.
    shareable: Option<Box<[Range<u32>; SHAREABLE_RUNS]>>,
}

const SHAREABLE_RUNS: usize = 64;

/// Stores a record in a freed slot, with that slot's next generation, or else at the end.
macro_rules! allocate {
    ($unit:ident . $table:ident, $record:expr) => {{
        let mut record = $record;
        match $unit.free.$table.pop() {
            Some(index) => {
                record.generation = $unit.$table[index as usize].generation.wrapping_add(1);
                $unit.$table[index as usize] = record;
                index
            }
            None => {
                record.generation = $unit.first_generation;
                $unit.$table.push(record);
                checked_index($unit.$table.len()) - 1
            }
        }
    }};
}

#[inline]
fn checked_index(length: usize) -> u32 {
    assert!(length <= MAX_INDEX, "a function holds at most 2^26 ops, values, blocks or regions");
    length as u32
}

#[inline]
fn allocate_run<T: Copy + Linked>(table: &mut Vec<T>, free: &mut FreeRuns, length: u32, blank: T) -> u32 {
    free.take(table, length).unwrap_or_else(|| {
        let start = table.len();
        assert!(start + (length as usize) < NONE as usize, "a function holds at most 2^32 operands or properties");
        table.extend((0..length).map(|_| blank));
        start as u32
    })
}

impl Unit {
    pub(crate) fn new(first_generation: u16) -> Self {
        Self { first_generation, ..Self::default() }
    }

    #[inline]
    pub(crate) fn op(&self, index: u32) -> Op {
        Op(Handle::new(self.id, index, self.ops[index as usize].generation))
    }

    #[inline]
    pub(crate) fn value(&self, index: u32) -> Value {
        Value(Handle::new(self.id, index, self.values[index as usize].generation))
    }

    #[inline]
    pub(crate) fn block(&self, index: u32) -> Block {
        Block(Handle::new(self.id, index, self.blocks[index as usize].generation))
    }

    #[inline]
    pub(crate) fn region(&self, index: u32) -> Region {
        Region(Handle::new(self.id, index, self.regions[index as usize].generation))
    }

    #[inline]
    pub(crate) fn op_if_any(&self, index: u32) -> Option<Op> {
        (index != NONE).then(|| self.op(index))
    }

    #[inline]
    pub(crate) fn block_if_any(&self, index: u32) -> Option<Block> {
        (index != NONE).then(|| self.block(index))
    }

    #[inline]
    pub(crate) fn allocate_op(&mut self, record: OpRecord) -> u32 {
        allocate!(self.ops, record)
    }

    pub(crate) fn allocate_block(&mut self) -> u32 {
        let (arguments, symbols) = (Vec::new(), OnceLock::new());
        let [region, previous, next, first, last, first_use] = [NONE; 6];
        allocate!(
            self.blocks,
            BlockRecord { arguments, symbols, region, previous, next, first, last, first_use, generation: 0 }
        )
    }

    pub(crate) fn allocate_region(&mut self) -> u32 {
        allocate!(self.regions, RegionRecord { owner: NONE, first: NONE, last: NONE, generation: 0 })
    }

    /// Makes a run of values, numbered from `position`.
    #[inline]
    pub(crate) fn allocate_values(&mut self, types: &[Type], owner: u32, position: u32, is_argument: bool) -> u32 {
        let Some(&ty) = types.first() else { return 0 };
        let generation = self.first_generation.wrapping_sub(1);
        let blank = ValueRecord { ty, first_use: NONE, owner, position, generation, is_argument };
        let start = allocate_run(&mut self.values, &mut self.free.values, types.len() as u32, blank);
        checked_index(self.values.len());
        for ((record, &ty), position) in self.values[start as usize..].iter_mut().zip(types).zip(position..) {
            *record = ValueRecord { ty, position, generation: record.generation.wrapping_add(1), ..blank };
        }
        start
    }

    #[inline]
    #[track_caller]
    pub(crate) fn free_values(&mut self, start: u32, length: u32) {
        for record in &mut self.values[start as usize..(start + length) as usize] {
            assert!(record.first_use == NONE, "a value was erased while it still had uses");
            record.generation = record.generation.wrapping_add(1);
        }
        self.free.values.give(&mut self.values, start, length);
    }

    /// Makes a run of uses that point at nothing yet.
    #[inline]
    pub(crate) fn allocate_uses(&mut self, length: u32, owner: u32) -> u32 {
        let blank = UseRecord { target: NONE, owner, previous: NONE, next: NONE };
        let start = allocate_run(&mut self.uses, &mut self.free.uses, length, blank);
        self.uses[start as usize..(start + length) as usize].fill(blank);
        start
    }

    #[inline]
    pub(crate) fn allocate_words(&mut self, length: u32) -> u32 {
        allocate_run(&mut self.words, &mut self.free.words, length, 0)
    }

    /// Finds or makes a run with these words that several ops may have, if the body is being read.
    #[inline]
    pub(crate) fn share_words(&mut self, words: &[u32]) -> Option<u32> {
        let hash = words.iter().fold(0u32, |sum, &word| sum.wrapping_add(word)) as usize + words.len();
        let run = &mut self.shareable.as_mut()?[hash % SHAREABLE_RUNS];
        if self.words[run.start as usize..run.end as usize] != *words {
            *run = u32::try_from(self.words.len()).ok()?..u32::try_from(self.words.len() + words.len()).ok()?;
            self.words.extend_from_slice(words);
        }
        Some(run.start)
    }

    /// The op's properties and segment sizes, to change.
    pub(crate) fn own_words(&mut self, op: u32) -> &mut [u32] {
        let (old, is_shared) = (self.ops[op as usize].property_words(), self.ops[op as usize].shares_words);
        if is_shared {
            let start = self.allocate_words(old.len() as u32);
            self.words.copy_within(old, start as usize);
            (self.ops[op as usize].words, self.ops[op as usize].shares_words) = (start, false);
        }
        &mut self.words[self.ops[op as usize].property_words()]
    }

    #[inline]
    fn use_list<const BLOCK: bool>(&mut self, target: u32) -> &mut u32 {
        if BLOCK { &mut self.blocks[target as usize].first_use } else { &mut self.values[target as usize].first_use }
    }

    /// Points an unlinked use at a value or a block. Lists are newest first, as in MLIR.
    #[inline]
    pub(crate) fn link_use<const BLOCK: bool>(&mut self, index: usize, target: u32) {
        let next = std::mem::replace(self.use_list::<BLOCK>(target), index as u32);
        let record = &mut self.uses[index];
        (record.target, record.previous, record.next) = (target, NONE, next);
        if let Some(next) = self.uses.get_mut(next as usize) {
            next.previous = index as u32;
        }
    }

    #[inline]
    pub(crate) fn unlink_use<const BLOCK: bool>(&mut self, index: usize) {
        let UseRecord { target, previous, next, .. } = self.uses[index];
        if target == NONE {
            return;
        }
        self.uses[index].target = NONE;
        match self.uses.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => *self.use_list::<BLOCK>(target) = next,
        }
        if let Some(next) = self.uses.get_mut(next as usize) {
            next.previous = previous;
        }
    }

    #[inline]
    pub(crate) fn retarget_use<const BLOCK: bool>(&mut self, index: usize, target: u32) {
        self.unlink_use::<BLOCK>(index);
        self.link_use::<BLOCK>(index, target);
    }

    #[inline]
    pub(crate) fn unlink_all_uses(&mut self, op: u32) {
        let record = &self.ops[op as usize];
        let (operands, successors) = (record.operand_uses(), record.successor_uses());
        operands.for_each(|index| self.unlink_use::<false>(index));
        successors.for_each(|index| self.unlink_use::<true>(index));
    }

    /// How many records its four main tables hold.
    pub(crate) fn table_lengths(&self) -> [usize; 4] {
        [self.ops.len(), self.values.len(), self.uses.len(), self.words.len()]
    }

    pub(crate) fn reserve(&mut self, [ops, values, uses, words]: [usize; 4]) {
        self.ops.reserve_exact(ops);
        self.values.reserve_exact(values);
        self.uses.reserve_exact(uses);
        self.words.reserve_exact(words);
    }

    pub(crate) fn add_argument(&mut self, block: u32, ty: Type, location: Location) -> u32 {
        let position = self.blocks[block as usize].arguments.len() as u32;
        let value = self.allocate_values(&[ty], block, position, true);
        self.blocks[block as usize].arguments.push((value, location));
        value
    }

    /// Trades the tables, which must be empty, with spare ones that have room.
    pub(crate) fn swap_tables(&mut self, spare: &mut Unit) {
        std::mem::swap(&mut self.ops, &mut spare.ops);
        std::mem::swap(&mut self.values, &mut spare.values);
        std::mem::swap(&mut self.uses, &mut spare.uses);
        std::mem::swap(&mut self.words, &mut spare.words);
        std::mem::swap(&mut self.blocks, &mut spare.blocks);
        self.shareable = Some(Box::new([const { 0..0 }; SHAREABLE_RUNS]));
    }

    /// Moves the records to tables of about their size, and leaves the roomy ones, emptied, in `spare`.
    pub(crate) fn compact_into(&mut self, spare: &mut Unit) {
        fn compact<T>(table: &mut Vec<T>, spare: &mut Vec<T>, slack: usize) {
            // Copying a very large table would double the peak of memory.
            if table.len() > 1 << 16 {
                return table.shrink_to_fit();
            }
            let mut exact = Vec::with_capacity(table.len() + slack);
            exact.append(table);
            *spare = std::mem::replace(table, exact);
        }
        self.shareable = None;
        // Passes add a few arguments and operands before they free any, which would copy the whole table.
        let slack = self.ops.len() / 16 + self.blocks.len() / 4;
        compact(&mut self.ops, &mut spare.ops, 0);
        compact(&mut self.values, &mut spare.values, slack / 2);
        compact(&mut self.uses, &mut spare.uses, slack);
        compact(&mut self.words, &mut spare.words, 3 * slack);
        compact(&mut self.blocks, &mut spare.blocks, 0);
    }
}
