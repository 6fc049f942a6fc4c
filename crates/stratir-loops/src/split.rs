//! Takes out of a loop the one trip that writes an element which all trips read.

use stratir::Mapping;
use stratir::prelude::*;
use stratir_dialect_std::arith::{MaxSIOp, MinSIOp};
use stratir_dialect_std::scf::ForOp;

use crate::analysis::{Access, Body, Dependences, Distance, Linear, Stride};
use crate::counted::{UPPER_BOUND, bounds, counts_by_one, is_flat, resume_at, trip_count};
use crate::emit::Emit;
use crate::nest::Nest;

const FEWEST_TRIPS: u64 = 16;
const MOST_OPS: usize = 40;
/// With a larger offset, the trip's number might overflow.
const LARGEST_OFFSET: u64 = 1 << 32;

pub(crate) fn split(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    for op in nest.loops(rewriter) {
        let Some((index, offset)) = writing_trip(rewriter, op) else { continue };
        nest.changed(rewriter, op, format_args!("split around the trip that writes what all trips read"));
        // The index is within bounds if the loop runs at all. If it does not, each of the three is empty too.
        let [lower, upper, _] = bounds(rewriter, op);
        let trip = rewriter.before(op).add(index, -offset);
        let next = rewriter.add(trip, 1);
        let mut inits = op.inits(rewriter).to_vec();
        for (start, end) in [(None, trip), (Some(trip), next)] {
            let from = start.map_or(lower, |start| rewriter.binary::<MaxSIOp>(lower, start));
            let to = rewriter.binary::<MinSIOp>(upper, end);
            let part = rewriter.clone_op(op, &mut Mapping::new());
            resume_at(rewriter, part, from, &inits);
            rewriter.set_operand(part, UPPER_BOUND, to);
            inits = part.results(rewriter).to_vec();
            if start.is_some() {
                nest.mark_short(part);
            }
        }
        let from = rewriter.binary::<MaxSIOp>(lower, next);
        resume_at(rewriter, op, from, &inits);
    }
}

/// The trip that all dependences between trips have at their writing end, as an index minus an offset.
fn writing_trip(ir: &Ir, op: ForOp) -> Option<(Value, i64)> {
    let fits = counts_by_one(ir, op)
        && is_flat(ir, op)
        && op.body(ir).ops(ir).count() <= MOST_OPS
        && trip_count(ir, op).is_none_or(|trips| trips >= FEWEST_TRIPS);
    let (body, counter) = (fits.then(|| Body::of(ir, op))?, op.counter(ir));
    let meeting = |load: &Access, store: &Access| {
        let strides = [load, store].map(|access| body.stride(ir, access, counter));
        (!load.is_store() && strides == [Stride::Zero, Stride::One]).then_some(())?;
        let offset = store.subscripts.last()?.plus(&Linear::unknown(counter), -1).as_number()?;
        let index = load.op.operands(ir).next_back()?;
        (!body.defines(index) && offset.unsigned_abs() < LARGEST_OFFSET).then_some((index, offset))
    };
    let (dependences, mut found) = (Dependences::new(ir, op, &body), None);
    for [(_, first), (_, second)] in body.competing_pairs() {
        if dependences.may_meet(first, second, &[Distance::later(counter)]) {
            let trip = meeting(first, second).or_else(|| meeting(second, first))?;
            (*found.get_or_insert(trip) == trip).then_some(())?;
        }
    }
    found
}
