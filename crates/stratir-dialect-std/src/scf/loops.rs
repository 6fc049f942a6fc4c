//! The sequential loops.

use std::ops::Range;

use stratir::builtin::IndexType;
use stratir::prelude::*;
use stratir::text::{RegionArgument, RegionStyle};

use super::YieldOp;
use super::carried::{simplify_for_values, simplify_while_values};
use super::regions::{Bindings, block_of, check_block, check_types, exit_of, print_result_list};
use super::simplify::{forward_last_values, know_passed_condition, know_repeated_test};
use super::simplify::{remove_short_for, remove_short_while};
use super::trips::Trips;

/// Runs its body for each value of a counter, from the lower bound up to but not including the upper one.
///
/// The body's arguments are the counter and the carried values. It yields the carried values of the next trip.
#[op(
    "scf.for",
    traits(
        SingleBlockImplicitTerminator<YieldOp>,
        AutomaticAllocationScope,
        RecursiveMemoryEffects,
        RecursivelySpeculatable
    ),
    implements(Verify, RegionBranch, CarriesValues, Loop, Speculation),
    patterns(remove_short_for, simplify_for_values, forward_last_values),
    format = custom
)]
pub struct ForOp {
    /// The counter's first value.
    lower_bound: Operand<Either<SignlessInteger, Index>>,
    /// What the counter stays below.
    #[same_type(lower_bound)]
    upper_bound: Operand<Either<SignlessInteger, Index>>,
    /// What is added to the counter after each trip. It is undefined behaviour unless that is positive.
    #[same_type(lower_bound)]
    step: Operand<Either<SignlessInteger, Index>>,
    /// The carried values of the first trip.
    inits: Vec<Operand>,
    /// Whether the counter, the bounds and the step are unsigned.
    #[name = "unsignedCmp"]
    is_unsigned: Property<Flag>,
    /// What the last trip yields or, with no trips, the initial values.
    outputs: Vec<OpResult>,
    /// The region of the body.
    region: Region,
}

impl ForOp {
    crate::for_loop_accessors!();

    pub(super) fn trips(self, ir: &FoldContext<'_>) -> Trips {
        Trips::of_values(ir, [self.lower_bound(ir), self.upper_bound(ir), self.step(ir)], self.is_unsigned(ir))
    }
}

impl Verify for ForOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (op, ty) = (Op::from(self), self.lower_bound(ir).ty(ir));
        let (body, exit) = check_block::<YieldOp>(op, ir, self.region(ir))?;
        if body.arguments(ir).types().next() != Some(ty) {
            let ty = ty.display(ir);
            return Err(op.error(ir, format_args!("needs a counter of type {ty} as its body's first argument")));
        }
        [
            ("initial values", self.inits(ir)),
            ("carried arguments", self.carried(ir)),
            ("yielded values", exit.operands(ir)),
        ]
        .into_iter()
        .try_for_each(|values| check_types(op, ir, values, ("results", op.results(ir))))
    }
}

impl RegionBranch for ForOp {
    fn targets(self, ir: &FoldContext<'_>, source: Flow) -> Vec<Flow> {
        match (source, self.trips(ir)) {
            (Flow::Parent, Trips::Zero) | (Flow::Region(_), Trips::One) => vec![Flow::Parent],
            (Flow::Parent, Trips::One | Trips::AtLeastOne) => vec![Flow::Region(0)],
            _ => vec![Flow::Region(0), Flow::Parent],
        }
    }

    fn entry_operands(self, ir: &Ir) -> Range<usize> {
        3..self.operands(ir).len()
    }

    fn own_arguments(self, _: &Ir, _: usize) -> usize {
        1
    }
}

impl CarriesValues for ForOp {}

impl Loop for ForOp {
    fn runs_at_least_once(self, ir: &FoldContext<'_>, _: usize) -> bool {
        self.trips(ir).is_positive()
    }

    fn always_ends(self, _: &Ir) -> bool {
        true
    }

    fn counters(self, ir: &Ir) -> Vec<LoopCounter> {
        let counter = LoopCounter::new(self.counter(ir), self.lower_bound(ir), self.upper_bound(ir), self.step(ir));
        vec![counter.unsigned(self.is_unsigned(ir))]
    }
}

impl Speculation for ForOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        // With any other step, the counter may wrap around before it reaches the bound.
        let step = FoldContext::new(ir).int(self.step(ir));
        step.is_some_and(|step| step.is_one() && (self.is_unsigned(ir) || !step.is_negative()))
    }
}

impl OpSyntax for ForOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (is_unsigned, counter) = (parser.eat("unsigned"), parser.operand()?);
        let mut after = |text| parser.expect(text).and_then(|()| parser.operand());
        let (lower, upper, step) = (after("=")?, after("to")?, after("step")?);
        let (mut bindings, mut results) = (Bindings::default(), Vec::new());
        if parser.eat("iter_args") {
            bindings = Bindings::parse(parser)?;
            parser.expect("->")?;
            results = parser.result_types()?;
        }
        let ty = if parser.eat(":") { parser.ty()? } else { IndexType::new(parser.context()).into() };
        let (lower, upper, step) = (parser.resolve(lower, ty)?, parser.resolve(upper, ty)?, parser.resolve(step, ty)?);
        let mut arguments = vec![RegionArgument::new(counter, ty)];
        let inits = bindings.resolve(parser, &results, &mut arguments)?;
        parser.region_with_implicit_terminator(&arguments)?;
        parser.attribute_dictionary()?;
        parser.build(Self::build(lower, upper, step, inits, results).is_unsigned(is_unsigned))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.write(if self.is_unsigned(ir) { " unsigned " } else { " " });
        printer.value(self.counter(ir));
        for (text, operand) in [" = ", " to ", " step "].into_iter().zip(self.operands(ir)) {
            printer.write(text);
            printer.value(operand);
        }
        Bindings::print(printer, " iter_args(", self.carried(ir), self.inits(ir));
        print_result_list(printer, self.results(ir));
        let ty = self.counter(ir).ty(ir);
        if !ty.is::<IndexType>(ir) {
            printer.write("  : ");
            printer.ty(ty);
        }
        printer.write(" ");
        printer.region(self.region(ir), RegionStyle::WITHOUT_ARGUMENTS.terminator(!self.results(ir).is_empty()));
        printer.attribute_dictionary(self, &["unsignedCmp"]);
    }
}

/// Runs two regions in turn, until the first ends with a false condition. That may be never, so the loop is erased
/// only where a counter shows that it ends.
#[op(
    "scf.while",
    traits(SingleBlock, RecursiveMemoryEffects),
    implements(Verify, RegionBranch, CarriesValues, Loop),
    patterns(remove_short_while, know_passed_condition, know_repeated_test, simplify_while_values),
    format = custom
)]
pub struct WhileOp {
    /// The first region's arguments in the first trip.
    inits: Vec<Operand>,
    /// What goes with the false condition.
    outputs: Vec<OpResult>,
    /// The first region. It ends in an `scf.condition`.
    before: Region,
    /// The second region. It yields the arguments of the first.
    after: Region,
}

impl WhileOp {
    /// The block of the first region.
    #[track_caller]
    pub fn before_block(self, ir: &Ir) -> Block {
        block_of(self.before(ir), ir)
    }

    /// The block of the second region.
    #[track_caller]
    pub fn after_block(self, ir: &Ir) -> Block {
        block_of(self.after(ir), ir)
    }

    /// The op that ends the first region.
    #[track_caller]
    pub fn condition_op(self, ir: &Ir) -> ConditionOp {
        exit_of(self.before_block(ir), ir).cast(ir).expect("the first region must end in a condition")
    }
}

impl Verify for WhileOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let op = Op::from(self);
        let (before, condition) = check_block::<ConditionOp>(op, ir, self.before(ir))?;
        let (after, exit) = check_block::<YieldOp>(op, ir, self.after(ir))?;
        let first = ("first region's arguments", before.arguments(ir));
        let passed = ("condition's values", condition.operands(ir).slice(1..usize::MAX));
        check_types(op, ir, ("initial values", op.operands(ir)), first.clone())?;
        check_types(op, ir, passed.clone(), ("second region's arguments", after.arguments(ir)))?;
        check_types(op, ir, passed, ("results", op.results(ir)))?;
        check_types(op, ir, ("yielded values", exit.operands(ir)), first)
    }
}

impl RegionBranch for WhileOp {
    fn targets(self, ir: &FoldContext<'_>, source: Flow) -> Vec<Flow> {
        if source != Flow::Region(0) {
            return vec![Flow::Region(0)];
        }
        match ir.int(self.condition_op(ir).condition(ir)) {
            Some(condition) => vec![if condition.is_zero() { Flow::Parent } else { Flow::Region(1) }],
            None => vec![Flow::Region(1), Flow::Parent],
        }
    }

    fn entry_operands(self, ir: &Ir) -> Range<usize> {
        0..self.operands(ir).len()
    }
}

impl CarriesValues for WhileOp {}

impl Loop for WhileOp {
    fn runs_at_least_once(self, _: &FoldContext<'_>, region: usize) -> bool {
        region == 0
    }

    fn always_ends(self, ir: &Ir) -> bool {
        super::termination::always_ends(self, &FoldContext::new(ir))
    }
}

impl OpSyntax for WhileOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let bindings = if parser.at("(") { Bindings::parse(parser)? } else { Bindings::default() };
        parser.expect(":")?;
        let ((inputs, results), mut arguments) = (parser.functional_type()?, Vec::new());
        let inits = bindings.resolve(parser, &inputs, &mut arguments)?;
        parser.region(&arguments)?;
        parser.expect("do")?;
        parser.region(&[])?;
        parser.attribute_dictionary_with_keyword()?;
        parser.build(Self::build(inits, results))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        Bindings::print(printer, " (", self.before_block(ir).arguments(ir), self.inits(ir));
        printer.write(" : ");
        printer.functional_type(self.inits(ir).types(), self.results(ir).types());
        printer.write(" ");
        printer.region(self.before(ir), RegionStyle::WITHOUT_ARGUMENTS);
        printer.write(" do ");
        printer.region(self.after(ir), RegionStyle::FULL);
        printer.attribute_dictionary_with_keyword(self, &[]);
    }
}

/// Ends the first region of an `scf.while`, and says whether the loop goes on.
#[op(
    "scf.condition",
    traits(Pure, Terminator, HasParent<WhileOp>),
    implements(RegionExit),
    format = "`(` $condition `)` attr-dict ($values^ `:` type($values))?"
)]
pub struct ConditionOp {
    /// Whether the second region runs.
    condition: Operand<I1>,
    /// That region's arguments, or else the loop's results.
    values: Vec<Operand>,
}

impl RegionExit for ConditionOp {
    fn exit_operands(self, ir: &Ir) -> Range<usize> {
        1..self.operands(ir).len()
    }
}
