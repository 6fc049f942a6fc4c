//! MLIR 22's dialects of scalars, buffers, loops and vectors, each behind a feature of its name. They use only Stratir's
//! public API. Users reach them through `stratir-dialects`.

#[cfg(feature = "arith")]
pub mod arith;
#[cfg(feature = "cf")]
pub mod cf;
#[cfg(feature = "complex")]
pub mod complex;
#[cfg(feature = "convert")]
pub mod convert;
#[cfg(feature = "func")]
pub mod func;
#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "index")]
pub mod index;
#[cfg(feature = "math")]
pub mod math;
#[cfg(feature = "memory")]
pub mod memory;
#[cfg(feature = "memref")]
pub mod memref;
#[cfg(feature = "scf")]
pub mod scf;
#[cfg(feature = "memref")]
pub mod support;
#[cfg(feature = "transforms")]
pub mod transforms;
#[cfg(feature = "ub")]
pub mod ub;
#[cfg(feature = "vector")]
pub mod vector;
#[cfg(any(feature = "complex", feature = "memref", feature = "transforms"))]
mod walking;

use stratir::Context;
#[cfg(feature = "dlti")]
#[doc(inline)]
pub use stratir_dialect_llvm::dlti;
#[cfg(feature = "llvm")]
#[doc(inline)]
pub use stratir_dialect_llvm::llvm;

/// Registers every dialect whose feature is on.
pub fn register_all(context: &mut Context) -> &mut Context {
    #[cfg(feature = "arith")]
    context.register::<arith::Arith>();
    #[cfg(feature = "cf")]
    context.register::<cf::Cf>();
    #[cfg(feature = "complex")]
    context.register::<complex::Complex>();
    #[cfg(feature = "dlti")]
    context.register::<dlti::Dlti>();
    #[cfg(feature = "func")]
    context.register::<func::Func>();
    #[cfg(feature = "gpu")]
    context.register::<gpu::Gpu>();
    #[cfg(feature = "index")]
    context.register::<index::IndexDialect>();
    #[cfg(feature = "llvm")]
    context.register::<llvm::Llvm>();
    #[cfg(feature = "math")]
    context.register::<math::Math>();
    #[cfg(feature = "memref")]
    context.register::<memref::MemRef>();
    #[cfg(feature = "memory")]
    context.register::<memory::Memory>();
    #[cfg(feature = "scf")]
    context.register::<scf::Scf>();
    #[cfg(feature = "ub")]
    context.register::<ub::Ub>();
    #[cfg(feature = "vector")]
    context.register::<vector::Vector>();
    context
}

/// Registers the passes of every dialect whose feature is on.
#[cfg_attr(not(any(feature = "arith", feature = "llvm")), expect(unused_variables))]
pub fn register_passes(registry: &mut stratir::pass::PassRegistry) {
    #[cfg(feature = "arith")]
    arith::passes::register_passes(registry);
    #[cfg(feature = "complex")]
    registry.register(complex::ComplexToStandard::new(), "Rewrite complex arithmetic with arith and math");
    #[cfg(feature = "convert")]
    convert::register_passes(registry);
    #[cfg(feature = "llvm")]
    llvm::register_passes(registry);
    #[cfg(feature = "transforms")]
    transforms::register_passes(registry);
}
