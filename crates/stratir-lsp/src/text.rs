//! The text of a document, and the way between its bytes and the editor's lines and characters.

use std::cell::Cell;
use std::ops::Range;

use crate::protocol::{Change, Position, PositionRange};

/// What the characters of a position count.
#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    /// The first of those that the editor offers and the server knows. All editors know UTF-16.
    pub(crate) fn choose<'a>(offered: impl IntoIterator<Item = &'a str>) -> Self {
        let known = |name| [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|known| known.name() == name);
        offered.into_iter().find_map(known).unwrap_or(Self::Utf16)
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }

    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

pub(crate) struct Text {
    contents: String,
    line_starts: Vec<usize>,
    encoding: Encoding,
    /// The last offset that was converted, with its character. Without it, many places on one line would take quadratic
    /// time.
    last: Cell<(usize, usize)>,
}

/// The offset after each line end that ends in `range`. For the protocol, a lone `\r` is one too.
fn line_starts_in(text: &str, range: Range<usize>) -> impl Iterator<Item = usize> {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', &bytes[range.clone()]).map(move |at| range.start + at);
    ends.filter(|&at| !bytes[at..].starts_with(b"\r\n")).map(|at| at + 1)
}

impl Text {
    pub(crate) fn new(contents: String, encoding: Encoding) -> Self {
        let line_starts = [0].into_iter().chain(line_starts_in(&contents, 0..contents.len())).collect();
        Self { contents, line_starts, encoding, last: Cell::default() }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.contents
    }

    pub(crate) fn encoding(&self) -> Encoding {
        self.encoding
    }

    pub(crate) fn apply(&mut self, change: Change) {
        let Some(range) = change.range else { return *self = Self::new(change.text, self.encoding) };
        let Range { start, end } = self.bytes(range);
        self.contents.replace_range(start..end, &change.text);
        // Whether a `\r` just before the change ends a line depends on what follows it.
        let (from, new_end) = (start.saturating_sub(1), start + change.text.len());
        let index_after = |offset| self.line_starts.partition_point(|&line_start| line_start <= offset);
        let replaced = index_after(from)..index_after(end);
        self.line_starts[replaced.end..].iter_mut().for_each(|line_start| *line_start = *line_start - end + new_end);
        self.line_starts.splice(replaced, line_starts_in(&self.contents, from..new_end));
        self.last.take();
    }

    /// A position past the end of its line or of the text means that end, and one inside a character its start.
    pub(crate) fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line) else { return self.contents.len() };
        let mut passed = 0;
        let stop = self.contents[start..].char_indices().find(|&(_, next)| {
            passed += self.encoding.width(next);
            passed > position.character || matches!(next, '\r' | '\n')
        });
        stop.map_or(self.contents.len(), |(length, _)| start + length)
    }

    pub(crate) fn bytes(&self, range: PositionRange) -> Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let width =
            |range: Range<usize>| self.contents[range].chars().map(|next| self.encoding.width(next)).sum::<usize>();
        let character = match (self.line_starts[line], self.last.get()) {
            (start, (last, character)) if (start..=offset).contains(&last) => character + width(last..offset),
            (start, _) => width(start..offset),
        };
        self.last.set((offset, character));
        Position { line, character }
    }

    pub(crate) fn range(&self, bytes: Range<usize>) -> PositionRange {
        PositionRange { start: self.position(bytes.start), end: self.position(bytes.end) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_keep_the_lines_of_a_new_text() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = Text::new(String::new(), Encoding::Utf16);
        for _ in 0..5000 {
            let start = Position { line: random.usize(..=text.line_starts.len()), character: random.usize(..4) };
            let end = Position { line: start.line + random.usize(..2), character: random.usize(..4) };
            let inserted = (0..random.usize(..5)).filter_map(|_| random.choice(['\r', '\n', 'a', 'é', '😀'])).collect();
            text.apply(Change { range: Some(PositionRange { start, end }), text: inserted });
            assert_eq!(text.line_starts, Text::new(text.contents.clone(), Encoding::Utf16).line_starts);
        }
    }
}
