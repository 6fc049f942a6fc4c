//! Giving the mask of a `vector.mask` to an op that has an operand for one.

use stratir::builtin::{DenseElementsAttr, VectorType};
use stratir::num::Int;
use stratir::prelude::*;

use super::sweep::Expander;
use super::transfers::Arrangement;
use super::{check_sizes, value};
use crate::arith;
use crate::vector::{GatherOp, MaskOp, Transfer, TransferReadOp, TransferWriteOp};

/// Takes a transfer or gather out of its `vector.mask`. It keeps its handle.
pub(super) fn move_mask_into(rw: &mut Rewriter<'_>, masking: MaskOp, inner: Op) -> Rewrite {
    let (mask, transfer, gather) = (masking.mask(rw), Transfer::of(rw, inner), inner.cast::<GatherOp>(rw));
    let holds_vectors = |transfer: &Transfer| transfer.base.ty(rw).element_or_self(rw).is::<VectorType>(rw);
    NoMatch::unless(!transfer.as_ref().is_some_and(holds_vectors), "its memref holds vectors")?;
    let own = transfer.as_ref().and_then(|transfer| transfer.mask).or(gather.map(|gather| gather.mask(rw)));
    NoMatch::unless(own.is_none_or(|own| own.ty(rw) == mask.ty(rw)), "only some of its vectors are scalable")?;
    let mut others = masking.passthru(rw);
    if others.is_some() {
        check_sizes(rw, inner)?;
    }

    rw.before(masking);
    let both = own.map_or(mask, |own| value(rw, arith::AndIOp::build(own, mask)));
    let mut lanes = mask;
    if let Some(transfer) = transfer.filter(|_| others.is_some()) {
        lanes = Arrangement::of(rw, &transfer).spread(rw, &mut Expander::new(true), mask);
    }
    if let Some(gather) = gather {
        gather.set_mask(rw, both);
        // The lanes that the `vector.mask` leaves out may hold anything. MLIR makes them zero.
        others = zeros(rw, gather.result(rw).ty(rw));
    } else if let Some(read) = inner.cast::<TransferReadOp>(rw) {
        read.set_mask(rw, Some(both));
    } else {
        inner.expect_cast::<TransferWriteOp>(rw).set_mask(rw, Some(both));
    }
    let Some(others) = others else {
        masking.unwrap(rw);
        return Ok(());
    };
    rw.move_op(inner, InsertPoint::Before(masking.into()));
    let result = value(rw, arith::SelectOp::build(lanes, inner.result_at(rw, 0), others));
    rw.replace(masking, [result]);
    Ok(())
}

fn zeros(rw: &mut Rewriter<'_>, ty: Type) -> Option<Value> {
    let element = ty.element_or_self(rw);
    let has_sign = AnyInteger::accepts(element, rw) && !SignlessInteger::accepts(element, rw);
    let zero = Int::from_u64(element.scalar_width(rw).filter(|_| !has_sign)?, 0);
    let zeros = DenseElementsAttr::from_ints(rw, ty, [zero]).ok()?;
    Some(value(rw, arith::ConstantOp::build(zeros)))
}
