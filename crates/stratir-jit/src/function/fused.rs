//! A fused multiply-add from other instructions, for where neither the processor nor the C library has a right one.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use stratir::num::{FloatComparison, FloatFormat};

use super::soft_float::{BIAS, FRACTION_BITS, INFINITY};
use super::{Num, Translator};
use crate::Lowered;

/// The product and the addend start at about this bit of 128, which leaves room for a carry and a sign.
const LEADING_BIT: u32 = 125;
/// The bits of a word that lie below those that an `f64` keeps, when its leading one is in bit 62.
const EXTRA_BITS: u32 = 62 - FRACTION_BITS;

/// An integer, times two to a power.
struct Scaled {
    significand: Num,
    exponent: cl::Value,
}

impl Translator<'_, '_> {
    /// It takes formats of at most 64 bits.
    pub(super) fn fuse(&mut self, operands: [&Num; 3], format: FloatFormat) -> Lowered<Num> {
        if format == FloatFormat::F64 {
            return Ok(self.fuse_doubles(operands));
        }
        let [a, b, addend] = operands.map(|each| self.convert_float(each, format, FloatFormat::F64));
        let addend = addend?.low();
        // The product is exact, and so is the error of the sum, by Knuth's two-sum.
        let product = self.cursor.ins().fmul(a?.low(), b?.low());
        let sum = self.cursor.ins().fadd(product, addend);
        let second = self.cursor.ins().fsub(sum, product);
        let first = self.cursor.ins().fsub(sum, second);
        let errors = [(product, first), (addend, second)].map(|(exact, seen)| self.cursor.ins().fsub(exact, seen));
        let (error, zero) = (self.cursor.ins().fadd(errors[0], errors[1]), self.float_constant(types::F64, 0.0));
        let against = self.cursor.ins().fmul(error, sum);
        let is_inexact = self.compare_natively(FloatComparison::One, error, zero);
        let is_too_large = self.cursor.ins().fcmp(FloatCC::LessThan, against, zero);
        let odd = self.round_to_odd(&Num::new(64, sum), is_inexact, is_too_large);
        self.convert_float(&odd, FloatFormat::F64, format)
    }

    fn fuse_doubles(&mut self, operands: [&Num; 3]) -> Num {
        let [a, b, c] = operands.map(|each| self.take_apart(each));
        let exponent = self.cursor.ins().iadd(a.exponent, b.exponent);
        let product = Scaled { significand: self.mul(&a.significand, &b.significand), exponent };
        let terms =
            [self.raise(&product, LEADING_BIT - 2 * FRACTION_BITS - 1), self.raise(&c, LEADING_BIT - FRACTION_BITS)];
        let exponent = self.cursor.ins().smax(terms[0].exponent, terms[1].exponent);

        let bits = operands.map(|each| self.float_bits(each));
        let signs = [self.bitwise(Opcode::Bxor, &bits[0], &bits[1]), bits[2].clone()];
        let [first, second] = [0, 1].map(|at| {
            let distance = self.cursor.ins().isub(exponent, terms[at].exponent);
            let (aligned, is_negative) =
                (self.shift_sticky(&terms[at].significand, distance), self.is_negative(&signs[at]));
            self.negate_if(is_negative, &aligned)
        });
        let sum = self.add(&first, &second);
        let general = self.put_together(&Scaled { significand: sum, exponent });

        // With a zero, an infinity or a NaN, at most one of the two operations rounds.
        let magnitudes = operands.map(|each| self.magnitude_bits(each));
        let [is_a_zero, is_b_zero, is_c_zero] = [0, 1, 2].map(|at| self.compare_with(IntCC::Equal, &magnitudes[at], 0));
        let [is_a_special, is_b_special, is_c_special] =
            [0, 1, 2].map(|at| self.compare_with(IntCC::UnsignedGreaterThanOrEqual, &magnitudes[at], INFINITY));
        let [a, b, c] = operands.map(Num::low);
        let product = self.cursor.ins().fmul(a, b);
        let (plain, quiet) = (self.cursor.ins().fadd(product, c), self.cursor.ins().fadd(c, c));
        let cases = [
            (is_c_zero, product),
            (is_c_special, quiet),
            (is_a_zero, plain),
            (is_b_zero, plain),
            (is_a_special, plain),
            (is_b_special, plain),
        ];
        let result = cases.into_iter().fold(general, |rest, (holds, own)| self.cursor.ins().select(holds, own, rest));
        Num::new(64, result)
    }

    /// The magnitude of an `f64` in 128 bits, with its leading one where a normal number has it.
    fn take_apart(&mut self, a: &Num) -> Scaled {
        let (magnitude, one) = (self.magnitude_bits(a).low(), self.bits(types::I64, 1));
        let stored = self.with_immediate(Opcode::Ushr, magnitude, FRACTION_BITS);
        let biased = self.cursor.ins().umax(stored, one);
        // What stays of a normal number's exponent is its leading one.
        let excess = self.cursor.ins().isub(biased, one);
        let excess = self.with_immediate(Opcode::Ishl, excess, FRACTION_BITS);
        let significand = self.cursor.ins().isub(magnitude, excess);
        let zeros = self.cursor.ins().clz(significand);
        let lift = self.with_immediate(Opcode::Isub, zeros, 63 - FRACTION_BITS);
        let significand = Num::new(64, self.cursor.ins().ishl(significand, lift));
        let exponent = self.cursor.ins().isub(biased, lift);
        let exponent = self.with_immediate(Opcode::Isub, exponent, BIAS + u64::from(FRACTION_BITS));
        Scaled { significand: self.resize(&significand, 128, false), exponent }
    }

    fn raise(&mut self, a: &Scaled, bits: u32) -> Scaled {
        let significand = self.shift_by(Opcode::Ishl, &a.significand, bits);
        Scaled { significand, exponent: self.with_immediate(Opcode::Isub, a.exponent, bits) }
    }

    /// Shifts right by any amount, and sets the last bit if a one is lost.
    fn shift_sticky(&mut self, a: &Num, amount: cl::Value) -> Num {
        let most = self.bits(types::I64, (a.width - 1).into());
        let amount = self.cursor.ins().umin(amount, most);
        let shifted = self.shift(Opcode::Ushr, a, amount);
        let back = self.shift(Opcode::Ishl, &shifted, amount);
        let is_inexact = Num::new(1, self.compare(IntCC::NotEqual, a, &back));
        let sticky = self.resize(&is_inexact, a.width, false);
        self.bitwise(Opcode::Bor, &shifted, &sticky)
    }

    /// The `f64` that is nearest to a signed number of 128 bits.
    fn put_together(&mut self, a: &Scaled) -> cl::Value {
        let is_negative = self.is_negative(&a.significand);
        let magnitude = self.negate_if(is_negative, &a.significand);
        let zeros = self.count_zeros(&magnitude, true);
        let normalised = self.shift(Opcode::Ishl, &magnitude, zeros);
        let biased = self.cursor.ins().isub(a.exponent, zeros);
        let biased = self.with_immediate(Opcode::Iadd, biased, 127 + BIAS);
        // A subnormal result has the least exponent, and keeps fewer bits.
        let [one, greatest] = [1, INFINITY >> FRACTION_BITS].map(|bound| self.bits(types::I64, bound));
        let stored = self.cursor.ins().smax(biased, one);
        let dropped = self.cursor.ins().isub(stored, biased);
        let dropped = self.with_immediate(Opcode::Iadd, dropped, 127 - FRACTION_BITS - EXTRA_BITS);
        let word = self.shift_sticky(&normalised, dropped).low();
        let rounded = self.shift_to_even(word, EXTRA_BITS);
        // The leading one adds itself to the exponent, and so does a carry out of the fraction.
        let stored = self.cursor.ins().smin(stored, greatest);
        let below = self.cursor.ins().isub(stored, one);
        let below = self.with_immediate(Opcode::Ishl, below, FRACTION_BITS);
        let (bits, infinity) = (self.cursor.ins().iadd(below, rounded), self.bits(types::I64, INFINITY));
        let bits = self.cursor.ins().umin(bits, infinity);
        let (float, zero) = (self.reinterpret(bits, types::F64), self.float_constant(types::F64, 0.0));
        let (negated, is_zero) = (self.cursor.ins().fneg(float), self.compare_with(IntCC::Equal, &magnitude, 0));
        let signed = self.cursor.ins().select(is_negative, negated, float);
        self.cursor.ins().select(is_zero, zero, signed)
    }
}
