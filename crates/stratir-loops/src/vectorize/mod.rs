//! Runs several trips of a loop at once, each in a lane of vectors.
//!
//! The lanes go through the body together, op by op, and through the loops inside it too. So one transform serves inner
//! and outer loops, and an estimate of time chooses which loop of a nest gets it.

mod cost;
mod reduction;
mod shapes;
mod widen;

use stratir::prelude::*;
use stratir_dialect_std::scf::ForOp;

use self::cost::{Estimate, expected_trips};
use self::shapes::Shapes;
use crate::Refusal;
use crate::analysis::{Body, Dependences, Distance};
use crate::counted::{counts_by_one, erase_if_empty, loops_in, trip_count};
use crate::nest::{Nest, Settings};

const REGISTER_BITS: usize = 128;
/// How many registers one value may take.
const REGISTERS: [usize; 3] = [4, 2, 1];
/// Vectors must bring the estimate below this part of the time.
const WORTHWHILE: f64 = 0.9;

/// How a loop is to be vectorised.
struct Plan {
    shapes: Shapes,
    /// The lanes of each vector loop. Each takes what it can of the trips that are left, and the original the rest.
    stages: Vec<usize>,
    time: f64,
}

pub(crate) fn vectorize(rewriter: &mut Rewriter<'_>, nest: &mut Nest) {
    let mut decisions = Vec::new();
    for op in loops_in(rewriter, nest.block) {
        decide(rewriter, nest, op, &mut decisions);
    }
    for (op, decision) in decisions {
        match decision {
            Ok(plan) => {
                let kind = if loops_in(rewriter, op.body(rewriter)).is_empty() { "" } else { " as an outer loop" };
                nest.changed(rewriter, op, format_args!("vectorised{kind}, with {} lanes", plan.stages[0]));
                for &lanes in &plan.stages {
                    widen::take_groups(rewriter, op, &plan.shapes, lanes);
                }
                erase_if_empty(rewriter, op);
            }
            Err(reason) => nest.remark(rewriter, op, format_args!("not vectorised: {reason}")),
        }
    }
}

/// Decides for a loop and those inside it, and gives the time that this saves.
fn decide(ir: &Ir, nest: &Nest, op: ForOp, decisions: &mut Vec<(ForOp, Result<Plan, Refusal>)>) -> f64 {
    if nest.is_short(op) {
        return 0.0;
    }
    let (trips, first_inner) = (expected_trips(ir, op), decisions.len());
    let inner_loops = loops_in(ir, op.body(ir)).into_iter();
    let saved_inside = trips * inner_loops.map(|inner| decide(ir, nest, inner, decisions)).sum::<f64>();
    let plain = trips * Estimate::scalar(ir).trip(op);
    let decision =
        plan(ir, op, &nest.settings).and_then(|plan| match plan.time < WORTHWHILE * (plain - saved_inside) {
            true => Ok(plan),
            false if saved_inside > 0.0 => Err("a loop inside it is the better choice"),
            false => Err("that would not be faster"),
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

fn plan(ir: &Ir, op: ForOp, settings: &Settings) -> Result<Plan, Refusal> {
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
    let fewest = asked.unwrap_or(REGISTER_BITS / shapes.widest());
    if known_trips.is_some_and(|trips| trips < fewest as u64) {
        return Err("it has too few trips");
    }
    let mut choices = REGISTERS.into_iter().map(|registers| asked.unwrap_or(registers * fewest));
    let lanes = choices.find(|&lanes| {
        known_trips.is_none_or(|trips| trips >= lanes as u64)
            && (lanes == fewest || Estimate::vector(ir, &shapes, lanes).fits_registers(op))
            && keeps_dependences(&body, &dependences, Distance::within(op.counter(ir), lanes))
    });
    let lanes = lanes.ok_or("a trip may depend on one shortly before it")?;
    let mut stages = vec![lanes];
    if lanes > fewest && known_trips.is_none_or(|trips| trips % lanes as u64 >= fewest as u64) {
        stages.push(fewest);
    }
    let (mut left, mut time) = (expected_trips(ir, op), 0.0);
    for &lanes in &stages {
        let estimate = Estimate::vector(ir, &shapes, lanes);
        time += (left / lanes as f64).floor() * estimate.trip(op) + estimate.finish(op);
        left %= lanes as f64;
    }
    time += left * Estimate::scalar(ir).trip(op);
    Ok(Plan { shapes, stages, time })
}

/// An access of a later lane overtakes those that come after it in the text, and those that share an inner loop with it.
/// The lanes of one store keep their order.
fn keeps_dependences(body: &Body, dependences: &Dependences<'_>, in_group: Distance) -> bool {
    !body.competing_pairs().any(|[(first_at, first), (second_at, second)]| {
        let overtakes = second_at < first_at || (first.inner_loop.is_some() && first.inner_loop == second.inner_loop);
        overtakes && dependences.may_meet(first, second, &[in_group])
    })
}
