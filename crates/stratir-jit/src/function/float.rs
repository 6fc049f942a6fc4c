//! Arithmetic on floats: as instructions where there are any, and otherwise by libm.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use stratir::num::{Float, FloatComparison, FloatFormat, FloatOp};

use super::soft_float::is_small;
use super::{Num, Parts, Translator};
use crate::Lowered;
use crate::spread::{Class, Field, container};
use crate::target::Extended;

/// An intrinsic that works lane by lane, and whose first operand is a float.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum FloatIntrinsic {
    Magnitude,
    SquareRoot,
    CopySign,
    /// It may round once or twice.
    MultiplyAdd,
    FusedMultiplyAdd,
    IntegerPower,
    /// Times a power of two.
    Scale,
    /// To a whole number, as this instruction or libm's function of this name does.
    Round(Opcode, &'static str),
    RoundAway,
    /// To a whole number, in the rounding mode that is in force.
    RoundByMode,
    /// The function of this name, for a `double`.
    Libm(&'static str),
    /// A function that gives a 64-bit integer.
    LibmToInteger(&'static str),
}

fn format_of(ty: cl::Type) -> FloatFormat {
    if ty.lane_bits() == 32 { FloatFormat::F32 } else { FloatFormat::F64 }
}

/// What follows takes `f32` and `f64`, as scalars or in chunks.
impl Translator<'_, '_> {
    pub(super) fn float_constant(&mut self, ty: cl::Type, value: f64) -> cl::Value {
        self.bits(ty, Float::from_f64(format_of(ty), value).bits() as u64)
    }

    pub(super) fn compare_natively(&mut self, comparison: FloatComparison, a: cl::Value, b: cl::Value) -> cl::Value {
        use cranelift_codegen::ir::condcodes::CondCode;
        let ty = self.type_of(a);
        let truth = if ty.is_vector() { ty.as_int() } else { types::I8 };
        let yes = if ty.is_vector() { u64::MAX >> (64 - ty.lane_bits()) } else { 1 };
        let (condition, is_negated) = match comparison {
            FloatComparison::Oeq => (FloatCC::Equal, false),
            // Cranelift makes one instruction of a choice by this comparison, and not of one by its mirror.
            FloatComparison::Ogt => return self.cursor.ins().fcmp(FloatCC::LessThan, b, a),
            FloatComparison::Oge => (FloatCC::GreaterThanOrEqual, false),
            FloatComparison::Olt => (FloatCC::LessThan, false),
            FloatComparison::Ole => (FloatCC::LessThanOrEqual, false),
            FloatComparison::One => (FloatCC::OrderedNotEqual, false),
            FloatComparison::Ord => (FloatCC::Ordered, false),
            FloatComparison::Une => (FloatCC::NotEqual, false),
            FloatComparison::Uno => (FloatCC::Unordered, false),
            FloatComparison::Ueq => (FloatCC::OrderedNotEqual, true),
            FloatComparison::Ugt => (FloatCC::LessThanOrEqual, true),
            FloatComparison::Uge => (FloatCC::LessThan, true),
            FloatComparison::Ult => (FloatCC::GreaterThanOrEqual, true),
            FloatComparison::Ule => (FloatCC::GreaterThan, true),
            _ => return self.bits(truth, if comparison == FloatComparison::True { yes } else { 0 }),
        };
        if self.features.compares_unordered && !ty.is_vector() {
            return self.cursor.ins().fcmp(if is_negated { condition.complement() } else { condition }, a, b);
        }
        let holds = if condition == FloatCC::OrderedNotEqual {
            let [less, greater] = [(a, b), (b, a)].map(|(a, b)| self.cursor.ins().fcmp(FloatCC::LessThan, a, b));
            self.cursor.ins().bor(less, greater)
        } else {
            self.cursor.ins().fcmp(condition, a, b)
        };
        if is_negated { self.with_immediate(Opcode::Bxor, holds, yes) } else { holds }
    }

    pub(super) fn native_arithmetic(&mut self, operation: FloatOp, a: cl::Value, b: cl::Value) -> Option<cl::Value> {
        let opcode = match operation {
            FloatOp::Add => Opcode::Fadd,
            FloatOp::Sub => Opcode::Fsub,
            FloatOp::Mul => Opcode::Fmul,
            FloatOp::Div => Opcode::Fdiv,
            FloatOp::Minimum | FloatOp::Maximum => return Some(self.extreme(operation == FloatOp::Minimum, a, b)),
            FloatOp::MinNum | FloatOp::MaxNum => return Some(self.extreme_number(operation == FloatOp::MinNum, a, b)),
            _ => return None,
        };
        Some(self.binary(opcode, a, b))
    }

    fn copy_sign_natively(&mut self, a: cl::Value, sign: cl::Value) -> cl::Value {
        let ty = self.type_of(a);
        if !ty.is_vector() {
            return self.cursor.ins().fcopysign(a, sign);
        }
        let sign_bit = self.float_constant(ty, -0.0);
        self.cursor.ins().bitselect(sign_bit, sign, a)
    }

    /// A function that was compiled for a processor without the instruction keeps the results that it has there.
    pub(super) fn may_fuse(&self) -> bool {
        self.features.fuses_multiply_add
            && (!self.platform.has_optional_fma() || self.has_feature("+fma") != Some(false))
    }

    pub(super) fn native_intrinsic(&mut self, intrinsic: FloatIntrinsic, operands: &[cl::Value]) -> Option<cl::Value> {
        use FloatIntrinsic::*;
        let ty = self.type_of(operands[0]);
        Some(match (intrinsic, operands) {
            _ if operands.iter().any(|&operand| self.type_of(operand) != ty) => return None,
            (Magnitude, &[a]) => self.cursor.ins().fabs(a),
            (SquareRoot, &[a]) => self.cursor.ins().sqrt(a),
            (CopySign, &[a, b]) => self.copy_sign_natively(a, b),
            (FusedMultiplyAdd, &[a, b, c]) if self.features.fuses_multiply_add => self.cursor.ins().fma(a, b, c),
            (MultiplyAdd, &[a, b, c]) if self.may_fuse() => self.cursor.ins().fma(a, b, c),
            (MultiplyAdd, &[a, b, c]) => {
                let product = self.cursor.ins().fmul(a, b);
                self.cursor.ins().fadd(product, c)
            }
            (Round(opcode, _), &[a]) if self.features.rounds => self.unary(opcode, ty, a),
            (RoundAway, &[a]) if self.features.rounds => {
                // A whole half would carry the float just below it up to one.
                let nearly_half = self.bits(ty, Float::from_f64(format_of(ty), 0.5).bits() as u64 - 1);
                let nearly_half = self.copy_sign_natively(nearly_half, a);
                let sum = self.cursor.ins().fadd(a, nearly_half);
                self.cursor.ins().trunc(sum)
            }
            (RoundAway, &[a]) => {
                // Rounding in any mode gives one of the two whole neighbours. Each step from there is exact.
                let magnitude = self.cursor.ins().fabs(a);
                let near = self.native_intrinsic(RoundByMode, &[magnitude])?;
                let [half, one] = [0.5, 1.0].map(|number| self.float_constant(ty, number));
                let is_above = self.cursor.ins().fcmp(FloatCC::LessThan, magnitude, near);
                let lowered = self.cursor.ins().fsub(near, one);
                let below = self.choose(is_above, lowered, near);
                let (fraction, above) = (self.cursor.ins().fsub(magnitude, below), self.cursor.ins().fadd(below, one));
                let goes_up = self.cursor.ins().fcmp(FloatCC::LessThanOrEqual, half, fraction);
                let rounded = self.choose(goes_up, above, below);
                self.copy_sign_natively(rounded, a)
            }
            (RoundByMode, &[a]) => {
                // From this size on every float is whole, so adding it rounds the fraction away.
                let whole = self.float_constant(ty, f64::from(format_of(ty).precision() - 1).exp2());
                let (shift, magnitude) = (self.copy_sign_natively(whole, a), self.cursor.ins().fabs(a));
                let sum = self.cursor.ins().fadd(a, shift);
                let rounded = self.cursor.ins().fsub(sum, shift);
                let (rounded, has_fraction) =
                    (self.copy_sign_natively(rounded, a), self.cursor.ins().fcmp(FloatCC::LessThan, magnitude, whole));
                self.choose(has_fraction, rounded, a)
            }
            _ => return None,
        })
    }
}

/// What follows takes one lane, of any format.
impl Translator<'_, '_> {
    /// A lane as an integer.
    pub(super) fn float_bits(&mut self, a: &Num) -> Num {
        if self.type_of(a.low()).is_float() {
            Num::new(a.width, self.reinterpret(a.low(), container(a.width)))
        } else {
            a.clone()
        }
    }

    /// An integer as a lane of `field`.
    pub(super) fn bits_as(&mut self, a: Num, field: Field) -> Num {
        if field.class == Class::Float { Num::new(a.width, self.reinterpret(a.low(), field.lane_type())) } else { a }
    }

    pub(super) fn float_of(&mut self, value: Float) -> Num {
        let bits = self.constant(&stratir::num::Int::from_u128(value.format().width(), value.bits()));
        self.bits_as(bits, Field::float(value.format()))
    }

    pub(super) fn compare_floats(
        &mut self,
        comparison: FloatComparison,
        a: &Num,
        b: &Num,
        format: FloatFormat,
    ) -> cl::Value {
        match Field::float(format).class {
            Class::Float => self.compare_natively(comparison, a.low(), b.low()),
            _ => self.compare_by_bits(comparison, a, b, format),
        }
    }

    pub(super) fn negate(&mut self, a: &Num) -> Num {
        if self.type_of(a.low()).is_float() {
            return Num::new(a.width, self.cursor.ins().fneg(a.low()));
        }
        let sign = self.constant(&stratir::num::Int::signed_min(a.width));
        self.bitwise(Opcode::Bxor, a, &sign)
    }

    /// Calls libm on floats of one format, and perhaps one more operand.
    pub(super) fn libm(
        &mut self,
        name: &str,
        format: FloatFormat,
        floats: &[Num],
        last: Option<&Num>,
        result: Field,
    ) -> Lowered<Num> {
        let field = Field::float(format);
        let own = (!is_small(format)).then(|| self.platform.math_function(name, format)).transpose()?;
        if let Some(own) = own.filter(|own| self.platform.has_math_function(own)) {
            let arguments =
                floats.iter().map(|float| (field, float)).chain(last.map(|last| (Field::integer(last.width), last)));
            return self.call_library(own, &arguments.collect::<Vec<_>>(), result);
        } else if format == FloatFormat::F64 {
            // Only `exp10` is missing for this format.
            let ten = self.float_of(Float::from_f64(format, 10.0));
            return self.libm("pow", format, &[&[ten], floats].concat(), None, result);
        }
        let wide = floats
            .iter()
            .map(|float| self.convert_float(float, format, FloatFormat::F64))
            .collect::<Lowered<Vec<_>>>()?;
        if result != field {
            return self.libm(name, FloatFormat::F64, &wide, last, result);
        }
        let result = self.libm(name, FloatFormat::F64, &wide, last, Field::float(FloatFormat::F64))?;
        self.convert_float(&result, FloatFormat::F64, format)
    }

    pub(super) fn float_arithmetic(
        &mut self,
        operation: FloatOp,
        a: &Num,
        b: &Num,
        format: FloatFormat,
    ) -> Lowered<Num> {
        let (field, operands) = (Field::float(format), [a.clone(), b.clone()]);
        let (on_x87, routine) = match operation {
            FloatOp::Rem => return self.libm("fmod", format, &operands, None, field),
            _ if field.class == Class::Float => {
                return Ok(Num::new(
                    a.width,
                    self.native_arithmetic(operation, a.low(), b.low()).ok_or("it is not supported")?,
                ));
            }
            FloatOp::Add => (Extended::Add, "__addtf3"),
            FloatOp::Sub => (Extended::Subtract, "__subtf3"),
            FloatOp::Mul => (Extended::Multiply, "__multf3"),
            FloatOp::Div => (Extended::Divide, "__divtf3"),
            _ => return Ok(self.extreme_by_bits(operation, a, b, format)),
        };
        match format {
            FloatFormat::F80 => self.on_x87(on_x87, &operands, field),
            FloatFormat::F128 => self.call_support(routine, format, &[(field, a), (field, b)], field),
            // An `f64` has more than twice the digits, so rounding to it first changes nothing.
            _ => {
                let [a, b] = [a, b].map(|each| self.widen_small(each, format));
                let result = self.float_arithmetic(operation, &a, &b, FloatFormat::F64)?;
                Ok(self.narrow_to_small(&result, format))
            }
        }
    }

    pub(super) fn float_intrinsic(
        &mut self,
        intrinsic: FloatIntrinsic,
        operands: &[Num],
        format: FloatFormat,
        to: Field,
    ) -> Lowered<Num> {
        use FloatIntrinsic::*;
        let field = Field::float(format);
        if field.class == Class::Float
            && let Some(result) = self.native_intrinsic(intrinsic, &operands.iter().map(Num::low).collect::<Parts>())
        {
            return Ok(Num::new(field.width, result));
        }
        let name = match (intrinsic, operands) {
            (Magnitude, [a]) => return Ok(self.magnitude_bits(a)),
            (CopySign, [a, b]) => {
                let (magnitude, is_negative) = (self.magnitude_bits(a), self.is_negative(b));
                let negated = self.negate(&magnitude);
                return Ok(self.select(is_negative, &negated, &magnitude));
            }
            (MultiplyAdd, [a, b, c]) => {
                let product = self.float_arithmetic(FloatOp::Mul, a, b, format)?;
                return self.float_arithmetic(FloatOp::Add, &product, c, format);
            }
            (FusedMultiplyAdd, [a, b, c])
                if is_small(format) || format.width() <= 64 && !self.platform.has_exact_fma() =>
            {
                return self.fuse([a, b, c], format);
            }
            (RoundAway, [a]) if is_small(format) => {
                let wide = self.widen_small(a, format);
                let rounded = self.float_intrinsic(RoundAway, &[wide], FloatFormat::F64, to)?;
                return Ok(self.narrow_to_small(&rounded, format));
            }
            (SquareRoot, _) if format == FloatFormat::F80 => return self.on_x87(Extended::SquareRoot, operands, field),
            (IntegerPower | Scale, [_, exponent]) if exponent.width > 32 => {
                return Err("its exponent can have at most 32 bits".into());
            }
            (IntegerPower, [a, exponent]) => return self.integer_power(a, exponent, format),
            (Scale, [_, exponent]) => {
                let exponent = self.resize(exponent, 32, true);
                return self.libm("ldexp", format, &operands[..1], Some(&exponent), field);
            }
            (LibmToInteger(name), _) => {
                let word = self.libm(name, format, operands, None, Field::integer(64))?;
                return Ok(self.resize(&word, to.width, true));
            }
            (SquareRoot, _) => "sqrt",
            (FusedMultiplyAdd, _) => "fma",
            (RoundAway, _) => "round",
            (RoundByMode, _) => "nearbyint",
            (Round(_, name) | Libm(name), _) => name,
            _ => return Err("it has the wrong operands".into()),
        };
        self.libm(name, format, operands, None, field)
    }

    /// By repeated squaring, in the order in which C compilers' own routine multiplies.
    fn integer_power(&mut self, a: &Num, exponent: &Num, format: FloatFormat) -> Lowered<Num> {
        if is_small(format) {
            let wide = self.convert_float(a, format, FloatFormat::F32)?;
            let power = self.integer_power(&wide, exponent, FloatFormat::F32)?;
            return self.convert_float(&power, FloatFormat::F32, format);
        }
        let (exponent, one) = (self.resize(exponent, 32, true), self.float_of(Float::one(format)));
        let is_negative = self.is_negative(&exponent);
        let count = self.negate_if(is_negative, &exponent).low();
        let (head, state) = self.start_loop(&[&[count][..], &a.limbs, &one.limbs].concat());
        let [base, power] =
            [0, 1].map(|at| Num { width: a.width, limbs: state[1 + at * a.limbs.len()..][..a.limbs.len()].into() });
        let (is_odd, product) = (
            self.with_immediate(Opcode::Band, state[0], 1u32),
            self.float_arithmetic(FloatOp::Mul, &power, &base, format)?,
        );
        let (power, square) =
            (self.select(is_odd, &product, &power), self.float_arithmetic(FloatOp::Mul, &base, &base, format)?);
        let count = self.with_immediate(Opcode::Ushr, state[0], 1u32);
        self.end_loop(count, head, &[&[count][..], &square.limbs, &power.limbs].concat());
        let inverse = self.float_arithmetic(FloatOp::Div, &one, &power, format)?;
        Ok(self.select(is_negative, &inverse, &power))
    }
}
