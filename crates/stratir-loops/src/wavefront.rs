//! Runs several rows of a recurrence side by side, so that the processor need not wait for each element in turn.
//!
//! Where a row needs the next element of the row above, it stays one trip behind that row.

use stratir::Mapping;
use stratir::prelude::*;
use stratir_dialect_std::arith::{MaxSIOp, MinSIOp};
use stratir_dialect_std::scf::ForOp;

use crate::analysis::{Body, Dependences, Distance, Stride};
use crate::band::{next_in_band, spans_rectangle};
use crate::counted::{LOWER_BOUND, UPPER_BOUND, constant, copy_trip, counts_by_one, is_flat, most_trips, statements};
use crate::emit::Emit;
use crate::jam::take_groups;
use crate::nest::Nest;
use crate::parallel::has_dependent_trips;
use crate::recurrences;

const ROWS: i64 = 4;
const MOST_OPS: usize = 32;
const FEWEST_TRIPS: u64 = 16;
/// A larger lower bound might overflow.
const LARGEST_START: u64 = 1 << 32;

pub(crate) fn jam_wavefronts(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    for outer in nest.loops(rewriter) {
        let ir: &Ir = rewriter;
        if is_flat(ir, outer) || !counts_by_one(ir, outer) {
            continue;
        }
        let body = Body::of(ir, outer);
        let fits = |&inner: &ForOp| counts_by_one(ir, inner) && is_flat(ir, inner) && spans_rectangle(ir, outer, inner);
        let Some(inner) = next_in_band(ir, outer, &body).filter(fits) else { continue };
        let start = constant(ir, inner.lower_bound(ir)).filter(|start| start.unsigned_abs() < LARGEST_START);
        let Some(start) = start.filter(|_| nest.is_eager || pays(ir, &body, outer, inner)) else { continue };
        let Some(lag) = (0..=1).find(|&lag| keeps_dependences(ir, &body, outer, inner, lag)) else {
            nest.remark(ir, outer, format_args!("no wavefront: a row may need more of the one above it"));
            continue;
        };
        nest.changed(ir, outer, format_args!("{ROWS} rows run as a wavefront, with a lag of {lag}"));
        let wavefront = Wavefront { outer, inner, start, lag };
        let new = take_groups(rewriter, outer, ROWS as usize, |rewriter, first| wavefront.emit(rewriter, nest, first));
        nest.mark_auxiliary(new);
        nest.jammed.extend(outer.is_live(rewriter).then_some(Op::from(outer)));
    }
}

/// If the rows were independent, vectors would do better. If they were all one row, they would wait for each other.
fn pays(ir: &Ir, body: &Body, outer: ForOp, inner: ForOp) -> bool {
    [outer, inner].iter().all(|&op| most_trips(ir, op).is_none_or(|trips| trips >= FEWEST_TRIPS))
        && statements(ir, inner.body(ir)).len() <= MOST_OPS
        && !recurrences::find(ir, inner).is_empty()
        && body.accesses.iter().all(|each| !each.is_store() || body.stride(ir, each, outer.counter(ir)) != Stride::Zero)
        && has_dependent_trips(ir, outer)
}

/// A later row overtakes the trips of an earlier one that are further ahead than it lags.
fn keeps_dependences(ir: &Ir, body: &Body, outer: ForOp, inner: ForOp, lag: i64) -> bool {
    let dependences = Dependences::new(ir, outer, body);
    (1..ROWS).all(|rows| {
        let distances =
            [Distance::exactly(outer.counter(ir), rows), Distance::at_most(inner.counter(ir), -rows * lag - 1)];
        !body.competing_pairs().any(|[first, second]| dependences.may_meet(first.1, second.1, &distances))
    })
}

struct Wavefront {
    outer: ForOp,
    inner: ForOp,
    /// The lower bound of the inner loop.
    start: i64,
    /// How many trips each row stays behind the one above it.
    lag: i64,
}

impl Wavefront {
    /// Each row first gets its lead alone. Then all run together, and then each does what it has left.
    fn emit(&self, rewriter: &mut Rewriter<'_>, nest: &mut Nest, first_row: Value) {
        let (upper, joint_start) = (self.inner.upper_bound(rewriter), self.start + (ROWS - 1) * self.lag);
        let mut leading_up = statements(rewriter, self.outer.body(rewriter));
        leading_up.pop();
        let mut rows: Vec<_> = (0..ROWS).map(|row| (row, row * self.lag, Mapping::new())).collect();
        for (row, behind, mapping) in &mut rows {
            mapping.map_value(self.outer.counter(rewriter), rewriter.add(first_row, *row));
            for &op in &leading_up {
                rewriter.clone_op(op, mapping);
            }
            if joint_start - *behind > self.start {
                let lead = rewriter.index(joint_start - *behind);
                let end = rewriter.binary::<MinSIOp>(upper, lead);
                self.emit_alone(rewriter, nest, mapping, UPPER_BOUND, end);
            }
        }
        let range = [rewriter.index(joint_start), upper, self.inner.step(rewriter)];
        rewriter.set_location(self.inner.location(rewriter));
        ForOp::create(rewriter, range, &[], |rewriter, counter, _| {
            for (_, behind, mapping) in &rows {
                let own = rewriter.add(counter, -behind);
                copy_trip(rewriter, self.inner, &mut mapping.clone(), own, &[]);
            }
            []
        });
        for (_, behind, mapping) in rows.iter().filter(|row| row.1 > 0) {
            let joint_end = rewriter.binary::<MaxSIOp>(upper, range[0]);
            let start = rewriter.add(joint_end, -behind);
            self.emit_alone(rewriter, nest, mapping, LOWER_BOUND, start);
        }
    }

    /// Copies the inner loop for one row, with another bound on one side.
    fn emit_alone(&self, rewriter: &mut Rewriter<'_>, nest: &mut Nest, mapping: &Mapping, side: usize, bound: Value) {
        let copy = rewriter.clone_op(self.inner, &mut mapping.clone());
        rewriter.set_operand(copy, side, bound);
        nest.mark_short(copy);
    }
}
