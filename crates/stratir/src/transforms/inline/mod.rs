//! `inline`

mod body;
mod driver;
mod policy;
mod simplifiers;

use std::fmt;
use std::sync::Arc;

pub use self::body::InlineBody;
pub use self::policy::{CostModel, InlineCandidate, InlinePolicy};
use self::simplifiers::Simplifiers;
use crate::Result;
use crate::pass::{Pass, PassContext, PassOptions, PipelineError};

/// `inline`: replaces calls by their callees' bodies, from the leaves of the call graph up, and erases the
/// [discardable](crate::Op::is_discardable) functions that lose their last use. Calls within a cycle stay.
///
/// A function is simplified after its own calls are inlined, and before calls to it are judged. Those that neither
/// change nor could be inlined are left as they are.
///
/// | Option | Meaning |
/// |---|---|
/// | `threshold`, `growth-percent` | Those of the [`CostModel`]. |
/// | `inlining-threshold` | No callee is inlined whose ops are more than this percentage of its caller's. |
/// | `default-pipeline` | The passes that simplify a function. With it, every function is simplified. |
/// | `op-pipelines` | The same for some kinds of function, as in `func.func(cse),llvm.func(sroa)`. |
/// | `simplify` | `false` simplifies nothing. |
/// | `max-iterations` | How often it may go over the program, to inline the calls that simplifying made direct. At first, once. |
#[derive(Clone)]
pub struct Inline {
    policy: Arc<dyn InlinePolicy>,
    simplifiers: Simplifiers,
    /// The largest size of a callee, in percent of its caller's.
    largest_percent: Option<usize>,
    most_sweeps: usize,
    names_callees: bool,
    enters_cycles: bool,
}

impl Inline {
    /// The pass with the default [`CostModel`]. It simplifies with `sroa`, `mem2reg`, `canonicalize`, `simplify-cfg`
    /// and `cse`.
    pub fn new() -> Self {
        Self {
            policy: Arc::new(CostModel::new()),
            simplifiers: Simplifiers::stock(),
            largest_percent: None,
            most_sweeps: 1,
            names_callees: false,
            enters_cycles: false,
        }
    }

    /// Sets what chooses the calls.
    pub fn policy(self, policy: impl InlinePolicy) -> Self {
        Self { policy: Arc::new(policy), ..self }
    }

    /// The pass as `-O` runs it. It also inlines small functions within a cycle, which in an interpreter is most of the
    /// program. The location of an inlined call says whom it called, as in `fused<@callee>[call]`, for backtraces.
    pub(super) fn in_default_pipeline(self) -> Self {
        Self { names_callees: true, enters_cycles: true, ..self }
    }

    /// Sets the passes that simplify a function. They must not change its signature.
    pub fn simplifiers(self, passes: impl IntoIterator<Item = Arc<dyn Pass>>) -> Self {
        Self { simplifiers: Simplifiers::new(passes.into_iter().collect()), ..self }
    }
}

impl Default for Inline {
    fn default() -> Self {
        Self::new()
    }
}

impl Pass for Inline {
    fn name(&self) -> &'static str {
        "inline"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        let mut model = options.get("threshold")?.map(|threshold| CostModel::new().threshold(threshold));
        if let Some(percent) = options.get("growth-percent")? {
            model = Some(model.unwrap_or_default().growth_percent(percent));
        }
        if let Some(model) = model {
            self.policy = Arc::new(model);
        }
        // As in MLIR, -1 sets no bound.
        if let Some(percent) = options.get::<i64>("inlining-threshold")? {
            self.largest_percent = percent.try_into().ok();
        }
        if let Some(count) = options.get::<usize>("max-iterations")? {
            self.most_sweeps = count.max(1);
        }
        self.simplifiers.set_options(options)
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        driver::run(self, context)
    }
}

impl fmt::Debug for Inline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let simplifiers: Vec<_> = self.simplifiers.names().collect();
        f.debug_struct("Inline").field("simplifiers", &simplifiers).finish_non_exhaustive()
    }
}
