//! The bounds of integers.

mod arithmetic;
mod range;

use std::cell::Cell;
use std::fmt;
use std::ops::Deref;

pub use self::range::IntRange;
use super::constants::choose_edges;
use super::dataflow::engine::{Choice, Rules, solve};
use super::dataflow::graph::{Decision, Role};
use super::dataflow::{Facts, Lattice, ValueFacts};
use super::{Constants, DataLayout, Reachability};
use crate::builtin::{DenseElementsAttr, IndexType, IntegerAttr};
use crate::interfaces::AnyInferIntRange;
use crate::num::Int;
use crate::pass::Analysis;
use crate::traits::flag;
use crate::{Attribute, Ir, Op, Value};

/// The range of each integer inside an op, through branches, regions and calls.
///
/// Ranges come from constants and from ops that implement [`InferIntRange`](crate::interfaces::InferIntRange). That of
/// a vector or tensor covers all its elements, and an `index` has the width that the [`DataLayout`] gives it. A range
/// that keeps growing around a loop is widened, so the time is near-linear.
///
/// ```
/// use stratir::analysis::IntRanges;
/// use stratir::{Context, Ir};
///
/// let mut ir = Ir::new(Context::new());
/// let module = ir.parse("%any = unrealized_conversion_cast to i8")?;
/// let any = module.body(&ir).ops(&ir).next().unwrap().result_at(&ir, 0);
/// let range = IntRanges::new(&ir, module).get(&ir, any).unwrap();
/// assert_eq!(range.signed_min().to_i64(), Some(-128));
/// # Ok::<(), stratir::Diagnostic>(())
/// ```
#[doc(alias = "IntegerRangeAnalysis")]
#[derive(Debug)]
pub struct IntRanges {
    facts: ValueFacts<Known>,
    reachability: Reachability,
}

impl IntRanges {
    /// Analyses all that is inside `root`.
    #[track_caller]
    pub fn new(ir: &Ir, root: impl Into<Op>) -> Self {
        Self::assuming(ir, root, &|_| None)
    }

    /// As [`new`](Self::new), for the runs in which each value is within any range that `assumed` gives for it. That
    /// is asked of the values that ops make and of those that come from outside, and not of those that are passed on.
    #[track_caller]
    pub fn assuming(ir: &Ir, root: impl Into<Op>, assumed: &dyn Fn(Value) -> Option<IntRange>) -> Self {
        let root = root.into();
        let constants = Constants::new(ir, root);
        let rules = Inference { root, constants: &constants, assumed };
        let reached = constants.reachability();
        let (facts, reachability) = solve(ir, reached.graph(), &rules, Some(reached.open_edges()));
        Self { facts, reachability }
    }

    /// The range of an integer or an index, or of a vector or tensor of them. It is full if nothing is known, as in
    /// code that cannot run.
    #[track_caller]
    pub fn get(&self, ir: &Ir, value: Value) -> Option<IntRange> {
        Some(self.facts.get(value).range(width_of(ir, value)?))
    }

    /// The code that can run, given the branches that ranges decide.
    pub fn reachability(&self) -> &Reachability {
        &self.reachability
    }
}

impl Analysis for IntRanges {
    fn compute(ir: &Ir, op: Op) -> Self {
        Self::new(ir, op)
    }
}

/// The IR, and the ranges that the analysis has found so far. It dereferences to the [`Ir`].
pub struct RangeContext<'a> {
    ir: &'a Ir,
    op: Op,
    facts: &'a Facts<'a, Known>,
    /// Whether an operand was read that nothing has reached yet. The op is asked again once something has.
    is_early: Cell<bool>,
}

impl RangeContext<'_> {
    /// As for [`IntRanges::get`].
    pub fn range(&self, value: Value) -> Option<IntRange> {
        let (ir, width, fact) = (self.ir, self.width(value)?, self.facts.get(value));
        // In a graph region, an op that waited for its operands could be waiting for itself.
        if *fact == Known::Nothing
            && !self.is_early.get()
            && self.op.operands(ir).any(|operand| operand == value)
            && value.region(ir).is_some_and(|region| region.has_ssa_dominance(ir))
        {
            self.is_early.set(true);
        }
        Some(fact.range(width))
    }

    /// The width of the range of `value`, if it has one.
    pub fn width(&self, value: Value) -> Option<u32> {
        width_of(self.ir, value)
    }

    /// The function whose body holds the op that is asked. It takes constant time.
    pub fn function(&self) -> Option<Op> {
        self.ir.unit(self.op.0.unit()).owner
    }
}

impl Deref for RangeContext<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl fmt::Debug for RangeContext<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RangeContext").finish_non_exhaustive()
    }
}

/// The bits in `value` or in each of its elements, if it can have a range.
fn width_of(ir: &Ir, value: Value) -> Option<u32> {
    let ty = value.ty(ir);
    let element = if ty.is_vector_or_tensor(ir) { ty.element_or_self(ir) } else { ty };
    let width = match element.is::<IndexType>(ir) {
        true => DataLayout::index_width_at(ir, owner(ir, value)?),
        false => element.int_width(ir)?,
    };
    (width > 0).then_some(width)
}

/// The op that has `value` as a result, or as an argument in one of its regions.
fn owner(ir: &Ir, value: Value) -> Option<Op> {
    value.defining_op(ir).or_else(|| Some(value.argument_of(ir)?.parent_op(ir)))
}

#[derive(Clone, PartialEq)]
enum Known {
    Nothing,
    /// It is never full.
    Range(IntRange),
    Anything,
}

impl Known {
    fn of(range: IntRange) -> Self {
        if range.is_full() { Self::Anything } else { Self::Range(range) }
    }

    fn range(&self, width: u32) -> IntRange {
        match self {
            Self::Range(range) if range.width() == width => range.clone(),
            _ => IntRange::full(width),
        }
    }

    fn cover(&mut self, other: &Self, merge: fn(&IntRange, &IntRange) -> IntRange) -> bool {
        let merged = match (&*self, other) {
            (Self::Anything, _) | (_, Self::Nothing) => return false,
            (Self::Nothing, _) => other.clone(),
            (Self::Range(own), Self::Range(other)) if own.width() == other.width() => Self::of(merge(own, other)),
            _ => Self::Anything,
        };
        let has_risen = *self != merged;
        *self = merged;
        has_risen
    }
}

impl Lattice for Known {
    fn bottom() -> Self {
        Self::Nothing
    }

    fn unknown() -> Self {
        Self::Anything
    }

    fn join(&mut self, other: &Self) -> bool {
        self.cover(other, IntRange::union)
    }

    fn widen(&mut self, other: &Self) -> bool {
        self.cover(other, IntRange::widened)
    }
}

/// A constant of type `index` has 64 bits, whatever the target's width.
fn range_of_constant(ir: &Ir, constant: Attribute, width: u32) -> Option<IntRange> {
    let single = |number: &Int| IntRange::constant(&number.sext_or_trunc(width));
    if let Some(integer) = constant.cast::<IntegerAttr>(ir) {
        return Some(single(integer.value(ir)));
    }
    let elements = constant.cast::<DenseElementsAttr>(ir)?.ints(ir)?;
    elements.map(|number| single(&number)).reduce(|all, one| all.union(&one))
}

struct Inference<'a> {
    root: Op,
    constants: &'a Constants,
    assumed: &'a dyn Fn(Value) -> Option<IntRange>,
}

impl Inference<'_> {
    fn infer(&self, ir: &Ir, op: Op, value: Value, facts: &Facts<'_, Known>) -> Known {
        let Some(width) = width_of(ir, value) else { return Known::Anything };
        let context = RangeContext { ir, op, facts, is_early: Cell::new(false) };
        let inferred = match op.interface::<AnyInferIntRange>(ir) {
            Some(op) => op.infer_range(&context, value),
            None => None,
        };
        if context.is_early.get() {
            return Known::Nothing;
        }
        let inferred = inferred.or_else(|| range_of_constant(ir, self.constants.get(value)?, width));
        let ranges = [inferred, (self.assumed)(value)].into_iter().flatten();
        let checked = ranges.inspect(|range| {
            assert!(
                range.width() == width,
                "a value of '{}' has {width} bits, but its range is {range:?}",
                op.name(ir)
            );
        });
        checked.reduce(|first, second| first.intersection(&second).unwrap_or(first)).map_or(Known::Anything, Known::of)
    }

    /// Whether the operands of `op` get facts. The solver also asks about values that the root takes from around it.
    fn sees_operands_of(&self, ir: &Ir, op: Op) -> bool {
        op.operands(ir).is_empty()
            || op != self.root && (self.root.has(ir, flag::ISOLATED) || self.root.contains(ir, op))
    }
}

impl Rules for Inference<'_> {
    type Fact = Known;

    fn visit(&self, ir: &Ir, op: Op, role: Role, facts: &mut Facts<'_, Known>) {
        if role == Role::Plain {
            for result in op.results(ir) {
                let fact = self.infer(ir, op, result, facts);
                facts.join(result, &fact);
            }
        }
    }

    fn unseen(&self, ir: &Ir, value: Value, facts: &Facts<'_, Known>) -> Known {
        let owner = owner(ir, value).filter(|&op| self.sees_operands_of(ir, op));
        owner.map_or(Known::Anything, |op| self.infer(ir, op, value, facts))
    }

    fn decide(&self, ir: &Ir, decision: Decision, facts: &Facts<'_, Known>) -> Choice {
        let constant = |value: Value| {
            let (Known::Range(range), ty) = (facts.get(value), value.ty(ir)) else { return None };
            Some(IntegerAttr::new(ir, ty, range.as_constant()?.sext_or_trunc(ty.int_width(ir)?)).into())
        };
        choose_edges(ir, decision, &constant, &|value| *facts.peek(value) == Known::Nothing)
    }
}
