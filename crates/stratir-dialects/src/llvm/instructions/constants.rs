//! Reading and making the integer constants that folds work on.

use stratir::builtin::{DenseElementsAttr, IntegerAttr};
use stratir::num::Int;
use stratir::prelude::*;

use crate::llvm::ZeroAttr;

/// The integer that `value`, or each of its elements, is known to be, at the width of its type.
pub(super) fn int_constant(ir: &FoldContext<'_>, value: Value) -> Option<Int> {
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
    let ty = result.ty(ir);
    match ty.is_vector_or_tensor(ir) {
        true => Folded::to(DenseElementsAttr::from_ints(ir, ty, [value]).ok()?),
        false => Folded::to(IntegerAttr::new(ir, ty, value)),
    }
}
