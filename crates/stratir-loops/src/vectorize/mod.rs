//! Runs several trips of a loop at once, each in a lane of vectors.
//!
//! The lanes go through the body together, op by op, and through the loops inside it too. So one transform serves inner
//! and outer loops, and an estimate of time chooses which loop of a nest gets it.

mod cost;
mod reduction;
mod shapes;
mod widen;

use hashbrown::HashMap;
use stratir::prelude::*;
use stratir_dialect_std::scf::ForOp;

use self::cost::{Estimate, calls_library, expected_trips, trip_time};
use self::shapes::Shapes;
use crate::Refusal;
use crate::analysis::{Body, Dependences, Distance};
use crate::counted::{counts_by_one, erase_if_empty, loops_in, trip_count};
use crate::nest::{Nest, Settings};
use crate::processor::Processor;

/// Every processor with vectors has registers of this width.
const NARROWEST_BITS: usize = 128;
/// How many registers one value may take.
const REGISTERS: [usize; 4] = [8, 4, 2, 1];
/// A trip that takes longer than this is not worth a second copy, nor more than two narrow registers for each value.
const LONG_TRIP: f64 = 32.0;
/// Vectors must bring the estimate below this part of the time.
const WORTHWHILE: f64 = 0.9;

/// How a loop is to be vectorised.
struct Plan {
    shapes: Shapes,
    /// The lanes of each vector loop. Each takes what it can of the trips that are left, and the original the rest.
    stages: Vec<usize>,
    /// Whether the last group is moved back to end with the last trip, so that it repeats some and leaves none.
    overlaps: bool,
    time: f64,
}

pub(crate) fn vectorize(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    let (mut decisions, bits) = (Vec::new(), Processor::of(rewriter, nest.block.parent_op(rewriter)).vector_bits);
    for op in loops_in(rewriter, nest.block) {
        decide(rewriter, nest, op, bits, &mut decisions);
    }
    for (op, decision) in decisions {
        match decision {
            Ok(plan) => {
                let kind = if loops_in(rewriter, op.body(rewriter)).is_empty() { "" } else { " as an outer loop" };
                nest.changed(rewriter, op, format_args!("vectorised{kind}, with {} lanes", plan.stages[0]));
                for &lanes in &plan.stages {
                    widen::take_groups(rewriter, op, &plan.shapes, lanes, plan.overlaps);
                    // What is left is too little for threads.
                    op.set_independent(rewriter, false);
                }
                erase_if_empty(rewriter, op);
            }
            Err(reason) => nest.remark(rewriter, op, format_args!("not vectorised: {reason}")),
        }
    }
}

/// Decides for a loop and those inside it, and gives the time that this saves.
fn decide(ir: &Ir, nest: &Nest, op: ForOp, bits: usize, decisions: &mut Vec<(ForOp, Result<Plan, Refusal>)>) -> f64 {
    if nest.is_short(op) {
        return 0.0;
    }
    let (trips, first_inner) = (expected_trips(ir, op), decisions.len());
    let inner_loops = loops_in(ir, op.body(ir)).into_iter();
    let saved_inside = trips * inner_loops.map(|inner| decide(ir, nest, inner, bits, decisions)).sum::<f64>();
    let work = Estimate::scalar(ir).work(op);
    let plain = trips * trip_time(ir, op, work);
    let decision = plan(ir, op, &nest.settings, bits, work).and_then(|plan| {
        match plan.time < WORTHWHILE * (plain - saved_inside) {
            true => Ok(plan),
            false if saved_inside > 0.0 => Err("a loop inside it is the better choice"),
            false => Err("that would not be faster"),
        }
    });
    let saved = decision.as_ref().map_or(saved_inside, |plan| plain - plan.time);
    if decision.is_ok() {
        for inner in &mut decisions[first_inner..] {
            inner.1 = Err("a loop around it is the better choice");
        }
    }
    decisions.push((op, decision));
    saved
}

/// `bits` is the width of a register, and `work` that of one trip as it is.
fn plan(ir: &Ir, op: ForOp, settings: &Settings, bits: usize, work: f64) -> Result<Plan, Refusal> {
    if !counts_by_one(ir, op) {
        return Err("its counter is not a signed index with a step of 1");
    }
    if settings.vectorize_reductions == Some(false) && !op.inits(ir).is_empty() {
        return Err("it has a reduction");
    }
    let shapes = Shapes::of(ir, op)?;
    let (body, known_trips) = (Body::of(ir, op), trip_count(ir, op));
    let dependences = Dependences::new(ir, op, &body);
    let asked = settings.virtual_vector_size.map(usize::from).filter(|&lanes| lanes > 0);
    let [fewest, in_register] = [NARROWEST_BITS, bits].map(|bits| asked.unwrap_or(bits / shapes.widest()));
    if known_trips.is_some_and(|trips| trips < fewest as u64) {
        return Err("it has too few trips");
    }
    let estimate = |lanes: usize| Estimate::vector(ir, &shapes, lanes, bits);
    // More lanes gain nothing where each is a call.
    let most = if op.walk(ir).any(|inner| calls_library(ir, inner)) { 1 } else { most_registers(ir, op, bits) };
    let is_long = work > LONG_TRIP;
    // All the trips at once may fill a number of registers that is no power of two.
    let whole = known_trips.filter(|trips| op.inits(ir).is_empty() && trips.is_multiple_of(in_register as u64));
    let whole = whole.and_then(|trips| usize::try_from(trips / in_register as u64).ok());
    let counts = whole
        .into_iter()
        .chain(REGISTERS)
        .filter(|&registers| registers <= most && (registers == 1 || asked.is_none()));
    let choices = counts.map(|registers| registers * in_register).chain((fewest < in_register).then_some(fewest));
    let choices = choices.filter(|&lanes| {
        known_trips.is_none_or(|trips| trips >= lanes as u64)
            && (lanes <= in_register || estimate(lanes).fits_registers(op))
            && keeps_dependences(&body, &dependences, Distance::within(op.counter(ir), lanes))
    });
    // A trip that reads nothing which the loop writes can be done twice, though not by two threads.
    let may_repeat = op.inits(ir).is_empty()
        && !op.is_independent(ir)
        && body.competing_pairs().all(|pair| pair.iter().all(|each| each.1.is_store()));
    let mut candidates = Vec::new();
    for lanes in choices {
        let left = known_trips.map(|trips| (trips % lanes as u64) as usize);
        if may_repeat && left.is_some_and(|left| left > 0) {
            candidates.push((vec![lanes], true));
        }
        let second =
            [in_register, fewest].into_iter().find(|&fewer| fewer < lanes && left.is_none_or(|left| left >= fewer));
        candidates.push(([lanes].into_iter().chain(second.filter(|_| left.is_some() || !is_long)).collect(), false));
        if known_trips.is_none() {
            break;
        }
    }
    // The time of a trip and of the end, for each number of lanes.
    let mut known = HashMap::new();
    let mut time_of = |(stages, overlaps): &(Vec<usize>, bool)| {
        let (mut left, mut time) = (expected_trips(ir, op), 0.0);
        for &lanes in stages {
            let groups = if *overlaps { (left / lanes as f64).ceil() } else { (left / lanes as f64).floor() };
            let (trip, end) =
                *known.entry(lanes).or_insert_with(|| (estimate(lanes).trip(op), estimate(lanes).finish(op)));
            time += groups * trip + end;
            left = (left - groups * lanes as f64).max(0.0);
        }
        time + left * trip_time(ir, op, work)
    };
    let timed = candidates.into_iter().map(|candidate| (time_of(&candidate), candidate));
    let best = timed.reduce(|best, other| if other.0 < WORTHWHILE * best.0 { other } else { best });
    let (time, (stages, overlaps)) = best.ok_or("a trip may depend on one shortly before it")?;
    Ok(Plan { shapes, stages, overlaps, time })
}

/// More registers for each value hide the wait for a carried float, and the loop's own cost. They also make more code.
fn most_registers(ir: &Ir, op: ForOp, bits: usize) -> usize {
    let inner_loops = loops_in(ir, op.body(ir));
    if let Some(most) = inner_loops.iter().map(|&inner| most_registers(ir, inner, bits)).min() {
        let waits = inner_loops.iter().any(|inner| !inner.inits(ir).is_empty());
        let is_short = inner_loops.iter().all(|&inner| Estimate::scalar(ir).work(inner) <= LONG_TRIP);
        return if waits && is_short { REGISTERS[0] } else { most };
    }
    if bits == NARROWEST_BITS && Estimate::scalar(ir).work(op) > LONG_TRIP { REGISTERS[2] } else { REGISTERS[1] }
}

/// An access of a later lane overtakes those that come after it in the text, and those that share an inner loop with it.
/// The lanes of one store keep their order.
fn keeps_dependences(body: &Body, dependences: &Dependences<'_>, in_group: Distance) -> bool {
    !body.competing_pairs().any(|[(first_at, first), (second_at, second)]| {
        let overtakes = second_at < first_at || (first.inner_loop.is_some() && first.inner_loop == second.inner_loop);
        overtakes && dependences.may_meet(first, second, &[in_group])
    })
}
