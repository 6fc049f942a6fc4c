//! The matrix products that optimised code calls, through the `gemm` library.

use gemm::Parallelism;

/// The address of the kernel of this name.
pub(crate) fn find_kernel(name: &[u8]) -> Option<usize> {
    match name {
        b"stratir.product.f32" => Some(product::<f32> as *const ()),
        b"stratir.product.f64" => Some(product::<f64> as *const ()),
        _ => None,
    }
    .map(<*const ()>::expose_provenance)
}

/// Adds the product of two matrices to a third, which overlaps neither. Each is the seven parts of a memref.
#[rustfmt::skip]
#[allow(clippy::too_many_arguments)]
unsafe extern "C" fn product<T: From<u8> + 'static>(
    _: usize, lhs: *const T, lhs_offset: isize, rows: usize, terms: usize, lhs_row: isize, lhs_column: isize,
    _: usize, rhs: *const T, rhs_offset: isize, _: usize, columns: usize, rhs_row: isize, rhs_column: isize,
    _: usize, sum: *mut T, sum_offset: isize, _: usize, _: usize, sum_row: isize, sum_column: isize,
    threads: usize,
) {
    let parallelism = if threads == 1 { Parallelism::None } else { Parallelism::Rayon(threads) };
    if rows > 0 && columns > 0 && terms > 0 {
        // SAFETY: the module vouches for the matrices.
        unsafe {
            gemm::gemm(
                rows, columns, terms,
                sum.offset(sum_offset), sum_column, sum_row, true,
                lhs.offset(lhs_offset), lhs_column, lhs_row,
                rhs.offset(rhs_offset), rhs_column, rhs_row,
                T::from(1), T::from(1), false, false, false, parallelism,
            );
        }
    }
}
