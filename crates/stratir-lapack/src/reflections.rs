//! QR, by Householder's reflections `1 - tau v v'` with LAPACK's signs.

use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{Mat, MatMut, MatRef};

use crate::pieces::{by_columns, column, magnitude, product, subtract_product};
use crate::{Real, Share};

/// How many reflections are applied at once, to the matrix and then inside such a block.
const WIDTHS: [usize; 3] = [48, 8, 1];

pub(crate) fn qr<T: Real>(a: MatMut<'_, T>, taus: &mut [T], share: Share<'_>) {
    factor(a, taus, &WIDTHS, share);
}

fn factor<T: Real>(mut a: MatMut<'_, T>, taus: &mut [T], widths: &[usize], share: Share<'_>) {
    let Some((&width, narrower)) = widths.split_first() else { return taus[0] = clear(a) };
    for (start, taus) in (0..).step_by(width).zip(taus.chunks_mut(width)) {
        let (mut panel, rest) = a.rb_mut().get_mut(start.., start..).split_at_col_mut(taus.len());
        factor(panel.rb_mut(), taus, narrower, share);
        apply(panel.rb(), taus, rest, true, share);
    }
}

/// Turns one column into a number over the `v` of the reflection that gives that number over zeros. Gives `tau`.
fn clear<T: Real>(a: MatMut<'_, T>) -> T {
    let rest: f64 = a.rb().get(1.., 0).norm_l2().into();
    let (head, tail) = column(a, 0).split_first_mut().expect("it has a row");
    if rest == 0.0 {
        return T::rounded(0.0);
    }
    let first: f64 = (*head).into();
    let length = -magnitude(*head).hypot(rest).copysign(first);
    let divisor = T::rounded(first - length);
    tail.iter_mut().for_each(|element| *element /= divisor);
    *head = T::rounded(length);
    T::rounded((length - first) / length)
}

/// Multiplies `c` by the product of the reflections, which is `1 - v t v'` for a triangle `t`, or by its transposition.
fn apply<T: Real>(stored: MatRef<'_, T>, taus: &[T], c: MatMut<'_, T>, is_transposed: bool, share: Share<'_>) {
    if c.ncols() == 0 {
        return;
    }
    let (count, mut v) = (taus.len(), stored.to_owned());
    for at in 0..count {
        let elements = column(v.as_mut(), at);
        elements[..at].fill(T::rounded(0.0));
        elements[at] = T::rounded(1.0);
    }
    let (inner, mut t) = (product(v.transpose(), v.as_ref()), Mat::<T>::zeros(count, count));
    for (at, &tau) in taus.iter().enumerate() {
        let above = product(t.get(..at, ..at), inner.get(..at, at..at + 1));
        (0..at).for_each(|row| t[(row, at)] = -tau * above[(row, 0)]);
        t[(at, at)] = tau;
    }
    let t = if is_transposed { t.transpose() } else { t.as_ref() };
    by_columns(c, 2 * v.nrows() * count, share, &|_, piece| {
        let steps = product(t, product(v.transpose(), piece.rb()).as_ref());
        subtract_product(piece, v.as_ref(), steps.as_ref());
    });
}

/// Turns `q`, which holds zeros, into the first columns of the product of the reflections.
pub(crate) fn expand<T: Real>(stored: MatRef<'_, T>, taus: &[T], mut q: MatMut<'_, T>, share: Share<'_>) {
    (0..q.ncols()).for_each(|at| q[(at, at)] = T::rounded(1.0));
    for (block, taus) in taus.chunks(WIDTHS[0]).enumerate().rev() {
        let start = block * WIDTHS[0];
        apply(stored.get(start.., start..start + taus.len()), taus, q.rb_mut().get_mut(start.., start..), false, share);
    }
}
