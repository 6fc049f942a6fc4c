//! The same elements, in the same order, under another shape.

use std::ops::Range;

use stratir::builtin::{DYNAMIC, DenseElementsAttr, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::support::{Checked, absorb_constants, check_count, check_groups, check_same_element};
use stratir_dialect_std::support::{dynamic_count, joined_size, parse_mixed, print_mixed, read_groups};
use stratir_dialect_std::support::{reassociation_of, require, result_names, shown, shown_numbers};

use super::cast::uncast;
use super::{EmptyOp, FromElementsOp, cast_to, checked, replace_and_cast, shape_of, size, with_shape};
use crate::interfaces::ResultShapes;

/// The most bytes of a constant that a fold copies. A larger one is viewed where it lies.
const MAX_COPIED_BYTES: usize = 1 << 12;

checked!(ReshapeOp, ExpandShapeOp, CollapseShapeOp);
result_names!(ReshapeOp: "reshape", ExpandShapeOp: "expanded", CollapseShapeOp: "collapsed");

/// The fold of an op that reshapes its first operand, where the result's type alone says all.
fn fold_reshape(op: Op, ir: &FoldContext<'_>) -> Option<Folded> {
    let (source, ty) = (op.operand(ir, 0), op.result_at(ir, 0).ty(ir));
    let shape = ty.ranked_shape(ir)?;
    // Two open sizes could be split in more than one way, and beside a 0 one is not determined.
    let open = dynamic_count(shape);
    (open == 0 || open == 1 && !shape.contains(&0)).then_some(())?;
    let is_reshape = |op: &Op| op.is::<ReshapeOp>(ir) || op.is::<ExpandShapeOp>(ir) || op.is::<CollapseShapeOp>(ir);
    let earlier = source.defining_op(ir).filter(is_reshape).map(|inner| inner.operand(ir, 0));
    if let Some(same) = [source].into_iter().chain(earlier).find(|each| each.ty(ir) == ty) {
        return Folded::to(same);
    }
    let elements = ir.constant(source)?.cast::<DenseElementsAttr>(ir)?;
    let bytes = Some(elements.bytes(ir)).filter(|bytes| bytes.len() <= MAX_COPIED_BYTES)?;
    Folded::to(DenseElementsAttr::from_bytes(ir, ty, bytes.to_vec()).ok()?)
}

/// Gives what an op reshapes the new shape in the first place.
fn reshape_at_source(op: impl Into<Op>, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let op: Op = op.into();
    let (source, ty) = (op.operand(rewriter, 0), op.result_at(rewriter, 0).ty(rewriter));
    NoMatch::unless(ty.element_count(rewriter).is_some(), "its shape is not static")?;
    if source.defined_by::<EmptyOp>(rewriter).is_some() {
        rewriter.replace_with(op, EmptyOp::build([], ty));
        return Ok(());
    }
    let listed = source.defined_by::<FromElementsOp>(rewriter).filter(|_| source.has_one_use(rewriter));
    let elements = listed.ok_or("its source has no shape to change")?.elements(rewriter).to_vec();
    rewriter.replace_with(op, FromElementsOp::build(elements, ty));
    Ok(())
}

/// Gives a tensor the sizes that another one lists, which must make as many elements.
#[op(
    "tensor.reshape",
    traits(NoMemoryEffect, ContextFree),
    implements(Verify, Fold, ValueNames),
    format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"
)]
pub struct ReshapeOp {
    /// The elements.
    source: Operand<AnyTensor>,
    /// The size of each new dimension.
    shape: Operand<RankedTensorType>,
    /// The elements in that shape.
    result: OpResult<AnyTensor>,
}

impl ReshapeOp {
    fn check(self, ir: &Ir) -> Checked {
        let (source, list, result) = (self.source(ir).ty(ir), self.shape(ir).ty(ir), self.result(ir).ty(ir));
        let length = shape_of(self.shape(ir), ir);
        let is_list = length.len() == 1 && Either::<SignlessInteger, Index>::accepts(list.element_or_self(ir), ir);
        require!(is_list, "needs a shape of integers in one dimension, not {}", shown(ir, list))?;
        check_same_element(source, result, ir)?;
        if let (Some(old), Some(new)) = (source.element_count(ir), result.element_count(ir)) {
            require!(old == new, "needs the number of elements to stay: {old}, not {new}")?;
        }
        let Some(rank) = result.ranked_shape(ir).map(<[i64]>::len) else { return Ok(()) };
        require!(
            length == [rank as i64],
            "needs a shape whose static length is the result's rank, {rank}, not {}",
            shown(ir, list)
        )
    }
}

impl Fold for ReshapeOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_reshape(self.into(), ir)
    }
}

/// Splits each dimension into a group of dimensions, whose sizes must have its size as their product.
#[op(
    "tensor.expand_shape",
    traits(Pure, ContextFree),
    implements(Verify, Fold, ResultShapes, ValueNames),
    patterns(absorb_output_shape, compose_expansions, expand_at_source),
    format = "$source $reassociation `output_shape` custom<Mixed>($output_shape, $static_output_shape) \
              attr-dict `:` type($source) `into` type($result)"
)]
pub struct ExpandShapeOp {
    /// The tensor.
    source: Operand<RankedTensorType>,
    /// The new dimensions that each old one becomes.
    reassociation: Property<ArrayOf<ArrayOf<i64>>>,
    /// The new sizes that are not static.
    output_shape: Vec<Operand<Index>>,
    /// The size of each new dimension, or [`DYNAMIC`].
    static_output_shape: Property<Vec<i64>>,
    /// The tensor with more dimensions.
    result: OpResult<RankedTensorType>,
}

/// The type of `like` with each group of these sizes joined.
fn collapsed(ir: &Ir, like: Value, shape: &[i64], groups: &[Range<usize>]) -> Option<Type> {
    let joined: Vec<_> = groups.iter().map(|group| joined_size(&shape[group.clone()])).collect();
    with_shape(like.ty(ir), ir, &joined)
}

/// The groups that result from taking each member of an `outer` group for one of the `inner` groups.
fn composed(outer: &[Range<usize>], inner: &[Range<usize>]) -> Vec<Range<usize>> {
    outer.iter().map(|group| inner[group.start].start..inner[group.end - 1].end).collect()
}

impl ExpandShapeOp {
    /// Creates one from the new dimensions that each old one becomes, and their sizes. The source is cast if those
    /// say more or less than its type.
    pub fn create(rewriter: &mut Rewriter<'_>, source: Value, groups: &[Range<usize>], sizes: &[Mixed]) -> Self {
        let (shape, open) = Mixed::split(rewriter, sizes, 0);
        let types = collapsed(rewriter, source, &shape, groups).zip(with_shape(source.ty(rewriter), rewriter, &shape));
        let (old, new) = types.expect("the source is a ranked tensor");
        let source = cast_to(rewriter, source, old);
        rewriter.create(Self::build(source, reassociation_of(rewriter, groups), open, shape, new))
    }

    /// The new dimensions that each old one becomes.
    pub fn groups(self, ir: &Ir) -> Vec<Range<usize>> {
        read_groups(ir, self.reassociation(ir))
    }

    fn check(self, ir: &Ir) -> Checked {
        let (source, result) = (self.source(ir), self.result(ir));
        let (shape, given) = (shape_of(result, ir), self.static_output_shape(ir));
        check_groups(ir, self.reassociation(ir), shape_of(source, ir), shape)?;
        check_same_element(source.ty(ir), result.ty(ir), ir)?;
        let agree = given.len() == shape.len()
            && shape.iter().zip(&given).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC);
        require!(
            agree,
            "needs an output shape that agrees with its result: {}, not {}",
            shown_numbers(shape),
            shown_numbers(&given)
        )?;
        check_count("one operand for each dynamic size", dynamic_count(&given), self.output_shape(ir).len())
    }

    /// The size of each new dimension, which is static where its type's is.
    pub fn sizes(self, ir: &Ir) -> Vec<Mixed> {
        let given = Mixed::list(ir, &self.static_output_shape(ir), self.output_shape(ir));
        let pick = |(given, &stated): (Mixed, &i64)| if stated == DYNAMIC { given } else { Mixed::Static(stated) };
        given.into_iter().zip(shape_of(self.result(ir), ir)).map(pick).collect()
    }
}

impl ResultShapes for ExpandShapeOp {
    fn result_size(self, rewriter: &mut Rewriter<'_>, _: usize, dimension: usize) -> Option<Mixed> {
        self.sizes(rewriter).get(dimension).copied()
    }
}

impl Fold for ExpandShapeOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_reshape(self.into(), ir)
    }
}

fn absorb_output_shape(op: ExpandShapeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let rest = absorb_constants(ir, &mut op.static_output_shape(ir), op.output_shape(ir), 0);
    NoMatch::unless(rest.len() < op.output_shape(ir).len(), "no size is a constant")?;
    let (source, groups, sizes) = (op.source(ir), op.groups(ir), op.sizes(ir));
    let new = ExpandShapeOp::create(rewriter, source, &groups, &sizes);
    replace_and_cast(rewriter, op, new);
    Ok(())
}

fn compose_expansions(op: ExpandShapeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let inner = op.source(ir).defined_by::<ExpandShapeOp>(ir).ok_or("its source is not expanded")?;
    let origin = Some(inner.source(ir)).filter(|origin| origin.defined_by::<ExpandShapeOp>(ir).is_none());
    let reassociation = reassociation_of(ir, &composed(&inner.groups(ir), &op.groups(ir)));
    op.set_source(rewriter, origin.ok_or("its source is composed first")?);
    op.set_reassociation(rewriter, reassociation);
    Ok(())
}

fn expand_at_source(op: ExpandShapeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    reshape_at_source(op, rewriter)
}

/// Joins each group of neighbouring dimensions into one.
#[op(
    "tensor.collapse_shape",
    traits(Pure, ContextFree),
    implements(Verify, Fold, ResultShapes, ValueNames),
    patterns(compose_collapses, collapse_before_cast, collapse_at_source),
    format = "$source $reassociation attr-dict `:` type($source) `into` type($result)"
)]
pub struct CollapseShapeOp {
    /// The tensor.
    source: Operand<RankedTensorType>,
    /// The old dimensions that make up each new one.
    reassociation: Property<ArrayOf<ArrayOf<i64>>>,
    /// The tensor with fewer dimensions.
    result: OpResult<RankedTensorType>,
}

impl CollapseShapeOp {
    /// Creates one from the old dimensions that make up each new one.
    pub fn create(rewriter: &mut Rewriter<'_>, source: Value, groups: &[Range<usize>]) -> Self {
        let ty =
            collapsed(rewriter, source, shape_of(source, rewriter), groups).expect("the source is a ranked tensor");
        rewriter.create(Self::build(source, reassociation_of(rewriter, groups), ty))
    }

    /// The old dimensions that make up each new one.
    pub fn groups(self, ir: &Ir) -> Vec<Range<usize>> {
        read_groups(ir, self.reassociation(ir))
    }

    fn check(self, ir: &Ir) -> Checked {
        let (source, result) = (self.source(ir), self.result(ir));
        check_groups(ir, self.reassociation(ir), shape_of(result, ir), shape_of(source, ir))?;
        check_same_element(source.ty(ir), result.ty(ir), ir)
    }
}

impl ResultShapes for CollapseShapeOp {
    fn result_size(self, rewriter: &mut Rewriter<'_>, _: usize, dimension: usize) -> Option<Mixed> {
        let (source, group) = (self.source(rewriter), self.groups(rewriter).get(dimension)?.clone());
        let sizes: Vec<_> = group.map(|old| size(rewriter, source, old)).collect();
        Some(Mixed::product(rewriter, &sizes))
    }
}

impl Fold for CollapseShapeOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let undone = self.source(ir).defined_by::<ExpandShapeOp>(ir).filter(|inner| {
            inner.reassociation(ir) == self.reassociation(ir) && inner.source(ir).ty(ir) == self.result(ir).ty(ir)
        });
        undone.map_or_else(|| fold_reshape(self.into(), ir), |inner| Folded::to(inner.source(ir)))
    }
}

fn compose_collapses(op: CollapseShapeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let inner = op.source(ir).defined_by::<CollapseShapeOp>(ir).ok_or("its source is not collapsed")?;
    let origin = Some(inner.source(ir)).filter(|origin| origin.defined_by::<CollapseShapeOp>(ir).is_none());
    let reassociation = reassociation_of(ir, &composed(&op.groups(ir), &inner.groups(ir)));
    op.set_source(rewriter, origin.ok_or("its source is composed first")?);
    op.set_reassociation(rewriter, reassociation);
    Ok(())
}

fn collapse_before_cast(op: CollapseShapeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let source = uncast(op.source(rewriter), rewriter).ok_or("its source is no cast")?;
    let new = CollapseShapeOp::create(rewriter, source, &op.groups(rewriter));
    replace_and_cast(rewriter, op, new);
    Ok(())
}

fn collapse_at_source(op: CollapseShapeOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    reshape_at_source(op, rewriter)
}
