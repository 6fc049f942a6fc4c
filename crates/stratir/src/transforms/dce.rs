//! `dce`

use crate::Result;
use crate::pass::{Pass, PassContext};
use crate::rewrite::dead_code::{erase_dead_code, erase_unreachable_blocks};

/// `dce`: erases unreachable blocks, and the ops and block arguments on which no effect depends, cycles included.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Dce;

impl Dce {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for Dce {
    fn name(&self) -> &'static str {
        "dce"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.for_each_unit(&|context| {
            let op = context.op();
            context.counting_removals(|context| {
                erase_unreachable_blocks(context, op);
                erase_dead_code(context, op);
            });
            Ok(())
        })
    }
}
