//! Reading and writing several elements of a memref at once.
//!
//! In a memref of scalars, the vector is the slice that starts at the indices and runs along the last dimensions. Where
//! the last dimension ends, it goes on with the elements that follow in the buffer. In a memref of vectors, it is one element. It is undefined behaviour if any of it is outside the buffer.

use stratir::builtin::{MemRefType, VectorType};
use stratir::prelude::*;

use super::vector_type;
use crate::memref::{Checked, Strides, check_alignment, check_indices, require, shown};

/// Reads a vector.
#[op(
    "vector.load",
    implements(Verify, MemoryEffects, BorrowsPointers),
    format = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)"
)]
pub struct LoadOp {
    /// The buffer.
    base: Operand<MemRefType>,
    /// Where the vector starts.
    indices: Vec<Operand<Index>>,
    /// A hint that the elements will not be needed again soon.
    #[default(false)]
    nontemporal: Option<Property<bool>>,
    /// The alignment in bytes that the first element is promised to have.
    alignment: Option<Property<u64>>,
    /// The vector.
    result: OpResult<VectorType>,
}

/// Writes a vector.
#[op(
    "vector.store",
    implements(Verify, MemoryEffects, BorrowsPointers),
    format = "$value `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value)"
)]
pub struct StoreOp {
    /// The vector.
    value: Operand<VectorType>,
    /// The buffer.
    base: Operand<MemRefType>,
    /// Where the vector starts.
    indices: Vec<Operand<Index>>,
    /// A hint that the elements will not be needed again soon.
    #[default(false)]
    nontemporal: Option<Property<bool>>,
    /// The alignment in bytes that the first element is promised to have.
    alignment: Option<Property<u64>>,
}

pub(crate) fn check_buffer(context: &Context, memref: MemRefType, vector: VectorType) -> Checked {
    let is_single = !vector.is_scalable(context) && vector.shape(context).iter().all(|&size| size == 1);
    let is_contiguous =
        || Strides::of(context, memref).is_some_and(|layout| layout.strides().last().is_none_or(|&last| last == 1));
    let (rank, least) = (memref.shape(context).len(), vector.shape(context).len());
    let element = vector.element_type(context);
    require!(
        is_single || is_contiguous(),
        "needs a memref whose last dimension has a stride of 1, not {}",
        shown(context, memref)
    )?;
    require!(rank >= least, "needs a memref with at least as many dimensions as its vector: {least}, not {rank}")?;
    require!(
        [vector.into(), element].contains(&memref.element_type(context)),
        "needs a memref of its vector, or of that vector's elements: {} or {}, not {}",
        shown(context, vector),
        shown(context, element),
        shown(context, memref.element_type(context))
    )
}

macro_rules! access {
    ($op:ident, $effect:ident, $vector:ident) => {
        impl Verify for $op {
            fn verify_op(self, ir: &Ir) -> Result<()> {
                check_buffer(ir, self.base(ir).ty_as::<MemRefType>(ir), vector_type(self.$vector(ir), ir))
                    .and(check_indices(ir, self.base(ir), self.indices(ir)))
                    .and(check_alignment(self.alignment(ir)))
                    .map_err(|problem| self.error(ir, problem))
            }
        }

        impl MemoryEffects for $op {
            fn list_effects(self, ir: &Ir, effects: &mut Effects) {
                effects.add(EffectKind::$effect, self.base(ir));
            }
        }

        impl BorrowsPointers for $op {
            fn pointer_role(self, _: &Ir) -> PointerRole {
                PointerRole::Accesses
            }
        }
    };
}

access!(LoadOp, Read, result);
access!(StoreOp, Write, value);
