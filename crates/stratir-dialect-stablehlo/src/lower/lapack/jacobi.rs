//! Symmetric eigenvalues and singular values, by Jacobi's rotations. The method is short, is exact to the last places,
//! and is the quickest for tiny matrices. It computes in double precision.

use super::reflections;
use crate::lower::code::Term;
use crate::lower::imperative::{At, Matrix, Program};
use crate::types::Element;

/// Ten sweeps nearly always suffice.
const MOST_SWEEPS: i64 = 40;
/// Beside a largest element of 1, a coupling below this is noise. Its inverse can still be squared.
const NEGLIGIBLE: f64 = 1e-60;

/// The unitary matrix whose rows are `cosine, sine` and `-conj(sine), cosine`.
#[derive(Clone, Copy)]
pub(super) struct Rotation<'e> {
    pub(super) cosine: Term<'e>,
    pub(super) sine: Term<'e>,
}

impl<'e> Rotation<'e> {
    /// Multiplies two columns by it from the right, in these rows.
    pub(super) fn apply(self, a: Matrix<'e>, [first, second]: [At<'e>; 2], [start, end]: [At<'e>; 2]) {
        a.program.each(start, end, |row| {
            let [x, y] = [first, second].map(|column| a.get(row, column));
            a.set(row, first, x.times(self.cosine) - self.sine.conjugate() * y);
            a.set(row, second, self.sine * x + y.times(self.cosine));
        });
    }

    pub(super) fn apply_to_all(self, a: Matrix<'e>, pair: [At<'e>; 2]) {
        self.apply(a, pair, [0.into(), a.rows().into()]);
    }
}

/// Goes over all pairs until none is coupled by more than the tolerance, and gives whether it has given up before that.
///
/// `block` gives a pair's two diagonal elements and their coupling. `rotate` gets the rotation that uncouples them, and
/// what that makes of the two.
fn sweep<'e>(
    program: Program<'e>,
    order: i64,
    tolerance: f64,
    block: impl Fn([At<'e>; 2]) -> [Term<'e>; 3],
    rotate: impl Fn([At<'e>; 2], Rotation<'e>, [Term<'e>; 2]),
) -> Term<'e> {
    let is_moving = program.variable(program.code.number(Element::Bool, 1));
    let visit = |pair| {
        let [first, second, coupling] = block(pair);
        let square = coupling.square_size();
        program.when(
            square.above(((first * second).abs() * (tolerance * tolerance)).max(NEGLIGIBLE * NEGLIGIBLE)),
            || {
                is_moving.set(1);
                // The tangent of the lesser angle that serves is the coupling's magnitude over this.
                let half_gap = (second - first) * 0.5;
                let divisor =
                    half_gap + (half_gap * half_gap + square).function("sqrt").binary("math.copysign", half_gap);
                let shift = square / divisor;
                let cosine = first.like(1) / (shift / divisor + 1).function("sqrt");
                rotate(
                    pair,
                    Rotation { cosine, sine: coupling.over(divisor).times(cosine) },
                    [first - shift, second + shift],
                );
            },
        );
    };
    program.each(0, MOST_SWEEPS, |_| {
        program.when(is_moving.get(), || {
            is_moving.set(0);
            program.each(0, order, |first| program.each(first + 1, order, |second| visit([first, second])));
        });
    });
    is_moving.get()
}

/// Sorts the values downwards, and the columns of the matrices with them.
fn sort_down<'e>(values: Matrix<'e>, others: &[Matrix<'e>]) {
    values.program.each(0, values.rows(), |step| {
        let chosen = At::Computed(values.program.greatest(step, values.rows(), |at| values.get(at, 0)));
        values.swap_rows(step, chosen);
        others.iter().for_each(|other| other.swap_columns(step, chosen));
    });
}

/// A coupling that is lost in the results. It is above the error of a sum of so many products in double precision.
fn tolerance(element: Element, terms: i64) -> f64 {
    if element.part() == Element::F32 { f64::from(f32::EPSILON) / 64.0 } else { f64::EPSILON * (terms as f64).sqrt() }
}

/// Notes a failure if the iteration gave up, or the matrix had an element that is not finite.
pub(super) fn note_failure<'e>(info: Matrix<'e>, has_given_up: Term<'e>, unit: Term<'e>) {
    info.set(0, 0, has_given_up | !unit.below(f64::INFINITY));
}

/// `syevd`, of the lower triangle of `a`. The eigenvalues ascend.
pub(super) fn eigen<'e>(a: Matrix<'e>, values: Matrix<'e>, vectors: Option<Matrix<'e>>, info: Matrix<'e>) {
    let (program, order, element) = (a.program, a.rows(), a.element.doubled());
    let work = reflections::completed(a, element);
    let (unit, basis) = (work.normalise(), vectors.map(|_| Matrix::zeros(program, [order; 2], element).with_ones()));
    let block = |[p, q]: [At<'e>; 2]| [work.get(p, p).real(), work.get(q, q).real(), work.get(p, q)];
    let has_given_up = sweep(program, order, tolerance(a.element, 1), block, |[p, q], rotation, [first, second]| {
        for matrix in [work, work.adjoint()].into_iter().chain(basis) {
            rotation.apply_to_all(matrix, [p, q]);
        }
        work.set(p, p, first);
        work.set(q, q, second);
        work.set(p, q, 0);
        work.set(q, p, 0);
    });
    note_failure(info, has_given_up, unit);
    values.fill(|at, _| work.get(at, at).real() * unit);
    vectors.zip(basis).inspect(|(vectors, basis)| vectors.fill(|row, column| basis.get(row, column)));
    sort_down(values.reversed_if(true), vectors.map(|vectors| vectors.reversed_if(true)).as_slice());
}

/// `gesdd`. `vectors` are `u`, which holds zeros and has as many columns as are wanted, and likewise `v`.
pub(super) fn singular<'e>(a: Matrix<'e>, values: Matrix<'e>, vectors: Option<[Matrix<'e>; 2]>, info: Matrix<'e>) {
    if a.rows() < a.columns() {
        return singular(a.adjoint(), values, vectors.map(|[u, v]| [v, u]), info);
    }
    let (program, order, element) = (a.program, a.columns(), a.element.doubled());
    let work = Matrix::zeros(program, [a.rows(), order], element);
    work.fill(|row, column| a.get(row, column));
    let (unit, basis) = (work.normalise(), vectors.map(|_| Matrix::zeros(program, [order; 2], element).with_ones()));
    // The rotations that would make `a* a` diagonal make the columns of `a` orthogonal.
    let block = |pair: [At<'e>; 2]| {
        let sums =
            [Element::F64, Element::F64, element].map(|element| program.variable(program.code.number(element, 0)));
        program.each(0, a.rows(), |row| {
            let [x, y] = pair.map(|column| work.get(row, column));
            let terms = [x.square_size(), y.square_size(), x.conjugate() * y];
            sums.into_iter().zip(terms).for_each(|(sum, term)| sum.set(sum.get() + term));
        });
        sums.map(|sum| sum.get())
    };
    let has_given_up = sweep(program, order, tolerance(a.element, 4 * a.rows()), block, |pair, rotation, _| {
        [work].into_iter().chain(basis).for_each(|matrix| rotation.apply_to_all(matrix, pair));
    });
    note_failure(info, has_given_up, unit);
    values.fill(|at, _| work.length(0.into(), at) * unit);
    let Some(([u, v], basis)) = vectors.zip(basis) else { return sort_down(values, &[]) };
    sort_down(values, &[work, basis]);

    // Dividing each column by its length would give no direction for a length of zero. Reflections give one for each.
    let (taus, left) =
        (Matrix::zeros(program, [order, 1], element), Matrix::zeros(program, [u.rows(), u.columns()], element));
    reflections::qr(work, taus);
    reflections::expand(work, taus, left);
    u.fill(|row, column| left.get(row, column));
    v.fill(|row, column| {
        basis.get(row, column).times(unit.like(1).binary("math.copysign", work.get(column, column).real()))
    });
}
