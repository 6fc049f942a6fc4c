//! The canonicalization patterns of branches.

use hashbrown::HashSet;
use stratir::prelude::*;

use super::{BranchOp, CondBranchOp};
use crate::arith::{ConstantOp, SelectOp};
use crate::ub::UnreachableOp;

fn as_branch(op: Op, ir: &Ir) -> Result<AnyBranch, NoMatch> {
    op.interface(ir).ok_or("not a branch".into())
}

/// Replaces a branch by one that always takes its successor at `index`.
pub(super) fn branch_to_successor(op: Op, index: usize, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let range = as_branch(op, rewriter)?.successor_operands(rewriter).swap_remove(index);
    rewriter.replace_with(op, BranchOp::build(op.successor(rewriter, index), op.operands(rewriter).slice(range)));
    Ok(())
}

pub(super) fn take_known_successor(op: impl OpHandle, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let taken = as_branch(op.into(), rewriter)?.taken_successor(&FoldContext::new(rewriter));
    branch_to_successor(op.into(), taken.ok_or("the choice is not known")?, rewriter)
}

/// Whether `branch` is the only way into another block, which can therefore become part of its own.
fn is_mergeable(branch: BranchOp, ir: &Ir) -> bool {
    let dest = branch.dest(ir);
    // Only unreachable code can pass a block its own argument from outside it.
    dest.single_use(ir).is_some()
        && branch.block(ir) != Some(dest)
        && branch.dest_operands(ir).all(|value| value.argument_of(ir) != Some(dest))
}

/// The mergeable branch into the block of `link`. A conditional one that is known to lead there becomes that.
fn link_above(link: BranchOp, rewriter: &mut Rewriter<'_>) -> Option<BranchOp> {
    let block = link.block(rewriter)?;
    let edge = block.single_use(rewriter)?;
    if edge.op().cast::<CondBranchOp>(rewriter).and_then(|op| op.taken_successor(&FoldContext::new(rewriter)))
        == Some(edge.index())
    {
        branch_to_successor(edge.op(), edge.index(), rewriter).ok()?;
    }
    block.single_use(rewriter)?.op().cast(rewriter).filter(|&above| is_mergeable(above, rewriter))
}

/// Makes one block of the whole chain that `op` is a link of. It starts at the top, so that no op moves twice.
pub(super) fn merge_blocks(op: BranchOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    NoMatch::unless(is_mergeable(op, rewriter), "there is another way into the successor")?;
    let mut next =
        std::iter::successors(Some(op), |&link| link_above(link, rewriter).filter(|&above| above != op)).last();
    while let Some(link) = next {
        let block = link.block(rewriter).ok_or("the branch is detached")?;
        let (dest, arguments) = (link.dest(rewriter), link.dest_operands(rewriter).to_vec());
        rewriter.erase(link);
        let merged = concatenate(block, dest, &arguments, rewriter);
        next = merged.last_op(rewriter).and_then(|last| last.cast(rewriter));
        next = next.filter(|&link| is_mergeable(link, rewriter));
    }
    Ok(())
}

/// Joins two blocks, and returns the one that is left. Where it can, it moves the smaller into the larger, so that a
/// block which keeps growing upward is not moved each time.
fn concatenate(first: Block, second: Block, arguments: &[Value], rewriter: &mut Rewriter<'_>) -> Block {
    let ir: &Ir = rewriter;
    let first_is_smaller = {
        let (mut costs, mut ops) = (first.ops(ir).map(drop).chain(first.uses(ir).map(drop)), second.ops(ir));
        costs.all(|()| ops.next().is_some())
    };
    if !first_is_smaller || first.is_entry(ir) || !first.arguments(ir).is_empty() {
        rewriter.inline_block(second, InsertPoint::End(first), arguments);
        return first;
    }
    for (index, &value) in arguments.iter().enumerate() {
        rewriter.replace_all_uses(second.argument(rewriter, index), value);
    }
    rewriter.erase_arguments(second, |_| true);
    for edge in first.uses(rewriter).collect::<Vec<_>>() {
        rewriter.set_successor(edge.op(), edge.index(), second);
    }
    rewriter.move_block(second, first.region(rewriter), Some(first));
    rewriter.inline_block(first, InsertPoint::Start(second), &[]);
    second
}

/// The branch of a block that does nothing but go on to another, and whose arguments nothing else uses.
fn forwarding_branch(block: Block, ir: &Ir) -> Option<BranchOp> {
    let branch = block.first_op(ir)?.cast::<BranchOp>(ir).filter(|branch| branch.dest(ir) != block)?;
    (block.single_use(ir).is_some() || !branch.is_device_code(ir)).then_some(())?;
    block.arguments(ir).all(|argument| argument.users(ir).all(|user| user == branch.into())).then_some(branch)
}

/// Where an edge that passes `passed` to `block` leads one step later, if that block only forwards.
fn forward(block: Block, passed: &[Value], ir: &Ir) -> Option<(Block, Vec<Value>)> {
    let branch = forwarding_branch(block, ir)?;
    let substitute = |value: Value| if value.argument_of(ir) == Some(block) { passed[value.index(ir)] } else { value };
    Some((branch.dest(ir), branch.dest_operands(ir).map(substitute).collect()))
}

/// Points each forwarding block from `start` on at the end of their chain, so that no chain is walked twice. A chain
/// that runs into a cycle ends at the first block of that, which then branches to itself.
fn shorten_chain(start: Block, rewriter: &mut Rewriter<'_>) {
    let (mut chain, mut seen, mut end) = (Vec::new(), HashSet::new(), start);
    while let Some(branch) = forwarding_branch(end, rewriter).filter(|_| seen.insert(end)) {
        chain.push(branch);
        end = branch.dest(rewriter);
    }
    for branch in chain.into_iter().rev() {
        let dest = branch.dest(rewriter);
        if dest != end
            && let Some((dest, operands)) = forward(dest, &branch.dest_operands(rewriter).to_vec(), rewriter)
        {
            rewriter.set_successor(branch, 0, dest);
            branch.set_dest_operands(rewriter, operands);
        }
    }
}

pub(super) fn skip_forwarding_blocks(op: impl OpHandle, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (op, ir): (Op, &Ir) = (op.into(), rewriter);
    let skipped: Vec<_> = op.successors(ir).filter(|&block| forwarding_branch(block, ir).is_some()).collect();
    NoMatch::unless(!skipped.is_empty(), "no successor only forwards")?;
    let branch = as_branch(op, ir)?;
    skipped.into_iter().for_each(|block| shorten_chain(block, rewriter));
    let mut operands = branch.successor_values(rewriter);
    for (index, passed) in operands.iter_mut().enumerate() {
        if let Some((dest, forwarded)) = forward(op.successor(rewriter, index), passed, rewriter) {
            rewriter.set_successor(op, index, dest);
            *passed = forwarded;
        }
    }
    branch.set_successor_operands(rewriter, operands);
    Ok(())
}

/// Operands that differ become selects, but only if that lets the two blocks merge.
pub(super) fn join_identical_successors(op: CondBranchOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (dest, condition) = (op.true_dest(ir), op.condition(ir));
    NoMatch::unless(dest == op.false_dest(ir), "the successors differ")?;
    let pairs: Vec<_> = op.true_operands(ir).zip(op.false_operands(ir)).collect();
    let is_worthwhile = pairs.iter().all(|(yes, no)| yes == no) || dest.uses(ir).nth(2).is_none();
    NoMatch::unless(is_worthwhile, "the operands differ, and the successor has other predecessors")?;
    let mut select = |(yes, no)| {
        if yes == no { yes } else { rewriter.create(SelectOp::build(condition, yes, no)).result(rewriter) }
    };
    let joined = BranchOp::build(dest, pairs.into_iter().map(&mut select));
    rewriter.replace_with(op, joined);
    Ok(())
}

/// If the only way here is from a branch on the same condition, then this one goes the same way.
pub(super) fn repeat_earlier_choice(op: CondBranchOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let edge = op.block(ir).and_then(|block| block.single_use(ir)).ok_or("not exactly one edge leads here")?;
    let earlier = edge.op().cast::<CondBranchOp>(ir).ok_or("the predecessor has no condition")?;
    NoMatch::unless(earlier.condition(ir) == op.condition(ir), "the conditions differ")?;
    branch_to_successor(op.into(), edge.index(), rewriter)
}

/// In a successor that has no other way in, the condition is a constant.
pub(super) fn propagate_condition(op: CondBranchOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (condition, mut changed) = (op.condition(rewriter), false);
    NoMatch::unless(!condition.has_one_use(rewriter), "nothing else uses the condition")?;
    for (dest, truth) in [(op.true_dest(rewriter), true), (op.false_dest(rewriter), false)] {
        let ir: &Ir = rewriter;
        if dest.single_use(ir).is_none() || op.block(ir) == Some(dest) {
            continue;
        }
        // Searching the block, not the condition's uses, stays linear when many branches share a condition.
        let operands = dest.ops(ir).flat_map(|user| user.operands(ir).enumerate().map(move |used| (user, used)));
        let uses: Vec<_> = operands.filter(|(_, (_, value))| *value == condition).collect();
        if !uses.is_empty() {
            let constant = rewriter.create(ConstantOp::bool(rewriter, truth)).result(rewriter);
            uses.into_iter().for_each(|(user, (index, _))| rewriter.set_operand(user, index, constant));
            changed = true;
        }
    }
    NoMatch::unless(changed, "no successor uses the condition")
}

/// A successor that is undefined behaviour at once is never taken.
pub(super) fn avoid_unreachable(op: CondBranchOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let is_dead_end = |block: Block| block.first_op(ir).is_some_and(|first| first.is::<UnreachableOp>(ir));
    let dead_end = op.successors(ir).position(is_dead_end).ok_or("either successor may be reached")?;
    branch_to_successor(op.into(), 1 - dead_end, rewriter)
}
