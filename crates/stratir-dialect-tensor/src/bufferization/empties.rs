//! Passes on `tensor.empty`, which come before bufferization.

use stratir::analysis::Dominance;
use stratir::prelude::*;
use stratir_dialect_std::plain_pass;

use super::{AllocTensorOp, MaterializeInDestinationOp, ToTensorOp};
use crate::interfaces::AnyDestinationStyle;
use crate::tensor::{EmptyOp, ExtractSliceOp, Slice, cast_to};

/// The first in the chain of updates that gives `tensor`, and which of its operands is an empty tensor. Each link has no
/// other use, so no two chains meet.
fn first_update(ir: &Ir, mut tensor: Value) -> Option<(Op, usize)> {
    loop {
        let update = tensor.defining_op(ir).filter(|_| tensor.has_one_use(ir))?.interface::<AnyDestinationStyle>(ir)?;
        let operand = update.destinations(ir).nth(tensor.index(ir))?;
        tensor = update.operand(ir, operand);
        if tensor.defined_by::<EmptyOp>(ir).is_some() {
            return Some((update.into(), operand));
        }
    }
}

/// Makes a tensor that is computed in an empty one, and then inserted somewhere, start from that place instead.
/// Bufferization then needs neither a buffer for it nor a copy.
pub fn eliminate_empty_tensors(rewriter: &mut Rewriter<'_>, root: Op) {
    let is_insertion = |op: &Op| {
        op.is::<MaterializeInDestinationOp>(rewriter)
            || Slice::of(rewriter, *op).is_some() && !op.is::<ExtractSliceOp>(rewriter)
    };
    let dominance = Dominance::new();
    for insertion in root.walk(rewriter).filter(is_insertion).collect::<Vec<_>>() {
        let ir: &Ir = rewriter;
        let Some((update, operand)) = first_update(ir, insertion.operand(ir, 0)) else { continue };
        let is_available = |value| dominance.value_dominates(ir, value, update);
        let mut around = insertion.block(ir).into_iter().chain(insertion.parent_op(ir).and_then(|end| end.block(ir)));
        let is_beside = around.any(|block| update.block(ir) == Some(block));
        if !is_beside || !insertion.operands(ir).skip(1).all(is_available) {
            continue;
        }
        let (dest, ty, slice) =
            (insertion.operand(ir, 1), update.operand(ir, operand).ty(ir), Slice::of(ir, insertion));
        let materialization = insertion.cast::<MaterializeInDestinationOp>(ir);
        let is_exclusive = materialization.is_some_and(|op| op.restrict(ir)) && dest.has_one_use(ir);
        rewriter.before(update);
        let place = match slice {
            Some(slice) => rewriter.create(ExtractSliceOp::with_window(dest, slice.window, ty)).result(rewriter),
            None if AnyTensor::accepts(dest.ty(rewriter), rewriter) => cast_to(rewriter, dest, ty),
            None if is_exclusive && dest.ty(rewriter).ranked_shape(rewriter) == ty.ranked_shape(rewriter) => {
                rewriter.create(ToTensorOp::build(dest, ty).restrict(true).writable(true)).result(rewriter)
            }
            None => continue,
        };
        let empty = update.operand(rewriter, operand);
        rewriter.set_operand(update, operand, place);
        if let Some(unused) = empty.defining_op(rewriter).filter(|_| empty.is_unused(rewriter)) {
            rewriter.erase(unused);
        }
    }
}

plain_pass! {
    /// `eliminate-empty-tensors`: see [`eliminate_empty_tensors`].
    EliminateEmptyTensors = "eliminate-empty-tensors", |context| {
        let root = context.op();
        eliminate_empty_tensors(context, root);
        Ok(())
    }
}

plain_pass! {
    /// `empty-tensor-to-alloc-tensor`: turns each `tensor.empty` into a `bufferization.alloc_tensor`.
    EmptyToAllocTensor = "empty-tensor-to-alloc-tensor", |context| {
        for op in context.op().walk_of::<EmptyOp>(context).collect::<Vec<_>>() {
            let builder = AllocTensorOp::build(op.result(context).ty(context)).dynamic_sizes(op.dynamic_sizes(context).to_vec());
            context.replace_with(op, builder);
        }
        Ok(())
    }
}
