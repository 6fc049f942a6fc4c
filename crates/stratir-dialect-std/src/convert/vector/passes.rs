//! The passes that expand some ops of `vector` alone. Each leaves an op that it cannot expand, such as a transfer on a
//! tensor or one of scalable vectors, as it is.

use stratir::pass::{Pass, PassContext, PassOptions, PassRegistry, PipelineError};
use stratir::prelude::*;

use super::expand::{Expansion, Family, ReductionLanes};

/// Rewrites each transfer on a memref, and each print of a vector, as loops and accesses of single rows.
pub fn vector_to_scf(rewriter: &mut Rewriter<'_>, root: impl Into<Op>) -> Result<()> {
    VectorToScf::new().expansion().run(rewriter, root.into())
}

/// Moves the mask of each `vector.mask` into the transfer or gather that it holds.
pub fn lower_vector_masks(rewriter: &mut Rewriter<'_>, root: impl Into<Op>) -> Result<()> {
    Expansion::of(&[Family::MaskedAccesses]).run(rewriter, root.into())
}

/// Rewrites each `vector.multi_reduction`, masked or not, as arithmetic on rows.
pub fn lower_multi_reductions(rewriter: &mut Rewriter<'_>, root: impl Into<Op>) -> Result<()> {
    LowerMultiReduction::new().expansion().run(rewriter, root.into())
}

/// `convert-vector-to-scf`: see [`vector_to_scf`]. Small vectors need no loops, and with `full-unroll` none does.
#[derive(Clone, Copy, Debug, Default)]
pub struct VectorToScf {
    unrolls_all: bool,
}

impl VectorToScf {
    /// The pass, with no option set.
    pub fn new() -> Self {
        Self::default()
    }

    fn expansion(self) -> Expansion {
        Expansion { unrolls_all: self.unrolls_all, ..Expansion::of(&[Family::Transfers, Family::Prints]) }
    }
}

impl Pass for VectorToScf {
    fn name(&self) -> &'static str {
        "convert-vector-to-scf"
    }

    fn set_options(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.unrolls_all = given.get("full-unroll")?.unwrap_or(false);
        // No transfer on a memref is left, which meets any rank, and those on tensors wait for bufferization.
        given.get::<u32>("target-rank")?;
        given.get::<bool>("lower-tensors")?;
        given.get::<bool>("lower-scalable").map(drop)
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        self.expansion().run_in_pass(context)
    }
}

/// `lower-vector-mask`: see [`lower_vector_masks`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LowerVectorMask;

impl LowerVectorMask {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for LowerVectorMask {
    fn name(&self) -> &'static str {
        "lower-vector-mask"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        Expansion::of(&[Family::MaskedAccesses]).run_in_pass(context)
    }
}

/// `lower-vector-multi-reduction`: see [`lower_multi_reductions`]. With `lowering-strategy=inner-parallel` the rows run
/// along a dimension that is kept, and with `inner-reduction` along one that is reduced. Otherwise they are the
/// source's own, so nothing is transposed.
#[derive(Clone, Copy, Debug, Default)]
pub struct LowerMultiReduction {
    lanes: ReductionLanes,
}

impl LowerMultiReduction {
    /// The pass, with no option set.
    pub fn new() -> Self {
        Self::default()
    }

    fn expansion(self) -> Expansion {
        Expansion { reduction_lanes: self.lanes, ..Expansion::of(&[Family::MultiReductions]) }
    }
}

impl Pass for LowerMultiReduction {
    fn name(&self) -> &'static str {
        "lower-vector-multi-reduction"
    }

    fn set_options(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.lanes = match given.get::<String>("lowering-strategy")?.as_deref() {
            None => ReductionLanes::Last,
            Some("inner-parallel") => ReductionLanes::Kept,
            Some("inner-reduction") => ReductionLanes::Reduced,
            Some(other) => {
                let choices = "inner-parallel, inner-reduction";
                return Err(PipelineError::new(format_args!(
                    "the option `lowering-strategy` is one of {choices}, not `{other}`"
                )));
            }
        };
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        self.expansion().run_in_pass(context)
    }
}

pub(in crate::convert) fn register(registry: &mut PassRegistry) {
    registry
        .register(VectorToScf::new(), "Rewrite vector transfers and prints as loops over rows")
        .register(LowerVectorMask::new(), "Move the mask of each vector.mask into the transfer or gather in it")
        .register(LowerMultiReduction::new(), "Rewrite vector.multi_reduction as arithmetic on rows");
}
