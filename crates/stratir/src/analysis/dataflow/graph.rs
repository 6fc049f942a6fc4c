//! Every way in which control and values can move, asked of the interfaces once, so that the solvers pay for an edge
//! only when they cross it.

use std::ops::Range;

use hashbrown::HashSet;

use super::build::{Callable, Part, build_part};
use crate::interfaces::{AnyBranch, AnyRegionBranch, Flow};
use crate::ir::functions_in;
use crate::ir::unit::NONE;
use crate::{Block, Ir, Op, Value, parallel};

/// How the solvers treat an op.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// It ends its block, and does no more than choose where control goes.
    Terminator,
    /// A call or an op with regions, into which edges lead.
    Followed,
    /// A call, or an op with regions or successors, that nothing describes.
    Opaque,
}

/// A place where control can be.
#[derive(Clone, Copy)]
pub(crate) enum Point {
    /// In code that is not analysed.
    Outside,
    Before(Op),
    /// In a followed op, on the way to its callee or first region.
    Inside(Op),
    End(Block),
    /// Where the returns of the function with this number meet, so that calls and returns are not multiplied.
    Return(u32),
}

/// One value that is passed along an edge. Either end is [`NONE`] if it cannot be seen.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    pub(crate) from: u32,
    pub(crate) to: u32,
    /// The value at `to`, where `from` cannot be seen.
    pub(crate) unseen: Option<Value>,
}

pub(crate) struct Edge {
    /// Where control comes from and goes to, unless the edge only holds links.
    pub(crate) ends: Option<(Point, Point)>,
    /// The block that it makes reachable.
    pub(crate) enters: Option<Block>,
    /// Which outcome of its gate's decision it is: a successor's index, or a [`choice_of`].
    pub(super) choice: u32,
    pub(super) links: Range<u32>,
}

pub(super) fn choice_of(target: Flow) -> u32 {
    match target {
        Flow::Parent => NONE,
        Flow::Region(index) => index as u32,
    }
}

/// Who says which edges of a gate are taken.
#[derive(Clone, Copy)]
pub(crate) enum Decision {
    All,
    Branch(AnyBranch),
    /// The op with the regions, where control is, and the op that it comes from.
    Regions(AnyRegionBranch, Flow, Op),
}

/// Edges that are decided together.
pub(super) struct Gate {
    pub(super) decision: Decision,
    pub(super) edges: Range<u32>,
}

/// A place in, or the size of, each of the tables that are shared by all units.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub(crate) ops: u32,
    pub(super) blocks: u32,
    /// A cell holds the fact of a value, or of a function's result.
    pub(crate) cells: u32,
}

#[derive(Clone, Copy, Default)]
struct Span {
    part: u32,
    start: Counts,
    size: Counts,
}

/// Numbers the ops, blocks and values of several units consecutively.
#[derive(Default)]
pub(crate) struct Numbering {
    first_unit: u32,
    spans: Vec<Span>,
    pub(crate) total: Counts,
    generations: Generations,
}

/// By number, the generation that each slot had. It tells what is made later from what was erased in its place.
#[derive(Default)]
struct Generations {
    ops: Vec<u16>,
    blocks: Vec<u16>,
    cells: Vec<u16>,
}

macro_rules! numbers {
    ($($name:ident, $handle:ident, $table:ident;)*) => {$(
        /// [`NONE`] for what was in none of the units.
        #[inline]
        pub(crate) fn $name(&self, handle: $handle) -> u32 {
            let number = match self.spans.get(handle.0.unit().wrapping_sub(self.first_unit) as usize) {
                Some(span) if handle.0.index() < span.size.$table => span.start.$table + handle.0.index(),
                _ => return NONE,
            };
            if self.generations.$table[number as usize] == handle.0.generation() { number } else { NONE }
        }
    )*};
}

impl Numbering {
    numbers! {
        op, Op, ops;
        block, Block, blocks;
        cell, Value, cells;
    }

    /// The position of a unit among those numbered.
    pub(super) fn part(&self, unit: u32) -> Option<u32> {
        let span = self.spans.get(unit.wrapping_sub(self.first_unit) as usize)?;
        (span.size.blocks > 0).then_some(span.part)
    }

    fn of(ir: &Ir, owners: &[Op]) -> Self {
        let units = || owners.iter().map(|owner| owner.region_at(ir, 0).0.unit());
        let (Some(first_unit), Some(last_unit)) = (units().min(), units().max()) else { return Self::default() };
        let (mut spans, mut total) = (vec![Span::default(); (last_unit - first_unit) as usize + 1], Counts::default());
        let mut generations = Generations::default();
        for (id, part) in units().zip(0..) {
            let unit = ir.unit(id);
            generations.ops.extend(unit.ops.iter().map(|record| record.generation));
            generations.blocks.extend(unit.blocks.iter().map(|record| record.generation));
            generations.cells.extend(unit.values.iter().map(|record| record.generation));
            let [ops, blocks, cells] = [unit.ops.len(), unit.blocks.len(), unit.values.len()].map(|size| size as u32);
            spans[(id - first_unit) as usize] = Span { part, start: total, size: Counts { ops, blocks, cells } };
            total = Counts { ops: total.ops + ops, blocks: total.blocks + blocks, cells: total.cells + cells };
        }
        Self { first_unit, spans, total, generations }
    }
}

pub(crate) struct Graph {
    pub(crate) numbering: Numbering,
    /// The root, and each op inside it with a body of its own, with the gate through which it is entered from outside.
    pub(crate) owners: Vec<(Op, u32)>,
    /// By op.
    pub(super) roles: Vec<Role>,
    /// By block: the gates that control meets in it.
    pub(super) block_gates: Vec<Range<u32>>,
    pub(super) gates: Vec<Gate>,
    pub(crate) edges: Vec<Edge>,
    pub(super) links: Vec<Link>,
    /// The gates through which control comes from outside.
    pub(super) entries: Vec<u32>,
}

impl Graph {
    #[track_caller]
    pub(crate) fn new(ir: &Ir, root: Op) -> Self {
        let (mut owners, mut pending) = (Vec::new(), vec![root]);
        while let Some(owner) = pending.pop() {
            if owner.regions(ir).any(|region| !region.is_empty(ir)) {
                owners.push(owner);
                pending.extend(functions_in(ir, owner).into_iter().rev());
            }
        }
        let mut numbering = Numbering::of(ir, &owners);
        let callables: Vec<_> =
            owners.iter().map(|&owner| Callable::of(ir, owner, root, &mut numbering.total.cells)).collect();
        let finds_names = callables.iter().flatten().any(|callable| callable.hidden_name.is_some());
        let build = |(): &mut (), owner| build_part(ir, owner, &numbering, &callables, finds_names);
        let parts = parallel::map(ir, owners.clone(), || (), build);

        let taken: HashSet<_> = parts.iter().flat_map(|part| &part.taken_names).copied().collect();
        let mut graph = Self {
            owners: Vec::with_capacity(parts.len()),
            roles: Vec::with_capacity(numbering.total.ops as usize),
            block_gates: Vec::with_capacity(numbering.total.blocks as usize),
            gates: Vec::with_capacity(parts.iter().map(|part| part.gates.len()).sum()),
            edges: Vec::with_capacity(parts.iter().map(|part| part.edges.len()).sum()),
            links: Vec::with_capacity(parts.iter().map(|part| part.links.len()).sum()),
            entries: Vec::new(),
            numbering,
        };
        for ((part, callable), owner) in parts.into_iter().zip(&callables).zip(owners) {
            graph.owners.push((owner, graph.gates.len() as u32));
            let hidden_name = callable.as_ref().and_then(|callable| callable.hidden_name);
            if hidden_name.is_none_or(|name| taken.contains(&name)) {
                graph.entries.push(graph.gates.len() as u32);
            }
            graph.append(part);
        }
        graph
    }

    fn append(&mut self, part: Part) {
        let shift = |range: Range<u32>, by: usize| range.start + by as u32..range.end + by as u32;
        let (gates, edges, links) = (self.gates.len(), self.edges.len(), self.links.len());
        self.roles.extend(part.roles);
        self.block_gates.extend(part.block_gates.into_iter().map(|range| shift(range, gates)));
        self.gates.extend(part.gates.into_iter().map(|gate| Gate { edges: shift(gate.edges, edges), ..gate }));
        self.edges.extend(part.edges.into_iter().map(|edge| Edge { links: shift(edge.links, links), ..edge }));
        self.links.extend(part.links);
    }

    pub(crate) fn role(&self, op: Op) -> Role {
        self.roles[self.numbering.op(op) as usize]
    }

    pub(crate) fn links_of(&self, edge: &Edge) -> &[Link] {
        &self.links[edge.links.start as usize..edge.links.end as usize]
    }

    /// The edges of a gate, with their numbers.
    pub(crate) fn edges_of(&self, gate: u32) -> impl Iterator<Item = (u32, &Edge)> {
        self.gates[gate as usize].edges.clone().map(|index| (index, &self.edges[index as usize]))
    }

    /// The gates that control meets in a block.
    pub(crate) fn gates_in(&self, block: Block) -> Range<u32> {
        self.block_gates[self.block(block)].clone()
    }

    /// The number of a block, which is beyond every table if the block is not known.
    pub(crate) fn block(&self, block: Block) -> usize {
        self.numbering.block(block) as usize
    }

    /// The edge along which the terminator of `block` goes to one of its successors.
    pub(crate) fn successor_edge(&self, block: Block, index: usize) -> Option<usize> {
        let gates = self.block_gates.get(self.block(block))?;
        let edges = &self.gates[gates.clone().next_back()? as usize].edges;
        (index < edges.len()).then(|| edges.start as usize + index)
    }
}

impl Point {
    pub(super) fn start_of(ir: &Ir, block: Block) -> Self {
        block.first_op(ir).map_or(Self::End(block), Self::Before)
    }

    pub(super) fn after(ir: &Ir, op: Op) -> Self {
        op.next(ir).map(Self::Before).or_else(|| op.block(ir).map(Self::End)).unwrap_or(Self::Outside)
    }
}
