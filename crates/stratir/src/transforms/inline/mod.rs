//! `inline`

mod body;
mod driver;
mod policy;

use std::fmt;
use std::sync::Arc;

pub use self::body::InlineBody;
pub use self::policy::{CostModel, InlineCandidate, InlinePolicy};
use super::{Canonicalize, Cse, Mem2Reg, SimplifyCfg, Sroa};
use crate::Result;
use crate::pass::{Pass, PassContext, PassOptions, PipelineError};

/// `inline`: replaces calls by their callees' bodies, from the leaves of the call graph up, and erases the
/// [discardable](crate::Op::is_discardable) functions that lose their last use. Calls within a cycle stay.
///
/// A function is simplified after its own calls are inlined, and before calls to it are judged. Those that neither
/// change nor could be inlined are left as they are.
///
/// Its options are `threshold` and `growth-percent`, for the [`CostModel`], and `simplify`, which `false` turns off.
#[derive(Clone)]
pub struct Inline {
    policy: Arc<dyn InlinePolicy>,
    simplifiers: Vec<Arc<dyn Pass>>,
}

impl Inline {
    /// The pass with the default [`CostModel`]. It simplifies with `sroa`, `mem2reg`, `canonicalize`, `simplify-cfg`
    /// and `cse`.
    pub fn new() -> Self {
        let simplifiers: Vec<Arc<dyn Pass>> = vec![
            Arc::new(Sroa::new()),
            Arc::new(Mem2Reg::new()),
            Arc::new(Canonicalize::new()),
            Arc::new(SimplifyCfg::new()),
            Arc::new(Cse::new()),
        ];
        Self { policy: Arc::new(CostModel::new()), simplifiers }
    }

    /// Sets what chooses the calls.
    pub fn policy(self, policy: impl InlinePolicy) -> Self {
        Self { policy: Arc::new(policy), ..self }
    }

    /// Sets the passes that simplify a function. They must not change its signature.
    pub fn simplifiers(self, passes: impl IntoIterator<Item = Arc<dyn Pass>>) -> Self {
        Self { simplifiers: passes.into_iter().collect(), ..self }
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
        if options.get("simplify")? == Some(false) {
            self.simplifiers.clear();
        }
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        driver::run(self, context)
    }
}

impl fmt::Debug for Inline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let simplifiers: Vec<_> = self.simplifiers.iter().map(|pass| pass.name()).collect();
        f.debug_struct("Inline").field("simplifiers", &simplifiers).finish_non_exhaustive()
    }
}
