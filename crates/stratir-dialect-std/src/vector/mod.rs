//! The `vector` dialect: computing with vectors of any rank, and moving them to and from memrefs and tensors.
//!
//! Each element of a vector is poison or not on its own. Elements are counted in row-major order.

mod access;
mod arithmetic;
mod building;
mod casts;
mod contraction;
mod lanes;
mod mask_patterns;
mod masked_access;
mod masking;
mod masks;
mod motion;
mod outer_product;
mod patterns;
mod positions;
mod printing;
mod ranges;
mod reductions;
mod reordering;
mod scalable;
mod slices;
mod transfer;
mod transfer_folds;
mod transfer_syntax;

use stratir::builtin::{IntegerType, VectorType};
use stratir::prelude::*;
use stratir::type_constraint;

pub use self::access::*;
pub use self::arithmetic::*;
pub use self::building::*;
pub use self::casts::*;
pub use self::contraction::*;
pub use self::masked_access::*;
pub use self::masking::*;
pub use self::masks::*;
#[cfg(feature = "convert")]
pub(crate) use self::motion::{Motion, coordinates};
pub use self::outer_product::*;
#[cfg(feature = "convert")]
pub(crate) use self::patterns::extract;
#[cfg(feature = "convert")]
pub(crate) use self::positions::part_type;
pub use self::positions::*;
pub use self::printing::*;
pub use self::reductions::*;
pub use self::reordering::*;
pub use self::scalable::*;
pub use self::slices::*;
pub use self::transfer::*;
use crate::arith::Arith;
use crate::memref::{Checked, MemRef, require, shown};

/// The position, or the entry of a shuffle's mask, that gives poison.
pub const POISON_INDEX: i64 = -1;

/// The dialect, to pass to [`Context::register`]. It brings `memref`, `arith` and `ub` with it.
#[derive(Debug)]
pub struct Vector;

impl Dialect for Vector {
    const NAME: &str = "vector";
    const POSITIONAL_PROPERTIES: bool = true;
    // Files from before the dialect was whole may hold any name of it as unregistered.
    const IS_PARTIAL: bool = true;

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<MemRef>();
        register!(registry, [FromElementsOp, ToElementsOp, BroadcastOp, ShuffleOp, StepOp, ExtractOp, InsertOp]);
        register!(registry, [LoadOp, StoreOp, FmaOp, ReductionOp, CombiningKindAttr, BitCastOp, ShapeCastOp]);
        register!(registry, [TransposeOp, InterleaveOp, DeinterleaveOp, ExtractStridedSliceOp, InsertStridedSliceOp]);
        register!(registry, [ContractOp, IteratorTypeAttr, OuterProductOp, MultiReductionOp, ScanOp]);
        register!(registry, [CreateMaskOp, ConstantMaskOp, MaskOp, YieldOp, TransferReadOp, TransferWriteOp]);
        register!(registry, [MaskedLoadOp, MaskedStoreOp, ExpandLoadOp, CompressStoreOp, GatherOp, ScatterOp]);
        register!(registry, [TypeCastOp, PrintOp, PunctuationAttr, VScaleOp, ScalableInsertOp, ScalableExtractOp]);
        ranges::attach(registry.context());
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        Arith::materialize_constant(context, value, ty)
    }
}

type_constraint! {
    /// A vector whose sizes are all known.
    pub FixedVector = "a vector that is not scalable", |ty, context| {
        ty.cast::<VectorType>(context).is_some_and(|vector| !vector.is_scalable(context))
    };
    /// A vector with at least one dimension.
    pub VectorWithDimensions = "a vector with at least one dimension", |ty, context| {
        ty.cast::<VectorType>(context).is_some_and(|vector| !vector.shape(context).is_empty())
    };
    /// What says which lanes take part.
    pub Mask = "a vector of `i1` with at least one dimension", |ty, context| {
        VectorWithDimensions::accepts(ty, context) && VectorOf::<I1>::accepts(ty, context)
    };
}

/// The size of a dimension, and whether it is scalable.
type Dimension = (i64, bool);

fn dimensions(vector: VectorType, context: &Context) -> Vec<Dimension> {
    vector.shape(context).iter().copied().zip(vector.scalable(context).iter().copied()).collect()
}

fn vector_of(context: &Context, dimensions: &[Dimension], element: Type) -> VectorType {
    let sizes = dimensions.iter().map(|&(size, _)| size);
    VectorType::new(context, sizes, dimensions.iter().map(|&(_, is_scalable)| is_scalable), element)
}

fn mask_type(context: &Context, dimensions: &[Dimension]) -> VectorType {
    vector_of(context, dimensions, IntegerType::signless(context, 1).into())
}

/// The type of a mask with a lane for each element of `vector`.
fn mask_for(vector: Value, ir: &Ir) -> VectorType {
    mask_type(ir, &dimensions(vector_type(vector, ir), ir))
}

/// `what` reads as in "needs a mask of its vector's shape".
fn check_same_shape(ir: &Ir, what: &str, wanted: Value, given: Value) -> Checked {
    let (wanted, given) = (vector_type(wanted, ir), vector_type(given, ir));
    let is_same = wanted.shape(ir) == given.shape(ir);
    require!(is_same, "needs {what}: that of {}, not of {}", shown(ir, wanted), shown(ir, given))
}

/// The type of a value that is known to be a vector.
pub(crate) fn vector_type(value: Value, ir: &Ir) -> VectorType {
    value.ty_as::<VectorType>(ir)
}

fn check_same_element(op: impl Into<Op>, ir: &Ir, first: Value, second: Value) -> Result<()> {
    let (first, second) = (first.ty(ir).element_or_self(ir), second.ty(ir).element_or_self(ir));
    if first == second {
        return Ok(());
    }
    let (first, second) = (first.display(ir), second.display(ir));
    Err(op.into().error(ir, format_args!("needs one element type, but has {first} and {second}")))
}

/// In a graph region or an unreachable block an op may use its own result, and then nothing can replace it.
pub(crate) fn refuse_cycle(ir: &Ir, op: impl Into<Op>) -> Rewrite {
    let op = op.into();
    let uses_own = op.walk(ir).any(|user| user.operands(ir).any(|operand| operand.defining_op(ir) == Some(op)));
    NoMatch::unless(!uses_own, "it depends on itself")
}

/// Implements [`Verify`] for ops with a method `check`.
macro_rules! verify_by_check {
    ($($op:ident),*) => {$(
        impl Verify for $op {
            fn verify_op(self, ir: &Ir) -> Result<()> {
                self.check(ir).map_err(|problem| self.error(ir, problem))
            }
        }
    )*};
}

use verify_by_check;
