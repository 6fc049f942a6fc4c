//! A vector that many threads push to and read from, with no lock on reads.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

const FIRST_SEGMENT_BITS: u32 = 8;
const SEGMENTS: usize = 24;

/// Each segment is twice as long as the one before it, so items never move.
pub(crate) struct AppendVec<T> {
    segments: [OnceLock<Box<[OnceLock<T>]>>; SEGMENTS],
    len: AtomicU32,
}

impl<T> AppendVec<T> {
    pub(crate) fn new() -> Self {
        Self { segments: [const { OnceLock::new() }; SEGMENTS], len: AtomicU32::new(0) }
    }

    pub(crate) fn push(&self, item: T) -> u32 {
        let index = self.len.fetch_add(1, Ordering::Relaxed);
        assert!(index < 1 << 31, "a context holds at most 2^31 types and attributes");
        let (segment, offset) = locate(index);
        let length = 1usize << (segment as u32 + FIRST_SEGMENT_BITS);
        self.segments[segment].get_or_init(|| (0..length).map(|_| OnceLock::new()).collect())[offset]
            .get_or_init(|| item);
        index
    }

    #[inline]
    pub(crate) fn get(&self, index: u32) -> Option<&T> {
        let (segment, offset) = locate(index);
        self.segments.get(segment)?.get()?.get(offset)?.get()
    }
}

#[inline]
fn locate(index: u32) -> (usize, usize) {
    let biased = u64::from(index) + (1 << FIRST_SEGMENT_BITS);
    let top_bit = biased.ilog2();
    ((top_bit - FIRST_SEGMENT_BITS) as usize, (biased - (1 << top_bit)) as usize)
}
