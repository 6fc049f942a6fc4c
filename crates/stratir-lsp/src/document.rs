//! An open file, and the analyses of its pieces.

use std::collections::VecDeque;
use std::ops::Range;

use memchr::memmem;
use serde_json::{Value, json};
use stratir::Context;
use stratir::test_files::{SPLIT_MARKER, split_markers};
use stratir::text::{Analysis, analyze};

use crate::protocol::{Position, PositionRange};
use crate::text::Text;

pub(crate) struct Document {
    pub(crate) uri: String,
    pub(crate) version: Option<i64>,
    pub(crate) text: Text,
    /// Each with its offset. There are none until the text is analysed.
    analyses: Vec<(usize, Analysis)>,
    allows_unregistered: bool,
    /// Whether the text has changed since it was analysed.
    pub(crate) is_stale: bool,
}

/// The text between two split markers, or all of a document that has none. Its offsets count from its own start.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'a> {
    document: &'a Document,
    start: usize,
    pub(crate) analysis: &'a Analysis,
}

impl Document {
    pub(crate) fn new(uri: String, version: Option<i64>, text: Text) -> Self {
        Self { uri, version, text, analyses: Vec::new(), allows_unregistered: false, is_stale: true }
    }

    /// Brings the analyses up to date. If a hook panics, none is left.
    pub(crate) fn analyse(&mut self, new_context: &dyn Fn() -> Context) {
        if !self.is_stale {
            return;
        }
        let (text, mut old) = (self.text.as_str(), VecDeque::from(std::mem::take(&mut self.analyses)));
        let commands = run_lines(text);
        let has_flag = |flag| commands.iter().any(|command| command.contains(flag));
        let allows_unregistered = has_flag("-allow-unregistered-dialect");
        if std::mem::replace(&mut self.allows_unregistered, allows_unregistered) != allows_unregistered {
            old.clear();
        }
        let new_context = || {
            let mut context = new_context();
            context.allow_unregistered_dialects(allows_unregistered || context.allows_unregistered_dialects());
            context
        };
        let ranges = piece_ranges(text, commands.is_empty() || has_flag("-split-input-file"));

        // When a marker comes or goes, the pieces after it are still the same.
        let is_same = |(range, old): &(&Range<usize>, &(usize, Analysis))| text[(*range).clone()] == *old.1.text();
        let same_at_end = ranges.iter().rev().zip(old.iter().rev()).take_while(is_same).count();
        let at_end = old.split_off(old.len() - same_at_end);
        let mut reused: Vec<_> = old.into_iter().map(Some).collect();
        reused.resize_with(ranges.len() - same_at_end, || None);
        reused.extend(at_end.into_iter().map(Some));

        let analyse = |(range, old): (Range<usize>, Option<(usize, Analysis)>)| match old {
            Some((_, mut analysis)) => {
                analysis.update(&text[range.clone()], new_context);
                (range.start, analysis)
            }
            None => (range.start, analyze(new_context(), &text[range])),
        };
        self.analyses = ranges.into_iter().zip(reused).map(analyse).collect();
        self.is_stale = false;
    }

    pub(crate) fn pieces(&self) -> impl DoubleEndedIterator<Item = Piece<'_>> {
        self.analyses.iter().map(|(start, analysis)| Piece { document: self, start: *start, analysis })
    }

    /// The piece that holds a position, and the offset in it.
    pub(crate) fn locate(&self, position: Position) -> (Piece<'_>, usize) {
        let offset = self.text.offset(position);
        let piece = self.pieces().rfind(|piece| piece.start <= offset).expect("the document is analysed");
        (piece, offset - piece.start)
    }
}

/// The commands of a test file, whose flags say how it is meant to be read.
fn run_lines(text: &str) -> Vec<&str> {
    let starts = memmem::find_iter(text.as_bytes(), "// RUN:");
    starts.filter_map(|start| text[start..].lines().next()).collect()
}

/// Each piece but the first starts with its marker. One that shares its line with other text is taken for a comment.
fn piece_ranges(text: &str, splits: bool) -> Vec<Range<usize>> {
    let is_alone = |&at: &usize| {
        let (before, after) = (text[..at].trim_end_matches([' ', '\t']), &text[at + SPLIT_MARKER.len()..]);
        let ends_line =
            after.trim_start_matches([' ', '\t']).chars().next().is_none_or(|next| matches!(next, '\r' | '\n'));
        before.ends_with(['\r', '\n']) && ends_line
    };
    let cuts = split_markers(if splits { text } else { "" }, SPLIT_MARKER).filter(is_alone);
    let bounds: Vec<_> = [0].into_iter().chain(cuts).chain([text.len()]).collect();
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

impl<'a> Piece<'a> {
    pub(crate) fn text(self) -> &'a str {
        self.analysis.text()
    }

    pub(crate) fn context(self) -> &'a Context {
        self.analysis.context()
    }

    pub(crate) fn uri(self) -> &'a str {
        &self.document.uri
    }

    /// Those of the document's `bytes` that are in the piece.
    pub(crate) fn share_of(self, bytes: &Range<usize>) -> Range<usize> {
        let own = |offset: usize| offset.saturating_sub(self.start).min(self.text().len());
        own(bytes.start)..own(bytes.end)
    }

    /// The document's line that holds `offset`, counted from 0.
    pub(crate) fn line(self, offset: usize) -> usize {
        self.document.text.position(self.start + offset).line
    }

    pub(crate) fn range(self, bytes: Range<usize>) -> PositionRange {
        self.document.text.range(self.start + bytes.start..self.start + bytes.end)
    }

    pub(crate) fn location(self, bytes: Range<usize>) -> Value {
        json!({ "uri": self.uri(), "range": self.range(bytes) })
    }
}
