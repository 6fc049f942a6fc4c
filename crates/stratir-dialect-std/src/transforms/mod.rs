//! Passes that rewrite ops of these dialects as simpler ones, under the names that `mlir-opt` gives them.
//!
//! Each runs on a module, whose functions it takes in parallel, or on one function. The context must have the dialects
//! of the ops that it creates: see [`register_all`](crate::register_all).

mod aliases;
mod arith_expand;
mod buffers;
mod driver;
mod emit;
mod libm;
mod loops;
mod metadata;
mod polynomials;
mod small_floats;
mod wide_int;

use stratir::pass::PassRegistry;

pub use self::aliases::FoldMemRefAliasOps;
pub use self::arith_expand::ArithExpand;
pub use self::buffers::{ExpandRealloc, MemRefExpand};
pub use self::libm::MathToLibm;
pub use self::loops::{ForToWhile, ForallToFor, ForallToParallel};
pub use self::metadata::ExpandStridedMetadata;
pub use self::polynomials::{
    PolynomialApproximation, allow_function_kernels, approximate, expand_constant_power, is_function_kernel,
};
pub use self::wide_int::EmulateWideInt;

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    registry
        .register(ArithExpand::new(), "Rewrite rounded divisions, minima and maxima as simpler arithmetic")
        .register(EmulateWideInt::new(), "Compute each wide integer as two halves")
        .register(MathToLibm::new(), "Turn math functions into calls to the C library")
        .register(PolynomialApproximation::new(), "Turn exp, log, tanh and erf of f32 into polynomials")
        .register(ExpandRealloc::new(), "Rewrite memref.realloc as an allocation and a copy")
        .register(ExpandStridedMetadata::new(), "Compute the offsets, sizes and strides of memref views explicitly")
        .register(FoldMemRefAliasOps::new(), "Make loads and stores skip memref views")
        .register(MemRefExpand::new(), "Rewrite memref.reshape as a reinterpretation")
        .register(ForToWhile::new(), "Turn each scf.for into an scf.while")
        .register(ForallToFor::new(), "Turn each scf.forall into a nest of scf.for")
        .register(ForallToParallel::new(), "Turn each scf.forall into an scf.parallel");
}
