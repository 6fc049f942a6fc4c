//! Gaussian elimination, Cholesky's factorisation and substitution.

use crate::lower::code::Term;
use crate::lower::imperative::{At, Matrix};

/// Notes the number of this step, counted from 1, if it is the first to fail.
fn note_failure<'e>(info: Matrix<'e>, step: At<'e>, fails: Term<'e>) {
    let old = info.get(0, 0);
    info.set(0, 0, old.unless(fails & old.equals(0), step + 1));
}

/// `getrf`. A pivot that is zero is noted, and its column is left as it is.
pub(super) fn lu<'e>(a: Matrix<'e>, pivots: Matrix<'e>, info: Matrix<'e>) {
    let program = a.program;
    program.each(0, pivots.rows(), |step| {
        let chosen = program.greatest(step, a.rows(), |row| a.get(row, step).size());
        pivots.set(step, 0, chosen + 1);
        program.at_index(chosen, step + 1..a.rows().into(), |row| a.swap_rows(step, row));
        let pivot = a.get(step, step);
        let is_singular = pivot.size().equals(0);
        note_failure(info, step, is_singular);
        let divisor = pivot.unless(is_singular, 1);
        program.each(step + 1, a.rows(), |row| {
            let factor = a.get(row, step) / divisor;
            a.set(row, step, factor);
            program.each(step + 1, a.columns(), |column| {
                a.set(row, column, a.get(row, column) - factor * a.get(step, column))
            });
        });
    });
}

/// `potrf`, on the lower triangle. After a pivot that is not positive, the factor means nothing.
pub(super) fn cholesky<'e>(a: Matrix<'e>, info: Matrix<'e>) {
    let program = a.program;
    program.each(0, a.rows(), |column| {
        let rest = |row| {
            program
                .fold(0, column, a.get(row, column), |rest, at| rest - a.get(row, at) * a.get(column, at).conjugate())
        };
        let square = rest(column).real();
        note_failure(info, column, square.at_most(0));
        let pivot = square.function("sqrt");
        a.set(column, column, pivot);
        program.each(column + 1, a.rows(), |row| a.set(row, column, rest(row).over(pivot)));
    });
}

/// Which triangular system is solved.
#[derive(Clone, Copy)]
pub(in crate::lower) struct System {
    pub(super) is_left: bool,
    pub(super) is_lower: bool,
    pub(super) has_unit_diagonal: bool,
    pub(super) is_transposed: bool,
    pub(super) is_conjugated: bool,
}

impl System {
    /// Whether the matrix is transposed once `x a = b` is taken as the transposed equation.
    pub(super) fn transposes_matrix(self) -> bool {
        self.is_transposed == self.is_left
    }

    /// Whether that equation is solved from its first row.
    pub(super) fn is_forward(self) -> bool {
        self.is_lower != self.transposes_matrix()
    }
}

/// `trsm`. The right-hand sides become the solutions.
pub(super) fn substitute<'e>(system: System, a: Matrix<'e>, x: Matrix<'e>) {
    let (program, order) = (a.program, a.rows());
    let a = a.transposed_if(system.transposes_matrix()).conjugated_if(system.is_conjugated);
    let x = x.transposed_if(!system.is_left);
    program.each(0, order, |step| {
        let row = if system.is_forward() { step } else { order - 1 - step };
        let [start, end] = if system.is_forward() { [0.into(), row] } else { [row + 1, order.into()] };
        program.each(0, x.columns(), |column| {
            let rest =
                program.fold(start, end, x.get(row, column), |rest, at| rest - a.get(row, at) * x.get(at, column));
            x.set(row, column, if system.has_unit_diagonal { rest } else { rest / a.get(row, row) });
        });
    });
}

/// `gtsv`. The three diagonals each have an element for each row, and become those of the upper factor, with `below`
/// as the second above the main one.
pub(super) fn tridiagonal<'e>([below, main, above]: [Matrix<'e>; 3], x: Matrix<'e>, info: Matrix<'e>) {
    let (program, order) = (x.program, x.rows());
    let last = At::Known(order - 1);
    program.each(0, last, |row| {
        let (next, zero) = (row + 1, program.code.number(x.element, 0));
        let is_swapped = below.get(next, 0).size().above(main.get(row, 0).size());
        let ordered = |upper, lower| (is_swapped.select(lower, upper), is_swapped.select(upper, lower));
        let (pivot, under) = ordered(main.get(row, 0), below.get(next, 0));
        note_failure(info, row, pivot.size().equals(0));
        let factor = under / pivot;
        let eliminated = |upper, lower| {
            let (upper, lower) = ordered(upper, lower);
            (upper, lower - factor * upper)
        };
        let (beside, next_main) = eliminated(above.get(row, 0), main.get(next, 0));
        let (far, next_above) = eliminated(zero, above.get(next, 0));
        main.set(row, 0, pivot);
        above.set(row, 0, beside);
        below.set(next, 0, far);
        main.set(next, 0, next_main);
        above.set(next, 0, next_above);
        program.each(0, x.columns(), |column| {
            let (upper, lower) = eliminated(x.get(row, column), x.get(next, column));
            x.set(row, column, upper);
            x.set(next, column, lower);
        });
    });
    note_failure(info, last, main.get(last, 0).size().equals(0));
    program.each(0, x.columns(), |column| {
        let solved = program.variable(x.get(last, column) / main.get(last, 0));
        let further = program.variable(solved.get().like(0));
        x.set(last, column, solved.get());
        program.each(0, last, |step| {
            let row = order - 2 - step;
            // The far diagonal's last element is outside the matrix, and may be anything.
            let far = below.get(row + 1, 0).unless(program.index(step).equals(0), 0);
            let rest = x.get(row, column) - above.get(row, 0) * solved.get() - far * further.get();
            further.set(solved.get());
            solved.set(rest / main.get(row, 0));
            x.set(row, column, solved.get());
        });
    });
}
