//! Removing ops. The edits differ in what becomes of the uses of their results.

use stratir::prelude::*;

use super::stand_ins::{constant, earlier_value, free_of_uses, input_of_type, placeholder};
use super::survey::name_of;
use super::{Edit, Survey, is_filler, is_optional};

/// Removes a function, a global or the like, and the ops that refer to it.
pub(crate) const SYMBOLS: Edit = Edit {
    name: "symbols",
    count: |ir, op| usize::from(is_optional(ir, op) && name_of(ir, op).is_some()),
    change: |rewriter, survey, symbol, _| {
        for op in survey.users_of(rewriter, symbol).into_iter().chain([symbol]) {
            // One that the symbol holds, or that holds the symbol, may have gone already.
            if op.is_live(rewriter) && is_optional(rewriter, op) {
                remove_with_users(rewriter, survey, op);
            }
        }
        Some(())
    },
};

/// Removes a store, a call, a loop or any other op whose results have no use.
pub(crate) const UNUSED_OPS: Edit = Edit {
    name: "unused ops",
    count: |ir, op| usize::from(is_plain(ir, op) && op.is_unused(ir)),
    change: |rewriter, _, op, _| {
        rewriter.erase(op);
        Some(())
    },
};

/// Replaces an op by zero, or removes its users too.
pub(crate) const OPS_TO_ZERO: Edit = Edit {
    name: "ops to zero",
    count: |ir, op| usize::from(is_plain(ir, op) && !is_filler(ir, op)),
    change: |rewriter, survey, op, _| {
        remove_with_users(rewriter, survey, op);
        Some(())
    },
};

/// Replaces an op by one, since many faults hide behind a zero.
pub(crate) const OPS_TO_ONE: Edit = Edit {
    name: "ops to one",
    count: |ir, op| usize::from(gives_one_value(ir, op) && !is_filler(ir, op)),
    change: |rewriter, survey, op, _| {
        let one = constant(rewriter, survey, op, op.result_at(rewriter, 0).ty(rewriter), 1)?;
        rewriter.replace(op, [one]);
        Some(())
    },
};

/// Replaces an op by an operand, or by what that is computed from. A wrong value then still reaches the output.
pub(crate) const OPS_TO_INPUTS: Edit = Edit {
    name: "ops to their inputs",
    count: |ir, op| if gives_one_value(ir, op) { op.operands(ir).len() } else { 0 },
    change: |rewriter, _, op, index| {
        let result = op.result_at(rewriter, 0);
        let input = input_of_type(rewriter, op.operand(rewriter, index), result.ty(rewriter));
        // In a graph region, an op may be its own input.
        rewriter.replace(op, [input.filter(|&input| input != result)?]);
        Some(())
    },
};

/// Replaces an op by any values of its types, which works for types that have no constants.
pub(crate) const OPS_TO_EARLIER_VALUES: Edit = Edit {
    name: "ops to earlier values",
    count: |ir, op| usize::from(is_plain(ir, op) && !op.is_unused(ir)),
    change: |rewriter, _, op, _| {
        for result in op.results(rewriter).to_vec() {
            let ty = result.ty(rewriter);
            let value = match earlier_value(rewriter, op, ty) {
                Some(earlier) => earlier,
                None if result.is_unused(rewriter) => continue,
                None if is_filler(rewriter, op) => return None,
                None => placeholder(rewriter, op, ty),
            };
            rewriter.replace_all_uses(result, value);
        }
        rewriter.erase(op);
        Some(())
    },
};

/// Whether only its results tie other ops to it.
fn is_plain(ir: &Ir, op: Op) -> bool {
    is_optional(ir, op) && name_of(ir, op).is_none()
}

fn gives_one_value(ir: &Ir, op: Op) -> bool {
    is_plain(ir, op) && op.results(ir).len() == 1 && !op.is_unused(ir)
}

/// Removes an op. Its results become zero, and if their type has none, their users are removed in the same way.
fn remove_with_users(rewriter: &mut Rewriter<'_>, survey: &Survey, first: Op) {
    let (mut pending, mut placeholders) = (vec![first], Vec::new());
    while let Some(op) = pending.pop() {
        if !op.is_live(rewriter) {
            continue;
        }
        for result in op.results(rewriter).to_vec() {
            if free_of_uses(rewriter, survey, result, op).is_none() {
                pending.extend(result.users(rewriter).filter(|&user| is_optional(rewriter, user)));
                let value = placeholder(rewriter, op, result.ty(rewriter));
                rewriter.replace_all_uses(result, value);
                placeholders.extend(value.defining_op(rewriter));
            }
        }
        rewriter.erase(op);
    }
    // Only terminators, which cannot go, still need theirs.
    for op in placeholders {
        if op.is_live(rewriter) && op.is_unused(rewriter) {
            rewriter.erase(op);
        }
    }
}
