//! Where a brace is missing or too many.
//!
//! One such brace changes the meaning of all that follows, so only indentation can tell where it is. That is asked only
//! if the braces do not match, so valid text may be laid out in any way.

use std::ops::Range;

use super::tokens::{Tokens, indent_at};
use crate::text::parse::Reader;

/// How a region is indented.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    /// That of its op. Absent if that does not start a line, and at the top of the file.
    pub(super) owner_indent: Option<usize>,
    /// Whether indentation seems to be in use here.
    pub(super) is_indented: bool,
}

impl Layout {
    /// For the region whose first thing is at `first`.
    pub(super) fn new(text: &str, owner_indent: Option<usize>, first: usize) -> Self {
        let is_indented = match (owner_indent, indent_at(text, first)) {
            (Some(owner), Some(inner)) => owner > 0 || inner > 0 || text[first..].starts_with('^'),
            (owner, None) => owner.is_some(),
            (None, _) => false,
        };
        Self { owner_indent, is_indented }
    }
}

pub(super) struct Braces {
    window: Range<usize>,
    /// How many more `{` than `}` the window has. They are counted at the first odd indentation.
    surplus: Option<isize>,
    /// How much of that is accounted for.
    mended: isize,
}

impl Braces {
    pub(super) fn new(window: Range<usize>) -> Self {
        Self { window, surplus: None, mended: 0 }
    }

    fn surplus(&mut self, text: &str) -> isize {
        let count = || {
            let tokens = Tokens::new(&text[..self.window.end], self.window.start);
            tokens.map(|token| isize::from(token.text() == "{") - isize::from(token.text() == "}")).sum()
        };
        *self.surplus.get_or_insert_with(count) - self.mended
    }
}

impl Reader<'_> {
    fn surplus(&mut self) -> isize {
        let text = self.parser.source;
        self.recovery().braces.surplus(text)
    }

    /// Accounts for `surplus` more `{` than `}` at `offset`.
    pub(super) fn mend_braces(&mut self, offset: usize, surplus: isize) {
        let recovery = self.recovery();
        recovery.braces.mended += surplus;
        recovery.unmatched_braces.push(offset);
    }

    /// The indentation of the current region's op, if the region can be expected to go by it.
    fn reliable_indent(&mut self) -> Option<usize> {
        let layout = self.recovery().region.layout;
        layout.owner_indent.filter(|_| layout.is_indented)
    }

    /// Whether the current region's `}` belongs before the next thing.
    pub(super) fn lacks_closing_brace(&mut self) -> bool {
        let (Some(owner), Some(next)) = (self.reliable_indent(), indent_at(self.parser.source, self.parser.at)) else {
            return false;
        };
        // Labels and the closing brace line up with the region's op.
        let is_outside = if matches!(self.parser.peek(), b'}' | b'^') { next < owner } else { next <= owner };
        is_outside && self.surplus() > 0
    }

    /// Whether the `}` at `offset` is one too many, and does not close the current region.
    pub(super) fn is_stray_brace(&mut self, offset: usize) -> bool {
        let Some(owner) = self.reliable_indent() else { return false };
        indent_at(self.parser.source, offset).is_none_or(|indent| indent > owner) && self.surplus() < 0
    }

    /// Whether what is at `next` starts a region of the current op, which lacks its `{`.
    pub(super) fn lacks_opening_brace(&mut self, next: usize) -> bool {
        let (Some(own), Some(inner)) = (self.recovery().op.indent, indent_at(self.parser.source, next)) else {
            return false;
        };
        inner > own && !matches!(self.parser.byte_at(next), b'}' | 0) && self.surplus() < 0
    }
}
