//! The ops of `vector`, on vectors of one dimension.

use stratir::{Ir, Op};

use super::Datum::{self, Aggregate, Int, Poison};
use super::arithmetic::{self, combine, width};
use super::views::{mixed, numbers};
use super::{Run, unsupported};

pub(super) fn evaluate(op: Op, ir: &Ir, inputs: &[Datum]) -> Run<Vec<Datum>> {
    let unknown = || unsupported(op, ir);
    let result_type = op.result_at(ir, 0).ty(ir);
    let count = || result_type.element_count(ir).map(|count| count as usize).ok_or_else(unknown);
    // A lane that is poison or out of bounds is none.
    let lane = |operands: &[Datum], count: usize| {
        let position = mixed(op, ir, "static_position", &mut numbers(operands).ok()?.into_iter())?;
        usize::try_from(*position.first()?).ok().filter(|&lane| lane < count)
    };
    let output = match (op.name(ir), inputs) {
        ("vector.from_elements", lanes) => Aggregate(lanes.to_vec()),
        ("vector.to_elements", [Aggregate(lanes)]) => return Ok(lanes.clone()),
        ("vector.step", []) => Aggregate((0..count()? as u128).map(Int).collect()),
        ("vector.shape_cast" | "vector.broadcast", [Aggregate(lanes)]) => {
            Aggregate(lanes.iter().cycle().take(count()?).cloned().collect())
        }
        ("vector.broadcast", [scalar]) => Aggregate(vec![scalar.clone(); count()?]),
        ("vector.extract", [Aggregate(lanes), operands @ ..]) => {
            lane(operands, lanes.len()).map_or(Poison, |lane| lanes[lane].clone())
        }
        ("vector.insert", [value, Aggregate(lanes), operands @ ..]) => {
            let mut lanes = lanes.clone();
            match lane(operands, lanes.len()) {
                Some(lane) => lanes[lane] = value.clone(),
                None => lanes.fill(Poison),
            }
            Aggregate(lanes)
        }
        ("vector.shuffle", [Aggregate(first), Aggregate(second)]) => {
            let (both, mask) = ([&first[..], second].concat(), mixed(op, ir, "mask", &mut std::iter::empty()));
            let pick = |lane: i64| usize::try_from(lane).map_or(Poison, |lane| both[lane].clone());
            Aggregate(mask.ok_or_else(unknown)?.into_iter().map(pick).collect())
        }
        ("vector.reduction", [Aggregate(lanes), start @ ..]) => {
            let kind = op.attribute(ir, "kind").ok_or_else(unknown)?.display(ir).to_string();
            let name = match kind.split(['<', '>']).nth(1).ok_or_else(unknown)? {
                short @ ("add" | "mul" | "and" | "or" | "xor") => format!("{short}i"),
                name => name.into(),
            };
            let mut rest = start.iter().chain(lanes).cloned();
            let first = rest.next().ok_or_else(unknown)?;
            rest.try_fold(first, |total, lane| combine(op, ir, &name, &[total, lane]))?
        }
        ("vector.bitcast", [Aggregate(lanes)]) => {
            let [from, to] = [op.operand(ir, 0).ty(ir), result_type].map(|ty| width(ty.element_or_self(ir), ir));
            Aggregate(regroup(lanes, from.ok_or_else(unknown)?, to.ok_or_else(unknown)?))
        }
        ("vector.fma", _) => return arithmetic::evaluate(op, ir, inputs),
        _ => return Err(unknown()),
    };
    Ok(vec![output])
}

/// The bits of integers that are `from` wide as integers that are `to` wide, from the lowest bit on.
fn regroup(lanes: &[Datum], from: u32, to: u32) -> Vec<Datum> {
    let bits_of = |lane: &Datum| {
        let value = if let Int(value) = lane { Some(*value) } else { None };
        (0..from).map(move |bit| Some(value? >> bit & 1))
    };
    let bits: Vec<_> = lanes.iter().flat_map(bits_of).collect();
    let join = |bits: &[Option<u128>]| bits.iter().rev().try_fold(0, |high, bit| Some(high << 1 | (*bit)?));
    bits.chunks(to as usize).map(|bits| join(bits).map_or(Poison, Int)).collect()
}
