//! How `mem2reg` and `sroa` see `memref.alloca`.
//!
//! A buffer of one element is promoted. A larger one of a static shape splits into the elements that constant indices
//! reach. One in another memory space stays, since other threads may share it.

use std::collections::BTreeMap;

use stratir::analysis::DataLayout;
use stratir::builtin::MemRefType;
use stratir::prelude::*;

use super::{AllocaOp, LoadOp, StoreOp, constant_index, ranked};
use crate::ub::PoisonOp;

impl AllocaOp {
    /// How many elements it has, if they are private and simply laid out.
    fn plain_count(self, ir: &Ir) -> Option<u64> {
        let ty = ranked(self.memref(ir), ir);
        Type::from(ty).element_count(ir).filter(|_| ty.layout(ir).or(ty.memory_space(ir)).is_none())
    }
}

impl PromotableAllocation for AllocaOp {
    fn promotable_slots(self, ir: &Ir) -> Vec<Slot> {
        let slot = Slot::new(self.memref(ir), ranked(self.memref(ir), ir).element_type(ir));
        if self.plain_count(ir) == Some(1) { vec![slot] } else { Vec::new() }
    }

    fn initial_value(self, rewriter: &mut Rewriter<'_>, slot: Slot) -> Value {
        rewriter.create(PoisonOp::build(slot.ty())).result(rewriter)
    }
}

impl DestructurableAllocation for AllocaOp {
    fn destructurable_slots(self, ir: &Ir) -> Vec<Slot> {
        let slot = Slot::new(self.memref(ir), self.memref(ir).ty(ir));
        if self.plain_count(ir) > Some(1) { vec![slot] } else { Vec::new() }
    }

    fn allocate_part(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, slot: Slot, _: u64) -> Slot {
        let element = slot.ty().element_or_self(rewriter);
        let builder = Self::build(MemRefType::new(rewriter, &[], element)).alignment(self.alignment(rewriter));
        Slot::new(rewriter.create(builder).memref(rewriter), element)
    }
}

/// The position of an element in row-major order, if its indices are constant and in bounds.
fn position(ir: &Ir, memref: Value, indices: Values<'_>) -> Option<u64> {
    ranked(memref, ir).shape(ir).iter().zip(indices).try_fold(0u64, |position, (&size, index)| {
        let index = constant_index(&FoldContext::new(ir), index).filter(|index| (0..size).contains(index))?;
        position.checked_mul(size.unsigned_abs())?.checked_add(index.unsigned_abs())
    })
}

macro_rules! splits_with_its_element {
    ($($op:ident),*) => {$(
        impl DestructurableAccess for $op {
            fn parts_used(self, ir: &Ir, _: &DataLayout, slot: Slot, _: &mut Vec<Confined>) -> Option<Vec<u64>> {
                let memref = Some(self.memref(ir)).filter(|&memref| memref == slot.pointer())?;
                Some(vec![position(ir, memref, self.indices(ir))?])
            }

            fn stays_within(self, ir: &Ir, _: &DataLayout, bounds: Confined, _: &mut Vec<Confined>) -> bool {
                self.memref(ir) == bounds.pointer() && position(ir, self.memref(ir), self.indices(ir)).is_some()
            }

            fn rewire(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, slot: Slot, parts: &BTreeMap<u64, Slot>) {
                if let Some(position) = position(rewriter, slot.pointer(), self.indices(rewriter)) {
                    self.set_indices(rewriter, []);
                    self.set_memref(rewriter, parts[&position].pointer());
                    // The promise was about the element's old place.
                    self.set_alignment(rewriter, None);
                }
            }
        }
    )*};
}

splits_with_its_element!(LoadOp, StoreOp);

/// Lets `mem2reg` promote a load, which has a `result`, and a store, which has a `value`.
#[doc(hidden)]
#[macro_export]
macro_rules! promotes_its_element {
    ($load:ident, $store:ident) => {
        // The slot has one element, so any other index than 0 would be undefined behaviour.
        impl PromotableAccess for $load {
            fn slot_use(self, ir: &Ir, _: &stratir::analysis::DataLayout, slot: Slot) -> Option<SlotUse> {
                (self.result(ir).ty(ir) == slot.ty()).then_some(SlotUse::Read)
            }

            fn promote(
                self,
                rewriter: &mut Rewriter<'_>,
                _: &stratir::analysis::DataLayout,
                _: Slot,
                current: Option<Value>,
            ) -> Option<Value> {
                rewriter.replace(self, current);
                None
            }
        }

        impl PromotableAccess for $store {
            fn slot_use(self, ir: &Ir, _: &stratir::analysis::DataLayout, slot: Slot) -> Option<SlotUse> {
                let value = self.value(ir);
                (value != slot.pointer() && value.ty(ir) == slot.ty()).then_some(SlotUse::Write)
            }

            fn promote(
                self,
                rewriter: &mut Rewriter<'_>,
                _: &stratir::analysis::DataLayout,
                _: Slot,
                _: Option<Value>,
            ) -> Option<Value> {
                let value = self.value(rewriter);
                rewriter.erase(self);
                Some(value)
            }
        }
    };
}

promotes_its_element!(LoadOp, StoreOp);
