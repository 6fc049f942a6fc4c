//! LLVM 22 text to and from the `llvm` dialect, without LLVM.

mod export;
mod import;
mod intrinsics;
mod kept;

pub use self::export::export;
pub use self::import::{ImportOptions, import};

/// The address space of functions, under the data layout that this string gives.
fn program_space(layout: &str) -> u32 {
    layout.rsplit('-').find_map(|part| part.strip_prefix('P')?.parse().ok()).unwrap_or(0)
}
