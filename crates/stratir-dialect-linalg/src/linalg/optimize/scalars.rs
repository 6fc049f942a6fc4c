//! Small tensors as their elements, so that the step of a simulation is straight-line code on registers.
//!
//! Each op that makes a small tensor becomes scalar ops and a `tensor.from_elements`, which the next op looks through.

use stratir::builtin::RankedTensorType;
use stratir::prelude::*;
use stratir_dialect_std::arith::SelectOp;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::scf::ConditionOp;
use stratir_dialect_std::support::{Parts, split_passed_values};
use stratir_dialect_std::transforms::expand_constant_power;
use stratir_dialect_std::ub::PoisonOp;
use stratir_dialect_tensor::interfaces::AnyStructured;
use stratir_dialect_tensor::tensor::{self, ExtractOp, FromElementsOp, InsertOp, PadOp};

use super::products::is_product;
use super::{
    as_tensor_nest, copy_payload, erase_dead_tensors, is_ordered, is_passed_whole, passes_values_on, payload_size,
};
use crate::linalg::static_loop_sizes;
use crate::linalg::structured::{input_count, is_tensor, reads_operand, shape_of};
use crate::linalg::transforms::padding::uniform_padding;

/// A loop of more iterations than this is better as vectors.
pub(super) const MAX_SIZE: i64 = 7;
const MAX_ELEMENTS: usize = 128;
/// The most scalar ops that one structured op becomes.
const MAX_OPS: usize = 1024;
/// A larger product, even of 6 by 6, is faster as vectors.
const MAX_PRODUCT_OPS: usize = 128;
/// The most elements that one loop carries, beyond which they would only be spilled.
const MAX_CARRIED: usize = 96;
/// How many scalar ops the transform may add to a function. A larger one compiles slowly, and runs from a cold cache.
const FUNCTION_BUDGET: usize = 20_000;

/// Rewrites the ops inside a function that make tensors of a few elements as ops on those elements.
pub fn scalarize_small_tensors(rewriter: &mut Rewriter<'_>, function: Op) {
    let mut budget = FUNCTION_BUDGET;
    let has_tensors = |op: &Op| op.results(rewriter).any(|result| is_tensor(result, rewriter));
    for op in function.post_order(rewriter).into_iter().filter(has_tensors).collect::<Vec<_>>() {
        if budget == 0 || op == function || !is_ordered(rewriter, op) {
            continue;
        } else if passes_values_on(rewriter, op) {
            let mut passed = PassedElements { room: MAX_CARRIED, budget: &mut budget };
            split_passed_values(rewriter, op, &mut passed);
        } else {
            budget = budget.saturating_sub(scalarize(rewriter.before(op), op).unwrap_or(0));
        }
    }
    if budget < FUNCTION_BUDGET {
        erase_dead_tensors(rewriter, function);
    }
}

/// How many points a small shape has.
fn small_count(shape: &[i64], limit: usize) -> Option<usize> {
    shape.iter().try_fold(1, |count: usize, size| {
        Some(count * (1..=MAX_SIZE).contains(size).then_some(*size as usize)?).filter(|&count| count <= limit)
    })
}

fn element_count(ir: &Ir, tensor: Value) -> Option<usize> {
    count_in(ir, tensor.ty(ir))
}

fn count_in(ir: &Ir, ty: Type) -> Option<usize> {
    let ty = ty.cast::<RankedTensorType>(ir).filter(|ty| ty.encoding(ir).is_none())?;
    small_count(ty.shape(ir), MAX_ELEMENTS)
}

/// The indices of the element with this number, counted row after row.
pub(super) fn indices_of(shape: &[i64], mut number: usize) -> Vec<i64> {
    let mut indices = vec![0; shape.len()];
    for (index, &size) in indices.iter_mut().zip(shape).rev() {
        (*index, number) = (number as i64 % size, number / size as usize);
    }
    indices
}

/// The reverse of [`indices_of`], if the indices are numbers and in bounds.
fn number_of(shape: &[i64], indices: &[Mixed]) -> Option<usize> {
    shape.iter().zip(indices).try_fold(0usize, |outer, (&size, &index)| match index {
        Mixed::Static(index) if (0..size).contains(&index) => {
            outer.checked_mul(size as usize)?.checked_add(index as usize)
        }
        _ => None,
    })
}

pub(super) fn fixed(indices: &[i64]) -> Vec<Mixed> {
    indices.iter().copied().map(Mixed::Static).collect()
}

fn element(rewriter: &mut Rewriter<'_>, tensor: Value, indices: &[Mixed]) -> Value {
    let listed = tensor.defined_by::<FromElementsOp>(rewriter).zip(number_of(shape_of(tensor, rewriter), indices));
    if let Some((listed, number)) = listed {
        return listed.operand(rewriter, number);
    } else if tensor.defined_by::<tensor::EmptyOp>(rewriter).is_some() {
        let ty = tensor.ty(rewriter).element_or_self(rewriter);
        return rewriter.create(PoisonOp::build(ty)).result_at(rewriter, 0);
    }
    let indices: Vec<_> = indices.iter().map(|index| index.value(rewriter)).collect();
    rewriter.create_or_fold(ExtractOp::build(tensor, indices))[0]
}

/// All those of a tensor with a static shape.
fn elements(rewriter: &mut Rewriter<'_>, tensor: Value) -> Vec<Value> {
    let shape = shape_of(tensor, rewriter).to_vec();
    (0..shape.iter().product::<i64>() as usize)
        .map(|number| element(rewriter, tensor, &fixed(&indices_of(&shape, number))))
        .collect()
}

fn listing(rewriter: &mut Rewriter<'_>, elements: Vec<Value>, like: Value) -> Value {
    rewriter.create(FromElementsOp::build(elements, like.ty(rewriter))).result(rewriter)
}

/// The indices in the whole of each element of a slice, whose sizes are static.
fn places(
    rewriter: &mut Rewriter<'_>,
    [offsets, sizes, strides]: [Vec<Mixed>; 3],
    count: usize,
) -> Option<Vec<Vec<Mixed>>> {
    let shape: Option<Vec<_>> =
        sizes.iter().map(|size| if let Mixed::Static(size @ 1..) = *size { Some(size) } else { None }).collect();
    let shape = shape?;
    let mut place = |number| {
        let steps = indices_of(&shape, number).into_iter().zip(&strides);
        let distances: Vec<_> = steps.map(|(index, &stride)| Mixed::Static(index).times(rewriter, stride)).collect();
        distances.into_iter().zip(&offsets).map(|(distance, offset)| offset.plus(rewriter, distance)).collect()
    };
    Some((0..count).map(&mut place).collect())
}

/// Gives about how many ops it has added, if it has replaced this one.
fn scalarize(rewriter: &mut Rewriter<'_>, op: Op) -> Option<usize> {
    let ir: &Ir = rewriter;
    if let Some(nest) = op.interface::<AnyStructured>(ir) {
        return unroll(rewriter, nest);
    } else if let Some(insertion) = op.cast::<tensor::InsertSliceOp>(ir) {
        let (source, lists) = (insertion.source(ir), insertion.lists(ir));
        let count = element_count(ir, source).filter(|_| {
            source.defined_by::<FromElementsOp>(ir).is_some() || element_count(ir, insertion.dest(ir)).is_some()
        })?;
        let updates = places(rewriter, lists, count)?.into_iter().zip(elements(rewriter, source)).collect();
        return Some(update(rewriter, op, updates));
    } else if let Some(insertion) = op.cast::<InsertOp>(ir) {
        let indices: Vec<_> = insertion.indices(ir).map(|index| Mixed::of(ir, index)).collect();
        element_count(ir, insertion.dest(ir)).and(number_of(shape_of(insertion.dest(ir), ir), &indices))?;
        let scalar = insertion.scalar(ir);
        return Some(update(rewriter, op, vec![(indices, scalar)]));
    }
    let (result, source) = (op.results(ir).next()?, op.operands(ir).next()?);
    let count = element_count(ir, result)?;
    let values = if let Some(slice) = op.cast::<tensor::ExtractSliceOp>(ir) {
        let lists = slice.lists(ir);
        places(rewriter, lists, count)?.iter().map(|place| element(rewriter, source, place)).collect()
    } else if op.is::<tensor::ExpandShapeOp>(ir) || op.is::<tensor::CollapseShapeOp>(ir) {
        element_count(ir, source)?;
        elements(rewriter, source)
    } else if let Some(choice) = op.cast::<SelectOp>(ir).filter(|_| !is_tensor(source, ir)) {
        let [yes, no] = [1, 2].map(|at| elements(rewriter, choice.operand(rewriter, at)));
        let choose = |(yes, no)| rewriter.create_or_fold(SelectOp::build(source, yes, no))[0];
        yes.into_iter().zip(no).map(choose).collect()
    } else if let Some(pad) = op.cast::<PadOp>(ir) {
        padded(rewriter, pad, count)?
    } else {
        return None;
    };
    let listed = listing(rewriter, values, result);
    rewriter.replace(op, [listed]);
    Some(count)
}

fn padded(rewriter: &mut Rewriter<'_>, pad: PadOp, count: usize) -> Option<Vec<Value>> {
    let (ir, source): (&Ir, _) = (rewriter, pad.source(rewriter));
    let ([low, _], sizes, shape) = (pad.amounts(ir), shape_of(source, ir), shape_of(pad.result(ir), ir).to_vec());
    let is_known = low.iter().all(|amount| matches!(amount, Mixed::Static(_)));
    let (inner, body) = (element_count(ir, source).filter(|_| is_known)?, pad.body(ir).entry(ir)?);
    let lists = [low, fixed(sizes), fixed(&vec![1; shape.len()])];
    let numbers = places(rewriter, lists, inner)?.into_iter().map(|place| number_of(&shape, &place));
    let numbers: Vec<_> = numbers.collect::<Option<_>>()?;
    let mut values = vec![uniform_padding(rewriter, body)?; count];
    numbers.into_iter().zip(elements(rewriter, source)).for_each(|(number, value)| values[number] = value);
    Some(values)
}

/// Replaces an op that gives its second operand these new elements.
fn update(rewriter: &mut Rewriter<'_>, op: Op, updates: Vec<(Vec<Mixed>, Value)>) -> usize {
    let (mut tensor, count) = (op.operand(rewriter, 1), updates.len());
    let numbers: Option<Vec<_>> =
        updates.iter().map(|(place, _)| number_of(shape_of(tensor, rewriter), place)).collect();
    if let (Some(numbers), Some(all)) = (numbers, element_count(rewriter, tensor)) {
        let mut values = elements(rewriter, tensor);
        numbers.into_iter().zip(updates).for_each(|(number, (_, value))| values[number] = value);
        let listed = listing(rewriter, values, tensor);
        rewriter.replace(op, [listed]);
        return all;
    }
    for (place, value) in updates {
        let indices: Vec<_> = place.into_iter().map(|index| index.value(rewriter)).collect();
        tensor = rewriter.create(InsertOp::build(value, tensor, indices)).result(rewriter);
    }
    rewriter.replace(op, [tensor]);
    count
}

fn unroll(rewriter: &mut Rewriter<'_>, nest: AnyStructured) -> Option<usize> {
    let ir: &Ir = rewriter;
    nest.results(ir).try_for_each(|result| element_count(ir, result).map(drop))?;
    let (sizes, maps) = (static_loop_sizes(ir, as_tensor_nest(ir, *nest)?), nest.operand_maps(ir));
    let size = payload_size(ir, nest, MAX_OPS).max(1);
    let most = if is_product(ir, nest) { MAX_PRODUCT_OPS } else { MAX_OPS };
    let (count, first_destination, operands) =
        (small_count(&sizes, most / size)?, input_count(*nest, ir), nest.operands(ir).to_vec());
    let points: Vec<_> = (0..count).map(|number| indices_of(&sizes, number)).collect();
    let indices_at = |point: &Vec<i64>| {
        maps.iter().map(|map| map.value(ir).evaluate(point, &[]).as_deref().map(fixed)).collect::<Option<Vec<_>>>()
    };
    let indices: Vec<_> = points.iter().map(indices_at).collect::<Option<_>>()?;
    let numbers_at = |indices: &Vec<Vec<Mixed>>| {
        (first_destination..operands.len())
            .map(|at| number_of(shape_of(operands[at], ir), &indices[at]))
            .collect::<Option<Vec<_>>>()
    };
    let numbers: Vec<_> = indices.iter().map(numbers_at).collect::<Option<_>>()?;

    let before = nest.previous(ir);
    let mut results: Vec<_> =
        operands[first_destination..].iter().map(|&destination| elements(rewriter, destination)).collect();
    for ((point, indices), numbers) in points.iter().zip(indices).zip(numbers) {
        let mut input = |at: usize| {
            let is_read = reads_operand(nest, rewriter, at);
            is_read.then(|| {
                if is_tensor(operands[at], rewriter) {
                    element(rewriter, operands[at], &indices[at])
                } else {
                    operands[at]
                }
            })
        };
        let old = results.iter().zip(&numbers).map(|(result, &number)| Some(result[number]));
        let all: Vec<_> = (0..first_destination).map(&mut input).chain(old).collect();
        let new = copy_payload(rewriter, nest, &all, |rewriter, counter| Mixed::Static(point[counter]).value(rewriter));
        results.iter_mut().zip(numbers).zip(new).for_each(|((result, number), new)| result[number] = new);
    }
    let listed: Vec<_> = results
        .into_iter()
        .zip(&operands[first_destination..])
        .map(|(values, &like)| listing(rewriter, values, like))
        .collect();
    let made = std::iter::successors(nest.previous(rewriter), |op| op.previous(rewriter));
    for op in made.take_while(|&op| Some(op) != before).collect::<Vec<_>>() {
        expand_constant_power(rewriter, op);
    }
    rewriter.replace(nest, listed);
    Some(count * size)
}

/// Lets a loop or a choice pass the elements of its small tensors, and not those.
struct PassedElements<'a> {
    /// How many more elements it may pass.
    room: usize,
    budget: &'a mut usize,
}

impl Parts for PassedElements<'_> {
    fn is_split(&mut self, ir: &Ir, ty: Type, sent: &[(Op, Value)]) -> bool {
        // An insertion that is still there has computed indices, so its tensor is best left in memory.
        let is_in_memory = |&(sender, tensor): &(Op, Value)| {
            let is_updated = |op: Op| op.is::<InsertOp>(ir) || op.is::<tensor::InsertSliceOp>(ir);
            is_passed_whole(ir, sender, tensor) || tensor.defining_op(ir).is_some_and(is_updated)
        };
        let Some(count) = count_in(ir, ty).filter(|_| !sent.iter().any(is_in_memory)) else { return false };
        // What the first region of an `scf.while` has received is counted already.
        if sent[0].0.is::<ConditionOp>(ir) {
            return sent[0].1.defined_by::<FromElementsOp>(ir).is_some();
        }
        let fits = count <= self.room.min(*self.budget);
        if fits {
            self.room -= count;
            *self.budget -= count;
        }
        fits
    }

    fn parts(&mut self, rewriter: &mut Rewriter<'_>, whole: Value) -> Vec<Value> {
        elements(rewriter, whole)
    }

    fn join(&mut self, rewriter: &mut Rewriter<'_>, parts: Vec<Value>, ty: Type) -> Value {
        rewriter.create(FromElementsOp::build(parts, ty)).result(rewriter)
    }
}
