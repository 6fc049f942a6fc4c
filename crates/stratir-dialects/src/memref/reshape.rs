//! Views that regroup or reorder dimensions.

use std::ops::Range;

use smallvec::smallvec;
use stratir::builtin::{AffineMapAttr, ArrayAttr, DYNAMIC, IntegerAttr, MemRefType};
use stratir::prelude::*;

use super::strides::{has_identity_layout, may_equal, product};
use super::{StridedMemRef, Strides, check_same_element, check_same_space, dynamic_count, parse_mixed, print_mixed};
use super::{ranked, require, result_names, views};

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

impl Verify for ReshapeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (source, shape, result) = (self.source(ir).ty(ir), ranked(self.shape(ir), ir), self.result(ir).ty(ir));
        let is_list =
            shape.shape(ir).len() == 1 && Either::<SignlessInteger, Index>::accepts(shape.element_type(ir), ir);
        let is_plain = |ty: Type| ty.cast::<MemRefType>(ir).is_none_or(|ty| has_identity_layout(ty, ir));
        let fits = result.ranked_shape(ir).is_none_or(|sizes| shape.shape(ir) == [sizes.len() as i64]);
        require(is_list, "needs a shape of integers in one dimension")
            .and(check_same_element(source, result, ir))
            .and(require(is_plain(source) && is_plain(result), "needs memrefs with the identity layout"))
            .and(require(fits, "needs a shape whose static length is the result's rank"))
            .map_err(|problem| self.error(ir, problem))
    }
}

impl MemoryEffects for ReshapeOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        effects.add(EffectKind::Read, self.shape(ir));
    }
}

/// The dimensions of `expanded` that make up each one of `collapsed`.
fn groups(
    context: &Context,
    reassociation: ArrayAttr,
    collapsed: &[i64],
    expanded: &[i64],
) -> Result<Vec<Range<usize>>, &'static str> {
    const ORDER: &str = "needs groups that list each of the expanded dimensions once, in order";
    require(collapsed.len() <= expanded.len(), "changes the rank in the wrong direction")?;
    require(reassociation.items(context).len() == collapsed.len(), "needs one group for each collapsed dimension")?;
    let (mut groups, mut next) = (Vec::new(), 0);
    for (&group, &size) in reassociation.items(context).iter().zip(collapsed) {
        let start = next;
        for &dim in ArrayAttr::from_unchecked(group).items(context) {
            require(IntegerAttr::from_unchecked(dim).value(context).to_u64() == Some(next as u64), ORDER)?;
            next += 1;
        }
        let sizes = expanded.get(start..next).filter(|sizes| !sizes.is_empty()).ok_or(ORDER)?;
        let total = if sizes.contains(&DYNAMIC) { DYNAMIC } else { sizes.iter().copied().fold(1, product) };
        require(total == size, "needs each collapsed size to be the product of its group")?;
        groups.push(start..next);
    }
    require(next == expanded.len() || next == 0 && expanded.iter().all(|&size| size == 1), ORDER)?;
    Ok(groups)
}

/// Checks `result` against the layout that `derive` finds from that of `source`. The identity stays the identity.
fn check_regrouped(
    context: &Context,
    source: MemRefType,
    result: MemRefType,
    derive: impl FnOnce(Strides) -> Result<Strides, &'static str>,
) -> Result<(), &'static str> {
    check_same_element(source.into(), result.into(), context)?;
    check_same_space(source.into(), result.into(), context)?;
    let is_right = match Strides::of(context, source).filter(|_| !has_identity_layout(source, context)) {
        Some(layout) => derive(layout)?.memref(context, result.shape(context), source) == Some(result),
        None => result.layout(context).is_none(),
    };
    require(is_right, "needs a result whose layout follows from that of its source")
}

/// Splits each dimension into a group of dimensions, whose sizes must have its size as their product.
#[op(
    "memref.expand_shape",
    traits(Pure),
    implements(Verify, Fold, ValueNames, View),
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
    fn check(self, ir: &Ir) -> Result<(), &'static str> {
        let (source, result) = (ranked(self.source(ir), ir), ranked(self.result(ir), ir));
        let (shape, given) = (result.shape(ir), self.static_output_shape(ir));
        let groups = groups(ir, self.reassociation(ir), source.shape(ir), shape)?;
        check_regrouped(ir, source, result, |old| {
            let mut new = Strides { offset: old.offset, strides: smallvec![1; shape.len()] };
            for (group, mut stride) in groups.into_iter().zip(old.strides) {
                for dim in group.rev() {
                    new.strides[dim] = stride;
                    stride = product(stride, shape[dim]);
                }
            }
            Ok(new)
        })?;
        let agree = given.len() == shape.len() && shape.iter().zip(&given).all(|(&a, &b)| a == b || a == DYNAMIC);
        require(agree, "needs an output shape that agrees with its result")?;
        require(dynamic_count(&given) == self.output_shape(ir).len(), "needs one operand for each dynamic size")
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

/// The stride of the dimension that these are joined into.
fn joined_stride(sizes: &[i64], strides: &[i64]) -> Result<i64, &'static str> {
    let innermost = sizes.iter().rposition(|&size| size != 1).unwrap_or(0);
    // An open size may turn out to be 1, and then its stride means nothing.
    let joined = if sizes[innermost] != DYNAMIC || innermost == 0 { strides[innermost] } else { DYNAMIC };
    let mut expected = joined;
    for dim in (1..sizes.len()).rev() {
        expected = product(expected, sizes[dim]);
        let is_contiguous = sizes[dim - 1] == 1 || may_equal(expected, strides[dim - 1]);
        require(is_contiguous, "cannot join dimensions that are not contiguous")?;
    }
    Ok(joined)
}

impl Verify for CollapseShapeOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (source, result) = (ranked(self.source(ir), ir), ranked(self.result(ir), ir));
        let checked = groups(ir, self.reassociation(ir), result.shape(ir), source.shape(ir)).and_then(|groups| {
            check_regrouped(ir, source, result, |old| {
                let join = |group: Range<usize>| joined_stride(&source.shape(ir)[group.clone()], &old.strides[group]);
                Ok(Strides { offset: old.offset, strides: groups.into_iter().map(join).collect::<Result<_, _>>()? })
            })
        });
        checked.map_err(|problem| self.error(ir, problem))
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
#[op("memref.transpose", traits(Pure), implements(Verify, Fold, ValueNames, View), format = custom)]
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

    fn check(self, ir: &Ir) -> Result<(), &'static str> {
        let (source, result) = (ranked(self.source(ir), ir), ranked(self.result(ir), ir));
        let (map, shape) = (self.permutation(ir).value(ir), source.shape(ir));
        require(
            map.is_permutation() && map.dim_count() as usize == shape.len(),
            "needs a permutation of its dimensions",
        )?;
        check_same_element(source.into(), result.into(), ir)?;
        check_same_space(source.into(), result.into(), ir)?;
        let permute = |old: Strides| Strides { strides: self.order(ir).map(|dim| old.strides[dim]).collect(), ..old };
        let is_permuted = self.order(ir).map(|dim| &shape[dim]).eq(result.shape(ir))
            && Strides::of(ir, source).map(permute) == Strides::of(ir, result);
        require(is_permuted, "needs a result with the sizes and strides of its source in that order")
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
