//! The passes that rewrite `arith` ops by the ranges of their values.

use stratir::pass::PassRegistry;

pub(crate) fn register_passes(_: &mut PassRegistry) {}
