//! `-O` for a module of any level that is bound for a CPU.

use stratir::pass::{Pass, PassContext, PassOptions, PipelineError};
use stratir::prelude::*;

use crate::cleaning::Cleaning;
use crate::levels;

/// `optimize-for-cpu`: optimises a module at each of its levels, and lowers it to loops on the way. It is what `-O` means
/// to `run` and `compile`. For a module with no tensors, loops or copies of memrefs, it is just [`Optimize`](stratir::transforms::Optimize).
#[derive(Clone, Copy, Debug, Default)]
pub struct OptimizeForCpu {
    calls_kernels: bool,
    threads: usize,
    vector_bits: u32,
    remarks: bool,
}

impl OptimizeForCpu {
    /// The pass, whose result needs nothing but the C library.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether the code uses what only the JIT has: kernels for large products, convolutions and factorisations, and threads.
    #[must_use]
    pub fn kernels(self, calls_kernels: bool) -> Self {
        Self { calls_kernels, ..self }
    }

    /// Sets the most threads that a kernel or a loop uses. At first it is 0, which means one for each processor.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Sets the width of the processor's vector registers, which the JIT or the target gives. At first it is 128. One with
    /// wider registers is taken to fuse multiplications with additions too.
    #[must_use]
    pub fn vector_bits(self, vector_bits: u32) -> Self {
        Self { vector_bits, ..self }
    }

    /// Sets whether remarks say what became of each loop, or why nothing did.
    #[must_use]
    pub fn remarks(self, remarks: bool) -> Self {
        Self { remarks, ..self }
    }

    /// Runs it on a module.
    pub fn apply(self, ir: &mut Ir, module: impl Into<Op>) -> Result<()> {
        stratir::pass::PassManager::new("builtin.module").add(self).run(ir, module.into())
    }
}

#[cfg(feature = "linalg")]
fn optimize_tensors(context: &mut PassContext<'_>, cleaning: Cleaning) -> Result<()> {
    use stratir::transforms::Cse;

    use crate::cleaning::{canonicalize_once, on_functions};
    use crate::linalg::{ChooseDestinations, Decompose, ElementwiseToLinalg, FoldTranspositions, FuseElementwiseOps};
    use crate::linalg::{MergeStructuredOps, ReorderDimensions, ScalarizeSmallTensors, SplitShortDimensions};

    context.run_pass(&ElementwiseToLinalg::new())?;
    context.run_pass(&Decompose::new())?;
    cleaning.inline(context)?;
    cleaning.clean_values(context)?;
    let canonicalize = canonicalize_once();
    let passes: [&dyn Pass; 11] = [
        &ScalarizeSmallTensors::new(),
        &canonicalize,
        // Constants are transposed before a product takes them as they are. Fusion then leaves plain transpositions.
        &FoldTranspositions::new(),
        &FuseElementwiseOps::new(),
        &FoldTranspositions::new(),
        &SplitShortDimensions::new(),
        &MergeStructuredOps::new(),
        &ReorderDimensions::new(),
        &canonicalize,
        &Cse::new(),
        &ChooseDestinations::new(),
    ];
    on_functions(context, &passes)
}

#[cfg(feature = "loops")]
fn has_loops_or_copies(ir: &Ir, module: Op) -> bool {
    use stratir::Walk;

    use crate::{llvm, memref, scf};

    let mut is_found = false;
    module.visit(ir, |op| {
        is_found |= op.is::<memref::CopyOp>(ir) || op.is::<scf::ForOp>(ir);
        is_found |= op.interface::<scf::AnyCountedLoop>(ir).is_some();
        // Most large modules hold nothing but `llvm`, and are not to pay for this walk.
        if is_found || op.is::<llvm::FuncOp>(ir) { Walk::Skip } else { Walk::Advance }
    });
    is_found
}

impl Pass for OptimizeForCpu {
    fn name(&self) -> &'static str {
        "optimize-for-cpu"
    }

    fn anchor(&self) -> Option<&'static str> {
        Some("builtin.module")
    }

    fn set_options(&mut self, given: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.calls_kernels = given.get("kernels")?.unwrap_or(false);
        self.threads = given.get::<u16>("threads")?.unwrap_or(0).into();
        self.vector_bits = given.get("vector-bits")?.unwrap_or(0);
        self.remarks = given.get("remarks")?.unwrap_or(false);
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let module = context.op();
        let cleaning = Cleaning::of(context, module);
        // An op of StableHLO is copied and merged more quickly than all that it becomes.
        cleaning.inline(context)?;
        let _levels = levels::lower_stablehlo(context, module, self.calls_kernels.then_some(self.threads))?;
        #[cfg(feature = "linalg")]
        let has_tensors = _levels.tensors && context.dialect("linalg").is_some();
        #[cfg(feature = "linalg")]
        if has_tensors {
            optimize_tensors(context, cleaning)?;
            if self.calls_kernels {
                crate::linalg::mark_products(context, module);
            }
        }
        if _levels != levels::Levels::default() {
            levels::lower(context, module, &|_rewriter| {
                #[cfg(feature = "linalg")]
                self.before_loops(_rewriter, module);
                #[cfg(feature = "linalg")]
                if has_tensors && self.calls_kernels {
                    crate::transforms::allow_function_kernels(_rewriter, module);
                }
            })?;
        }
        cleaning.clean_values(context)?;
        #[cfg(feature = "loops")]
        let has_loops = self.optimize_loops(context, cleaning)?;
        #[cfg(feature = "linalg")]
        if has_tensors {
            crate::bufferization::plan_buffers(context, module);
        }
        #[cfg(feature = "loops")]
        if has_loops && self.calls_kernels && self.threads != 1 {
            crate::loops::share_loops(context, module, self.threads);
        }
        Ok(())
    }
}

impl OptimizeForCpu {
    #[cfg(feature = "linalg")]
    fn before_loops(self, rewriter: &mut Rewriter<'_>, module: Op) {
        /// No processor with registers of this width lacks a fused multiply-add.
        const BITS_WITH_FMA: u32 = 256;
        crate::linalg::mark_cold_ops(rewriter, module);
        if self.calls_kernels {
            crate::linalg::call_product_kernels(rewriter, module, self.threads);
        }
        crate::linalg::collapse_loops(rewriter, module);
        if self.vector_bits >= BITS_WITH_FMA {
            crate::linalg::fuse_multiply_adds(rewriter, module);
        }
        crate::linalg::relax_payloads(rewriter, module);
    }

    /// Gives whether the module has any.
    #[cfg(feature = "loops")]
    fn optimize_loops(self, context: &mut PassContext<'_>, cleaning: Cleaning) -> Result<bool> {
        use crate::loops::{OptimizeLoops, Processor};

        let module = context.op();
        if !has_loops_or_copies(context, module) {
            return Ok(false);
        }
        let given = Processor::of(context, module);
        // One thread gets the same loops as many, and so the same results.
        Processor::new(self.vector_bits, self.calls_kernels).set(context, module);
        context.run_pass(&OptimizeLoops::new().remarks(self.remarks))?;
        given.set(context, module);
        cleaning.clean_memory(context).map(|()| true)
    }
}
