//! The conversions that `arith-expand` rewrites: those that scale, and those of small floats.
//!
//! Each goes by way of `f32`, which holds every small float exactly.

use stratir::num::FloatFormat::{self, Bf16, F4E2M1Fn, F8E8M0Fnu, F32, F64};
use stratir::prelude::*;

use super::emit::{Emit, floats_like, format_of, ints_like, width_of};
use crate::arith::CmpIPredicate::{Eq, Ne, Slt, Uge, Ugt};
use crate::arith::RoundingMode::{Downward, ToNearestAway, ToNearestEven, TowardZero, Upward};
use crate::arith::{self, AddIOp, AndIOp, BitcastOp, CmpFPredicate, FastMathFlags, OrIOp, RoundingMode};
use crate::arith::{ShLIOp, ShRUIOp, SubIOp};

// The parts of an `f32`.
const FRACTION_BITS: i64 = 23;
const MAGNITUDE: i64 = 0x7FFF_FFFF;
const INFINITY: i64 = 0x7F80_0000;
const QUIET_NAN: i64 = 0x7FC0_0000;

/// The magnitudes of `f4E2M1FN`, in the order of their codes.
const F4_VALUES: [f32; 8] = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0];
const F4_SIGN: i64 = 8;

/// The code of `f8E8M0FNU` that is NaN. Any other stands for 2 to the power of itself less 127.
const E8M0_NAN: i64 = 0xFF;
/// Its least value, as the bits of an `f32`, in which it is denormal.
const E8M0_LEAST: i64 = 0x0040_0000;

const BF16_QUIET: i64 = 0x40;

/// The formats whose conversions become integer arithmetic.
pub(super) struct SmallFloats(Vec<FloatFormat>);

/// What a conversion says besides its types.
#[derive(Clone, Copy, Default)]
struct Manner {
    mode: Option<RoundingMode>,
    flags: Option<FastMathFlags>,
}

impl SmallFloats {
    pub(super) fn new(formats: impl Iterator<Item = FloatFormat>) -> Self {
        Self(formats.collect())
    }

    pub(super) fn expands(&self, op: Op, ir: &Ir) -> bool {
        let is_plain = op.is::<arith::ExtFOp>(ir) || op.is::<arith::TruncFOp>(ir);
        let has_small =
            || op.operands(ir).chain(op.results(ir)).any(|value| self.0.contains(&format_of(ir, value.ty(ir))));
        op.is::<arith::ScalingExtFOp>(ir) || op.is::<arith::ScalingTruncFOp>(ir) || is_plain && has_small()
    }

    pub(super) fn expand(&self, op: Op, rewriter: &mut Rewriter<'_>) {
        let ir: &Ir = rewriter;
        let (operands, to) = (op.operands(ir).to_vec(), format_of(ir, op.result_at(ir, 0).ty(ir)));
        let result = if let Some(op) = op.cast::<arith::ScalingExtFOp>(ir) {
            let manner = Manner { mode: None, flags: op.fastmath(ir) };
            let work = if to.width() < F32.width() { F32 } else { to };
            self.scale::<arith::MulFOp>(rewriter, &operands, work, to, manner)
        } else if let Some(op) = op.cast::<arith::ScalingTruncFOp>(ir) {
            let (manner, from) =
                (Manner { mode: op.rounding_mode(ir), flags: op.fastmath(ir) }, format_of(ir, operands[0].ty(ir)));
            // An `f32` quotient can underflow or overflow. That shows only in a directed mode, or a type with its range.
            let is_nearest = matches!(manner.mode, None | Some(ToNearestEven | ToNearestAway));
            let least = if is_nearest && !matches!(to, Bf16 | F8E8M0Fnu | FloatFormat::Tf32) { F32 } else { F64 };
            let work = if from.width() < least.width() { least } else { from };
            self.scale::<arith::DivFOp>(rewriter, &operands, work, to, manner)
        } else {
            let truncation = op.cast::<arith::TruncFOp>(ir);
            let manner = truncation.map(|op| Manner { mode: op.rounding_mode(ir), flags: op.fastmath(ir) });
            self.convert(rewriter, operands[0], to, manner.unwrap_or_default())
        };
        rewriter.replace(op, [result]);
        // Where one expansion feeds another, the small float between them is left with no use.
        if let Some(cast) =
            operands[0].is_live(rewriter).then(|| operands[0].defined_by::<BitcastOp>(rewriter)).flatten()
            && cast.is_unused(rewriter)
        {
            rewriter.erase(cast);
        }
    }

    /// Applies `T` to an input and its scale in the format `work`, and rounds the outcome to `to`.
    fn scale<T: OpHandle>(
        &self,
        rewriter: &mut Rewriter<'_>,
        operands: &[Value],
        work: FloatFormat,
        to: FloatFormat,
        manner: Manner,
    ) -> Value {
        let plain = Manner { mode: None, ..manner };
        let power = self.convert(rewriter, operands[1], F8E8M0Fnu, plain);
        let [factor, input] = [power, operands[0]].map(|value| self.convert(rewriter, value, work, plain));
        let scaled = rewriter.binary::<T>(input, factor);
        self.convert(rewriter, scaled, to, manner)
    }

    /// Converts between any two formats, and rounds once.
    fn convert(&self, rewriter: &mut Rewriter<'_>, value: Value, to: FloatFormat, manner: Manner) -> Value {
        let (ty, from) = (value.ty(rewriter), format_of(rewriter, value.ty(rewriter)));
        let (is_from_small, is_to_small) = (self.0.contains(&from), self.0.contains(&to));
        if from == to {
            value
        } else if is_from_small {
            let single = decode(rewriter, value);
            self.convert(rewriter, single, to, manner)
        } else if is_to_small && from == F32 {
            encode(rewriter, value, to, manner.mode.unwrap_or(ToNearestEven))
        } else if is_to_small && from.width() > F32.width() {
            let single = round_to_odd(rewriter, value);
            self.convert(rewriter, single, to, manner)
        } else if is_to_small || from.width() == to.width() {
            let single = self.convert(rewriter, value, F32, manner);
            self.convert(rewriter, single, to, manner)
        } else if from.width() < to.width() {
            rewriter.value(arith::ExtFOp::build(value, floats_like(rewriter, ty, to)).fastmath(manner.flags))
        } else {
            let builder = arith::TruncFOp::build(value, floats_like(rewriter, ty, to));
            rewriter.value(builder.rounding_mode(manner.mode).fastmath(manner.flags))
        }
    }
}

/// The bits of floats, as `i32`s.
fn bits_of(rewriter: &mut Rewriter<'_>, value: Value) -> Value {
    let ty = ints_like(rewriter, value.ty(rewriter), width_of(rewriter, value.ty(rewriter)));
    let known = value.defined_by::<BitcastOp>(rewriter).map(|cast| cast.input(rewriter));
    let bits = known.filter(|bits| bits.ty(rewriter) == ty).unwrap_or_else(|| rewriter.emit::<BitcastOp>(&[value], ty));
    rewriter.resize(bits, F32.width(), false)
}

/// The reverse of [`bits_of`].
fn from_bits(rewriter: &mut Rewriter<'_>, bits: Value, format: FloatFormat) -> Value {
    let bits = rewriter.resize(bits, format.width(), false);
    rewriter.emit::<BitcastOp>(&[bits], floats_like(rewriter, bits.ty(rewriter), format))
}

/// Narrows to `f32`. If that is not exact it takes the odd neighbour, which rounds to a small float as `wide` would.
fn round_to_odd(rewriter: &mut Rewriter<'_>, wide: Value) -> Value {
    let ty = wide.ty(rewriter);
    let nearest = rewriter.emit::<arith::TruncFOp>(&[wide], floats_like(rewriter, ty, F32));
    let (back, bits) = (rewriter.emit::<arith::ExtFOp>(&[nearest], ty), bits_of(rewriter, nearest));
    let is_inexact = rewriter.compare_floats(CmpFPredicate::One, back, wide);
    let (is_above, is_negative) =
        (rewriter.compare_floats(CmpFPredicate::Ogt, back, wide), rewriter.compare_with(Slt, bits, 0));
    let has_grown = rewriter.compare(Ne, is_above, is_negative);
    let excess = rewriter.resize(has_grown, F32.width(), false);
    let truncated = rewriter.binary::<SubIOp>(bits, excess);
    let odd = rewriter.binary_with::<OrIOp>(truncated, 1);
    let bits = rewriter.select(is_inexact, odd, bits);
    from_bits(rewriter, bits, F32)
}

/// The `f32` that a small float equals.
fn decode(rewriter: &mut Rewriter<'_>, small: Value) -> Value {
    let code = bits_of(rewriter, small);
    let bits = match format_of(rewriter, small.ty(rewriter)) {
        F8E8M0Fnu => {
            let normal = rewriter.binary_with::<ShLIOp>(code, FRACTION_BITS);
            let (is_least, is_nan) = (rewriter.compare_with(Eq, code, 0), rewriter.compare_with(Eq, code, E8M0_NAN));
            let number = rewriter.select_with(is_least, E8M0_LEAST, normal);
            rewriter.select_with(is_nan, QUIET_NAN, number)
        }
        F4E2M1Fn => {
            // From 1 on, the exponent and the fraction need only be moved. The code below that stands for a half.
            let half = F4_VALUES[1].to_bits().into();
            let index = rewriter.binary_with::<AndIOp>(code, F4_SIGN - 1);
            let moved = rewriter.binary_with::<ShLIOp>(index, FRACTION_BITS - 1);
            let normal = rewriter.binary_with::<AddIOp>(moved, half);
            let (is_zero, is_half) = (rewriter.compare_with(Eq, index, 0), rewriter.compare_with(Eq, index, 1));
            let positive = rewriter.select_with(is_half, half, normal);
            let magnitude = rewriter.select_with(is_zero, 0, positive);
            let sign = rewriter.binary_with::<AndIOp>(code, F4_SIGN);
            let sign = rewriter.binary_with::<ShLIOp>(sign, (F32.width() - F4E2M1Fn.width()).into());
            rewriter.binary::<OrIOp>(sign, magnitude)
        }
        _ => rewriter.binary_with::<ShLIOp>(code, Bf16.width().into()),
    };
    from_bits(rewriter, bits, F32)
}

/// How a magnitude is rounded.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    NearestEven,
    NearestUp,
    Down,
    Up,
}

/// Rounds an `f32` to a small float.
fn encode(rewriter: &mut Rewriter<'_>, single: Value, format: FloatFormat, mode: RoundingMode) -> Value {
    let bits = bits_of(rewriter, single);
    let (magnitude, is_negative) =
        (rewriter.binary_with::<AndIOp>(bits, MAGNITUDE), rewriter.compare_with(Slt, bits, 0));
    let round = match format {
        F8E8M0Fnu => round_to_e8m0,
        F4E2M1Fn => round_to_f4,
        _ => round_to_bf16,
    };
    let [if_positive, if_negative] = match mode {
        ToNearestEven => [Direction::NearestEven; 2],
        ToNearestAway => [Direction::NearestUp; 2],
        TowardZero => [Direction::Down; 2],
        Upward => [Direction::Up, Direction::Down],
        Downward => [Direction::Down, Direction::Up],
    };
    let mut code = round(rewriter, magnitude, if_positive);
    if format == F8E8M0Fnu {
        // It has neither infinity nor negative numbers. Both zeros become its least value.
        let (is_special, is_zero) =
            (rewriter.compare_with(Uge, bits, INFINITY), rewriter.compare_with(Eq, magnitude, 0));
        code = rewriter.select_with(is_special, E8M0_NAN, code);
        code = rewriter.select_with(is_zero, 0, code);
        return from_bits(rewriter, code, format);
    }
    if if_negative != if_positive {
        let other = round(rewriter, magnitude, if_negative);
        code = rewriter.select(is_negative, other, code);
    }
    let negated = rewriter.binary_with::<OrIOp>(code, 1 << (format.width() - 1));
    let (number, is_nan) =
        (rewriter.select(is_negative, negated, code), rewriter.compare_with(Ugt, magnitude, INFINITY));
    let code = if format == Bf16 {
        let leading = rewriter.binary_with::<ShRUIOp>(bits, Bf16.width().into());
        let quiet = rewriter.binary_with::<OrIOp>(leading, BF16_QUIET);
        rewriter.select(is_nan, quiet, number)
    } else {
        // It has no NaN.
        rewriter.select_with(is_nan, 0, number)
    };
    from_bits(rewriter, code, format)
}

/// Drops the `count` low bits of a magnitude. A carry out of the fraction goes into the exponent, as it must.
fn drop_bits(rewriter: &mut Rewriter<'_>, magnitude: Value, count: i64, direction: Direction) -> Value {
    let half = 1 << (count - 1);
    let biased = match direction {
        Direction::Down => magnitude,
        Direction::Up => rewriter.binary_with::<AddIOp>(magnitude, 2 * half - 1),
        Direction::NearestUp => rewriter.binary_with::<AddIOp>(magnitude, half),
        Direction::NearestEven => {
            let kept = rewriter.binary_with::<ShRUIOp>(magnitude, count);
            let is_odd = rewriter.binary_with::<AndIOp>(kept, 1);
            let bias = rewriter.binary_with::<AddIOp>(is_odd, half - 1);
            rewriter.binary::<AddIOp>(magnitude, bias)
        }
    };
    rewriter.binary_with::<ShRUIOp>(biased, count)
}

fn round_to_bf16(rewriter: &mut Rewriter<'_>, magnitude: Value, direction: Direction) -> Value {
    drop_bits(rewriter, magnitude, Bf16.width().into(), direction)
}

fn round_to_e8m0(rewriter: &mut Rewriter<'_>, magnitude: Value, direction: Direction) -> Value {
    // Its significand is always 1, which is odd, so a tie goes up.
    let direction = if direction == Direction::NearestEven { Direction::NearestUp } else { direction };
    let code = drop_bits(rewriter, magnitude, FRACTION_BITS, direction);
    // Among the denormals, the fraction counts from 0 and not from the least value.
    let first_above = match direction {
        Direction::Down => return code,
        Direction::Up => E8M0_LEAST + 1,
        _ => E8M0_LEAST + E8M0_LEAST / 2,
    };
    let is_least = rewriter.compare_with(Slt, magnitude, first_above);
    rewriter.select_with(is_least, 0, code)
}

/// Takes the greatest code whose threshold the magnitude reaches, so what is too large becomes the largest value.
fn round_to_f4(rewriter: &mut Rewriter<'_>, magnitude: Value, direction: Direction) -> Value {
    let mut code = rewriter.int(magnitude.ty(rewriter), 0);
    for (upper, pair) in (1..).zip(F4_VALUES.windows(2)) {
        let midpoint = f32::midpoint(pair[0], pair[1]).to_bits();
        let threshold = match direction {
            Direction::Down => pair[1].to_bits(),
            Direction::Up => pair[0].to_bits() + 1,
            Direction::NearestEven if upper % 2 == 1 => midpoint + 1,
            _ => midpoint,
        };
        let reaches = rewriter.compare_with(Uge, magnitude, threshold.into());
        code = rewriter.select_with(reaches, upper, code);
    }
    code
}
