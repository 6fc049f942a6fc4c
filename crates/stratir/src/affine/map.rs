//! Affine maps.

use std::mem;
use std::sync::Arc;

use super::AffineExpr;

/// A function from dimensions and symbols to a list of results. Cloning takes constant time.
///
/// `Display` gives the form `(d0)[s0] -> (d0 + s0)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap {
    dims: u32,
    symbols: u32,
    results: Arc<[AffineExpr]>,
}

impl AffineMap {
    /// A map over `dims` dimensions and `symbols` symbols. The results must not name any others.
    pub fn new(dims: u32, symbols: u32, results: impl IntoIterator<Item = AffineExpr>) -> AffineMap {
        AffineMap { dims, symbols, results: results.into_iter().collect() }
    }

    /// The map that returns its `rank` dimensions in order.
    pub fn identity(rank: u32) -> AffineMap {
        AffineMap::new(rank, 0, (0..rank).map(AffineExpr::dim))
    }

    /// The number of dimensions.
    pub fn dim_count(&self) -> u32 {
        self.dims
    }

    /// The number of symbols.
    pub fn symbol_count(&self) -> u32 {
        self.symbols
    }

    /// The result expressions.
    pub fn results(&self) -> &[AffineExpr] {
        &self.results
    }

    /// Whether the results are the dimensions in order. Unused symbols are allowed.
    pub fn is_identity(&self) -> bool {
        self.results.iter().map(AffineExpr::as_dim).eq((0..self.dims).map(Some))
    }

    /// Whether the results are the dimensions in some order, and there are no symbols.
    pub fn is_permutation(&self) -> bool {
        self.results.len() == self.dims as usize && self.is_projected_permutation()
    }

    /// Whether the results are distinct dimensions, and there are no symbols.
    pub fn is_projected_permutation(&self) -> bool {
        let mut unused = vec![true; self.dims as usize];
        let mut claim = |position: u32| unused.get_mut(position as usize).is_some_and(mem::take);
        self.symbols == 0 && self.results.iter().all(|result| result.as_dim().is_some_and(&mut claim))
    }

    /// The results at a point, or `None` if [`AffineExpr::evaluate`] gives `None` for any.
    pub fn evaluate(&self, dims: &[i64], symbols: &[i64]) -> Option<Vec<i64>> {
        self.results.iter().map(|result| result.evaluate(dims, symbols)).collect()
    }
}
