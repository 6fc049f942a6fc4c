//! Work on the columns of a matrix, in pieces for threads. The pieces depend on the sizes alone, so the results do too.

use std::sync::Mutex;

use faer::linalg::matmul::matmul;
use faer::reborrow::ReborrowMut;
use faer::{Accum, MatMut, MatRef, Par};

use crate::{Real, Share};

/// With fewer columns, a product runs well below the processor's speed.
const LEAST_COLUMNS: usize = 48;
/// A piece has at least so many multiplications, to be worth handing to a thread.
const LEAST_WORK: usize = 1 << 19;
const MOST_PIECES: usize = 8;

pub(crate) fn in_turn(count: usize, task: &(dyn Fn(usize) + Sync)) {
    (0..count).for_each(task);
}

/// Calls `task` with the first column of each piece, and the piece. `work` is the multiplications for one column.
pub(crate) fn by_columns<T: Real>(
    matrix: MatMut<'_, T>,
    work: usize,
    share: Share<'_>,
    task: &(dyn Fn(usize, MatMut<'_, T>) + Sync),
) {
    let columns = matrix.ncols();
    let most = (columns / LEAST_COLUMNS).min(columns * work / LEAST_WORK).min(MOST_PIECES);
    if most < 2 {
        return task(0, matrix);
    }
    // An even number suits more processors.
    let count = most & !1;
    let (mut pieces, mut rest) = (Vec::new(), matrix);
    for left in (1..=count).rev() {
        let (start, width) = (columns - rest.ncols(), rest.ncols() / left);
        let piece;
        (piece, rest) = rest.split_at_col_mut(width);
        pieces.push((start, Mutex::new(piece)));
    }
    share(count, &|at| task(pieces[at].0, pieces[at].1.lock().expect("only this task has it").rb_mut()));
}

pub(crate) fn subtract_product<T: Real>(from: MatMut<'_, T>, left: MatRef<'_, T>, right: MatRef<'_, T>) {
    matmul(from, Accum::Add, left, right, T::rounded(-1.0), Par::Seq);
}

pub(crate) fn product<T: Real>(left: MatRef<'_, T>, right: MatRef<'_, T>) -> faer::Mat<T> {
    let mut result = faer::Mat::zeros(left.nrows(), right.ncols());
    matmul(result.as_mut(), Accum::Replace, left, right, T::rounded(1.0), Par::Seq);
    result
}

/// A column of a matrix that lies column after column.
pub(crate) fn column<T: Real>(matrix: MatMut<'_, T>, at: usize) -> &mut [T] {
    matrix.col_mut(at).try_as_col_major_mut().expect("a column lies in one piece").as_slice_mut()
}

pub(crate) fn magnitude(number: impl Real) -> f64 {
    number.into().abs()
}
