//! Finding the blocks of a region that need an argument for a slot.
//!
//! They are those where writes meet and the slot is live. Either set alone can be most of the function. A variable that
//! is set before a chain of clean-ups meets other values all along the chain, though nothing reads it there. One that
//! is read at the end is live all the way, though its writes meet only once. So a search for each set is given a
//! growing budget in turn, and the first to finish decides.

use std::rc::Rc;

use super::frontier::{Frontiers, JoinEdge};
use super::live::Liveness;
use crate::Ir;
use crate::analysis::DominatorTree;

/// Enough for nearly every slot of a function that a person wrote.
const FIRST_BUDGET: usize = 64;
const BUDGET_GROWTH: usize = 4;

/// Where a region's blocks use a slot, by their positions in the dominator tree, in order.
pub(super) struct BlockUses<'a> {
    /// The first is where the slot starts. It dominates all the others, and those that read.
    pub(super) writing: &'a [usize],
    /// The blocks, other than that first, that read the slot before they write it.
    pub(super) reading: &'a [usize],
    /// Whether what it holds on leaving the region may be needed.
    pub(super) is_read_at_exits: bool,
}

impl BlockUses<'_> {
    /// Whether it is plain that no read sees more than one write, as with a variable that is set once.
    pub(super) fn needs_no_join(&self, tree: &DominatorTree) -> bool {
        match *self.writing {
            [_] => true,
            _ if self.is_read_at_exits => false,
            [_, only] => self.reading.iter().all(|&reader| only < reader && reader < tree.subtree(only).end),
            _ => self.reading.is_empty(),
        }
    }
}

/// What all the slots of a region share.
pub(super) struct JoinFinder {
    tree: Rc<DominatorTree>,
    frontiers: Frontiers,
    /// Most regions never need it.
    liveness: Option<Liveness>,
    is_found: Vec<bool>,
    /// Whether the last search to finish went backward. A function's slots tend to be alike.
    goes_backward: bool,
}

impl JoinFinder {
    pub(super) fn new(ir: &Ir, tree: Rc<DominatorTree>) -> Self {
        let mut edges = Vec::with_capacity(tree.blocks().len());
        for (source, block) in tree.blocks().enumerate() {
            edges.extend(block.successors(ir).filter_map(|next| JoinEdge::new(&tree, source, tree.position(next)?)));
        }
        let (frontiers, is_found) = (Frontiers::new(&tree, edges), vec![false; tree.blocks().len()]);
        Self { tree, frontiers, liveness: None, is_found, goes_backward: false }
    }

    /// The blocks where writes meet. Those where the slot is dead may be left out.
    pub(super) fn joins(&mut self, ir: &Ir, uses: &BlockUses<'_>) -> Vec<usize> {
        let mut budget = FIRST_BUDGET + BUDGET_GROWTH * (uses.writing.len() + uses.reading.len());
        loop {
            for _ in 0..2 {
                if let Some(joins) = self.search(ir, uses, budget) {
                    return joins;
                }
                self.goes_backward = !self.goes_backward;
            }
            budget *= BUDGET_GROWTH;
        }
    }

    fn search(&mut self, ir: &Ir, uses: &BlockUses<'_>, budget: usize) -> Option<Vec<usize>> {
        let tree = &self.tree;
        if !self.goes_backward {
            return self.frontiers.iterated(tree, uses.writing, budget, &mut self.is_found);
        }
        let liveness = self.liveness.get_or_insert_with(|| Liveness::new(ir, tree, self.frontiers.edges()));
        let mut edges = liveness.join_edges(ir, tree, uses, budget)?;
        edges.sort_unstable();
        Frontiers::new(tree, edges).iterated(tree, uses.writing, usize::MAX, &mut self.is_found)
    }
}

#[cfg(test)]
mod tests {
    use std::fmt::Write;

    use super::*;
    use crate::Context;

    /// The blocks at whose start a read can see what the slot holds.
    fn live_blocks(ir: &Ir, tree: &DominatorTree, uses: &BlockUses<'_>) -> Vec<usize> {
        let (mut live, mut next) = (uses.reading.to_vec(), 0);
        while let Some(&position) = live.get(next) {
            next += 1;
            for source in tree.block_at(position).predecessors(ir).filter_map(|source| tree.position(source)) {
                if !live.contains(&source) && !uses.writing.contains(&source) {
                    live.push(source);
                }
            }
        }
        live
    }

    /// Small functions never spend the first budget, so nothing else would try the backward search on odd graphs.
    #[test]
    fn both_searches_find_the_same_live_joins() {
        let mut state = 1u64;
        let mut below = |bound: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            (state >> 33) as usize % bound
        };
        let mut context = Context::new();
        context.allow_unregistered_dialects(true);
        let (ir, mut join_count) = (&mut Ir::new(context), 0);
        for _ in 0..600 {
            let (count, odds_of_going_back) = (3 + below(60), 2 + below(20));
            let mut text = String::from("\"toy.f\"() ({\n");
            for block in 0..count {
                let reach = if below(4) == 0 { count } else { 3 };
                let mut target = || match below(odds_of_going_back) {
                    0 => block.saturating_sub(below(reach)).max(1),
                    _ => count.min(block + 1 + below(reach)),
                };
                writeln!(text, "^b{block}: \"toy.go\"()[^b{}, ^b{}] : () -> ()", block + 1, target()).unwrap();
            }
            write!(text, "^b{count}: \"toy.stop\"() : () -> () }}) : () -> ()").unwrap();
            let function = ir.parse(&text).unwrap().body(ir).first_op(ir).unwrap();
            let tree = Rc::new(DominatorTree::new(ir, function.region_at(ir, 0)));
            let mut finder = JoinFinder::new(ir, tree.clone());
            for _ in 0..20 {
                let (origin, odds) = (below(3), 2 + below(count));
                let inside = origin + 1..tree.subtree(origin).end;
                let writing: Vec<_> = [origin].into_iter().chain(inside.clone().filter(|_| below(odds) == 0)).collect();
                let reading: Vec<_> = inside.filter(|_| below(odds) == 0).collect();
                let uses = BlockUses { writing: &writing, reading: &reading, is_read_at_exits: false };
                let live = live_blocks(ir, &tree, &uses);
                let [forward, backward] = [false, true].map(|goes_backward| {
                    finder.goes_backward = goes_backward;
                    let mut joins = finder.search(ir, &uses, usize::MAX).unwrap();
                    joins.retain(|join| live.contains(join));
                    joins.sort_unstable();
                    joins
                });
                assert_eq!(forward, backward, "writes in {writing:?} and reads in {reading:?} of\n{text}");
                assert!(forward.is_empty() || !uses.needs_no_join(&tree));
                join_count += forward.len();
            }
        }
        assert!(join_count > 10_000);
    }
}
