//! The folds: an op that changes nothing is its operand, and one that only moves a splat is a splat.

use stratir::builtin::DenseElementsAttr;
use stratir::prelude::*;

use crate::types::ArrayType;
use crate::{BroadcastInDimOp, ConstantOp, ConvertOp, ReshapeOp, ReverseOp, SliceOp, TransposeOp};

impl Fold for ConstantOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(Attribute::from(self.value(ir)))
    }
}

impl Fold for ConvertOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let input = self.input(ir);
        if input.ty(ir) == self.result(ir).ty(ir) { Folded::to(input) } else { None }
    }
}

/// Folds an op that moves elements. `keeps_order` says that it does nothing if it keeps the type too.
fn fold_movement(op: Op, ir: &FoldContext<'_>, keeps_order: bool) -> Option<Folded> {
    let (input, ty) = (op.operand(ir, 0), op.result_at(ir, 0).ty(ir));
    // Other types have not been checked.
    ArrayType::of(input.ty(ir), ir).and(ArrayType::of(ty, ir)).ok()?;
    if keeps_order && input.ty(ir) == ty {
        return Folded::to(input);
    }
    let splat = ir.constant(input)?.cast::<DenseElementsAttr>(ir).filter(|dense| dense.is_splat(ir))?;
    Folded::to(DenseElementsAttr::splat(ir, ty, splat.element(ir, 0)?).ok()?)
}

macro_rules! movements {
    ($($name:ident: $keeps_order:expr;)*) => {$(
        impl Fold for $name {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                let keeps_order: fn(Self, &Ir) -> bool = $keeps_order;
                fold_movement(*self, ir, keeps_order(self, ir))
            }
        }
    )*};
}

movements! {
    ReshapeOp: |_, _| true;
    SliceOp: |_, _| true;
    BroadcastInDimOp: |op, ir| op.broadcast_dimensions(ir).is_sorted();
    TransposeOp: |op, ir| op.permutation(ir).is_sorted();
    ReverseOp: |op, ir| op.dimensions(ir).is_empty();
}
