//! MLIR 22's `linalg` dialect. Users reach it through `stratir-dialects`.

pub mod linalg;

/// Registers the passes of this crate.
pub fn register_passes(_registry: &mut stratir::pass::PassRegistry) {}
