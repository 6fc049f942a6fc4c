//! Looking through reshapes and fills, for the transforms that follow an element to where it is made.

use stratir::affine::AffineExpr;
use stratir::builtin::{DYNAMIC, DenseElementsAttr};
use stratir::prelude::*;
use stratir_dialect_std::arith::ConstantOp;
use stratir_dialect_tensor::interfaces::AnyStructured;
use stratir_dialect_tensor::tensor::{CollapseShapeOp, ExpandShapeOp};

use crate::linalg::structured::{TensorOrMemRef, input_count, shape_of};

/// The tensor that `tensor` is a reshape of, and where that has the element with these indices. A reshape that would
/// need a division gives nothing.
pub(super) fn before_reshape(ir: &Ir, tensor: Value, indices: &[AffineExpr]) -> Option<(Value, Vec<AffineExpr>)> {
    let zero = || AffineExpr::constant(0);
    if let Some(expansion) = tensor.defined_by::<ExpandShapeOp>(ir) {
        let shape = shape_of(tensor, ir);
        let joined = |group: std::ops::Range<usize>| {
            let mut parts = group.filter(|&dimension| shape[dimension] != 1);
            let first = parts.next().map_or_else(zero, |dimension| indices[dimension].clone());
            parts.try_fold(first, |outer, dimension| {
                (shape[dimension] != DYNAMIC).then(|| outer * shape[dimension] + &indices[dimension])
            })
        };
        let indices = expansion.groups(ir).into_iter().map(joined).collect::<Option<_>>()?;
        return Some((expansion.operand(ir, 0), indices));
    }
    let collapse = tensor.defined_by::<CollapseShapeOp>(ir)?;
    let source = collapse.operand(ir, 0);
    let shape = shape_of(source, ir);
    let mut split = vec![zero(); shape.len()];
    for (group, index) in collapse.groups(ir).into_iter().zip(indices) {
        let mut parts = group.filter(|&dimension| shape[dimension] != 1);
        if let Some(only) = parts.next() {
            split[only] = index.clone();
        }
        parts.next().is_none().then_some(())?;
    }
    Some((source, split))
}

/// Whether the indices reach each element of a shape once, as their counters go through all values.
pub(super) fn is_one_to_one(indices: &[AffineExpr], shape: &[i64]) -> bool {
    indices.iter().zip(shape).enumerate().all(|(at, (index, &size))| match index.as_dim() {
        Some(_) => !indices[..at].contains(index),
        None => index.as_constant() == Some(0) && size == 1,
    })
}

/// The one value that all elements of a tensor have.
#[derive(Clone, Copy)]
pub(super) enum Filling {
    Scalar(Value),
    Constant(Attribute),
}

impl Filling {
    /// That of a constant, or of the result of a fill in any form.
    pub(super) fn of(ir: &Ir, tensor: Value) -> Option<Self> {
        Self::of_constant(ir, tensor).or_else(|| Self::written_by(ir, tensor.defining_op(ir)?.interface(ir)?))
    }

    pub(super) fn of_constant(ir: &Ir, tensor: Value) -> Option<Self> {
        let all = tensor.constant(ir)?.cast::<DenseElementsAttr>(ir).filter(|all| all.is_splat(ir))?;
        let is_plain = Either::<AnyFloat, Either<SignlessInteger, Index>>::accepts(all.element_type(ir), ir);
        all.element(ir, 0).filter(|_| is_plain).map(Self::Constant)
    }

    /// What an op gives to all of its one destination, if it does nothing else.
    pub(super) fn written_by(ir: &Ir, nest: AnyStructured) -> Option<Self> {
        let (payload, destination) = (nest.payload(ir), input_count(*nest, ir));
        let end = payload.first_op(ir).filter(|first| first.next(ir).is_none() && first.operands(ir).len() == 1)?;
        let maps = nest.operand_maps(ir);
        let (map, shape) = (maps.get(destination)?.value(ir), shape_of(nest.operand(ir, destination), ir));
        // A loop that the destination does not have might be empty.
        (is_one_to_one(map.results(), shape) && !map.used_inputs().contains(&false)).then_some(())?;
        let value = end.operand(ir, 0);
        if value.block(ir) != Some(payload) {
            return Some(Self::Scalar(value));
        }
        let input = nest.operand(ir, (0..destination).find(|&at| nest.payload_argument(ir, at) == Some(value))?);
        (!TensorOrMemRef::accepts(input.ty(ir), ir)).then_some(Self::Scalar(input))
    }

    pub(super) fn value(self, rewriter: &mut Rewriter<'_>) -> Value {
        match self {
            Self::Scalar(value) => value,
            Self::Constant(number) => rewriter.create(ConstantOp::build(number)).result(rewriter),
        }
    }
}
