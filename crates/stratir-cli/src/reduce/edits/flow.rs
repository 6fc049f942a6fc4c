//! Straightening control flow: branches, blocks, regions and calls.

use stratir::analysis::{DataLayout, Dominance};
use stratir::prelude::*;
use stratir::transforms::InlineBody;

use super::stand_ins::any_value;
use super::survey::{name_of, unreachable_blocks};
use super::{Edit, Survey, is_optional};

/// Makes a branch always go to its last successor. That is usually the one that skips a body or leaves a loop.
pub(crate) const LAST_SUCCESSORS: Edit = Edit {
    name: "branches",
    count: |ir, op| usize::from(op.successors(ir).len() > 1),
    change: |rewriter, survey, op, _| {
        let last = op.successors(rewriter).len() - 1;
        take_successor(rewriter, survey, op, last)
    },
};

pub(crate) const OTHER_SUCCESSORS: Edit =
    Edit { name: "branches", count: |ir, op| op.successors(ir).len().saturating_sub(1), change: take_successor };

/// Makes a loop that tests at its top run once: the test goes, and the jumps back lead to its last successor.
pub(crate) const LOOPS: Edit = Edit {
    name: "loops",
    count: |ir, op| {
        let is_join = op.block(ir).is_some_and(|block| block.predecessors(ir).nth(1).is_some());
        usize::from(op.successors(ir).len() == 2 && is_join)
    },
    change: |rewriter, survey, test, _| {
        let (header, exit, dominance) = (test.block(rewriter)?, test.successor(rewriter, 1), Dominance::new());
        let latches = header.predecessors(rewriter).filter(|&block| dominance.block_dominates(rewriter, header, block));
        let jumps: Vec<_> = latches.filter_map(|latch| latch.last_op(rewriter)).collect();
        if jumps.is_empty() || jumps.iter().any(|jump| jump.successors(rewriter).len() != 1) {
            return None;
        }
        for jump in jumps {
            let arguments = values_like(rewriter, survey, jump, exit.arguments(rewriter).to_vec(), &[]);
            replace_by_jump(rewriter, jump, exit, &arguments)?;
        }
        take_successor(rewriter, survey, test, 0)
    },
};

/// Merges a block into the only one that leads to it.
pub(crate) const JUMPS: Edit = Edit {
    name: "jumps",
    count: |ir, op| usize::from(op.successors(ir).len() == 1 && can_merge(ir, op, 0)),
    change: take_successor,
};

/// Replaces a branch by a copy of its region's last return.
pub(crate) const EARLY_EXITS: Edit = Edit {
    name: "early exits",
    count: |ir, op| usize::from(op.successors(ir).len() > 0),
    change: |rewriter, survey, op, _| {
        let mut ends = op.parent_region(rewriter)?.blocks(rewriter).rev().filter_map(|block| block.last_op(rewriter));
        let exit = ends.find(|end| end.successors(rewriter).len() == 0 && end.region_count(rewriter) == 0)?;
        drop(ends);
        let operands = values_like(rewriter, survey, op, exit.operands(rewriter).to_vec(), &[]);
        let state = OpState::of(rewriter, exit).operands(operands);
        rewriter.before(op).create(state);
        erase_if_unused(rewriter, op)
    },
};

pub(crate) const UNREACHABLE_BLOCKS: Edit = Edit {
    name: "unreachable blocks",
    count: |ir, op| {
        if op.regions(ir).any(|region| region.blocks(ir).nth(1).is_some()) { op.region_count(ir) } else { 0 }
    },
    change: |rewriter, _, op, index| {
        let blocks = unreachable_blocks(rewriter, op.region_at(rewriter, index));
        rewriter.erase_blocks(&blocks);
        blocks.first().map(drop)
    },
};

/// Replaces a loop, a conditional or a nested module by the contents of one of its regions.
pub(crate) const REGIONS: Edit = Edit {
    name: "regions",
    count: |ir, op| {
        let is_function = op.has_trait::<IsolatedFromAbove>(ir) && !op.has_trait::<HoldsSymbols>(ir);
        let is_named = name_of(ir, op).is_some() && !op.has_trait::<HoldsSymbols>(ir);
        if is_optional(ir, op) && !is_function && !is_named { op.region_count(ir) } else { 0 }
    },
    change: |rewriter, survey, op, index| {
        let body = op.region_at(rewriter, index).single_block(rewriter)?;
        let arguments = body.arguments(rewriter).to_vec();
        // A loop's first trip starts from its last operands.
        let operands = op.operands(rewriter).to_vec();
        let arguments = values_like(rewriter, survey, op, arguments, &operands);
        let exit = body.terminator(rewriter).filter(|exit| {
            // An unregistered op at the end may as well be a plain one.
            exit.has_trait::<Terminator>(rewriter) || exit.results(rewriter).is_empty() && !op.is_unused(rewriter)
        });
        rewriter.inline_block(body, InsertPoint::Before(op), &arguments);
        let yielded = exit.map(|exit| exit.operands(rewriter).to_vec()).unwrap_or_default();
        exit.into_iter().for_each(|exit| rewriter.erase(exit));
        let results = values_like(rewriter, survey, op, op.results(rewriter).to_vec(), &yielded);
        rewriter.replace(op, results);
        Some(())
    },
};

pub(crate) const CALLS: Edit = Edit {
    name: "calls",
    count: |ir, op| usize::from(callee(ir, op).is_some()),
    change: |rewriter, _, call, _| {
        let body = InlineBody::of(rewriter, &DataLayout::of(rewriter, call), callee(rewriter, call)?)?;
        body.replace(rewriter, call).then_some(())
    },
};

/// The function that `op` calls, if it has a body and is another than the caller.
fn callee(ir: &Ir, op: Op) -> Option<AnyFunction> {
    let callee = op.interface::<AnyCall>(ir)?.resolve(ir).filter(|callee| !callee.contains(ir, op))?;
    callee.interface::<AnyFunction>(ir).filter(|function| !function.body(ir).is_empty(ir))
}

fn can_merge(ir: &Ir, branch: Op, index: usize) -> bool {
    let target = branch.successor(ir, index);
    target.single_use(ir).is_some() && Some(target) != branch.block(ir)
}

fn take_successor(rewriter: &mut Rewriter<'_>, survey: &Survey, branch: Op, index: usize) -> Option<()> {
    let (block, target) = (branch.block(rewriter)?, branch.successor(rewriter, index));
    let passed = match branch.interface::<AnyBranch>(rewriter) {
        Some(known) => known.successor_values(rewriter).swap_remove(index),
        None => branch.operands(rewriter).to_vec(),
    };
    let arguments = values_like(rewriter, survey, branch, target.arguments(rewriter).to_vec(), &passed);
    // Merging needs no jump, so it works in a dialect that cannot build one.
    if can_merge(rewriter, branch, index) {
        erase_if_unused(rewriter, branch)?;
        rewriter.inline_block(target, InsertPoint::End(block), &arguments);
        return Some(());
    }
    replace_by_jump(rewriter, branch, target, &arguments)
}

fn replace_by_jump(rewriter: &mut Rewriter<'_>, branch: Op, target: Block, arguments: &[Value]) -> Option<()> {
    let jump = branch.dialect(rewriter)?.build_jump(rewriter, target, arguments)?;
    rewriter.before(branch).create(jump);
    erase_if_unused(rewriter, branch)
}

fn erase_if_unused(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    op.is_unused(rewriter).then(|| rewriter.erase(op))
}

/// A value before `user` for each of `models`. The two lists are lined up at their ends, and an offered value is taken
/// if it has the right type.
fn values_like(
    rewriter: &mut Rewriter<'_>,
    survey: &Survey,
    user: Op,
    models: Vec<Value>,
    offered: &[Value],
) -> Vec<Value> {
    let mut offered = offered.iter().rev().copied();
    let mut values = Vec::new();
    for model in models.into_iter().rev() {
        let ty = model.ty(rewriter);
        let fitting = offered.next().filter(|value| value.ty(rewriter) == ty);
        values.push(fitting.unwrap_or_else(|| any_value(rewriter, survey, user, ty)));
    }
    values.reverse();
    values
}
