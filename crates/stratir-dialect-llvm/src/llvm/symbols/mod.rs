//! Functions, globals and the other ops of a module, and the ops that refer to them.

mod addresses;
mod aliases;
mod calls;
mod exceptions;
mod function;
mod global;
mod header;
mod inline_asm;
mod linking;
mod module;

use stratir::{Registry, register};

pub use self::addresses::*;
pub use self::aliases::*;
pub use self::calls::*;
pub use self::exceptions::*;
pub use self::function::*;
pub use self::global::*;
pub use self::header::is_in_module;
pub use self::inline_asm::*;
pub use self::linking::Replacement;
pub use self::module::*;

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [FuncOp, ReturnOp, CallOp, CallIntrinsicOp, InlineAsmOp, InvokeOp, LandingpadOp, ResumeOp]);
    register!(registry, [GlobalOp, AliasOp, IFuncOp, GlobalCtorsOp, GlobalDtorsOp, ComdatOp, ComdatSelectorOp]);
    register!(registry, [AddressOfOp, DsoLocalEquivalentOp, BlockAddressOp, BlockTagOp]);
    register!(registry, [LinkerOptionsOp, ModuleFlagsOp]);
    linking::attach(registry.context());
}
