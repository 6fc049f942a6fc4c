//! Short ways to create `arith` ops, on scalars, vectors and tensors alike.

use stratir::OpKind;
use stratir::builtin::{FloatType, IntegerType};
use stratir::num::{Float, FloatFormat, Int};
use stratir::prelude::*;

use crate::arith::{CmpFOp, CmpFPredicate, CmpIOp, CmpIPredicate, ConstantOp, ExtSIOp, ExtUIOp, SelectOp, TruncIOp};
use stratir::elementwise::{Number, splat};

/// The bits in a scalar, or in each element. An `index` counts as 64, which is what its constants have.
pub(super) fn width_of(context: &Context, ty: Type) -> u32 {
    ty.element_or_self(context).scalar_width(context).expect("the type is one of numbers")
}

pub(super) fn format_of(context: &Context, ty: Type) -> FloatFormat {
    ty.element_or_self(context).float_format(context).expect("the type is one of floats")
}

/// Numbers of type `element`, in the shape of `ty`.
pub(super) fn shaped_like(context: &Context, ty: Type, element: impl Into<Type>) -> Type {
    ty.with_element(context, element).expect("what holds one type of number can hold any other")
}

pub(super) fn ints_like(context: &Context, ty: Type, width: u32) -> Type {
    shaped_like(context, ty, IntegerType::signless(context, width))
}

pub(super) fn floats_like(context: &Context, ty: Type, format: FloatFormat) -> Type {
    shaped_like(context, ty, FloatType::new(context, format))
}

/// Whether there are constants of the type, which a tensor with an open size lacks.
pub(super) fn has_constants(context: &Context, ty: Type) -> bool {
    ty.shaped_element(context).is_none() || ty.element_count(context).is_some()
}

pub(super) trait Emit {
    /// Creates an op, and gives its first result.
    fn value(&mut self, builder: impl Build) -> Value;

    /// Creates a `T` with one result.
    fn emit<T: OpHandle>(&mut self, operands: &[Value], ty: Type) -> Value;

    /// Creates a `T` whose result has the type of its operands.
    fn binary<T: OpHandle>(&mut self, lhs: Value, rhs: Value) -> Value;

    /// As [`Self::binary`], with a constant on the right.
    fn binary_with<T: OpHandle>(&mut self, lhs: Value, rhs: i64) -> Value;

    /// A constant whose elements all are `number`. The type must [have constants](has_constants).
    fn splat(&mut self, ty: Type, number: impl Number) -> Value;

    fn int(&mut self, ty: Type, number: i64) -> Value;

    fn float(&mut self, ty: Type, number: f64) -> Value;

    fn compare(&mut self, predicate: CmpIPredicate, lhs: Value, rhs: Value) -> Value;

    fn compare_with(&mut self, predicate: CmpIPredicate, lhs: Value, rhs: i64) -> Value;

    fn compare_floats(&mut self, predicate: CmpFPredicate, lhs: Value, rhs: Value) -> Value;

    fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value;

    /// As [`Self::select`], with a constant for a true condition.
    fn select_with(&mut self, condition: Value, yes: i64, no: Value) -> Value;

    /// Extends or truncates integers to this width.
    fn resize(&mut self, value: Value, width: u32, is_signed: bool) -> Value;
}

impl Emit for Rewriter<'_> {
    fn value(&mut self, builder: impl Build) -> Value {
        let op: Op = self.create(builder).into();
        op.result_at(self, 0)
    }

    fn emit<T: OpHandle>(&mut self, operands: &[Value], ty: Type) -> Value {
        self.value(OpState::new(self, OpKind::of::<T>()).operands(operands.iter().copied()).result_types([ty]))
    }

    fn binary<T: OpHandle>(&mut self, lhs: Value, rhs: Value) -> Value {
        self.emit::<T>(&[lhs, rhs], lhs.ty(self))
    }

    fn binary_with<T: OpHandle>(&mut self, lhs: Value, rhs: i64) -> Value {
        let rhs = self.int(lhs.ty(self), rhs);
        self.binary::<T>(lhs, rhs)
    }

    fn splat(&mut self, ty: Type, number: impl Number) -> Value {
        self.value(ConstantOp::build(splat(self, ty, number).expect("the type has constants")))
    }

    fn int(&mut self, ty: Type, number: i64) -> Value {
        self.splat(ty, Int::from_i64(width_of(self, ty), number))
    }

    fn float(&mut self, ty: Type, number: f64) -> Value {
        self.splat(ty, Float::from_f64(format_of(self, ty), number))
    }

    fn compare(&mut self, predicate: CmpIPredicate, lhs: Value, rhs: Value) -> Value {
        self.value(CmpIOp::build(predicate, lhs, rhs))
    }

    fn compare_with(&mut self, predicate: CmpIPredicate, lhs: Value, rhs: i64) -> Value {
        let rhs = self.int(lhs.ty(self), rhs);
        self.compare(predicate, lhs, rhs)
    }

    fn compare_floats(&mut self, predicate: CmpFPredicate, lhs: Value, rhs: Value) -> Value {
        self.value(CmpFOp::build(predicate, lhs, rhs))
    }

    fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.value(SelectOp::build(condition, yes, no))
    }

    fn select_with(&mut self, condition: Value, yes: i64, no: Value) -> Value {
        let yes = self.int(no.ty(self), yes);
        self.select(condition, yes, no)
    }

    fn resize(&mut self, value: Value, width: u32, is_signed: bool) -> Value {
        let ty = ints_like(self, value.ty(self), width);
        match width.cmp(&width_of(self, value.ty(self))) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Less => self.emit::<TruncIOp>(&[value], ty),
            _ if is_signed => self.emit::<ExtSIOp>(&[value], ty),
            _ => self.emit::<ExtUIOp>(&[value], ty),
        }
    }
}
