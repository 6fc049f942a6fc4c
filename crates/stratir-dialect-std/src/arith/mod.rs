//! The `arith` dialect: constants, and arithmetic on integers and floats.
//!
//! Integers are signless, and each op says how it reads them. On vectors and tensors, ops apply to each element. A
//! poison operand makes the result poison, except the operand that a select does not choose. Folds take `index` to
//! have the width that the module's data layout gives it.

mod cast;
mod cast_folds;
mod compare;
mod constant;
mod division;
mod enums;
mod extended;
mod float;
mod index_width;
mod integer;
mod integer_folds;
mod integer_patterns;
mod matching;
pub(crate) mod passes;
mod ranges;
mod select;

use stratir::OpKind;
use stratir::builtin::IntegerType;
use stratir::prelude::*;

pub use self::cast::*;
pub use self::compare::*;
pub use self::constant::*;
pub use self::division::{IntegerCode, RoundedDivision};
pub use self::enums::*;
pub use self::extended::*;
pub use self::float::*;
pub use self::integer::*;
pub use self::passes::{IntRangeOptimizations, UnsignedWhenEquivalent};
pub use self::select::*;
use crate::ub::Ub;

/// The dialect, to pass to [`Context::register`]. It brings `ub` with it.
#[derive(Debug)]
pub struct Arith;

impl Dialect for Arith {
    const NAME: &str = "arith";
    const POSITIONAL_PROPERTIES: bool = true;

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<Ub>();
        register!(registry, [FastMathFlagsAttr, OverflowFlagsAttr, ConstantOp, CmpIOp, CmpFOp, SelectOp]);
        register!(registry, [AddIOp, SubIOp, MulIOp, AddUIExtendedOp, MulSIExtendedOp, MulUIExtendedOp]);
        register!(registry, [DivUIOp, DivSIOp, CeilDivUIOp, CeilDivSIOp, FloorDivSIOp, RemUIOp, RemSIOp]);
        register!(registry, [AndIOp, OrIOp, XOrIOp, ShLIOp, ShRUIOp, ShRSIOp, MaxSIOp, MaxUIOp, MinSIOp, MinUIOp]);
        register!(registry, [NegFOp, AddFOp, SubFOp, MulFOp, DivFOp, RemFOp]);
        register!(registry, [MaximumFOp, MinimumFOp, MaxNumFOp, MinNumFOp]);
        register!(registry, [ExtUIOp, ExtSIOp, TruncIOp, IndexCastOp, IndexCastUIOp, BitcastOp]);
        register!(registry, [ExtFOp, TruncFOp, ScalingExtFOp, ScalingTruncFOp, UIToFPOp, SIToFPOp, FPToUIOp, FPToSIOp]);
        ranges::attach(registry.context());
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        if value.ty(context) != Some(ty) || constant::check_value(value, context).is_err() {
            return Ub::materialize_constant(context, value, ty);
        }
        Some(OpState::new(context, OpKind::of::<ConstantOp>()).attribute(context, "value", value).result_types([ty]))
    }
}

/// A signless integer or an index, or a vector or tensor of them.
type IntegerLike = Like<Either<SignlessInteger, Index>>;

/// `i1`, in the shape of `ty`.
fn bool_like(ty: Type, context: &Context) -> Option<Type> {
    let bool = IntegerType::signless(context, 1);
    if ty.is_vector_or_tensor(context) { ty.with_element(context, bool) } else { Some(bool.into()) }
}
