//! Division of integers, for which AVX2 has no instruction.

use stratir::num::{FloatFormat, IntOp};

use super::super::opcodes::{self, OnFloats};
use super::super::program::{Node, Program};
use super::Vector;
use super::floats::sign_bit;
use crate::spread::Field;

const LOW_HALF: u64 = u32::MAX as u64;

impl Program {
    /// `constant` is what all lanes of `b` are known to be. For lanes of 64 bits it must be, and be positive.
    pub(super) fn divide(&mut self, a: &Vector, b: &Vector, constant: Option<u64>, is_signed: bool) -> Option<Vector> {
        let width = a.width;
        let divisor = constant.filter(|&divisor| (1..sign_bit(width)).contains(&divisor) && width >= 32);
        if width <= 32 && divisor.is_none() {
            // An `f64` has so many more digits that no quotient is rounded to an integer.
            let (integer, float) = (Field::integer(a.width), Field::float(FloatFormat::F64));
            let [a, b] = [a, b].map(|each| self.convert(each, integer, float, is_signed));
            let quotient = self.map([&a, &b], |this, [a, b]| this.float(OnFloats::Divide, 64, a, b));
            return Some(self.convert(&quotient, float, integer, is_signed));
        }
        let divisor = divisor?;
        Some(self.map([a], |this, [a]| {
            if !is_signed {
                return this.divide_by(width, a, divisor);
            }
            let (magnitude, zero) = (this.magnitude(width, a), this.splat(width, 0));
            let (quotient, signs) =
                (this.divide_by(width, magnitude, divisor), this.apply(opcodes::greater(width), &[zero, a]));
            this.negate_where(width, quotient, signs)
        }))
    }

    /// Without sign, as a multiplication by the reciprocal.
    fn divide_by(&mut self, width: u32, a: Node, divisor: u64) -> Node {
        let places = divisor.next_power_of_two().ilog2();
        if divisor.is_power_of_two() {
            return self.shift(IntOp::LShr, width, a, places);
        }
        // The reciprocal has one bit too many. Adding half the difference stands in for it, without overflow.
        let excess = u128::from((1 << places) - divisor);
        let factor = ((excess << width) / u128::from(divisor) + 1) as u64;
        let high = if width == 64 { self.multiply_high(a, factor) } else { self.multiply_halves_high(a, factor) };
        let difference = self.integer(IntOp::Sub, width, a, high);
        let half = self.shift(IntOp::LShr, width, difference, 1);
        let sum = self.integer(IntOp::Add, width, half, high);
        self.shift(IntOp::LShr, width, sum, places - 1)
    }

    /// The high half of each product of 32 bits. The instruction multiplies only the even lanes.
    fn multiply_halves_high(&mut self, a: Node, factor: u64) -> Node {
        const ODD_LANES: u8 = 0b1010_1010;
        let odd = self.shift(IntOp::LShr, 64, a, 32);
        let [even, odd] = [a, odd].map(|lanes| self.with_bits(opcodes::MULTIPLY_HALVES, 64, lanes, factor));
        let even = self.shift(IntOp::LShr, 64, even, 32);
        self.apply_with(opcodes::BLEND_BY_IMMEDIATE, &[even, odd], ODD_LANES)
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
