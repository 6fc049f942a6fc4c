//! One graph for all the blocks and regions of a function, made of the solver's open edges.

use hashbrown::HashMap;

use crate::analysis::Reachability;
use crate::analysis::dataflow::graph::{Graph, Point, Role};
use crate::ir::unit::NONE;
use crate::{Block, Ir, Op};

pub(super) const ENTRY: u32 = 0;
pub(super) const EXIT: u32 = 1;

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) from: u32,
    pub(super) to: u32,
    /// The node whose state it carries. That is `from`, unless the edge was added to cut a cycle.
    pub(super) source: u32,
    /// The solver's edge, whose values it passes.
    pub(super) passes: u32,
}

impl Edge {
    pub(super) fn new(from: u32, to: u32) -> Self {
        Self { from, to, source: from, passes: NONE }
    }
}

/// What chooses among the edges that leave a node.
#[derive(Clone, Copy)]
pub(super) enum Chooser {
    /// There is at most one.
    Nothing,
    /// The operands of a branch, of an op with regions, or of the exit of such a region.
    Operands(Op),
    /// An op that nothing describes. It may run its regions any number of times.
    Unknown(Op),
}

/// A node is a run of ops that ends with its block, or with an op that has regions.
pub(super) struct FlowGraph {
    /// By node.
    pub(super) choosers: Vec<Chooser>,
    pub(super) edges: Vec<Edge>,
    /// The reachable blocks, each with the node at its start and the one at its end. Those between follow in order.
    pub(super) blocks: Vec<(Block, u32, u32)>,
}

/// Whether `op` ends a node: it has regions that are part of the function.
pub(super) fn has_inner_flow(ir: &Ir, op: Op) -> bool {
    let record = ir.op_record(op).1;
    record.region_count > 0 && record.body == NONE
}

impl FlowGraph {
    /// Notes in `nodes`, by op, the node that each is in.
    pub(super) fn new(ir: &Ir, reachability: &Reachability, owner: Op, nodes: &mut [u32]) -> Self {
        let graph = reachability.graph();
        let choosers = vec![Chooser::Unknown(owner), Chooser::Nothing];
        let mut flow = Self { choosers, edges: Vec::new(), blocks: Vec::new() };
        // The node to which control returns from the regions of each op that nothing describes.
        let mut hubs = HashMap::<_, _>::from([(owner, EXIT)]);
        let mut pending = vec![owner];
        while let Some(parent) = pending.pop() {
            let blocks = parent.regions(ir).flat_map(|region| region.blocks(ir));
            for block in blocks.filter(|&block| reachability.is_reachable(block)) {
                let before = pending.len();
                flow.add_block(ir, graph, block, nodes, &mut pending);
                for &op in &pending[before..] {
                    if graph.role(op) == Role::Opaque {
                        let (node, hub) = (nodes[graph.numbering.op(op) as usize], flow.add_node(Chooser::Unknown(op)));
                        flow.edges.extend([Edge::new(node, hub), Edge::new(hub, node + 1)]);
                        hubs.insert(op, hub);
                    }
                }
            }
        }
        let ends: HashMap<Block, u32> = flow.blocks.iter().map(|&(block, _, end)| (block, end)).collect();
        let node_at = |point| match point {
            Point::Before(op) | Point::Inside(op) => Some(nodes[graph.numbering.op(op) as usize]),
            Point::End(block) => ends.get(&block).copied(),
            Point::Return(_) | Point::Outside => None,
        };
        for &(block, start, end) in &flow.blocks {
            if block.is_entry(ir)
                && let Some(&hub) = hubs.get(&block.parent_op(ir))
            {
                flow.edges.push(Edge::new(if hub == EXIT { ENTRY } else { hub }, start));
            }
            for (passes, edge) in reachability.open_edges_in(block) {
                let (from, to) = match edge.ends {
                    Some((Point::End(_), Point::Return(_) | Point::Outside)) => {
                        (Some(end), Some(hubs[&block.parent_op(ir)]))
                    }
                    Some((Point::Inside(op), _)) if !has_inner_flow(ir, op) => continue,
                    Some((from, to)) => (node_at(from), node_at(to)),
                    None => continue,
                };
                flow.edges.extend(from.zip(to).map(|(from, to)| Edge { passes, ..Edge::new(from, to) }));
            }
        }
        flow
    }

    pub(super) fn add_node(&mut self, chooser: Chooser) -> u32 {
        self.choosers.push(chooser);
        self.choosers.len() as u32 - 1
    }

    fn add_block(&mut self, ir: &Ir, graph: &Graph, block: Block, nodes: &mut [u32], parents: &mut Vec<Op>) {
        let start = self.choosers.len() as u32;
        for op in block.ops(ir) {
            nodes[graph.numbering.op(op) as usize] = self.choosers.len() as u32;
            if has_inner_flow(ir, op) {
                self.add_node(Chooser::Operands(op));
                parents.push(op);
            }
        }
        let end = self.add_node(match block.terminator(ir) {
            Some(op) if graph.role(op) == Role::Terminator => Chooser::Operands(op),
            other => Chooser::Unknown(other.unwrap_or_else(|| block.parent_op(ir))),
        });
        self.blocks.push((block, start, end));
    }
}
