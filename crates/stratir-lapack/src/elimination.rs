//! LU, Cholesky and substitution.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_solve::{solve_lower_triangular_in_place, solve_unit_lower_triangular_in_place};
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Accum, MatMut, MatRef, Par};

use crate::pieces::{by_columns, column, magnitude, subtract_product};
use crate::{Real, Share};

/// So many columns are eliminated one by one.
const NARROW: usize = 8;
/// The columns that one step of Cholesky's factorisation takes.
const BLOCK: usize = 96;

/// Gives `info`: the first pivot that is zero, counted from 1.
pub(crate) fn lu<T: Real>(mut a: MatMut<'_, T>, pivots: &mut [i32], share: Share<'_>) -> i32 {
    eliminate(a.rb_mut(), pivots, share);
    pivots.iter_mut().for_each(|pivot| *pivot += 1);
    (0..pivots.len()).position(|at| magnitude(a[(at, at)]) == 0.0).map_or(0, |at| at as i32 + 1)
}

/// Factors the first half of the columns, brings the second up to date by a product, and factors that.
fn eliminate<T: Real>(a: MatMut<'_, T>, pivots: &mut [i32], share: Share<'_>) {
    if a.ncols() <= NARROW || pivots.len() <= 1 {
        return eliminate_narrow(a, pivots);
    }
    let half = if pivots.len() > NARROW { (pivots.len() / 2).next_multiple_of(NARROW) } else { pivots.len() / 2 };
    let ((mut left, mut right), (first, second)) = (a.split_at_col_mut(half), pivots.split_at_mut(half));
    eliminate(left.rb_mut(), first, share);
    let (triangle, below) = left.rb().split_at_row(half);
    by_columns(right.rb_mut(), left.nrows() * half, share, &|_, mut piece| {
        exchange_rows(piece.rb_mut(), first);
        let (mut top, rest) = piece.split_at_row_mut(half);
        solve_unit_lower_triangular_in_place(triangle, top.rb_mut(), Par::Seq);
        subtract_product(rest, below, top.rb());
    });
    eliminate(right.get_mut(half.., ..), second, share);
    exchange_rows(left.get_mut(half.., ..), second);
    second.iter_mut().for_each(|pivot| *pivot += half as i32);
}

fn exchange_rows<T: Real>(mut a: MatMut<'_, T>, pivots: &[i32]) {
    for at in 0..a.ncols() {
        let elements = column(a.rb_mut(), at);
        pivots.iter().enumerate().for_each(|(row, &pivot)| elements.swap(row, pivot as usize));
    }
}

fn eliminate_narrow<T: Real>(mut a: MatMut<'_, T>, pivots: &mut [i32]) {
    for (step, exchanged) in pivots.iter_mut().enumerate() {
        let (mut chosen, mut greatest) = (0, -1.0);
        for (row, &element) in column(a.rb_mut(), step)[step..].iter().enumerate() {
            if magnitude(element) > greatest {
                (chosen, greatest) = (row, magnitude(element));
            }
        }
        *exchanged = (step + chosen) as i32;
        exchange_rows(a.rb_mut().get_mut(step.., ..), &[chosen as i32]);
        let (done, mut rest) = a.rb_mut().split_at_col_mut(step + 1);
        let (&mut pivot, factors) = column(done, step)[step..].split_first_mut().expect("it has this row");
        if greatest != 0.0 {
            factors.iter_mut().for_each(|factor| *factor /= pivot);
        }
        for at in 0..rest.ncols() {
            let (&mut top, lower) = column(rest.rb_mut(), at)[step..].split_first_mut().expect("it has this row");
            lower.iter_mut().zip(&*factors).for_each(|(element, &factor)| *element -= factor * top);
        }
    }
}

/// Gives `info`: the first pivot that is not positive, counted from 1.
pub(crate) fn cholesky<T: Real>(mut a: MatMut<'_, T>, share: Share<'_>) -> i32 {
    let mut scratch = MemBuffer::new(cholesky_in_place_scratch::<T>(BLOCK, Par::Seq, Default::default()));
    for start in (0..a.nrows()).step_by(BLOCK) {
        let width = BLOCK.min(a.nrows() - start);
        let (mut corner, _, mut panel, rest) = a.rb_mut().get_mut(start.., start..).split_at_mut(width, width);
        let (stack, before) = (MemStack::new(&mut scratch), corner.to_owned());
        if cholesky_in_place(corner.rb_mut(), Default::default(), Par::Seq, stack, Default::default()).is_err() {
            corner.copy_from(before);
            if let Some(step) = cholesky_plainly(corner.rb_mut()) {
                return (start + step + 1) as i32;
            }
        }
        substitute(corner.rb(), panel.rb_mut().transpose_mut(), true, false, share);
        let panel = panel.rb();
        by_columns(rest, panel.nrows() * width / 2, share, &|first, piece| {
            let columns = piece.ncols();
            let (square, below) = piece.get_mut(first.., ..).split_at_row_mut(columns);
            let (own, lower) = panel.get(first.., ..).split_at_row(columns);
            let (half, whole, sign) = (BlockStructure::TriangularLower, BlockStructure::Rectangular, T::rounded(-1.0));
            triangular::matmul(square, half, Accum::Add, own, whole, own.transpose(), whole, sign, Par::Seq);
            subtract_product(below, lower, own.transpose());
        });
    }
    0
}

/// Gives the step that fails. Unlike faer, XLA's LAPACK goes on past a pivot that is not finite.
fn cholesky_plainly<T: Real>(mut a: MatMut<'_, T>) -> Option<usize> {
    for step in 0..a.ncols() {
        let (done, mut rest) = a.rb_mut().get_mut(step.., ..).split_at_col_mut(step);
        subtract_product(rest.rb_mut().get_mut(.., ..1), done.rb(), done.rb().get(..1, ..).transpose());
        let (pivot, below) = column(rest, 0).split_first_mut().expect("it has this row");
        let square: f64 = (*pivot).into();
        if square <= 0.0 {
            return Some(step);
        }
        *pivot = T::rounded(square.sqrt());
        below.iter_mut().for_each(|element| *element /= *pivot);
    }
    None
}

pub(crate) fn substitute<T: Real>(a: MatRef<'_, T>, x: MatMut<'_, T>, is_lower: bool, is_unit: bool, share: Share<'_>) {
    // Read backwards, an upper triangle is a lower one.
    let (a, x) = if is_lower { (a, x) } else { (a.reverse_rows_and_cols(), x.reverse_rows_mut()) };
    by_columns(x, a.nrows() * a.nrows() / 2, share, &|_, piece| match is_unit {
        true => solve_unit_lower_triangular_in_place(a, piece, Par::Seq),
        false => solve_lower_triangular_in_place(a, piece, Par::Seq),
    });
}
