//! Unrolls the first loop of a band of three or more, and merges the copies in the last.
//!
//! In a product, each element that is loaded then serves several rows of the result.

use stratir::Mapping;
use stratir::prelude::*;
use stratir_dialect_std::scf::ForOp;

use crate::analysis::{Access, Body, Dependences, Distance, Stride};
use crate::band::{band_from, spans_rectangle};
use crate::counted::{bounds, counts_by_one, is_flat, most_trips, statements};
use crate::emit::Emit;
use crate::jam;
use crate::nest::Nest;

const ROWS: usize = 2;
/// The most ops in the last loop.
const MOST_OPS: usize = 10;
const FEWEST_TRIPS: u64 = 16;

pub(crate) fn jam_rows(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    let copies = if nest.is_eager { jam::asked_copies(nest) } else { ROWS };
    for first in nest.loops(rewriter).into_iter().rev() {
        let ir: &Ir = rewriter;
        if !first.is_live(ir)
            || nest.jammed.contains(&Op::from(first))
            || is_flat(ir, first)
            || !counts_by_one(ir, first)
        {
            continue;
        }
        let body = Body::of(ir, first);
        let band = band_from(ir, first, &body);
        let fits = band.len() > 2
            && is_flat(ir, band[band.len() - 1])
            && band[1..].iter().all(|&inner| spans_rectangle(ir, first, inner));
        if !fits || !(if nest.is_eager { jam::is_affordable(ir, first, copies) } else { pays(ir, &band, &body) }) {
            continue;
        }
        if !keeps_dependences(ir, &band, &body, copies) {
            nest.remark(ir, first, format_args!("not jammed: that might reverse a dependence"));
            continue;
        }
        nest.changed(ir, first, format_args!("unrolled {copies} times, and jammed"));
        let new = jam_band(rewriter, &band, copies);
        nest.mark_auxiliary(new);
        for op in [Some(first).filter(|op| op.is_live(rewriter)), nest.is_eager.then_some(new)].into_iter().flatten() {
            nest.jammed.extend(op.walk(rewriter));
        }
    }
}

/// Whether it is a product whose last loop updates a row of the result from a row of a matrix.
fn pays(ir: &Ir, band: &[ForOp], body: &Body) -> bool {
    use Stride::{One, Other, Zero};
    let &[rows, terms, columns] = band else { return false };
    let strides = |access: &Access| [rows, terms, columns].map(|op| body.stride(ir, access, op.counter(ir)));
    let is_known = |access: &Access| match strides(access) {
        [Other, Zero, One] => true,
        [Zero, Other, One] | [_, _, Zero] => !access.is_store(),
        _ => false,
    };
    band.iter().all(|&op| most_trips(ir, op).is_none_or(|trips| trips >= FEWEST_TRIPS))
        && statements(ir, columns.body(ir)).len() <= MOST_OPS
        && body.accesses.iter().all(is_known)
        && body.accesses.iter().filter(|access| access.is_store()).count() == 1
        && body.accesses.iter().any(|access| strides(access) == [Zero, Other, One])
}

/// A later copy overtakes the accesses of an earlier one that are in a later trip of any inner loop.
fn keeps_dependences(ir: &Ir, band: &[ForOp], body: &Body, copies: usize) -> bool {
    let (dependences, in_group) = (Dependences::new(ir, band[0], body), Distance::within(band[0].counter(ir), copies));
    band[1..].iter().all(|inner| {
        let distances = [in_group, Distance::earlier(inner.counter(ir))];
        !body.competing_pairs().any(|[first, second]| dependences.may_meet(first.1, second.1, &distances))
    })
}

/// Gives the loop over whole groups of trips. The band is left with the rest.
fn jam_band(rewriter: &mut Rewriter<'_>, band: &[ForOp], copies: usize) -> ForOp {
    jam::take_groups(rewriter, band[0], copies, |rewriter, counter| {
        let mut mappings = vec![Mapping::new(); copies];
        for (copy, mapping) in mappings.iter_mut().enumerate() {
            mapping.map_value(band[0].counter(rewriter), rewriter.add(counter, copy as i64));
        }
        copy_bodies(rewriter, band, &mut mappings);
    })
}

/// Copies the statements of the first loop for each mapping, around one copy of the next loop.
fn copy_bodies(rewriter: &mut Rewriter<'_>, band: &[ForOp], mappings: &mut [Mapping]) {
    let mut ops = statements(rewriter, band[0].body(rewriter));
    ops.truncate(ops.len() - usize::from(band.len() > 1));
    for mapping in mappings.iter_mut() {
        for &op in &ops {
            rewriter.clone_op(op, mapping);
        }
    }
    let Some(&inner) = band.get(1) else { return };
    let location = rewriter.location();
    rewriter.set_location(inner.location(rewriter));
    ForOp::create(rewriter, bounds(rewriter, inner), &[], |rewriter, counter, _| {
        for mapping in mappings.iter_mut() {
            mapping.map_value(inner.counter(rewriter), counter);
        }
        copy_bodies(rewriter, &band[1..], mappings);
        []
    });
    rewriter.set_location(location);
}
