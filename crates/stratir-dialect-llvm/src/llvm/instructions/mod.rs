//! LLVM's instructions, apart from those that call or return.

mod aggregate;
mod arithmetic;
mod atomic;
mod branch;
mod cast;
mod compare;
mod constants;
mod gep;
mod known_bits;
mod memory;
mod peephole;
mod properties;
mod switch;
mod vector;

use stratir::{Registry, register};

pub use self::aggregate::*;
pub use self::arithmetic::*;
pub use self::atomic::*;
pub use self::branch::*;
pub use self::cast::*;
pub use self::compare::*;
pub(crate) use self::constants::int_constant;
pub use self::gep::*;
pub use self::memory::*;
pub use self::switch::*;
pub use self::vector::*;

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(
        registry,
        [AddOp, SubOp, MulOp, UDivOp, SDivOp, URemOp, SRemOp, AndOp, OrOp, XorOp, ShlOp, LShrOp, AShrOp]
    );
    register!(registry, [FAddOp, FSubOp, FMulOp, FDivOp, FRemOp, FNegOp, ICmpOp, FCmpOp, SelectOp, FreezeOp]);
    register!(registry, [BitcastOp, AddrSpaceCastOp, IntToPtrOp, PtrToIntOp, SExtOp, ZExtOp, TruncOp]);
    register!(registry, [SiToFpOp, UiToFpOp, FpToSiOp, FpToUiOp, FpExtOp, FpTruncOp]);
    register!(registry, [AllocaOp, LoadOp, StoreOp, VaArgOp, GepOp, AtomicRmwOp, CmpXchgOp, FenceOp]);
    register!(registry, [ExtractValueOp, InsertValueOp, ExtractElementOp, InsertElementOp, ShuffleVectorOp]);
    register!(registry, [BrOp, CondBrOp, SwitchOp, IndirectBrOp, UnreachableOp]);
}
