//! MLIR 22's `affine` dialect. Users reach it through `stratir-dialects`.

pub mod affine;

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut stratir::pass::PassRegistry) {
    registry
        .register(affine::LowerAffine::new(), "Lower the affine dialect to arith, scf, memref and vector")
        .register(affine::ExpandIndexOps::new(), "Rewrite affine.linearize_index and delinearize_index as arithmetic");
}
