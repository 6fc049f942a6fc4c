//! Constants, and the ops of `arith`, `index` and `math` that work on each element by itself.

use std::f64::consts::LN_2;

use naga::{MathFunction as Math, Scalar};
use stratir::OpKind;
use stratir::builtin::{ArrayAttr, DenseElementsAttr, FloatAttr, IntegerAttr};
use stratir::num::IntComparison;
use stratir::prelude::*;
use stratir_dialects::arith::{self, RoundedDivision, RoundingMode};
use stratir_dialects::{index, ub};
use stratir_dialects::{math, memory};

use super::{Lowered, Rule, Rules, Translator, Val, one, ops};
use crate::code::Expr;
use crate::layout::part_count;
use crate::number::{Combine, Int, Kind, exponential, float, trigonometry};

/// One element of each operand.
pub(super) struct Lane<'t> {
    ir: &'t Ir,
    op: Op,
    values: Vec<Expr<'t>>,
    kinds: Vec<Kind>,
    result: Kind,
}

impl<'t> Lane<'t> {
    fn int(&self, index: usize) -> Int<'t> {
        Int::new(self.values[index], self.kinds[index].width())
    }
}

#[derive(Clone, Copy)]
pub(super) enum LaneRule<'t> {
    Combine(Combine),
    Int(fn(Int<'t>) -> Int<'t>),
    Ints(fn(Int<'t>, Int<'t>) -> Int<'t>),
    /// Of one float or more, at any width.
    Exact(fn(&[Expr<'t>]) -> Expr<'t>),
    /// Of one `f32` or `f64`. An `f16` is computed as an `f32`.
    Widened(fn(Expr<'t>) -> Expr<'t>),
    /// As [`Widened`](Self::Widened), but not for `f64`.
    Single(fn(Expr<'t>) -> Expr<'t>),
    /// A conversion, whose result is hidden if it is a float. A shader compiler would cancel it against the way back.
    Conversion(fn(&Lane<'t>) -> Lowered<Expr<'t>>),
    /// From the integer that this gives to a float. The integer is hidden too, since it may come from a float.
    ToFloat(fn(Int<'t>) -> Expr<'t>),
    General(fn(&Lane<'t>) -> Lowered<Vec<Expr<'t>>>),
}

pub(super) fn add<'t>(rules: &mut Rules<'t>) {
    rules.add(
        ops![arith::ConstantOp, index::ConstantOp, index::BoolConstantOp, memory::ConstantOp, ub::PoisonOp],
        Translator::constant_op,
    );
    rules.add(ops![index::SizeOfOp], |this, _| one(this.index(if this.indices.is_narrow { 32 } else { 64 })));
    let all = integer_rules().into_iter().chain(float_rules()).chain(cast_rules());
    all.for_each(|(kinds, rule)| rules.insert(kinds, Rule::EachLane(rule)));
}

fn integer_rules<'t>() -> Vec<(Vec<OpKind>, LaneRule<'t>)> {
    use LaneRule::{Combine as Both, General, Int as One, Ints};
    vec![
        (ops![arith::AddIOp, index::AddOp], Both(Combine::Add)),
        (ops![arith::MulIOp, index::MulOp, arith::MulFOp], Both(Combine::Mul)),
        (ops![arith::AndIOp, index::AndOp], Both(Combine::And)),
        (ops![arith::OrIOp, index::OrOp], Both(Combine::Or)),
        (ops![arith::XOrIOp, index::XOrOp], Both(Combine::Xor)),
        (ops![arith::MinSIOp, index::MinSOp], Both(Combine::MinSigned)),
        (ops![arith::MaxSIOp, index::MaxSOp], Both(Combine::MaxSigned)),
        (ops![arith::MinUIOp, index::MinUOp], Both(Combine::MinUnsigned)),
        (ops![arith::MaxUIOp, index::MaxUOp], Both(Combine::MaxUnsigned)),
        (ops![arith::SubIOp, index::SubOp], Ints(|a, b| a.with(a.bits - b.bits))),
        (ops![arith::DivUIOp, index::DivUOp], Ints(|a, b| a.with(a.bits / b.bits))),
        (ops![arith::RemUIOp, index::RemUOp], Ints(|a, b| a.with(a.bits % b.bits))),
        (ops![arith::DivSIOp, index::DivSOp], Ints(Int::signed_div)),
        (ops![arith::RemSIOp, index::RemSOp], Ints(Int::signed_rem)),
        (ops![arith::CeilDivUIOp, index::CeilDivUOp], Ints(|a, b| a.rounded_div(b, RoundedDivision::UnsignedUp))),
        (ops![arith::CeilDivSIOp, index::CeilDivSOp], Ints(|a, b| a.rounded_div(b, RoundedDivision::SignedUp))),
        (ops![arith::FloorDivSIOp, index::FloorDivSOp], Ints(|a, b| a.rounded_div(b, RoundedDivision::SignedDown))),
        (ops![arith::ShLIOp, index::ShlOp], Ints(|a, b| a.with(a.bits << b.bits))),
        (ops![arith::ShRUIOp, index::ShrUOp], Ints(|a, b| a.with(a.bits >> b.bits))),
        (ops![arith::ShRSIOp, index::ShrSOp], Ints(Int::signed_shift)),
        (ops![math::IPowIOp], Ints(Int::power)),
        (ops![math::AbsIOp], One(Int::magnitude)),
        (ops![math::CountLeadingZerosOp], One(Int::leading_zeros)),
        (ops![math::CountTrailingZerosOp], One(Int::trailing_zeros)),
        (ops![math::CtPopOp], One(Int::count_ones)),
        (ops![arith::CmpIOp, index::CmpOp], General(compare_integers)),
        (ops![arith::MulUIExtendedOp], General(|lane| Ok(full_product(lane, false)))),
        (ops![arith::MulSIExtendedOp], General(|lane| Ok(full_product(lane, true)))),
        (
            ops![arith::AddUIExtendedOp],
            General(|lane| {
                let sum = lane.int(0).plus(lane.int(1));
                Ok(vec![sum.value(), sum.is_less(lane.int(0), false)])
            }),
        ),
    ]
}

fn float_rules<'t>() -> Vec<(Vec<OpKind>, LaneRule<'t>)> {
    use LaneRule::{Combine as Both, Exact, General, Single, Widened};
    vec![
        (ops![arith::RemFOp], Exact(|x| float::remainder(x[0], x[1]))),
        (ops![arith::NegFOp], Exact(|x| float::negate(x[0]))),
        (ops![arith::MinimumFOp], Both(Combine::Minimum)),
        (ops![arith::MaximumFOp], Both(Combine::Maximum)),
        (ops![arith::MinNumFOp], Both(Combine::MinNum)),
        (ops![arith::MaxNumFOp], Both(Combine::MaxNum)),
        (ops![math::ClampFOp], Exact(|x| float::extreme(float::extreme(x[0], x[2], false, true), x[1], true, true))),
        (ops![math::CopySignOp], Exact(|x| float::copy_sign(x[0], x[1]))),
        (ops![math::RoundOp], Exact(|x| float::round(x[0]))),
        (ops![math::RoundEvenOp], Exact(|x| float::round_to_even(x[0]))),
        (ops![math::TruncOp], Exact(|x| float::truncate(x[0]))),
        (ops![math::IsNaNOp], Exact(|x| float::is_nan(x[0]))),
        (ops![math::IsInfOp], Exact(|x| float::is_infinite(x[0]))),
        (ops![math::IsFiniteOp], Exact(|x| float::is_finite(x[0]))),
        (ops![math::IsNormalOp], Exact(|x| float::is_normal(x[0]))),
        (ops![math::AbsFOp], Exact(|x| float::magnitude(x[0]))),
        (ops![math::CeilOp], Exact(|x| float::round_toward(Math::Ceil, x[0]))),
        (ops![math::FloorOp], Exact(|x| float::round_toward(Math::Floor, x[0]))),
        (ops![math::SqrtOp], Widened(exponential::square_root)),
        (ops![math::RsqrtOp], Widened(exponential::inverse_square_root)),
        (ops![math::ExpOp], Widened(exponential::exp)),
        (ops![math::Exp2Op], Widened(exponential::exp2)),
        (ops![math::LogOp], Widened(|x| exponential::log(x, LN_2))),
        (ops![math::Log2Op], Widened(|x| exponential::log(x, 1.0))),
        (ops![math::Log10Op], Widened(exponential::log10)),
        (ops![math::SinOp], Single(trigonometry::sin)),
        (ops![math::CosOp], Single(trigonometry::cos)),
        (ops![math::TanOp], Single(trigonometry::tan)),
        (ops![math::AsinOp], Single(trigonometry::asin)),
        (ops![math::AcosOp], Single(trigonometry::acos)),
        (ops![math::AtanOp], Single(trigonometry::atan)),
        (ops![math::SinhOp], Single(exponential::sinh)),
        (ops![math::CoshOp], Single(exponential::cosh)),
        (ops![math::TanhOp], Single(exponential::tanh)),
        (ops![math::AsinhOp], Single(exponential::asinh)),
        (ops![math::AcoshOp], Single(exponential::acosh)),
        (ops![math::AtanhOp], Single(exponential::atanh)),
        (ops![math::ErfOp], Single(exponential::erf)),
        (ops![math::ErfcOp], Single(exponential::erfc)),
        (ops![math::CbrtOp], Single(exponential::cube_root)),
        (ops![math::Log1pOp], Single(exponential::log_of_one_plus)),
        (ops![math::ExpM1Op], Single(exponential::exp_minus_one)),
        (ops![math::Atan2Op], General(|lane| Ok(vec![in_f32(lane, |x| trigonometry::atan2(x[0], x[1]))?]))),
        (ops![math::PowFOp], General(|lane| Ok(vec![in_f32(lane, |x| exponential::power(x[0], x[1]))?]))),
        (ops![math::FPowIOp], General(|lane| Ok(vec![lane.int(1).power_of_float(lane.values[0])]))),
        (
            ops![math::SincosOp],
            General(|lane| {
                Ok(vec![in_f32(lane, |x| trigonometry::sin(x[0]))?, in_f32(lane, |x| trigonometry::cos(x[0]))?])
            }),
        ),
        (
            ops![arith::CmpFOp],
            General(|lane| {
                let predicate = lane.op.expect_cast::<arith::CmpFOp>(lane.ir).predicate(lane.ir);
                Ok(vec![float::compare(predicate, lane.values[0], lane.values[1])])
            }),
        ),
    ]
}

fn cast_rules<'t>() -> Vec<(Vec<OpKind>, LaneRule<'t>)> {
    use LaneRule::{Conversion, General, ToFloat};
    vec![
        (
            ops![arith::ExtUIOp, arith::TruncIOp, arith::IndexCastUIOp, index::CastUOp],
            General(|lane| Ok(resize(lane, false))),
        ),
        (ops![arith::ExtSIOp, arith::IndexCastOp, index::CastSOp], General(|lane| Ok(resize(lane, true)))),
        (ops![arith::UIToFPOp], ToFloat(|integer| integer.bits)),
        (ops![arith::SIToFPOp], ToFloat(Int::signed)),
        (ops![arith::FPToUIOp], General(|lane| Ok(to_integer(lane, [Scalar::U32, Scalar::U64])))),
        (ops![arith::FPToSIOp], General(|lane| Ok(to_integer(lane, [Scalar::I32, Scalar::I64])))),
        (ops![arith::BitcastOp], Conversion(|lane| Ok(lane.result.decode(lane.values[0].bits())))),
        (
            ops![arith::ExtFOp, arith::TruncFOp],
            Conversion(|lane| {
                match lane.op.cast::<arith::TruncFOp>(lane.ir).and_then(|op| op.rounding_mode(lane.ir)) {
                    None | Some(RoundingMode::ToNearestEven) => Ok(float::resize(lane.values[0], lane.result.scalar())),
                    Some(_) => Err("shaders cannot choose how to round".into()),
                }
            }),
        ),
    ]
}

fn resize<'t>(lane: &Lane<'t>, is_signed: bool) -> Vec<Expr<'t>> {
    vec![match lane.result {
        Kind::Index => lane.int(0).into_pair(is_signed),
        kind => lane.int(0).resize(kind.width(), is_signed).value(),
    }]
}

fn full_product<'t>(lane: &Lane<'t>, is_signed: bool) -> Vec<Expr<'t>> {
    vec![lane.int(0).times(lane.int(1)).value(), lane.int(0).high_product(lane.int(1), is_signed).value()]
}

fn to_integer<'t>(lane: &Lane<'t>, [narrow, wide]: [Scalar; 2]) -> Vec<Expr<'t>> {
    let (value, width) = (lane.values[0], lane.result.width());
    let value = if value.scalar() == Scalar::F16 { value.convert(Scalar::F32) } else { value };
    vec![Int::wrapping(value.convert(if width > 32 { wide } else { narrow }), width).value()]
}

fn integer_predicate(ir: &Ir, op: Op) -> Option<IntComparison> {
    match op.cast::<index::CmpOp>(ir) {
        Some(op) => Some(op.predicate(ir).into()),
        None => Some(op.cast::<arith::CmpIOp>(ir)?.predicate(ir).into()),
    }
}

fn compare_integers<'t>(lane: &Lane<'t>) -> Lowered<Vec<Expr<'t>>> {
    use IntComparison::*;
    let (a, b, predicate) =
        (lane.int(0), lane.int(1), integer_predicate(lane.ir, lane.op).ok_or("it has no predicate")?);
    let is_signed = predicate.is_signed();
    Ok(vec![match predicate {
        Eq => a.bits.eq(b.bits),
        Ne => a.bits.ne(b.bits),
        Slt | Ult => a.is_less(b, is_signed),
        Sgt | Ugt => b.is_less(a, is_signed),
        Sle | Ule => !b.is_less(a, is_signed),
        _ => !a.is_less(b, is_signed),
    }])
}

fn in_f32<'t>(lane: &Lane<'t>, compute: impl FnOnce(&[Expr<'t>]) -> Expr<'t>) -> Lowered<Expr<'t>> {
    if lane.result == Kind::Float(Scalar::F64) {
        return Err("shaders have this function for f16 and f32, but not for f64".into());
    }
    let operands: Vec<_> = lane.values.iter().map(|value| value.convert(Scalar::F32)).collect();
    Ok(compute(&operands).convert(lane.result.scalar()))
}

impl<'t> Translator<'t> {
    /// The kind in which `value` is computed. A narrow `index` is only its low word.
    fn computed_kind(&self, value: Value) -> Lowered<Kind> {
        let kind = self.kind(value)?;
        Ok(if kind == Kind::Index && self.indices.is_narrow { Kind::Int(32) } else { kind })
    }

    pub(super) fn each_lane(&mut self, op: Op, rule: LaneRule<'t>) -> Lowered<Vec<Val<'t>>> {
        let (ir, operands) = (self.ir, self.operands(op));
        if crate::layout::is_reference(ir, self.result_type(op)) {
            return Err("it cannot convert a whole memref".into());
        }
        let kinds = op.operands(ir).map(|value| self.computed_kind(value)).collect::<Lowered<_>>()?;
        let mut lane = Lane { ir, op, values: Vec::new(), kinds, result: self.computed_kind(op.result_at(ir, 0))? };
        let mut results = vec![Val::from(Vec::new()); op.results(ir).len()];
        for index in 0..operands[0].lanes.len() {
            lane.values = operands
                .iter()
                .zip(&lane.kinds)
                .map(|(operand, kind)| operand.lanes[index].convert(kind.scalar()))
                .collect();
            let x = &lane.values[..];
            let values = match rule {
                LaneRule::Combine(combine) => vec![combine.apply(lane.result, x[0], x[1])],
                LaneRule::Int(compute) => vec![compute(lane.int(0)).value()],
                LaneRule::Ints(compute) => vec![compute(lane.int(0), lane.int(1)).value()],
                LaneRule::Exact(compute) => vec![compute(x)],
                LaneRule::Widened(compute) if x[0].scalar() == Scalar::F64 => vec![compute(x[0])],
                LaneRule::Widened(compute) | LaneRule::Single(compute) => vec![in_f32(&lane, |x| compute(x[0]))?],
                LaneRule::Conversion(compute) => vec![self.hide_if_float(compute(&lane)?)],
                LaneRule::ToFloat(read) => {
                    let integer = self.hide(read(lane.int(0)));
                    vec![self.hide(float::from_integer(integer, lane.result.scalar()))]
                }
                LaneRule::General(compute) => compute(&lane)?,
            };
            results.iter_mut().zip(values).for_each(|(result, value)| result.lanes.push(value));
        }
        Ok(results)
    }

    fn constant_op(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, result) = (self.ir, op.result_at(self.ir, 0));
        let value = result.constant(ir).ok_or("its value is not known")?;
        let lanes = self.constant(value, result.ty(ir))?;
        one(self.release(lanes, result.ty(ir)))
    }

    /// Poison is all zeros.
    pub(super) fn constant(&mut self, value: Attribute, ty: Type) -> Lowered<Vec<Expr<'t>>> {
        let (ir, code, leaves) = (self.ir, self.code, self.layouts.leaves(ty)?);
        if value.is::<ub::PoisonAttr>(ir) || leaves.is_empty() {
            return Ok(leaves.iter().map(|(_, kind)| code.constant(kind.scalar(), 0)).collect());
        }
        if let Some(list) = value.cast::<ArrayAttr>(ir).filter(|_| part_count(ir, ty).is_some()) {
            let mut lanes = Vec::new();
            for (index, &item) in (0..).zip(list.items(ir)) {
                let part = self.layouts.part(ty, index)?;
                lanes.extend(stratir::with_stack(|| self.constant(item, part.ty))?);
            }
            return Ok(lanes);
        }
        let bits = constant_bits(ir, value)?.into_iter().cycle();
        let lanes =
            leaves.iter().zip(bits).map(|(&(_, kind), bits)| self.hide_if_float(code.constant(kind.scalar(), bits)));
        Ok(lanes.collect())
    }
}

/// The bits of a number or of each element, of up to 64 each. A splat has them once.
pub(super) fn constant_bits(context: &Context, value: Attribute) -> Lowered<Vec<u64>> {
    let bits = if let Some(float) = value.cast::<FloatAttr>(context) {
        Some(vec![float.value(context).bits() as u64])
    } else if let Some(integer) = value.cast::<IntegerAttr>(context) {
        integer.value(context).to_u64().map(|bits| vec![bits])
    } else {
        let dense = DenseElementsAttr::resolve(context, value)?;
        let count = if dense.is_splat(context) { 1 } else { usize::MAX };
        dense.bits(context).take(count).map(|bits| bits.to_u64()).collect()
    };
    Ok(bits.ok_or("shaders have no such constant")?)
}
