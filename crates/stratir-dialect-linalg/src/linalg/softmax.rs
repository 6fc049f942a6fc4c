//! `linalg.softmax`

use std::ops::Range;

use stratir::builtin::RankedTensorType;
use stratir::prelude::*;
use stratir_dialect_std::support::{Checked, check_same_element, require};
use stratir_dialect_tensor::interfaces::DestinationStyle;

use super::checks::{check_compatible, check_destinations, checked};
use super::simplify::uncast_memref;
use super::structured::{TensorOrMemRef, is_memref, shape_of};

/// Along one dimension, `e` to the power of each element, divided by the sum of those powers.
#[op(
    "linalg.softmax",
    implements(DestinationStyle, Verify, MemoryEffects, Fold),
    format = "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)` \
              `outs` `(` $output `:` type($output) `)` (`->` type($result)^)?"
)]
pub struct SoftmaxOp {
    /// The floats.
    input: Operand<TensorOrMemRef>,
    /// The destination, of the same shape.
    output: Operand<TensorOrMemRef>,
    /// The dimension along which the results sum to 1.
    dimension: Property<i64>,
    /// The destination as updated, if it is a tensor.
    result: Vec<OpResult<RankedTensorType>>,
}

checked!(SoftmaxOp);

impl SoftmaxOp {
    fn check(self, ir: &Ir) -> Checked {
        let (input, output, dimension) = (self.input(ir), self.output(ir), self.dimension(ir));
        check_same_element(input.ty(ir), output.ty(ir), ir)?;
        check_compatible("a destination", shape_of(input, ir), shape_of(output, ir))?;
        let rank = shape_of(input, ir).len() as i64;
        require!((0..rank).contains(&dimension), "names dimension {dimension}, but has an input of rank {rank}")?;
        check_destinations(*self, ir)
    }
}

impl DestinationStyle for SoftmaxOp {
    fn destinations(self, _: &Ir) -> Range<usize> {
        1..2
    }
}

impl MemoryEffects for SoftmaxOp {
    fn list_effects(self, ir: &Ir, effects: &mut Effects) {
        for (kind, operand) in [(EffectKind::Read, self.input(ir)), (EffectKind::Write, self.output(ir))] {
            if is_memref(operand, ir) {
                effects.add(kind, operand);
            }
        }
    }
}

impl Fold for SoftmaxOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let old = [self.input(ir), self.output(ir)];
        let new = old.map(|operand| uncast_memref(operand, ir));
        let still_agree = check_compatible("", shape_of(new[0], ir), shape_of(new[1], ir)).is_ok();
        (new != old && still_agree).then(|| Folded::in_place(move |rewriter| rewriter.set_operands(self, new)))?
    }
}
