//! What the folds know about single elements.

use std::ops::Range;

use stratir::builtin::{DYNAMIC, DenseElementsAttr, DenseResourceElementsAttr, FloatAttr, IntegerAttr, VectorType};
use stratir::num::Int;
use stratir::prelude::*;

use super::motion::Motion;
use super::{BroadcastOp, FixedVector, FromElementsOp, InsertOp, POISON_INDEX, vector_type};
use crate::ub::PoisonAttr;

/// The most elements that a fold spells out.
const MOST_LANES: u64 = 256;

/// How many ops are followed from an element toward its source.
pub(super) const LONGEST_PATH: usize = 64;

/// How many elements a vector has, if it is fixed and short.
pub(super) fn short_length(ty: Type, context: &Context) -> Option<u64> {
    ty.element_count(context).filter(|&count| count <= MOST_LANES && FixedVector::accepts(ty, context))
}

/// The number of the element at `position`, if that is static, within bounds and selects a scalar of a fixed vector.
pub(super) fn lane_at(vector: VectorType, context: &Context, position: &[i64]) -> Option<u64> {
    let shape = vector.shape(context);
    (shape.len() == position.len() && !vector.is_scalable(context)).then_some(())?;
    shape.iter().zip(position).try_fold(0u64, |lane, (&size, &index)| {
        (0..size).contains(&index).then(|| lane.checked_mul(size as u64)?.checked_add(index as u64))?
    })
}

/// The numbers of the elements of the part at `position`, if that is static and within bounds in a fixed vector.
pub(super) fn lanes_at(vector: VectorType, context: &Context, position: &[i64]) -> Option<Range<u64>> {
    let shape = vector.shape(context);
    let first: Vec<_> = position.iter().copied().chain(std::iter::repeat(0)).take(shape.len()).collect();
    let start = lane_at(vector, context, &first)?;
    let count = shape.get(position.len()..)?.iter().try_fold(1u64, |count, &size| count.checked_mul(size as u64))?;
    Some(start..start.checked_add(count)?)
}

fn lane_of_constant(context: &Context, constant: Attribute, lane: u64) -> Option<Attribute> {
    if constant.is::<PoisonAttr>(context) {
        return Some(constant);
    }
    let Some(resource) = constant.cast::<DenseResourceElementsAttr>(context) else {
        return constant.cast::<DenseElementsAttr>(context)?.element(context, lane);
    };
    // A resource may be large, so only the one element is copied out of it.
    let (blob, ty) = (resource.checked_blob(context).ok()?, resource.ty(context));
    let size = (blob.bytes().len() as u64).checked_div(ty.element_count(context)?).filter(|&size| size > 0)?;
    let bytes = blob.bytes().chunks_exact(size as usize).nth(lane.try_into().ok()?)?;
    DenseElementsAttr::from_bytes(context, ty, bytes.to_vec()).ok()?.element(context, 0)
}

/// The scalar or constant that an element of a fixed vector is known to be.
pub(super) fn find_lane(ir: &FoldContext<'_>, mut vector: Value, mut lane: u64) -> Option<FoldResult> {
    let scalar = |value: Value| (!value.ty(ir).is::<VectorType>(ir)).then_some(FoldResult::Value(value));
    for _ in 0..LONGEST_PATH {
        if let Some(constant) = ir.constant(vector) {
            return lane_of_constant(ir, constant, lane).map(Into::into);
        }
        let op = vector.defining_op(ir)?;
        if let Some(from) = op.cast::<FromElementsOp>(ir) {
            return from.elements(ir).get(lane.try_into().ok()?).map(Into::into);
        } else if op.is::<BroadcastOp>(ir)
            && let Some(repeated) = scalar(op.operand(ir, 0))
        {
            return Some(repeated);
        } else if let Some(insert) = op.cast::<InsertOp>(ir) {
            if lane_at(vector_type(vector, ir), ir, &insert.static_position(ir))? == lane {
                return scalar(insert.value(ir));
            }
            vector = insert.dest(ir);
        } else {
            let Some((operand, source_lane)) = Motion::of(ir, vector)?.source(lane) else {
                return Some(PoisonAttr::new(ir).into());
            };
            (vector, lane) = (op.operand(ir, operand), source_lane);
        }
    }
    None
}

/// The constant that an element of an operand is.
pub(super) fn constant_lane(ir: &FoldContext<'_>, operand: Value, lane: u64) -> Option<Attribute> {
    lane_of_constant(ir, ir.constant(operand)?, lane)
}

/// Folds to a constant of type `ty`, if that is short and `element` gives a number or poison for each element.
pub(super) fn fold_lanes(ir: &Ir, ty: Type, element: impl Fn(u64) -> Option<Attribute>) -> Option<Folded> {
    let (count, width) = (short_length(ty, ir)?, ty.element_or_self(ir).scalar_width(ir)?);
    let elements: Vec<_> = (0..count).map(element).collect::<Option<_>>()?;
    if elements.iter().all(|element| element.is::<PoisonAttr>(ir)) {
        return Folded::to(elements[0]);
    }
    // A dense attribute has no poison, which may be taken to be any number.
    let bits = |element: Attribute| match element.cast::<FloatAttr>(ir) {
        Some(float) => {
            Some(Int::from_le_bytes(width, &float.value(ir).bits().to_le_bytes()[..width.div_ceil(8) as usize]))
        }
        None if element.is::<PoisonAttr>(ir) => Some(Int::from_u64(width, 0)),
        None => Some(element.cast::<IntegerAttr>(ir)?.value(ir).clone()),
    };
    let bits: Vec<_> = elements.into_iter().map(bits).collect::<Option<_>>()?;
    Folded::to(DenseElementsAttr::from_ints(ir, ty, bits).ok()?)
}

/// Folds the result of an op that only moves elements, if it is short and they are constants.
pub(super) fn fold_motion(ir: &FoldContext<'_>, result: Value) -> Option<Folded> {
    let op = result.defining_op(ir)?;
    op.operands(ir).find_map(|operand| ir.constant(operand))?;
    let motion = Motion::of(ir, result)?;
    fold_lanes(ir, result.ty(ir), |lane| match motion.source(lane) {
        Some((operand, lane)) => constant_lane(ir, op.operand(ir, operand), lane),
        None => Some(PoisonAttr::new(ir).into()),
    })
}

/// Folds to `ty` filled with the one value that `source` has in all its elements, if it is such a constant.
pub(super) fn fold_splat(ir: &FoldContext<'_>, source: Value, ty: Type) -> Option<Folded> {
    let constant = ir.constant(source)?;
    let element = match constant.cast::<DenseElementsAttr>(ir) {
        _ if constant.is::<PoisonAttr>(ir) => return Folded::to(constant),
        Some(dense) => dense.is_splat(ir).then(|| dense.element(ir, 0))??,
        None => (constant.is::<IntegerAttr>(ir) || constant.is::<FloatAttr>(ir)).then_some(constant)?,
    };
    Folded::to(DenseElementsAttr::splat(ir, ty, element).ok()?)
}

/// A position with each constant that is within bounds made static, and the values that are left. It has a
/// [`POISON_INDEX`] where a constant is out of bounds.
pub(super) fn settle_position(
    ir: &FoldContext<'_>,
    vector: VectorType,
    mut position: Vec<i64>,
    values: Values<'_>,
) -> (Vec<i64>, Vec<Value>) {
    let mut rest = Vec::new();
    let dynamic = position.iter_mut().enumerate().filter(|(_, index)| **index == DYNAMIC);
    for ((dim, index), value) in dynamic.zip(values) {
        match ir.int(value).and_then(|constant| constant.to_i64()) {
            Some(constant) if (0..vector.shape(ir)[dim]).contains(&constant) => *index = constant,
            Some(_) if !vector.scalable(ir)[dim] => *index = POISON_INDEX,
            _ => rest.push(value),
        }
    }
    (position, rest)
}
