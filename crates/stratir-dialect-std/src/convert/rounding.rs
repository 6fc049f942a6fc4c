//! `arith.truncf` in each rounding mode.
//!
//! LLVM rounds to nearest. Its constrained intrinsics only assume a mode, and do not set one. So the nearest value is
//! widened again, compared with the input, and moved to its neighbour if it fell on the wrong side.

use stratir::builtin::FloatAttr;
use stratir::convert::Converter;
use stratir::num::{Float, FloatFormat};
use stratir::prelude::*;

use super::emit::{Emit, Lowered, ints_like, width_of};
use crate::arith::{RoundingMode, TruncFOp};
use crate::llvm::{self, FloatPredicate};

pub(super) fn truncate(rw: &mut Converter<'_>, op: TruncFOp, operands: &[Value], types: &[Type]) -> Lowered {
    let (input, ty) = (operands[0], types[0]);
    let Some(mode) = op.rounding_mode(rw).filter(|&mode| mode != RoundingMode::ToNearestEven) else {
        return Ok(vec![rw.emit::<llvm::FpTruncOp>(operands, ty)]);
    };
    let format_of = |ty: Type| ty.element_or_self(rw).float_format(rw).ok_or("it is not of floats");
    let (wide, wide_format) = (input.ty(rw), format_of(input.ty(rw))?);
    // Its leading digit is stored, so its neighbours are not always the next integers.
    NoMatch::unless(format_of(ty)? != FloatFormat::F80, "an `f80` can only be rounded to the nearest even")?;

    let nearest = rw.emit::<llvm::FpTruncOp>(operands, ty);
    let back = rw.emit::<llvm::FpExtOp>(&[nearest], wide);
    let larger = neighbour(rw, nearest, 1);
    if mode == RoundingMode::ToNearestAway {
        // Both differences are exact near a tie, and have the same sign only if `nearest` is nearer to zero.
        let beyond = rw.emit::<llvm::FpExtOp>(&[larger], wide);
        let (below, above) = (rw.binary::<llvm::FSubOp>(input, back), rw.binary::<llvm::FSubOp>(beyond, input));
        let is_tie = compare(rw, FloatPredicate::Oeq, below, above);
        return Ok(vec![rw.select(is_tie, larger, nearest)]);
    }
    let smaller = neighbour(rw, nearest, -1);
    let zero = rw.splat(wide, FloatAttr::new(rw, Float::zero(wide_format)).into());
    let is_negative = compare(rw, FloatPredicate::Olt, input, zero);
    let (is_wrong, other) = match mode {
        RoundingMode::Upward => {
            (compare(rw, FloatPredicate::Olt, back, input), rw.select(is_negative, smaller, larger))
        }
        RoundingMode::Downward => {
            (compare(rw, FloatPredicate::Ogt, back, input), rw.select(is_negative, larger, smaller))
        }
        _ => {
            let [back, input] = [back, input].map(|value| rw.emit::<llvm::FAbsOp>(&[value], wide));
            (compare(rw, FloatPredicate::Ogt, back, input), smaller)
        }
    };
    Ok(vec![rw.select(is_wrong, other, nearest)])
}

/// The float whose magnitude is `step` places from that of `value`. Infinity is next to the largest.
fn neighbour(rw: &mut Converter<'_>, value: Value, step: i64) -> Value {
    let ty = value.ty(rw);
    let integer = ints_like(rw, ty, width_of(rw, ty));
    let (bits, step) = (rw.emit::<llvm::BitcastOp>(&[value], integer), rw.int(integer, step));
    let moved = rw.binary::<llvm::AddOp>(bits, step);
    rw.emit::<llvm::BitcastOp>(&[moved], ty)
}

fn compare(rw: &mut Converter<'_>, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value {
    rw.result(llvm::FCmpOp::build(predicate, lhs, rhs))
}
