//! The parallel loop whose trips fill parts of shared tensors.

use stratir::analysis::DataLayout;
use stratir::builtin::{IndexType, OpaqueAttr, RankedTensorType};
use stratir::num::Int;
use stratir::prelude::*;
use stratir::text::{RegionArgument, RegionStyle};

use super::CountedLoop;
use super::grids::simplify_forall_dimensions;
use super::regions::{Bindings, block_of, check_block, check_types, parse_results, print_result_list};
use super::simplify::remove_short_forall;
use super::trips::Trips;
use crate::arith::ConstantOp;

/// In a list of constants, it stands for the next operand.
pub(super) const DYNAMIC: i64 = i64::MIN;

/// Runs its body for each point of a grid, as if each had its own thread.
///
/// Each bound and step is an entry in a list of constants. Where that is `i64::MIN`, it is the next operand instead.
#[op(
    "scf.forall",
    traits(SingleBlockImplicitTerminator<InParallelOp>, AutomaticAllocationScope, RecursiveMemoryEffects),
    implements(Verify, Loop, CountedLoop),
    patterns(remove_short_forall, simplify_forall_dimensions),
    camel_case,
    format = custom
)]
pub struct ForallOp {
    /// The lower bounds that are values.
    dynamic_lower_bound: Vec<Operand<Index>>,
    /// The upper bounds that are values.
    dynamic_upper_bound: Vec<Operand<Index>>,
    /// The steps that are values.
    dynamic_step: Vec<Operand<Index>>,
    /// The first value of each counter.
    static_lower_bound: Property<Vec<i64>>,
    /// What each counter stays below.
    static_upper_bound: Property<Vec<i64>>,
    /// The distance between each counter's values.
    static_step: Property<Vec<i64>>,
    /// The shared tensors, before any trip.
    inits: Vec<Operand<RankedTensorType>>,
    /// Which of a device's processors each dimension is spread over.
    mapping: Option<Property<ArrayOf<Attribute>>>,
    /// The shared tensors, after all trips.
    outputs: Vec<OpResult>,
    /// The region of the body.
    region: Region,
}

impl ForallOp {
    /// The block that runs for each point. Its arguments are the counters, and then the shared tensors.
    #[track_caller]
    pub fn body(self, ir: &Ir) -> Block {
        block_of(self.region(ir), ir)
    }

    /// The lower bounds, the upper bounds and the steps.
    pub(crate) fn lists(self, ir: &Ir) -> [(Vec<i64>, Values<'_>); 3] {
        [
            (self.static_lower_bound(ir), self.dynamic_lower_bound(ir)),
            (self.static_upper_bound(ir), self.dynamic_upper_bound(ir)),
            (self.static_step(ir), self.dynamic_step(ir)),
        ]
    }

    /// As [`Self::lists`], with each entry that is known to be constant.
    pub(crate) fn constants(self, ir: &FoldContext<'_>) -> [Vec<Option<i64>>; 3] {
        self.lists(ir).map(|(entries, mut operands)| {
            let known = |entry| if entry == DYNAMIC { ir.int(operands.next()?)?.to_i64() } else { Some(entry) };
            entries.into_iter().map(known).collect()
        })
    }

    /// The trips in each dimension.
    pub(super) fn dimensions(self, ir: &FoldContext<'_>) -> Vec<Trips> {
        let (lists, width) = (self.constants(ir), DataLayout::index_width_at(ir, self));
        let constant = |entry: i64| Int::from_i64(width, entry);
        (0..lists[0].len()).map(|dim| Trips::of(lists.each_ref().map(|list| list[dim].map(constant)), false)).collect()
    }

    pub(super) fn trips(self, ir: &FoldContext<'_>) -> Trips {
        Trips::product(self.dimensions(ir).into_iter())
    }

    /// The lower bounds, the upper bounds and the steps as values. It creates the constants.
    pub(crate) fn range_values(self, rewriter: &mut Rewriter<'_>) -> [Vec<Value>; 3] {
        let index = IndexType::new(rewriter);
        let lists = self.lists(rewriter).map(|(entries, operands)| (entries, operands.to_vec().into_iter()));
        lists.map(|(entries, mut operands)| {
            let value = |entry| match (entry == DYNAMIC).then(|| operands.next()).flatten() {
                Some(operand) => operand,
                None => rewriter.create(ConstantOp::int(rewriter, index, entry)).result(rewriter),
            };
            entries.into_iter().map(value).collect()
        })
    }
}

impl Verify for ForallOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (op, lists) = (Op::from(self), self.lists(ir));
        let ((body, _), rank) = (check_block::<InParallelOp>(op, ir, self.region(ir))?, lists[0].0.len());
        for ((entries, operands), name) in lists.iter().zip(["lower bounds", "upper bounds", "steps"]) {
            let (listed, open) = (entries.len(), entries.iter().filter(|&&entry| entry == DYNAMIC).count());
            if listed != rank {
                let problem =
                    format_args!("needs two bounds and a step for each dimension: {rank} {name}, not {listed}");
                return Err(op.error(ir, problem));
            }
            if open != operands.len() {
                let problem =
                    format_args!("needs an operand for each of its open {name}: {open}, not {}", operands.len());
                return Err(op.error(ir, problem));
            }
        }
        let arguments = body.arguments(ir);
        if arguments.types().take(rank).filter(|ty| ty.is::<IndexType>(ir)).count() != rank {
            return Err(
                op.error(ir, format_args!("needs an index for each dimension as its body's first {rank} arguments"))
            );
        }
        let shared = ("shared tensors", self.inits(ir));
        check_types(op, ir, shared.clone(), ("results", op.results(ir)))?;
        check_types(op, ir, shared, ("body's last arguments", arguments.slice(rank..usize::MAX)))?;
        let mapping = self.mapping(ir).map_or(&[][..], |mapping| mapping.items(ir));
        let is_builtin = |item: &Attribute| item.kind_name(ir).starts_with("builtin.") && !item.is::<OpaqueAttr>(ir);
        if !mapping.is_empty() && (mapping.len() != rank || mapping.iter().any(is_builtin)) {
            return Err(op.error(
                ir,
                format_args!("needs a device dialect's attribute for each of {rank} dimensions in its mapping"),
            ));
        }
        Ok(())
    }
}

impl Loop for ForallOp {
    fn runs_at_least_once(self, ir: &FoldContext<'_>, _: usize) -> bool {
        self.trips(ir).is_positive()
    }

    fn always_ends(self, _: &Ir) -> bool {
        true
    }

    fn counters(self, ir: &Ir) -> Vec<LoopCounter> {
        let [lower, upper, steps] = self.lists(ir).map(|(entries, mut operands)| {
            let bound = |entry| match entry {
                DYNAMIC => LoopBound::Value(operands.next().expect("each open entry must have an operand")),
                _ => LoopBound::Constant(entry),
            };
            entries.into_iter().map(bound).collect::<Vec<_>>()
        });
        let values = self.body(ir).arguments(ir).take(lower.len());
        values.enumerate().map(|(dim, value)| LoopCounter::new(value, lower[dim], upper[dim], steps[dim])).collect()
    }
}

impl CountedLoop for ForallOp {
    fn is_plain(self, ir: &Ir) -> bool {
        let is_mapped = self.mapping(ir).is_some_and(|mapping| !mapping.items(ir).is_empty());
        let exit = self.body(ir).last_op(ir).expect("a valid body has a terminator");
        !is_mapped && self.inits(ir).is_empty() && exit.region_at(ir, 0).ops(ir).next().is_none()
    }

    fn has_independent_trips(self, _: &Ir) -> bool {
        true
    }
}

/// Reads `(%value, 4, ...)`.
fn parse_list(parser: &mut OpParser<'_, '_>) -> Result<(Vec<i64>, Vec<Value>)> {
    let (index, mut operands) = (IndexType::new(parser.context()), Vec::new());
    let entries = parser.list("(", ")", |parser| {
        if !parser.at("%") {
            return parser.integer();
        }
        let name = parser.operand()?;
        operands.push(parser.resolve(name, index)?);
        Ok(DYNAMIC)
    })?;
    Ok((entries, operands))
}

fn print_list(printer: &mut OpPrinter<'_>, opening: &str, (entries, mut operands): (Vec<i64>, Values<'_>)) {
    printer.list(opening, ")", entries, |printer, entry| match (entry == DYNAMIC).then(|| operands.next()).flatten() {
        Some(operand) => printer.value(operand),
        None => printer.signed(entry),
    });
}

impl OpSyntax for ForallOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (index, counters) = (IndexType::new(parser.context()), parser.list("(", ")", OpParser::operand)?);
        let (lower, upper, steps) = if parser.eat("in") {
            ((vec![0; counters.len()], Vec::new()), parse_list(parser)?, (vec![1; counters.len()], Vec::new()))
        } else {
            let mut after = |text| parser.expect(text).and_then(|()| parse_list(parser));
            (after("=")?, after("to")?, after("step")?)
        };
        let (bindings, results) = match parser.eat("shared_outs") {
            true => (Bindings::parse(parser)?, parse_results(parser)?),
            false => Default::default(),
        };
        let mut arguments: Vec<_> = counters.into_iter().map(|name| RegionArgument::new(name, index)).collect();
        let inits = bindings.resolve(parser, &results, &mut arguments)?;
        parser.region_with_implicit_terminator(&arguments)?;
        parser.attribute_dictionary()?;
        parser.build(Self::build(lower.1, upper.1, steps.1, lower.0, upper.0, steps.0, inits, results))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let ([lower, upper, steps], arguments) = (self.lists(ir), self.body(ir).arguments(ir));
        let (rank, [known_lower, _, known_steps]) = (lower.0.len(), self.constants(&FoldContext::new(ir)));
        printer.list(" (", ")", arguments.slice(0..rank), OpPrinter::value);
        if known_lower.iter().all(|&bound| bound == Some(0)) && known_steps.iter().all(|&step| step == Some(1)) {
            print_list(printer, " in (", upper);
        } else {
            print_list(printer, " = (", lower);
            print_list(printer, " to (", upper);
            print_list(printer, " step (", steps);
        }
        Bindings::print(printer, " shared_outs(", arguments.slice(rank..usize::MAX), self.inits(ir));
        print_result_list(printer, self.results(ir));
        printer.write(" ");
        let has_updates = self.body(ir).last_op(ir).is_some_and(|last| last.region_at(ir, 0).ops(ir).next().is_some());
        let style = RegionStyle::WITHOUT_ARGUMENTS.terminator(has_updates || !self.results(ir).is_empty());
        printer.region(self.region(ir), style);
        printer
            .attribute_dictionary(self, &["operandSegmentSizes", "staticLowerBound", "staticUpperBound", "staticStep"]);
    }
}

/// Ends the body of an `scf.forall`.
#[op(
    "scf.forall.in_parallel",
    traits(Terminator, HasParent<ForallOp>, GraphRegions, NoTerminator, RecursiveMemoryEffects),
    implements(Verify),
    format = "$region attr-dict"
)]
pub struct InParallelOp {
    /// The ops that write this trip's parts of the shared tensors, in no order.
    region: Region,
}

impl Verify for InParallelOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.region(ir).is_empty(ir) { Err(self.error(ir, "needs a block in its region")) } else { Ok(()) }
    }
}
