//! `buffer-deallocation-pipeline`: frees each buffer just once, after its last use.
//!
//! At any moment a buffer has one *owner*: the result of an allocation or of a call, or a value that the buffer was
//! passed on to. An owner belongs to its block, which frees it or hands it on with its terminator. Where that depends on
//! the path, an `i1` travels beside the buffer. A value that is no owner borrows from one that outlives it.
//!
//! A function never frees its arguments, and its caller owns each buffer that it returns.

mod families;
mod flags;
mod freeing;
mod threading;

use hashbrown::HashMap;
use stratir::analysis::CallGraph;
use stratir::pass::{Pass, PassContext, PassOptions, PipelineError};
use stratir::prelude::*;
use stratir_dialect_std::transforms::ExpandRealloc;

use self::families::Families;
use super::NewBuffers;
use super::flow::erase_unreachable_blocks;

/// What is known across the functions of a module.
struct Program<'a> {
    graph: CallGraph,
    /// The buffers that the conventions apply to, unless they apply to all.
    only: Option<&'a NewBuffers>,
    summaries: HashMap<Op, Summary>,
}

/// What a function does with buffers, as its callers see it.
struct Summary {
    /// It is empty for a declaration.
    arguments: Vec<Taken>,
    results: Vec<Returned>,
}

#[derive(Clone, Copy, PartialEq)]
enum Taken {
    Borrowed,
    /// Code that cannot be seen gets to know of it.
    Exposed,
    /// It may be freed or stored.
    GivenUp,
}

#[derive(Clone, Copy, PartialEq)]
enum Returned {
    /// It is always a new buffer, that nothing else knows of.
    New,
    /// It is never more than a view of what the caller has, and only this module calls the function.
    Borrowed,
    Either,
}

/// Frees the buffers inside `root` that the program neither frees itself nor stores in memory.
///
/// With `only`, the conventions for calls apply just to the buffers of that bufferization. Any other is then freed only
/// if no code outside the module can have seen it, and no function is made to copy a memref that it returns.
///
/// # Errors
/// If a buffer passes through an op that cannot carry its ownership.
pub fn deallocate(rewriter: &mut Rewriter<'_>, root: Op, only: Option<&NewBuffers>) -> Result<()> {
    let mut program = Program { graph: CallGraph::new(rewriter, root), only, summaries: HashMap::new() };
    let alone = root.interface::<AnyFunction>(rewriter);
    let functions: Vec<_> = alone.into_iter().chain(program.graph.components().flatten().copied()).collect();
    for function in functions {
        erase_unreachable_blocks(rewriter, function.into());
        let mut families = Families::new(rewriter, function, &program);
        let returned = families.settle_results(rewriter, function, &mut program);
        if families.has_owners() || returned.contains(&true) {
            threading::pass_buffers_explicitly(rewriter, function, &mut families)?;
            let flags = flags::add(rewriter, function, &mut families)?;
            freeing::free_buffers(rewriter, function, &mut families, &flags, &returned)?;
        }
    }
    Ok(())
}

/// `buffer-deallocation-pipeline`: see [`deallocate`].
#[derive(Clone, Copy, Debug)]
pub struct BufferDeallocation {
    name: &'static str,
}

impl Default for BufferDeallocation {
    fn default() -> Self {
        Self { name: "buffer-deallocation-pipeline" }
    }
}

impl BufferDeallocation {
    /// The pass.
    pub fn new() -> Self {
        Self::default()
    }

    /// MLIR's pipeline has several steps, of which this is the main one.
    pub(super) fn by_other_name() -> Self {
        Self { name: "ownership-based-buffer-deallocation" }
    }
}

impl Pass for BufferDeallocation {
    fn name(&self) -> &'static str {
        self.name
    }

    /// A private function that returns only views of its arguments does so without a copy in any case.
    fn set_options(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        given.get::<bool>("private-function-dynamic-ownership").map(drop)
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.run_pass(&ExpandRealloc::new().emit_deallocs(false))?;
        let root = context.op();
        deallocate(context, root, None)
    }
}
