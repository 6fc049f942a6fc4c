//! Follows a payload's `tensor.extract` through a tensor that only rearranges another, as a rotation of a rotation does.

use stratir::prelude::*;
use stratir_dialect_std::arith::{AddIOp, CmpIOp, SelectOp, SubIOp};
use stratir_dialect_tensor::interfaces::AnyStructured;
use stratir_dialect_tensor::tensor::ExtractOp;

use super::super::{as_tensor_nest, copy_payload, payload_size};
use crate::linalg::IndexOp;
use crate::linalg::structured::reads_operand;

/// The most ops that one lookup is replaced by.
const MAX_OPS: usize = 24;

/// `nest` is an op whose own producers have had their turn.
pub(super) fn shorten_lookups(rewriter: &mut Rewriter<'_>, nest: AnyStructured) {
    for lookup in nest.payload(rewriter).ops_of::<ExtractOp>(rewriter).collect::<Vec<_>>() {
        let Some(producer) = rearrangement(rewriter, lookup.operand(rewriter, 0)).filter(|own| **own != *nest) else {
            continue;
        };
        let indices: Vec<_> = lookup.operands(rewriter).skip(1).collect();
        let element = copy_payload(rewriter.before(lookup), producer, &[], |_, counter| indices[counter]);
        rewriter.replace(lookup, element);
    }
}

/// The op that makes a tensor, if each element is one lookup at indices that are simple to compute from its own.
fn rearrangement(ir: &Ir, tensor: Value) -> Option<AnyStructured> {
    let nest = tensor.defining_op(ir)?.interface::<AnyStructured>(ir).filter(|nest| nest.operands(ir).len() == 1)?;
    let is_simple = |op: Op| {
        let is_arithmetic = op.is::<AddIOp>(ir) || op.is::<SubIOp>(ir) || op.is::<CmpIOp>(ir) || op.is::<SelectOp>(ir);
        is_arithmetic || op.is::<IndexOp>(ir) || op.has_trait::<ConstantLike>(ir)
    };
    let mut ops = nest.payload(ir).ops(ir).rev().skip(1);
    let only_looks_up =
        payload_size(ir, nest, MAX_OPS) <= MAX_OPS && ops.next()?.is::<ExtractOp>(ir) && ops.all(is_simple);
    let nest = as_tensor_nest(ir, *nest).filter(|_| only_looks_up)?;
    (nest.operand_maps(ir)[0].value(ir).is_identity() && !reads_operand(nest, ir, 0)).then_some(nest)
}
