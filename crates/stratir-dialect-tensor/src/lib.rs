//! MLIR 22's `tensor` dialect, and bufferization. Users reach it through `stratir-dialects`.

pub mod bufferization;
pub mod interfaces;
pub mod tensor;

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut stratir::pass::PassRegistry) {
    bufferization::register_passes(registry);
}
