//! Integer sets.

use std::sync::Arc;

use super::AffineExpr;

/// The integer points that meet a list of affine constraints. Cloning takes constant time.
///
/// `Display` gives the form `(d0)[s0] : (d0 >= 0, d0 - s0 == 0)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    dims: u32,
    symbols: u32,
    constraints: Arc<[(AffineExpr, bool)]>,
}

impl IntegerSet {
    /// A set over `dims` dimensions and `symbols` symbols.
    ///
    /// A constraint means `expr == 0` if its flag is true and `expr >= 0` otherwise. An empty list becomes `0 == 0`,
    /// as it does in IR text.
    pub fn new(dims: u32, symbols: u32, mut constraints: Vec<(AffineExpr, bool)>) -> IntegerSet {
        if constraints.is_empty() {
            constraints.push((AffineExpr::constant(0), true));
        }
        IntegerSet { dims, symbols, constraints: constraints.into() }
    }

    /// The number of dimensions.
    pub fn dim_count(&self) -> u32 {
        self.dims
    }

    /// The number of symbols.
    pub fn symbol_count(&self) -> u32 {
        self.symbols
    }

    /// Each constraint's expression, and whether it is an equality.
    pub fn constraints(&self) -> &[(AffineExpr, bool)] {
        &self.constraints
    }

    /// Whether a point is in the set, or `None` if [`AffineExpr::evaluate`] gives `None` for any constraint.
    pub fn contains(&self, dims: &[i64], symbols: &[i64]) -> Option<bool> {
        self.constraints.iter().try_fold(true, |inside, (expr, is_equality)| {
            let value = expr.evaluate(dims, symbols)?;
            Some(inside && if *is_equality { value == 0 } else { value >= 0 })
        })
    }
}
