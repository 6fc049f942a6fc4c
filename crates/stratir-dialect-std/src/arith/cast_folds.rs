//! The folds and canonicalization patterns of the conversions.

use stratir::num::{Cast, Float, FloatFormat, Int, Rounding, Scalar, ScalarType};
use stratir::prelude::*;

use super::cast::*;
use super::index_width::{on_target, width_on_target};
use super::matching::{element_width, fold_unary, input_of, int_of, plain_operands};
use super::{FastMathFlags, OverflowFlags, ShRSIOp, ShRUIOp};
use stratir::elementwise::scalar_type;

fn width_of(value: Value, ir: &Ir) -> Option<u32> {
    element_width(value.ty(ir), ir)
}

pub(super) fn format_of(value: Value, ir: &Ir) -> Option<FloatFormat> {
    value.ty(ir).element_or_self(ir).float_format(ir)
}

/// The cast stays, and converts `source` instead.
fn convert_instead(op: impl Into<Op>, source: Value) -> Option<Folded> {
    let op = op.into();
    Folded::in_place(move |rewriter| rewriter.set_operand(op, 0, source))
}

/// Folds a cast whose input is poison or a constant.
fn fold_cast(op: impl Into<Op>, ir: &FoldContext<'_>, cast: Cast) -> Option<Folded> {
    let op = op.into();
    fold_unary(op, ir, |value| {
        cast.compute(value, scalar_type(ir, op.result_at(ir, 0).ty(ir).element_or_self(ir))?).ok()
    })
}

/// Folds a change of width. It takes over the work of an extension `E` that defines its input.
fn fold_resize<E: OpHandle>(op: Op, ir: &FoldContext<'_>, cast: Cast) -> Option<Folded> {
    if let Some(source) = input_of::<E>(op.operand(ir, 0), ir) {
        return convert_instead(op, source);
    }
    let width = width_of(op.result_at(ir, 0), ir)?;
    fold_unary(op, ir, |value| {
        let [held] = on_target(op, ir, [value]);
        cast.compute(&Scalar::Int(held), ScalarType::Int(width)).ok()
    })
}

impl Fold for ExtUIOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_resize::<Self>(self.into(), ir, Cast::Unsigned)
    }
}

impl Fold for ExtSIOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold_resize::<Self>(self.into(), ir, Cast::Signed)
    }
}

/// What two index casts of one kind started from, if the type between them lost none of its bits.
fn round_trip<T: OpHandle>(middle: Value, ir: &Ir) -> Option<Value> {
    let (source, cast) = (input_of::<T>(middle, ir)?, middle.defining_op(ir)?);
    let [before, between] = [source, middle].map(|value| width_on_target(cast, value.ty(ir), ir));
    (before <= between).then_some(source)
}

impl Fold for IndexCastOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let source = round_trip::<Self>(self.input(ir), ir).filter(|source| source.ty(ir) == self.result(ir).ty(ir));
        source.map_or_else(|| fold_resize::<ExtSIOp>(self.into(), ir, Cast::Signed), Folded::to)
    }
}

impl Fold for IndexCastUIOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let source = round_trip::<Self>(self.input(ir), ir).filter(|source| source.ty(ir) == self.result(ir).ty(ir));
        source.map_or_else(|| fold_resize::<ExtUIOp>(self.into(), ir, Cast::Unsigned), Folded::to)
    }
}

impl Fold for TruncIOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (input, result) = (self.input(ir), self.result(ir));
        let width = width_of(result, ir)?;
        if let Some(source) = input_of::<ExtUIOp>(input, ir).or_else(|| input_of::<ExtSIOp>(input, ir)) {
            if source.ty(ir) == result.ty(ir) {
                return Folded::to(source);
            }
            if width_of(source, ir)? > width {
                return convert_instead(self, source);
            }
        }
        if let Some(inner) = input.defined_by::<Self>(ir) {
            // A flag speaks only of the bits that its own op drops.
            let (source, flags) = (inner.input(ir), inner.overflow_flags(ir) & self.overflow_flags(ir));
            return Folded::in_place(move |rewriter| {
                self.set_input(rewriter, source);
                self.set_overflow_flags(rewriter, flags);
            });
        }
        fold_cast(self, ir, Cast::Unsigned)
    }
}

/// After a zero extension, the sign is zero.
pub(super) fn keep_zero_extension(op: ExtSIOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let source = input_of::<ExtUIOp>(op.input(rewriter), rewriter).ok_or("the input is no zero extension")?;
    rewriter.replace_with(op, ExtUIOp::build(source, op.result(rewriter).ty(rewriter)));
    Ok(())
}

/// A truncation that keeps some of an extension's new bits is a shorter extension.
pub(super) fn extend_less(op: TruncIOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (input, result) = (op.input(ir), op.result(ir));
    let (signed, ty) = (input_of::<ExtSIOp>(input, ir), result.ty(ir));
    let source = signed.or_else(|| input_of::<ExtUIOp>(input, ir)).ok_or("the input is no extension")?;
    NoMatch::unless(width_of(source, ir) < width_of(result, ir), "none of the new bits are kept")?;
    match signed {
        Some(_) => _ = rewriter.replace_with(op, ExtSIOp::build(source, ty)),
        None => _ = rewriter.replace_with(op, ExtUIOp::build(source, ty)),
    }
    Ok(())
}

/// If a truncation drops just the bits that a shift brought in, those may as well be zeros.
pub(super) fn shift_in_zeros(op: TruncIOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let shift = op.input(ir).defined_by::<ShRSIOp>(ir).ok_or("the input is no signed shift")?;
    let (value, amount) = plain_operands(shift, ir).ok_or("the types differ")?;
    let dropped = width_of(value, ir).zip(width_of(op.result(ir), ir)).map(|(from, to)| u64::from(from - to));
    NoMatch::unless(int_of(amount, ir).and_then(|amount| amount.to_u64()) == dropped, "other bits are dropped")?;
    let unsigned = ShRUIOp::build(value, amount).is_exact(shift.is_exact(ir));
    let unsigned = rewriter.create(unsigned).result(rewriter);
    op.set_input(rewriter, unsigned);
    op.set_overflow_flags(rewriter, op.overflow_flags(rewriter) & OverflowFlags::NUW);
    Ok(())
}

/// Whether each value of `narrow` is one of `wide`. More bits do not ensure that.
fn holds_all_of(wide: FloatFormat, narrow: FloatFormat) -> bool {
    let (least, largest) = (Float::from_bits(narrow, 0), Float::largest(narrow));
    let extremes = [least, least.neg(), Float::from_bits(narrow, 1), largest, largest.neg(), Float::infinity(narrow)];
    let survives = |value: Float| value.convert(wide).0.convert(narrow).0 == value;
    narrow.precision() <= wide.precision()
        && (wide.has_nan() || !narrow.has_nan())
        && extremes.into_iter().all(|value| value.is_nan() || value.convert(wide).1 && survives(value))
}

/// Whether `format` holds each integer of this width exactly.
pub(super) fn holds_integers(format: FloatFormat, width: u32, is_signed: bool) -> bool {
    let is_exact = |value: Int| Float::from_int_with(format, &value, is_signed, Rounding::NearestEven).1;
    width.saturating_sub(is_signed.into()) <= format.precision()
        && [Int::zero, Int::all_ones, Int::signed_min, Int::signed_max].into_iter().all(|make| is_exact(make(width)))
}

/// Folds a change of format that needs no rounding, so that the rounding mode cannot matter.
fn fold_exact_conversion(op: Op, ir: &FoldContext<'_>) -> Option<Folded> {
    let format = format_of(op.result_at(ir, 0), ir)?;
    fold_unary(op, ir, |value: &Float| {
        let (converted, is_exact) = value.convert(format);
        is_exact.then_some(converted)
    })
}

impl Fold for ExtFOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let contracts = |flags: Option<FastMathFlags>| flags.unwrap_or_default().contains(FastMathFlags::CONTRACT);
        if let Some(inner) = self.input(ir).defined_by::<TruncFOp>(ir)
            && inner.input(ir).ty(ir) == self.result(ir).ty(ir)
            && contracts(self.fastmath(ir))
            && contracts(inner.fastmath(ir))
        {
            return Folded::to(inner.input(ir));
        }
        fold_exact_conversion(self.into(), ir)
    }
}

impl Fold for TruncFOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (input, result) = (self.input(ir), self.result(ir));
        match input_of::<ExtFOp>(input, ir) {
            Some(source) if holds_all_of(format_of(input, ir)?, format_of(source, ir)?) => {
                if width_of(source, ir) > width_of(result, ir) {
                    return convert_instead(self, source);
                }
                if source.ty(ir) == result.ty(ir) {
                    return Folded::to(source);
                }
            }
            _ => {}
        }
        fold_exact_conversion(self.into(), ir)
    }
}

/// The integer that `value` is the conversion of, and whether that reads it as signed.
pub(super) fn converted_integer(value: Value, ir: &Ir) -> Option<(Value, bool)> {
    let signed = input_of::<SIToFPOp>(value, ir).map(|source| (source, true));
    signed.or_else(|| Some((input_of::<UIToFPOp>(value, ir)?, false)))
}

/// An integer goes straight to the narrow format, unless rounding it twice could give another result.
pub(super) fn convert_directly(op: TruncFOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let (input, ty) = (op.input(ir), op.result(ir).ty(ir));
    let (source, is_signed) = converted_integer(input, ir).ok_or("the input was no integer")?;
    let (format, width) = format_of(input, ir).zip(width_of(source, ir)).ok_or("not numbers")?;
    NoMatch::unless(op.rounding_mode(ir).is_none() && holds_integers(format, width, is_signed), "it rounds twice")?;
    match is_signed {
        true => _ = rewriter.replace_with(op, SIToFPOp::build(source, ty)),
        false => _ = rewriter.replace_with(op, UIToFPOp::build(source, ty)),
    }
    Ok(())
}

macro_rules! number_conversions {
    ($($op:ident: $cast:ident),*) => {$(
        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                fold_cast(self, ir, Cast::$cast)
            }
        }
    )*};
}

number_conversions!(UIToFPOp: Unsigned, FPToUIOp: Unsigned, SIToFPOp: Signed, FPToSIOp: Signed);

impl Fold for BitcastOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (input, result) = (self.input(ir), self.result(ir));
        if input.ty(ir) == result.ty(ir) {
            return Folded::to(input);
        }
        if let Some(source) = input_of::<Self>(input, ir) {
            return convert_instead(self, source);
        }
        fold_cast(self, ir, Cast::Bits)
    }
}
