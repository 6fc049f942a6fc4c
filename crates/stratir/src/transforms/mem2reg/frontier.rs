//! Searching forward from a slot's writes for the blocks where they meet: iterated dominance frontiers.
//!
//! The frontier of a block is the targets of those edges out of its subtree whose target is no deeper than the block.
//! Edges are kept in the order of their sources, under a tree of minimal depths, and each is taken out once it is found.
//! So a query costs O(log n) for each edge that it finds, however large the function is.
//!
//! Blocks are named by their positions in the dominator tree.

use std::ops::Range;

use crate::analysis::DominatorTree;

/// An edge that does not come from its target's immediate dominator.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct JoinEdge {
    source: u32,
    target: u32,
}

impl JoinEdge {
    pub(super) fn new(tree: &DominatorTree, source: usize, target: usize) -> Option<Self> {
        (tree.parent(target) != Some(source)).then_some(Self { source: source as u32, target: target as u32 })
    }

    pub(super) fn source(self) -> usize {
        self.source as usize
    }

    pub(super) fn target(self) -> usize {
        self.target as usize
    }
}

/// The depth of an edge that has been taken out.
const TAKEN: u32 = u32::MAX;

pub(super) struct Frontiers {
    edges: Vec<JoinEdge>,
    /// A binary heap's layout, whose leaves are the depths of the targets.
    least_depth: Vec<u32>,
}

/// Asks for those of some edges whose targets are at most `depth` deep.
struct Query {
    edges: Range<usize>,
    depth: u32,
    /// It stops once more than this many have been found.
    budget: usize,
}

impl Frontiers {
    /// The frontiers along `edges`, which are in the order of their sources.
    pub(super) fn new(tree: &DominatorTree, edges: Vec<JoinEdge>) -> Self {
        let leaves = edges.len().next_power_of_two();
        let mut least_depth = vec![TAKEN; 2 * leaves];
        for (edge, depth) in edges.iter().zip(&mut least_depth[leaves..]) {
            *depth = tree.depth(edge.target());
        }
        for node in (1..leaves).rev() {
            least_depth[node] = least_depth[2 * node].min(least_depth[2 * node + 1]);
        }
        Self { edges, least_depth }
    }

    pub(super) fn edges(&self) -> &[JoinEdge] {
        &self.edges
    }

    fn set_depth(&mut self, edge: usize, depth: u32) {
        let mut node = self.least_depth.len() / 2 + edge;
        self.least_depth[node] = depth;
        while node > 1 {
            node /= 2;
            let least = self.least_depth[2 * node].min(self.least_depth[2 * node + 1]);
            if std::mem::replace(&mut self.least_depth[node], least) == least {
                break;
            }
        }
    }

    /// Adds the answers under `node`, which covers the edges `covered`.
    fn find(&self, node: usize, covered: Range<usize>, query: &Query, found: &mut Vec<usize>) {
        let is_outside = covered.end <= query.edges.start || query.edges.end <= covered.start;
        if self.least_depth[node] > query.depth || is_outside || found.len() > query.budget {
            return;
        }
        if covered.len() == 1 {
            return found.push(covered.start);
        }
        let middle = covered.start.midpoint(covered.end);
        self.find(2 * node, covered.start..middle, query, found);
        self.find(2 * node + 1, middle..covered.end, query, found);
    }

    /// The iterated frontier of `writing`, among the blocks that its first strictly dominates. There is no answer if
    /// it takes more than `budget` edges. `is_found` has a `false` for each block, before and after.
    pub(super) fn iterated(
        &mut self,
        tree: &DominatorTree,
        writing: &[usize],
        budget: usize,
        is_found: &mut [bool],
    ) -> Option<Vec<usize>> {
        let (mut frontier, mut taken) = (Vec::with_capacity(16), Vec::with_capacity(32));
        let allowed = writing[0] + 1..tree.subtree(writing[0]).end;
        let mut next = 1;
        while taken.len() <= budget
            && let Some(&block) = writing.get(next).or_else(|| frontier.get(next - writing.len()))
        {
            next += 1;
            let (subtree, already) = (tree.subtree(block), taken.len());
            let first_from = |source: usize| self.edges.partition_point(|edge| edge.source() < source);
            let edges = first_from(subtree.start)..first_from(subtree.end);
            self.find(1, 0..self.least_depth.len() / 2, &Query { edges, depth: tree.depth(block), budget }, &mut taken);
            for &edge in &taken[already..] {
                self.set_depth(edge, TAKEN);
                let target = self.edges[edge].target();
                if allowed.contains(&target) && !std::mem::replace(&mut is_found[target], true) {
                    frontier.push(target);
                }
            }
        }
        for &edge in &taken {
            self.set_depth(edge, tree.depth(self.edges[edge].target()));
        }
        for &block in &frontier {
            is_found[block] = false;
        }
        (taken.len() <= budget).then_some(frontier)
    }
}
