//! `optimize`, or `-O`

use super::{Canonicalize, Cse, Mem2Reg, SimplifyCfg, Sroa};
use crate::Result;
use crate::pass::{Pass, PassContext};

/// `optimize`, or `-O`: the default pipeline.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Optimize;

impl Optimize {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for Optimize {
    fn name(&self) -> &str {
        "optimize"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let passes: [&dyn Pass; 6] = [&Sroa, &Mem2Reg, &Canonicalize::new(), &SimplifyCfg, &Cse, &Canonicalize::new()];
        passes.iter().try_for_each(|pass| pass.run(context))
    }
}
