//! Symmetric eigenvalues and singular values. They are computed in `f64` alone, which halves the code to be built.

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::linalg::svd::{ComputeSvdVectors, SvdParams, svd, svd_scratch};
use faer::{Auto, Mat, MatMut, MatRef, Par, Spec};

use crate::Real;

/// The matrix over a unit that keeps its squares in range, and that unit. There is none unless it is finite.
fn normalised(mut a: Mat<f64>) -> Option<(Mat<f64>, f64)> {
    let mut unit = f64::MIN_POSITIVE;
    for at in 0..a.ncols() {
        for &element in a.col_as_slice(at) {
            unit = unit.max(Some(element.abs()).filter(|size| size.is_finite())?);
        }
    }
    (0..a.ncols()).for_each(|at| a.col_as_slice_mut(at).iter_mut().for_each(|element| *element /= unit));
    Some((a, unit))
}

fn store<T: Real>(mut to: MatMut<'_, T>, from: &Mat<f64>) {
    for at in 0..from.ncols() {
        from.col_as_slice(at).iter().enumerate().for_each(|(row, &element)| to[(row, at)] = T::rounded(element));
    }
}

fn store_values<T: Real>(to: &mut [T], from: &Diag<f64>, unit: f64) {
    to.iter_mut().enumerate().for_each(|(at, value)| *value = T::rounded(from[at] * unit));
}

pub(crate) fn eigen<T: Real>(a: MatMut<'_, T>, values: &mut [T], is_lower: bool, has_vectors: bool) -> Option<()> {
    let order = a.nrows();
    let element = |row, column| a[if (row > column) == is_lower { (row, column) } else { (column, row) }].into();
    let (whole, unit) = normalised(Mat::from_fn(order, order, element))?;
    let wanted = if has_vectors { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let mut scratch = MemBuffer::new(self_adjoint_evd_scratch::<f64>(order, wanted, Par::Seq, Default::default()));
    let (mut found, mut vectors) = (Diag::zeros(order), has_vectors.then(|| Mat::zeros(order, order)));
    let (basis, stack) = (vectors.as_mut().map(Mat::as_mut), MemStack::new(&mut scratch));
    self_adjoint_evd(whole.as_ref(), found.as_mut(), basis, Par::Seq, stack, Default::default()).ok()?;
    store_values(values, &found, unit);
    vectors.inspect(|vectors| store(a, vectors));
    Some(())
}

/// `vectors` are `u` and `v`, which have as many columns as are wanted.
pub(crate) fn singular<T: Real>(a: MatRef<'_, T>, values: &mut [T], vectors: Option<[MatMut<'_, T>; 2]>) -> Option<()> {
    let (rows, columns) = a.shape();
    let (whole, unit) = normalised(Mat::from_fn(rows, columns, |row, column| a[(row, column)].into()))?;
    let mut own = [0, 1].map(|at| vectors.as_ref().map(|both| Mat::zeros(both[at].nrows(), both[at].ncols())));
    let [left, right] = own.each_ref().map(|basis| match basis {
        None => ComputeSvdVectors::No,
        Some(basis) if basis.ncols() > values.len() => ComputeSvdVectors::Full,
        Some(_) => ComputeSvdVectors::Thin,
    });
    // Where singular values repeat, faer's divide and conquer loses their order and most digits. Its QR iteration does not.
    let method = Spec::new(SvdParams { recursion_threshold: usize::MAX, ..Auto::<f64>::auto() });
    let mut scratch = MemBuffer::new(svd_scratch::<f64>(rows, columns, left, right, Par::Seq, method));
    let (mut found, [u, v]) = (Diag::zeros(values.len()), own.each_mut().map(|basis| basis.as_mut().map(Mat::as_mut)));
    svd(whole.as_ref(), found.as_mut(), u, v, Par::Seq, MemStack::new(&mut scratch), method).ok()?;
    store_values(values, &found, unit);
    vectors.into_iter().flatten().zip(own.iter().flatten()).for_each(|(to, from)| store(to, from));
    Some(())
}
