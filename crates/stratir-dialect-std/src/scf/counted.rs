//! Loops of any dialect that mean the same as a nest of `scf.for`.

use stratir::builtin::{IndexType, UnitAttr};
use stratir::prelude::*;

use super::regions::stack_allocations;
use super::{ForOp, YieldOp};
use crate::arith::ConstantOp;

/// The unit attribute of an `scf.for` whose trips may run in any order, or at once.
pub const INDEPENDENT: &str = "loops.independent";
/// The unit attribute of an op that takes too little of a program's time for its loops to be optimised.
pub const COLD: &str = "loops.cold";

/// A loop that runs one block for each combination of its counters' values, the last counter fastest. It may carry one
/// value for each of its results from trip to trip.
///
/// Such a loop needs no lowering of its own, and the transforms of loops treat it as a nest of `scf.for`. Most need only
/// an empty `impl`, and [`Loop::counters`].
#[interface(op)]
pub trait CountedLoop {
    /// Whether this one may become plain loops. One that is meant for a device may not. At first, each may.
    fn is_plain(self, ir: &Ir) -> bool {
        let _ = ir;
        true
    }

    /// Its counters, outermost first, which are arguments of one block. Any other arguments of that are the carried
    /// values. Bounds may be computed by new ops at the insertion point. At first they are those of its [`Loop`].
    fn make_counters(self, rewriter: &mut Rewriter<'_>) -> Vec<LoopCounter> {
        self.into().interface::<AnyLoop>(rewriter).map(|op| op.counters(rewriter)).unwrap_or_default()
    }

    /// The carried values of the first trip. At first they are its last operands.
    fn initial_values(self, ir: &Ir) -> Vec<Value> {
        let op: Op = self.into();
        op.operands(ir).skip(op.operands(ir).len().saturating_sub(op.results(ir).len())).collect()
    }

    /// The carried values of the next trip, given the block's terminator and those of this trip. New ops go to the end of
    /// the trip. At first they are the terminator's operands.
    fn next_values(self, rewriter: &mut Rewriter<'_>, terminator: Op, carried: &[Value]) -> Vec<Value> {
        let _ = carried;
        terminator.operands(rewriter).to_vec()
    }

    /// Whether the program promises that its trips may run in any order, or at once. At first, it does not.
    fn has_independent_trips(self, ir: &Ir) -> bool {
        let _ = ir;
        false
    }
}

impl ForOp {
    /// Whether it has the attribute [`INDEPENDENT`], and carries nothing.
    pub fn is_independent(self, ir: &Ir) -> bool {
        self.inits(ir).is_empty() && self.attribute(ir, INDEPENDENT).is_some()
    }

    /// Gives it the attribute [`INDEPENDENT`], or takes that away.
    pub fn set_independent(self, rewriter: &mut Rewriter<'_>, is_independent: bool) {
        if is_independent {
            let unit = UnitAttr::new(rewriter);
            rewriter.set_attribute(self, INDEPENDENT, unit);
        } else if self.attribute(rewriter, INDEPENDENT).is_some() {
            rewriter.remove_attribute(self, INDEPENDENT);
        }
    }
}

impl AnyCountedLoop {
    /// Replaces it by one `scf.for` for each counter, and gives the outermost. Those are [`INDEPENDENT`] if its trips are
    /// and it carries nothing. The op stays if it is not [plain](CountedLoop::is_plain), if it has no counters, or if
    /// what a trip allocates on the stack would then end too early.
    pub fn into_for_loops(self, rewriter: &mut Rewriter<'_>) -> Option<ForOp> {
        (self.is_plain(rewriter) && rewriter.dialect("scf").is_some()).then_some(())?;
        let is_independent = self.has_independent_trips(rewriter) && self.results(rewriter).is_empty();
        let counters = self.make_counters(rewriter.before(*self));
        let body = counters.first()?.value().argument_of(rewriter)?;
        body.region(rewriter).single_block(rewriter)?;
        let ends_allocations = self.has_trait::<AutomaticAllocationScope>(rewriter);
        (ends_allocations || stack_allocations(body, rewriter).is_empty()).then_some(())?;
        let loops = replace_by_nest(rewriter, self, &counters, body);
        for &op in &loops {
            op.set_independent(rewriter, is_independent);
        }
        loops.first().copied()
    }
}

/// Gives the new loops, outermost first. With no counters there is one, of one trip.
pub(crate) fn replace_by_nest(
    rewriter: &mut Rewriter<'_>,
    op: AnyCountedLoop,
    counters: &[LoopCounter],
    body: Block,
) -> Vec<ForOp> {
    rewriter.before(*op);
    let mut ranges = Vec::new();
    for counter in counters {
        let bounds = [counter.lower_bound(), counter.upper_bound(), counter.step()];
        ranges.push(range_values(rewriter, counter.value().ty(rewriter), bounds));
    }
    if ranges.is_empty() {
        ranges.push(range_values(rewriter, IndexType::new(rewriter).into(), [0, 1, 1].map(LoopBound::Constant)));
    }
    let is_counter = |argument: &Value| counters.iter().any(|counter| counter.value() == *argument);
    let old_carried: Vec<_> = body.arguments(rewriter).filter(|argument| !is_counter(argument)).collect();
    let (mut loops, mut carried) = (Vec::<ForOp>::new(), op.initial_values(rewriter));
    let types: Vec<_> = op.results(rewriter).types().collect();
    for (at, [lower, upper, step]) in ranges.into_iter().enumerate() {
        let is_unsigned = counters.get(at).is_some_and(|counter| counter.is_unsigned());
        let new = rewriter.create(ForOp::build(lower, upper, step, carried, types.clone()).is_unsigned(is_unsigned));
        if !loops.is_empty() {
            rewriter.create(YieldOp::build(new.results(rewriter).to_vec()));
        }
        rewriter.create_block(new.region(rewriter), [&[lower.ty(rewriter)], &types[..]].concat());
        carried = new.carried(rewriter).to_vec();
        loops.push(new);
    }
    for (old, new) in counters.iter().zip(&loops) {
        rewriter.replace_all_uses(old.value(), new.counter(rewriter));
    }
    for (&old, &new) in old_carried.iter().zip(&carried) {
        rewriter.replace_all_uses(old, new);
    }
    let end = InsertPoint::End(loops[loops.len() - 1].body(rewriter));
    let terminator = body.last_op(rewriter).filter(|last| last.has_trait::<Terminator>(rewriter));
    for statement in body.ops(rewriter).filter(|&each| Some(each) != terminator).collect::<Vec<_>>() {
        rewriter.move_op(statement, end);
    }
    if let Some(terminator) = terminator.filter(|_| !carried.is_empty()) {
        carried = op.next_values(rewriter.set_insertion_point(end), terminator, &carried);
    }
    rewriter.set_insertion_point(end).create(YieldOp::build(carried));
    let results = loops[0].results(rewriter).to_vec();
    rewriter.replace(*op, results);
    loops
}

fn range_values(rewriter: &mut Rewriter<'_>, ty: Type, bounds: [LoopBound; 3]) -> [Value; 3] {
    bounds.map(|bound| match bound {
        LoopBound::Value(value) => value,
        LoopBound::Constant(number) => rewriter.create(ConstantOp::int(rewriter, ty, number)).result(rewriter),
        _ => unreachable!("a bound is a value or a number"),
    })
}

/// Defines the accessors of a loop whose body takes one counter, and then the carried values.
#[doc(hidden)]
#[macro_export]
macro_rules! for_loop_accessors {
    () => {
        /// The block that runs for each value of the counter.
        #[track_caller]
        pub fn body(self, ir: &Ir) -> Block {
            self.region(ir).entry(ir).expect("the region must have a block")
        }

        /// The body's first argument.
        #[doc(alias = "getInductionVar")]
        #[track_caller]
        pub fn counter(self, ir: &Ir) -> Value {
            self.body(ir).argument(ir, 0)
        }

        /// The body's other arguments.
        #[doc(alias = "getRegionIterArgs")]
        #[track_caller]
        pub fn carried(self, ir: &Ir) -> Values<'_> {
            self.body(ir).arguments(ir).slice(1..usize::MAX)
        }
    };
}
