//! Constants, and the ops of `arith`, `index` and `math` that work on each element by itself.

use std::f64::consts::{LN_2, LOG10_2};

use naga::{MathFunction as Math, Scalar};
use stratir::builtin::{ArrayAttr, DenseElementsAttr, FloatAttr, IntegerAttr};
use stratir::prelude::*;
use stratir_dialects::arith::{self, CmpIPredicate, RoundingMode};
use stratir_dialects::{index, ub};

use super::{Lowered, Rule, Rules, Translator, Val, one, overflow};
use crate::code::Expr;
use crate::layout::part_count;
use crate::number::{Combine, Int, Kind, double, float};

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
    /// Computed in `f32`, since shaders have these functions for nothing wider.
    Approximate(fn(&[Expr<'t>]) -> Expr<'t>),
    Native(Math),
    NativeApproximate(Math),
    /// The first is for `f64`, and the second is as [`Approximate`](Self::Approximate).
    ByWidth(fn(Expr<'t>) -> Expr<'t>, fn(Expr<'t>) -> Expr<'t>),
    General(fn(&Lane<'t>) -> Lowered<Vec<Expr<'t>>>),
}

pub(super) fn add<'t>(rules: &mut Rules<'t>) {
    rules.add("arith.constant index.constant index.bool.constant memory.constant ub.poison", Translator::constant_op);
    rules.add("index.sizeof", |this, _| one(this.code.word(32)));
    let all = integer_rules().into_iter().chain(float_rules()).chain(cast_rules());
    all.for_each(|(names, rule)| rules.insert(names, Rule::EachLane(rule)));
}

fn integer_rules<'t>() -> Vec<(&'static str, LaneRule<'t>)> {
    use LaneRule::{Combine as Both, General, Int as One, Ints};
    vec![
        ("arith.addi index.add arith.addf", Both(Combine::Add)),
        ("arith.muli index.mul arith.mulf", Both(Combine::Mul)),
        ("arith.andi index.and", Both(Combine::And)),
        ("arith.ori index.or", Both(Combine::Or)),
        ("arith.xori index.xor", Both(Combine::Xor)),
        ("arith.minsi index.mins", Both(Combine::MinSigned)),
        ("arith.maxsi index.maxs", Both(Combine::MaxSigned)),
        ("arith.minui index.minu", Both(Combine::MinUnsigned)),
        ("arith.maxui index.maxu", Both(Combine::MaxUnsigned)),
        ("arith.subi index.sub", Ints(|a, b| a.with(a.bits - b.bits))),
        ("arith.divui index.divu", Ints(|a, b| a.with(a.bits / b.bits))),
        ("arith.remui index.remu", Ints(|a, b| a.with(a.bits % b.bits))),
        ("arith.divsi index.divs", Ints(|a, b| a.with(a.signed() / b.signed()))),
        ("arith.remsi index.rems", Ints(|a, b| a.with(a.bits - a.with(a.signed() / b.signed()).bits * b.bits))),
        ("arith.ceildivui index.ceildivu", Ints(Int::ceil_div_unsigned)),
        ("arith.ceildivsi index.ceildivs", Ints(|a, b| a.rounded_div(b, true))),
        ("arith.floordivsi index.floordivs", Ints(|a, b| a.rounded_div(b, false))),
        ("arith.shli index.shl", General(|lane| shift(lane, |a, amount| a.bits << amount))),
        ("arith.shrui index.shru", General(|lane| shift(lane, |a, amount| a.bits >> amount))),
        ("arith.shrsi index.shrs", General(|lane| shift(lane, |a, amount| a.signed() >> amount))),
        ("math.ipowi", Ints(Int::power)),
        ("math.absi", One(Int::magnitude)),
        ("math.ctlz", One(Int::leading_zeros)),
        ("math.cttz", One(Int::trailing_zeros)),
        ("math.ctpop", One(Int::count_ones)),
        ("arith.cmpi index.cmp", General(compare_integers)),
        ("arith.mului_extended", General(|lane| Ok(full_product(lane, false)))),
        ("arith.mulsi_extended", General(|lane| Ok(full_product(lane, true)))),
        (
            "arith.addui_extended",
            General(|lane| {
                let sum = lane.int(0).plus(lane.int(1));
                Ok(vec![sum.value(), sum.is_less(lane.int(0), false)])
            }),
        ),
    ]
}

fn float_rules<'t>() -> Vec<(&'static str, LaneRule<'t>)> {
    use LaneRule::{Approximate, ByWidth, Combine as Both, Exact, General, Native, NativeApproximate};
    vec![
        ("arith.subf", Exact(|x| x[0] - x[1])),
        ("arith.divf", Exact(|x| x[0] / x[1])),
        ("arith.remf", Exact(|x| float::remainder(x[0], x[1]))),
        ("arith.negf", Exact(|x| float::negate(x[0]))),
        ("arith.minimumf", Both(Combine::Minimum)),
        ("arith.maximumf", Both(Combine::Maximum)),
        ("arith.minnumf", Both(Combine::MinNum)),
        ("arith.maxnumf", Both(Combine::MaxNum)),
        ("math.clampf", Exact(|x| float::extreme(float::extreme(x[0], x[2], false, true), x[1], true, true))),
        ("math.copysign", Exact(|x| float::copy_sign(x[0], x[1]))),
        ("math.round", Exact(|x| float::round(x[0]))),
        ("math.roundeven", Exact(|x| float::round_to_even(x[0]))),
        ("math.trunc", Exact(|x| float::truncate(x[0]))),
        ("math.isnan", Exact(|x| float::is_nan(x[0]))),
        ("math.isinf", Exact(|x| float::is_infinite(x[0]))),
        ("math.isfinite", Exact(|x| float::is_finite(x[0]))),
        ("math.isnormal", Exact(|x| float::is_normal(x[0]))),
        ("math.absf", Native(Math::Abs)),
        ("math.ceil", Native(Math::Ceil)),
        ("math.floor", Native(Math::Floor)),
        ("math.sqrt", Native(Math::Sqrt)),
        ("math.rsqrt", Native(Math::InverseSqrt)),
        ("math.fma vector.fma", Native(Math::Fma)),
        ("math.exp", ByWidth(double::exp, |x| x.math(Math::Exp, &[]))),
        ("math.exp2", ByWidth(double::exp2, |x| x.math(Math::Exp2, &[]))),
        ("math.log", ByWidth(|x| double::log(x, LN_2), |x| x.math(Math::Log, &[]))),
        ("math.log2", ByWidth(|x| double::log(x, 1.0), |x| x.math(Math::Log2, &[]))),
        ("math.sin", NativeApproximate(Math::Sin)),
        ("math.cos", NativeApproximate(Math::Cos)),
        ("math.tan", NativeApproximate(Math::Tan)),
        ("math.asin", NativeApproximate(Math::Asin)),
        ("math.acos", NativeApproximate(Math::Acos)),
        ("math.atan", NativeApproximate(Math::Atan)),
        ("math.atan2", NativeApproximate(Math::Atan2)),
        ("math.cosh", NativeApproximate(Math::Cosh)),
        ("math.asinh", NativeApproximate(Math::Asinh)),
        ("math.acosh", NativeApproximate(Math::Acosh)),
        ("math.atanh", NativeApproximate(Math::Atanh)),
        ("math.sinh", Approximate(|x| float::sinh(x[0]))),
        ("math.tanh", Approximate(|x| float::tanh(x[0]))),
        ("math.powf", Approximate(|x| float::power(x[0], x[1]))),
        ("math.cbrt", Approximate(|x| float::cube_root(x[0]))),
        ("math.log10", ByWidth(|x| double::log(x, LOG10_2), |x| x.math(Math::Log2, &[]) * LOG10_2)),
        ("math.log1p", Approximate(|x| float::log_of_one_plus(x[0]))),
        ("math.expm1", Approximate(|x| float::exp_minus_one(x[0]))),
        ("math.erf", Approximate(|x| float::erf(x[0]))),
        ("math.erfc", Approximate(|x| float::erfc(x[0]))),
        ("math.fpowi", General(|lane| Ok(vec![lane.int(1).power_of_float(lane.values[0])]))),
        (
            "math.sincos",
            General(|lane| [Math::Sin, Math::Cos].into_iter().map(|f| in_f32(lane, |x| x[0].math(f, &[]))).collect()),
        ),
        (
            "arith.cmpf",
            General(|lane| {
                let predicate = arith::CmpFOp::from_unchecked(lane.op).predicate(lane.ir);
                Ok(vec![float::compare(predicate, lane.values[0], lane.values[1])])
            }),
        ),
    ]
}

fn cast_rules<'t>() -> Vec<(&'static str, LaneRule<'t>)> {
    use LaneRule::General;
    let resize = |lane: &Lane<'t>| Ok(vec![lane.int(0).resize(lane.result.width(), false).value()]);
    let resize_signed = |lane: &Lane<'t>| Ok(vec![lane.int(0).resize(lane.result.width(), true).value()]);
    vec![
        ("arith.extui arith.trunci arith.index_castui index.castu", General(resize)),
        ("arith.extsi arith.index_cast index.casts", General(resize_signed)),
        ("arith.uitofp", General(|lane| Ok(vec![float::from_integer(lane.int(0).bits, lane.result.scalar())]))),
        ("arith.sitofp", General(|lane| Ok(vec![float::from_integer(lane.int(0).signed(), lane.result.scalar())]))),
        ("arith.fptoui", General(|lane| Ok(to_integer(lane, [Scalar::U32, Scalar::U64])))),
        ("arith.fptosi", General(|lane| Ok(to_integer(lane, [Scalar::I32, Scalar::I64])))),
        ("arith.bitcast", General(|lane| Ok(vec![lane.result.decode(lane.values[0].bits())]))),
        (
            "arith.extf arith.truncf",
            General(|lane| match lane.op.cast::<arith::TruncFOp>(lane.ir).and_then(|op| op.rounding_mode(lane.ir)) {
                None | Some(RoundingMode::ToNearestEven) => Ok(vec![lane.values[0].convert(lane.result.scalar())]),
                Some(_) => Err("shaders cannot choose how to round".into()),
            }),
        ),
    ]
}

fn shift<'t>(lane: &Lane<'t>, compute: fn(Int<'t>, Expr<'t>) -> Expr<'t>) -> Lowered<Vec<Expr<'t>>> {
    match lane.values[1].known() {
        Some(amount @ 32..64) if lane.result == Kind::Index => {
            Err(overflow(format_args!("a shift by {amount}")).into())
        }
        _ => Ok(vec![lane.int(0).with(compute(lane.int(0), lane.int(1).bits)).value()]),
    }
}

fn full_product<'t>(lane: &Lane<'t>, is_signed: bool) -> Vec<Expr<'t>> {
    vec![lane.int(0).times(lane.int(1)).value(), lane.int(0).high_product(lane.int(1), is_signed).value()]
}

fn to_integer<'t>(lane: &Lane<'t>, [narrow, wide]: [Scalar; 2]) -> Vec<Expr<'t>> {
    let (value, width) = (lane.values[0], lane.result.width());
    let value = if value.scalar() == Scalar::F16 { value.convert(Scalar::F32) } else { value };
    vec![Int::wrapping(value.convert(if width > 32 { wide } else { narrow }), width).value()]
}

fn integer_predicate(ir: &Ir, op: Op) -> Option<CmpIPredicate> {
    match op.cast::<index::CmpOp>(ir) {
        Some(op) => CmpIPredicate::from_bits(op.predicate(ir).bits()),
        None => Some(op.cast::<arith::CmpIOp>(ir)?.predicate(ir)),
    }
}

fn compare_integers<'t>(lane: &Lane<'t>) -> Lowered<Vec<Expr<'t>>> {
    use CmpIPredicate::*;
    let (a, b, predicate) =
        (lane.int(0), lane.int(1), integer_predicate(lane.ir, lane.op).ok_or("it has no predicate")?);
    let is_signed = matches!(predicate, Slt | Sle | Sgt | Sge);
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

/// Whether an op gives the same low 32 bits for an `index` of 2^31 or more as it does on the host.
fn takes_unsigned(ir: &Ir, op: Op) -> bool {
    use CmpIPredicate::*;
    let names = ["andi", "ori", "xori", "muli", "divui", "remui", "minui", "maxui", "shrui", "index_castui"];
    let short_names = ["and", "or", "xor", "mul", "divu", "remu", "minu", "maxu", "shru", "castu"];
    matches!(integer_predicate(ir, op), Some(Eq | Ne | Ult | Ule | Ugt | Uge))
        || op.name(ir).split_once('.').is_some_and(|(_, name)| names.contains(&name) || short_names.contains(&name))
}

impl<'t> Translator<'t> {
    pub(super) fn each_lane(&mut self, op: Op, rule: LaneRule<'t>) -> Lowered<Vec<Val<'t>>> {
        let (ir, operands) = (self.ir, self.operands(op));
        if crate::layout::is_reference(ir, self.result_type(op)) {
            return Err("it cannot convert a whole memref".into());
        }
        let kinds = op.operands(ir).map(|value| self.kind(value)).collect::<Lowered<_>>()?;
        let mut lane = Lane { ir, op, values: Vec::new(), kinds, result: self.kind(op.result_at(ir, 0))? };
        let mut results = vec![Val::from(Vec::new()); op.results(ir).len()];
        for index in 0..operands[0].lanes.len() {
            lane.values = operands.iter().map(|operand| operand.lanes[index]).collect();
            let x = &lane.values[..];
            let values = match rule {
                LaneRule::Combine(combine) => vec![combine.apply(lane.result, x[0], x[1])],
                LaneRule::Int(compute) => vec![compute(lane.int(0)).value()],
                LaneRule::Ints(compute) => vec![compute(lane.int(0), lane.int(1)).value()],
                LaneRule::Exact(compute) => vec![compute(x)],
                LaneRule::Approximate(compute) => vec![in_f32(&lane, compute)?],
                LaneRule::Native(function) => vec![x[0].math(function, &x[1..])],
                LaneRule::NativeApproximate(function) => vec![in_f32(&lane, |x| x[0].math(function, &x[1..]))?],
                LaneRule::ByWidth(compute, _) if x[0].scalar() == Scalar::F64 => vec![compute(x[0])],
                LaneRule::ByWidth(_, compute) => vec![in_f32(&lane, |x| compute(x[0]))?],
                LaneRule::General(compute) => compute(&lane)?,
            };
            results.iter_mut().zip(values).for_each(|(result, value)| result.lanes.push(value));
        }
        Ok(results)
    }

    fn constant_op(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (ir, result) = (self.ir, op.result_at(self.ir, 0));
        let value = result.constant(ir).ok_or("its value is not known")?;
        let is_large = Kind::of(ir, result.ty(ir).element_or_self(ir)) == Ok(Kind::Index)
            && constant_bits(ir, value).is_some_and(|all| all.into_iter().any(|bits| bits >> 31 == 1));
        let is_unsigned = is_large && result.users(ir).all(|user| takes_unsigned(ir, user));
        let lanes = self.constant(value, result.ty(ir), is_unsigned)?;
        one(self.release(lanes, result.ty(ir)))
    }

    /// An `index` may take all 32 bits if it `is_unsigned`. Poison is all zeros.
    pub(super) fn constant(&mut self, value: Attribute, ty: Type, is_unsigned: bool) -> Lowered<Vec<Expr<'t>>> {
        let (ir, code, leaves) = (self.ir, self.code, self.layouts.leaves((ty, false))?);
        if value.is::<ub::PoisonAttr>(ir) || leaves.is_empty() {
            return Ok(leaves.iter().map(|(_, kind)| code.constant(kind.scalar(), 0)).collect());
        }
        if let Some(list) = value.cast::<ArrayAttr>(ir).filter(|_| part_count(ir, ty).is_some()) {
            let mut lanes = Vec::new();
            for (index, &item) in (0..).zip(list.items(ir)) {
                let part = self.layouts.part((ty, false), index)?;
                lanes.extend(stratir::with_stack(|| self.constant(item, part.ty, false))?);
            }
            return Ok(lanes);
        }
        let bits = constant_bits(ir, value).ok_or("shaders have no such constant")?;
        let lanes = leaves.iter().zip(bits.into_iter().cycle()).map(|(&(_, kind), bits)| match kind {
            Kind::Index if !(is_unsigned && u32::try_from(bits).is_ok()) => self.index(bits as i64),
            _ => Ok(code.constant(kind.scalar(), bits)),
        });
        lanes.collect()
    }
}

/// The bits of a number or of each element, of up to 64 each. A splat has them once.
pub(super) fn constant_bits(context: &Context, value: Attribute) -> Option<Vec<u64>> {
    if let Some(dense) = value.cast::<DenseElementsAttr>(context) {
        let count = if dense.is_splat(context) { 1 } else { usize::MAX };
        return dense.bits(context).take(count).map(|bits| bits.to_u64()).collect();
    }
    match value.cast::<FloatAttr>(context) {
        Some(float) => Some(vec![float.value(context).bits() as u64]),
        None => Some(vec![value.cast::<IntegerAttr>(context)?.value(context).to_u64()?]),
    }
}
