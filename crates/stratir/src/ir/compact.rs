//! Packing the records of a function that has shrunk.
//!
//! Erasing leaves gaps in the tables, and new ops land in those in no order. Once the tables outgrow the processor's
//! cache, a walk then waits for memory at each op, and takes ten times as long as one over records that lie in order.

use std::sync::OnceLock;

use super::free::FreeLists;
use super::unit::{BlockRecord, NONE, OpRecord, Unit, UseRecord, ValueRecord};
use super::{Ir, Op};

/// The tables of a smaller function stay in the cache anyway.
const FEWEST_OPS: usize = 1 << 12;
/// Packing waits until one record in this many is free, so the erasures have paid for it.
const RECORDS_PER_GAP: usize = 5;
/// Takes the generations of moved records far from all that their slots have had. It is even, so they stay odd.
const GENERATION_LEAP: u16 = 0x9e36;

impl Ir {
    /// Packs the body of `function`, if it is large and has many gaps.
    ///
    /// Handles then act as if each op, value and block that moved had been replaced by a copy. The regions keep theirs.
    pub(crate) fn compact_if_sparse(&mut self, function: Op) {
        let body = self.op_record(function).1.body;
        let is_sparse =
            |unit: &Unit| unit.ops.len() >= FEWEST_OPS && unit.free.ops.len() * RECORDS_PER_GAP >= unit.ops.len();
        if body != NONE && is_sparse(self.unit(body)) {
            self.compact(function, body);
        }
    }

    fn compact(&mut self, function: Op, body: u32) {
        let unit = self.unit(body);
        let mut blocks = function.regions(self).flat_map(|region| unit.blocks_of(region.0.index())).collect();
        let mut ops = Vec::new();
        let nested_bodies = unit.gather_nested(&mut ops, &mut blocks);
        // A nested body names its owner, and someone holds the handle of whatever is detached.
        let is_all = ops.len() + unit.free.ops.len() == unit.ops.len()
            && blocks.len() + unit.free.blocks.len() == unit.blocks.len();
        if nested_bodies.is_empty() && is_all {
            self.unit_mut(body).keep_in_order(&ops, &blocks);
            self.note_control_flow_edit();
        }
    }
}

/// Where the records of one table go.
struct Moves {
    /// By old index.
    new: Vec<u32>,
    /// By new index.
    old: Vec<u32>,
}

impl Moves {
    fn new(length: usize, kept: impl IntoIterator<Item = u32>) -> Self {
        let (mut new, old) = (vec![NONE; length], Vec::from_iter(kept));
        for (index, &old) in (0..).zip(&old) {
            new[old as usize] = index;
        }
        Self { new, old }
    }

    /// The new index, or [`NONE`] for that.
    #[inline]
    fn of(&self, old: u32) -> u32 {
        self.new.get(old as usize).copied().unwrap_or(NONE)
    }

    /// The new start of a run of `length` records.
    #[inline]
    fn of_run(&self, start: u32, length: u32) -> u32 {
        if length == 0 { 0 } else { self.of(start) }
    }

    /// The old index of each record in its new order, with whether it stays there.
    fn each(&self) -> impl Iterator<Item = (usize, bool)> {
        self.old.iter().enumerate().map(|(new, &old)| (old as usize, old as usize == new))
    }
}

impl Unit {
    /// Stores these ops and blocks, which are all that live, in this order and with no gaps.
    fn keep_in_order(&mut self, ops: &[u32], blocks: &[u32]) {
        let indices = |range: std::ops::Range<usize>| range.start as u32..range.end as u32;
        let values_of = |&block: &u32| {
            let arguments = self.blocks[block as usize].arguments.iter().map(|argument| argument.0);
            arguments.chain(self.ops_of(block).flat_map(|op| indices(self.ops[op as usize].result_values())))
        };
        let uses_of = |&op: &u32| self.ops[op as usize].uses..self.ops[op as usize].successor_uses().end as u32;
        let values = Moves::new(self.values.len(), blocks.iter().flat_map(values_of));
        let uses = Moves::new(self.uses.len(), ops.iter().flat_map(uses_of));
        let ops = Moves::new(self.ops.len(), ops.iter().copied());
        let blocks = Moves::new(self.blocks.len(), blocks.iter().copied());
        let fresh = self.first_generation.wrapping_add(GENERATION_LEAP);
        let generation = |old: u16, stays: bool| if stays { old } else { fresh };

        // Each table is replaced in turn, so that no more than one is held twice.
        let move_use = |(old, _)| {
            let record: UseRecord = self.uses[old];
            let is_operand = old < self.ops[record.owner as usize].operand_uses().end;
            UseRecord {
                target: if is_operand { values.of(record.target) } else { blocks.of(record.target) },
                owner: ops.of(record.owner),
                previous: uses.of(record.previous),
                next: uses.of(record.next),
            }
        };
        self.uses = uses.each().map(move_use).collect();

        let move_value = |(old, stays)| {
            let record: ValueRecord = self.values[old];
            ValueRecord {
                first_use: uses.of(record.first_use),
                owner: if record.is_argument { blocks.of(record.owner) } else { ops.of(record.owner) },
                generation: generation(record.generation, stays),
                ..record
            }
        };
        self.values = values.each().map(move_value).collect();

        let mut words = Vec::new();
        let move_op = |(old, stays)| {
            let record: &OpRecord = &self.ops[old];
            let start = words.len() as u32;
            words.extend_from_slice(&self.words[record.words as usize..record.region_words().end]);
            OpRecord {
                block: blocks.of(record.block),
                previous: ops.of(record.previous),
                next: ops.of(record.next),
                uses: uses.of_run(record.uses, record.operand_count + record.successor_count),
                results: values.of_run(record.results, record.result_count),
                words: start,
                shares_words: false,
                generation: generation(record.generation, stays),
                ..*record
            }
        };
        self.ops = ops.each().map(move_op).collect();
        self.words = words;

        let move_block = |(old, stays)| {
            let record: &mut BlockRecord = &mut self.blocks[old];
            let mut arguments = std::mem::take(&mut record.arguments);
            arguments.iter_mut().for_each(|argument| argument.0 = values.of(argument.0));
            BlockRecord {
                arguments,
                symbols: OnceLock::new(),
                region: record.region,
                previous: blocks.of(record.previous),
                next: blocks.of(record.next),
                first: ops.of(record.first),
                last: ops.of(record.last),
                first_use: uses.of(record.first_use),
                generation: generation(record.generation, stays),
            }
        };
        self.blocks = blocks.each().map(move_block).collect();

        for region in &mut self.regions {
            region.owner = ops.of(region.owner);
            region.first = blocks.of(region.first);
            region.last = blocks.of(region.last);
        }
        self.free = FreeLists { regions: std::mem::take(&mut self.free.regions), ..Default::default() };
        self.first_generation = fresh;
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use crate::prelude::*;

    #[op("test.function", traits(IsolatedFromAbove))]
    struct FunctionOp {
        body: Region,
    }

    struct Test;

    impl Dialect for Test {
        const NAME: &str = "test";

        fn register(registry: &mut Registry<'_>) {
            registry.add::<FunctionOp>();
        }
    }

    /// Blocks that branch at random, with nested regions and with ops that nothing uses.
    fn random_function(random: &mut fastrand::Rng) -> String {
        const BLOCKS: usize = 12;
        let mut text = String::from("\"test.function\"() ({\n");
        for block in 0..BLOCKS {
            writeln!(text, "^bb{block}(%v{block}_0: i8):").unwrap();
            let count = random.usize(1..12);
            for op in 1..count {
                let (own, entry) = (format!("%v{block}_{}", random.usize(..op)), "%v0_0");
                let inside = format!("({{ \"x.dead\"() : () -> ()  \"x.end\"({own}) : (i8) -> () }})");
                let region = if random.bool() { &inside } else { "" };
                writeln!(text, "%d{block}_{op}:2 = \"x.dead\"({own}) : (i8) -> (i8, i1)").unwrap();
                writeln!(text, "%v{block}_{op} = \"x.op\"({own}, {entry}) {region} : (i8, i8) -> i8").unwrap();
            }
            let [first, second] = [(); 2].map(|()| random.usize(1..BLOCKS));
            writeln!(text, "\"x.branch\"(%v{block}_{}) [^bb{first}, ^bb{second}] : (i8) -> ()", count - 1).unwrap();
        }
        text + "}) : () -> ()"
    }

    /// The function's text, and the order of each value's and block's uses.
    fn description(ir: &Ir, function: Op) -> (String, Vec<Vec<(usize, usize)>>) {
        let ops: Vec<Op> = function.walk(ir).collect();
        let place = |used: crate::Use| (ops.iter().position(|&op| op == used.op()).unwrap(), used.index());
        let values = ops.iter().flat_map(|op| op.operands(ir)).map(|value| value.uses(ir).map(place).collect());
        let blocks = ops.iter().flat_map(|op| op.successors(ir)).map(|block| block.uses(ir).map(place).collect());
        (function.display(ir).to_string(), values.chain(blocks).collect())
    }

    #[test]
    fn packing_changes_only_handles() {
        for seed in 0..50 {
            let mut context = Context::new();
            context.allow_unregistered_dialects(true).register::<Test>();
            let ir = &mut Ir::new(context);
            let module = ir.parse(&random_function(&mut fastrand::Rng::with_seed(seed))).unwrap();
            let function = module.body(ir).first_op(ir).unwrap();
            let dead: Vec<Op> = function.walk(ir).filter(|op| op.name(ir) == "x.dead").collect();
            Rewriter::new(ir).erase_all(&dead);
            let (before, body) = (description(ir, function), ir.op_record(function).1.body);
            let named: Vec<_> = function.walk(ir).map(|op| (op, op.location(ir))).collect();
            let entry = function.region_at(ir, 0).entry(ir).unwrap();
            let argument = entry.arguments(ir).get(0).unwrap();

            ir.compact(function, body);

            assert_eq!(ir.unit(body).ops.len(), named.len() - 1);
            assert_eq!(description(ir, function), before);
            function.verify(ir).unwrap();
            assert!(entry.is_live(ir) && argument.is_live(ir));
            // New ops take the slots that were given up, and must not answer to the old handles.
            for _ in &dead {
                let state = OpState::new(ir, crate::OpKind::named(ir, "x.new"));
                Rewriter::new(ir).set_insertion_point(InsertPoint::Start(entry)).create(state);
            }
            assert!(dead.iter().all(|op| !op.is_live(ir)));
            assert!(named.iter().all(|&(op, location)| !op.is_live(ir) || op.location(ir) == location));
        }
    }
}
