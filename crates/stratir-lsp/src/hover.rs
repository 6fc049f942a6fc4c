//! What the editor shows about the thing under the pointer.

use serde_json::{Value, json};
use stratir::text::{Span, TokenKind};
use stratir::{Context, Type};

use crate::document::Piece;
use crate::mentions::{Sort, mention_at};
use crate::navigation::Target;
use crate::scopes::body;

/// Code that is longer is cut off. A constant may take megabytes.
const LONGEST_CODE: usize = 1000;

pub(crate) fn hover(piece: Piece<'_>, offset: usize) -> Option<Value> {
    let (token, parts) = match Target::at(piece, offset) {
        Some(target) => (target.mention.token, about_name(piece, &target)),
        None => {
            let mention = mention_at(piece, offset)?;
            match mention.path.op().filter(|_| mention.is_op_name()) {
                Some(op) => (mention.token, about_op(piece, op)),
                None if matches!(mention.token.kind(), TokenKind::Type | TokenKind::Attribute) => {
                    (mention.token, vec![documentation(piece.context(), mention.token.text())?])
                }
                None => return None,
            }
        }
    };
    let contents = (!parts.is_empty()).then(|| markdown(&parts.join("\n\n")))?;
    Some(json!({ "contents": contents, "range": piece.range(token.range()) }))
}

pub(crate) fn markdown(text: &str) -> Value {
    json!({ "kind": "markdown", "value": text })
}

/// The entry of an op, a `!type` or an `#attribute` in the reference of its dialect.
pub(crate) fn documentation(context: &Context, name: &str) -> Option<String> {
    let (dialect, _) = name.trim_start_matches(['!', '#']).split_once('.')?;
    let page = context.dialect(dialect)?.reference(context);
    let entry = &page[page.find(&format!("### `{name}`\n"))?..];
    Some(entry.split("\n##").next()?.trim_end().into())
}

fn about_name<'a>(piece: Piece<'a>, target: &Target<'a>) -> Vec<String> {
    let (text, span) = (piece.text(), target.definition.span);
    match target.sort {
        Sort::Value => {
            let (mut name, mut types) = (text[span.name()].to_owned(), span.types());
            let next = target.mention.next(piece);
            let number = next.strip_prefix('#').and_then(|digits| digits.parse::<usize>().ok());
            if let Some(&ty) = number.and_then(|number| types.get(number)) {
                (name, types) = (name + next, vec![ty]);
            }
            let typed = if types.is_empty() { name } else { format!("{name}: {}", type_list(piece.context(), &types)) };
            let op_documentation = target.definition.op.and_then(|op| op_documentation(piece.context(), op));
            [code(&typed)].into_iter().chain(op_documentation).collect()
        }
        Sort::Symbol => [code(header(text, span))].into_iter().chain(op_documentation(piece.context(), span)).collect(),
        Sort::Block | Sort::Alias => vec![code(&text[span.range()])],
    }
}

fn about_op(piece: Piece<'_>, op: Span<'_>) -> Vec<String> {
    let (context, types) = (piece.context(), op.types());
    let name = op.op_kind().map_or(&piece.text()[op.name()], |kind| kind.name(context));
    let results = (!types.is_empty()).then(|| code(&format!("{name} -> {}", type_list(context, &types))));
    results.into_iter().chain(op_documentation(context, op)).collect()
}

fn op_documentation(context: &Context, op: Span<'_>) -> Option<String> {
    documentation(context, op.op_kind()?.name(context))
}

/// An op's text before its first region.
fn header<'a>(text: &'a str, op: Span<'_>) -> &'a str {
    text[op.range().start..body(op).map_or(op.range().end, |body| body.range().start)].trim_end()
}

pub(crate) fn type_list(context: &Context, types: &[Type]) -> String {
    shortened(&types.iter().map(|ty| ty.display(context).to_string()).collect::<Vec<_>>().join(", "))
}

fn shortened(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(LONGEST_CODE)];
    if kept.len() < text.len() { format!("{kept}…") } else { kept.into() }
}

/// A block of code. Its fence is longer than any in the text, which so stays text.
fn code(text: &str) -> String {
    let text = shortened(text);
    let longest_run = text.split(|next| next != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}mlir\n{text}\n{fence}")
}
