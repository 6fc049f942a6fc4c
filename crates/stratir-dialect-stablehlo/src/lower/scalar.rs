//! Plain arithmetic on scalars. Each op is chosen by the type, and none guards against what `arith` leaves undefined.

use stratir::builtin::{FloatAttr, IntegerAttr, IntegerType};
use stratir::num::{Float, Int};
use stratir::prelude::*;
use stratir_dialect_std::arith::{CmpFPredicate, CmpIPredicate};

use super::code::{Code, Term};
use crate::types::{ArrayType, Element};

/// A term, or a number that takes the type of the term that it meets.
pub(super) trait Number<'e>: Copy {
    fn to_term(self, code: Code<'e>, element: Element) -> Term<'e>;
}

impl<'e> Number<'e> for Term<'e> {
    fn to_term(self, _: Code<'e>, _: Element) -> Self {
        self
    }
}

impl<'e> Number<'e> for f64 {
    fn to_term(self, code: Code<'e>, element: Element) -> Term<'e> {
        match element {
            Element::Float(format) => {
                code.constant(element, |ir| FloatAttr::new(ir, Float::from_f64(format, self)).into())
            }
            Element::Complex(_) => self.to_term(code, element.part()).with_imaginary(0.0),
            _ => (self as i64).to_term(code, element),
        }
    }
}

impl<'e> Number<'e> for i64 {
    fn to_term(self, code: Code<'e>, element: Element) -> Term<'e> {
        if element.is_inexact() {
            return (self as f64).to_term(code, element);
        }
        code.constant(element, |ir| {
            IntegerAttr::new(ir, element.lowered(ir), Int::from_i64(element.width(), self)).into()
        })
    }
}

impl<'e> Code<'e> {
    pub(super) fn constant(self, element: Element, value: impl Fn(&Context) -> Attribute) -> Term<'e> {
        let name = if element.is_complex() { "complex.constant" } else { "arith.constant" };
        self.create(name, &[], &[ArrayType::new(&[], element)], &|state, ir| state.attribute(ir, "value", value(ir))).1
            [0]
    }

    pub(super) fn number(self, element: Element, number: impl Number<'e>) -> Term<'e> {
        number.to_term(self, element)
    }

    pub(super) fn index(self, number: i64) -> Term<'e> {
        self.number(Element::Index, number)
    }
}

/// Gives each operator its op on booleans, signed integers, unsigned integers, floats and complex numbers.
macro_rules! operators {
    ($($operator:ident $method:ident $names:expr;)*) => {$(
        impl<'e, N: Number<'e>> std::ops::$operator<N> for Term<'e> {
            type Output = Self;

            fn $method(self, other: N) -> Self {
                self.binary(self.by_type(&$names), other)
            }
        }
    )*};
}

operators! {
    Add add ["arith.ori", "arith.addi", "arith.addi", "arith.addf", "complex.add"];
    Sub sub ["arith.subi", "arith.subi", "arith.subi", "arith.subf", "complex.sub"];
    Mul mul ["arith.andi", "arith.muli", "arith.muli", "arith.mulf", "complex.mul"];
    Div div ["arith.divui", "arith.divsi", "arith.divui", "arith.divf", "complex.div"];
    Rem rem ["arith.remui", "arith.remsi", "arith.remui", "arith.remf"];
    BitAnd bitand ["arith.andi"; 3];
    BitOr bitor ["arith.ori"; 3];
    BitXor bitxor ["arith.xori"; 3];
    Shl shl ["arith.shli"; 3];
    Shr shr ["arith.shrui"; 3];
}

impl std::ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        match self.element {
            Element::Float(_) => self.unary("arith.negf"),
            Element::Complex(_) => self.unary("complex.neg"),
            _ => self.like(0) - self,
        }
    }
}

impl std::ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

macro_rules! comparisons {
    ($($method:ident $signed:ident $unsigned:ident $float:ident;)*) => {$(
        pub(super) fn $method(self, other: impl Number<'e>) -> Self {
            let (name, predicate) = match self.element {
                Element::Float(_) => ("arith.cmpf", CmpFPredicate::$float as i64),
                Element::Signed(_) | Element::Index => ("arith.cmpi", CmpIPredicate::$signed as i64),
                _ => ("arith.cmpi", CmpIPredicate::$unsigned as i64),
            };
            self.compare(name, predicate, self.like(other))
        }
    )*};
}

impl<'e> Term<'e> {
    // These are for real numbers.
    comparisons! {
        equals Eq Eq Oeq;
        differs Ne Ne Une;
        below Slt Ult Olt;
        at_most Sle Ule Ole;
        above Sgt Ugt Ogt;
        at_least Sge Uge Oge;
    }

    fn compare(self, name: &str, predicate: i64, other: Self) -> Self {
        let finish = |state: OpState, ir: &Context| {
            state.attribute(ir, "predicate", IntegerAttr::from_i64(ir, IntegerType::signless(ir, 64), predicate))
        };
        self.code.create(name, &[self, other], &[ArrayType::new(&[], Element::Bool)], &finish).1[0]
    }

    fn by_type(self, names: &[&'static str]) -> &'static str {
        names[match self.element {
            Element::Bool => 0,
            Element::Signed(_) | Element::Index => 1,
            Element::Unsigned(_) => 2,
            Element::Float(_) => 3,
            Element::Complex(_) => 4,
        }]
    }

    pub(super) fn like(self, number: impl Number<'e>) -> Self {
        number.to_term(self.code, self.element)
    }

    /// The same value, taken as another type that is lowered alike.
    pub(super) fn taken_as(self, element: Element) -> Self {
        Self { element, ..self }
    }

    pub(super) fn unary(self, name: &str) -> Self {
        self.cast(name, self.element)
    }

    pub(super) fn cast(self, name: &str, element: Element) -> Self {
        self.code.scalar(name, &[self], element)
    }

    pub(super) fn binary(self, name: &str, other: impl Number<'e>) -> Self {
        self.code.scalar(name, &[self, self.like(other)], self.element)
    }

    /// The function of this name in `math` or in `complex`.
    pub(super) fn function(self, name: &str) -> Self {
        self.unary(&format!("{}.{name}", if self.element.is_complex() { "complex" } else { "math" }))
    }

    pub(super) fn select(self, on_true: Self, on_false: impl Number<'e>) -> Self {
        self.code.scalar("arith.select", &[self, on_true, on_true.like(on_false)], on_true.element)
    }

    /// This, but `other` where the condition holds.
    pub(super) fn unless(self, condition: Self, other: impl Number<'e>) -> Self {
        condition.select(self.like(other), self)
    }

    pub(super) fn min(self, other: impl Number<'e>) -> Self {
        self.binary(self.by_type(&["arith.andi", "arith.minsi", "arith.minui", "arith.minimumf"]), other)
    }

    pub(super) fn max(self, other: impl Number<'e>) -> Self {
        self.binary(self.by_type(&["arith.ori", "arith.maxsi", "arith.maxui", "arith.maximumf"]), other)
    }

    pub(super) fn abs(self) -> Self {
        match self.element {
            Element::Float(_) => self.unary("math.absf"),
            Element::Complex(_) => self.cast("complex.abs", self.element.part()),
            _ => self.max(-self),
        }
    }

    pub(super) fn is_nan(self) -> Self {
        self.differs(self)
    }

    pub(super) fn real(self) -> Self {
        if self.element.is_complex() { self.cast("complex.re", self.element.part()) } else { self }
    }

    pub(super) fn imaginary(self) -> Self {
        if self.element.is_complex() { self.cast("complex.im", self.element.part()) } else { self.like(0) }
    }

    pub(super) fn conjugate(self) -> Self {
        if self.element.is_complex() { self.unary("complex.conj") } else { self }
    }

    pub(super) fn with_imaginary(self, imaginary: impl Number<'e>) -> Self {
        let Element::Float(format) = self.element else { unreachable!("the parts of a complex number are floats") };
        self.code.scalar("complex.create", &[self, self.like(imaginary)], Element::Complex(format))
    }

    /// A polynomial in this, whose coefficients go from the highest degree down.
    pub(super) fn polynomial(self, coefficients: &[f64]) -> Self {
        coefficients[1..].iter().fold(self.like(coefficients[0]), |sum, &coefficient| sum * self + coefficient)
    }
}
