//! Conversions between integers and floats, of any width and format.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{InstBuilder, Opcode, types};
use stratir::num::FloatFormat::{self, F32, F64, F80, F128};
use stratir::num::{Float, FloatComparison, Int, Rounding};

use super::soft_float::{BIAS, FRACTION_BITS, is_small};
use super::{Num, Translator};
use crate::Lowered;
use crate::spread::{Class, Field, container};
use crate::target::{Extended, Stored};

const TOO_WIDE: &str = "an f80 or an f128 converts only to and from integers of at most 128 bits";

/// What the compiler's support library calls a format.
fn mode(format: FloatFormat) -> &'static str {
    match format {
        F32 => "sf",
        F64 => "df",
        F80 => "xf",
        _ => "tf",
    }
}

fn stored(format: FloatFormat) -> Stored {
    match format {
        F32 => Stored::F32,
        F64 => Stored::F64,
        _ => Stored::F80,
    }
}

impl Translator<'_, '_> {
    pub(super) fn convert(&mut self, a: &Num, from: Field, to: Field, is_signed: bool) -> Lowered<Num> {
        match (from.format(), to.format()) {
            (None, None) => Ok(self.resize(a, to.width, is_signed)),
            (None, Some(format)) => self.int_to_float(a, format, is_signed),
            (Some(format), None) => self.float_to_int(a, format, to.width, is_signed),
            (Some(from), Some(to)) => self.convert_float(a, from, to),
        }
    }

    pub(super) fn convert_float(&mut self, a: &Num, from: FloatFormat, to: FloatFormat) -> Lowered<Num> {
        Ok(match (from, to) {
            _ if from == to => a.clone(),
            (F32, F64) => Num::new(64, self.cursor.ins().fpromote(types::F64, a.low())),
            (F64, F32) => Num::new(32, self.cursor.ins().fdemote(types::F32, a.low())),
            _ if is_small(from) => {
                let wide = self.widen_small(a, from);
                self.convert_float(&wide, F64, to)?
            }
            _ if is_small(to) => {
                let mut double = self.convert_float(a, from, F64)?;
                if from.width() > 64 {
                    let back = self.convert_float(&double, F64, from)?;
                    let [exact, back] = [a, &back].map(|each| self.magnitude_bits(each));
                    let [is_inexact, is_too_large] = [FloatComparison::One, FloatComparison::Ogt]
                        .map(|test| self.compare_floats(test, &back, &exact, from));
                    double = self.round_to_odd(&double, is_inexact, is_too_large);
                }
                self.narrow_to_small(&double, to)
            }
            (F128, _) | (_, F128) => {
                let name = format!("__{}{}{}2", if to == F128 { "extend" } else { "trunc" }, mode(from), mode(to));
                self.call_support(&name, F128, &[(Field::float(from), a)], Field::float(to))?
            }
            _ => self.on_x87(
                Extended::Convert { from: stored(from), to: stored(to) },
                std::slice::from_ref(a),
                Field::float(to),
            )?,
        })
    }

    fn int_to_float(&mut self, a: &Num, format: FloatFormat, is_signed: bool) -> Lowered<Num> {
        // The signed conversion is one instruction, and is right whenever the top bit is clear.
        let (field, fits_signed) = (Field::float(format), |width| a.width < width || is_signed && a.width == width);
        match format {
            F32 | F64 if a.width <= 64 => {
                let word = self.resize(a, if fits_signed(32) { 32 } else { 64 }, is_signed).low();
                let opcode = if fits_signed(64) { Opcode::FcvtFromSint } else { Opcode::FcvtFromUint };
                Ok(Num::new(field.width, self.unary(opcode, field.lane_type(), word)))
            }
            F32 | F64 => self.wide_int_to_float(a, format, is_signed, false),
            F80 if fits_signed(64) => {
                let word = self.resize(a, 64, is_signed);
                self.on_x87(Extended::Convert { from: Stored::I64, to: Stored::F80 }, &[word], field)
            }
            F80 | F128 if a.width > 128 => Err(TOO_WIDE.into()),
            F80 | F128 => {
                let (name, wide) = (
                    format!("__float{}ti{}", if is_signed { "" } else { "un" }, mode(format)),
                    self.resize(a, 128, is_signed),
                );
                self.call_support(&name, format, &[(Field::integer(128), &wide)], field)
            }
            _ => {
                let double = if a.width <= F64.precision() {
                    self.int_to_float(a, F64, is_signed)
                } else {
                    self.wide_int_to_float(a, F64, is_signed, true)
                }?;
                Ok(self.narrow_to_small(&double, format))
            }
        }
    }

    /// To `f32` or `f64`. With `to_odd`, an `f64` can be rounded again.
    fn wide_int_to_float(&mut self, a: &Num, format: FloatFormat, is_signed: bool, to_odd: bool) -> Lowered<Num> {
        let (a, field) = (self.resize(a, a.width.max(65), is_signed), Field::float(format));
        let is_negative = if is_signed { self.is_negative(&a) } else { self.bits(types::I8, 0) };
        let magnitude = self.negate_if(is_negative, &a);
        // The highest bits round as the whole does, if their last one records whether any below them is set.
        let (zeros, dropped) =
            (self.count_zeros(&magnitude, true), a.width - if to_odd { F64.precision() } else { 64 });
        let raised = self.shift(Opcode::Ishl, &magnitude, zeros);
        let (high, low) = (self.shift_by(Opcode::Ushr, &raised, dropped), self.resize(&raised, dropped, false));
        let is_inexact = self.compare_with(IntCC::NotEqual, &low, 0);
        let sticky = self.cursor.ins().uextend(types::I64, is_inexact);
        let high = self.cursor.ins().bor(high.low(), sticky);
        let (rounded, dropped) =
            (self.cursor.ins().fcvt_from_uint(field.lane_type(), high), self.bits(types::I64, dropped.into()));
        let exponent = Num::new(64, self.cursor.ins().isub(dropped, zeros));
        let exponent = self.resize(&exponent, 32, true);
        let scaled = self.libm("ldexp", format, &[Num::new(field.width, rounded)], Some(&exponent), field)?;
        let negated = self.negate(&scaled);
        Ok(self.select(is_negative, &negated, &scaled))
    }

    /// A float that is out of range gives poison, so it must not trap.
    fn float_to_int(&mut self, a: &Num, format: FloatFormat, width: u32, is_signed: bool) -> Lowered<Num> {
        let fits_signed = width < 64 || is_signed && width == 64;
        let whole = match format {
            F32 | F64 if width <= 64 => Num::new(
                64,
                self.unary(
                    if fits_signed { Opcode::FcvtToSintSat } else { Opcode::FcvtToUintSat },
                    types::I64,
                    a.low(),
                ),
            ),
            F64 => self.double_to_wide_int(a, width),
            F80 if fits_signed => self.on_x87(
                Extended::Convert { from: Stored::F80, to: Stored::I64 },
                std::slice::from_ref(a),
                Field::integer(64),
            )?,
            F80 | F128 if width > 128 => return Err(TOO_WIDE.into()),
            F80 | F128 => {
                let name = format!("__fix{}{}ti", if is_signed { "" } else { "uns" }, mode(format));
                self.call_support(&name, format, &[(Field::float(format), a)], Field::integer(128))?
            }
            _ => {
                let double = self.convert_float(a, format, F64)?;
                self.float_to_int(&double, F64, width, is_signed)?
            }
        };
        Ok(self.resize(&whole, width, false))
    }

    /// Cranelift converts to 64 bits at most. A larger float is a whole number: its significand, shifted left.
    fn double_to_wide_int(&mut self, a: &Num, width: u32) -> Num {
        let (bits, magnitude) = (self.float_bits(a), self.magnitude_bits(a));
        let exponent = self.with_immediate(Opcode::Ushr, magnitude.low(), FRACTION_BITS);
        let amount = self.with_immediate(Opcode::Isub, exponent, BIAS + u64::from(FRACTION_BITS));
        let significand = self.with_immediate(Opcode::Band, bits.low(), (1u64 << FRACTION_BITS) - 1);
        let significand = Num::new(64, self.with_immediate(Opcode::Bor, significand, 1u64 << FRACTION_BITS));
        let significand = self.resize(&significand, width, false);
        let (large, is_negative) = (self.shift(Opcode::Ishl, &significand, amount), self.is_negative(&bits));
        // A float that needs no such shift fits in 64 bits.
        let (large, small) = (
            self.negate_if(is_negative, &large),
            Num::new(64, self.cursor.ins().fcvt_to_sint_sat(types::I64, a.low())),
        );
        let (small, is_small) = (self.resize(&small, width, true), self.is_negative(&Num::new(64, amount)));
        self.select(is_small, &small, &large)
    }

    /// What is out of range gives the nearest integer, and NaN gives zero.
    pub(super) fn saturating_float_to_int(
        &mut self,
        a: &Num,
        format: FloatFormat,
        width: u32,
        is_signed: bool,
    ) -> Lowered<Num> {
        if Field::float(format).class == Class::Float && matches!(width, 32 | 64) {
            let opcode = if is_signed { Opcode::FcvtToSintSat } else { Opcode::FcvtToUintSat };
            return Ok(Num::new(width, self.unary(opcode, container(width), a.low())));
        }
        let least = if is_signed { Int::signed_min(width) } else { Int::zero(width) };
        let mut result = self.float_to_int(a, format, width, is_signed)?;
        for (beyond, bound) in
            [(FloatComparison::Ogt, !&least), (FloatComparison::Olt, least), (FloatComparison::Uno, Int::zero(width))]
        {
            let last = self.float_of(Float::from_int_with(format, &bound, is_signed, Rounding::TowardZero).0);
            let (is_beyond, bound) = (self.compare_floats(beyond, a, &last, format), self.constant(&bound));
            result = self.select(is_beyond, &bound, &result);
        }
        Ok(result)
    }
}
