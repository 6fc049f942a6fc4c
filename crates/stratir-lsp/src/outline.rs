//! The tree of a document's modules, symbols and aliases.

use serde_json::{Value, json};
use stratir::interfaces::AnyFunction;
use stratir::text::{Span, SpanKind, Tokens};
use stratir::traits::HoldsSymbols;
use stratir::with_stack;

use crate::document::{Document, Piece};
use crate::scopes::Scopes;

/// Readers of JSON limit its depth. What is deeper is listed beside its parent.
const DEEPEST: usize = 32;

const MODULE: u8 = 2;
const FUNCTION: u8 = 12;
const VARIABLE: u8 = 13;
const CONSTANT: u8 = 14;
const TYPE: u8 = 26;

pub(crate) fn outline(document: &Document) -> Value {
    let mut entries = Vec::new();
    for piece in document.pieces() {
        piece.analysis.spans().for_each(|span| add_entries(piece, span, 0, &mut entries));
    }
    entries.into()
}

/// Adds the entry of `span` or, if it gets none, those of what it holds.
fn add_entries(piece: Piece<'_>, span: Span<'_>, depth: usize, entries: &mut Vec<Value>) {
    let add_children = |depth, entries: &mut Vec<Value>| {
        span.children().for_each(|child| with_stack(|| add_entries(piece, child, depth, entries)));
    };
    let Some((name, kind)) = name_and_kind(piece, span) else { return add_children(depth, entries) };
    let mut entry = json!({
        "name": name,
        "detail": span.op_kind().map_or("", |kind| kind.name(piece.context())),
        "kind": kind,
        "range": piece.range(span.range()),
        "selectionRange": piece.range(Scopes::new(piece).name_range(span)),
    });
    if depth == DEEPEST {
        entries.push(entry);
        return add_children(depth, entries);
    }
    let mut children = Vec::new();
    add_children(depth + 1, &mut children);
    entry["children"] = children.into();
    entries.push(entry);
}

fn name_and_kind(piece: Piece<'_>, span: Span<'_>) -> Option<(String, u8)> {
    let (context, written) = (piece.context(), &piece.text()[span.name()]);
    if span.kind() == SpanKind::Alias {
        // Debug information has one for each op.
        let is_location = Tokens::new(piece.text(), span.name().end).nth(1).is_some_and(|first| first.text() == "loc");
        return (!is_location).then(|| (written.into(), if written.starts_with('!') { TYPE } else { CONSTANT }));
    }
    let kind = match span.op_kind() {
        Some(kind) if kind.has_trait::<HoldsSymbols>(context) => MODULE,
        Some(kind) if kind.implements::<AnyFunction>(context) => FUNCTION,
        _ => VARIABLE,
    };
    // Editors refuse a blank name.
    match span.symbol_name().map(|name| name.as_str(context)).filter(|name| !name.trim().is_empty()) {
        Some(name) => Some((name.into(), kind)),
        None => (kind == MODULE).then(|| (written.trim_matches('"').into(), kind)),
    }
}
