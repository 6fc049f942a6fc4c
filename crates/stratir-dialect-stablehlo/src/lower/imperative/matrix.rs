//! The matrices of a [`Program`].

use stratir_dialect_tensor::tensor::FromElementsOp;

use super::program::{At, Program, Variable, Variables};
use crate::lower::code::{Code, Term, Terms, lowered_tensor};
use crate::lower::scalar::Number;
use crate::types::{ArrayType, Element};

/// A view of a variable that is a tensor, or of one variable for each element. A vector is one column.
#[derive(Clone, Copy)]
pub(in crate::lower) struct Matrix<'e> {
    pub(in crate::lower) program: Program<'e>,
    first: Variable<'e>,
    /// The indices that come before its own in the tensor.
    prefix: &'e [Term<'e>],
    /// How many indices of its own the tensor has.
    rank: usize,
    /// Its rows and columns as they are stored.
    stored: [i64; 2],
    pub(in crate::lower) element: Element,
    is_transposed: bool,
    is_conjugated: bool,
    is_reversed: bool,
}

/// Runs `body` on each matrix of a batch, and gives what has become of `outputs`. The tensors start with the batch's
/// dimensions, and `body` gets a matrix for each of `inputs` and then for each of `outputs`.
pub(in crate::lower) fn for_each_matrix<'e>(
    batch: &[i64],
    is_unrolled: bool,
    [inputs, outputs]: [&[Term<'e>]; 2],
    body: &dyn for<'m> Fn(&[Matrix<'m>]),
) -> Terms<'e> {
    let code: Code<'e> = outputs[0].code;
    code.sweep(batch, outputs, &|position, outputs| {
        let variables = Variables::default();
        let program = Program { code, variables: &variables, batch: position, is_unrolled };
        let matrices: Vec<_> = inputs.iter().chain(outputs).map(|&tensor| Matrix::in_batch(program, tensor)).collect();
        body(&matrices);
        let results = matrices[inputs.len()..].iter().zip(outputs);
        results.map(|(matrix, &old)| code.term(matrix.put_into(old).value, old.element)).collect()
    })
}

impl<'e> Matrix<'e> {
    fn new(program: Program<'e>, prefix: &'e [Term<'e>], tensor: Term<'e>) -> Self {
        let own = &tensor.shape()[prefix.len()..];
        let matrix = Self {
            program,
            first: program.variable(tensor),
            prefix,
            rank: own.len(),
            stored: [0, 1].map(|at| own.get(at).copied().unwrap_or(1)),
            element: tensor.element,
            is_transposed: false,
            is_conjugated: false,
            is_reversed: false,
        };
        if program.is_unrolled {
            let filling = Some(tensor.or_its_filling()).filter(|filling| filling.rank() == 0);
            for place in matrix.places() {
                program.variable(filling.unwrap_or_else(|| tensor.at(&matrix.indices(place))));
            }
        }
        matrix
    }

    fn in_batch(program: Program<'e>, tensor: Term<'e>) -> Self {
        Self::new(program, program.batch, tensor)
    }

    /// A matrix of zeros, whose columns each lie in one piece.
    pub(in crate::lower) fn zeros(program: Program<'e>, [rows, columns]: [i64; 2], element: Element) -> Self {
        Self::new(program, &[], program.code.zeros(&ArrayType::new(&[columns, rows], element))).transposed()
    }

    fn places(self) -> impl Iterator<Item = [At<'e>; 2]> {
        let [rows, columns] = self.stored;
        (0..rows * columns).map(move |at| [at / columns, at % columns].map(At::Known))
    }

    fn indices(self, place: [At<'e>; 2]) -> Terms<'e> {
        self.prefix.iter().copied().chain(place[..self.rank].iter().map(|&at| self.program.index(at))).collect()
    }

    /// The tensor that this was taken from, as it is now.
    fn put_into(self, tensor: Term<'e>) -> Term<'e> {
        if !self.program.is_unrolled {
            return self.first.get();
        }
        let elements = self.places().map(|place| (place, self.scalar(place).get()));
        if !self.prefix.is_empty() || self.rank == 0 {
            return elements.fold(tensor, |tensor, (place, element)| tensor.with(&self.indices(place), element));
        }
        let (values, ty): (Vec<_>, _) = (elements.map(|each| each.1.value).collect(), tensor.shaped(&tensor.shape()));
        tensor.derive(|rewriter| *rewriter.create(FromElementsOp::build(values, lowered_tensor(&ty, rewriter))))
    }

    fn scalar(self, place: [At<'e>; 2]) -> Variable<'e> {
        let [At::Known(row), At::Known(column)] = place else { unreachable!("it is unrolled") };
        self.first.later(1 + row * self.stored[1] + column)
    }

    pub(in crate::lower) fn rows(self) -> i64 {
        self.stored[usize::from(self.is_transposed)]
    }

    pub(in crate::lower) fn columns(self) -> i64 {
        self.transposed().rows()
    }

    pub(in crate::lower) fn transposed_if(self, condition: bool) -> Self {
        Self { is_transposed: self.is_transposed != condition, ..self }
    }

    pub(in crate::lower) fn conjugated_if(self, condition: bool) -> Self {
        Self { is_conjugated: self.is_conjugated != condition, ..self }
    }

    pub(in crate::lower) fn adjoint_if(self, condition: bool) -> Self {
        self.transposed_if(condition).conjugated_if(condition)
    }

    /// This with its rows and its columns each in the opposite order, if the condition holds.
    pub(in crate::lower) fn reversed_if(self, condition: bool) -> Self {
        Self { is_reversed: self.is_reversed != condition, ..self }
    }

    pub(in crate::lower) fn transposed(self) -> Self {
        self.transposed_if(true)
    }

    pub(in crate::lower) fn adjoint(self) -> Self {
        self.adjoint_if(true)
    }

    fn place(self, row: At<'e>, column: At<'e>) -> [At<'e>; 2] {
        let place = if self.is_transposed { [column, row] } else { [row, column] };
        [0, 1].map(|at| if self.is_reversed { self.stored[at] - 1 - place[at] } else { place[at] })
    }

    pub(in crate::lower) fn get(self, row: impl Into<At<'e>>, column: impl Into<At<'e>>) -> Term<'e> {
        let place = self.place(row.into(), column.into());
        let element =
            if self.program.is_unrolled { self.scalar(place).get() } else { self.first.get().at(&self.indices(place)) };
        if self.is_conjugated { element.conjugate() } else { element }
    }

    /// The number is converted to the type of the elements.
    pub(in crate::lower) fn set(self, row: impl Into<At<'e>>, column: impl Into<At<'e>>, number: impl Number<'e>) {
        let (place, element) = (self.place(row.into(), column.into()), self.program.code.number(self.element, number));
        let element = element.converted(self.element);
        let element = if self.is_conjugated { element.conjugate() } else { element };
        if self.program.is_unrolled {
            self.scalar(place).set(element);
        } else {
            self.first.set(self.first.get().with(&self.indices(place), element));
        }
    }

    pub(in crate::lower) fn fill(self, element: impl Fn(At<'e>, At<'e>) -> Term<'e>) {
        let program = self.program;
        program.each(0, self.rows(), |row| {
            program.each(0, self.columns(), |column| self.set(row, column, element(row, column)))
        });
    }

    /// Puts ones on the diagonal.
    pub(in crate::lower) fn with_ones(self) -> Self {
        self.program.each(0, self.rows().min(self.columns()), |at| self.set(at, at, 1));
        self
    }

    pub(in crate::lower) fn swap_rows(self, first: At<'e>, second: At<'e>) {
        self.program.each(0, self.columns(), |column| {
            let [upper, lower] = [first, second].map(|row| self.get(row, column));
            self.set(first, column, lower);
            self.set(second, column, upper);
        });
    }

    pub(in crate::lower) fn swap_columns(self, first: At<'e>, second: At<'e>) {
        self.transposed().swap_rows(first, second);
    }

    /// The Euclidean length of a column from a row on. No square overflows or vanishes on the way.
    pub(in crate::lower) fn length(self, first_row: At<'e>, column: At<'e>) -> Term<'e> {
        let (program, zero) = (self.program, self.program.code.number(self.element.part(), 0));
        let largest = program.fold(first_row, self.rows(), zero, |most, row| most.max(self.get(row, column).size()));
        let unit = largest.unless(largest.equals(0), 1);
        let sum =
            program.fold(first_row, self.rows(), zero, |sum, row| sum + self.get(row, column).over(unit).square_size());
        sum.function("sqrt") * unit
    }

    /// Divides it by the size of its largest element, and gives that, or 1 for zeros. It is not finite if any is not.
    pub(in crate::lower) fn normalise(self) -> Term<'e> {
        let (program, zero) = (self.program, self.program.code.number(self.element.part(), 0));
        let in_row =
            |most, row| program.fold(0, self.columns(), most, |most, column| most.max(self.get(row, column).size()));
        let largest = program.fold(0, self.rows(), zero, in_row);
        let unit = largest.unless(largest.equals(0), 1);
        self.fill(|row, column| self.get(row, column).over(unit));
        unit
    }
}

impl Term<'_> {
    /// The sum of the magnitudes of its parts, by which LAPACK chooses pivots.
    pub(in crate::lower) fn size(self) -> Self {
        if self.element.is_complex() { self.real().abs() + self.imaginary().abs() } else { self.abs() }
    }

    pub(in crate::lower) fn square_size(self) -> Self {
        let square = |part: Self| part * part;
        if self.element.is_complex() { square(self.real()) + square(self.imaginary()) } else { square(self) }
    }

    fn by_parts(self, function: impl Fn(Self) -> Self) -> Self {
        if self.element.is_complex() {
            function(self.real()).with_imaginary(function(self.imaginary()))
        } else {
            function(self)
        }
    }

    pub(in crate::lower) fn times(self, real: Self) -> Self {
        self.by_parts(|part| part * real)
    }

    pub(in crate::lower) fn over(self, real: Self) -> Self {
        self.by_parts(|part| part / real)
    }
}
