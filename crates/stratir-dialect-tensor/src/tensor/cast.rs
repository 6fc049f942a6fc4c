//! The same elements under another type.

use stratir::builtin::{DYNAMIC, IndexType, RankedTensorType, have_compatible_shapes};
use stratir::prelude::*;
use stratir::type_constraint;
use stratir_dialect_std::support::{Checked, check_same_element, require, result_names, shown};

use super::checked;

checked!(CastOp, BitcastOp);
result_names!(CastOp: "cast");

/// Changes what the type says of the rank and the sizes. What it says must be true at run time.
#[op(
    "tensor.cast",
    traits(NoMemoryEffect, ContextFree),
    implements(Verify, Fold, Speculation, ValueNames),
    format = "$source attr-dict `:` type($source) `to` type($result)"
)]
pub struct CastOp {
    /// The tensor.
    source: Operand<AnyTensor>,
    /// The same tensor.
    result: OpResult<AnyTensor>,
}

fn check_shapes(from: Type, to: Type, context: &Context) -> Checked {
    require!(
        have_compatible_shapes(from, to, context),
        "cannot change the rank or a known size, as from {} to {}",
        shown(context, from),
        shown(context, to)
    )
}

impl CastOp {
    fn check(self, ir: &Ir) -> Checked {
        let (from, to) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
        check_same_element(from, to, ir).and(check_shapes(from, to, ir))
    }

    /// Whether its result's type says nothing that its source's does not.
    #[doc(alias = "canFoldIntoConsumerOp")]
    pub fn only_forgets(self, ir: &Ir) -> bool {
        says_as_much(self.source(ir).ty(ir), self.result(ir).ty(ir), ir)
    }
}

/// Whether the first of two compatible types says all that the second does.
fn says_as_much(first: Type, second: Type, context: &Context) -> bool {
    let Some(second) = second.cast::<RankedTensorType>(context) else { return true };
    first.cast::<RankedTensorType>(context).is_some_and(|first| {
        let mut sizes = first.shape(context).iter().zip(second.shape(context));
        first.encoding(context) == second.encoding(context) && sizes.all(|(&a, &b)| a == b || b == DYNAMIC)
    })
}

/// A tensor as one of this type, through a new cast if it needs one.
pub fn cast_to(rewriter: &mut Rewriter<'_>, tensor: Value, ty: Type) -> Value {
    if tensor.ty(rewriter) == ty { tensor } else { rewriter.create(CastOp::build(tensor, ty)).result(rewriter) }
}

/// The ranked tensor that `value` is a vaguer cast of.
pub(super) fn uncast(value: Value, ir: &Ir) -> Option<Value> {
    let source = value.defined_by::<CastOp>(ir).filter(|cast| cast.only_forgets(ir))?.source(ir);
    // A chain of casts folds first, so a cycle of them is not followed.
    (source.ty(ir).is::<RankedTensorType>(ir) && source.defined_by::<CastOp>(ir).is_none()).then_some(source)
}

/// Makes an operand skip a cast that only forgets.
pub(super) fn skip_cast(op: impl Into<Op>, ir: &Ir, operand: usize) -> Option<Folded> {
    let op = op.into();
    let source = uncast(op.operand(ir, operand), ir)?;
    Folded::in_place(move |rewriter| rewriter.set_operand(op, operand, source))
}

impl Speculation for CastOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        self.only_forgets(ir)
    }
}

impl Fold for CastOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        if source.ty(ir) == ty {
            return Folded::to(source);
        }
        let origin = source.defined_by::<Self>(ir)?.source(ir);
        let is_direct = origin.defined_by::<Self>(ir).is_none() && have_compatible_shapes(origin.ty(ir), ty, ir);
        is_direct.then(|| Folded::in_place(move |rewriter| self.set_source(rewriter, origin)))?
    }
}

type_constraint! {
    /// A tensor whose elements have a width in bits.
    pub TensorOfBits = "a tensor of integers or floats", |ty, context| {
        let element = ty.element_or_self(context);
        AnyTensor::accepts(ty, context) && element.scalar_width(context).is_some() && !element.is::<IndexType>(context)
    };
}

/// Takes the bits of each element as one of another type of the same width.
#[op(
    "tensor.bitcast",
    traits(Pure, ContextFree),
    implements(Verify, Fold),
    format = "$source attr-dict `:` type($source) `to` type($result)"
)]
pub struct BitcastOp {
    /// The tensor.
    source: Operand<TensorOfBits>,
    /// The same bits.
    result: OpResult<TensorOfBits>,
}

impl BitcastOp {
    fn check(self, ir: &Ir) -> Checked {
        let (from, to) = (self.source(ir).ty(ir), self.result(ir).ty(ir));
        let [old, new] = [from, to].map(|ty| ty.element_or_self(ir).scalar_width(ir).unwrap_or_default());
        require!(old == new, "needs the width of an element to stay: {old}, not {new}").and(check_shapes(from, to, ir))
    }
}

impl Fold for BitcastOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        if source.ty(ir) == ty {
            return Folded::to(source);
        }
        let origin = source.defined_by::<Self>(ir)?.source(ir);
        let is_direct = origin.defined_by::<Self>(ir).is_none() && have_compatible_shapes(origin.ty(ir), ty, ir);
        is_direct.then(|| Folded::in_place(move |rewriter| self.set_source(rewriter, origin)))?
    }
}
