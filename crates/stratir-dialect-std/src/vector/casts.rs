//! Seeing a vector, or a buffer, as one of another type.

use stratir::analysis::DataLayout;
use stratir::builtin::{DenseElementsAttr, MemRefType, VectorType};
use stratir::prelude::*;

use super::lanes::{constant_lane, fold_lanes, fold_splat, short_length};
use super::patterns::{broadcast_to_cast_shape, join_casts};
use super::{check_same_element, vector_type, verify_by_check};
use crate::memref::{Checked, Strides, check_type, require, shown, shown_numbers};

/// The same elements, in the same order, in another shape.
#[op(
    "vector.shape_cast",
    traits(Pure),
    implements(Verify, Fold),
    patterns(join_casts, broadcast_to_cast_shape),
    format = "$source attr-dict `:` type($source) `to` type($result)"
)]
pub struct ShapeCastOp {
    /// The vector.
    source: Operand<VectorType>,
    /// It in the new shape.
    result: OpResult<VectorType>,
}

impl Verify for ShapeCastOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_same_element(self, ir, self.source(ir), self.result(ir))?;
        let [source, result] = [self.source(ir), self.result(ir)].map(|value| {
            let vector = vector_type(value, ir);
            let count = vector.shape(ir).iter().try_fold(1i64, |count, &size| count.checked_mul(size));
            (count, vector.scalable(ir).iter().filter(|&&is_scalable| is_scalable).count())
        });
        let refuse = |what: &str, old: i64, new: i64| {
            Err(self.error(ir, format_args!("cannot change the number of {what}: it needs {old}, not {new}")))
        };
        match (source.0, result.0) {
            (None, _) | (_, None) => Err(self.error(ir, "has more elements than can be counted")),
            (Some(old), Some(new)) if old != new => refuse("elements", old, new),
            _ if source != result => refuse("scalable dimensions", source.1 as i64, result.1 as i64),
            _ => Ok(()),
        }
    }
}

/// Folds a cast to its own type, and one that undoes another of its kind.
fn fold_round_trip(cast: Op, ir: &Ir) -> Option<Folded> {
    let (source, ty) = (cast.operand(ir, 0), cast.result_at(ir, 0).ty(ir));
    let inner = source.defining_op(ir).filter(|inner| inner.kind(ir) == cast.kind(ir));
    Folded::to([source].into_iter().chain(inner.map(|inner| inner.operand(ir, 0))).find(|value| value.ty(ir) == ty)?)
}

impl Fold for ShapeCastOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        fold_round_trip(self.into(), ir)
            .or_else(|| fold_splat(ir, source, ty))
            .or_else(|| fold_lanes(ir, ty, |lane| constant_lane(ir, source, lane)))
    }
}

/// The same bits as other elements. Only the last dimension may change its size, and the order of an element's parts
/// is the target's.
#[op(
    "vector.bitcast",
    traits(Pure),
    implements(Verify, Fold),
    patterns(join_casts),
    format = "$source attr-dict `:` type($source) `to` type($result)"
)]
pub struct BitCastOp {
    /// The vector.
    source: Operand<VectorType>,
    /// Its bits.
    result: OpResult<VectorType>,
}

impl Verify for BitCastOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let [source, result] = [self.source(ir), self.result(ir)].map(|value| {
            let (element, shape) = (vector_type(value, ir).element_type(ir), vector_type(value, ir).shape(ir));
            let width = match element.scalar_width(ir).filter(|_| !Index::accepts(element, ir)) {
                Some(width) => Some(u64::from(width)),
                None => DataLayout::of(ir, self).size_in_bits(ir, element),
            };
            let (last, leading) = shape.split_last().map_or((1, None), |(&last, leading)| (last, Some(leading)));
            (leading, width.map(|width| i128::from(width) * i128::from(last)))
        });
        if source.0 != result.0 {
            let [from, to] = [self.source(ir), self.result(ir)].map(|value| value.ty(ir).display(ir));
            Err(self.error(ir, format_args!("can change only the size of the last dimension, not {from} to {to}")))
        } else if source.1 != result.1 {
            let [old, new] =
                [source.1, result.1].map(|bits| bits.map_or("an unknown number".into(), |bits| bits.to_string()));
            let problem =
                format_args!("cannot change the number of bits in the last dimension: it needs {old}, not {new}");
            Err(self.error(ir, problem))
        } else {
            Ok(())
        }
    }
}

impl BitCastOp {
    /// What a constant becomes, where the target's byte order plays no part: each element stays whole, and only equal
    /// ones are joined.
    fn cast_constant(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        let width = |ty: Type| Some(ty.element_or_self(ir)).filter(|&ty| !Index::accepts(ty, ir))?.scalar_width(ir);
        let (old, new, constant) = (width(source.ty(ir))?, width(ty)?, ir.constant(source)?);
        let is_copied = constant.is::<DenseElementsAttr>(ir) || short_length(ty, ir).is_some();
        let dense = is_copied.then(|| DenseElementsAttr::resolve(ir, constant).ok())??;
        let bytes = match dense.bytes(ir) {
            bytes if old == new => bytes.to_vec(),
            one if dense.is_splat(ir) && old > 0 && old % 8 == 0 && new % old == 0 => one.repeat((new / old) as usize),
            _ => return None,
        };
        Folded::to(DenseElementsAttr::from_bytes(ir, ty, bytes).ok()?)
    }
}

impl Fold for BitCastOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_round_trip(self.into(), ir).or_else(|| self.cast_constant(ir))
    }
}

/// A buffer with dimensions moved between the memref and its elements, as from `memref<4x8xf32>` to
/// `memref<vector<4x8xf32>>`.
#[op(
    "vector.type_cast",
    traits(Pure),
    implements(Verify, View),
    format = "$memref attr-dict `:` type($memref) `to` type($result)"
)]
pub struct TypeCastOp {
    /// The buffer, whose sizes are known.
    memref: Operand<MemRefType>,
    /// The same buffer.
    result: OpResult<MemRefType>,
}

/// The sizes of a memref, followed by those of its elements.
fn all_sizes(memref: MemRefType, context: &Context) -> Vec<i64> {
    let inner = memref.element_type(context).cast::<VectorType>(context).map(|vector| vector.shape(context));
    [memref.shape(context), inner.unwrap_or_default()].concat()
}

fn is_dense(memref: MemRefType, context: &Context) -> bool {
    let plain = MemRefType::new(context, memref.shape(context), memref.element_type(context));
    let numbers = |ty| Strides::of(context, ty).map(|layout| (layout.offset(), layout.strides().to_vec()));
    numbers(memref) == numbers(plain)
}

impl TypeCastOp {
    fn check(self, ir: &Ir) -> Checked {
        let [source, result] = [self.memref(ir), self.result(ir)].map(|value| value.ty_as::<MemRefType>(ir));
        let is_static = Type::from(source).element_count(ir).is_some();
        require!(is_static, "needs a memref whose sizes are known, not {}", shown(ir, source))?;
        for memref in [source, result] {
            require!(is_dense(memref, ir), "needs memrefs with the identity layout, not {}", shown(ir, memref))?;
        }
        require!(source.memory_space(ir) == result.memory_space(ir), "needs the memory space to stay")?;
        let scalar = |memref: MemRefType| memref.element_type(ir).element_or_self(ir);
        check_type(ir, "the type of the scalars to stay", scalar(source), scalar(result))?;
        let (old, new) = (all_sizes(source, ir), all_sizes(result, ir));
        let what = "the sizes of the memref and its elements, taken together, to stay";
        require!(old == new, "needs {what}: {}, not {}", shown_numbers(&old), shown_numbers(&new))
    }
}

verify_by_check!(TypeCastOp);

impl View for TypeCastOp {
    fn view_source(self, ir: &Ir, _: Value) -> Option<Value> {
        Some(self.memref(ir))
    }
}
