//! From a [`Program`] to machine code: dead steps go, the rest are put in order, and each node gets a register.

mod allocate;
mod encode;
mod file;
mod registers;
mod schedule;

use hashbrown::HashSet;

use self::schedule::Schedule;
use super::opcodes::{self, Form};
use super::program::{Node, Origin, Program, Source};
use crate::target::Routine;

/// A program from which all that no effect depends on has been left out.
pub(super) struct Pruned {
    program: Program,
    /// The nodes that are left, in the order of their definitions.
    live: Vec<Node>,
}

impl Pruned {
    pub(super) fn new(mut program: Program) -> Self {
        let mut uses = count_uses(&program);
        fold_loads(&mut program, &mut uses);
        let live = program.nodes().filter(|node| uses[node.index()] > 0).collect();
        Self { program, live }
    }

    /// The offsets in the record that it reads.
    pub(super) fn reads(&self) -> HashSet<i32> {
        let offset = |&node: &Node| match &self.program[node].origin {
            Origin::Input(offset) => Some(*offset),
            Origin::Step(step) => step.instruction.address().filter(|at| at.base.is_none()).map(|at| at.offset),
            _ => None,
        };
        self.live.iter().filter_map(offset).collect()
    }

    /// The number of steps for vectors, and for scalars.
    pub(super) fn step_counts(&self) -> (usize, usize) {
        let steps = || self.live.iter().filter_map(|&node| self.program.step(node));
        let for_vectors = steps().filter(|step| step.share.is_some()).count();
        (for_vectors, steps().count() - for_vectors)
    }

    pub(super) fn assemble(mut self) -> Routine {
        let carried = registers::choose_carried(&mut self.program, &mut self.live);
        let schedule = Schedule::new(&self.program, &self.live, carried);
        allocate::allocate(&mut self.program, &schedule)
    }
}

/// An effect, or a value that the caller wants, counts as a use of itself.
fn count_uses(program: &Program) -> Vec<u32> {
    let is_root = |&node: &Node| match &program[node].origin {
        Origin::Step(step) => step.instruction.is_effect(),
        Origin::Carried(carried) => carried.is_wanted,
        _ => false,
    };
    let mut pending: Vec<_> = program.nodes().filter(is_root).collect();
    let mut uses = vec![0; program.nodes().len()];
    while let Some(node) = pending.pop() {
        uses[node.index()] += 1;
        match &program[node].origin {
            _ if uses[node.index()] > 1 => {}
            Origin::Step(step) => pending.extend(step.instruction.nodes()),
            Origin::Carried(carried) => pending.extend([carried.start, carried.next]),
            _ => {}
        }
    }
    uses
}

/// Makes an instruction read memory itself, where it is the only user of a load and no store lies between the two.
fn fold_loads(program: &mut Program, uses: &mut [u32]) {
    for node in program.nodes() {
        let Some(step) = program.step(node).filter(|_| uses[node.index()] > 0) else { continue };
        let (opcode, sources) = (step.instruction.opcode, &step.instruction.sources);
        let positions: &[usize] = match opcode.form {
            _ if step.instruction.address().is_some() => continue,
            Form::MultiplyAdd => &[0, 1, 2],
            Form::Plain if opcode.commutes => &[1, 0],
            Form::Plain if sources.len() == 1 => &[0],
            Form::Plain | Form::Blend => &[1],
            _ => continue,
        };
        let found = positions.iter().find_map(|&position| {
            let Source::Node(source) = sources[position] else { return None };
            let load = program.step(source).filter(|load| load.instruction.is_load() && load.epoch == step.epoch)?;
            let kind = load.instruction.opcode;
            let fits = kind.is_vector_load() && kind.reads >= opcode.reads && opcode.bank == opcodes::Bank::Vector;
            (fits && uses[source.index()] == 1).then_some((position, source, load.instruction.sources[0]))
        });
        if let (Some((position, load, memory)), Origin::Step(step)) = (found, program.origin_mut(node)) {
            uses[load.index()] = 0;
            step.instruction.sources[position] = memory;
            if opcode.commutes {
                step.instruction.sources.swap(position, 1);
            }
        }
    }
}
