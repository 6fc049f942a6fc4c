//! The canonicalization patterns that join regions, with each other or with the one around them.

use hashbrown::HashMap;
use stratir::DialectId;
use stratir::prelude::*;

use super::regions::exit_of;
use super::simplify::only_yields;
use super::{ExecuteRegionOp, IfOp, YieldOp};
use crate::arith::{ConstantOp, SelectOp, XOrIOp};

/// A conditional with more ops in a side than this is not moved, and one with more results takes in no others. So no op
/// or result is handled more often than that, in whatever order conditionals come to meet.
const LARGEST_MERGED: usize = 512;

/// The value that decides a conditional, and whether it is negated first.
fn decider(op: IfOp, ir: &Ir) -> (Value, bool) {
    let condition = op.condition(ir);
    let is_negation = |xor: &XOrIOp| FoldContext::new(ir).int(xor.rhs(ir)).is_some_and(|mask| mask.is_one());
    condition.defined_by::<XOrIOp>(ir).filter(is_negation).map_or((condition, false), |xor| (xor.lhs(ir), true))
}

/// One of a run of conditionals, with its regions in the order of the first one's.
struct Member {
    op: IfOp,
    sides: [Region; 2],
}

/// `first`, and the conditionals right after it that the same value decides.
fn run_from(first: IfOp, ir: &Ir) -> Vec<Member> {
    let (value, is_negated) = decider(first, ir);
    let joins = |next: &IfOp| {
        decider(*next, ir).0 == value
            && next.discardable_attributes(ir) == first.discardable_attributes(ir)
            && next.regions(ir).all(|region| region.ops(ir).nth(LARGEST_MERGED).is_none())
    };
    let member = |op: IfOp| {
        let (yes, no) = (op.then_region(ir), op.else_region(ir));
        Member { op, sides: if decider(op, ir).1 == is_negated { [yes, no] } else { [no, yes] } }
    };
    std::iter::successors(Some(first), |op| op.next(ir)?.cast(ir).filter(joins)).map(member).collect()
}

/// Inside a later member, the result of an earlier one is what that one yields on the same side.
fn forward_results(run: &[Member], rewriter: &mut Rewriter<'_>) {
    let mut known: HashMap<Region, Option<usize>> = HashMap::new();
    known.extend(run.iter().flat_map(|member| member.sides.into_iter().zip([Some(0), Some(1)])));
    known.extend(run[0].op.parent_region(rewriter).map(|outside| (outside, None)));
    let mut side_of = |user: Op, ir: &Ir| {
        let around = std::iter::successors(user.parent_region(ir), |region| region.parent_op(ir).parent_region(ir));
        let mut passed = Vec::new();
        let side = around.inspect(|&region| passed.push(region)).find_map(|region| known.get(&region).copied());
        known.extend(passed.into_iter().map(|region| (region, side.flatten())));
        side.flatten()
    };
    for member in run {
        for (index, result) in member.op.results(rewriter).to_vec().into_iter().enumerate() {
            for used in result.uses(rewriter).collect::<Vec<_>>() {
                if let Some(block) = side_of(used.op(), rewriter).and_then(|side| member.sides[side].entry(rewriter)) {
                    let yielded = exit_of(block, rewriter).operand(rewriter, index);
                    rewriter.set_operand(used.op(), used.index(), yielded);
                }
            }
        }
    }
}

/// Makes one conditional of all that follow each other and test the same.
pub(super) fn merge_following_ifs(op: IfOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    NoMatch::unless(op.results(ir).len() <= LARGEST_MERGED, "it has many results")?;
    NoMatch::unless(op.parent_region(ir).is_some_and(|region| region.has_ssa_dominance(ir)), "its ops have no order")?;
    let run = run_from(op, ir);
    NoMatch::unless(run.len() > 1, "no conditional on the same value follows")?;
    let results: Vec<_> = run.iter().flat_map(|member| member.op.results(ir)).collect();
    let state = OpState::of(ir, op).result_types(results.iter().map(|result| result.ty(ir)));

    forward_results(&run, rewriter);
    let merged = rewriter.create(state);
    for side in 0..2 {
        let blocks: Vec<_> = run.iter().filter_map(|member| member.sides[side].entry(rewriter)).collect();
        let Some((&host, others)) = blocks.split_first() else { continue };
        let exits: Vec<_> = blocks.iter().map(|&block| exit_of(block, rewriter)).collect();
        let yielded: Vec<_> = exits.iter().flat_map(|exit| exit.operands(rewriter)).collect();
        rewriter.move_block(host, merged.region_at(rewriter, side), None);
        rewriter.set_operands(exits[0], yielded);
        for (&block, &exit) in others.iter().zip(&exits[1..]) {
            rewriter.erase(exit);
            rewriter.inline_block(block, InsertPoint::Before(exits[0]), &[]);
        }
    }
    for (index, result) in results.into_iter().enumerate() {
        rewriter.replace_all_uses(result, merged.result_at(rewriter, index));
    }
    run.into_iter().for_each(|member| rewriter.erase(member.op));
    Ok(())
}

/// A conditional that holds nothing but another is one on both conditions, if neither does anything else.
pub(super) fn merge_nested_if(op: IfOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (outer_block, exit) = (op.then_block(ir), exit_of(op.then_block(ir), ir));
    let inner = outer_block.first_op(ir).and_then(|first| first.cast::<IfOp>(ir)).ok_or("it holds no conditional")?;
    NoMatch::unless(inner.next(ir) == Some(exit), "it holds more than a conditional")?;
    NoMatch::unless(inner.discardable_attributes(ir) == op.discardable_attributes(ir), "their attributes differ")?;
    let others = [op, inner].map(|each| each.else_block(ir));
    NoMatch::unless(others.iter().flatten().all(|&block| only_yields(block, ir)), "an `else` does something")?;
    let [outer_else, inner_else] =
        others.map(|block| block.map_or(Vec::new(), |block| exit_of(block, ir).operands(ir).to_vec()));
    let (inner_block, mut yielded) = (inner.then_block(ir), Vec::new());
    let inner_exit = exit_of(inner_block, ir);
    for (passed, otherwise) in exit.operands(ir).zip(outer_else) {
        let is_passed_on = passed.defining_op(ir) == Some(inner.into()) && inner_else[passed.index(ir)] == otherwise;
        NoMatch::unless(is_passed_on, "a result depends on which condition failed")?;
        yielded.push(inner_exit.operand(ir, passed.index(ir)));
    }
    let (first, second) = (op.condition(ir), inner.condition(ir));
    let is_cyclic = inner.results(ir).any(|result| result.users(ir).any(|user| user != exit));
    NoMatch::unless(!is_cyclic, "it depends on itself")?;

    // `andi` would pass on the poison of a second condition that the first one guards against.
    let never = rewriter.create(ConstantOp::bool(rewriter, false)).result(rewriter);
    let both = rewriter.create(SelectOp::build(first, second, never)).result(rewriter);
    op.set_condition(rewriter, both);
    rewriter.set_operands(inner_exit, yielded);
    rewriter.move_block(inner_block, op.then_region(rewriter), None);
    rewriter.erase_blocks(&[outer_block]);
    Ok(())
}

/// Whether its region has many blocks, and the region around it can take them.
fn can_give_blocks(op: ExecuteRegionOp, ir: &Ir) -> bool {
    let is_open = |parent: Op| {
        parent.is::<ExecuteRegionOp>(ir)
            || parent.interface::<AnyFunction>(ir).is_some() && !parent.has_trait::<SingleBlock>(ir)
    };
    !op.no_inline(ir) && op.region(ir).single_block(ir).is_none() && op.parent_op(ir).is_some_and(is_open)
}

/// Puts the blocks of the region among those around it. So that no op or block moves twice, it takes all such ops of the
/// block from the last to the first, and then those that were inside them.
pub(super) fn inline_many_blocks(op: ExecuteRegionOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let outer = op.parent_op(ir).and_then(|parent| parent.cast::<ExecuteRegionOp>(ir));
    // Another dialect's return would mean something else outside.
    let is_due = |each: ExecuteRegionOp, ir: &Ir| can_give_blocks(each, ir) && each.can_carry(ir);
    NoMatch::unless(is_due(op, ir), "its blocks must stay inside")?;
    NoMatch::unless(!outer.is_some_and(|outer| can_give_blocks(outer, ir)), "the one around it goes first")?;
    let cf = ir.dialect("cf").ok_or("`cf` is not registered")?;
    let mut pending: Vec<_> = op.block(ir).into_iter().flat_map(|block| block.ops_of(ir)).collect();
    while let Some(each) = pending.pop() {
        if is_due(each, rewriter) {
            let blocks = give_blocks(each, cf, rewriter);
            pending.extend(blocks.into_iter().flat_map(|block| block.ops_of::<ExecuteRegionOp>(rewriter)));
        }
    }
    Ok(())
}

/// Replaces `op` by its blocks, which it returns.
fn give_blocks(op: ExecuteRegionOp, cf: DialectId, rewriter: &mut Rewriter<'_>) -> Vec<Block> {
    let jump = |rewriter: &mut Rewriter<'_>, target, values: &[Value]| {
        let state = cf.build_jump(rewriter, target, values).expect("`cf.br` passes values of any type");
        rewriter.create(state);
    };
    let tail = rewriter.split_block(InsertPoint::After(op.into()));
    for result in op.results(rewriter).to_vec() {
        let argument = rewriter.add_argument(tail, result.ty(rewriter), op.location(rewriter));
        rewriter.replace_all_uses(result, argument);
    }
    let blocks: Vec<_> = op.region(rewriter).blocks(rewriter).collect();
    for &block in &blocks {
        rewriter.move_block(block, tail.region(rewriter), Some(tail));
        if let Some(exit) = exit_of(block, rewriter).cast::<YieldOp>(rewriter) {
            let values = exit.values(rewriter).to_vec();
            jump(rewriter.before(exit), tail, &values);
            rewriter.erase(exit);
        }
    }
    jump(rewriter.before(op), blocks[0], &[]);
    rewriter.erase(op);
    blocks
}
