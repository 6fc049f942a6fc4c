//! Division of integers, for which AVX2 has no instruction.

use stratir::num::{FloatFormat, IntOp};

use super::super::opcodes::{self, OnFloats};
use super::super::program::{Node, Program};
use super::Vector;
use crate::spread::Field;

const LOW_HALF: u64 = u32::MAX as u64;

impl Program {
    /// `constant` is what all lanes of `b` are known to be. For lanes of 64 bits it must be, and be positive.
    pub(super) fn divide(&mut self, a: &Vector, b: &Vector, constant: Option<u64>, is_signed: bool) -> Option<Vector> {
        if a.width <= 32 {
            // An `f64` has so many more digits that no quotient is rounded to an integer.
            let (integer, float) = (Field::integer(a.width), Field::float(FloatFormat::F64));
            let [a, b] = [a, b].map(|each| self.convert(each, integer, float, is_signed));
            let quotient = self.map([&a, &b], |this, [a, b]| this.float(OnFloats::Divide, 64, a, b));
            return Some(self.convert(&quotient, float, integer, is_signed));
        }
        let divisor = constant.filter(|divisor| divisor.cast_signed() > 0)?;
        Some(self.map([a], |this, [a]| match is_signed {
            true => {
                let (magnitude, signs) = (this.magnitude(64, a), this.signs(a));
                let quotient = this.divide_by(magnitude, divisor);
                this.negate_where(quotient, signs)
            }
            false => this.divide_by(a, divisor),
        }))
    }

    /// Without sign, as a multiplication by the reciprocal.
    fn divide_by(&mut self, a: Node, divisor: u64) -> Node {
        let places = divisor.next_power_of_two().ilog2();
        if divisor.is_power_of_two() {
            return self.shift(IntOp::LShr, 64, a, places);
        }
        // The reciprocal has one bit too many. Adding half the difference stands in for it, without overflow.
        let excess = u128::from((1 << places) - divisor);
        let high = self.multiply_high(a, ((excess << 64) / u128::from(divisor) + 1) as u64);
        let difference = self.integer(IntOp::Sub, 64, a, high);
        let half = self.shift(IntOp::LShr, 64, difference, 1);
        let sum = self.integer(IntOp::Add, 64, half, high);
        self.shift(IntOp::LShr, 64, sum, places - 1)
    }

    /// The high half of a product, by long multiplication with digits of 32 bits.
    fn multiply_high(&mut self, a: Node, factor: u64) -> Node {
        let upper = self.shift(IntOp::LShr, 64, a, 32);
        let digits = [(a, factor), (upper, factor), (a, factor >> 32), (upper, factor >> 32)];
        let [lowest, first, second, highest] =
            digits.map(|(one, other)| self.with_bits(opcodes::MULTIPLY_HALVES, 64, one, other));
        let middle = self.plus_high_half(first, lowest);
        let digit = self.with_bits(opcodes::AND, 64, middle, LOW_HALF);
        let other_middle = self.integer(IntOp::Add, 64, second, digit);
        let sum = self.plus_high_half(highest, middle);
        self.plus_high_half(sum, other_middle)
    }

    fn plus_high_half(&mut self, a: Node, b: Node) -> Node {
        let high = self.shift(IntOp::LShr, 64, b, 32);
        self.integer(IntOp::Add, 64, a, high)
    }
}
