//! How uniform what is read from memory is.
//!
//! Pointers that views and edges join are a *class*. The cell of a pointer into private memory says only whether the
//! threads point to the same part of their own copies. If the address escapes, the cell is not uniform, and so neither
//! is anything that is read through it.
//!
//! Threads that read one shared place together get the same, unless a write races with them. A race is undefined
//! behaviour, but it is a likely mistake, so a write to the same class with no barrier between is taken to be one.

use hashbrown::HashMap;

use super::dependences::{Cell, Dependences, Kind};
use super::report::Reason;
use super::tree::Sets;
use super::values::Body;
use super::variables::follow_variable;
use crate::analysis::dataflow::{DenseBackward, DenseForward, Lattice, Solver};
use crate::interfaces::{AnyCollective, Uniformity};
use crate::ir::unit::NONE;
use crate::{Block, Ir, Op, Value};

/// What holds for some pointer of a class.
pub(super) mod pointer {
    pub(crate) const NO_SPACE: u8 = 0;
    pub(crate) const PRIVATE: u8 = 1 << 0;
    pub(crate) const SHARED: u8 = 1 << 1;
    pub(crate) const UNKNOWN: u8 = 1 << 2;
    pub(crate) const SPACES: u8 = PRIVATE | SHARED | UNKNOWN;
    /// Other workgroups reach its memory too.
    pub(crate) const GLOBAL: u8 = 1 << 3;
    /// It is passed to a block, a region or a function.
    pub(crate) const PASSED: u8 = 1 << 4;
    pub(crate) const ESCAPES: u8 = 1 << 5;
    /// Its memory is written atomically, or in some other special way.
    pub(crate) const UPDATED: u8 = 1 << 6;
}

/// The steps that following variables may take, for each node and each access. It bounds the time for many variables
/// in a deep nest.
const STEPS_EACH: usize = 64;

/// A read or a write through a pointer.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub(super) op: Op,
    pub(super) pointer: Value,
    pub(super) cell: Cell,
    /// All that the op is given and reads.
    pub(super) inputs: Cell,
    pub(super) writes: bool,
    pub(super) body: u32,
    pub(super) node: u32,
}

pub(super) struct Memory {
    classes: Sets,
    /// By cell, and in the end by class.
    marks: Vec<u8>,
    private: Vec<(Cell, Value)>,
    /// An address of each global variable.
    addresses: HashMap<Op, Cell>,
    /// Those of one node are in order.
    pub(super) touches: Vec<Touch>,
}

impl Memory {
    pub(super) fn new(cell_count: usize) -> Self {
        let (private, addresses, touches) = Default::default();
        Self { classes: Sets::new(cell_count), marks: vec![0; cell_count], private, addresses, touches }
    }

    pub(super) fn mark(&mut self, cell: Cell, marks: u8) {
        self.marks[cell as usize] |= marks;
    }

    pub(super) fn add_private(&mut self, cell: Cell, variable: Value) {
        self.mark(cell, pointer::PRIVATE);
        self.private.push((cell, variable));
    }

    /// If the value is a pointer, then the threads of this group share its memory.
    pub(super) fn add_shared(&mut self, cell: Cell, group: Uniformity) {
        self.marks[cell as usize] |= match group {
            Uniformity::None => pointer::UNKNOWN,
            Uniformity::Subgroup | Uniformity::Workgroup => pointer::SHARED,
            Uniformity::Device => pointer::SHARED | pointer::GLOBAL,
        };
    }

    pub(super) fn add_address_of(&mut self, cell: Cell, variable: Op) {
        self.classes.merge(cell, *self.addresses.entry(variable).or_insert(cell));
    }

    pub(super) fn add_view(&mut self, view: Cell, source: Cell) {
        self.classes.merge(view, source);
    }

    pub(super) fn add_link(&mut self, from: Cell, to: Cell) {
        self.mark(from, pointer::PASSED);
        self.classes.merge(to, from);
    }

    pub(super) fn is_private(&mut self, cell: Cell) -> bool {
        self.marks_of(cell) & pointer::PRIVATE != 0
    }

    fn marks_of(&mut self, cell: Cell) -> u8 {
        self.marks[self.classes.find(cell) as usize]
    }

    /// Makes each read depend on what it may get.
    pub(super) fn finish(&mut self, ir: &Ir, solver: &Solver, bodies: &[Body], homes: &[u32], cells: &mut Dependences) {
        for cell in 0..self.marks.len() {
            self.marks[self.classes.find(cell as Cell) as usize] |= self.marks[cell];
        }
        for (cell, variable) in std::mem::take(&mut self.private) {
            if self.marks_of(cell) & pointer::ESCAPES != 0 {
                cells.limit(cell, Uniformity::None, Reason::Escape(variable));
            }
        }
        let mut touches = std::mem::take(&mut self.touches);
        touches.iter_mut().for_each(|touch| touch.cell = self.classes.find(touch.cell));
        touches.sort_by_key(|touch| (touch.cell, touch.node));
        let mut budgets: Vec<_> =
            bodies.iter().map(|body| STEPS_EACH * body.control.graph.node_count() as usize).collect();
        let mut contested = Vec::new();
        for class in touches.chunk_by(|a, b| a.cell == b.cell).filter(|class| class.iter().any(|touch| !touch.writes)) {
            let (Touch { cell, body, .. }, marks) = (class[0], self.marks[class[0].cell as usize]);
            let limit_reads = |cells: &mut Dependences, level, reason: fn(Op) -> Reason| {
                reads(class).for_each(|read| cells.limit(read.inputs, level, reason(read.op)));
            };
            match marks & pointer::SPACES {
                // Its pointers were limited above, and each read depends on its pointer.
                pointer::PRIVATE if marks & pointer::ESCAPES != 0 => {}
                pointer::PRIVATE => {
                    // With no edge to pass them, the pointers are views of the one that stands for the class.
                    let (home, budget) = (homes[cell as usize], &mut budgets[body as usize]);
                    *budget += STEPS_EACH * class.len();
                    let is_local = marks & pointer::PASSED == 0 && home != NONE;
                    if !(is_local && follow_variable(ir, class, home, &bodies[body as usize], budget, cells).is_some())
                    {
                        let contents = all_writes(class, bodies, cells);
                        reads(class).for_each(|read| add_read(contents, read, cells));
                    }
                }
                // No call that can be seen passes this pointer.
                pointer::NO_SPACE => {}
                pointer::SHARED if class.iter().all(|touch| !touch.writes) => {}
                // No barrier orders the updates that other workgroups make.
                pointer::SHARED if marks & pointer::GLOBAL != 0 && marks & pointer::UPDATED != 0 => {
                    limit_reads(cells, Uniformity::None, Reason::Race);
                }
                pointer::SHARED => {
                    limit_reads(cells, Uniformity::Workgroup, Reason::Race);
                    contested.push(class);
                }
                _ => limit_reads(cells, Uniformity::None, Reason::UnknownMemory),
            }
        }
        if !contested.is_empty() {
            find_races(ir, solver, &contested, bodies, cells);
        }
    }
}

fn reads(class: &[Touch]) -> impl Iterator<Item = &Touch> {
    class.iter().filter(|touch| !touch.writes)
}

fn add_read(contents: Cell, read: &Touch, cells: &mut Dependences) {
    cells.add_with(contents, read.inputs, Kind::Across, Some(Reason::Load(read.op)));
}

/// Whether threads make each of the writes together, of the same value to the same place.
fn all_writes(class: &[Touch], bodies: &[Body], cells: &mut Dependences) -> Cell {
    let contents = cells.add_cells(1);
    for write in class.iter().filter(|touch| touch.writes) {
        let control = bodies[write.body as usize].control.at(write.node);
        cells.add_with(write.inputs, contents, Kind::Across, Some(Reason::Store(write.op)));
        cells.add_with(control, contents, Kind::Across, Some(Reason::PartialStore(write.op)));
    }
    contents
}

/// A read gets the same in each thread after writes that all the threads made alike, but not if a faster thread can go
/// on to another write.
fn find_races(ir: &Ir, solver: &Solver, classes: &[&[Touch]], bodies: &[Body], cells: &mut Dependences) {
    // With more than 64 classes some share a bit, which can only make a read less uniform.
    let numbered = || classes.iter().zip((0..u64::BITS).cycle().map(|bit| 1 << bit));
    let mut phases = Phases(HashMap::new());
    for (class, bit) in numbered() {
        class.iter().filter(|touch| touch.writes).for_each(|write| *phases.0.entry(write.op).or_default() |= bit);
    }
    let (earlier, later) = (solver.dense_forward(ir, &phases), solver.dense_backward(ir, &phases));
    for (class, bit) in numbered() {
        let contents = all_writes(class, bodies, cells);
        for read in reads(class) {
            if later.before(read.op).0 & bit != 0 {
                cells.limit(read.inputs, Uniformity::None, Reason::Race(read.op));
            } else if earlier.before(read.op).0 & bit != 0 {
                add_read(contents, read, cells);
            }
        }
    }
}

/// A bit for each class that may be written with no barrier between.
#[derive(Clone, PartialEq)]
struct Written(u64);

impl Lattice for Written {
    fn bottom() -> Self {
        Self(0)
    }

    fn unknown() -> Self {
        Self(u64::MAX)
    }

    fn join(&mut self, other: &Self) -> bool {
        let both = self.0 | other.0;
        std::mem::replace(&mut self.0, both) != both
    }
}

/// The bits of the classes that each op writes.
struct Phases(HashMap<Op, u64>);

impl Phases {
    fn pass(&self, ir: &Ir, op: Op, written: &mut Written) {
        let is_barrier = op.interface::<AnyCollective>(ir).is_some_and(|op| op.is_barrier(ir));
        written.0 = if is_barrier { 0 } else { written.0 | self.0.get(&op).copied().unwrap_or(0) };
    }
}

macro_rules! in_direction {
    ($($direction:ident),*) => {$(
        impl $direction for Phases {
            type Fact = Written;

            fn transfer(&self, ir: &Ir, op: Op, written: &mut Written) {
                self.pass(ir, op, written);
            }

            fn opaque(&self, ir: &Ir, op: Op, written: &mut Written) {
                self.pass(ir, op, written);
            }

            fn boundary(&self, _: &Ir, _: Block) -> Written {
                Written::bottom()
            }
        }
    )*};
}

in_direction!(DenseForward, DenseBackward);
