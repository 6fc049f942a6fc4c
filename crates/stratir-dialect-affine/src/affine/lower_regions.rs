//! Lowering loops and conditionals to `scf`.

use stratir::builtin::{FloatAttr, IntegerAttr, IntegerType, UnrealizedConversionCastOp};
use stratir::num::{Float, Int};
use stratir::prelude::*;
use stratir_dialect_std::arith::{self, AtomicRmwKind, CmpIPredicate};
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::support::exit_of;
use stratir_dialect_std::{scf, ub};

use super::expand::{binary, expand, expand_extreme};
use super::simplify::Extreme;
use super::syntax::index_type;
use super::{Extent, ForOp, IfOp, ParallelOp};

/// The lower bound, the upper bound and the step.
fn expand_extent(rewriter: &mut Rewriter<'_>, op: Op, extent: &Extent) -> Result<[Value; 3]> {
    if extent.step() <= 0 {
        return Err(op.error(rewriter, format_args!("needs a positive step to be lowered, not {}", extent.step())));
    }
    let lower = expand_extreme(rewriter, extent.lower(), Extreme::Max);
    let upper = expand_extreme(rewriter, extent.upper(), Extreme::Min);
    Ok([lower, upper, Mixed::Static(extent.step()).value(rewriter)])
}

/// Gives `new` the regions, attributes and uses of `old`.
fn hand_over(rewriter: &mut Rewriter<'_>, old: Op, new: Op) {
    let attributes = old.discardable_attributes(rewriter).to_vec();
    rewriter.set_discardable_attributes(new, attributes);
    rewriter.swap_regions(old, new);
    rewriter.replace(old, new.results(rewriter).to_vec());
}

fn replace_yields(rewriter: &mut Rewriter<'_>, op: Op) {
    let blocks: Vec<_> = op.regions(rewriter).filter_map(|region| region.entry(rewriter)).collect();
    for block in blocks {
        let exit = exit_of(block, rewriter);
        rewriter.replace_with(exit, scf::YieldOp::build(exit.operands(rewriter).to_vec()));
    }
}

fn result_types(ir: &Ir, op: impl Into<Op>) -> Vec<Type> {
    op.into().results(ir).types().collect()
}

pub(super) fn lower_for(rewriter: &mut Rewriter<'_>, op: ForOp) -> Result<()> {
    let extent = Extent::new(op.lower_bound(rewriter), op.upper_bound(rewriter), op.step(rewriter));
    let [lower, upper, step] = expand_extent(rewriter, op.into(), &extent)?;
    let (inits, types) = (op.inits(rewriter).to_vec(), result_types(rewriter, op));
    let new = rewriter.create(scf::ForOp::build(lower, upper, step, inits, types)).into();
    hand_over(rewriter, op.into(), new);
    replace_yields(rewriter, new);
    Ok(())
}

pub(super) fn lower_if(rewriter: &mut Rewriter<'_>, op: IfOp) {
    let set = op.condition(rewriter).value(rewriter).clone();
    let (values, zero) = (expand(rewriter, &op.constrained(rewriter)), Mixed::Static(0).value(rewriter));
    let mut condition = None;
    for (value, (_, is_equality)) in values.into_iter().zip(set.constraints()) {
        let predicate = if *is_equality { CmpIPredicate::Eq } else { CmpIPredicate::Sge };
        let holds = rewriter.create(arith::CmpIOp::build(predicate, value, zero)).result(rewriter);
        condition = Some(condition.map_or(holds, |earlier| binary::<arith::AndIOp>(rewriter, earlier, holds)));
    }
    let condition = condition.expect("a set has a constraint");
    let new = rewriter.create(scf::IfOp::build(condition, result_types(rewriter, op))).into();
    hand_over(rewriter, op.into(), new);
    replace_yields(rewriter, new);
}

/// `value` as a `ty`, which differs from its own type at most in signedness. `arith` takes only signless integers.
fn retype(rewriter: &mut Rewriter<'_>, value: Value, ty: Type) -> Value {
    if value.ty(rewriter) == ty {
        return value;
    }
    rewriter.create(UnrealizedConversionCastOp::build([value], [ty])).result_at(rewriter, 0)
}

fn signless(context: &Context, ty: Type) -> Type {
    ty.cast::<IntegerType>(context).map_or(ty, |integer| IntegerType::signless(context, integer.width(context)).into())
}

/// The result of a reduction of nothing. An assignment has none.
fn identity(context: &Context, kind: AtomicRmwKind, ty: Type) -> Option<Attribute> {
    use AtomicRmwKind::*;
    if let Some(format) = ty.float_format(context) {
        let greatest = if format.has_infinity() { Float::infinity(format) } else { Float::largest(format) };
        let number = match kind {
            Addf => Float::zero(format),
            Mulf => Float::one(format),
            Maximumf => greatest.neg(),
            Minimumf => greatest,
            _ => return None,
        };
        return Some(FloatAttr::new(context, number).into());
    }
    let width = ty.cast::<IntegerType>(context)?.width(context);
    let number = match kind {
        Addi | Ori | Maxu => Int::zero(width),
        Muli => Int::one(width),
        Andi | Minu => Int::from_i64(width, -1),
        Maxs => Int::signed_min(width),
        Mins => Int::signed_max(width),
        _ => return None,
    };
    Some(IntegerAttr::new(context, ty, number).into())
}

fn combine(rewriter: &mut Rewriter<'_>, kind: AtomicRmwKind, [total, part]: [Value; 2]) -> Value {
    use AtomicRmwKind::*;
    let create = match kind {
        Addf => binary::<arith::AddFOp>,
        Mulf => binary::<arith::MulFOp>,
        Maximumf => binary::<arith::MaximumFOp>,
        Minimumf => binary::<arith::MinimumFOp>,
        Addi => binary::<arith::AddIOp>,
        Muli => binary::<arith::MulIOp>,
        Ori => binary::<arith::OrIOp>,
        Andi => binary::<arith::AndIOp>,
        Maxs => binary::<arith::MaxSIOp>,
        Mins => binary::<arith::MinSIOp>,
        Maxu => binary::<arith::MaxUIOp>,
        Minu => binary::<arith::MinUIOp>,
        // Only an assignment is left in a valid op.
        _ => return part,
    };
    create(rewriter, total, part)
}

pub(super) fn lower_parallel(rewriter: &mut Rewriter<'_>, op: ParallelOp) -> Result<()> {
    let (body, kinds, types) = (op.body(rewriter), op.reduction_kinds(rewriter), result_types(rewriter, op));
    let mut extents = op.extents(rewriter);
    if extents.is_empty() {
        // An `scf.parallel` needs a counter.
        extents.push(Extent::new(0, 1, 1));
        rewriter.add_argument(body, index_type(rewriter), op.location(rewriter));
    }
    let ranges = extents.iter().map(|extent| expand_extent(rewriter, op.into(), extent)).collect::<Result<Vec<_>>>()?;
    let [lower, upper, steps] = [0, 1, 2].map(|role| ranges.iter().map(|range| range[role]).collect::<Vec<_>>());
    let plain_types: Vec<_> = types.iter().map(|&ty| signless(rewriter, ty)).collect();
    let mut inits = Vec::new();
    for (&kind, &ty) in kinds.iter().zip(&plain_types) {
        inits.push(match identity(rewriter, kind, ty) {
            Some(number) => rewriter.create(arith::ConstantOp::build(number)).result(rewriter),
            None => rewriter.create(ub::PoisonOp::build(ty)).result(rewriter),
        });
    }
    let new = rewriter.create(scf::ParallelOp::build(lower, upper, steps, inits, plain_types.clone()));
    let totals = new.results(rewriter).to_vec().into_iter().zip(types);
    let results: Vec<_> = totals.map(|(total, ty)| retype(rewriter, total, ty)).collect();

    let exit = exit_of(body, rewriter);
    rewriter.before(exit);
    let parts = exit.operands(rewriter).to_vec().into_iter().zip(plain_types);
    let parts: Vec<_> = parts.map(|(part, ty)| retype(rewriter, part, ty)).collect();
    scf::ReduceOp::create(rewriter, &parts, |rewriter, index, pair| combine(rewriter, kinds[index], pair));
    rewriter.erase(exit);

    let attributes = op.discardable_attributes(rewriter).to_vec();
    rewriter.set_discardable_attributes(new, attributes);
    rewriter.swap_regions(op, new);
    rewriter.replace(op, results);
    Ok(())
}
