//! The logarithms.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use stratir::prelude::*;

use super::floats::Floats;
use crate::arith::{self, CmpFPredicate};

/// A positive number's logarithm is `exponent * ln 2 + excess + ratio * correction`, in descending order of size.
struct Pieces {
    exponent: Value,
    excess: Value,
    ratio: Value,
    correction: Value,
}

impl Floats<'_, '_> {
    fn pieces(&mut self, x: Value, may_be_subnormal: bool) -> Pieces {
        let (fraction_bits, least_whole) = (self.fraction_bits(), self.least_whole());
        let (mut normal, mut origin) = (x, self.value(least_whole + self.table.bias as f64));
        if may_be_subnormal {
            let (is_subnormal, raised) =
                (self.compare(x, CmpFPredicate::Olt, self.table.least_normal), self.mul(x, least_whole));
            normal = self.select(is_subnormal, raised, x);
            origin = self.select(is_subnormal, least_whole + (self.table.bias + fraction_bits) as f64, origin);
        }
        // This splits it into a power of two and a factor between the roots of a half and of two.
        let (bits, least) = (self.bits(normal), self.bits_of(FRAC_1_SQRT_2));
        let moved = self.with_int(arith::AddIOp::build, bits, self.bits_of(1.0) - least);
        let biased = self.with_int(arith::ShRUIOp::build, moved, fraction_bits);
        let biased = self.with_int(arith::OrIOp::build, biased, self.bits_of(least_whole));
        let fraction = self.with_int(arith::AndIOp::build, moved, (1 << fraction_bits) - 1);
        let factor = self.with_int(arith::AddIOp::build, fraction, least);
        let [biased, factor] = [biased, factor].map(|bits| self.with_bits(bits));
        // With `f` as its excess and `s = f / (2 + f)`, its logarithm is `2 atanh(s)`, and `2s = f - sf`.
        let (excess, negated, sum) = (self.sub(factor, 1.0), self.sub(1.0, factor), self.add(factor, 1.0));
        let ratio = self.div(excess, sum);
        let square = self.mul(ratio, ratio);
        let higher = self.polynomial(square, self.table.log);
        Pieces { exponent: self.sub(biased, origin), excess, ratio, correction: self.mul_add(square, higher, negated) }
    }

    /// The natural logarithm from its pieces, and one more that is tiny.
    fn join(&mut self, pieces: &Pieces, tiny: Option<Value>) -> Value {
        let [high, low] = self.table.ln_2;
        let smallest = match tiny {
            Some(tiny) => self.mul_add(pieces.exponent, low, tiny),
            None => self.mul(pieces.exponent, low),
        };
        let small = self.mul_add(pieces.ratio, pieces.correction, smallest);
        let own = self.add(pieces.excess, small);
        self.mul_add(pieces.exponent, high, own)
    }

    /// `general` where `x` is positive and finite, and elsewhere its logarithm.
    fn or_special(&mut self, x: Value, general: Value) -> Value {
        let result = self.choose((x, CmpFPredicate::Olt, f64::INFINITY), general, x);
        let result = self.choose((x, CmpFPredicate::Oeq, 0.0), f64::NEG_INFINITY, result);
        self.choose((x, CmpFPredicate::Olt, 0.0), f64::NAN, result)
    }

    pub(super) fn log(&mut self, x: Value) -> Value {
        let pieces = self.pieces(x, true);
        let general = self.join(&pieces, None);
        self.or_special(x, general)
    }

    pub(super) fn log2(&mut self, x: Value) -> Value {
        self.log2_of(x, true)
    }

    pub(super) fn log2_of(&mut self, x: Value, may_be_subnormal: bool) -> Value {
        let Pieces { exponent, excess, ratio, correction } = self.pieces(x, may_be_subnormal);
        // The excess itself is exact, so only its product with the rest of the factor has an error.
        let small = self.mul(ratio, correction);
        let small = self.mul(small, LOG2_E);
        let rest = self.mul_add(excess, LOG2_E - 1.0, small);
        let own = self.add(excess, rest);
        let general = self.add(exponent, own);
        self.or_special(x, general)
    }

    pub(super) fn log1p(&mut self, x: Value) -> Value {
        // What the sum has lost is put back, times the slope of the logarithm.
        let sum = self.add(x, 1.0);
        let kept = self.sub(sum, 1.0);
        let lost = self.sub(x, kept);
        let (tiny, pieces) = (self.div(lost, sum), self.pieces(sum, false));
        let general = self.join(&pieces, Some(tiny));
        let general = self.copy_sign(general, x);
        self.or_special(sum, general)
    }
}
