//! The sine and the cosine of any `f32`.

use stratir::prelude::*;

use super::floats::Floats;
use super::tables::{INVERSE_PI, SINE};
use crate::arith;

/// The products of an `f32` with so many of the parts of `1 / π` can be too large to be rounded by an addition.
const LARGE_PARTS: usize = 3;

impl Floats<'_, '_> {
    pub(super) fn sin(&mut self, x: Value) -> Value {
        self.in_double([x], |this, [x]| {
            let (of_magnitude, sign) = (this.sine_of_magnitude(x, None), this.copy_sign(1.0, x));
            this.mul(of_magnitude, sign)
        })
    }

    pub(super) fn cos(&mut self, x: Value) -> Value {
        self.in_double([x], |this, [x]| this.sine_of_magnitude(x, Some(0.5)))
    }

    /// `sin(|x| + phase * π)`, for an `f64` that has the digits of an `f32`.
    ///
    /// It counts half turns with one part of `1 / π` after the other, and drops the whole ones after each. So each sum is
    /// exact until the rest is too small to cancel, however large `x` is.
    fn sine_of_magnitude(&mut self, x: Value, phase: Option<f64>) -> Value {
        let (magnitude, rounder) = (self.abs(x), self.rounder());
        let (mut rest, mut parity) = (self.mul(magnitude, INVERSE_PI[0]), None);
        for (index, part) in INVERSE_PI.into_iter().enumerate() {
            if let Some(phase) = phase.filter(|_| index == LARGE_PARTS) {
                rest = self.add(rest, phase);
            }
            if index > 0 {
                rest = self.mul_add(magnitude, part, rest);
            }
            // From this size on it is an even integer, and any other will do.
            if index < LARGE_PARTS {
                rest = self.at_most(rest, rounder / 3.0);
            }
            let shifted = self.add(rest, rounder);
            let (whole, bits) = (self.sub(shifted, rounder), self.bits(shifted));
            rest = self.sub(rest, whole);
            parity = Some(parity.map_or(bits, |parity| self.result(arith::XOrIOp::build(parity, bits))));
        }
        let square = self.mul(rest, rest);
        let slope = self.polynomial(square, SINE);
        let sine = self.mul(slope, rest);
        parity.map_or(sine, |parity| self.negate_if_odd(sine, parity))
    }

    /// For an `f64`.
    pub(super) fn negate_if_odd(&mut self, x: Value, integer: Value) -> Value {
        let (bits, sign) = (self.bits(x), self.with_int(arith::ShLIOp::build, integer, 63));
        let flipped = self.result(arith::XOrIOp::build(bits, sign));
        self.with_bits(flipped)
    }
}
