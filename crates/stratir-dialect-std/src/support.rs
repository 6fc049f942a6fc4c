//! What the crates of the higher levels share with `memref`. `stratir-dialects` does not export it.

pub use crate::memref::checks::{
    Checked, check_alignment, check_count, check_indices, check_type, shown, shown_numbers,
};
pub use crate::memref::mixed::{parse_mixed, print_mixed};
pub use crate::require;
