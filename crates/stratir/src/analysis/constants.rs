//! Which values are the same on every run.
//!
//! Folds are not monotone: `x * y` may fold to 6 now and to nothing later. But what a fold says is only ever joined to
//! what is known, and the fold is asked again whenever something that it read has risen. So the last answer, which
//! rests on true facts, is always covered. Undef and poison are constants like any other, equal only to themselves;
//! they are never taken to be a convenient number, so two decisions cannot disagree about them.

use std::cell::Cell;
use std::sync::Arc;

use super::Reachability;
use super::dataflow::engine::{Choice, Rules, solve};
use super::dataflow::graph::{Decision, Graph, Role};
use super::dataflow::{Facts, Lattice, ValueFacts};
use crate::interfaces::{AnyFold, FoldContext, FoldResult};
use crate::pass::Analysis;
use crate::traits::flag;
use crate::{Attribute, DialectId, Ir, Op, Value};

/// The values inside an op that are constant, through branches, regions and calls. It is optimistic: code is taken to
/// be unreachable, and a value constant, until something shows otherwise.
#[doc(alias = "SparseConstantPropagation")]
#[derive(Debug)]
pub struct Constants {
    facts: ValueFacts<Known>,
    reachability: Reachability,
}

impl Constants {
    /// Analyses all that is inside `root`.
    #[track_caller]
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        let (facts, reachability) = solve(ir, &Arc::new(Graph::new(ir, root.into())), &Folding, None);
        Self { facts, reachability }
    }

    /// The constant that a value inside the root can be replaced by. There is none in unreachable code.
    #[inline]
    pub fn get(&self, value: Value) -> Option<Attribute> {
        self.facts.get(value).constant()
    }

    /// The code that can run.
    pub fn reachability(&self) -> &Reachability {
        &self.reachability
    }

    /// The constant, and the dialect of an op that made it.
    #[inline]
    pub(crate) fn with_dialect(&self, value: Value) -> Option<(Attribute, DialectId)> {
        match *self.facts.get(value) {
            Known::Constant(constant, dialect) => Some((constant, dialect)),
            _ => None,
        }
    }
}

impl Analysis for Constants {
    fn compute(ir: &Ir, op: Op) -> Self {
        Self::new(ir, op)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Known {
    Nothing,
    Constant(Attribute, DialectId),
    Varies,
}

impl Known {
    fn constant(self) -> Option<Attribute> {
        if let Self::Constant(constant, _) = self { Some(constant) } else { None }
    }
}

impl Lattice for Known {
    fn bottom() -> Self {
        Self::Nothing
    }

    fn unknown() -> Self {
        Self::Varies
    }

    #[inline]
    fn join(&mut self, other: &Self) -> bool {
        *self = match (*self, *other) {
            (Self::Varies, _) | (_, Self::Nothing) => return false,
            (Self::Constant(own, _), Self::Constant(other, _)) if own == other => return false,
            (Self::Nothing, other) => other,
            _ => Self::Varies,
        };
        true
    }
}

struct Folding;

impl Folding {
    /// Returns false if the results vary.
    fn fold(ir: &Ir, op: Op, facts: &mut Facts<'_, Known>) -> bool {
        let (info, results) = (op.info(ir), op.results(ir));
        let can_fold = info.interfaces.get::<AnyFold>(op).is_some() || info.has(flag::IDEMPOTENT | flag::INVOLUTION);
        if !can_fold || results.clone().all(|result| *facts.peek(result) == Known::Varies) {
            return false;
        }
        if let Some(missing) = op.operands(ir).find(|&operand| *facts.peek(operand) == Known::Nothing) {
            facts.get(missing);
            // In a graph region, an op that waited for its operands could be waiting for itself.
            return missing.region(ir).is_some_and(|region| region.has_ssa_dominance(ir));
        }
        let assumed = |value| facts.get(value).constant();
        let (Some(folded), Some(dialect)) = (FoldContext::assuming(ir, &assumed).fold(op), op.dialect(ir)) else {
            return false;
        };
        let Some(found) = folded.results() else { return false };
        op.check_fold(ir, found);
        for (result, &found) in results.zip(found) {
            let fact = match found {
                FoldResult::Constant(constant) => Known::Constant(constant, dialect),
                FoldResult::Value(value) if value.ty(ir) == result.ty(ir) => *facts.get(value),
                FoldResult::Value(_) => Known::Varies,
            };
            facts.join(result, &fact);
        }
        true
    }
}

impl Rules for Folding {
    type Fact = Known;

    #[inline]
    fn visit(&self, ir: &Ir, op: Op, role: Role, facts: &mut Facts<'_, Known>) {
        let results = op.results(ir);
        if role == Role::Plain && !results.is_empty() && !Self::fold(ir, op, facts) {
            results.for_each(|result| facts.join(result, &Known::Varies));
        }
    }

    fn decide(&self, ir: &Ir, decision: Decision, facts: &Facts<'_, Known>) -> Choice {
        let constant = |value| facts.get(value).constant();
        choose_edges(ir, decision, &constant, &|value| *facts.peek(value) == Known::Nothing)
    }
}

/// The edges that can be taken, given the values that are `constant` so far, and those that nothing has reached.
pub(super) fn choose_edges(
    ir: &Ir,
    decision: Decision,
    constant: &dyn Fn(Value) -> Option<Attribute>,
    is_unreached: &dyn Fn(Value) -> bool,
) -> Choice {
    let deciders: [Op; 2] = match decision {
        Decision::All => return Choice::All,
        Decision::Branch(branch) => [branch.into(); 2],
        Decision::Regions(parent, _, exit) => [parent.into(), exit],
    };
    // Only an operand is sure to get a fact before control can pass, so nothing else is waited for.
    let is_early = Cell::new(false);
    let assumed = |value| {
        if is_unreached(value) && deciders.iter().any(|op| op.operands(ir).any(|operand| operand == value)) {
            is_early.set(true);
        }
        constant(value)
    };
    let context = FoldContext::assuming(ir, &assumed);
    let choice = match decision {
        Decision::All => Choice::All,
        Decision::Branch(branch) => branch.taken_successor(&context).map_or(Choice::All, Choice::Successor),
        Decision::Regions(parent, source, _) => Choice::Targets(parent.targets(&context, source)),
    };
    if is_early.get() { Choice::Wait } else { choice }
}
