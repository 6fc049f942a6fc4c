//! Shortening lists of values: those of blocks, of functions, and of single ops.

use stratir::builtin::TypeAttr;
use stratir::prelude::*;

use super::stand_ins::free_of_uses;
use super::{Edit, Survey, is_registered};

/// Its places are at the last op of each block.
pub(crate) const BLOCK_ARGUMENTS: Edit = Edit {
    name: "block arguments",
    count: |ir, op| match op.block(ir).filter(|_| op.next(ir).is_none()) {
        // A registered op has rules for the arguments of its regions.
        Some(block) if !block.is_entry(ir) || !is_registered(ir, block.parent_op(ir)) => block.arguments(ir).len(),
        _ => 0,
    },
    change: |rewriter, survey, last, index| {
        let block = last.block(rewriter)?;
        free_of_uses(rewriter, survey, block.argument(rewriter, index), block.first_op(rewriter)?)?;
        for edge in block.uses(rewriter).collect::<Vec<_>>() {
            if let Some(branch) = edge.op().interface::<AnyBranch>(rewriter) {
                let mut values = branch.successor_values(rewriter);
                values[edge.index()].remove(index);
                branch.set_successor_operands(rewriter, values);
            }
        }
        rewriter.erase_arguments(block, |each| each == index);
        Some(())
    },
};

pub(crate) const FUNCTION_ARGUMENTS: Edit = Edit {
    name: "arguments",
    count: |ir, op| op.interface::<AnyFunction>(ir).map_or(0, |function| function.argument_types(ir).len()),
    change: |rewriter, survey, op, index| {
        let function = op.interface::<AnyFunction>(rewriter)?;
        let mut arguments = function.argument_types(rewriter);
        arguments.remove(index);
        let ty = function.narrowed_type(rewriter, &arguments, &function.result_types(rewriter))?;
        if let Some(entry) = function.body(rewriter).entry(rewriter) {
            free_of_uses(rewriter, survey, entry.argument(rewriter, index), entry.first_op(rewriter)?)?;
            rewriter.erase_arguments(entry, |each| each == index);
        }
        for call in retype(rewriter, survey, op, ty, "arg_attrs") {
            let operand = call.argument_operands(rewriter).start + index;
            rewriter.erase_operands(call, |each| each == operand);
        }
        Some(())
    },
};

pub(crate) const FUNCTION_RESULTS: Edit = Edit {
    name: "results",
    count: |ir, op| op.interface::<AnyFunction>(ir).map_or(0, |function| function.result_types(ir).len()),
    change: |rewriter, survey, op, index| {
        let function = op.interface::<AnyFunction>(rewriter)?;
        let mut results = function.result_types(rewriter);
        results.remove(index);
        let ty = function.narrowed_type(rewriter, &function.argument_types(rewriter), &results)?;
        let ends: Vec<_> =
            function.body(rewriter).blocks(rewriter).filter_map(|block| block.last_op(rewriter)).collect();
        for end in ends {
            if end.successors(rewriter).len() == 0 {
                rewriter.erase_operands(end, |each| each == index);
            }
        }
        for call in retype(rewriter, survey, op, ty, "res_attrs") {
            drop_result(rewriter, survey, call.into(), index);
        }
        Some(())
    },
};

/// Only the verifier knows which operands an op can do without.
pub(crate) const OPERANDS: Edit = Edit {
    name: "operands",
    count: |ir, op| op.operands(ir).len(),
    change: |rewriter, _, op, index| {
        rewriter.erase_operands(op, |each| each == index);
        Some(())
    },
};

pub(crate) const RESULTS: Edit = Edit {
    name: "results",
    count: |ir, op| if is_registered(ir, op) && op.results(ir).len() == 1 { 0 } else { op.results(ir).len() },
    change: drop_result,
};

fn drop_result(rewriter: &mut Rewriter<'_>, survey: &Survey, op: Op, index: usize) -> Option<()> {
    free_of_uses(rewriter, survey, op.results(rewriter).get(index)?, op)?;
    rewriter.erase_results(op, |each| each == index);
    Some(())
}

/// Gives a function this type, and returns its calls. It and they lose the list of attributes that no longer fits.
fn retype(rewriter: &mut Rewriter<'_>, survey: &Survey, function: Op, ty: Type, list: &str) -> Vec<AnyCall> {
    rewriter.set_attribute(function, "function_type", TypeAttr::new(rewriter, ty));
    rewriter.remove_attribute(function, list);
    let users = survey.users_of(rewriter, function).into_iter();
    let calls: Vec<AnyCall> = users.filter_map(|user| user.interface(rewriter)).collect();
    for &call in &calls {
        rewriter.remove_attribute(call, list);
    }
    calls
}
