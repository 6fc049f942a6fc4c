//! Finds the ops whose share of a function's time is too small for fast loops to repay their compilation, such as the
//! softmax over ten classes at the end of a model.

use stratir::builtin::UnitAttr;
use stratir::prelude::*;
use stratir_dialect_std::scf::{COLD, ForOp, IfOp};
use stratir_dialect_tensor::interfaces::AnyStructured;

use super::iteration_count;
use super::products::is_product;
use crate::linalg::verify_structured;

/// The cold ops together take at most one part in this many of the time.
const SHARE: u64 = 100;
/// A longer sum is more accurate in the lanes of vectors.
const MOST_ITERATIONS: u64 = 1 << 13;
/// Times are in instructions on scalars. Vectors do about this many in the time of one.
const VECTOR_GAIN: u64 = 8;
const LOOP_COST: u64 = 4;
const FUNCTION_COST: u64 = 40;

/// Gives the attribute [`COLD`] to the structured ops inside `root` that, even as plain loops, take a hundredth of the
/// time of those that are sure to run with them.
pub fn mark_cold_ops(rewriter: &mut Rewriter<'_>, root: Op) {
    let (mut scopes, mut cold) = (vec![root], Vec::new());
    while let Some(op) = scopes.pop() {
        for block in op.regions(rewriter).flat_map(|region| region.blocks(rewriter)) {
            let mut scope = Scope { inner: &mut scopes, least_time: 0, candidates: Vec::new() };
            scope.add_block(rewriter, block, 1, true);
            scope.candidates.sort_by_key(|candidate| candidate.0);
            let mut left = scope.least_time / SHARE;
            let fitting = scope.candidates.into_iter().map_while(|(time, op)| {
                left = left.checked_sub(time)?;
                Some(op)
            });
            cold.extend(fitting);
        }
    }
    for op in cold {
        rewriter.set_attribute(op, COLD, UnitAttr::new(rewriter));
    }
}

/// The structured ops inside `root` that are not cold, each after those inside it.
pub(super) fn hot_nests(ir: &Ir, root: Op) -> Vec<AnyStructured> {
    let nests = root.post_order(ir).into_iter().filter_map(|op| op.interface::<AnyStructured>(ir));
    nests.filter(|nest| nest.attribute(ir, COLD).is_none()).collect()
}

/// A block, with all inside it that runs a known number of times at most.
struct Scope<'a> {
    /// The ops whose blocks are scopes of their own.
    inner: &'a mut Vec<Op>,
    least_time: u64,
    /// Each op that might be cold, with the most time that it would then take.
    candidates: Vec<(u64, Op)>,
}

impl Scope<'_> {
    fn add_block(&mut self, ir: &Ir, block: Block, runs: u64, is_sure: bool) {
        for op in block.ops(ir).filter(|op| op.region_count(ir) > 0) {
            let counted =
                op.cast::<ForOp>(ir).and_then(|op| op.counters(ir).first()?.trip_count(&FoldContext::new(ir)));
            if let Some(nest) = op.interface::<AnyStructured>(ir) {
                self.add_nest(ir, nest, runs, is_sure);
            } else if counted.is_some() || op.is::<IfOp>(ir) {
                let (runs, is_sure) = (runs.saturating_mul(counted.unwrap_or(1)), is_sure && counted.is_some());
                for inner in op.regions(ir).filter_map(|region| region.entry(ir)) {
                    stratir::with_stack(|| self.add_block(ir, inner, runs, is_sure));
                }
            } else {
                self.inner.push(op);
            }
        }
    }

    fn add_nest(&mut self, ir: &Ir, nest: AnyStructured, runs: u64, is_sure: bool) -> Option<()> {
        verify_structured(ir, *nest).ok()?;
        let count = iteration_count(ir, nest)?;
        let (payload, math) = (nest.payload(ir), ir.dialect("math"));
        let is_flat = payload.ops(ir).all(|op| op.region_count(ir) == 0);
        let ops = payload.ops(ir).count() as u64;
        let functions = payload.ops(ir).filter(|op| op.dialect(ir) == math).count() as u64;
        let iterations = count.saturating_mul(runs);
        if is_sure {
            // Two units do a fused multiply-add each at once.
            let time = if is_product(ir, nest) { iterations / 2 } else { iterations.saturating_mul(ops) };
            self.least_time = self.least_time.saturating_add(time / VECTOR_GAIN);
        }
        if is_flat && count <= MOST_ITERATIONS {
            self.candidates.push((iterations.saturating_mul(LOOP_COST + ops + functions * FUNCTION_COST), *nest));
        }
        Some(())
    }
}
