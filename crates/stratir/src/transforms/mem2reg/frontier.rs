//! Where definitions in different blocks meet: iterated dominance frontiers.
//!
//! The frontier of a block is the targets of those edges out of its subtree whose target is no deeper than the block.
//! Edges are kept in the order of their sources, under a tree of minimal depths, and each is taken out once it is found.
//! So a query costs O(log n) for each edge that it finds, however large the function is.

use std::ops::Range;
use std::rc::Rc;

use crate::Ir;
use crate::analysis::DominatorTree;

pub(super) struct Frontiers {
    tree: Rc<DominatorTree>,
    /// The target of each edge that does not come from its immediate dominator.
    targets: Vec<u32>,
    /// For each position in the tree, and for its end: the first edge from there on.
    first_edge: Vec<u32>,
    /// A binary heap's layout, whose leaves are the depths of the targets.
    least_depth: Vec<u32>,
    is_found: Vec<bool>,
}

impl Frontiers {
    pub(super) fn new(ir: &Ir, tree: Rc<DominatorTree>) -> Self {
        let count = tree.blocks().len();
        let (mut targets, mut first_edge) = (Vec::with_capacity(count), Vec::with_capacity(count + 1));
        first_edge.push(0);
        for (source, block) in tree.blocks().enumerate() {
            let joins = block
                .successors(ir)
                .filter_map(|next| tree.position(next))
                .filter(|&next| tree.parent(next) != Some(source));
            targets.extend(joins.map(|next| next as u32));
            first_edge.push(targets.len() as u32);
        }
        let leaves = targets.len().next_power_of_two();
        let mut least_depth = vec![u32::MAX; 2 * leaves];
        targets
            .iter()
            .zip(&mut least_depth[leaves..])
            .for_each(|(&target, depth)| *depth = tree.depth(target as usize));
        for node in (1..leaves).rev() {
            least_depth[node] = least_depth[2 * node].min(least_depth[2 * node + 1]);
        }
        Self { is_found: vec![false; first_edge.len()], tree, targets, first_edge, least_depth }
    }

    fn set_depth(&mut self, edge: usize, depth: u32) {
        let mut node = self.least_depth.len() / 2 + edge;
        self.least_depth[node] = depth;
        while node > 1 {
            node /= 2;
            self.least_depth[node] = self.least_depth[2 * node].min(self.least_depth[2 * node + 1]);
        }
    }

    /// Adds the edges in `wanted` under `node`, which covers `covered`, whose targets are at most `depth` deep.
    fn find(&self, node: usize, covered: Range<usize>, wanted: &Range<usize>, depth: u32, found: &mut Vec<usize>) {
        if self.least_depth[node] > depth || covered.end <= wanted.start || wanted.end <= covered.start {
            return;
        }
        if covered.len() == 1 {
            return found.push(covered.start);
        }
        let middle = covered.start.midpoint(covered.end);
        self.find(2 * node, covered.start..middle, wanted, depth, found);
        self.find(2 * node + 1, middle..covered.end, wanted, depth, found);
    }

    /// The iterated frontier of the blocks at `pending`, among those that the block at `origin` strictly dominates.
    pub(super) fn iterated(&mut self, mut pending: Vec<usize>, origin: usize) -> Vec<usize> {
        let (mut frontier, mut taken) = (Vec::with_capacity(16), Vec::with_capacity(32));
        let allowed = origin + 1..self.tree.subtree(origin).end;
        while let Some(block) = pending.pop() {
            let (subtree, already) = (self.tree.subtree(block), taken.len());
            let edges = self.first_edge[subtree.start] as usize..self.first_edge[subtree.end] as usize;
            self.find(1, 0..self.least_depth.len() / 2, &edges, self.tree.depth(block), &mut taken);
            for &edge in &taken[already..] {
                self.set_depth(edge, u32::MAX);
                let target = self.targets[edge] as usize;
                if allowed.contains(&target) && !std::mem::replace(&mut self.is_found[target], true) {
                    frontier.push(target);
                    pending.push(target);
                }
            }
        }
        taken.into_iter().for_each(|edge| self.set_depth(edge, self.tree.depth(self.targets[edge] as usize)));
        frontier.iter().for_each(|&block| self.is_found[block] = false);
        frontier
    }
}
