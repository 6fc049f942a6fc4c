//! The `scf` dialect: conditionals and loops whose bodies are regions.
//!
//! A poison condition, bound or step is undefined behaviour. So is a step that is not positive, so a counted loop always
//! ends.

mod builders;
pub(crate) mod carried;
mod choices;
pub(crate) mod counted;
mod forall;
mod grids;
mod loops;
mod merging;
mod parallel;
mod ranges;
pub(crate) mod regions;
pub(crate) mod simplify;
pub(crate) mod splitting;
mod termination;
mod trips;
mod uniformity;

use stratir::prelude::*;

pub use self::choices::*;
pub use self::counted::{AnyCountedLoop, COLD, CountedLoop, INDEPENDENT};
pub use self::forall::*;
pub use self::loops::*;
pub use self::parallel::*;
#[cfg(feature = "transforms")]
pub(crate) use self::regions::stack_allocations;

/// The dialect, to pass to [`Context::register`]. It brings `arith` with it.
#[derive(Debug)]
pub struct Scf;

impl Dialect for Scf {
    const NAME: &str = "scf";
    const POSITIONAL_PROPERTIES: bool = true;

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<crate::arith::Arith>();
        register!(registry, [IfOp, IndexSwitchOp, ExecuteRegionOp, ForOp, WhileOp, ConditionOp, YieldOp]);
        register!(registry, [ParallelOp, ReduceOp, ReduceReturnOp, ForallOp, InParallelOp]);
        registry.context().attach::<uniformity::Counter>();
        ranges::attach(registry.context());
    }
}

/// Leaves a region of a conditional or a sequential loop.
#[op("scf.yield", traits(Pure, ReturnLike), implements(Verify), format = "attr-dict ($values^ `:` type($values))?")]
pub struct YieldOp {
    /// The results of the op around it, or the arguments of the next trip.
    values: Vec<Operand>,
}

impl Verify for YieldOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let is_choice = |op: Op| op.is::<IfOp>(ir) || op.is::<IndexSwitchOp>(ir) || op.is::<ExecuteRegionOp>(ir);
        if self.parent_op(ir).is_some_and(|op| is_choice(op) || op.is::<ForOp>(ir) || op.is::<WhileOp>(ir)) {
            return Ok(());
        }
        let parents = "'scf.if', 'scf.for', 'scf.while', 'scf.index_switch' or 'scf.execute_region'";
        Err(self.error(ir, format_args!("must be directly inside {parents}")))
    }
}
