//! Errors of every origin, as ranges in an editor.

use std::ops::Range;

use stratir::{Diagnostic, Severity, text};

use crate::protocol::{File, Problem, Request};

impl Problem {
    /// `range` is in bytes.
    pub(crate) fn new(request: &Request, file: File, range: Range<usize>, severity: Severity, message: String) -> Self {
        let text = request.text(file);
        let [from, to] = [range.start, range.end].map(|at| text[..text.floor_char_boundary(at)].encode_utf16().count());
        let severity = match severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            _ => "info",
        };
        Self { file, from, to, severity, message }
    }

    pub(crate) fn of_analysis(request: &Request, file: File, found: &text::Problem) -> Self {
        let message = with_notes(found.message(), found.notes().iter().map(text::Problem::message));
        Self::new(request, file, found.range(), found.severity(), message)
    }

    /// Underlines the word at the diagnostic's place. One with no place in any editor goes to the start of `fallback`.
    pub(crate) fn of_diagnostic(request: &Request, fallback: File, diagnostic: &Diagnostic) -> Self {
        let found = diagnostic.place().and_then(|(name, line, column)| {
            let file = File::ALL.into_iter().find(|file| file.name() == name)?;
            Some((file, word_at(request.text(file), line, column)))
        });
        let (file, range) = found.unwrap_or((fallback, 0..0));
        let message = with_notes(diagnostic.message(), diagnostic.notes().iter().map(Diagnostic::message));
        Self::new(request, file, range, diagnostic.severity(), message)
    }
}

fn with_notes<'a>(message: &str, notes: impl Iterator<Item = &'a str>) -> String {
    notes.fold(message.to_owned(), |text, note| text + "\nnote: " + note)
}

/// Lines and columns count from 1, and columns are bytes.
fn word_at(text: &str, line: u32, column: u32) -> Range<usize> {
    let line_start: usize = text.split_inclusive('\n').take(line.saturating_sub(1) as usize).map(str::len).sum();
    let start = text.floor_char_boundary(line_start.saturating_add(column.saturating_sub(1) as usize));
    let length = text[start..].find(|c: char| c.is_whitespace() || "(<,".contains(c));
    start..length.map_or(text.len(), |length| start + length)
}
