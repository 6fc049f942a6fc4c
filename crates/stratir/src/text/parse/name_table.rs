//! A table from the names of values, or of blocks, to what they stand for.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::ir::unit::NONE;

/// A name whose number is further than this beyond all before it is hashed, so that it cannot waste memory.
const LARGEST_GAP: usize = 32;

/// Most names count up. Those index a list, so that a huge function does not miss the cache at each of them.
pub(super) struct NameTable<'a, T> {
    oldest_first: Vec<(Name<'a>, T)>,
    /// Positions in `oldest_first` by number, or `NONE`.
    numbered: Vec<u32>,
    hashed: HashTable<Hashed>,
    hasher: DefaultHashBuilder,
}

/// The position of a name that is not numbered. With its hash at hand, the table grows without reading the names.
#[derive(Clone, Copy)]
struct Hashed {
    position: u32,
    hash: u32,
}

/// The table takes bits from both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << u32::BITS | u64::from(hash)
}

impl<T> Default for NameTable<'_, T> {
    fn default() -> Self {
        Self { oldest_first: Vec::new(), numbered: Vec::new(), hashed: HashTable::new(), hasher: Default::default() }
    }
}

impl<'a, T> NameTable<'a, T> {
    pub(super) fn entries(&self) -> &[(Name<'a>, T)] {
        &self.oldest_first
    }

    #[inline]
    fn hash(&self, name: Name<'_>) -> u32 {
        self.hasher.hash_one(name) as u32
    }

    #[inline]
    fn position(&self, name: Name<'_>, number: Option<usize>) -> Option<usize> {
        let by_hash = || {
            let hash = self.hash(name);
            let is_it = |entry: &Hashed| entry.hash == hash && self.oldest_first[entry.position as usize].0 == name;
            self.hashed.find(widened(hash), is_it).map(|entry| &entry.position)
        };
        let by_number = number.and_then(|number| self.numbered.get(number)).filter(|&&at| at != NONE);
        by_number.or_else(by_hash).map(|&at| at as usize)
    }

    #[inline]
    pub(super) fn get(&self, name: Name<'_>) -> Option<&T> {
        Some(&self.oldest_first[self.position(name, name.number())?].1)
    }

    /// What the name stands for, which is what `make` gives if it is new.
    #[inline]
    pub(super) fn get_or_insert_with(&mut self, name: Name<'a>, make: impl FnOnce() -> T) -> &mut T {
        let (number, fresh) = (name.number(), self.oldest_first.len());
        if let Some(known) = self.position(name, number) {
            return &mut self.oldest_first[known].1;
        }
        if let Some(number) = number.filter(|&number| number <= self.numbered.len() + LARGEST_GAP) {
            self.numbered.resize(self.numbered.len().max(number + 1), NONE);
            self.numbered[number] = fresh as u32;
        } else {
            let entry = Hashed { position: fresh as u32, hash: self.hash(name) };
            self.hashed.insert_unique(widened(entry.hash), entry, |entry| widened(entry.hash));
        }
        self.oldest_first.push((name, make()));
        &mut self.oldest_first[fresh].1
    }

    /// Forgets all but the oldest `count`.
    pub(super) fn truncate(&mut self, count: usize) {
        // Clearing costs time in the table's size, which a large function may have left far above its length.
        if count == 0 && self.hashed.capacity() <= 64 * (self.oldest_first.len() + 1) {
            self.hashed.clear();
            self.numbered.clear();
            return self.oldest_first.clear();
        }
        for ((name, _), position) in self.oldest_first.drain(count..).zip(count as u32..) {
            if let Some(entry) = name.number().and_then(|number| self.numbered.get_mut(number))
                && *entry == position
            {
                *entry = NONE;
            } else if let hash = widened(self.hasher.hash_one(name) as u32)
                && let Ok(entry) = self.hashed.find_entry(hash, |entry| entry.position == position)
            {
                entry.remove();
            }
        }
    }
}

/// The name of a value or block. Most are short, and are hashed and compared as one number.
#[derive(Clone, Copy, Eq)]
pub(super) struct Name<'a> {
    head: u64,
    pub(super) text: &'a str,
}

impl<'a> Name<'a> {
    const HEAD: usize = size_of::<u64>();
    const MOST_DIGITS: usize = 9;

    #[inline]
    pub(super) fn new(source: &'a str, range: Range<usize>) -> Self {
        let (rest, text) = (&source.as_bytes()[range.start..], &source[range]);
        let window =
            rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
        Self { head: u64::from_le_bytes(window) & u64::MAX >> (8 * Self::HEAD.saturating_sub(text.len())), text }
    }

    /// The number in a name such as the printer gives: `%12` or `^bb12`.
    #[inline]
    fn number(&self) -> Option<usize> {
        let digits = match self.text.as_bytes() {
            [b'%', digits @ ..] | [b'^', b'b', b'b', digits @ ..] => digits,
            _ => return None,
        };
        // `%01` is another name than `%1`.
        if matches!(digits, [] | [b'0', _, ..]) || digits.len() > Self::MOST_DIGITS {
            return None;
        }
        digits
            .iter()
            .try_fold(0, |number, digit| digit.is_ascii_digit().then(|| 10 * number + usize::from(digit - b'0')))
    }

    #[inline]
    fn tail(&self) -> Option<&'a [u8]> {
        self.text.as_bytes().get(Self::HEAD..)
    }
}

impl PartialEq for Name<'_> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.head == other.head && self.tail() == other.tail()
    }
}

impl Hash for Name<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.head);
        self.tail().into_iter().for_each(|tail| state.write(tail));
    }
}
