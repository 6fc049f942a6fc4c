//! Floats: comparisons, conversions, and the functions of libm.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{self as cl, InstBuilder, MemFlagsData, Opcode, types};
use stratir::num::FloatComparison;

use super::{Num, Translator};
use crate::Lowered;
use crate::spread::{Class, Field, container};

/// An intrinsic that works lane by lane, and whose first operand is a float.
#[derive(Clone, Copy)]
pub(super) enum FloatIntrinsic {
    Magnitude,
    SquareRoot,
    CopySign,
    MultiplyAdd,
    IntegerPower,
    /// Times a power of two.
    Scale,
    /// The function of this name, for a `double`.
    Libm(&'static str),
    /// A function that gives a 64-bit integer.
    LibmToInteger(&'static str),
}

/// The bits that an `f64` stores of its significand.
const FRACTION_BITS: u32 = 52;
/// An `f64` is its significand, as an integer, times two to the power of its exponent field less this.
const INTEGER_BIAS: u32 = 1023 + FRACTION_BITS;

impl Translator<'_, '_> {
    /// A lane as an integer.
    pub(super) fn float_bits(&mut self, a: &Num) -> Num {
        if !self.type_of(a.low()).is_float() {
            return a.clone();
        }
        Num::new(a.width, self.cursor.ins().bitcast(container(a.width), MemFlagsData::new(), a.low()))
    }

    /// An integer as a lane of `field`.
    pub(super) fn bits_as(&mut self, a: Num, field: Field) -> Num {
        if field.class != Class::Float {
            return a;
        }
        Num::new(a.width, self.cursor.ins().bitcast(field.part_type(), MemFlagsData::new(), a.low()))
    }

    pub(super) fn compare_floats(&mut self, comparison: FloatComparison, a: &Num, b: &Num) -> cl::Value {
        let condition = match comparison {
            FloatComparison::Oeq => FloatCC::Equal,
            FloatComparison::Ogt => FloatCC::GreaterThan,
            FloatComparison::Oge => FloatCC::GreaterThanOrEqual,
            FloatComparison::Olt => FloatCC::LessThan,
            FloatComparison::Ole => FloatCC::LessThanOrEqual,
            FloatComparison::One => FloatCC::OrderedNotEqual,
            FloatComparison::Ord => FloatCC::Ordered,
            FloatComparison::Ueq => FloatCC::UnorderedOrEqual,
            FloatComparison::Ugt => FloatCC::UnorderedOrGreaterThan,
            FloatComparison::Uge => FloatCC::UnorderedOrGreaterThanOrEqual,
            FloatComparison::Ult => FloatCC::UnorderedOrLessThan,
            FloatComparison::Ule => FloatCC::UnorderedOrLessThanOrEqual,
            FloatComparison::Une => FloatCC::NotEqual,
            FloatComparison::Uno => FloatCC::Unordered,
            _ => return self.bits(types::I8, (comparison == FloatComparison::True).into()),
        };
        self.cursor.ins().fcmp(condition, a.low(), b.low())
    }

    /// Calls the libm function for the format of the first argument.
    pub(super) fn libm(&mut self, name: &str, arguments: &[cl::Value], result: cl::Type) -> cl::Value {
        let suffix = if self.type_of(arguments[0]) == types::F32 { "f" } else { "" };
        self.call_helper(&format!("{name}{suffix}"), arguments, result)
    }

    pub(super) fn int_to_float(&mut self, a: &Num, ty: cl::Type, is_signed: bool) -> cl::Value {
        if a.width <= 64 {
            let word = self.resize(a, 64, is_signed).low();
            let builder = self.cursor.ins();
            // The signed conversion is one instruction, and is right whenever the top bit is clear.
            return if is_signed || a.width < 64 {
                builder.fcvt_from_sint(ty, word)
            } else {
                builder.fcvt_from_uint(ty, word)
            };
        }
        let is_negative = if is_signed { self.is_negative(a) } else { self.bits(types::I8, 0) };
        let magnitude = self.negate_if(is_negative, a);
        // The highest 64 bits round as the whole does, if their last one records whether any below them is set.
        let zeros = self.count_zeros(&magnitude, true);
        let raised = self.shift(Opcode::Ishl, &magnitude, zeros);
        let (high, low) =
            (self.shift_by(Opcode::Ushr, &raised, a.width - 64), self.resize(&raised, a.width - 64, false));
        let is_inexact = self.compare_with(IntCC::NotEqual, &low, 0);
        let sticky = self.cursor.ins().uextend(types::I64, is_inexact);
        let high = self.cursor.ins().bor(high.low(), sticky);
        let (rounded, dropped) =
            (self.cursor.ins().fcvt_from_uint(ty, high), self.bits(types::I64, (a.width - 64).into()));
        let exponent = self.cursor.ins().isub(dropped, zeros);
        let scaled = self.libm("ldexp", &[rounded, exponent], ty);
        let negated = self.cursor.ins().fneg(scaled);
        self.cursor.ins().select(is_negative, negated, scaled)
    }

    /// A float that is out of range gives poison, so it must not trap.
    pub(super) fn float_to_int(&mut self, a: &Num, width: u32, is_signed: bool) -> Num {
        if width <= 64 {
            let builder = self.cursor.ins();
            let word = match is_signed || width < 64 {
                true => builder.fcvt_to_sint_sat(types::I64, a.low()),
                false => builder.fcvt_to_uint_sat(types::I64, a.low()),
            };
            return self.resize(&Num::new(64, word), width, false);
        }
        // Cranelift converts to 64 bits at most. A larger float is a whole number: its significand, shifted left.
        let double = if a.width == 32 { self.cursor.ins().fpromote(types::F64, a.low()) } else { a.low() };
        let bits = self.float_bits(&Num::new(64, double));
        let exponent = self.with_immediate(Opcode::Ushr, bits.low(), FRACTION_BITS);
        let exponent = self.with_immediate(Opcode::Band, exponent, 0x7ffu32);
        let significand = self.with_immediate(Opcode::Band, bits.low(), (1u64 << FRACTION_BITS) - 1);
        let significand = self.with_immediate(Opcode::Bor, significand, 1u64 << FRACTION_BITS);
        let (significand, amount) = (
            self.resize(&Num::new(64, significand), width, false),
            self.with_immediate(Opcode::Isub, exponent, INTEGER_BIAS),
        );
        let (large, is_negative) = (self.shift(Opcode::Ishl, &significand, amount), self.is_negative(&bits));
        // A float that needs no such shift fits in 64 bits.
        let (large, small) = (self.negate_if(is_negative, &large), self.float_to_int(a, 64, true));
        let (small, is_small) = (self.resize(&small, width, true), self.is_negative(&Num::new(64, amount)));
        self.select(is_small, &small, &large)
    }

    /// Whether a float is in one of the classes of `llvm.intr.is.fpclass`'s mask.
    pub(super) fn is_in_classes(&mut self, a: &Num, mask: u32) -> cl::Value {
        let (sign, least_normal) = (1u64 << (a.width - 1), 1u64 << if a.width == 32 { 23 } else { 52 });
        let (infinity, bits) = (sign - least_normal, self.float_bits(a));
        let quiet = infinity + least_normal / 2;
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
                let distance = Num::new(a.width, self.with_immediate(Opcode::Isub, bits.low(), sign + first));
                let is_inside = self.compare_with(IntCC::UnsignedLessThanOrEqual, &distance, last - first);
                result = self.cursor.ins().bor(result, is_inside);
            }
        }
        result
    }

    /// One lane of an intrinsic, or `None` if it has the wrong operands.
    pub(super) fn float_intrinsic(
        &mut self,
        intrinsic: FloatIntrinsic,
        operands: &[Num],
        width: u32,
    ) -> Lowered<Option<Num>> {
        use FloatIntrinsic::*;
        let values: Vec<_> = operands.iter().map(Num::low).collect();
        let ty = self.type_of(values[0]);
        let result = match (intrinsic, &values[..]) {
            (Magnitude, &[a]) => self.cursor.ins().fabs(a),
            (SquareRoot, &[a]) => self.cursor.ins().sqrt(a),
            (CopySign, &[a, b]) => self.cursor.ins().fcopysign(a, b),
            (MultiplyAdd, &[a, b, c]) => {
                let product = self.cursor.ins().fmul(a, b);
                self.cursor.ins().fadd(product, c)
            }
            (IntegerPower | Scale, &[a, _]) => {
                if operands[1].width > 32 {
                    return Err("its exponent can have at most 32 bits".into());
                }
                let arguments = [a, self.resize(&operands[1], 32, true).low()];
                match (intrinsic, ty) {
                    (Scale, _) => self.libm("ldexp", &arguments, ty),
                    (_, types::F32) => self.call_helper("__powisf2", &arguments, ty),
                    _ => self.call_helper("__powidf2", &arguments, ty),
                }
            }
            (LibmToInteger(name), _) => {
                let word = self.libm(name, &values, types::I64);
                return Ok(Some(self.resize(&Num::new(64, word), width, true)));
            }
            (Libm(name), _) => self.libm(name, &values, ty),
            _ => return Ok(None),
        };
        Ok(Some(Num::new(ty.bits(), result)))
    }
}
