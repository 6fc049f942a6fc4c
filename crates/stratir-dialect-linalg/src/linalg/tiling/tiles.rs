//! One tile of an op: the slices of its operands, and a copy that works on those.

use stratir::Mapping;
use stratir::affine::{AffineBinaryOp, AffineExpr, AffineExprKind};
use stratir::prelude::*;
use stratir_dialect_std::arith::{AddIOp, MaxSIOp, MinSIOp, SubIOp};
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::support::Window;
use stratir_dialect_tensor::interfaces::AnyStructured;
use stratir_dialect_tensor::tensor::{self, EmptyOp, ExtractSliceOp};

use super::plan::Plan;
use crate::linalg::optimize::copy_payload;
use crate::linalg::structured::{input_count, is_memref, is_tensor, plain_indices, shape_of};
use crate::linalg::{GenericOp, IndexOp, static_loop_sizes};

/// A part of a loop's range, or of a dimension.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub(super) start: Mixed,
    pub(super) size: Mixed,
}

/// The offsets, sizes and strides of a slice.
pub(super) type Lists = [Vec<Mixed>; 3];

/// Creates the op for the iterations in `spans`, where `None` is a whole loop. If there are `carried` tensors, its
/// destinations come from those. Also gives where its results belong.
pub(super) fn compute_tile(
    rewriter: &mut Rewriter<'_>,
    plan: &Plan,
    spans: &[Option<Span>],
    carried: &[Value],
) -> (AnyStructured, Vec<Lists>) {
    let (op, first_destination) = (plan.op, input_count(*plan.op, rewriter));
    let (mut operands, mut windows) = (Vec::new(), Vec::new());
    for (at, map) in op.operand_maps(rewriter).into_iter().enumerate() {
        let indices = map.value(rewriter).results().to_vec();
        let mut parts = Vec::new();
        for (dimension, index) in indices.iter().enumerate() {
            parts.push(part_of(rewriter, plan, spans, index, [at, dimension]));
        }
        let source = at.checked_sub(first_destination).and_then(|destination| carried.get(destination).copied());
        let operand = match &plan.producers[at] {
            Some(producer) => compute_part(rewriter, producer, &parts, source),
            None => slice(rewriter, source.unwrap_or(op.operand(rewriter, at)), &parts),
        };
        operands.push(operand);
        if let Some(whole) = source {
            windows.push(window(rewriter, whole, &parts));
        }
    }
    (copy_for(rewriter, op, &operands, spans), windows)
}

/// Creates the tile of a producer that is this part of its result.
fn compute_part(rewriter: &mut Rewriter<'_>, plan: &Plan, parts: &[Option<Span>], carried: Option<Value>) -> Value {
    let map = *plan.op.operand_maps(rewriter).last().expect("it has a destination");
    let mut spans = vec![None; map.value(rewriter).dim_count() as usize];
    for (index, part) in map.value(rewriter).results().iter().zip(parts).filter(|each| each.1.is_some()) {
        spans[index.as_dim().expect("the plan has checked it") as usize] = *part;
    }
    compute_tile(rewriter, plan, &spans, carried.as_slice()).0.result_at(rewriter, 0)
}

/// The size of a dimension of an operand. It is not asked of a producer that is about to be fused, which would keep that.
fn size_of(rewriter: &mut Rewriter<'_>, plan: &Plan, [operand, dimension]: [usize; 2]) -> Mixed {
    let origin = plan.origin_of(rewriter, operand);
    tensor::size(rewriter, origin, dimension)
}

/// How many iterations a whole loop has.
pub(super) fn length_of(rewriter: &mut Rewriter<'_>, plan: &Plan, counter: usize) -> Mixed {
    let known = static_loop_sizes(rewriter, plan.op)[counter];
    if known >= 0 {
        return Mixed::Static(known);
    }
    let maps = plan.op.operand_maps(rewriter);
    let source = plain_indices(rewriter, &maps).find(|index| index.0 == counter);
    let (_, operand, dimension) = source.expect("each loop of a valid op has a size");
    size_of(rewriter, plan, [operand, dimension])
}

/// What an index reaches in the tile, or `None` if it has no counter of a loop that is cut.
fn part_of(
    rewriter: &mut Rewriter<'_>,
    plan: &Plan,
    spans: &[Option<Span>],
    index: &AffineExpr,
    place: [usize; 2],
) -> Option<Span> {
    if let Some(counter) = index.as_dim() {
        return spans[counter as usize];
    }
    let used: Vec<_> = (0..spans.len()).filter(|&counter| index.uses_dim(counter as u32)).collect();
    used.iter().any(|&counter| spans[counter].is_some()).then_some(())?;
    let (mut starts, mut lasts) = (vec![Mixed::Static(0); spans.len()], vec![Mixed::Static(0); spans.len()]);
    for counter in used {
        let size = spans[counter].map_or_else(|| length_of(rewriter, plan, counter), |span| span.size);
        lasts[counter] = size.plus(rewriter, Mixed::Static(-1));
        starts[counter] = spans[counter].map_or(Mixed::Static(0), |span| span.start);
    }
    // The map keeps its constant, so the slice starts that much earlier.
    let mut start = evaluate(rewriter, index, &starts, false);
    let mut size = evaluate(rewriter, index, &lasts, true).plus(rewriter, Mixed::Static(1));
    if static_loop_sizes(rewriter, plan.op).iter().any(|&length| length < 0) {
        // If a loop turns out to be empty, nothing is read, and the operand need not be as large as this.
        let whole = size_of(rewriter, plan, place);
        start = start.combine(rewriter, whole, |start, whole| Some(start.min(whole)), MinSIOp::build);
        let room = whole.combine(rewriter, start, i64::checked_sub, SubIOp::build);
        size = size.combine(rewriter, room, |size, room| Some(size.min(room)), MinSIOp::build);
        size = size.combine(rewriter, Mixed::Static(0), |size, _| Some(size.max(0)), MaxSIOp::build);
    }
    Some(Span { start, size })
}

/// An index that only grows, at these values of the counters.
fn evaluate(rewriter: &mut Rewriter<'_>, index: &AffineExpr, counters: &[Mixed], adds_constants: bool) -> Mixed {
    match index.kind() {
        AffineExprKind::Dim(counter) => counters[counter as usize],
        AffineExprKind::Binary(op, left, right) => {
            let is_sum = op == AffineBinaryOp::Add;
            let left = evaluate(rewriter, left, counters, adds_constants);
            let right = evaluate(rewriter, right, counters, adds_constants || !is_sum);
            if is_sum { left.plus(rewriter, right) } else { left.times(rewriter, right) }
        }
        _ => Mixed::Static(index.as_constant().filter(|_| adds_constants).unwrap_or(0)),
    }
}

/// The lists for some parts of `whole`, and all of its other dimensions.
fn window(rewriter: &mut Rewriter<'_>, whole: Value, parts: &[Option<Span>]) -> Lists {
    let mut lists = [Vec::new(), Vec::new(), vec![Mixed::Static(1); parts.len()]];
    for (dimension, part) in parts.iter().enumerate() {
        let Span { start, size } = part.unwrap_or_else(|| {
            // A size stays open if its type leaves it so, so that all slices of one tensor agree.
            let size = tensor::size(rewriter, whole, dimension);
            let is_open = shape_of(whole, rewriter)[dimension] < 0;
            Span { start: Mixed::Static(0), size: if is_open { Mixed::Dynamic(size.value(rewriter)) } else { size } }
        });
        lists[0].push(start);
        lists[1].push(size);
    }
    lists
}

fn slice(rewriter: &mut Rewriter<'_>, whole: Value, parts: &[Option<Span>]) -> Value {
    if parts.iter().all(Option::is_none) {
        return whole;
    }
    let lists = window(rewriter, whole, parts);
    let lists = lists.each_ref().map(Vec::as_slice);
    if is_memref(whole, rewriter) {
        let all: Vec<_> = (0..parts.len()).collect();
        return Window::from_lists(rewriter, lists).view_of(rewriter, whole, &all).expect("the memref has strides");
    }
    if whole.defined_by::<EmptyOp>(rewriter).is_some() {
        let element = whole.ty(rewriter).element_or_self(rewriter);
        return EmptyOp::create(rewriter, lists[1], element).result(rewriter);
    }
    ExtractSliceOp::create(rewriter, whole, lists).result(rewriter)
}

/// An op like this one on other operands. Where its own kind cannot say the same of those, it is a `linalg.generic`.
fn copy_for(
    rewriter: &mut Rewriter<'_>,
    op: AnyStructured,
    operands: &[Value],
    spans: &[Option<Span>],
) -> AnyStructured {
    let (maps, first_destination) = (op.operand_maps(rewriter), input_count(*op, rewriter));
    if op.payload(rewriter).ops_of::<IndexOp>(rewriter).next().is_none() {
        let copy = rewriter.clone_op(*op, &mut Mapping::new());
        for (at, &operand) in operands.iter().enumerate() {
            rewriter.set_operand(copy, at, operand);
        }
        let tensors: Vec<_> = operands[first_destination..].iter().filter(|&&each| is_tensor(each, rewriter)).collect();
        for (result, destination) in copy.results(rewriter).to_vec().into_iter().zip(tensors) {
            rewriter.set_type(result, destination.ty(rewriter));
        }
        let nest = copy.interface::<AnyStructured>(rewriter).expect("it is of the same kind");
        if copy.verify(rewriter).is_ok() && nest.operand_maps(rewriter) == maps {
            return nest;
        }
        rewriter.erase(copy);
    }
    let pairs: Vec<_> = operands.iter().copied().zip(maps).collect();
    let (inputs, destinations) = pairs.split_at(first_destination);
    let generic = GenericOp::create(rewriter, inputs, destinations, &op.iterations(rewriter), |rewriter, elements| {
        let elements: Vec<_> = elements.iter().copied().map(Some).collect();
        copy_payload(rewriter, op, &elements, |rewriter, counter| {
            let within = rewriter.create(IndexOp::build(counter as u64)).result(rewriter);
            let Some(span) = spans[counter] else { return within };
            let start = span.start.value(rewriter);
            rewriter.create(AddIOp::build(within, start)).result(rewriter)
        })
    });
    generic.interface(rewriter).expect("a generic is structured")
}
