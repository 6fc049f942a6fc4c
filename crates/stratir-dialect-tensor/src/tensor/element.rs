//! Reading and replacing one element.

use std::ops::Range;

use stratir::builtin::{DenseElementsAttr, RankedTensorType};
use stratir::prelude::*;
use stratir_dialect_std::support::{Checked, check_count, constant_index, result_names};

use super::cast::skip_cast;
use super::generate::extract_from_generator;
use super::{FromElementsOp, SplatOp, checked, element_of, shape_of};
use crate::interfaces::DestinationStyle;

checked!(ExtractOp, InsertOp);
result_names!(ExtractOp: "extracted", InsertOp: "inserted");

fn check_indices(ir: &Ir, tensor: Value, indices: Values<'_>) -> Checked {
    check_count("one index for each dimension", shape_of(tensor, ir).len(), indices.len())
}

/// The number of the element, counted row after row, if it is known and in bounds.
fn position(ir: &FoldContext<'_>, tensor: Value, indices: Values<'_>) -> Option<u64> {
    shape_of(tensor, ir).iter().zip(indices).try_fold(0u64, |outer, (&size, index)| {
        let index = constant_index(ir, index).filter(|index| (0..size).contains(index))?;
        outer.checked_mul(size as u64)?.checked_add(index as u64)
    })
}

/// Reads one element.
#[op(
    "tensor.extract",
    traits(NoMemoryEffect, ContextFree),
    implements(Verify, Fold, Speculation, ValueNames),
    patterns(extract_from_generator),
    format = "$tensor `[` $indices `]` attr-dict `:` type($tensor)"
)]
pub struct ExtractOp {
    /// The tensor.
    tensor: Operand<RankedTensorType>,
    /// Where the element is.
    indices: Vec<Operand<Index>>,
    /// The element.
    #[type_from(tensor, element_of)]
    result: OpResult,
}

impl ExtractOp {
    fn check(self, ir: &Ir) -> Checked {
        check_indices(ir, self.tensor(ir), self.indices(ir))
    }

    fn known_element(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (tensor, position) = (self.tensor(ir), || position(ir, self.tensor(ir), self.indices(ir)));
        if let Some(splat) = tensor.defined_by::<SplatOp>(ir) {
            Folded::to(splat.input(ir))
        } else if let Some(insert) = tensor.defined_by::<InsertOp>(ir) {
            insert.indices(ir).eq(self.indices(ir)).then(|| Folded::to(insert.scalar(ir)))?
        } else if let Some(listed) = tensor.defined_by::<FromElementsOp>(ir) {
            Folded::to(listed.elements(ir).get(position()? as usize)?)
        } else {
            let elements = ir.constant(tensor)?.cast::<DenseElementsAttr>(ir)?;
            // `arith.constant` cannot make a signed or an unsigned scalar.
            let element = elements.element_type(ir);
            (!AnyInteger::accepts(element, ir) || SignlessInteger::accepts(element, ir)).then_some(())?;
            Folded::to(elements.element(ir, if elements.is_splat(ir) { 0 } else { position()? })?)
        }
    }
}

impl Speculation for ExtractOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        position(&FoldContext::new(ir), self.tensor(ir), self.indices(ir)).is_some()
    }
}

impl Fold for ExtractOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        self.known_element(ir).or_else(|| skip_cast(self, ir, 0))
    }
}

/// Gives a tensor with one element replaced.
#[op(
    "tensor.insert",
    traits(NoMemoryEffect, ContextFree),
    implements(Verify, Fold, DestinationStyle, ValueNames),
    format = "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)"
)]
pub struct InsertOp {
    /// The new element.
    #[type_from(dest, element_of)]
    scalar: Operand,
    /// The tensor as it was.
    dest: Operand<RankedTensorType>,
    /// Where the element goes.
    indices: Vec<Operand<Index>>,
    /// The tensor with that element.
    #[same_type(dest)]
    result: OpResult<RankedTensorType>,
}

impl InsertOp {
    fn check(self, ir: &Ir) -> Checked {
        check_indices(ir, self.dest(ir), self.indices(ir))
    }
}

impl DestinationStyle for InsertOp {
    fn destinations(self, _: &Ir) -> Range<usize> {
        1..2
    }
}

impl Fold for InsertOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (scalar, dest) = (self.scalar(ir), self.dest(ir));
        let read = scalar.defined_by::<ExtractOp>(ir);
        let is_put_back = read.is_some_and(|read| read.tensor(ir) == dest && read.indices(ir).eq(self.indices(ir)));
        let splat = ir.constant(dest).and_then(|all| all.cast::<DenseElementsAttr>(ir)).filter(|all| all.is_splat(ir));
        let is_there =
            splat.and_then(|splat| splat.element(ir, 0)).is_some_and(|each| ir.constant(scalar) == Some(each));
        (is_put_back || is_there).then(|| Folded::to(dest))?
    }
}
