//! Putting a vector's elements in another order.

use stratir::builtin::VectorType;
use stratir::prelude::*;

use super::lanes::{fold_motion, fold_splat};
use super::mask_patterns::transpose_mask_bounds;
use super::patterns::broadcast_instead;
use super::{VectorWithDimensions, dimensions, vector_of, vector_type, verify_by_check};
use crate::memref::{Checked, check_count, check_type, inner_view, require, shown_numbers};

/// Reorders the dimensions of a vector.
#[op(
    "vector.transpose",
    traits(Pure, ContextFree),
    implements(Verify, Fold),
    patterns(join_transposes, broadcast_instead_of_transpose, transpose_mask_bounds),
    format = "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)"
)]
pub struct TransposeOp {
    /// The vector.
    vector: Operand<VectorType>,
    /// For each dimension of the result, the dimension of `vector` that it is.
    permutation: Property<Vec<i64>>,
    /// The vector in the new order.
    result: OpResult<VectorType>,
}

impl TransposeOp {
    fn check(self, ir: &Ir) -> Checked {
        let (source, result) = (vector_type(self.vector(ir), ir), vector_type(self.result(ir), ir));
        check_type(ir, "the element type to stay", source.element_type(ir), result.element_type(ir))?;
        let (shape, permutation) = (source.shape(ir), self.permutation(ir));
        check_count("a permutation with one entry for each dimension", shape.len(), permutation.len())?;
        let mut sorted = permutation.clone();
        sorted.sort_unstable();
        let has_each = sorted.into_iter().eq(0..shape.len() as i64);
        require!(has_each, "needs a permutation that names each dimension once, not {}", shown_numbers(&permutation))?;
        let (wanted, given): (Vec<_>, _) =
            (permutation.iter().map(|&dim| shape[dim as usize]).collect(), result.shape(ir));
        require!(
            wanted == given,
            "needs a result of the sizes {}, not {}",
            shown_numbers(&wanted),
            shown_numbers(given)
        )
    }
}

verify_by_check!(TransposeOp);

impl Fold for TransposeOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (source, result) = (self.vector(ir), self.result(ir));
        let shape = vector_type(source, ir).shape(ir);
        let is_single = |&dim: &i64| shape[dim as usize] == 1 && !vector_type(source, ir).scalable(ir)[dim as usize];
        let keeps_order = self.permutation(ir).into_iter().filter(|dim| !is_single(dim)).is_sorted();
        if keeps_order && source.ty(ir) == result.ty(ir) {
            return Folded::to(source);
        }
        fold_splat(ir, source, result.ty(ir)).or_else(|| fold_motion(ir, result))
    }
}

fn join_transposes(op: TransposeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let inner: TransposeOp = inner_view(op, rewriter)?;
    let first = inner.permutation(rewriter);
    let both = op.permutation(rewriter).into_iter().map(|dim| first[dim as usize]).collect();
    rewriter.replace_with(op, TransposeOp::build(inner.vector(rewriter), both, op.result(rewriter).ty(rewriter)));
    Ok(())
}

fn broadcast_instead_of_transpose(op: TransposeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    broadcast_instead(op.into(), 1, rewriter)
}

/// Takes elements from two vectors in turn, along the last dimension.
#[op(
    "vector.interleave",
    traits(Pure),
    implements(Fold),
    format = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)"
)]
pub struct InterleaveOp {
    /// The elements for the even indices.
    lhs: Operand<VectorType>,
    /// Those for the odd ones.
    #[same_type(lhs)]
    rhs: Operand<VectorType>,
    /// A vector whose last dimension is twice as long.
    #[type_from(lhs, doubled)]
    result: OpResult<VectorWithDimensions>,
}

fn doubled(ty: Type, context: &Context) -> Option<Type> {
    let vector = ty.cast::<VectorType>(context)?;
    let mut dimensions = dimensions(vector, context);
    let (size, is_scalable) = dimensions.pop().unwrap_or((1, false));
    dimensions.push((size.checked_mul(2)?, is_scalable));
    Some(vector_of(context, &dimensions, vector.element_type(context)).into())
}

impl Fold for InterleaveOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let halves = self.lhs(ir).defined_by::<DeinterleaveOp>(ir);
        match halves.filter(|halves| halves.results(ir).eq(self.operands(ir))) {
            Some(halves) => Folded::to(halves.source(ir)),
            None => fold_motion(ir, self.result(ir)),
        }
    }
}

/// Undoes an [`InterleaveOp`].
#[op(
    "vector.deinterleave",
    traits(Pure, ContextFree),
    implements(Verify, Fold, ValueNames),
    format = "$source attr-dict `:` type($source) `->` type($even)"
)]
pub struct DeinterleaveOp {
    /// A vector whose last dimension has an even size.
    source: Operand<VectorWithDimensions>,
    /// The elements at the even indices of the last dimension.
    even: OpResult<VectorWithDimensions>,
    /// Those at the odd ones.
    #[same_type(even)]
    odd: OpResult<VectorWithDimensions>,
}

impl DeinterleaveOp {
    fn check(self, ir: &Ir) -> Checked {
        let source = vector_type(self.source(ir), ir);
        let mut half = dimensions(source, ir);
        if let Some((size, _)) = half.last_mut() {
            require!(*size % 2 == 0, "needs a last dimension of an even size, not {size}")?;
            *size /= 2;
        }
        let wanted = vector_of(ir, &half, source.element_type(ir));
        check_type(ir, "results that are half as long", wanted, self.even(ir).ty(ir))
    }
}

verify_by_check!(DeinterleaveOp);

impl ValueNames for DeinterleaveOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        hints.name(self.even(ir), "res1");
        hints.name(self.odd(ir), "res2");
    }
}

impl Fold for DeinterleaveOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let joined = self.source(ir).defined_by::<InterleaveOp>(ir)?;
        (joined.lhs(ir).ty(ir) == self.even(ir).ty(ir)).then_some(())?;
        Folded::to_all([joined.lhs(ir), joined.rhs(ir)])
    }
}
