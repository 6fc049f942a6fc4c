//! The ops of `vector` that reach into tensors. Each stays as it is, on a buffer.

use std::ops::Range;

use stratir::prelude::*;
use stratir_dialect_std::vector::{GatherOp, MaskOp, ScatterOp, TransferReadOp, TransferWriteOp};

use super::bufferizes;
use crate::bufferization::{Bufferize, Usage};
use crate::interfaces::DestinationStyle;
use crate::tensor::shape_of;

pub(super) fn attach(context: &mut Context) {
    context.attach::<TransferRead>().attach::<TransferWrite>().attach::<Gather>().attach::<Scatter>();
}

bufferizes!(TransferRead(TransferReadOp) {});
bufferizes!(Gather(GatherOp) {});

#[model(op, implements(DestinationStyle))]
struct Scatter(ScatterOp);

impl DestinationStyle for Scatter {
    fn destinations(self, _: &Ir) -> Range<usize> {
        0..1
    }
}

#[model(op, implements(Bufferize, DestinationStyle))]
struct TransferWrite(TransferWriteOp);

impl DestinationStyle for TransferWrite {
    fn destinations(self, _: &Ir) -> Range<usize> {
        1..2
    }
}

impl Bufferize for TransferWrite {
    /// A `vector.mask` holds just one op, so it has no room for a copy.
    fn prepare(self, rewriter: &mut Rewriter<'_>) {
        if let Some(masking) = MaskOp::around(rewriter, self.0).filter(|_| self.0.result(rewriter).is_some()) {
            let mask = masking.mask(rewriter);
            self.0.set_mask(rewriter, Some(mask));
            masking.unwrap(rewriter);
        }
    }

    fn usage(self, ir: &Ir, _: usize) -> Usage {
        let (op, context) = (self.0, FoldContext::new(ir));
        let vector = op.vector(ir).ty_as::<stratir::builtin::VectorType>(ir);
        let covers_all = op.mask(ir).is_none()
            && op.permutation_map(ir).value(ir).is_identity()
            && !vector.is_scalable(ir)
            && vector.shape(ir) == shape_of(op.base(ir), ir)
            && op.indices(ir).all(|index| context.int(index).is_some_and(|index| index.is_zero()));
        if covers_all { Usage::Overwrite } else { Usage::Update }
    }
}
