//! The `affine` dialect. Expressions are evaluated here, and not by the code that the folds use.

use stratir::affine::{AffineBinaryOp, AffineExpr, AffineExprKind};
use stratir::builtin::IntegerSetAttr;
use stratir::builtin::{AffineMapAttr, ArrayAttr, DYNAMIC, DenseArrayAttr, DenseElementsAttr, IntegerAttr};
use stratir::{Ir, Op};

use super::arithmetic::width;
use super::views::numbers;
use super::{Datum, Frame, Machine, Run, Stop, unsupported};

fn index(number: Option<i64>) -> Datum {
    number.map_or(Datum::Poison, |number| Datum::int(number.into(), 64))
}

/// The number, unless it is poison.
fn number(datum: &Datum) -> Option<i64> {
    if let Datum::Int(bits) = datum { Some(*bits as i64) } else { None }
}

fn apply(op: AffineBinaryOp, lhs: Option<i64>, rhs: Option<i64>) -> Run<Option<i64>> {
    let exact = match (op, lhs.map(i128::from), rhs.map(i128::from)) {
        (AffineBinaryOp::Add, lhs, rhs) => lhs.zip(rhs).map(|(lhs, rhs)| lhs + rhs),
        (AffineBinaryOp::Mul, lhs, rhs) => lhs.zip(rhs).map(|(lhs, rhs)| lhs * rhs),
        (_, _, None | Some(0)) | (AffineBinaryOp::Mod, _, Some(..0)) => {
            return Err(Stop::Undefined("an affine divisor is not valid"));
        }
        (_, None, _) => None,
        (AffineBinaryOp::Mod, Some(lhs), Some(rhs)) => Some((lhs % rhs + rhs) % rhs),
        (AffineBinaryOp::FloorDiv, Some(lhs), Some(rhs)) => Some((lhs * rhs.signum()).div_euclid(rhs.abs())),
        (AffineBinaryOp::CeilDiv, Some(lhs), Some(rhs)) => Some(-(-lhs * rhs.signum()).div_euclid(rhs.abs())),
    };
    Ok(exact.and_then(|exact| exact.try_into().ok()))
}

fn evaluate(expr: &AffineExpr, dim_count: u32, inputs: &[Datum]) -> Run<Option<i64>> {
    match expr.kind() {
        AffineExprKind::Dim(position) => Ok(number(&inputs[position as usize])),
        AffineExprKind::Symbol(position) => Ok(number(&inputs[(dim_count + position) as usize])),
        AffineExprKind::Constant(number) => Ok(Some(number)),
        AffineExprKind::Binary(op, lhs, rhs) => {
            apply(op, evaluate(lhs, dim_count, inputs)?, evaluate(rhs, dim_count, inputs)?)
        }
    }
}

/// The results of the map called `name`, whose operands are taken from the start of `inputs`.
fn results(op: Op, ir: &Ir, name: &str, inputs: &mut &[Datum]) -> Run<Vec<Datum>> {
    let map = op.attribute_as::<AffineMapAttr>(ir, name).ok_or_else(|| unsupported(op, ir))?.value(ir);
    let operands;
    (operands, *inputs) = inputs.split_at((map.dim_count() + map.symbol_count()) as usize);
    map.results().iter().map(|result| evaluate(result, map.dim_count(), operands).map(index)).collect()
}

fn integers(op: Op, ir: &Ir, name: &str) -> Run<Vec<i64>> {
    let items = op.attribute_as::<ArrayAttr>(ir, name).ok_or_else(|| unsupported(op, ir))?.items(ir);
    let integers = items.iter().map(|item| item.cast::<IntegerAttr>(ir)?.value(ir).to_i64());
    integers.collect::<Option<_>>().ok_or_else(|| unsupported(op, ir))
}

/// The values of a counter.
fn counter_values(lower: &[i64], upper: &[i64], step: i64) -> Run<impl Iterator<Item = i64> + Clone + use<>> {
    match (lower.iter().max(), upper.iter().min(), usize::try_from(step)) {
        (Some(&first), Some(&end), Ok(step @ 1..)) => Ok((first..end).step_by(step)),
        _ => Err(Stop::Undefined("a loop's step is not positive")),
    }
}

/// The sizes of all dimensions but the first, of which there are `count` in all.
fn inner_sizes(op: Op, ir: &Ir, values: &[Datum], count: usize) -> Run<Vec<Option<i64>>> {
    let basis = op.attribute_as::<DenseArrayAttr>(ir, "static_basis").ok_or_else(|| unsupported(op, ir))?;
    let mut values = values.iter();
    let mut sizes: Vec<_> = basis
        .integers(ir)
        .map(|size| if size == DYNAMIC { values.next().and_then(number) } else { Some(size) })
        .collect();
    Ok(sizes.split_off(sizes.len() + 1 - count))
}

fn delinearize(op: Op, ir: &Ir, inputs: &[Datum]) -> Run<Vec<Datum>> {
    let (mut rest, mut indices) = (number(&inputs[0]), Vec::new());
    for size in inner_sizes(op, ir, &inputs[1..], op.results(ir).len())?.into_iter().rev() {
        indices.insert(0, index(apply(AffineBinaryOp::Mod, rest, size)?));
        rest = apply(AffineBinaryOp::FloorDiv, rest, size)?;
    }
    indices.insert(0, index(rest));
    Ok(indices)
}

fn linearize(op: Op, ir: &Ir, inputs: &[Datum]) -> Run<Datum> {
    let basis = op.attribute_as::<DenseArrayAttr>(ir, "static_basis").ok_or_else(|| unsupported(op, ir))?;
    let (indices, values) = inputs.split_at(inputs.len() - basis.integers(ir).filter(|&size| size == DYNAMIC).count());
    let (mut position, is_disjoint) = (number(&indices[0]), op.attribute(ir, "disjoint").is_some());
    for (index, size) in indices[1..].iter().map(number).zip(inner_sizes(op, ir, values, indices.len())?) {
        let index = index.filter(|&index| !is_disjoint || index >= 0 && Some(index) < size);
        position = apply(AffineBinaryOp::Add, apply(AffineBinaryOp::Mul, position, size)?, index)?;
    }
    Ok(index(position))
}

impl Machine<'_> {
    pub(super) fn affine_op(&mut self, op: Op, inputs: &[Datum], frame: &mut Frame) -> Run<Vec<Datum>> {
        let ir = self.ir;
        let subscripts = |skipped: usize| results(op, ir, "map", &mut &inputs[skipped..]);
        let all_numbers = || Ok::<_, Stop>(subscripts(0)?.iter().map(number).collect::<Option<Vec<_>>>());
        match op.name(ir) {
            "affine.apply" => subscripts(0),
            "affine.min" => Ok(vec![index(all_numbers()?.and_then(|all| all.into_iter().min()))]),
            "affine.max" => Ok(vec![index(all_numbers()?.and_then(|all| all.into_iter().max()))]),
            "affine.linearize_index" => Ok(vec![linearize(op, ir, inputs)?]),
            "affine.delinearize_index" => delinearize(op, ir, inputs),
            "affine.load" => Ok(vec![self.memory.element(&inputs[0], &subscripts(1)?, 0)?.clone()]),
            "affine.store" => {
                *self.memory.element(&inputs[1], &subscripts(2)?, 0)? = inputs[0].clone();
                Ok(Vec::new())
            }
            "affine.if" => {
                let set =
                    op.attribute_as::<IntegerSetAttr>(ir, "condition").ok_or_else(|| unsupported(op, ir))?.value(ir);
                let mut is_inside = true;
                for (expr, is_equality) in set.constraints() {
                    let value = numbers(&[index(evaluate(expr, set.dim_count(), inputs)?)])?[0];
                    is_inside &= if *is_equality { value == 0 } else { value >= 0 };
                }
                self.region(op.region_at(ir, usize::from(!is_inside)), Vec::new(), frame)
            }
            "affine.for" => self.affine_loop(op, inputs, frame),
            "affine.parallel" => self.affine_grid(op, inputs, frame),
            _ => Err(unsupported(op, ir)),
        }
    }

    fn affine_loop(&mut self, op: Op, mut inputs: &[Datum], frame: &mut Frame) -> Run<Vec<Datum>> {
        let ir = self.ir;
        let lower = numbers(&results(op, ir, "lowerBoundMap", &mut inputs)?)?;
        let upper = numbers(&results(op, ir, "upperBoundMap", &mut inputs)?)?;
        let step = op.attribute_as::<IntegerAttr>(ir, "step").and_then(|step| step.value(ir).to_i64());
        let mut carried = inputs.to_vec();
        for counter in counter_values(&lower, &upper, step.ok_or_else(|| unsupported(op, ir))?)? {
            carried.insert(0, index(Some(counter)));
            carried = self.scope(op.region_at(ir, 0), carried, frame)?;
        }
        Ok(carried)
    }

    /// The trips run in order. It knows the reductions of signless integers.
    fn affine_grid(&mut self, op: Op, mut inputs: &[Datum], frame: &mut Frame) -> Run<Vec<Datum>> {
        const MOST_POINTS: usize = 1 << 12;
        let ir = self.ir;
        let mut bounds = |side: &str| {
            let mut all = numbers(&results(op, ir, &format!("{side}BoundsMap"), &mut inputs)?)?.into_iter();
            let groups = op.attribute_as::<DenseElementsAttr>(ir, &format!("{side}BoundsGroups"));
            let groups = groups.ok_or_else(|| unsupported(op, ir))?;
            let sizes = groups.bits(ir).cycle().take(groups.count(ir) as usize).filter_map(|size| size.to_u64());
            Ok::<Vec<Vec<_>>, Stop>(sizes.map(|size| all.by_ref().take(size as usize).collect()).collect())
        };
        let (lower, upper, mut points) = (bounds("lower")?, bounds("upper")?, vec![Vec::new()]);
        for ((lower, upper), step) in lower.iter().zip(&upper).zip(integers(op, ir, "steps")?) {
            let values = counter_values(lower, upper, step)?;
            let longer =
                |point: Vec<Datum>| values.clone().map(move |value| [point.clone(), vec![index(Some(value))]].concat());
            points = points.into_iter().flat_map(longer).take(MOST_POINTS).collect();
            if points.len() == MOST_POINTS {
                return Err(Stop::OutOfFuel);
            }
        }
        let mut yielded = Vec::new();
        for point in points {
            yielded.push(self.scope(op.region_at(ir, 0), point, frame)?);
        }
        let reduce = |(at, kind): (usize, i64)| {
            // By their numbers, these are `addi`, `andi`, `muli` and `ori`.
            let (identity, combine): (u128, fn(u128, u128) -> u128) = match kind {
                1 => (0, u128::wrapping_add),
                2 => (u128::MAX, |a, b| a & b),
                13 => (1, u128::wrapping_mul),
                14 => (0, |a, b| a | b),
                _ => return Err(unsupported(op, ir)),
            };
            let width = width(op.result_at(ir, at).ty(ir), ir).ok_or_else(|| unsupported(op, ir))?;
            let total = yielded.iter().try_fold(identity, |total, parts| match parts[at] {
                Datum::Int(part) => Some(combine(total, part)),
                _ => None,
            });
            Ok(total.map_or(Datum::Poison, |total| Datum::int(total as i128, width)))
        };
        integers(op, ir, "reductions")?.into_iter().enumerate().map(reduce).collect()
    }
}
