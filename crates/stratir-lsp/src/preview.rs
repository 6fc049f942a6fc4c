//! The errors at the top of a long file, ahead of its analysis.
//!
//! All of a file depends on its first aliases and on the header of its module, so an edit to those reads it all again.
//! While they are being typed they are mostly wrong, and reading just them shows that.

use serde_json::Value;
use stratir::Context;
use stratir::text::SpanKind;

use crate::diagnostics::diagnostics;
use crate::document::Document;
use crate::text::Text;

/// A shorter rest of the file is read at once.
const SHORTEST_REST: usize = 256 << 10;
/// So much of the rest is read too, since the parser looks past the end of a line.
const LOOKAHEAD: usize = 4 << 10;

/// The diagnostics up to the end of the first op's first line, if there are any, only those lines have changed, and the
/// rest had none.
pub(crate) fn preview(document: &Document, new_context: &dyn Fn() -> Context) -> Option<Vec<Value>> {
    let (text, mut pieces) = (document.text.as_str(), document.pieces());
    let old = pieces.next().filter(|_| document.is_stale && pieces.next().is_none())?;
    let first_op = old.analysis.spans().find(|span| span.kind() == SpanKind::Op)?.range().start;
    let old_length = first_op + old.text()[first_op..].find('\n')?;
    let rest = &old.text()[old_length..];
    let was_right = old.analysis.problems().iter().all(|problem| problem.range().end <= old_length);
    if rest.len() < SHORTEST_REST.max(old_length) || !was_right {
        return None;
    }
    let length = text.strip_suffix(rest)?.len();
    let end = text.floor_char_boundary(length + LOOKAHEAD);
    let mut top =
        Document::new(document.uri.clone(), document.version, Text::new(text[..end].into(), document.text.encoding()));
    top.analyse(new_context);
    Some(diagnostics(&top, length)).filter(|found| !found.is_empty())
}
