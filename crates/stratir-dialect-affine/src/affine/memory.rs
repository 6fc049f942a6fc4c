//! How folds, alias analysis and `mem2reg` see loads and stores.

use stratir::builtin::{AffineMapAttr, MemRefType};
use stratir::prelude::*;
use stratir_dialect_std::support::skip_cast;

use super::{LoadOp, StoreOp, VectorLoadOp};

impl Fold for LoadOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        skip_cast(self, ir, 0)
    }
}

impl Fold for StoreOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        skip_cast(self, ir, 1)
    }
}

/// Alias analysis compares operands, so it is told only of the accesses whose operands are their indices.
fn indexed(access: Access, ir: &Ir, op: Op, map: AffineMapAttr) -> Option<Access> {
    let (map, end) = (map.value(ir), op.operands(ir).len());
    let positions = map.results().iter().map(|result| super::arithmetic::lone_operand(result, map.dim_count()));
    if !positions.eq((0..map.input_count()).map(Some)) {
        return None;
    }
    let has_layout = access.pointer().ty_as::<MemRefType>(ir).layout(ir).is_some();
    Some(access.with_indices(end - map.input_count()..end).with_overlapping_elements(has_layout))
}

impl PlainAccess for LoadOp {
    fn plain_access(self, ir: &Ir) -> Option<Access> {
        indexed(Access::load(self.memref(ir), self.result(ir)), ir, self.into(), self.map(ir))
    }
}

impl PlainAccess for StoreOp {
    fn plain_access(self, ir: &Ir) -> Option<Access> {
        indexed(Access::store(self.memref(ir), self.value(ir)), ir, self.into(), self.map(ir))
    }
}

impl BorrowsPointers for LoadOp {
    fn pointer_role(self, _: &Ir) -> PointerRole {
        PointerRole::Accesses
    }
}

impl BorrowsPointers for VectorLoadOp {
    fn pointer_role(self, _: &Ir) -> PointerRole {
        PointerRole::Accesses
    }
}

stratir_dialect_std::promotes_its_element!(LoadOp, StoreOp);
