//! The integers that the ops of this dialect can give. The range of a vector covers all its elements.

use stratir::analysis::{IntRange, RangeContext};
use stratir::builtin::VectorType;
use stratir::prelude::*;

use super::{BroadcastOp, ExtractOp, FromElementsOp, InsertOp, ShapeCastOp, ShuffleOp, StepOp, ToElementsOp};
use super::{DeinterleaveOp, ExtractStridedSliceOp, InsertStridedSliceOp, InterleaveOp, TransposeOp};

pub(super) fn attach(context: &mut Context) {
    context.attach::<Moving<BroadcastOp>>().attach::<Moving<ShapeCastOp>>().attach::<Moving<ShuffleOp>>();
    context.attach::<Moving<FromElementsOp>>().attach::<Moving<ToElementsOp>>();
    context.attach::<Moving<TransposeOp>>().attach::<Moving<InterleaveOp>>().attach::<Moving<DeinterleaveOp>>();
    context.attach::<Moving<ExtractStridedSliceOp>>().attach::<Moving<InsertStridedSliceOp>>();
    context.attach::<Extraction>().attach::<Insertion>().attach::<Steps>();
}

fn covering(ir: &RangeContext<'_>, mut sources: impl Iterator<Item = Value>) -> Option<IntRange> {
    let first = ir.range(sources.next()?)?;
    sources.try_fold(first, |all, source| Some(all.union(&ir.range(source)?)))
}

/// An op that only moves the elements of its operands.
#[model(op, implements(InferIntRange))]
struct Moving<T: OpHandle>(T);

impl<T: OpHandle> InferIntRange for Moving<T> {
    fn infer_range(self, ir: &RangeContext<'_>, _: Value) -> Option<IntRange> {
        let op: Op = self.0.into();
        covering(ir, op.operands(ir))
    }
}

#[model(op, implements(InferIntRange))]
struct Extraction(ExtractOp);

impl InferIntRange for Extraction {
    fn infer_range(self, ir: &RangeContext<'_>, _: Value) -> Option<IntRange> {
        ir.range(self.0.source(ir))
    }
}

#[model(op, implements(InferIntRange))]
struct Insertion(InsertOp);

impl InferIntRange for Insertion {
    fn infer_range(self, ir: &RangeContext<'_>, _: Value) -> Option<IntRange> {
        covering(ir, [self.0.value(ir), self.0.dest(ir)].into_iter())
    }
}

#[model(op, implements(InferIntRange))]
struct Steps(StepOp);

impl InferIntRange for Steps {
    fn infer_range(self, ir: &RangeContext<'_>, value: Value) -> Option<IntRange> {
        let ty = value.ty(ir);
        ty.cast::<VectorType>(ir).filter(|vector| !vector.is_scalable(ir))?;
        Some(IntRange::from_u64(ir.width(value)?, 0, ty.element_count(ir)?.checked_sub(1)?))
    }
}
