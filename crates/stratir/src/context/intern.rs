//! The table that makes equal types and attributes one handle.

use std::any::Any;
use std::cell::Cell;
use std::hash::{BuildHasher, Hash};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU8, AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use hashbrown::HashTable;

use super::append_vec::AppendVec;
use crate::define::ElementDefinition;
use crate::{Element, Type};

const SHARDS: usize = 16;
const FIRST_SEGMENT_BITS: u32 = 12;
const RECENT: usize = 2048;
/// An origin is a number of this many bits, and so is an index. Their sum leaves the top bit of a word free.
pub(crate) const ORIGIN_BITS: u32 = 30;
/// 2^32 divided by the golden ratio. Its multiples keep as far from all the earlier ones as those of any number can.
const GOLDEN_STEP: u32 = 0x9e37_79b9;

thread_local! {
    /// Guesses by hash. A guess is compared with the entry before use, so contexts can share it.
    static RECENT_IDS: [Cell<u32>; RECENT] = const { [const { Cell::new(u32::MAX) }; RECENT] };
}

/// The index of an interned type or attribute, counted from its context's origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ElementId(NonZeroU32);

impl ElementId {
    #[inline]
    pub(crate) fn from_word(word: u32) -> Option<Self> {
        NonZeroU32::new(word).map(Self)
    }

    #[inline]
    pub(crate) fn word(self) -> u32 {
        self.0.get()
    }
}

/// What an element holds at any depth, so that most need never be searched.
pub(crate) mod contains {
    /// Something that is printed under an alias, or numbered or listed once for the file.
    pub(crate) const FILE_SCOPED: u8 = 1;
    pub(crate) const SYMBOL_REF: u8 = 2;
}

pub(crate) struct Entry {
    pub(crate) definition: &'static ElementDefinition,
    pub(crate) data: Box<dyn Any + Send + Sync>,
    /// The type of an attribute that has one.
    pub(crate) ty: Option<Type>,
    pub(crate) depth: u16,
    pub(crate) contains: u8,
}

pub(crate) struct Interner {
    /// The word of the first element. Contexts have origins that are far apart, so the handles of one are out of
    /// range in another, and the check of bounds that each access needs anyway refuses them.
    pub(crate) origin: u32,
    entries: AppendVec<Entry, FIRST_SEGMENT_BITS>,
    shards: [Mutex<HashTable<(u32, u32)>>; SHARDS],
    any_contains: AtomicU8,
}

impl Interner {
    pub(crate) fn new() -> Self {
        static POSITION: AtomicU32 = AtomicU32::new(0);
        let origin = 1 + (POSITION.fetch_add(GOLDEN_STEP, Ordering::Relaxed) >> (u32::BITS - ORIGIN_BITS));
        Self { origin, entries: AppendVec::new(), shards: Default::default(), any_contains: AtomicU8::new(0) }
    }

    /// How many elements there are.
    pub(crate) fn len(&self) -> usize {
        self.entries.len() as usize
    }

    /// The element's position among them. It depends on scheduling, so it is good only for an index into an array.
    #[inline]
    pub(crate) fn index(&self, id: ElementId) -> u32 {
        id.word().wrapping_sub(self.origin)
    }

    #[inline]
    fn try_entry(&self, id: ElementId) -> Option<&Entry> {
        self.entries.get(self.index(id))
    }

    #[inline]
    #[track_caller]
    pub(crate) fn entry(&self, id: ElementId) -> &Entry {
        match self.try_entry(id) {
            Some(entry) => entry,
            None => foreign("type or attribute"),
        }
    }

    #[inline]
    pub(crate) fn holds(&self, id: ElementId) -> bool {
        self.index(id) < self.entries.len()
    }

    /// Panics unless `id` is of this context. It is for a handle that is about to be stored without being read.
    #[inline]
    #[track_caller]
    pub(crate) fn check(&self, id: ElementId) {
        if !self.holds(id) {
            foreign("type or attribute");
        }
    }

    pub(crate) fn any_contains(&self, flag: u8) -> bool {
        self.any_contains.load(Ordering::Relaxed) & flag != 0
    }

    /// Finds the element for which `matches` holds, or adds the one that `make` gives.
    #[inline]
    #[track_caller]
    pub(crate) fn intern<K: Hash, D: Any + Send + Sync>(
        &self,
        definition: &'static ElementDefinition,
        key: K,
        matches: impl Fn(&D, &K) -> bool,
        make: impl FnOnce(K) -> D,
    ) -> ElementId {
        let hash = foldhash::fast::FixedState::with_seed(std::ptr::from_ref(definition) as u64).hash_one(&key);
        let is_it = |index: u32| {
            self.entries.get(index).and_then(|entry| entry.data.downcast_ref()).is_some_and(|data| matches(data, &key))
        };
        let recent = hash as usize % RECENT;
        let mut index = RECENT_IDS.with(|ids| ids[recent].get());
        if !is_it(index) {
            index = match self.find(hash, &is_it) {
                Ok(index) => index,
                Err(shard) => self.add(shard, hash, definition, Box::new(make(key))),
            };
            RECENT_IDS.with(|ids| ids[recent].set(index));
        }
        ElementId(NonZeroU32::MIN.saturating_add(self.origin - 1 + index))
    }

    /// The element's index, or else the locked shard where it belongs. Not generic, to keep builds quick.
    fn find(&self, hash: u64, is_it: &dyn Fn(u32) -> bool) -> Result<u32, LockedShard<'_>> {
        let shard = self.shards[(hash >> 16) as usize % SHARDS].lock().unwrap_or_else(PoisonError::into_inner);
        let short = shorten(hash);
        let found = shard.find(widen(short), |&(other, index)| other == short && is_it(index));
        found.map(|&(_, index)| index).ok_or(shard)
    }

    #[track_caller]
    fn add(
        &self,
        mut shard: LockedShard<'_>,
        hash: u64,
        definition: &'static ElementDefinition,
        data: Box<dyn Any + Send + Sync>,
    ) -> u32 {
        let (mut depth, mut contains) = (0, definition.own_contents(&*data));
        // A panic in the closure would not name the caller's line.
        let mut has_foreign_child = false;
        (definition.visit)(&*data, &mut |child: Element| match self.try_entry(child.id()) {
            Some(child) => {
                depth = depth.max(child.depth.saturating_add(1));
                contains |= child.contains;
            }
            None => has_foreign_child = true,
        });
        if has_foreign_child {
            foreign("type or attribute");
        }
        // Threads that only read the flags keep their copies of them.
        if contains & !self.any_contains.load(Ordering::Relaxed) != 0 {
            self.any_contains.fetch_or(contains, Ordering::Relaxed);
        }
        let ty = definition.self_type.map(|self_type| self_type(&*data));
        let index = self.entries.push(Entry { definition, data, ty, depth, contains });
        shard.insert_unique(widen(shorten(hash)), (shorten(hash), index), |&(hash, _)| widen(hash));
        index
    }
}

#[cold]
#[track_caller]
pub(crate) fn foreign(noun: &str) -> ! {
    panic!("this {noun} belongs to another `Context`")
}

type LockedShard<'a> = MutexGuard<'a, HashTable<(u32, u32)>>;

fn shorten(hash: u64) -> u32 {
    (hash >> 32) as u32
}

/// The table reads both ends of a hash.
#[inline]
fn widen(short_hash: u32) -> u64 {
    u64::from(short_hash) << 32 | u64::from(short_hash)
}
