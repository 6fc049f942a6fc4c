//! Many short lists in one allocation. Thousands of boxes take milliseconds to free, when one thread alone is at work.

use std::ops::Index;

pub(super) struct Pool<T>(Vec<T>);

/// One list of a pool. Its users keep a pool far below 2^32 items.
#[derive(Clone, Copy)]
pub(super) struct Span {
    start: u32,
    end: u32,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Copy> Pool<T> {
    pub(super) fn add(&mut self, items: &[T]) -> Span {
        let start = self.0.len() as u32;
        self.0.extend_from_slice(items);
        Span { start, end: self.0.len() as u32 }
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }
}

impl<T> Index<Span> for Pool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, span: Span) -> &[T] {
        &self.0[span.start as usize..span.end as usize]
    }
}
