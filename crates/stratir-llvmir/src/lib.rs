//! LLVM 22 text to and from the `llvm` dialect, without LLVM.

mod export;
mod import;
mod intrinsics;

pub use self::export::export;
pub use self::import::{ImportOptions, import};
