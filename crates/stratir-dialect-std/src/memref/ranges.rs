//! The bounds of sizes and ranks.

use stratir::analysis::{IntRange, RangeContext};
use stratir::builtin::DYNAMIC;
use stratir::num::Int;
use stratir::prelude::*;

use super::{DimOp, RankOp};

pub(super) fn attach(context: &mut Context) {
    context.attach::<Size>().attach::<Rank>();
}

/// A number that a type may leave `DYNAMIC`.
fn count(known: i64, width: u32) -> IntRange {
    match known {
        DYNAMIC => IntRange::between(&Int::zero(width), &Int::signed_max(width)),
        _ => IntRange::constant(&Int::from_i64(width, known)),
    }
}

#[model(op, implements(InferIntRange))]
struct Size(DimOp);

impl InferIntRange for Size {
    fn infer_range(self, ir: &RangeContext<'_>, value: Value) -> Option<IntRange> {
        let (width, wanted) = (ir.width(value)?, ir.range(self.0.index(ir))?);
        let Some(shape) = self.0.source(ir).ty(ir).ranked_shape(ir) else { return Some(count(DYNAMIC, width)) };
        let sizes = (0..).zip(shape).filter(|&(dimension, _)| wanted.contains(&Int::from_u64(width, dimension)));
        sizes.map(|(_, &size)| count(size, width)).reduce(|all, one| all.union(&one))
    }
}

#[model(op, implements(InferIntRange))]
struct Rank(RankOp);

impl InferIntRange for Rank {
    fn infer_range(self, ir: &RangeContext<'_>, value: Value) -> Option<IntRange> {
        let rank = self.0.memref(ir).ty(ir).ranked_shape(ir).map_or(DYNAMIC, |shape| shape.len() as i64);
        Some(count(rank, ir.width(value)?))
    }
}
