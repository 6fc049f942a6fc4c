//! Loads and stores of some of a vector's lanes. The memory of the other lanes is not accessed.

use stratir::builtin::DictionaryAttr;
use stratir::prelude::*;

use super::Mask;
use super::vector::lanes;
use crate::llvm::{LlvmPointer, LlvmType, LlvmVector, LlvmVectorOf};

/// A mask whose lane `i` is set if `base + i < n`, without sign and without overflow.
#[op(
    "llvm.intr.get.active.lane.mask",
    traits(Pure),
    format = "$base `,` $n attr-dict `:` type($base) `,` type($n) `to` type($res)"
)]
pub struct GetActiveLaneMaskOp {
    base: Operand<SignlessInteger>,
    n: Operand<SignlessInteger>,
    res: OpResult<LlvmType>,
}

/// Loads the lanes that `mask` sets from the vector at `data`.
#[op("llvm.intr.masked.load", format = "operands attr-dict `:` functional-type(operands, results)")]
pub struct MaskedLoadOp {
    data: Operand<LlvmPointer>,
    mask: Operand<Mask>,
    /// The values of the other lanes. Without it, they are poison.
    pass_thru: Option<Operand<LlvmVector>>,
    alignment: Property<u32>,
    /// Whether the memory is not worth caching.
    nontemporal: Property<Flag>,
    res: OpResult<LlvmVector>,
}

/// Stores the lanes that `mask` sets to the vector at `data`.
#[op(
    "llvm.intr.masked.store",
    format = "$value `,` $data `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($data)"
)]
pub struct MaskedStoreOp {
    value: Operand<LlvmVector>,
    data: Operand<LlvmPointer>,
    mask: Operand<Mask>,
    alignment: Property<u32>,
}

/// Loads each lane that `mask` sets through its own pointer.
#[op(
    "llvm.intr.masked.gather",
    implements(Verify),
    format = "operands attr-dict `:` functional-type(operands, results)"
)]
pub struct MaskedGatherOp {
    ptrs: Operand<LlvmVectorOf<LlvmPointer>>,
    mask: Operand<Mask>,
    /// The values of the other lanes, as one vector. Without it, they are poison.
    #[default]
    pass_thru: Vec<Operand<LlvmVector>>,
    alignment: Property<u32>,
    res: OpResult<LlvmVector>,
}

/// Stores each lane that `mask` sets through its own pointer, from the first lane to the last.
#[op(
    "llvm.intr.masked.scatter",
    implements(Verify),
    format = "$value `,` $ptrs `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($ptrs)"
)]
pub struct MaskedScatterOp {
    value: Operand<LlvmVector>,
    ptrs: Operand<LlvmVectorOf<LlvmPointer>>,
    mask: Operand<Mask>,
    alignment: Property<u32>,
}

fn verify_pointer_per_lane(op: Op, ir: &Ir, pointers: Value, data: Value) -> Result<()> {
    if lanes(pointers.ty(ir), ir) == lanes(data.ty(ir), ir) {
        return Ok(());
    }
    let (data, pointers) = (data.ty(ir).display(ir), pointers.ty(ir).display(ir));
    Err(op.error(ir, format_args!("needs one pointer for each lane of {data}, but has {pointers}")))
}

impl Verify for MaskedGatherOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        verify_pointer_per_lane(*self, ir, self.ptrs(ir), self.res(ir))
    }
}

impl Verify for MaskedScatterOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        verify_pointer_per_lane(*self, ir, self.ptrs(ir), self.value(ir))
    }
}

/// Loads consecutive elements at `ptr` into the lanes that `mask` sets.
#[op("llvm.intr.masked.expandload")]
pub struct MaskedExpandLoadOp {
    ptr: Operand<LlvmPointer>,
    mask: Operand<Mask>,
    /// The values of the other lanes.
    pass_thru: Operand<LlvmVector>,
    arg_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    res_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    res: OpResult<LlvmType>,
}

/// Stores the lanes that `mask` sets as consecutive elements at `ptr`.
#[op("llvm.intr.masked.compressstore")]
pub struct MaskedCompressStoreOp {
    value: Operand<LlvmVector>,
    ptr: Operand<LlvmPointer>,
    mask: Operand<Mask>,
    arg_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
    res_attrs: Option<Property<ArrayOf<DictionaryAttr>>>,
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [GetActiveLaneMaskOp, MaskedLoadOp, MaskedStoreOp, MaskedGatherOp, MaskedScatterOp]);
    register!(registry, [MaskedExpandLoadOp, MaskedCompressStoreOp]);
}
