//! The loops of one region's graph of blocks.

use std::ops::Range;
use std::rc::Rc;

use super::DominatorTree;
use crate::{Block, Ir};

/// One of the [`NaturalLoops`] of a region. It means nothing to those of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NaturalLoop(usize);

/// The cycles of a region that can be entered only through one block, their header. Cycles with one header are one
/// loop. A cycle with several entries is no loop, though it may hold some, or lie in one.
///
/// It takes near-linear time to build, and is good as long as the dominator tree is.
#[doc(alias = "CFGLoopInfo", alias = "LoopInfo")]
#[derive(Clone, Debug)]
pub struct NaturalLoops {
    tree: Rc<DominatorTree>,
    /// Inner loops come first.
    loops: Vec<Record>,
    /// For each position in the tree.
    innermost: Vec<Option<NaturalLoop>>,
    /// The blocks that are in loops, such that each loop's are adjacent.
    members: Vec<Block>,
}

#[derive(Clone, Debug)]
struct Record {
    header: Block,
    parent: Option<NaturalLoop>,
    depth: usize,
    members: Range<usize>,
}

/// The header of the outermost loop found so far around `position`, or else `position`.
fn outermost(merged: &mut [usize], mut position: usize) -> usize {
    while merged[position] != position {
        merged[position] = merged[merged[position]];
        position = merged[position];
    }
    position
}

impl NaturalLoops {
    /// The loops among the blocks of `tree`, which holds dominators and not post-dominators.
    pub fn new(ir: &Ir, tree: Rc<DominatorTree>) -> Self {
        let count = tree.blocks().len();
        let (mut loops, mut innermost) = (Vec::<Record>::new(), vec![None::<NaturalLoop>; count]);
        let (mut merged, mut pending): (Vec<_>, _) = ((0..count).collect(), Vec::new());
        let sources = |position| tree.block_at(position).predecessors(ir).filter_map(|source| tree.position(source));
        for header in (0..count).rev() {
            pending.extend(sources(header).filter(|source| tree.subtree(header).contains(source)));
            if pending.is_empty() {
                continue;
            }
            let (found, mut size) = (Some(NaturalLoop(loops.len())), 1);
            innermost[header] = found;
            while let Some(position) = pending.pop() {
                let position = outermost(&mut merged, position);
                if position == header {
                    continue;
                }
                merged[position] = header;
                pending.extend(sources(position));
                if let Some(inner) = innermost[position] {
                    loops[inner.0].parent = found;
                    size += loops[inner.0].members.len();
                } else {
                    innermost[position] = found;
                    size += 1;
                }
            }
            loops.push(Record { header: tree.block_at(header), parent: None, depth: 1, members: 0..size });
        }
        let mut found = Self { tree, loops, innermost, members: Vec::new() };
        found.list_members();
        found
    }

    /// Gives each loop, whose size is known, its place in `members`.
    fn list_members(&mut self) {
        let mut next_free = vec![0; self.loops.len()];
        for (block, innermost) in self.tree.blocks().zip(&self.innermost) {
            let Some(NaturalLoop(index)) = *innermost else { continue };
            if self.loops[index].header == block {
                let (size, mut start) = (self.loops[index].members.len(), self.members.len());
                if let Some(NaturalLoop(parent)) = self.loops[index].parent {
                    start = next_free[parent];
                    next_free[parent] += size;
                    self.loops[index].depth = self.loops[parent].depth + 1;
                } else {
                    self.members.resize(start + size, block);
                }
                (self.loops[index].members, next_free[index]) = (start..start + size, start);
            }
            self.members[next_free[index]] = block;
            next_free[index] += 1;
        }
    }

    /// All the loops, each before those inside it.
    pub fn loops(&self) -> impl ExactSizeIterator<Item = NaturalLoop> + DoubleEndedIterator + use<> {
        (0..self.loops.len()).rev().map(NaturalLoop)
    }

    /// The smallest loop that holds `block`.
    #[doc(alias = "getLoopFor")]
    pub fn innermost(&self, block: Block) -> Option<NaturalLoop> {
        self.innermost[self.tree.position(block)?]
    }

    /// The block through which a loop is entered.
    pub fn header(&self, of: NaturalLoop) -> Block {
        self.loops[of.0].header
    }

    /// The smallest loop around a loop.
    pub fn parent(&self, of: NaturalLoop) -> Option<NaturalLoop> {
        self.loops[of.0].parent
    }

    /// How many loops hold a loop's header. It is 1 for an outermost loop.
    pub fn depth(&self, of: NaturalLoop) -> usize {
        self.loops[of.0].depth
    }

    /// A loop's blocks, with those of the loops inside it. The header is first.
    pub fn blocks(&self, of: NaturalLoop) -> &[Block] {
        &self.members[self.loops[of.0].members.clone()]
    }

    /// Whether `block` is among a loop's blocks. It takes constant time.
    pub fn contains(&self, of: NaturalLoop, block: Block) -> bool {
        self.innermost(block).is_some_and(|inner| self.loops[of.0].members.contains(&self.loops[inner.0].members.start))
    }

    /// The source of each edge from inside a loop to its header.
    pub fn latches(&self, ir: &Ir, of: NaturalLoop) -> impl Iterator<Item = Block> {
        self.header(of).predecessors(ir).filter(move |&source| self.contains(of, source))
    }

    /// Each edge that leaves a loop, as its source and its target.
    pub fn exits(&self, ir: &Ir, of: NaturalLoop) -> impl Iterator<Item = (Block, Block)> {
        let edges = self.blocks(of).iter().flat_map(|&from| from.successors(ir).map(move |to| (from, to)));
        edges.filter(move |&(_, to)| !self.contains(of, to))
    }

    /// The reachable block outside a loop that branches to its header, if there is just one.
    #[doc(alias = "getLoopPredecessor", alias = "preheader")]
    pub fn entering_block(&self, ir: &Ir, of: NaturalLoop) -> Option<Block> {
        let is_outside = |&source: &Block| self.tree.is_reachable(source) && !self.contains(of, source);
        let mut sources = self.header(of).predecessors(ir).filter(is_outside);
        sources.next().filter(|&first| sources.all(|source| source == first))
    }
}
