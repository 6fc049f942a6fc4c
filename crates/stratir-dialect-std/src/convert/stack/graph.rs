//! Restoring the stack in the loops of a graph of blocks.
//!
//! Each block that an edge leads back to resets the stack to where its immediate dominator left it. What was allocated
//! since then comes from blocks that do not dominate it, so no value there can name it, unless the program kept it. Every
//! cycle has such a block, so the stack is bounded, in irreducible graphs too.

use hashbrown::{HashMap, HashSet};
use stratir::analysis::DominatorTree;
use stratir::prelude::*;

use crate::convert::emit::pointer_type;
use crate::llvm;

/// Where the blocks of a region lie among its cycles.
#[derive(Default)]
pub(super) struct Cycles {
    /// Those from which a cycle can be reached.
    before: HashSet<Block>,
    /// Those that can be reached from a cycle.
    behind: HashSet<Block>,
}

impl Cycles {
    pub(super) fn of(ir: &Ir, region: Region) -> Self {
        if region.single_block(ir).is_some() {
            return Self::default();
        }
        let edges: Vec<_> = region.blocks(ir).flat_map(|from| from.successors(ir).map(move |to| (from, to))).collect();
        let before = behind_cycles(edges.iter().map(|&(from, to)| (to, from)));
        Self { before, behind: behind_cycles(edges.into_iter()) }
    }

    pub(super) fn lead_on_from(&self, block: Block) -> bool {
        self.before.contains(&block)
    }

    /// Whether the block is on a cycle, or between two.
    pub(super) fn may_repeat(&self, block: Block) -> bool {
        self.before.contains(&block) && self.behind.contains(&block)
    }
}

/// The blocks that some cycle leads to: those that are left once each that no edge leads to is taken away in turn.
fn behind_cycles(edges: impl Iterator<Item = (Block, Block)>) -> HashSet<Block> {
    let (mut targets, mut incoming) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, usize>::new());
    for (from, to) in edges {
        targets.entry(from).or_default().push(to);
        *incoming.entry(to).or_default() += 1;
    }
    let mut free: Vec<_> = targets.keys().copied().filter(|block| !incoming.contains_key(block)).collect();
    while let Some(block) = free.pop() {
        for target in targets.remove(&block).unwrap_or_default() {
            let count = incoming.entry(target).or_default();
            *count -= 1;
            free.extend((*count == 0).then_some(target));
        }
    }
    incoming.into_iter().filter(|entry| entry.1 > 0).map(|entry| entry.0).collect()
}

/// Bounds the stack in the cycles of `region`, where that frees nothing of a block in `keeping`.
pub(super) fn restore_in_cycles(rewriter: &mut Rewriter<'_>, region: Region, keeping: &HashSet<Block>) {
    let ir: &Ir = rewriter;
    // An earlier lowering has been here, or the program manages its own stack. A second mark could lie above one of those.
    if region.ops(ir).any(|op| op.is::<llvm::StackRestoreOp>(ir)) {
        return;
    }
    let tree = DominatorTree::new(ir, region);
    let mut above_kept = HashSet::new();
    for mut block in tree.blocks().filter(|block| keeping.contains(block)) {
        while let Some(dominator) = tree.immediate_dominator(block).filter(|&dominator| above_kept.insert(dominator)) {
            block = dominator;
        }
    }
    let mut seen = HashSet::new();
    let mut headers = Vec::new();
    for block in tree.blocks() {
        let is_header = |&target: &Block| tree.position(target) <= tree.position(block) && seen.insert(target);
        headers.extend(block.successors(ir).filter(is_header));
    }

    for header in headers {
        let dominator = tree.immediate_dominator(header).filter(|dominator| !above_kept.contains(dominator));
        let end = dominator.and_then(|dominator| dominator.last_op(rewriter));
        let start = header.ops(rewriter).find(|op| !op.is::<llvm::LandingpadOp>(rewriter));
        let Some((end, start)) = end.zip(start) else { continue };
        let pointer = pointer_type(rewriter);
        let mark = rewriter.before(end).create(llvm::StackSaveOp::build(pointer)).result_at(rewriter, 0);
        rewriter.before(start).create(llvm::StackRestoreOp::build(mark));
    }
}
