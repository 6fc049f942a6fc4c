//! Allocas, loads, stores and address arithmetic.

use std::collections::BTreeMap;

use stratir::analysis::DataLayout;
use stratir::prelude::*;

use super::bits::{extract, fits, insert};
use super::geometry::{Geometry, constant_offset, displaced, is_within};
use super::paths::{self, FieldPath};
use super::spanning::Spanning;
use crate::llvm::{AllocaOp, AtomicOrdering, GepOp, LoadOp, Loadable, StoreOp, TargetExtensionType, UndefOp};

pub(super) fn attach(context: &mut Context) {
    context.attach::<Alloca>().attach::<Load>().attach::<Store>().attach::<Gep>();
}

/// Its slot is the first element. A use that reaches any other keeps the whole in memory.
#[model(op, implements(PromotableAllocation, DestructurableAllocation))]
struct Alloca(AllocaOp);

impl Alloca {
    fn slot_if(self, ir: &Ir, is_suitable: impl Fn(Type) -> bool) -> Vec<Slot> {
        let ty = self.0.element_type(ir);
        (is_suitable(ty) && !self.0.inalloca(ir)).then(|| Slot::new(self.0.result(ir), ty)).into_iter().collect()
    }
}

impl PromotableAllocation for Alloca {
    fn promotable_slots(self, ir: &Ir) -> Vec<Slot> {
        self.slot_if(ir, |ty| Loadable::accepts(ty, ir) && !ty.is::<TargetExtensionType>(ir))
    }

    fn initial_value(self, rewriter: &mut Rewriter<'_>, slot: Slot) -> Value {
        rewriter.create(UndefOp::build(slot.ty())).result_at(rewriter, 0)
    }
}

impl DestructurableAllocation for Alloca {
    fn destructurable_slots(self, ir: &Ir) -> Vec<Slot> {
        self.slot_if(ir, |ty| ty.interface::<AnyDestructurableType>(ir).is_some())
    }

    fn allocate_part(self, rewriter: &mut Rewriter<'_>, layout: &DataLayout, slot: Slot, index: u64) -> Slot {
        let (ir, alloca): (&Ir, _) = (rewriter, self.0);
        let part = match Geometry::of(ir, layout, slot.ty()) {
            Some(geometry) => geometry.part(index).map(|part| part.ty),
            None => paths::part_type(ir, slot.ty(), index),
        };
        let part = part.expect("a use listed this part");
        let whole =
            alloca.alignment(ir).filter(|&alignment| alignment > 0).or(layout.preferred_alignment(ir, slot.ty()));
        // An access within the part may rely on more than the part's own start had.
        let alignment = whole.unwrap_or(1).max(layout.alignment(ir, part).unwrap_or(1));
        let builder = AllocaOp::build(alloca.array_size(ir), part, slot.pointer().ty(ir)).alignment(alignment);
        Slot::new(rewriter.create(builder).result(rewriter), part)
    }
}

/// The first part of the slot, if it holds all of an access of the type `accessed`.
fn first_part(ir: &Ir, layout: &DataLayout, slot: Slot, accessed: Type) -> Option<u64> {
    let Some(geometry) = Geometry::of(ir, layout, slot.ty()) else {
        return paths::starts_with(ir, paths::part_type(ir, slot.ty(), 0)?, accessed).then_some(0);
    };
    let part = geometry.part_at(0)?;
    (layout.settled_size(ir, accessed)? <= part.size).then_some(part.index)
}

/// Such a slot is promoted as it is.
fn is_only_used_whole(ir: &Ir, slot: Slot) -> bool {
    const USERS_SEARCHED: usize = 64;
    slot.pointer().users(ir).take(USERS_SEARCHED).all(|user| {
        let value = user
            .cast::<LoadOp>(ir)
            .map(|load| load.result(ir))
            .or(user.cast::<StoreOp>(ir).map(|store| store.value(ir)));
        value.is_some_and(|value| value.ty(ir) == slot.ty())
    })
}

/// Both kinds of access reach as many bytes as `$value` has, and must not have the pointer as that value.
macro_rules! splits {
    ($model:ident, $value:ident, $split:ident) => {
        impl DestructurableAccess for $model {
            fn parts_used(self, ir: &Ir, layout: &DataLayout, slot: Slot, _: &mut Vec<Confined>) -> Option<Vec<u64>> {
                let value = Some(self.0.$value(ir)).filter(|&value| value != slot.pointer())?;
                let is_plain = !self.0.is_volatile(ir) && self.0.ordering(ir) == AtomicOrdering::NotAtomic;
                let spanned = || {
                    (is_plain && !is_only_used_whole(ir, slot)).then_some(())?;
                    Spanning::of(ir, layout, slot, value.ty(ir)).map(|all| all.indices())
                };
                first_part(ir, layout, slot, value.ty(ir)).map(|first| vec![first]).or_else(spanned)
            }

            fn stays_within(self, ir: &Ir, layout: &DataLayout, bounds: Confined, _: &mut Vec<Confined>) -> bool {
                let value = self.0.$value(ir);
                let claimed =
                    self.0.alignment(ir).filter(|&alignment| alignment > 0).or(layout.alignment(ir, value.ty(ir)));
                let size = layout.settled_size(ir, value.ty(ir));
                value != bounds.pointer() && is_within(ir, layout, bounds, size, claimed)
            }

            fn rewire(self, rewriter: &mut Rewriter<'_>, layout: &DataLayout, slot: Slot, parts: &BTreeMap<u64, Slot>) {
                let ty = self.0.$value(rewriter).ty(rewriter);
                if let Some(index) = first_part(rewriter, layout, slot, ty) {
                    self.0.set_address(rewriter, parts[&index].pointer());
                } else if let Some(spanning) = Spanning::of(rewriter, layout, slot, ty) {
                    spanning.$split(rewriter, layout, self.0, parts);
                }
            }
        }
    };
}

#[model(op, implements(PromotableAccess, DestructurableAccess))]
struct Load(LoadOp);

splits!(Load, result, load);

impl PromotableAccess for Load {
    fn slot_use(self, ir: &Ir, layout: &DataLayout, slot: Slot) -> Option<SlotUse> {
        let is_plain = !self.0.is_volatile(ir) && is_unordered(self.0.ordering(ir));
        (is_plain && fits(ir, layout, self.0.result(ir).ty(ir), slot.ty())).then_some(SlotUse::Read)
    }

    fn promote(
        self,
        rewriter: &mut Rewriter<'_>,
        layout: &DataLayout,
        _: Slot,
        current: Option<Value>,
    ) -> Option<Value> {
        let value = extract(rewriter, layout, current?, self.0.result(rewriter).ty(rewriter));
        rewriter.replace(self, [value]);
        None
    }
}

/// No other thread can see the slot, but a sequentially consistent access also takes part in a global order.
fn is_unordered(ordering: AtomicOrdering) -> bool {
    ordering != AtomicOrdering::SeqCst
}

#[model(op, implements(PromotableAccess, DestructurableAccess))]
struct Store(StoreOp);

splits!(Store, value, store);

impl PromotableAccess for Store {
    fn slot_use(self, ir: &Ir, layout: &DataLayout, slot: Slot) -> Option<SlotUse> {
        let (store, ty) = (self.0, self.0.value(ir).ty(ir));
        let is_plain = store.value(ir) != slot.pointer() && !store.is_volatile(ir) && is_unordered(store.ordering(ir));
        let is_whole = || ty == slot.ty() || layout.size(ir, ty) == layout.size(ir, slot.ty());
        (is_plain && fits(ir, layout, ty, slot.ty())).then(|| if is_whole() { SlotUse::Write } else { SlotUse::Update })
    }

    fn promote(
        self,
        rewriter: &mut Rewriter<'_>,
        layout: &DataLayout,
        slot: Slot,
        current: Option<Value>,
    ) -> Option<Value> {
        let value = insert(rewriter, layout, self.0.value(rewriter), current, slot.ty());
        rewriter.erase(self);
        Some(value)
    }
}

#[model(op, implements(PromotableAccess, DestructurableAccess))]
struct Gep(GepOp);

impl PromotableAccess for Gep {
    fn slot_use(self, ir: &Ir, layout: &DataLayout, _: Slot) -> Option<SlotUse> {
        (constant_offset(ir, layout, self.0)? == 0).then_some(SlotUse::Alias)
    }
}

impl Gep {
    /// The index of the part that it points into, with the bounds that this gives its result.
    fn target(self, ir: &Ir, layout: &DataLayout, slot: Slot) -> Option<(u64, Confined)> {
        let offset = constant_offset(ir, layout, self.0)?.try_into().ok()?;
        let part = Geometry::of(ir, layout, slot.ty())?.part_at(offset)?;
        Some((part.index, Confined::new(self.0.result(ir), part.ty, offset - part.offset)))
    }
}

impl DestructurableAccess for Gep {
    fn parts_used(self, ir: &Ir, layout: &DataLayout, slot: Slot, derived: &mut Vec<Confined>) -> Option<Vec<u64>> {
        let Some((index, bounds)) = self.target(ir, layout, slot) else {
            return Some(vec![FieldPath::into_part(ir, layout, self.0, slot.ty())?.part]);
        };
        derived.push(bounds);
        Some(vec![index])
    }

    fn stays_within(self, ir: &Ir, layout: &DataLayout, bounds: Confined, derived: &mut Vec<Confined>) -> bool {
        let offset = constant_offset(ir, layout, self.0).and_then(|offset| bounds.offset().checked_add_signed(offset));
        let moved = offset.map(|offset| Confined::new(self.0.result(ir), bounds.within(), offset));
        derived.extend(moved);
        moved.is_some_and(|moved| is_within(ir, layout, moved, Some(0), Some(1)))
    }

    fn rewire(self, rewriter: &mut Rewriter<'_>, layout: &DataLayout, slot: Slot, parts: &BTreeMap<u64, Slot>) {
        if let Some((index, bounds)) = self.target(rewriter, layout, slot) {
            let pointer = displaced(rewriter, parts[&index].pointer(), bounds.offset());
            rewriter.replace(self, [pointer]);
        } else if let Some(path) = FieldPath::of(rewriter, self.0, slot.ty()) {
            let pointer = path.follow_in(rewriter, parts[&path.part]);
            rewriter.replace(self, [pointer]);
        }
    }
}
