//! The loop behind every sparse analysis. It discovers blocks as edges open, and repeats a piece of work only when a
//! fact that the work read has risen.

use std::collections::VecDeque;
use std::sync::Arc;

use super::graph::{Decision, Graph, Role, choice_of};
use super::{Facts, Lattice, Patience, ValueFacts};
use crate::analysis::Reachability;
use crate::interfaces::Flow;
use crate::ir::unit::NONE;
use crate::{Block, Ir, Op, Value};

/// Which edges of a gate can be taken.
pub(crate) enum Choice {
    /// None so far.
    Wait,
    All,
    Successor(usize),
    Targets(Vec<Flow>),
}

/// What the engine needs of an analysis.
pub(crate) trait Rules {
    type Fact: Lattice;

    /// Whether facts move from the values that receive to those that are passed.
    const IS_BACKWARD: bool = false;

    fn visit(&self, ir: &Ir, op: Op, role: Role, facts: &mut Facts<'_, Self::Fact>);

    fn unseen(&self, _: &Ir, _: Value, _: &Facts<'_, Self::Fact>) -> Self::Fact {
        Self::Fact::unknown()
    }

    fn decide(&self, _: &Ir, _: Decision, _: &Facts<'_, Self::Fact>) -> Choice {
        Choice::All
    }
}

#[derive(Clone, Copy)]
enum Task {
    Op(Op),
    Gate(u32),
    Link(u32),
}

/// A task that waits for a cell to rise, in a list of all such.
struct Watcher {
    task: Task,
    next: u32,
}

struct Engine<'a, R: Rules> {
    ir: &'a Ir,
    graph: &'a Graph,
    rules: &'a R,
    allowed: Option<&'a [bool]>,
    facts: Facts<'a, R::Fact>,
    is_open: Vec<bool>,
    is_reached: Vec<bool>,
    is_op_queued: Vec<bool>,
    is_gate_queued: Vec<bool>,
    blocks: Vec<Block>,
    /// Links go first, so that an op with many operands sees as many of their changes at once as it can.
    links: Vec<u32>,
    tasks: VecDeque<Task>,
    first_watcher: Vec<u32>,
    watchers: Vec<Watcher>,
    free_watcher: u32,
}

/// Finds the least facts that agree with `rules`, crossing only the edges that `allowed` marks.
pub(crate) fn solve<R: Rules>(
    ir: &Ir,
    graph: &Arc<Graph>,
    rules: &R,
    allowed: Option<&[bool]>,
) -> (ValueFacts<R::Fact>, Reachability) {
    let total = graph.numbering.total;
    let mut engine = Engine {
        ir,
        graph,
        rules,
        allowed,
        facts: Facts::new(&graph.numbering),
        is_open: vec![false; graph.edges.len()],
        is_reached: vec![false; total.blocks as usize],
        is_op_queued: vec![false; total.ops as usize],
        is_gate_queued: vec![false; graph.gates.len()],
        blocks: Vec::new(),
        links: Vec::new(),
        tasks: VecDeque::new(),
        first_watcher: vec![NONE; total.cells as usize],
        watchers: Vec::new(),
        free_watcher: NONE,
    };
    graph.entries.iter().rev().for_each(|&gate| engine.visit_gate(gate));
    engine.run();
    let reachability = Reachability::of_tables(Arc::clone(graph), engine.is_reached, engine.is_open);
    (engine.facts.finish(Arc::clone(graph)), reachability)
}

impl<R: Rules> Engine<'_, R> {
    fn run(&mut self) {
        loop {
            if let Some(link) = self.links.pop() {
                self.visit_link(link, Patience::Short);
            } else if let Some(block) = self.blocks.pop() {
                block.ops(self.ir).for_each(|op| self.visit_op(op));
                self.graph.block_gates[self.graph.block(block)].clone().for_each(|gate| self.visit_gate(gate));
            } else {
                match self.tasks.pop_front() {
                    Some(Task::Op(op)) => self.visit_op(op),
                    Some(Task::Gate(gate)) => self.visit_gate(gate),
                    Some(Task::Link(link)) => self.visit_link(link, Patience::Short),
                    None => return,
                }
            }
        }
    }

    #[inline]
    fn visit_op(&mut self, op: Op) {
        let number = self.graph.numbering.op(op) as usize;
        self.is_op_queued[number] = false;
        self.rules.visit(self.ir, op, self.graph.roles[number], &mut self.facts);
        self.settle(Task::Op(op));
    }

    fn visit_gate(&mut self, index: u32) {
        let (graph, gate) = (self.graph, &self.graph.gates[index as usize]);
        self.is_gate_queued[index as usize] = false;
        let choice = self.rules.decide(self.ir, gate.decision, &self.facts);
        self.settle(Task::Gate(index));
        match choice {
            Choice::Wait => {}
            Choice::All => gate.edges.clone().rev().for_each(|edge| self.open(edge)),
            Choice::Successor(taken) => gate.edges.clone().nth(taken).into_iter().for_each(|edge| self.open(edge)),
            Choice::Targets(targets) => {
                let mut choices: Vec<_> = targets.into_iter().map(choice_of).collect();
                choices.sort_unstable();
                let is_chosen = |&edge: &u32| choices.binary_search(&graph.edges[edge as usize].choice).is_ok();
                gate.edges.clone().rev().filter(is_chosen).for_each(|edge| self.open(edge));
            }
        }
    }

    fn open(&mut self, index: u32) {
        let (index, edge) = (index as usize, &self.graph.edges[index as usize]);
        if self.allowed.is_some_and(|allowed| !allowed[index]) || std::mem::replace(&mut self.is_open[index], true) {
            return;
        }
        edge.links.clone().for_each(|link| self.visit_link(link, Patience::Unlimited));
        if let Some(block) = edge.enters
            && !std::mem::replace(&mut self.is_reached[self.graph.block(block)], true)
        {
            self.blocks.push(block);
        }
    }

    fn visit_link(&mut self, index: u32, patience: Patience) {
        let link = self.graph.links[index as usize];
        let (from, to) = if R::IS_BACKWARD { (link.to, link.from) } else { (link.from, link.to) };
        if to == NONE {
            return;
        }
        let fact = match link.unseen {
            Some(value) => self.rules.unseen(self.ir, value, &self.facts),
            None => self.facts.read(from).clone(),
        };
        self.facts.raise(to, &fact, patience);
        self.settle(Task::Link(index));
    }

    /// Makes `task` wait for the cells that it read, and wakes those that wait for the cells that it raised.
    #[inline]
    fn settle(&mut self, task: Task) {
        while let Some(cell) = self.facts.take_read() {
            let watcher = Watcher { task, next: self.first_watcher[cell as usize] };
            self.first_watcher[cell as usize] = match self.watchers.get_mut(self.free_watcher as usize) {
                Some(free) => std::mem::replace(&mut self.free_watcher, std::mem::replace(free, watcher).next),
                None => {
                    self.watchers.push(watcher);
                    self.watchers.len() as u32 - 1
                }
            };
        }
        while let Some(cell) = self.facts.take_raised() {
            let mut at = std::mem::replace(&mut self.first_watcher[cell as usize], NONE);
            while let Some(watcher) = self.watchers.get_mut(at as usize) {
                let (task, next) = (watcher.task, std::mem::replace(&mut watcher.next, self.free_watcher));
                (self.free_watcher, at) = (at, next);
                self.wake(task);
            }
        }
    }

    fn wake(&mut self, task: Task) {
        let is_queued = match task {
            Task::Link(link) => return self.links.push(link),
            Task::Op(op) => &mut self.is_op_queued[self.graph.numbering.op(op) as usize],
            Task::Gate(gate) => &mut self.is_gate_queued[gate as usize],
        };
        if !std::mem::replace(is_queued, true) {
            self.tasks.push_back(task);
        }
    }
}
