//! Finds the loops whose trips are independent, and writes them as `scf.parallel`.

use stratir::prelude::*;
use stratir_dialect_std::scf::{ForOp, ParallelOp};

use crate::analysis::{Body, Dependences, Distance};
use crate::band::spans_rectangle;
use crate::counted::{bounds, constant_step, loops_in, statements};
use crate::nest::Nest;

/// Whether a trip may depend on another, through memory or a carried value.
pub(crate) fn has_dependent_trips(ir: &Ir, op: ForOp) -> bool {
    let body = Body::of(ir, op);
    let (dependences, later) = (Dependences::new(ir, op, &body), [Distance::later(op.counter(ir))]);
    !op.inits(ir).is_empty()
        || body.competing_pairs().any(|[first, second]| dependences.may_meet(first.1, second.1, &later))
}

pub(crate) fn mark_independent(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    let most = nest.settings.max_nested.unwrap_or(u32::MAX);
    let mut pending: Vec<_> = loops_in(rewriter, nest.block).into_iter().map(|op| (op, 0)).collect();
    while let Some((op, around)) = pending.pop() {
        if !op.is_independent(rewriter) && around < most && constant_step(rewriter, op).is_some() {
            if has_dependent_trips(rewriter, op) {
                nest.remark(rewriter, op, format_args!("not parallel: a trip may depend on another"));
            } else {
                nest.changed(rewriter, op, format_args!("made parallel"));
                op.set_independent(rewriter, true);
            }
        }
        let around = around + u32::from(op.is_independent(rewriter));
        pending.extend(loops_in(rewriter, op.body(rewriter)).into_iter().map(|inner| (inner, around)));
    }
}

/// Turns each rectangle of independent loops into one `scf.parallel`.
pub(crate) fn raise(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    let mut pending = if nest.is_changed() { loops_in(rewriter, nest.block) } else { Vec::new() };
    while let Some(first) = pending.pop() {
        let ir: &Ir = rewriter;
        let fits = |op: &ForOp| {
            op.is_independent(ir)
                && Index::accepts(op.counter(ir).ty(ir), ir)
                && !op.is_unsigned(ir)
                && spans_rectangle(ir, first, *op)
        };
        let only_loop = |outer: &ForOp| match statements(ir, outer.body(ir))[..] {
            [only] => only.cast::<ForOp>(ir).filter(fits),
            _ => None,
        };
        let grid: Vec<_> = std::iter::successors(Some(first).filter(fits), only_loop).collect();
        let body = grid.last().unwrap_or(&first).body(ir);
        pending.extend(loops_in(ir, body));
        if grid.is_empty() {
            continue;
        }
        let ranges: Vec<_> = grid.iter().map(|&op| bounds(ir, op)).collect();
        ParallelOp::create(rewriter.before(first), &ranges, &[], |rewriter, counters| {
            let point = rewriter.insertion_point().expect("the body is being filled");
            for op in statements(rewriter, body) {
                rewriter.move_op(op, point);
            }
            for (op, &counter) in grid.iter().zip(counters) {
                rewriter.replace_all_uses(op.counter(rewriter), counter);
            }
        });
        rewriter.erase(first);
    }
}
