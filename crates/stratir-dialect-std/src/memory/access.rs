//! Reading and writing through pointers.

use stratir::prelude::*;

use super::types::is_sized;
use super::{PointerType, pointer_type};

fn pointee_of(ty: Type, context: &Context) -> Option<Type> {
    Some(ty.cast::<PointerType>(context)?.pointee(context))
}

fn check_sized(op: Op, ir: &Ir, pointer: Value) -> Result<()> {
    if is_sized(pointer_type(pointer, ir).pointee(ir), ir) {
        return Ok(());
    }
    Err(op.error(ir, "cannot take an array of `?` elements as a whole"))
}

/// Reads a value. It is undefined behaviour if the pointer is poison or its variable has ended, or if another thread
/// may write there at the same time.
#[op(
    "memory.load",
    implements(Verify, MemoryEffects, PromotableAccess, DestructurableAccess),
    format = "$pointer attr-dict `:` qualified(type($pointer))"
)]
pub struct LoadOp {
    /// Where to read.
    pointer: Operand<PointerType>,
    /// What is there.
    #[type_from(pointer, pointee_of)]
    result: OpResult,
}

impl Verify for LoadOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_sized(self.into(), ir, self.pointer(ir))
    }
}

impl MemoryEffects for LoadOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Read, self.pointer(ir));
    }
}

/// Writes a value. It is undefined behaviour if the pointer is poison or its variable has ended, or if another thread
/// may read or write there at the same time.
#[op(
    "memory.store",
    implements(Verify, MemoryEffects, PromotableAccess, DestructurableAccess),
    format = "$value `,` $pointer attr-dict `:` qualified(type($pointer))"
)]
pub struct StoreOp {
    /// What to write.
    #[type_from(pointer, pointee_of)]
    value: Operand,
    /// Where to write it.
    pointer: Operand<PointerType>,
}

impl Verify for StoreOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_sized(self.into(), ir, self.pointer(ir))
    }
}

impl MemoryEffects for StoreOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Write, self.pointer(ir));
    }
}

/// A [`LoadOp`] and then a [`StoreOp`] of the same type, in any two spaces. The two places may be the same, but it is
/// undefined behaviour if they overlap only in part, as two globals can.
#[op(
    "memory.copy",
    implements(Verify, MemoryEffects, PromotableAccess, DestructurableAccess),
    patterns(erase_copy_to_itself),
    format = "$source `to` $target attr-dict `:` qualified(type($source)) `,` qualified(type($target))"
)]
pub struct CopyOp {
    /// Where to read.
    source: Operand<PointerType>,
    /// Where to write.
    target: Operand<PointerType>,
}

impl Verify for CopyOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if pointee_of(self.source(ir).ty(ir), ir) != pointee_of(self.target(ir).ty(ir), ir) {
            return Err(self.error(ir, "needs pointers to the same type"));
        }
        check_sized(self.into(), ir, self.source(ir))
    }
}

impl MemoryEffects for CopyOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Read, self.source(ir));
        effects.add(EffectKind::Write, self.target(ir));
    }
}

fn erase_copy_to_itself(op: CopyOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    NoMatch::unless(op.source(rewriter) == op.target(rewriter), "the places may differ")?;
    rewriter.erase(op);
    Ok(())
}
