//! The ops of `vector`.

mod accesses;
mod shapes;
mod sums;

use stratir::builtin::VectorType;
use stratir::{Ir, Op};

use self::shapes::{integers, number, points, shape};
use super::Datum::{self, Aggregate, Int, Poison};
use super::arithmetic::{self, combine, width};
use super::memory::poison;
use super::views::{mixed, numbers};
use super::{Frame, Machine, Run, unsupported};

const ACCESSES: [&str; 6] = ["load", "store", "maskedload", "maskedstore", "transfer_read", "transfer_write"];

impl Machine<'_> {
    pub(super) fn vector_op(&mut self, op: Op, inputs: &[Datum], frame: &Frame) -> Run<Vec<Datum>> {
        let ir = self.ir;
        let ("vector.mask", [Aggregate(mask)]) = (op.name(ir), inputs) else { return self.masked_op(op, inputs, None) };
        let inner = op.region_at(ir, 0).ops(ir).next().ok_or_else(|| unsupported(op, ir))?;
        let inputs: Vec<_> = inner.operands(ir).map(|value| frame[&value].clone()).collect();
        self.masked_op(inner, &inputs, Some(mask))
    }

    fn masked_op(&mut self, op: Op, inputs: &[Datum], mask: Option<&[Datum]>) -> Run<Vec<Datum>> {
        let ir = self.ir;
        match op.name(ir).trim_start_matches("vector.") {
            name if ACCESSES.contains(&name) => self.memory.access_vector(op, ir, inputs, mask),
            "contract" | "multi_reduction" => Ok(vec![sums::accumulate(op, ir, inputs, mask)?]),
            _ if mask.is_some() => Err(unsupported(op, ir)),
            _ => evaluate(op, ir, inputs),
        }
    }
}

fn evaluate(op: Op, ir: &Ir, inputs: &[Datum]) -> Run<Vec<Datum>> {
    let unknown = || unsupported(op, ir);
    let (result_type, sizes) = (op.result_at(ir, 0).ty(ir), shape(op.result_at(ir, 0), ir));
    let source = op.operands(ir).get(0).map_or(&[][..], |source| shape(source, ir));
    let stated = |property| mixed(op, ir, property, &mut std::iter::empty()).ok_or_else(unknown);
    let each = |element: &dyn Fn(Vec<i64>) -> Datum| Aggregate(points(sizes).into_iter().map(element).collect());
    let below = |bounds: &[i64]| {
        each(&|point| Int((0..).zip(bounds).all(|(dim, bound)| point.get(dim).unwrap_or(&0) < bound).into()))
    };
    // The elements of the part at a position, unless that is poison or out of bounds.
    let part = |operands: &[Datum], whole: &[i64]| {
        let position = mixed(op, ir, "static_position", &mut numbers(operands).ok()?.into_iter())?;
        position.iter().zip(whole).all(|(index, &size)| (0..size).contains(index)).then_some(())?;
        let count = whole[position.len()..].iter().product::<i64>() as usize;
        let first = number(whole, position);
        Some(first..first + count)
    };
    let output = match (op.name(ir), inputs) {
        ("vector.from_elements", lanes) => Aggregate(lanes.to_vec()),
        ("vector.to_elements", [Aggregate(lanes)]) => return Ok(lanes.clone()),
        ("vector.step", []) => each(&|point| Int(point[0] as u128)),
        ("vector.shape_cast", [vector]) => vector.clone(),
        ("vector.broadcast", [Aggregate(lanes)]) => each(&|point| {
            let own = point[sizes.len() - source.len()..].iter().zip(source).map(|(index, size)| index % size);
            lanes[number(source, own)].clone()
        }),
        ("vector.broadcast", [scalar]) => each(&|_| scalar.clone()),
        ("vector.constant_mask", []) => below(&stated("mask_dim_sizes")?),
        ("vector.create_mask", bounds) => numbers(bounds).map_or(poison(result_type, ir), |bounds| below(&bounds)),
        ("vector.transpose", [Aggregate(lanes)]) => {
            let permutation = stated("permutation")?;
            each(&|point| {
                let mut old = point.clone();
                permutation.iter().zip(point).for_each(|(&dim, index)| old[dim as usize] = index);
                lanes[number(source, old)].clone()
            })
        }
        ("vector.extract_strided_slice", [Aggregate(lanes)]) => {
            let first = number(source, integers(op, ir, "offsets"));
            each(&|point| lanes[first + number(source, point)].clone())
        }
        ("vector.insert_strided_slice", [Aggregate(new), Aggregate(lanes)]) => {
            let (mut lanes, first) = (lanes.clone(), number(sizes, integers(op, ir, "offsets")));
            for (point, value) in points(source).into_iter().zip(new) {
                lanes[first + number(&sizes[sizes.len() - source.len()..], point)] = value.clone();
            }
            Aggregate(lanes)
        }
        ("vector.extract", [Aggregate(lanes), operands @ ..]) => match part(operands, source) {
            Some(part) if result_type.is::<VectorType>(ir) => Aggregate(lanes[part].to_vec()),
            Some(part) => lanes[part.start].clone(),
            None => poison(result_type, ir),
        },
        ("vector.insert", [value, Aggregate(lanes), operands @ ..]) => {
            let mut lanes = lanes.clone();
            match (part(operands, sizes), value) {
                (Some(part), Aggregate(new)) => lanes[part].clone_from_slice(new),
                (Some(part), scalar) => lanes[part.start] = scalar.clone(),
                (None, _) => lanes.fill(Poison),
            }
            Aggregate(lanes)
        }
        ("vector.shuffle", [Aggregate(first), Aggregate(second)]) if sizes.len() == 1 => {
            let both = [&first[..], second].concat();
            let pick = |lane: i64| usize::try_from(lane).map_or(Poison, |lane| both[lane].clone());
            Aggregate(stated("mask")?.into_iter().map(pick).collect())
        }
        ("vector.reduction", [Aggregate(lanes), start @ ..]) => {
            let name = sums::operation(op, ir).ok_or_else(unknown)?;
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
