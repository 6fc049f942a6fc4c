//! Analyses with one fact for each place between ops.

use std::collections::BinaryHeap;
use std::sync::Arc;

use super::graph::{Graph, Point, Role};
use super::{Lattice, Patience, Solver};
use crate::ir::unit::NONE;
use crate::{Block, Ir, Op};

/// An analysis whose facts move in the direction of execution.
#[doc(alias = "DenseForwardDataFlowAnalysis")]
pub trait DenseForward {
    /// What is known at a point.
    type Fact: Lattice;

    /// Turns the fact before a plain op, a branch or an exit into the one after it.
    fn transfer(&self, ir: &Ir, op: Op, fact: &mut Self::Fact);

    /// Turns the fact before a call or an op with regions, which the solver follows, into the one that goes inside.
    fn control(&self, ir: &Ir, op: Op, fact: &mut Self::Fact) {
        let _ = (ir, op, fact);
    }

    /// As [`Self::transfer`], for a call, or an op with regions or successors, that the solver cannot follow.
    fn opaque(&self, ir: &Ir, op: Op, fact: &mut Self::Fact) {
        let _ = (ir, op);
        *fact = Self::Fact::unknown();
    }

    /// The fact where control comes into `block` from code that the solver cannot see.
    fn boundary(&self, ir: &Ir, block: Block) -> Self::Fact {
        let _ = (ir, block);
        Self::Fact::unknown()
    }
}

/// An analysis whose facts move against the direction of execution.
#[doc(alias = "DenseBackwardDataFlowAnalysis")]
pub trait DenseBackward {
    /// What is known at a point.
    type Fact: Lattice;

    /// Turns the fact after a plain op, a branch or an exit into the one before it.
    fn transfer(&self, ir: &Ir, op: Op, fact: &mut Self::Fact);

    /// Turns the fact that comes out of a call or an op with regions, which the solver follows, into the one before it.
    fn control(&self, ir: &Ir, op: Op, fact: &mut Self::Fact) {
        let _ = (ir, op, fact);
    }

    /// As [`Self::transfer`], for a call, or an op with regions or successors, that the solver cannot follow.
    fn opaque(&self, ir: &Ir, op: Op, fact: &mut Self::Fact) {
        let _ = (ir, op);
        *fact = Self::Fact::unknown();
    }

    /// The fact where control leaves `block` for code that the solver cannot see.
    fn boundary(&self, ir: &Ir, block: Block) -> Self::Fact {
        let _ = (ir, block);
        Self::Fact::unknown()
    }
}

/// What a dense analysis found. In both directions, "before" and "after" are in the order of execution. The fact
/// at an op or block that was not inside the root when that was analysed is unknown.
pub struct PointFacts<F> {
    graph: Arc<Graph>,
    points: Vec<F>,
    unknown: F,
}

impl<F> PointFacts<F> {
    /// The fact just before `op` runs.
    pub fn before(&self, op: impl Into<Op>) -> &F {
        self.at(Point::Before(op.into()))
    }

    /// The fact just after `op` has run.
    #[track_caller]
    pub fn after(&self, ir: &Ir, op: impl Into<Op>) -> &F {
        let op = op.into();
        if self.graph.numbering.op(op) == NONE { &self.unknown } else { self.at(Point::after(ir, op)) }
    }

    /// The fact at the start of `block`.
    #[track_caller]
    pub fn at_start(&self, ir: &Ir, block: Block) -> &F {
        if self.graph.numbering.block(block) == NONE { &self.unknown } else { self.at(Point::start_of(ir, block)) }
    }

    /// The fact at the end of `block`, after its terminator.
    pub fn at_end(&self, block: Block) -> &F {
        self.at(Point::End(block))
    }

    fn at(&self, point: Point) -> &F {
        self.points.get(number(&self.graph, point) as usize).unwrap_or(&self.unknown)
    }
}

impl<F> std::fmt::Debug for PointFacts<F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PointFacts").finish_non_exhaustive()
    }
}

/// The place of a point's fact, or [`NONE`].
fn number(graph: &Graph, point: Point) -> u32 {
    let (numbering, total) = (&graph.numbering, graph.numbering.total);
    match point {
        Point::Outside => NONE,
        Point::Before(op) => numbering.op(op),
        Point::Inside(op) => numbering.op(op).saturating_add(total.ops),
        Point::End(block) => numbering.block(block).saturating_add(2 * total.ops),
        Point::Return(function) => 2 * total.ops + total.blocks + function,
    }
}

/// A move from one point to another, across an op or along an edge.
struct Step {
    from: u32,
    to: u32,
    op: Option<(Op, Role)>,
}

/// The steps of all reachable code, mostly in the order of execution, and where it meets other code.
#[derive(Default)]
struct Plan {
    steps: Vec<Step>,
    ways_in: Vec<(u32, Block)>,
    ways_out: Vec<(u32, Block)>,
}

impl Solver {
    /// Finds a fact for each point, from what can run before it.
    pub fn dense_forward<A: DenseForward>(&self, ir: &Ir, analysis: &A) -> PointFacts<A::Fact> {
        let Plan { steps, ways_in, .. } = self.plan(ir);
        let seeds = ways_in.into_iter().map(|(point, block)| (point, analysis.boundary(ir, block)));
        self.run(&steps, seeds, |op, role, fact| match role {
            Role::Plain | Role::Terminator => analysis.transfer(ir, op, fact),
            Role::Followed => analysis.control(ir, op, fact),
            Role::Opaque => analysis.opaque(ir, op, fact),
        })
    }

    /// Finds a fact for each point, from what can run after it.
    pub fn dense_backward<A: DenseBackward>(&self, ir: &Ir, analysis: &A) -> PointFacts<A::Fact> {
        let Plan { mut steps, ways_out, .. } = self.plan(ir);
        steps.reverse();
        steps.iter_mut().for_each(|step| std::mem::swap(&mut step.from, &mut step.to));
        let seeds = ways_out.into_iter().map(|(point, block)| (point, analysis.boundary(ir, block)));
        self.run(&steps, seeds, |op, role, fact| match role {
            Role::Plain | Role::Terminator => analysis.transfer(ir, op, fact),
            Role::Followed => analysis.control(ir, op, fact),
            Role::Opaque => analysis.opaque(ir, op, fact),
        })
    }

    fn plan(&self, ir: &Ir) -> Plan {
        let (graph, is_open) = (&**self.reachability.graph(), self.reachability.open_edges());
        let edges_of = |gate: u32| graph.gates[gate as usize].edges.clone();
        let entries = graph.entries.iter().flat_map(|&gate| edges_of(gate));
        let (mut plan, mut is_seen) = (Plan::default(), vec![false; graph.block_gates.len()]);
        let (mut pending, mut returns): (Vec<u32>, _) = (entries.rev().collect(), Vec::new());
        let mut is_exposed = vec![false; graph.owners.len()];
        let block_of = |point| match point {
            Point::Before(op) | Point::Inside(op) => op.block(ir),
            Point::End(block) => Some(block),
            Point::Outside | Point::Return(_) => None,
        };
        while let Some(index) = pending.pop() {
            let edge = &graph.edges[index as usize];
            let Some((from, to)) = edge.ends.filter(|_| is_open[index as usize]) else { continue };
            match (from, to) {
                (Point::Return(function), Point::Outside) => is_exposed[function as usize] = true,
                (Point::Outside, _) => plan.ways_in.extend(block_of(to).map(|block| (number(graph, to), block))),
                (_, Point::Outside) => plan.ways_out.extend(block_of(from).map(|block| (number(graph, from), block))),
                _ => plan.steps.push(Step { from: number(graph, from), to: number(graph, to), op: None }),
            }
            if let (Point::End(block), Point::Return(function)) = (from, to) {
                returns.push((function, block));
            }
            let Some(block) = edge.enters else { continue };
            if !std::mem::replace(&mut is_seen[graph.block(block)], true) {
                plan.steps.extend(block.ops(ir).map(|op| {
                    let role = graph.roles[graph.numbering.op(op) as usize];
                    let to = if role == Role::Followed { Point::Inside(op) } else { Point::after(ir, op) };
                    Step { from: number(graph, Point::Before(op)), to: number(graph, to), op: Some((op, role)) }
                }));
                pending.extend(graph.block_gates[graph.block(block)].clone().flat_map(edges_of).rev());
            }
        }
        let exposed = returns.into_iter().filter(|&(function, _)| is_exposed[function as usize]);
        plan.ways_out.extend(exposed.map(|(_, block)| (number(graph, Point::End(block)), block)));
        plan
    }

    fn run<F: Lattice>(
        &self,
        steps: &[Step],
        seeds: impl Iterator<Item = (u32, F)>,
        transfer: impl Fn(Op, Role, &mut F),
    ) -> PointFacts<F> {
        let graph = Arc::clone(self.reachability.graph());
        let count = number(&graph, Point::Return(graph.owners.len() as u32)) as usize;
        let mut points = vec![F::bottom(); count];
        seeds.for_each(|(point, fact)| _ = points[point as usize].join(&fact));

        let (mut first, mut next) = (vec![NONE; count], vec![NONE; steps.len()]);
        for (index, step) in steps.iter().enumerate().rev() {
            next[index] = std::mem::replace(&mut first[step.from as usize], index as u32);
        }
        let next = &next;
        let leaving = |point: u32| {
            let some = |step: u32| (step != NONE).then_some(step as usize);
            std::iter::successors(some(first[point as usize]), move |&step| some(next[step]))
        };

        // In post-order, a point has a higher rank than all that follow it, except along the edges that close loops.
        let (mut order, mut rank, mut path) = (Vec::new(), vec![NONE; count], Vec::new());
        for start in steps.iter().map(|step| step.from) {
            let mut found = Some(start);
            loop {
                if let Some(point) = found.take().filter(|&point| rank[point as usize] == NONE) {
                    rank[point as usize] = 0;
                    path.push((point, leaving(point)));
                }
                let Some((point, rest)) = path.last_mut() else { break };
                found = rest.next().map(|step| steps[step].to);
                if found.is_none() {
                    rank[*point as usize] = order.len() as u32;
                    order.push(*point);
                    path.pop();
                }
            }
        }

        // What rises behind the current point waits for the next sweep, so that many back edges share one.
        let (mut sweep, mut later): (BinaryHeap<u32>, _) = ((0..order.len() as u32).collect(), Vec::new());
        let (mut is_queued, mut rises) = (vec![true; order.len()], vec![0; order.len()]);
        while let Some(current) = sweep.pop() {
            is_queued[current as usize] = false;
            for step in leaving(order[current as usize]).map(|step| &steps[step]) {
                let mut fact = points[step.from as usize].clone();
                if let Some((op, role)) = step.op {
                    transfer(op, role, &mut fact);
                }
                let target = rank[step.to as usize];
                let patience = if target < current { Patience::Unlimited } else { Patience::Short };
                let has_risen = patience.raise(&mut points[step.to as usize], &fact, &mut rises[target as usize]);
                if has_risen && !std::mem::replace(&mut is_queued[target as usize], true) {
                    if target < current { sweep.push(target) } else { later.push(target) }
                }
            }
            if sweep.is_empty() {
                sweep.extend(later.drain(..));
            }
        }
        PointFacts { graph, points, unknown: F::unknown() }
    }
}
