//! Conversions between wide integers and other numbers.

use stratir::analysis::DataLayout;
use stratir::builtin::VectorType;
use stratir::convert::Conversion;
use stratir::num::{Float, FloatFormat, Int};
use stratir::prelude::*;

use super::Halving;
use super::pair::Pair;
use super::patterns::{Parts, pair_at, rule};
use super::signatures::{pack, packed_type, unpack};
use crate::arith::{self, CmpFPredicate, CmpIPredicate, IndexCastOp, IndexCastUIOp};
use crate::transforms::emit::{Emit, format_of, width_of};
use crate::{math, vector};

/// A narrower float has too few values for the steps of a conversion.
const NARROWEST_FLOAT: u32 = 16;

pub(super) fn add(halving: Halving, conversion: &mut Conversion) {
    let extend = move |rewriter: &mut Rewriter<'_>, input: Value, is_signed| {
        let low = rewriter.resize(input, halving.half, is_signed);
        Ok(vec![Pair::extend(rewriter, low, is_signed).to_vec()])
    };
    rule(halving, conversion, move |rewriter, _: arith::ExtUIOp, operands| extend(rewriter, operands[0], false));
    rule(halving, conversion, move |rewriter, _: arith::ExtSIOp, operands| extend(rewriter, operands[0], true));
    rule(halving, conversion, |rewriter, op: arith::TruncIOp, operands| {
        let width = width_of(rewriter, result_type(op, rewriter));
        Ok(vec![vec![rewriter.resize(operands[0], width, false)]])
    });
    rule(halving, conversion, move |rewriter, op: IndexCastOp, operands| {
        cast_index(halving, rewriter, op, operands, true)
    });
    rule(halving, conversion, move |rewriter, op: IndexCastUIOp, operands| {
        cast_index(halving, rewriter, op, operands, false)
    });
    rule(halving, conversion, move |rewriter, op: arith::BitcastOp, operands| {
        cast_bits(halving, rewriter, op, operands)
    });

    rule(halving, conversion, move |rewriter, op: arith::UIToFPOp, operands| {
        let ty = float_type(halving, op.result(rewriter), rewriter)?;
        Ok(vec![vec![to_float(rewriter, pair_at(operands, 0), ty)]])
    });
    rule(halving, conversion, move |rewriter, op: arith::SIToFPOp, operands| {
        let ty = float_type(halving, op.result(rewriter), rewriter)?;
        let (magnitude, is_negative) = pair_at(operands, 0).magnitude(rewriter);
        let positive = to_float(rewriter, magnitude, ty);
        Ok(vec![vec![negate_if(rewriter, is_negative, positive)]])
    });
    rule(halving, conversion, move |rewriter, _: arith::FPToUIOp, operands| {
        float_type(halving, operands[0], rewriter)?;
        Ok(vec![from_float(halving, rewriter, operands[0]).to_vec()])
    });
    rule(halving, conversion, move |rewriter, _: arith::FPToSIOp, operands| {
        let zero = float_type(halving, operands[0], rewriter).map(|ty| rewriter.float(ty, 0.0))?;
        let is_negative = rewriter.compare_floats(CmpFPredicate::Olt, operands[0], zero);
        let magnitude = negate_if(rewriter, is_negative, operands[0]);
        Ok(vec![from_float(halving, rewriter, magnitude).negate_if(rewriter, is_negative).to_vec()])
    });
}

fn result_type(op: impl Into<Op>, ir: &Ir) -> Type {
    op.into().result_at(ir, 0).ty(ir)
}

/// Unlike a half, an `index` may be as wide as the whole.
fn cast_index<T: OpHandle>(
    halving: Halving,
    rewriter: &mut Rewriter<'_>,
    op: T,
    operands: &[Value],
    is_signed: bool,
) -> Result<Parts, NoMatch> {
    let width = DataLayout::index_width_at(rewriter, op);
    let (ty, has_high) = (result_type(op, rewriter), width > halving.half);
    if let &[index] = operands {
        let half = halving.half_of(ty, rewriter);
        let low = rewriter.emit::<T>(&[index], half);
        let upper = match (has_high, is_signed) {
            (false, _) => return Ok(vec![Pair::extend(rewriter, low, is_signed).to_vec()]),
            (true, true) => rewriter.binary_with::<arith::ShRSIOp>(index, halving.half.into()),
            (true, false) => rewriter.binary_with::<arith::ShRUIOp>(index, halving.half.into()),
        };
        return Ok(vec![vec![low, rewriter.emit::<T>(&[upper], half)]]);
    }
    let mut index = rewriter.emit::<IndexCastUIOp>(&operands[..1], ty);
    if has_high {
        let high = rewriter.emit::<T>(&operands[1..], ty);
        let upper = rewriter.binary_with::<arith::ShLIOp>(high, halving.half.into());
        index = rewriter.binary::<arith::OrIOp>(index, upper);
    }
    Ok(vec![vec![index]])
}

/// Goes by way of a vector with one dimension, in which the halves are in the target's order.
fn cast_bits(
    halving: Halving,
    rewriter: &mut Rewriter<'_>,
    op: arith::BitcastOp,
    operands: &[Value],
) -> Result<Parts, NoMatch> {
    let (from, to) = (op.input(rewriter).ty(rewriter), result_type(op, rewriter));
    if from == to {
        return Ok(vec![operands.to_vec()]);
    }
    let is_big_endian = DataLayout::of(rewriter, op).is_big_endian();
    let in_memory_order = |pair: Pair| if is_big_endian { Pair::new(pair.high, pair.low) } else { pair };
    let count = from.element_count(rewriter).unwrap_or(1) as i64;
    let row_of = |rewriter: &Rewriter<'_>, ty: Type| {
        Type::from(VectorType::fixed(rewriter, &[count], ty.element_or_self(rewriter)))
    };
    if let &[float] = operands {
        let (row, halves) = (row_of(rewriter, from), packed_type(halving, rewriter, row_of(rewriter, to)));
        let floats = reshape(rewriter, float, row);
        let bits = rewriter.emit::<vector::BitCastOp>(&[floats], halves);
        return Ok(vec![in_memory_order(unpack(halving, rewriter, bits, to)).to_vec()]);
    }
    let halves = packed_type(halving, rewriter, row_of(rewriter, from));
    let bits = pack(rewriter, in_memory_order(pair_at(operands, 0)), halves);
    let floats = rewriter.emit::<vector::BitCastOp>(&[bits], row_of(rewriter, to));
    Ok(vec![vec![reshape(rewriter, floats, to)]])
}

/// The same elements as a scalar or a vector of type `ty`.
pub(super) fn reshape(rewriter: &mut Rewriter<'_>, value: Value, ty: Type) -> Value {
    match [value.ty(rewriter), ty].map(|each| each.is::<VectorType>(rewriter)) {
        _ if value.ty(rewriter) == ty => value,
        [false, _] => rewriter.emit::<vector::BroadcastOp>(&[value], ty),
        [true, false] => rewriter.value(vector::ExtractOp::build(value, [], vec![0], ty)),
        [true, true] => rewriter.emit::<vector::ShapeCastOp>(&[value], ty),
    }
}

/// The type of a float that is converted, if the steps below are right for it.
fn float_type(halving: Halving, float: Value, ir: &Ir) -> Result<Type, NoMatch> {
    let format = format_of(ir, float.ty(ir));
    let has_room_to_round = format.precision() + 1 != halving.half;
    NoMatch::unless(format.width() >= NARROWEST_FLOAT && has_room_to_round, "the float is too narrow")?;
    Ok(float.ty(ir))
}

fn negate_if(rewriter: &mut Rewriter<'_>, condition: Value, float: Value) -> Value {
    let negated = rewriter.emit::<arith::NegFOp>(&[float], float.ty(rewriter));
    rewriter.select(condition, negated, float)
}

/// What a 1 in the high half is worth. It may be infinite.
fn base(format: FloatFormat, half: u32) -> Float {
    Float::from_int(format, &Int::one(half + 1).shl(half), false)
}

/// The float nearest to an unsigned integer. Only one step may round.
fn to_float(rewriter: &mut Rewriter<'_>, value: Pair, ty: Type) -> Value {
    let (half, format) = (value.half(rewriter), format_of(rewriter, ty));
    let convert = |rewriter: &mut Rewriter<'_>, part: Value| rewriter.emit::<arith::UIToFPOp>(&[part], ty);
    let low = convert(rewriter, value.low);
    if format.precision() >= half {
        let (high, base) = (convert(rewriter, value.high), rewriter.splat(ty, base(format, half)));
        let upper = rewriter.binary::<arith::MulFOp>(high, base);
        return rewriter.binary::<arith::AddFOp>(upper, low);
    }
    // The leading bits fill one half. Its last bit tells whether any of the others is set, so it rounds as the whole does.
    let marked = rewriter.binary_with::<arith::OrIOp>(value.high, 1);
    let zeros = rewriter.emit::<math::CountLeadingZerosOp>(&[marked], marked.ty(rewriter));
    let shifted = value.shift_left(rewriter, zeros);
    let has_more = rewriter.compare_with(CmpIPredicate::Ne, shifted.low, 0);
    let sticky = rewriter.resize(has_more, half, false);
    let leading = rewriter.binary::<arith::OrIOp>(shifted.high, sticky);
    let top = rewriter.splat(zeros.ty(rewriter), Int::signed_min(half));
    let half_scale = rewriter.binary::<arith::ShRUIOp>(top, zeros);
    let (leading, half_scale) = (convert(rewriter, leading), convert(rewriter, half_scale));
    let halved = rewriter.binary::<arith::MulFOp>(leading, half_scale);
    let whole = rewriter.binary::<arith::AddFOp>(halved, halved);
    let is_small = rewriter.compare_with(CmpIPredicate::Eq, value.high, 0);
    rewriter.select(is_small, low, whole)
}

/// The integer part of a float that is above -1. Each step is exact.
fn from_float(halving: Halving, rewriter: &mut Rewriter<'_>, float: Value) -> Pair {
    let ty = float.ty(rewriter);
    let (half, base) = (halving.half_of(ty, rewriter), base(format_of(rewriter, ty), halving.half));
    if !base.is_finite() {
        let low = rewriter.emit::<arith::FPToUIOp>(&[float], half);
        return Pair::extend(rewriter, low, false);
    }
    let base = rewriter.splat(ty, base);
    let scaled = rewriter.binary::<arith::DivFOp>(float, base);
    let high = rewriter.emit::<arith::FPToUIOp>(&[scaled], half);
    let whole = rewriter.emit::<arith::UIToFPOp>(&[high], ty);
    let upper = rewriter.binary::<arith::MulFOp>(whole, base);
    let rest = rewriter.binary::<arith::SubFOp>(float, upper);
    Pair::new(rewriter.emit::<arith::FPToUIOp>(&[rest], half), high)
}
