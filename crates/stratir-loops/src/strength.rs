//! Carries the products, quotients and remainders of a counter from trip to trip, in place of computing them anew.

use stratir::prelude::*;
use stratir_dialect_std::arith::{AddIOp, CmpIPredicate, DivSIOp, DivUIOp, FloorDivSIOp, MaxSIOp, MulIOp};
use stratir_dialect_std::arith::{RemSIOp, RemUIOp, SelectOp, SubIOp};
use stratir_dialect_std::scf::ForOp;

use crate::band::is_inside;
use crate::counted::{carry, constant, counts_by_one, exit, guard, loops_in, most_trips, statements};
use crate::emit::Emit;
use crate::nest::Nest;

/// Each takes a register or two throughout the loop.
const MOST_REPLACED: usize = 4;
const FEWEST_TRIPS: u64 = 16;

pub(crate) fn reduce_strength(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    for mut op in nest.loops(rewriter) {
        let ir: &Ir = rewriter;
        // What a loop carries keeps its trips from threads.
        let is_worth_it = !op.is_independent(ir) && most_trips(ir, op).is_none_or(|trips| trips >= FEWEST_TRIPS);
        if !counts_by_one(ir, op) || !loops_in(ir, op.body(ir)).is_empty() || !(nest.is_eager || is_worth_it) {
            continue;
        }
        let found = statements(ir, op.body(ir)).into_iter().filter(|&each| is_reducible(ir, op, each, nest.is_eager));
        let found: Vec<_> = found.take(MOST_REPLACED).collect();
        if found.is_empty() {
            continue;
        }
        nest.changed(ir, op, format_args!("products and quotients of the counter that are carried: {}", found.len()));
        // The first trip's division moves before the loop.
        guard(rewriter, op);
        for each in found {
            op = if each.is::<MulIOp>(rewriter) {
                carry_product(rewriter, op, each)
            } else {
                carry_division(rewriter, op, each)
            };
        }
    }
}

/// A multiplication, and a quotient by a constant, cost the processor no more than carrying their results does.
fn is_reducible(ir: &Ir, op: ForOp, statement: Op, is_eager: bool) -> bool {
    let is_fixed = |at: usize| !is_inside(ir, statement.operand(ir, at), op);
    let is_counter = |at: usize| statement.operand(ir, at) == op.counter(ir);
    let is_slow_remainder = |divisor: i64| is_any!(statement, ir, RemUIOp, RemSIOp) && divisor.count_ones() > 1;
    if statement.is::<MulIOp>(ir) {
        return is_eager && (0..2).any(|at| is_counter(at) && is_fixed(1 - at));
    }
    is_any!(statement, ir, DivUIOp, RemUIOp, DivSIOp, RemSIOp, FloorDivSIOp)
        && is_counter(0)
        && is_fixed(1)
        && constant(ir, op.lower_bound(ir)).is_some_and(|lower| lower >= 0)
        && (is_eager || constant(ir, statement.operand(ir, 1)).is_none_or(is_slow_remainder))
}

fn new_argument(rewriter: &mut Rewriter<'_>, op: ForOp) -> Value {
    rewriter.add_argument(op.body(rewriter), op.counter(rewriter).ty(rewriter), op.location(rewriter))
}

fn carry_product(rewriter: &mut Rewriter<'_>, op: ForOp, product: Op) -> ForOp {
    let factor = product.operand(rewriter, usize::from(product.operand(rewriter, 0) == op.counter(rewriter)));
    let (lower, end) = (op.lower_bound(rewriter), exit(rewriter, op.body(rewriter)));
    let first = rewriter.before(op).binary::<MulIOp>(lower, factor);
    let current = new_argument(rewriter, op);
    let next = rewriter.before(end).binary::<AddIOp>(current, factor);
    rewriter.replace(product, [current]);
    carry(rewriter, op, first, next)
}

/// The counter is not negative, so a signed division is an unsigned one by the divisor's magnitude.
fn carry_division(rewriter: &mut Rewriter<'_>, op: ForOp, division: Op) -> ForOp {
    let (divisor, lower) = (division.operand(rewriter, 1), op.lower_bound(rewriter));
    let (zero, one) = (rewriter.before(op).index(0), rewriter.index(1));
    let is_signed = !is_any!(division, rewriter, DivUIOp, RemUIOp);
    let mut period = divisor;
    if is_signed {
        let negated = rewriter.binary::<SubIOp>(zero, divisor);
        period = rewriter.binary::<MaxSIOp>(divisor, negated);
    }
    let first_rest = rewriter.binary::<RemUIOp>(lower, period);
    let (rest, end) = (new_argument(rewriter, op), exit(rewriter, op.body(rewriter)));
    let raised = rewriter.before(end).binary::<AddIOp>(rest, one);
    let is_full = rewriter.compare(CmpIPredicate::Eq, raised, period);
    let next_rest = rewriter.value(SelectOp::build(is_full, zero, raised));
    let op = carry(rewriter, op, first_rest, next_rest);
    if is_any!(division, rewriter, RemUIOp, RemSIOp) {
        rewriter.replace(division, [rest]);
        return op;
    }

    let state =
        OpState::new(rewriter, division.kind(rewriter)).operands([lower, divisor]).result_types([lower.ty(rewriter)]);
    let first = rewriter.before(op).value(state);
    let (mut change, mut turning_point) = (one, period);
    if is_signed {
        let (is_negative, minus_one) = (rewriter.compare(CmpIPredicate::Slt, divisor, zero), rewriter.index(-1));
        change = rewriter.value(SelectOp::build(is_negative, minus_one, one));
        if division.is::<FloorDivSIOp>(rewriter) {
            // A negative quotient that is rounded down changes just after each multiple, and not at it.
            turning_point = rewriter.value(SelectOp::build(is_negative, one, period));
        }
    }
    let quotient = new_argument(rewriter, op);
    let turns = rewriter.before(end).compare(CmpIPredicate::Eq, raised, turning_point);
    let changed = rewriter.binary::<AddIOp>(quotient, change);
    let next = rewriter.value(SelectOp::build(turns, changed, quotient));
    rewriter.replace(division, [quotient]);
    carry(rewriter, op, first, next)
}
