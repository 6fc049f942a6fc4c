//! The `index` dialect: arithmetic on scalar indices, whose width the target decides.
//!
//! Constants have 64 bits, and a narrower target truncates them. An op folds only if the result is right for 32 bits,
//! for 64, and for the width that the module's data layout gives.

mod arithmetic;
mod cast;
mod compare;
mod constant;
mod ranges;

use stratir::OpKind;
use stratir::analysis::DataLayout;
use stratir::builtin::IntegerAttr;
use stratir::num::Int;
use stratir::prelude::*;

pub use self::arithmetic::*;
pub use self::cast::*;
pub use self::compare::*;
pub use self::constant::*;

/// The dialect, to pass to [`Context::register`].
#[derive(Debug)]
pub struct IndexDialect;

impl Dialect for IndexDialect {
    const NAME: &str = "index";
    const POSITIONAL_PROPERTIES: bool = true;

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [CmpPredicateAttr, ConstantOp, BoolConstantOp, SizeOfOp, CastSOp, CastUOp, CmpOp]);
        register!(registry, [AddOp, SubOp, MulOp, DivSOp, DivUOp, CeilDivSOp, CeilDivUOp, FloorDivSOp, RemSOp, RemUOp]);
        register!(registry, [MaxSOp, MaxUOp, MinSOp, MinUOp, ShlOp, ShrSOp, ShrUOp, AndOp, OrOp, XOrOp]);
        ranges::attach(registry.context());
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        value.cast::<IntegerAttr>(context).filter(|value| value.ty(context) == ty)?;
        let kind = match ty {
            _ if Index::accepts(ty, context) => OpKind::of::<ConstantOp>(),
            _ if I1::accepts(ty, context) => OpKind::of::<BoolConstantOp>(),
            _ => return None,
        };
        Some(OpState::new(context, kind).attribute(context, "value", value).result_types([ty]))
    }
}

/// The widths besides 64 for which a fold of `op` must be right.
fn narrow_widths(ir: &Ir, op: Op) -> [u32; 2] {
    [32, DataLayout::index_width_at(ir, op).min(u64::BITS)]
}

/// What a constant is on a target of 32 bits.
fn narrow(value: &Int) -> Int {
    value.trunc(32)
}
