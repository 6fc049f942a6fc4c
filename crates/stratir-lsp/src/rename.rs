//! Giving a value, block, symbol or alias another name, if that leaves the meaning of the text as it is.

use std::ops::Range;

use lsp_server::ErrorCode;
use serde_json::{Value, json};
use stratir::builtin::{StringAttr, SymbolRefAttr};
use stratir::text::{TokenKind, Tokens};
use stratir::{Attribute, Context};

use crate::document::Piece;
use crate::mentions::{Mention, Sort, walk};
use crate::navigation::Target;
use crate::protocol::Refusal;

pub(crate) fn prepare(piece: Piece<'_>, offset: usize) -> Option<Value> {
    let token = Target::at(piece, offset)?.mention.token;
    Some(json!({ "range": piece.range(token.range()), "placeholder": token.text() }))
}

/// `wanted` may have the sigil or not.
pub(crate) fn rename(piece: Piece<'_>, offset: usize, wanted: &str) -> Result<Value, Refusal> {
    let refuse = |message: String| Refusal::new(ErrorCode::RequestFailed, message);
    let mut target = Target::at(piece, offset).ok_or_else(|| refuse("there is no defined name here".into()))?;
    let new = match target.sort {
        Sort::Symbol => NewName::of_symbol(piece.context(), wanted.trim()),
        sort => NewName::with_sigil(&target.mention.token.text()[..1], wanted.trim(), sort),
    };
    let new = new.map_err(|rule| refuse(format!("`{wanted}` cannot be the name: {rule}")))?;
    if target.mention.name(piece.context()) != new.name
        && let Some(other) = clash(piece, &mut target, &new)
    {
        return Err(refuse(format!("`{}` is already in use on line {}", new.spelling, piece.line(other) + 1)));
    }
    let edit = |mention: Mention<'_>| {
        let range = mention.token.range();
        let mut spelling = if mention.token.kind() == TokenKind::String { &new.string } else { &new.spelling }.clone();
        // In `%0-1` the name ends before the minus, and in `%a-1` it does not.
        if !is_one_token(&spelling, &piece.text()[range.end..piece.text().ceil_char_boundary(range.end + 1)]) {
            spelling.push(' ');
        }
        json!({ "range": piece.range(range), "newText": spelling })
    };
    Ok(json!({ "changes": { piece.uri(): target.mentions().into_iter().map(edit).collect::<Vec<_>>() } }))
}

struct NewName {
    /// As [`Mention::name`] gives it.
    name: Vec<u8>,
    spelling: String,
    /// How `sym_name = ` spells a symbol.
    string: String,
}

impl NewName {
    fn with_sigil(sigil: &str, wanted: &str, sort: Sort) -> Result<Self, &'static str> {
        let spelling = format!("{sigil}{}", wanted.strip_prefix(sigil).unwrap_or(wanted));
        if spelling == sigil || !is_one_token(&spelling, "") {
            return Err("a name is a number, or letters, digits and `_$.-` with no digit first");
        }
        if sort == Sort::Alias && spelling.contains('.') {
            return Err("an alias has no dot");
        }
        Ok(Self { name: spelling.clone().into_bytes(), spelling, string: String::new() })
    }

    /// It gets quotes if it needs them.
    fn of_symbol(context: &Context, wanted: &str) -> Result<Self, &'static str> {
        if wanted.starts_with(['%', '^', '#', '!']) {
            return Err("a symbol starts with `@`");
        }
        let bare = wanted.strip_prefix('@').unwrap_or(wanted);
        let string = match bare.starts_with('"') {
            true => bare.to_owned(),
            false => format!("\"{}\"", bare.replace('\\', "\\\\").replace('"', "\\\"")),
        };
        let is_one_line = is_one_token(&string, "") && !string.contains(char::is_control);
        let name = context.parse_attribute(&string).ok().and_then(|name| name.cast::<StringAttr>(context));
        let name = name.filter(|_| is_one_line).ok_or("it must be a whole string on one line")?;
        if name.bytes(context).is_empty() {
            return Err("it is empty");
        }
        // The printer would escape all but ASCII.
        let printed = symbol_spelling(context, name);
        let spelling = if printed.contains('"') { format!("@{string}") } else { printed };
        Ok(Self { name: name.bytes(context).into(), spelling, string })
    }
}

/// `@name`, with quotes if it needs them.
pub(crate) fn symbol_spelling(context: &Context, name: StringAttr) -> String {
    Attribute::from(SymbolRefAttr::new(context, name, [])).display(context).to_string()
}

/// Whether `spelling` is read as one token when `next` follows it.
fn is_one_token(spelling: &str, next: &str) -> bool {
    Tokens::new(&[spelling, next].concat(), 0).next().is_some_and(|token| token.text() == spelling)
}

/// The offset of a mention of the new name that would clash with the target, or come to mean it.
fn clash<'a>(piece: Piece<'a>, target: &mut Target<'a>, new: &NewName) -> Option<usize> {
    let (sort, scope, context) = (target.sort, target.definition.scope, piece.context());
    let (mentions, scopes) = (target.mentions(), &mut target.scopes);
    let mut unqualified = mentions.iter().filter(|mention| mention.qualifiers.is_empty());
    let beside = scopes.find(scope, sort, &new.name);
    let in_sight = beside.or_else(|| unqualified.find_map(|mention| scopes.look_up(&mention.path, sort, &new.name)));
    if let Some(other) = in_sight {
        return Some(scopes.name_range(other.span).start);
    }
    // The target may be visible from a definition further in, or from a use of something that is not defined.
    let mut found = None;
    let wanted = |range: Range<usize>| sort == Sort::Symbol || piece.text()[range].contains(&new.spelling);
    walk(piece, &wanted, &mut |mention| {
        let is_namesake = mention.sort == Some(sort) && mention.name(context) == new.name;
        if is_namesake && mention.qualifiers.is_empty() && scopes.visible(&mention.path, sort).contains(&scope) {
            found = found.or(Some(mention.token.range().start));
        }
    });
    found
}
