//! What the crates of the higher levels share with `memref`. `stratir-dialects` does not export it.

pub use crate::memref::cast::check_cast;
pub use crate::memref::checks::check_same_element;
pub use crate::memref::checks::{
    Checked, check_alignment, check_count, check_indices, check_type, shown, shown_numbers,
};
pub use crate::memref::hints::{parse_prefetch_hints, print_prefetch_hints};
pub use crate::memref::mixed::{absorb_constants, constant_index, dynamic_count, index_attribute};
pub use crate::memref::mixed::{parse_mixed, print_mixed};
pub use crate::memref::regrouping::{
    Group, check_groups, collapsed_type, expanded_type, joined_size, read_groups, reassociation_of,
};
pub use crate::memref::skipping::skip_cast;
pub use crate::memref::strides::{has_identity_layout, space_of};
pub use crate::memref::window::Window;
#[cfg(feature = "scf")]
pub use crate::scf::{
    carried::{simplify_for_values, simplify_yielded},
    regions::{Bindings, block_of, check_block, check_types, exit_of, parse_results, print_result_list, print_results},
    simplify::{inline_chosen_region, refuse_allocations, replace_by_block, replace_by_values},
    splitting::{Parts, split_passed_values},
};
pub use crate::walking::ops_outside_functions;
pub use crate::{require, result_names};
