//! Reading and replacing a part of a vector.
//!
//! A position has an index for each of the first few dimensions: a number, or [`DYNAMIC`] where the next of the op's
//! dynamic positions stands. The result is poison if one is out of bounds, as [`POISON_INDEX`] is.

use stratir::builtin::{DYNAMIC, DenseArrayAttr, DenseElementsAttr, VectorType};
use stratir::prelude::*;

use super::lanes::{constant_lane, find_lane, fold_lanes, fold_splat, lane_at, lanes_at, settle_position};
use super::patterns::{broadcast_instead_of_insert, gather_inserted_elements, skip_overwritten_insert};
use super::patterns::{extract_before_broadcast, extract_before_shape_cast, extract_past_insertions, join_extractions};
use super::{BroadcastOp, POISON_INDEX, check_same_element, vector_type};
use crate::memref::{parse_mixed as parse_position, print_mixed as print_position};
use crate::ub::PoisonAttr;

/// The element, or the vector of fewer dimensions, at a position.
#[op(
    "vector.extract",
    traits(Pure),
    implements(Verify, Fold),
    patterns(join_extractions, extract_past_insertions, extract_before_broadcast, extract_before_shape_cast),
    format = "$source `` custom<Position>($dynamic_position, $static_position) attr-dict
              `:` type($result) `from` type($source)"
)]
pub struct ExtractOp {
    /// The vector.
    source: Operand<VectorType>,
    /// The indices that are values.
    dynamic_position: Vec<Operand<Index>>,
    /// All the indices, with [`DYNAMIC`] for each value.
    static_position: Property<Vec<i64>>,
    /// The part. An element and a `vector<1xT>` may stand for each other.
    result: OpResult,
}

/// A copy of a vector, with the part at a position replaced.
#[op(
    "vector.insert",
    traits(Pure),
    implements(Verify, Fold),
    patterns(broadcast_instead_of_insert, skip_overwritten_insert, gather_inserted_elements),
    format = "$value `,` $dest custom<Position>($dynamic_position, $static_position) attr-dict
              `:` type($value) `into` type($dest)"
)]
pub struct InsertOp {
    /// The new part.
    value: Operand,
    /// The vector.
    dest: Operand<VectorType>,
    /// The indices that are values.
    dynamic_position: Vec<Operand<Index>>,
    /// All the indices, with [`DYNAMIC`] for each value.
    static_position: Property<Vec<i64>>,
    /// The copy.
    #[same_type(dest)]
    result: OpResult<VectorType>,
}

/// The type of what is left after `count` indices.
pub(crate) fn part_type(vector: VectorType, context: &Context, count: usize) -> Type {
    let (shape, element) = (&vector.shape(context)[count..], vector.element_type(context));
    if shape.is_empty() {
        return element;
    }
    VectorType::new(context, shape.iter().copied(), vector.scalable(context)[count..].iter().copied(), element).into()
}

fn rank_of(ty: Type, context: &Context) -> Option<usize> {
    Some(ty.cast::<VectorType>(context)?.shape(context).len())
}

fn check_position(op: Op, ir: &Ir, whole: Value, part: Value, position: &[i64], values: Values<'_>) -> Result<()> {
    check_same_element(op, ir, whole, part)?;
    let shape = vector_type(whole, ir).shape(ir);
    let is_wrong = |&(&index, &size): &(&i64, &i64)| index != DYNAMIC && !(POISON_INDEX..size).contains(&index);
    let open = position.iter().filter(|&&index| index == DYNAMIC).count();
    if rank_of(part.ty(ir), ir) == Some(0) {
        let types = format_args!("{}, not {}", part.ty(ir).element_or_self(ir).display(ir), part.ty(ir).display(ir));
        Err(op.error(ir, format_args!("needs a scalar as its part: {types}")))
    } else if open != values.len() {
        let counts = format_args!("{open}, not {}", values.len());
        Err(op.error(ir, format_args!("needs one operand for each dynamic index of its position: {counts}")))
    } else if position.len() > shape.len() {
        let counts = format_args!("it needs at most {}, not {}", shape.len(), position.len());
        Err(op.error(ir, format_args!("has more indices than its vector has dimensions: {counts}")))
    } else if let Some((index, size)) = position.iter().zip(shape).find(is_wrong) {
        Err(op.error(ir, format_args!("has the index {index}, which is outside a dimension of size {size}")))
    } else {
        Ok(())
    }
}

impl Verify for ExtractOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (source, result, position) = (self.source(ir), self.result(ir), self.static_position(ir));
        check_position(self.into(), ir, source, result, &position, self.dynamic_position(ir))?;
        let (wanted, actual) = (part_type(vector_type(source, ir), ir, position.len()), result.ty(ir));
        let wraps = |outer: Type, inner| {
            outer.cast::<VectorType>(ir).is_some_and(|outer| outer.shape(ir) == [1] && outer.element_type(ir) == inner)
        };
        if wanted == actual || wraps(wanted, actual) || wraps(actual, wanted) {
            return Ok(());
        }
        Err(self.error(ir, format_args!("must give {}, but gives {}", wanted.display(ir), actual.display(ir))))
    }
}

impl Verify for InsertOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (value, dest, position) = (self.value(ir), self.dest(ir), self.static_position(ir));
        check_position(self.into(), ir, dest, value, &position, self.dynamic_position(ir))?;
        if Some(position.len() + rank_of(value.ty(ir), ir).unwrap_or(0)) != rank_of(dest.ty(ir), ir) {
            let (wanted, given) = (part_type(vector_type(dest, ir), ir, position.len()), value.ty(ir));
            let types = format_args!("{}, not {}", wanted.display(ir), given.display(ir));
            return Err(
                self.error(ir, format_args!("needs a new part with the dimensions that its indices leave: {types}"))
            );
        }
        Ok(())
    }
}

/// Gives `op` a position in which more indices are static. Its dynamic ones are its last operands.
fn set_position(op: Op, ir: &Ir, old: Values<'_>, (position, values): (Vec<i64>, Vec<Value>)) -> Option<Folded> {
    (values.len() < old.len()).then_some(())?;
    let operands: Vec<_> = op.operands(ir).take(op.operands(ir).len() - old.len()).chain(values).collect();
    Folded::in_place(move |rewriter| {
        rewriter.set_operands(op, operands);
        rewriter.set_attribute(op, "static_position", DenseArrayAttr::from_integers(rewriter, 64, position));
    })
}

impl Fold for ExtractOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (source, ty, dynamic) = (self.source(ir), self.result(ir).ty(ir), self.dynamic_position(ir));
        let vector = vector_type(source, ir);
        let (position, values) = settle_position(ir, vector, self.static_position(ir), dynamic.clone());
        if position.contains(&POISON_INDEX) {
            return Folded::to(PoisonAttr::new(ir));
        }
        if position.is_empty() && ty == source.ty(ir) {
            return Folded::to(source);
        }
        let is_same_place = |insert: &InsertOp| {
            insert.static_position(ir) == self.static_position(ir) && insert.dynamic_position(ir).eq(dynamic.clone())
        };
        let inserted = source.defined_by(ir).filter(is_same_place).map(|insert| insert.value(ir));
        let repeated = source.defined_by::<BroadcastOp>(ir).map(|broadcast| broadcast.source(ir));
        if let Some(part) = inserted.or(repeated).filter(|part| part.ty(ir) == ty) {
            return Folded::to(part);
        }
        let known = if ty.is::<VectorType>(ir) {
            fold_splat(ir, source, ty).or_else(|| {
                let first = lanes_at(vector, ir, &position)?.start;
                fold_lanes(ir, ty, |lane| constant_lane(ir, source, first + lane))
            })
        } else {
            let splat = || ir.constant(source)?.cast::<DenseElementsAttr>(ir).filter(|dense| dense.is_splat(ir));
            let lane = lane_at(vector, ir, &position).or_else(|| splat().map(|_| 0));
            lane.and_then(|lane| Folded::to(find_lane(ir, source, lane)?))
        };
        known.or_else(|| set_position(self.into(), ir, dynamic, (position, values)))
    }
}

impl Fold for InsertOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (value, dest, dynamic) = (self.value(ir), self.dest(ir), self.dynamic_position(ir));
        let vector = vector_type(dest, ir);
        let (position, values) = settle_position(ir, vector, self.static_position(ir), dynamic.clone());
        if position.contains(&POISON_INDEX) {
            return Folded::to(PoisonAttr::new(ir));
        }
        if position.is_empty() && value.ty(ir) == dest.ty(ir) {
            return Folded::to(value);
        }
        let puts_back = |extract: ExtractOp| {
            extract.source(ir) == dest
                && extract.static_position(ir) == self.static_position(ir)
                && extract.dynamic_position(ir).eq(dynamic.clone())
        };
        if value.defined_by(ir).is_some_and(puts_back) {
            return Folded::to(dest);
        }
        let constant = ir.constant(value).and_then(|new| {
            let changed = lanes_at(vector, ir, &position)?;
            let is_scalar = !value.ty(ir).is::<VectorType>(ir);
            (is_scalar || value.ty(ir) == part_type(vector, ir, position.len())).then_some(())?;
            fold_lanes(ir, dest.ty(ir), |lane| match changed.contains(&lane) {
                true if is_scalar => Some(new),
                true => constant_lane(ir, value, lane - changed.start),
                false => constant_lane(ir, dest, lane),
            })
        });
        constant.or_else(|| set_position(self.into(), ir, dynamic, (position, values)))
    }
}
