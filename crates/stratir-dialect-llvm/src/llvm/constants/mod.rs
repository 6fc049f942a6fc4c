//! The ops that give constants, and the attributes that they hold.

mod attributes;
mod check;
mod evaluation;
mod expand;
mod kind;
mod ops;

use stratir::{Registry, register};

pub use self::attributes::{AggregateAttr, BytesAttr, SplatAttr, SymbolAddrAttr};
pub(super) use self::check::{check_bytes, check_extensions, check_symbol_addresses};
pub use self::evaluation::{ConstantStore, evaluate_op, scalar_op};
pub use self::expand::ExpandConstants;
pub use self::kind::ConstantKind;
pub(super) use self::kind::bytes_type;
pub use self::ops::*;

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [ConstantOp, UndefOp, PoisonOp, ZeroOp, NoneTokenOp]);
    register!(registry, [AggregateAttr, SplatAttr, SymbolAddrAttr]);
}
