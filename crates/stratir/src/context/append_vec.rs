//! A vector that many threads push to and read from, with no lock on reads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use super::intern::ORIGIN_BITS;

const SEGMENTS: usize = ORIGIN_BITS as usize;

/// Each segment is as long as all those before it, so items never move. The first has `2^FIRST_BITS` items.
pub(crate) struct AppendVec<T, const FIRST_BITS: u32> {
    /// The earliest items are read the most, so their segment is always there.
    first: Box<[OnceLock<T>]>,
    later: [OnceLock<Box<[OnceLock<T>]>>; SEGMENTS],
    len: AtomicU32,
}

fn new_segment<T>(length: usize) -> Box<[OnceLock<T>]> {
    (0..length).map(|_| OnceLock::new()).collect()
}

impl<T, const FIRST_BITS: u32> AppendVec<T, FIRST_BITS> {
    const FIRST_LENGTH: usize = 1 << FIRST_BITS;

    pub(crate) fn new() -> Self {
        Self {
            first: new_segment(Self::FIRST_LENGTH),
            later: [const { OnceLock::new() }; SEGMENTS],
            len: AtomicU32::new(0),
        }
    }

    pub(crate) fn push(&self, item: T) -> u32 {
        let index = self.len.fetch_add(1, Ordering::Relaxed);
        assert!(index < 1 << ORIGIN_BITS, "a context holds at most 2^{ORIGIN_BITS} types and attributes");
        let slot = self.first.get(index as usize).unwrap_or_else(|| {
            let (segment, offset) = locate(index, FIRST_BITS);
            &self.later[segment].get_or_init(|| new_segment(Self::FIRST_LENGTH << segment))[offset]
        });
        slot.get_or_init(|| item);
        index
    }

    #[inline]
    pub(crate) fn len(&self) -> u32 {
        self.len.load(Ordering::Relaxed)
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> Option<&T> {
        match self.first.get(index as usize) {
            Some(slot) => slot.get(),
            None => self.get_later(index),
        }
    }

    #[inline(never)]
    fn get_later(&self, index: u32) -> Option<&T> {
        let (segment, offset) = locate(index, FIRST_BITS);
        self.later.get(segment)?.get()?.get(offset)?.get()
    }
}

/// The later segment of an index that is not in the first, and the place in it.
#[inline]
fn locate(index: u32, first_bits: u32) -> (usize, usize) {
    let top_bit = index.ilog2();
    ((top_bit - first_bits) as usize, (index - (1 << top_bit)) as usize)
}
