//! Patterns over a few integer ops. None leaves more ops than it found, and a new op has no flags.

use stratir::builtin::IntegerAttr;
use stratir::matchers::{Matcher, OpMatchers, any};
use stratir::num::Int;
use stratir::prelude::*;

use super::compare::holds;
use super::constants::{int_constant, width_of};
use super::known_bits::KnownBits;
use super::{AndOp, ICmpOp, LShrOp, OrOp, SExtOp, TruncOp, ZExtOp};
use crate::llvm::{ConstantOp, IntPredicate};

fn constant(rewriter: &mut Rewriter<'_>, ty: Type, value: Int) -> Value {
    rewriter.create(ConstantOp::build(IntegerAttr::new(rewriter, ty, value), ty)).result_at(rewriter, 0)
}

fn replace_by_constant(rewriter: &mut Rewriter<'_>, op: Op, bits: u64) -> Rewrite {
    let result = op.result_at(rewriter, 0);
    let value = constant(rewriter, result.ty(rewriter), Int::from_u64(width_of(rewriter, result), bits));
    rewriter.replace(op, [value]);
    Ok(())
}

/// What a `zext` or `sext` widens, and whether it copies the sign.
fn extension(ir: &Ir, value: Value) -> Option<(Value, bool)> {
    let unsigned = ZExtOp::unary(any()).map(|(_, source)| (source, false));
    unsigned.or(SExtOp::unary(any()).map(|(_, source)| (source, true))).find(ir, value)
}

/// Goes straight from the source of a cast of a cast, or of a mask that a truncation makes needless.
pub(super) fn shorten_casts(op: impl Into<Op>, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (op, ir): (Op, &Ir) = (op.into(), rewriter);
    let (input, ty) = (op.operand(ir, 0), op.result_at(ir, 0).ty(ir));
    let (width, input_width) = ty.int_width(ir).zip(input.ty(ir).int_width(ir)).ok_or("not scalar integers")?;
    let (source, is_signed) = match extension(ir, input) {
        Some((source, false)) if op.is::<SExtOp>(ir) => (source, false),
        _ if !op.is::<TruncOp>(ir) || width >= input_width => return NoMatch::because("it does not narrow"),
        Some(extended) => extended,
        None => {
            let keeps_low_bits = |and: &AndOp| {
                int_constant(&FoldContext::new(ir), and.rhs(ir)).is_some_and(|mask| mask.trunc(width).is_all_ones())
            };
            let masked = input.defined_by::<AndOp>(ir).filter(keeps_low_bits).map(|and| and.lhs(ir));
            let truncated = input.defined_by::<TruncOp>(ir).map(|inner| inner.input(ir));
            let is_wider = |source: &Value| source.ty(ir).int_width(ir) >= Some(input_width);
            (masked.or(truncated).filter(is_wider).ok_or("its input is no cast or mask")?, false)
        }
    };
    match width.cmp(&width_of(ir, source)) {
        std::cmp::Ordering::Equal => rewriter.replace(op, [source]),
        std::cmp::Ordering::Less => _ = rewriter.replace_with(op, TruncOp::build(source, ty)),
        std::cmp::Ordering::Greater if is_signed => _ = rewriter.replace_with(op, SExtOp::build(source, ty)),
        std::cmp::Ordering::Greater => _ = rewriter.replace_with(op, ZExtOp::build(source, ty)),
    }
    Ok(())
}

/// Drops an `and` or `or` that changes no bit, and replaces one of those or an `lshr` whose bits are all known.
pub(super) fn use_known_bits(op: impl Into<Op>, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (op, ir): (Op, &Ir) = (op.into(), rewriter);
    let (is_and, is_or) = (op.is::<AndOp>(ir), op.is::<OrOp>(ir));
    NoMatch::unless(is_and || is_or || op.is::<LShrOp>(ir), "it is not bitwise")?;
    let known = |value| KnownBits::of(ir, value).ok_or("not a small integer");
    if let Some(bits) = known(op.result_at(ir, 0))?.constant() {
        return replace_by_constant(rewriter, op, bits);
    }
    let [lhs, rhs] = [0, 1].map(|index| op.operand(ir, index));
    let (left, right) = (known(lhs)?, known(rhs)?);
    let is_covered = |kept: KnownBits, other: KnownBits| {
        is_and && kept.possible & !other.ones == 0 || is_or && other.possible & !kept.ones == 0
    };
    let kept = is_covered(left, right)
        .then_some(lhs)
        .or(is_covered(right, left).then_some(rhs))
        .ok_or("it may change a bit")?;
    rewriter.replace(op, [kept]);
    Ok(())
}

/// The least and the greatest value that an operand can have.
fn bounds(ir: &Ir, value: Value, known: KnownBits, is_signed: bool) -> [Int; 2] {
    match extension(ir, value)
        .filter(|&(_, copies_sign)| copies_sign && is_signed)
        .and_then(|(source, _)| KnownBits::of(ir, source))
    {
        Some(source) => source.bounds(true).map(|bound| bound.sext(known.width)),
        None => known.bounds(is_signed),
    }
}

/// Answers a comparison whose operands' ranges decide it.
pub(super) fn compare_ranges(compare: ICmpOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (ir, predicate): (&Ir, _) = (rewriter, compare.predicate(rewriter));
    let (lhs, rhs) = (compare.lhs(ir), compare.rhs(ir));
    let (left, right) = KnownBits::of(ir, lhs).zip(KnownBits::of(ir, rhs)).ok_or("not small integers")?;
    let is_equality = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne);
    let is_signed = is_equality
        || matches!(predicate, IntPredicate::Slt | IntPredicate::Sle | IntPredicate::Sgt | IntPredicate::Sge);
    let ([left_least, left_most], [right_least, right_most]) =
        (bounds(ir, lhs, left, is_signed), bounds(ir, rhs, right, is_signed));
    let answer = if is_equality {
        let are_apart = left_most.cmp_signed(&right_least).is_lt() || right_most.cmp_signed(&left_least).is_lt();
        (are_apart || left.differs_from(right)).then_some(predicate == IntPredicate::Ne)
    } else {
        Some(holds(predicate, &left_least, &right_most))
            .filter(|&answer| answer == holds(predicate, &left_most, &right_least))
    };
    replace_by_constant(rewriter, compare.into(), answer.ok_or("the ranges overlap")?.into())
}

/// Tests a value for equality with a constant before it is widened, if nothing else needs it wide.
pub(super) fn compare_narrow(compare: ICmpOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (ir, predicate): (&Ir, _) = (rewriter, compare.predicate(rewriter));
    let is_worthwhile = matches!(predicate, IntPredicate::Eq | IntPredicate::Ne) && compare.lhs(ir).has_one_use(ir);
    let (source, is_signed) =
        extension(ir, compare.lhs(ir)).filter(|_| is_worthwhile).ok_or("not an extension's only use")?;
    let (wide, width) = int_constant(&FoldContext::new(ir), compare.rhs(ir))
        .zip(source.ty(ir).int_width(ir))
        .ok_or("not a constant")?;
    let narrow = wide.trunc(width);
    NoMatch::unless(
        wide == if is_signed { narrow.sext(wide.width()) } else { narrow.zext(wide.width()) },
        "the constant does not fit",
    )?;
    let narrow = constant(rewriter, source.ty(rewriter), narrow);
    rewriter.replace_with(compare, ICmpOp::build(predicate, source, narrow));
    Ok(())
}
