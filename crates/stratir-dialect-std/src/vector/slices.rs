//! Reading and replacing a box within a vector.

use stratir::builtin::{ArrayAttr, IntegerAttr, VectorType};
use stratir::prelude::*;

use super::lanes::{fold_motion, fold_splat};
use super::mask_patterns::slice_mask_bounds;
use super::patterns::broadcast_instead;
use super::{VectorWithDimensions, dimensions, vector_of, vector_type, verify_by_check};
use crate::memref::{Checked, check_count, check_type, require, shown_numbers};

/// A box within a vector. The dimensions for which the lists have no entry are taken whole.
#[op(
    "vector.extract_strided_slice",
    traits(Pure, ContextFree),
    implements(Verify, Fold),
    patterns(broadcast_instead_of_slice, slice_mask_bounds),
    format = "$source attr-dict `:` type($source) `to` type($result)"
)]
pub struct ExtractStridedSliceOp {
    /// The vector.
    source: Operand<VectorWithDimensions>,
    /// Where the box starts.
    offsets: Property<ArrayOf<i64>>,
    /// Its sizes.
    sizes: Property<ArrayOf<i64>>,
    /// A 1 for each offset.
    strides: Property<ArrayOf<i64>>,
    /// The box.
    result: OpResult<VectorWithDimensions>,
}

/// A copy of a vector, with a box within it replaced.
#[op(
    "vector.insert_strided_slice",
    traits(Pure, ContextFree),
    implements(Verify, Fold),
    patterns(broadcast_instead_of_insertion),
    format = "$value `,` $dest attr-dict `:` type($value) `into` type($dest)"
)]
pub struct InsertStridedSliceOp {
    /// The new box, which runs along the last dimensions.
    value: Operand<VectorWithDimensions>,
    /// The vector.
    dest: Operand<VectorWithDimensions>,
    /// Where the box starts, in each dimension of `dest`.
    offsets: Property<ArrayOf<i64>>,
    /// A 1 for each dimension of `value`.
    strides: Property<ArrayOf<i64>>,
    /// The copy.
    #[same_type(dest)]
    result: OpResult<VectorWithDimensions>,
}

fn numbers(array: ArrayAttr, context: &Context) -> Vec<i64> {
    let number = |item: &Attribute| item.cast::<IntegerAttr>(context)?.value(context).to_i64();
    array.items(context).iter().filter_map(number).collect()
}

fn check_strides(strides: &[i64], what: &str, count: usize) -> Checked {
    check_count(what, count, strides.len())?;
    require!(strides.iter().all(|&stride| stride == 1), "needs strides of 1, not {}", shown_numbers(strides))
}

/// Checks a box in the first dimensions of `whole`.
fn check_box(context: &Context, whole: VectorType, offsets: &[i64], sizes: &[i64]) -> Checked {
    for (dim, ((&offset, &size), &room)) in offsets.iter().zip(sizes).zip(whole.shape(context)).enumerate() {
        let fits = (0..room).contains(&offset) && (1..=room - offset).contains(&size);
        require!(fits, "cannot take {size} elements from {offset} on in dimension {dim}, whose size is {room}")?;
    }
    Ok(())
}

impl ExtractStridedSliceOp {
    /// The offsets, as numbers.
    pub fn offset_numbers(self, ir: &Ir) -> Vec<i64> {
        numbers(self.offsets(ir), ir)
    }

    fn check(self, ir: &Ir) -> Checked {
        let (source, offsets) = (vector_type(self.source(ir), ir), self.offset_numbers(ir));
        let (sizes, mut wanted) = (numbers(self.sizes(ir), ir), dimensions(source, ir));
        check_count("one size for each offset", offsets.len(), sizes.len())?;
        check_strides(&numbers(self.strides(ir), ir), "one stride for each offset", offsets.len())?;
        let (rank, count) = (wanted.len(), offsets.len());
        require!(count <= rank, "needs at most one offset for each dimension: {rank}, not {count}")?;
        check_box(ir, source, &offsets, &sizes)?;
        for (dim, ((size, is_scalable), taken)) in wanted.iter_mut().zip(sizes).enumerate() {
            require!(!*is_scalable || *size == taken, "must take all of the scalable dimension {dim}")?;
            *size = taken;
        }
        let wanted = vector_of(ir, &wanted, source.element_type(ir));
        check_type(ir, "a result of the slice's type", wanted, self.result(ir).ty(ir))
    }

    /// Whether it takes just the box that `insert` replaces.
    fn has_box_of(self, ir: &Ir, insert: InsertStridedSliceOp) -> bool {
        let mut offsets = self.offset_numbers(ir);
        offsets.resize(vector_type(self.source(ir), ir).shape(ir).len(), 0);
        insert.value(ir).ty(ir) == self.result(ir).ty(ir) && insert.offset_numbers(ir) == offsets
    }
}

impl InsertStridedSliceOp {
    /// The offsets, as numbers.
    pub fn offset_numbers(self, ir: &Ir) -> Vec<i64> {
        numbers(self.offsets(ir), ir)
    }

    fn check(self, ir: &Ir) -> Checked {
        let (value, dest) = (vector_type(self.value(ir), ir), vector_type(self.dest(ir), ir));
        check_type(ir, "one element type", dest.element_type(ir), value.element_type(ir))?;
        let (part, whole, offsets) = (dimensions(value, ir), dimensions(dest, ir), self.offset_numbers(ir));
        check_count("one offset for each dimension of its destination", whole.len(), offsets.len())?;
        check_strides(&numbers(self.strides(ir), ir), "one stride for each dimension of its slice", part.len())?;
        let (most, rank) = (whole.len(), part.len());
        require!(rank <= most, "needs a slice with no more dimensions than its destination: {most}, not {rank}")?;
        check_box(ir, dest, &offsets, &[&vec![1; most - rank], value.shape(ir)].concat())?;
        let agrees = part.iter().zip(&whole[most - rank..]).all(|(own, room)| own == room || !(own.1 || room.1));
        require!(agrees, "needs each scalable dimension to be the same in its slice and its destination")
    }
}

verify_by_check!(ExtractStridedSliceOp, InsertStridedSliceOp);

impl Fold for ExtractStridedSliceOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (source, result) = (self.source(ir), self.result(ir));
        if source.ty(ir) == result.ty(ir) {
            return Folded::to(source);
        }
        if let Some(insert) = source.defined_by(ir).filter(|&insert| self.has_box_of(ir, insert)) {
            return Folded::to(insert.value(ir));
        }
        fold_splat(ir, source, result.ty(ir)).or_else(|| fold_motion(ir, result))
    }
}

impl Fold for InsertStridedSliceOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (value, dest) = (self.value(ir), self.dest(ir));
        if value.ty(ir) == dest.ty(ir) {
            return Folded::to(value);
        }
        let puts_back = |slice: ExtractStridedSliceOp| slice.source(ir) == dest && slice.has_box_of(ir, self);
        if value.defined_by(ir).is_some_and(puts_back) {
            return Folded::to(dest);
        }
        fold_motion(ir, self.result(ir))
    }
}

fn broadcast_instead_of_slice(op: ExtractStridedSliceOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    broadcast_instead(op.into(), 1, rewriter)
}

fn broadcast_instead_of_insertion(op: InsertStridedSliceOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    broadcast_instead(op.into(), 2, rewriter)
}
