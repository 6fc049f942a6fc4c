//! `fold-memref-alias-ops`

use std::ops::Range;

use stratir::builtin::VectorType;
use stratir::prelude::*;

use super::buffers::dimension;
use super::driver::{apply_greedily, plain_pass};
use crate::arith::{DivUIOp, RemUIOp};
use crate::memref::{self, CollapseShapeOp, ExpandShapeOp, Mixed, SubViewOp, ranked};
use crate::vector;

plain_pass! {
    /// `fold-memref-alias-ops`: makes each load, store and atomic update of a `memref.subview`, `expand_shape` or
    /// `collapse_shape` use the source of that view, and makes one subview of a subview of a subview.
    FoldMemRefAliasOps = "fold-memref-alias-ops", |context| {
        let mut patterns = Patterns::new();
        patterns.add(|op: memref::LoadOp, rewriter| skip_view(op.into(), 0, None, rewriter));
        patterns.add(|op: memref::StoreOp, rewriter| skip_view(op.into(), 1, None, rewriter));
        patterns.add(|op: memref::AtomicRmwOp, rewriter| skip_view(op.into(), 1, None, rewriter));
        patterns.add(|op: memref::GenericAtomicRmwOp, rewriter| skip_view(op.into(), 0, None, rewriter));
        patterns.add(|op: vector::LoadOp, rewriter| skip_view(op.into(), 0, Some(op.result(rewriter)), rewriter));
        patterns.add(|op: vector::StoreOp, rewriter| skip_view(op.into(), 1, Some(op.value(rewriter)), rewriter));
        patterns.add(memref::compose_subviews);
        apply_greedily(context, &patterns)
    }
}

/// How the indices of a view lead to those of its source.
enum Alias {
    /// With the dimension of the source that each one of the view is.
    Part(SubViewOp, Vec<usize>),
    Expansion(ExpandShapeOp, Vec<Range<usize>>),
    Collapse(CollapseShapeOp, Vec<Range<usize>>),
}

impl Alias {
    fn of(view: Op, ir: &Ir) -> Option<Self> {
        if let Some(part) = view.cast::<SubViewOp>(ir) {
            return Some(Self::Part(part, part.kept_dimensions(ir)?));
        }
        let expansion = view.cast::<ExpandShapeOp>(ir).map(|op| Self::Expansion(op, op.groups(ir)));
        expansion.or_else(|| view.cast::<CollapseShapeOp>(ir).map(|op| Self::Collapse(op, op.groups(ir))))
    }

    /// How many of the view's last dimensions are the source's last dimensions, with neighbours that stay neighbours.
    fn shared_dimensions(&self, ir: &Ir) -> usize {
        match self {
            Self::Part(op, kept) => {
                let [_, _, steps] = op.lists(ir);
                let pairs = kept.iter().rev().zip((0..steps.len()).rev());
                pairs.take_while(|&(&kept, dim)| kept == dim && steps[dim] == Mixed::Static(1)).count()
            }
            Self::Expansion(_, groups) | Self::Collapse(_, groups) => {
                groups.iter().rev().take_while(|group| group.len() == 1).count()
            }
        }
    }

    fn source_indices(self, rewriter: &mut Rewriter<'_>, indices: &[Mixed]) -> Vec<Mixed> {
        match self {
            Self::Part(op, kept) => {
                let [mut offsets, _, steps] = op.lists(rewriter);
                for (dim, &index) in kept.into_iter().zip(indices) {
                    let shift = index.times(rewriter, steps[dim]);
                    offsets[dim] = offsets[dim].plus(rewriter, shift);
                }
                offsets
            }
            Self::Expansion(op, groups) => {
                let sizes = op.sizes(rewriter);
                let join = |group: Range<usize>| {
                    group.fold(Mixed::Static(0), |outer, dim| {
                        outer.times(rewriter, sizes[dim]).plus(rewriter, indices[dim])
                    })
                };
                groups.into_iter().map(join).collect()
            }
            Self::Collapse(op, groups) => {
                let source = op.source(rewriter);
                let mut split = vec![Mixed::Static(0); ranked(source, rewriter).shape(rewriter).len()];
                for (group, &index) in groups.into_iter().zip(indices) {
                    split[group.start] = index;
                    // No size is 0, or the index would be out of bounds.
                    for dim in group.clone().skip(1).rev() {
                        let (rest, size) = (split[group.start], dimension(rewriter, source, dim));
                        if size != Mixed::Static(1) {
                            split[dim] = rest.combine(rewriter, size, i64::checked_rem, RemUIOp::build);
                            split[group.start] = rest.combine(rewriter, size, i64::checked_div, DivUIOp::build);
                        }
                    }
                }
                split
            }
        }
    }
}

/// Rewrites an op whose last operands, from `first` on, are a memref and its indices. `vector` is what it reads or
/// writes there, if that may be several elements.
fn skip_view(op: Op, first: usize, vector: Option<Value>, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let ir: &Ir = rewriter;
    let view = op.operand(ir, first).defining_op(ir).ok_or("the memref is an argument")?;
    let (alias, source) = (Alias::of(view, ir).ok_or("the memref is no such view")?, view.operand(ir, 0));
    memref::refuse_long_chain(view, ir)?;
    let rank = ranked(op.operand(ir, first), ir).shape(ir).len();
    NoMatch::unless(op.operands(ir).len() == first + 1 + rank, "it lacks an index for each dimension")?;
    if let Some(vector) = vector.map(|vector| vector.ty_as::<VectorType>(ir)) {
        let whole = ranked(source, ir);
        NoMatch::unless(vector::check_buffer(ir, whole, vector).is_ok(), "the source cannot hold such a vector")?;
        // One row lies contiguously in both memrefs, whatever dimensions it spans.
        let rank = vector.shape(ir).len();
        let is_one_piece = rank <= 1 || whole.element_type(ir) == vector.into();
        NoMatch::unless(is_one_piece || rank <= alias.shared_dimensions(ir), "the vector would lie otherwise")?;
    }
    let mut operands: Vec<_> = op.operands(ir).take(first).chain([source]).collect();
    let indices: Vec<_> = op.operands(ir).skip(first + 1).map(|index| Mixed::of(ir, index)).collect();
    operands.extend(alias.source_indices(rewriter, &indices).into_iter().map(|index| index.value(rewriter)));
    rewriter.set_operands(op, operands);
    Ok(())
}
