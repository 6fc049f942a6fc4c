//! The same elements under another type, or with a promise about them.

use stratir::builtin::{MemRefType, UnrankedMemRefType, have_compatible_shapes};
use stratir::prelude::*;

use super::checks::{Checked, check_same_element, check_same_space, check_type, require, shown};
use super::strides::may_equal;
use super::{Strides, result_names, views};

/// Changes what the type says of the rank, sizes, offset and strides. What it says must be true at run time.
#[op(
    "memref.cast",
    traits(Pure),
    implements(Verify, Fold, ValueNames, View),
    format = "$source attr-dict `:` type($source) `to` type($result)"
)]
pub struct CastOp {
    /// The memref.
    source: Operand<AnyMemRef>,
    /// The same memref.
    result: OpResult<AnyMemRef>,
}

/// Checks that `memref.cast` can go from one type to the other.
pub fn check_cast(from: Type, to: Type, context: &Context) -> Checked {
    check_same_element(from, to, context)?;
    check_same_space(from, to, context)?;
    let change = || format!("as from {} to {}", shown(context, from), shown(context, to));
    require!(have_compatible_shapes(from, to, context), "cannot change the rank or a known size, {}", change())?;
    match (from.cast::<MemRefType>(context), to.cast::<MemRefType>(context)) {
        (None, None) => Err("needs a rank on at least one side".into()),
        (Some(from), Some(to)) if from.layout(context) != to.layout(context) => {
            let agree = |(a, b): (Strides, Strides)| {
                may_equal(a.offset, b.offset) && a.strides.iter().zip(&b.strides).all(|(&a, &b)| may_equal(a, b))
            };
            let layouts = Strides::of(context, from).zip(Strides::of(context, to));
            require!(layouts.is_some_and(agree), "cannot change a known offset or stride, {}", change())
        }
        _ => Ok(()),
    }
}

/// Refuses unless a memref of type `from` can be cast to the type of the result of `op`.
pub(super) fn may_stand_for(from: impl Into<Type>, op: impl Into<Op>, ir: &Ir) -> Rewrite {
    let to = op.into().result_at(ir, 0).ty(ir);
    NoMatch::unless(check_cast(from.into(), to, ir).is_ok(), "no cast gives the type of its result")
}

impl Verify for CastOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_cast(self.source(ir).ty(ir), self.result(ir).ty(ir), ir).map_err(|problem| self.error(ir, problem))
    }
}

/// The same memory as seen from another memory space. The target says which pairs of spaces allow that.
#[op(
    "memref.memory_space_cast",
    traits(Pure),
    implements(Verify, Fold, ValueNames, View),
    format = "$source attr-dict `:` type($source) `to` type($result)"
)]
pub struct MemorySpaceCastOp {
    /// The memref.
    source: Operand<AnyMemRef>,
    /// The same memref.
    result: OpResult<AnyMemRef>,
}

fn check_space_cast(from: Type, to: Type, context: &Context) -> Checked {
    let (element, space) = (from.element_or_self(context), super::space_of(to, context));
    let wanted = match from.cast::<MemRefType>(context) {
        Some(from) => MemRefType::try_new(context, from.shape(context), element, from.layout(context), space)?.into(),
        None => Type::from(UnrankedMemRefType::try_new(context, element, space)?),
    };
    check_type(context, "a result that differs from its source only in the memory space", wanted, to)
}

impl Verify for MemorySpaceCastOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_space_cast(self.source(ir).ty(ir), self.result(ir).ty(ir), ir).map_err(|problem| self.error(ir, problem))
    }
}

/// A cast to the same type is none, and two casts are one if `$check` allows that one.
macro_rules! folds_as_cast {
    ($op:ident, $check:ident) => {
        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
                if source.ty(ir) == ty {
                    return Folded::to(source);
                }
                let origin = source.defined_by::<Self>(ir)?.source(ir);
                if origin.ty(ir) == ty {
                    return Folded::to(origin);
                }
                (origin != source && $check(origin.ty(ir), ty, ir).is_ok()).then_some(())?;
                Folded::in_place(move |rewriter| self.set_source(rewriter, origin))
            }
        }
    };
}

folds_as_cast!(CastOp, check_cast);
folds_as_cast!(MemorySpaceCastOp, check_space_cast);

/// Gives a memref back, with the promise that its first element has an alignment.
#[op(
    "memref.assume_alignment",
    traits(Pure, SameOperandsAndResultType),
    implements(Verify, Fold, ValueNames, View),
    format = "$memref `,` $alignment attr-dict `:` type($memref)"
)]
pub struct AssumeAlignmentOp {
    /// The memref.
    memref: Operand<MemRefType>,
    /// The alignment in bytes.
    alignment: Property<i32>,
    /// The same memref.
    result: OpResult<MemRefType>,
}

impl Verify for AssumeAlignmentOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        super::check_alignment(Some(self.alignment(ir))).map_err(|problem| self.error(ir, problem))
    }
}

impl Fold for AssumeAlignmentOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let memref = self.memref(ir);
        let is_implied = memref.defined_by::<Self>(ir)?.alignment(ir) >= self.alignment(ir);
        (is_implied && memref.ty(ir) == self.result(ir).ty(ir)).then(|| Folded::to(memref))?
    }
}

result_names!(CastOp: "cast", MemorySpaceCastOp: "memspacecast", AssumeAlignmentOp: "assume_align");
views!(CastOp, MemorySpaceCastOp, AssumeAlignmentOp);

/// Gives memrefs back, with the promise that no two of them overlap.
#[op(
    "memref.distinct_objects",
    traits(Pure, AtLeastNOperands<1>),
    implements(InferResultTypes, View),
    format = "$memrefs attr-dict `:` type($memrefs)"
)]
pub struct DistinctObjectsOp {
    /// The memrefs.
    memrefs: Vec<Operand<MemRefType>>,
    /// The same memrefs.
    outputs: Vec<OpResult<MemRefType>>,
}

impl InferResultTypes for DistinctObjectsOp {
    fn infer_result_types(_: &Context, input: &InferenceInput<'_>) -> Result<Vec<Type>, String> {
        Ok(input.operand_types().to_vec())
    }
}

impl View for DistinctObjectsOp {
    fn view_source(self, ir: &Ir, result: Value) -> Option<Value> {
        self.memrefs(ir).get(result.index(ir))
    }
}
