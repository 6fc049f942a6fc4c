//! Searching back from a slot's reads for the blocks where it is live, and where its writes may meet.
//!
//! A block starts with the value that its immediate dominator ends with, unless a write lies on a path between the two.
//! The blocks are ranked so that such paths stay within a range of ranks, and the search climbs the dominator tree while
//! no write is in those ranges. Each block also has a long step up, as in a skew-binary list, so a climb takes O(log n) steps.
//!
//! Blocks are named by their positions in the dominator tree.

use std::rc::Rc;

use smallvec::SmallVec;

use super::frontier::JoinEdge;
use super::joins::BlockUses;
use crate::Ir;
use crate::analysis::{DominatorTree, NaturalLoops};

/// A way up from a block to one that dominates it.
#[derive(Clone, Copy, Default)]
struct Climb {
    top: u32,
    /// Each path from `top` down to the block passes only ranks after that of `top`, and before this.
    end: u32,
}

pub(super) struct Liveness {
    /// For each block, its place in an order that follows the edges and keeps each loop together.
    ranks: Vec<u32>,
    /// For each block, the step to its immediate dominator.
    short: Vec<Climb>,
    long: Vec<Climb>,
    /// The blocks that leave the region.
    exits: Vec<usize>,
    /// For each block, the last search that found the slot live at its start.
    last_search: Vec<usize>,
    search_count: usize,
}

impl Liveness {
    pub(super) fn new(ir: &Ir, tree: &Rc<DominatorTree>, edges: &[JoinEdge]) -> Self {
        let loops = NaturalLoops::new(ir, tree.clone());
        let ranks = ranks(tree, &loops);
        let short = short_climbs(tree, &loops, &ranks, edges);
        let mut long = vec![Climb::default(); short.len()];
        let height = |position: usize, climb: Climb| tree.depth(position) - tree.depth(climb.top as usize);
        for position in 1..short.len() {
            let (parent, end) = (short[position].top as usize, short[position].end.max(ranks[position]));
            let (first, second) = (long[parent], long[long[parent].top as usize]);
            long[position] = if height(parent, first) == height(first.top as usize, second) {
                Climb { top: second.top, end: end.max(first.end).max(second.end) }
            } else {
                Climb { top: parent as u32, end }
            };
        }
        let is_exit =
            |&position: &usize| tree.block_at(position).last_op(ir).is_some_and(|last| last.exit_range(ir).is_some());
        let exits = (0..short.len()).filter(is_exit).collect();
        Self { last_search: vec![0; short.len()], search_count: 0, ranks, short, long, exits }
    }

    /// The edges into all the blocks where the slot is live and its writes meet, and perhaps into others. There is no
    /// answer if it takes more than `budget` steps.
    pub(super) fn join_edges(
        &mut self,
        ir: &Ir,
        tree: &DominatorTree,
        uses: &BlockUses<'_>,
        mut budget: usize,
    ) -> Option<Vec<JoinEdge>> {
        self.search_count += 1;
        let inherits = |position: &usize| uses.writing.binary_search(position).is_err();
        let mut written: SmallVec<[u32; 16]> = uses.writing.iter().map(|&position| self.ranks[position]).collect();
        written.sort_unstable();
        let is_clear = |climb: &Climb| {
            let after_top = written.partition_point(|&rank| rank <= self.ranks[climb.top as usize]);
            written.get(after_top).is_none_or(|&rank| rank >= climb.end)
        };
        let (mut pending, mut edges) = (uses.reading.to_vec(), Vec::new());
        if uses.is_read_at_exits {
            budget = budget.checked_sub(self.exits.len())?;
            pending.extend(self.exits.iter().copied().filter(inherits));
        }
        while let Some(position) = pending.pop() {
            if std::mem::replace(&mut self.last_search[position], self.search_count) == self.search_count {
                continue;
            }
            budget = budget.checked_sub(1)?;
            if let Some(climb) = [self.long[position], self.short[position]].into_iter().find(is_clear) {
                pending.extend(Some(climb.top as usize).filter(inherits));
                continue;
            }
            for source in tree.block_at(position).predecessors(ir) {
                budget = budget.checked_sub(1)?;
                let Some(source) = tree.position(source) else { continue };
                edges.extend(JoinEdge::new(tree, source, position));
                pending.extend(Some(source).filter(inherits));
            }
        }
        Some(edges)
    }
}

fn ranks(tree: &DominatorTree, loops: &NaturalLoops) -> Vec<u32> {
    let mut order = Vec::with_capacity(tree.blocks().len());
    for block in tree.blocks() {
        match loops.innermost(block) {
            None => order.push(block),
            Some(own) if loops.header(own) == block && loops.parent(own).is_none() => order.extend(loops.blocks(own)),
            Some(_) => {}
        }
    }
    let mut ranks = vec![0; order.len()];
    for (rank, position) in order.into_iter().filter_map(|block| tree.position(block)).enumerate() {
        ranks[position] = rank as u32;
    }
    ranks
}

fn short_climbs(tree: &DominatorTree, loops: &NaturalLoops, ranks: &[u32], edges: &[JoinEdge]) -> Vec<Climb> {
    let parent = |position: usize| tree.parent(position).unwrap_or(0);
    let mut highest_below = ranks.to_vec();
    for position in (1..ranks.len()).rev() {
        highest_below[parent(position)] = highest_below[parent(position)].max(highest_below[position]);
    }
    // Where an edge goes back from one child's subtree to an earlier child, a path may pass any of the children.
    let mut has_unordered_children = vec![false; ranks.len()];
    for edge in edges {
        has_unordered_children[parent(edge.target())] |= edge.source() >= tree.subtree(edge.target()).end;
    }
    // A block with no join edge comes straight from its parent.
    let mut climbs: Vec<_> = (0..ranks.len()).map(|position| Climb { top: parent(position) as u32, end: 0 }).collect();
    for target in edges.iter().map(|edge| edge.target()) {
        let block = tree.block_at(target);
        let headed = loops.innermost(block).filter(|&own| loops.header(own) == block);
        climbs[target].end = if has_unordered_children[parent(target)] {
            highest_below[parent(target)] + 1
        } else {
            ranks[target] + headed.map_or(0, |headed| loops.blocks(headed).len() as u32)
        };
    }
    climbs
}
