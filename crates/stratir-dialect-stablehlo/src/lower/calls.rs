//! What is done to calls before the lowering.

use stratir::Mapping;
use stratir::OpKind;
use stratir::builtin::SymbolRefAttr;
use stratir::prelude::*;
use stratir_dialect_std::func::{CallOp, FuncOp, ReturnOp};

use crate::chlo::ScanOp;
use crate::{CaseOp, CompositeOp, IfOp, WhileOp};

/// The most ops that are copied for one call, with those that it calls in turn. It ends recursion too.
const MOST_INLINED: usize = 1 << 16;

/// The op around this one that runs it on single elements.
pub(super) fn combiner_around(op: Op, ir: &Ir) -> Option<Op> {
    let is_control = |op: Op| op.is::<WhileOp>(ir) || op.is::<IfOp>(ir) || op.is::<CaseOp>(ir) || op.is::<ScanOp>(ir);
    let mut around = std::iter::successors(op.parent_op(ir), |op| op.parent_op(ir));
    around.find(|&op| super::is_ours(op, ir) && !is_control(op))
}

/// JAX ends the comparator of an `ApproxTopK` as it would a region.
pub(super) fn use_plain_returns(rewriter: &mut Rewriter<'_>, module: Op) {
    let ir: &Ir = rewriter;
    let ends = module.walk_of::<FuncOp>(ir).filter_map(|function| function.entry(ir)?.last_op(ir));
    for end in ends.filter(|end| end.is::<crate::ReturnOp>(ir)).collect::<Vec<_>>() {
        let values = end.operands(rewriter).to_vec();
        rewriter.replace_with(end, OpState::new(rewriter, OpKind::of::<ReturnOp>()).operands(values));
    }
}

/// Turns each composite into a call, and inlines the calls in regions that work on single elements.
pub(super) fn resolve(rewriter: &mut Rewriter<'_>, module: Op) -> Result<()> {
    let composites: Vec<_> = module.walk_of::<CompositeOp>(rewriter).collect();
    for &op in &composites {
        let ir: &Ir = rewriter;
        let callee = SymbolRefAttr::flat(ir, op.decomposition(ir).bytes(ir));
        let call =
            OpState::new(ir, OpKind::of::<CallOp>()).operands(op.operands(ir)).result_types(op.results(ir).types());
        let call = call.attribute(ir, "callee", callee);
        rewriter.replace_with(op, call);
    }
    if !composites.is_empty() {
        module.ensure_valid(rewriter)?;
    }
    let calls = module.walk_of::<CallOp>(rewriter).filter(|call| combiner_around(**call, rewriter).is_some());
    calls.collect::<Vec<_>>().into_iter().try_for_each(|call| inline_fully(rewriter, call))
}

fn inline_fully(rewriter: &mut Rewriter<'_>, first: CallOp) -> Result<()> {
    let (mut pending, mut copied) = (vec![first], 0);
    while let Some(call) = pending.pop() {
        let ir: &Ir = rewriter;
        let callee = call.attribute_as::<SymbolRefAttr>(ir, "callee").and_then(|name| call.resolve_symbol(ir, name));
        let callee = callee.filter(|callee| callee.is::<FuncOp>(ir) && !callee.contains(ir, *call));
        let body = callee.and_then(|callee| callee.region_at(ir, 0).single_block(ir));
        let end = body.and_then(|body| body.last_op(ir)).filter(|end| end.is::<ReturnOp>(ir) && copied < MOST_INLINED);
        let Some((body, end)) = body.zip(end) else {
            let problem = "is in a region on single elements, so it needs a callee of one block that is not recursive";
            return Err(
                call.error(ir, format_args!("{problem}, and has under {MOST_INLINED} ops with all that it calls"))
            );
        };
        let mut mapping = Mapping::new();
        body.arguments(ir).zip(call.operands(ir)).for_each(|(old, new)| mapping.map_value(old, new));
        for op in body.ops(ir).filter(|&op| op != end).collect::<Vec<_>>() {
            let copy = rewriter.before(call).clone_op(op, &mut mapping);
            copied += 1 + copy.walk(rewriter).count();
            pending.extend(copy.post_order(rewriter).into_iter().filter_map(|op| op.cast::<CallOp>(rewriter)));
        }
        let results: Vec<_> = end.operands(rewriter).map(|value| mapping.value(value)).collect();
        rewriter.replace(call, results);
    }
    Ok(())
}
