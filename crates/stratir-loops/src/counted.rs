//! Questions about an `scf.for`, and the edits that several transforms make to one.

use stratir::Mapping;
use stratir::prelude::*;
use stratir_dialect_std::arith::{
    AddIOp, AndIOp, CmpIPredicate, MaxSIOp, MinSIOp, MinUIOp, OverflowFlags, RemUIOp, SubIOp,
};
use stratir_dialect_std::scf::{ForOp, IfOp};

use crate::analysis::Linear;
use crate::emit::Emit;

/// Where the operands of an `scf.for` are.
pub(crate) const LOWER_BOUND: usize = 0;
pub(crate) const UPPER_BOUND: usize = 1;
const FIRST_INIT: usize = 3;
/// A multiple of a larger step might overflow.
const LARGEST_STEP: i64 = 1 << 24;

pub(crate) fn constant(ir: &Ir, value: Value) -> Option<i64> {
    FoldContext::new(ir).int(value)?.to_i64()
}

pub(crate) fn trip_count(ir: &Ir, op: ForOp) -> Option<u64> {
    op.counters(ir).first()?.trip_count(&FoldContext::new(ir)).or_else(|| {
        // A whole tile ends at a known distance from its start.
        let end = op.upper_bound(ir).defined_by::<AddIOp>(ir).filter(|end| end.lhs(ir) == op.lower_bound(ir))?;
        (counts_by_one(ir, op) && end.overflow_flags(ir).contains(OverflowFlags::NSW)).then_some(())?;
        constant(ir, end.rhs(ir))?.try_into().ok()
    })
}

/// A guess at the most trips, which knows the bounds of a tile that may be partial. Nothing may rely on it.
pub(crate) fn most_trips(ir: &Ir, op: ForOp) -> Option<u64> {
    let with_operands = |bound: Value, is_tighter: &dyn Fn(Op) -> bool| {
        let operands = bound.defining_op(ir).filter(|&op| is_tighter(op)).map(|op| op.operands(ir).to_vec());
        operands.unwrap_or_default().into_iter().chain([bound]).map(|value| Linear::of(ir, value)).collect::<Vec<_>>()
    };
    let is_minimum = |op: Op| is_any!(op, ir, MinSIOp, MinUIOp);
    let greatest = |span: Linear| match *span.terms() {
        [] => span.as_number(),
        [(size, 1)] => {
            with_operands(size, &is_minimum).iter().find_map(Linear::as_number)?.checked_add(span.constant())
        }
        _ => None,
    };
    trip_count(ir, op).or_else(|| {
        let starts = with_operands(op.lower_bound(ir), &|op| op.is::<MaxSIOp>(ir));
        let ends = with_operands(op.upper_bound(ir), &is_minimum);
        let spans = ends.iter().flat_map(|end| starts.iter().map(|start| end.plus(start, -1)));
        let span = spans.filter_map(greatest).min()?.max(0).unsigned_abs();
        Some(span.div_ceil(constant_step(ir, op)?.unsigned_abs()))
    })
}

pub(crate) fn is_signed_index(ir: &Ir, op: ForOp) -> bool {
    Index::accepts(op.counter(ir).ty(ir), ir) && !op.is_unsigned(ir)
}

/// The step, if it is known and the counter is a signed `index`.
pub(crate) fn constant_step(ir: &Ir, op: ForOp) -> Option<i64> {
    constant(ir, op.step(ir)).filter(|step| (1..=LARGEST_STEP).contains(step) && is_signed_index(ir, op))
}

/// Whether the counter is a signed `index` that goes up by one.
pub(crate) fn counts_by_one(ir: &Ir, op: ForOp) -> bool {
    constant_step(ir, op) == Some(1)
}

/// Whether the op only computes values from its operands.
pub(crate) fn is_arithmetic(ir: &Ir, op: Op) -> bool {
    op.region_count(ir) == 0 && op.is_effect_free(ir) && !op.has_trait::<Convergent>(ir)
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

/// For a loop with a [`constant_step`], the counter after it has gone up by `size` as often as it can.
pub(crate) fn end_of_groups(rewriter: &mut Rewriter<'_>, op: ForOp, size: u64) -> Value {
    let [lower, upper, _] = bounds(rewriter, op);
    if let Some((lower, upper)) = constant(rewriter, lower).zip(constant(rewriter, upper)) {
        return rewriter.index(lower.wrapping_add_unsigned(upper.max(lower).abs_diff(lower) / size * size));
    }
    if let Some(trips) = trip_count(rewriter, op) {
        if trips % size == 0 {
            return upper;
        }
        let grouped = rewriter.index((trips / size * size) as i64);
        return rewriter.value(AddIOp::build(lower, grouped).overflow_flags(OverflowFlags::NSW));
    }
    // The span may overflow as a signed number, but never as an unsigned one.
    let end = rewriter.binary::<MaxSIOp>(upper, lower);
    let span = rewriter.binary::<SubIOp>(end, lower);
    let grouped = if size.is_power_of_two() {
        let mask = rewriter.index(-(size as i64));
        rewriter.binary::<AndIOp>(span, mask)
    } else {
        let size = rewriter.index(size as i64);
        let rest = rewriter.binary::<RemUIOp>(span, size);
        rewriter.binary::<SubIOp>(span, rest)
    };
    rewriter.binary::<AddIOp>(lower, grouped)
}

/// Puts a copy that stops at `end` before a loop, which then goes on from `start`. Gives the copy.
pub(crate) fn split_off_front(rewriter: &mut Rewriter<'_>, op: ForOp, end: Value, start: Value) -> Op {
    let front = rewriter.before(op).clone_op(op, &mut Mapping::new());
    rewriter.set_operand(front, UPPER_BOUND, end);
    resume_at(rewriter, op, start, &front.results(rewriter).to_vec());
    front
}

/// Makes a loop stop at `middle`, and puts a copy after it that does the rest. Gives the copy.
pub(crate) fn split_off_back(rewriter: &mut Rewriter<'_>, op: ForOp, middle: Value) -> Op {
    let back = rewriter.before(op).clone_op(op, &mut Mapping::new());
    rewriter.move_op(back, InsertPoint::After(op.into()));
    let results = op.results(rewriter).to_vec();
    for (&old, new) in results.iter().zip(back.results(rewriter).to_vec()) {
        rewriter.replace_all_uses(old, new);
    }
    resume_at(rewriter, back, middle, &results);
    rewriter.set_operand(op, UPPER_BOUND, middle);
    back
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
fn choice_before(rewriter: &mut Rewriter<'_>, op: ForOp, condition: Value) -> IfOp {
    let inits = op.inits(rewriter).to_vec();
    IfOp::create(rewriter.before(op), condition, |_| inits.clone(), |_| inits.clone())
}

/// Moves a loop into a block of an `scf.if` with the same types of results, which takes over its uses.
pub(crate) fn move_into(rewriter: &mut Rewriter<'_>, op: Op, choice: IfOp, block: Block) {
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
        move_into(rewriter, op.into(), choice, choice.then_block(rewriter));
    }
}

/// Makes a carried value of the argument that was just added to a loop's body. Gives the loop, which has a new result.
pub(crate) fn carry(rewriter: &mut Rewriter<'_>, op: ForOp, init: Value, next: Value) -> ForOp {
    rewriter.append_operands(exit(rewriter, op.body(rewriter)), [next]);
    op.set_independent(rewriter, false);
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
