//! The innermost loops of a product, whose sums stay in registers. They are written once for all kinds of vector.
//!
//! They have no closures, which would be compiled without their caller's processor features.
#![allow(
    clippy::needless_range_loop,
    reason = "loops over constant ranges are unrolled, which keeps arrays in registers"
)]

use super::vectors::{Number, Vector, prefetch};

/// The most rows in a block.
pub(super) const HEIGHT: usize = 6;
/// The vectors in a block of a single row. So many sums keep the processor busy while each waits for its last step.
pub(super) const LONG_ROW: usize = 8;
/// How many dot products are taken together.
pub(super) const DOTS: usize = 4;

pub(super) type Multiply<T> = unsafe fn(&Block<'_, T>);

/// The functions of this file for one kind of vector.
pub(super) struct Routines<T> {
    pub(super) lanes: usize,
    /// The most vectors in a row of a block of several rows.
    pub(super) widest: usize,
    /// For 2, 4 and 6 rows, each of 1, 2 and the most vectors.
    pub(super) blocks: [[Multiply<T>; 3]; 3],
    pub(super) long_row: Multiply<T>,
    pub(super) copy: unsafe fn(&Lines<'_, T>),
    pub(super) dots: unsafe fn(&Dots<T>) -> [T; DOTS],
}

impl<T> Routines<T> {
    /// The columns in a full block.
    pub(super) fn width(&self) -> usize {
        self.lanes * self.widest
    }

    /// The function for at least so many rows, of a power of two of vectors.
    pub(super) fn for_block(&self, rows: usize, vectors: usize) -> Multiply<T> {
        if vectors == LONG_ROW { self.long_row } else { self.blocks[(rows - 1) / 2][vectors.ilog2() as usize] }
    }
}

/// A few rows of the left factor, a few columns of the right one, and their sums.
pub(super) struct Block<'a, T> {
    pub(super) rows: [*const T; HEIGHT],
    /// The first of the columns, which lie side by side.
    pub(super) columns: *const T,
    /// Where each term is in a row, and in a column. So the windows of a convolution are read where they lie.
    pub(super) terms: [&'a [isize]; 2],
    pub(super) sums: [*mut T; HEIGHT],
    pub(super) overwrites: bool,
}

/// Each sum takes its terms in order, so it does not depend on the shape of the block or on its place there.
#[inline(always)]
pub(super) unsafe fn multiply<V: Vector, const ROWS: usize, const VECTORS: usize>(block: &Block<'_, V::Lane>) {
    let [(left_fours, left_rest), (right_fours, right_rest)] = block.terms.map(<[isize]>::as_chunks::<4>);
    for row in 0..ROWS {
        prefetch(block.sums[row]);
        prefetch(block.sums[row].wrapping_add(VECTORS * V::LANES - 1));
    }
    // SAFETY: the caller vouches for the block and the processor.
    unsafe {
        let start = V::splat(if block.overwrites { V::Lane::default() } else { V::Lane::NOTHING });
        let mut sums = [[start; VECTORS]; ROWS];
        for (left, right) in left_fours.iter().zip(right_fours) {
            for term in 0..left.len() {
                add_term(&mut sums, block, left[term], right[term]);
            }
        }
        for (&left, &right) in left_rest.iter().zip(right_rest) {
            add_term(&mut sums, block, left, right);
        }
        let (places, overwrites) = (block.sums, block.overwrites);
        for row in 0..ROWS {
            for vector in 0..VECTORS {
                let (place, sum) = (places[row].add(vector * V::LANES), sums[row][vector]);
                V::store(if overwrites { sum } else { V::load(place).add(sum) }, place);
            }
        }
    }
}

#[inline(always)]
unsafe fn add_term<V: Vector, const ROWS: usize, const VECTORS: usize>(
    sums: &mut [[V; VECTORS]; ROWS],
    block: &Block<'_, V::Lane>,
    in_row: isize,
    in_column: isize,
) {
    // SAFETY: the caller vouches for the block and the processor.
    unsafe {
        let line = block.columns.offset(in_column);
        for row in 0..ROWS {
            let left = V::splat(*block.rows[row].offset(in_row));
            for vector in 0..VECTORS {
                sums[row][vector] = sums[row][vector].add_product(left, V::load(line.add(vector * V::LANES)));
            }
        }
    }
}

/// Lines as wide as a full block, at these offsets from `from`, which are to lie one after the other.
pub(super) struct Lines<'a, T> {
    pub(super) from: *const T,
    pub(super) offsets: &'a [isize],
    /// How far from each line another lies that is soon needed.
    pub(super) ahead: isize,
    pub(super) to: *mut T,
}

#[inline(always)]
pub(super) unsafe fn copy<V: Vector, const VECTORS: usize>(
    &Lines { from, offsets, ahead, mut to }: &Lines<'_, V::Lane>,
) {
    for &offset in offsets {
        prefetch(from.wrapping_offset(offset + ahead));
        for vector in 0..VECTORS {
            // SAFETY: the caller vouches for the lines and the processor.
            unsafe {
                V::load(from.offset(offset).add(vector * V::LANES)).store(to);
                to = to.add(V::LANES);
            }
        }
    }
}

/// A row and some columns, in each of which the terms lie side by side.
pub(super) struct Dots<T> {
    pub(super) row: *const T,
    pub(super) columns: [*const T; DOTS],
    pub(super) terms: usize,
}

#[inline(always)]
pub(super) unsafe fn dots<V: Vector>(&Dots { row, columns, terms }: &Dots<V::Lane>) -> [V::Lane; DOTS] {
    // SAFETY: the caller vouches for the terms and the processor.
    unsafe {
        let (mut sums, mut done) = ([[V::splat(V::Lane::NOTHING); 2]; DOTS], 0);
        while done + 2 * V::LANES <= terms {
            for half in 0..2 {
                let left = V::load(row.add(done));
                for column in 0..DOTS {
                    sums[column][half] = sums[column][half].add_product(left, V::load(columns[column].add(done)));
                }
                done += V::LANES;
            }
        }
        let mut totals = [V::Lane::NOTHING; DOTS];
        if done > 0 {
            for column in 0..DOTS {
                let both = sums[column][0].add(sums[column][1]);
                for lane in 0..V::LANES {
                    totals[column] = totals[column] + *(&raw const both).cast::<V::Lane>().add(lane);
                }
            }
        }
        for term in done..terms {
            for column in 0..DOTS {
                totals[column] = totals[column] + *row.add(term) * *columns[column].add(term);
            }
        }
        totals
    }
}
