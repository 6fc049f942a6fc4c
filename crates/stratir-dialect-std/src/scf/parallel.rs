//! The parallel loop with reductions.
//!
//! It is no [`RegionBranch`]: its trips have no order, so no value can be carried from one to the next.

use stratir::builtin::IndexType;
use stratir::prelude::*;
use stratir::text::{RegionArgument, RegionStyle};

use super::CountedLoop;
use super::grids::{drop_single_parallel_dimensions, merge_nested_parallel};
use super::regions::{block_of, check_block, check_types, exit_of, parse_results, print_results};
use super::simplify::remove_short_parallel;
use super::trips::Trips;

/// Runs its body for each point of a grid, in any order or at once. A data race is undefined behaviour.
#[op(
    "scf.parallel",
    traits(SingleBlockImplicitTerminator<ReduceOp>, AutomaticAllocationScope, RecursiveMemoryEffects),
    implements(Verify, Loop, CountedLoop),
    patterns(remove_short_parallel, drop_single_parallel_dimensions, merge_nested_parallel),
    format = custom
)]
pub struct ParallelOp {
    /// The first value of each counter.
    lower_bounds: Vec<Operand<Index>>,
    /// What each counter stays below.
    upper_bounds: Vec<Operand<Index>>,
    /// The distance between each counter's values. It must be positive.
    steps: Vec<Operand<Index>>,
    /// What each reduction starts from.
    inits: Vec<Operand>,
    /// What each reduction gives.
    outputs: Vec<OpResult>,
    /// The region of the body.
    region: Region,
}

impl ParallelOp {
    /// The block that runs for each point. Its arguments are the counters.
    #[track_caller]
    pub fn body(self, ir: &Ir) -> Block {
        block_of(self.region(ir), ir)
    }

    /// The trips in each dimension.
    pub(super) fn dimensions(self, ir: &FoldContext<'_>) -> Vec<Trips> {
        let ranges = self.lower_bounds(ir).zip(self.upper_bounds(ir)).zip(self.steps(ir));
        ranges.map(|((lower, upper), step)| Trips::of_values(ir, [lower, upper, step], false)).collect()
    }

    pub(super) fn trips(self, ir: &FoldContext<'_>) -> Trips {
        Trips::product(self.dimensions(ir).into_iter())
    }
}

impl Verify for ParallelOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (op, rank) = (Op::from(self), self.steps(ir).len());
        let (body, reduce) = check_block::<ReduceOp>(op, ir, self.region(ir))?;
        let (lower, upper) = (self.lower_bounds(ir).len(), self.upper_bounds(ir).len());
        if rank == 0 || lower != rank || upper != rank {
            let counts = format_args!("{lower} lower bounds, {upper} upper bounds and {rank} steps");
            let problem =
                format_args!("needs one dimension or more, each with two bounds and a step, but has {counts}");
            return Err(op.error(ir, problem));
        }
        let mut steps = self.steps(ir).filter_map(|step| constant_index(step, ir));
        if let Some(step) = steps.find(|&step| step <= 0) {
            return Err(op.error(ir, format_args!("needs positive steps, but has {step}")));
        }
        check_types(op, ir, ("body's arguments", body.arguments(ir)), ("steps", self.steps(ir)))?;
        let (reductions, results) = (reduce.region_count(ir), op.results(ir));
        if reductions != results.len() {
            let counts = format_args!("{reductions} and {}", results.len());
            return Err(op.error(ir, format_args!("needs as many reductions as results, but has {counts}")));
        }
        if self.inits(ir).len() == results.len() {
            check_types(reduce, ir, ("operands", reduce.operands(ir)), ("loop's results", results.clone()))?;
        }
        check_types(op, ir, ("initial values", self.inits(ir)), ("results", results))
    }
}

/// The constant that `value` is. Its op may not be verified yet, so it is not asked to fold.
fn constant_index(value: Value, ir: &Ir) -> Option<i64> {
    let constant = value.defining_op(ir).filter(|op| op.has_trait::<ConstantLike>(ir))?;
    constant.attribute_as::<stratir::builtin::IntegerAttr>(ir, "value")?.value(ir).to_i64()
}

impl Loop for ParallelOp {
    fn runs_at_least_once(self, ir: &FoldContext<'_>, _: usize) -> bool {
        self.trips(ir).is_positive()
    }

    fn always_ends(self, _: &Ir) -> bool {
        true
    }

    fn counters(self, ir: &Ir) -> Vec<LoopCounter> {
        let ranges = self.lower_bounds(ir).zip(self.upper_bounds(ir)).zip(self.steps(ir));
        let counters = self.body(ir).arguments(ir).zip(ranges);
        counters.map(|(value, ((lower, upper), step))| LoopCounter::new(value, lower, upper, step)).collect()
    }
}

impl CountedLoop for ParallelOp {
    fn is_plain(self, ir: &Ir) -> bool {
        self.attribute(ir, "mapping").is_none()
    }

    /// Each reduction takes the trips' values in order.
    fn next_values(self, rewriter: &mut Rewriter<'_>, reduce: Op, carried: &[Value]) -> Vec<Value> {
        let point = rewriter.insertion_point().expect("new ops go to the end of the trip");
        let mut totals = Vec::new();
        for (index, &total) in carried.iter().enumerate() {
            let reduction = block_of(reduce.region_at(rewriter, index), rewriter);
            let (end, part) = (exit_of(reduction, rewriter), reduce.operand(rewriter, index));
            rewriter.inline_block(reduction, point, &[total, part]);
            totals.push(end.operand(rewriter, 0));
            rewriter.erase(end);
        }
        totals
    }

    fn has_independent_trips(self, _: &Ir) -> bool {
        true
    }
}

impl OpSyntax for ParallelOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (index, counters) =
            (Type::from(IndexType::new(parser.context())), parser.list("(", ")", OpParser::operand)?);
        let mut after = |text| {
            parser.expect(text)?;
            let names = parser.list("(", ")", OpParser::operand)?;
            if names.len() != counters.len() {
                let counts = format_args!("{}, not {}", counters.len(), names.len());
                return Err(parser.op_error(format_args!("needs one value for each counter after `{text}`: {counts}")));
            }
            parser.resolve_all(&names, &vec![index; names.len()])
        };
        let (lower, upper, steps) = (after("=")?, after("to")?, after("step")?);
        let inits = if parser.eat("init") { parser.list("(", ")", OpParser::operand)? } else { Vec::new() };
        let results = parse_results(parser)?;
        let inits = parser.resolve_all(&inits, &results)?;
        let arguments: Vec<_> = counters.into_iter().map(|name| RegionArgument::new(name, index)).collect();
        parser.region_with_implicit_terminator(&arguments)?;
        parser.attribute_dictionary()?;
        parser.build(Self::build(lower, upper, steps, inits, results))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.list(" (", ")", self.body(ir).arguments(ir), OpPrinter::value);
        printer.list(" = (", ")", self.lower_bounds(ir), OpPrinter::value);
        printer.list(" to (", ")", self.upper_bounds(ir), OpPrinter::value);
        printer.list(" step (", ")", self.steps(ir), OpPrinter::value);
        if !self.inits(ir).is_empty() {
            printer.list(" init (", ")", self.inits(ir), OpPrinter::value);
        }
        print_results(printer, self.results(ir));
        printer.write(" ");
        printer.region(self.region(ir), RegionStyle::WITHOUT_ARGUMENTS);
        printer.attribute_dictionary(self, &["operandSegmentSizes"]);
    }
}

/// Ends the body of an `scf.parallel`, and gives a value to each of its reductions.
#[op(
    "scf.reduce",
    traits(Terminator, HasParent<ParallelOp>, RecursiveMemoryEffects),
    implements(Verify),
    format = custom
)]
pub struct ReduceOp {
    /// This trip's values.
    values: Vec<Operand>,
    /// For each, how two such values combine into one. They are combined in any order.
    reductions: Vec<Region>,
}

impl Verify for ReduceOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (wanted, given) = (self.values(ir).len(), self.region_count(ir));
        if wanted != given {
            return Err(self.error(ir, format_args!("needs one region for each operand: {wanted}, not {given}")));
        }
        for (region, ty) in self.regions(ir).zip(self.values(ir).types()) {
            let (block, _) = check_block::<ReduceReturnOp>(self.into(), ir, region)?;
            if !block.arguments(ir).types().eq([ty; 2]) {
                let (ty, index) = (ty.display(ir), region.index(ir));
                return Err(self.error(ir, format_args!("needs two arguments of type {ty} in region {index}")));
            }
        }
        Ok(())
    }
}

impl OpSyntax for ReduceOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let mut values = Vec::new();
        if parser.eat("(") {
            let names = parser.operands()?;
            parser.expect(":")?;
            let types = parser.types()?;
            parser.expect(")")?;
            values = parser.resolve_all(&names, &types)?;
        }
        let mut regions = 0;
        if !values.is_empty() && parser.at("{") {
            regions = parser.separated(|parser| parser.region(&[]))?.len();
        }
        parser.attribute_dictionary()?;
        parser.build(Self::build(values, regions))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        if !self.values(ir).is_empty() {
            printer.list("(", " : ", self.values(ir), OpPrinter::value);
            printer.types(self.values(ir).types());
            printer.write(")");
        }
        printer.list(" ", "", self.regions(ir), |printer, region| printer.region(region, RegionStyle::FULL));
        printer.attribute_dictionary(self, &[]);
    }
}

/// Ends a region of an `scf.reduce`.
#[op(
    "scf.reduce.return",
    traits(Pure, Terminator, HasParent<ReduceOp>),
    implements(Verify),
    format = "$value attr-dict `:` type($value)"
)]
pub struct ReduceReturnOp {
    /// The combination of the region's two arguments.
    value: Operand,
}

impl Verify for ReduceReturnOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        match self.block(ir).and_then(|block| block.arguments(ir).types().next()) {
            Some(ty) if ty != self.value(ir).ty(ir) => {
                Err(self.error(ir, format_args!("must return {}, the type that is reduced", ty.display(ir))))
            }
            _ => Ok(()),
        }
    }
}
