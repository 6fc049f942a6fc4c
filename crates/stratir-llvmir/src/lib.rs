//! LLVM 22 text to and from the `llvm` dialect, without LLVM.

mod export;
mod import;
mod intrinsics;
mod kept;

pub use self::export::export;
pub use self::import::{ImportOptions, import};
