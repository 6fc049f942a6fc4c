//! Views that regroup or reorder dimensions.

use std::ops::Range;

use stratir::builtin::{AffineMapAttr, DYNAMIC, MemRefType};
use stratir::prelude::*;

use super::checks::{Checked, check_count, check_identity_layout, check_same_element, check_type, require};
use super::checks::{shown, shown_numbers};
use super::composition::{absorb_output_shape, collapse_before_cast, compose_collapse, compose_expansion};
use super::composition::{compose_transposes, expand_before_cast};
use super::regrouping::{check_groups, collapsed_type, expanded_type, read_groups};
use super::{LoadOp, Mixed, StridedMemRef, Strides, dynamic_count, parse_mixed, print_mixed};
use super::{ranked, result_names, views};
use crate::arith::IndexCastUIOp;

result_names!(ReshapeOp: "reshape", ExpandShapeOp: "expand_shape", CollapseShapeOp: "collapse_shape");
result_names!(TransposeOp: "transpose");
views!(ReshapeOp, ExpandShapeOp, CollapseShapeOp, TransposeOp);

/// A view of contiguous elements in a shape that is read from memory, and must have as many elements.
#[op(
    "memref.reshape",
    implements(Verify, MemoryEffects, ValueNames, View),
    format = "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)"
)]
pub struct ReshapeOp {
    /// The elements.
    source: Operand<AnyMemRef>,
    /// Holds the size of each new dimension.
    shape: Operand<MemRefType>,
    /// The view.
    result: OpResult<AnyMemRef>,
}

impl ReshapeOp {
    /// Creates the load of the size of one new dimension, as an index.
    pub(crate) fn read_size(self, rewriter: &mut Rewriter<'_>, dim: Value) -> Value {
        let (size, index) =
            (rewriter.create(LoadOp::build(self.shape(rewriter), [dim])).result(rewriter), dim.ty(rewriter));
        if size.ty(rewriter) == index {
            return size;
        }
        // No size is negative, so one of a narrow type may use its top bit.
        rewriter.create(IndexCastUIOp::build(size, index)).result(rewriter)
    }

    fn check(self, ir: &Ir) -> Checked {
        let (source, shape, result) = (self.source(ir).ty(ir), ranked(self.shape(ir), ir), self.result(ir).ty(ir));
        let is_list =
            shape.shape(ir).len() == 1 && Either::<SignlessInteger, Index>::accepts(shape.element_type(ir), ir);
        require!(is_list, "needs a shape of integers in one dimension, not {}", shown(ir, shape))?;
        check_same_element(source, result, ir)?;
        [source, result].into_iter().filter_map(|ty| ty.cast(ir)).try_for_each(|ty| check_identity_layout(ty, ir))?;
        let Some(rank) = result.ranked_shape(ir).map(<[i64]>::len) else { return Ok(()) };
        require!(
            shape.shape(ir) == [rank as i64],
            "needs a shape whose static length is the result's rank, {rank}, not {}",
            shown(ir, shape)
        )
    }
}

impl Verify for ReshapeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        self.check(ir).map_err(|problem| self.error(ir, problem))
    }
}

impl MemoryEffects for ReshapeOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Read, self.shape(ir));
    }
}

const REGROUPED: &str = "a result whose type follows from that of its source";

/// Splits each dimension into a group of dimensions, whose sizes must have its size as their product.
#[op(
    "memref.expand_shape",
    traits(Pure),
    implements(Verify, Fold, ValueNames, View),
    patterns(absorb_output_shape, expand_before_cast, compose_expansion),
    format = "$source $reassociation `output_shape` custom<Mixed>($output_shape, $static_output_shape) \
              attr-dict `:` type($source) `into` type($result)"
)]
pub struct ExpandShapeOp {
    /// The memref.
    source: Operand<StridedMemRef>,
    /// The new dimensions that each old one becomes.
    reassociation: Property<ArrayOf<ArrayOf<i64>>>,
    /// The new sizes that are not static.
    output_shape: Vec<Operand<Index>>,
    /// The size of each new dimension, or [`DYNAMIC`].
    static_output_shape: Property<Vec<i64>>,
    /// The view.
    result: OpResult<StridedMemRef>,
}

impl ExpandShapeOp {
    /// The new dimensions that each old one becomes.
    pub(crate) fn groups(self, ir: &Ir) -> Vec<Range<usize>> {
        read_groups(ir, self.reassociation(ir))
    }

    /// The size of each new dimension.
    pub(crate) fn sizes(self, ir: &Ir) -> Vec<Mixed> {
        Mixed::list(ir, &self.static_output_shape(ir), self.output_shape(ir))
    }

    fn check(self, ir: &Ir) -> Checked {
        let (source, result) = (ranked(self.source(ir), ir), ranked(self.result(ir), ir));
        let (shape, given) = (result.shape(ir), self.static_output_shape(ir));
        check_groups(ir, self.reassociation(ir), source.shape(ir), shape)?;
        check_type(ir, REGROUPED, expanded_type(ir, source, &self.groups(ir), shape)?, result)?;
        let agree = given.len() == shape.len() && shape.iter().zip(&given).all(|(&a, &b)| a == b || a == DYNAMIC);
        require!(
            agree,
            "needs an output shape that agrees with its result: {}, not {}",
            shown_numbers(shape),
            shown_numbers(&given)
        )?;
        check_count("one operand for each dynamic size", dynamic_count(&given), self.output_shape(ir).len())
    }
}

impl Verify for ExpandShapeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        self.check(ir).map_err(|problem| self.error(ir, problem))
    }
}

impl Fold for ExpandShapeOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (source, ty) = (self.source(ir), ranked(self.result(ir), ir));
        if ranked(source, ir) == ty {
            return Folded::to(source);
        }
        let inner = source.defined_by::<CollapseShapeOp>(ir)?;
        // Two open sizes could be split in another way than they were joined, and beside a 0 one is not determined.
        let is_determined = dynamic_count(ty.shape(ir)) <= 1 && !ty.shape(ir).contains(&0);
        let undoes = inner.reassociation(ir) == self.reassociation(ir) && ranked(inner.source(ir), ir) == ty;
        (is_determined && undoes).then(|| Folded::to(inner.source(ir)))?
    }
}

/// Joins each group of neighbouring dimensions, which must be contiguous in memory, into one.
#[op(
    "memref.collapse_shape",
    traits(Pure),
    implements(Verify, Fold, ValueNames, View),
    patterns(collapse_before_cast, compose_collapse),
    format = "$source $reassociation attr-dict `:` type($source) `into` type($result)"
)]
pub struct CollapseShapeOp {
    /// The memref.
    source: Operand<StridedMemRef>,
    /// The old dimensions that make up each new one.
    reassociation: Property<ArrayOf<ArrayOf<i64>>>,
    /// The view.
    result: OpResult<StridedMemRef>,
}

impl CollapseShapeOp {
    /// The old dimensions that make up each new one.
    pub(crate) fn groups(self, ir: &Ir) -> Vec<Range<usize>> {
        read_groups(ir, self.reassociation(ir))
    }

    fn check(self, ir: &Ir) -> Checked {
        let (source, result) = (ranked(self.source(ir), ir), ranked(self.result(ir), ir));
        check_groups(ir, self.reassociation(ir), result.shape(ir), source.shape(ir))?;
        check_type(ir, REGROUPED, collapsed_type(ir, source, &self.groups(ir))?, result)
    }
}

impl Verify for CollapseShapeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        self.check(ir).map_err(|problem| self.error(ir, problem))
    }
}

impl Fold for CollapseShapeOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        if source.ty(ir) == ty {
            return Folded::to(source);
        }
        let inner = source.defined_by::<ExpandShapeOp>(ir)?;
        let undoes = inner.reassociation(ir) == self.reassociation(ir) && inner.source(ir).ty(ir) == ty;
        undoes.then(|| Folded::to(inner.source(ir)))?
    }
}

/// A view with the dimensions in another order.
#[op("memref.transpose", traits(Pure), implements(Verify, Fold, ValueNames, View), patterns(compose_transposes), format = custom)]
pub struct TransposeOp {
    /// The memref.
    source: Operand<StridedMemRef>,
    /// For each new dimension, the old one that it is.
    permutation: Property<AffineMapAttr>,
    /// The view.
    result: OpResult<StridedMemRef>,
}

impl TransposeOp {
    pub(crate) fn order(self, ir: &Ir) -> impl Iterator<Item = usize> {
        self.permutation(ir).value(ir).results().iter().filter_map(|result| Some(result.as_dim()? as usize))
    }

    fn check(self, ir: &Ir) -> Checked {
        let (source, result) = (ranked(self.source(ir), ir), ranked(self.result(ir), ir));
        let (map, sizes) = (self.permutation(ir).value(ir), source.shape(ir));
        let is_permutation = map.is_permutation() && map.dim_count() as usize == sizes.len();
        require!(is_permutation, "needs a permutation of its {} dimensions, not {map}", sizes.len())?;
        let old = Strides::of(ir, source).ok_or("needs a source with a strided layout")?;
        let layout = Strides { strides: self.order(ir).map(|dim| old.strides[dim]).collect(), ..old };
        let shape: Vec<_> = self.order(ir).map(|dim| sizes[dim]).collect();
        let wanted = layout.memref(ir, &shape, source).ok_or("needs sizes that a memref can have")?;
        // The result may spell the same layout in another way.
        if Strides::of(ir, result).and_then(|layout| layout.memref(ir, result.shape(ir), result)) == Some(wanted) {
            return Ok(());
        }
        check_type(ir, "a result with the sizes and strides of its source in that order", wanted, result)
    }
}

impl Verify for TransposeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        self.check(ir).map_err(|problem| self.error(ir, problem))
    }
}

impl Fold for TransposeOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        if source.ty(ir) == ty && self.order(ir).is_sorted() {
            return Folded::to(source);
        }
        let inner = source.defined_by::<Self>(ir).filter(|inner| inner.source(ir).ty(ir) == ty)?;
        let first: Vec<_> = inner.order(ir).collect();
        self.order(ir).map(|dim| first.get(dim)).is_sorted().then(|| Folded::to(inner.source(ir)))?
    }
}

impl OpSyntax for TransposeOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (source, map) = (parser.operand()?, parser.affine_map()?);
        parser.attribute_dictionary()?;
        parser.expect(":")?;
        let ty = parser.ty()?;
        let source = parser.resolve(source, ty)?;
        parser.expect("to")?;
        let (result, permutation) = (parser.ty()?, AffineMapAttr::new(parser.context(), map));
        parser.build(Self::build(source, permutation, result))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.write(" ");
        printer.value(self.source(ir));
        printer.display(format_args!(" {}", self.permutation(ir).value(ir)));
        printer.attribute_dictionary(self, &["permutation"]);
        printer.write(" : ");
        printer.ty(self.source(ir).ty(ir));
        printer.write(" to ");
        printer.ty(self.result(ir).ty(ir));
    }
}
