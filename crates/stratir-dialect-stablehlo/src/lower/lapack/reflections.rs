//! Householder's reflections, with LAPACK's signs. Each is `1 - tau v v*`, where `v` starts with a 1 that is not stored.

use crate::lower::code::Term;
use crate::lower::imperative::{At, Matrix};
use crate::types::Element;

/// One whose `v` lies in a column of a matrix, below the row `head`.
#[derive(Clone, Copy)]
pub(super) struct Reflection<'e> {
    vectors: Matrix<'e>,
    head: At<'e>,
    column: At<'e>,
    tau: Term<'e>,
}

impl<'e> Reflection<'e> {
    /// Makes the one whose adjoint turns a column, from `head` down, into a real number over zeros. That number and `v`
    /// take the column's place.
    pub(super) fn clearing(a: Matrix<'e>, head: At<'e>, column: At<'e>) -> Self {
        let (program, first) = (a.program, a.get(head, column));
        let rest =
            program.fold(head + 1, a.rows(), first.imaginary().abs(), |sum, row| sum + a.get(row, column).size());
        let is_clear = rest.equals(0);
        let real = (-a.length(head, column).binary("math.copysign", first.real())).unless(is_clear, first.real());
        let difference = first - real.converted(a.element);
        let divisor = difference.unless(is_clear, 1);
        program.each(head + 1, a.rows(), |row| a.set(row, column, a.get(row, column) / divisor));
        a.set(head, column, real);
        Self { vectors: a, head, column, tau: (-difference).over(real).unless(is_clear, 0) }
    }

    fn stored(vectors: Matrix<'e>, taus: Matrix<'e>, step: At<'e>) -> Self {
        Self { vectors, head: step, column: step, tau: taus.get(step, 0) }
    }

    pub(super) fn adjoint(self) -> Self {
        Self { tau: self.tau.conjugate(), ..self }
    }

    /// Multiplies a matrix by it from the left, but for the columns before `first_column`.
    pub(super) fn apply(self, c: Matrix<'e>, first_column: impl Into<At<'e>>) {
        let (program, head, v) = (c.program, self.head, |row| self.vectors.get(row, self.column));
        program.each(first_column, c.columns(), |column| {
            let top = c.get(head, column);
            let step = self.tau
                * program.fold(head + 1, c.rows(), top, |sum, row| sum + v(row).conjugate() * c.get(row, column));
            c.set(head, column, top - step);
            program.each(head + 1, c.rows(), |row| c.set(row, column, c.get(row, column) - step * v(row)));
        });
    }
}

fn qr_step<'e>(a: Matrix<'e>, taus: Matrix<'e>, step: At<'e>) {
    let reflection = Reflection::clearing(a, step, step);
    taus.set(step, 0, reflection.tau);
    reflection.adjoint().apply(a, step + 1);
}

/// `geqrf`
pub(super) fn qr<'e>(a: Matrix<'e>, taus: Matrix<'e>) {
    a.program.each(0, taus.rows(), |step| qr_step(a, taus, step));
}

/// `geqp3`. The columns for which `given` is not zero come first. `order` gets their old numbers, counted from 1.
pub(super) fn pivoted_qr<'e>(given: Matrix<'e>, a: Matrix<'e>, order: Matrix<'e>, taus: Matrix<'e>) {
    let program = a.program;
    order.fill(|at, _| program.index(at + 1));
    program.each(0, taus.rows(), |step| {
        let chosen = program.greatest(step, a.columns(), |column| {
            let old = At::Computed(order.get(column, 0).converted(Element::Index) - 1);
            a.length(step, column).unless(given.get(old, 0).differs(0), f64::INFINITY)
        });
        a.swap_columns(step, At::Computed(chosen));
        order.swap_rows(step, At::Computed(chosen));
        qr_step(a, taus, step);
    });
}

/// `orgqr`: turns `q`, which holds zeros, into the first columns of the product of the reflections.
pub(super) fn expand<'e>(vectors: Matrix<'e>, taus: Matrix<'e>, q: Matrix<'e>) {
    q.with_ones().program.each(0, taus.rows(), |count| {
        let step = taus.rows() - 1 - count;
        Reflection::stored(vectors, taus, step).apply(q, step);
    });
}

/// `ormqr`: multiplies `c` by the product of the reflections, or by its adjoint.
pub(super) fn multiply<'e>(vectors: Matrix<'e>, taus: Matrix<'e>, c: Matrix<'e>, is_left: bool, is_adjoint: bool) {
    // From the right, it is the adjoint of a product from the left.
    let (c, is_adjoint) = (c.adjoint_if(!is_left), is_adjoint == is_left);
    c.program.each(0, taus.rows(), |count| match is_adjoint {
        true => Reflection::stored(vectors, taus, count).adjoint().apply(c, 0),
        false => Reflection::stored(vectors, taus, taus.rows() - 1 - count).apply(c, 0),
    });
}

/// `gehrd`: clears all below the first subdiagonal, by reflections from both sides. They are also applied to `basis`.
pub(super) fn hessenberg<'e>(a: Matrix<'e>, taus: Option<Matrix<'e>>, basis: Option<Matrix<'e>>) {
    a.program.each(0, a.rows() - 1, |step| {
        let reflection = Reflection::clearing(a, step + 1, step);
        taus.inspect(|taus| taus.set(step, 0, reflection.tau));
        for right in [a].into_iter().chain(basis) {
            reflection.adjoint().apply(right.adjoint(), 0);
        }
        reflection.adjoint().apply(a, step + 1);
    });
}

/// The Hermitian matrix that has this one's lower triangle.
pub(super) fn completed<'e>(a: Matrix<'e>, element: Element) -> Matrix<'e> {
    let (program, whole) = (a.program, Matrix::zeros(a.program, [a.rows(); 2], element));
    program.each(0, a.rows(), |row| {
        whole.set(row, row, a.get(row, row).real());
        program.each(0, row, |column| {
            let element = a.get(row, column);
            whole.set(row, column, element);
            whole.adjoint().set(row, column, element);
        });
    });
    whole
}

/// `sytrd`, on the lower triangle.
pub(super) fn tridiagonalise<'e>(a: Matrix<'e>, [main, below, taus]: [Matrix<'e>; 3]) {
    let (program, whole) = (a.program, completed(a, a.element));
    hessenberg(whole, Some(taus), None);
    program.each(0, a.rows(), |row| {
        program.each(0, row, |column| a.set(row, column, whole.get(row, column)));
        a.set(row, row, whole.get(row, row).real());
        main.set(row, 0, whole.get(row, row).real());
    });
    below.fill(|row, _| whole.get(row + 1, row).real());
}
