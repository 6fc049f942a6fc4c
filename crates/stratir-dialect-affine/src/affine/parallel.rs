//! The parallel loop.

use stratir::builtin::Signedness;
use stratir::builtin::{AffineMapAttr, ArrayAttr, DenseElementsAttr, FloatType, IntegerType, RankedTensorType};
use stratir::define::PropertyKind;
use stratir::num::Int;
use stratir::prelude::*;
use stratir::text::{RegionArgument, RegionStyle};
use stratir_dialect_std::arith::AtomicRmwKind;
use stratir_dialect_std::support::{Checked, block_of, check_block, check_count, parse_results, print_result_list};
use stratir_dialect_std::support::{require, shown};

use super::arithmetic::is_total;
use super::sequential::plain_bound;
use super::simplify::{Trips, simplify_maps};
use super::syntax::{index_type, parse_attributes, parse_exprs};
use super::{BoundMap, UsesMaps, YieldOp};

/// The kind of a property that says how many results of a map belong to each counter: dense elements of type `i32`.
#[derive(Debug)]
pub struct Groups(());

impl PropertyKind for Groups {
    type Value = DenseElementsAttr;

    fn describe() -> String {
        "dense elements of type i32".into()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        attribute.cast::<DenseElementsAttr>(context).is_some_and(|it| it.element_type(context).is_signless(context, 32))
    }

    fn decode(attribute: Attribute, context: &Context) -> DenseElementsAttr {
        attribute.expect_cast(context)
    }

    fn encode(value: DenseElementsAttr, _: &Context) -> Attribute {
        value.into()
    }
}

/// Runs its body for each point of a grid, in any order or at once, and reduces what the trips yield.
#[op(
    "affine.parallel",
    traits(
        SingleBlockImplicitTerminator<YieldOp>,
        AutomaticAllocationScope,
        RecursiveMemoryEffects,
        RecursivelySpeculatable,
        RestrictsOperands
    ),
    implements(Verify, Loop, Speculation, UsesMaps, InferIntRange),
    patterns(simplify_maps, remove_idle_loop),
    camel_case,
    format = custom
)]
pub struct ParallelOp {
    /// How the values for each result are combined.
    reductions: Property<ArrayOf<AtomicRmwKind>>,
    /// The lower bounds of all the counters. Each starts at the greatest of its own.
    lower_bounds_map: Property<AffineMapAttr>,
    /// How many lower bounds each counter has.
    lower_bounds_groups: Property<Groups>,
    /// The upper bounds of all the counters. Each stays below all its own.
    upper_bounds_map: Property<AffineMapAttr>,
    /// How many upper bounds each counter has.
    upper_bounds_groups: Property<Groups>,
    /// The step of each counter.
    steps: Property<ArrayOf<i64>>,
    /// The operands of the lower bounds, and then those of the upper ones.
    map_operands: Vec<Operand<Index>>,
    /// The reductions. With no trips, each is the identity of its operation.
    outputs: Vec<OpResult>,
    /// The region of the body, whose arguments are the counters.
    region: Region,
}

/// The values that one counter of a [`ParallelOp`] takes.
#[derive(Clone, Debug)]
pub struct Extent {
    lower: BoundMap,
    upper: BoundMap,
    step: i64,
}

impl Extent {
    /// From the greatest result of `lower`, up to but not including the least of `upper`.
    pub fn new(lower: impl Into<BoundMap>, upper: impl Into<BoundMap>, step: i64) -> Self {
        Self { lower: lower.into(), upper: upper.into(), step }
    }

    /// The lower bounds.
    pub fn lower(&self) -> &BoundMap {
        &self.lower
    }

    /// The upper bounds.
    pub fn upper(&self) -> &BoundMap {
        &self.upper
    }

    /// The distance between the counter's values.
    pub fn step(&self) -> i64 {
        self.step
    }
}

fn group_sizes(groups: DenseElementsAttr, ir: &Ir) -> impl Iterator<Item = usize> {
    // A splat is stored once.
    groups
        .bits(ir)
        .cycle()
        .take(groups.count(ir) as usize)
        .map(|size| size.to_u64().map_or(usize::MAX, |size| size as usize))
}

fn items<K: PropertyKind>(array: ArrayAttr, ir: &Ir) -> impl Iterator<Item = K::Value> {
    array.items(ir).iter().map(|&item| K::decode(item, ir))
}

impl ParallelOp {
    /// The block that runs for each point.
    #[track_caller]
    pub fn body(self, ir: &Ir) -> Block {
        block_of(self.region(ir), ir)
    }

    /// How the values for each result are combined.
    pub fn reduction_kinds(self, ir: &Ir) -> Vec<AtomicRmwKind> {
        items::<AtomicRmwKind>(self.reductions(ir), ir).collect()
    }

    /// The bounds and the step of each counter.
    pub fn extents(self, ir: &Ir) -> Vec<Extent> {
        let split = |all: &BoundMap, groups: DenseElementsAttr| {
            let mut results = all.results().iter().cloned();
            group_sizes(groups, ir).map(|size| all.with_results(results.by_ref().take(size))).collect::<Vec<_>>()
        };
        let maps = self.bound_maps(ir);
        let (lower, upper) =
            (split(&maps[0], self.lower_bounds_groups(ir)), split(&maps[1], self.upper_bounds_groups(ir)));
        let bounds = lower.into_iter().zip(upper).zip(items::<i64>(self.steps(ir), ir));
        bounds.map(|((lower, upper), step)| Extent { lower, upper, step }).collect()
    }

    /// The operands of the lower bounds, and of the upper ones.
    fn split_operands(self, ir: &Ir) -> [Values<'_>; 2] {
        let (operands, count) = (self.map_operands(ir), self.lower_bounds_map(ir).value(ir).input_count());
        [operands.slice(0..count), operands.slice(count..usize::MAX)]
    }

    pub(super) fn builder(
        context: &Context,
        [lower, upper]: [Vec<BoundMap>; 2],
        steps: Vec<i64>,
        reductions: Vec<AtomicRmwKind>,
        results: Vec<Type>,
    ) -> ParallelOpBuilder {
        let groups = |bounds: &[BoundMap]| {
            let ty = RankedTensorType::new(context, [bounds.len() as i64], IntegerType::signless(context, 32), None);
            let sizes = bounds.iter().map(|bound| Int::from_u64(32, bound.results().len() as u64));
            DenseElementsAttr::from_ints(context, ty, sizes).expect("the type has one element for each size")
        };
        let (all_lower, all_upper) = (BoundMap::concat(&lower), BoundMap::concat(&upper));
        let reductions: Vec<_> = reductions.into_iter().map(|kind| AtomicRmwKind::encode(kind, context)).collect();
        let steps: Vec<_> = steps.into_iter().map(|step| i64::encode(step, context)).collect();
        Self::build(
            ArrayAttr::new(context, reductions),
            all_lower.attribute(context),
            groups(&lower),
            all_upper.attribute(context),
            groups(&upper),
            ArrayAttr::new(context, steps),
            all_lower.values().chain(all_upper.values()),
            results,
        )
    }

    fn check(self, ir: &Ir, counters: Values<'_>) -> Checked {
        require!(counters.types().all(|ty| ty == index_type(ir)), "needs counters of type index")?;
        check_count("one step for each counter", counters.len(), self.steps(ir).items(ir).len())?;
        let mut inputs = 0;
        for (map, groups) in [
            (self.lower_bounds_map(ir).value(ir), self.lower_bounds_groups(ir)),
            (self.upper_bounds_map(ir).value(ir), self.upper_bounds_groups(ir)),
        ] {
            let group_count = groups.count(ir).try_into().unwrap_or(usize::MAX);
            check_count("one group of bounds for each counter", counters.len(), group_count)?;
            require!(
                group_sizes(groups, ir).all(|size| size > 0),
                "needs a lower and an upper bound for each counter"
            )?;
            let total = group_sizes(groups, ir).fold(0, usize::saturating_add);
            check_count("one result of a map for each bound", total, map.results().len())?;
            inputs += map.input_count();
        }
        check_count("one operand for each dimension and symbol", inputs, self.operands(ir).len())?;
        let kinds = self.reduction_kinds(ir);
        check_count("one reduction for each result", self.results(ir).len(), kinds.len())?;
        for (kind, ty) in kinds.into_iter().zip(self.results(ir).types()) {
            require!(can_reduce(ir, kind, ty), "cannot reduce {} with `{}`", shown(ir, ty), kind.keyword())?;
        }
        Ok(())
    }
}

/// These are the pairs that MLIR accepts.
fn can_reduce(context: &Context, kind: AtomicRmwKind, ty: Type) -> bool {
    use AtomicRmwKind::*;
    let signedness = ty.cast::<IntegerType>(context).map(|integer| integer.signedness(context));
    match kind {
        Assign => true,
        Addf | Mulf | Maximumf | Minimumf => ty.is::<FloatType>(context),
        Addi | Muli | Ori | Andi => signedness.is_some(),
        Maxs | Mins => signedness == Some(Signedness::Signed),
        Maxu | Minu => signedness == Some(Signedness::Unsigned),
        _ => false,
    }
}

impl Verify for ParallelOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (body, _) = check_block::<YieldOp>(self.into(), ir, self.region(ir))?;
        self.check(ir, body.arguments(ir)).map_err(|problem| self.error(ir, problem))
    }
}

impl UsesMaps for ParallelOp {
    fn bound_maps(self, ir: &Ir) -> Vec<BoundMap> {
        let maps = [self.lower_bounds_map(ir), self.upper_bounds_map(ir)].into_iter();
        maps.zip(self.split_operands(ir)).map(|(map, operands)| BoundMap::of_property(ir, map, operands)).collect()
    }

    fn set_bound_maps(self, rewriter: &mut Rewriter<'_>, maps: &[BoundMap]) {
        self.set_lower_bounds_map(rewriter, maps[0].attribute(rewriter));
        self.set_upper_bounds_map(rewriter, maps[1].attribute(rewriter));
        self.set_map_operands(rewriter, maps[0].values().chain(maps[1].values()));
    }
}

impl Loop for ParallelOp {
    fn runs_at_least_once(self, ir: &FoldContext<'_>, _: usize) -> bool {
        let trips = |extent: &Extent| Trips::of(ir, &extent.lower, &extent.upper, extent.step);
        self.extents(ir).iter().all(|extent| matches!(trips(extent), Trips::One | Trips::AtLeastOne))
    }

    fn always_ends(self, _: &Ir) -> bool {
        true
    }

    fn counters(self, ir: &Ir) -> Vec<LoopCounter> {
        let counter = |(value, extent): (Value, Extent)| {
            Some(LoopCounter::new(value, plain_bound(&extent.lower)?, plain_bound(&extent.upper)?, extent.step))
        };
        self.body(ir).arguments(ir).zip(self.extents(ir)).map(counter).collect::<Option<_>>().unwrap_or_default()
    }
}

impl Speculation for ParallelOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        let maps = [self.lower_bounds_map(ir), self.upper_bounds_map(ir)];
        items::<i64>(self.steps(ir), ir).all(|step| step > 0)
            && maps.iter().flat_map(|map| map.value(ir).results()).all(is_total)
    }
}

fn remove_idle_loop(op: ParallelOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    NoMatch::unless(op.is_unused(rewriter), "its results are used")?;
    let is_empty = |extent: &Extent| Trips::of(rewriter, &extent.lower, &extent.upper, extent.step) == Trips::Zero;
    NoMatch::unless(op.extents(rewriter).iter().any(is_empty), "it may run")?;
    rewriter.erase(op);
    Ok(())
}

/// Reads `(%i, max(0, %j))`, where `keyword` is `max`.
fn parse_bounds(parser: &mut OpParser<'_, '_>, keyword: &str) -> Result<Vec<BoundMap>> {
    parser.list("(", ")", |parser| {
        let brackets = parser.eat(keyword).then_some(["(", ")"]);
        parse_exprs(parser, brackets)
    })
}

fn print_bounds(printer: &mut OpPrinter<'_>, opening: &str, map: AffineMapAttr, sizes: Vec<usize>, values: Values<'_>) {
    let map = map.value(printer.ir());
    let mut results = map.results().iter();
    printer.list("(", ")", sizes, |printer, size| {
        let (open, close) = if size == 1 { ("", "") } else { (opening, ")") };
        let group = results.by_ref().take(size);
        printer.list(open, close, group, |printer, expr| printer.affine_expr(expr, map.dim_count(), values.clone()));
    });
}

fn parse_reduction(parser: &mut OpParser<'_, '_>) -> Result<AtomicRmwKind> {
    let (start, name) = (parser.position(), parser.string()?);
    let name = String::from_utf8_lossy(&name);
    AtomicRmwKind::from_keyword(&name).ok_or_else(|| parser.error_at(start, format_args!("`{name}` is no reduction")))
}

const PROPERTIES: &[&str] =
    &["reductions", "lowerBoundsMap", "lowerBoundsGroups", "upperBoundsMap", "upperBoundsGroups", "steps"];

impl OpSyntax for ParallelOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let index = index_type(parser.context());
        let counters = parser.list("(", ")", |parser| {
            Ok(RegionArgument::new(parser.operand()?, index).at(parser.trailing_location()?))
        })?;
        parser.expect("=")?;
        let lower = parse_bounds(parser, "max")?;
        parser.expect("to")?;
        let upper = parse_bounds(parser, "min")?;
        let mut steps = vec![1; counters.len()];
        if parser.eat("step") {
            let given = parse_exprs(parser, Some(["(", ")"]))?;
            let numbers = given.results().iter().map(|step| step.as_constant()).collect::<Option<_>>();
            steps = numbers.ok_or_else(|| parser.op_error("needs steps that are constant"))?;
        }
        let reductions = if parser.eat("reduce") { parser.list("(", ")", parse_reduction)? } else { Vec::new() };
        let results = parse_results(parser)?;
        parser.region_with_implicit_terminator(&counters)?;
        parse_attributes(parser, PROPERTIES)?;
        parser.build(Self::builder(parser.context(), [lower, upper], steps, reductions, results))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let [lower, upper] = self.split_operands(ir);
        let sizes = |groups| group_sizes(groups, ir).collect();
        printer.list(" (", ") = ", self.body(ir).arguments(ir), OpPrinter::value);
        print_bounds(printer, "max(", self.lower_bounds_map(ir), sizes(self.lower_bounds_groups(ir)), lower);
        printer.write(" to ");
        print_bounds(printer, "min(", self.upper_bounds_map(ir), sizes(self.upper_bounds_groups(ir)), upper);
        if items::<i64>(self.steps(ir), ir).any(|step| step != 1) {
            printer.list(" step (", ")", items::<i64>(self.steps(ir), ir), |printer, step| printer.signed(step));
        }
        if !self.results(ir).is_empty() {
            let kinds = self.reduction_kinds(ir);
            printer.list(" reduce (", ")", kinds, |printer, kind| printer.string(kind.keyword().as_bytes()));
        }
        print_result_list(printer, self.results(ir));
        printer.write(" ");
        printer.region(self.region(ir), RegionStyle::WITHOUT_ARGUMENTS.terminator(!self.results(ir).is_empty()));
        printer.attribute_dictionary(self, PROPERTIES);
    }
}
