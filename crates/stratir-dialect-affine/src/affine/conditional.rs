//! The conditional.

use stratir::affine::{AffineExpr, IntegerSet};
use stratir::builtin::IntegerSetAttr;
use stratir::prelude::*;
use stratir::text::RegionStyle;
use stratir_dialect_std::support::constant_index;
use stratir_dialect_std::support::{block_of, check_block, check_count, inline_chosen_region, parse_results};
use stratir_dialect_std::support::{print_results, simplify_yielded};

use super::arithmetic::is_total;
use super::ranges::bounds_of;
use super::simplify::simplify_maps;
use super::syntax::{parse_attributes, parse_operands_of, print_operands};
use super::{BoundMap, UsesMaps, YieldOp};

/// Runs one of two regions, by whether its operands are a point of a set.
#[op(
    "affine.if",
    traits(
        SingleBlockImplicitTerminator<YieldOp>,
        RecursiveMemoryEffects,
        RecursivelySpeculatable,
        NoRegionArguments,
        RestrictsOperands
    ),
    implements(Verify, RegionBranch, CarriesValues, Speculation, UsesMaps),
    patterns(simplify_maps, decide_constraints, inline_chosen_region, drop_empty_else, simplify_results),
    format = custom
)]
pub struct IfOp {
    /// The set's dimensions and symbols.
    point: Vec<Operand<Index>>,
    /// The set.
    condition: Property<IntegerSetAttr>,
    /// What the region that ran yields.
    outputs: Vec<OpResult>,
    /// What runs if the point is in the set.
    then_region: Region,
    /// What runs if it is not. It may have no block if there are no results.
    else_region: Region,
}

impl IfOp {
    /// The block that runs if the point is in the set.
    #[track_caller]
    pub fn then_block(self, ir: &Ir) -> Block {
        block_of(self.then_region(ir), ir)
    }

    /// The block that runs if it is not, if there is one.
    pub fn else_block(self, ir: &Ir) -> Option<Block> {
        self.else_region(ir).entry(ir)
    }

    /// The expression of each constraint.
    pub(super) fn constrained(self, ir: &Ir) -> BoundMap {
        BoundMap::new(self.condition(ir).value(ir).as_map(), self.operands(ir))
    }

    fn set_constraints(self, rewriter: &mut Rewriter<'_>, over: &BoundMap, constraints: Vec<(AffineExpr, bool)>) {
        let set = IntegerSet::new(over.map().dim_count(), over.map().symbol_count(), constraints);
        self.set_condition(rewriter, IntegerSetAttr::new(rewriter, set));
        rewriter.set_operands(self, over.values());
    }
}

impl Verify for IfOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let set = self.condition(ir).value(ir);
        let wanted = set.dim_count() as usize + set.symbol_count() as usize;
        check_block::<YieldOp>(self.into(), ir, self.then_region(ir))?;
        check_count("one operand for each dimension and symbol", wanted, self.operands(ir).len())
            .map_err(|problem| self.error(ir, problem))?;
        if self.else_block(ir).is_none() && !self.results(ir).is_empty() {
            return Err(self.error(ir, "has results, so it needs an `else` block"));
        }
        Ok(())
    }
}

impl UsesMaps for IfOp {
    fn bound_maps(self, ir: &Ir) -> Vec<BoundMap> {
        vec![self.constrained(ir)]
    }

    fn set_bound_maps(self, rewriter: &mut Rewriter<'_>, maps: &[BoundMap]) {
        let relations = self.condition(rewriter).value(rewriter).constraints().iter().map(|constraint| constraint.1);
        let constraints = maps[0].results().iter().cloned().zip(relations).collect();
        self.set_constraints(rewriter, &maps[0], constraints);
    }
}

impl RegionBranch for IfOp {
    fn targets(self, ir: &FoldContext<'_>, source: Flow) -> Vec<Flow> {
        if source != Flow::Parent {
            return vec![Flow::Parent];
        }
        let set = self.condition(ir).value(ir);
        let point = self.operands(ir).map(|value| constant_index(ir, value)).collect::<Option<Vec<_>>>();
        let split = point.as_ref().map(|point| point.split_at(set.dim_count() as usize));
        match split.and_then(|(dims, symbols)| set.contains(dims, symbols)) {
            Some(is_inside) => vec![Flow::Region(usize::from(!is_inside))],
            None => vec![Flow::Region(0), Flow::Region(1)],
        }
    }

    fn all_targets(self, _: &Ir, source: Flow) -> Vec<Flow> {
        if source == Flow::Parent { vec![Flow::Region(0), Flow::Region(1)] } else { vec![Flow::Parent] }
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

impl Speculation for IfOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        self.condition(ir).value(ir).constraints().iter().all(|(expr, _)| is_total(expr))
    }
}

/// Drops the constraints that the bounds of the operands show to hold. If one never does, the set is empty.
fn decide_constraints(op: IfOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    NoMatch::unless(!op.operands(rewriter).is_empty(), "it has no operands")?;
    let (over, set) = (op.constrained(rewriter), op.condition(rewriter).value(rewriter).clone());
    let (bounds, mut open) = (bounds_of(rewriter, &over), Vec::new());
    for (expr, is_equality) in set.constraints() {
        let (least, greatest) = expr.range(&bounds).into_inner();
        if greatest < 0 || *is_equality && least > 0 {
            op.set_constraints(rewriter, &BoundMap::of_dims([]), vec![(1.into(), true)]);
            return Ok(());
        }
        if least < 0 || *is_equality && greatest > 0 {
            open.push((expr.clone(), *is_equality));
        }
    }
    NoMatch::unless(open.len() < set.constraints().len(), "no constraint is decided")?;
    let over = if open.is_empty() { BoundMap::of_dims([]) } else { over };
    op.set_constraints(rewriter, &over, open);
    Ok(())
}

fn drop_empty_else(op: IfOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let block = op.else_block(rewriter).ok_or("it has no `else`")?;
    let only_yields = block.first_op(rewriter) == block.last_op(rewriter);
    NoMatch::unless(op.results(rewriter).is_empty() && only_yields, "the `else` is needed")?;
    rewriter.erase_blocks(&[block]);
    Ok(())
}

fn simplify_results(op: IfOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    simplify_yielded::<YieldOp>(op.into(), rewriter)
}

impl OpSyntax for IfOp {
    fn parse(parser: &mut OpParser<'_, '_>) -> Result<()> {
        let condition = parser.attribute_as::<IntegerSetAttr>()?;
        let set = condition.value(parser.context());
        let operands = parse_operands_of(parser, set.dim_count(), set.symbol_count())?;
        let results = parse_results(parser)?;
        parser.region_with_implicit_terminator(&[])?;
        if parser.eat("else") {
            parser.region_with_implicit_terminator(&[])?;
        } else {
            parser.empty_region();
        }
        parse_attributes(parser, &["condition"])?;
        parser.build(Self::build(operands, condition, results))
    }

    fn print(self, printer: &mut OpPrinter<'_>) {
        let ir = printer.ir();
        let style = RegionStyle::WITHOUT_ARGUMENTS.terminator(!self.results(ir).is_empty());
        printer.write(" ");
        printer.attribute(self.condition(ir).into());
        print_operands(printer, self.condition(ir).value(ir).dim_count(), self.operands(ir));
        print_results(printer, self.results(ir));
        printer.write(" ");
        printer.region(self.then_region(ir), style);
        if self.else_block(ir).is_some() {
            printer.write(" else ");
            printer.region(self.else_region(ir), style);
        }
        printer.attribute_dictionary(self, &["condition"]);
    }
}
