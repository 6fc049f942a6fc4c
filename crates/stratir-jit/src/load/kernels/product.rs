//! Contractions and convolutions, as tiles of matrix products that the `gemm` library computes.
//!
//! The tiles depend on the sizes alone, and one thread does all of a tile. So the number of threads changes no result.

use std::cell::RefCell;
use std::ops::{Add, Mul, Range};

use super::axes::{Axis, Group, Groups, LHS, RHS, SUM, has_distinct_sums, reach};
use super::plain;
use super::pool::share;

/// What the compiler says of the destination, beside 0 for one that is added to.
const OVERWRITE: usize = 1;
const ADD_IF_APART: usize = 2;

/// Matrices with no more multiplications than this are done before the library would have begun.
const MOST_PLAIN_WORK: usize = 128;
/// A product is cut into at least this many tiles, unless they would have fewer multiplications than the least.
const FEWEST_TILES: usize = 16;
const LEAST_TILE_WORK: usize = 1 << 17;
const MOST_TILE_WORK: usize = 1 << 25;
/// The rows and columns of a tile are multiples of these, which the library's kernels have.
const UNITS: [usize; 2] = [6, 16];
/// Of a matrix that is copied first, a tile has at most this many rows or columns, and terms. It then fits the cache.
const MOST_COPIED: usize = 192;
const MOST_COPIED_TERMS: usize = 640;
/// With no more terms than this, the library does not start from +0.
const FEW_TERMS: usize = 2;

/// The compiler's table. The axes follow it.
#[repr(C)]
pub(super) struct Header {
    mode: usize,
    threads: usize,
    axes: usize,
}

pub(super) trait Number: Copy + Default + From<u8> + Add<Output = Self> + Mul<Output = Self> + 'static {
    fn is_negative_zero(self) -> bool;
}

impl Number for f32 {
    fn is_negative_zero(self) -> bool {
        self.to_bits() == (-0f32).to_bits()
    }
}

impl Number for f64 {
    fn is_negative_zero(self) -> bool {
        self.to_bits() == (-0f64).to_bits()
    }
}

struct Product<T> {
    buffers: [*mut T; 3],
    groups: Groups,
    overwrites: bool,
}

// SAFETY: each tile writes its own elements, and no factor is written.
unsafe impl<T> Sync for Product<T> {}

/// A matrix by its first element and the strides of its rows and columns.
type Matrix<T> = (*mut T, [isize; 2]);

/// Adds a product to its destination, and gives whether that is left to the caller. Each array is the three parts of a
/// memref with no dimensions, and then an offset.
#[rustfmt::skip]
#[allow(clippy::too_many_arguments)]
pub(super) unsafe extern "C" fn product<T: Number>(
    _: usize, table: *const Header, _: isize,
    _: usize, lhs: *mut T, _: isize, lhs_offset: isize,
    _: usize, rhs: *mut T, _: isize, rhs_offset: isize,
    _: usize, sum: *mut T, _: isize, sum_offset: isize,
) -> bool {
    let buffers = [lhs.wrapping_offset(lhs_offset), rhs.wrapping_offset(rhs_offset), sum.wrapping_offset(sum_offset)];
    // SAFETY: the module vouches for the table and the arrays.
    unsafe { multiply(&*table, std::slice::from_raw_parts(table.add(1).cast(), (*table).axes), buffers) }
}

unsafe fn multiply<T: Number>(header: &Header, axes: &[Axis], mut buffers: [*mut T; 3]) -> bool {
    let work_of = |has_batch: bool| {
        axes.iter()
            .filter(|axis| has_batch || !axis.is_batch())
            .fold(1, |work: usize, axis| work.saturating_mul(axis.size))
    };
    if work_of(false) <= MOST_PLAIN_WORK || work_of(true) == 0 {
        // SAFETY: the caller vouches for the arrays.
        unsafe {
            if header.mode == OVERWRITE {
                plain::clear(axes, buffers[SUM]);
            }
            plain::add_products(axes, buffers);
        }
        return false;
    }
    if header.mode == ADD_IF_APART {
        let [lhs, rhs, sum] = [LHS, RHS, SUM].map(|at| reach(axes, at).map(|end| buffers[at].wrapping_offset(end)));
        if !has_distinct_sums(axes) || [lhs, rhs].iter().any(|factor| factor[0] < sum[1] && sum[0] < factor[1]) {
            return true;
        }
    }
    let (groups, is_swapped) = Groups::of(axes);
    if is_swapped {
        buffers.swap(LHS, RHS);
    }
    let parts @ [down, across] = parts_of(&groups);
    let product = Product { buffers, groups, overwrites: header.mode == OVERWRITE };
    let sizes = [product.groups.rows.size(), product.groups.columns.size()];
    let threads = if work_of(true) < 2 * LEAST_TILE_WORK { 1 } else { header.threads };
    share(product.groups.batch.size() * down * across, threads, &|tile| {
        let range = |side: usize, number: usize| {
            let start = |number: usize| {
                (sizes[side].div_ceil(UNITS[side]) * number / parts[side] * UNITS[side]).min(sizes[side])
            };
            start(number)..start(number + 1)
        };
        let (batch, rows, columns) = (tile / across / down, range(0, tile / across % down), range(1, tile % across));
        // SAFETY: the caller vouches for the arrays, and these are parts of them.
        SCRATCH.with_borrow_mut(|scratch| unsafe { product.compute(batch, rows, columns, scratch) });
    });
    false
}

thread_local! {
    /// Room for a copy of each matrix of a tile.
    static SCRATCH: RefCell<[Vec<f64>; 3]> = const { RefCell::new([const { Vec::new() }; 3]) };
}

/// Into how many parts the rows and the columns are cut.
fn parts_of(groups: &Groups) -> [usize; 2] {
    let Groups { batch, rows, columns, terms } = groups;
    let is_copied = |buffer: usize, group: &Group| group.stride(buffer).is_none() || terms.stride(buffer).is_none();
    let sizes = [rows.size(), columns.size()];
    let is_sum_copied = rows.stride(SUM).is_none() || columns.stride(SUM).is_none();
    let are_copied = [is_copied(LHS, rows) || is_sum_copied, is_copied(RHS, columns) || is_sum_copied];
    let mut parts = [0, 1].map(|at| if are_copied[at] { sizes[at].div_ceil(MOST_COPIED) } else { 1 });
    // The library packs the right factor anew for each tile. It reads the left one where it lies, if that has whole rows.
    let cost_of_left = if are_copied[0] || terms.innermost_stride(LHS) != 1 { 4 } else { 1 };
    loop {
        let tile = [0, 1].map(|at| sizes[at].div_ceil(parts[at]));
        let work = (tile[0] * tile[1]).saturating_mul(terms.size());
        let is_enough = batch.size() * parts[0] * parts[1] >= FEWEST_TILES && work <= MOST_TILE_WORK;
        let may_cut = [0, 1].map(|at| tile[at] >= 4 * UNITS[at]);
        if is_enough || work < 2 * LEAST_TILE_WORK || may_cut == [false; 2] {
            return parts;
        }
        let cuts_rows = !may_cut[1] || may_cut[0] && tile[0] * cost_of_left > tile[1] * 4;
        parts[usize::from(!cuts_rows)] *= 2;
    }
}

/// A quick look, which vectorises. It is made only where the rows have no gaps.
unsafe fn may_hold_negative_zero<T: Number>((first, strides): Matrix<T>, [height, width]: [usize; 2]) -> bool {
    // SAFETY: the caller vouches for the matrix.
    let row = |row: isize| unsafe { std::slice::from_raw_parts(first.offset(row * strides[0]), width) };
    let holds = |row: &[T]| row.iter().fold(false, |is_found, each| is_found | each.is_negative_zero());
    strides[1] != 1 || (0..height as isize).map(row).any(holds)
}

/// Part of one of the three matrices.
struct Part<'a, T> {
    first: *mut T,
    buffer: usize,
    sides: [(&'a Group, Range<usize>); 2],
}

impl<T: Number> Part<'_, T> {
    fn in_place(&self) -> Option<Matrix<T>> {
        let strides = [self.sides[0].0.stride(self.buffer)?, self.sides[1].0.stride(self.buffer)?];
        let offset: isize = self.sides.iter().zip(strides).map(|(side, stride)| side.1.start as isize * stride).sum();
        Some((self.first.wrapping_offset(offset), strides))
    }

    /// The side along which elements lie closest together.
    fn inner_side(&self) -> usize {
        let distance = |side: usize| self.sides[side].0.innermost_stride(self.buffer).unsigned_abs().wrapping_sub(1);
        usize::from(distance(1) <= distance(0))
    }

    /// Makes room for a dense copy.
    fn room_in(&self, scratch: &mut Vec<f64>) -> Matrix<T> {
        let [height, width] = self.sides.each_ref().map(|side| side.1.len());
        scratch.resize(scratch.len().max((height * width * size_of::<T>()).div_ceil(size_of::<f64>())), 0.0);
        (scratch.as_mut_ptr().cast(), if self.inner_side() == 1 { [width as isize, 1] } else { [1, height as isize] })
    }

    /// Calls `visit` with each run of its elements, the stride of those, and the same run of its dense copy.
    unsafe fn pair_with(&self, mut copy: *mut T, visit: impl Fn(*mut T, isize, *mut [T])) {
        let (inner, outer) = (&self.sides[self.inner_side()], &self.sides[1 - self.inner_side()]);
        let (runs, stride) = (inner.0.runs(self.buffer, inner.1.clone()), inner.0.innermost_stride(self.buffer));
        for (start, lines) in outer.0.runs(self.buffer, outer.1.clone()) {
            for line in 0..lines as isize {
                let line = self.first.wrapping_offset(start + line * outer.0.innermost_stride(self.buffer));
                for &(offset, length) in &runs {
                    visit(line.wrapping_offset(offset), stride, std::ptr::slice_from_raw_parts_mut(copy, length));
                    copy = copy.wrapping_add(length);
                }
            }
        }
    }

    /// It as a matrix, which is a copy where no strides describe it, as with the windows of a convolution.
    unsafe fn read(&self, scratch: &mut Vec<f64>) -> Matrix<T> {
        self.in_place().unwrap_or_else(|| {
            let copy = self.room_in(scratch);
            // SAFETY: the caller vouches for the part, and the copy has room for it.
            unsafe {
                self.pair_with(copy.0, |own, stride, run| match stride {
                    1 => own.copy_to_nonoverlapping(run.cast(), run.len()),
                    _ => (0..).zip(&mut *run).for_each(|(at, element)| *element = *own.offset(at * stride)),
                });
            }
            copy
        })
    }
}

impl<T: Number> Product<T> {
    unsafe fn compute(&self, batch: usize, rows: Range<usize>, columns: Range<usize>, scratch: &mut [Vec<f64>; 3]) {
        let (groups, [height, width]) = (&self.groups, [rows.len(), columns.len()]);
        let (rows, columns, depth) = ((&groups.rows, rows), (&groups.columns, columns), groups.terms.size());
        let part = |buffer: usize, sides| Part {
            first: self.buffers[buffer].wrapping_offset(groups.batch.offset(buffer, batch)),
            buffer,
            sides,
        };
        let factors = |terms: Range<usize>| {
            let terms = (&groups.terms, terms);
            [part(LHS, [rows.clone(), terms.clone()]), part(RHS, [terms, columns.clone()])]
        };
        let are_in_place = factors(0..depth).iter().all(|factor| factor.in_place().is_some());
        let block = if are_in_place { depth } else { depth.div_ceil(depth.div_ceil(MOST_COPIED_TERMS)) };
        let (sum, [left, right, own]) = (part(SUM, [rows.clone(), columns.clone()]), scratch);
        // SAFETY: the caller vouches for the arrays.
        unsafe {
            let total =
                if self.overwrites { sum.in_place().unwrap_or_else(|| sum.room_in(own)) } else { sum.read(own) };
            let element =
                |row: usize, column: usize| total.0.offset(row as isize * total.1[0] + column as isize * total.1[1]);
            let (mut is_begun, mut negative_zeros) = (!self.overwrites, Vec::new());
            let places = || (0..height).flat_map(|row| (0..width).map(move |column| (row, column)));
            if !is_begun && depth <= FEW_TERMS {
                places().for_each(|(row, column)| *element(row, column) = T::default());
                is_begun = true;
            } else if is_begun && may_hold_negative_zero(total, [height, width]) {
                let all = places().map(|(row, column)| (row, column, *element(row, column)));
                negative_zeros.extend(all.filter(|each| each.2.is_negative_zero()));
            }
            for first in (0..depth).step_by(block) {
                let terms = first..depth.min(first + block);
                let (count, [lhs, rhs]) = (terms.len(), factors(terms));
                let (lhs, rhs, one) = (lhs.read(left), rhs.read(right), T::from(1));
                #[rustfmt::skip]
                gemm::gemm(
                    height, width, count,
                    total.0, total.1[1], total.1[0], is_begun,
                    lhs.0, lhs.1[1], lhs.1[0],
                    rhs.0, rhs.1[1], rhs.1[0],
                    one, one, false, false, false, gemm::Parallelism::None,
                );
                is_begun = true;
            }
            // The library starts its sums from +0, which loses the sign where all that is added is -0.
            for (row, column, zero) in negative_zeros {
                let factor = |buffer: usize, (group, range): &(&Group, Range<usize>), index: usize, term: usize| {
                    let own = group.offset(buffer, range.start + index) + groups.terms.offset(buffer, term);
                    *self.buffers[buffer].offset(groups.batch.offset(buffer, batch) + own)
                };
                let mut products =
                    (0..depth).map(|term| factor(LHS, &rows, row, term) * factor(RHS, &columns, column, term));
                if products.all(T::is_negative_zero) {
                    *element(row, column) = zero;
                }
            }
            if sum.in_place().is_none() {
                sum.pair_with(total.0, |own, stride, run| match stride {
                    1 => own.copy_from_nonoverlapping(run.cast(), run.len()),
                    _ => (0..).zip(&*run).for_each(|(at, element)| *own.offset(at * stride) = *element),
                });
            }
        }
    }
}
