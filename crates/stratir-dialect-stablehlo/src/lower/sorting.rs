//! Sorts, by merging runs of doubling length. That is stable, and stays inside its arrays whatever a comparator says.

use super::Lowering;
use super::code::{Term, Terms, types_of};
use crate::node::Node;

/// Whether the first elements, one of each tensor, go before the second.
type Order<'a, 'e> = &'a dyn Fn(&[Term<'e>], &[Term<'e>]) -> Term<'e>;

impl<'e> Lowering<'e> {
    pub(super) fn sort(&self, node: &Node, inputs: &[Term<'e>]) -> Terms<'e> {
        sorted(inputs, node.sorted_dimension().expect("the dimension is verified"), &|firsts, seconds| {
            let pairs: Vec<_> = firsts.iter().zip(seconds).flat_map(|(&first, &second)| [first, second]).collect();
            self.apply(node, 0, &pairs)[0]
        })
    }
}

fn elements_at<'e>(tensors: &[Term<'e>], place: &[Term<'e>]) -> Terms<'e> {
    tensors.iter().map(|tensor| tensor.at(place)).collect()
}

fn with_elements<'e>(tensors: &[Term<'e>], place: &[Term<'e>], elements: Terms<'e>) -> Terms<'e> {
    tensors.iter().zip(elements).map(|(tensor, element)| tensor.with(place, element)).collect()
}

fn sorted<'e>(inputs: &[Term<'e>], axis: usize, order: Order<'_, 'e>) -> Terms<'e> {
    let (code, mut lines) = (inputs[0].code, inputs[0].shape());
    let length = std::mem::replace(&mut lines[axis], 1);
    let passes = i64::from((length as u64).next_power_of_two().ilog2());
    let empties: Vec<_> = types_of(inputs).iter().map(|ty| code.empty(ty)).collect();
    code.sweep(&lines, &empties, &|line, results| {
        let place = |index| [&line[..axis], &[index], &line[axis + 1..]].concat();
        // Each pass merges from one row of these into the other.
        let rows: Vec<_> = inputs.iter().map(|input| code.empty(&input.shaped(&[2, length]))).collect();
        let rows = code.sweep(&[length], &rows, &|at, rows| {
            with_elements(rows, &[code.index(0), at[0]], elements_at(inputs, &place(at[0])))
        });
        let rows = code.sweep(&[passes], &rows, &|pass, rows| merge_runs(rows, pass[0], length, order));
        code.sweep(&[length], results, &|at, results| {
            with_elements(results, &place(at[0]), elements_at(&rows, &[code.index(passes % 2), at[0]]))
        })
    })
}

/// Merges each two runs of `2^pass` elements.
fn merge_runs<'e>(rows: &[Term<'e>], pass: Term<'e>, length: i64, order: Order<'_, 'e>) -> Terms<'e> {
    let code = pass.code;
    let (run, from) = (code.index(1) << pass, pass & 1);
    let (to, pairs) = (from ^ 1, (code.index(length - 1) >> (pass + 1)) + 1);
    code.count([code.index(0), pairs], rows, |pair, rows| {
        let start = pair * run * 2;
        let (middle, end) = ((start + run).min(length), (start + run * 2).min(length));
        let carried = code.count([start, end], &[&[start, middle], rows].concat(), |at, carried| {
            let (left, right, rows) = (carried[0], carried[1], &carried[2..]);
            let [lefts, rights] = [left, right].map(|next| elements_at(rows, &[from, next.min(length - 1)]));
            let takes_right = right.below(end) & (left.at_least(middle) | order(&rights, &lefts));
            let taken = rights.into_iter().zip(lefts).map(|(right, left)| takes_right.select(right, left)).collect();
            let next = vec![takes_right.select(left, left + 1), takes_right.select(right + 1, right)];
            [next, with_elements(rows, &[to, at], taken)].concat()
        });
        carried[2..].to_vec()
    })
}
