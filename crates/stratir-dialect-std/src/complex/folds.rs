//! The folds, which keep each bit of a result unless fast-math flags allow more.

use std::cmp::Ordering;

use stratir::builtin::{ArrayAttr, FloatAttr, IntegerAttr};
use stratir::num::Float;
use stratir::prelude::*;

use super::values::pair_attribute;
use super::{AddOp, BitcastOp, ConjOp, CreateOp, DivOp, EqualOp, ImOp, MulOp, NegOp, NotEqualOp, ReOp, SubOp};
use crate::arith::{FastMathFlags, NegFOp};

/// The parts of the constant that `value` is known to be.
fn parts(ir: &FoldContext<'_>, value: Value) -> Option<[Float; 2]> {
    let [real, imaginary] = *ir.constant(value)?.cast::<ArrayAttr>(ir)?.items(ir) else { return None };
    let parts = [real.cast::<FloatAttr>(ir)?.value(ir), imaginary.cast::<FloatAttr>(ir)?.value(ir)];
    // The other formats cannot hold all results.
    (parts[0].format().has_sign() && parts[0].format().has_nan()).then_some(parts)
}

fn constant(ir: &Ir, parts: [Float; 2]) -> Option<Folded> {
    Folded::to(pair_attribute(ir, parts))
}

/// Whether adding these parts changes nothing. Only a negative zero leaves the sign of each zero alone.
fn adds_nothing(parts: [Float; 2], flags: FastMathFlags) -> bool {
    parts.iter().all(|part| part.is_zero() && (part.is_negative() || flags.contains(FastMathFlags::NSZ)))
}

/// Whether multiplying by `value` changes nothing. Even for 1, its imaginary zero meets each part of the other factor.
fn multiplies_by_one(ir: &FoldContext<'_>, value: Value, flags: FastMathFlags) -> bool {
    flags.contains(FastMathFlags::NNAN | FastMathFlags::NINF | FastMathFlags::NSZ)
        && parts(ir, value).is_some_and(|[a, b]| a.bits() == Float::one(a.format()).bits() && b.is_zero())
}

impl Fold for AddOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (lhs, rhs) = (self.lhs(ir), self.rhs(ir));
        match (parts(ir, lhs), parts(ir, rhs)) {
            (Some([a, b]), Some([c, d])) => constant(ir, [a.add(c), b.add(d)]),
            (_, Some(known)) if adds_nothing(known, self.fastmath(ir)) => Folded::to(lhs),
            (Some(known), _) if adds_nothing(known, self.fastmath(ir)) => Folded::to(rhs),
            _ => None,
        }
    }
}

impl Fold for SubOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let [c, d] = parts(ir, self.rhs(ir))?;
        match parts(ir, self.lhs(ir)) {
            Some([a, b]) => constant(ir, [a.sub(c), b.sub(d)]),
            None => adds_nothing([c.neg(), d.neg()], self.fastmath(ir)).then(|| Folded::to(self.lhs(ir)))?,
        }
    }
}

impl Fold for MulOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (lhs, rhs, flags) = (self.lhs(ir), self.rhs(ir), self.fastmath(ir));
        match (parts(ir, lhs), parts(ir, rhs)) {
            (Some([a, b]), Some([c, d])) => constant(ir, [a.mul(c).sub(b.mul(d)), b.mul(c).add(a.mul(d))]),
            _ if multiplies_by_one(ir, rhs, flags) => Folded::to(lhs),
            _ => multiplies_by_one(ir, lhs, flags).then(|| Folded::to(rhs))?,
        }
    }
}

/// A quotient of constants depends on the range that the lowering is asked for, so it is left to that.
impl Fold for DivOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        multiplies_by_one(ir, self.rhs(ir), self.fastmath(ir)).then(|| Folded::to(self.lhs(ir)))?
    }
}

impl Fold for NegOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        constant(ir, parts(ir, self.complex(ir))?.map(Float::neg))
    }
}

impl Fold for ConjOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let [real, imaginary] = parts(ir, self.complex(ir))?;
        constant(ir, [real, imaginary.neg()])
    }
}

fn fold_comparison(ir: &FoldContext<'_>, op: Op, if_equal: bool) -> Option<Folded> {
    let ([a, b], [c, d]) = (parts(ir, op.operand(ir, 0))?, parts(ir, op.operand(ir, 1))?);
    let is_equal = [a.compare(c), b.compare(d)] == [Some(Ordering::Equal); 2];
    Folded::to(IntegerAttr::from_bool(ir, is_equal == if_equal))
}

impl Fold for EqualOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_comparison(ir, self.into(), true)
    }
}

impl Fold for NotEqualOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_comparison(ir, self.into(), false)
    }
}

impl Fold for CreateOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (real, imaginary) = (self.real(ir), self.imaginary(ir));
        if let (Some(real), Some(imaginary)) = (ir.float(real), ir.float(imaginary)) {
            return constant(ir, [real, imaginary]);
        }
        let whole = real.defined_by::<ReOp>(ir)?.complex(ir);
        (imaginary.defined_by::<ImOp>(ir)?.complex(ir) == whole).then(|| Folded::to(whole))?
    }
}

fn fold_part(ir: &FoldContext<'_>, whole: Value, index: usize) -> Option<Folded> {
    match whole.defined_by::<CreateOp>(ir) {
        Some(create) => Folded::to(create.operand(ir, index)),
        None => Folded::to(FloatAttr::new(ir, parts(ir, whole)?[index])),
    }
}

impl Fold for ReOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_part(ir, self.complex(ir), 0)
    }
}

impl Fold for ImOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_part(ir, self.complex(ir), 1)
    }
}

impl Fold for BitcastOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (input, wanted) = (self.input(ir), self.result(ir).ty(ir));
        let earlier = input.defined_by::<Self>(ir).map(|inner| inner.input(ir));
        Folded::to([Some(input), earlier].into_iter().flatten().find(|value| value.ty(ir) == wanted)?)
    }
}

/// A part of the negation of a number that was just put together is the negation of what went into it.
fn negate_part(op: Op, index: usize, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let negation = op.operand(rewriter, 0).defined_by::<NegOp>(rewriter).ok_or("its operand is no negation")?;
    let create = negation.complex(rewriter).defined_by::<CreateOp>(rewriter).ok_or("the parts are not at hand")?;
    rewriter.replace_with(op, NegFOp::build(create.operand(rewriter, index)).fastmath(negation.fastmath(rewriter)));
    Ok(())
}

pub(super) fn negate_real_part(op: ReOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    negate_part(op.into(), 0, rewriter)
}

pub(super) fn negate_imaginary_part(op: ImOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    negate_part(op.into(), 1, rewriter)
}
