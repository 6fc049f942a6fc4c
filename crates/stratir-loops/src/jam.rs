//! Unrolls a loop, and merges the copies of the loop inside it.

use stratir::Mapping;
use stratir::prelude::*;
use stratir_dialect_std::arith::{MaxSIOp, MinSIOp};
use stratir_dialect_std::scf::ForOp;

use crate::analysis::{Access, Body, Dependences, Distance, Linear, Stride};
use crate::counted::{bounds, copy_trip, counts_by_one, end_of_groups, erase_if_empty, is_flat, resume_at};
use crate::counted::{statements, trip_count};
use crate::emit::Emit;
use crate::nest::Nest;
use crate::unroll::MOST_ASKED_OPS;

const DEFAULT_COPIES: u8 = 4;
/// The most ops in the two bodies together.
const MOST_OPS: usize = 40;
/// More moving loads in a trip would not leave the copies enough registers.
const MOST_LOADS: usize = 4;

/// A loop whose body is some statements, a flat loop, and some more statements.
struct Pair {
    outer: ForOp,
    before: Vec<Op>,
    inner: ForOp,
    after: Vec<Op>,
    /// The inner loop runs up to the outer counter. The copies then share the trips of the first, and each does the rest
    /// of its own afterwards.
    is_triangular: bool,
    copies: usize,
}

pub(crate) fn unroll_and_jam(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    let copies = asked_copies(nest);
    for outer in nest.loops(rewriter) {
        let pair = Pair::of(rewriter, outer, copies);
        let Some(pair) = pair.filter(|_| !nest.jammed.contains(&Op::from(outer))) else { continue };
        let body = Body::of(rewriter, outer);
        if !is_affordable(rewriter, outer, copies) || !(nest.is_eager || pair.pays(rewriter, &body)) {
            continue;
        }
        if pair.keeps_dependences(rewriter, &body) {
            nest.changed(rewriter, outer, format_args!("unrolled {copies} times, and jammed"));
            pair.jam(rewriter, nest);
        } else {
            nest.remark(rewriter, outer, format_args!("not jammed: that might reverse a dependence"));
        }
    }
}

pub(crate) fn asked_copies(nest: &Nest) -> usize {
    nest.settings.unroll_jam_factor.unwrap_or(DEFAULT_COPIES).into()
}

/// Whether the loop has trips for so many copies, and they would not be too large.
pub(crate) fn is_affordable(ir: &Ir, op: ForOp, copies: usize) -> bool {
    copies > 1
        && trip_count(ir, op).is_none_or(|trips| trips >= copies as u64)
        && (op.walk(ir).count() * copies) as u64 <= MOST_ASKED_OPS
}

/// Puts a loop over whole groups of `copies` trips before `op`, which is left with the rest. `emit` fills its body, given
/// the first counter of a group. Gives the new loop.
pub(crate) fn take_groups(
    rewriter: &mut Rewriter<'_>,
    op: ForOp,
    copies: usize,
    emit: impl FnOnce(&mut Rewriter<'_>, Value),
) -> ForOp {
    let end = end_of_groups(rewriter.before(op), op, copies as u64);
    let mut upper = end;
    if trip_count(rewriter, op).is_none() {
        // This ends the same trips, and tells the dependence analysis that the last copy is within the old bound too.
        let limit = rewriter.add(op.upper_bound(rewriter), 1 - copies as i64);
        upper = rewriter.binary::<MinSIOp>(end, limit);
    }
    let range = [op.lower_bound(rewriter), upper, rewriter.index(copies as i64)];
    let new = ForOp::create(rewriter, range, &[], |rewriter, counter, _| {
        emit(rewriter, counter);
        []
    });
    new.set_independent(rewriter, op.is_independent(rewriter));
    resume_at(rewriter, op, end, &[]);
    erase_if_empty(rewriter, op);
    new
}

impl Pair {
    fn of(ir: &Ir, outer: ForOp, copies: usize) -> Option<Self> {
        let ops = statements(ir, outer.body(ir));
        let at = ops.iter().position(|op| op.region_count(ir) > 0)?;
        let (inner, after) = (ops[at].cast::<ForOp>(ir)?, ops[at + 1..].to_vec());
        let [lower, upper, step] = bounds(ir, inner).map(|bound| bound.block(ir) == Some(outer.body(ir)));
        // Nothing but 0 and 1 can be added to every counter without overflow.
        let past_counter = Linear::of(ir, inner.upper_bound(ir)).plus(&Linear::unknown(outer.counter(ir)), -1);
        let is_triangular = matches!(past_counter.as_number(), Some(0 | 1));
        let fits = counts_by_one(ir, outer)
            && counts_by_one(ir, inner)
            && outer.inits(ir).is_empty()
            && is_flat(ir, inner)
            && after.iter().all(|op| op.region_count(ir) == 0)
            && !(lower || step)
            && (!upper || is_triangular);
        fits.then(|| Self { outer, before: ops[..at].to_vec(), inner, after, is_triangular, copies })
    }

    fn pays(&self, ir: &Ir, body: &Body) -> bool {
        let inside = || body.accesses.iter().filter(|access| !access.is_direct());
        let stores = || inside().filter(|access| access.is_store());
        let stride = |access, op: ForOp| body.stride(ir, access, op.counter(ir));
        if self.before.len() + self.after.len() + self.inner.body(ir).ops(ir).count() >= MOST_OPS
            || inside().filter(|&each| !each.is_store() && stride(each, self.inner) != Stride::Zero).count()
                > MOST_LOADS
        {
            return false;
        }
        if self.is_triangular {
            // The copies of a reduction do not wait for each other. In a rectangle, vectors do that better.
            return !self.inner.inits(ir).is_empty() || stores().any(|store| stride(store, self.inner) == Stride::Zero);
        }
        // Each trip updates the same row, which the copies then load and store once between them.
        let dependences = Dependences::new(ir, self.outer, body);
        let disturbs = |other: &Access, store: &Access| {
            other.memref == store.memref && !other.has_place_of(store) && dependences.may_meet(store, other, &[])
        };
        let updates_row = |store| {
            [stride(store, self.outer), stride(store, self.inner)] == [Stride::Zero, Stride::One]
                && !inside().any(|other| disturbs(other, store))
        };
        let is_reduction = |store| stride(store, self.inner) == Stride::Zero;
        stores().any(updates_row) && stores().all(|store| updates_row(store) || is_reduction(store))
    }

    fn keeps_dependences(&self, ir: &Ir, body: &Body) -> bool {
        let part = |access: &Access| match access.is_direct() {
            true if self.before.contains(&access.op) => Part::Before,
            true => Part::After,
            false => Part::Inner,
        };
        let dependences = Dependences::new(ir, self.outer, body).confining(self.inner.counter(ir));
        let distances =
            [Distance::within(self.outer.counter(ir), self.copies), Distance::earlier(self.inner.counter(ir))];
        // The second access is that of a later copy. It must not meet the first wherever it now overtakes that.
        !body.competing_pairs().any(|[(_, first), (_, second)]| match (part(first), part(second)) {
            (Part::Inner, Part::Inner) => dependences.may_meet(first, second, &distances),
            (overtaken, overtaking) => overtaking < overtaken && dependences.may_meet(first, second, &distances[..1]),
        })
    }

    fn jam(&self, rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
        let emit = |rewriter: &mut Rewriter<'_>, counter| self.emit_trips(rewriter, counter, nest);
        let new = take_groups(rewriter, self.outer, self.copies, emit);
        nest.mark_auxiliary(new);
    }

    fn emit_trips(&self, rewriter: &mut Rewriter<'_>, counter: Value, nest: &mut Nest) {
        let (mut mappings, mut inits) = (vec![Mapping::new(); self.copies], Vec::new());
        for (copy, mapping) in mappings.iter_mut().enumerate() {
            mapping.map_value(self.outer.counter(rewriter), rewriter.add(counter, copy as i64));
            for &op in &self.before {
                rewriter.clone_op(op, mapping);
            }
            inits.extend(self.inner.inits(rewriter).map(|init| mapping.value(init)));
        }
        let count = inits.len() / self.copies;
        let range = bounds(rewriter, self.inner).map(|bound| mappings[0].value(bound));
        let location = rewriter.location();
        rewriter.set_location(self.inner.location(rewriter));
        let joint = ForOp::create(rewriter, range, &inits, |rewriter, counter, carried| {
            let mut yielded = Vec::new();
            for (copy, mapping) in mappings.iter().enumerate() {
                let own = &carried[copy * count..][..count];
                yielded.extend(copy_trip(rewriter, self.inner, &mut mapping.clone(), counter, own));
            }
            yielded
        });
        rewriter.set_location(location);
        for (copy, mapping) in mappings.iter_mut().enumerate() {
            let mut results = joint.results(rewriter).slice(copy * count..(copy + 1) * count).to_vec();
            if self.is_triangular && copy > 0 {
                let start = rewriter.binary::<MaxSIOp>(range[0], range[1]);
                let rest = rewriter.clone_op(self.inner, mapping);
                resume_at(rewriter, rest, start, &results);
                nest.mark_short(rest);
                results = rest.results(rewriter).to_vec();
            }
            for (old, new) in self.inner.results(rewriter).zip(results) {
                mapping.map_value(old, new);
            }
            for &op in &self.after {
                rewriter.clone_op(op, mapping);
            }
        }
    }
}

/// Where in the outer body something is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Before,
    Inner,
    After,
}
