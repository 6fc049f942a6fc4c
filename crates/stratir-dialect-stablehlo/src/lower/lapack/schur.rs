//! The eigenvalues of any square matrix, by the shifted QR algorithm on complex numbers in double precision.

use super::jacobi::{Rotation, note_failure};
use super::reflections;
use crate::lower::code::Term;
use crate::lower::imperative::{At, Matrix};
use crate::types::Element;

const COMPLEX: Element = Element::Complex(stratir::num::FloatFormat::F64);
/// The most steps for each eigenvalue. Three are usual.
const MOST_STEPS: i64 = 60;
/// A step with a shift of another kind comes after this many, to break a cycle.
const PATIENCE: i64 = 10;
const ODD_SHIFT: f64 = 0.75;
const BALANCING_SWEEPS: i64 = 20;

/// A matrix is `unit basis triangle basis*`.
struct Schur<'e> {
    triangle: Matrix<'e>,
    basis: Option<Matrix<'e>>,
    unit: Term<'e>,
}

fn copy_of(a: Matrix<'_>) -> Matrix<'_> {
    let copy = Matrix::zeros(a.program, [a.rows(); 2], COMPLEX);
    copy.fill(|row, column| a.get(row, column));
    copy
}

impl<'e> Schur<'e> {
    /// It takes the matrix for its triangle.
    fn of(h: Matrix<'e>, has_basis: bool, info: Matrix<'e>) -> Self {
        let (program, order, unit) = (h.program, h.rows(), h.normalise());
        let basis = has_basis.then(|| Matrix::zeros(program, [order; 2], COMPLEX).with_ones());
        reflections::hessenberg(h, None, basis);
        program.each(2, order, |row| program.each(0, row + -1, |column| h.set(row, column, 0)));

        // The rows after `last` are done. With numbers that are not finite there is nothing to do.
        let last = program.variable(unit.below(f64::INFINITY).select(program.index(order - 1), 0));
        let steps = program.variable(program.index(0));
        program.each(0, MOST_STEPS * order, |_| {
            program.when(last.get().above(0), || {
                let end = At::Computed(last.get());
                let start =
                    program.fold(1, end + 1, program.index(0), |start, row| start.unless(is_split(h, row), row));
                let is_done = start.equals(end);
                program.when(start.above(0), || h.set(At::Computed(start), At::Computed(start - 1), 0));
                steps.set((steps.get() + 1).unless(is_done, 0));
                last.set(last.get() - is_done.converted(Element::Index));
                let is_stuck = (steps.get() % PATIENCE).equals(0);
                program.when(!is_done, || step(h, basis, [At::Computed(start), end], shift(h, end, is_stuck)));
            });
        });
        note_failure(info, last.get().above(0), unit);
        Self { triangle: h, basis, unit }
    }

    fn value(&self, at: At<'e>) -> Term<'e> {
        self.triangle.get(at, at).times(self.unit)
    }

    /// The right eigenvectors, or the left ones, with no care for their lengths.
    fn vectors(&self, is_left: bool) -> Matrix<'e> {
        // The left ones are those of the adjoint, which is an upper triangle too when it is read backwards.
        let triangle = self.triangle.adjoint_if(is_left).reversed_if(is_left);
        let (program, order) = (triangle.program, triangle.rows());
        let (own, zero) = (Matrix::zeros(program, [order; 2], COMPLEX).with_ones(), program.code.number(COMPLEX, 0));
        let x = own.reversed_if(is_left);
        program.each(0, order, |column| {
            program.each(0, column, |count| {
                let row = At::Computed(program.index(column) - program.index(count) - 1);
                let sum =
                    program.fold(row + 1, column + 1, zero, |sum, at| sum + triangle.get(row, at) * x.get(at, column));
                // Equal eigenvalues are taken to differ by a rounding error, so the vector may grow fast.
                let gap = triangle.get(column, column) - triangle.get(row, row);
                let element = sum / gap.unless(gap.size().below(f64::EPSILON), f64::EPSILON);
                x.set(row, column, element);
                let size = element.size();
                program.when(size.above(1), || {
                    program.each(row, column + 1, |at| x.set(at, column, x.get(at, column).over(size)))
                });
            });
        });
        let (basis, vectors) = (self.basis.expect("it was asked for"), Matrix::zeros(program, [order; 2], COMPLEX));
        vectors
            .fill(|row, column| program.fold(0, order, zero, |sum, at| sum + basis.get(row, at) * own.get(at, column)));
        vectors
    }
}

/// Whether the element before the diagonal in a row is lost beside its neighbours.
fn is_split<'e>(h: Matrix<'e>, row: At<'e>) -> Term<'e> {
    let neighbours = h.get(row, row).size() + h.get(row + -1, row + -1).size();
    h.get(row, row + -1).size().at_most(neighbours.max(f64::EPSILON) * f64::EPSILON)
}

/// Wilkinson's: the eigenvalue of the last two rows that is nearer to the last element.
fn shift<'e>(h: Matrix<'e>, last: At<'e>, is_stuck: Term<'e>) -> Term<'e> {
    let (corner, beside) = (h.get(last, last), h.get(last, last + -1));
    let (half_gap, product) = ((h.get(last + -1, last + -1) - corner) * 0.5, h.get(last + -1, last) * beside);
    let root = (half_gap * half_gap + product).function("sqrt");
    let divisor = half_gap + (half_gap.conjugate() * root).real().below(0).select(-root, root);
    let usual = corner - product / divisor.unless(divisor.size().equals(0), 1);
    usual.unless(is_stuck, corner + (beside.size() * ODD_SHIFT).converted(COMPLEX))
}

/// Rotates the first two rows as the shifted matrix asks, and chases what that leaves below the subdiagonal to the end.
fn step<'e>(h: Matrix<'e>, basis: Option<Matrix<'e>>, [start, last]: [At<'e>; 2], shift: Term<'e>) {
    let (program, order) = (h.program, h.rows());
    program.each(start, last, |row| {
        let is_first = program.index(row).equals(start);
        let column = At::Computed(program.index(row + -1).max(start));
        let (kept, cleared) = (h.get(row, column) - is_first.select(shift, 0), h.get(row + 1, column));
        let (size, length) = (kept.abs(), kept.abs().with_imaginary(cleared.abs()).abs());
        let (phase, is_empty) = (kept.over(size).unless(size.equals(0), 1), length.equals(0));
        let sine = (-phase * cleared.conjugate()).over(length).unless(is_empty, 0);
        let (rotation, pair) = (Rotation { cosine: (size / length).unless(is_empty, 1), sine }, [row, row + 1]);
        rotation.apply(h.adjoint(), pair, [column, order.into()]);
        h.set(row + 1, column, is_first.select(h.get(row + 1, column), 0));
        rotation.apply(h, pair, [0.into(), At::Computed(program.index(row + 2).min(last) + 1)]);
        basis.inspect(|&basis| rotation.apply_to_all(basis, pair));
    });
}

/// Scales each column by a power of two and its row by the inverse, until they are about as long. That keeps the small
/// eigenvalues of such as a polynomial's companion. Gives the scales.
fn balance(a: Matrix<'_>) -> Matrix<'_> {
    let (program, scales) = (a.program, Matrix::zeros(a.program, [a.rows(), 1], Element::F64));
    scales.fill(|_, _| program.code.number(Element::F64, 1));
    program.each(0, BALANCING_SWEEPS, |_| {
        program.each(0, a.rows(), |at| {
            let ratio = a.transposed().length(0.into(), at) / a.length(0.into(), at);
            let scale = (ratio.function("log2") * 0.5).function("trunc").function("exp2");
            program.when(scale.above(0) & scale.below(f64::INFINITY) & scale.differs(1), || {
                scales.set(at, 0, scales.get(at, 0) * scale);
                program.each(0, a.rows(), |other| {
                    a.set(other, at, a.get(other, at).times(scale));
                    a.set(at, other, a.get(at, other).over(scale));
                });
            });
        });
    });
    scales
}

/// Gives each column the length 1, and makes its largest element real.
fn standardise(vectors: Matrix<'_>) {
    let program = vectors.program;
    program.each(0, vectors.columns(), |column| {
        let row = At::Computed(program.greatest(0.into(), vectors.rows(), |row| vectors.get(row, column).abs()));
        let largest = vectors.get(row, column);
        let factor = largest.conjugate().over(largest.abs()).over(vectors.length(0.into(), column));
        program.each(0, vectors.rows(), |row| vectors.set(row, column, vectors.get(row, column) * factor));
        vectors.set(row, column, vectors.get(row, column).real());
    });
}

/// Takes the rounding errors out of the eigenvalues of a real matrix: each is real, or is just before its conjugate.
fn pair_up<'e>(values: Matrix<'e>, vectors: &[Matrix<'e>], noise: Term<'e>) {
    let (program, order) = (values.program, values.rows());
    let all: Vec<_> = vectors.iter().copied().chain([values.transposed()]).collect();
    let next = program.variable(program.index(0));
    program.each(0, order, |_| {
        program.when(next.get().below(order), || {
            let (at, value) = (At::Computed(next.get()), values.get(At::Computed(next.get()), 0));
            let partner = program.greatest(at, order, |other| -(values.get(other, 0) - value.conjugate()).size());
            let is_real = partner.equals(at) | value.imaginary().abs().at_most(noise);
            let second = At::Computed(next.get() + (!is_real).converted(Element::Index));
            for &matrix in &all {
                matrix.swap_columns(second, At::Computed(partner.unless(is_real, at)));
                program.each(0, matrix.rows(), |row| {
                    let element = matrix.get(row, at);
                    let upper = element.unless(value.imaginary().below(0), element.conjugate());
                    let real = element.real().converted(COMPLEX);
                    matrix.set(row, second, upper.conjugate());
                    matrix.set(row, at, upper.unless(is_real, real));
                });
            }
            next.set(second + 1);
        });
    });
}

/// `geev`. `values` are one vector, or for a real matrix its two parts. `vectors` are the left and the right ones.
pub(super) fn eigen<'e>(a: Matrix<'e>, values: &[Matrix<'e>], vectors: [Option<Matrix<'e>>; 2], info: Matrix<'e>) {
    let (program, work) = (a.program, copy_of(a));
    let scales = balance(work);
    let schur = Schur::of(work, vectors.iter().any(Option::is_some), info);
    let found = Matrix::zeros(program, [a.rows(), 1], COMPLEX);
    found.fill(|at, _| schur.value(at));
    let unbalanced = |is_left: bool| {
        let own = schur.vectors(is_left);
        let undo = if is_left { Term::over } else { Term::times };
        own.fill(|row, column| undo(own.get(row, column), scales.get(row, 0)));
        standardise(own);
        own
    };
    let own: Vec<_> =
        vectors.iter().zip([true, false]).filter_map(|(wanted, is_left)| wanted.map(|_| unbalanced(is_left))).collect();
    if let [_, imaginary] = values {
        pair_up(found, &own, schur.unit * (f64::EPSILON * 4.0 * a.rows() as f64));
        own.iter().copied().for_each(standardise);
        imaginary.fill(|at, _| found.get(at, 0).imaginary());
    }
    values[0].fill(|at, _| found.get(at, 0));
    vectors.into_iter().flatten().zip(own).for_each(|(wanted, own)| wanted.fill(|row, column| own.get(row, column)));
}

/// `gees`, of a complex matrix, which becomes the triangle.
pub(super) fn schur<'e>(a: Matrix<'e>, basis: Option<Matrix<'e>>, values: Matrix<'e>, info: Matrix<'e>) {
    let schur = Schur::of(copy_of(a), basis.is_some(), info);
    a.fill(|row, column| schur.triangle.get(row, column).times(schur.unit));
    values.fill(|at, _| schur.value(at));
    basis.zip(schur.basis).inspect(|(wanted, own)| wanted.fill(|row, column| own.get(row, column)));
}
