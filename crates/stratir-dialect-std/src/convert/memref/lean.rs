//! Finds the descriptors that need not hold what their memrefs' types say. That is most of the ops of a static view.

use stratir::builtin::UnitAttr;
use stratir::prelude::*;

use crate::convert::AnyConvertToLlvm;
use crate::convert::emit::kinds;
use crate::memref::*;

/// A conversion takes an op after its users, so they are looked at before it starts.
const LEAN: &str = "memref.lean";

/// Marks the ops whose results are read only through a [`Descriptor`](super::descriptor::Descriptor).
pub(in crate::convert) fn mark_lean_descriptors(rewriter: &mut Rewriter<'_>, module: Op) {
    let ir: &Ir = rewriter;
    // Another dialect may have its own patterns for these ops.
    if ir.dialects().any(|dialect| dialect.interface::<AnyConvertToLlvm>(ir).is_some()) {
        return;
    }
    let makers = kinds![SubViewOp, ViewOp, ExpandShapeOp, CollapseShapeOp, AllocOp, AllocaOp, GetGlobalOp];
    let readers = kinds![LoadOp, CopyOp, DeallocOp, ExtractStridedMetadataOp, ExtractAlignedPointerAsIndexOp];
    let only_reads = |used: stratir::Use| {
        let (user, vector) = (used.op(), ir.dialect("vector"));
        // The first operand of a store is what it stores.
        let is_store = user.is::<StoreOp>(ir) && used.index() > 0;
        let is_vector_access = user.dialect(ir) == vector && matches!(user.name(ir), "vector.load" | "vector.store");
        is_store || makers.contains(&user.kind(ir)) || readers.contains(&user.kind(ir)) || is_vector_access
    };
    let mut lean = Vec::new();
    module.visit(ir, |op| {
        lean.extend((makers.contains(&op.kind(ir)) && op.result_at(ir, 0).uses(ir).all(only_reads)).then_some(op));
        // Most large modules hold nothing but `llvm`, and are not to pay for this walk.
        if op.is::<crate::llvm::FuncOp>(ir) { stratir::Walk::Skip } else { stratir::Walk::Advance }
    });
    let unit = UnitAttr::new(rewriter);
    for op in lean {
        rewriter.set_attribute(op, LEAN, unit);
    }
}

pub(super) fn is_lean(ir: &Ir, op: Op) -> bool {
    op.attribute(ir, LEAN).is_some()
}
