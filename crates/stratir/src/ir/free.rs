//! The records that can be used again. A freed run holds the link to the next one, so freeing allocates nothing.

use hashbrown::HashMap;

use super::unit::{NONE, UseRecord, ValueRecord};

/// A record with a field that means nothing once it is freed.
pub(crate) trait Linked {
    fn link(&mut self) -> &mut u32;
}

impl Linked for u32 {
    fn link(&mut self) -> &mut u32 {
        self
    }
}

impl Linked for ValueRecord {
    fn link(&mut self) -> &mut u32 {
        &mut self.position
    }
}

impl Linked for UseRecord {
    fn link(&mut self) -> &mut u32 {
        &mut self.next
    }
}

const SHORT: usize = 32;

#[derive(Clone)]
struct Heads {
    short: [u32; SHORT],
    long: HashMap<u32, u32>,
}

/// The first index of the newest freed run of records, by its length.
#[derive(Clone, Default)]
pub(crate) struct FreeRuns(Option<Box<Heads>>);

impl FreeRuns {
    #[inline]
    pub(crate) fn take(&mut self, table: &mut [impl Linked], length: u32) -> Option<u32> {
        let heads = self.0.as_mut()?;
        let head = heads.short.get_mut(length as usize).or_else(|| heads.long.get_mut(&length))?;
        let next = *table.get_mut(*head as usize)?.link();
        Some(std::mem::replace(head, next))
    }

    #[inline]
    pub(crate) fn give(&mut self, table: &mut [impl Linked], start: u32, length: u32) {
        if length > 0 {
            let heads = self.0.get_or_insert_with(|| Box::new(Heads { short: [NONE; SHORT], long: HashMap::new() }));
            let head = heads.short.get_mut(length as usize).unwrap_or_else(|| heads.long.entry(length).or_insert(NONE));
            *table[start as usize].link() = std::mem::replace(head, start);
        }
    }
}

#[derive(Clone, Default)]
pub(crate) struct FreeLists {
    pub(crate) ops: Vec<u32>,
    pub(crate) blocks: Vec<u32>,
    pub(crate) regions: Vec<u32>,
    pub(crate) values: FreeRuns,
    pub(crate) uses: FreeRuns,
    pub(crate) words: FreeRuns,
}
