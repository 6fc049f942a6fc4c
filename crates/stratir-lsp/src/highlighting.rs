//! Semantic tokens, by which an editor colours the text.

use std::ops::Range;

use serde_json::{Value, json};
use stratir::text::{Span, TokenKind};

use crate::document::{Document, Piece};
use crate::mentions::{Mention, walk};
use crate::protocol::Position;
use crate::scopes::Scopes;

/// Editors ask for all tokens after every edit, and the diagnostics would wait behind those of a longer text. It gets
/// the tokens of the lines on the screen, for which they ask too.
const LONGEST_WHOLE_TEXT: usize = 1 << 20;

/// In the order of [`legend`].
#[derive(Clone, Copy)]
enum Colour {
    OpName,
    Result,
    Argument,
    Block,
    Symbol,
    Type,
    Attribute,
    AttributeName,
    Keyword,
    Number,
    String,
    Comment,
}

pub(crate) fn legend() -> Value {
    let types = [
        "keyword",
        "variable",
        "parameter",
        "label",
        "function",
        "type",
        "macro",
        "property",
        "modifier",
        "number",
        "string",
        "comment",
    ];
    json!({ "tokenTypes": types, "tokenModifiers": ["declaration"] })
}

pub(crate) fn all_tokens(document: &Document) -> Option<Value> {
    let length = document.text.as_str().len();
    (length <= LONGEST_WHOLE_TEXT).then(|| tokens(document, &(0..length)))
}

/// The tokens that overlap these bytes.
pub(crate) fn tokens(document: &Document, bytes: &Range<usize>) -> Value {
    let (mut data, mut last) = (Vec::new(), Position { line: 0, character: 0 });
    for piece in document.pieces() {
        let (share, mut scopes) = (piece.share_of(bytes), Scopes::new(piece));
        let overlaps = |range: Range<usize>| range.start < share.end && share.start < range.end;
        walk(piece, &overlaps, &mut |mention| {
            if !overlaps(mention.token.range()) {
                return;
            }
            let Some((colour, is_definition)) = colour(piece, &mut scopes, &mention) else { return };
            let range = piece.range(mention.token.range());
            // A string may hold a lone `\r`, which ends a line for the editor.
            if range.start.line == range.end.line {
                let from = if range.start.line == last.line { last.character } else { 0 };
                let length = range.end.character - range.start.character;
                data.extend([
                    range.start.line - last.line,
                    range.start.character - from,
                    length,
                    colour as usize,
                    is_definition.into(),
                ]);
                last = range.start;
            }
        });
    }
    json!({ "data": data })
}

/// With whether the token defines a name.
fn colour<'a>(piece: Piece<'a>, scopes: &mut Scopes<'a>, mention: &Mention<'a>) -> Option<(Colour, bool)> {
    let (definition, range) = (scopes.resolve(mention), mention.token.range());
    let is_assigned = || mention.next(piece) == "=";
    let colour = match mention.token.kind() {
        _ if mention.is_op_name() => Colour::OpName,
        TokenKind::Value if definition.is_some_and(|value| value.op.is_none()) => Colour::Argument,
        TokenKind::Value => Colour::Result,
        TokenKind::Block => Colour::Block,
        TokenKind::Symbol => Colour::Symbol,
        TokenKind::Word | TokenKind::Type if !mention.token.text().starts_with('!') && is_assigned() => {
            Colour::AttributeName
        }
        TokenKind::Type => Colour::Type,
        TokenKind::Attribute => Colour::Attribute,
        TokenKind::Word => Colour::Keyword,
        TokenKind::Number => Colour::Number,
        TokenKind::String => Colour::String,
        TokenKind::Comment => Colour::Comment,
        _ => return None,
    };
    let is_inside = |span: Span<'_>| span.name() == range || mention.path.op() == Some(span);
    Some((colour, definition.is_some_and(|known| is_inside(known.span) && scopes.name_range(known.span) == range)))
}
