//! The folds and canonicalization patterns of transfers.

use stratir::builtin::{DYNAMIC, MemRefType};
use stratir::prelude::*;

use super::masks::common_lane;
use super::transfer::{Transfer, flags_attribute, moving_dimensions};
use super::{MaskOp, TransferReadOp, TransferWriteOp, vector_type};
use crate::memref::CastOp;

impl Transfer {
    /// The `in_bounds` flags, with those added that the sizes and constant indices show.
    pub(crate) fn known_in_bounds(&self, ir: &FoldContext<'_>) -> Vec<bool> {
        let (vector, moving) = (vector_type(self.vector, ir), moving_dimensions(self.map.value(ir)));
        let mut flags = self.in_bounds.clone();
        for &(dim, own) in &moving {
            let start = ir.int(self.indices[dim]).and_then(|start| start.to_i64()).filter(|&start| start >= 0);
            let (end, size) =
                (start.and_then(|start| start.checked_add(vector.shape(ir)[own])), self.base_shape(ir)[dim]);
            flags[own] |= size != DYNAMIC && !vector.scalable(ir)[own] && end.is_some_and(|end| end <= size);
        }
        // MLIR marks the repeating dimensions only when all others are within bounds.
        if moving.iter().all(|&(_, own)| flags[own]) {
            flags.fill(true);
        }
        flags
    }

    fn fold_in_bounds(&self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (op, flags) = (self.op, self.known_in_bounds(ir));
        (flags != self.in_bounds).then_some(())?;
        Folded::in_place(move |rewriter| rewriter.set_attribute(op, "in_bounds", flags_attribute(rewriter, flags)))
    }

    fn is_masked(&self, ir: &Ir) -> bool {
        self.mask.is_some() || MaskOp::around(ir, self.op).is_some()
    }

    /// Whether both pair the same lanes with the same indices.
    fn has_box_of(&self, ir: &Ir, other: &Self) -> bool {
        self.indices == other.indices && self.map == other.map && self.vector.ty(ir) == other.vector.ty(ir)
    }
}

impl Fold for TransferReadOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let read = self.parts(ir);
        let write = read.base.defined_by::<TransferWriteOp>(ir).map(|write| write.parts(ir));
        let is_whole = !read.is_masked(ir) && !read.in_bounds.contains(&false);
        match write.filter(|write| is_whole && !write.is_masked(ir) && read.has_box_of(ir, write)) {
            Some(write) => Folded::to(write.vector),
            None => read.fold_in_bounds(ir),
        }
    }
}

impl Fold for TransferWriteOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let write = self.parts(ir);
        let read = write.vector.defined_by::<TransferReadOp>(ir).map(|read| read.parts(ir));
        // The lanes that the read padded are those that the write leaves out.
        let puts_back = |read: Transfer| read.base == write.base && !read.is_masked(ir) && read.has_box_of(ir, &write);
        if self.result(ir).is_some() && MaskOp::around(ir, self).is_none() && read.is_some_and(puts_back) {
            return Folded::to(write.base);
        }
        write.fold_in_bounds(ir)
    }
}

pub(super) fn drop_full_mask<T: OpHandle>(op: T, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let op: Op = op.into();
    let mask = Transfer::of(rewriter, op).and_then(|transfer| transfer.mask).ok_or("it has no mask")?;
    NoMatch::unless(common_lane(rewriter, mask) == Some(true), "a lane may not be set")?;
    match op.cast::<TransferReadOp>(rewriter) {
        Some(read) => read.set_mask(rewriter, None),
        None => op.expect_cast::<TransferWriteOp>(rewriter).set_mask(rewriter, None),
    }
    Ok(())
}

/// The memref before a cast may have more of its sizes in its type.
pub(super) fn skip_memref_cast<T: OpHandle>(op: T, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let op: Op = op.into();
    let position = usize::from(op.is::<TransferWriteOp>(rewriter));
    let cast = op.operand(rewriter, position).defined_by::<CastOp>(rewriter).ok_or("its base is no cast")?;
    let source = cast.operand(rewriter, 0);
    NoMatch::unless(source.ty(rewriter).is::<MemRefType>(rewriter), "the source has no rank")?;
    NoMatch::unless(source.defined_by::<CastOp>(rewriter).is_none(), "the casts may form a cycle")?;
    rewriter.set_operand(op, position, source);
    Ok(())
}

pub(super) fn skip_overwritten_tensor(op: TransferWriteOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let earlier = op.base(ir).defined_by::<TransferWriteOp>(ir).ok_or("nothing was written before")?.parts(ir);
    let write = op.parts(ir);
    NoMatch::unless(!write.is_masked(ir) && write.has_box_of(ir, &earlier), "an earlier lane may stay")?;
    // A tensor with two users would have to be copied.
    NoMatch::unless(write.base.has_one_use(ir) && earlier.base != write.base, "the earlier write stays")?;
    op.set_base(rewriter, earlier.base);
    Ok(())
}
