//! `scf-for-to-while`, `scf-forall-to-for` and `scf-forall-to-parallel`

use stratir::analysis::DataLayout;
use stratir::builtin::IndexType;
use stratir::prelude::*;

use super::driver::{plain_pass, require_dialects, rewrite_each_of};
use super::emit::Emit;
use crate::arith::{AddIOp, CmpIPredicate, MinUIOp, SubIOp};
use crate::memref::{AllocaOp, AllocaScopeOp, AllocaScopeReturnOp};
use crate::scf::{self, ForOp, ForallOp, stack_allocations};

plain_pass! {
    /// `scf-for-to-while`: turns each `scf.for` into an `scf.while` that carries the counter as its first value. The
    /// counter stops at the upper bound, so it never overflows, and what a trip allocates on the stack still ends with it.
    ForToWhile = "scf-for-to-while", |context| rewrite_each_of(context, for_to_while)
}

plain_pass! {
    /// `scf-forall-to-for`: turns each `scf.forall` into one `scf.for` for each dimension. It refuses one that fills shared
    /// tensors.
    ForallToFor = "scf-forall-to-for", |context| rewrite_each_of(context, forall_to_for)
}

plain_pass! {
    /// `scf-forall-to-parallel`: turns each `scf.forall` into an `scf.parallel` with the same mapping. It refuses one that
    /// fills shared tensors.
    ForallToParallel = "scf-forall-to-parallel", |context| rewrite_each_of(context, forall_to_parallel)
}

/// Out of how many regions an allocation is moved, which keeps deep nests linear.
const FARTHEST_HOISTED: usize = 64;

/// Whether adding the step to a counter that is below the upper bound is known not to overflow.
fn step_cannot_overflow(op: ForOp, ir: &FoldContext<'_>) -> bool {
    let Some(step) = ir.int(op.step(ir)) else { return false };
    if step.is_one() {
        return true;
    }
    let Some(upper) = ir.int(op.upper_bound(ir)) else { return false };
    let ty = op.step(ir).ty(ir);
    let width = if Index::accepts(ty, ir) { DataLayout::index_width_at(ir, op) } else { step.width() };
    let [upper, step] = [upper, step].map(|number| number.sext_or_trunc(width));
    if op.is_unsigned(ir) { upper.checked_uadd(&step).is_some() } else { upper.checked_sadd(&step).is_some() }
}

/// The entry block of the allocation scope around `op`, if only `scf` ops and not too many of them are in between.
fn start_of_scope(op: Op, ir: &Ir) -> Option<Block> {
    let regions = std::iter::successors(op.parent_region(ir), |region| region.parent_op(ir).parent_region(ir));
    for region in regions.take(FARTHEST_HOISTED) {
        let owner = region.parent_op(ir);
        if owner.has_trait::<AutomaticAllocationScope>(ir) {
            return region.entry(ir);
        }
        (owner.dialect(ir) == op.dialect(ir)).then_some(())?;
    }
    None
}

/// Makes the stack allocations of a loop's body end with each trip, once the loop itself no longer sees to that.
fn confine_allocations(op: ForOp, rewriter: &mut Rewriter<'_>) -> Result<()> {
    let (ir, body): (&Ir, _) = (rewriter, op.body(rewriter));
    let allocations = stack_allocations(body, ir);
    if allocations.is_empty() {
        return Ok(());
    }
    let (mut fixed, mut pending): (_, Vec<_>) = (Vec::new(), body.ops(ir).collect());
    while let Some(inner) = pending.pop() {
        if inner.is::<scf::IfOp>(ir) || inner.is::<scf::IndexSwitchOp>(ir) {
            pending.extend(inner.regions(ir).flat_map(|region| region.ops(ir)));
        } else if inner.is::<AllocaOp>(ir) && inner.operands(ir).is_empty() {
            fixed.push(inner);
        }
    }
    // If each has a fixed size and runs at most once in a trip, one buffer for each serves all the trips.
    if fixed.len() == allocations.len()
        && let Some(home) = start_of_scope(op.into(), ir)
    {
        fixed.into_iter().for_each(|each| rewriter.move_op(each, InsertPoint::Start(home)));
        return Ok(());
    }
    require_dialects(ir, op, &["memref"])?;
    let exit = body.last_op(ir).expect("a valid body has a terminator");
    let (types, builder): (Vec<_>, _) =
        (body.arguments(ir).types().collect(), AllocaScopeOp::build(exit.operands(ir).types()));
    let arguments = rewriter.create_block(op.region(rewriter), types).arguments(rewriter).to_vec();
    let scope = rewriter.create(builder);
    rewriter.create(scf::YieldOp::build(scope.results(rewriter)));
    let inside = rewriter.create_block(scope.body(rewriter), []);
    rewriter.inline_block(body, InsertPoint::End(inside), &arguments);
    rewriter.replace_with(exit, AllocaScopeReturnOp::build(exit.operands(rewriter)));
    Ok(())
}

pub(super) fn for_to_while(op: ForOp, rewriter: &mut Rewriter<'_>) -> Result<()> {
    confine_allocations(op, rewriter)?;
    let ir = &FoldContext::new(rewriter);
    let (upper, step, counter, body) = (op.upper_bound(ir), op.step(ir), op.counter(ir), op.body(ir));
    let (is_safe, attributes) = (step_cannot_overflow(op, ir), op.discardable_attributes(ir).to_vec());
    let less = if op.is_unsigned(ir) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
    let types: Vec<_> = body.arguments(ir).types().collect();
    let builder = scf::WhileOp::build(std::iter::once(op.lower_bound(ir)).chain(op.inits(ir)), types.clone());

    let new = rewriter.before(op).create(builder);
    rewriter.set_discardable_attributes(new, attributes);
    let carried = rewriter.create_block(new.before(rewriter), types).arguments(rewriter).to_vec();
    let goes_on = rewriter.compare(less, carried[0], upper);
    rewriter.create(scf::ConditionOp::build(goes_on, carried));

    rewriter.move_block(body, new.after(rewriter), None);
    rewriter.set_insertion_point(InsertPoint::Start(body));
    let advance = if is_safe {
        step
    } else {
        // The distance to the upper bound may overflow the signed type, but never the unsigned one.
        let distance = rewriter.binary::<SubIOp>(upper, counter);
        rewriter.binary::<MinUIOp>(step, distance)
    };
    let next = rewriter.binary::<AddIOp>(counter, advance);
    let exit = body.last_op(rewriter).expect("a valid body has a terminator");
    rewriter.set_operands(exit, std::iter::once(next).chain(exit.operands(rewriter)).collect::<Vec<_>>());
    rewriter.replace(op, new.results(rewriter).skip(1).collect::<Vec<_>>());
    Ok(())
}

/// Gives the lower bounds, upper bounds and steps of a loop, and its body, which now ends in `terminator`. There is at
/// least one dimension.
fn take_apart(op: ForallOp, rewriter: &mut Rewriter<'_>, terminator: impl Build) -> Result<([Vec<Value>; 3], Block)> {
    let body = op.body(rewriter);
    let exit = body.last_op(rewriter).expect("a valid body has a terminator");
    if !op.inits(rewriter).is_empty() || exit.region_at(rewriter, 0).ops(rewriter).next().is_some() {
        return Err(op.error(rewriter, "fills shared tensors, which only an 'scf.forall' can: bufferize it first"));
    }
    let mut lists = op.range_values(rewriter);
    if lists[0].is_empty() {
        let index = IndexType::new(rewriter).into();
        lists = [0, 1, 1].map(|number| vec![rewriter.int(index, number)]);
        rewriter.add_argument(body, index, op.location(rewriter));
    }
    rewriter.replace_with(exit, terminator);
    rewriter.before(op);
    Ok((lists, body))
}

fn forall_to_for(op: ForallOp, rewriter: &mut Rewriter<'_>) -> Result<()> {
    let ([lower, upper, steps], body) = take_apart(op, rewriter, scf::YieldOp::build([]))?;
    let innermost = lower.len() - 1;
    for dim in 0..innermost {
        let outer = rewriter.create(ForOp::build(lower[dim], upper[dim], steps[dim], [], []));
        let block = rewriter.create_block(outer.region(rewriter), [lower[dim].ty(rewriter)]);
        rewriter.replace_all_uses(body.argument(rewriter, dim), block.argument(rewriter, 0));
        let exit = rewriter.create(scf::YieldOp::build([]));
        rewriter.before(exit);
    }
    let inner = rewriter.create(ForOp::build(lower[innermost], upper[innermost], steps[innermost], [], []));
    rewriter.erase_arguments(body, |dim| dim < innermost);
    rewriter.move_block(body, inner.region(rewriter), None);
    rewriter.erase(op);
    Ok(())
}

fn forall_to_parallel(op: ForallOp, rewriter: &mut Rewriter<'_>) -> Result<()> {
    let [_, _, steps] = op.constants(&FoldContext::new(rewriter));
    if let Some(step) = steps.into_iter().flatten().find(|&step| step <= 0) {
        return Err(
            op.error(rewriter, format_args!("needs positive steps to become an 'scf.parallel', but has {step}"))
        );
    }
    let ([lower, upper, steps], body) = take_apart(op, rewriter, scf::ReduceOp::build([], 0))?;
    let new = rewriter.create(scf::ParallelOp::build(lower, upper, steps, [], []));
    let attributes = op.discardable_attributes(rewriter).to_vec();
    rewriter.set_discardable_attributes(new, attributes);
    if let Some(mapping) = op.mapping(rewriter) {
        rewriter.set_attribute(new, "mapping", mapping);
    }
    rewriter.move_block(body, new.region(rewriter), None);
    rewriter.erase(op);
    Ok(())
}
