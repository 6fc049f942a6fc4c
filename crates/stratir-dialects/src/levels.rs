//! The steps from tensors down to loops, and which of them a module needs.
#![cfg_attr(not(feature = "linalg"), allow(dead_code, unused_imports, unused_variables))]

use stratir::builtin::TypeAttr;
use stratir::prelude::*;
use stratir::{Visibility, Walk};

use crate::{func, llvm, scf};

/// The levels that a module has something of.
#[derive(Default, PartialEq)]
pub(crate) struct Levels {
    /// Whether it has ops of `stablehlo`, or of the dialects that come with it.
    stablehlo: bool,
    pub(crate) tensors: bool,
    structured: bool,
    affine: bool,
    /// Whether it has counted loops of a dialect that has no lowering here.
    own_loops: bool,
    /// Whether it has the ops of `bufferization`, some of which are on buffers alone.
    bufferization: bool,
}

impl Levels {
    pub(crate) fn of(ir: &Ir, module: Op) -> Self {
        let (mut levels, [llvm, affine, bufferization, linalg]) =
            (Self::default(), ["llvm", "affine", "bufferization", "linalg"].map(|name| ir.dialect(name)));
        let from_jax = ["stablehlo", "chlo", "sdy"].map(|name| ir.dialect(name));
        let is_tensor = |ty: Type| AnyTensor::accepts(ty, ir);
        module.visit(ir, |op| {
            let dialect = op.dialect(ir);
            if dialect.is_none() {
                return Walk::Advance;
            } else if dialect == llvm {
                // Most large modules hold nothing else, and are not to pay for this walk.
                return Walk::Skip;
            }
            let signature = op.cast::<func::FuncOp>(ir).map(|function| function.signature(ir));
            levels.tensors |= op.results(ir).types().any(is_tensor)
                || signature.is_some_and(|signature| {
                    signature.inputs(ir).iter().chain(signature.results(ir)).copied().any(is_tensor)
                });
            levels.stablehlo |= from_jax.contains(&dialect);
            levels.own_loops |= as_own_loop(ir, op).is_some();
            levels.affine |= dialect == affine;
            levels.bufferization |= dialect == bufferization;
            levels.structured |= dialect == linalg;
            #[cfg(feature = "tensor")]
            {
                levels.structured |= op.interface::<crate::interfaces::AnyStructured>(ir).is_some();
            }
            Walk::Advance
        });
        levels.tensors &= bufferization.is_some();
        levels
    }
}

fn as_own_loop(ir: &Ir, op: Op) -> Option<scf::AnyCountedLoop> {
    op.interface::<scf::AnyCountedLoop>(ir).filter(|_| op.dialect(ir) != ir.dialect("scf"))
}

/// Lowers the highest level, and gives those that the module then has.
pub(crate) fn lower_stablehlo(
    rewriter: &mut Rewriter<'_>,
    module: Op,
    _kernel_threads: Option<usize>,
) -> Result<Levels> {
    let levels = Levels::of(rewriter, module);
    #[cfg(feature = "stablehlo")]
    if levels.stablehlo {
        let pass = crate::stablehlo::StablehloToLinalg::new();
        _kernel_threads.map_or(pass, |threads| pass.kernels(threads)).apply(rewriter, module)?;
        return Ok(Levels::of(rewriter, module));
    }
    Ok(levels)
}

/// `before_loops` is called once the structured ops are on buffers.
pub(crate) fn lower(rewriter: &mut Rewriter<'_>, module: Op, before_loops: &dyn Fn(&mut Rewriter<'_>)) -> Result<()> {
    if cfg!(not(any(feature = "affine", feature = "tensor"))) {
        return Ok(());
    }
    let levels = lower_stablehlo(rewriter, module, None)?;
    if levels == Levels::default() {
        return Ok(());
    }
    module.ensure_valid(rewriter)?;
    // It comes first, since the next steps would move the values that `affine` requires in certain places.
    #[cfg(feature = "affine")]
    if levels.affine {
        crate::affine::lower_affine(rewriter, module)?;
    }
    if levels.own_loops {
        let loops: Vec<_> = module.walk(rewriter).filter_map(|op| as_own_loop(rewriter, op)).collect();
        for op in loops {
            op.into_for_loops(rewriter);
        }
    }
    #[cfg(feature = "linalg")]
    let has_linalg = (levels.tensors || levels.structured) && rewriter.dialect("linalg").is_some();
    #[cfg(feature = "linalg")]
    if has_linalg {
        crate::linalg::elementwise_to_linalg(rewriter, module)?;
        crate::linalg::decompose(rewriter, module)?;
    }
    #[cfg(feature = "tensor")]
    if rewriter.dialect("bufferization").is_some() {
        let new_buffers = if levels.tensors { bufferize(rewriter, module)? } else { Default::default() };
        crate::bufferization::deallocate(rewriter, module, Some(&new_buffers))?;
    }
    #[cfg(feature = "tensor")]
    if levels.bufferization {
        crate::bufferization::lower_to_memref(rewriter, module)?;
    }
    #[cfg(feature = "linalg")]
    if has_linalg {
        before_loops(rewriter);
        crate::linalg::lower_to_loops(rewriter, module)?;
    }
    Ok(())
}

#[cfg(feature = "tensor")]
fn bufferize(rewriter: &mut Rewriter<'_>, module: Op) -> Result<crate::bufferization::NewBuffers> {
    use crate::bufferization::{self, BoundaryLayout, BufferLoopHoisting, OneShotBufferize, PromoteBuffersToStack};

    let functions = module
        .regions(rewriter)
        .flat_map(|region| region.ops(rewriter))
        .filter_map(|op| op.cast::<func::FuncOp>(rewriter));
    let public = functions.filter(|function| {
        function.symbol_visibility(rewriter) == Visibility::Public && function.entry(rewriter).is_some()
    });
    let signatures: Vec<_> = public.map(|function| (function, function.signature(rewriter))).collect();
    bufferization::eliminate_empty_tensors(rewriter, module);
    let pass = OneShotBufferize::new().function_boundaries(BoundaryLayout::Identity).keep_public_arguments(true);
    let new_buffers = pass.apply(rewriter, module)?;
    // A buffer that both branches yield need not pass through them, which would keep it from being hoisted.
    for choice in module.post_order(rewriter) {
        if choice != module && choice.is_live(rewriter) && choice.is::<scf::IfOp>(rewriter) {
            _ = stratir_dialect_std::support::simplify_yielded::<scf::YieldOp>(choice, rewriter);
        }
    }
    BufferLoopHoisting::apply(rewriter, module, Some(&new_buffers));
    PromoteBuffersToStack::new().apply(rewriter, module, Some(&new_buffers));
    // From this the JIT knows which memrefs a caller may share, and which it must free.
    for (function, signature) in signatures {
        // An earlier level may have noted a type that says more.
        if function.signature(rewriter) != signature && function.attribute(rewriter, llvm::SOURCE_TYPE).is_none() {
            let signature = TypeAttr::new(rewriter, signature);
            rewriter.set_attribute(function, llvm::SOURCE_TYPE, signature);
        }
    }
    Ok(new_buffers)
}
