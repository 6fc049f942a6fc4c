//! The ops that run one of their regions, once.

use hashbrown::HashSet;
use stratir::prelude::*;
use stratir::text::RegionStyle;

use super::YieldOp;
use super::carried::simplify_results;
use super::merging::{inline_many_blocks, merge_following_ifs, merge_nested_if};
use super::regions::{block_of, check_block, check_types, parse_results, print_result_list, print_results};
use super::simplify::{drop_empty_else, inline_chosen_region, inline_single_block, propagate_condition};
use super::simplify::{select_outer_values, undo_negation};

/// Runs one of two regions.
#[op(
    "scf.if",
    traits(SingleBlockImplicitTerminator<YieldOp>, RecursiveMemoryEffects, RecursivelySpeculatable, NoRegionArguments),
    implements(Verify, RegionBranch, CarriesValues),
    patterns(
        inline_chosen_region,
        simplify_results,
        select_outer_values,
        drop_empty_else,
        undo_negation,
        propagate_condition,
        merge_following_ifs,
        merge_nested_if
    ),
    format = custom
)]
pub struct IfOp {
    /// What chooses the region.
    condition: Operand<I1>,
    /// What that region yields.
    outputs: Vec<OpResult>,
    /// What runs if the condition is true.
    then_region: Region,
    /// What runs if it is false. It may have no block if there are no results.
    else_region: Region,
}

impl IfOp {
    /// The block that runs if the condition is true.
    #[track_caller]
    pub fn then_block(self, ir: &Ir) -> Block {
        block_of(self.then_region(ir), ir)
    }

    /// The block that runs if the condition is false, if there is one.
    pub fn else_block(self, ir: &Ir) -> Option<Block> {
        self.else_region(ir).entry(ir)
    }
}

fn check_yields(op: Op, ir: &Ir, region: Region) -> Result<()> {
    let (_, exit) = check_block::<YieldOp>(op, ir, region)?;
    check_types(op, ir, ("yielded values", exit.operands(ir)), ("results", op.results(ir)))
}

impl Verify for IfOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_yields(self.into(), ir, self.then_region(ir))?;
        match self.else_block(ir) {
            Some(_) => check_yields(self.into(), ir, self.else_region(ir)),
            None if self.results(ir).is_empty() => Ok(()),
            None => Err(self.error(ir, "has results, so it needs an `else` block")),
        }
    }
}

impl RegionBranch for IfOp {
    fn targets(self, ir: &FoldContext<'_>, source: Flow) -> Vec<Flow> {
        if source != Flow::Parent {
            return vec![Flow::Parent];
        }
        match ir.int(self.condition(ir)) {
            Some(condition) => vec![Flow::Region(condition.is_zero().into())],
            None => vec![Flow::Region(0), Flow::Region(1)],
        }
    }
}

impl CarriesValues for IfOp {
    fn fill_empty_regions(self, rewriter: &mut Rewriter<'_>) {
        if self.else_block(rewriter).is_none() {
            rewriter.create_block(self.else_region(rewriter), []);
            rewriter.create(YieldOp::build([]));
        }
    }
}

impl OpSyntax for IfOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (condition, bool) = (parser.operand()?, stratir::builtin::IntegerType::signless(parser.context(), 1));
        let (condition, results) = (parser.resolve(condition, bool)?, parse_results(parser)?);
        parser.region_with_implicit_terminator(&[])?;
        if parser.eat("else") {
            parser.region_with_implicit_terminator(&[])?;
        } else {
            parser.empty_region();
        }
        parser.attribute_dictionary()?;
        parser.build(Self::build(condition, results))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let style = RegionStyle::WITHOUT_ARGUMENTS.terminator(!self.results(ir).is_empty());
        printer.write(" ");
        printer.value(self.condition(ir));
        print_result_list(printer, self.results(ir));
        printer.write(" ");
        printer.region(self.then_region(ir), style);
        if self.else_block(ir).is_some() {
            printer.write(" else ");
            printer.region(self.else_region(ir), style);
        }
        printer.attribute_dictionary(self, &[]);
    }
}

/// Runs the region of the case that equals an index.
#[op(
    "scf.index_switch",
    traits(SingleBlockImplicitTerminator<YieldOp>, RecursiveMemoryEffects, NoRegionArguments),
    implements(Verify, RegionBranch, CarriesValues),
    patterns(inline_chosen_region, simplify_results),
    format = custom
)]
pub struct IndexSwitchOp {
    /// The index.
    flag: Operand<Index>,
    /// The value of each case. No two are equal.
    cases: Property<Vec<i64>>,
    /// What the region that ran yields.
    outputs: Vec<OpResult>,
    /// What runs if no case equals the index.
    default_region: Region,
    /// The region of each case.
    case_regions: Vec<Region>,
}

impl Verify for IndexSwitchOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (cases, regions, mut seen) = (self.cases(ir), self.region_count(ir) - 1, HashSet::new());
        if cases.len() != regions {
            let counts = format_args!("{} and {regions}", cases.len());
            return Err(self.error(ir, format_args!("needs as many case values as case regions, but has {counts}")));
        }
        if let Some(repeated) = cases.into_iter().find(|&case| !seen.insert(case)) {
            return Err(self.error(ir, format_args!("has the case {repeated} twice")));
        }
        self.regions(ir).try_for_each(|region| check_yields(self.into(), ir, region))
    }
}

impl RegionBranch for IndexSwitchOp {
    fn targets(self, ir: &FoldContext<'_>, source: Flow) -> Vec<Flow> {
        if source != Flow::Parent {
            return vec![Flow::Parent];
        }
        let Some(flag) = ir.int(self.flag(ir)).and_then(|flag| flag.to_i64()) else {
            return (0..self.region_count(ir)).map(Flow::Region).collect();
        };
        vec![Flow::Region(self.cases(ir).into_iter().position(|case| case == flag).map_or(0, |index| index + 1))]
    }
}

impl CarriesValues for IndexSwitchOp {}

impl OpSyntax for IndexSwitchOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (flag, index) = (parser.operand()?, stratir::builtin::IndexType::new(parser.context()));
        let flag = parser.resolve(flag, index)?;
        parser.attribute_dictionary()?;
        let results = if parser.eat("->") { parser.types()? } else { Vec::new() };
        let mut cases = Vec::new();
        while parser.eat("case") {
            cases.push(parser.integer()?);
            parser.region(&[])?;
        }
        parser.expect("default")?;
        parser.region_with_implicit_terminator(&[])?;
        parser.move_last_region_first();
        let count = cases.len();
        parser.build(Self::build(flag, cases, results, count))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        printer.write(" ");
        printer.value(self.flag(ir));
        printer.attribute_dictionary(self, &["cases"]);
        if !self.results(ir).is_empty() {
            printer.write(" -> ");
            printer.types(self.results(ir).types());
        }
        printer.write(" ");
        for (case, region) in self.cases(ir).into_iter().zip(self.regions(ir).skip(1)) {
            printer.newline();
            printer.write("case ");
            printer.signed(case);
            printer.write(" ");
            printer.region(region, RegionStyle::WITHOUT_ARGUMENTS);
        }
        printer.newline();
        printer.write("default ");
        let exit = self.default_region(ir).entry(ir).and_then(|block| block.last_op(ir));
        let says_more = |exit: Op| !exit.operands(ir).is_empty() || !exit.discardable_attributes(ir).is_empty();
        printer.region(self.default_region(ir), RegionStyle::FULL.terminator(exit.is_some_and(says_more)));
    }
}

/// Runs its region once. It lets many blocks stand where only one may.
#[op(
    "scf.execute_region",
    traits(RecursiveMemoryEffects, NoRegionArguments),
    implements(Verify, RegionBranch, CarriesValues),
    patterns(inline_single_block, simplify_results, inline_many_blocks),
    format = custom
)]
pub struct ExecuteRegionOp {
    /// Whether canonicalization must leave the region in place.
    no_inline: Property<Flag>,
    /// What the region yields.
    outputs: Vec<OpResult>,
    /// What runs.
    region: Region,
}

impl Verify for ExecuteRegionOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.region(ir).is_empty(ir) {
            return Err(self.error(ir, "needs a block in its region"));
        }
        let lasts = self.region(ir).blocks(ir).filter_map(|block| block.last_op(ir));
        lasts.filter(|last| last.has_trait::<ReturnLike>(ir)).try_for_each(|exit| {
            check_types(self.into(), ir, ("yielded values", exit.operands(ir)), ("results", self.results(ir)))
        })
    }
}

impl RegionBranch for ExecuteRegionOp {
    fn targets(self, _: &FoldContext<'_>, source: Flow) -> Vec<Flow> {
        vec![if source == Flow::Parent { Flow::Region(0) } else { Flow::Parent }]
    }
}

impl CarriesValues for ExecuteRegionOp {
    fn can_carry(self, ir: &Ir) -> bool {
        // Another dialect's return may stand here, and takes no further operands.
        let mut lasts = self.region(ir).blocks(ir).filter_map(|block| block.last_op(ir));
        lasts.all(|last| last.is::<YieldOp>(ir) || last.exit_range(ir).is_none())
    }
}

impl OpSyntax for ExecuteRegionOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let (results, no_inline) = (parse_results(parser)?, parser.eat("no_inline"));
        parser.region(&[])?;
        parser.attribute_dictionary()?;
        parser.build(Self::build(results).no_inline(no_inline))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        print_results(printer, self.results(ir));
        printer.write(if self.no_inline(ir) { " no_inline " } else { " " });
        printer.region(self.region(ir), RegionStyle::WITHOUT_ARGUMENTS);
        printer.attribute_dictionary(self, &["no_inline"]);
    }
}
