//! Which code can run.

use std::sync::Arc;

use super::Constants;
use super::dataflow::graph::{Edge, Graph};
use crate::pass::Analysis;
use crate::{Block, Ir, Op};

/// The blocks and edges inside an op that control can reach, given all that [`Constants`] finds. A function that is
/// hidden from the outside is reached only through its uses. Cloning it is cheap.
#[doc(alias = "DeadCodeAnalysis")]
#[derive(Clone)]
pub struct Reachability {
    graph: Arc<Graph>,
    blocks: Arc<[bool]>,
    edges: Arc<[bool]>,
}

impl Reachability {
    /// Analyses all that is inside `root`.
    #[track_caller]
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        Constants::new(ir, root).reachability().clone()
    }

    /// Whether a block inside the root may run.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.blocks.get(self.graph.block(block)).is_none_or(|&is_reached| is_reached)
    }

    /// Whether control may go from `block` to the successor of its terminator that has this index.
    pub fn is_taken(&self, block: Block, successor: usize) -> bool {
        self.graph.successor_edge(block, successor).is_none_or(|edge| self.edges[edge])
    }

    pub(super) fn of_tables(graph: Arc<Graph>, blocks: Vec<bool>, edges: Vec<bool>) -> Self {
        Self { graph, blocks: blocks.into(), edges: edges.into() }
    }

    pub(super) fn graph(&self) -> &Arc<Graph> {
        &self.graph
    }

    pub(super) fn open_edges(&self) -> &[bool] {
        &self.edges
    }

    /// The edges of a gate that can be taken, with their numbers.
    pub(super) fn open_edges_of(&self, gate: u32) -> impl Iterator<Item = (u32, &Edge)> {
        self.graph.edges_of(gate).filter(|&(index, _)| self.edges[index as usize])
    }

    pub(super) fn open_edges_in(&self, block: Block) -> impl Iterator<Item = (u32, &Edge)> {
        self.graph.gates_in(block).flat_map(|gate| self.open_edges_of(gate))
    }
}

impl Analysis for Reachability {
    fn compute(ir: &Ir, op: Op) -> Self {
        Self::new(ir, op)
    }
}

impl std::fmt::Debug for Reachability {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reachability").finish_non_exhaustive()
    }
}
