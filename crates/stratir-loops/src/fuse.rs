//! Merges neighbouring loops over one range, so that each trip uses what the first has just touched.

use stratir::prelude::*;
use stratir_dialect_std::arith::{DivSIOp, DivUIOp, RemFOp, RemSIOp, RemUIOp};
use stratir_dialect_std::scf::ForOp;

use crate::analysis::{Access, Body, Dependences, Distance, Linear, Stride};
use crate::band::band_from;
use crate::counted::{bounds, constant_step, is_arithmetic, is_flat, most_trips, statements};
use crate::nest::Nest;
use crate::parallel::has_dependent_trips;

/// With more places in one loop, their addresses and elements would not find registers.
const MOST_PLACES: usize = 8;
/// A shorter loop is better unrolled.
const FEWEST_TRIPS: u64 = 9;

pub(crate) fn fuse(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    fuse_in(rewriter, nest, nest.block, false);
}

/// Fuses only loops that the program has declared parallel, and only where they stay so.
pub(crate) fn fuse_independent(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    fuse_in(rewriter, nest, nest.block, true);
}

fn fuse_in(rewriter: &mut Rewriter<'_>, nest: &mut Nest, block: Block, is_for_parallel: bool) {
    let mut previous: Option<ForOp> = None;
    for op in statements(rewriter, block) {
        let Some(second) = op.cast::<ForOp>(rewriter) else {
            previous = previous.filter(|_| is_arithmetic(rewriter, op));
            continue;
        };
        let Some(first) = previous.replace(second) else { continue };
        let ir: &Ir = rewriter;
        let Some(pair) = Pair::of(ir, &[[first, second]]) else { continue };
        let is_wanted = match nest.is_eager {
            true if is_for_parallel => pair.stays_independent(ir),
            true => nest.settings.maximal == Some(true) || pair.across().any(|[one, other]| one.memref == other.memref),
            false => pays(ir, first, second),
        };
        if is_wanted && pair.may_meet(ir, Distance::earlier) {
            nest.remark(ir, first, format_args!("not fused: that might reverse a dependence"));
        } else if is_wanted {
            nest.changed(ir, first, format_args!("fused with the loop after it"));
            nest.has_fused_outermost |= block == nest.block;
            let is_independent = pair.stays_independent(ir);
            merge(rewriter, first, second);
            second.set_independent(rewriter, is_independent);
        }
    }
    let ir: &Ir = rewriter;
    let inside: Vec<_> = block.ops(ir).flat_map(|op| op.regions(ir)).filter_map(|region| region.entry(ir)).collect();
    for inner in inside {
        fuse_in(rewriter, nest, inner, is_for_parallel);
    }
}

/// Two loops over one range, seen as if they were already one.
struct Pair {
    loops: [ForOp; 2],
    /// All its subscripts are in terms of the first's counters.
    body: Body,
    /// How many of its accesses are the first's.
    first_count: usize,
}

impl Pair {
    /// The last of `levels`, once those around it are fused.
    fn of(ir: &Ir, levels: &[[ForOp; 2]]) -> Option<Self> {
        let renamed = |sum: &Linear| {
            let rename = |sum: Linear, [first, second]: &[ForOp; 2]| {
                sum.substituted(second.counter(ir), &Linear::unknown(first.counter(ir)))
            };
            levels.iter().fold(sum.clone(), rename)
        };
        let loops @ [first, second] = *levels.last()?;
        let mut ranges = bounds(ir, first).into_iter().zip(bounds(ir, second));
        let fits = first.inits(ir).is_empty()
            && loops.iter().all(|&op| constant_step(ir, op).is_some())
            && ranges.all(|(one, other)| Linear::of(ir, one).equals(&renamed(&Linear::of(ir, other))));
        let mut body = fits.then(|| Body::of(ir, first))?;
        let first_count = body.accesses.len();
        body.append(Body::of(ir, second), renamed);
        Some(Self { loops, body, first_count })
    }

    /// Each access of the first loop with each of the second.
    fn across(&self) -> impl Iterator<Item = [&Access; 2]> {
        let (first, second) = self.body.accesses.split_at(self.first_count);
        first.iter().flat_map(move |one| second.iter().map(move |other| [one, other]))
    }

    /// Whether a trip of the second loop may depend on one of the first that it is so far from.
    fn may_meet(&self, ir: &Ir, distance: fn(Value) -> Distance) -> bool {
        let dependences = Dependences::new(ir, self.loops[0], &self.body).knowing(ir, self.loops[1]);
        let distance = [distance(self.loops[0].counter(ir))];
        self.across().any(|[one, other]| one.competes_with(other) && dependences.may_meet(one, other, &distance))
    }

    fn stays_independent(&self, ir: &Ir) -> bool {
        self.loops.iter().all(|op| op.is_independent(ir)) && !self.may_meet(ir, Distance::later)
    }
}

/// Whether two bands become one that goes through some memory once in place of twice, and is as fit for vectors and
/// threads as they were.
fn pays(ir: &Ir, first: ForOp, second: ForOp) -> bool {
    let [ones, others] = [first, second].map(|op| band_from(ir, op, &Body::default()));
    let levels: Vec<_> = ones.iter().zip(&others).map(|(&one, &other)| [one, other]).collect();
    let innermost = levels[levels.len() - 1];
    let is_simple = |op: ForOp| {
        is_flat(ir, op)
            && op.inits(ir).is_empty()
            && most_trips(ir, op).is_none_or(|trips| trips >= FEWEST_TRIPS)
            && !op.body(ir).ops(ir).any(|inner| may_keep_scalar(ir, inner))
    };
    if ones.len() != others.len() || !innermost.into_iter().all(is_simple) {
        return false;
    }
    let Some(pairs) = (1..=levels.len()).map(|depth| Pair::of(ir, &levels[..depth])).collect::<Option<Vec<_>>>() else {
        return false;
    };
    let keeps_its_kind = |pair: &Pair| {
        let [one, other] = pair.loops.map(|op| has_dependent_trips(ir, op));
        // A total along the only loop may be vectorised on its own, though not beside another.
        let are_alike = if levels.len() == 1 { !one && !other } else { one == other };
        are_alike && !pair.may_meet(ir, Distance::earlier) && !pair.may_meet(ir, Distance::later)
    };
    let last = &pairs[pairs.len() - 1];
    let moves_with = |access: &Access, op: ForOp| access.subscripts.iter().any(|sum| sum.factor(op.counter(ir)) != 0);
    let is_reused = |[one, other]: [&Access; 2]| one.has_place_of(other) && ones.iter().all(|&op| moves_with(one, op));
    let is_along = |access| last.body.stride(ir, access, innermost[0].counter(ir)) != Stride::Other;
    last.across().any(is_reused)
        && last.body.accesses.iter().all(is_along)
        && last.body.distinct_accesses().count() <= MOST_PLACES
        && pairs.iter().all(keeps_its_kind)
}

/// Whether vectors might do this op lane by lane, so that it would hold the other loop's ops back.
fn may_keep_scalar(ir: &Ir, op: Op) -> bool {
    op.dialect(ir) == ir.dialect("math") || is_any!(op, ir, DivSIOp, DivUIOp, RemSIOp, RemUIOp, RemFOp)
}

/// Moves the first loop's statements to the start of the second.
fn merge(rewriter: &mut Rewriter<'_>, first: ForOp, second: ForOp) {
    let start = second.body(rewriter).first_op(rewriter).expect("a valid block has a terminator");
    for op in statements(rewriter, first.body(rewriter)) {
        rewriter.move_op(op, InsertPoint::Before(start));
    }
    let [old, new] = [first, second].map(|op| op.counter(rewriter));
    rewriter.replace_all_uses(old, new);
    rewriter.erase(first);
}
