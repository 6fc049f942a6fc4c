//! The ops that run a region on each element, or on each slice.

use super::Lowering;
use super::arrays::{computed, fixed};
use super::code::{Term, Terms};
use crate::node::Node;

impl<'e> Lowering<'e> {
    pub(super) fn map(&self, node: &Node, operands: &[Term<'e>]) -> Term<'e> {
        let inputs: Vec<_> = operands.iter().map(|operand| operand.each()).collect();
        self.code.gather(&node.results[0], &inputs, |elements| self.apply(node, 0, elements)[0])
    }

    /// `chlo.scan`
    pub(super) fn scan_slices(&self, node: &Node, operands: &[Term<'e>]) -> Terms<'e> {
        let (code, axis) = (self.code, node.dimension("dimension"));
        let (length, carries) = node.scan_sizes();
        let (inputs, inits) = operands.split_at(operands.len() - carries);
        let empties: Vec<_> = node.results[..node.results.len() - carries].iter().map(|ty| code.empty(ty)).collect();
        code.sweep(&[length], &[&empties, inits].concat(), &|step, state| {
            let at = if node.flag("is_reverse") { code.index(length - 1) - step[0] } else { step[0] };
            // The offsets, sizes and strides of this step's slice.
            let window = |whole: Term<'e>| {
                let (mut offsets, mut sizes) = (fixed(&vec![0; whole.rank()]), whole.shape());
                (offsets[axis], sizes[axis]) = (computed(&[at])[0], 1);
                (offsets, sizes, vec![1; whole.rank()])
            };
            let (outputs, carried) = state.split_at(empties.len());
            let slices = inputs.iter().zip(&node.bodies[0].arguments).map(|(&input, ty)| {
                let (offsets, sizes, strides) = window(input);
                input.slice(&offsets, &sizes, &strides).reshaped(&ty.shape)
            });
            let mut next = self.apply(node, 0, &slices.chain(carried.iter().copied()).collect::<Vec<_>>());
            for (slice, &output) in next.iter_mut().zip(outputs) {
                let (offsets, sizes, strides) = window(output);
                *slice = output.with_slice(&offsets, &strides, slice.reshaped(&sizes));
            }
            next
        })
    }
}
