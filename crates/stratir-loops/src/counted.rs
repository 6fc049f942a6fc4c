//! Questions about an `scf.for`, and the edits that several transforms make to one.

use stratir::Mapping;
use stratir::prelude::*;
use stratir_dialect_std::arith::{AddIOp, AndIOp, CmpIPredicate, MaxSIOp, SubIOp};
use stratir_dialect_std::scf::{ForOp, IfOp};

use crate::emit::Emit;

/// Where the operands of an `scf.for` are.
pub(crate) const LOWER_BOUND: usize = 0;
pub(crate) const UPPER_BOUND: usize = 1;
const FIRST_INIT: usize = 3;

pub(crate) fn constant(ir: &Ir, value: Value) -> Option<i64> {
    FoldContext::new(ir).int(value)?.to_i64()
}

pub(crate) fn trip_count(ir: &Ir, op: ForOp) -> Option<u64> {
    op.counters(ir).first()?.trip_count(&FoldContext::new(ir))
}

/// Whether the counter is a signed `index` that goes up by one.
pub(crate) fn counts_by_one(ir: &Ir, op: ForOp) -> bool {
    Index::accepts(op.counter(ir).ty(ir), ir) && !op.is_unsigned(ir) && constant(ir, op.step(ir)) == Some(1)
}

pub(crate) fn bounds(ir: &Ir, op: ForOp) -> [Value; 3] {
    [op.lower_bound(ir), op.upper_bound(ir), op.step(ir)]
}

pub(crate) fn exit(ir: &Ir, block: Block) -> Op {
    block.last_op(ir).expect("a valid block has a terminator")
}

/// The ops of a block, without its terminator.
pub(crate) fn statements(ir: &Ir, block: Block) -> Vec<Op> {
    let mut ops: Vec<_> = block.ops(ir).collect();
    ops.pop();
    ops
}

/// Whether no op in the body has a region.
pub(crate) fn is_flat(ir: &Ir, op: ForOp) -> bool {
    op.body(ir).ops(ir).all(|inner| inner.region_count(ir) == 0)
}

/// The loops in a block that are inside no other loop of it.
pub(crate) fn loops_in(ir: &Ir, block: Block) -> Vec<ForOp> {
    let mut loops = Vec::new();
    for op in block.ops(ir) {
        match op.cast::<ForOp>(ir) {
            Some(found) => loops.push(found),
            None => loops.extend(op.regions(ir).filter_map(|region| region.entry(ir)).flat_map(|b| loops_in(ir, b))),
        }
    }
    loops
}

/// Copies a body's statements for one trip, and gives what that yields.
pub(crate) fn copy_trip(
    rewriter: &mut Rewriter<'_>,
    op: ForOp,
    mapping: &mut Mapping,
    counter: Value,
    carried: &[Value],
) -> Vec<Value> {
    let body = op.body(rewriter);
    for (old, &new) in body.arguments(rewriter).zip([counter].iter().chain(carried)) {
        mapping.map_value(old, new);
    }
    for statement in statements(rewriter, body) {
        rewriter.clone_op(statement, mapping);
    }
    exit(rewriter, body).operands(rewriter).map(|value| mapping.value(value)).collect()
}

/// For a loop that counts by one, the counter after as many whole groups of `size` trips as there are. The size is a
/// power of two.
pub(crate) fn end_of_groups(rewriter: &mut Rewriter<'_>, op: ForOp, size: usize) -> Value {
    let ([lower, upper, _], mask) = (bounds(rewriter, op), -(size as i64));
    if let Some((lower, upper)) = constant(rewriter, lower).zip(constant(rewriter, upper)) {
        return rewriter.index(lower.wrapping_add(upper.max(lower).wrapping_sub(lower) & mask));
    }
    // The number of trips may overflow as a signed number, but never as an unsigned one.
    let end = rewriter.binary::<MaxSIOp>(upper, lower);
    let (trips, mask) = (rewriter.binary::<SubIOp>(end, lower), rewriter.index(mask));
    let grouped = rewriter.binary::<AndIOp>(trips, mask);
    rewriter.binary::<AddIOp>(lower, grouped)
}

/// Makes a loop go on where another has stopped.
pub(crate) fn resume_at(rewriter: &mut Rewriter<'_>, op: impl Into<Op>, start: Value, inits: &[Value]) {
    let op = op.into();
    rewriter.set_operand(op, LOWER_BOUND, start);
    for (at, &init) in inits.iter().enumerate() {
        rewriter.set_operand(op, FIRST_INIT + at, init);
    }
}

pub(crate) fn erase_if_empty(rewriter: &mut Rewriter<'_>, op: ForOp) {
    if trip_count(rewriter, op) == Some(0) {
        let inits = op.inits(rewriter).to_vec();
        rewriter.replace(op, inits);
    }
}

/// Creates an `scf.if` before a loop, with the same types of results. Both of its blocks yield the initial values.
pub(crate) fn choice_before(rewriter: &mut Rewriter<'_>, op: ForOp, condition: Value) -> IfOp {
    let inits = op.inits(rewriter).to_vec();
    IfOp::create(rewriter.before(op), condition, |_| inits.clone(), |_| inits.clone())
}

/// Moves a loop into a block of its [`choice_before`], which takes over its uses.
pub(crate) fn move_into(rewriter: &mut Rewriter<'_>, op: ForOp, choice: IfOp, block: Block) {
    let (results, exit) = (op.results(rewriter).to_vec(), exit(rewriter, block));
    for (&old, new) in results.iter().zip(choice.results(rewriter).to_vec()) {
        rewriter.replace_all_uses(old, new);
    }
    rewriter.move_op(op, InsertPoint::Before(exit));
    rewriter.set_operands(exit, results);
}

/// Makes sure that what is put next to a loop runs only if the loop has trips. Otherwise its indices may be out of
/// bounds.
pub(crate) fn guard(rewriter: &mut Rewriter<'_>, op: ForOp) {
    if trip_count(rewriter, op).is_none_or(|trips| trips == 0) {
        let [lower, upper, _] = bounds(rewriter, op);
        let less = if op.is_unsigned(rewriter) { CmpIPredicate::Ult } else { CmpIPredicate::Slt };
        let runs = rewriter.before(op).compare(less, lower, upper);
        let choice = choice_before(rewriter, op, runs);
        move_into(rewriter, op, choice, choice.then_block(rewriter));
    }
}

/// Makes a carried value of the argument that was just added to a loop's body. Gives the loop, which has a new result.
pub(crate) fn carry(rewriter: &mut Rewriter<'_>, op: ForOp, init: Value, next: Value) -> ForOp {
    rewriter.append_operands(exit(rewriter, op.body(rewriter)), [next]);
    rewriter.append_operands(op, [init]);
    rewriter.add_results(op, [init.ty(rewriter)]).cast(rewriter).expect("it is still a loop")
}

/// Moves the arithmetic that is the same in each trip out of a loop. The analyses take all that is left to vary.
pub(crate) fn hoist_invariants(rewriter: &mut Rewriter<'_>, op: ForOp) {
    let body = op.body(rewriter);
    for statement in statements(rewriter, body) {
        let ir: &Ir = rewriter;
        if statement.region_count(ir) == 0
            && statement.is_effect_free(ir)
            && statement.operands(ir).all(|operand| operand.block(ir) != Some(body))
            && statement.is_speculatable(ir)
        {
            rewriter.move_op(statement, InsertPoint::Before(op.into()));
        }
    }
}
