//! The ops of `arith` and `math`, on Rust's own integers and floats.

use std::cmp::Ordering;

use stratir::builtin::{ArrayAttr, DenseElementsAttr, FloatAttr, IndexType, IntegerAttr};
use stratir::{Attribute, Ir, Op, Type};

use super::Datum::{self, Aggregate, F32, F64, Int, Poison};
use super::{Run, Stop, math, unsupported};

/// The width of an integer or index type that fits a `u128`.
pub(super) fn width(ty: Type, ir: &Ir) -> Option<u32> {
    if ty.is::<IndexType>(ir) { Some(64) } else { ty.int_width(ir).filter(|width| (1..=128).contains(width)) }
}

pub(super) fn signed(bits: u128, width: u32) -> i128 {
    (bits as i128) << (128 - width) >> (128 - width)
}

fn float_from_bits(bits: u128, ty: Type, ir: &Ir) -> Option<Datum> {
    match ty.display(ir).to_string().as_str() {
        "f32" => Some(F32(f32::from_bits(bits as u32))),
        "f64" => Some(F64(f64::from_bits(bits as u64))),
        _ => None,
    }
}

pub(super) fn constant(attribute: Attribute, ir: &Ir) -> Option<Datum> {
    if let Some(array) = attribute.cast::<ArrayAttr>(ir) {
        return array.items(ir).iter().map(|&item| constant(item, ir)).collect::<Option<_>>().map(Datum::Aggregate);
    }
    if let Some(dense) = attribute.cast::<DenseElementsAttr>(ir) {
        let lanes = (0..dense.count(ir)).map(|lane| constant(dense.element(ir, lane)?, ir));
        return lanes.collect::<Option<_>>().map(Aggregate);
    }
    match attribute.cast::<FloatAttr>(ir) {
        Some(float) => float_from_bits(float.value(ir).bits(), attribute.ty(ir)?, ir),
        None => width(attribute.ty(ir)?, ir).and(attribute.cast::<IntegerAttr>(ir)?.value(ir).to_u128()).map(Int),
    }
}

pub(super) fn evaluate(op: Op, ir: &Ir, inputs: &[Datum]) -> Run<Vec<Datum>> {
    let name = op.name(ir).rsplit('.').next().unwrap_or_default();
    let Some(Aggregate(first)) = inputs.iter().find(|input| matches!(input, Aggregate(_))) else {
        return on_scalars(op, ir, name, inputs);
    };
    if !op.result_at(ir, 0).ty(ir).is_vector_or_tensor(ir) {
        return on_scalars(op, ir, name, inputs);
    }
    let mut outputs = vec![Vec::new(); op.results(ir).len()];
    for lane in 0..first.len() {
        let pick = |input: &Datum| if let Aggregate(lanes) = input { lanes[lane].clone() } else { input.clone() };
        let results = on_scalars(op, ir, name, &inputs.iter().map(pick).collect::<Vec<_>>())?;
        outputs.iter_mut().zip(results).for_each(|(output, result)| output.push(result));
    }
    Ok(outputs.into_iter().map(Aggregate).collect())
}

/// What the op of `arith` with this name gives, on the type of the first operand of `op`.
pub(super) fn combine(op: Op, ir: &Ir, name: &str, inputs: &[Datum]) -> Run<Datum> {
    Ok(on_scalars(op, ir, name, inputs)?.remove(0))
}

fn on_scalars(op: Op, ir: &Ir, name: &str, inputs: &[Datum]) -> Run<Vec<Datum>> {
    let step = Step { op, ir, name };
    let output = match (step.name, inputs) {
        ("constant", []) => op.attribute(ir, "value").and_then(|value| constant(value, ir)),
        ("select", [Int(condition), yes, no]) => Some(if *condition == 1 { yes } else { no }.clone()),
        ("divui" | "divsi" | "remui" | "remsi" | "ceildivui" | "ceildivsi" | "floordivsi", [dividend, divisor]) => {
            Some(step.divide(dividend, divisor)?)
        }
        _ if inputs.contains(&Poison) => return Ok(vec![Poison; op.results(ir).len()]),
        (name, &[Int(left), Int(right)]) if name.ends_with("_extended") => {
            return step.extended(left, right).ok_or_else(|| unsupported(op, ir));
        }
        (_, &[Int(left), Int(right)]) => step.integer(left, right),
        (_, &[Int(bits)]) => step.cast_integer(bits).or_else(|| math::of_integer(name, bits, step.operand_width()?)),
        _ => step.float(inputs).or_else(|| math::of_floats(name, inputs)),
    };
    Ok(vec![output.ok_or_else(|| unsupported(op, ir))?])
}

/// An op being run. Its methods give `None` if it is unsupported.
struct Step<'a> {
    op: Op,
    ir: &'a Ir,
    name: &'a str,
}

impl Step<'_> {
    fn operand_width(&self) -> Option<u32> {
        width(self.op.operand(self.ir, 0).ty(self.ir).element_or_self(self.ir), self.ir)
    }

    fn result_type(&self) -> Type {
        self.op.result_at(self.ir, 0).ty(self.ir).element_or_self(self.ir)
    }

    fn has_flag(&self, property: &str, flag: &str) -> bool {
        let text = self.op.attribute(self.ir, property).map(|flags| flags.display(self.ir).to_string());
        text.is_some_and(|text| text.split(['<', '>', ',', ' ']).any(|word| word == flag))
    }

    fn predicate(&self) -> Option<usize> {
        Some(self.op.attribute_as::<IntegerAttr>(self.ir, "predicate")?.value(self.ir).to_u128()? as usize)
    }

    /// `bits` cut to `width`, or poison if a flag promises that this is the exact result and it is not.
    fn wrap(&self, bits: u128, width: u32, as_signed: Option<i128>, as_unsigned: Option<u128>) -> Datum {
        let bits = bits & (u128::MAX >> (128 - width));
        let is_poison = as_signed != Some(signed(bits, width)) && self.has_flag("overflowFlags", "nsw")
            || as_unsigned != Some(bits) && self.has_flag("overflowFlags", "nuw");
        if is_poison { Poison } else { Int(bits) }
    }

    fn claims_exactness(&self) -> bool {
        self.op.attribute(self.ir, "isExact").is_some()
    }

    fn divide(&self, dividend: &Datum, divisor: &Datum) -> Run<Datum> {
        let width = self.operand_width().ok_or_else(|| unsupported(self.op, self.ir))?;
        let &Int(right @ 1..) = divisor else { return Err(Stop::Undefined("a divisor is zero or poison")) };
        let is_signed = self.name.ends_with("si");
        if is_signed && signed(right, width) == -1 && Int(1 << (width - 1)).refines(dividend) {
            return Err(Stop::Undefined("a division overflows"));
        }
        let &Int(left) = dividend else { return Ok(Poison) };
        let (a, b) = (signed(left, width), signed(right, width));
        let (quotient, remainder) =
            if is_signed { (a / b, a % b) } else { ((left / right) as i128, (left % right) as i128) };
        let is_negative = is_signed && (a < 0) != (b < 0);
        let result = match self.name {
            "remui" | "remsi" => remainder,
            _ if remainder == 0 => quotient,
            _ if self.claims_exactness() => return Ok(Poison),
            "ceildivui" | "ceildivsi" if !is_negative => quotient.wrapping_add(1),
            "floordivsi" if is_negative => quotient - 1,
            _ => quotient,
        };
        Ok(Datum::int(result, width))
    }

    fn extended(&self, left: u128, right: u128) -> Option<Vec<Datum>> {
        let width = self.operand_width().filter(|&width| width <= 64)?;
        let whole = match self.name {
            "addui_extended" => (left + right) as i128,
            "mului_extended" => (left * right) as i128,
            "mulsi_extended" => signed(left, width) * signed(right, width),
            _ => return None,
        };
        Some(vec![Datum::int(whole, width), Datum::int(whole >> width, width)])
    }

    fn integer(&self, left: u128, right: u128) -> Option<Datum> {
        let width = self.operand_width()?;
        let (a, b) = (signed(left, width), signed(right, width));
        Some(match self.name {
            "addi" => self.wrap(left.wrapping_add(right), width, a.checked_add(b), left.checked_add(right)),
            "subi" => self.wrap(left.wrapping_sub(right), width, a.checked_sub(b), left.checked_sub(right)),
            "muli" => self.wrap(left.wrapping_mul(right), width, a.checked_mul(b), left.checked_mul(right)),
            "shli" | "shrui" | "shrsi" if right >= width.into() => Poison,
            "shli" => {
                let as_signed = Some(a << right).filter(|shifted| shifted >> right == a);
                self.wrap(
                    left << right,
                    width,
                    as_signed,
                    Some(left << right).filter(|shifted| shifted >> right == left),
                )
            }
            "shrui" | "shrsi" if left >> right << right != left && self.claims_exactness() => Poison,
            "shrui" => Int(left >> right),
            "shrsi" => Datum::int(a >> right, width),
            "andi" => Int(left & right),
            "ori" => Int(left | right),
            "xori" => Int(left ^ right),
            "minui" => Int(left.min(right)),
            "maxui" => Int(left.max(right)),
            "minsi" => Datum::int(a.min(b), width),
            "maxsi" => Datum::int(a.max(b), width),
            "cmpi" => {
                let answers = [
                    a == b,
                    a != b,
                    a < b,
                    a <= b,
                    a > b,
                    a >= b,
                    left < right,
                    left <= right,
                    left > right,
                    left >= right,
                ];
                Int(answers[self.predicate()?].into())
            }
            _ => return None,
        })
    }

    fn cast_integer(&self, bits: u128) -> Option<Datum> {
        let number = signed(bits, self.operand_width()?);
        if let Some(width) = width(self.result_type(), self.ir) {
            return match self.name {
                "extsi" | "index_cast" => Some(Datum::int(number, width)),
                "extui" | "index_castui" | "trunci" | "bitcast" => {
                    Some(self.wrap(bits, width, Some(number), Some(bits)))
                }
                _ => None,
            };
        }
        match (self.name, float_from_bits(bits, self.result_type(), self.ir)?) {
            ("bitcast", float) => Some(float),
            ("sitofp", F32(_)) => Some(F32(number as f32)),
            ("sitofp", _) => Some(F64(number as f64)),
            ("uitofp", F32(_)) => Some(F32(bits as f32)),
            ("uitofp", _) => Some(F64(bits as f64)),
            _ => None,
        }
    }

    /// Works in `f64`, which is wide enough that rounding again to `f32` gives the right result for each op here.
    fn float(&self, inputs: &[Datum]) -> Option<Datum> {
        let widen = |datum: &Datum| match *datum {
            F32(float) => Some(float.into()),
            F64(float) => Some(float),
            _ => None,
        };
        let breaks_promise = |float: f64| {
            let has = |flag| self.has_flag("fastmath", flag) || self.has_flag("fastmath", "fast");
            float.is_nan() && has("nnan") || float.is_infinite() && has("ninf")
        };
        let (a, b) = (widen(inputs.first()?)?, widen(inputs.last()?)?);
        let result = match (self.name, &inputs[0]) {
            _ if breaks_promise(a) || breaks_promise(b) => return Some(Poison),
            ("bitcast", F32(float)) => return Some(Int(float.to_bits().into())),
            ("bitcast", _) => return Some(Int(a.to_bits().into())),
            ("cmpf", _) => return Some(Int(compare(self.predicate()?, a.partial_cmp(&b)).into())),
            ("fptosi" | "fptoui", _) => return self.truncate(a.trunc()),
            ("extf" | "truncf", _) if self.op.attribute(self.ir, "roundingmode").is_none() => a,
            ("negf", _) => -a,
            ("addf", _) => a + b,
            ("subf", _) => a - b,
            ("mulf", _) => a * b,
            ("divf", _) => a / b,
            ("remf", _) => a % b,
            ("maximumf" | "minimumf", _) if a.is_nan() || b.is_nan() => f64::NAN,
            ("maximumf", _) => std::cmp::max_by(a, b, f64::total_cmp),
            ("minimumf", _) => std::cmp::min_by(a, b, f64::total_cmp),
            _ => return None,
        };
        let rounded = match float_from_bits(0, self.result_type(), self.ir)? {
            F32(_) => F32(result as f32),
            _ => F64(result),
        };
        Some(if breaks_promise(widen(&rounded)?) { Poison } else { rounded })
    }

    fn truncate(&self, whole: f64) -> Option<Datum> {
        let width = width(self.result_type(), self.ir)?;
        let half = (1u128 << (width - 1)) as f64;
        Some(match self.name {
            "fptosi" if (-half..half).contains(&whole) => Datum::int(whole as i128, width),
            "fptoui" if (0.0..2.0 * half).contains(&whole) => Int(whole as u128),
            _ => Poison,
        })
    }
}

/// The predicates of `arith.cmpf` are `false`, seven ordered ones, six unordered ones, `uno` and `true`.
fn compare(predicate: usize, order: Option<Ordering>) -> bool {
    let Some(order) = order else { return predicate >= 8 };
    match predicate {
        1 | 8 => order.is_eq(),
        2 | 9 => order.is_gt(),
        3 | 10 => order.is_ge(),
        4 | 11 => order.is_lt(),
        5 | 12 => order.is_le(),
        6 | 13 => order.is_ne(),
        _ => predicate == 7 || predicate == 15,
    }
}
