//! Calls that return twice.
//!
//! By the second return, a register or a spill slot may hold another value, and a loop may have defined a value anew.
//! So each value that may be needed after such a call lives in a slot. The call copies those slots aside, and each
//! return from it copies them back.

use hashbrown::HashMap;
use stratir::analysis::DominatorTree;
use stratir::prelude::*;

use super::frame::Slot;
use super::{Held, Translator};
use crate::Lowered;
use crate::module::listed_attribute;

#[derive(Default)]
pub(super) struct SecondReturns {
    needed_after: HashMap<Op, Vec<Value>>,
}

/// Slots that were copied aside: each, its copy, and their size.
pub(super) struct Snapshot(Vec<(Slot, Slot, u64)>);

impl SecondReturns {
    pub(super) fn new(ir: &Ir, tree: &DominatorTree, calls: Vec<Op>) -> Self {
        let mut this = Self::default();
        for call in calls {
            let own = call.block(ir);
            let mut needed = Vec::new();
            for block in std::iter::successors(own, |&block| tree.immediate_dominator(block)) {
                let earlier = block.ops(ir).take_while(|&op| op != call).flat_map(|op| op.results(ir));
                // A value that only its own block uses is defined again before any use that the call leads to.
                let is_later = |user: Op| {
                    user.block(ir) != Some(block) || Some(block) == own && !user.is_before_in_block(ir, call)
                };
                needed.extend(block.arguments(ir).chain(earlier).filter(|value| value.users(ir).any(is_later)));
            }
            this.needed_after.insert(call, needed);
        }
        this
    }

    pub(super) fn is_empty(&self) -> bool {
        self.needed_after.is_empty()
    }

    pub(super) fn needed(&self) -> impl Iterator<Item = &Value> {
        self.needed_after.values().flatten()
    }
}

impl Translator<'_, '_> {
    pub(super) fn returns_twice(&self, op: Op) -> bool {
        let Some(site) = super::calls::Site::of(self.ir, op) else { return false };
        let callee = site.callee.and_then(|name| self.image.symbol(name).ok());
        callee.is_some_and(|callee| self.image.symbols[callee].returns_twice)
            || !op.discardable_attributes(self.ir).is_empty()
                && listed_attribute(self.ir, op, "llvm.call_attrs", "returns_twice").is_some()
    }

    /// Gives `None` if the call returns once.
    pub(super) fn take_snapshot(&mut self, call: Op) -> Lowered<Option<Snapshot>> {
        let Some(needed) = self.second_returns.needed_after.get(&call).cloned() else { return Ok(None) };
        // `longjmp` puts the stack pointer back, and so the top of a frame that moves.
        let mut slots = Vec::from_iter(self.frame_state());
        for value in needed {
            if let Some(&Held::Spilled(slot)) = self.values.get(&value) {
                slots.push((slot, 16 * self.spread(value)?.parts.len() as u64));
            }
        }
        let copies = slots.into_iter().map(|(slot, size)| {
            let copy = self.slot(size)?;
            self.copy_slot(copy, slot, size);
            Ok((slot, copy, size))
        });
        copies.collect::<Lowered<_>>().map(|copies| Some(Snapshot(copies)))
    }

    pub(super) fn restore(&mut self, snapshot: Snapshot) {
        snapshot.0.into_iter().for_each(|(slot, copy, size)| self.copy_slot(slot, copy, size));
    }

    fn copy_slot(&mut self, to: Slot, from: Slot, size: u64) {
        let (to, from) = (self.slot_access(to), self.slot_access(from));
        self.copy(to, from, size);
    }
}
