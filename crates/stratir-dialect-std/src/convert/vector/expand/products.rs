//! Contractions, outer products and reductions of several dimensions, each as a [`Combination`].

use stratir::OpKind;
use stratir::prelude::*;

use super::combining::{Combination, Indexed, check_kind};
use super::sweep::Expander;
use super::{Expanded, ReductionLanes, shape_of, value};
use crate::vector::{CombiningKind, ContractOp, MultiReductionOp, OuterProductOp};
use crate::{arith, ub};

/// Rows of the result that are shorter than this waste most of a register.
const SHORT_ROW: i64 = 4;

/// The op that converts a factor to the accumulator's element type, if they differ.
fn conversion(context: &Context, from: Type, to: Type) -> Result<Option<OpKind>, NoMatch> {
    if from == to {
        return Ok(None);
    }
    let are = |accepts: fn(Type, &Context) -> bool| accepts(from, context) && accepts(to, context);
    let (old, new) = (from.scalar_width(context), to.scalar_width(context));
    Ok(Some(if are(AnyFloat::accepts) && old != new {
        if old < new { OpKind::of::<arith::ExtFOp>() } else { OpKind::of::<arith::TruncFOp>() }
    } else if are(SignlessInteger::accepts) {
        if old < new { OpKind::of::<arith::ExtSIOp>() } else { OpKind::of::<arith::TruncIOp>() }
    } else if are(Either::<SignlessInteger, Index>::accepts) {
        OpKind::of::<arith::IndexCastOp>()
    } else if SignlessInteger::accepts(from, context) && AnyFloat::accepts(to, context) {
        OpKind::of::<arith::SIToFPOp>()
    } else {
        return NoMatch::because("its factors cannot be converted to the type of its accumulator");
    }))
}

pub(super) fn contract(
    rw: &mut Rewriter<'_>,
    expander: &mut Expander,
    op: ContractOp,
    mask: Option<Value>,
) -> Expanded {
    let (kind, element, dims) = (op.kind(rw), op.acc(rw).ty(rw).element_or_self(rw), op.operand_dims(rw));
    check_kind(rw, kind, element)?;
    let conversion = conversion(rw, op.lhs(rw).ty(rw).element_or_self(rw), element)?;
    let (mut space, mut factors) = (vec![1; op.iterator_types(rw).items(rw).len()], Vec::new());
    for (mut factor, dims) in [op.lhs(rw), op.rhs(rw)].into_iter().zip(&dims) {
        dims.iter().zip(shape_of(rw, factor)).for_each(|(&dim, size)| space[dim] = size);
        if let Some(kind) = conversion {
            let ty = factor.ty(rw).with_element(rw, element);
            factor = value(rw, OpState::new(rw, kind).operands([factor]).result_types(ty));
        }
        factors.push(Indexed { value: factor, dims: dims.clone() });
    }
    // The accumulator's own rows need no reduction across lanes, which is slow.
    let of_factor = *dims[0].last().expect("a factor has a dimension");
    let is_long = |dim: &usize| space[*dim] >= SHORT_ROW.min(space[of_factor]);
    let lane_dim = dims[2].last().copied().filter(is_long).unwrap_or(of_factor);
    let acc = Indexed { value: op.acc(rw), dims: dims[2].clone() };
    Ok(vec![Combination { space, lane_dim, factors, acc, kind: Some(kind), mask }.create(rw, expander)])
}

pub(super) fn outer_product(
    rw: &mut Rewriter<'_>,
    expander: &mut Expander,
    op: OuterProductOp,
    mask: Option<Value>,
) -> Expanded {
    let (ty, space, kind) = (op.result(rw).ty(rw), shape_of(rw, op.result(rw)), op.acc(rw).map(|_| op.kind(rw)));
    check_kind(rw, kind.unwrap_or(CombiningKind::Mul), ty)?;
    let factors = vec![
        Indexed { value: op.lhs(rw), dims: vec![0] },
        Indexed { value: op.rhs(rw), dims: (1..space.len()).collect() },
    ];
    // With no accumulator, the lanes that a mask leaves out may hold anything, so they may as well hold the products.
    let (acc, mask) = match op.acc(rw) {
        Some(acc) => (acc, mask),
        None => (value(rw, ub::PoisonOp::build(ty)), None),
    };
    let acc = Indexed { value: acc, dims: (0..space.len()).collect() };
    Ok(vec![Combination { lane_dim: space.len() - 1, space, factors, acc, kind, mask }.create(rw, expander)])
}

pub(super) fn multi_reduction(
    rw: &mut Rewriter<'_>,
    expander: &mut Expander,
    op: MultiReductionOp,
    mask: Option<Value>,
    lanes: ReductionLanes,
) -> Expanded {
    let (kind, space, kept) = (op.kind(rw), shape_of(rw, op.source(rw)), op.kept_dims(rw));
    check_kind(rw, kind, op.acc(rw).ty(rw))?;
    // With any of these, each element of the result still meets its own elements in row-major order.
    let lane_dim = match lanes {
        ReductionLanes::Last => None,
        ReductionLanes::Kept => kept.last().copied(),
        ReductionLanes::Reduced => (0..space.len()).rfind(|dim| !kept.contains(dim)),
    };
    let lane_dim = lane_dim.unwrap_or(space.len() - 1);
    let factors = vec![Indexed { value: op.source(rw), dims: (0..space.len()).collect() }];
    let acc = Indexed { value: op.acc(rw), dims: kept };
    Ok(vec![Combination { space, lane_dim, factors, acc, kind: Some(kind), mask }.create(rw, expander)])
}
