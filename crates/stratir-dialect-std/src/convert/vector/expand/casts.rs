//! `vector.type_cast` from a memref of scalars.
//!
//! LLVM pads and aligns a vector in memory, so it may not lie as the scalars do. An access through the cast is therefore
//! made an access of the scalars, which is right for any shape and address.

use stratir::analysis::DataLayout;
use stratir::builtin::{IntegerAttr, IntegerType, VectorType};
use stratir::prelude::*;

use super::shape_of;
use crate::memref::{self, Mixed};
use crate::vector::{self, TypeCastOp};

pub(super) fn look_through(rw: &mut Rewriter<'_>, op: TypeCastOp) {
    let (source, view) = (op.memref(rw), op.result(rw));
    let ty = view.ty(rw).element_or_self(rw);
    if source.ty(rw).element_or_self(rw).is::<VectorType>(rw) || !vector::FixedVector::accepts(ty, rw) {
        return;
    }
    for user in view.users(rw).collect::<Vec<_>>() {
        if user.is_live(rw) {
            access_scalars(rw.before(user), user, view, source);
        }
    }
    if view.users(rw).next().is_none() {
        return rw.erase(op);
    }
    // The other users take the buffer to be aligned as its vectors are.
    let alignment = DataLayout::of(rw, op).preferred_alignment(rw, ty).map(|alignment| alignment as i64);
    let allocation = source.defining_op(rw).filter(|op| op.is::<memref::AllocOp>(rw) || op.is::<memref::AllocaOp>(rw));
    if let Some(allocation) = allocation {
        let asked =
            allocation.attribute(rw, "alignment").and_then(|asked| asked.cast::<IntegerAttr>(rw)?.value(rw).to_i64());
        if let Some(alignment) = alignment.max(asked) {
            let alignment = IntegerAttr::from_i64(rw, IntegerType::signless(rw, 64), alignment);
            rw.set_attribute(allocation, "alignment", alignment);
        }
    }
}

/// Replaces `user` if it loads or stores an element of `view`.
fn access_scalars(rw: &mut Rewriter<'_>, user: Op, view: Value, source: Value) {
    let is_load = user.is::<memref::LoadOp>(rw) || user.is::<vector::LoadOp>(rw);
    let is_store = user.is::<memref::StoreOp>(rw) || user.is::<vector::StoreOp>(rw);
    let base = usize::from(is_store);
    if !(is_load || is_store) || user.operand(rw, base) != view {
        return;
    }
    let mut indices: Vec<_> = user.operands(rw).skip(base + 1).collect();
    indices.resize_with(shape_of(rw, source).len(), || Mixed::Static(0).value(rw));
    if is_store {
        rw.replace_with(user, vector::StoreOp::build(user.operand(rw, 0), source, indices));
    } else {
        rw.replace_with(user, vector::LoadOp::build(source, indices, user.result_at(rw, 0).ty(rw)));
    }
}
