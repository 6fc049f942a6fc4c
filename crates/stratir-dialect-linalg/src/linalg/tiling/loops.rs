//! The loops over the tiles of an op.

use stratir::prelude::*;
use stratir_dialect_std::arith::{MinSIOp, SubIOp};
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::scf::{ForOp, ForallOp, InParallelOp};
use stratir_dialect_std::support::{Window, exit_of};
use stratir_dialect_tensor::interfaces::AnyStructured;
use stratir_dialect_tensor::tensor::{InsertSliceOp, ParallelInsertSliceOp};

use super::plan::Plan;
use super::tiles::{Span, compute_tile, length_of};
use crate::linalg::structured::input_count;

/// Replaces the plan's op by loops over tiles of these sizes. Gives the op that computes one.
pub(super) fn cut(rewriter: &mut Rewriter<'_>, plan: &Plan, sizes: &[i64], uses_forall: bool) -> AnyStructured {
    let op = plan.op;
    rewriter.before(*op);
    let cut_loops: Vec<_> = (0..sizes.len()).filter(|&at| sizes[at] > 0).collect();
    let mut lengths = vec![Mixed::Static(0); sizes.len()];
    for &at in &cut_loops {
        lengths[at] = length_of(rewriter, plan, at);
    }
    let range =
        |&at: &usize| [Mixed::Static(0), lengths[at], Mixed::Static(sizes[at])].map(|each| each.value(rewriter));
    let ranges: Vec<_> = cut_loops.iter().map(range).collect();
    let destinations = (input_count(*op, rewriter)..).take(op.results(rewriter).len());
    let inits: Vec<_> = destinations.map(|at| plan.origin_of(rewriter, at)).collect();
    let (outermost, body, counters) = create_loops(rewriter, &ranges, &inits, uses_forall);

    let (end, mut spans) = (exit_of(body, rewriter), vec![None; sizes.len()]);
    rewriter.before(end);
    for (&at, counter) in cut_loops.iter().zip(counters) {
        spans[at] =
            Some(Span { start: Mixed::Dynamic(counter), size: tile_size(rewriter, counter, lengths[at], sizes[at]) });
    }
    let arguments = body.arguments(rewriter).to_vec();
    let carried = &arguments[arguments.len() - inits.len()..];
    let (tile, windows) = compute_tile(rewriter, plan, &spans, carried);

    let mut updated = Vec::new();
    for ((part, &whole), window) in tile.results(rewriter).to_vec().into_iter().zip(carried).zip(windows) {
        let lists = window.each_ref().map(Vec::as_slice);
        let Some(updates) = end.cast::<InParallelOp>(rewriter) else {
            updated.push(InsertSliceOp::create(rewriter, part, whole, lists).result(rewriter));
            continue;
        };
        let ([offsets, sizes, strides], [open_offsets, open_sizes, open_strides]) =
            Window::from_lists(rewriter.before(end), lists).into_parts();
        let block = updates.region(rewriter).entry(rewriter).expect("it was made with a block");
        rewriter.set_insertion_point(InsertPoint::End(block));
        rewriter.create(ParallelInsertSliceOp::build(
            part,
            whole,
            open_offsets,
            open_sizes,
            open_strides,
            offsets,
            sizes,
            strides,
        ));
    }
    if !uses_forall {
        rewriter.set_operands(end, updated);
    }
    let results = outermost.results(rewriter).to_vec();
    rewriter.replace(*op, results);
    plan.erase_producers(rewriter);
    tile
}

/// Creates loops that only pass their tensors on. Gives the outermost, the innermost body, and the counters.
fn create_loops(
    rewriter: &mut Rewriter<'_>,
    ranges: &[[Value; 3]],
    inits: &[Value],
    uses_forall: bool,
) -> (Op, Block, Vec<Value>) {
    if uses_forall {
        let op = ForallOp::create(rewriter, ranges, inits, |_, _, _| {});
        let body = op.body(rewriter);
        return (op.into(), body, body.arguments(rewriter).take(ranges.len()).collect());
    }
    let (mut loops, mut carried) = (Vec::<ForOp>::new(), inits.to_vec());
    for &range in ranges {
        let op = ForOp::create(rewriter, range, &carried, |_, _, carried| carried.to_vec());
        if let Some(outer) = loops.last() {
            rewriter.set_operands(exit_of(outer.body(rewriter), rewriter), op.results(rewriter).to_vec());
        }
        carried = op.carried(rewriter).to_vec();
        rewriter.before(exit_of(op.body(rewriter), rewriter));
        loops.push(op);
    }
    let counters = loops.iter().map(|op| op.counter(rewriter)).collect();
    (loops[0].into(), loops[loops.len() - 1].body(rewriter), counters)
}

/// How many iterations the tile that starts at `counter` has.
fn tile_size(rewriter: &mut Rewriter<'_>, counter: Value, length: Mixed, size: i64) -> Mixed {
    if matches!(length, Mixed::Static(length) if length % size == 0) {
        return Mixed::Static(size);
    }
    let left = length.combine(rewriter, Mixed::Dynamic(counter), i64::checked_sub, SubIOp::build);
    left.combine(rewriter, Mixed::Static(size), |_, _| None, MinSIOp::build)
}
