//! The part of a product that one thread does at a time.
//!
//! Some terms of some columns are copied, so that they stay in the second cache. Each few rows then meet all of those,
//! from the first cache. Tables of offsets say where rows, columns and terms are, so any layout will do.

use std::cell::RefCell;
use std::ops::Range;

use super::axes::{Groups, LHS, RHS, SUM};
use super::panels::{Matrix, Panel, are_adjacent};
use super::registers::{Block, DOTS, Dots, HEIGHT, LONG_ROW, Routines};
use super::vectors::Number;

/// The most terms that are added up before their sum goes to the destination.
const MOST_TERMS: usize = 384;
/// The same where the terms lie far apart and are not copied. Each is then a stream of its own from memory.
const MOST_STREAMS: usize = 64;
/// The most bytes and columns of the right factor that are at hand at a time.
const MOST_BYTES: usize = 256 << 10;
const MOST_COLUMNS: usize = 1024;
/// Terms that are so many bytes apart compete for a few places in the caches, and are not seen coming.
const FAR: usize = 2048;
/// The most rows that read the right factor where it lies: if its terms are near each other, and if they are far.
const MOST_READERS: usize = 192;
const MOST_READERS_IF_FAR: usize = 12;
/// Rows whose terms lie apart are copied if they meet at least so many panels.
const LEAST_PANELS_TO_COPY_ROWS: usize = 8;
/// With at most so many rows and at least so many terms, dot products are faster than a transposed copy.
const MOST_DOT_ROWS: usize = 4;
const LEAST_DOT_TERMS: usize = 32;

pub(super) struct Product<T: 'static> {
    pub(super) buffers: [*mut T; 3],
    pub(super) groups: Groups,
    pub(super) overwrites: bool,
    pub(super) routines: &'static Routines<T>,
}

// SAFETY: each tile writes its own elements, and no factor is written.
unsafe impl<T> Sync for Product<T> {}

pub(super) struct Tile {
    pub(super) batch: Range<usize>,
    pub(super) rows: Range<usize>,
    pub(super) columns: Range<usize>,
    pub(super) terms: Range<usize>,
    /// The offset of its destination from that of the product.
    pub(super) shift: usize,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct CacheLine(#[expect(dead_code, reason = "it is read through pointers")] [u8; 64]);

/// The offsets of the rows, columns and terms at hand, each in the two buffers that have them.
#[derive(Default)]
struct Tables {
    left_rows: Vec<isize>,
    sum_rows: Vec<isize>,
    right_columns: Vec<isize>,
    sum_columns: Vec<isize>,
    left_terms: Vec<isize>,
    right_terms: Vec<isize>,
    /// Where the terms are in a copy of some rows, and in one of some columns.
    copied_terms: [Vec<isize>; 2],
    panels: Vec<Panel>,
}

thread_local! {
    /// They are kept, so that a product allocates nothing.
    static SCRATCH: RefCell<(Tables, Vec<CacheLine>)> = RefCell::default();
}

/// Cuts a range into pieces of about one length, which is at most `most` and a multiple of `unit`.
fn pieces(all: &Range<usize>, most: usize, unit: usize) -> impl Iterator<Item = Range<usize>> {
    let length = all.len().div_ceil(all.len().div_ceil(most)).next_multiple_of(unit);
    all.clone().step_by(length).map(move |start| start..all.end.min(start + length))
}

/// Room for the copies.
#[derive(Clone, Copy)]
struct Room<T> {
    columns: *mut T,
    rows: *mut T,
    /// For a block whose sums do not lie as its registers do, and for rows beyond the last.
    sums: *mut T,
}

impl<T: Number> Product<T> {
    fn has_far_terms(&self) -> bool {
        self.groups.terms.innermost_stride(RHS).unsigned_abs() * size_of::<T>() >= FAR
    }

    /// Whether too few rows read the right factor for a copy to pay.
    fn is_read_in_place(&self) -> bool {
        let most_rows = if self.has_far_terms() { MOST_READERS_IF_FAR } else { MOST_READERS };
        self.groups.columns.innermost_stride(RHS) == 1 && self.groups.rows.size() <= most_rows
    }

    fn buffers_of(&self, tile: &Tile, batch: usize) -> [*mut T; 3] {
        let mut buffers =
            [LHS, RHS, SUM].map(|at| self.buffers[at].wrapping_offset(self.groups.batch.offset(at, batch)));
        buffers[SUM] = buffers[SUM].wrapping_add(tile.shift);
        buffers
    }

    /// How each sum is taken depends on the product's sizes and the tile's terms, but not on its rows and columns.
    pub(super) unsafe fn compute(&self, tile: &Tile) {
        let Groups { rows, terms, .. } = &self.groups;
        let has_adjacent_terms = terms.stride(LHS) == Some(1) && terms.stride(RHS) == Some(1);
        SCRATCH.with_borrow_mut(|(tables, room)| {
            rows.list(LHS, &tile.rows, &mut tables.left_rows);
            rows.list(SUM, &tile.rows, &mut tables.sum_rows);
            // SAFETY: the caller vouches for the tile.
            unsafe {
                if has_adjacent_terms
                    && (rows.size() == 1 || rows.size() <= MOST_DOT_ROWS && terms.size() >= LEAST_DOT_TERMS)
                {
                    self.by_dots(tile, tables);
                } else {
                    self.by_blocks(tile, tables, room);
                }
            }
        });
    }

    fn list_columns(&self, columns: &Range<usize>, tables: &mut Tables) {
        self.groups.columns.list(RHS, columns, &mut tables.right_columns);
        self.groups.columns.list(SUM, columns, &mut tables.sum_columns);
    }

    unsafe fn by_dots(&self, tile: &Tile, tables: &mut Tables) {
        self.list_columns(&tile.columns, tables);
        for batch in tile.batch.clone() {
            let [lhs, rhs, sum] = self.buffers_of(tile, batch);
            let first_term =
                |factor: *mut T, offset| factor.wrapping_offset(offset).wrapping_add(tile.terms.start).cast_const();
            for (offsets, places) in tables.right_columns.chunks(DOTS).zip(tables.sum_columns.chunks(DOTS)) {
                let columns = std::array::from_fn(|at| first_term(rhs, offsets[at.min(offsets.len() - 1)]));
                for (&row, &sum_row) in tables.left_rows.iter().zip(&tables.sum_rows) {
                    // SAFETY: the caller vouches for the tile.
                    unsafe {
                        let dots =
                            (self.routines.dots)(&Dots { row: first_term(lhs, row), columns, terms: tile.terms.len() });
                        for (dot, place) in dots.into_iter().zip(places) {
                            let place = sum.offset(sum_row + place);
                            *place = dot + if self.overwrites { T::default() } else { *place };
                        }
                    }
                }
            }
        }
    }

    unsafe fn by_blocks(&self, tile: &Tile, tables: &mut Tables, room: &mut Vec<CacheLine>) {
        let (groups, width) = (&self.groups, self.routines.width());
        let is_streamed = self.is_read_in_place() && self.has_far_terms();
        let depth = if is_streamed { MOST_STREAMS } else { MOST_TERMS }.min(tile.terms.len());
        let most_columns =
            (MOST_BYTES / size_of::<T>() / depth).min(MOST_COLUMNS).min(tile.columns.len()).next_multiple_of(width);
        let lengths = [depth * most_columns, HEIGHT * width.max(LONG_ROW * self.routines.lanes), HEIGHT * depth];
        let lines = (lengths.iter().sum::<usize>() * size_of::<T>()).div_ceil(size_of::<CacheLine>());
        room.resize(room.len().max(lines), CacheLine([0; _]));
        let columns = room.as_mut_ptr().cast::<T>();
        let room = Room {
            columns,
            sums: columns.wrapping_add(lengths[0]),
            rows: columns.wrapping_add(lengths[0] + lengths[1]),
        };

        for (offsets, stride) in tables.copied_terms.iter_mut().zip([HEIGHT, width]) {
            // Another type of element has another width.
            if offsets.get(1) != Some(&(stride as isize)) {
                *offsets = (0..MOST_TERMS).map(|term| (term * stride) as isize).collect();
            }
        }
        for columns in pieces(&tile.columns, most_columns, width) {
            self.list_columns(&columns, tables);
            self.list_panels(depth, tables);
            for terms in pieces(&tile.terms, depth, 1) {
                groups.terms.list(LHS, &terms, &mut tables.left_terms);
                groups.terms.list(RHS, &terms, &mut tables.right_terms);
                let overwrites = self.overwrites && terms.start == tile.terms.start;
                for batch in tile.batch.clone() {
                    // SAFETY: the caller vouches for the tile, and the room is large enough.
                    unsafe { self.multiply(self.buffers_of(tile, batch), tables, room, overwrites) };
                }
            }
        }
    }

    fn list_panels(&self, depth: usize, tables: &mut Tables) {
        let (lanes, full_width, is_read_in_place) =
            (self.routines.lanes, self.routines.width(), self.is_read_in_place());
        let (mut start, mut copied) = (0, 0);
        tables.panels.clear();
        while start < tables.right_columns.len() {
            let is_dense = |offsets: &[isize], width| offsets.get(start..start + width).is_some_and(are_adjacent);
            let rest = tables.right_columns.len() - start;
            let is_long =
                is_read_in_place && tables.left_rows.len() == 1 && is_dense(&tables.right_columns, LONG_ROW * lanes);
            let width = if is_long { LONG_ROW * lanes } else { rest.next_power_of_two().clamp(lanes, full_width) };
            let [is_dense, has_dense_sums] =
                [&tables.right_columns, &tables.sum_columns].map(|offsets| is_dense(offsets, width));
            let copy = (!is_dense || !is_read_in_place).then_some(copied);
            let columns = start..start + width.min(rest);
            tables.panels.push(Panel { columns, vectors: width / lanes, is_dense, has_dense_sums, copy });
            start += width;
            copied += copy.map_or(0, |_| depth * full_width);
        }
    }

    /// Multiplies what the tables list.
    unsafe fn multiply(&self, [lhs, rhs, sum]: [*mut T; 3], tables: &Tables, room: Room<T>, overwrites: bool) {
        let (terms, depth) = (&self.groups.terms, tables.left_terms.len());
        let copies_rows =
            terms.innermost_stride(LHS).unsigned_abs() > HEIGHT && tables.panels.len() >= LEAST_PANELS_TO_COPY_ROWS;
        let right = Matrix { origin: rhs, lines: &tables.right_terms, places: &tables.right_columns };
        // SAFETY: the caller vouches for the buffers, the tables and the room.
        unsafe {
            right.copy_panels(&tables.panels, self.routines, room.columns);
            for (rows, sum_rows) in tables.left_rows.chunks(HEIGHT).zip(tables.sum_rows.chunks(HEIGHT)) {
                // A block may have rows too many. They repeat the last, and their sums are dropped.
                let last = rows.len() - 1;
                let mut block = Block {
                    rows: std::array::from_fn(|row| lhs.wrapping_offset(rows[row.min(last)]).cast_const()),
                    terms: [&tables.left_terms, right.lines],
                    columns: room.columns,
                    sums: [room.sums; HEIGHT],
                    overwrites,
                };
                if copies_rows {
                    Matrix { origin: lhs, lines: &tables.left_terms, places: rows }.copy_rows(room.rows);
                    block.rows = std::array::from_fn(|row| room.rows.add(row.min(last)).cast_const());
                    block.terms[LHS] = &tables.copied_terms[LHS][..depth];
                }
                for panel in &tables.panels {
                    let (first, width) = (panel.columns.start, panel.vectors * self.routines.lanes);
                    (block.columns, block.terms[RHS]) = match panel.copy {
                        Some(place) => (room.columns.add(place), &tables.copied_terms[RHS][..depth]),
                        None => (rhs.offset(right.places[first]), right.lines),
                    };
                    let multiply = self.routines.for_block(rows.len(), panel.vectors);
                    if panel.has_dense_sums {
                        for (place, row) in block.sums.iter_mut().zip(sum_rows) {
                            *place = sum.offset(row + tables.sum_columns[first]);
                        }
                        multiply(&block);
                        continue;
                    }
                    let sums =
                        Matrix { origin: sum, lines: sum_rows, places: &tables.sum_columns[panel.columns.clone()] };
                    if !overwrites {
                        sums.pair_with(room.sums, width, |own, spare| *spare = *own);
                    }
                    multiply(&Block { sums: std::array::from_fn(|row| room.sums.add(row * width)), ..block });
                    sums.pair_with(room.sums, width, |own, spare| *own = *spare);
                }
            }
        }
    }
}
