//! `convert-tensor-to-linalg`

use stratir::Mapping;
use stratir::builtin::DYNAMIC;
use stratir::prelude::*;
use stratir_dialect_std::arith::SubIOp;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_tensor::tensor::{self, EmptyOp, InsertSliceOp, PadOp};

use super::payload::{extract_or_else, generate, move_contents};
use super::rewrite_each;
use crate::linalg::FillOp;
use crate::linalg::structured::shape_of;

/// Turns each `tensor.pad` inside `root` into a `linalg.fill` and a `tensor.insert_slice` or, if it does not pad with
/// one value, into a `linalg.generic` that runs its body for the new elements only.
pub fn tensor_to_linalg(rewriter: &mut Rewriter<'_>, root: Op) -> Result<()> {
    rewrite_each(rewriter, root, Op::cast::<PadOp>, |rewriter, op| {
        let padded = convert(rewriter, op);
        rewriter.replace(op, [padded]);
        Ok(())
    })
}

/// The one value that the op pads with, as a value from before the op.
pub(crate) fn uniform_padding(rewriter: &mut Rewriter<'_>, body: Block) -> Option<Value> {
    let end = body.last_op(rewriter)?;
    let value = end.operand(rewriter, 0);
    if !body.ops(rewriter).all(|op| op == end || op.has_trait::<ConstantLike>(rewriter)) {
        return None;
    }
    if value.block(rewriter) != Some(body) {
        return Some(value);
    }
    let constant = value.defining_op(rewriter)?;
    Some(rewriter.clone_op(constant, &mut Mapping::new()).result_at(rewriter, 0))
}

fn convert(rewriter: &mut Rewriter<'_>, op: PadOp) -> Value {
    let (source, [low, high]) = (op.source(rewriter), op.amounts(rewriter));
    let sizes = tensor::sizes(rewriter, source);
    let mut open_sizes = Vec::new();
    for (dimension, size) in shape_of(op.result(rewriter), rewriter).to_vec().into_iter().enumerate() {
        if size == DYNAMIC {
            let total = low[dimension].plus(rewriter, high[dimension]).plus(rewriter, sizes[dimension]);
            open_sizes.push(total.value(rewriter));
        }
    }
    let whole = rewriter.create(EmptyOp::build(open_sizes, op.result(rewriter).ty(rewriter))).result(rewriter);

    let body = op.body(rewriter).entry(rewriter).expect("a pad has a body");
    if let Some(value) = uniform_padding(rewriter, body) {
        let filled = FillOp::create(rewriter, value, whole).result_at(rewriter, 0);
        // An empty slice may start past the end, which the verifier would refuse.
        if sizes.contains(&Mixed::Static(0)) {
            return filled;
        }
        let strides = vec![Mixed::Static(1); sizes.len()];
        return InsertSliceOp::create(rewriter, source, filled, [&low, &sizes, &strides]).result(rewriter);
    }
    generate(rewriter, whole, |rewriter, indices| {
        let mut limits = Vec::new();
        for ((&index, low), size) in indices.iter().zip(low).zip(sizes) {
            let shifted = Mixed::Dynamic(index).combine(rewriter, low, i64::checked_sub, SubIOp::build);
            limits.push((shifted.value(rewriter), size.value(rewriter)));
        }
        let shifted: Vec<_> = limits.iter().map(|limit| limit.0).collect();
        extract_or_else(rewriter, source, &shifted, &limits, |rewriter| {
            for (position, &index) in indices.iter().enumerate() {
                rewriter.replace_all_uses(body.argument(rewriter, position), index);
            }
            move_contents(rewriter, body)[0]
        })
    })
}
