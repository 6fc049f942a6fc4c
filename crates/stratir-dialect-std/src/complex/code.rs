//! Writing formulas in Rust that become `arith` and `math` ops.

use std::cell::RefCell;
use std::ops;

use stratir::OpKind;
use stratir::builtin::{FloatAttr, FloatType};
use stratir::define::PropertyKind;
use stratir::num::{Float, FloatFormat};
use stratir::prelude::*;

use crate::arith::{self, CmpFPredicate, FastMathFlags};
use crate::math;

/// An edit that creates an op, and gives its result.
type Step<'s> = &'s dyn Fn(&mut Rewriter<'_>) -> Value;

/// A rewriter that many numbers can share.
pub(super) trait Sink {
    fn run(&self, step: Step<'_>) -> Value;
}

impl Sink for RefCell<&mut Rewriter<'_>> {
    fn run(&self, step: Step<'_>) -> Value {
        step(&mut self.borrow_mut())
    }
}

/// Where a formula's ops go, and how they compute.
pub(super) struct Code<'c> {
    sink: &'c dyn Sink,
    format: FloatFormat,
    flags: FastMathFlags,
}

/// A float that the program computes.
#[derive(Clone, Copy)]
pub(super) struct Real<'c> {
    code: &'c Code<'c>,
    value: Value,
}

/// An `i1` that the program computes.
#[derive(Clone, Copy)]
pub(super) struct Truth<'c> {
    code: &'c Code<'c>,
    value: Value,
}

/// A real and an imaginary part.
pub(super) type Pair<'c> = [Real<'c>; 2];

/// A [`Real`], or a number that becomes a constant.
pub(super) trait Term<'c>: Copy {
    fn real(self, code: &'c Code<'c>) -> Real<'c>;
}

impl<'c> Term<'c> for Real<'c> {
    fn real(self, _: &'c Code<'c>) -> Self {
        self
    }
}

impl<'c> Term<'c> for Float {
    fn real(self, code: &'c Code<'c>) -> Real<'c> {
        let constant = |rw: &mut Rewriter<'_>| rw.create(arith::ConstantOp::build(FloatAttr::new(rw, self))).result(rw);
        code.real(code.sink.run(&constant))
    }
}

impl<'c> Term<'c> for f64 {
    fn real(self, code: &'c Code<'c>) -> Real<'c> {
        Float::from_f64(code.format, self).real(code)
    }
}

/// Creates a `T` with one result.
pub(super) fn emit<T: OpHandle>(rewriter: &mut Rewriter<'_>, operands: &[Value], ty: Type) -> Value {
    let state = OpState::new(rewriter, OpKind::of::<T>()).operands(operands.iter().copied()).result_types([ty]);
    rewriter.create(state).result_at(rewriter, 0)
}

impl<'c> Code<'c> {
    pub(super) fn new(sink: &'c dyn Sink, format: FloatFormat, flags: FastMathFlags) -> Self {
        Self { sink, format, flags }
    }

    pub(super) fn real(&'c self, value: Value) -> Real<'c> {
        Real { code: self, value }
    }

    fn apply(&'c self, kind: OpKind, operands: &[Value]) -> Real<'c> {
        self.real(self.sink.run(&|rw| {
            let state = OpState::new(rw, kind).operands(operands.iter().copied());
            let state = state.attribute(rw, "fastmath", FastMathFlags::encode(self.flags, rw));
            rw.create(state.result_types([FloatType::new(rw, self.format).into()])).result_at(rw, 0)
        }))
    }
}

macro_rules! functions {
    ($($name:ident: $op:ident $(with $other:ident)?,)*) => {$(
        pub(super) fn $name(self $(, $other: impl Term<'c>)?) -> Self {
            self.code.apply(OpKind::of::<math::$op>(), &[self.value $(, $other.real(self.code).value)?])
        }
    )*};
}

macro_rules! comparisons {
    ($($name:ident: $predicate:ident,)*) => {$(
        pub(super) fn $name(self, other: impl Term<'c>) -> Truth<'c> {
            let (lhs, rhs) = (self.value, other.real(self.code).value);
            let builder = || arith::CmpFOp::build(CmpFPredicate::$predicate, lhs, rhs);
            Truth { code: self.code, value: self.code.sink.run(&|rw| rw.create(builder()).result(rw)) }
        }
    )*};
}

impl<'c> Real<'c> {
    functions! {
        abs: AbsFOp, sqrt: SqrtOp, exp: ExpOp, exp_m1: ExpM1Op, ln: LogOp, ln_1p: Log1pOp,
        sin: SinOp, cos: CosOp, tan: TanOp, sinh: SinhOp, cosh: CoshOp,
        copysign: CopySignOp with sign, atan2: Atan2Op with x, pow: PowFOp with exponent,
    }

    comparisons! {
        equals: Oeq, differs: Une, below: Olt, above: Ogt, unordered: Uno,
    }

    pub(super) fn value(self) -> Value {
        self.value
    }

    pub(super) fn format(self) -> FloatFormat {
        self.code.format
    }

    /// A constant of its type.
    pub(super) fn constant(self, number: impl Term<'c>) -> Self {
        number.real(self.code)
    }

    pub(super) fn is_nan(self) -> Truth<'c> {
        self.unordered(self)
    }

    pub(super) fn is_infinite(self) -> Truth<'c> {
        self.abs().equals(f64::INFINITY)
    }

    pub(super) fn is_finite(self) -> Truth<'c> {
        self.abs().below(f64::INFINITY)
    }
}

impl<'c> Truth<'c> {
    pub(super) fn value(self) -> Value {
        self.value
    }

    pub(super) fn select(self, yes: impl Term<'c>, no: impl Term<'c>) -> Real<'c> {
        let (yes, no) = (yes.real(self.code).value, no.real(self.code).value);
        self.code.real(self.code.sink.run(&|rw| rw.create(arith::SelectOp::build(self.value, yes, no)).result(rw)))
    }

    pub(super) fn select_pair(self, yes: [impl Term<'c>; 2], no: Pair<'c>) -> Pair<'c> {
        [self.select(yes[0], no[0]), self.select(yes[1], no[1])]
    }
}

macro_rules! operators {
    ($($operator:ident $method:ident: $op:ident,)*) => {$(
        impl<'c, T: Term<'c>> ops::$operator<T> for Real<'c> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.code.apply(OpKind::of::<arith::$op>(), &[self.value, other.real(self.code).value])
            }
        }
    )*};
}

operators! { Add add: AddFOp, Sub sub: SubFOp, Mul mul: MulFOp, Div div: DivFOp, }

impl ops::Neg for Real<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.code.apply(OpKind::of::<arith::NegFOp>(), &[self.value])
    }
}

macro_rules! connectives {
    ($($operator:ident $method:ident: $op:ident,)*) => {$(
        impl ops::$operator for Truth<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                let value = self.code.sink.run(&|rw| emit::<arith::$op>(rw, &[self.value, other.value], self.value.ty(rw)));
                Self { value, ..self }
            }
        }
    )*};
}

connectives! { BitAnd bitand: AndIOp, BitOr bitor: OrIOp, }
