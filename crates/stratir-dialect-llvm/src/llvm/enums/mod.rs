//! The dialect's enumerations and sets of flags.

mod debug_info;
mod instructions;
mod symbols;

use stratir::{Registry, register};

pub use self::debug_info::*;
pub use self::instructions::*;
pub use self::symbols::*;

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [OverflowFlagsAttr, FastMathFlagsAttr, TailCallKindAttr]);
    register!(registry, [LinkageAttr, CallingConventionAttr, FramePointerKindAttr, UwTableKindAttr]);
}
