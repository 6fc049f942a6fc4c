//! The order of the steps.
//!
//! An op on a value of several registers is as many steps. Side by side they hide each other's latency, and need the
//! most registers. So where those run out, the lanes are split into groups, and one group is finished before the next.

use super::super::opcodes::{Bank, Form};
use super::super::program::{Node, Program, SHARES};
use super::registers::count_of;

/// The processor looks about this many steps ahead. Groups that are longer do not overlap in time.
const WINDOW: usize = 48;

pub(super) struct Schedule {
    /// The steps that are done once, before a loop.
    pub(super) preamble: Vec<Node>,
    pub(super) body: Vec<Node>,
    /// The carried values that go from trip to trip in registers.
    pub(super) carried: Vec<Node>,
    /// For each bank, the most values of the body that are alive at once.
    pub(super) pressure: [usize; 2],
}

impl Schedule {
    pub(super) fn new(program: &Program, live: &[Node], carried: Vec<Node>) -> Self {
        let steps = live.iter().copied().filter(|&node| program.step(node).is_some());
        let (preamble, steps): (Vec<_>, Vec<_>) = steps.partition(|&node| program[node].is_invariant);
        let shares = steps.iter().filter_map(|&node| program.step(node)?.share).fold(0u32, |all, one| all | 1 << one);
        let mut schedule = Self { preamble, body: Vec::new(), carried, pressure: [0; 2] };
        let mut groups = 1;
        loop {
            schedule.body = order(program, &steps, groups);
            schedule.pressure = schedule.measure(program);
            groups *= 2;
            // Spills cost less than waiting for each step of one long chain.
            let least_width = if steps.len() / groups > WINDOW { 4 } else { 1 };
            let fits = schedule.pressure[Bank::Vector as usize] < count_of(Bank::Vector);
            if fits || groups * least_width > shares.count_ones() as usize {
                return schedule;
            }
        }
    }

    fn measure(&self, program: &Program) -> [usize; 2] {
        let mut is_alive = vec![false; program.nodes().len()];
        let (mut alive, mut most) = ([0; 2], [0; 2]);
        let mut set = |node: Node, to: bool| {
            let (bank, was) = (program[node].bank as usize, std::mem::replace(&mut is_alive[node.index()], to));
            let counts = !program[node].is_invariant && (program.step(node).is_some() || program.is_loop);
            if counts && was != to {
                alive[bank] = if to { alive[bank] + 1 } else { alive[bank] - 1 };
                most[bank] = most[bank].max(alive[bank]);
            }
        };
        self.carried.iter().filter_map(|&node| program.carried(node)).for_each(|carried| set(carried.next, true));
        for &node in self.body.iter().rev() {
            set(node, false);
            program.step(node).into_iter().flat_map(|step| step.instruction.nodes()).for_each(|used| set(used, true));
        }
        most
    }
}

/// No load passes an effect. Otherwise loads and the steps for scalars wait until they are needed.
fn order(program: &Program, steps: &[Node], groups: usize) -> Vec<Node> {
    let mut orderer =
        Orderer { program, is_done: vec![false; program.nodes().len()], order: Vec::new(), stack: vec![] };
    let instruction = |node: Node| &program.step(node).expect("only steps are ordered").instruction;
    let test = steps.iter().position(|&node| instruction(node).opcode.form == Form::Compare);
    let (steps, rest) = steps.split_at(test.unwrap_or(steps.len()));
    for between in steps.split_inclusive(|&node| instruction(node).is_effect()) {
        for group in 0..groups {
            for &node in between {
                let share = program.step(node).and_then(|step| step.share);
                let own = instruction(node);
                let waits = own.is_effect() || own.opcode.is_vector_load();
                if !waits && share.is_some_and(|share| share * groups / SHARES == group) {
                    orderer.add(node);
                }
            }
        }
        let is_due = |&&node: &&Node| instruction(node).is_load() || instruction(node).is_effect();
        if let Some(&last) = between.last() {
            instruction(last).nodes().for_each(|used| orderer.add(used));
        }
        between.iter().filter(is_due).for_each(|&node| orderer.add(node));
    }
    // What is left is only handed to the next trip. After that the carried values in memory may be replaced. The test
    // comes last, since arithmetic changes the flags.
    steps.iter().chain(rest.iter().rev()).for_each(|&node| orderer.add(node));
    orderer.order
}

struct Orderer<'p> {
    program: &'p Program,
    is_done: Vec<bool>,
    order: Vec<Node>,
    stack: Vec<Node>,
}

impl Orderer<'_> {
    /// Adds a step of the body after all that it needs, unless it is there.
    fn add(&mut self, node: Node) {
        let program = self.program;
        let is_missing = |is_done: &[bool], node: Node| {
            !is_done[node.index()] && !program[node].is_invariant && program.step(node).is_some()
        };
        self.stack.extend(is_missing(&self.is_done, node).then_some(node));
        while let Some(&top) = self.stack.last() {
            let mut needs = program.step(top).into_iter().flat_map(|step| step.instruction.nodes());
            match needs.find(|&used| is_missing(&self.is_done, used)) {
                Some(used) => self.stack.push(used),
                None => {
                    self.is_done[top.index()] = true;
                    self.order.push(top);
                    self.stack.pop();
                }
            }
        }
    }
}
