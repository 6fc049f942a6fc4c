//! The sequential loop.

use std::ops::Range;

use stratir::affine::AffineExprKind;
use stratir::builtin::{AffineMapAttr, IndexType, IntegerAttr};
use stratir::define::PropertyKind;
use stratir::prelude::*;
use stratir::text::{RegionArgument, RegionStyle};
use stratir_dialect_std::support::index_attribute;
use stratir_dialect_std::support::{Bindings, check_block, check_types, print_result_list, require};
use stratir_dialect_std::support::{refuse_allocations, replace_by_block, replace_by_values, simplify_for_values};

use super::arithmetic::{is_total, lone_operand};
use super::bound_map::evaluate;
use super::simplify::{Extreme, Trips, simplify_maps, without_redundant};
use super::syntax::print_application;
use super::syntax::{check_operand_count, index_type, parse_attributes, parse_index, parse_operands_of};
use super::{ApplyOp, BoundMap, UsesMaps, YieldOp};

/// The kind of a loop's step: an integer of type `index`, which is read as an `i64`.
#[derive(Debug)]
pub struct Step(());

impl PropertyKind for Step {
    type Value = i64;

    fn describe() -> String {
        "an integer of type index".into()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        attribute.cast::<IntegerAttr>(context).is_some_and(|integer| integer.ty(context).is::<IndexType>(context))
    }

    fn decode(attribute: Attribute, context: &Context) -> i64 {
        attribute.expect_cast::<IntegerAttr>(context).value(context).to_i64().expect("an index has 64 bits")
    }

    fn encode(value: i64, context: &Context) -> Attribute {
        index_attribute(context, value).into()
    }
}

/// Runs its body for each value of a counter, from the greatest lower bound up to but not including the least upper one.
///
/// The body's arguments are the counter and the carried values. It yields the carried values of the next trip.
#[op(
    "affine.for",
    traits(
        SingleBlockImplicitTerminator<YieldOp>,
        AutomaticAllocationScope,
        RecursiveMemoryEffects,
        RecursivelySpeculatable,
        RestrictsOperands
    ),
    implements(Verify, RegionBranch, CarriesValues, Loop, Speculation, UsesMaps, InferIntRange),
    patterns(simplify_maps, drop_redundant_bounds, remove_short_loop, simplify_for_values),
    camel_case,
    format = custom
)]
pub struct ForOp {
    /// The dimensions and symbols of the lower bounds.
    lower_bound_operands: Vec<Operand<Index>>,
    /// The dimensions and symbols of the upper bounds.
    upper_bound_operands: Vec<Operand<Index>>,
    /// The carried values of the first trip.
    inits: Vec<Operand>,
    /// The counter starts at the greatest of its results.
    lower_bound_map: Property<AffineMapAttr>,
    /// The counter stays below each of its results.
    upper_bound_map: Property<AffineMapAttr>,
    /// What is added to the counter after each trip.
    step: Property<Step>,
    /// What the last trip yields or, with no trips, the initial values.
    outputs: Vec<OpResult>,
    /// The region of the body.
    region: Region,
}

impl ForOp {
    stratir_dialect_std::for_loop_accessors!();

    /// The lower bounds.
    pub fn lower_bound(self, ir: &Ir) -> BoundMap {
        BoundMap::of_property(ir, self.lower_bound_map(ir), self.lower_bound_operands(ir))
    }

    /// The upper bounds.
    pub fn upper_bound(self, ir: &Ir) -> BoundMap {
        BoundMap::of_property(ir, self.upper_bound_map(ir), self.upper_bound_operands(ir))
    }

    /// The number of trips, if the constants that `ir` knows decide it.
    #[doc(alias = "getConstantTripCount")]
    pub fn trip_count(self, ir: &FoldContext<'_>) -> Option<u64> {
        let first =
            Extreme::Max.of(evaluate(ir, self.lower_bound_map(ir).value(ir), self.lower_bound_operands(ir))?)?;
        let end = Extreme::Min.of(evaluate(ir, self.upper_bound_map(ir).value(ir), self.upper_bound_operands(ir))?)?;
        let step = u64::try_from(self.step(ir)).ok().filter(|&step| step > 0)?;
        Some(if first < end { end.abs_diff(first).div_ceil(step) } else { 0 })
    }
}

impl Verify for ForOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let op = Op::from(self);
        let (body, _) = check_block::<YieldOp>(op, ir, self.region(ir))?;
        let check_bound = |map: AffineMapAttr, operands: Values<'_>| {
            require!(!map.value(ir).results().is_empty(), "needs at least one lower and one upper bound")
                .and(check_operand_count(map.value(ir), operands.len()))
        };
        let has_counter = body.arguments(ir).types().next() == Some(index_type(ir));
        require!(has_counter, "needs a counter of type index as its body's first argument")
            .and(check_bound(self.lower_bound_map(ir), self.lower_bound_operands(ir)))
            .and(check_bound(self.upper_bound_map(ir), self.upper_bound_operands(ir)))
            .map_err(|problem| op.error(ir, problem))?;
        check_types(op, ir, ("initial values", self.inits(ir)), ("results", op.results(ir)))?;
        check_types(op, ir, ("carried arguments", self.carried(ir)), ("results", op.results(ir)))
    }
}

impl UsesMaps for ForOp {
    fn bound_maps(self, ir: &Ir) -> Vec<BoundMap> {
        vec![self.lower_bound(ir), self.upper_bound(ir)]
    }

    fn set_bound_maps(self, rewriter: &mut Rewriter<'_>, maps: &[BoundMap]) {
        self.set_lower_bound_map(rewriter, maps[0].attribute(rewriter));
        self.set_upper_bound_map(rewriter, maps[1].attribute(rewriter));
        self.set_lower_bound_operands(rewriter, maps[0].values());
        self.set_upper_bound_operands(rewriter, maps[1].values());
    }
}

impl RegionBranch for ForOp {
    fn targets(self, ir: &FoldContext<'_>, source: Flow) -> Vec<Flow> {
        match (source, self.trip_count(ir)) {
            (Flow::Parent, Some(0)) | (Flow::Region(_), Some(1)) => vec![Flow::Parent],
            (Flow::Parent, Some(_)) => vec![Flow::Region(0)],
            _ => vec![Flow::Region(0), Flow::Parent],
        }
    }

    fn all_targets(self, _: &Ir, _: Flow) -> Vec<Flow> {
        // The body of a loop of one trip has arguments for its carried values all the same.
        vec![Flow::Region(0), Flow::Parent]
    }

    fn entry_operands(self, ir: &Ir) -> Range<usize> {
        let end = self.operands(ir).len();
        end - self.inits(ir).len()..end
    }

    fn own_arguments(self, _: &Ir, _: usize) -> usize {
        1
    }
}

impl CarriesValues for ForOp {}

/// The bound that the results of a map are, if they are just one number or operand.
pub(super) fn plain_bound(bound: &BoundMap) -> Option<LoopBound> {
    let [only] = bound.results() else { return None };
    let operand = lone_operand(only, bound.map().dim_count()).map(|position| bound.operands()[position].into());
    operand.or_else(|| only.as_constant().map(LoopBound::from))
}

impl Loop for ForOp {
    fn runs_at_least_once(self, ir: &FoldContext<'_>, _: usize) -> bool {
        self.trip_count(ir) > Some(0)
    }

    fn always_ends(self, _: &Ir) -> bool {
        true
    }

    fn counters(self, ir: &Ir) -> Vec<LoopCounter> {
        let bounds = plain_bound(&self.lower_bound(ir)).zip(plain_bound(&self.upper_bound(ir)));
        Vec::from_iter(bounds.map(|(lower, upper)| LoopCounter::new(self.counter(ir), lower, upper, self.step(ir))))
    }
}

impl Speculation for ForOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        let maps = [self.lower_bound_map(ir), self.upper_bound_map(ir)];
        self.step(ir) == 1 && maps.iter().flat_map(|map| map.value(ir).results()).all(is_total)
    }
}

fn drop_redundant_bounds(op: ForOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (lower, upper) = (op.lower_bound(rewriter), op.upper_bound(rewriter));
    let fewer = (without_redundant(rewriter, &lower, Extreme::Max), without_redundant(rewriter, &upper, Extreme::Min));
    NoMatch::unless(fewer.0.is_some() || fewer.1.is_some(), "each bound may decide")?;
    op.set_bound_maps(rewriter, &[fewer.0.unwrap_or(lower), fewer.1.unwrap_or(upper)]);
    Ok(())
}

fn remove_short_loop(op: ForOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (lower, inits) = (op.lower_bound(rewriter), op.inits(rewriter).to_vec());
    match Trips::of(rewriter, &lower, &op.upper_bound(rewriter), op.step(rewriter)) {
        Trips::Zero => replace_by_values(op.into(), inits, rewriter),
        // The greatest of several lower bounds would not be a valid dimension.
        Trips::One if lower.results().len() == 1 => {
            let body = op.body(rewriter);
            refuse_allocations(body, rewriter)?;
            let is_used_inside = |result: Value| result.users(rewriter).any(|user| op.contains(rewriter, user));
            NoMatch::unless(!op.results(rewriter).any(is_used_inside), "it depends on itself")?;
            let counter = ApplyOp::create_or_fold(rewriter, &lower);
            replace_by_block(op.into(), body, &[&[counter], &inits[..]].concat(), rewriter)
        }
        _ => NoMatch::because("it may run many times"),
    }
}

/// Reads a number, a value, or a map with its operands. `keyword` must come before a map with several results.
fn parse_bound(parser: &mut OpParser<'_, '_>, keyword: &str) -> Result<BoundMap> {
    let has_keyword = parser.eat(keyword);
    if parser.at("%") {
        return parse_index(parser).map(BoundMap::of_symbol);
    }
    let (context, start) = (parser.context(), parser.position());
    let attribute = parser.attribute_of_type(index_type(context))?;
    if let Some(number) = attribute.cast::<IntegerAttr>(context).and_then(|number| number.value(context).to_i64()) {
        return Ok(number.into());
    }
    let Some(map) = attribute.cast::<AffineMapAttr>(context).map(|map| map.value(context)) else {
        return Err(parser.error_at(start, "expected a bound: a number, a value, or a map with its operands"));
    };
    let operands = parse_operands_of(parser, map.dim_count(), map.symbol_count())?;
    if map.results().len() > 1 && !has_keyword {
        return Err(parser.error_at(start, format_args!("expected `{keyword}` before a bound with several results")));
    }
    Ok(BoundMap::new(map.clone(), operands))
}

fn print_bound(printer: &mut OpPrinter<'_>, keyword: &str, attribute: AffineMapAttr, operands: Values<'_>) {
    let map = attribute.value(printer.ir());
    match (map.results(), map.dim_count(), map.symbol_count()) {
        ([only], 0, 0) if only.as_constant().is_some() => printer.display(only),
        ([only], 0, 1) if only.kind() == AffineExprKind::Symbol(0) => printer.values(operands),
        ([_], _, _) => print_application(printer, attribute, operands),
        _ => {
            printer.write(keyword);
            print_application(printer, attribute, operands);
        }
    }
}

const PROPERTIES: &[&str] = &["lowerBoundMap", "upperBoundMap", "step", "operandSegmentSizes"];

impl OpSyntax for ForOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (context, counter) = (parser.context(), parser.operand()?);
        let mut arguments = vec![RegionArgument::new(counter, index_type(context)).at(parser.trailing_location()?)];
        parser.expect("=")?;
        let lower = parse_bound(parser, "max")?;
        parser.expect("to")?;
        let upper = parse_bound(parser, "min")?;
        let (mut step, mut inits, mut results) = (1, Vec::new(), Vec::new());
        if parser.eat("step") {
            let (start, given) = (parser.position(), parser.attribute_of_type(index_type(context))?);
            let number = given.cast::<IntegerAttr>(context).and_then(|number| number.value(context).to_i64());
            step =
                number.filter(|&step| step >= 0).ok_or_else(|| parser.error_at(start, "expected a positive step"))?;
        }
        if parser.eat("iter_args") {
            let bindings = Bindings::parse(parser)?;
            parser.expect("->")?;
            results = parser.result_types()?;
            inits = bindings.resolve(parser, &results, &mut arguments)?;
        }
        parser.region_with_implicit_terminator(&arguments)?;
        parse_attributes(parser, PROPERTIES)?;
        let maps = [lower.attribute(context), upper.attribute(context)];
        parser.build(Self::build(lower.values(), upper.values(), inits, maps[0], maps[1], step, results))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.write(" ");
        printer.value(self.counter(ir));
        printer.write(" = ");
        print_bound(printer, "max ", self.lower_bound_map(ir), self.lower_bound_operands(ir));
        printer.write(" to ");
        print_bound(printer, "min ", self.upper_bound_map(ir), self.upper_bound_operands(ir));
        if self.step(ir) != 1 {
            printer.write(" step ");
            printer.signed(self.step(ir));
        }
        Bindings::print(printer, " iter_args(", self.carried(ir), self.inits(ir));
        print_result_list(printer, self.results(ir));
        printer.write(" ");
        printer.region(self.region(ir), RegionStyle::WITHOUT_ARGUMENTS.terminator(!self.results(ir).is_empty()));
        printer.attribute_dictionary(self, PROPERTIES);
    }
}
