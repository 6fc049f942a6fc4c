//! The passes that rewrite `arith` ops by the ranges of their values.

use stratir::analysis::{IntRange, IntRanges};
use stratir::num::Int;
use stratir::pass::{Pass, PassContext, PassRegistry};
use stratir::prelude::*;
use stratir::rewrite::Greedy;

use super::matching::element_width;
use super::*;
use stratir::elementwise;

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    registry.register(IntRangeOptimizations::new(), "Replace integers that ranges show to be constant");
    registry.register(UnsignedWhenEquivalent::new(), "Make signed ops unsigned where no operand is negative");
}

/// `int-range-optimizations`: replaces each integer whose range has one member by that constant, and each remainder
/// of a number that is below its divisor by that number. It then folds ops and erases dead code.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct IntRangeOptimizations;

impl IntRangeOptimizations {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for IntRangeOptimizations {
    fn name(&self) -> &'static str {
        "int-range-optimizations"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let (root, ranges) = (context.op(), context.analysis::<IntRanges>());
        let (mut constants, mut remainders) = (0, 0);
        for op in root.post_order(context) {
            let blocks = op.regions(context).flat_map(|region| region.blocks(context));
            let mut values: Vec<_> = blocks.flat_map(|block| block.arguments(context)).collect();
            let is_inside = op != root;
            if is_inside && !keeps_results(context, op) {
                values.extend(op.results(context));
            }
            for value in values {
                constants += usize::from(replace_constant(context, &ranges, op, value).is_some());
            }
            if is_inside && !op.is_unused(context) && is_needless_remainder(context, &ranges, op) {
                let (result, dividend) = (op.result_at(context, 0), op.operand(context, 0));
                context.replace_all_uses(result, dividend);
                remainders += 1;
            }
        }
        context.count("constants-found", constants);
        context.count("remainders-removed", remainders);
        Greedy::new().apply(context, root, &Patterns::new());
        Ok(())
    }
}

fn keeps_results(ir: &Ir, op: Op) -> bool {
    op.has_trait::<ConstantLike>(ir) || op.interface::<AnyCall>(ir).is_some_and(|call| call.must_be_tail_call(ir))
}

/// The range of an operand, which may be a constant that is newer than the analysis.
fn range_of(ir: &Ir, ranges: &IntRanges, value: Value) -> Option<IntRange> {
    let range = ranges.get(ir, value)?;
    Some(
        FoldContext::new(ir)
            .int(value)
            .map_or(range.clone(), |known| IntRange::constant(&known.sext_or_trunc(range.width()))),
    )
}

/// Gives the users of `value`, which `owner` makes, a constant instead, if it is one.
fn replace_constant(rewriter: &mut Rewriter<'_>, ranges: &IntRanges, owner: Op, value: Value) -> Option<()> {
    let ir: &Ir = rewriter;
    let (ty, range) = (value.ty(ir), ranges.get(ir, value).filter(|_| !value.is_unused(ir))?);
    let number: Int = range.as_constant()?.sext_or_trunc(element_width(ty, ir)?);
    let constant = elementwise::splat(ir, ty, number)?;
    let dialects = [owner.dialect(ir), ir.dialect(Arith::NAME)];
    match value.argument_of(ir) {
        Some(block) => rewriter.set_insertion_point(InsertPoint::Start(block)),
        None => rewriter.before(owner),
    };
    let location = value.location(rewriter);
    rewriter.set_location(location);
    let new =
        dialects.into_iter().flatten().find_map(|dialect| rewriter.materialize_constant(dialect, constant, ty))?;
    rewriter.replace_all_uses(value, new);
    Some(())
}

fn is_needless_remainder(ir: &Ir, ranges: &IntRanges, op: Op) -> bool {
    let is_signed = op.is::<RemSIOp>(ir);
    if !is_signed && !op.is::<RemUIOp>(ir) || super::matching::plain_operands(op, ir).is_none() {
        return false;
    }
    let [Some(dividend), Some(divisor)] = [0, 1].map(|index| range_of(ir, ranges, op.operand(ir, index))) else {
        return false;
    };
    (!is_signed || dividend.is_non_negative() && divisor.is_non_negative())
        && dividend.unsigned_max().cmp_unsigned(divisor.unsigned_min()).is_lt()
}

/// `arith-unsigned-when-equivalent`: replaces signed divisions, remainders, minima, maxima, extensions and comparisons
/// by unsigned ones, where ranges show that no operand is negative.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct UnsignedWhenEquivalent;

impl UnsignedWhenEquivalent {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for UnsignedWhenEquivalent {
    fn name(&self) -> &'static str {
        "arith-unsigned-when-equivalent"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let (root, ranges) = (context.op(), context.analysis::<IntRanges>());
        let ir: &Ir = context;
        let is_non_negative = |value| ranges.get(ir, value).is_some_and(|range| range.is_non_negative());
        // The analysis does not know the results of new ops, so it is read before the first edit.
        let signed = root.walk(ir).filter(|&op| op != root).filter_map(|op| Some((op, unsigned_form(ir, op)?)));
        let found: Vec<_> = signed.filter(|(op, _)| op.operands(ir).all(is_non_negative)).collect();
        context.count("ops-made-unsigned", found.len());
        for (op, form) in found {
            make_unsigned(context, op, form);
        }
        Ok(())
    }
}

/// What a signed op becomes.
enum Unsigned {
    Op(stratir::OpKind),
    Comparison(CmpIPredicate),
}

fn unsigned_form(ir: &Ir, op: Op) -> Option<Unsigned> {
    use stratir::OpKind;
    if let Some(comparison) = op.cast::<CmpIOp>(ir) {
        return Some(Unsigned::Comparison(match comparison.predicate(ir) {
            CmpIPredicate::Slt => CmpIPredicate::Ult,
            CmpIPredicate::Sle => CmpIPredicate::Ule,
            CmpIPredicate::Sgt => CmpIPredicate::Ugt,
            CmpIPredicate::Sge => CmpIPredicate::Uge,
            _ => return None,
        }));
    }
    Some(Unsigned::Op(match op {
        _ if op.is::<DivSIOp>(ir) || op.is::<FloorDivSIOp>(ir) => OpKind::of::<DivUIOp>(),
        _ if op.is::<CeilDivSIOp>(ir) => OpKind::of::<CeilDivUIOp>(),
        _ if op.is::<RemSIOp>(ir) => OpKind::of::<RemUIOp>(),
        _ if op.is::<MinSIOp>(ir) => OpKind::of::<MinUIOp>(),
        _ if op.is::<MaxSIOp>(ir) => OpKind::of::<MaxUIOp>(),
        _ if op.is::<ExtSIOp>(ir) => OpKind::of::<ExtUIOp>(),
        _ => return None,
    }))
}

fn make_unsigned(rewriter: &mut Rewriter<'_>, op: Op, form: Unsigned) {
    let kind = match form {
        Unsigned::Comparison(predicate) => {
            return op.expect_cast::<CmpIOp>(rewriter).set_predicate(rewriter, predicate);
        }
        Unsigned::Op(kind) => kind,
    };
    let ir: &Ir = rewriter;
    let mut state = OpState::new(ir, kind).operands(op.operands(ir)).result_types(op.results(ir).types());
    for attribute in op.attributes(ir).entries(ir) {
        state = state.attribute(ir, attribute.name().as_str(ir), attribute.value());
    }
    rewriter.replace_with(op, state);
}
