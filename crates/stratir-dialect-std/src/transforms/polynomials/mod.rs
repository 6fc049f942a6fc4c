//! Functions of `math` as arithmetic with no call and no branch, which vectorises.

mod exponentials;
mod floats;
mod kernels;
mod logarithms;
mod periodic;
mod powers;
mod tables;

use stratir::builtin::VectorType;
use stratir::num::FloatFormat;
use stratir::prelude::*;

use self::floats::Floats;
pub use self::kernels::{allow_function_kernels, is_function_kernel};
use super::driver::{plain_pass, rewrite_each};
use crate::math;

plain_pass! {
    /// `math-polynomial-approximation`: applies [`approximate`] to every op.
    PolynomialApproximation = "math-polynomial-approximation", |context| {
        rewrite_each(context, &|op, rewriter| {
            approximate(rewriter, op);
            Ok(())
        })
    }
}

/// Replaces a function of `math` by arithmetic that is right at zeros, infinities and NaN, and within a few units in
/// the last place for all other arguments. Any other op stays.
///
/// - For `f32` and `f64`: `exp`, `exp2`, `expm1`, `log`, `log2`, `log1p`, `tanh`, `erf` and `erfc`; `fpowi` with a small
///   constant exponent; and `powf` with a small constant one that is an integer or a half.
/// - For `f32` alone: `sin`, `cos` and any `powf`.
///
/// It writes `math.fma` with `fastmath<afn>`, which rounds twice on a processor that has no such instruction.
pub fn approximate(rewriter: &mut Rewriter<'_>, op: Op) {
    let ir: &Ir = rewriter;
    let Some(x) = op.operands(ir).next() else { return };
    let ty = x.ty(ir);
    let element = if ty.is::<VectorType>(ir) { ty.element_or_self(ir) } else { ty };
    let Some(format @ (FloatFormat::F32 | FloatFormat::F64)) = element.float_format(ir) else { return };
    let (is_single, y) = (format == FloatFormat::F32, op.operands(ir).get(1));
    let function: fn(&mut Floats<'_, '_>, Value) -> Value = match () {
        () if op.is::<math::FPowIOp>(ir) || op.is::<math::PowFOp>(ir) => {
            let exponent = powers::exponent_of(ir, op);
            let floats = &mut Floats::new(rewriter.before(op), ty, format);
            let result = match (exponent, y) {
                (Some(exponent), _) => floats.constant_power(x, exponent),
                (None, Some(y)) if is_single && floats.has_type_of(y) => floats.power(x, y),
                _ => return,
            };
            return rewriter.replace(op, [result]);
        }
        () if op.is::<math::ExpOp>(ir) => |floats, x| floats.exp(x),
        () if op.is::<math::Exp2Op>(ir) => |floats, x| floats.exp2(x),
        () if op.is::<math::ExpM1Op>(ir) => |floats, x| floats.expm1(x),
        () if op.is::<math::LogOp>(ir) => |floats, x| floats.log(x),
        () if op.is::<math::Log2Op>(ir) => |floats, x| floats.log2(x),
        () if op.is::<math::Log1pOp>(ir) => |floats, x| floats.log1p(x),
        () if op.is::<math::TanhOp>(ir) => |floats, x| floats.tanh(x),
        () if op.is::<math::ErfOp>(ir) => |floats, x| floats.erf(x),
        () if op.is::<math::ErfcOp>(ir) => |floats, x| floats.erfc(x),
        () if op.is::<math::SinOp>(ir) && is_single => |floats, x| floats.sin(x),
        () if op.is::<math::CosOp>(ir) && is_single => |floats, x| floats.cos(x),
        () => return,
    };
    let result = function(&mut Floats::new(rewriter.before(op), ty, format), x);
    rewriter.replace(op, [result]);
}

/// As [`approximate`], but only for a power with a small constant exponent, which is faster so even for a scalar.
#[doc(hidden)]
pub fn expand_constant_power(rewriter: &mut Rewriter<'_>, op: Op) {
    let is_power = op.is::<math::FPowIOp>(rewriter) || op.is::<math::PowFOp>(rewriter);
    if is_power && powers::exponent_of(rewriter, op).is_some() {
        approximate(rewriter, op);
    }
}
