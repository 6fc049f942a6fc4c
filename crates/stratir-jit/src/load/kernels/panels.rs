//! Copies of parts of the factors, in the order in which the innermost loops read them.

use std::ops::Range;

use super::registers::{HEIGHT, Lines, Routines};
use super::vectors::{Number, SQUARE, prefetch, transposed};

/// So many lines of the right factor are copied side by side, which is as many as a processor sees coming.
const LINES_AT_ONCE: usize = 8;

/// The columns of one block.
pub(super) struct Panel {
    /// Among those of the tile. They may be fewer than the vectors have room for.
    pub(super) columns: Range<usize>,
    pub(super) vectors: usize,
    /// Whether they fill the vectors and lie side by side: in the right factor, and in the destination.
    pub(super) is_dense: bool,
    pub(super) has_dense_sums: bool,
    /// Where their copy is among the places, unless they are read in place. Each term takes the width of a full block.
    pub(super) copy: Option<usize>,
}

pub(super) fn are_adjacent(offsets: &[isize]) -> bool {
    offsets.windows(2).all(|pair| pair[1] == pair[0] + 1)
}

/// The elements of a matrix, each at the sum of two offsets. In a copy, the places of each line lie side by side.
pub(super) struct Matrix<'a, T> {
    pub(super) origin: *mut T,
    /// The terms of a factor, or the rows of the destination.
    pub(super) lines: &'a [isize],
    pub(super) places: &'a [isize],
}

impl<T: Number> Matrix<'_, T> {
    /// Copies the panels that ask for it. Lanes beyond their columns become zeros, since stale bits might be slow.
    pub(super) unsafe fn copy_panels(&self, panels: &[Panel], routines: &Routines<T>, room: *mut T) {
        let copies = || panels.iter().filter_map(|panel| Some((panel, room.wrapping_add(panel.copy?))));
        let (width, is_whole) = (routines.width(), |panel: &Panel| panel.is_dense && panel.vectors == routines.widest);
        if copies().next().is_none() {
            return;
        }
        // SAFETY: the caller vouches for the matrix and the room.
        unsafe {
            for (first, offsets) in (0..).step_by(LINES_AT_ONCE).zip(self.lines.chunks(LINES_AT_ONCE)) {
                let ahead = self.lines.get(first + LINES_AT_ONCE).map_or(0, |next| next - offsets[0]);
                for (panel, to) in copies().filter(|(panel, _)| is_whole(panel)) {
                    let from = self.origin.offset(self.places[panel.columns.start]);
                    (routines.copy)(&Lines { from, offsets, ahead, to: to.add(first * width) });
                }
            }
            for (panel, to) in copies().filter(|(panel, _)| !is_whole(panel)) {
                if panel.columns.len() < panel.vectors * routines.lanes {
                    to.write_bytes(0, self.lines.len() * width);
                }
                Matrix { places: &self.places[panel.columns.clone()], ..*self }.copy(to, width);
            }
        }
    }

    /// Copies at most a block's rows.
    pub(super) unsafe fn copy_rows(&self, room: *mut T) {
        // SAFETY: the caller vouches for the matrix and the room.
        unsafe {
            if self.places.len() == HEIGHT && are_adjacent(self.places) {
                self.copy_adjacent::<HEIGHT>(room, HEIGHT);
            } else {
                self.copy(room, HEIGHT);
            }
        }
    }

    /// Calls `visit` with each element and its like in a copy whose lines have `width` elements.
    pub(super) fn pair_with(&self, copy: *mut T, width: usize, visit: impl Fn(*mut T, *mut T)) {
        for (line, offset) in self.lines.iter().enumerate() {
            for (at, place) in self.places.iter().enumerate() {
                visit(self.origin.wrapping_offset(offset + place), copy.wrapping_add(line * width + at));
            }
        }
    }

    /// Gives each line `width` elements.
    unsafe fn copy(&self, to: *mut T, width: usize) {
        let has_adjacent_lines = are_adjacent(self.lines);
        for (first, places) in (0..).step_by(SQUARE).zip(self.places.chunks(SQUARE)) {
            let (strip, to) = (Matrix { places, ..*self }, to.wrapping_add(first));
            // SAFETY: the caller vouches for the matrix and the room.
            unsafe {
                match <[isize; SQUARE]>::try_from(places) {
                    Ok(_) if are_adjacent(places) => strip.copy_adjacent::<SQUARE>(to, width),
                    Ok(places) if has_adjacent_lines => strip.transpose(places, to, width),
                    Ok(places) => strip.gather(places, to, width),
                    Err(_) => (0..).zip(places).for_each(|(at, &place)| strip.gather([place], to.add(at), width)),
                }
            }
        }
    }

    unsafe fn copy_adjacent<const COUNT: usize>(&self, to: *mut T, width: usize) {
        let first = self.origin.wrapping_offset(self.places[0]);
        for (line, &offset) in self.lines.iter().enumerate() {
            // SAFETY: the caller vouches for the matrix and the room.
            unsafe { first.offset(offset).copy_to_nonoverlapping(to.add(line * width), COUNT) };
        }
    }

    unsafe fn gather<const COUNT: usize>(&self, places: [isize; COUNT], to: *mut T, width: usize) {
        let firsts = places.map(|place| self.origin.wrapping_offset(place));
        for (line, &offset) in self.lines.iter().enumerate() {
            // SAFETY: the caller vouches for the matrix and the room.
            unsafe { *to.add(line * width).cast() = firsts.map(|first| *first.offset(offset)) };
        }
    }

    unsafe fn transpose(&self, places: [isize; SQUARE], mut to: *mut T, width: usize) {
        let (squares, lines) = self.lines.as_chunks::<SQUARE>();
        let firsts = places.map(|place| self.origin.wrapping_offset(place));
        // SAFETY: the caller vouches for the matrix and the room.
        unsafe {
            // The next strip is asked for, a place at a time.
            let ahead = (places[1] - places[0]) * SQUARE as isize;
            for (number, &[offset, ..]) in squares.iter().enumerate() {
                prefetch(firsts[number % SQUARE].wrapping_offset(offset + ahead));
                for line in transposed(firsts.map(|first| *first.offset(offset).cast::<[T; SQUARE]>())) {
                    *to.cast() = line;
                    to = to.wrapping_add(width);
                }
            }
            Matrix { lines, ..*self }.gather(places, to, width);
        }
    }
}
