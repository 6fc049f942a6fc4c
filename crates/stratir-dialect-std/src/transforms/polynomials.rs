//! Functions of `math` on `f32` as arithmetic with no call and no branch, which vectorises.
//!
//! Each list of coefficients starts with the constant one, and is a least-maximum fit over the range that is named.

use stratir::builtin::{DenseElementsAttr, FloatAttr, IntegerAttr, IntegerType, VectorType};
use stratir::num::{Float, FloatFormat};
use stratir::prelude::*;

use super::driver::{plain_pass, rewrite_each};
use crate::arith::{self, AddFOp, AddIOp, CmpFOp, CmpFPredicate, DivFOp, MulFOp, SubFOp, SubIOp};
use crate::math;

/// `(exp(r) - 1 - r) / r²`, for `r` within half of `ln 2`.
const EXP: [f32; 5] = [0.499_999_94, 0.166_665_21, 0.041_668_39, 0.008_368_737, 0.001_381_462_4];
/// `(2 atanh(s) / s - 2) / s²` as one of `s²`, for `s` up to 0.172.
const LOG: [f32; 4] = [0.666_666_6, 0.400_003_37, 0.285_371_57, 0.235_851_75];
/// `(tanh(x) / x - 1) / x²` as one of `x²`, for `x` up to [`TANH_SPLIT`].
const TANH: [f32; 5] = [-0.333_332_84, 0.133_314_91, -0.053_743_497, 0.020_650_579, -0.005_717_037];
const TANH_SPLIT: f32 = 0.625;
/// `erf(x) / x - 1` as one of `x²`, for `x` up to 1.
const ERF_NEAR: [f32; 7] =
    [0.128_379_17, -0.376_126_26, 0.112_836, -0.026_854_444, 0.005_189_535, -0.000_802_084_1, 7.889_119e-5];
/// `log(1 - erf(1 + t))`, for `t` up to 3, where `erf` has rounded to 1.
const ERF_FAR: [f32; 8] = [
    -1.849_605_6,
    -2.638_967_3,
    -0.843_109_37,
    -0.041_551_694,
    0.010_019_514,
    -0.001_982_636_7,
    0.000_274_811_35,
    -1.899_424e-5,
];

/// `ln 2` in two parts. The first has so few bits that its product with any exponent is exact.
const LN_2: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];
/// A small number that is added to this is rounded to an integer, which then lies in the low bits.
const ROUNDER: f32 = 12_582_912.0;
const FRACTION_BITS: i64 = 23;
const BIAS: i64 = 127;
/// The greatest power that becomes multiplications.
const MAX_POWER: u64 = 32;

plain_pass! {
    /// `math-polynomial-approximation`: applies [`approximate`] to every op.
    PolynomialApproximation = "math-polynomial-approximation", |context| {
        rewrite_each(context, &|op, rewriter| {
            approximate(rewriter, op);
            Ok(())
        })
    }
}

/// Replaces `math.exp`, `log`, `tanh` or `erf` of `f32` by a polynomial, which is within 2 units in the last place and is
/// right at zeros, infinities and NaN; and a small constant `math.fpowi` by the multiplications that it stands for.
/// Any other op stays.
pub fn approximate(rewriter: &mut Rewriter<'_>, op: Op) {
    let ir: &Ir = rewriter;
    let Some(x) = op.operands(ir).next() else { return };
    let (ty, is_vector) = (x.ty(ir), x.ty(ir).is::<VectorType>(ir));
    let is_single = F32::accepts(if is_vector { ty.element_or_self(ir) } else { ty }, ir);
    let power = op.cast::<math::FPowIOp>(ir).and_then(|op| FoldContext::new(ir).int(op.operand(ir, 1))?.to_i64());
    let function: fn(&mut Floats<'_, '_>, Value) -> Value = match power.and_then(|power| u64::try_from(power).ok()) {
        Some(power @ 1..=MAX_POWER) if ty.element_or_self(ir).scalar_width(ir) >= Some(32) => {
            let result = Floats { rewriter: rewriter.before(op), ty }.power(x, power);
            return rewriter.replace(op, [result]);
        }
        _ if !is_single => return,
        _ if op.is::<math::ExpOp>(ir) => |floats, x| floats.exp(x),
        _ if op.is::<math::LogOp>(ir) => |floats, x| floats.log(x),
        _ if op.is::<math::TanhOp>(ir) => |floats, x| floats.tanh(x),
        _ if op.is::<math::ErfOp>(ir) => |floats, x| floats.erf(x),
        _ => return,
    };
    let result = function(&mut Floats { rewriter: rewriter.before(op), ty }, x);
    rewriter.replace(op, [result]);
}

/// Creates ops on the floats of one type, and on their bits.
struct Floats<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    ty: Type,
}

impl Floats<'_, '_> {
    fn result(&mut self, builder: impl Build<Op: Into<Op>>) -> Value {
        let op: Op = self.rewriter.create(builder).into();
        op.result_at(self.rewriter, 0)
    }

    fn constant(&mut self, ty: Type, number: Attribute) -> Value {
        let lanes =
            ty.is::<VectorType>(self.rewriter).then(|| DenseElementsAttr::splat(self.rewriter, ty, number).ok());
        self.result(arith::ConstantOp::build(lanes.flatten().map_or(number, Into::into)))
    }

    fn float(&mut self, number: f32) -> Value {
        let number = Float::from_bits(FloatFormat::F32, number.to_bits().into());
        self.constant(self.ty, FloatAttr::new(self.rewriter, number).into())
    }

    fn int_type(&self) -> Type {
        let element = IntegerType::signless(self.rewriter, 32);
        self.ty.with_element(self.rewriter, element).unwrap_or(element.into())
    }

    /// Applies an op on integers to `bits` and a number.
    fn with_int<B: Build<Op: Into<Op>>>(&mut self, build: fn(Value, Value) -> B, bits: Value, number: i64) -> Value {
        let ty = self.int_type();
        let number =
            self.constant(ty, IntegerAttr::from_i64(self.rewriter, ty.element_or_self(self.rewriter), number).into());
        self.result(build(bits, number))
    }

    /// Applies an op on floats to `x` and a number.
    fn with<B: Build<Op: Into<Op>>>(&mut self, build: fn(Value, Value) -> B, x: Value, number: f32) -> Value {
        let number = self.float(number);
        self.result(build(x, number))
    }

    fn bits(&mut self, x: Value) -> Value {
        self.result(arith::BitcastOp::build(x, self.int_type()))
    }

    fn with_bits(&mut self, bits: Value) -> Value {
        self.result(arith::BitcastOp::build(bits, self.ty))
    }

    /// `yes` where `x` compares so with `bound`, and elsewhere `no`.
    fn choose(&mut self, (x, predicate, bound): (Value, CmpFPredicate, f32), yes: Value, no: Value) -> Value {
        let bound = self.float(bound);
        let holds = self.result(CmpFOp::build(predicate, x, bound));
        self.result(arith::SelectOp::build(holds, yes, no))
    }

    /// `x`, or `bound` where `x` lies beyond it. A NaN stays.
    fn limit(&mut self, x: Value, beyond: CmpFPredicate, bound: f32) -> Value {
        let limit = self.float(bound);
        self.choose((x, beyond, bound), limit, x)
    }

    fn polynomial(&mut self, x: Value, coefficients: &[f32]) -> Value {
        let mut sum = self.float(coefficients[coefficients.len() - 1]);
        for &coefficient in coefficients.iter().rev().skip(1) {
            let product = self.result(MulFOp::build(sum, x));
            sum = self.with(AddFOp::build, product, coefficient);
        }
        sum
    }

    /// `x + factor * scale`
    fn plus_product(&mut self, x: Value, factor: Value, scale: Value) -> Value {
        let product = self.result(MulFOp::build(factor, scale));
        self.result(AddFOp::build(x, product))
    }

    /// By repeated squaring, in the order in which the back end multiplies.
    fn power(&mut self, mut base: Value, mut exponent: u64) -> Value {
        let mut result = None;
        loop {
            if exponent % 2 == 1 {
                result = Some(result.map_or(base, |result| self.result(MulFOp::build(result, base))));
            }
            exponent /= 2;
            match result {
                Some(result) if exponent == 0 => return result,
                _ => base = self.result(MulFOp::build(base, base)),
            }
        }
    }

    fn exp(&mut self, x: Value) -> Value {
        // Beyond these, the result has rounded to 0 or to infinity.
        let x = self.limit(x, CmpFPredicate::Olt, -104.0);
        let x = self.limit(x, CmpFPredicate::Ogt, 89.0);
        let scaled = self.with(MulFOp::build, x, std::f32::consts::LOG2_E);
        let shifted = self.with(AddFOp::build, scaled, ROUNDER);
        let whole = self.with(SubFOp::build, shifted, ROUNDER);
        let rest = LN_2.into_iter().fold(x, |rest, part| {
            let part = self.float(-part);
            self.plus_product(rest, whole, part)
        });
        let (square, higher) = (self.result(MulFOp::build(rest, rest)), self.polynomial(rest, &EXP));
        let excess = self.plus_product(rest, square, higher);
        let near_one = self.with(AddFOp::build, excess, 1.0);
        // Two factors reach the subnormal numbers and infinity, where one power of two would not.
        let bits = self.bits(shifted);
        let exponent = self.with_int(SubIOp::build, bits, ROUNDER.to_bits().into());
        let half = self.with_int(arith::ShRSIOp::build, exponent, 1);
        [half, self.result(SubIOp::build(exponent, half))].into_iter().fold(near_one, |result, exponent| {
            let biased = self.with_int(AddIOp::build, exponent, BIAS);
            let bits = self.with_int(arith::ShLIOp::build, biased, FRACTION_BITS);
            let factor = self.with_bits(bits);
            self.result(MulFOp::build(result, factor))
        })
    }

    fn log(&mut self, x: Value) -> Value {
        let is_subnormal = (x, CmpFPredicate::Olt, f32::MIN_POSITIVE);
        let (raised, lift, zero) = (
            self.with(MulFOp::build, x, (1 << FRACTION_BITS) as f32),
            self.float(FRACTION_BITS as f32),
            self.float(0.0),
        );
        let (normal, lift) = (self.choose(is_subnormal, raised, x), self.choose(is_subnormal, lift, zero));
        // This splits it into a power of two and a factor between the roots of a half and of two.
        let (bits, least) = (self.bits(normal), i64::from(std::f32::consts::FRAC_1_SQRT_2.to_bits()));
        let above = self.with_int(SubIOp::build, bits, least);
        let exponent = self.with_int(arith::ShRSIOp::build, above, FRACTION_BITS);
        let exponent = self.result(arith::SIToFPOp::build(exponent, self.ty));
        let exponent = self.result(SubFOp::build(exponent, lift));
        let fraction = self.with_int(arith::AndIOp::build, above, (1 << FRACTION_BITS) - 1);
        let factor = self.with_int(AddIOp::build, fraction, least);
        let factor = self.with_bits(factor);
        // With `f` as its excess and `s = f / (2 + f)`, its logarithm is `2 atanh(s)`, and `2s = f - sf`.
        let (excess, sum) = (self.with(SubFOp::build, factor, 1.0), self.with(AddFOp::build, factor, 1.0));
        let ratio = self.result(DivFOp::build(excess, sum));
        let square = self.result(MulFOp::build(ratio, ratio));
        let (higher, negated) = (self.polynomial(square, &LOG), self.result(arith::NegFOp::build(excess)));
        let correction = self.plus_product(negated, square, higher);
        let [high, low] = LN_2.map(|part| self.float(part));
        let smallest = self.result(MulFOp::build(exponent, low));
        let small = self.plus_product(smallest, ratio, correction);
        let own = self.result(AddFOp::build(excess, small));
        let general = self.plus_product(own, exponent, high);
        let [pole, undefined] = [f32::NEG_INFINITY, f32::NAN].map(|number| self.float(number));
        let result = self.choose((x, CmpFPredicate::Oeq, f32::INFINITY), x, general);
        let result = self.choose((x, CmpFPredicate::Oeq, 0.0), pole, result);
        self.choose((x, CmpFPredicate::Ult, 0.0), undefined, result)
    }

    /// An odd function that tends to 1. `near` and `far` take the magnitude, and the second gives what is lacking of 1.
    fn saturating(
        &mut self,
        x: Value,
        split: f32,
        near: fn(&mut Self, Value, Value) -> Value,
        far: fn(&mut Self, Value) -> Value,
    ) -> Value {
        let (magnitude, square) = (self.result(math::AbsFOp::build(x)), self.result(MulFOp::build(x, x)));
        let (near, lack, one) = (near(self, magnitude, square), far(self, magnitude), self.float(1.0));
        let far = self.result(SubFOp::build(one, lack));
        let result = self.choose((magnitude, CmpFPredicate::Olt, split), near, far);
        self.result(math::CopySignOp::build(result, x))
    }

    fn tanh(&mut self, x: Value) -> Value {
        let near = |this: &mut Self, magnitude, square| {
            let (cube, higher) = (this.result(MulFOp::build(magnitude, square)), this.polynomial(square, &TANH));
            this.plus_product(magnitude, cube, higher)
        };
        self.saturating(x, TANH_SPLIT, near, |this, magnitude| {
            let double = this.result(AddFOp::build(magnitude, magnitude));
            // The result has rounded to 1 long before this, and a subnormal quotient would be slow.
            let double = this.limit(double, CmpFPredicate::Ogt, 40.0);
            let power = this.exp(double);
            let (sum, two) = (this.with(AddFOp::build, power, 1.0), this.float(2.0));
            this.result(DivFOp::build(two, sum))
        })
    }

    fn erf(&mut self, x: Value) -> Value {
        let near = |this: &mut Self, magnitude, square| {
            let higher = this.polynomial(square, &ERF_NEAR);
            this.plus_product(magnitude, magnitude, higher)
        };
        self.saturating(x, 1.0, near, |this, magnitude| {
            let beyond = this.with(SubFOp::build, magnitude, 1.0);
            let beyond = this.limit(beyond, CmpFPredicate::Ogt, 3.0);
            let logarithm = this.polynomial(beyond, &ERF_FAR);
            this.exp(logarithm)
        })
    }
}
