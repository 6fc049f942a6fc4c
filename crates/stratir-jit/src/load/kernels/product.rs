//! Contractions and convolutions, and how they are cut into tiles for threads.
//!
//! Where the terms of a sum are cut depends on the sizes alone. So the number of threads changes no result.

use std::ops::Range;

use super::axes::{Axis, Groups, LHS, RHS, SUM, has_distinct_sums, reach};
use super::plain;
use super::pool::{share, thread_count};
use super::registers::{HEIGHT, Routines};
use super::tile::{Product, Tile};
use super::vectors::Number;

/// What the compiler says of the destination, beside 0 for one that is added to.
const OVERWRITE: usize = 1;
const ADD_IF_APART: usize = 2;

/// Matrices with no more multiplications than this are done before their tables would be made.
const MOST_PLAIN_WORK: usize = 32;
/// A tile has at least so many multiplications.
const LEAST_TILE_WORK: usize = 1 << 17;
/// With fewer rows than this, a product takes as long to read its right factor as to multiply so many.
const LEAST_COUNTED_ROWS: usize = 4;
/// A thread takes this many tiles, so that the others can relieve one that is held up.
const TILES_PER_THREAD: usize = 4;
/// Each tile copies its columns and reads its rows anew. With at least so many rows and columns, that costs little.
const AMPLE: [usize; 2] = [192, 128];
/// This bounds the tables of a tile.
const MOST_ROWS_OR_COLUMNS: usize = 1 << 12;
/// A product with at most so many sums has too few to share. Its terms are cut into slices of at least this length.
const MOST_SLICED_SUMS: usize = 1 << 15;
const LEAST_SLICE: usize = 512;
const MOST_SLICES: usize = 16;

/// The compiler's table. The axes follow it.
#[repr(C)]
pub(super) struct Header {
    mode: usize,
    threads: usize,
    axes: usize,
}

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
    let routines = T::routines().next().expect("the last are for any processor");
    // SAFETY: the module vouches for the table and the arrays.
    unsafe { multiply(&*table, std::slice::from_raw_parts(table.add(1).cast(), (*table).axes), buffers, routines) }
}

unsafe fn multiply<T: Number>(
    header: &Header,
    axes: &[Axis],
    mut buffers: [*mut T; 3],
    routines: &'static Routines<T>,
) -> bool {
    let work_of = |has_batch: bool| {
        axes.iter()
            .filter(|axis| has_batch || !axis.is_batch())
            .fold(1, |work: usize, axis| work.saturating_mul(axis.size))
    };
    if work_of(false) <= MOST_PLAIN_WORK || work_of(true) == 0 {
        // SAFETY: the caller vouches for the arrays.
        unsafe { multiply_plainly(header, axes, buffers) };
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
    let product = Product { buffers, groups, overwrites: header.mode == OVERWRITE, routines };
    let Groups { batch, rows, columns, terms } = &product.groups;
    let sums = batch.size() * rows.size() * columns.size();
    let slices = (terms.size() / LEAST_SLICE).min(work_of(true) / LEAST_TILE_WORK).min(MOST_SLICES);
    // SAFETY: the caller vouches for the arrays.
    unsafe {
        if sums <= MOST_SLICED_SUMS && slices > 1 && terms.size() > 4 * rows.size().max(columns.size()) {
            compute_in_slices(product, 1 << slices.ilog2(), header.threads);
        } else {
            compute(&product, 1, header.threads);
        }
    }
    false
}

unsafe fn multiply_plainly<T: Number>(header: &Header, axes: &[Axis], buffers: [*mut T; 3]) {
    // SAFETY: the caller vouches for the arrays.
    unsafe {
        if header.mode == OVERWRITE {
            plain::clear(axes, buffers[SUM]);
        }
        plain::add_products(axes, buffers);
    }
}

/// Gives each slice of the terms sums of its own, and then adds those up in order.
unsafe fn compute_in_slices<T: Number>(product: Product<T>, slices: usize, threads: usize) {
    let (destination, places) = (product.buffers[SUM], product.groups.sum_offsets());
    let mut partial = vec![T::NOTHING; slices * places.len()];
    let buffers = [product.buffers[LHS], product.buffers[RHS], partial.as_mut_ptr()];
    let sliced = Product { buffers, groups: product.groups.with_dense_sums(), overwrites: false, ..product };
    // SAFETY: the caller vouches for the arrays, and there is room for each slice.
    unsafe {
        compute(&sliced, slices, threads);
        let (totals, others) = partial.split_at_mut(places.len());
        for other in others.chunks(places.len()) {
            totals.iter_mut().zip(other).for_each(|(total, &part)| *total = *total + part);
        }
        for (&total, place) in totals.iter().zip(places) {
            let place = destination.offset(place);
            *place = total + if product.overwrites { T::default() } else { *place };
        }
    }
}

/// The sums of each slice lie after those of the last.
unsafe fn compute<T: Number>(product: &Product<T>, slices: usize, threads: usize) {
    let Groups { batch, rows, columns, terms } = &product.groups;
    let (sizes, units) = ([rows.size(), columns.size()], [HEIGHT, product.routines.width()]);
    let work = [batch.size(), sizes[0].max(LEAST_COUNTED_ROWS), sizes[1].max(product.routines.lanes), terms.size()];
    let most_tiles = (work.into_iter().fold(1, usize::saturating_mul) / LEAST_TILE_WORK).max(1);
    let threads = thread_count(threads).min(most_tiles);
    let wanted = if threads == 1 { 1 } else { most_tiles.min(threads * TILES_PER_THREAD) };
    let batches = batch.size().min(wanted);
    let [down, across] = parts_of(sizes, units, [threads, wanted].map(|tiles| tiles.div_ceil(batches * slices)));
    share(slices * batches * down * across, threads, &|number| {
        let slice = number / across / down / batches;
        let tile = Tile {
            batch: part_of(batch.size(), 1, batches, number / across / down % batches),
            rows: part_of(sizes[0], units[0], down, number / across % down),
            columns: part_of(sizes[1], units[1], across, number % across),
            terms: part_of(terms.size(), 1, slices, slice),
            shift: slice * batch.size() * sizes[0] * sizes[1],
        };
        // SAFETY: the caller vouches for the arrays, and these are parts of them.
        unsafe { product.compute(&tile) };
    });
}

/// One of so many parts, each of whole units but for the last.
fn part_of(size: usize, unit: usize, parts: usize, number: usize) -> Range<usize> {
    let start = |number: usize| (size.div_ceil(unit) * number / parts * unit).min(size);
    start(number)..start(number + 1)
}

/// Into how many parts the rows and the columns are cut: for the tiles that are needed, and if cheap for those wanted.
fn parts_of(sizes: [usize; 2], units: [usize; 2], [needed, wanted]: [usize; 2]) -> [usize; 2] {
    let mut parts = sizes.map(|size| size.div_ceil(MOST_ROWS_OR_COLUMNS));
    loop {
        let (tiles, halves) = (parts[0] * parts[1], [0, 1].map(|side| sizes[side] / parts[side] / 2));
        let sides = [0, 1].into_iter().filter(|&side| halves[side] >= units[side]);
        let Some(side) = sides.max_by_key(|&side| halves[side] * AMPLE[1 - side]) else { return parts };
        let is_uneven = tiles % needed != 0;
        if tiles >= wanted || !is_uneven && halves[side] < AMPLE[side] {
            return parts;
        }
        parts[side] *= 2;
    }
}

#[cfg(test)]
mod tests;
