//! The `tensor` dialect: arrays as values.
//!
//! An op that updates a tensor gives a new one, and the old one stays as it was. It is undefined behaviour to name an
//! element or a slice that is out of bounds, so such an op is never run speculatively.

mod building;
mod cast;
mod element;
mod gather;
mod generate;
mod reshape;
mod sizes;
mod slice;

use stratir::builtin::RankedTensorType;
use stratir::prelude::*;
use stratir_dialect_std::arith::Arith;
use stratir_dialect_std::complex::Complex;
use stratir_dialect_std::memref::MemRef;

pub use self::building::*;
pub use self::cast::{BitcastOp, BitcastOpBuilder, CastOp, CastOpBuilder, cast_to};
pub use self::element::*;
pub use self::gather::*;
pub use self::generate::*;
pub use self::reshape::*;
pub use self::sizes::*;
pub use self::slice::*;

/// The dialect, to pass to [`Context::register`]. It brings `arith`, `complex` and `memref` with it.
#[derive(Debug)]
pub struct Tensor;

impl Dialect for Tensor {
    const NAME: &str = "tensor";
    const POSITIONAL_PROPERTIES: bool = true;
    // Files from before the dialect was whole may hold any name of it as unregistered.
    const IS_PARTIAL: bool = true;

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<MemRef>().register::<Complex>();
        register!(registry, [EmptyOp, FromElementsOp, SplatOp, ConcatOp, GenerateOp, PadOp, YieldOp]);
        register!(registry, [CastOp, BitcastOp, DimOp, RankOp, ExtractOp, InsertOp, GatherOp, ScatterOp]);
        register!(registry, [ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp]);
        register!(registry, [ReshapeOp, ExpandShapeOp, CollapseShapeOp]);
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        Arith::materialize_constant(context, value, ty).or_else(|| Complex::materialize_constant(context, value, ty))
    }
}

/// Implements `Verify` by each op's `check`.
macro_rules! checked {
    ($($op:ident),*) => {$(
        impl Verify for $op {
            fn verify_op(self, ir: &Ir) -> Result<()> {
                self.check(ir).map_err(|problem| self.error(ir, problem))
            }
        }
    )*};
}

pub(crate) use checked;

/// The sizes of a value that is known to be ranked.
pub(crate) fn shape_of(value: Value, ir: &Ir) -> &[i64] {
    value.ty(ir).ranked_shape(ir).unwrap_or_default()
}

fn element_of(ty: Type, context: &Context) -> Option<Type> {
    ty.shaped_element(context).filter(|_| AnyTensor::accepts(ty, context))
}

/// A ranked tensor's type with other sizes.
fn with_shape(ty: Type, context: &Context, shape: &[i64]) -> Option<Type> {
    let ty = ty.cast::<RankedTensorType>(context)?;
    RankedTensorType::try_new(context, shape.to_vec(), ty.element_type(context), ty.encoding(context))
        .ok()
        .map(Into::into)
}

/// Replaces an op of one result by a new one, whose result is cast if its type differs.
fn replace_and_cast(rewriter: &mut Rewriter<'_>, op: impl Into<Op>, new: impl Into<Op>) {
    let (op, new): (Op, Op) = (op.into(), new.into());
    let attributes = op.discardable_attributes(rewriter).to_vec();
    rewriter.set_discardable_attributes(new, attributes);
    let value = cast_to(rewriter, new.result_at(rewriter, 0), op.result_at(rewriter, 0).ty(rewriter));
    rewriter.replace(op, [value]);
}
