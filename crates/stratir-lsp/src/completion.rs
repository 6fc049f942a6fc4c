//! What may be typed at the cursor.

use std::ops::Range;

use serde_json::{Value, json};
use stratir::text::{Span, SpanKind, Token, TokenKind, Tokens};

use crate::document::Piece;
use crate::hover::{documentation, markdown, type_list};
use crate::mentions::{Mention, Path, Sort, walk};
use crate::rename::symbol_spelling;
use crate::scopes::{Definition, Scopes};

/// The editor asks by itself after these.
pub(crate) const TRIGGERS: [&str; 6] = ["%", "^", "@", "#", "!", "."];

const FUNCTION: u8 = 3;
const VARIABLE: u8 = 6;
const KEYWORD: u8 = 14;
const REFERENCE: u8 = 18;
const CONSTANT: u8 = 21;

struct Offer {
    label: String,
    kind: u8,
    detail: Option<String>,
}

pub(crate) fn complete(piece: Piece<'_>, offset: usize) -> Value {
    let (text, typed) = (piece.text(), typed_at(piece, offset));
    let mut start = typed.as_ref().map_or(offset, |typed| typed.token.range().start);
    let offers = match typed.as_ref().map(|typed| (typed, typed.token.kind())) {
        Some((
            typed,
            TokenKind::Value | TokenKind::Block | TokenKind::Symbol | TokenKind::Attribute | TokenKind::Type,
        )) if let Some(sort) = typed.sort => names(piece, sort, Some(typed), offset),
        Some((_, TokenKind::String)) if is_place_of_op(text, start) => {
            start += 1;
            op_names(piece)
        }
        None | Some((_, TokenKind::Word | TokenKind::Type)) if is_place_of_op(text, start) => op_names(piece),
        None => names(piece, Sort::Value, None, offset),
        Some(_) => Vec::new(),
    };
    let range = piece.range(start..offset);
    let item = |(index, Offer { label, kind, detail }): (usize, Offer)| {
        let edit = json!({ "range": range, "newText": label });
        let mut item = json!({ "label": label, "kind": kind, "sortText": format!("{index:08}"), "textEdit": edit });
        if let Some(detail) = detail {
            item["detail"] = detail.into();
        }
        item
    };
    json!({ "isIncomplete": false, "items": offers.into_iter().enumerate().map(item).collect::<Vec<_>>() })
}

/// Adds its documentation to the item of an op, once the editor shows it.
pub(crate) fn resolve(context: &stratir::Context, mut item: Value) -> Value {
    if let Some(text) = item["label"].as_str().and_then(|name| documentation(context, name)) {
        item["documentation"] = markdown(&text);
    }
    item
}

/// The token that the cursor is in or just after, unless that is punctuation.
fn typed_at(piece: Piece<'_>, offset: usize) -> Option<Mention<'_>> {
    let (reaches, mut typed) = (|range: Range<usize>| range.start < offset && offset <= range.end, None);
    walk(piece, &reaches, &mut |mention| {
        if reaches(mention.token.range()) && mention.token.kind() != TokenKind::Punctuation {
            typed = Some(mention);
        }
    });
    typed
}

fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\n', '\r']).map_or(0, |end| end + 1)
}

/// Whether only the names of results stand between `offset` and the start of its line, of a region or of a block.
fn is_place_of_op(text: &str, offset: usize) -> bool {
    let line: Vec<_> = Tokens::new(&text[..offset], line_start(text, offset)).collect();
    let names_results = |token: &&Token<'_>| {
        matches!(token.kind(), TokenKind::Value | TokenKind::Number) || [",", ":"].contains(&token.text())
    };
    let before = match &line[..] {
        [before @ .., equals] if equals.text() == "=" => match before.iter().rev().take_while(names_results).count() {
            0 => return false,
            names => &before[..before.len() - names],
        },
        [first, .., last] if first.kind() == TokenKind::Block && last.text() == ":" => return true,
        all => all,
    };
    before.last().is_none_or(|last| last.text() == "{" || line[0].kind() == TokenKind::Block)
}

fn op_names(piece: Piece<'_>) -> Vec<Offer> {
    let context = piece.context();
    context
        .op_kinds()
        .into_iter()
        .map(|kind| Offer { label: kind.name(context).into(), kind: KEYWORD, detail: None })
        .collect()
}

/// The regions around the cursor, with their ops.
fn path_at(piece: Piece<'_>, offset: usize) -> Path<'_> {
    let holds_cursor = |span: &Span<'_>| {
        let range = span.range();
        // A region that lacks its `}` at the end of the text is still open there.
        let is_open = offset == range.end && !piece.text()[range.clone()].ends_with('}');
        matches!(span.kind(), SpanKind::Op | SpanKind::Region)
            && range.start < offset
            && (offset < range.end || is_open)
    };
    let spans =
        std::iter::successors(piece.analysis.spans().find(holds_cursor), |span| span.children().find(holds_cursor));
    spans.fold(Path::default(), |path, span| path.enter(span))
}

/// The names of one sort that can be used at `offset`. Of values, the nearest come first.
fn names<'a>(piece: Piece<'a>, sort: Sort, typed: Option<&Mention<'a>>, offset: usize) -> Vec<Offer> {
    let (text, context, mut scopes) = (piece.text(), piece.context(), Scopes::new(piece));
    let visible = match typed.filter(|typed| !typed.qualifiers.is_empty()) {
        Some(typed) => scopes.qualified(typed).map(Some).into_iter().collect(),
        None => scopes.visible(&path_at(piece, offset), sort),
    };
    let (line_start, mut offers) = (line_start(text, offset), Vec::new());
    for scope in visible {
        let definitions = scopes.definitions(scope, sort).into_iter().map(|(_, definition)| definition);
        let is_being_typed = |span: Span<'_>| span.name().start < offset && offset <= span.name().end;
        let definitions = definitions.filter(|definition| !is_being_typed(definition.span));
        let plain = |span: Span<'_>, kind| Offer { label: text[span.name()].into(), kind, detail: None };
        match sort {
            Sort::Value => {
                // An op that is wrong and on the cursor's line is the one being typed.
                let limit = |value: &Definition<'_>| {
                    if value.span.types().is_empty() && value.op.is_some() { line_start } else { offset }
                };
                let earlier = definitions.filter(|value| value.op.unwrap_or(value.span).range().end < limit(value));
                offers.extend(earlier.rev().flat_map(|value| value_offers(piece, value.span)));
            }
            Sort::Block => offers.extend(definitions.map(|block| plain(block.span, REFERENCE))),
            Sort::Alias => {
                let sigil = typed.map_or("", |typed| &typed.token.text()[..1]);
                offers.extend(
                    definitions.map(|alias| plain(alias.span, CONSTANT)).filter(|offer| offer.label.starts_with(sigil)),
                );
            }
            Sort::Symbol => offers.extend(definitions.filter_map(|symbol| {
                let detail = symbol.span.op_kind().map(|kind| kind.name(context).into());
                Some(Offer { label: symbol_spelling(context, symbol.span.symbol_name()?), kind: FUNCTION, detail })
            })),
        }
    }
    offers
}

/// `%name`, or for a group each `%name#0`.
fn value_offers(piece: Piece<'_>, value: Span<'_>) -> Vec<Offer> {
    let name = &piece.text()[value.name()];
    let offer =
        |label, ty: Option<_>| Offer { label, kind: VARIABLE, detail: ty.map(|ty| type_list(piece.context(), &[ty])) };
    match &value.types()[..] {
        types @ ([] | [_]) => vec![offer(name.into(), types.first().copied())],
        types => types.iter().enumerate().map(|(number, &ty)| offer(format!("{name}#{number}"), Some(ty))).collect(),
    }
}
