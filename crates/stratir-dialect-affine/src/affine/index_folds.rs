//! Simplifying `affine.linearize_index` and `affine.delinearize_index`.

use stratir::builtin::DYNAMIC;
use stratir::prelude::*;
use stratir_dialect_std::memref::Mixed;
use stratir_dialect_std::support::{constant_index, index_attribute};

use super::syntax::index_type;
use super::{DelinearizeIndexOp, LinearizeIndexOp};

/// The last `count - 1` sizes of a basis.
fn inner_sizes(ir: &Ir, basis: &[i64], values: Values<'_>, count: usize) -> Vec<Mixed> {
    Mixed::list(ir, basis, values).split_off(basis.len() - count.saturating_sub(1))
}

impl DelinearizeIndexOp {
    /// The size of each dimension but the first.
    pub fn inner_sizes(self, ir: &Ir) -> Vec<Mixed> {
        inner_sizes(ir, &self.static_basis(ir), self.dynamic_basis(ir), self.results(ir).len())
    }
}

impl LinearizeIndexOp {
    /// The size of each dimension but the first.
    pub fn inner_sizes(self, ir: &Ir) -> Vec<Mixed> {
        inner_sizes(ir, &self.static_basis(ir), self.dynamic_basis(ir), self.multi_index(ir).len())
    }
}

fn known_size(ir: &FoldContext<'_>, size: Mixed) -> Option<i64> {
    match size {
        Mixed::Static(number) => Some(number),
        Mixed::Dynamic(value) => constant_index(ir, value),
    }
}

/// The basis and its values, with each positive constant among those moved into it, if there is one.
fn absorb_constants(ir: &Ir, mut basis: Vec<i64>, values: Values<'_>) -> Option<(Vec<i64>, Vec<Value>)> {
    let mut rest = Vec::new();
    for (size, value) in basis.iter_mut().filter(|size| **size == DYNAMIC).zip(values.clone()) {
        match Mixed::of(ir, value) {
            Mixed::Static(number @ 1..) => *size = number,
            _ => rest.push(value),
        }
    }
    (rest.len() < values.len()).then_some((basis, rest))
}

impl DelinearizeIndexOp {
    fn constant_indices(self, ir: &FoldContext<'_>, sizes: &[Mixed]) -> Option<Vec<i64>> {
        let (mut rest, mut indices) = (constant_index(ir, self.linear_index(ir))?, Vec::new());
        for &size in sizes.iter().rev() {
            let size = known_size(ir, size).filter(|&size| size > 0)?;
            indices.push(rest.rem_euclid(size));
            rest = rest.div_euclid(size);
        }
        indices.push(rest);
        indices.reverse();
        Some(indices)
    }
}

impl Fold for DelinearizeIndexOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (position, sizes) = (self.linear_index(ir), self.inner_sizes(ir));
        if sizes.is_empty() {
            return (self.results(ir).len() == 1).then(|| Folded::to(position))?;
        }
        if let Some(indices) = self.constant_indices(ir, &sizes) {
            return Folded::to_all(indices.into_iter().map(|index| index_attribute(ir, index)));
        }
        // Without the promise, an index may have carried into the one before it.
        if let Some(source) = position.defined_by::<LinearizeIndexOp>(ir)
            && source.disjoint(ir)
            && source.inner_sizes(ir) == sizes
        {
            return Folded::to_all(source.multi_index(ir));
        }
        let (basis, values) = absorb_constants(ir, self.static_basis(ir), self.dynamic_basis(ir))?;
        Folded::in_place(move |rewriter| {
            self.set_static_basis(rewriter, basis);
            self.set_dynamic_basis(rewriter, values);
        })
    }
}

impl LinearizeIndexOp {
    fn constant_position(self, ir: &FoldContext<'_>, sizes: &[Mixed]) -> Option<i64> {
        let mut indices = self.multi_index(ir).map(|index| constant_index(ir, index));
        let first = indices.next().unwrap_or(Some(0))?;
        let step = |position: i64, (index, &size)| position.checked_mul(known_size(ir, size)?)?.checked_add(index?);
        indices.zip(sizes).try_fold(first, step)
    }
}

impl Fold for LinearizeIndexOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (indices, sizes) = (self.multi_index(ir), self.inner_sizes(ir));
        if let Some(position) = self.constant_position(ir, &sizes) {
            return Folded::to(index_attribute(ir, position));
        }
        let first = indices.get(0)?;
        if sizes.is_empty() {
            return Folded::to(first);
        }
        if let Some(source) = first.defined_by::<DelinearizeIndexOp>(ir)
            && source.results(ir).eq(indices)
            && source.inner_sizes(ir) == sizes
        {
            return Folded::to(source.linear_index(ir));
        }
        let (basis, values) = absorb_constants(ir, self.static_basis(ir), self.dynamic_basis(ir))?;
        Folded::in_place(move |rewriter| {
            self.set_static_basis(rewriter, basis);
            self.set_dynamic_basis(rewriter, values);
        })
    }
}

/// For each of `count` indices, whether it is an inner one whose size is 1.
fn unit_dimensions(basis: &[i64], count: usize) -> Vec<bool> {
    (0..count).map(|at| at > 0 && basis[basis.len() + at - count] == 1).collect()
}

/// The basis without the sizes of the dimensions that are dropped, which are not the first.
fn shorten(basis: &[i64], is_dropped: &[bool]) -> Vec<i64> {
    let dropped = &is_dropped[is_dropped.len() - basis.len()..];
    basis.iter().zip(dropped).filter(|(_, is_dropped)| !**is_dropped).map(|(&size, _)| size).collect()
}

/// An inner index whose size is 1 is 0.
pub(super) fn drop_unit_results(op: DelinearizeIndexOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let basis = op.static_basis(rewriter);
    let is_dropped = unit_dimensions(&basis, op.results(rewriter).len());
    NoMatch::unless(is_dropped.contains(&true), "no inner size is 1")?;
    let types: Vec<_> = is_dropped.iter().filter(|&&dropped| !dropped).map(|_| index_type(rewriter)).collect();
    let (position, values) = (op.linear_index(rewriter), op.dynamic_basis(rewriter).to_vec());
    let new = rewriter.create(DelinearizeIndexOp::build(position, values, shorten(&basis, &is_dropped), types));
    let (zero, mut kept) = (Mixed::Static(0).value(rewriter), new.results(rewriter));
    let results: Vec<_> =
        is_dropped.iter().filter_map(|&dropped| if dropped { Some(zero) } else { kept.next() }).collect();
    rewriter.replace(op, results);
    Ok(())
}

/// An inner index whose size is 1 adds nothing, if it is known or promised to be 0.
pub(super) fn drop_unit_indices(op: LinearizeIndexOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (basis, indices) = (op.static_basis(rewriter), op.multi_index(rewriter).to_vec());
    let mut is_dropped = unit_dimensions(&basis, indices.len());
    for (is_dropped, &index) in is_dropped.iter_mut().zip(&indices) {
        *is_dropped &= op.disjoint(rewriter) || Mixed::of(rewriter, index) == Mixed::Static(0);
    }
    NoMatch::unless(is_dropped.contains(&true), "each index may count")?;
    op.set_static_basis(rewriter, shorten(&basis, &is_dropped));
    op.set_multi_index(
        rewriter,
        indices.into_iter().zip(is_dropped).filter(|(_, dropped)| !dropped).map(|kept| kept.0),
    );
    Ok(())
}
