//! The ops that combine integers into an accumulator.

use stratir::{Ir, Op};

use super::shapes::{dims, items, number, points, shape};
use crate::interpret::Datum::{self, Aggregate, Int, Poison};
use crate::interpret::arithmetic::combine;
use crate::interpret::views::mixed;
use crate::interpret::{Run, unsupported};

fn elements(datum: &Datum) -> &[Datum] {
    if let Aggregate(lanes) = datum { lanes } else { std::slice::from_ref(datum) }
}

/// The name in `arith` of how `op` combines.
pub(super) fn operation(op: Op, ir: &Ir) -> Option<String> {
    let kind = op.attribute(ir, "kind")?.display(ir).to_string();
    Some(match kind.split(['<', '>']).nth(1)? {
        short @ ("add" | "mul" | "and" | "or" | "xor") => format!("{short}i"),
        name => name.into(),
    })
}

/// For each operand, the dimensions of the iteration space that index it.
fn operand_dims(op: Op, ir: &Ir) -> Option<Vec<Vec<usize>>> {
    if op.name(ir) == "vector.contract" {
        return items(op, ir, "indexing_maps").iter().map(|&map| dims(map, ir).into_iter().collect()).collect();
    }
    let (all, reduced) =
        (0..shape(op.operand(ir, 0), ir).len(), mixed(op, ir, "reduction_dims", &mut std::iter::empty())?);
    Some(vec![all.clone().collect(), all.filter(|&dim| !reduced.contains(&(dim as i64))).collect()])
}

/// Runs a `vector.contract` or `vector.multi_reduction`, whose last operand is the accumulator.
pub(super) fn accumulate(op: Op, ir: &Ir, inputs: &[Datum], mask: Option<&[Datum]>) -> Run<Datum> {
    let (name, operands) = operation(op, ir).zip(operand_dims(op, ir)).ok_or_else(|| unsupported(op, ir))?;
    let mut space = vec![1; operands.iter().flatten().max().map_or(0, |last| last + 1)];
    for (dims, operand) in operands.iter().zip(op.operands(ir)) {
        dims.iter().zip(shape(operand, ir)).for_each(|(&dim, &size)| space[dim] = size);
    }
    let last = inputs.len() - 1;
    let mut totals = elements(&inputs[last]).to_vec();
    for (lane, point) in points(&space).into_iter().enumerate() {
        let place = |operand: usize| {
            number(shape(op.operand(ir, operand), ir), operands[operand].iter().map(|&dim| point[dim]))
        };
        let mut term = elements(&inputs[0])[place(0)].clone();
        if last == 2 {
            term = combine(op, ir, "muli", &[term, elements(&inputs[1])[place(1)].clone()])?;
        }
        let total = &mut totals[place(last)];
        match mask.map(|mask| &mask[lane]) {
            Some(Int(0)) => {}
            Some(Poison) => *total = Poison,
            _ => *total = combine(op, ir, &name, &[total.clone(), term])?,
        }
    }
    Ok(if matches!(inputs[last], Aggregate(_)) { Aggregate(totals) } else { totals.remove(0) })
}
