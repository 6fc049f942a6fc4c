//! LLVM 22 text to and from the `llvm` dialect, without LLVM.

mod export;
mod intrinsics;

pub use self::export::export;
