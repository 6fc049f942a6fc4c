//! Gather and scatter.

use stratir::affine::AffineExpr;

use super::Lowering;
use super::arrays::{computed, counters};
use super::code::{Term, Terms};
use crate::node::{Indexing, Node};
use crate::types::{Element, other_dimensions, pick};

/// An integer of any type as an index from 0 to `most`.
pub(super) fn clamped_start(start: Term<'_>, most: i64) -> Term<'_> {
    let inside = match start.element {
        Element::Unsigned(_) => start.converted(Element::Unsigned(64)).min(most),
        _ => start.converted(Element::Signed(64)).max(0).min(most),
    };
    inside.converted(Element::Index)
}

/// Where in the indices the number `part` of one index is. `batch` has the other coordinates.
fn place_of<T: Clone>(indexing: &Indexing, indices_rank: usize, batch: &[T], part: T) -> Vec<T> {
    let mut place = batch.to_vec();
    if indexing.vector < indices_rank {
        place.insert(indexing.vector, part);
    }
    place
}

/// The place in the operand of one element of a window.
fn operand_place<'e>(indexing: &Indexing, zero: Term<'e>, [starts, batch, window]: [&[Term<'e>]; 3]) -> Terms<'e> {
    let mut place: Vec<Option<Term<'e>>> =
        vec![None; indexing.kept.len() + indexing.dropped.len() + indexing.operand_batch.len()];
    let paired = indexing.indices_batch.iter().map(|&at| &batch[at - usize::from(at > indexing.vector)]);
    let parts = indexing.starts.iter().zip(starts).chain(indexing.operand_batch.iter().zip(paired));
    for (&at, &part) in parts.chain(indexing.kept.iter().zip(window)) {
        place[at] = Some(place[at].map_or(part, |sum| sum + part));
    }
    place.into_iter().map(|index| index.unwrap_or(zero)).collect()
}

pub(super) fn gather<'e>(node: &Node, operand: Term<'e>, indices: Term<'e>) -> Term<'e> {
    let (code, ty, indexing, shape) = (operand.code, &node.results[0], node.indexing(), operand.shape());
    if shape.contains(&0) {
        return code.zeros(ty);
    }
    let batch = other_dimensions(ty.rank(), &[&indexing.window]);
    let part = |at: usize| {
        (
            indices,
            place_of(&indexing, indices.rank(), &counters(batch.iter().copied()), AffineExpr::constant(at as i64)),
        )
    };
    let parts: Vec<_> = (0..indexing.starts.len()).map(part).collect();
    code.gather(ty, &parts, |parts| {
        // One element is read even along a collapsed dimension whose slice size is 0.
        let start =
            |(&part, &at): (&Term<'e>, &usize)| clamped_start(part, shape[at] - node.list("slice_sizes")[at].max(1));
        let starts: Vec<_> = parts.iter().zip(&indexing.starts).map(start).collect();
        let position = code.position(ty.rank());
        let parts = [&starts[..], &pick(&position, &batch), &pick(&position, &indexing.window)];
        operand.at(&operand_place(&indexing, code.index(0), parts))
    })
}

impl<'e> Lowering<'e> {
    pub(super) fn scatter(&self, node: &Node, operands: &[Term<'e>]) -> Terms<'e> {
        let (code, indexing, count) = (self.code, node.indexing(), node.results.len());
        let (indices, updates) = (operands[count], &operands[count + 1..]);
        let inputs: Vec<_> =
            operands.iter().zip(&node.results).map(|(input, ty)| input.converted(ty.element)).collect();
        let (shape, all_windows) = (&node.results[0].shape, updates[0].shape());
        if all_windows.contains(&0) {
            return inputs;
        }
        let batch = other_dimensions(all_windows.len(), &[&indexing.window]);
        let window_shape = pick(&all_windows, &indexing.window);
        let is_one_slice = count == 1 && batch.iter().all(|&at| all_windows[at] == 1) && !window_shape.is_empty();
        code.sweep(&pick(&all_windows, &batch), &inputs, &|which, tensors| {
            let (mut starts, mut is_inside) = (Vec::new(), code.number(Element::Bool, 1));
            for (part, &at) in indexing.starts.iter().enumerate() {
                let size = indexing.kept.iter().position(|&kept| kept == at).map_or(1, |kept| window_shape[kept]);
                let place = place_of(&indexing, indices.rank(), which, code.index(part as i64));
                // A negative start becomes one that is too large.
                let start = indices.at(&place).converted(Element::Unsigned(64));
                is_inside = is_inside & start.at_most(shape[at] - size);
                starts.push(start.converted(Element::Index));
            }
            if is_one_slice {
                let zeros = vec![code.index(0); window_shape.len()];
                let corner = operand_place(&indexing, code.index(0), [&starts, which, &zeros]);
                return code
                    .update_if(is_inside, tensors, || vec![self.update_slice(node, tensors[0], &corner, updates[0])]);
            }
            let update = |window: &[Term<'e>], tensors: &[Term<'e>]| {
                let target = operand_place(&indexing, code.index(0), [&starts, which, window]);
                let mut source = which.to_vec();
                indexing.window.iter().zip(window).for_each(|(&at, &index)| source.insert(at, index));
                let old = tensors.iter().map(|tensor| tensor.at(&target));
                let new =
                    updates.iter().zip(tensors).map(|(update, tensor)| update.at(&source).converted(tensor.element));
                let combined = self.apply(node, 0, &old.chain(new).collect::<Vec<_>>());
                tensors.iter().zip(combined).map(|(tensor, element)| tensor.with(&target, element)).collect()
            };
            code.update_if(is_inside, tensors, || code.sweep(&window_shape, tensors, &update))
        })
    }

    /// A scatter of one window, as an op on whole tensors, which can be fused or taken apart.
    fn update_slice(&self, node: &Node, tensor: Term<'e>, corner: &[Term<'e>], update: Term<'e>) -> Term<'e> {
        let (indexing, ones, corner) = (node.indexing(), vec![1; corner.len()], computed(corner));
        let mut sizes = ones.clone();
        indexing.kept.iter().zip(&indexing.window).for_each(|(&at, &window)| sizes[at] = update.shape()[window]);
        let (old, new) = (tensor.slice(&corner, &sizes, &ones), update.converted(tensor.element).reshaped(&sizes));
        let combined =
            self.code.gather(&old.shaped(&sizes), &[old.each(), new.each()], |pair| self.apply(node, 0, pair)[0]);
        tensor.with_slice(&corner, &ones, combined)
    }
}
