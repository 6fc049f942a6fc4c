//! Gives parts of a loop's body loops of their own, where they can then be interchanged, tiled or vectorised.

use hashbrown::HashMap;
use stratir::Mapping;
use stratir::prelude::*;
use stratir_dialect_std::scf::ForOp;

use crate::analysis::{Access, Body, Dependences, Distance, Stride};
use crate::band::{are_permutable, band_from, may_be_in_band, spans_rectangle};
use crate::counted::{counts_by_one, is_arithmetic, is_flat, most_trips, statements};
use crate::nest::Nest;
use crate::{interchange, tile};

/// Less than this many ops run for free while a recurrence waits for its values.
const FEWEST_VECTOR_OPS: usize = 10;
const FEWEST_TRIPS: u64 = 16;
/// So many rows are still in the cache when the second of two loops comes back to them.
const STRIP: u64 = 16;

pub(crate) fn distribute(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    for op in nest.loops(rewriter) {
        let ir: &Ir = rewriter;
        let Some(parts) = Statements::of(ir, op) else { continue };
        let wishes = if is_flat(ir, op) { parts.cuts_for_vectors(ir) } else { parts.cuts_for_bands(ir) };
        let (granted, refused): (Vec<_>, Vec<_>) =
            wishes.into_iter().partition(|cuts| cuts.iter().all(|&at| parts.can_cut(ir, at)));
        let mut cuts = granted.concat();
        cuts.dedup();
        if !cuts.is_empty() {
            nest.changed(ir, op, format_args!("distributed over {} loops", cuts.len() + 1));
            parts.cut(rewriter, &cuts);
        } else if let Some(cut) = parts.cut_after_totals(ir).filter(|&at| parts.can_cut(ir, at)) {
            if most_trips(ir, op).is_none_or(|trips| trips > 2 * STRIP) {
                tile::cut(rewriter, nest, &[(op, STRIP)]);
            }
            nest.changed(rewriter, op, format_args!("distributed over 2 loops"));
            parts.cut(rewriter, &[cut]);
        } else if !refused.is_empty() {
            nest.remark(ir, op, format_args!("not distributed: one part needs what a later one has done"));
        }
    }
}

/// Whether a statement is a store, or may hold one.
fn writes(ir: &Ir, op: Op) -> bool {
    op.region_count(ir) > 0 || op.results(ir).is_empty()
}

/// The body of a loop. A *cut* is the position of the statement with which a new loop starts.
struct Statements {
    op: ForOp,
    body: Body,
    ops: Vec<Op>,
    positions: HashMap<Op, usize>,
    /// For each, whether any part that needs its results may just run it again. The others are the loop's *work*.
    is_repeatable: Vec<bool>,
}

impl Statements {
    fn of(ir: &Ir, op: ForOp) -> Option<Self> {
        let ops = statements(ir, op.body(ir));
        let writers = ops.iter().filter(|&&each| writes(ir, each));
        (counts_by_one(ir, op) && op.inits(ir).is_empty() && writers.count() > 1).then_some(())?;
        let (body, positions): (_, HashMap<_, _>) = (Body::of(ir, op), ops.iter().copied().zip(0..).collect());
        let mut is_repeatable: Vec<bool> = Vec::new();
        for &each in &ops {
            let mut sources = each.operands(ir).filter_map(|operand| positions.get(&operand.defining_op(ir)?));
            let has_repeatable_operands = sources.all(|&at| is_repeatable[at]);
            is_repeatable.push(has_repeatable_operands && (is_arithmetic(ir, each) || body.is_steady_load(each)));
        }
        Some(Self { op, body, ops, positions, is_repeatable })
    }

    /// The cuts that leave a statement no other work beside it than the loads and arithmetic just before it.
    fn cuts_around(&self, ir: &Ir, last: usize) -> Vec<usize> {
        let before = self.ops[..last].iter().rposition(|&op| writes(ir, op)).map(|at| at + 1);
        let after = self.is_repeatable[last + 1..].contains(&false).then_some(last + 1);
        before.into_iter().chain(after).collect()
    }

    /// For each inner loop that would gain from being in a band with this one, the cuts which that takes.
    fn cuts_for_bands(&self, ir: &Ir) -> Vec<Vec<usize>> {
        let gains = |inner: ForOp| {
            let body = Body::of(ir, self.op).within(inner.into());
            let band = [vec![self.op], band_from(ir, inner, &self.body)].concat();
            let is_interchanged = counts_by_one(ir, inner)
                && spans_rectangle(ir, self.op, inner)
                && interchange::pays(ir, &body, self.op, inner)
                && are_permutable(ir, &body, self.op, inner);
            let tiles = || (band.len() <= 3).then(|| tile::paying_tiles(ir, &band, &body)).flatten();
            is_interchanged || tiles().is_some_and(|tiles| tile::can_tile(ir, &tiles, &body))
        };
        let is_wanted = |&at: &usize| self.ops[at].cast(ir).is_some_and(|op| may_be_in_band(ir, op) && gains(op));
        (0..self.ops.len()).filter(is_wanted).map(|at| self.cuts_around(ir, at)).collect()
    }

    /// The cut after a first inner loop that adds up floats for each trip, if only what follows keeps the trips from the
    /// lanes of a vector. Each total alone waits for every addition.
    fn cut_after_totals(&self, ir: &Ir) -> Option<usize> {
        let (at, inner) = self.ops.iter().enumerate().find_map(|(at, op)| Some((at, op.cast::<ForOp>(ir)?)))?;
        let is_total = |access: &Access| {
            access.statement == inner.into()
                && access.stored.is_some_and(|value| value.ty(ir).float_format(ir).is_some())
                && self.body.stride(ir, access, inner.counter(ir)) == Stride::Zero
        };
        (spans_rectangle(ir, self.op, inner) && self.body.accesses.iter().any(is_total)).then_some(())?;
        let (dependences, later) = (Dependences::new(ir, self.op, &self.body), [Distance::later(self.op.counter(ir))]);
        let pairs =
            self.body.competing_pairs().filter(|[first, second]| dependences.may_meet(first.1, second.1, &later));
        let first_dependent = pairs.flatten().map(|(_, access)| self.position(access)).min()?;
        (first_dependent > at && self.ops[first_dependent].is::<ForOp>(ir)).then_some(at + 1)
    }

    /// The cuts that part a recurrence from enough independent work.
    fn cuts_for_vectors(&self, ir: &Ir) -> Vec<Vec<usize>> {
        let counter = self.op.counter(ir);
        let stride = |access| self.body.stride(ir, access, counter);
        if most_trips(ir, self.op).is_some_and(|trips| trips < FEWEST_TRIPS)
            || self.body.accesses.iter().any(|access| stride(access) == Stride::Other)
        {
            return Vec::new();
        }
        // A recurrence goes from a store back to a load above it. One into a fixed element is a reduction.
        let dependences = Dependences::new(ir, self.op, &self.body);
        let (mut first, mut last) = (usize::MAX, 0);
        for [(_, source), (_, sink)] in self.body.competing_pairs() {
            if self.position(sink) < self.position(source)
                && stride(source) == Stride::One
                && dependences.may_meet(source, sink, &[Distance::later(counter)])
            {
                (first, last) = (first.min(self.position(sink)), last.max(self.position(source)));
            }
        }
        if first > last {
            return Vec::new();
        }
        let stores = || self.body.accesses.iter().filter(|each| each.is_store()).map(|each| self.position(each));
        let before = stores().rfind(|&at| at < first).map(|at| at + 1).filter(|&size| size >= FEWEST_VECTOR_OPS);
        let after = stores().any(|at| at >= last + FEWEST_VECTOR_OPS).then_some(last + 1);
        before.into_iter().chain(after).map(|cut| vec![cut]).collect()
    }

    fn position(&self, access: &Access) -> usize {
        self.positions[&access.statement]
    }

    fn can_cut(&self, ir: &Ir, cut: usize) -> bool {
        let is_after = |user: Op| {
            let position = std::iter::once(user).chain(user.ancestors(ir)).find_map(|op| self.positions.get(&op));
            position.is_none_or(|&at| at >= cut)
        };
        let mut work = (0..cut).filter(|&at| !self.is_repeatable[at]).map(|at| self.ops[at]);
        if work.any(|op| op.results(ir).any(|result| result.users(ir).any(is_after))) {
            return false;
        }
        // All trips of the first part will come before any of the second.
        let (dependences, later) = (Dependences::new(ir, self.op, &self.body), [Distance::later(self.op.counter(ir))]);
        !self.body.competing_pairs().any(|[(_, first), (_, second)]| {
            self.position(first) >= cut && self.position(second) < cut && dependences.may_meet(first, second, &later)
        })
    }

    /// The loop itself keeps the last part.
    fn cut(&self, rewriter: &mut Rewriter<'_>, cuts: &[usize]) {
        let mut start = 0;
        for end in cuts.iter().copied().chain([self.ops.len()]) {
            let mut part = self.op;
            if end < self.ops.len() {
                part = rewriter.before(self.op).clone_op(self.op, &mut Mapping::new()).expect_cast(rewriter);
            }
            for (at, op) in statements(rewriter, part.body(rewriter)).into_iter().enumerate().rev() {
                let is_needed = match self.is_repeatable[at] {
                    true => op.results(rewriter).any(|result| !result.is_unused(rewriter)),
                    false => (start..end).contains(&at),
                };
                if !is_needed {
                    rewriter.erase(op);
                }
            }
            start = end;
        }
    }
}
