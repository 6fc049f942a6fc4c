//! An error or warning, with the bytes that it is about.

use std::ops::Range;

use super::tokens::Tokens;
use crate::Severity;

/// An error or warning in an [analysed](super::analyze) text, or a note on one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub(super) severity: Severity,
    pub(super) message: String,
    pub(super) range: Range<usize>,
    pub(super) origin: usize,
    pub(super) notes: Vec<Problem>,
}

impl Problem {
    pub(super) fn new(severity: Severity, message: &str, range: Range<usize>) -> Self {
        Self { severity, message: message.into(), origin: range.start, range, notes: Vec::new() }
    }

    /// How serious it is.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The text, without place or severity.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The bytes to underline. For a rule that an op breaks they are its name, whatever its `loc(...)` says.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// The byte at which a [plain parse](crate::Ir::parse) reports it. That may be on another line than its range, as
    /// when the parser took the next op for the rest of an unfinished one.
    pub fn origin(&self) -> usize {
        self.origin
    }

    /// The notes that go with it.
    pub fn notes(&self) -> &[Problem] {
        &self.notes
    }

    pub(super) fn map_offsets(&mut self, map: &impl Fn(usize) -> usize) {
        self.range = map(self.range.start)..map(self.range.end);
        self.origin = map(self.origin);
        self.notes.iter_mut().for_each(|note| note.map_offsets(map));
    }
}

/// The token at `offset`. Something that is missing has none, and gets the character before it.
pub(super) fn token_range(text: &str, offset: usize) -> Range<usize> {
    let starts_token = text[offset..].starts_with(|next: char| !next.is_ascii_whitespace());
    match starts_token.then(|| Tokens::new(text, offset).next()).flatten() {
        Some(token) => token.range(),
        None => text.floor_char_boundary(offset.saturating_sub(1))..offset,
    }
}
