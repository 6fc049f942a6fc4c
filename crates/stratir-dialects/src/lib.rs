//! MLIR 22's dialects, each behind a feature of its name. They use only Stratir's public API.

#[cfg(feature = "convert")]
mod cleaning;
#[cfg(feature = "convert")]
pub mod convert;
#[cfg(feature = "convert")]
mod levels;
#[cfg(feature = "convert")]
mod speed;
#[cfg(all(feature = "convert", feature = "loops"))]
mod threads;

use stratir::Context;
use stratir::pass::PassRegistry;
#[cfg(feature = "affine")]
#[doc(inline)]
pub use stratir_dialect_affine::affine;
#[cfg(feature = "linalg")]
#[doc(inline)]
pub use stratir_dialect_linalg::linalg;
#[cfg(feature = "stablehlo")]
#[doc(inline)]
pub use stratir_dialect_stablehlo as stablehlo;
#[cfg(feature = "arith")]
#[doc(inline)]
pub use stratir_dialect_std::arith;
#[cfg(feature = "cf")]
#[doc(inline)]
pub use stratir_dialect_std::cf;
#[cfg(feature = "complex")]
#[doc(inline)]
pub use stratir_dialect_std::complex;
#[cfg(feature = "dlti")]
#[doc(inline)]
pub use stratir_dialect_std::dlti;
#[cfg(feature = "func")]
#[doc(inline)]
pub use stratir_dialect_std::func;
#[cfg(feature = "gpu")]
#[doc(inline)]
pub use stratir_dialect_std::gpu;
#[cfg(feature = "index")]
#[doc(inline)]
pub use stratir_dialect_std::index;
#[cfg(feature = "llvm")]
#[doc(inline)]
pub use stratir_dialect_std::llvm;
#[cfg(feature = "math")]
#[doc(inline)]
pub use stratir_dialect_std::math;
#[cfg(feature = "memory")]
#[doc(inline)]
pub use stratir_dialect_std::memory;
#[cfg(feature = "memref")]
#[doc(inline)]
pub use stratir_dialect_std::memref;
#[cfg(feature = "scf")]
#[doc(inline)]
pub use stratir_dialect_std::scf;
#[cfg(feature = "transforms")]
#[doc(inline)]
pub use stratir_dialect_std::transforms;
#[cfg(feature = "ub")]
#[doc(inline)]
pub use stratir_dialect_std::ub;
#[cfg(feature = "vector")]
#[doc(inline)]
pub use stratir_dialect_std::vector;
#[cfg(feature = "tensor")]
#[doc(inline)]
pub use stratir_dialect_tensor::{bufferization, interfaces, tensor};
#[cfg(feature = "loops")]
#[doc(inline)]
pub use stratir_loops as loops;

/// Registers every dialect whose feature is on.
pub fn register_all(context: &mut Context) -> &mut Context {
    stratir_dialect_std::register_all(context);
    #[cfg(feature = "affine")]
    context.register::<affine::Affine>();
    #[cfg(feature = "tensor")]
    context.register::<tensor::Tensor>().register::<bufferization::Bufferization>();
    #[cfg(feature = "linalg")]
    context.register::<linalg::Linalg>();
    #[cfg(feature = "stablehlo")]
    context.register::<stablehlo::Stablehlo>();
    context
}

/// Registers the passes of every dialect whose feature is on.
pub fn register_passes(registry: &mut PassRegistry) {
    stratir_dialect_std::register_passes(registry);
    #[cfg(feature = "convert")]
    registry.register(convert::OptimizeForCpu::new(), "Optimise at each level, and lower to loops on the way");
    #[cfg(feature = "convert")]
    registry.register(
        convert::LowerToLoops::new(),
        "Lower tensors, linalg and affine to loops over memrefs, and free the buffers",
    );
    #[cfg(feature = "affine")]
    stratir_dialect_affine::register_passes(registry);
    #[cfg(feature = "tensor")]
    stratir_dialect_tensor::register_passes(registry);
    #[cfg(feature = "linalg")]
    stratir_dialect_linalg::register_passes(registry);
    #[cfg(feature = "stablehlo")]
    stablehlo::register_passes(registry);
    #[cfg(feature = "loops")]
    loops::register_passes(registry);
}
