//! `top_k`, by a heap of the best elements so far. Most elements of a long row cost one comparison.

use super::code::{Term, Terms};
use super::imperative::{At, Matrix, for_each_matrix};
use crate::node::Node;

/// Elements with their indices. The first is the worst: none is better than those at twice its place, plus 1 or 2.
#[derive(Clone, Copy)]
struct Heap<'e>([Matrix<'e>; 2]);

type Entry<'e> = [Term<'e>; 2];

fn key(element: Term<'_>) -> Term<'_> {
    if element.element.is_float() { element.order_key() } else { element }
}

fn is_worse<'e>(first: Entry<'e>, second: Entry<'e>) -> Term<'e> {
    let [own, other] = [first[0], second[0]].map(key);
    own.below(other) | own.equals(other) & first[1].above(second[1])
}

impl<'e> Heap<'e> {
    fn get(self, place: Term<'e>) -> Entry<'e> {
        self.0.map(|list| list.get(At::Computed(place), 0))
    }

    fn set(self, place: Term<'e>, entry: Entry<'e>) {
        self.0.into_iter().zip(entry).for_each(|(list, part)| list.set(At::Computed(place), 0, part));
    }

    /// Puts an entry at a place, and lets it sink among the first `size`.
    fn sink(self, entry: Entry<'e>, start: Term<'e>, size: Term<'e>) {
        let (program, levels) = (self.0[0].program, self.0[0].rows().ilog2());
        let place = program.variable(start);
        program.each(0, i64::from(levels), |_| {
            let first = place.get() * 2 + 1;
            program.when(first.below(size), || {
                let second = (first + 1).min(size - 1);
                let child = is_worse(self.get(second), self.get(first)).select(second, first);
                let lower = self.get(child);
                program.when(is_worse(lower, entry), || {
                    self.set(place.get(), lower);
                    place.set(child);
                });
            });
        });
        self.set(place.get(), entry);
    }
}

pub(super) fn top_k<'e>(node: &Node, input: Term<'e>) -> Terms<'e> {
    let (shape, count) = (input.shape(), node.number("k"));
    let outputs: Vec<_> = node.results.iter().map(|ty| input.code.empty(ty)).collect();
    for_each_matrix(&shape[..shape.len() - 1], false, [&[input], &outputs], &|lists| {
        let (row, heap, program) = (lists[0], Heap([lists[1], lists[2]]), lists[0].program);
        let entry = |at| [row.get(at, 0), program.code.number(lists[2].element, at)];
        let (root, size) = (program.index(0), program.index(count));
        program.each(0, count, |step| heap.sink(entry(count - 1 - step), program.index(count - 1 - step), size));
        program.each(count, row.rows(), |at| {
            let is_better = key(row.get(at, 0)).above(key(lists[1].get(0, 0)));
            program.when(is_better, || heap.sink(entry(at), root, size));
        });
        // The worst that is left goes to the end.
        program.each(1, count, |step| {
            let end = program.index(count - step);
            let displaced = heap.get(end);
            heap.set(end, heap.get(root));
            heap.sink(displaced, root, end);
        });
    })
}
