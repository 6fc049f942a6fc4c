//! `scf` to `cf`.

use stratir::builtin::IntegerAttr;
use stratir::convert::{Conversion, Converter};
use stratir::num::Int;
use stratir::prelude::*;

use super::emit::{Emit, int_type, may_branch};
use super::options::Settings;
use crate::arith::{self, CmpIPredicate};
use crate::{cf, llvm, scf};

pub(super) fn add(_: &Context, conversion: &mut Conversion, _: Settings) {
    conversion.add(lower_for).add(lower_while).add(lower_if).add(lower_switch).add(lower_execute_region);
    conversion.add(lower_parallel).add(lower_forall);
}

/// Splits the block at `op`. Returns its first half, where new ops now go, and the second, whose arguments will be
/// the op's results.
fn open(rw: &mut Converter<'_>, op: Op) -> Result<(Block, Block), NoMatch> {
    may_branch(rw, op)?;
    let (head, tail) = rw.split_before(op);
    for result in op.results(rw).to_vec() {
        let (ty, location) = (result.ty(rw), rw.location());
        let argument = rw.add_argument(tail, ty, location);
        rw.replace_all_uses(result, argument);
    }
    Ok((head, tail))
}

/// Erases a block's terminator, and returns its operands. New ops go where it was.
fn reopen(rw: &mut Converter<'_>, block: Block) -> Vec<Value> {
    let terminator = block.last_op(rw).expect("a valid block has a terminator");
    let operands = terminator.operands(rw).to_vec();
    rw.before(terminator).erase(terminator);
    operands
}

/// Moves a region's blocks before `tail`, turns each `scf.yield` into a branch to `next`, and returns the entry.
fn unnest(rw: &mut Converter<'_>, region: Region, next: Block, tail: Block) -> Block {
    let (blocks, outer): (Vec<_>, _) = (region.blocks(rw).collect(), tail.region(rw));
    for &block in &blocks {
        rw.move_block(block, outer, Some(tail));
        if block.last_op(rw).is_some_and(|last| last.is::<scf::YieldOp>(rw)) {
            let values = reopen(rw, block);
            rw.create(cf::BranchOp::build(next, values));
        }
    }
    blocks.first().copied().unwrap_or(next)
}

/// Ends `head` with a branch, and erases the op.
fn close(rw: &mut Converter<'_>, op: Op, head: Block, branch: impl Build) -> Rewrite {
    rw.before(op).set_insertion_point(InsertPoint::End(head));
    rw.create(branch);
    rw.erase(op);
    Ok(())
}

fn lower_if(op: scf::IfOp, rw: &mut Converter<'_>) -> Rewrite {
    let (head, tail) = open(rw, op.into())?;
    let [yes, no] = [op.then_region(rw), op.else_region(rw)].map(|region| unnest(rw, region, tail, tail));
    let branch = cf::CondBranchOp::build(op.condition(rw), yes, [], no, []);
    close(rw, op.into(), head, branch)
}

fn lower_execute_region(op: scf::ExecuteRegionOp, rw: &mut Converter<'_>) -> Rewrite {
    let ((head, tail), region) = (open(rw, op.into())?, op.region(rw));
    let entry = unnest(rw, region, tail, tail);
    close(rw, op.into(), head, cf::BranchOp::build(entry, []))
}

fn lower_switch(op: scf::IndexSwitchOp, rw: &mut Converter<'_>) -> Rewrite {
    let (head, tail) = open(rw, op.into())?;
    let flag = rw.emit::<arith::IndexCastOp>(&[op.flag(rw)], int_type(rw, 64));
    let (regions, default): (Vec<_>, _) = (op.regions(rw).skip(1).collect(), op.default_region(rw));
    let cases = op.cases(rw).into_iter().zip(regions);
    let cases = cases.map(|(case, region)| (Int::from_i64(64, case), unnest(rw, region, tail, tail), Vec::new()));
    let cases: Vec<_> = cases.collect();
    let default = unnest(rw, default, tail, tail);
    let branch = cf::SwitchOp::with_cases(rw, flag, (default, Vec::new()), cases);
    close(rw, op.into(), head, branch)
}

fn lower_while(op: scf::WhileOp, rw: &mut Converter<'_>) -> Rewrite {
    let (head, tail) = open(rw, op.into())?;
    let (before, after) = (op.before(rw), op.after(rw));
    let test = unnest(rw, before, tail, tail);
    let body = unnest(rw, after, test, tail);
    if let Some(latch) = body.last_op(rw) {
        pass_on_hints(rw, op.into(), latch);
    }
    let passed = reopen(rw, test);
    rw.create(cf::CondBranchOp::build(passed[0], body, passed[1..].to_vec(), tail, passed[1..].to_vec()));
    let branch = cf::BranchOp::build(test, op.inits(rw).to_vec());
    close(rw, op.into(), head, branch)
}

/// LLVM looks for the hints about a loop on the branch that starts its next trip.
fn pass_on_hints(rw: &mut Converter<'_>, looping: Op, latch: Op) {
    let mut values = looping.discardable_attributes(rw).iter().map(|entry| entry.value());
    if let Some(hints) = values.find(|value| value.is::<llvm::LoopAnnotationAttr>(rw)) {
        rw.set_attribute(latch, "loop_annotation", hints);
    }
}

/// The loop ends even where the counter's next value would wrap. For that, the test is on the distance to the upper
/// bound, unless the very value at which the counter stops is cheap to find.
fn lower_for(op: scf::ForOp, rw: &mut Converter<'_>) -> Rewrite {
    let (lower, upper, step, inits) = (op.lower_bound(rw), op.upper_bound(rw), op.step(rw), op.inits(rw).to_vec());
    let (body, counter, location) = (op.body(rw), op.counter(rw), op.location(rw));
    let (head, tail) = open(rw, op.into())?;
    let less = if op.is_unsigned(rw) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    let enters = rw.result(arith::CmpIOp::build(less, lower, upper));
    let known_step = step.defined_by::<arith::ConstantOp>(rw).and_then(|step| step.value(rw).cast::<IntegerAttr>(rw));
    let known_step = known_step.and_then(|step| step.value(rw).to_u64());
    let is_one = known_step == Some(1);
    let stop = known_step.filter(|known| known.is_power_of_two() && !is_one).map(|known| {
        let mask = rw.result(arith::ConstantOp::int(rw, step.ty(rw), (known - 1) as i64));
        let back = rw.binary::<arith::SubIOp>(lower, upper);
        let overshoot = rw.binary::<arith::AndIOp>(back, mask);
        rw.binary::<arith::AddIOp>(upper, overshoot)
    });

    let outer = tail.region(rw);
    rw.move_block(body, outer, Some(tail));
    let carried = reopen(rw, body);
    rw.set_location(location);
    let next = rw.binary::<arith::AddIOp>(counter, step);
    let goes_on = if let Some(stop) = stop {
        rw.result(arith::CmpIOp::build(CmpIPredicate::Ne, next, stop))
    } else if is_one {
        rw.result(arith::CmpIOp::build(less, next, upper))
    } else {
        let distance = rw.binary::<arith::SubIOp>(upper, counter);
        rw.result(arith::CmpIOp::build(CmpIPredicate::Ugt, distance, step))
    };
    let latch = rw.create(cf::CondBranchOp::build(goes_on, body, [&[next], &carried[..]].concat(), tail, carried));
    pass_on_hints(rw, op.into(), latch.into());
    close(rw, op.into(), head, cf::CondBranchOp::build(enters, body, [&[lower], &inits[..]].concat(), tail, inits))
}

/// Replaces a loop by one `scf.for` for each counter, and lowers those.
fn lower_nest(rw: &mut Converter<'_>, op: Op, body: Block) -> Rewrite {
    may_branch(rw, op)?;
    let op = op.interface::<scf::AnyCountedLoop>(rw).expect("both parallel loops are counted");
    let counters = op.make_counters(rw);
    scf::counted::replace_by_nest(rw, op, &counters, body).into_iter().try_for_each(|new| {
        rw.before(new);
        lower_for(new, rw)
    })
}

fn lower_parallel(op: scf::ParallelOp, rw: &mut Converter<'_>) -> Rewrite {
    let body = op.body(rw);
    lower_nest(rw, op.into(), body)
}

fn lower_forall(op: scf::ForallOp, rw: &mut Converter<'_>) -> Rewrite {
    NoMatch::unless(op.inits(rw).is_empty(), "it works on tensors")?;
    let body = op.body(rw);
    lower_nest(rw, op.into(), body)
}
