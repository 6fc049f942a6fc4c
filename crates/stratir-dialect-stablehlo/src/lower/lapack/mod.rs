//! The calls of LAPACK that JAX writes, and the two ops that mean the same as some of them.
//!
//! Each routine is written once, as a [program](super::imperative) that gives straight-line code for tiny matrices and loops for
//! any others. Where kernels are allowed, a large real matrix goes to the JIT's.

mod elimination;
mod jacobi;
mod kernels;
mod reflections;
mod routine;
mod schur;

use stratir::Op;

use self::elimination::System;
use self::routine::INTEGER;
pub(super) use self::routine::Routine;
use super::Lowering;
use super::arrays::counters;
use super::code::{Term, Terms};
use super::imperative::{Matrix, for_each_matrix};
use crate::node::Node;
use crate::types::ArrayType;

/// The most multiplications that become straight-line code. More would take longer to compile than they save.
const MOST_UNROLLED_WORK: i64 = 110;
/// How many real multiplications a complex one takes.
const COMPLEX_WORK: i64 = 4;

impl Routine {
    /// The operand that each of the first results starts as. The other results start as zeros.
    fn updated(self) -> &'static [usize] {
        match self {
            Self::Substitution(_) => &[1],
            Self::ApplyReflections { .. } => &[2],
            Self::TridiagonalSystem => &[0, 1, 2, 3],
            Self::ExpandReflections | Self::Eigen { .. } => &[],
            _ => &[0],
        }
    }

    /// About how many multiplications it takes for one matrix, if that follows from the sizes of its first result.
    fn work(self, [rows, columns]: [i64; 2]) -> Option<i64> {
        let (area, depth) = (rows * columns, rows.min(columns));
        Some(match self {
            // Its exchanges of rows count too.
            Self::Lu => area.saturating_mul(depth) / 2,
            Self::Cholesky { .. } => area.saturating_mul(depth) / 4,
            Self::Substitution(system) => area.saturating_mul(if system.is_left { rows } else { columns }) / 2,
            Self::Qr | Self::ExpandReflections => area.saturating_mul(depth).saturating_mul(3) / 2,
            _ => return None,
        })
    }

    fn run<'e>(self, operands: &[Matrix<'e>], results: &[Matrix<'e>]) {
        let (first, info) = (results[0], results[results.len() - 1]);
        match self {
            Self::Lu => elimination::lu(first, results[1], info),
            Self::Cholesky { is_lower } => elimination::cholesky(first.adjoint_if(!is_lower), info),
            Self::Substitution(system) => elimination::substitute(system, operands[0], first),
            Self::TridiagonalSystem => elimination::tridiagonal([first, results[1], results[2]], results[3], info),
            Self::Qr => reflections::qr(first, results[1]),
            Self::PivotedQr => reflections::pivoted_qr(operands[0], first, results[1], results[2]),
            Self::ExpandReflections => reflections::expand(operands[0], operands[1], first),
            Self::ApplyReflections { is_left, is_adjoint } => {
                reflections::multiply(operands[0], operands[1], first, is_left, is_adjoint);
            }
            Self::Hessenberg => reflections::hessenberg(first, Some(results[1]), None),
            Self::Tridiagonalise { is_lower } => {
                let vectors = [1, 2, 3].map(|at| results[at].reversed_if(!is_lower));
                reflections::tridiagonalise(first.reversed_if(!is_lower), vectors);
            }
            Self::SymmetricEigen { is_lower, has_vectors } => {
                jacobi::eigen(first.adjoint_if(!is_lower), results[1], has_vectors.then_some(first), info);
            }
            Self::Singular { has_vectors } => {
                jacobi::singular(first, results[1], has_vectors.then_some([results[2], results[3].adjoint()]), info);
            }
            Self::Eigen { has_vectors } => {
                let (values, vectors) = results.split_at(results.len() - 3);
                schur::eigen(operands[0], values, [0, 1].map(|at| has_vectors[at].then_some(vectors[at])), info);
            }
            Self::ComplexSchur { has_vectors } => {
                schur::schur(first, has_vectors.then_some(results[1]), results[2], info)
            }
        }
    }
}

impl<'e> Lowering<'e> {
    pub(super) fn lapack(&self, near: Op, routine: Routine, operands: &[Term<'e>], types: &[ArrayType]) -> Terms<'e> {
        let (code, updated) = (self.code, routine.updated());
        let first_result =
            |(at, ty)| updated.get(at).map_or_else(|| code.zeros(ty), |&operand: &usize| operands[operand]);
        let results: Vec<_> = types.iter().enumerate().map(first_result).collect();
        let read: Vec<_> = (0..operands.len()).filter(|at| !updated.contains(at)).map(|at| operands[at]).collect();
        // The matrices are the first of the highest rank.
        let main = results.iter().rev().max_by_key(|result| result.rank()).expect("it has results");
        let shape = main.shape();
        if shape.contains(&0) {
            return results;
        }
        let (batch, sizes) = shape.split_last_chunk().expect("it has matrices");
        let is_complex = main.element.is_complex();
        if let Some(threads) = self.kernel_threads.filter(|_| !is_complex && routine.is_worth_a_kernel(*sizes)) {
            return kernels::call(near, routine, threads, batch, [&read, &results]);
        }
        let most_work = if is_complex { MOST_UNROLLED_WORK / COMPLEX_WORK } else { MOST_UNROLLED_WORK };
        let is_unrolled = routine.work(*sizes).is_some_and(|work| work <= most_work);
        for_each_matrix(batch, is_unrolled, [&read, &results], &|matrices| {
            let (operands, results) = matrices.split_at(read.len());
            routine.run(operands, results);
        })
    }

    pub(super) fn triangular_solve(&self, node: &Node, operands: &[Term<'e>]) -> Term<'e> {
        let (ty, operation) = (&node.results[0], node.keyword("transpose_a"));
        let system = System {
            is_left: node.flag("left_side"),
            is_lower: node.flag("lower"),
            has_unit_diagonal: node.flag("unit_diagonal"),
            is_transposed: operation != "NO_TRANSPOSE",
            is_conjugated: operation == "ADJOINT",
        };
        let operands = [0, 1].map(|at| operands[at].converted(ty.element.working()));
        self.lapack(node.op, Routine::Substitution(system), &operands, &[operands[1].shaped(&ty.shape)])[0]
            .converted(ty.element)
    }

    /// The other triangle is zero. As in XLA, all of the result is NaN if the matrix is not positive definite.
    pub(super) fn cholesky(&self, node: &Node, a: Term<'e>) -> Term<'e> {
        let (ty, is_lower) = (&node.results[0], node.flag("lower"));
        let (a, batch) = (a.converted(ty.element.working()), ty.rank() - 2);
        let types = [a.shaped(&ty.shape), ArrayType::new(&ty.shape[..batch], INTEGER)];
        let results = self.lapack(node.op, Routine::Cholesky { is_lower }, &[a], &types);
        self.code.gather(ty, &[results[0].each(), (results[1], counters(0..batch))], |elements| {
            let position = self.code.position(ty.rank());
            let (row, column) = (position[batch], position[batch + 1]);
            let is_outside = if is_lower { row.below(column) } else { row.above(column) };
            elements[0].unless(is_outside, 0).unless(elements[1].differs(0), f64::NAN).converted(ty.element)
        })
    }
}
