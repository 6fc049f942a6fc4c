//! `-O` for a module of any level that is bound for a CPU.

use stratir::pass::{Pass, PassContext, PassOptions, PipelineError};
use stratir::prelude::*;
use stratir::transforms::Optimize;

use crate::levels;

/// `optimize-for-cpu`: optimises a module at each of its levels, and lowers it to loops on the way. It is what `-O` means
/// to `run` and `compile`. For a module with no tensors, loops or copies of memrefs, it is just [`Optimize`].
#[derive(Clone, Copy, Debug, Default)]
pub struct OptimizeForCpu {
    calls_kernels: bool,
    threads: usize,
    remarks: bool,
}

impl OptimizeForCpu {
    /// The pass, whose result needs nothing but the C library.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets whether large matrix products and convolutions call the kernels that only the JIT has.
    #[must_use]
    pub fn kernels(self, calls_kernels: bool) -> Self {
        Self { calls_kernels, ..self }
    }

    /// Sets the most threads that a kernel uses. At first it is 0, which means all.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Sets whether it emits remarks that say what became of each loop, or why nothing did.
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
fn optimize_tensors(context: &mut PassContext<'_>) -> Result<()> {
    use stratir::transforms::{Canonicalize, Cse};

    use crate::linalg::{Decompose, ElementwiseToLinalg, FuseElementwiseOps, ScalarizeSmallTensors};

    let (optimize, canonicalize) = (Optimize::new(), Canonicalize::new());
    let passes: [&dyn Pass; 8] = [
        &ElementwiseToLinalg::new(),
        &Decompose::new(),
        &optimize,
        &ScalarizeSmallTensors::new(),
        &canonicalize,
        &FuseElementwiseOps::new(),
        &canonicalize,
        &Cse::new(),
    ];
    passes.into_iter().try_for_each(|pass| context.run_pass(pass))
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
        self.remarks = given.get("remarks")?.unwrap_or(self.remarks);
        self.threads = given.get::<u16>("threads")?.unwrap_or(0).into();
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let module = context.op();
        #[cfg(feature = "linalg")]
        if levels::Levels::of(context, module).tensors && context.dialect("linalg").is_some() {
            optimize_tensors(context)?;
            if self.calls_kernels {
                crate::linalg::mark_products(context, module);
            }
        }
        levels::lower(context, module, &|_rewriter| {
            #[cfg(feature = "linalg")]
            {
                crate::linalg::call_product_kernels(_rewriter, module, self.threads);
                crate::linalg::relax_payloads(_rewriter, module);
            }
        })?;
        context.run_pass(&Optimize::new())?;
        #[cfg(feature = "loops")]
        if has_loops_or_copies(context, module) {
            context.run_pass(&crate::loops::OptimizeLoops::new().remarks(self.remarks))?;
            context.run_pass(&Optimize::new())?;
        }
        Ok(())
    }
}
