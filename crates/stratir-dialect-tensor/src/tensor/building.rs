//! Making a tensor from nothing, from scalars, or from other tensors side by side.

use stratir::builtin::{DYNAMIC, DenseElementsAttr, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::support::{Checked, absorb_constants, check_count, check_same_element, dynamic_count};
use stratir_dialect_std::support::{require, result_names, shown, shown_numbers};

use super::{checked, element_of, replace_and_cast, shape_of, size, with_shape};
use crate::interfaces::ResultShapes;

checked!(EmptyOp, SplatOp, FromElementsOp, ConcatOp);
result_names!(SplatOp: "splat", FromElementsOp: "from_elements", ConcatOp: "concat");

/// Checks the number of values that are given for the open sizes of an op's result.
pub(crate) fn check_sizes(ir: &Ir, result: Value, sizes: Values<'_>) -> Checked {
    check_count("one size for each `?`", dynamic_count(shape_of(result, ir)), sizes.len())
}

/// The one of `sizes` that stands for an open dimension of `result`.
pub(crate) fn given_size(ir: &Ir, result: Value, sizes: Values<'_>, dimension: usize) -> Option<Mixed> {
    sizes.get(dynamic_count(shape_of(result, ir).get(..dimension)?)).map(Mixed::Dynamic)
}

/// The type of `result` with the constants among its `sizes` in it, and the other sizes.
pub(crate) fn absorb_sizes(ir: &Ir, result: Value, sizes: Values<'_>) -> Result<(Type, Vec<Value>), NoMatch> {
    let (mut shape, count) = (shape_of(result, ir).to_vec(), sizes.len());
    let rest = absorb_constants(ir, &mut shape, sizes, 0);
    NoMatch::unless(rest.len() < count, "no size is a constant")?;
    Ok((with_shape(result.ty(ir), ir, &shape).ok_or("the sizes are not valid")?, rest))
}

/// A tensor whose elements are all poison. It gives a shape to the destination of an op that overwrites it.
#[op(
    "tensor.empty",
    traits(Pure, ContextFree),
    implements(Verify, ResultShapes),
    patterns(absorb_empty_sizes),
    format = "`(` $dynamic_sizes `)` attr-dict `:` type($result)"
)]
pub struct EmptyOp {
    /// The size of each dimension that the type leaves open.
    dynamic_sizes: Vec<Operand<Index>>,
    /// The tensor.
    result: OpResult<RankedTensorType>,
}

impl EmptyOp {
    /// Creates one with these sizes.
    pub fn create(rewriter: &mut Rewriter<'_>, sizes: &[Mixed], element: Type) -> Self {
        let (shape, open) = Mixed::split(rewriter, sizes, 0);
        rewriter.create(Self::build(open, RankedTensorType::new(rewriter, shape, element, None)))
    }

    fn check(self, ir: &Ir) -> Checked {
        check_sizes(ir, self.result(ir), self.dynamic_sizes(ir))
    }
}

impl ResultShapes for EmptyOp {
    fn result_size(self, rewriter: &mut Rewriter<'_>, _: usize, dimension: usize) -> Option<Mixed> {
        given_size(rewriter, self.result(rewriter), self.dynamic_sizes(rewriter), dimension)
    }
}

fn absorb_empty_sizes(op: EmptyOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (ty, sizes) = absorb_sizes(rewriter, op.result(rewriter), op.dynamic_sizes(rewriter))?;
    let new = rewriter.create(EmptyOp::build(sizes, ty));
    replace_and_cast(rewriter, op, new);
    Ok(())
}

/// A tensor whose elements are all one value.
#[op(
    "tensor.splat",
    traits(Pure, ContextFree),
    implements(Verify, Fold, ResultShapes, ValueNames),
    format = "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($result)"
)]
pub struct SplatOp {
    /// The value.
    #[type_from(result, element_of)]
    input: Operand,
    /// The size of each dimension that the type leaves open.
    dynamic_sizes: Vec<Operand<Index>>,
    /// The tensor.
    result: OpResult<RankedTensorType>,
}

impl SplatOp {
    fn check(self, ir: &Ir) -> Checked {
        check_sizes(ir, self.result(ir), self.dynamic_sizes(ir))
    }
}

impl ResultShapes for SplatOp {
    fn result_size(self, rewriter: &mut Rewriter<'_>, _: usize, dimension: usize) -> Option<Mixed> {
        given_size(rewriter, self.result(rewriter), self.dynamic_sizes(rewriter), dimension)
    }
}

impl Fold for SplatOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let input = self.input(ir);
        (self.dynamic_sizes(ir).is_empty() && input.ty(ir).scalar_width(ir).is_some()).then_some(())?;
        Folded::to(DenseElementsAttr::splat(ir, self.result(ir).ty(ir), ir.constant(input)?).ok()?)
    }
}

/// A tensor of these values, row after row.
#[op(
    "tensor.from_elements",
    traits(Pure, ContextFree),
    implements(Verify, Fold, ValueNames),
    format = "$elements attr-dict `:` type($result)"
)]
pub struct FromElementsOp {
    /// The values.
    #[type_from(result, element_of)]
    elements: Vec<Operand>,
    /// The tensor, whose sizes are static.
    result: OpResult<RankedTensorType>,
}

impl FromElementsOp {
    fn check(self, ir: &Ir) -> Checked {
        let ty = self.result(ir).ty(ir);
        let count = ty.element_count(ir).ok_or_else(|| format!("needs a static shape, not {}", shown(ir, ty)))?;
        check_count("one operand for each element", count.try_into().unwrap_or(usize::MAX), self.elements(ir).len())
    }
}

impl Fold for FromElementsOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (ty, elements) = (self.result(ir).ty(ir), self.elements(ir));
        ty.element_or_self(ir).scalar_width(ir)?;
        let constant = if ty.element_or_self(ir).float_format(ir).is_some() {
            DenseElementsAttr::from_floats(ir, ty, elements.map(|each| ir.float(each)).collect::<Option<Vec<_>>>()?)
        } else {
            DenseElementsAttr::from_ints(ir, ty, elements.map(|each| ir.int(each)).collect::<Option<Vec<_>>>()?)
        };
        Folded::to(constant.ok()?)
    }
}

/// Joins tensors along one dimension. Their other sizes must agree.
#[op(
    "tensor.concat",
    traits(NoMemoryEffect, ContextFree),
    implements(Verify, Fold, ResultShapes, ValueNames),
    format = "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type(operands, results)"
)]
pub struct ConcatOp {
    /// The dimension.
    dim: Property<u64>,
    /// The parts, in order.
    inputs: Vec<Operand<RankedTensorType>>,
    /// The whole.
    result: OpResult<RankedTensorType>,
}

impl ConcatOp {
    fn check(self, ir: &Ir) -> Checked {
        let (result, along) = (self.result(ir), self.dim(ir) as usize);
        let rank = shape_of(result, ir).len();
        require!(!self.inputs(ir).is_empty(), "needs at least one input")?;
        require!(along < rank, "needs a dimension below its rank, {rank}, not {}", along as i64)?;
        let mut joined = vec![DYNAMIC; rank];
        joined[along] = 0;
        for input in self.inputs(ir) {
            check_same_element(result.ty(ir), input.ty(ir), ir)?;
            check_count("inputs of its result's rank", rank, shape_of(input, ir).len())?;
            for (dim, (known, &own)) in joined.iter_mut().zip(shape_of(input, ir)).enumerate() {
                let is_open = *known == DYNAMIC || own == DYNAMIC;
                if dim == along {
                    *known = known.checked_add(own).filter(|_| !is_open).unwrap_or(DYNAMIC);
                } else {
                    require!(is_open || *known == own, "needs one size in dimension {dim}, not {known} and {own}")?;
                    *known = own.max(*known);
                }
            }
        }
        let agree = joined.iter().zip(shape_of(result, ir)).all(|(&a, &b)| a == b || a == DYNAMIC || b == DYNAMIC);
        require!(agree, "needs a result with the sizes {}, not {}", shown_numbers(&joined), shown(ir, result.ty(ir)))
    }
}

impl ResultShapes for ConcatOp {
    fn result_size(self, rewriter: &mut Rewriter<'_>, _: usize, dimension: usize) -> Option<Mixed> {
        let count = if dimension as u64 == self.dim(rewriter) { usize::MAX } else { 1 };
        Some(self.inputs(rewriter).to_vec().into_iter().take(count).fold(Mixed::Static(0), |total, input| {
            let own = size(rewriter, input, dimension);
            total.plus(rewriter, own)
        }))
    }
}

impl Fold for ConcatOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let only = self.inputs(ir).get(0).filter(|_| self.inputs(ir).len() == 1)?;
        (only.ty(ir) == self.result(ir).ty(ir)).then(|| Folded::to(only))?
    }
}
