//! The canonicalization patterns that change the dimensions of a parallel loop.

use stratir::builtin::IndexType;
use stratir::prelude::*;

use super::carried::is_outer;
use super::forall::DYNAMIC;
use super::trips::Trips;
use super::{ForallOp, ParallelOp};
use crate::arith::ConstantOp;

/// Each merge copies the bounds of all the dimensions, so a deep nest is merged only this far.
const MOST_DIMENSIONS: usize = 64;

/// Replaces a loop by a new one with the same body and attributes.
fn move_body(op: Op, rewriter: &mut Rewriter<'_>, builder: impl Build) {
    let new: Op = rewriter.create(builder).into();
    let attributes = op.discardable_attributes(rewriter).to_vec();
    rewriter.set_discardable_attributes(new, attributes);
    rewriter.swap_regions(op, new);
    let results = new.results(rewriter).to_vec();
    rewriter.replace(op, results);
}

/// The items of the dimensions that are not `dropped`.
fn kept<T>(items: impl IntoIterator<Item = T>, dropped: &[bool]) -> Vec<T> {
    items.into_iter().zip(dropped).filter(|(_, is_dropped)| !**is_dropped).map(|(item, _)| item).collect()
}

/// Which dimensions have one trip. If all have, the loop itself is what goes.
fn single_dimensions(trips: Vec<Trips>) -> Vec<bool> {
    let has_others = trips.iter().any(|&trips| trips != Trips::One);
    trips.into_iter().map(|trips| has_others && trips == Trips::One).collect()
}

pub(super) fn drop_single_parallel_dimensions(op: ParallelOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir = &FoldContext::new(rewriter);
    let (dropped, body) = (single_dimensions(op.dimensions(ir)), op.body(ir));
    NoMatch::unless(dropped.contains(&true), "each dimension may have many trips")?;
    NoMatch::unless(op.attribute(ir, "mapping").is_none(), "its dimensions are mapped to a device's")?;
    let [lower, upper, steps] = [op.lower_bounds(ir), op.upper_bounds(ir), op.steps(ir)].map(|all| kept(all, &dropped));
    let builder = ParallelOp::build(lower, upper, steps, op.inits(ir), op.results(ir).types());
    for dim in (0..dropped.len()).filter(|&dim| dropped[dim]) {
        rewriter.replace_all_uses(body.argument(rewriter, dim), op.operand(rewriter, dim));
    }
    rewriter.erase_arguments(body, |dim| dropped[dim]);
    move_body(op.into(), rewriter, builder);
    Ok(())
}

/// A loop that holds nothing but another is one loop over both grids.
pub(super) fn merge_nested_parallel(op: ParallelOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let body = op.body(ir);
    let inner = body.first_op(ir).and_then(|first| first.cast::<ParallelOp>(ir)).ok_or("it holds no loop")?;
    NoMatch::unless(inner.next(ir) == body.last_op(ir), "it holds more than a loop")?;
    let is_plain = |each: ParallelOp| each.results(ir).is_empty() && each.discardable_attributes(ir).is_empty();
    NoMatch::unless(is_plain(op) && is_plain(inner), "a loop has reductions or attributes")?;
    NoMatch::unless(inner.operands(ir).all(|bound| is_outer(bound, op.into(), ir)), "the inner grid varies")?;
    NoMatch::unless(op.steps(ir).len() + inner.steps(ir).len() <= MOST_DIMENSIONS, "the grid has many dimensions")?;
    let builder = ParallelOp::build(
        op.lower_bounds(ir).chain(inner.lower_bounds(ir)),
        op.upper_bounds(ir).chain(inner.upper_bounds(ir)),
        op.steps(ir).chain(inner.steps(ir)),
        [],
        [],
    );
    let inner_body = inner.body(ir);
    for (dim, counter) in body.arguments(ir).to_vec().into_iter().enumerate() {
        let moved = rewriter.insert_argument(inner_body, dim, counter.ty(rewriter), counter.location(rewriter));
        rewriter.replace_all_uses(counter, moved);
    }
    let merged = rewriter.create(builder);
    rewriter.move_block(inner_body, merged.region(rewriter), None);
    rewriter.erase(op);
    Ok(())
}

/// Makes the bounds and steps that are constants static, and drops the dimensions of one trip.
pub(super) fn simplify_forall_dimensions(op: ForallOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir = &FoldContext::new(rewriter);
    let (constants, body, mapping) = (op.constants(ir), op.body(ir), op.mapping(ir));
    let is_mapped = mapping.is_some_and(|mapping| !mapping.items(ir).is_empty());
    let mut dropped = single_dimensions(op.dimensions(ir));
    if is_mapped {
        dropped.fill(false);
    }
    let (mut numbers, mut values): ([Vec<i64>; 3], [Vec<Value>; 3]) = Default::default();
    for (list, (entries, mut operands)) in op.lists(ir).into_iter().enumerate() {
        for (dim, entry) in entries.into_iter().enumerate() {
            let operand = (entry == DYNAMIC).then(|| operands.next()).flatten();
            // A step that is not positive is undefined behaviour only once it is reached, but a static one is refused.
            let number = constants[list][dim].filter(|&number| list < 2 || number > 0).unwrap_or(entry);
            if !dropped[dim] {
                numbers[list].push(number);
                values[list].extend(operand.filter(|_| number == DYNAMIC));
            }
        }
    }
    let has_fewer_operands = values.iter().map(Vec::len).sum::<usize>() + op.inits(ir).len() < op.operands(ir).len();
    NoMatch::unless(has_fewer_operands || dropped.contains(&true), "its dimensions are as simple as can be")?;
    let ([lower, upper, steps], [lowers, uppers, strides]) = (numbers, values);
    let builder = ForallOp::build(lowers, uppers, strides, lower, upper, steps, op.inits(ir), op.results(ir).types());
    for (dim, &first) in constants[0].iter().enumerate() {
        if let Some(first) = first.filter(|_| dropped[dim]) {
            let first = rewriter.create(ConstantOp::int(rewriter, IndexType::new(rewriter), first)).result(rewriter);
            rewriter.replace_all_uses(body.argument(rewriter, dim), first);
        }
    }
    rewriter.erase_arguments(body, |dim| dropped.get(dim) == Some(&true));
    move_body(op.into(), rewriter, builder.mapping(mapping));
    Ok(())
}
