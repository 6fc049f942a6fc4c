//! Erasing what cannot run and what nothing needs. Both stay out of the functions inside their root.

use std::ops::Range;

use hashbrown::HashMap;

use crate::interfaces::AnyBranch;
use crate::ir::Descendants;
use crate::ir::unit::{NONE, Unit};
use crate::traits::flag;
use crate::{Block, Ir, Op, Region, Rewriter};

/// The regions of `root` and of the ops inside it, but not those of functions. Outer ones come first.
pub(crate) fn regions_in_unit(ir: &Ir, root: Op) -> Vec<Region> {
    let Some(first) = root.regions(ir).next() else { return Vec::new() };
    let unit = ir.region_record(first).0;
    // Most functions hold no region but their own, and then there is no need to look at each op.
    let is_flat = unit.id != root.0.unit() && unit.regions.len() - unit.free.regions.len() == root.region_count(ir);
    let nested = (!is_flat).then(|| Descendants::in_unit(ir, root)).into_iter().flatten();
    let holders = nested.filter(|&op| ir.op_record(op).1.body == NONE);
    std::iter::once(root).chain(holders).flat_map(|op| op.regions(ir)).collect()
}

/// Erases the blocks that no path from their region's entry reaches.
pub(crate) fn erase_unreachable_blocks(rewriter: &mut Rewriter<'_>, root: Op) {
    let regions = regions_in_unit(rewriter, root);
    let Some(&first) = regions.first() else { return };
    let mut is_reached = vec![false; rewriter.region_record(first).0.blocks.len()];
    for region in regions {
        if region.is_live(rewriter) {
            let dead = unreachable_blocks(rewriter, region, &mut is_reached);
            let is_pinned = |block: &Block| block.ops(rewriter).any(|op| op.has(rewriter, flag::PINS_BLOCK));
            // A pinned block may use the values of the other unreachable ones.
            if !dead.iter().any(is_pinned) {
                rewriter.erase_blocks(&dead);
            }
        }
    }
}

fn unreachable_blocks(ir: &Ir, region: Region, is_reached: &mut [bool]) -> Vec<Block> {
    let Some(entry) = region.entry(ir).filter(|entry| entry.next(ir).is_some()) else { return Vec::new() };
    let mut pending = vec![entry];
    is_reached[entry.0.index() as usize] = true;
    while let Some(block) = pending.pop() {
        pending.extend(
            block.successors(ir).filter(|next| !std::mem::replace(&mut is_reached[next.0.index() as usize], true)),
        );
    }
    region.blocks(ir).filter(|block| !is_reached[block.0.index() as usize]).collect()
}

/// Assumes that everything is dead until an effect needs it, so that cycles of ops and arguments go too.
struct Liveness<'a> {
    ir: &'a Ir,
    unit: &'a Unit,
    root: Op,
    ops: Vec<bool>,
    arguments: Vec<bool>,
    pending_ops: Vec<u32>,
    pending_arguments: Vec<u32>,
    /// For each successor of each branch that passes values on, where those are among its operands.
    ranges: Vec<Range<usize>>,
    /// By op: where its part of `ranges` starts, or `NONE`. It stays empty if no op has one.
    first_range: Vec<u32>,
}

impl Liveness<'_> {
    fn forwarded(&self, op: u32) -> Option<&[Range<usize>]> {
        let first = *self.first_range.get(op as usize).filter(|&&first| first != NONE)? as usize;
        Some(&self.ranges[first..][..self.unit.ops[op as usize].successor_count as usize])
    }

    #[inline]
    fn need_op(&mut self, op: u32) {
        if !std::mem::replace(&mut self.ops[op as usize], true) {
            self.pending_ops.push(op);
        }
    }

    #[inline]
    fn need_value(&mut self, value: u32) {
        let record = &self.unit.values[value as usize];
        if !record.is_argument {
            self.need_op(record.owner);
        } else if !std::mem::replace(&mut self.arguments[value as usize], true) {
            self.pending_arguments.push(value);
        }
    }

    fn seed(&mut self, op: Op) {
        let (ir, record) = (self.ir, self.ir.op_record(op).1);
        if record.successor_count > 0 {
            let has_arguments = op.successors(ir).any(|successor| !successor.arguments(ir).is_empty());
            match op.interface::<AnyBranch>(ir).filter(|_| has_arguments) {
                Some(branch) => {
                    self.first_range.resize(self.ops.len(), NONE);
                    self.first_range[op.0.index() as usize] = self.ranges.len() as u32;
                    self.ranges.extend(branch.successor_operands(ir));
                }
                None => op
                    .successors(ir)
                    .flat_map(|block| block.arguments(ir))
                    .for_each(|value| self.need_value(value.0.index())),
            }
        }
        // An op whose effects are those inside it is needed as soon as one of those is.
        let is_judged_by_contents =
            record.body == NONE && op.has(ir, flag::RECURSIVE_EFFECTS) && op.is_removable_but_for_contents(ir);
        let is_needed = match op.has(ir, flag::TERMINATOR) {
            true => op.parent_op(ir) == Some(self.root) || !op.is_effect_free(ir),
            false => !is_judged_by_contents && !op.is_removable(ir),
        };
        if is_needed {
            self.need_op(op.0.index());
        }
    }

    fn propagate(&mut self) {
        let (ir, unit) = (self.ir, self.unit);
        loop {
            if let Some(index) = self.pending_ops.pop() {
                self.visit_op(index);
            } else if let Some(value) = self.pending_arguments.pop() {
                let record = &unit.values[value as usize];
                for edge in unit.block(record.owner).uses(ir) {
                    if let Some(ranges) = self.forwarded(edge.op().0.index()) {
                        self.need_value(
                            edge.op().operand(ir, ranges[edge.index()].start + record.position as usize).0.index(),
                        );
                    }
                }
            } else {
                return;
            }
        }
    }

    #[inline]
    fn visit_op(&mut self, index: u32) {
        let (unit, record) = (self.unit, &self.unit.ops[index as usize]);
        let operands = &unit.uses[record.operand_uses()];
        match (record.successor_count > 0).then(|| self.forwarded(index)).flatten() {
            Some(ranges) => {
                let mut is_own: smallvec::SmallVec<[bool; 32]> = smallvec::smallvec![true; operands.len()];
                ranges.iter().for_each(|range| is_own[range.clone()].fill(false));
                operands
                    .iter()
                    .zip(is_own)
                    .filter(|pair| pair.1)
                    .for_each(|(operand, _)| self.need_value(operand.target));
            }
            None => operands.iter().for_each(|operand| self.need_value(operand.target)),
        }
        if let Some(parent) =
            unit.blocks.get(record.block as usize).map(|block| unit.regions[block.region as usize].owner)
            && parent != NONE
            && unit.op(parent) != self.root
        {
            self.need_op(parent);
        }
        if record.region_count > 0 && record.body == NONE {
            let (ir, op) = (self.ir, unit.op(index));
            let terminators =
                op.regions(ir).flat_map(|region| region.blocks(ir)).filter_map(|block| block.terminator(ir));
            terminators.for_each(|terminator| self.need_op(terminator.0.index()));
        }
    }
}

/// Erases the ops and block arguments on which no effect depends.
pub(crate) fn erase_dead_code(rewriter: &mut Rewriter<'_>, root: Op) {
    let ir: &Ir = rewriter;
    let Some(unit) = root.regions(ir).next().map(|region| ir.region_record(region).0) else { return };
    let (ops, arguments) = (vec![false; unit.ops.len()], vec![false; unit.values.len()]);
    let mut live = Liveness {
        ir,
        unit,
        root,
        ops,
        arguments,
        pending_ops: Vec::new(),
        pending_arguments: Vec::new(),
        ranges: Vec::new(),
        first_range: Vec::new(),
    };
    let (mut all, mut ends) = (Vec::with_capacity(unit.ops.len().min(1 << 12)), Vec::new());
    live.pending_ops.reserve(all.capacity());
    // One walk gathers everything, since each walk of a large function misses the cache throughout.
    for op in Descendants::in_unit(ir, root) {
        all.push(op);
        live.seed(op);
        if op.next(ir).is_none() {
            let block = op.block(ir).filter(|block| !block.arguments(ir).is_empty() && !block.is_entry(ir));
            ends.extend(block.map(|block| (op, block)));
        }
    }
    live.propagate();

    let is_live = |op: Op| op == root || live.ops[op.0.index() as usize];
    let dead_ops: Vec<_> =
        all.iter().copied().filter(|&op| !is_live(op) && op.parent_op(ir).is_some_and(is_live)).collect();
    let ends = ends.into_iter().filter_map(|(op, block)| is_live(op).then_some(block));
    let is_dead = |block: Block| block.arguments(ir).map(|value| !live.arguments[value.0.index() as usize]);
    let blocks: Vec<_> = ends.filter(|&block| is_dead(block).any(|dead| dead)).collect();
    let dead_arguments: HashMap<Block, Vec<bool>> =
        blocks.iter().map(|&block| (block, is_dead(block).collect())).collect();

    drop_successor_operands(rewriter, &blocks, &dead_arguments);
    rewriter.erase_all(&dead_ops);
    for block in blocks {
        rewriter.erase_arguments(block, |index| dead_arguments[&block][index]);
    }
}

/// Removes from each branch to one of `blocks` the operands for the arguments that are marked.
pub(crate) fn drop_successor_operands(
    rewriter: &mut Rewriter<'_>,
    blocks: &[Block],
    marked: &HashMap<Block, Vec<bool>>,
) {
    let mut seen = hashbrown::HashSet::new();
    let branches =
        blocks.iter().flat_map(|block| block.uses(rewriter)).map(|edge| edge.op()).filter(|&op| seen.insert(op));
    for branch in branches.filter_map(|op| op.interface::<AnyBranch>(rewriter)).collect::<Vec<_>>() {
        let mut lists = branch.successor_values(rewriter);
        for (list, successor) in lists.iter_mut().zip(branch.successors(rewriter)) {
            let mut marks = marked.get(&successor).into_iter().flatten();
            list.retain(|_| marks.next() != Some(&true));
        }
        branch.set_successor_operands(rewriter, lists);
    }
}
