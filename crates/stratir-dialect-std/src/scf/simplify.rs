//! The canonicalization patterns that follow from known conditions and bounds.

use stratir::prelude::*;

use super::carried::is_outer;
use super::regions::{block_of, exit_of, stack_allocations};
use super::trips::Trips;
use super::{ExecuteRegionOp, ForOp, ForallOp, IfOp, ParallelOp, WhileOp, YieldOp};
use crate::arith::{CmpIOp, ConstantOp, SelectOp, XOrIOp};

/// In a graph region or an unreachable block, an op can be given its own results. Those could not replace it.
fn refuse_own_results(op: Op, ir: &Ir, mut values: impl Iterator<Item = Value>) -> Rewrite {
    NoMatch::unless(values.all(|value| value.defining_op(ir) != Some(op)), "it depends on itself")
}

/// A loop ends the stack allocations of its body. Without it they would pile up in a loop around it.
pub fn refuse_allocations(body: Block, ir: &Ir) -> Rewrite {
    NoMatch::unless(stack_allocations(body, ir).is_empty(), "its body allocates on the stack")
}

/// Moves a block before `op`, but for its terminator. Returns that one's operands.
fn splice(op: Op, block: Block, arguments: &[Value], rewriter: &mut Rewriter<'_>) -> Vec<Value> {
    let exit = exit_of(block, rewriter);
    rewriter.inline_block(block, InsertPoint::Before(op), arguments);
    let operands = exit.operands(rewriter).to_vec();
    rewriter.erase(exit);
    operands
}

/// Replaces `op` by one run of a block of its own, whose terminator ends in the results.
pub fn replace_by_block(op: Op, block: Block, arguments: &[Value], rewriter: &mut Rewriter<'_>) -> Rewrite {
    refuse_own_results(op, rewriter, exit_of(block, rewriter).operands(rewriter).chain(arguments.iter().copied()))?;
    let passed = splice(op, block, arguments, rewriter);
    let first = passed.len() - op.results(rewriter).len();
    rewriter.replace(op, passed.into_iter().skip(first));
    Ok(())
}

/// Replaces a loop of no trips.
pub fn replace_by_values(op: Op, values: Vec<Value>, rewriter: &mut Rewriter<'_>) -> Rewrite {
    refuse_own_results(op, rewriter, values.iter().copied())?;
    rewriter.replace(op, values);
    Ok(())
}

/// Replaces an op that runs one of its regions once by that region, if the choice is known.
pub fn inline_chosen_region(op: impl OpHandle + RegionBranch, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let [Flow::Region(index)] = op.targets(&FoldContext::new(rewriter), Flow::Parent)[..] else {
        return NoMatch::because("the choice is not known");
    };
    let op: Op = op.into();
    match op.region_at(rewriter, index).entry(rewriter) {
        Some(block) => replace_by_block(op, block, &[], rewriter),
        None => replace_by_values(op, Vec::new(), rewriter),
    }
}

pub(super) fn inline_single_block(op: ExecuteRegionOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    NoMatch::unless(!op.no_inline(rewriter), "it must stay")?;
    let block = op.region(rewriter).single_block(rewriter).ok_or("it has many blocks")?;
    NoMatch::unless(exit_of(block, rewriter).is::<YieldOp>(rewriter), "it does not yield")?;
    replace_by_block(op.into(), block, &[], rewriter)
}

/// A result for which both sides yield a value from outside is a select.
pub(super) fn select_outer_values(op: IfOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (yes, no) = (exit_of(op.then_block(ir), ir), exit_of(op.else_block(ir).ok_or("it has no results")?, ir));
    let is_select = |&(result, (yes, no)): &(Value, (Value, Value))| {
        !result.is_unused(ir) && is_outer(yes, op.into(), ir) && is_outer(no, op.into(), ir)
    };
    let selects: Vec<_> = op.results(ir).zip(yes.operands(ir).zip(no.operands(ir))).filter(is_select).collect();
    NoMatch::unless(!selects.is_empty(), "each result is computed inside")?;
    for (result, (yes, no)) in selects {
        let select = rewriter.create(SelectOp::build(op.condition(rewriter), yes, no));
        rewriter.replace_all_uses(result, select.result(rewriter));
    }
    Ok(())
}

pub(super) fn only_yields(block: Block, ir: &Ir) -> bool {
    block.first_op(ir) == block.last_op(ir)
}

pub(super) fn drop_empty_else(op: IfOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let block = op.else_block(rewriter).ok_or("it has no `else`")?;
    NoMatch::unless(op.results(rewriter).is_empty() && only_yields(block, rewriter), "the `else` is needed")?;
    rewriter.erase_blocks(&[block]);
    Ok(())
}

/// A negated condition becomes an exchange of the two sides.
pub(super) fn undo_negation(op: IfOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir = FoldContext::new(rewriter);
    let (yes, no) = (op.then_block(&ir), op.else_block(&ir).ok_or("it has no `else`")?);
    let negation = op.condition(&ir).defined_by::<XOrIOp>(&ir).ok_or("the condition is no negation")?;
    NoMatch::unless(ir.int(negation.rhs(&ir)).is_some_and(|mask| mask.is_one()), "the condition is no negation")?;
    op.set_condition(rewriter, negation.lhs(rewriter));
    rewriter.move_block(yes, op.else_region(rewriter), None);
    rewriter.move_block(no, op.then_region(rewriter), None);
    Ok(())
}

/// For the ops directly in each side, the condition is a constant.
pub(super) fn propagate_condition(op: IfOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (condition, mut changed) = (op.condition(rewriter), false);
    NoMatch::unless(!condition.has_one_use(rewriter), "nothing else uses the condition")?;
    NoMatch::unless(condition.constant(rewriter).is_none(), "the condition is a constant")?;
    for (region, truth) in [(op.then_region(rewriter), true), (op.else_region(rewriter), false)] {
        let ir: &Ir = rewriter;
        // Searching the block, not the condition's uses, stays linear when many ops share a condition.
        let operands = region.ops(ir).flat_map(|user| user.operands(ir).enumerate().map(move |used| (user, used)));
        let uses: Vec<_> = operands.filter(|(_, (_, value))| *value == condition).collect();
        if !uses.is_empty() {
            let constant = rewriter.create(ConstantOp::bool(rewriter, truth)).result(rewriter);
            uses.into_iter().for_each(|(user, (index, _))| rewriter.set_operand(user, index, constant));
            changed = true;
        }
    }
    NoMatch::unless(changed, "neither side uses the condition")
}

pub(super) fn remove_short_for(op: ForOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir = FoldContext::new(rewriter);
    match op.trips(&ir) {
        Trips::Zero => replace_by_values(op.into(), op.inits(&ir).to_vec(), rewriter),
        Trips::One => {
            refuse_allocations(op.body(&ir), &ir)?;
            let arguments: Vec<_> = std::iter::once(op.lower_bound(&ir)).chain(op.inits(&ir)).collect();
            replace_by_block(op.into(), op.body(&ir), &arguments, rewriter)
        }
        _ => NoMatch::because("it may run many times"),
    }
}

/// If a loop runs at all, a result for which it yields a value from outside is that value.
pub(super) fn forward_last_values(op: ForOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir = &FoldContext::new(rewriter);
    NoMatch::unless(!op.results(ir).is_empty() && op.trips(ir).is_positive(), "it may not run")?;
    let pairs = op.results(ir).zip(exit_of(op.body(ir), ir).operands(ir));
    let known: Vec<_> =
        pairs.filter(|&(result, last)| !result.is_unused(ir) && is_outer(last, op.into(), ir)).collect();
    NoMatch::unless(!known.is_empty(), "each result is computed inside")?;
    known.into_iter().for_each(|(result, last)| rewriter.replace_all_uses(result, last));
    Ok(())
}

pub(super) fn remove_short_while(op: WhileOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir = &FoldContext::new(rewriter);
    let condition = ir.int(op.condition_op(ir).condition(ir));
    NoMatch::unless(condition.is_some_and(|condition| condition.is_zero()), "it may go on")?;
    replace_by_block(op.into(), op.before_block(ir), &op.inits(ir).to_vec(), rewriter)
}

/// Where the condition itself is passed on, the second region receives true, and the result is false.
pub(super) fn know_passed_condition(op: WhileOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let exit = op.condition_op(ir);
    let receivers = op.after_block(ir).arguments(ir).zip(op.results(ir)).zip(exit.values(ir));
    let known: Vec<_> = receivers
        .filter(|&(_, passed)| passed == exit.condition(ir))
        .flat_map(|((argument, result), _)| [(argument, true), (result, false)])
        .filter(|(receiver, _)| !receiver.is_unused(ir))
        .collect();
    NoMatch::unless(!known.is_empty(), "nothing receives the condition")?;
    for (receiver, truth) in known {
        let constant = rewriter.create(ConstantOp::bool(rewriter, truth)).result(rewriter);
        rewriter.replace_all_uses(receiver, constant);
    }
    Ok(())
}

/// In the second region, the comparison that was the condition holds, and its inverse does not.
pub(super) fn know_repeated_test(op: WhileOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (exit, after) = (op.condition_op(ir), op.after_block(ir));
    let test = exit.condition(ir).defined_by::<CmpIOp>(ir).ok_or("the condition is no comparison")?;
    let passed = |value: Value| match value.argument_of(ir) {
        Some(block) if block == after => exit.values(ir).get(value.index(ir)),
        _ => Some(value),
    };
    let outcome = |again: CmpIOp| {
        let is_same = again.operands(ir).map(passed).eq(test.operands(ir).map(Some)) && !again.is_unused(ir);
        let (asked, known) = (again.predicate(ir), test.predicate(ir));
        (is_same && (asked == known || asked == known.inverse())).then_some((again, asked == known))
    };
    let known: Vec<_> = after.ops_of::<CmpIOp>(ir).filter_map(outcome).collect();
    NoMatch::unless(!known.is_empty(), "the comparison is not repeated")?;
    for (again, truth) in known {
        rewriter.replace_with(again, ConstantOp::bool(rewriter, truth));
    }
    Ok(())
}

pub(super) fn remove_short_parallel(op: ParallelOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir = &FoldContext::new(rewriter);
    let (trips, inits, body) = (op.trips(ir), op.inits(ir).to_vec(), op.body(ir));
    if trips == Trips::Zero {
        return replace_by_values(op.into(), inits, rewriter);
    }
    NoMatch::unless(trips == Trips::One, "it may run many times")?;
    refuse_allocations(body, ir)?;
    let (reduce, counters) = (exit_of(body, ir), op.lower_bounds(ir).to_vec());
    let returned = reduce.regions(ir).flat_map(|region| exit_of(block_of(region, ir), ir).operands(ir));
    refuse_own_results(op.into(), ir, op.operands(ir).chain(reduce.operands(ir)).chain(returned))?;
    rewriter.inline_block(body, InsertPoint::Before(op.into()), &counters);
    let mut results = Vec::new();
    for (index, init) in inits.into_iter().enumerate() {
        let (block, value) = (block_of(reduce.region_at(rewriter, index), rewriter), reduce.operand(rewriter, index));
        results.extend(splice(op.into(), block, &[init, value], rewriter));
    }
    rewriter.erase(reduce);
    rewriter.replace(op, results);
    Ok(())
}

pub(super) fn remove_short_forall(op: ForallOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir = &FoldContext::new(rewriter);
    let (trips, inits, body) = (op.trips(ir), op.inits(ir).to_vec(), op.body(ir));
    if trips == Trips::Zero {
        return replace_by_values(op.into(), inits, rewriter);
    }
    NoMatch::unless(trips == Trips::One, "it may run many times")?;
    NoMatch::unless(op.mapping(ir).is_none_or(|mapping| mapping.items(ir).is_empty()), "a device's threads run it")?;
    let has_updates = exit_of(body, ir).region_at(ir, 0).ops(ir).next().is_some();
    NoMatch::unless(inits.is_empty() && !has_updates, "it fills shared tensors")?;
    refuse_allocations(body, ir)?;
    let [counters, ..] = op.range_values(rewriter);
    splice(op.into(), body, &counters, rewriter);
    rewriter.erase(op);
    Ok(())
}
