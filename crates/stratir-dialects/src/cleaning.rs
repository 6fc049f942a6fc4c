//! The general passes that `optimize-for-cpu` runs between its steps.

use stratir::Walk;
use stratir::interfaces::InlinePreference;
use stratir::pass::{Pass, PassContext};
use stratir::prelude::*;
use stratir::rewrite::Greedy;
use stratir::transforms::{Canonicalize, Cse, LoopInvariantCodeMotion, Optimize, SymbolDce};
use stratir::transforms::{Inline, InlineCandidate, InlinePolicy};

use crate::func;

/// The dialects of a program that has only values and structured control flow. `cf` is here for its assertions.
const DIALECTS_OF_VALUES: [&str; 12] =
    ["stablehlo", "func", "arith", "linalg", "tensor", "scf", "math", "chlo", "sdy", "complex", "index", "cf"];

/// Which passes a module needs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cleaning {
    /// All of the default pipeline, each time.
    Full,
    /// It computes on tensors and nothing else, so most of that pipeline would find nothing to do.
    Light,
}

/// Inlines all calls within a bound. A call hides its ops from fusion, and allocates each tensor that it returns.
struct AllCalls;

impl InlinePolicy for AllCalls {
    fn should_inline(&self, _: &Ir, candidate: &InlineCandidate<'_>) -> bool {
        /// Each step up a chain of calls copies the body again.
        const DEEPEST: usize = 32;
        const LARGEST_CALLER: usize = 50_000;
        candidate.depth() < DEEPEST && candidate.caller_size() + candidate.body().size() <= LARGEST_CALLER
    }

    fn growth_limit(&self, size: usize, _: InlinePreference) -> usize {
        const LEAST_GROWTH: usize = 10_000;
        size.max(LEAST_GROWTH)
    }
}

/// One sweep finds nearly all, since it revisits what it has changed.
pub(crate) fn canonicalize_once() -> Canonicalize {
    Canonicalize::with_settings(Greedy::new().max_iterations(1))
}

/// Runs passes on each function in turn.
pub(crate) fn on_functions(context: &mut PassContext<'_>, passes: &[&dyn Pass]) -> Result<()> {
    context.for_each_function(|function| passes.iter().try_for_each(|&pass| function.run_pass(pass)))
}

impl Cleaning {
    pub(crate) fn of(ir: &Ir, module: Op) -> Self {
        let known = DIALECTS_OF_VALUES.map(|name| ir.dialect(name));
        let (mut has_tensors, mut has_others) = (false, false);
        module.visit(ir, |op| {
            let dialect = op.dialect(ir);
            has_others |=
                op != module && (dialect.is_none() || !known.contains(&dialect) || op.successors(ir).len() > 0);
            has_others |= op.operands(ir).types().any(|ty| AnyMemRef::accepts(ty, ir));
            has_tensors = has_tensors || op.results(ir).types().any(|ty| AnyTensor::accepts(ty, ir));
            if has_others { Walk::Skip } else { Walk::Advance }
        });
        if has_tensors && !has_others { Self::Light } else { Self::Full }
    }

    /// Inlines calls, and merges the equal ops that this brings together. The default pipeline does that by itself.
    pub(crate) fn inline(self, context: &mut PassContext<'_>) -> Result<()> {
        let (ir, module): (&Ir, _) = (context, context.op());
        let functions =
            module.regions(ir).flat_map(|region| region.ops(ir)).filter_map(|op| op.cast::<func::FuncOp>(ir));
        if self == Self::Full || functions.filter(|function| function.entry(ir).is_some()).nth(1).is_none() {
            return Ok(());
        }
        context.run_pass(&Inline::new().policy(AllCalls).simplifiers([]))?;
        context.run_pass(&SymbolDce::new())?;
        on_functions(context, &[&Cse::new()])
    }

    /// After a lowering.
    pub(crate) fn clean_values(self, context: &mut PassContext<'_>) -> Result<()> {
        self.run(context, &[&canonicalize_once(), &Cse::new(), &LoopInvariantCodeMotion::new()])
    }

    /// After the loop optimiser, whose unrolled loops leave accesses that can be forwarded.
    #[cfg(feature = "loops")]
    pub(crate) fn clean_memory(self, context: &mut PassContext<'_>) -> Result<()> {
        use stratir::transforms::{DeadStores, ForwardStores, Mem2Reg, Sroa};

        let (forward, hoist) = (ForwardStores::new(), LoopInvariantCodeMotion::new());
        let passes: [&dyn Pass; 7] =
            [&Cse::new(), &Sroa::new(), &Mem2Reg::new(), &forward, &DeadStores::new(), &hoist, &canonicalize_once()];
        self.run(context, &passes)
    }

    fn run(self, context: &mut PassContext<'_>, light: &[&dyn Pass]) -> Result<()> {
        match self {
            Self::Full => context.run_pass(&Optimize::new()),
            Self::Light => on_functions(context, light),
        }
    }
}
