//! Which values and which control the threads of a kernel have in common.
//!
//! The [`Solver`] says which edges can be taken and what they pass. From those, each function gets one graph for its
//! blocks and regions alike (`flow`), whose cycles are then cut (`acyclic`). Values, decisions, the control of each
//! node and the contents of memory are *cells*. `control`, `values`, `memory` and `variables` say which cell can be no
//! more uniform than which, and `dependences` finds the greatest levels that agree with all of that.

mod acyclic;
mod control;
mod dependences;
mod flow;
mod memory;
mod report;
mod tree;
mod values;
mod variables;

use std::sync::Arc;

use self::dependences::{Cell, Levels};
use super::dataflow::Solver;
use super::dataflow::graph::Graph;
use crate::interfaces::{AnyCollective, Uniformity};
use crate::ir::unit::NONE;
use crate::pass::Analysis;
use crate::{Diagnostic, Ir, Op, Value};

/// How uniform each value, and the control at each op, is among the threads that run the code inside an op.
///
/// Threads are *together* at an op if they reach it through the same calls and on the same trip of each loop around it.
/// Those that part at a branch are together again where their paths must meet. A value has a level if the threads of
/// each such group that compute it together get the same. Control has a level if each such group reaches the op
/// together or not at all.
///
/// It works on any dialect, through [`UniformOpInterface`](crate::interfaces::UniformOpInterface) and the interfaces
/// that the [`Solver`] follows. It takes the program to be free of data races, and callers that it cannot see to call
/// with all their threads.
///
/// ```
/// use stratir::analysis::UniformityAnalysis;
/// use stratir::interfaces::Uniformity;
/// use stratir::{Context, Ir};
///
/// let mut ir = Ir::new(Context::new());
/// let module = ir.parse("%unknown = unrealized_conversion_cast to i32")?;
/// let cast = module.body(&ir).first_op(&ir).unwrap();
/// let analysis = UniformityAnalysis::new(&ir, module);
/// assert_eq!(analysis.of_value(cast.result_at(&ir, 0)), Uniformity::None);
/// # Ok::<(), stratir::Diagnostic>(())
/// ```
#[doc(alias = "DivergenceAnalysis")]
pub struct UniformityAnalysis {
    graph: Arc<Graph>,
    levels: Levels,
    /// By value: whether it was reached, and is not the address of something private.
    has_level: Vec<bool>,
    /// By op: the cell of its control, if it was reached.
    controls: Vec<Cell>,
    /// Those that were reached, in source order.
    collectives: Vec<AnyCollective>,
}

impl UniformityAnalysis {
    /// Analyses all that is inside `root`, in near-linear time.
    #[track_caller]
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        let root = root.into();
        values::analyse(ir, root, &Solver::new(ir, root))
    }

    /// How uniform a value is, where it is made and wherever an op computes with it. One that is outside the root, or
    /// in code that cannot run, is not uniform.
    pub fn of_value(&self, value: Value) -> Uniformity {
        let cell = self.graph.numbering.cell(value);
        if self.has_level.get(cell as usize) == Some(&true) { self.levels.get(cell) } else { Uniformity::None }
    }

    /// The largest group whose threads are all together at `op` whenever one of them is there.
    pub fn control_at(&self, op: impl Into<Op>) -> Uniformity {
        self.control_cell(op.into()).map_or(Uniformity::None, |cell| self.levels.get(cell))
    }

    /// An error for each [`Collective`](crate::interfaces::Collective) op that only some threads of its group may
    /// reach, in source order. Its notes lead back to the cause.
    pub fn barrier_errors(&self, ir: &Ir) -> impl Iterator<Item = Diagnostic> {
        self.collectives.iter().filter_map(move |&op| {
            let cell = self.control_cell(op.into())?;
            (self.levels.get(cell) < op.scope(ir)).then(|| report::error(ir, op, &self.levels, cell))
        })
    }

    fn control_cell(&self, op: Op) -> Option<Cell> {
        self.controls.get(self.graph.numbering.op(op) as usize).copied().filter(|&cell| cell != NONE)
    }
}

impl Analysis for UniformityAnalysis {
    fn compute(ir: &Ir, op: Op) -> Self {
        Self::new(ir, op)
    }
}

impl std::fmt::Debug for UniformityAnalysis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("UniformityAnalysis").finish_non_exhaustive()
    }
}
