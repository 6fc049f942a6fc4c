//! The expression tree and what can be asked of it.

use std::hash::{Hash, Hasher};
use std::mem;
use std::sync::Arc;

use super::with_stack;

/// An integer expression over dimensions, symbols and constants. Cloning takes constant time.
///
/// The operators simplify as they build, by the same local rules as MLIR. Equality is structural, so two expressions
/// with the same value everywhere may still differ. `Display` gives the spelling used in IR text.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct AffineExpr(Repr);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Repr {
    Dim(u32),
    Symbol(u32),
    Constant(i64),
    Binary(Arc<Node>),
}

/// Caches all that simplification asks about a subtree, which keeps building a long sum linear.
struct Node {
    op: AffineBinaryOp,
    lhs: AffineExpr,
    rhs: AffineExpr,
    fingerprint: u64,
    divisor: u64,
    depth: u32,
    size: u32,
    symbolic: bool,
    pure: bool,
}

/// The outermost level of an [`AffineExpr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AffineExprKind<'a> {
    /// The dimension at a position.
    Dim(u32),
    /// The symbol at a position.
    Symbol(u32),
    /// A constant.
    Constant(i64),
    /// An operator with its left and right operands.
    Binary(AffineBinaryOp, &'a AffineExpr, &'a AffineExpr),
}

/// An operator of an [`AffineExpr`]. Negation is a product with -1, and subtraction adds a negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineBinaryOp {
    /// The sum.
    Add,
    /// The product.
    Mul,
    /// The quotient rounded down.
    FloorDiv,
    /// The quotient rounded up.
    CeilDiv,
    /// The non-negative remainder by a positive divisor.
    Mod,
}

impl AffineBinaryOp {
    /// The result on two numbers, unless it overflows or is undefined.
    pub(super) fn apply(self, lhs: i64, rhs: i64) -> Option<i64> {
        let same_sign = (lhs < 0) == (rhs < 0);
        match self {
            AffineBinaryOp::Add => lhs.checked_add(rhs),
            AffineBinaryOp::Mul => lhs.checked_mul(rhs),
            AffineBinaryOp::FloorDiv => Some(lhs.checked_div(rhs)? - i64::from(lhs % rhs != 0 && !same_sign)),
            AffineBinaryOp::CeilDiv => Some(lhs.checked_div(rhs)? + i64::from(lhs % rhs != 0 && same_sign)),
            AffineBinaryOp::Mod => (rhs > 0).then(|| lhs.rem_euclid(rhs)),
        }
    }
}

impl AffineExpr {
    /// The dimension at `position`, printed as `d0`, `d1` and so on.
    pub const fn dim(position: u32) -> AffineExpr {
        AffineExpr(Repr::Dim(position))
    }

    /// The symbol at `position`, printed as `s0`, `s1` and so on.
    pub const fn symbol(position: u32) -> AffineExpr {
        AffineExpr(Repr::Symbol(position))
    }

    /// A constant.
    pub const fn constant(value: i64) -> AffineExpr {
        AffineExpr(Repr::Constant(value))
    }

    /// Joins two operands as they are.
    pub(super) fn unsimplified(op: AffineBinaryOp, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr {
        let (left, right) = (lhs.largest_known_divisor(), rhs.largest_known_divisor());
        let divisor = match (op, rhs.as_constant()) {
            (AffineBinaryOp::Add | AffineBinaryOp::Mod, _) => gcd(left, right),
            (AffineBinaryOp::Mul, _) => left.checked_mul(right).unwrap_or(left.max(right)),
            (_, Some(constant)) if constant != 0 && left.is_multiple_of(right) => left / right,
            _ => 1,
        };
        let linear = match op {
            AffineBinaryOp::Add => true,
            AffineBinaryOp::Mul => lhs.as_constant().is_some() || rhs.as_constant().is_some(),
            _ => rhs.as_constant().is_some(),
        };
        AffineExpr(Repr::Binary(Arc::new(Node {
            fingerprint: mix(mix(op as u64, lhs.fingerprint()), rhs.fingerprint()),
            divisor,
            depth: lhs.depth().max(rhs.depth()).saturating_add(1),
            size: lhs.size().saturating_add(rhs.size()).saturating_add(1),
            symbolic: lhs.is_symbolic_or_constant() && rhs.is_symbolic_or_constant(),
            pure: linear && lhs.is_pure_affine() && rhs.is_pure_affine(),
            op,
            lhs,
            rhs,
        })))
    }

    /// The outermost level, for matching.
    pub fn kind(&self) -> AffineExprKind<'_> {
        match &self.0 {
            Repr::Dim(position) => AffineExprKind::Dim(*position),
            Repr::Symbol(position) => AffineExprKind::Symbol(*position),
            Repr::Constant(value) => AffineExprKind::Constant(*value),
            Repr::Binary(node) => AffineExprKind::Binary(node.op, &node.lhs, &node.rhs),
        }
    }

    /// The value, if this is a lone constant.
    pub fn as_constant(&self) -> Option<i64> {
        if let Repr::Constant(value) = self.0 { Some(value) } else { None }
    }

    /// The position, if this is a lone dimension.
    pub fn as_dim(&self) -> Option<u32> {
        if let Repr::Dim(position) = self.0 { Some(position) } else { None }
    }

    /// The operands, if the outermost operator is `op`.
    pub(super) fn operands_of(&self, op: AffineBinaryOp) -> Option<(&AffineExpr, &AffineExpr)> {
        self.node().filter(|node| node.op == op).map(|node| (&node.lhs, &node.rhs))
    }

    /// The operands, if the outermost operator is `op` and has a constant on its right.
    pub(super) fn split_constant(&self, op: AffineBinaryOp) -> Option<(&AffineExpr, i64)> {
        let (lhs, rhs) = self.operands_of(op)?;
        Some((lhs, rhs.as_constant()?))
    }

    fn node(&self) -> Option<&Node> {
        if let Repr::Binary(node) = &self.0 { Some(node) } else { None }
    }

    /// Whether no dimension occurs. Takes constant time.
    pub fn is_symbolic_or_constant(&self) -> bool {
        self.node().map_or(self.as_dim().is_none(), |node| node.symbolic)
    }

    /// Whether every product has a constant factor and every divisor is a constant. Takes constant time.
    pub fn is_pure_affine(&self) -> bool {
        self.node().is_none_or(|node| node.pure)
    }

    /// The number of levels in the tree, 1 for a leaf. Takes constant time.
    pub fn depth(&self) -> u32 {
        self.node().map_or(1, |node| node.depth)
    }

    /// The number of operators and leaves, up to `u32::MAX`. Takes constant time.
    pub fn size(&self) -> u32 {
        self.node().map_or(1, |node| node.size)
    }

    /// A number that divides every value of the expression; 0 if the value is known to be 0. Takes constant time.
    pub fn largest_known_divisor(&self) -> u64 {
        self.node().map_or(self.as_constant().map_or(1, i64::unsigned_abs), |node| node.divisor)
    }

    /// The value at a point.
    ///
    /// Gives `None` on overflow, a zero divisor, a modulus below 1, or a position that the slices do not reach.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self.kind() {
            AffineExprKind::Dim(position) => dims.get(position as usize).copied(),
            AffineExprKind::Symbol(position) => symbols.get(position as usize).copied(),
            AffineExprKind::Constant(value) => Some(value),
            AffineExprKind::Binary(op, lhs, rhs) => {
                with_stack(|| op.apply(lhs.evaluate(dims, symbols)?, rhs.evaluate(dims, symbols)?))
            }
        }
    }

    /// Replaces each dimension and symbol by the expression at its position, if there is one, and simplifies.
    pub fn substitute(&self, dims: &[AffineExpr], symbols: &[AffineExpr]) -> AffineExpr {
        match self.kind() {
            AffineExprKind::Dim(position) => dims.get(position as usize).unwrap_or(self).clone(),
            AffineExprKind::Symbol(position) => symbols.get(position as usize).unwrap_or(self).clone(),
            AffineExprKind::Constant(_) => self.clone(),
            AffineExprKind::Binary(op, lhs, rhs) => {
                with_stack(|| AffineExpr::binary(op, lhs.substitute(dims, symbols), rhs.substitute(dims, symbols)))
            }
        }
    }

    fn fingerprint(&self) -> u64 {
        // The tags follow those of the operators.
        match &self.0 {
            Repr::Dim(position) => mix(5, (*position).into()),
            Repr::Symbol(position) => mix(6, (*position).into()),
            Repr::Constant(value) => mix(7, *value as u64),
            Repr::Binary(node) => node.fingerprint,
        }
    }
}

impl From<i64> for AffineExpr {
    fn from(value: i64) -> AffineExpr {
        AffineExpr::constant(value)
    }
}

impl From<&AffineExpr> for AffineExpr {
    fn from(expr: &AffineExpr) -> AffineExpr {
        expr.clone()
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Node) -> bool {
        std::ptr::eq(self, other)
            || self.fingerprint == other.fingerprint
                && self.op == other.op
                && with_stack(|| self.rhs == other.rhs && self.lhs == other.lhs)
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.fingerprint);
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        if self.depth > 32 {
            let operands = [&mut self.lhs, &mut self.rhs].map(|operand| mem::replace(operand, AffineExpr::constant(0)));
            with_stack(|| drop(operands));
        }
    }
}

fn mix(state: u64, word: u64) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;
    (state.wrapping_mul(GOLDEN_RATIO) ^ word).wrapping_mul(GOLDEN_RATIO).rotate_left(29)
}

pub(super) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
