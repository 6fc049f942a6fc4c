//! The dialect's types. Integers, floats and vectors are the builtin ones.

mod compatible;
mod constraints;
mod definitions;
mod layout;
mod nested;
mod structure;

use stratir::{Registry, register};

pub use self::compatible::*;
pub use self::constraints::*;
pub use self::definitions::*;
pub(crate) use self::nested::{parse_nested_type, print_nested_type};
pub use self::structure::StructType;

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [PointerType, ArrayType, StructType, FunctionType, TargetExtensionType]);
    register!(registry, [VoidType, TokenType, LabelType, MetadataType, PpcFp128Type, X86AmxType]);
}
