//! Constants of type `index` have 64 bits, of which a narrower target keeps the low ones.

use stratir::analysis::DataLayout;
use stratir::num::Int;
use stratir::prelude::*;

use super::matching::element_width;

/// The bits that `ty`, or each of its elements, has on the target of `op`.
pub(super) fn width_on_target(op: Op, ty: Type, ir: &Ir) -> Option<u32> {
    let element = ty.element_or_self(ir);
    if Index::accepts(element, ir) { Some(DataLayout::index_width_at(ir, op)) } else { element_width(ty, ir) }
}

/// Constants for the operands of `op`, as its target holds them.
pub(super) fn on_target<const N: usize>(op: Op, ir: &Ir, constants: [&Int; N]) -> [Int; N] {
    let width = width_on_target(op, op.operand(ir, 0).ty(ir), ir);
    constants.map(|constant| constant.sext_or_trunc(width.unwrap_or(constant.width())))
}

/// Computes on the target of `op`, and gives the result as a constant for `result_type`.
pub(super) fn compute_on_target(
    op: Op,
    ir: &Ir,
    operands: [&Int; 2],
    result_type: Type,
    compute: impl Fn(&Int, &Int) -> Option<Int>,
) -> Option<Int> {
    let [lhs, rhs] = on_target(op, ir, operands);
    Some(compute(&lhs, &rhs)?.sext_or_trunc(element_width(result_type, ir)?))
}
