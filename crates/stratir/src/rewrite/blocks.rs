//! Changing blocks and regions.

use smallvec::SmallVec;

use super::{InsertPoint, Rewriter};
use crate::ir::unit::NONE;
use crate::ir::{Bodies, Cloner, Roots, crosses_isolation};
use crate::{Block, Location, Mapping, Op, Region, Type, Value};

impl Rewriter<'_> {
    fn announce_block(&mut self, block: Block) {
        self.ir.note_control_flow_edit();
        if let Some(listener) = &mut self.listener {
            listener.block_inserted(self.ir, block);
        }
    }

    /// Tells of new blocks, and of all that is in them.
    pub(super) fn announce_blocks(&mut self, blocks: &[Block]) {
        for &block in blocks {
            self.announce_block(block);
            let ir = &*self.ir;
            let ops = || block.ops(ir).flat_map(|op| op.walk(ir));
            if let Some(journal) = &mut self.journal {
                journal.extend(ops());
            }
            if let Some(listener) = &mut self.listener {
                ops().for_each(|op| listener.op_inserted(ir, op));
            }
        }
    }

    /// The index of the block `before` of `region`, or [`NONE`] for the region's end.
    #[track_caller]
    fn block_position(&self, region: Region, before: Option<Block>) -> u32 {
        self.ir.region_record(region);
        let Some(before) = before else { return NONE };
        assert!(before.region(self.ir) == region, "`before` must be a block of the region");
        before.0.index()
    }

    /// The block of `outer` that `inner` is nested in. The search ends at the region around `outer`, so that moving
    /// blocks out by one level takes constant time at any depth.
    #[track_caller]
    fn block_around(&self, outer: Region, inner: Region) -> Option<Block> {
        let (ir, mut at) = (&*self.ir, inner);
        let beside = outer.parent_op(ir).parent_region(ir);
        while at != outer && Some(at) != beside && at.0.unit() == outer.0.unit() {
            let block = at.parent_op(ir).block(ir)?;
            at = block.region(ir);
            if at == outer {
                return Some(block);
            }
        }
        None
    }

    /// Adds an empty block to the end of a region, and moves the insertion point into it.
    #[track_caller]
    pub fn create_block(&mut self, region: Region, argument_types: impl IntoIterator<Item = Type>) -> Block {
        let argument_types: SmallVec<[Type; 4]> = argument_types.into_iter().collect();
        for ty in &argument_types {
            self.ir.interner.check(ty.0);
        }
        let block = self.new_block(region, None);
        self.ir.make_room(block.0.unit());
        for ty in argument_types {
            self.add_argument(block, ty, self.location());
        }
        self.set_insertion_point(InsertPoint::End(block));
        block
    }

    #[track_caller]
    fn new_block(&mut self, region: Region, before: Option<Block>) -> Block {
        let next = self.block_position(region, before);
        let unit = self.ir.unit_mut(region.0.unit());
        let index = unit.allocate_block();
        unit.link_block(index, region.0.index(), next);
        let block = unit.block(index);
        self.announce_block(block);
        block
    }

    /// Adds an argument after a block's others.
    #[track_caller]
    pub fn add_argument(&mut self, block: Block, ty: Type, location: Location) -> Value {
        self.ir.block_record(block);
        self.ir.interner.check(ty.0);
        location.check(self.ir);
        self.ir.note_edit();
        let unit = self.ir.unit_mut(block.0.unit());
        let index = unit.add_argument(block.0.index(), ty, location);
        unit.value(index)
    }

    /// Adds an argument that will have the index `index`. The later ones move up.
    #[track_caller]
    pub fn insert_argument(&mut self, block: Block, index: usize, ty: Type, location: Location) -> Value {
        let count = block.arguments(self.ir).len();
        assert!(index <= count, "an argument was inserted at {index}, but the block has {count}");
        let value = self.add_argument(block, ty, location);
        let unit = self.ir.unit_mut(block.0.unit());
        let later = &mut unit.blocks[block.0.index() as usize].arguments[index..];
        later.rotate_right(1);
        for (position, argument) in (index..).zip(later) {
            unit.values[argument.0 as usize].position = position as u32;
        }
        value
    }

    /// Sets the location of one of a block's arguments.
    #[track_caller]
    pub fn set_argument_location(&mut self, block: Block, index: usize, location: Location) {
        block.argument(self.ir, index);
        location.check(self.ir);
        self.ir.note_edit();
        self.ir.unit_mut(block.0.unit()).blocks[block.0.index() as usize].arguments[index].1 = location;
    }

    /// Erases the arguments at the indices for which `erase` holds.
    ///
    /// # Panics
    /// If one of them has a use.
    #[track_caller]
    pub fn erase_arguments(&mut self, block: Block, mut erase: impl FnMut(usize) -> bool) {
        self.ir.block_record(block);
        let erased: Vec<bool> = (0..block.arguments(self.ir).len()).map(&mut erase).collect();
        let all_unused = block.arguments(self.ir).zip(&erased).all(|(value, &gone)| !gone || value.is_unused(self.ir));
        assert!(all_unused, "an argument was erased while it still had uses");
        self.ir.note_edit();
        let unit = self.ir.unit_mut(block.0.unit());
        let mut kept = Vec::new();
        for (index, argument) in unit.blocks[block.0.index() as usize].arguments.clone().into_iter().enumerate() {
            if erased[index] {
                unit.free_values(argument.0, 1);
            } else {
                unit.values[argument.0 as usize].position = kept.len() as u32;
                kept.push(argument);
            }
        }
        unit.blocks[block.0.index() as usize].arguments = kept;
    }

    /// Erases blocks of one function, with their ops. They may branch to each other and use each other's values.
    ///
    /// # Panics
    /// If something else still does, or if one is listed twice or is inside another.
    #[doc(alias = "eraseBlock")]
    #[track_caller]
    pub fn erase_blocks(&mut self, blocks: &[Block]) {
        let Some(first) = blocks.first() else { return };
        let mut indices = Vec::with_capacity(blocks.len());
        for &block in blocks {
            indices.push(self.ir.block_in(first.0.unit(), block));
        }
        self.ir.check_erasure(first.0.unit(), &[], &indices, None);
        for &block in blocks {
            if self.listener.is_some() || self.journal.is_some() {
                block.ops(self.ir).rev().collect::<Vec<_>>().into_iter().for_each(|op| self.prepare_to_erase(op));
            }
            if let Some(listener) = &mut self.listener {
                listener.block_erasing(self.ir, block);
            }
        }
        self.ir.destroy(first.0.unit(), &[], &indices);
        self.ir.note_control_flow_edit();
        self.drop_stale_point();
    }

    /// Moves a block to a region of the same function: before the block `before`, or to the end.
    #[track_caller]
    pub fn move_block(&mut self, block: Block, region: Region, before: Option<Block>) {
        let (next, index) = (self.block_position(region, before), self.ir.block_in(region.0.unit(), block));
        assert!(self.block_around(block.region(self.ir), region) != Some(block), "a block cannot move into itself");
        if next != index {
            let unit = self.ir.unit_mut(region.0.unit());
            unit.unlink_block(index);
            unit.link_block(index, region.0.index(), next);
            self.announce_block(block);
        }
    }

    /// Moves the ops after `at` to a new block, which follows theirs. No branch joins the two.
    #[track_caller]
    pub fn split_block(&mut self, at: InsertPoint) -> Block {
        let (block, first) = self.locate(at);
        let new = self.new_block(block.region(self.ir), block.next(self.ir));
        self.move_ops(first, (new, None));
        new
    }

    /// Moves `first` and the ops after it. An insertion point before one of them goes along.
    #[track_caller]
    fn move_ops(&mut self, mut first: Option<Op>, place: (Block, Option<Op>)) {
        while let Some(op) = first {
            first = op.next(self.ir);
            let (context, unit) = self.ir.split_mut(op.0.unit());
            unit.unlink_op(context, op.0.index());
            self.link(op, place);
        }
    }

    /// Moves a block's ops to `to`, replaces its arguments by `arguments`, and erases it. No branch may lead to it.
    #[doc(alias = "mergeBlocks", alias = "inlineBlockBefore")]
    #[track_caller]
    pub fn inline_block(&mut self, block: Block, to: InsertPoint, arguments: &[Value]) {
        let place = self.locate(to);
        self.ir.block_in(place.0.0.unit(), block);
        let around = self.block_around(block.region(self.ir), place.0.region(self.ir));
        assert!(place.0 != block && around != Some(block), "a block cannot be inlined into itself");
        assert!(arguments.len() == block.arguments(self.ir).len(), "each argument of the block needs a value");
        assert!(block.uses(self.ir).next().is_none(), "a block was inlined while a branch still led to it");
        self.check_replacements(block.arguments(self.ir), arguments);
        self.ir.unit_mut(block.0.unit());
        for (index, &value) in arguments.iter().enumerate() {
            self.replace_all_uses(block.argument(self.ir, index), value);
        }
        self.move_ops(block.first_op(self.ir), place);
        self.erase_blocks(&[block]);
    }

    /// Moves all blocks of `from` to a region of the same function: before the block `before`, or to the end.
    #[doc(alias = "inlineRegionBefore")]
    #[track_caller]
    pub fn move_blocks(&mut self, from: Region, to: Region, before: Option<Block>) {
        self.ir.region_record(to);
        assert!(self.block_around(from, to).is_none(), "a block cannot move into itself");
        for block in from.blocks(self.ir).collect::<Vec<_>>() {
            self.move_block(block, to, before);
        }
    }

    /// Copies the blocks of `from` to any region: before the block `before`, or to the end. Returns the copies.
    ///
    /// # Panics
    /// If `to` is nested in `from`.
    #[doc(alias = "cloneRegionBefore", alias = "cloneInto")]
    #[track_caller]
    pub fn clone_blocks(
        &mut self,
        from: Region,
        to: Region,
        before: Option<Block>,
        mapping: &mut Mapping,
    ) -> Vec<Block> {
        let next = self.block_position(to, before);
        assert!(self.block_around(from, to).is_none(), "blocks cannot be copied to a region inside them");
        let mut cloner = Cloner::new(self.ir, mapping, Bodies::Copied, to.0.unit());
        let blocks = cloner.blocks(from, to, next);
        cloner.finish(Roots::Blocks(&blocks));
        self.announce_blocks(&blocks);
        blocks
    }

    /// Exchanges all the regions of two ops, in constant time. Handles to what is inside them stay good, so this
    /// moves a function's body to a new op.
    ///
    /// # Panics
    /// Unless the two have as many regions, and both are function-like or both are in one function.
    #[doc(alias = "takeBody")]
    #[track_caller]
    pub fn swap_regions(&mut self, first: impl Into<Op>, second: impl Into<Op>) {
        let (first, second): (Op, Op) = (first.into(), second.into());
        let are_siblings = first.block(self.ir) == second.block(self.ir);
        let nested = !are_siblings && (first.contains(self.ir, second) || second.contains(self.ir, first));
        assert!(!nested, "an op cannot exchange regions with one inside it");
        let [first_regions, second_regions] = [first, second].map(|op| op.regions(self.ir).collect::<Vec<_>>());
        assert!(first_regions.len() == second_regions.len(), "the two ops must have as many regions");
        let [first_owns, second_owns] = [first, second].map(|op| self.ir.op_record(op).1.body != NONE);
        if first_owns != second_owns || !first_owns && first.0.unit() != second.0.unit() {
            crosses_isolation("region");
        }
        for (op, regions) in [(first, second_regions), (second, first_regions)] {
            if let Some(region) = regions.first() {
                self.ir.give_regions(op, region.0.unit(), &regions);
            }
        }
        self.ir.note_control_flow_edit();
        self.modified(first);
        self.modified(second);
    }
}
