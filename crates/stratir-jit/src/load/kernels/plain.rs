//! Products whose matrices are too small for tiles, as plain loops.

use super::axes::{Axis, LHS, RHS, SUM};
use super::vectors::Number;

/// Adds each product to its sum, in the order of the loops. That is right even if the arrays overlap.
pub(super) unsafe fn add_products<T: Number>(axes: &[Axis], buffers: [*mut T; 3]) {
    let step = |axis: &Axis, index: usize| {
        [LHS, RHS, SUM].map(|at| buffers[at].wrapping_offset(index as isize * axis.strides[at]))
    };
    // SAFETY: the caller vouches for all that the loops reach.
    unsafe {
        let add = |[lhs, rhs, sum]: [*mut T; 3]| *sum = *sum + *lhs * *rhs;
        match axes {
            [] => add(buffers),
            [only] => (0..only.size).for_each(|index| add(step(only, index))),
            [first, rest @ ..] => (0..first.size).for_each(|index| add_products(rest, step(first, index))),
        }
    }
}

/// Sets each sum to zero.
pub(super) unsafe fn clear<T: Number>(axes: &[Axis], sum: *mut T) {
    // SAFETY: the caller vouches for all that the loops reach.
    unsafe {
        let Some((first, rest)) = axes.split_first() else { return *sum = T::default() };
        let count = if first.is_reduction() { 1 } else { first.size as isize };
        (0..count).for_each(|index| clear(rest, sum.wrapping_offset(index * first.strides[SUM])));
    }
}
