//! The operators of [`AffineExpr`] and the rewrites they apply.
//!
//! The rules and their order show in printed IR, so they are MLIR's, gaps included. Coefficients that meet inside
//! an expression wrap, as index arithmetic does; two lone constants whose result would overflow stay unfolded.

use std::ops;

use super::AffineBinaryOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use super::AffineExprKind::{Dim, Symbol};
use super::{AffineExpr, with_stack};

impl AffineExpr {
    /// Applies `op` and simplifies.
    pub fn binary(op: AffineBinaryOp, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr {
        if let Some(simpler) = simplify(op, &lhs, &rhs) {
            return simpler;
        }
        let out_of_order = match (lhs.kind(), rhs.kind()) {
            (Dim(left), Dim(right)) | (Symbol(left), Symbol(right)) => left > right,
            _ => false,
        };
        if out_of_order && matches!(op, Add | Mul) {
            AffineExpr::unsimplified(op, rhs, lhs)
        } else {
            AffineExpr::unsimplified(op, lhs, rhs)
        }
    }

    /// The quotient rounded down.
    pub fn floor_div(&self, divisor: impl Into<AffineExpr>) -> AffineExpr {
        AffineExpr::binary(FloorDiv, self.clone(), divisor.into())
    }

    /// The quotient rounded up.
    pub fn ceil_div(&self, divisor: impl Into<AffineExpr>) -> AffineExpr {
        AffineExpr::binary(CeilDiv, self.clone(), divisor.into())
    }

    /// The non-negative remainder by a positive divisor.
    pub fn modulo(&self, divisor: impl Into<AffineExpr>) -> AffineExpr {
        AffineExpr::binary(Mod, self.clone(), divisor.into())
    }
}

macro_rules! operators {
    ($($operand:ty),*) => {$(
        impl<T: Into<AffineExpr>> ops::Add<T> for $operand {
            type Output = AffineExpr;

            fn add(self, rhs: T) -> AffineExpr {
                AffineExpr::binary(Add, self.into(), rhs.into())
            }
        }

        impl<T: Into<AffineExpr>> ops::Sub<T> for $operand {
            type Output = AffineExpr;

            fn sub(self, rhs: T) -> AffineExpr {
                AffineExpr::binary(Add, self.into(), -rhs.into())
            }
        }

        impl<T: Into<AffineExpr>> ops::Mul<T> for $operand {
            type Output = AffineExpr;

            fn mul(self, rhs: T) -> AffineExpr {
                AffineExpr::binary(Mul, self.into(), rhs.into())
            }
        }

        impl ops::Neg for $operand {
            type Output = AffineExpr;

            fn neg(self) -> AffineExpr {
                self * -1
            }
        }
    )*};
}

operators!(AffineExpr, &AffineExpr);

fn simplify(op: AffineBinaryOp, lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if let (Some(left), Some(right)) = (lhs.as_constant(), rhs.as_constant()) {
        return op.apply(left, right).map(AffineExpr::constant);
    }
    with_stack(|| match op {
        Add => simplify_sum(lhs, rhs),
        Mul => simplify_product(lhs, rhs),
        FloorDiv | CeilDiv => simplify_quotient(op, lhs, rhs.as_constant().filter(|&divisor| divisor != 0)?),
        Mod => simplify_remainder(lhs, rhs.as_constant().filter(|&divisor| divisor > 0)?),
    })
}

/// Commutative operators keep dimensions on the left, then symbols, then constants.
fn belongs_after(lhs: &AffineExpr, rhs: &AffineExpr) -> bool {
    lhs.as_constant().is_some() || lhs.is_symbolic_or_constant() && !rhs.is_symbolic_or_constant()
}

fn simplify_sum(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if belongs_after(lhs, rhs) {
        return Some(rhs + lhs);
    }
    let offset = lhs.split_constant(Add);
    match (offset, rhs.as_constant()) {
        (_, Some(0)) => return Some(lhs.clone()),
        (Some((base, first)), Some(second)) => return Some(base + first.wrapping_add(second)),
        _ => {}
    }
    let [(left, first), (right, second)] = [lhs, rhs].map(|term| term.split_constant(Mul).unwrap_or((term, 1)));
    if left == right {
        return Some(left * first.wrapping_add(second));
    }
    if let Some((base, constant)) = offset {
        return Some(base + rhs + constant);
    }
    recognize_remainder(lhs, rhs)
}

/// Turns `x - (x floordiv q) * q` into `x mod q`.
fn recognize_remainder(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    let (term, factor) = rhs.operands_of(Mul)?;
    // A symbolic `q` leaves the negation outside the product.
    if let (Some((quotient, multiplier)), Some(-1)) = (term.operands_of(Mul), factor.as_constant()) {
        let (dividend, divisor) = quotient.operands_of(FloorDiv)?;
        return (dividend == lhs && divisor == multiplier).then(|| lhs.modulo(divisor));
    }
    let (dividend, divisor) = term.operands_of(FloorDiv)?;
    if let Some(divisor @ 1..) = divisor.as_constant()
        && factor.as_constant() == Some(-divisor)
        && dividend == lhs
    {
        return Some(lhs.modulo(divisor));
    }
    let (earlier, last) = lhs.operands_of(Add)?;
    Some(earlier + simplify(Add, last, rhs)?)
}

fn simplify_product(lhs: &AffineExpr, rhs: &AffineExpr) -> Option<AffineExpr> {
    if belongs_after(lhs, rhs) {
        return Some(rhs * lhs);
    }
    match (lhs.split_constant(Mul), rhs.as_constant()) {
        (_, Some(0)) => Some(rhs.clone()),
        (_, Some(1)) => Some(lhs.clone()),
        (Some((base, first)), Some(second)) => Some(base * first.wrapping_mul(second)),
        (Some((base, constant)), None) if rhs.is_symbolic_or_constant() => Some(base * rhs * constant),
        _ => None,
    }
}

fn simplify_quotient(op: AffineBinaryOp, lhs: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divisor == 1 {
        return Some(lhs.clone());
    }
    if let Some((base, factor)) = lhs.split_constant(Mul) {
        return (factor.wrapping_rem(divisor) == 0).then(|| base * factor.wrapping_div(divisor));
    }
    let (left, right) = lhs.operands_of(Add)?;
    (op == FloorDiv && (divides(divisor, left) || divides(divisor, right)))
        .then(|| left.floor_div(divisor) + right.floor_div(divisor))
}

fn simplify_remainder(lhs: &AffineExpr, divisor: i64) -> Option<AffineExpr> {
    if divides(divisor, lhs) {
        return Some(AffineExpr::constant(0));
    }
    let rest = match (lhs.operands_of(Add), lhs.split_constant(Mod)) {
        (Some((left, right)), _) if divides(divisor, left) => right,
        (Some((left, right)), _) if divides(divisor, right) => left,
        (_, Some((inner, modulus @ 1..))) if modulus % divisor == 0 => inner,
        _ => return None,
    };
    Some(rest.modulo(divisor))
}

fn divides(divisor: i64, expr: &AffineExpr) -> bool {
    expr.largest_known_divisor().is_multiple_of(divisor.unsigned_abs())
}
