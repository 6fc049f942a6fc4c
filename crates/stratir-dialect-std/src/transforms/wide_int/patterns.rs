//! What each op on wide integers becomes.

use stratir::OpKind;
use stratir::builtin::{DenseElementsAttr, IntegerAttr};
use stratir::convert::{Conversion, Converter};
use stratir::num::Int;
use stratir::prelude::*;

use super::Halving;
use super::division::divide;
use super::pair::Pair;
use crate::arith::{self, CmpIPredicate};
use crate::transforms::arith_expand::Expansion;
use crate::transforms::emit::Emit;
use crate::{math, ub, vector};

/// What stands for each result of an op: two halves, or the one value of a result that is not wide.
pub(super) type Parts = Vec<Vec<Value>>;

type Split = dyn Fn(&mut Converter<'_>, Op, &[Value]) -> Result<Parts, NoMatch> + Send + Sync;

fn rule_for_kind(halving: Halving, conversion: &mut Conversion, kind: OpKind, split: Box<Split>) {
    conversion.add_for_kind(kind, "arith-emulate-wide-int", move |op, converter| {
        NoMatch::unless(halving.can_split(op, converter), "it has no wide integers, or has other wide ones")?;
        let operands = converter.operands(op)?;
        let parts = split(converter, op, &operands)?;
        converter.replace_with_many(op, &parts);
        Ok(())
    });
}

/// Adds a pattern that is given the op's operands, with two halves for each wide one. An op that it refuses stays.
pub(super) fn rule<T: OpHandle>(
    halving: Halving,
    conversion: &mut Conversion,
    split: impl Fn(&mut Rewriter<'_>, T, &[Value]) -> Result<Parts, NoMatch> + Send + Sync + 'static,
) {
    let split = move |converter: &mut Converter<'_>, op: Op, operands: &[Value]| {
        let op = op.expect_cast(converter);
        split(converter, op, operands)
    };
    rule_for_kind(halving, conversion, OpKind::of::<T>(), Box::new(split));
}

/// The wide operand whose halves start at `first`.
pub(super) fn pair_at(operands: &[Value], first: usize) -> Pair {
    Pair::new(operands[first], operands[first + 1])
}

fn binary<T: OpHandle>(
    halving: Halving,
    conversion: &mut Conversion,
    compute: fn(Pair, &mut Rewriter<'_>, Pair) -> Pair,
) {
    rule(halving, conversion, move |rewriter, _: T, operands| {
        Ok(vec![compute(pair_at(operands, 0), rewriter, pair_at(operands, 2)).to_vec()])
    });
}

fn unary<T: OpHandle>(halving: Halving, conversion: &mut Conversion, compute: fn(Pair, &mut Rewriter<'_>) -> Pair) {
    rule(halving, conversion, move |rewriter, _: T, operands| {
        Ok(vec![compute(pair_at(operands, 0), rewriter).to_vec()])
    });
}

pub(super) fn add(halving: Halving, conversion: &mut Conversion) {
    binary::<arith::AddIOp>(halving, conversion, Pair::add);
    binary::<arith::SubIOp>(halving, conversion, Pair::subtract);
    binary::<arith::MulIOp>(halving, conversion, Pair::multiply);
    binary::<arith::AndIOp>(halving, conversion, Pair::bitwise::<arith::AndIOp>);
    binary::<arith::OrIOp>(halving, conversion, Pair::bitwise::<arith::OrIOp>);
    binary::<arith::XOrIOp>(halving, conversion, Pair::bitwise::<arith::XOrIOp>);
    // An amount that does not fit its low half gives poison.
    binary::<arith::ShLIOp>(halving, conversion, |lhs, rewriter, amount| lhs.shift_left(rewriter, amount.low));
    binary::<arith::ShRUIOp>(halving, conversion, |lhs, rewriter, amount| lhs.shift_right(rewriter, amount.low, false));
    binary::<arith::ShRSIOp>(halving, conversion, |lhs, rewriter, amount| lhs.shift_right(rewriter, amount.low, true));
    binary::<arith::DivUIOp>(halving, conversion, |lhs, rewriter, rhs| divide(rewriter, lhs, rhs, false)[0]);
    binary::<arith::DivSIOp>(halving, conversion, |lhs, rewriter, rhs| divide(rewriter, lhs, rhs, true)[0]);
    binary::<arith::RemUIOp>(halving, conversion, |lhs, rewriter, rhs| divide(rewriter, lhs, rhs, false)[1]);
    binary::<arith::RemSIOp>(halving, conversion, |lhs, rewriter, rhs| divide(rewriter, lhs, rhs, true)[1]);
    unary::<math::AbsIOp>(halving, conversion, |value, rewriter| value.magnitude(rewriter).0);
    unary::<math::CountLeadingZerosOp>(halving, conversion, |value, rewriter| {
        count_zeros::<math::CountLeadingZerosOp>(rewriter, value.high, value.low)
    });
    unary::<math::CountTrailingZerosOp>(halving, conversion, |value, rewriter| {
        count_zeros::<math::CountTrailingZerosOp>(rewriter, value.low, value.high)
    });
    unary::<math::CtPopOp>(halving, conversion, |value, rewriter| {
        let counts = value.map(|part| rewriter.emit::<math::CtPopOp>(&[part], part.ty(rewriter)));
        add_counts(rewriter, counts.low, counts.high)
    });

    rule(halving, conversion, move |rewriter, op: arith::ConstantOp, _| split_constant(halving, rewriter, op));
    rule(halving, conversion, move |rewriter, op: ub::PoisonOp, _| {
        let half = rewriter.value(ub::PoisonOp::build(halving.half_of(op.result(rewriter).ty(rewriter), rewriter)));
        Ok(vec![vec![half; 2]])
    });
    rule(halving, conversion, |rewriter, op: arith::CmpIOp, operands| {
        let predicate = op.predicate(rewriter);
        Ok(vec![vec![pair_at(operands, 0).compare(rewriter, predicate, pair_at(operands, 2))]])
    });
    rule(halving, conversion, |rewriter, _: arith::AddUIExtendedOp, operands| {
        let sum = pair_at(operands, 0).add(rewriter, pair_at(operands, 2));
        Ok(vec![sum.to_vec(), vec![sum.compare(rewriter, CmpIPredicate::Ult, pair_at(operands, 0))]])
    });
    let multiply = |rewriter: &mut Rewriter<'_>, operands: &[Value], is_signed| {
        Ok(pair_at(operands, 0).multiply_extended(rewriter, pair_at(operands, 2), is_signed).map(Pair::to_vec).to_vec())
    };
    rule(halving, conversion, move |rewriter, _: arith::MulUIExtendedOp, operands| multiply(rewriter, operands, false));
    rule(halving, conversion, move |rewriter, _: arith::MulSIExtendedOp, operands| multiply(rewriter, operands, true));

    add_by_halves(halving, conversion);
    add_expansions(halving, conversion);
}

/// Adds the ops that only move elements, and so treat each half as they treated the whole.
fn add_by_halves(halving: Halving, conversion: &mut Conversion) {
    let kinds = [
        OpKind::of::<arith::SelectOp>(),
        OpKind::of::<vector::BroadcastOp>(),
        OpKind::of::<vector::ExtractOp>(),
        OpKind::of::<vector::FromElementsOp>(),
        OpKind::of::<vector::InsertOp>(),
        OpKind::of::<vector::ShapeCastOp>(),
        OpKind::of::<vector::ShuffleOp>(),
        OpKind::of::<vector::ToElementsOp>(),
    ];
    let split = move |converter: &mut Converter<'_>, op: Op, operands: &[Value]| {
        let (mut rest, mut lists) = (operands, [Vec::new(), Vec::new()]);
        for ty in op.operands(converter).types() {
            let (own, later) = rest.split_at(if halving.is_wide(ty, converter) { 2 } else { 1 });
            lists[0].push(own[0]);
            lists[1].push(own[own.len() - 1]);
            rest = later;
        }
        let types: Vec<_> = op.results(converter).types().map(|ty| halving.half_of(ty, converter)).collect();
        let [low, high] =
            lists.map(|list| converter.create(OpState::of(converter, op).operands(list).result_types(types.clone())));
        Ok(low.results(converter).zip(high.results(converter)).map(|(low, high)| vec![low, high]).collect())
    };
    kinds.into_iter().for_each(|kind| rule_for_kind(halving, conversion, kind, Box::new(split)));
}

/// Adds the ops that become other ops on wide integers, which are split in their turn.
fn add_expansions(halving: Halving, conversion: &mut Conversion) {
    let kinds = [
        OpKind::of::<arith::CeilDivSIOp>(),
        OpKind::of::<arith::CeilDivUIOp>(),
        OpKind::of::<arith::FloorDivSIOp>(),
        OpKind::of::<arith::MaxSIOp>(),
        OpKind::of::<arith::MaxUIOp>(),
        OpKind::of::<arith::MinSIOp>(),
        OpKind::of::<arith::MinUIOp>(),
    ];
    for kind in kinds {
        conversion.add_for_kind(kind, "arith-emulate-wide-int", move |op, converter| {
            let expansion = Expansion::of(op, converter).filter(|_| halving.can_split(op, converter));
            expansion.ok_or("it has no wide integers")?.apply(op, converter);
            Ok(())
        });
    }
    conversion.add(move |op: vector::ReductionOp, converter: &mut Converter<'_>| {
        NoMatch::unless(halving.can_split(op.into(), converter), "it has no wide integers")?;
        NoMatch::unless(vector::MaskOp::around(converter, op).is_none(), "it is masked")?;
        expand_reduction(op, converter);
        Ok(())
    });
}

fn expand_reduction(op: vector::ReductionOp, rewriter: &mut Rewriter<'_>) {
    let lanes = rewriter.create(vector::ToElementsOp::build(op.vector(rewriter)));
    let terms: Vec<_> = op.acc(rewriter).into_iter().chain(lanes.results(rewriter)).collect();
    let total = terms.into_iter().reduce(|total, term| op.kind(rewriter).combine(rewriter, total, term, None));
    rewriter.replace(op, total);
}

/// The sum of two counts, which need not fit a half if that is very narrow.
fn add_counts(rewriter: &mut Rewriter<'_>, first: Value, second: Value) -> Pair {
    let [first, second] = [first, second].map(|count| Pair::extend(rewriter, count, false));
    first.add(rewriter, second)
}

/// Counts zeros with `T`, from the half `first` on into `second`.
fn count_zeros<T: OpHandle>(rewriter: &mut Rewriter<'_>, first: Value, second: Value) -> Pair {
    let [count, more] = [first, second].map(|part| rewriter.emit::<T>(&[part], part.ty(rewriter)));
    let has_stopped = rewriter.compare_with(CmpIPredicate::Ne, first, 0);
    let more = rewriter.select_with(has_stopped, 0, more);
    add_counts(rewriter, count, more)
}

fn split_constant(halving: Halving, rewriter: &mut Rewriter<'_>, op: arith::ConstantOp) -> Result<Parts, NoMatch> {
    let (value, ty) = (op.value(rewriter), halving.half_of(op.result(rewriter).ty(rewriter), rewriter));
    let half_at = |shift: u32| move |whole: Int| whole.lshr(shift).trunc(halving.half);
    let halves = [0, halving.half].map(half_at);
    if let Some(scalar) = value.cast::<IntegerAttr>(rewriter).map(|scalar| scalar.value(rewriter).clone()) {
        return Ok(vec![halves.map(|half| rewriter.splat(ty, half(scalar.clone()))).to_vec()]);
    }
    let dense = DenseElementsAttr::resolve(rewriter, value).map_err(|_| "its elements are not there")?;
    let constant = |half| {
        let elements = DenseElementsAttr::from_ints(rewriter, ty, dense.bits(rewriter).map(half));
        rewriter.value(arith::ConstantOp::build(elements.expect("there is a half for each element")))
    };
    Ok(vec![halves.map(constant).to_vec()])
}
