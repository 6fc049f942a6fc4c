//! Floats that Cranelift has no instructions for, and what can be told of any float from its bits.
//!
//! `f16` and `bf16` are *small*, and are computed in `f64`. `f80` goes to the x87 unit, and `f128` to the compiler's
//! support library.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use stratir::num::{Float, FloatComparison, FloatFormat, FloatOp, Int};

use super::memory::Access;
use super::{Num, Translator};
use crate::Lowered;
use crate::spread::Field;
use crate::target::{Extended, Stub};

/// The bits that an `f64` stores of its significand.
pub(super) const FRACTION_BITS: u32 = 52;
pub(super) const BIAS: u64 = 1023;
pub(super) const INFINITY: u64 = f64::INFINITY.to_bits();

pub(super) fn is_small(format: FloatFormat) -> bool {
    format.width() <= 16
}

/// How a small format lies in an `f64`.
struct Small {
    fraction_bits: u32,
    /// How many more bits an `f64` has in its fraction.
    shift: u32,
    /// The difference of the biases, in the place of an `f64`'s exponent.
    rebias: u64,
    infinity: u64,
    /// The least subnormal number.
    unit: f64,
}

impl Small {
    fn of(format: FloatFormat) -> Self {
        let fraction_bits = format.precision() - 1;
        let bias = (Float::one(format).bits() >> fraction_bits) as u64;
        let (infinity, unit) = (Float::infinity(format).bits() as u64, Float::from_bits(format, 1).to_f64());
        Self {
            fraction_bits,
            shift: FRACTION_BITS - fraction_bits,
            rebias: (BIAS - bias) << FRACTION_BITS,
            infinity,
            unit,
        }
    }
}

impl Translator<'_, '_> {
    /// The bits of a float, without its sign.
    pub(super) fn magnitude_bits(&mut self, a: &Num) -> Num {
        let (bits, mask) = (self.float_bits(a), self.constant(&Int::signed_max(a.width)));
        self.bitwise(Opcode::Band, &bits, &mask)
    }

    pub(super) fn is_nan(&mut self, a: &Num, format: FloatFormat) -> cl::Value {
        let (magnitude, infinity) =
            (self.magnitude_bits(a), self.constant(&Int::from_u128(a.width, Float::infinity(format).bits())));
        self.compare(IntCC::UnsignedGreaterThan, &magnitude, &infinity)
    }

    pub(super) fn compare_by_bits(
        &mut self,
        comparison: FloatComparison,
        a: &Num,
        b: &Num,
        format: FloatFormat,
    ) -> cl::Value {
        use FloatComparison::*;
        let nans = [a, b].map(|each| self.is_nan(each, format));
        let is_unordered = self.cursor.ins().bor(nans[0], nans[1]);
        let condition = match comparison {
            Oeq | Ueq => Some(IntCC::Equal),
            One | Une => Some(IntCC::NotEqual),
            Ogt | Ugt => Some(IntCC::SignedGreaterThan),
            Oge | Uge => Some(IntCC::SignedGreaterThanOrEqual),
            Olt | Ult => Some(IntCC::SignedLessThan),
            Ole | Ule => Some(IntCC::SignedLessThanOrEqual),
            _ => None,
        };
        // As integers, magnitudes are in the order of the floats. Negated, both zeros are zero.
        let [a, b] = [a, b].map(|each| {
            let (is_negative, magnitude) = (self.is_negative(each), self.magnitude_bits(each));
            self.negate_if(is_negative, &magnitude)
        });
        let if_ordered = match condition {
            Some(condition) => self.compare(condition, &a, &b),
            None => self.bits(types::I8, matches!(comparison, Ord | True).into()),
        };
        let if_unordered =
            self.bits(types::I8, matches!(comparison, Ueq | Une | Ugt | Uge | Ult | Ule | Uno | True).into());
        self.cursor.ins().select(is_unordered, if_unordered, if_ordered)
    }

    /// A minimum or a maximum, for which the negative zero is the lesser.
    pub(super) fn extreme_by_bits(&mut self, operation: FloatOp, a: &Num, b: &Num, format: FloatFormat) -> Num {
        let keys = [a, b].map(|each| {
            let (bits, magnitude) = (self.float_bits(each), self.magnitude_bits(each));
            let (is_negative, flipped) = (self.is_negative(&bits), self.not(&magnitude));
            self.select(is_negative, &flipped, &magnitude)
        });
        let is_least = matches!(operation, FloatOp::Minimum | FloatOp::MinNum);
        let is_first =
            self.compare(if is_least { IntCC::SignedLessThan } else { IntCC::SignedGreaterThan }, &keys[0], &keys[1]);
        let keeps_nan = matches!(operation, FloatOp::Minimum | FloatOp::Maximum);
        [(a, b), (b, a)].into_iter().fold(self.select(is_first, a, b), |chosen, (own, other)| {
            let is_nan = self.is_nan(own, format);
            self.select(is_nan, if keeps_nan { own } else { other }, &chosen)
        })
    }

    /// Whether a float is in one of the classes of `llvm.intr.is.fpclass`'s mask.
    pub(super) fn is_in_classes(&mut self, a: &Num, format: FloatFormat, mask: u32) -> cl::Value {
        let (sign, leading) = (1u128 << (a.width - 1), 1u128 << (format.precision() - 1));
        // Only `f80` stores the leading one, below its exponent.
        let least_normal = if format == FloatFormat::F80 { 3 * leading } else { leading };
        let (infinity, bits) = (Float::infinity(format).bits(), self.float_bits(a));
        let quiet = infinity + leading / 2;
        // The first and last magnitude of each class, and its bits in the mask when positive and when negative.
        let classes = [
            (infinity + 1, quiet - 1, 0, 0),
            (quiet, sign - 1, 1, 1),
            (infinity, infinity, 9, 2),
            (least_normal, infinity - 1, 8, 3),
            (1, least_normal - 1, 7, 4),
            (0, 0, 6, 5),
        ];
        let mut result = self.bits(types::I8, 0);
        for (first, last, positive, negative) in classes {
            for (_, sign) in [(positive, 0), (negative, sign)].into_iter().filter(|(bit, _)| mask >> bit & 1 == 1) {
                let [start, span] =
                    [sign + first, last - first].map(|bound| self.constant(&Int::from_u128(a.width, bound)));
                let distance = self.sub(&bits, &start);
                let is_inside = self.compare(IntCC::UnsignedLessThanOrEqual, &distance, &span);
                result = self.cursor.ins().bor(result, is_inside);
            }
        }
        result
    }

    fn select_below(&mut self, word: cl::Value, bound: u64, below: cl::Value, otherwise: cl::Value) -> cl::Value {
        let is_below = self.compare_with(IntCC::UnsignedLessThan, &Num::new(64, word), bound);
        self.cursor.ins().select(is_below, below, otherwise)
    }

    /// A small float as an `f64`.
    pub(super) fn widen_small(&mut self, a: &Num, format: FloatFormat) -> Num {
        let (small, magnitude, bits) = (Small::of(format), self.magnitude_bits(a), self.widened(a));
        let magnitude = self.widened(&magnitude);
        let raised = self.with_immediate(Opcode::Ishl, magnitude, small.shift);
        let (normal, special) = (
            self.with_immediate(Opcode::Iadd, raised, small.rebias),
            self.with_immediate(Opcode::Bor, raised, INFINITY),
        );
        let (count, unit) =
            (self.cursor.ins().fcvt_from_sint(types::F64, magnitude), self.float_constant(types::F64, small.unit));
        let subnormal = self.cursor.ins().fmul(count, unit);
        let subnormal = self.reinterpret(subnormal, types::I64);
        let finite = self.select_below(magnitude, 1 << small.fraction_bits, subnormal, normal);
        let (unsigned, sign) =
            (self.select_below(magnitude, small.infinity, finite, special), self.cursor.ins().bxor(bits, magnitude));
        let sign = self.with_immediate(Opcode::Ishl, sign, 64 - a.width);
        let result = self.cursor.ins().bor(unsigned, sign);
        Num::new(64, self.reinterpret(result, types::F64))
    }

    /// An `f64`, rounded to the nearest small float.
    pub(super) fn narrow_to_small(&mut self, a: &Num, format: FloatFormat) -> Num {
        let (small, magnitude, bits) = (Small::of(format), self.magnitude_bits(a).low(), self.float_bits(a).low());
        let kept = self.with_immediate(Opcode::Ushr, magnitude, small.shift);
        let rebiased = self.with_immediate(Opcode::Isub, magnitude, small.rebias);
        let (normal, infinity) = (self.shift_to_even(rebiased, small.shift), self.bits(types::I64, small.infinity));
        let normal = self.cursor.ins().umin(normal, infinity);
        // Beside this number, an `f64` has just the precision of a subnormal, so the addition does the rounding.
        let anchor = small.unit * f64::from(FRACTION_BITS).exp2();
        let (positive, addend) = (self.cursor.ins().fabs(a.low()), self.float_constant(types::F64, anchor));
        let sum = self.cursor.ins().fadd(positive, addend);
        let sum = self.reinterpret(sum, types::I64);
        let subnormal = self.with_immediate(Opcode::Isub, sum, anchor.to_bits());
        let payload = self.with_immediate(Opcode::Band, kept, (1u64 << small.fraction_bits) - 1);
        let nan = self.with_immediate(Opcode::Bor, payload, small.infinity | 1 << (small.fraction_bits - 1));
        let number = self.select_below(magnitude, small.rebias + (1 << FRACTION_BITS), subnormal, normal);
        let (unsigned, sign) =
            (self.select_below(magnitude, INFINITY + 1, number, nan), self.cursor.ins().bxor(bits, magnitude));
        let sign = self.with_immediate(Opcode::Ushr, sign, 64 - format.width());
        let result = Num::new(64, self.cursor.ins().bor(unsigned, sign));
        self.resize(&result, format.width(), false)
    }

    /// Of the two `f64` around a number, the one whose last bit is set. Rounding that again gives what rounding the
    /// number would. `nearest` is one of them, or the number itself.
    pub(super) fn round_to_odd(&mut self, nearest: &Num, is_inexact: cl::Value, is_too_large: cl::Value) -> Num {
        let bits = self.float_bits(nearest).low();
        let [sticky, excess] = [is_inexact, is_too_large].map(|flag| self.cursor.ins().uextend(types::I64, flag));
        let truncated = self.cursor.ins().isub(bits, excess);
        let odd = self.cursor.ins().bor(truncated, sticky);
        Num::new(64, self.reinterpret(odd, types::F64))
    }

    /// Shifts a word right, and rounds to the nearest.
    pub(super) fn shift_to_even(&mut self, word: cl::Value, amount: u32) -> cl::Value {
        // Adding just under a half, and one more if the last kept bit is set, sends a tie to the even side.
        let kept = self.with_immediate(Opcode::Ushr, word, amount);
        let is_odd = self.with_immediate(Opcode::Band, kept, 1u32);
        let biased = self.with_immediate(Opcode::Iadd, word, (1u64 << (amount - 1)) - 1);
        let biased = self.cursor.ins().iadd(biased, is_odd);
        self.with_immediate(Opcode::Ushr, biased, amount)
    }

    pub(super) fn on_x87(&mut self, operation: Extended, operands: &[Num], result: Field) -> Lowered<Num> {
        if !self.platform.has_extended_floats() {
            return Err(format!("`{}` has no f80", self.platform.triple()));
        }
        let scratch = self.scratch()?;
        for (index, operand) in (0..).zip(operands) {
            let bits = self.float_bits(operand);
            self.store(&[Field::integer(bits.width)], &bits.limbs, Access::new(scratch).at(16 * index));
        }
        self.call_stub(Stub::Extended(operation), &[scratch], &[]);
        Ok(Num { width: result.width, limbs: self.load(&[result], Access::new(scratch)) })
    }

    /// Calls a routine of the compiler's support library that involves this format.
    pub(super) fn call_support(
        &mut self,
        name: &str,
        format: FloatFormat,
        arguments: &[(Field, &Num)],
        result: Field,
    ) -> Lowered<Num> {
        self.platform.check_support_for(format)?;
        self.call_library(name.into(), arguments, result)
    }
}
