//! Building and moving the bodies of structured ops.

use stratir::prelude::*;
use stratir_dialect_std::arith::{AndIOp, CmpIOp, CmpIPredicate, ConstantOp};
use stratir_dialect_std::scf::IfOp;
use stratir_dialect_tensor::interfaces::{AnyStructured, Iteration};
use stratir_dialect_tensor::tensor::ExtractOp;

use crate::linalg::structured::{identity_map, shape_of};
use crate::linalg::{GenericOp, IndexOp};

/// Moves all of a block but its terminator to the insertion point, and gives the terminator's operands.
pub(super) fn move_contents(rewriter: &mut Rewriter<'_>, block: Block) -> Vec<Value> {
    let point = rewriter.insertion_point().expect("there is a place to move to");
    let mut ops: Vec<_> = block.ops(rewriter).collect();
    let terminator = ops.pop();
    for op in ops {
        rewriter.move_op(op, point);
    }
    terminator.map(|end| end.operands(rewriter).to_vec()).unwrap_or_default()
}

/// Moves the op's payload to the insertion point, and gives the new element of each destination. `element` gives the
/// element of each operand that the payload uses.
pub(super) fn move_payload(
    rewriter: &mut Rewriter<'_>,
    op: AnyStructured,
    mut element: impl FnMut(&mut Rewriter<'_>, usize) -> Value,
) -> Vec<Value> {
    for operand in 0..op.operands(rewriter).len() {
        if let Some(argument) = op.payload_argument(rewriter, operand).filter(|argument| !argument.is_unused(rewriter))
        {
            let value = element(rewriter, operand);
            rewriter.replace_all_uses(argument, value);
        }
    }
    move_contents(rewriter, op.payload(rewriter))
}

/// Creates an op that computes each element of the tensor `destination` from its indices, and gives its result.
pub(super) fn generate(
    rewriter: &mut Rewriter<'_>,
    destination: Value,
    element: impl FnOnce(&mut Rewriter<'_>, Vec<Value>) -> Value,
) -> Value {
    let rank = shape_of(destination, rewriter).len();
    let destinations = [(destination, identity_map(rewriter, rank))];
    let op = GenericOp::create(rewriter, &[], &destinations, &vec![Iteration::Parallel; rank], |rewriter, _| {
        let indices = (0..rank as u64).map(|dim| rewriter.create(IndexOp::build(dim)).result(rewriter)).collect();
        [element(rewriter, indices)]
    });
    op.result_at(rewriter, 0)
}

/// The element of `tensor` at `indices` if each index of `limits` is in range, from 0 up to its size. Otherwise what
/// `outside` computes.
pub(super) fn extract_or_else(
    rewriter: &mut Rewriter<'_>,
    tensor: Value,
    indices: &[Value],
    limits: &[(Value, Value)],
    outside: impl FnOnce(&mut Rewriter<'_>) -> Value,
) -> Value {
    let mut is_inside = rewriter.create(ConstantOp::bool(rewriter, true)).result(rewriter);
    for &(index, size) in limits {
        // A negative index is a great unsigned one.
        let is_in_range = rewriter.create(CmpIOp::build(CmpIPredicate::Ult, index, size)).result(rewriter);
        is_inside = rewriter.create_or_fold(AndIOp::build(is_in_range, is_inside))[0];
    }
    let inside = |rewriter: &mut Rewriter<'_>| [extract(rewriter, tensor, indices)];
    IfOp::create(rewriter, is_inside, inside, |rewriter| [outside(rewriter)]).result_at(rewriter, 0)
}

pub(super) fn extract(rewriter: &mut Rewriter<'_>, tensor: Value, indices: &[Value]) -> Value {
    rewriter.create(ExtractOp::build(tensor, indices.iter().copied())).result(rewriter)
}
