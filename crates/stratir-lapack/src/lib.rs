//! The factorisations of large real matrices that Stratir's JIT calls for StableHLO. Users need not name this crate.
//!
//! The results have LAPACK's form: its pivots, its reflections and its `info`. So the factorisations by elimination and
//! by reflection are blocked here, on faer's products and substitution. Nothing in this crate's API is generic, so all
//! of faer's code is made here, once.

mod elimination;
mod pieces;
mod reflections;
mod spectra;

use std::sync::Mutex;

use faer::MatMut;
use faer::traits::RealField;

use self::pieces::in_turn;

/// Calls a task with each number below a count, on any threads.
pub type Share<'a> = &'a (dyn Fn(usize, &(dyn Fn(usize) + Sync)) + Sync);

/// A routine, with the arrays that it takes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Routine {
    /// `getrf`: the matrix, the pivots and `info`.
    Lu,
    /// `potrf` of the lower triangle: the matrix and `info`.
    Cholesky,
    /// `trsm` from the left: the matrix and the right-hand sides. Its flags say whether the triangle is the lower,
    /// whether its diagonal is taken to be ones, and whether each array is given as its transposition.
    Substitution,
    /// `geqrf`: the matrix and `tau`.
    Qr,
    /// `orgqr`: what `geqrf` gave, and zeros for the result.
    ExpandReflections,
    /// `syevd`: the matrix, the values and `info`. Its flags say whether the lower triangle is read, and whether the
    /// vectors are wanted.
    SymmetricEigen,
    /// `gesdd`: the matrix, the values, `u`, `vt` and `info`. Its flag says whether the vectors are wanted.
    Singular,
}

/// Matrices of one size, one after the other. Each lies column after column.
#[derive(Debug)]
pub struct Matrices<'a> {
    bytes: &'a mut [u8],
    rows: usize,
    columns: usize,
}

impl<'a> Matrices<'a> {
    /// The bytes must be aligned for the elements.
    pub fn new(bytes: &'a mut [u8], rows: usize, columns: usize) -> Self {
        Self { bytes, rows, columns }
    }

    fn floats<T: Real>(&mut self) -> MatMut<'_, T> {
        MatMut::from_column_major_slice_mut(bytemuck::cast_slice_mut(self.bytes), self.rows, self.columns)
    }

    fn vector<T: bytemuck::Pod>(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(self.bytes)
    }
}

/// `f32` or `f64`.
trait Real: RealField + bytemuck::Pod + Into<f64> {
    fn rounded(number: f64) -> Self;
}

impl Real for f32 {
    fn rounded(number: f64) -> Self {
        number as f32
    }
}

impl Real for f64 {
    fn rounded(number: f64) -> Self {
        number
    }
}

/// Runs a routine on each of `count` problems. The first array says whether the floats are `f32` or `f64`.
///
/// # Panics
///
/// If the arrays or the flags are not those of the routine, or the first is empty.
pub fn run(routine: Routine, flags: &[bool], count: usize, arrays: Vec<Matrices<'_>>, share: Share<'_>) {
    let first = &arrays[0];
    let is_single = first.bytes.len() == count * first.rows * first.columns * size_of::<f32>();
    let solve = if is_single { solve::<f32> } else { solve::<f64> };
    let mut problems: Vec<_> = (0..count).map(|_| Vec::with_capacity(arrays.len())).collect();
    for Matrices { mut bytes, rows, columns } in arrays {
        let length = bytes.len() / count;
        for problem in &mut problems {
            let own = bytes.split_off_mut(..length).expect("each has its part");
            problem.push(Matrices { bytes: own, rows, columns });
        }
    }
    if let [only] = &mut problems[..] {
        return solve(routine, flags, only, share);
    }
    let problems: Vec<_> = problems.into_iter().map(Mutex::new).collect();
    share(count, &|at| solve(routine, flags, &mut problems[at].lock().expect("only this task has it"), &in_turn));
}

fn solve<T: Real>(routine: Routine, flags: &[bool], arrays: &mut [Matrices<'_>], share: Share<'_>) {
    match (routine, flags, arrays) {
        (Routine::Lu, [], [a, pivots, info]) => {
            info.vector()[0] = elimination::lu::<T>(a.floats(), pivots.vector(), share)
        }
        (Routine::Cholesky, [], [a, info]) => info.vector()[0] = elimination::cholesky::<T>(a.floats(), share),
        (Routine::Substitution, &[is_lower, is_unit, is_a_transposed, is_x_transposed], [a, x]) => {
            let [a, x] = [(a, is_a_transposed), (x, is_x_transposed)].map(|(array, is_transposed)| {
                if is_transposed { array.floats::<T>().transpose_mut() } else { array.floats() }
            });
            elimination::substitute(a.as_ref(), x, is_lower, is_unit, share);
        }
        (Routine::Qr, [], [a, taus]) => reflections::qr::<T>(a.floats(), taus.vector(), share),
        (Routine::ExpandReflections, [], [a, taus, q]) => {
            reflections::expand::<T>(a.floats().as_ref(), taus.vector(), q.floats(), share);
        }
        (Routine::SymmetricEigen, &[is_lower, has_vectors], [a, values, info]) => {
            let has_converged = spectra::eigen::<T>(a.floats(), values.vector(), is_lower, has_vectors).is_some();
            info.vector()[0] = i32::from(!has_converged);
        }
        (Routine::Singular, &[has_vectors], [a, values, u, vt, info]) => {
            let vectors = has_vectors.then(|| [u.floats(), vt.floats().transpose_mut()]);
            let has_converged = spectra::singular::<T>(a.floats().as_ref(), values.vector(), vectors).is_some();
            info.vector()[0] = i32::from(!has_converged);
        }
        _ => panic!("{routine:?} takes other arrays or flags"),
    }
}
