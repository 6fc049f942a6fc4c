//! Powers.

use stratir::num::FloatFormat;
use stratir::prelude::*;

use super::floats::Floats;
use crate::arith::{self, CmpFPredicate};
use crate::math;

/// The greatest exponent of `fpowi` that becomes multiplications.
const MOST_FACTORS: u64 = 32;

/// The exponents of `powf` for which the roundings add up to at most 4 units in the last place.
const EXPONENTS: [f64; 13] = [-3.0, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0];

/// From this exponent on, which is even, each `f32` but 1 has overflowed or underflowed.
const HUGE: f64 = (1u64 << 40) as f64;

/// A small constant exponent.
#[derive(Clone, Copy)]
pub(super) enum Exponent {
    /// That of `fpowi`, which stands for its multiplications.
    Integer(i64),
    /// Twice that of `powf`, whose result may overflow only where the exact one does.
    Halves(i64),
}

pub(super) fn exponent_of(ir: &Ir, op: Op) -> Option<Exponent> {
    let (constants, exponent) = (FoldContext::new(ir), op.operand(ir, 1));
    if op.is::<math::FPowIOp>(ir) {
        let integer = constants.int(exponent)?.to_i64()?;
        return (integer.unsigned_abs() <= MOST_FACTORS).then_some(Exponent::Integer(integer));
    }
    let number = f64::from_bits(constants.float(exponent)?.convert(FloatFormat::F64).0.bits() as u64);
    EXPONENTS.contains(&number).then_some(Exponent::Halves((2.0 * number) as i64))
}

impl Floats<'_, '_> {
    pub(super) fn constant_power(&mut self, x: Value, exponent: Exponent) -> Value {
        match exponent {
            Exponent::Integer(count) => {
                let power = self.multiply(x, count.unsigned_abs());
                if count < 0 { self.div(1.0, power) } else { power }
            }
            Exponent::Halves(halves) if halves % 2 != 0 => self.power_with_root(x, halves),
            Exponent::Halves(halves @ 0..) => self.multiply(x, halves.unsigned_abs() / 2),
            Exponent::Halves(halves) => {
                // The inverse of a power would be zero where it should be subnormal.
                let (inverse, count) = (self.div(1.0, x), halves.unsigned_abs() / 2);
                let most = self.multiply(inverse, (count - 1).max(1));
                if count == 1 { inverse } else { self.div(most, x) }
            }
        }
    }

    /// By repeated squaring, in the order in which the back end multiplies.
    fn multiply(&mut self, mut base: Value, mut count: u64) -> Value {
        let mut result = None;
        while count > 0 {
            if count % 2 == 1 {
                result = Some(result.map_or(base, |result| self.mul(result, base)));
            }
            count /= 2;
            if count > 0 {
                base = self.mul(base, base);
            }
        }
        result.unwrap_or_else(|| self.value(1.0))
    }

    fn power_with_root(&mut self, x: Value, halves: i64) -> Value {
        // A power of the negative zero or infinity is that of the positive one, unlike their roots.
        let x = self.add(x, 0.0);
        let base = match halves {
            // Here that infinity becomes a zero, whose sign the product loses.
            -3 => self.div(1.0, x),
            _ => self.choose((x, CmpFPredicate::Oeq, f64::NEG_INFINITY), f64::INFINITY, x),
        };
        let root = self.result(math::SqrtOp::build(base));
        match halves {
            -1 => self.div(1.0, root),
            1 => root,
            _ => {
                let whole = self.multiply(base, halves.unsigned_abs() / 2);
                self.mul(whole, root)
            }
        }
    }

    /// For `f32`. An `f64` has digits to spare for what the exponential makes of an error in the logarithm.
    pub(super) fn power(&mut self, x: Value, y: Value) -> Value {
        let general = self.in_double([x, y], |this, [x, y]| {
            let (magnitude, y, rounder) = (this.abs(x), this.clamp(y, [-HUGE, HUGE]), this.rounder());
            let logarithm = this.log2_of(magnitude, false);
            let product = this.mul(y, logarithm);
            let (power, shifted) = (this.exp2(product), this.add(y, rounder));

            let (whole, parity, bits) = (this.sub(shifted, rounder), this.bits(shifted), this.bits(x));
            let is_negative = this.with_int(arith::ShRUIOp::build, bits, 63);
            let flips = this.result(arith::AndIOp::build(parity, is_negative));
            let to_integer = this.negate_if_odd(power, flips);
            let if_negative = this.choose((x, CmpFPredicate::Oeq, f64::NEG_INFINITY), power, f64::NAN);
            let to_fraction = this.choose((x, CmpFPredicate::Olt, 0.0), if_negative, power);
            let is_integer = this.compare(whole, CmpFPredicate::Oeq, y);
            this.select(is_integer, to_integer, to_fraction)
        });
        // These two hold even for NaN.
        let result = self.choose((x, CmpFPredicate::Oeq, 1.0), 1.0, general);
        self.choose((y, CmpFPredicate::Oeq, 0.0), 1.0, result)
    }
}
