//! The canonicalization patterns for masks, and for the accesses whose masks are known.

use stratir::builtin::{DenseElementsAttr, MemRefType};
use stratir::prelude::*;

use super::masks::{bounded_dimensions, common_lane};
use super::{ConstantMaskOp, CreateMaskOp, ExtractStridedSliceOp, GatherOp, LoadOp, MaskOp, MaskedLoadOp};
use super::{MaskedStoreOp, ScatterOp, StepOp, StoreOp, TransposeOp, check_buffer, refuse_cycle, vector_type};
use crate::memref::{Mixed, inner_view};

/// Replaces an op by a constant mask. The bounds may be outside their dimensions.
fn replace_by_bounds(op: Op, rewriter: &mut Rewriter<'_>, bounds: Vec<i64>) -> Rewrite {
    let result = op.result_at(rewriter, 0);
    let dimensions = bounded_dimensions(result, rewriter);
    let is_empty = bounds.iter().any(|&bound| bound <= 0);
    NoMatch::unless(is_empty || dimensions.iter().all(|&(_, is_scalable)| !is_scalable), "it is scalable")?;
    let clamp = |(bound, (size, _)): (i64, super::Dimension)| if is_empty { 0 } else { bound.min(size) };
    let bounds = bounds.into_iter().zip(dimensions).map(clamp).collect();
    rewriter.replace_with(op, ConstantMaskOp::build(bounds, result.ty(rewriter)));
    Ok(())
}

pub(super) fn settle_mask_bounds(op: CreateMaskOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let known = |bound| match Mixed::of(rewriter, bound) {
        Mixed::Static(number) => Some(number),
        Mixed::Dynamic(_) => None,
    };
    let bounds: Vec<_> = op.bounds(rewriter).map(known).collect();
    // One empty dimension empties the mask, whatever the other bounds are.
    let is_empty = bounds.iter().flatten().any(|&bound| bound <= 0);
    let bounds = bounds.into_iter().map(|bound| bound.or(is_empty.then_some(0))).collect::<Option<_>>();
    replace_by_bounds(op.into(), rewriter, bounds.ok_or("a bound is not known")?)
}

pub(super) fn transpose_mask_bounds(op: TransposeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (source, permutation) = (op.vector(rewriter), op.permutation(rewriter));
    NoMatch::unless(!permutation.is_empty(), "it has no dimensions")?;
    if let Some(mask) = source.defined_by::<ConstantMaskOp>(rewriter) {
        let bounds = mask.mask_dim_sizes(rewriter);
        return replace_by_bounds(op.into(), rewriter, permutation.iter().map(|&dim| bounds[dim as usize]).collect());
    }
    let bounds = inner_view::<CreateMaskOp>(op, rewriter)?.bounds(rewriter).to_vec();
    let bounds = permutation.iter().map(|&dim| bounds[dim as usize]);
    rewriter.replace_with(op, CreateMaskOp::build(bounds, op.result(rewriter).ty(rewriter)));
    Ok(())
}

pub(super) fn slice_mask_bounds(op: ExtractStridedSliceOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let mut bounds = inner_view::<ConstantMaskOp>(op, rewriter)?.mask_dim_sizes(rewriter);
    bounds.iter_mut().zip(op.offset_numbers(rewriter)).for_each(|(bound, offset)| *bound -= offset);
    replace_by_bounds(op.into(), rewriter, bounds)
}

pub(super) fn drop_idle_mask(op: MaskOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let is_idle = op.masked_op(rewriter).is_none() || common_lane(rewriter, op.mask(rewriter)) == Some(true);
    NoMatch::unless(is_idle, "it may leave out a lane")?;
    refuse_cycle(rewriter, op)?;
    op.unwrap(rewriter);
    Ok(())
}

/// The operands of an access whose last two are a mask and a vector.
struct Access {
    base: Value,
    indices: Vec<Value>,
    mask: Value,
    vector: Value,
}

impl Access {
    fn of(ir: &Ir, op: Op) -> Self {
        let operands = op.operands(ir).to_vec();
        let (base, count) = (operands[0], operands.len());
        let rank = base.ty(ir).ranked_shape(ir).map_or(0, <[i64]>::len);
        Self { base, indices: operands[1..=rank].to_vec(), mask: operands[count - 2], vector: operands[count - 1] }
    }

    fn check_plain(&self, ir: &Ir) -> Rewrite {
        let memref = self.base.ty(ir).cast::<MemRefType>(ir).ok_or("it accesses a tensor")?;
        NoMatch::unless(check_buffer(ir, memref, vector_type(self.vector, ir)).is_ok(), "no plain access does that")
    }
}

/// A load with no lane set gives its pass-through.
pub(super) fn skip_empty_load<T: OpHandle>(op: T, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let access = Access::of(rewriter, op.into());
    NoMatch::unless(MaskOp::around(rewriter, op).is_none(), "it is masked")?;
    NoMatch::unless(common_lane(rewriter, access.mask) == Some(false), "a lane may be set")?;
    refuse_cycle(rewriter, op)?;
    rewriter.replace(op, [access.vector]);
    Ok(())
}

/// A store with no lane set leaves a memref or tensor as it is.
pub(super) fn skip_empty_store<T: OpHandle>(op: T, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let op: Op = op.into();
    let access = Access::of(rewriter, op);
    NoMatch::unless(common_lane(rewriter, access.mask) == Some(false), "a lane may be set")?;
    let is_unchanged = op.results(rewriter).types().all(|ty| ty == access.base.ty(rewriter));
    NoMatch::unless(is_unchanged, "its result has another type")?;
    refuse_cycle(rewriter, op)?;
    let results = vec![access.base; op.results(rewriter).len()];
    rewriter.replace(op, results);
    Ok(())
}

fn full_access(ir: &Ir, op: Op) -> Result<Access, NoMatch> {
    let access = Access::of(ir, op);
    NoMatch::unless(common_lane(ir, access.mask) == Some(true), "a lane may not be set")?;
    access.check_plain(ir).map(|()| access)
}

pub(super) fn load_all_lanes<T: OpHandle>(op: T, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let Access { base, indices, vector, .. } = full_access(rewriter, op.into())?;
    rewriter.replace_with(op, LoadOp::build(base, indices, vector.ty(rewriter)));
    Ok(())
}

pub(super) fn store_all_lanes<T: OpHandle>(op: T, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let Access { base, indices, vector, .. } = full_access(rewriter, op.into())?;
    rewriter.replace_with(op, StoreOp::build(vector, base, indices));
    Ok(())
}

/// The operands of a gather or scatter whose lanes lie side by side.
fn contiguous_access(ir: &Ir, op: Op, lanes: Value) -> Result<Access, NoMatch> {
    let counts_up =
        |constant: DenseElementsAttr| (0..).zip(constant.bits(ir)).all(|(lane, at)| at.to_i64() == Some(lane));
    let constant = FoldContext::new(ir).constant(lanes).and_then(|constant| constant.cast(ir));
    let ty = vector_type(lanes, ir);
    let is_step = lanes.defined_by::<StepOp>(ir).is_some() || (!ty.is_scalable(ir) && constant.is_some_and(counts_up));
    NoMatch::unless(is_step && ty.shape(ir).len() == 1, "its lanes may lie anywhere")?;
    NoMatch::unless(MaskOp::around(ir, op).is_none(), "it is masked")?;
    let access = Access::of(ir, op);
    access.check_plain(ir).map(|()| access)
}

pub(super) fn load_contiguous_lanes(op: GatherOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let Access { base, indices, mask, vector } = contiguous_access(rewriter, op.into(), op.indices(rewriter))?;
    rewriter.replace_with(op, MaskedLoadOp::build(base, indices, mask, vector, vector.ty(rewriter)));
    Ok(())
}

pub(super) fn store_contiguous_lanes(op: ScatterOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let Access { base, indices, mask, vector } = contiguous_access(rewriter, op.into(), op.indices(rewriter))?;
    NoMatch::unless(op.result(rewriter).is_none(), "it has a result")?;
    rewriter.replace_with(op, MaskedStoreOp::build(base, indices, mask, vector));
    Ok(())
}
