//! The lists of ops in a block and of blocks in a region.
//!
//! Each op has an *order number*, which rises through its block, so one comparison tells which of two ops is first. The
//! numbers have gaps, and a new op usually takes the middle of one. Removing an op changes no number.

use super::unit::{NONE, Unit};
use crate::Context;

/// The distance between the order numbers of ops added at the end of a block.
const STRIDE: u64 = 1 << 24;

impl Unit {
    /// Puts a detached op into `block`, before the op `next` or at the end.
    #[inline]
    pub(crate) fn link_op(&mut self, context: &Context, op: u32, block: u32, next: u32) {
        let previous = match self.ops.get_mut(next as usize) {
            Some(next) => std::mem::replace(&mut next.previous, op),
            None => std::mem::replace(&mut self.blocks[block as usize].last, op),
        };
        match self.ops.get_mut(previous as usize) {
            Some(previous) => previous.next = op,
            None => self.blocks[block as usize].first = op,
        }
        let record = &mut self.ops[op as usize];
        (record.block, record.previous, record.next) = (block, previous, next);
        self.number(op);
        self.index_symbol(context, op);
    }

    pub(crate) fn unlink_op(&mut self, context: &Context, op: u32) {
        self.unindex_symbol(context, op);
        let record = &mut self.ops[op as usize];
        let (block, previous, next) = (std::mem::replace(&mut record.block, NONE), record.previous, record.next);
        (record.previous, record.next) = (NONE, NONE);
        if block == NONE {
            return;
        }
        match self.ops.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => self.blocks[block as usize].first = next,
        }
        match self.ops.get_mut(next as usize) {
            Some(next) => next.previous = previous,
            None => self.blocks[block as usize].last = previous,
        }
    }

    /// Numbers a new op. Where there is no gap, it spreads out the fewest followers that leave a gap as wide as
    /// their count, which costs O(log n) amortised (Dietz and Sleator).
    #[inline]
    fn number(&mut self, op: u32) {
        let record = &self.ops[op as usize];
        let base = self.ops.get(record.previous as usize).map_or(0, |previous| previous.order);
        // The `count` ops from `op` up to `end` get new numbers, between `base` and that of `end`.
        let (mut end, mut count) = (record.next, 1u64);
        let step = loop {
            // Past the last op there is room without limit.
            let Some(record) = self.ops.get(end as usize) else { break STRIDE };
            let room = record.order - base;
            // Asking for the square leaves wide gaps in a crowded stretch, so it is long until that is renumbered again.
            // Even one op needs a gap on each side.
            if room > count * count.max(2) {
                break room / (count + 1);
            }
            end = record.next;
            count += 1;
        };
        let (mut at, mut order) = (op, base);
        while at != end {
            order += step;
            let record = &mut self.ops[at as usize];
            record.order = order;
            at = record.next;
        }
    }

    /// Puts a detached block into `region`, before the block `next` or at the end.
    pub(crate) fn link_block(&mut self, block: u32, region: u32, next: u32) {
        let previous = match self.blocks.get_mut(next as usize) {
            Some(next) => std::mem::replace(&mut next.previous, block),
            None => std::mem::replace(&mut self.regions[region as usize].last, block),
        };
        match self.blocks.get_mut(previous as usize) {
            Some(previous) => previous.next = block,
            None => self.regions[region as usize].first = block,
        }
        let record = &mut self.blocks[block as usize];
        (record.region, record.previous, record.next) = (region, previous, next);
    }

    pub(crate) fn unlink_block(&mut self, block: u32) {
        let record = &mut self.blocks[block as usize];
        let (region, previous, next) = (std::mem::replace(&mut record.region, NONE), record.previous, record.next);
        if region == NONE {
            return;
        }
        match self.blocks.get_mut(previous as usize) {
            Some(previous) => previous.next = next,
            None => self.regions[region as usize].first = next,
        }
        match self.blocks.get_mut(next as usize) {
            Some(next) => next.previous = previous,
            None => self.regions[region as usize].last = previous,
        }
    }

    #[inline]
    pub(crate) fn ops_of(&self, block: u32) -> impl Iterator<Item = u32> + Clone {
        let present = |index: u32| (index != NONE).then_some(index);
        std::iter::successors(present(self.blocks[block as usize].first), move |&op| {
            present(self.ops[op as usize].next)
        })
    }

    #[inline]
    pub(crate) fn blocks_of(&self, region: u32) -> impl Iterator<Item = u32> + Clone {
        let present = |index: u32| (index != NONE).then_some(index);
        let first = present(self.regions[region as usize].first);
        std::iter::successors(first, move |&block| present(self.blocks[block as usize].next))
    }
}
