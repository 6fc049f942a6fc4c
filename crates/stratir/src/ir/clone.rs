//! Copying ops and regions, within a function or between two.

use std::hash::{BuildHasherDefault, Hasher};

use hashbrown::{HashMap, HashSet};

use super::handle::GENERATION_BITS;
use super::unit::NONE;
use super::{Block, Descendants, Ir, Op, OpState, Region, Value, crosses_isolation};

/// Which new value, block or op stands for which old one. A clone reads it for the operands and successors that
/// come from outside, and adds all that it copies.
///
/// ```
/// # use stratir::prelude::*;
/// # let mut context = Context::new();
/// # context.allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
/// let module = ir.parse(r#"%x:2 = "toy.read"() : () -> (i8, i8)  "toy.write"(%x#0) : (i8) -> ()"#)?;
/// let (read, write) = (module.body(ir).first_op(ir).unwrap(), module.body(ir).last_op(ir).unwrap());
/// let mut mapping = stratir::Mapping::new();
/// mapping.map_value(read.result_at(ir, 0), read.result_at(ir, 1));
/// let copy = Rewriter::new(ir).before(write).clone_op(write, &mut mapping);
/// assert_eq!(copy.operand(ir, 0), read.result_at(ir, 1));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "IRMapping")]
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    values: Table<Value>,
    blocks: Table<Block>,
    ops: Table<Op>,
    /// Function bodies are copied whole, and keep their indices.
    units: HashMap<u32, u32>,
}

type Table<T> = HashMap<T, T, BuildHasherDefault<NeighbourHasher>>;

/// Hashes a handle. Copying meets handles in order, so each run of them goes to neighbouring buckets, which spares a
/// large table most misses of the cache.
#[derive(Default)]
struct NeighbourHasher(u64);

impl Hasher for NeighbourHasher {
    fn write(&mut self, _: &[u8]) {
        unreachable!("a handle is hashed as one number");
    }

    #[inline]
    fn write_u64(&mut self, handle: u64) {
        const RUN: u64 = 16;
        let (slot, scatter) = (handle >> GENERATION_BITS, |bits: u64| bits.wrapping_mul(0x9E37_79B9_7F4A_7C15));
        // The low bits choose the bucket, and the high ones tell its neighbours apart.
        self.0 = scatter(slot) & u64::MAX << 32 | ((scatter(slot / RUN) >> 38) * RUN + slot % RUN);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

macro_rules! mapping_methods {
    ($($handle:ident, $table:ident, $get:ident, $map:ident;)*) => {$(
        #[doc = concat!("What stands for this ", stringify!($get), ": itself, if nothing else does.")]
        #[doc(alias = "lookupOrDefault")]
        #[inline]
        pub fn $get(&self, old: $handle) -> $handle {
            let in_copied_unit = || Some($handle(old.0.in_unit(*self.units.get(&old.0.unit())?)));
            self.$table.get(&old).copied().or_else(in_copied_unit).unwrap_or(old)
        }

        #[doc = concat!("Lets the ", stringify!($get), " `new` stand for `old`.")]
        #[inline]
        pub fn $map(&mut self, old: $handle, new: $handle) {
            self.$table.insert(old, new);
        }
    )*};
}

impl Mapping {
    /// A mapping in which everything stands for itself.
    pub fn new() -> Self {
        Self::default()
    }

    mapping_methods! {
        Value, values, value, map_value;
        Block, blocks, block, map_block;
        Op, ops, op, map_op;
    }

    /// Panics unless each value and block that `op` and the ops inside it use from outside is mapped into the unit `home`.
    #[track_caller]
    pub(crate) fn check_outside_uses(&self, ir: &Ir, op: Op, home: u32) {
        let mut inside = vec![op];
        if ir.op_record(op).1.body == NONE {
            inside.extend(Descendants::in_unit(ir, op));
        }
        let members: HashSet<Op> = inside.iter().copied().collect();
        let is_inner_block = |block: Block| members.contains(&block.parent_op(ir));
        let is_inner_value = |value: Value| match value.argument_of(ir) {
            Some(block) => is_inner_block(block),
            None => value.defining_op(ir).is_some_and(|definer| members.contains(&definer)),
        };
        for user in inside {
            for operand in user.operands(ir).filter(|&operand| !is_inner_value(operand)) {
                ir.value_in(home, self.value(operand));
            }
            for successor in user.successors(ir).filter(|&successor| !is_inner_block(successor)) {
                ir.block_in(home, self.block(successor));
            }
        }
    }
}

/// What a copy of an op gets for regions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Bodies {
    Empty,
    Copied,
    /// As `Copied`, but function bodies change owner instead. The original must then be erased.
    Stolen,
}

/// Makes all blocks and ops first and links operands last, since a use may come before its definition.
pub(crate) struct Cloner<'a> {
    ir: &'a mut Ir,
    mapping: &'a mut Mapping,
    bodies: Bodies,
    /// The unit of the copies.
    home: u32,
    /// Blocks whose ops are yet to be copied.
    unfilled: Vec<(Block, Block)>,
    unlinked: Vec<(Op, Op)>,
}

/// The copies that hold all the others.
#[derive(Clone, Copy)]
pub(crate) enum Roots<'a> {
    Ops(&'a [Op]),
    Blocks(&'a [Block]),
}

impl<'a> Cloner<'a> {
    pub(crate) fn new(ir: &'a mut Ir, mapping: &'a mut Mapping, bodies: Bodies, home: u32) -> Self {
        Self { ir, mapping, bodies, home, unfilled: Vec::new(), unlinked: Vec::new() }
    }

    /// Starts a detached copy of `old`.
    #[track_caller]
    pub(crate) fn op(&mut self, old: Op) -> Op {
        let record = self.ir.op_record(old).1.clone();
        let keeps_body = record.body != NONE && self.bodies != Bodies::Empty;
        let state = OpState::of(self.ir, old).operands([]).successors([]);
        let new = if keeps_body {
            let body = if self.bodies == Bodies::Stolen { record.body } else { self.copy_unit(record.body) };
            let regions: Vec<_> = old.regions(self.ir).map(|region| Region(region.0.in_unit(body))).collect();
            if self.bodies == Bodies::Stolen {
                let unit = self.ir.unit_mut(old.0.unit());
                unit.free.words.give(&mut unit.words, record.region_words().start as u32, record.region_count);
                let emptied = &mut unit.ops[old.0.index() as usize];
                (emptied.body, emptied.region_count) = (NONE, 0);
            }
            self.ir.create_op(self.home, &state, record.location, &regions)
        } else {
            self.ir.create_op(self.home, &state, record.location, &[])
        };
        for (old, new) in old.results(self.ir).zip(new.results(self.ir)) {
            self.mapping.map_value(old, new);
        }
        self.mapping.map_op(old, new);
        if record.operand_count + record.successor_count > 0 {
            self.unlinked.push((old, new));
        }
        if !keeps_body && self.bodies != Bodies::Empty {
            for index in 0..record.region_count as usize {
                self.blocks(old.region_at(self.ir, index), new.region_at(self.ir, index), NONE);
            }
        }
        new
    }

    /// Starts copies of the blocks of `old`, in `new` before the block `next`.
    #[track_caller]
    pub(crate) fn blocks(&mut self, old: Region, new: Region, next: u32) -> Vec<Block> {
        let old_blocks: Vec<_> = old.blocks(self.ir).collect();
        let copy = |old: Block| {
            let arguments = old.arguments(self.ir).map(|value| (value, value.ty(self.ir), value.location(self.ir)));
            let arguments: Vec<_> = arguments.collect();
            let unit = self.ir.unit_mut(self.home);
            let index = unit.allocate_block();
            unit.link_block(index, new.0.index(), next);
            for (value, ty, location) in arguments {
                let argument = unit.add_argument(index, ty, location);
                self.mapping.map_value(value, unit.value(argument));
            }
            let new = unit.block(index);
            self.mapping.map_block(old, new);
            self.unfilled.push((old, new));
            new
        };
        old_blocks.into_iter().map(copy).collect()
    }

    #[cold]
    fn erase_copies(&mut self, roots: Roots<'_>) {
        let (ops, blocks) = match roots {
            Roots::Ops(ops) => (ops.iter().map(|op| op.0.index()).collect(), Vec::new()),
            Roots::Blocks(blocks) => (Vec::new(), blocks.iter().map(|block| block.0.index()).collect()),
        };
        self.ir.destroy(self.home, &ops, &blocks);
    }

    fn copy_unit(&mut self, original: u32) -> u32 {
        let copy = |cloner: &mut Self, original: u32| {
            let copy = cloner.ir.add_unit(Box::new(cloner.ir.unit(original).clone()));
            cloner.mapping.units.insert(original, copy);
            copy
        };
        let outermost = copy(self, original);
        let mut pending = vec![outermost];
        while let Some(parent) = pending.pop() {
            for nested in self.ir.unit(parent).nested_units().collect::<Vec<_>>() {
                let owner = self.ir.unit(nested).owner.expect("a nested unit has an owner");
                let nested = copy(self, nested);
                self.ir.give_body(Op(owner.0.in_unit(parent)), nested);
                pending.push(nested);
            }
        }
        outermost
    }

    /// Copies what is inside `roots`, and links all uses. If one leads nowhere, it erases the copies and panics.
    #[track_caller]
    pub(crate) fn finish(mut self, roots: Roots<'_>) {
        let mut filled = 0;
        while let Some(&(old, new)) = self.unfilled.get(filled) {
            filled += 1;
            let mut next = old.first_op(self.ir);
            while let Some(op) = next {
                next = op.next(self.ir);
                let copy = self.op(op);
                let (context, unit) = self.ir.split_mut(self.home);
                unit.link_op(context, copy.0.index(), new.0.index(), NONE);
            }
        }
        let mut targets = Vec::new();
        for (old, new) in std::mem::take(&mut self.unlinked) {
            targets.clear();
            let mut operands = old.operands(self.ir).map(|operand| self.mapping.value(operand));
            let stray = operands.find(|value| {
                targets.push(value.0.index());
                value.0.unit() != self.home || !value.is_live(self.ir)
            });
            if let Some(value) = stray {
                self.erase_copies(roots);
                self.ir.value_record(value);
                crosses_isolation("value");
            }
            let operand_count = targets.len();
            let stray = old.successors(self.ir).map(|successor| self.mapping.block(successor)).find(|block| {
                targets.push(block.0.index());
                block.0.unit() != self.home || !block.is_live(self.ir)
            });
            if let Some(block) = stray {
                self.erase_copies(roots);
                self.ir.block_record(block);
                crosses_isolation("block");
            }
            let unit = self.ir.unit_mut(self.home);
            let uses = unit.allocate_uses(targets.len() as u32, new.0.index());
            let record = &mut unit.ops[new.0.index() as usize];
            record.uses = uses;
            (record.operand_count, record.successor_count) =
                (operand_count as u32, (targets.len() - operand_count) as u32);
            for (at, &target) in targets.iter().enumerate() {
                if at < operand_count {
                    unit.link_use::<false>(uses as usize + at, target);
                } else {
                    unit.link_use::<true>(uses as usize + at, target);
                }
            }
        }
    }
}
