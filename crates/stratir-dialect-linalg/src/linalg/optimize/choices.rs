//! Gives a choice between small tensors one buffer for its result, which can then lie on the stack. Otherwise each run
//! of a branch allocates.

use stratir::prelude::*;
use stratir_dialect_std::arith::SelectOp;
use stratir_dialect_std::scf::IfOp;
use stratir_dialect_tensor::interfaces::{AnyDestinationStyle, Iteration};
use stratir_dialect_tensor::tensor::EmptyOp;

use super::destinations::{copy_into, count_of, first_update, start_from};
use crate::linalg::GenericOp;
use crate::linalg::structured::{identity_map, is_tensor, shape_of};

/// A copy of up to this many elements costs about as much as an allocation.
const SMALL: u64 = 256;
/// How many updates and inner choices are followed.
const MAX_STEPS: usize = 16;

fn is_small(ir: &Ir, tensor: Value) -> bool {
    count_of(ir, tensor).is_some_and(|count| (1..=SMALL).contains(&count))
}

/// Makes the `arith.select` of two small tensors an op on their elements.
pub(super) fn select_elements(rewriter: &mut Rewriter<'_>, op: SelectOp) {
    let (ir, [condition, yes, no]): (&Ir, _) = (rewriter, [0, 1, 2].map(|at| op.operand(rewriter, at)));
    if is_tensor(condition, ir) || !is_small(ir, yes) {
        return;
    }
    let (rank, ty) = (shape_of(yes, ir).len(), yes.ty(ir));
    let (map, iterations) = (identity_map(ir, rank), vec![Iteration::Parallel; rank]);
    let empty = rewriter.before(op).create(EmptyOp::build([], ty)).result(rewriter);
    let chosen =
        GenericOp::create(rewriter, &[(yes, map), (no, map)], &[(empty, map)], &iterations, |rewriter, all| {
            [rewriter.create(SelectOp::build(condition, all[0], all[1])).result(rewriter)]
        });
    rewriter.replace(op, [chosen.result_at(rewriter, 0)]);
}

/// What the branches yield for one result of an `scf.if`.
fn yielded(ir: &Ir, result: Value) -> Option<Vec<Value>> {
    let exits = result.defined_by::<IfOp>(ir)?.regions(ir).map(|region| region.entry(ir)?.last_op(ir));
    exits.map(|exit| Some(exit?.operand(ir, result.index(ir)))).collect()
}

/// The tensor that a chain of updates starts from. A choice between updates of one tensor counts as an update of that.
pub(super) fn origin(ir: &Ir, tensor: Value) -> Value {
    fn follow(ir: &Ir, mut tensor: Value, steps: &mut usize) -> Value {
        while let Some(left) = steps.checked_sub(1) {
            *steps = left;
            let update = tensor.defining_op(ir).and_then(|op| op.interface::<AnyDestinationStyle>(ir));
            let old = update.and_then(|op| Some(op.operand(ir, op.destinations(ir).nth(tensor.index(ir))?)));
            let shared =
                || match yielded(ir, tensor)?.into_iter().map(|own| follow(ir, own, steps)).collect::<Vec<_>>()[..] {
                    [yes, no] if yes == no => Some(yes),
                    _ => None,
                };
            let Some(earlier) = old.or_else(shared) else { break };
            tensor = earlier;
        }
        tensor
    }
    follow(ir, tensor, &mut { MAX_STEPS })
}

/// Makes both branches leave each small result in one new tensor, unless they update the same one already.
pub(super) fn share_destinations(rewriter: &mut Rewriter<'_>, op: IfOp) {
    for result in op.results(rewriter).to_vec() {
        let ir: &Ir = rewriter;
        let start = origin(ir, result);
        if !is_small(ir, result) || start != result && start.defined_by::<EmptyOp>(ir).is_none() {
            continue;
        }
        let (empty, position) = (EmptyOp::build([], result.ty(ir)), result.index(ir));
        let blocks: Vec<_> = op.regions(ir).filter_map(|region| region.entry(ir)).collect();
        let shared = rewriter.before(op).create(empty).result(rewriter);
        for block in blocks {
            let end = block.last_op(rewriter).expect("it was verified");
            let own = end.operand(rewriter, position);
            match first_update(rewriter, block, own).filter(|_| own.has_one_use(rewriter)) {
                Some((update, operand)) => start_from(rewriter, update, operand, shared),
                None => {
                    let copy = copy_into(rewriter.before(end), own, shared);
                    rewriter.set_operand(end, position, copy);
                }
            }
        }
    }
}
