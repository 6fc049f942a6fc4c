//! The lesser or the greater of two floats, as scalars or in chunks.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode};

use super::Translator;

impl Translator<'_, '_> {
    /// `a` if it is the lesser or the greater, and otherwise `b`: so also for a NaN, and for two zeros.
    fn first_if_beyond(&mut self, is_minimum: bool, a: cl::Value, b: cl::Value) -> cl::Value {
        let (less, greater) = if is_minimum { (a, b) } else { (b, a) };
        let is_first = self.cursor.ins().fcmp(FloatCC::LessThan, less, greater);
        self.choose(is_first, a, b)
    }

    /// A NaN wins, and the negative zero is less than the other.
    pub(super) fn extreme(&mut self, is_minimum: bool, a: cl::Value, b: cl::Value) -> cl::Value {
        let (a, b) = if self.number(b).is_some() { (b, a) } else { (a, b) };
        let (ty, bound) = (self.type_of(a), self.number(a));
        // Elsewhere Cranelift's own code is long, since it also gives one certain NaN.
        if self.features.has_extremes || bound.is_none() && !ty.is_vector() {
            return self.binary(if is_minimum { Opcode::Fmin } else { Opcode::Fmax }, a, b);
        }
        let (first, sign) = (self.first_if_beyond(is_minimum, a, b), 1 << (ty.lane_bits() - 1));
        match bound {
            // Every result has the sign of such a bound.
            Some(0) if !is_minimum => self.cursor.ins().fabs(first),
            Some(bound) if is_minimum && bound == sign => self.cursor.ins().bor(first, a),
            Some(_) => first,
            // The two orders differ only for zeros and NaN, and more bits leave a NaN one.
            None if is_minimum => {
                let second = self.first_if_beyond(is_minimum, b, a);
                self.cursor.ins().bor(first, second)
            }
            None => {
                let second = self.first_if_beyond(is_minimum, b, a);
                let (both, is_nan) =
                    (self.cursor.ins().band(first, second), self.cursor.ins().fcmp(FloatCC::Unordered, a, b));
                let is_nan = self.reinterpret(is_nan, ty);
                self.cursor.ins().bor(both, is_nan)
            }
        }
    }

    /// A NaN loses.
    pub(super) fn extreme_number(&mut self, is_minimum: bool, a: cl::Value, b: cl::Value) -> cl::Value {
        // No comparison with a NaN holds, so the first choice already passes over one in `b`.
        let (a, b) = if self.number(b).is_some() { (b, a) } else { (a, b) };
        let chosen = self.first_if_beyond(is_minimum, b, a);
        if self.number(a).is_some() {
            return chosen;
        }
        let is_nan = self.cursor.ins().fcmp(FloatCC::Unordered, a, a);
        self.choose(is_nan, b, chosen)
    }

    /// The bits of a scalar or a chunk that is a constant, and not NaN.
    fn number(&self, value: cl::Value) -> Option<u64> {
        match self.definition(self.splat_of(value).unwrap_or(value))? {
            cl::InstructionData::UnaryIeee32 { imm, .. } if !imm.is_nan() => Some(imm.bits().into()),
            cl::InstructionData::UnaryIeee64 { imm, .. } if !imm.is_nan() => Some(imm.bits()),
            _ => None,
        }
    }
}
