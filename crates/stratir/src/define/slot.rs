//! Small dense numbers for Rust types, so that tables need no hashing.

use std::sync::atomic::{AtomicU32, Ordering};

/// Which table a slot indexes.
#[derive(Clone, Copy)]
pub enum SlotSpace {
    Op,
    Element,
    Interface,
}

static NEXT: [AtomicU32; 3] = [const { AtomicU32::new(1) }; 3];

/// An index that is the same in every context of the process, handed out on first use.
pub struct Slot {
    index: AtomicU32,
    space: SlotSpace,
}

impl Slot {
    pub const fn new(space: SlotSpace) -> Self {
        Self { index: AtomicU32::new(0), space }
    }

    #[inline]
    pub(crate) fn index(&self) -> usize {
        match self.index.load(Ordering::Relaxed) {
            0 => self.assign(),
            index => index as usize,
        }
    }

    #[cold]
    fn assign(&self) -> usize {
        let fresh = NEXT[self.space as usize].fetch_add(1, Ordering::Relaxed);
        self.index.compare_exchange(0, fresh, Ordering::Relaxed, Ordering::Relaxed).err().unwrap_or(fresh) as usize
    }
}
