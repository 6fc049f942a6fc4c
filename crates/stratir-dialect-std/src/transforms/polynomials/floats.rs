//! Creates ops on the floats of one type, and on their bits.

use stratir::builtin::{DenseElementsAttr, FloatAttr, IntegerAttr, IntegerType, VectorType};
use stratir::num::{Float, FloatFormat};
use stratir::prelude::*;

use super::tables::{DOUBLE, SINGLE, Table};
use crate::arith::{self, CmpFPredicate, FastMathFlags};
use crate::math;

/// A polynomial of more coefficients than this is taken as two, whose steps do not wait for each other.
const LONGEST_CHAIN: usize = 7;

/// A value, or a number that becomes a constant.
#[derive(Clone, Copy)]
pub(super) enum Term {
    Value(Value),
    Number(f64),
}

impl From<Value> for Term {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

impl From<f64> for Term {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

pub(super) struct Floats<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    ty: Type,
    format: FloatFormat,
    pub(super) table: &'static Table,
}

macro_rules! binary {
    ($($name:ident => $op:ty),*) => {$(
        pub(super) fn $name(&mut self, a: impl Into<Term>, b: impl Into<Term>) -> Value {
            let (a, b) = (self.value(a), self.value(b));
            self.result(<$op>::build(a, b))
        }
    )*};
}

impl<'r, 'a> Floats<'r, 'a> {
    pub(super) fn new(rewriter: &'r mut Rewriter<'a>, ty: Type, format: FloatFormat) -> Self {
        Self { rewriter, ty, format, table: if format == FloatFormat::F32 { &SINGLE } else { &DOUBLE } }
    }

    pub(super) fn has_type_of(&self, value: Value) -> bool {
        value.ty(self.rewriter) == self.ty
    }

    /// Computes in `f64` on values of `f32`, and rounds the result.
    pub(super) fn in_double<const N: usize>(
        &mut self,
        values: [Value; N],
        compute: impl FnOnce(&mut Floats<'_, '_>, [Value; N]) -> Value,
    ) -> Value {
        let double = FloatAttr::new(self.rewriter, Float::zero(FloatFormat::F64)).ty(self.rewriter);
        let ty = self.with_element(double);
        let values = values.map(|value| self.result(arith::ExtFOp::build(value, ty)));
        let result = compute(&mut Floats::new(self.rewriter, ty, FloatFormat::F64), values);
        self.result(arith::TruncFOp::build(result, self.ty))
    }

    fn with_element(&self, element: Type) -> Type {
        self.ty.with_element(self.rewriter, element).unwrap_or(element)
    }

    pub(super) fn result(&mut self, builder: impl Build<Op: Into<Op>>) -> Value {
        let op: Op = self.rewriter.create(builder).into();
        op.result_at(self.rewriter, 0)
    }

    fn constant(&mut self, ty: Type, number: Attribute) -> Value {
        let lanes =
            ty.is::<VectorType>(self.rewriter).then(|| DenseElementsAttr::splat(self.rewriter, ty, number).ok());
        self.result(arith::ConstantOp::build(lanes.flatten().map_or(number, Into::into)))
    }

    pub(super) fn value(&mut self, term: impl Into<Term>) -> Value {
        match term.into() {
            Term::Value(value) => value,
            Term::Number(number) => {
                self.constant(self.ty, FloatAttr::new(self.rewriter, Float::from_f64(self.format, number)).into())
            }
        }
    }

    /// The bits of a number in this format.
    pub(super) fn bits_of(&self, number: f64) -> i64 {
        Float::from_f64(self.format, number).bits() as i64
    }

    pub(super) fn fraction_bits(&self) -> i64 {
        i64::from(self.format.precision()) - 1
    }

    /// From this to twice this, the bits of a float count in ones.
    pub(super) fn least_whole(&self) -> f64 {
        (1i64 << self.fraction_bits()) as f64
    }

    /// A number of at most a third of this, added to it, is rounded to an integer that then lies in the low bits.
    pub(super) fn rounder(&self) -> f64 {
        1.5 * self.least_whole()
    }

    fn int_type(&self) -> Type {
        self.with_element(IntegerType::signless(self.rewriter, self.format.width()).into())
    }

    /// Applies an op on integers to `bits` and a number.
    pub(super) fn with_int<B: Build<Op: Into<Op>>>(
        &mut self,
        build: fn(Value, Value) -> B,
        bits: Value,
        number: i64,
    ) -> Value {
        let ty = self.int_type();
        let number = IntegerAttr::from_i64(self.rewriter, ty.element_or_self(self.rewriter), number);
        let number = self.constant(ty, number.into());
        self.result(build(bits, number))
    }

    pub(super) fn bits(&mut self, x: Value) -> Value {
        self.result(arith::BitcastOp::build(x, self.int_type()))
    }

    pub(super) fn with_bits(&mut self, bits: Value) -> Value {
        self.result(arith::BitcastOp::build(bits, self.ty))
    }

    binary!(add => arith::AddFOp, sub => arith::SubFOp, mul => arith::MulFOp, div => arith::DivFOp);
    binary!(copy_sign => math::CopySignOp);

    pub(super) fn abs(&mut self, x: Value) -> Value {
        self.result(math::AbsFOp::build(x))
    }

    /// `a * b + c`. Whether the product is rounded depends on the processor, so nothing may rely on it.
    pub(super) fn mul_add(&mut self, a: impl Into<Term>, b: impl Into<Term>, c: impl Into<Term>) -> Value {
        let (a, b, c) = (self.value(a), self.value(b), self.value(c));
        self.result(math::FmaOp::build(a, b, c).fastmath(FastMathFlags::AFN))
    }

    pub(super) fn compare(&mut self, a: impl Into<Term>, predicate: CmpFPredicate, b: impl Into<Term>) -> Value {
        let (a, b) = (self.value(a), self.value(b));
        self.result(arith::CmpFOp::build(predicate, a, b))
    }

    pub(super) fn select(&mut self, condition: Value, yes: impl Into<Term>, no: impl Into<Term>) -> Value {
        let (yes, no) = (self.value(yes), self.value(no));
        self.result(arith::SelectOp::build(condition, yes, no))
    }

    /// `yes` where `x` compares so with `bound`, and elsewhere `no`.
    pub(super) fn choose(
        &mut self,
        (x, predicate, bound): (Value, CmpFPredicate, f64),
        yes: impl Into<Term>,
        no: impl Into<Term>,
    ) -> Value {
        let holds = self.compare(x, predicate, bound);
        self.select(holds, yes, no)
    }

    /// A NaN stays.
    pub(super) fn at_most(&mut self, x: Value, bound: f64) -> Value {
        let bound = self.value(bound);
        self.result(arith::MinimumFOp::build(x, bound))
    }

    pub(super) fn clamp(&mut self, x: Value, [least, most]: [f64; 2]) -> Value {
        let least = self.value(least);
        let raised = self.result(arith::MaximumFOp::build(x, least));
        self.at_most(raised, most)
    }

    /// The coefficients start with the constant one.
    pub(super) fn polynomial(&mut self, x: Value, coefficients: &[f64]) -> Value {
        let Some((&first, rest)) = coefficients.split_first().filter(|_| coefficients.len() > LONGEST_CHAIN) else {
            return self.horner(x, coefficients.iter().copied());
        };
        // The last step is still one of Horner's, so that the errors of the others count for little.
        let square = self.mul(x, x);
        let [even, odd] = [0, 1].map(|start| self.horner(square, rest[start..].iter().copied().step_by(2)));
        let higher = self.mul_add(odd, x, even);
        self.mul_add(higher, x, first)
    }

    fn horner(&mut self, x: Value, coefficients: impl DoubleEndedIterator<Item = f64>) -> Value {
        let mut coefficients = coefficients.rev();
        let highest = self.value(coefficients.next().unwrap_or(0.0));
        coefficients.fold(highest, |sum, coefficient| self.mul_add(sum, x, coefficient))
    }
}
