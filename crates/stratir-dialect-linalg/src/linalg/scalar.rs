//! The scalar ops that stand for a cast or a function, at each type. An error is the rest of a sentence that starts
//! with the name of the op whose body is being built.

use std::cmp::Ordering;

use stratir::OpKind;
use stratir::builtin::{ComplexType, FloatAttr};
use stratir::num::Float;
use stratir::prelude::*;
use stratir_dialect_std::support::shown;
use stratir_dialect_std::{arith, complex, math};

use super::{ElementwiseKind, TypeFn};

/// Creates an op of one result. The verifier will say if the types are wrong, where a builder might panic.
fn emit(rewriter: &mut Rewriter<'_>, kind: OpKind, operands: &[Value], ty: Type) -> Value {
    let state = OpState::new(rewriter, kind).operands(operands.iter().copied()).result_types([ty]);
    rewriter.create(state).result_at(rewriter, 0)
}

pub(super) fn float_constant(rewriter: &mut Rewriter<'_>, value: Float) -> Value {
    rewriter.create(arith::ConstantOp::build(FloatAttr::new(rewriter, value))).result(rewriter)
}

/// The kinds of number that have their own ops.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Bool,
    Integer,
    Float,
    Complex,
    Index,
    Other,
}

impl Class {
    fn of(ty: Type, context: &Context) -> Self {
        match ty {
            _ if AnyFloat::accepts(ty, context) => Self::Float,
            _ if ty.is_signless(context, 1) => Self::Bool,
            _ if SignlessInteger::accepts(ty, context) => Self::Integer,
            _ if ty.is::<ComplexType>(context) => Self::Complex,
            _ if Index::accepts(ty, context) => Self::Index,
            _ => Self::Other,
        }
    }
}

/// `value` as a number of the type `to`.
pub(super) fn cast(rewriter: &mut Rewriter<'_>, value: Value, to: Type, how: TypeFn) -> Result<Value, String> {
    let from = value.ty(rewriter);
    if from == to {
        return Ok(value);
    }
    let converted = match to.cast::<ComplexType>(rewriter) {
        Some(complex) => cast_to_complex(rewriter, value, complex, how),
        None => cast_kind(rewriter, from, to, how).map(|kind| emit(rewriter, kind, &[value], to)),
    };
    converted.ok_or_else(|| format!("cannot convert {} to {}", shown(rewriter, from), shown(rewriter, to)))
}

fn cast_kind(context: &Context, from: Type, to: Type, how: TypeFn) -> Option<OpKind> {
    use Class::{Bool, Float, Index, Integer};
    let by_sign = |signed, unsigned| if how == TypeFn::CastUnsigned { unsigned } else { signed };
    let growth = to.scalar_width(context).cmp(&from.scalar_width(context));
    Some(match (Class::of(from, context), Class::of(to, context), growth) {
        (Float, Bool | Integer, _) => by_sign(OpKind::of::<arith::FPToSIOp>(), OpKind::of::<arith::FPToUIOp>()),
        (Bool | Integer, Float, _) => by_sign(OpKind::of::<arith::SIToFPOp>(), OpKind::of::<arith::UIToFPOp>()),
        (Index, Bool | Integer, _) => OpKind::of::<arith::IndexCastOp>(),
        (Bool | Integer, Bool | Integer, Ordering::Greater) => {
            by_sign(OpKind::of::<arith::ExtSIOp>(), OpKind::of::<arith::ExtUIOp>())
        }
        (Bool | Integer, Bool | Integer, Ordering::Less) => OpKind::of::<arith::TruncIOp>(),
        (Float, Float, Ordering::Greater) => OpKind::of::<arith::ExtFOp>(),
        (Float, Float, Ordering::Less) => OpKind::of::<arith::TruncFOp>(),
        _ => return None,
    })
}

fn cast_to_complex(rewriter: &mut Rewriter<'_>, value: Value, to: ComplexType, how: TypeFn) -> Option<Value> {
    let (from, part) = (value.ty(rewriter), to.element_type(rewriter));
    let format = part.float_format(rewriter)?;
    let parts = match from.cast::<ComplexType>(rewriter) {
        Some(complex) => {
            let old_part = complex.element_type(rewriter);
            let real = emit(rewriter, OpKind::of::<complex::ReOp>(), &[value], old_part);
            let imaginary = emit(rewriter, OpKind::of::<complex::ImOp>(), &[value], old_part);
            [cast(rewriter, real, part, how).ok()?, cast(rewriter, imaginary, part, how).ok()?]
        }
        None => [cast(rewriter, value, part, how).ok()?, float_constant(rewriter, Float::zero(format))],
    };
    Some(emit(rewriter, OpKind::of::<complex::CreateOp>(), &parts, to.into()))
}

/// The `function` of as many `operands` as it takes.
pub(super) fn apply(
    rewriter: &mut Rewriter<'_>,
    function: ElementwiseKind,
    operands: &[Value],
) -> Result<Value, String> {
    // The last operand has the type of the result, for a selection too.
    let last = operands[operands.len() - 1];
    let ty = last.ty(rewriter);
    let other = operands[operands.len().saturating_sub(2)].ty(rewriter);
    if other != ty {
        return Err(format!("needs elements of one type, not {} and {}", shown(rewriter, other), shown(rewriter, ty)));
    }
    let kind = function_kind(function, Class::of(ty, rewriter));
    let kind = kind.ok_or_else(|| format!("cannot compute `{}` on {}", function.keyword(), shown(rewriter, ty)))?;
    Ok(match (function, ty.float_format(rewriter)) {
        (ElementwiseKind::Square, _) => emit(rewriter, kind, &[last, last], ty),
        (ElementwiseKind::Reciprocal, Some(format)) => {
            let one = float_constant(rewriter, Float::one(format));
            emit(rewriter, kind, &[one, last], ty)
        }
        _ => emit(rewriter, kind, operands, ty),
    })
}

fn function_kind(function: ElementwiseKind, class: Class) -> Option<OpKind> {
    use Class::{Bool, Complex, Float, Integer};
    use ElementwiseKind as F;
    Some(match (function, class) {
        (F::Exp, Float) => OpKind::of::<math::ExpOp>(),
        (F::Log, Float) => OpKind::of::<math::LogOp>(),
        (F::Abs, Float) => OpKind::of::<math::AbsFOp>(),
        (F::Ceil, Float) => OpKind::of::<math::CeilOp>(),
        (F::Floor, Float) => OpKind::of::<math::FloorOp>(),
        (F::Negf, Float) => OpKind::of::<arith::NegFOp>(),
        (F::Round, Float) => OpKind::of::<math::RoundOp>(),
        (F::Sqrt, Float) => OpKind::of::<math::SqrtOp>(),
        (F::Rsqrt, Float) => OpKind::of::<math::RsqrtOp>(),
        (F::Tanh, Float) => OpKind::of::<math::TanhOp>(),
        (F::Erf, Float) => OpKind::of::<math::ErfOp>(),
        (F::Powf, Float) => OpKind::of::<math::PowFOp>(),
        (F::Add, Float) => OpKind::of::<arith::AddFOp>(),
        (F::Add, Integer) => OpKind::of::<arith::AddIOp>(),
        (F::Add, Bool) => OpKind::of::<arith::OrIOp>(),
        (F::Add, Complex) => OpKind::of::<complex::AddOp>(),
        (F::Sub, Float) => OpKind::of::<arith::SubFOp>(),
        (F::Sub, Integer) => OpKind::of::<arith::SubIOp>(),
        (F::Sub, Complex) => OpKind::of::<complex::SubOp>(),
        (F::Mul | F::Square, Float) => OpKind::of::<arith::MulFOp>(),
        (F::Mul, Integer) => OpKind::of::<arith::MulIOp>(),
        (F::Mul, Bool) => OpKind::of::<arith::AndIOp>(),
        (F::Mul, Complex) => OpKind::of::<complex::MulOp>(),
        (F::Div | F::Reciprocal, Float) => OpKind::of::<arith::DivFOp>(),
        (F::Div, Integer) => OpKind::of::<arith::DivSIOp>(),
        (F::Div, Complex) => OpKind::of::<complex::DivOp>(),
        (F::DivUnsigned, Integer) => OpKind::of::<arith::DivUIOp>(),
        (F::MaxSigned, Float) => OpKind::of::<arith::MaximumFOp>(),
        (F::MaxSigned, Bool | Integer) => OpKind::of::<arith::MaxSIOp>(),
        (F::MinSigned, Float) => OpKind::of::<arith::MinimumFOp>(),
        (F::MinSigned, Bool | Integer) => OpKind::of::<arith::MinSIOp>(),
        (F::MaxUnsigned, Integer) => OpKind::of::<arith::MaxUIOp>(),
        (F::MinUnsigned, Integer) => OpKind::of::<arith::MinUIOp>(),
        (F::Select, _) => OpKind::of::<arith::SelectOp>(),
        _ => return None,
    })
}

/// Whether `outer` adds what `inner` multiplies, at some type.
pub(super) fn are_sum_and_product(outer: OpKind, inner: OpKind) -> bool {
    [Class::Float, Class::Integer, Class::Bool, Class::Complex].into_iter().any(|class| {
        function_kind(ElementwiseKind::Add, class) == Some(outer)
            && function_kind(ElementwiseKind::Mul, class) == Some(inner)
    })
}
