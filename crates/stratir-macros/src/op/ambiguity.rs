//! Refuses formats that could print text which their parser reads differently.

use super::fields::{Arity, Fields, Sort};
use crate::format::{Checked, Kind, Piece};
use crate::options::head;

/// What a piece can start with.
#[derive(Clone, PartialEq)]
enum Token {
    Literal(String),
    Value,
    Block,
    Type,
    Other,
}

impl Token {
    fn literal(text: &str) -> Self {
        Self::Literal(text.into())
    }
}

struct Outline {
    what: String,
    first: Vec<Token>,
    may_be_empty: bool,
    /// The tokens that its parser would take as its own if they came after it.
    swallows: Vec<Token>,
}

fn list(what: String, token: Token, arity: Arity) -> Outline {
    let mut swallows = if arity == Arity::One { vec![] } else { vec![token.clone()] };
    swallows.extend((arity == Arity::Many).then(|| Token::literal(",")));
    Outline { what, first: vec![token], may_be_empty: arity != Arity::One, swallows }
}

fn outline(fields: &Fields, kind: &Kind) -> Checked<Outline> {
    let plain = |what: &str, first: Token| Outline {
        what: what.into(),
        first: vec![first],
        may_be_empty: false,
        swallows: vec![],
    };
    let arity_of = |sort| if fields.list_count(sort) > 0 { Arity::Many } else { Arity::One };
    Ok(match kind {
        Kind::Literal(_) if kind.is_whitespace() => {
            Outline { what: String::new(), first: vec![], may_be_empty: true, swallows: vec![] }
        }
        Kind::Literal(text) => plain(&format!("`{text}`"), Token::literal(text)),
        Kind::Variable(name) => match (fields.find(name), format!("`${name}`")) {
            (Some(field), what) if field.sort == Sort::Operand => list(what, Token::Value, field.arity),
            (Some(field), what) if field.sort == Sort::Successor => list(what, Token::Block, field.arity),
            (Some(field), what) if field.sort == Sort::Region => list(what, Token::literal("{"), field.arity),
            (Some(field), what)
                if ["Attribute", "IntegerAttr", "FloatAttr"].contains(&head(&field.argument).0.as_str()) =>
            {
                Outline { swallows: vec![Token::literal(":")], ..plain(&what, Token::Other) }
            }
            (_, what) => plain(&what, Token::Other),
        },
        Kind::Optional { present, absent } => {
            let (present, absent) = (sequence(fields, present)?, sequence(fields, absent)?);
            let skipped = if absent.may_be_empty { &present.first[..] } else { &[] };
            let swallows = [skipped, &present.swallows, &absent.swallows].concat();
            Outline {
                what: "an optional group".into(),
                first: [present.first, absent.first].concat(),
                may_be_empty: absent.may_be_empty,
                swallows,
            }
        }
        Kind::Directive { name, arguments, .. } => {
            match (name.as_str(), arguments.first().and_then(|first| first.first()).map(|piece| &piece.kind)) {
                ("attr-dict", _) => list("`attr-dict`".into(), Token::literal("{"), Arity::Optional),
                ("attr-dict-with-keyword", _) => {
                    list("`attr-dict-with-keyword`".into(), Token::literal("attributes"), Arity::Optional)
                }
                ("operands", _) => list("`operands`".into(), Token::Value, arity_of(Sort::Operand)),
                ("regions", _) => list("`regions`".into(), Token::literal("{"), arity_of(Sort::Region)),
                ("qualified", Some(inner)) => outline(fields, inner)?,
                ("type", Some(Kind::Variable(name))) => list(
                    format!("`type(${name})`"),
                    Token::Type,
                    fields.find(name).map_or(Arity::One, |field| field.arity),
                ),
                ("type", _) => list("a list of types".into(), Token::Type, Arity::Many),
                _ => plain(&format!("`{name}`"), Token::Other),
            }
        }
    })
}

fn sequence(fields: &Fields, pieces: &[Piece]) -> Checked<Outline> {
    let (mut first, mut may_be_empty, mut open) = (Vec::new(), true, Vec::<(Token, String)>::new());
    for piece in pieces {
        let next = outline(fields, &piece.kind)?;
        if let Some((_, earlier)) = open.iter().find(|(token, _)| *token != Token::Other && next.first.contains(token))
        {
            let advice = if earlier == "`attr-dict`" {
                "use `attr-dict-with-keyword`"
            } else {
                "put a keyword or bracket between them"
            };
            return Err(format!("the parser would take the start of {} as part of {earlier}; {advice}", next.what));
        }
        if may_be_empty {
            first.extend(next.first);
        }
        if !next.may_be_empty {
            may_be_empty = false;
            open.clear();
        }
        open.extend(next.swallows.into_iter().map(|token| (token, next.what.clone())));
    }
    Ok(Outline {
        what: String::new(),
        first,
        may_be_empty,
        swallows: open.into_iter().map(|(token, _)| token).collect(),
    })
}

pub(super) fn check(fields: &Fields, pieces: &[Piece]) -> Checked<()> {
    sequence(fields, pieces).map(drop)
}
