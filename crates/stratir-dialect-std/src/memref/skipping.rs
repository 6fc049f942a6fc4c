//! Letting an op use a buffer in place of a cast of it.

use stratir::builtin::MemRefType;
use stratir::prelude::*;

use super::CastOp;

/// The ranked memref that `value` is a cast of. A chain of casts folds first, so a cycle of them is not followed.
pub(super) fn uncast(value: Value, ir: &Ir) -> Option<Value> {
    let source = value.defined_by::<CastOp>(ir)?.source(ir);
    (source.ty(ir).is::<MemRefType>(ir) && source.defined_by::<CastOp>(ir).is_none()).then_some(source)
}

/// Makes an operand skip a cast, if `accepts` the type before it.
pub(super) fn skip_cast_if(
    op: impl Into<Op>,
    ir: &Ir,
    operand: usize,
    accepts: impl FnOnce(Type) -> bool,
) -> Option<Folded> {
    let op = op.into();
    let source = uncast(op.operand(ir, operand), ir).filter(|source| accepts(source.ty(ir)))?;
    Folded::in_place(move |rewriter| rewriter.set_operand(op, operand, source))
}

/// Makes an operand skip a cast from a ranked memref.
pub fn skip_cast(op: impl Into<Op>, ir: &Ir, operand: usize) -> Option<Folded> {
    skip_cast_if(op, ir, operand, |_| true)
}
