//! Passes that move an allocation to where it costs less. They come before buffers are freed.

use hashbrown::{HashMap, HashSet};
use stratir::analysis::DataLayout;
use stratir::builtin::{ComplexType, MemRefType};
use stratir::pass::{Pass, PassContext, PassOptions, PipelineError};
use stratir::prelude::*;
use stratir_dialect_std::memref::{AllocOp, AllocaOp};
use stratir_dialect_std::plain_pass;
use stratir_dialect_std::scf::ForOp;

use super::NewBuffers;
use super::flow::repeats;
use super::lifetime::{all_users, frees, is_buffer, only_borrows};

/// The most that one function puts on the stack, in bytes.
const MAX_FRAME_BYTES: u64 = 1 << 15;

/// The allocations inside `root` whose buffers stay in their blocks, and are not freed there.
fn confined_allocations(ir: &Ir, root: Op, only: Option<&NewBuffers>) -> Vec<AllocOp> {
    let is_harmless = |user: Op, view: Value| {
        let passes_on = user.has_trait::<Terminator>(ir)
            || user.interface::<AnyRegionBranch>(ir).is_some()
            || user.results(ir).any(|result| is_buffer(result, ir) && !result.is_unused(ir));
        only_borrows(ir, user, view) && !frees(ir, user) && !passes_on
    };
    let chosen = root.walk_of::<AllocOp>(ir).filter(|op| only.is_none_or(|only| only.values.contains(&op.memref(ir))));
    chosen.filter(|op| all_users(ir, op.memref(ir), usize::MAX, is_harmless)).collect()
}

/// Whether no two runs of an op's regions are at the same time, so that they can share a buffer.
pub(super) fn runs_in_sequence(ir: &Ir, op: Op) -> bool {
    // A parallel loop is no `RegionBranch`.
    op.interface::<AnyRegionBranch>(ir).is_some() && !op.cast::<ForOp>(ir).is_some_and(|op| op.is_independent(ir))
}

/// Moves an allocation out of each op around it that `may_leave` accepts, as far as its operands allow.
fn hoist(rewriter: &mut Rewriter<'_>, op: AllocOp, may_leave: impl Fn(&Ir, AnyRegionBranch) -> bool) {
    let ir: &Ir = rewriter;
    let homes: Vec<_> = op.operands(ir).filter_map(|size| size.block(ir)).map(|block| block.parent_op(ir)).collect();
    let can_leave = |outer: &Op| {
        !homes.contains(outer)
            && runs_in_sequence(ir, *outer)
            && outer.interface(ir).is_some_and(|holder| may_leave(ir, holder))
    };
    if let Some(outermost) = op.ancestors(ir).take_while(can_leave).last() {
        rewriter.move_op(op, InsertPoint::Before(outermost));
    }
}

plain_pass! {
    /// `buffer-hoisting`: moves each allocation of a static size out of the choices around it.
    BufferHoisting = "buffer-hoisting", |context| {
        let (ir, root): (&Ir, _) = (context, context.op());
        let function_of = |op: Op| op.ancestors(ir).find(|outer| outer.has_trait::<IsolatedFromAbove>(ir));
        // What frees the buffer of one branch would not free that of the other.
        let freeing: HashSet<_> = root.walk(ir).filter(|&op| frees(ir, op)).map(function_of).collect();
        // An open size may be valid only where the allocation is reached.
        let chosen = root.walk_of::<AllocOp>(ir).filter(|&op| op.operands(ir).is_empty() && !freeing.contains(&function_of(op.into())));
        for op in chosen.collect::<Vec<_>>() {
            hoist(context, op, |ir, holder| {
 !repeats(ir, holder) && holder.regions(ir).all(|region| region.blocks(ir).nth(1).is_none())
 });
        }
        Ok(())
    }
}

plain_pass! {
    /// `buffer-loop-hoisting`: makes the trips of a loop share one buffer for each that does not outlive its trip.
    BufferLoopHoisting = "buffer-loop-hoisting", |context| {
        let root = context.op();
        BufferLoopHoisting::apply(context, root, None);
        Ok(())
    }
}

impl BufferLoopHoisting {
    /// Does so inside `root`, for all buffers or `only` those of a bufferization.
    pub fn apply(rewriter: &mut Rewriter<'_>, root: Op, only: Option<&NewBuffers>) {
        for op in confined_allocations(rewriter, root, only) {
            hoist(rewriter, op, repeats);
        }
    }
}

/// `promote-buffers-to-stack`: puts each small buffer that stays in its block on the stack, up to 32 KB in a function.
#[derive(Clone, Copy, Debug)]
pub struct PromoteBuffersToStack {
    max_bytes: u64,
}

impl Default for PromoteBuffersToStack {
    fn default() -> Self {
        Self { max_bytes: 1024 }
    }
}

pub(super) fn size_in_bytes(ir: &Ir, layout: &DataLayout, ty: MemRefType) -> Option<u64> {
    let element = ty.element_type(ir);
    let (count, part) = element.cast::<ComplexType>(ir).map_or((1, element), |complex| (2, complex.element_type(ir)));
    Type::from(ty).element_count(ir)?.checked_mul(count * layout.allocation_size(ir, part)?)
}

impl PromoteBuffersToStack {
    /// The pass, for buffers of at most 1,024 bytes.
    pub fn new() -> Self {
        Self::default()
    }

    /// Does so inside `root`, for all buffers or `only` those of a bufferization.
    pub fn apply(&self, rewriter: &mut Rewriter<'_>, root: Op, only: Option<&NewBuffers>) {
        let (layout, mut frames) = (DataLayout::of(rewriter, root), HashMap::<Op, u64>::new());
        let graph = stratir::analysis::CallGraph::new(rewriter, root);
        for op in confined_allocations(rewriter, root, only) {
            let (ir, ty): (&Ir, _) = (rewriter, op.memref(rewriter).ty_as::<MemRefType>(rewriter));
            let size =
                size_in_bytes(ir, &layout, ty).filter(|&size| size <= self.max_bytes && op.operands(ir).is_empty());
            let scope = op.ancestors(ir).find(|outer| outer.has_trait::<IsolatedFromAbove>(ir));
            // Each level of a recursion would take as much again.
            let scope = scope.filter(|&scope| graph.index(scope).is_none_or(|_| !graph.is_recursive(scope)));
            let (Some(size), Some(scope), None) = (size, scope, ty.memory_space(ir)) else { continue };
            let (frame, alignment) = (frames.entry(scope).or_default(), op.alignment(ir));
            let taken = size.next_multiple_of(alignment.unwrap_or(1));
            if *frame + taken <= MAX_FRAME_BYTES.max(self.max_bytes) {
                *frame += taken;
                rewriter.replace_with(op, AllocaOp::build(ty).alignment(alignment));
            }
        }
    }
}

impl Pass for PromoteBuffersToStack {
    fn name(&self) -> &'static str {
        "promote-buffers-to-stack"
    }

    fn set_options(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.max_bytes = given.get::<u32>("max-alloc-size-in-bytes")?.map_or(self.max_bytes, u64::from);
        // It bounds a guess at open sizes. No buffer of an open size is promoted here.
        given.get::<u32>("max-rank-of-allocated-memref").map(drop)
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let root = context.op();
        self.apply(context, root, None);
        Ok(())
    }
}
