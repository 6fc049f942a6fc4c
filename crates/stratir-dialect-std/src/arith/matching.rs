//! What the folds and patterns share.

use stratir::num::Int;
use stratir::prelude::*;

use super::index_width::compute_on_target;
use super::{ConstantOp, XOrIOp};
use crate::ub::PoisonAttr;
use stratir::elementwise::{self, Number};

/// The poison constant, if one of `values` is that.
pub(super) fn poison_among(ir: &FoldContext<'_>, values: impl IntoIterator<Item = Value>) -> Option<Attribute> {
    values.into_iter().filter_map(|value| ir.constant(value)).find(|constant| constant.is::<PoisonAttr>(ir))
}

/// Folds an op of one operand that is poison or a constant.
pub(super) fn fold_unary<A: Number, R: Number>(
    op: impl Into<Op>,
    ir: &FoldContext<'_>,
    compute: impl Fn(&A) -> Option<R>,
) -> Option<Folded> {
    let op = op.into();
    let (operand, ty) = (op.operand(ir, 0), op.result_at(ir, 0).ty(ir));
    Folded::to(elementwise::unary(ir, operand, ty, compute).or_else(|| poison_among(ir, [operand]))?)
}

/// Folds an op of two operands that are both constants, or of which one is poison.
pub(super) fn fold_binary<A: Number, R: Number>(
    op: impl Into<Op>,
    ir: &FoldContext<'_>,
    compute: impl Fn(&A, &A) -> Option<R>,
) -> Option<Folded> {
    let op = op.into();
    let (lhs, rhs, ty) = (op.operand(ir, 0), op.operand(ir, 1), op.result_at(ir, 0).ty(ir));
    Folded::to(poison_among(ir, [lhs, rhs]).or_else(|| elementwise::binary(ir, lhs, rhs, ty, compute))?)
}

/// As [`fold_binary`], for integers that may be of type `index`.
pub(super) fn fold_integers(
    op: Op,
    ir: &FoldContext<'_>,
    compute: impl Fn(&Int, &Int) -> Option<Int>,
) -> Option<Folded> {
    let ty = op.result_at(ir, 0).ty(ir);
    fold_binary(op, ir, |a, b| compute_on_target(op, ir, [a, b], ty, &compute))
}

/// Whether `found` can stand for the result of `op`. Tensors may differ in which of their sizes are known.
pub(super) fn has_result_type(found: FoldResult, op: Op, ir: &Ir) -> bool {
    let ty = match found {
        FoldResult::Value(value) => Some(value.ty(ir)),
        FoldResult::Constant(constant) => constant.ty(ir),
    };
    ty == Some(op.result_at(ir, 0).ty(ir))
}

/// The width of `ty`, or of its elements.
pub(super) fn element_width(ty: Type, context: &Context) -> Option<u32> {
    ty.element_or_self(context).scalar_width(context)
}

/// The constant of the integer type `ty` in which every element is `value`.
pub(super) fn splat_int(context: &Context, ty: Type, value: i64) -> Option<Attribute> {
    elementwise::splat(context, ty, Int::from_i64(element_width(ty, context)?, value))
}

/// The integer that `value`, or each of its elements, is.
pub(super) fn int_of(value: Value, ir: &Ir) -> Option<Int> {
    FoldContext::new(ir).int(value)
}

/// Creates a constant of type `ty` in which every element is `value`.
pub(super) fn create_splat(rewriter: &mut Rewriter<'_>, ty: Type, value: Int) -> Result<Value, NoMatch> {
    let constant = elementwise::splat(rewriter, ty, value).ok_or("the shape is not known")?;
    Ok(rewriter.create(ConstantOp::build(constant)).result(rewriter))
}

/// The two operands of `op`, if they have the type of its result and are not that result. Tensors may differ in
/// which sizes are known, and unreachable code may use itself.
pub(super) fn plain_operands(op: impl Into<Op>, ir: &Ir) -> Option<(Value, Value)> {
    let op = op.into();
    let (lhs, rhs, result) = (op.operand(ir, 0), op.operand(ir, 1), op.result_at(ir, 0));
    [lhs, rhs].into_iter().all(|operand| operand != result && operand.ty(ir) == result.ty(ir)).then_some((lhs, rhs))
}

/// The operands of the binary op `T` that defines `value`.
pub(super) fn operands_of<T: OpHandle>(value: Value, ir: &Ir) -> Option<(Value, Value)> {
    plain_operands(value.defined_by::<T>(ir)?, ir)
}

/// The operand of the unary op `T` that defines `value`.
pub(super) fn input_of<T: OpHandle>(value: Value, ir: &Ir) -> Option<Value> {
    let op: Op = value.defined_by::<T>(ir)?.into();
    Some(op.operand(ir, 0)).filter(|&input| input != value)
}

/// The inputs of the two `T`s that define `lhs` and `rhs`, if they have one type.
pub(super) fn inputs_of<T: OpHandle>(lhs: Value, rhs: Value, ir: &Ir) -> Option<(Value, Value)> {
    Some((input_of::<T>(lhs, ir)?, input_of::<T>(rhs, ir)?)).filter(|(lhs, rhs)| lhs.ty(ir) == rhs.ty(ir))
}

/// The `x` for which `value` is `x` with every bit flipped.
pub(super) fn complement_of(value: Value, ir: &Ir) -> Option<Value> {
    let (input, mask) = operands_of::<XOrIOp>(value, ir)?;
    int_of(mask, ir)?.is_all_ones().then_some(input)
}

/// The member of a pair that is not `known`, if the other is.
pub(super) fn other_than(known: Value, (first, second): (Value, Value)) -> Option<Value> {
    if second == known { Some(first) } else { (first == known).then_some(second) }
}
