//! Reading and making the integer constants that folds work on.

use stratir::builtin::{DenseElementsAttr, IntegerAttr, VectorType};
use stratir::num::Int;
use stratir::prelude::*;

use crate::llvm::ZeroAttr;
use stratir::elementwise;

/// The integer that `value`, or each of its elements, is known to be, at the width of its type.
pub(crate) fn int_constant(ir: &FoldContext<'_>, value: Value) -> Option<Int> {
    let (constant, ty) = (ir.constant(value)?, value.ty(ir));
    let width = ty.element_or_self(ir).int_width(ir)?;
    if let Some(integer) = constant.cast::<IntegerAttr>(ir) {
        // The attribute of an `llvm.mlir.constant` may have another width than its result.
        let (bits, is_unsigned) = (integer.value(ir), integer.ty(ir).is_unsigned(ir));
        let extends_zeros = is_unsigned || bits.width() == 1;
        return Some(if extends_zeros { bits.zext_or_trunc(width) } else { bits.sext_or_trunc(width) });
    }
    match constant.cast::<DenseElementsAttr>(ir) {
        Some(dense) if dense.is_splat(ir) && dense.ty(ir) == ty => dense.ints(ir)?.next(),
        _ => constant.is::<ZeroAttr>(ir).then(|| Int::zero(width)),
    }
}

/// The width of an integer `value`, or of its elements.
pub(super) fn width_of(ir: &Ir, value: Value) -> u32 {
    value.ty(ir).element_or_self(ir).int_width(ir).unwrap_or_default()
}

/// Folds `result` to `value`, in each of its elements if it is a vector.
pub(super) fn fold_to_int(ir: &Ir, result: Value, value: Int) -> Option<Folded> {
    Folded::to(elementwise::splat(ir, result.ty(ir), value)?)
}

/// Whether `value` is a constant vector whose attribute has exactly its type.
fn is_dense(ir: &FoldContext<'_>, value: Value) -> bool {
    let dense = ir.constant(value).and_then(|constant| constant.cast::<DenseElementsAttr>(ir));
    dense.is_some_and(|dense| dense.ty(ir) == value.ty(ir))
}

/// Folds an op of one integer operand, if that is constant.
pub(super) fn fold_unary(op: Op, ir: &FoldContext<'_>, compute: impl Fn(&Int) -> Option<Int>) -> Option<Folded> {
    let (input, result) = (op.operand(ir, 0), op.result_at(ir, 0));
    if result.ty(ir).is::<VectorType>(ir) && is_dense(ir, input) {
        return Folded::to(elementwise::unary(ir, input, result.ty(ir), compute)?);
    }
    fold_to_int(ir, result, compute(&int_constant(ir, input)?)?)
}

/// Folds an op of two integer operands, if both are constant.
pub(super) fn fold_binary(op: Op, ir: &FoldContext<'_>, compute: impl Fn(&Int, &Int) -> Option<Int>) -> Option<Folded> {
    let (lhs, rhs, result) = (op.operand(ir, 0), op.operand(ir, 1), op.result_at(ir, 0));
    if result.ty(ir).is::<VectorType>(ir) && is_dense(ir, lhs) && is_dense(ir, rhs) {
        return Folded::to(elementwise::binary(ir, lhs, rhs, result.ty(ir), compute)?);
    }
    fold_to_int(ir, result, compute(&int_constant(ir, lhs)?, &int_constant(ir, rhs)?)?)
}
