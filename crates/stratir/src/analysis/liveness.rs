//! Which values matter.

use super::dataflow::{Facts, Solver, SparseBackward, ValueFacts};
use crate::pass::Analysis;
use crate::{Ir, Op, Value};

/// The values inside an op that can affect what the program does. A value that is only passed around, or is used only
/// by unreachable code and by removable ops whose results are dead, is dead.
#[doc(alias = "LivenessAnalysis")]
#[derive(Debug)]
pub struct Liveness(ValueFacts<bool>);

impl Liveness {
    /// Analyses all that is inside `root`.
    #[track_caller]
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        Self(Solver::new(ir, root).sparse_backward(ir, &Demand))
    }

    /// Whether a value inside the root can reach an effect, a choice of where control goes, or code that is not
    /// analysed.
    pub fn is_live(&self, value: Value) -> bool {
        *self.0.get(value)
    }
}

impl Analysis for Liveness {
    fn compute(ir: &Ir, op: Op) -> Self {
        Self::new(ir, op)
    }
}

struct Demand;

impl SparseBackward for Demand {
    type Fact = bool;

    fn transfer(&self, ir: &Ir, op: Op, facts: &mut Facts<'_, bool>) {
        if !op.is_removable(ir) || op.results(ir).any(|result| *facts.get(result)) {
            op.operands(ir).for_each(|operand| facts.join(operand, &true));
        }
    }
}
