//! How `mem2reg` and `sroa` see local variables and the ops that use them.

use std::collections::BTreeMap;

use stratir::analysis::DataLayout;
use stratir::builtin::IndexType;
use stratir::prelude::*;

use super::{AddressSpace, AggregateOp, ArrayType, CopyOp, DeclareVariableOp, ExtractOp, FieldOp, IndexOp, LoadOp};
use super::{PointerType, StoreOp, StructType, constant_state, initializer, part_count, part_type};
use crate::arith;
use crate::ub::PoisonAttr;

/// An access to a whole aggregate splits only if that has at most this many parts, at all depths together. Each costs
/// a few ops.
const MOST_PARTS: u64 = 1024;

type Parts = BTreeMap<u64, Slot>;

impl DeclareVariableOp {
    fn local_slot(self, ir: &Ir) -> Option<Slot> {
        (self.address_space(ir) == AddressSpace::Local).then(|| Slot::new(self.pointer(ir), self.value_type(ir)))
    }
}

impl PromotableAllocation for DeclareVariableOp {
    fn promotable_slots(self, ir: &Ir) -> Vec<Slot> {
        self.local_slot(ir).into_iter().collect()
    }

    fn initial_value(self, rewriter: &mut Rewriter<'_>, slot: Slot) -> Value {
        let value = self.initializer(rewriter).unwrap_or_else(|| PoisonAttr::new(rewriter).into());
        rewriter.create(constant_state(rewriter, value, slot.ty())).result_at(rewriter, 0)
    }
}

/// How many bytes into an aggregate a part is, unless that is not known.
fn part_offset(context: &Context, layout: &DataLayout, whole: Type, index: u64) -> Option<u64> {
    if let Some(array) = whole.cast::<ArrayType>(context) {
        return layout.allocation_size(context, array.element_type(context))?.checked_mul(index);
    }
    // Placing all the fields again for each of very many would take quadratic time.
    let fields = whole.cast::<StructType>(context).filter(|ty| ty.fields(context).len() as u64 <= MOST_PARTS)?;
    fields.field_offsets(context, layout)?.get(usize::try_from(index).ok()?).copied()
}

impl DestructurableAllocation for DeclareVariableOp {
    fn destructurable_slots(self, ir: &Ir) -> Vec<Slot> {
        self.local_slot(ir).filter(|slot| part_count(slot.ty(), ir).is_some()).into_iter().collect()
    }

    fn allocate_part(self, rewriter: &mut Rewriter<'_>, layout: &DataLayout, slot: Slot, index: u64) -> Slot {
        let ir: &Ir = rewriter;
        let ty = part_type(slot.ty(), ir, index).expect("a use listed this part");
        let required = layout.alignment(ir, ty).unwrap_or(1);
        let alignment = match self.alignment(ir) {
            whole if whole <= required => required,
            // The part keeps what the whole's alignment gave it at its offset, or all of it if that is not known.
            whole => {
                required.max(1 << (whole | part_offset(ir, layout, slot.ty(), index).unwrap_or(0)).trailing_zeros())
            }
        };
        let share = self.initializer(ir).and_then(|value| initializer::part(ir, value, index));
        let builder = Self::of(ir, ty, AddressSpace::Local, alignment).initializer(share);
        Slot::new(rewriter.create(builder).pointer(rewriter), ty)
    }
}

/// The index of a part, if a variable can hold it.
fn separable(ir: &Ir, whole: Type, index: u64) -> Option<u64> {
    let ty = part_type(whole, ir, index)?;
    (super::types::is_sized(ty, ir) && PointerType::try_new(ir, ty, AddressSpace::Local).is_ok()).then_some(index)
}

/// Every part of the slot, unless there are too many.
fn all_parts(ir: &Ir, slot: Slot) -> Option<Vec<u64>> {
    let (mut pending, mut budget) = (vec![slot.ty()], MOST_PARTS);
    while let Some(ty) = pending.pop() {
        let count = part_count(ty, ir).unwrap_or(0);
        budget = budget.checked_sub(count)?;
        pending.extend((0..count).filter_map(|index| part_type(ty, ir, index)));
    }
    (0..part_count(slot.ty(), ir)?).map(|index| separable(ir, slot.ty(), index)).collect()
}

impl FieldOp {
    fn part(self, ir: &Ir) -> Option<u64> {
        Some(self.index(ir))
    }
}

impl IndexOp {
    fn part(self, ir: &Ir) -> Option<u64> {
        FoldContext::new(ir).int(self.index(ir))?.to_u64()
    }
}

// Nothing leads from a part's address to its neighbours, so it does not matter what becomes of that address.
macro_rules! picks_one_part {
    ($($op:ident),*) => {$(
        impl DestructurableAccess for $op {
            fn parts_used(self, ir: &Ir, _: &DataLayout, slot: Slot, _: &mut Vec<Confined>) -> Option<Vec<u64>> {
                Some(vec![separable(ir, slot.ty(), self.part(ir)?)?])
            }

            fn stays_within(self, ir: &Ir, _: &DataLayout, _: Confined, derived: &mut Vec<Confined>) -> bool {
                let result = self.result(ir);
                derived.push(Confined::new(result, super::pointer_type(result, ir).pointee(ir), 0));
                true
            }

            fn rewire(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, _: Slot, parts: &Parts) {
                if let Some(index) = self.part(rewriter) {
                    rewriter.replace(self, [parts[&index].pointer()]);
                }
            }
        }
    )*};
}

picks_one_part!(FieldOp, IndexOp);

fn load(rewriter: &mut Rewriter<'_>, pointer: Value) -> Value {
    rewriter.create(LoadOp::build(pointer)).result(rewriter)
}

impl PromotableAccess for LoadOp {
    fn slot_use(self, ir: &Ir, _: &DataLayout, slot: Slot) -> Option<SlotUse> {
        (self.result(ir).ty(ir) == slot.ty()).then_some(SlotUse::Read)
    }

    fn promote(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, _: Slot, current: Option<Value>) -> Option<Value> {
        rewriter.replace(self, current);
        None
    }
}

impl DestructurableAccess for LoadOp {
    fn parts_used(self, ir: &Ir, _: &DataLayout, slot: Slot, _: &mut Vec<Confined>) -> Option<Vec<u64>> {
        all_parts(ir, slot)
    }

    fn stays_within(self, _: &Ir, _: &DataLayout, _: Confined, _: &mut Vec<Confined>) -> bool {
        true
    }

    fn rewire(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, slot: Slot, parts: &Parts) {
        let values: Vec<_> = parts.values().map(|part| load(rewriter, part.pointer())).collect();
        rewriter.replace_with(self, AggregateOp::build(values, slot.ty()));
    }
}

impl PromotableAccess for StoreOp {
    fn slot_use(self, ir: &Ir, _: &DataLayout, slot: Slot) -> Option<SlotUse> {
        let value = self.value(ir);
        (value != slot.pointer() && value.ty(ir) == slot.ty()).then_some(SlotUse::Write)
    }

    fn promote(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, _: Slot, _: Option<Value>) -> Option<Value> {
        let value = self.value(rewriter);
        rewriter.erase(self);
        Some(value)
    }
}

impl DestructurableAccess for StoreOp {
    fn parts_used(self, ir: &Ir, _: &DataLayout, slot: Slot, _: &mut Vec<Confined>) -> Option<Vec<u64>> {
        (self.value(ir) != slot.pointer()).then(|| all_parts(ir, slot))?
    }

    fn stays_within(self, ir: &Ir, _: &DataLayout, bounds: Confined, _: &mut Vec<Confined>) -> bool {
        self.value(ir) != bounds.pointer()
    }

    fn rewire(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, _: Slot, parts: &Parts) {
        let whole = self.value(rewriter);
        for (&index, part) in parts {
            let value = rewriter.create(ExtractOp::build(whole, index)).result(rewriter);
            rewriter.create(Self::build(value, part.pointer()));
        }
        rewriter.erase(self);
    }
}

impl PromotableAccess for CopyOp {
    fn slot_use(self, ir: &Ir, _: &DataLayout, slot: Slot) -> Option<SlotUse> {
        Some(match (self.source(ir) == slot.pointer(), self.target(ir) == slot.pointer()) {
            (true, true) => SlotUse::Marker,
            (true, false) => SlotUse::Read,
            (false, _) => SlotUse::Write,
        })
    }

    fn promote(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, slot: Slot, current: Option<Value>) -> Option<Value> {
        let (source, target) = (self.source(rewriter), self.target(rewriter));
        if let Some(value) = current.filter(|_| target != slot.pointer()) {
            rewriter.create(StoreOp::build(value, target));
        }
        let written = (source != slot.pointer()).then(|| load(rewriter, source));
        rewriter.erase(self);
        written
    }
}

/// The address of one part of the aggregate of type `ty` at `base`.
fn part_address(rewriter: &mut Rewriter<'_>, base: Value, ty: Type, index: u64) -> Value {
    if !ty.is::<ArrayType>(rewriter) {
        return rewriter.create(FieldOp::build(base, index)).result(rewriter);
    }
    let constant = arith::ConstantOp::int(rewriter, IndexType::new(rewriter), index as i64);
    let index = rewriter.create(constant).result(rewriter);
    rewriter.create(IndexOp::build(base, index)).result(rewriter)
}

impl DestructurableAccess for CopyOp {
    fn parts_used(self, ir: &Ir, _: &DataLayout, slot: Slot, _: &mut Vec<Confined>) -> Option<Vec<u64>> {
        if self.source(ir) == self.target(ir) { Some(Vec::new()) } else { all_parts(ir, slot) }
    }

    fn stays_within(self, _: &Ir, _: &DataLayout, _: Confined, _: &mut Vec<Confined>) -> bool {
        true
    }

    fn rewire(self, rewriter: &mut Rewriter<'_>, _: &DataLayout, slot: Slot, parts: &Parts) {
        let sides = [self.source(rewriter), self.target(rewriter)];
        if sides[0] != sides[1] {
            for (&index, part) in parts {
                let [source, target] = sides.map(|side| {
                    if side == slot.pointer() { part.pointer() } else { part_address(rewriter, side, slot.ty(), index) }
                });
                rewriter.create(Self::build(source, target));
            }
        }
        rewriter.erase(self);
    }
}
