//! Finding facts about values and program points, by iterating until nothing changes.
//!
//! An analysis gives a [`Lattice`] and says what plain ops do. The [`Solver`] carries facts along branches, through
//! regions and across calls, and leaves out the code that constants make unreachable. All calls of a function share
//! one set of facts.
//!
//! It follows [`Branch`](crate::interfaces::Branch), [`RegionBranch`](crate::interfaces::RegionBranch), and each
//! [`Call`](crate::interfaces::Call) that names a function inside the root, if the definition is exact and the types
//! match. The rest is unknown: other calls, regions and successors, the callers of a function that is visible outside
//! or whose address is taken, and arguments that an op provides itself.
//!
//! ```
//! use stratir::analysis::dataflow::{Facts, Solver, SparseForward};
//! use stratir::{Context, Ir, Op};
//!
//! /// Which values may depend on a secret.
//! struct Taint;
//!
//! impl SparseForward for Taint {
//!     type Fact = bool;
//!
//!     fn transfer(&self, ir: &Ir, op: Op, facts: &mut Facts<'_, bool>) {
//!         let tainted = op.attribute(ir, "secret").is_some() || op.operands(ir).any(|operand| *facts.get(operand));
//!         op.results(ir).for_each(|result| facts.join(result, &tainted));
//!     }
//! }
//!
//! let mut ir = Ir::new(Context::new());
//! let module = ir.parse(
//!     "%key = unrealized_conversion_cast to i32 {secret}
//!      %wide = unrealized_conversion_cast %key : i32 to i64
//!      %other = unrealized_conversion_cast to i32",
//! )?;
//! let taint = Solver::new(&ir, module).sparse_forward(&ir, &Taint);
//! let found: Vec<bool> = module.body(&ir).ops(&ir).map(|op| *taint.get(op.result_at(&ir, 0))).collect();
//! assert_eq!(found, [true, true, false]);
//! # Ok::<(), stratir::Diagnostic>(())
//! ```

mod build;
mod dense;
pub(super) mod engine;
pub(super) mod graph;
mod sparse;

pub use self::dense::{DenseBackward, DenseForward, PointFacts};
pub use self::sparse::{Facts, SparseBackward, SparseForward, ValueFacts};
use super::Reachability;
use crate::pass::Analysis;
use crate::{Ir, Op};

/// What is known, ordered from [`bottom`](Self::bottom) to [`unknown`](Self::unknown). A fact only rises. If it can
/// do so very many times, the lattice needs [`widen`](Self::widen).
#[doc(alias = "AbstractSparseLattice", alias = "AbstractDenseLattice")]
pub trait Lattice: Clone + PartialEq {
    /// The fact before anything has arrived. Joining it changes nothing.
    fn bottom() -> Self;

    /// The fact that is true of anything. Nothing is above it.
    fn unknown() -> Self;

    /// Raises this fact so that it also covers `other`. Returns whether it changed.
    fn join(&mut self, other: &Self) -> bool;

    /// As [`join`](Self::join), but it may rise further, and must be able to change a fact only a few times. The
    /// solver turns to it once a fact has kept rising, as the bounds of a loop's sum do. At first, it is `join`.
    fn widen(&mut self, other: &Self) -> bool {
        self.join(other)
    }
}

/// How many times a fact may rise before it is widened.
#[derive(Clone, Copy)]
enum Patience {
    /// For what arrives along a new edge. That happens once for each edge, so it is not counted.
    Unlimited,
    /// For what an op computes. It mostly stops rising once the operands are widened, and is then more exact.
    Long,
    /// For what comes along an edge again.
    Short,
}

impl Patience {
    /// Raises `held` to cover `fact`, and counts that in `rises`. Returns whether it rose.
    #[inline]
    fn raise<F: Lattice>(self, held: &mut F, fact: &F, rises: &mut u8) -> bool {
        let limit = match self {
            Self::Unlimited => return held.join(fact),
            Self::Long => 64,
            Self::Short => 4,
        };
        let has_risen = if *rises < limit { held.join(fact) } else { held.widen(fact) };
        *rises = rises.saturating_add(has_risen.into());
        has_risen
    }
}

/// Whether something may be so.
impl Lattice for bool {
    fn bottom() -> Self {
        false
    }

    fn unknown() -> Self {
        true
    }

    fn join(&mut self, other: &Self) -> bool {
        *other && !std::mem::replace(self, true)
    }
}

/// The ways in which control and values can move inside an op. Any number of analyses can be solved on it, until the
/// IR changes. Facts in unreachable code stay at [`Lattice::bottom`].
#[doc(alias = "DataFlowSolver")]
#[derive(Clone, Debug)]
pub struct Solver {
    reachability: Reachability,
}

impl Solver {
    /// Prepares to analyse all that is inside `root`.
    #[track_caller]
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        Reachability::new(ir, root).into()
    }

    /// The code that it looks at.
    pub fn reachability(&self) -> &Reachability {
        &self.reachability
    }
}

impl From<Reachability> for Solver {
    fn from(reachability: Reachability) -> Self {
        Self { reachability }
    }
}

impl Analysis for Solver {
    fn compute(ir: &Ir, op: Op) -> Self {
        Self::new(ir, op)
    }
}
