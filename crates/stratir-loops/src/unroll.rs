//! Replaces a loop of a few trips by those trips.

use stratir::Mapping;
use stratir::prelude::*;

use crate::counted::{constant, copy_trip, is_flat, trip_count};
use crate::emit::Emit;
use crate::nest::Nest;

const MOST_TRIPS: u64 = 8;
/// The most ops that a loop may become.
const MOST_OPS: u64 = 96;

pub(crate) fn unroll(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    for op in nest.loops(rewriter) {
        let ir: &Ir = rewriter;
        let size = op.body(ir).ops(ir).count() as u64 - 1;
        let trips = trip_count(ir, op).filter(|&trips| trips <= MOST_TRIPS && trips * size <= MOST_OPS);
        let step = constant(ir, op.step(ir)).filter(|&step| step > 0 && is_flat(ir, op));
        let Some((trips, step)) = trips.zip(step) else { continue };
        let (lower, mut carried) = (op.lower_bound(ir), op.inits(ir).to_vec());
        nest.changed(ir, op, format_args!("unrolled fully"));
        rewriter.before(op);
        for trip in 0..trips as i64 {
            let counter = rewriter.add(lower, step.wrapping_mul(trip));
            carried = copy_trip(rewriter, op, &mut Mapping::new(), counter, &carried);
        }
        rewriter.replace(op, carried);
    }
}
