//! The part of the `vector` dialect that short vectors need.
//!
//! Each element of a vector is poison or not on its own. Elements are counted in row-major order.

mod access;
mod arithmetic;
mod building;
mod casts;
mod lanes;
mod patterns;
mod positions;
mod ranges;

use stratir::builtin::VectorType;
use stratir::prelude::*;
use stratir::type_constraint;

pub use self::access::*;
pub use self::arithmetic::*;
pub use self::building::*;
pub use self::casts::*;
pub use self::positions::*;
use crate::arith::Arith;
use crate::memref::MemRef;

/// The position, or the entry of a shuffle's mask, that gives poison.
pub const POISON_INDEX: i64 = -1;

/// The dialect, to pass to [`Context::register`]. It brings `memref`, `arith` and `ub` with it.
#[derive(Debug)]
pub struct Vector;

impl Dialect for Vector {
    const NAME: &str = "vector";
    const POSITIONAL_PROPERTIES: bool = true;
    const IS_PARTIAL: bool = true;

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<MemRef>();
        register!(registry, [FromElementsOp, ToElementsOp, BroadcastOp, ShuffleOp, StepOp, ExtractOp, InsertOp]);
        register!(registry, [LoadOp, StoreOp, FmaOp, ReductionOp, CombiningKindAttr, BitCastOp, ShapeCastOp]);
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
}

/// The type of a value that is known to be a vector.
fn vector_type(value: Value, ir: &Ir) -> VectorType {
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
