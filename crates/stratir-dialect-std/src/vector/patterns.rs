//! The canonicalization patterns, which skip the vectors between where an element comes from and where it is used.

use stratir::builtin::{DYNAMIC, VectorType};
use stratir::prelude::*;

use super::building::can_stretch;
use super::lanes::{LONGEST_PATH, lane_at};
use super::positions::part_type;
use super::{BroadcastOp, ExtractOp, FixedVector, FromElementsOp, InsertOp, ReductionOp, ShapeCastOp, ShuffleOp};
use super::{MaskOp, POISON_INDEX, vector_type};
use crate::memref::{Mixed, inner_view};

/// Creates the extraction of a part of a vector. With no position, a vector with dimensions is itself that part.
pub(crate) fn extract(rewriter: &mut Rewriter<'_>, vector: Value, position: &[Mixed]) -> Value {
    let ty = part_type(vector_type(vector, rewriter), rewriter, position.len());
    if ty == vector.ty(rewriter) {
        return vector;
    }
    let (numbers, values) = Mixed::split(rewriter, position, POISON_INDEX);
    rewriter.create(ExtractOp::build(vector, values, numbers, ty)).result(rewriter)
}

/// The position of an extraction, unless it gives an element as a vector or the reverse. No constant is made static,
/// since it may be out of bounds.
fn position_of(op: ExtractOp, ir: &Ir) -> Result<Vec<Mixed>, NoMatch> {
    let (numbers, mut values) = (op.static_position(ir), op.dynamic_position(ir));
    let is_plain = op.result(ir).ty(ir) == part_type(vector_type(op.source(ir), ir), ir, numbers.len());
    NoMatch::unless(is_plain && !numbers.contains(&POISON_INDEX), "it does not give a plain part")?;
    let index =
        |number| (number == DYNAMIC).then(|| values.next()).flatten().map_or(Mixed::Static(number), Mixed::Dynamic);
    Ok(numbers.into_iter().map(index).collect())
}

fn replace_by_part(op: impl Into<Op>, rewriter: &mut Rewriter<'_>, vector: Value, position: &[Mixed]) -> Rewrite {
    let op = op.into();
    NoMatch::unless(vector.defining_op(rewriter) != Some(op), "it depends on itself")?;
    let part = extract(rewriter, vector, position);
    rewriter.replace(op, [part]);
    Ok(())
}

pub(super) fn join_extractions(op: ExtractOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let inner: ExtractOp = inner_view(op, rewriter)?;
    let position = [position_of(inner, rewriter)?, position_of(op, rewriter)?].concat();
    replace_by_part(op, rewriter, inner.source(rewriter), &position)
}

/// Takes the part from what was inserted there, or from before the insertions elsewhere.
pub(super) fn extract_past_insertions(op: ExtractOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (position, numbers, mut vector) = (position_of(op, ir)?, op.static_position(ir), op.source(ir));
    for _ in 0..LONGEST_PATH {
        let Some(insert) = vector.defined_by::<InsertOp>(ir) else { break };
        let place = insert.static_position(ir);
        if numbers.starts_with(&place) && !place.contains(&DYNAMIC) {
            let part = insert.value(ir);
            let is_plain = part.ty(ir) == part_type(vector_type(vector, ir), ir, place.len());
            NoMatch::unless(is_plain && part.ty(ir).is::<VectorType>(ir), "a fold finds a scalar")?;
            return replace_by_part(op, rewriter, part, &position[place.len()..]);
        }
        let is_elsewhere =
            numbers.iter().zip(&place).any(|(&read, &written)| read != written && read.min(written) >= 0);
        if !is_elsewhere {
            break;
        }
        vector = insert.dest(ir);
    }
    // To go on from the middle of a long chain would take quadratic time.
    let has_arrived = vector != op.source(ir) && vector.defined_by::<InsertOp>(ir).is_none();
    NoMatch::unless(has_arrived, "an insertion may change the part")?;
    op.set_source(rewriter, vector);
    Ok(())
}

pub(super) fn extract_before_broadcast(op: ExtractOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (source, position) = (inner_view::<BroadcastOp>(op, ir)?.source(ir), position_of(op, ir)?);
    let (ty, rank) = (op.result(ir).ty(ir), vector_type(op.source(ir), ir).shape(ir).len());
    let mut part = source;
    if let Some(small) = source.ty(ir).cast::<VectorType>(ir) {
        let dimensions = small.shape(ir).iter().zip(small.scalable(ir));
        let own = position.into_iter().skip(rank - small.shape(ir).len()).zip(dimensions);
        let own: Vec<_> =
            own.map(|(index, size)| if size == (&1, &false) { Mixed::Static(0) } else { index }).collect();
        part = extract(rewriter, source, &own);
    }
    if part.ty(rewriter) != ty {
        part = rewriter.create(BroadcastOp::build(part, ty)).result(rewriter);
    }
    rewriter.replace(op, [part]);
    Ok(())
}

pub(super) fn extract_before_shape_cast(op: ExtractOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (source, count) = (inner_view::<ShapeCastOp>(op, ir)?.source(ir), position_of(op, ir)?.len());
    let (old, new) = (vector_type(source, ir), vector_type(op.source(ir), ir));
    let (leading, part) = new.shape(ir).split_at(count);
    let old_leading = old.shape(ir).strip_suffix(part).filter(|_| !old.is_scalable(ir));
    let old_leading = old_leading.ok_or("the part has another shape there")?;
    let parts = VectorType::fixed(ir, leading, new.element_type(ir));
    let mut number = lane_at(parts, ir, &op.static_position(ir)).ok_or("the position is not known")? as i64;
    let mut position = vec![Mixed::Static(0); old_leading.len()];
    for (index, &size) in position.iter_mut().zip(old_leading).rev() {
        *index = Mixed::Static(number % size);
        number /= size;
    }
    replace_by_part(op, rewriter, source, &position)
}

/// Two shape casts are one, and so are two bit casts.
pub(super) fn join_casts<T: OpHandle>(op: T, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let inner: Op = inner_view::<T>(op, rewriter)?.into();
    rewriter.set_operand(op, 0, inner.operand(rewriter, 0));
    Ok(())
}

/// The sizes of a scalar or a fixed vector, from the first that is not 1.
fn essential_shape(ty: Type, ir: &Ir) -> Result<&[i64], NoMatch> {
    NoMatch::unless(!ty.is::<VectorType>(ir) || FixedVector::accepts(ty, ir), "it is scalable")?;
    let shape = ty.ranked_shape(ir).unwrap_or_default();
    Ok(&shape[shape.iter().take_while(|&&size| size == 1).count()..])
}

/// Copies of a whole vector follow each other in any shape that ends in its own.
pub(super) fn broadcast_to_cast_shape(op: ShapeCastOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (source, ty) = (inner_view::<BroadcastOp>(op, ir)?.source(ir), vector_type(op.result(ir), ir));
    let own = essential_shape(source.ty(ir), ir)?;
    let is_repeated =
        [op.source(ir), op.result(ir)].into_iter().all(|value| vector_type(value, ir).shape(ir).ends_with(own));
    NoMatch::unless(is_repeated && can_stretch(source.ty(ir), ty, ir), "no broadcast gives that order")?;
    rewriter.replace_with(op, BroadcastOp::build(source, ty));
    Ok(())
}

pub(super) fn broadcast_before_shape_cast(op: BroadcastOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let source = inner_view::<ShapeCastOp>(op, ir)?.source(ir);
    let is_alike = essential_shape(source.ty(ir), ir)? == essential_shape(op.source(ir).ty(ir), ir)?;
    NoMatch::unless(is_alike && can_stretch(source.ty(ir), vector_type(op.result(ir), ir), ir), "the cast is needed")?;
    op.set_source(rewriter, source);
    Ok(())
}

/// The scalar that `value` is, or that a broadcast fills it with.
fn repeated_scalar(value: Value, ir: &Ir) -> Option<Value> {
    let scalar = value.defined_by::<BroadcastOp>(ir).map_or(value, |broadcast| broadcast.source(ir));
    (!scalar.ty(ir).is::<VectorType>(ir)).then_some(scalar)
}

/// Replaces an op that makes its result of the elements of its first `count` operands, if those are all one scalar.
pub(super) fn broadcast_instead(op: Op, count: usize, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let mut scalars = op.operands(ir).take(count).map(|operand| repeated_scalar(operand, ir));
    let first = scalars.next().flatten().ok_or("its elements may differ")?;
    NoMatch::unless(scalars.all(|scalar| scalar == Some(first)), "its elements may differ")?;
    rewriter.replace_with(op, BroadcastOp::build(first, op.result_at(rewriter, 0).ty(rewriter)));
    Ok(())
}

pub(super) fn broadcast_equal_elements(op: FromElementsOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    broadcast_instead(op.into(), usize::MAX, rewriter)
}

pub(super) fn broadcast_instead_of_shuffle(op: ShuffleOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    broadcast_instead(op.into(), 2, rewriter)
}

pub(super) fn broadcast_instead_of_insert(op: InsertOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    broadcast_instead(op.into(), 2, rewriter)
}

pub(super) fn skip_overwritten_insert(op: InsertOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let inner = op.dest(ir).defined_by::<InsertOp>(ir).ok_or("nothing was inserted before")?;
    let is_same_place =
        inner.static_position(ir) == op.static_position(ir) && inner.dynamic_position(ir).eq(op.dynamic_position(ir));
    NoMatch::unless(is_same_place && inner.dest(ir) != op.dest(ir), "the earlier part may stay")?;
    op.set_dest(rewriter, inner.dest(rewriter));
    Ok(())
}

/// Insertions that set each element of a short vector are one `from_elements`.
pub(super) fn gather_inserted_elements(op: InsertOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let ty = vector_type(op.result(ir), ir);
    let count = Type::from(ty).element_count(ir).filter(|&count| count <= LONGEST_PATH as u64).ok_or("it is long")?;
    let mut elements = vec![None; count as usize];
    let earlier = |insert: &InsertOp| Some(insert.dest(ir)).filter(|dest| dest.has_one_use(ir))?.defined_by(ir);
    for insert in std::iter::successors(Some(op), earlier).take(LONGEST_PATH) {
        let Some(lane) = lane_at(ty, ir, &insert.static_position(ir)) else { break };
        elements[lane as usize].get_or_insert(insert.value(ir));
    }
    let elements: Vec<_> = elements.into_iter().collect::<Option<_>>().ok_or("an element is not set")?;
    rewriter.replace_with(op, FromElementsOp::build(elements, ty));
    Ok(())
}

pub(super) fn reduce_single_element(op: ReductionOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (vector, ty) = (op.vector(rewriter), vector_type(op.vector(rewriter), rewriter));
    NoMatch::unless(essential_shape(ty.into(), rewriter)?.is_empty(), "it has several elements")?;
    NoMatch::unless(MaskOp::around(rewriter, op).is_none(), "it is masked")?;
    let (kind, flags) = (op.kind(rewriter), op.attribute(rewriter, "fastmath"));
    let can_combine = kind.has_op_for(rewriter, ty.element_type(rewriter));
    NoMatch::unless(can_combine || op.acc(rewriter).is_none(), "`arith` cannot combine such elements")?;
    let position = vec![Mixed::Static(0); ty.shape(rewriter).len()];
    let element = extract(rewriter, vector, &position);
    let result = op.acc(rewriter).map_or(element, |acc| kind.combine(rewriter, acc, element, flags));
    rewriter.replace(op, [result]);
    Ok(())
}
