//! Reading and writing some of a vector's lanes. The memory of the other lanes is not accessed, and need not exist.
//!
//! A vector with several dimensions is accessed row by row. In a gather or scatter all rows start at the offsets. In the
//! other ops, the leading dimensions run along those of the memref, as in a `vector.load`.

use stratir::builtin::{MemRefType, RankedTensorType, VectorType};
use stratir::prelude::*;
use stratir::type_constraint;

use super::mask_patterns::{load_all_lanes, load_contiguous_lanes, skip_empty_load, skip_empty_store};
use super::mask_patterns::{store_all_lanes, store_contiguous_lanes};
use super::masking::pin_if_masked;
use super::{FixedVector, Mask, Maskable, VectorWithDimensions, check_same_shape, mask_for, verify_by_check};
use crate::memref::{Checked, check_alignment, check_count, check_type};

type_constraint! {
    /// What has elements at indices.
    pub Indexable = "a memref or tensor with a rank", |ty, context| {
        ty.is::<MemRefType>(context) || ty.is::<RankedTensorType>(context)
    };
    /// The indices of a gather or scatter.
    pub LaneIndices = "a vector of integers or `index` with at least one dimension", |ty, context| {
        VectorWithDimensions::accepts(ty, context) && VectorOf::<Either<AnyInteger, Index>>::accepts(ty, context)
    };
    /// A mask whose sizes are all known.
    pub FixedMask = "a vector of `i1` with at least one dimension that is not scalable", |ty, context| {
        Mask::accepts(ty, context) && FixedVector::accepts(ty, context)
    };
}

/// The checks that all these ops share.
fn check_access(ir: &Ir, base: Value, indices: Values<'_>, vector: Value, alignment: Option<u64>) -> Checked {
    let element = |value: Value| value.ty(ir).element_or_self(ir);
    check_type(ir, "a vector of its base's elements", element(base), element(vector))?;
    let rank = base.ty(ir).ranked_shape(ir).map_or(0, <[i64]>::len);
    check_count("one index for each dimension", rank, indices.len())?;
    check_alignment(alignment)
}

fn check_mask(ir: &Ir, vector: Value, mask: Value) -> Checked {
    check_same_shape(ir, "a mask of its vector's shape", vector, mask)
}

/// An op that expands or compresses asks only for the first dimensions to agree.
fn check_leading_size(ir: &Ir, vector: Value, mask: Value) -> Checked {
    let size = |value| super::vector_type(value, ir).shape(ir)[0].try_into().unwrap_or(usize::MAX);
    check_count("a mask as long as its vector", size(vector), size(mask))
}

fn check_pass_thru(ir: &Ir, result: Value, pass_thru: Value) -> Checked {
    check_type(ir, "a pass-through of its result's type", result.ty(ir), pass_thru.ty(ir))
}

/// Implements the interfaces of an op that reads or writes its `base`, unless that is a tensor.
macro_rules! accesses_base {
    ($op:ident, $effect:ident) => {
        impl MemoryEffects for $op {
            fn list_effects(self, ir: &Ir, effects: &mut Effects) {
                if AnyMemRef::accepts(self.base(ir).ty(ir), ir) {
                    effects.add(EffectKind::$effect, self.base(ir));
                }
                pin_if_masked(ir, self, effects);
            }
        }

        impl BorrowsPointers for $op {
            fn pointer_role(self, _: &Ir) -> PointerRole {
                PointerRole::Accesses
            }
        }

        verify_by_check!($op);
    };
}

pub(super) use accesses_base;

macro_rules! load_op {
    ($(#[$doc:meta])* $op:ident = $name:literal, $mask:ident, $check_mask:ident) => {
        $(#[$doc])*
        #[op(
            $name,
            traits(ContextFree),
            implements(Verify, MemoryEffects, BorrowsPointers),
            patterns(skip_empty_load, load_all_lanes),
            format = "$base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
                      `:` type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)"
        )]
        pub struct $op {
            /// The buffer.
            base: Operand<MemRefType>,
            /// Where the elements start.
            indices: Vec<Operand<Index>>,
            /// The lanes that are read.
            mask: Operand<$mask>,
            /// The values of the other lanes.
            pass_thru: Operand<VectorWithDimensions>,
            /// The alignment in bytes that the first element is promised to have.
            alignment: Option<Property<u64>>,
            /// The vector.
            result: OpResult<VectorWithDimensions>,
        }

        impl $op {
            fn check(self, ir: &Ir) -> Checked {
                check_access(ir, self.base(ir), self.indices(ir), self.result(ir), self.alignment(ir))?;
                $check_mask(ir, self.result(ir), self.mask(ir))?;
                check_pass_thru(ir, self.result(ir), self.pass_thru(ir))
            }
        }

        accesses_base!($op, Read);
    };
}

macro_rules! store_op {
    ($(#[$doc:meta])* $op:ident = $name:literal, $mask:ident, $check_mask:ident) => {
        $(#[$doc])*
        #[op(
            $name,
            traits(ContextFree),
            implements(Verify, MemoryEffects, BorrowsPointers),
            patterns(skip_empty_store, store_all_lanes),
            format = "$base `[` $indices `]` `,` $mask `,` $value attr-dict `:` type($base) `,` type($mask) `,` type($value)"
        )]
        pub struct $op {
            /// The buffer.
            base: Operand<MemRefType>,
            /// Where the elements start.
            indices: Vec<Operand<Index>>,
            /// The lanes that are written.
            mask: Operand<$mask>,
            /// The vector.
            value: Operand<VectorWithDimensions>,
            /// The alignment in bytes that the first element is promised to have.
            alignment: Option<Property<u64>>,
        }

        impl $op {
            fn check(self, ir: &Ir) -> Checked {
                check_access(ir, self.base(ir), self.indices(ir), self.value(ir), self.alignment(ir))?;
                $check_mask(ir, self.value(ir), self.mask(ir))
            }
        }

        accesses_base!($op, Write);
    };
}

load_op! {
    /// Reads each lane that is set from its own place.
    MaskedLoadOp = "vector.maskedload", Mask, check_mask
}
load_op! {
    /// Reads the lanes that are set from elements that lie side by side.
    ExpandLoadOp = "vector.expandload", FixedMask, check_leading_size
}
store_op! {
    /// Writes each lane that is set to its own place.
    MaskedStoreOp = "vector.maskedstore", Mask, check_mask
}
store_op! {
    /// Writes the lanes that are set side by side.
    CompressStoreOp = "vector.compressstore", FixedMask, check_leading_size
}

/// Reads each lane that is set from an index of its own.
#[op(
    "vector.gather",
    traits(ContextFree),
    implements(Verify, Maskable, MemoryEffects, BorrowsPointers),
    patterns(skip_empty_load, load_contiguous_lanes),
    format = "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $pass_thru attr-dict
              `:` type($base) `,` type($indices) `,` type($mask) `,` type($pass_thru) `into` type($result)"
)]
pub struct GatherOp {
    /// The memref or tensor.
    base: Operand<Indexable>,
    /// An index for each of its dimensions.
    offsets: Vec<Operand<Index>>,
    /// For each lane, what is added to the last offset.
    indices: Operand<LaneIndices>,
    /// The lanes that are read.
    mask: Operand<Mask>,
    /// The values of the other lanes.
    pass_thru: Operand<VectorWithDimensions>,
    /// The alignment in bytes that each element is promised to have.
    alignment: Option<Property<u64>>,
    /// The vector.
    result: OpResult<VectorWithDimensions>,
}

/// Writes each lane that is set to an index of its own. Of lanes with the same index, the last stays.
#[op(
    "vector.scatter",
    traits(ContextFree),
    implements(Verify, MemoryEffects, BorrowsPointers),
    patterns(skip_empty_store, store_contiguous_lanes),
    format = "$base `[` $offsets `]` `[` $indices `]` `,` $mask `,` $value attr-dict
              `:` type($base) `,` type($indices) `,` type($mask) `,` type($value) (`->` type($result)^)?"
)]
pub struct ScatterOp {
    /// The memref or tensor.
    base: Operand<Indexable>,
    /// An index for each of its dimensions.
    offsets: Vec<Operand<Index>>,
    /// For each lane, what is added to the last offset.
    indices: Operand<LaneIndices>,
    /// The lanes that are written.
    mask: Operand<Mask>,
    /// The vector.
    value: Operand<VectorWithDimensions>,
    /// The alignment in bytes that each element is promised to have.
    alignment: Option<Property<u64>>,
    /// For a tensor, a copy with the lanes written.
    result: Option<OpResult<RankedTensorType>>,
}

const INDICES: &str = "indices of its vector's shape";

impl GatherOp {
    fn check(self, ir: &Ir) -> Checked {
        check_access(ir, self.base(ir), self.offsets(ir), self.result(ir), self.alignment(ir))?;
        check_same_shape(ir, INDICES, self.result(ir), self.indices(ir))?;
        check_mask(ir, self.result(ir), self.mask(ir))?;
        check_pass_thru(ir, self.result(ir), self.pass_thru(ir))
    }
}

impl ScatterOp {
    fn check(self, ir: &Ir) -> Checked {
        check_access(ir, self.base(ir), self.offsets(ir), self.value(ir), self.alignment(ir))?;
        check_same_shape(ir, INDICES, self.value(ir), self.indices(ir))?;
        check_mask(ir, self.value(ir), self.mask(ir))
    }
}

accesses_base!(GatherOp, Read);
accesses_base!(ScatterOp, Write);

impl Maskable for GatherOp {
    fn mask_type(self, ir: &Ir) -> Option<VectorType> {
        Some(mask_for(self.indices(ir), ir))
    }
}
