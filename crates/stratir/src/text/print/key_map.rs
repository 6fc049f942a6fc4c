//! Tables by *key*: a type, attribute or location that may get an alias. A [`Location`] can hold any of these.
//!
//! Debug information has a key for most ops, and a hash table of them would miss the cache at each use. But interned
//! things are numbered in much the order in which they are printed, so arrays keep neighbours together. The arrays
//! come in pages that are made on demand, so that printing one op costs little in a large context.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use hashbrown::{HashMap, HashSet};

use crate::{Attribute, Context, Location};

const PAGE_LENGTH: usize = 1 << 10;

pub(super) struct KeyMap<V> {
    pages: Vec<Option<Box<[Option<V>; PAGE_LENGTH]>>>,
    /// The packed locations and the unknown one, which are not interned.
    places: HashMap<Location, V>,
}

impl<V> Default for KeyMap<V> {
    fn default() -> Self {
        Self { pages: Vec::new(), places: HashMap::new() }
    }
}

impl<V: Copy> KeyMap<V> {
    #[inline]
    pub(super) fn get(&self, context: &Context, key: Location) -> Option<V> {
        let Some(element) = key.attribute() else { return self.places.get(&key).copied() };
        let (page, offset) = page_and_offset(context, element);
        self.pages.get(page)?.as_ref()?[offset]
    }

    /// `key` must be of this context.
    #[inline]
    pub(super) fn insert(&mut self, context: &Context, key: Location, value: V) {
        let Some(element) = key.attribute() else {
            self.places.insert(key, value);
            return;
        };
        let (page, offset) = page_and_offset(context, element);
        if page >= self.pages.len() {
            self.pages.resize(page + 1, None);
        }
        self.pages[page].get_or_insert_with(|| Box::new([None; PAGE_LENGTH]))[offset] = Some(value);
    }

    pub(super) fn filter_map<W>(self, change: impl Fn(V) -> Option<W>) -> KeyMap<W> {
        let change_page = |page: Box<[Option<V>; PAGE_LENGTH]>| Box::new(page.map(|value| value.and_then(&change)));
        // With the same hasher and size, the new table is filled from start to end.
        let mut places = HashMap::with_capacity_and_hasher(self.places.len(), self.places.hasher().clone());
        places.extend(self.places.into_iter().filter_map(|(key, value)| Some((key, change(value)?))));
        KeyMap { pages: self.pages.into_iter().map(|page| page.map(change_page)).collect(), places }
    }
}

/// A set of interned things that threads add to, in order to agree on who deals with each.
pub(super) struct Claims {
    pages: Vec<OnceLock<Box<[AtomicBool; PAGE_LENGTH]>>>,
    /// Those past the last page, which a hook has made while it printed.
    newer: Mutex<HashSet<Attribute>>,
}

impl Claims {
    pub(super) fn new(context: &Context) -> Self {
        let page_count = context.interner.len().div_ceil(PAGE_LENGTH);
        Self { pages: (0..page_count).map(|_| OnceLock::new()).collect(), newer: Mutex::default() }
    }

    /// Returns true to the first caller for each element, and to no other.
    #[inline]
    pub(super) fn claim(&self, context: &Context, element: Attribute) -> bool {
        let (page, offset) = page_and_offset(context, element);
        let Some(page) = self.pages.get(page) else {
            return self.newer.lock().unwrap_or_else(PoisonError::into_inner).insert(element);
        };
        let is_claimed = &page.get_or_init(|| Box::new([const { AtomicBool::new(false) }; PAGE_LENGTH]))[offset];
        // A write would take the line of cache from the other threads, and most claims come too late.
        !is_claimed.load(Ordering::Relaxed) && !is_claimed.swap(true, Ordering::Relaxed)
    }
}

#[inline]
fn page_and_offset(context: &Context, element: Attribute) -> (usize, usize) {
    let index = context.interner.index(element.0) as usize;
    (index / PAGE_LENGTH, index % PAGE_LENGTH)
}
