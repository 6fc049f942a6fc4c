//! `math` to `llvm`: intrinsics where LLVM has them, and otherwise calls into the C library.

use stratir::OpKind;
use stratir::builtin::{FloatAttr, FloatType, IntegerAttr, VectorType};
use stratir::convert::{Conversion, Converter};
use stratir::num::{Float, FloatFormat};
use stratir::prelude::*;

use super::arith::{add_direct, with_flags};
use super::emit::{Emit, Lowered, call_library, int_type, ints_like, kinds, may_branch, rule, rule_for, width_of};
use super::options::Settings;
use crate::llvm::{self, IntPredicate};
use crate::math;

/// The ops that LLVM has an intrinsic for.
fn intrinsics() -> [[OpKind; 2]; 25] {
    [
        kinds![math::CeilOp, llvm::FCeilOp],
        kinds![math::FloorOp, llvm::FFloorOp],
        kinds![math::RoundOp, llvm::RoundOp],
        kinds![math::RoundEvenOp, llvm::RoundEvenOp],
        kinds![math::TruncOp, llvm::FTruncOp],
        kinds![math::SqrtOp, llvm::SqrtOp],
        kinds![math::ExpOp, llvm::ExpOp],
        kinds![math::Exp2Op, llvm::Exp2Op],
        kinds![math::LogOp, llvm::LogOp],
        kinds![math::Log2Op, llvm::Log2Op],
        kinds![math::Log10Op, llvm::Log10Op],
        kinds![math::SinOp, llvm::SinOp],
        kinds![math::CosOp, llvm::CosOp],
        kinds![math::TanOp, llvm::TanOp],
        kinds![math::AsinOp, llvm::ASinOp],
        kinds![math::AcosOp, llvm::ACosOp],
        kinds![math::AtanOp, llvm::ATanOp],
        kinds![math::SinhOp, llvm::SinhOp],
        kinds![math::CoshOp, llvm::CoshOp],
        kinds![math::TanhOp, llvm::TanhOp],
        kinds![math::CopySignOp, llvm::CopySignOp],
        kinds![math::Atan2Op, llvm::ATan2Op],
        kinds![math::CtPopOp, llvm::CtPopOp],
        kinds![math::AbsFOp, llvm::FAbsOp],
        kinds![math::PowFOp, llvm::PowOp],
    ]
}

/// The classes of floats that `llvm.is.fpclass` tests for, as its bits.
const NAN: u32 = 0x3;
const INFINITE: u32 = 0x204;
const FINITE: u32 = 0x1f8;
const NORMAL: u32 = 0x108;

pub(super) fn add(_: &Context, conversion: &mut Conversion, settings: Settings) {
    for [from, to] in intrinsics() {
        add_direct(conversion, from, to);
    }
    rule(conversion, |rw, op: math::FmaOp, operands, _| {
        // Where this is all that the flags allow, a second rounding is better than a call of the library.
        Ok(vec![match op.fastmath(rw) == crate::arith::FastMathFlags::AFN {
            true => flagged::<llvm::FMulAddOp>(rw, op.into(), operands),
            false => flagged::<llvm::FmaOp>(rw, op.into(), operands),
        }])
    });
    let hyperbolic = kinds![math::AsinhOp, math::AcoshOp, math::AtanhOp];
    let log1p = settings.approximates_log1p.is_none().then(OpKind::of::<math::Log1pOp>);
    for kind in
        kinds![math::CbrtOp, math::ExpM1Op, math::ErfOp, math::ErfcOp].into_iter().chain(hyperbolic).chain(log1p)
    {
        rule_for(conversion, kind, |rw, op, operands, _| call_math_library(rw, op, operands));
    }
    for ([from, to], flag) in [
        (kinds![math::AbsIOp, llvm::AbsOp], "is_int_min_poison"),
        (kinds![math::CountLeadingZerosOp, llvm::CountLeadingZerosOp], "is_zero_poison"),
        (kinds![math::CountTrailingZerosOp, llvm::CountTrailingZerosOp], "is_zero_poison"),
    ] {
        rule_for(conversion, from, move |rw, _, operands, types| {
            let state = OpState::new(rw, to).attribute(rw, flag, IntegerAttr::from_bool(rw, false));
            Ok(vec![rw.finish(state.operands([operands[0]]), types[0])])
        });
    }
    let tests = kinds![math::IsNaNOp, math::IsInfOp, math::IsFiniteOp, math::IsNormalOp];
    for (kind, classes) in tests.into_iter().zip([NAN, INFINITE, FINITE, NORMAL]) {
        rule_for(conversion, kind, move |rw, _, operands, types| {
            Ok(vec![rw.result(llvm::IsFpClassOp::build(operands[0], classes, types[0]))])
        });
    }
    rule(conversion, |rw, op: math::RsqrtOp, operands, types| {
        let one = one(rw, types[0])?;
        let root = flagged::<llvm::SqrtOp>(rw, op.into(), operands);
        Ok(vec![flagged::<llvm::FDivOp>(rw, op.into(), &[one, root])])
    });
    if settings.approximates_log1p == Some(true) {
        rule(conversion, |rw, op: math::Log1pOp, operands, types| {
            let one = one(rw, types[0])?;
            let sum = flagged::<llvm::FAddOp>(rw, op.into(), &[one, operands[0]]);
            Ok(vec![flagged::<llvm::LogOp>(rw, op.into(), &[sum])])
        });
    }
    rule(conversion, |rw, op: math::SincosOp, operands, _| {
        Ok(vec![flagged::<llvm::SinOp>(rw, op.into(), operands), flagged::<llvm::CosOp>(rw, op.into(), operands)])
    });
    rule(conversion, |rw, op: math::ClampFOp, operands, _| {
        let capped = flagged::<llvm::MinimumOp>(rw, op.into(), &[operands[0], operands[2]]);
        Ok(vec![flagged::<llvm::MaximumOp>(rw, op.into(), &[capped, operands[1]])])
    });
    rule(conversion, |rw, op: math::FPowIOp, operands, _| {
        if width_of(rw, operands[1].ty(rw)) > 32 {
            return Ok(vec![wide_power(rw, op.into(), operands[0], operands[1])]);
        }
        for_each_lane(rw, operands, |rw, lane| {
            let exponent = rw.resize(lane[1], int_type(rw, 32), true);
            Ok(flagged::<llvm::PowIOp>(rw, op.into(), &[lane[0], exponent]))
        })
    });
    rule(conversion, |rw, op: math::IPowIOp, operands, _| {
        may_branch(rw, op.into())?;
        for_each_lane(rw, operands, |rw, lane| Ok(integer_power(rw, op.into(), lane[0], lane[1])))
    });
}

fn flagged<T: OpHandle>(rw: &mut Converter<'_>, op: Op, operands: &[Value]) -> Value {
    rw.finish(with_flags(rw, op, OpKind::of::<T>()).operands(operands.iter().copied()), operands[0].ty(rw))
}

fn one(rw: &mut Converter<'_>, ty: Type) -> Result<Value, NoMatch> {
    let format = ty.element_or_self(rw).float_format(rw).ok_or("it is not of floats")?;
    Ok(rw.splat(ty, FloatAttr::new(rw, Float::one(format)).into()))
}

/// A float to a power too wide for LLVM's `powi`. As a float a large exponent is always even, so the sign is decided
/// apart from the magnitude.
fn wide_power(rw: &mut Converter<'_>, op: Op, base: Value, exponent: Value) -> Value {
    let (ty, double) = (base.ty(rw), FloatType::new(rw, FloatFormat::F64).into());
    // A narrower float would round exponents whose powers are still finite.
    let is_narrow = width_of(rw, ty) < 64;
    let mut magnitude = rw.emit::<llvm::FAbsOp>(&[base], ty);
    if is_narrow {
        magnitude = rw.emit::<llvm::FpExtOp>(&[magnitude], ty.with_element(rw, double).unwrap_or(double));
    }
    let count = rw.emit::<llvm::SiToFpOp>(&[exponent], magnitude.ty(rw));
    let mut power = flagged::<llvm::PowOp>(rw, op, &[magnitude, count]);
    if is_narrow {
        power = rw.emit::<llvm::FpTruncOp>(&[power], ty);
    }
    let signed = rw.binary::<llvm::CopySignOp>(power, base);
    let is_odd = rw.resize(exponent, ints_like(rw, ty, 1), false);
    rw.select(is_odd, signed, power)
}

/// Applies a scalar lowering, whose result has the type of its first operand, to scalars or vectors.
fn for_each_lane(
    rw: &mut Converter<'_>,
    operands: &[Value],
    lower: impl Fn(&mut Converter<'_>, &[Value]) -> Result<Value, NoMatch>,
) -> Lowered {
    let ty = operands[0].ty(rw);
    let Some(vector) = ty.cast::<VectorType>(rw) else { return Ok(vec![lower(rw, operands)?]) };
    let length = vector.shape(rw)[0];
    NoMatch::unless(!vector.is_scalable(rw) && length <= 1024, "its vectors are too long to take apart")?;
    let mut whole = operands[0];
    for index in 0..length {
        let index = rw.index(index);
        let lane = operands.iter().map(|&value| rw.result(llvm::ExtractElementOp::build(value, index)));
        let lane: Vec<_> = lane.collect();
        let part = lower(rw, &lane)?;
        whole = rw.emit::<llvm::InsertElementOp>(&[whole, part, index], ty);
    }
    Ok(vec![whole])
}

/// The C function has the name of the op.
fn call_math_library(rw: &mut Converter<'_>, op: Op, operands: &[Value]) -> Lowered {
    let element = operands[0].ty(rw).element_or_self(rw);
    let width = width_of(rw, element);
    NoMatch::unless(width <= 64, "the C library has no portable function for this type")?;
    let name = op.name(rw).trim_start_matches("math.").to_owned() + if width == 64 { "" } else { "f" };
    for_each_lane(rw, operands, |rw, lane| {
        if width >= 32 {
            return Ok(call_library(rw, op, &name, lane, Some(element))?[0]);
        }
        let single = FloatType::new(rw, FloatFormat::F32).into();
        let wide = rw.emit::<llvm::FpExtOp>(lane, single);
        let result = call_library(rw, op, &name, &[wide], Some(single))?;
        Ok(rw.emit::<llvm::FpTruncOp>(&result, element))
    })
}

/// Squares and multiplies. To a negative power, 1 and -1 come out of the same loop, and any other base gives 0.
fn integer_power(rw: &mut Converter<'_>, op: Op, base: Value, exponent: Value) -> Value {
    let ty = base.ty(rw);
    let (zero, one, minus_one) = (rw.int(ty, 0), rw.int(ty, 1), rw.int(ty, -1));
    let (head, tail) = rw.split_before(op);
    let body = rw.block_before(tail, &[ty; 3]);
    let [product, square, bits] = [0, 1, 2].map(|index| body.argument(rw, index));
    let is_odd = rw.resize(bits, ints_like(rw, ty, 1), false);
    let more = rw.binary::<llvm::MulOp>(product, square);
    let rest = if width_of(rw, ty) == 1 { zero } else { rw.binary::<llvm::LShrOp>(bits, one) };
    let next = [rw.select(is_odd, more, product), rw.binary::<llvm::MulOp>(square, square), rest];
    let is_done = rw.compare(IntPredicate::Eq, rest, zero);
    rw.branch(is_done, (tail, &[]), (body, &next));
    rw.at_end(head);
    rw.jump(body, &[one, base, exponent]);
    rw.before(op);
    let (is_one, is_minus_one) =
        (rw.compare(IntPredicate::Eq, base, one), rw.compare(IntPredicate::Eq, base, minus_one));
    let (is_unit, is_natural) =
        (rw.binary::<llvm::OrOp>(is_one, is_minus_one), rw.compare(IntPredicate::Sge, exponent, zero));
    let is_whole = rw.binary::<llvm::OrOp>(is_unit, is_natural);
    rw.select(is_whole, next[0], zero)
}
