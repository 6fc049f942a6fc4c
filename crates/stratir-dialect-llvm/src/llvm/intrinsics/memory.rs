//! Copying and filling memory, and marking when it is live or constant.

use stratir::builtin::{DictionaryAttr, IntegerAttr};
use stratir::prelude::*;

use crate::llvm::{AccessGroupAttr, AliasScopeAttr, TbaaTagAttr};
use crate::llvm::{DefaultPointer, LlvmPointer, LlvmType, ScalarOrVector};

/// Defines ops that write at `dst` and may read at `src`, with the properties and effects that they share.
macro_rules! block_ops {
    ($($(#[$doc:meta])* $op:ident = $name:tt $(reads $src:ident)? { $($field:tt)* })*) => {$(
        $(#[$doc])*
        #[op($name, implements(MemoryEffects))]
        pub struct $op {
            /// The first byte that is written.
            dst: Operand<LlvmPointer>,
            $(
                /// The first byte that is read.
                $src: Operand<LlvmPointer>,
            )?
            $($field)*
            /// Whether the accesses must be neither removed nor reordered with other volatile ones.
            #[name = "isVolatile"]
            is_volatile: Property<bool>,
            /// The access groups that it is in.
            access_groups: Option<Property<ArrayOf<AccessGroupAttr>>>,
            /// The alias scopes that it is in.
            alias_scopes: Option<Property<ArrayOf<AliasScopeAttr>>>,
            /// The alias scopes that it does not overlap.
            noalias_scopes: Option<Property<ArrayOf<AliasScopeAttr>>>,
            /// The source-language types that it accesses.
            tbaa: Option<Property<ArrayOf<TbaaTagAttr>>>,
            /// What is known of each argument, such as its alignment.
            arg_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
            /// What is known of each result.
            res_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
        }

        impl MemoryEffects for $op {
            fn list_effects(self, ir: &Ir, effects: &mut Effects) {
                $(effects.add(EffectKind::Read, self.$src(ir));)?
                effects.add(EffectKind::Write, self.dst(ir));
                if self.is_volatile(ir) {
                    effects.add_barrier();
                }
            }
        }
    )*};
}

block_ops! {
    /// Copies `len` bytes. The behaviour is undefined if the two ranges overlap without being the same.
    MemcpyOp = "llvm.intr.memcpy" reads src { len: Operand<SignlessInteger>, }
    /// Copies `len` bytes between ranges that may overlap.
    MemmoveOp = "llvm.intr.memmove" reads src { len: Operand<SignlessInteger>, }
    /// A [`MemcpyOp`] of a constant length that never becomes a call.
    MemcpyInlineOp = "llvm.intr.memcpy.inline" reads src { len: Property<IntegerAttr>, }
    /// Sets `len` bytes to `val`.
    MemsetOp = "llvm.intr.memset" { val: Operand<I8>, len: Operand<SignlessInteger>, }
    /// A [`MemsetOp`] of a constant length that never becomes a call.
    MemsetInlineOp = "llvm.intr.memset.inline" { val: Operand<I8>, len: Property<IntegerAttr>, }
}

families! {
    fn register_families;

    (format = "$ptr attr-dict `:` type($ptr)") { ptr: Operand<LlvmPointer> } => {
        /// Makes a stack allocation live, with undefined contents.
        LifetimeStartOp = "llvm.intr.lifetime.start";
        /// Makes a stack allocation dead until its next [`LifetimeStartOp`].
        LifetimeEndOp = "llvm.intr.lifetime.end";
    }

    (traits(SameOperandsAndResultType), format = "$ptr attr-dict `:` type($ptr)") {
        ptr: Operand<LlvmPointer>,
        res: OpResult<LlvmPointer>,
    } => {
        /// The same address, in a new invariant group.
        LaunderInvariantGroupOp = "llvm.intr.launder.invariant.group";
        /// The same address, in no invariant group.
        StripInvariantGroupOp = "llvm.intr.strip.invariant.group";
    }
}

/// Says that `size` bytes at `ptr` do not change until the [`InvariantEndOp`] that takes the result.
#[op("llvm.intr.invariant.start", format = "$size `,` $ptr attr-dict `:` type($ptr)")]
pub struct InvariantStartOp {
    /// The number of bytes, or -1 for an object whose size varies.
    size: Property<i64>,
    ptr: Operand<LlvmPointer>,
    #[default]
    res: OpResult<DefaultPointer>,
}

/// Lets the bytes that an [`InvariantStartOp`] named change again.
#[op("llvm.intr.invariant.end", format = "$start `,` $size `,` $ptr attr-dict `:` type($ptr)")]
pub struct InvariantEndOp {
    /// The result of the [`InvariantStartOp`].
    start: Operand<DefaultPointer>,
    size: Property<i64>,
    ptr: Operand<LlvmPointer>,
}

/// Marks where an alias scope begins, so that code which copies this op also copies the scope.
#[op("llvm.intr.experimental.noalias.scope.decl", format = "$scope attr-dict")]
pub struct NoAliasScopeDeclOp {
    scope: Property<AliasScopeAttr>,
}

/// Clears the bits of an address that are clear in `mask`. The result points into the same object.
#[op("llvm.intr.ptrmask", traits(Pure), format = "$ptr `,` $mask attr-dict `:` functional-type(operands, results)")]
pub struct PtrMaskOp {
    ptr: Operand<ScalarOrVector<LlvmPointer>>,
    mask: Operand<ScalarOrVector<AnyInteger>>,
    #[same_type(ptr)]
    res: OpResult<ScalarOrVector<LlvmPointer>>,
}

/// Asks for the memory at `addr` to be brought into a cache. It never traps.
#[op("llvm.intr.prefetch")]
pub struct PrefetchOp {
    addr: Operand<LlvmPointer>,
    /// 0 before a read, and 1 before a write.
    rw: Property<u32>,
    /// How long the memory should stay cached, from 0 to 3.
    hint: Property<u32>,
    /// 0 for the instruction cache, and 1 for the data cache.
    cache: Property<u32>,
}

/// The address of this thread's copy of a thread-local global.
#[op("llvm.intr.threadlocal.address", traits(Pure))]
pub struct ThreadLocalAddressOp {
    global: Operand<LlvmPointer>,
    res: OpResult<LlvmType>,
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register_families(registry);
    register!(registry, [MemcpyOp, MemmoveOp, MemcpyInlineOp, MemsetOp, MemsetInlineOp]);
    register!(registry, [InvariantStartOp, InvariantEndOp, NoAliasScopeDeclOp]);
    register!(registry, [PtrMaskOp, PrefetchOp, ThreadLocalAddressOp]);
}
