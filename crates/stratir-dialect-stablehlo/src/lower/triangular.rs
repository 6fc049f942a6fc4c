//! Substitution, and Cholesky's factorisation.

use super::code::{Term, Terms};
use crate::node::Node;

/// The place of an element in one matrix of a batch, or in its transposition.
fn place<'e>(batch: &[Term<'e>], row: Term<'e>, column: Term<'e>, is_transposed: bool) -> Terms<'e> {
    [batch, &if is_transposed { [column, row] } else { [row, column] }].concat()
}

/// `first`, less the term for each index between the bounds.
fn less_terms<'e>(first: Term<'e>, bounds: [Term<'e>; 2], term: impl FnOnce(Term<'e>) -> Term<'e>) -> Term<'e> {
    first.code.count(bounds, &[first], |at, rest| vec![rest[0] - term(at)])[0]
}

pub(super) fn solve<'e>(node: &Node, a: Term<'e>, b: Term<'e>) -> Term<'e> {
    let (code, ty) = (a.code, &node.results[0]);
    let [a, b] = [a, b].map(|matrices| matrices.converted(ty.element.working()));
    // `x a = b` is solved as the transposed equation.
    let (is_right, transposition) = (!node.flag("left_side"), node.keyword("transpose_a"));
    let is_transposed = is_right != (transposition != "NO_TRANSPOSE");
    let is_forward = node.flag("lower") != is_transposed;
    let (mut loops, rank) = (ty.shape.clone(), ty.rank());
    if !is_right {
        loops.swap(rank - 2, rank - 1);
    }
    let order = loops[rank - 1];
    let solved = code.sweep(&loops, &[b], &|position, x| {
        let (batch, column, step) = (&position[..rank - 2], position[rank - 2], position[rank - 1]);
        let row = if is_forward { step } else { code.index(order - 1) - step };
        let known = if is_forward { [code.index(0), row] } else { [row + 1, code.index(order)] };
        let coefficient = |at| {
            let element = a.at(&place(batch, row, at, is_transposed));
            if transposition == "ADJOINT" { element.conjugate() } else { element }
        };
        let unknown = |at| place(batch, at, column, is_right);
        let rest = less_terms(x[0].at(&unknown(row)), known, |at| coefficient(at) * x[0].at(&unknown(at)));
        vec![x[0].with(&unknown(row), if node.flag("unit_diagonal") { rest } else { rest / coefficient(row) })]
    });
    solved[0].converted(ty.element)
}

/// The other triangle of the result is zero. From the first pivot that is not positive, the factor is NaN.
pub(super) fn cholesky<'e>(node: &Node, a: Term<'e>) -> Term<'e> {
    let (code, ty, is_upper) = (a.code, &node.results[0], !node.flag("lower"));
    let (a, rank) = (a.converted(ty.element.working()), ty.rank());
    let factored = code.sweep(&ty.shape[..rank - 1], &[code.zeros(&a.shaped(&ty.shape))], &|position, factor| {
        let (batch, row) = (&position[..rank - 2], position[rank - 2]);
        code.count([code.index(0), row + 1], factor, |column, factor| {
            let known = |row, column| factor[0].at(&place(batch, row, column, is_upper));
            let target = place(batch, row, column, is_upper);
            let rest =
                less_terms(a.at(&target), [code.index(0), column], |at| known(row, at) * known(column, at).conjugate());
            let pivot = rest.real().above(0).select(rest.real().function("sqrt"), f64::NAN).converted(a.element);
            vec![factor[0].with(&target, row.equals(column).select(pivot, rest / known(column, column)))]
        })
    });
    factored[0].converted(ty.element)
}
