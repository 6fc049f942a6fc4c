//! Comparisons.

use std::cmp::Ordering::{Equal, Greater, Less};

use stratir::num::{Float, Int, Rounding};
use stratir::prelude::*;

use super::cast_folds::{converted_integer, holds_integers};
use super::matching::{create_splat, element_width, fold_binary, fold_integers, input_of, inputs_of, splat_int};
use super::{CmpFPredicate, CmpIPredicate, ExtSIOp, ExtUIOp, FastMathFlags, IntegerLike, bool_like};

/// Compares two integers.
#[op(
    "arith.cmpi",
    traits(Pure, SameTypeOperands, Elementwise, ContextFree),
    implements(Fold),
    patterns(compare_before_extension),
    format = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"
)]
pub struct CmpIOp {
    /// What is asked.
    predicate: Property<CmpIPredicate>,
    /// The first operand.
    lhs: Operand<IntegerLike>,
    /// The second operand.
    rhs: Operand<IntegerLike>,
    /// The answer.
    #[type_from(lhs, bool_like)]
    result: OpResult<Like<I1>>,
}

impl Fold for CmpIOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (predicate, lhs, rhs, ty) = (self.predicate(ir), self.lhs(ir), self.rhs(ir), self.result(ir).ty(ir));
        if lhs == rhs {
            return Folded::to(splat_int(ir, ty, predicate.accepts(Equal).into())?);
        }
        // Some comparisons only ask again whether a truth value is true.
        let truth = match (predicate, ir.int(rhs)) {
            (CmpIPredicate::Ne, Some(known)) if known.is_zero() => {
                input_of::<ExtUIOp>(lhs, ir).or_else(|| input_of::<ExtSIOp>(lhs, ir)).or(Some(lhs))
            }
            (CmpIPredicate::Eq, Some(known)) if known.is_one() => Some(lhs),
            _ => None,
        };
        if let Some(truth) = truth.filter(|truth| truth.ty(ir) == ty) {
            return Folded::to(truth);
        }
        fold_integers(self.into(), ir, |a, b| Some(Int::from_bool(predicate.holds(a, b)))).or_else(|| {
            // This asks the ops, not an analysis, so that the two cannot keep undoing each other.
            lhs.constant(ir).filter(|_| rhs.constant(ir).is_none())?;
            Folded::in_place(move |rewriter| {
                rewriter.set_operands(self, [rhs, lhs]);
                self.set_predicate(rewriter, predicate.swapped());
            })
        })
    }
}

/// Two like extensions are equal exactly if their inputs are.
fn compare_before_extension(op: CmpIOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (lhs, rhs) = (op.lhs(ir), op.rhs(ir));
    NoMatch::unless(matches!(op.predicate(ir), CmpIPredicate::Eq | CmpIPredicate::Ne), "not a test for equality")?;
    let inputs = inputs_of::<ExtSIOp>(lhs, rhs, ir).or_else(|| inputs_of::<ExtUIOp>(lhs, rhs, ir));
    let (lhs, rhs) = inputs.ok_or("not two like extensions")?;
    NoMatch::unless(bool_like(lhs.ty(ir), ir) == Some(op.result(ir).ty(ir)), "the result type would change")?;
    rewriter.set_operands(op, [lhs, rhs]);
    Ok(())
}

/// Compares two floats. The two zeros are equal.
#[op(
    "arith.cmpf",
    traits(Pure, SameTypeOperands, Elementwise, ContextFree),
    implements(Fold),
    patterns(compare_as_integers),
    format = "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)"
)]
pub struct CmpFOp {
    /// What is asked.
    predicate: Property<CmpFPredicate>,
    /// The first operand.
    lhs: Operand<Like<AnyFloat>>,
    /// The second operand.
    rhs: Operand<Like<AnyFloat>>,
    /// What it may assume.
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    /// The answer.
    #[type_from(lhs, bool_like)]
    result: OpResult<Like<I1>>,
}

impl Fold for CmpFOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let predicate = self.predicate(ir);
        if self.operands(ir).any(|operand| ir.float(operand).is_some_and(Float::is_nan)) {
            return Folded::to(splat_int(ir, self.result(ir).ty(ir), predicate.accepts(None).into())?);
        }
        fold_binary(self, ir, |&a, &b| Some(Int::from_bool(predicate.holds(a, b))))
    }
}

/// A converted integer is compared with a constant as an integer.
fn compare_as_integers(op: CmpFOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    use CmpIPredicate::*;
    let ir: &Ir = rewriter;
    let (source, is_signed) = converted_integer(op.lhs(ir), ir).ok_or("the operand was no integer")?;
    let bound = FoldContext::new(ir).float(op.rhs(ir)).filter(|bound| !bound.is_nan()).ok_or("no constant bound")?;
    let (format, source_type, ty) = (bound.format(), source.ty(ir), op.result(ir).ty(ir));
    let width = element_width(source_type, ir).filter(|&width| width > 0).ok_or("the integer has no bits")?;
    // Rounding keeps order, and cannot carry an integer to or past a bound around which all integers are exact.
    let is_small = format.has_infinity() && bound.abs().to_int(format.precision(), false).is_some();
    NoMatch::unless(is_small || holds_integers(format, width, is_signed), "the conversion may round")?;
    NoMatch::unless(bool_like(source_type, ir) == Some(ty), "the result type would change")?;

    // The answers if the integer is below, at and above the integer part of the bound.
    let (whole, predicate) = (bound.to_int(width, is_signed), op.predicate(ir));
    let orders = match whole {
        Some(_) => [Some(Less), bound.round_to_integral(Rounding::TowardZero).compare(bound), Some(Greater)],
        None => [Some(if bound.is_negative() { Greater } else { Less }); 3],
    };
    let (signed, unsigned) = match orders.map(|order| predicate.accepts(order)) {
        [false, true, false] => (Eq, Eq),
        [true, false, true] => (Ne, Ne),
        [true, false, false] => (Slt, Ult),
        [true, true, false] => (Sle, Ule),
        [false, false, true] => (Sgt, Ugt),
        [false, true, true] => (Sge, Uge),
        [always, ..] => {
            let answer = create_splat(rewriter, ty, Int::from_bool(always))?;
            rewriter.replace(op, [answer]);
            return Ok(());
        }
    };
    let whole = create_splat(rewriter, source_type, whole.ok_or("the bound is out of range")?)?;
    rewriter.replace_with(op, CmpIOp::build(if is_signed { signed } else { unsigned }, source, whole));
    Ok(())
}
