//! Making masks whose set lanes are a box that starts at the first.

use stratir::builtin::{DenseElementsAttr, IntegerAttr};
use stratir::prelude::*;

use super::mask_patterns::settle_mask_bounds;
use super::{dimensions, vector_type, verify_by_check};
use crate::memref::{Checked, check_count, require, shown_numbers};

/// A mask in which a lane is set if each of its indices is below the bound of that dimension.
#[op(
    "vector.create_mask",
    traits(Pure, ContextFree),
    implements(Verify),
    patterns(settle_mask_bounds),
    format = "$bounds attr-dict `:` type($result)"
)]
pub struct CreateMaskOp {
    /// A signed number for each dimension, or one if there is no dimension. It may be outside the dimension.
    bounds: Vec<Operand<Index>>,
    /// The mask.
    result: OpResult<VectorOf<I1>>,
}

/// A [`CreateMaskOp`] whose bounds are known.
#[op(
    "vector.constant_mask",
    traits(Pure, ContextFree),
    implements(Verify, Fold),
    format = "$mask_dim_sizes attr-dict `:` type($result)"
)]
pub struct ConstantMaskOp {
    /// The bounds, each within its dimension. If one is 0 then all are. A scalable dimension is set whole or not at all.
    mask_dim_sizes: Property<Vec<i64>>,
    /// The mask.
    result: OpResult<VectorOf<I1>>,
}

/// The dimensions that a mask has bounds for.
pub(super) fn bounded_dimensions(mask: Value, ir: &Ir) -> Vec<super::Dimension> {
    let own = dimensions(vector_type(mask, ir), ir);
    if own.is_empty() { vec![(1, false)] } else { own }
}

const BOUNDS: &str = "one bound for each dimension, or one if there is none";

impl CreateMaskOp {
    fn check(self, ir: &Ir) -> Checked {
        check_count(BOUNDS, vector_type(self.result(ir), ir).shape(ir).len().max(1), self.bounds(ir).len())
    }
}

impl ConstantMaskOp {
    fn check(self, ir: &Ir) -> Checked {
        let (bounds, dimensions) = (self.mask_dim_sizes(ir), bounded_dimensions(self.result(ir), ir));
        check_count(BOUNDS, dimensions.len(), bounds.len())?;
        for (&bound, (size, is_scalable)) in bounds.iter().zip(dimensions) {
            require!((0..=size).contains(&bound), "needs a bound from 0 to {size}, not {bound}")?;
            let is_all_or_none = bound == 0 || bound == size;
            require!(!is_scalable || is_all_or_none, "needs 0 or {size} for a scalable dimension, not {bound}")?;
        }
        let agree = !bounds.contains(&0) || bounds.iter().all(|&bound| bound == 0);
        require!(agree, "needs all bounds to be 0 if one is, not {}", shown_numbers(&bounds))
    }

    /// The value of all its lanes, if they have the same.
    fn common_lane(self, ir: &Ir) -> Option<bool> {
        let bounds = self.mask_dim_sizes(ir);
        if bounds.contains(&0) {
            return Some(false);
        }
        bounded_dimensions(self.result(ir), ir).into_iter().map(|(size, _)| size).eq(bounds).then_some(true)
    }
}

verify_by_check!(CreateMaskOp, ConstantMaskOp);

impl Fold for ConstantMaskOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let lane = IntegerAttr::from_bool(ir, self.common_lane(ir)?);
        Folded::to(DenseElementsAttr::splat(ir, self.result(ir).ty(ir), lane).ok()?)
    }
}

/// The value of all the lanes of a mask, if they are known to have the same.
pub(crate) fn common_lane(ir: &Ir, mask: Value) -> Option<bool> {
    if let Some(constant) = mask.defined_by::<ConstantMaskOp>(ir) {
        return constant.common_lane(ir);
    }
    let lanes = FoldContext::new(ir).constant(mask)?.cast::<DenseElementsAttr>(ir)?;
    lanes.is_splat(ir).then(|| lanes.bits(ir).next())?.map(|lane| !lane.is_zero())
}
