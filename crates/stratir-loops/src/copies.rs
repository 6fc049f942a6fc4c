//! Turns a `memref.copy` of rows with gaps between them into a nest, which can then be vectorised.

use stratir::builtin::{DYNAMIC, MemRefType};
use stratir::prelude::*;
use stratir_dialect_std::memref::{CopyOp, DimOp, LoadOp, StoreOp, Strides};
use stratir_dialect_std::scf::ForOp;

use crate::analysis::has_unit_stride;
use crate::driver::HIGHEST_RANK;
use crate::emit::Emit;

/// Whether the elements are known to lie in order and without gaps.
fn is_dense(ir: &Ir, ty: MemRefType) -> bool {
    let Some(layout) = Strides::of(ir, ty).filter(|_| ty.layout(ir).is_some()) else { return ty.layout(ir).is_none() };
    let mut expected = Some(1i64);
    ty.shape(ir).iter().zip(layout.strides()).rev().all(|(&size, &stride)| {
        let is_in_order = size == 1 || expected == Some(stride);
        expected = expected.filter(|_| size != DYNAMIC).and_then(|elements| elements.checked_mul(size));
        is_in_order
    })
}

/// Whether a nest would be faster. A copy without gaps is one call of the C library.
pub(crate) fn is_worth_expanding(ir: &Ir, op: CopyOp) -> bool {
    let [source, target] = [op.source(ir), op.target(ir)];
    let ranked = |memref: Value| memref.ty(ir).cast::<MemRefType>(ir).filter(|_| has_unit_stride(ir, memref));
    ranked(source).zip(ranked(target)).is_some_and(|(source, target)| {
        source.shape(ir).len() <= HIGHEST_RANK && !(is_dense(ir, source) && is_dense(ir, target))
    })
}

/// Gives the outermost loop.
pub(crate) fn expand(rewriter: &mut Rewriter<'_>, op: CopyOp) -> ForOp {
    let source = op.source(rewriter);
    let shape = source.ty_as::<MemRefType>(rewriter).shape(rewriter).to_vec();
    let (zero, one) = (rewriter.before(op).index(0), rewriter.index(1));
    let mut ranges = Vec::new();
    for (dimension, size) in (0..).zip(shape) {
        let known = rewriter.index(if size == DYNAMIC { dimension } else { size });
        ranges.push([zero, if size == DYNAMIC { rewriter.value(DimOp::build(source, known)) } else { known }, one]);
    }
    let outermost = emit_loops(rewriter, op, &ranges, &mut Vec::new());
    rewriter.erase(op);
    outermost.expect("a memref with a unit stride has a dimension")
}

fn emit_loops(
    rewriter: &mut Rewriter<'_>,
    op: CopyOp,
    ranges: &[[Value; 3]],
    indices: &mut Vec<Value>,
) -> Option<ForOp> {
    let Some((&range, inner)) = ranges.split_first() else {
        let element = rewriter.value(LoadOp::build(op.source(rewriter), indices.clone()));
        rewriter.create(StoreOp::build(element, op.target(rewriter), indices.clone()));
        return None;
    };
    Some(ForOp::create(rewriter, range, &[], |rewriter, counter, _| {
        indices.push(counter);
        emit_loops(rewriter, op, inner, indices);
        []
    }))
}
