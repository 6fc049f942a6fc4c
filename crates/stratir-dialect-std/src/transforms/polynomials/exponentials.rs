//! The exponential functions, and those that tend to a limit as fast.

use std::f64::consts::LOG2_E;

use stratir::prelude::*;

use super::floats::Floats;
use crate::arith::{self, CmpFPredicate};

/// Below this, `expm1` is its argument and `erfc` is 1, in either format.
const TINY: f64 = 1e-18;

impl Floats<'_, '_> {
    /// Splits `x + low` into `n ln 2` and a small rest. It gives a float whose low bits are `n + bias`, and the rest.
    fn split(&mut self, x: Value, low: Option<Value>, bias: i64) -> (Value, Value) {
        let (rounder, [high_part, low_part]) = (self.rounder() + bias as f64, self.table.ln_2);
        let sum = low.map_or(x, |low| self.add(x, low));
        let shifted = self.mul_add(sum, LOG2_E, rounder);
        let whole = self.sub(shifted, rounder);
        let exact = self.mul_add(whole, -high_part, x);
        let rest = low.map_or(exact, |low| self.add(exact, low));
        (shifted, self.mul_add(whole, -low_part, rest))
    }

    /// The float whose biased exponent is the low bits of an integer.
    fn with_exponent(&mut self, biased: Value) -> Value {
        let bits = self.with_int(arith::ShLIOp::build, biased, self.fraction_bits());
        self.with_bits(bits)
    }

    /// `x` times a power of two, whose exponent is in the low bits of `shifted` with twice the bias. Two factors reach
    /// the subnormal numbers and infinity, where one would not.
    fn scale(&mut self, x: Value, shifted: Value) -> Value {
        let bits = self.bits(shifted);
        let half = self.with_int(arith::ShRUIOp::build, bits, 1);
        [half, self.result(arith::SubIOp::build(bits, half))].into_iter().fold(x, |product, biased| {
            let factor = self.with_exponent(biased);
            self.mul(product, factor)
        })
    }

    fn exp_of_small(&mut self, x: Value) -> Value {
        let higher = self.polynomial(x, self.table.exp);
        let slope = self.mul_add(higher, x, 1.0);
        self.mul_add(slope, x, 1.0)
    }

    pub(super) fn exp(&mut self, x: Value) -> Value {
        let x = self.clamp(x, self.table.exp_range);
        let (shifted, rest) = self.split(x, None, 2 * self.table.bias);
        let near_one = self.exp_of_small(rest);
        self.scale(near_one, shifted)
    }

    pub(super) fn exp2(&mut self, x: Value) -> Value {
        let x = self.clamp(x, self.table.exp_range.map(|bound| bound * LOG2_E));
        let rounder = self.rounder() + 2.0 * self.table.bias as f64;
        let shifted = self.add(x, rounder);
        let whole = self.sub(shifted, rounder);
        let rest = self.sub(x, whole);
        let slope = self.polynomial(rest, self.table.exp2);
        let near_one = self.mul_add(slope, rest, 1.0);
        self.scale(near_one, shifted)
    }

    /// `expm1(x)`, or with `halvings` of 1 half of it. The power of two in that must be a normal number.
    fn expm1_in_range(&mut self, x: Value, halvings: i64) -> Value {
        let (shifted, rest) = self.split(x, None, self.table.bias - halvings);
        let (square, higher) = (self.mul(rest, rest), self.polynomial(rest, self.table.exp));
        let (excess, bits) = (self.mul_add(square, higher, rest), self.bits(shifted));
        let power = self.with_exponent(bits);
        let less_one = self.sub(power, 1.0 / (1 << halvings) as f64);
        self.mul_add(power, excess, less_one)
    }

    pub(super) fn expm1(&mut self, x: Value) -> Value {
        let clamped = self.clamp(x, [-self.table.exp_lost, self.table.exp_range[1]]);
        let half = self.expm1_in_range(clamped, 1);
        let (result, magnitude) = (self.add(half, half), self.abs(x));
        self.choose((magnitude, CmpFPredicate::Olt, TINY), x, result)
    }

    pub(super) fn tanh(&mut self, x: Value) -> Value {
        let magnitude = self.abs(x);
        let double = self.add(magnitude, magnitude);
        let double = self.at_most(double, self.table.exp_lost);
        let excess = self.expm1_in_range(double, 0);
        let sum = self.add(excess, 2.0);
        let quotient = self.div(excess, sum);
        self.copy_sign(quotient, x)
    }

    pub(super) fn erf(&mut self, x: Value) -> Value {
        let magnitude = self.abs(x);
        let magnitude = self.at_most(magnitude, self.table.erf_end);
        let (square, beyond) = (self.mul(magnitude, magnitude), self.sub(magnitude, 1.0));
        let (higher, root) =
            (self.polynomial(square, self.table.erf_near), self.polynomial(beyond, self.table.erf_far));
        let lack = (0..3).fold(root, |power, _| self.mul(power, power));
        let (near, far) = (self.mul_add(magnitude, higher, magnitude), self.sub(1.0, lack));
        let result = self.choose((magnitude, CmpFPredicate::Olt, 1.0), near, far);
        self.copy_sign(result, x)
    }

    pub(super) fn erfc(&mut self, x: Value) -> Value {
        let magnitude = self.abs(x);
        let (magnitude, middle) = (self.at_most(magnitude, self.table.erfc_end), self.table.erfc_middle);
        // The square of the upper half of the digits is exact. An error in the whole square would be magnified.
        let bits = self.bits(magnitude);
        let upper = self.with_int(arith::AndIOp::build, bits, -1 << (self.fraction_bits() / 2 + 1));
        let upper = self.with_bits(upper);
        let (negated, lower, sum) = (self.sub(0.0, upper), self.sub(upper, magnitude), self.add(upper, magnitude));
        let (high, low) = (self.mul(negated, upper), self.mul(lower, sum));
        let (shifted, rest) = self.split(high, Some(low), 2 * self.table.bias);
        let near_one = self.exp_of_small(rest);

        let (below, above) = (self.sub(magnitude, middle), self.add(magnitude, middle));
        let ratio = self.div(below, above);
        let excess = self.polynomial(ratio, self.table.erfc);
        let (product, divisor) = (self.mul_add(near_one, excess, near_one), self.mul_add(magnitude, 2.0, 1.0));
        let quotient = self.div(product, divisor);
        let result = self.scale(quotient, shifted);
        let mirrored = self.sub(2.0, result);
        let result = self.choose((x, CmpFPredicate::Olt, 0.0), mirrored, result);
        self.choose((magnitude, CmpFPredicate::Olt, TINY), 1.0, result)
    }
}
