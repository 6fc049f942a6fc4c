//! The dominators, or post-dominators, of one region's blocks.

use super::block_numbers::BlockNumbers;
use crate::ir::unit::NONE;
use crate::{Block, Ir, Region};

/// Which blocks of a region dominate which. It takes near-linear time to build, and answers in constant time.
///
/// An unreachable block is dominated by every block, and dominates only unreachable ones.
#[derive(Clone, Debug)]
pub struct DominatorTree {
    /// The position of each reachable block in `nodes`.
    positions: BlockNumbers,
    /// In pre-order of the tree. Children are in reverse post-order of the graph.
    nodes: Vec<Node>,
    /// How many blocks the region has, reachable or not.
    block_count: usize,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    block: Block,
    parent: u32,
    /// The position after the last descendant.
    end: u32,
    depth: u32,
}

/// A depth-first numbering. Number 0 is a root above the real ones, which has no block.
struct Search {
    numbers: BlockNumbers,
    block_count: usize,
    blocks: Vec<Block>,
    parents: Vec<u32>,
    post_order: Vec<u32>,
    /// Each edge as (to, from).
    edges: Vec<(u32, u32)>,
}

impl Search {
    fn run<I: Iterator<Item = Block>>(
        ir: &Ir,
        region: Region,
        roots: impl Iterator<Item = Block>,
        targets: impl Fn(Block) -> I,
    ) -> Self {
        let (numbers, count) = BlockNumbers::new(ir, region);
        let mut search = Self {
            numbers,
            block_count: count,
            blocks: Vec::new(),
            parents: vec![0],
            post_order: Vec::new(),
            edges: Vec::new(),
        };
        let mut stack = Vec::with_capacity(count);
        search.blocks.reserve(count);
        search.parents.reserve(count);
        search.post_order.reserve(count);
        search.edges.reserve(2 * count);
        for root in roots {
            if search.numbers.get(root).is_none() {
                stack.extend(search.visit(root, 0).map(|number| (number, targets(root))));
            }
            while let Some((from, rest)) = stack.last_mut() {
                match rest.next() {
                    Some(block) => {
                        let visited = search.visit(block, *from);
                        stack.extend(visited.map(|number| (number, targets(block))));
                    }
                    None => search.post_order.extend(stack.pop().map(|(number, _)| number)),
                }
            }
        }
        search
    }

    /// Records an edge, and returns the block's number if it is new.
    fn visit(&mut self, block: Block, from: u32) -> Option<u32> {
        let fresh = self.parents.len() as u32;
        let number = self.numbers.get_or_insert(block, fresh);
        self.edges.push((number, from));
        (number == fresh).then(|| {
            self.blocks.push(block);
            self.parents.push(from);
            number
        })
    }

    /// Lengauer and Tarjan's algorithm, with path compression.
    fn immediate_dominators(&mut self) -> Vec<u32> {
        let count = self.parents.len();
        let mut semi: Vec<u32> = (0..count as u32).collect();
        let (mut best, mut ancestor, mut dominator) = (semi.clone(), vec![NONE; count], vec![0; count]);
        let (mut bucket, mut next_in_bucket, mut path) = (vec![NONE; count], vec![NONE; count], Vec::new());
        let mut lowest = |start: u32, ancestor: &mut [u32], semi: &[u32]| {
            let mut at = start as usize;
            while ancestor[at] != NONE && ancestor[ancestor[at] as usize] != NONE {
                path.push(at);
                at = ancestor[at] as usize;
            }
            while let Some(at) = path.pop() {
                let above = ancestor[at] as usize;
                if semi[best[above] as usize] < semi[best[at] as usize] {
                    best[at] = best[above];
                }
                ancestor[at] = ancestor[above];
            }
            best[start as usize] as usize
        };
        self.edges.sort_unstable_by_key(|edge| edge.0);
        for incoming in self.edges.chunk_by(|a, b| a.0 == b.0).rev() {
            let (node, parent) = (incoming[0].0 as usize, self.parents[incoming[0].0 as usize]);
            for &(_, from) in incoming {
                semi[node] = semi[node].min(semi[lowest(from, &mut ancestor, &semi)]);
            }
            next_in_bucket[node] = std::mem::replace(&mut bucket[semi[node] as usize], node as u32);
            ancestor[node] = parent;
            let mut waiting = std::mem::replace(&mut bucket[parent as usize], NONE);
            while waiting != NONE {
                let low = lowest(waiting, &mut ancestor, &semi);
                dominator[waiting as usize] = if semi[low] < semi[waiting as usize] { low as u32 } else { parent };
                waiting = next_in_bucket[waiting as usize];
            }
        }
        for node in 1..count {
            if dominator[node] != semi[node] {
                dominator[node] = dominator[dominator[node] as usize];
            }
        }
        dominator
    }

    fn into_tree(mut self) -> DominatorTree {
        let dominator = self.immediate_dominators();
        let mut sizes = vec![1u32; dominator.len()];
        for node in (1..dominator.len()).rev() {
            sizes[dominator[node] as usize] += sizes[node];
        }
        let mut nodes: Vec<_> =
            self.blocks.iter().map(|&block| Node { block, parent: NONE, end: 0, depth: 0 }).collect();
        let (mut positions, mut next_child) = (vec![NONE; dominator.len()], vec![0; dominator.len()]);
        for node in self.post_order.iter().rev().map(|&node| node as usize) {
            let above = dominator[node] as usize;
            let (position, parent) = (next_child[above], positions[above]);
            next_child[above] += sizes[node];
            (positions[node], next_child[node]) = (position, position + 1);
            let depth = nodes.get(parent as usize).map_or(0, |parent| parent.depth + 1);
            nodes[position as usize] =
                Node { block: self.blocks[node - 1], parent, end: position + sizes[node], depth };
        }
        self.numbers.renumber(&positions);
        DominatorTree { positions: self.numbers, nodes, block_count: self.block_count }
    }
}

impl DominatorTree {
    /// The dominators of a region's blocks.
    #[track_caller]
    pub fn new(ir: &Ir, region: Region) -> Self {
        let targets = |block: Block| block.successors(ir).filter(move |target| target.region(ir) == region);
        Search::run(ir, region, region.entry(ir).into_iter(), targets).into_tree()
    }

    /// The post-dominators of a region's blocks. The roots are the blocks with no successor, and one block of each
    /// loop that never ends.
    #[track_caller]
    pub fn reversed(ir: &Ir, region: Region) -> Self {
        let targets = |block: Block| block.predecessors(ir).filter(move |source| source.region(ir) == region);
        let exits = region.blocks(ir).filter(|block| block.successors(ir).len() == 0);
        // Of the blocks not yet reached, the one that a backward search finishes last lies in a loop that leads
        // nowhere else (Kosaraju).
        let backward = Search::run(ir, region, region.blocks(ir).rev(), targets);
        let in_loops = backward.post_order.iter().rev().map(|&node| backward.blocks[node as usize - 1]);
        Search::run(ir, region, exits.chain(in_loops), targets).into_tree()
    }

    /// The reachable blocks, each before those that it dominates. Along an edge that closes no cycle, the source
    /// comes first if the graph is reducible.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator + Clone {
        self.nodes.iter().map(|node| node.block)
    }

    /// Where a reachable block is in [`Self::blocks`].
    #[inline]
    pub fn position(&self, block: Block) -> Option<usize> {
        self.positions.get(block).map(|position| position as usize)
    }

    /// Whether some path leads to the block.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.positions.get(block).is_some()
    }

    /// Whether every path to `block` passes `dominator`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let Some(position) = self.position(block) else { return true };
        self.position(dominator).is_some_and(|above| self.subtree(above).contains(&position))
    }

    /// The nearest other block that dominates `block`.
    #[doc(alias = "idom")]
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        Some(self.nodes[self.parent(self.position(block)?)?].block)
    }

    /// The blocks whose immediate dominator is `block`.
    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> {
        let inside = self.position(block).map_or(0..0, |position| self.subtree(position));
        let present = move |position: usize| (position < inside.end).then_some(position);
        let positions =
            std::iter::successors(present(inside.start + 1), move |&child| present(self.nodes[child].end as usize));
        positions.map(|position| self.nodes[position].block)
    }

    /// The nearest block that dominates both.
    #[doc(alias = "findNearestCommonDominator")]
    pub fn common_dominator(&self, first: Block, second: Block) -> Option<Block> {
        std::iter::successors(Some(first), |&block| self.immediate_dominator(block))
            .find(|&block| self.dominates(block, second))
    }

    /// Whether no block of the region is unreachable.
    pub(crate) fn reaches_all(&self) -> bool {
        self.nodes.len() == self.block_count
    }

    #[inline]
    pub(crate) fn block_at(&self, position: usize) -> Block {
        self.nodes[position].block
    }

    #[inline]
    pub(crate) fn parent(&self, position: usize) -> Option<usize> {
        Some(self.nodes[position].parent).filter(|&parent| parent != NONE).map(|parent| parent as usize)
    }

    #[inline]
    pub(crate) fn depth(&self, position: usize) -> u32 {
        self.nodes[position].depth
    }

    /// The positions of a block and of those that it dominates.
    #[inline]
    pub(crate) fn subtree(&self, position: usize) -> std::ops::Range<usize> {
        position..self.nodes[position].end as usize
    }
}
