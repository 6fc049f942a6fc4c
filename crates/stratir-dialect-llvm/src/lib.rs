//! The `llvm` dialect, and `dlti`, which describes its targets.
//!
//! `stratir-dialects` re-exports both. They have a crate of their own so that they, and the back ends that need no
//! other dialect, compile beside the rest.

pub mod dlti;
#[cfg(feature = "llvm")]
pub mod llvm;
