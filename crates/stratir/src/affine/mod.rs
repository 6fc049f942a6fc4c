//! Affine expressions, maps and integer sets, as plain immutable values.
//!
//! ```
//! use stratir::affine::{AffineExpr, AffineMap};
//!
//! let index = AffineExpr::dim(0);
//! let within_tile = index.clone() - index.floor_div(8) * 8;
//! let map = AffineMap::new(1, 0, vec![within_tile]);
//! assert_eq!(map.to_string(), "(d0) -> (d0 mod 8)");
//! assert_eq!(map.evaluate(&[21], &[]), Some(vec![5]));
//! ```

mod bounds;
mod compose;
mod expr;
mod flatten;
mod map;
mod print;
mod set;
mod simplify;

pub use bounds::AffineBounds;
pub use expr::{AffineBinaryOp, AffineExpr, AffineExprKind};
pub use map::AffineMap;
pub use set::IntegerSet;

/// Runs one level of a recursion over an expression. A long sum is as deep as it has terms.
fn with_stack<T>(body: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 2 << 20, body)
}
