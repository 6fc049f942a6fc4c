//! `remove-dead-values`
//!
//! Values pass from branches to blocks, from calls to functions and back, and among the regions of an op. Each such way
//! is a *channel*. All is taken to be dead until an effect needs it, and each channel then loses its dead positions at
//! all its ends.

mod channels;
mod liveness;
mod removal;

use self::channels::Channels;
use self::liveness::Liveness;
use crate::Result;
use crate::pass::{Pass, PassContext, PassOptions, PipelineError};

/// `remove-dead-values`: removes the ops, arguments and results on which no effect depends. That includes those of
/// loops and conditionals, and of the functions that only direct calls can reach.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct RemoveDeadValues {
    narrows_regions: bool,
}

impl RemoveDeadValues {
    /// The pass.
    pub fn new() -> Self {
        Self { narrows_regions: true }
    }

    /// Sets whether loops and conditionals lose their dead results and arguments. At first they do. In a pipeline, this
    /// is the option `canonicalize`.
    pub fn narrow_regions(self, narrows_regions: bool) -> Self {
        Self { narrows_regions }
    }
}

impl Default for RemoveDeadValues {
    fn default() -> Self {
        Self::new()
    }
}

impl Pass for RemoveDeadValues {
    fn name(&self) -> &'static str {
        "remove-dead-values"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.narrows_regions = options.get("canonicalize")?.unwrap_or(self.narrows_regions);
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let root = context.op();
        let channels = Channels::inside(context, root, self.narrows_regions);
        let liveness = Liveness::of(context, root, &channels);
        removal::remove(context, &channels, &liveness);
        Ok(())
    }
}
