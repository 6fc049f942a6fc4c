//! Replaces a loop of a few trips by those trips, or does several in each.

use stratir::Mapping;
use stratir::prelude::*;
use stratir_dialect_std::scf::ForOp;
use stratir_dialect_std::support::refuse_allocations;

use crate::counted::{constant, constant_step, copy_trip, end_of_groups, erase_if_empty, is_flat, loops_in};
use crate::counted::{resume_at, trip_count};
use crate::emit::Emit;
use crate::nest::Nest;

const MOST_TRIPS: u64 = 8;
/// The most ops that a loop may become: unasked, and at all.
const MOST_OPS: u64 = 96;
pub(crate) const MOST_ASKED_OPS: u64 = 1 << 14;
const DEFAULT_FACTOR: i16 = 4;

fn size(ir: &Ir, op: ForOp) -> u64 {
    op.region(ir).walk(ir).count() as u64 - 1
}

/// Fully unrolls the small loops.
pub(crate) fn unroll(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    for op in nest.loops(rewriter) {
        let ir: &Ir = rewriter;
        let is_small = |trips: u64| trips <= MOST_TRIPS && trips * size(ir, op) <= MOST_OPS;
        if is_flat(ir, op) && trip_count(ir, op).is_some_and(is_small) {
            unroll_fully(rewriter, nest, op);
        }
    }
}

/// Unrolls the innermost loops by a factor, or each loop that has few enough trips.
pub(crate) fn unroll_as_asked(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    let threshold = nest.settings.unroll_full_threshold.map(u64::from);
    let factor = u64::try_from(nest.settings.unroll_factor.unwrap_or(DEFAULT_FACTOR)).ok();
    let mut loops = nest.loops(rewriter);
    loops.retain(|op| threshold.is_some() || loops_in(rewriter, op.body(rewriter)).is_empty());
    for op in loops {
        let trips = trip_count(rewriter, op);
        let copies = match threshold {
            Some(threshold) => trips.filter(|&trips| trips <= threshold),
            None => factor.or(trips),
        };
        let Some(copies) = copies else { continue };
        if copies.saturating_mul(size(rewriter, op).max(1)) > MOST_ASKED_OPS {
            nest.remark(rewriter, op, format_args!("not unrolled: it would have too many ops"));
        } else if refuse_allocations(op.body(rewriter), rewriter).is_err() {
            nest.remark(rewriter, op, format_args!("not unrolled: each trip allocates on the stack"));
        } else if trips == Some(copies) {
            unroll_fully(rewriter, nest, op);
        } else if copies > 1 && trips.is_none_or(|trips| trips > copies) {
            unroll_by(rewriter, nest, op, copies as i64);
        }
    }
}

/// Copies some trips, starting with the counter at `first`, and gives what the last yields.
fn copy_trips(
    rewriter: &mut Rewriter<'_>,
    op: ForOp,
    first: Value,
    [trips, step]: [i64; 2],
    inits: &[Value],
) -> Vec<Value> {
    let mut carried = inits.to_vec();
    for trip in 0..trips {
        let counter = rewriter.add(first, step.wrapping_mul(trip));
        carried = copy_trip(rewriter, op, &mut Mapping::new(), counter, &carried);
    }
    carried
}

fn unroll_fully(rewriter: &mut Rewriter<'_>, nest: &mut Nest, op: ForOp) {
    let ir: &Ir = rewriter;
    let step = constant(ir, op.step(ir)).filter(|&step| step > 0);
    let Some((trips, step)) = trip_count(ir, op).zip(step) else { return };
    let (lower, inits) = (op.lower_bound(ir), op.inits(ir).to_vec());
    nest.changed(ir, op, format_args!("unrolled fully"));
    let results = copy_trips(rewriter.before(op), op, lower, [trips as i64, step], &inits);
    rewriter.replace(op, results);
}

fn unroll_by(rewriter: &mut Rewriter<'_>, nest: &mut Nest, op: ForOp, copies: i64) {
    let Some(step) = constant_step(rewriter, op) else {
        return nest.remark(
            rewriter,
            op,
            format_args!("not unrolled: its counter is no signed index with a known step"),
        );
    };
    nest.changed(rewriter, op, format_args!("unrolled {copies} times"));
    let end = end_of_groups(rewriter.before(op), op, (copies * step) as u64);
    let (range, inits) = ([op.lower_bound(rewriter), end, rewriter.index(copies * step)], op.inits(rewriter).to_vec());
    let new = ForOp::create(rewriter, range, &inits, |rewriter, counter, carried| {
        copy_trips(rewriter, op, counter, [copies, step], carried)
    });
    new.set_independent(rewriter, op.is_independent(rewriter));
    resume_at(rewriter, op, end, &new.results(rewriter).to_vec());
    erase_if_empty(rewriter, op);
}
