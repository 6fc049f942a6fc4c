//! Asking for a tensor's rank and sizes.

use stratir::builtin::DYNAMIC;
use stratir::prelude::*;
use stratir_dialect_std::memref::{self, Mixed};
use stratir_dialect_std::support::{Checked, constant_index, index_attribute, require, result_names, shown};

use super::cast::{skip_cast, uncast};
use super::{checked, shape_of};
use crate::interfaces::{AnyDestinationStyle, AnyResultShapes};

/// How many updates of one tensor a size is followed through. With no bound, a long chain would take quadratic time.
const MAX_UPDATES: usize = 64;

checked!(DimOp);
result_names!(DimOp: "dim", RankOp: "rank");

/// The size of one dimension of a tensor or a memref. An op is created only if its type leaves that open.
pub fn size(rewriter: &mut Rewriter<'_>, shaped: Value, dimension: usize) -> Mixed {
    if let Some(&known) = shape_of(shaped, rewriter).get(dimension).filter(|&&known| known != DYNAMIC) {
        return Mixed::Static(known);
    }
    let index = Mixed::Static(dimension as i64).value(rewriter);
    let size = if AnyMemRef::accepts(shaped.ty(rewriter), rewriter) {
        rewriter.create_or_fold(memref::DimOp::build(shaped, index))
    } else {
        rewriter.create_or_fold(DimOp::build(shaped, index))
    };
    Mixed::Dynamic(size[0])
}

/// The [`size`] of each dimension of a ranked tensor or memref.
pub fn sizes(rewriter: &mut Rewriter<'_>, shaped: Value) -> Vec<Mixed> {
    (0..shape_of(shaped, rewriter).len()).map(|dimension| size(rewriter, shaped, dimension)).collect()
}

/// The size of one dimension. It is undefined behaviour if there is no such dimension.
#[op(
    "tensor.dim",
    traits(NoMemoryEffect, ContextFree),
    implements(Verify, Fold, Speculation, ValueNames),
    patterns(ask_what_made_it),
    format = "attr-dict $source `,` $index `:` type($source)"
)]
pub struct DimOp {
    /// The tensor.
    source: Operand<AnyTensor>,
    /// Which dimension, counted from 0.
    index: Operand<Index>,
    /// Its size.
    result: OpResult<Index>,
}

impl DimOp {
    fn check(self, ir: &Ir) -> Checked {
        let ty = self.source(ir).ty(ir);
        require!(ty.ranked_shape(ir) != Some(&[]), "needs a tensor whose rank is not 0, not {}", shown(ir, ty))
    }

    /// The dimension, if it is known to exist.
    fn dimension(self, ir: &FoldContext<'_>) -> Option<usize> {
        let dimension = constant_index(ir, self.index(ir))?.try_into().ok()?;
        (dimension < shape_of(self.source(ir), ir).len()).then_some(dimension)
    }
}

impl Speculation for DimOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        self.dimension(&FoldContext::new(ir)).is_some()
    }
}

impl Fold for DimOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let source = self.source(ir);
        match self.dimension(ir).map(|dimension| shape_of(source, ir)[dimension]) {
            Some(size) if size != DYNAMIC => Folded::to(index_attribute(ir, size)),
            _ => uncast(source, ir).filter(|&inner| !shape_of(inner, ir).is_empty()).and(skip_cast(self, ir, 0)),
        }
    }
}

/// The tensor that `value` is an update of.
pub(crate) fn destination_of(value: Value, ir: &Ir) -> Option<Value> {
    let update = value.defining_op(ir)?.interface::<AnyDestinationStyle>(ir)?;
    update.operands(ir).slice(update.destinations(ir)).get(value.index(ir))
}

fn ask_what_made_it(op: DimOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (source, ir): (_, &Ir) = (op.source(rewriter), rewriter);
    let chain: Vec<_> =
        std::iter::successors(Some(source), |&each| destination_of(each, ir)).take(MAX_UPDATES).collect();
    NoMatch::unless(chain.len() < MAX_UPDATES, "the tensor has been updated too often")?;
    if let [_, .., origin] = chain[..] {
        op.set_source(rewriter, origin);
        return Ok(());
    }
    let dimension = op.dimension(&FoldContext::new(ir)).ok_or("the dimension is not known")?;
    let maker = source.defining_op(ir).and_then(|maker| maker.interface::<AnyResultShapes>(ir));
    let result = source.index(ir);
    let size = maker.and_then(|maker| maker.result_size(rewriter, result, dimension)).ok_or("nothing says its size")?;
    let size = size.value(rewriter);
    rewriter.replace(op, [size]);
    Ok(())
}

/// The number of dimensions.
#[op("tensor.rank", traits(Pure), implements(Fold, ValueNames), format = "$tensor attr-dict `:` type($tensor)")]
pub struct RankOp {
    /// The tensor.
    tensor: Operand<AnyTensor>,
    /// Its rank.
    result: OpResult<Index>,
}

impl Fold for RankOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        match self.tensor(ir).ty(ir).ranked_shape(ir) {
            Some(shape) => Folded::to(index_attribute(ir, shape.len().try_into().ok()?)),
            None => skip_cast(self, ir, 0),
        }
    }
}
