//! Peels the first and last trips of a loop, so that the others need not test for its edges.

use stratir::prelude::*;
use stratir_dialect_std::arith::{
    AndIOp, CmpIOp, CmpIPredicate, ConstantOp, MaxSIOp, MinSIOp, OrIOp, SelectOp, XOrIOp,
};
use stratir_dialect_std::scf::{ForOp, IfOp};
use stratir_dialect_std::support::replace_by_block;

use crate::analysis::Linear;
use crate::counted::{constant, counts_by_one, loops_in, most_trips, split_off_back, split_off_front};
use crate::emit::Emit;
use crate::nest::Nest;

/// At each end.
const MOST_PEELED: i64 = 4;
const FEWEST_TRIPS: u64 = 16;
const MOST_OPS: usize = 160;
/// A larger constant or factor might overflow the proof.
const LARGEST_NUMBER: u64 = 1 << 32;

/// How many trips are taken from the front and from the back.
type Peeled = [i64; 2];

/// What a comparison, a minimum or a maximum always gives between the edges.
enum Known {
    Truth(bool),
    Operand(usize),
}

pub(crate) fn peel_edges(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    for op in nest.loops(rewriter) {
        let ir: &Ir = rewriter;
        let fits = counts_by_one(ir, op)
            && loops_in(ir, op.body(ir)).is_empty()
            && most_trips(ir, op).is_none_or(|trips| trips >= FEWEST_TRIPS || nest.is_eager)
            && op.walk(ir).count() <= MOST_OPS;
        let Some(range) = fits.then(|| Range::of(ir, op)).flatten() else { continue };
        let (mut peeled, mut found) = ([0, 0], Vec::new());
        for test in op.walk(ir) {
            let Some((needed, known)) = range.decide(ir, test, &found) else { continue };
            peeled = [0, 1].map(|end| needed[end].max(peeled[end]));
            found.push((test, known));
        }
        if found.is_empty() {
            continue;
        }
        let ([front, back], count) = (peeled, found.len());
        nest.changed(ir, op, format_args!("peeled by {front} and {back} trips, which decides tests: {count}"));
        peel(rewriter, nest, op, range.lower, peeled);
        for (test, known) in found {
            let value = match known {
                Known::Operand(at) => test.operand(rewriter, at),
                Known::Truth(truth) => {
                    let truth = ConstantOp::bool(rewriter, truth);
                    rewriter.before(op).value(truth)
                }
            };
            rewriter.replace(test, [value]);
        }
        simplify(rewriter, op);
    }
}

fn peel(rewriter: &mut Rewriter<'_>, nest: &mut Nest, op: ForOp, lower: i64, [front, back]: Peeled) {
    let (upper, start) = (op.upper_bound(rewriter), rewriter.before(op).index(lower + front));
    if front > 0 {
        let end = rewriter.binary::<MinSIOp>(upper, start);
        nest.mark_short(split_off_front(rewriter, op, end, start));
    }
    if back > 0 {
        // The maximum comes first, so that nothing overflows.
        let least = rewriter.before(op).index(lower + front + back);
        let end = rewriter.binary::<MaxSIOp>(upper, least);
        let end = rewriter.add(end, -back);
        nest.mark_short(split_off_back(rewriter, op, end));
    }
}

/// Folds what now has a constant condition, so that the loop may be flat.
fn simplify(rewriter: &mut Rewriter<'_>, op: ForOp) {
    for inner in op.walk(rewriter).collect::<Vec<_>>() {
        if !inner.is_live(rewriter) {
            continue;
        }
        let ir: &Ir = rewriter;
        let Some(choice) = inner.cast::<IfOp>(ir) else {
            if is_any!(inner, ir, SelectOp, AndIOp, OrIOp, XOrIOp) {
                rewriter.fold(inner);
            }
            continue;
        };
        let Some(condition) = constant(ir, choice.condition(ir)) else { continue };
        match if condition != 0 { Some(choice.then_block(ir)) } else { choice.else_block(ir) } {
            Some(block) => _ = replace_by_block(inner, block, &[], rewriter.before(inner)),
            None => rewriter.erase(inner),
        }
    }
}

/// The bounds of a loop, of which the lower is a number that is not negative.
struct Range {
    counter: Value,
    lower: i64,
    upper: Linear,
}

impl Range {
    fn of(ir: &Ir, op: ForOp) -> Option<Self> {
        let lower = constant(ir, op.lower_bound(ir)).filter(|lower| (0..LARGEST_NUMBER as i64).contains(lower))?;
        Some(Self { counter: op.counter(ir), lower, upper: Linear::of(ir, op.upper_bound(ir)) })
    }

    /// The fewest trips to peel for the op's result to be known in the rest, and that result. It may follow from
    /// those that are already `decided`, as in a maximum of a minimum.
    fn decide(&self, ir: &Ir, op: Op, decided: &[(Op, Known)]) -> Option<(Peeled, Known)> {
        use CmpIPredicate::{Sge, Sle};
        (is_any!(op, ir, CmpIOp, MinSIOp, MaxSIOp) && Index::accepts(op.operand(ir, 0).ty(ir), ir)).then_some(())?;
        let resolve = |sum: Linear, (earlier, known): &(Op, Known)| match *known {
            Known::Operand(at) => sum.substituted(earlier.result_at(ir, 0), &Linear::of(ir, earlier.operand(ir, at))),
            Known::Truth(_) => sum,
        };
        let resolved = |at: usize| decided.iter().rev().fold(Linear::of(ir, op.operand(ir, at)), resolve);
        let [left, right] = [0, 1].map(|at| self.form(&resolved(at)));
        let sides = [left?, right?];
        sides.iter().any(|side| side[0] != 0).then_some(())?;
        let mut choices: Vec<Peeled> =
            (0..=MOST_PEELED).flat_map(|front| (0..=MOST_PEELED).map(move |back| [front, back])).collect();
        choices.sort_by_key(|[front, back]| front + back);
        choices.into_iter().find_map(|peeled| {
            let holds = |predicate| self.always_holds(predicate, sides, peeled);
            let known = match op.cast::<CmpIOp>(ir).map(|test| test.predicate(ir)) {
                Some(predicate) if holds(predicate) => Known::Truth(true),
                Some(predicate) => holds(predicate.inverse()).then_some(Known::Truth(false))?,
                None => {
                    let wins = if op.is::<MinSIOp>(ir) { [Sle, Sge] } else { [Sge, Sle] };
                    Known::Operand(wins.into_iter().position(holds)?)
                }
            };
            Some((peeled, known))
        })
    }

    /// The factor of the counter, that of the upper bound, and the constant that make up a sum.
    fn form(&self, sum: &Linear) -> Option<[i64; 3]> {
        let of_counter = sum.factor(self.counter);
        let rest = sum.substituted(self.counter, &Linear::number(0));
        let (of_upper, number) =
            [0, 1, -1].into_iter().find_map(|by| Some((by, rest.plus(&self.upper, -by).as_number()?)))?;
        Some([of_counter, of_upper, number]).filter(|all| all.iter().all(|each| each.unsigned_abs() < LARGEST_NUMBER))
    }

    /// The pairs of a counter and an upper bound that the remaining trips can have form a triangle. Both sides are linear
    /// in those, so it is enough that the comparison holds, with no overflow, at the corners.
    fn always_holds(&self, predicate: CmpIPredicate, sides: [[i64; 3]; 2], [front, back]: Peeled) -> bool {
        use CmpIPredicate::*;
        let (first, gap) = (i128::from(self.lower + front), i128::from(back) + 1);
        let greatest = i128::from(self.upper.as_number().unwrap_or(i64::MAX));
        let least = if self.upper.as_number().is_some() { greatest } else { first + gap };
        let corners = [[first, least], [first, greatest], [greatest - gap, greatest]];
        let values = corners.map(|[counter, upper]| {
            sides.map(|side| i128::from(side[0]) * counter + i128::from(side[1]) * upper + i128::from(side[2]))
        });
        let floor = if matches!(predicate, Ult | Ule | Ugt | Uge) { 0 } else { i64::MIN.into() };
        let all = |holds: fn(&i128, &i128) -> bool| values.iter().all(|[left, right]| holds(left, right));
        first + gap <= greatest
            && values.as_flattened().iter().all(|value| (floor..=i64::MAX.into()).contains(value))
            && match predicate {
                Eq => all(i128::eq),
                Ne => all(i128::lt) || all(i128::gt),
                Slt | Ult => all(i128::lt),
                Sle | Ule => all(i128::le),
                Sgt | Ugt => all(i128::gt),
                Sge | Uge => all(i128::ge),
                _ => false,
            }
    }
}
