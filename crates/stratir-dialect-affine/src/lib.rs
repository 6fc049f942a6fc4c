//! MLIR 22's `affine` dialect. Users reach it through `stratir-dialects`.

pub mod affine;

/// Registers the passes of this crate.
pub fn register_passes(_registry: &mut stratir::pass::PassRegistry) {}
