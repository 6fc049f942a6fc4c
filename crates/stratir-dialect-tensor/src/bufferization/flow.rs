//! How values pass into and out of the regions of an op, and between blocks.

use std::ops::Range;

use stratir::prelude::*;

/// Some operands of an op, which become the arguments of a block or the results of an op.
#[derive(Clone, Debug)]
pub(super) struct Edge {
    pub(super) sender: Op,
    pub(super) operands: Range<usize>,
    /// The place that they leave.
    pub(super) source: Flow,
    pub(super) receivers: Vec<Value>,
}

impl Edge {
    pub(super) fn pairs<'a>(&'a self, ir: &'a Ir) -> impl Iterator<Item = (Value, Value)> + 'a {
        self.sender.operands(ir).slice(self.operands.clone()).zip(self.receivers.iter().copied())
    }
}

/// The terminators that leave a region, each with the operands that it passes on.
pub(super) fn exits(ir: &Ir, region: Region) -> impl Iterator<Item = (Op, Range<usize>)> + '_ {
    region.blocks(ir).filter_map(move |block| block.last_op(ir)).filter_map(move |end| Some((end, end.exit_range(ir)?)))
}

/// Each way in which values pass into, between and out of an op's regions.
pub(super) fn edges(ir: &Ir, op: AnyRegionBranch) -> Vec<Edge> {
    let mut senders = vec![(Op::from(op), op.entry_operands(ir), Flow::Parent)];
    for (index, region) in op.regions(ir).enumerate() {
        senders.extend(exits(ir, region).map(|(exit, operands)| (exit, operands, Flow::Region(index))));
    }
    let mut edges = Vec::new();
    // An op with many regions has as many targets, but then passes them nothing.
    for (sender, operands, source) in senders.into_iter().filter(|(_, operands, _)| !operands.is_empty()) {
        for target in op.all_targets(ir, source) {
            edges.push(Edge { sender, operands: operands.clone(), source, receivers: op.inputs(ir, target).to_vec() });
        }
    }
    edges
}

/// Whether one of the op's regions may run after one of them, and not just one in all.
pub(super) fn repeats(ir: &Ir, op: AnyRegionBranch) -> bool {
    let mut targets = (0..op.region_count(ir)).flat_map(|region| op.all_targets(ir, Flow::Region(region)));
    targets.any(|target| target != Flow::Parent)
}

/// For each successor of a branch, the operands that go there.
pub(super) fn branch_edges(ir: &Ir, op: AnyBranch) -> impl Iterator<Item = (Block, Range<usize>)> + '_ {
    Op::from(op).successors(ir).zip(op.successor_operands(ir))
}

/// Erases the blocks inside `root` that nothing reaches. In those, a value may be used before it is defined.
pub(super) fn erase_unreachable_blocks(rewriter: &mut Rewriter<'_>, root: Op) {
    let has_many = |region: &Region| region.blocks(rewriter).nth(1).is_some();
    let regions: Vec<_> = root.walk(rewriter).flat_map(|op| op.regions(rewriter)).filter(has_many).collect();
    for region in regions.into_iter().rev() {
        let tree = stratir::analysis::DominatorTree::new(rewriter, region);
        let unreachable: Vec<_> = region.blocks(rewriter).filter(|&block| !tree.is_reachable(block)).collect();
        if !unreachable.is_empty() {
            rewriter.erase_blocks(&unreachable);
        }
    }
}

/// Sets of numbers that can be joined.
#[derive(Debug, Default)]
pub(super) struct Partition {
    parents: Vec<u32>,
}

impl Partition {
    pub(super) fn add(&mut self) -> usize {
        self.parents.push(self.parents.len() as u32);
        self.parents.len() - 1
    }

    /// The number that stands for the set of `member`.
    pub(super) fn find(&mut self, mut member: usize) -> usize {
        while self.parents[member] as usize != member {
            self.parents[member] = self.parents[self.parents[member] as usize];
            member = self.parents[member] as usize;
        }
        member
    }

    /// Both must stand for their sets. The first goes on to stand for both.
    pub(super) fn join(&mut self, kept: usize, other: usize) {
        self.parents[other] = kept as u32;
    }
}
