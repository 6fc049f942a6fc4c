//! Finding the ops that use a slot, and the regions that they are in.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::analysis::DataLayout;
use crate::interfaces::{AnyPromotableAccess, AnyRegionBranch, Slot, SlotUse};
use crate::{Ir, Op, Region};

#[derive(Clone, Copy)]
pub(super) struct Access {
    pub(super) op: AnyPromotableAccess,
    /// With the pointer that the op uses, which may be an alias.
    pub(super) slot: Slot,
    pub(super) kind: SlotUse,
}

impl Access {
    pub(super) fn reads(self) -> bool {
        matches!(self.kind, SlotUse::Read | SlotUse::Update)
    }

    pub(super) fn writes(self) -> bool {
        matches!(self.kind, SlotUse::Write | SlotUse::Update)
    }
}

/// All the ops that use the slot, each alias before its own users, or else one that needs it in memory.
pub(super) fn accesses(ir: &Ir, layout: &DataLayout, slot: Slot) -> Result<Vec<Access>, Op> {
    let (mut accesses, mut scanned, mut next) = (Vec::<Access>::new(), 0, Some(slot));
    while let Some(slot) = next.take() {
        accesses.reserve(slot.pointer().users(ir).take(64).count());
        for user in slot.pointer().users(ir) {
            let op = user.interface::<AnyPromotableAccess>(ir).ok_or(user)?;
            let is_only_use = user.operands(ir).filter(|&operand| operand == slot.pointer()).count() == 1;
            accesses.push(Access {
                op,
                slot,
                kind: op.slot_use(ir, layout, slot).filter(|_| is_only_use).ok_or(user)?,
            });
        }
        while let Some(access) = accesses.get(scanned).filter(|_| next.is_none()) {
            scanned += 1;
            next = (access.kind == SlotUse::Alias).then(|| Slot::new(access.op.result_at(ir, 0), slot.ty()));
        }
    }
    Ok(accesses)
}

#[derive(Clone, Copy)]
pub(super) enum Event {
    Allocation,
    Access(usize),
    Holder(usize),
}

/// An op with reads or writes inside it.
pub(super) struct Holder {
    pub(super) op: AnyRegionBranch,
    pub(super) writes: bool,
}

/// The reads and writes of a slot, region by region.
#[derive(Default)]
pub(super) struct Events {
    /// Those in the allocation's own region.
    pub(super) outermost: SmallVec<[(Op, Event); 16]>,
    pub(super) nested: HashMap<Region, Vec<(Op, Event)>>,
    pub(super) holders: Vec<Holder>,
}

impl Events {
    /// Fails with an op whose regions do not run in a known order.
    pub(super) fn gather(ir: &Ir, allocation: Op, accesses: &[Access]) -> Result<Self, Op> {
        let (home, mut holder_of) = (allocation.parent_region(ir), HashMap::new());
        let mut events = Self::default();
        events.outermost.push((allocation, Event::Allocation));
        for (index, access) in accesses.iter().enumerate().filter(|(_, access)| access.reads() || access.writes()) {
            let (mut op, mut event) = (Op::from(access.op), Some(Event::Access(index)));
            loop {
                let region = op
                    .parent_region(ir)
                    .filter(|&region| Some(region) == home || region.has_ssa_dominance(ir))
                    .ok_or(op)?;
                if Some(region) == home {
                    break event.into_iter().for_each(|event| events.outermost.push((op, event)));
                }
                events.nested.entry(region).or_default().extend(event.map(|event| (op, event)));
                op = region.parent_op(ir);
                let (fresh, branch) = (events.holders.len(), op.interface::<AnyRegionBranch>(ir).ok_or(op)?);
                let holder = *holder_of.entry(op).or_insert(fresh);
                event = (holder == fresh).then_some(Event::Holder(holder));
                match events.holders.get_mut(holder) {
                    None => events.holders.push(Holder { op: branch, writes: access.writes() }),
                    Some(holder) if access.writes() && !holder.writes => holder.writes = true,
                    Some(_) => break,
                }
            }
        }
        Ok(events)
    }
}
