//! The ops of `chlo`.

use stratir::prelude::*;

use crate::syntax::forms;
use crate::verify::{elementwise as check, regions};

unary! {
    register_unary forms::ARROW;
    /// The inverse cosine.
    AcosOp "chlo.acos" check::inexact;
    /// The inverse hyperbolic cosine.
    AcoshOp "chlo.acosh" check::inexact;
    /// The inverse sine.
    AsinOp "chlo.asin" check::inexact;
    /// The inverse hyperbolic sine.
    AsinhOp "chlo.asinh" check::inexact;
    /// The inverse tangent.
    AtanOp "chlo.atan" check::inexact;
    /// The inverse hyperbolic tangent.
    AtanhOp "chlo.atanh" check::inexact;
    /// The modified Bessel function of order 1, times `e^-abs(x)`.
    BesselI1eOp "chlo.bessel_i1e" check::float;
    /// The complex conjugate.
    ConjOp "chlo.conj" check::inexact;
    /// The hyperbolic cosine.
    CoshOp "chlo.cosh" check::inexact;
    /// The derivative of `lgamma`.
    DigammaOp "chlo.digamma" check::float;
    /// The error function.
    ErfOp "chlo.erf" check::float;
    /// The inverse of the error function.
    ErfInvOp "chlo.erf_inv" check::float;
    /// `1 - erf(x)`, exact for large arguments.
    ErfcOp "chlo.erfc" check::float;
    /// Whether it is infinite.
    IsInfOp "chlo.is_inf" check::float_test;
    /// The logarithm of the magnitude of the gamma function.
    LgammaOp "chlo.lgamma" check::float;
    /// The hyperbolic sine.
    SinhOp "chlo.sinh" check::inexact;
    /// `x * x`.
    SquareOp "chlo.square" check::number;
    /// The tangent.
    TanOp "chlo.tan" check::inexact;
}

binary! {
    register_binary forms::ARROW;
    /// The float next to the first, towards the second.
    NextAfterOp "chlo.next_after" check::float;
    /// The derivative of `digamma` whose order is the first, at the second.
    PolygammaOp "chlo.polygamma" check::float;
    /// Hurwitz's zeta function, whose exponent is the first.
    ZetaOp "chlo.zeta" check::float;
}

define! {
    register_top_k [traits(Pure, ContextFree), implements(Verify), format = custom]
    /// The greatest elements along the last dimension, in descending order. Of equal ones the earlier comes first.
    TopKOp "chlo.top_k", regions::top_k, forms::TOP_K => {
        /// The tensor.
        input: Operand,
        /// How many are taken.
        k: Property<i64>,
        /// The elements.
        values: OpResult,
        /// Where they were.
        indices: OpResult,
    }
}

pub(crate) fn register(registry: &mut Registry<'_>) {
    register_unary(registry);
    register_binary(registry);
    register_top_k(registry);
}
