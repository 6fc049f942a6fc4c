//! Making maps from other maps.

use super::{AffineExpr, AffineExprKind, AffineMap, IntegerSet, with_stack};

impl AffineExpr {
    /// Calls `visit` with the expression and each one inside it, outermost first.
    pub fn visit(&self, visit: &mut dyn FnMut(&AffineExpr)) {
        visit(self);
        if let AffineExprKind::Binary(_, lhs, rhs) = self.kind() {
            with_stack(|| {
                lhs.visit(visit);
                rhs.visit(visit);
            });
        }
    }

    /// Whether the dimension at `position` occurs.
    #[doc(alias = "isFunctionOfDim")]
    pub fn uses_dim(&self, position: u32) -> bool {
        let mut is_found = false;
        self.visit(&mut |expr| is_found |= expr.as_dim() == Some(position));
        is_found
    }
}

impl AffineMap {
    /// The map with no inputs that gives these numbers.
    pub fn constants(values: impl IntoIterator<Item = i64>) -> AffineMap {
        AffineMap::new(0, 0, values.into_iter().map(AffineExpr::constant))
    }

    /// The map over `rank` dimensions that gives those at `positions`, in that order.
    #[doc(alias = "getPermutationMap", alias = "getMultiDimMapWithTargets")]
    pub fn of_dims(rank: u32, positions: impl IntoIterator<Item = u32>) -> AffineMap {
        AffineMap::new(rank, 0, positions.into_iter().map(AffineExpr::dim))
    }

    /// The number of dimensions and symbols together.
    pub fn input_count(&self) -> usize {
        self.dim_count() as usize + self.symbol_count() as usize
    }

    /// Replaces each dimension and symbol by the expression at its position, if there is one. The new map has
    /// `dim_count` dimensions and `symbol_count` symbols.
    #[doc(alias = "replaceDimsAndSymbols")]
    pub fn substitute(&self, dims: &[AffineExpr], symbols: &[AffineExpr], dim_count: u32, symbol_count: u32) -> Self {
        AffineMap::new(dim_count, symbol_count, self.results().iter().map(|result| result.substitute(dims, symbols)))
    }

    /// The map that applies `inner`, and then this one to its results. It has the dimensions of `inner`, and this
    /// map's symbols followed by those of `inner`.
    ///
    /// Gives `None` unless `inner` has one result for each dimension of this map.
    pub fn compose(&self, inner: &AffineMap) -> Option<AffineMap> {
        if inner.results().len() != self.dim_count() as usize {
            return None;
        }
        let symbol_count = self.symbol_count().checked_add(inner.symbol_count())?;
        let moved_symbols: Vec<_> = (self.symbol_count()..symbol_count).map(AffineExpr::symbol).collect();
        let inner = inner.substitute(&[], &moved_symbols, inner.dim_count(), symbol_count);
        Some(self.substitute(inner.results(), &[], inner.dim_count(), symbol_count))
    }

    /// For each dimension, the first result that is just that dimension.
    pub fn results_of_dims(&self) -> Vec<Option<u32>> {
        let mut found = vec![None; self.dim_count() as usize];
        for (index, result) in (0..).zip(self.results()) {
            if let Some(entry) = result.as_dim().and_then(|position| found.get_mut(position as usize)) {
                entry.get_or_insert(index);
            }
        }
        found
    }

    /// The map from this one's results back to its dimensions, if each dimension is by itself one of the results.
    /// For a permutation, that is its inverse.
    #[doc(alias = "inversePermutation")]
    pub fn inverse(&self) -> Option<AffineMap> {
        let positions = self.results_of_dims().into_iter().collect::<Option<Vec<_>>>()?;
        Some(AffineMap::of_dims(self.results().len() as u32, positions))
    }

    /// The inverse of a projected permutation, which gives 0 for each dimension that the projection drops. Results
    /// that are the constant 0 are allowed, and ignored.
    #[doc(alias = "inverseAndBroadcastProjectedPermutation")]
    pub fn inverse_of_projection(&self) -> Option<AffineMap> {
        let sources = self.results_of_dims();
        let zeros = self.results().iter().filter(|result| result.as_constant() == Some(0)).count();
        if self.symbol_count() > 0 || sources.iter().flatten().count() + zeros != self.results().len() {
            return None;
        }
        let results = sources.into_iter().map(|source| source.map_or(AffineExpr::constant(0), AffineExpr::dim));
        Some(AffineMap::new(self.results().len() as u32, 0, results))
    }

    /// For each dimension and then each symbol, whether a result names it.
    pub fn used_inputs(&self) -> Vec<bool> {
        let mut used = vec![false; self.input_count()];
        let (dims, symbols) = used.split_at_mut(self.dim_count() as usize);
        for result in self.results() {
            result.visit(&mut |expr| {
                let entry = match expr.kind() {
                    AffineExprKind::Dim(position) => dims.get_mut(position as usize),
                    AffineExprKind::Symbol(position) => symbols.get_mut(position as usize),
                    _ => None,
                };
                if let Some(entry) = entry {
                    *entry = true;
                }
            });
        }
        used
    }

    /// The map without the dimensions that no result names. The others keep their order.
    #[doc(alias = "compressUnusedDims")]
    pub fn without_unused_dims(&self) -> AffineMap {
        let (dims, count) = renumber(&self.used_inputs()[..self.dim_count() as usize], AffineExpr::dim);
        self.substitute(&dims, &[], count, self.symbol_count())
    }

    /// The map without the symbols that no result names. The others keep their order.
    #[doc(alias = "compressUnusedSymbols")]
    pub fn without_unused_symbols(&self) -> AffineMap {
        let (symbols, count) = renumber(&self.used_inputs()[self.dim_count() as usize..], AffineExpr::symbol);
        self.substitute(&[], &symbols, self.dim_count(), count)
    }
}

/// The new name of each input that is used, and how many those are.
fn renumber(used: &[bool], name: fn(u32) -> AffineExpr) -> (Vec<AffineExpr>, u32) {
    let (mut names, mut count) = (Vec::with_capacity(used.len()), 0);
    for &is_used in used {
        names.push(name(count));
        count += u32::from(is_used);
    }
    (names, count)
}

impl IntegerSet {
    /// The map that gives the expression of each constraint.
    pub fn as_map(&self) -> AffineMap {
        AffineMap::new(self.dim_count(), self.symbol_count(), self.constraints().iter().map(|(expr, _)| expr.clone()))
    }
}
