//! Hints to the loop optimizations, which sit on the branch that closes a loop.

use stratir::builtin::{FusedLoc, IntegerAttr};
use stratir::prelude::*;

use super::AccessGroupAttr;

/// All that is said about one loop.
#[attribute("llvm.loop_annotation", format = "`<` struct(params) `>`", alias = "loop_annotation", camel_case)]
pub struct LoopAnnotationAttr {
    /// Whether only the transformations that are asked for may run.
    disable_nonforced: Option<bool>,
    /// Hints for vectorization.
    vectorize: Option<LoopVectorizeAttr>,
    /// Hints for interleaving.
    interleave: Option<LoopInterleaveAttr>,
    /// Hints for unrolling.
    unroll: Option<LoopUnrollAttr>,
    /// Hints for unroll-and-jam.
    unroll_and_jam: Option<LoopUnrollAndJamAttr>,
    /// Hints for hoisting.
    licm: Option<LoopLicmAttr>,
    /// Hints for distribution.
    distribute: Option<LoopDistributeAttr>,
    /// Hints for software pipelining.
    pipeline: Option<LoopPipelineAttr>,
    /// The peeling that was done.
    peeled: Option<LoopPeeledAttr>,
    /// Hints for unswitching.
    unswitch: Option<LoopUnswitchAttr>,
    /// Whether running forever with no side effect is undefined behaviour.
    must_progress: Option<bool>,
    /// Whether it is already vectorized.
    is_vectorized: Option<bool>,
    /// Where it starts in the source.
    start_loc: Option<FusedLoc>,
    /// Where it ends in the source.
    end_loc: Option<FusedLoc>,
    /// The accesses that do not depend on other iterations.
    #[default]
    parallel_accesses: Vec<AccessGroupAttr>,
}

/// Hints for running several iterations at once in vectors.
#[attribute("llvm.loop_vectorize", format = "`<` struct(params) `>`", alias = "loop_vectorize", camel_case)]
pub struct LoopVectorizeAttr {
    /// Whether it is forbidden.
    disable: Option<bool>,
    /// Whether masks handle the last iterations.
    predicate_enable: Option<bool>,
    /// Whether scalable vectors are used.
    scalable_enable: Option<bool>,
    /// The number of lanes.
    width: Option<IntegerAttr>,
    /// Hints for the vector loop.
    followup_vectorized: Option<LoopAnnotationAttr>,
    /// Hints for the loop over the last iterations.
    followup_epilogue: Option<LoopAnnotationAttr>,
    /// Hints for every loop that it leaves.
    followup_all: Option<LoopAnnotationAttr>,
}

/// Hints for mixing the instructions of several iterations.
#[attribute("llvm.loop_interleave", format = "`<` struct(params) `>`", alias = "loop_interleave")]
pub struct LoopInterleaveAttr {
    /// How many iterations.
    count: IntegerAttr,
}

/// Hints for repeating a loop's body.
#[attribute("llvm.loop_unroll", format = "`<` struct(params) `>`", alias = "loop_unroll", camel_case)]
pub struct LoopUnrollAttr {
    /// Whether it is forbidden.
    disable: Option<bool>,
    /// How many copies are made.
    count: Option<IntegerAttr>,
    /// Whether it is forbidden when the trip count is not a constant.
    runtime_disable: Option<bool>,
    /// Whether no loop should remain.
    full: Option<bool>,
    /// Hints for the unrolled loop.
    followup_unrolled: Option<LoopAnnotationAttr>,
    /// Hints for the loop over the last iterations.
    followup_remainder: Option<LoopAnnotationAttr>,
    /// Hints for every loop that it leaves.
    followup_all: Option<LoopAnnotationAttr>,
}

/// Hints for unrolling an outer loop and fusing the copies of its inner loop.
#[attribute("llvm.loop_unroll_and_jam", format = "`<` struct(params) `>`", alias = "loop_unroll_and_jam", camel_case)]
pub struct LoopUnrollAndJamAttr {
    /// Whether it is forbidden.
    disable: Option<bool>,
    /// How many copies are made.
    count: Option<IntegerAttr>,
    /// Hints for the unrolled outer loop.
    followup_outer: Option<LoopAnnotationAttr>,
    /// Hints for the fused inner loop.
    followup_inner: Option<LoopAnnotationAttr>,
    /// Hints for the outer loop over the last iterations.
    followup_remainder_outer: Option<LoopAnnotationAttr>,
    /// Hints for the loop inside that one.
    followup_remainder_inner: Option<LoopAnnotationAttr>,
    /// Hints for every loop that it leaves.
    followup_all: Option<LoopAnnotationAttr>,
}

/// Hints for hoisting what does not change out of a loop.
#[attribute("llvm.loop_licm", format = "`<` struct(params) `>`", alias = "loop_licm", camel_case)]
pub struct LoopLicmAttr {
    /// Whether it is forbidden.
    disable: Option<bool>,
    /// Whether copying the loop behind a check for aliasing is forbidden.
    versioning_disable: Option<bool>,
}

/// Hints for splitting a loop into several.
#[attribute("llvm.loop_distribute", format = "`<` struct(params) `>`", alias = "loop_distribute", camel_case)]
pub struct LoopDistributeAttr {
    /// Whether it is forbidden.
    disable: Option<bool>,
    /// Hints for the parts with no cyclic dependence.
    followup_coincident: Option<LoopAnnotationAttr>,
    /// Hints for the parts with one.
    followup_sequential: Option<LoopAnnotationAttr>,
    /// Hints for the whole loop that runs when a check fails.
    followup_fallback: Option<LoopAnnotationAttr>,
    /// Hints for every loop that it leaves.
    followup_all: Option<LoopAnnotationAttr>,
}

/// Hints for software pipelining.
#[attribute("llvm.loop_pipeline", format = "`<` struct(params) `>`", alias = "loop_pipeline")]
pub struct LoopPipelineAttr {
    /// Whether it is forbidden.
    disable: Option<bool>,
    /// The cycles between the starts of two iterations.
    initiationinterval: Option<IntegerAttr>,
}

/// Records that iterations were moved out of a loop.
#[attribute("llvm.loop_peeled", format = "`<` struct(params) `>`", alias = "loop_peeled")]
pub struct LoopPeeledAttr {
    /// How many.
    count: Option<IntegerAttr>,
}

/// Hints for moving a branch out of a loop.
#[attribute("llvm.loop_unswitch", format = "`<` struct(params) `>`", alias = "loop_unswitch", camel_case)]
pub struct LoopUnswitchAttr {
    /// Whether it is forbidden for conditions that are invariant on some paths only.
    partial_disable: Option<bool>,
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [LoopAnnotationAttr, LoopVectorizeAttr, LoopInterleaveAttr, LoopUnrollAttr]);
    register!(registry, [LoopUnrollAndJamAttr, LoopLicmAttr, LoopDistributeAttr, LoopPipelineAttr, LoopPeeledAttr]);
    register!(registry, [LoopUnswitchAttr]);
}
