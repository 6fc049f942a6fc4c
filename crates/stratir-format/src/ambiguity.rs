//! Finds formats that could print text which their parser reads differently.
//!
//! Some are ambiguous for most ops, and are refused. Others are so only for some types or attributes, which the
//! [`Strictness::Worst`] case finds. An op's constraints may rule those out.

use crate::grammar::{Kind, Piece};
use crate::{Arity, Checked, Field, Fields, Sort};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Strictness {
    Usual,
    Worst,
}

/// The words that start a type, apart from those such as `i32` and `f8E5M2`, and those that start an attribute.
const TYPE_WORDS: [&str; 7] = ["complex", "index", "memref", "none", "tensor", "tuple", "vector"];
const ATTRIBUTE_WORDS: [&str; 12] = [
    "affine_map",
    "affine_set",
    "array",
    "dense",
    "dense_resource",
    "distinct",
    "false",
    "loc",
    "sparse",
    "strided",
    "true",
    "unit",
];

/// What a piece can start with.
#[derive(Clone, PartialEq)]
enum Token {
    Literal(String),
    Value,
    Block,
    Type,
    /// A property, which may be a type.
    Attribute,
    /// A `<` with no space before it.
    Parameters,
    /// More letters or digits, with no space before them.
    RestOfWord,
    Other,
}

fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

fn starts_type(text: &str) -> bool {
    let is_number =
        |prefix| text.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    text == "(" || TYPE_WORDS.contains(&text) || ["i", "si", "ui", "f", "bf", "tf"].into_iter().any(is_number)
}

fn starts_attribute(text: &str) -> bool {
    starts_type(text) || ATTRIBUTE_WORDS.contains(&text) || text == "[" || text == "-"
}

impl Token {
    fn literal(text: &str) -> Self {
        Self::Literal(text.into())
    }

    /// Whether a parser that waits for this would take `next`.
    fn takes(&self, next: &Self, strictness: Strictness) -> bool {
        match (self, next) {
            (Self::Literal(_) | Self::Value | Self::Block | Self::Type, _) if self == next => true,
            _ if strictness == Strictness::Usual => false,
            (Self::Type | Self::Attribute | Self::RestOfWord, Self::Type | Self::Attribute) => true,
            (Self::Type, Self::Literal(text)) | (Self::Literal(text), Self::Type) => starts_type(text),
            (Self::Attribute, Self::Literal(text)) => starts_attribute(text) || text == "{",
            // An op is written in the generic form if such a property is a dictionary.
            (Self::Literal(text), Self::Attribute) => starts_attribute(text),
            (Self::Parameters, Self::Literal(text)) => text == "<",
            (Self::RestOfWord, Self::Literal(text)) => is_word(text) || text == "-" || text == "->" || text == "...",
            _ => false,
        }
    }
}

struct Outline {
    what: String,
    first: Vec<Token>,
    may_be_empty: bool,
    /// The tokens that its parser would take as its own if they came after it.
    swallows: Vec<Token>,
}

impl Outline {
    fn plain(what: String, first: Token) -> Self {
        Self::list(what, first, Arity::One)
    }

    fn list(what: String, token: Token, arity: Arity) -> Self {
        let mut swallows = if arity == Arity::One { vec![] } else { vec![token.clone()] };
        swallows.extend((arity == Arity::Many).then(|| Token::literal(",")));
        swallows.extend(matches!(token, Token::Type | Token::Attribute).then_some(Token::Parameters));
        Self { what, first: vec![token], may_be_empty: arity != Arity::One, swallows }
    }

    fn nothing(what: &str, swallows: Vec<Token>) -> Self {
        Self { what: what.into(), first: Vec::new(), may_be_empty: true, swallows }
    }

    fn swallowing(mut self, token: Token) -> Self {
        self.swallows.push(token);
        self
    }
}

struct Checker<'a> {
    fields: &'a Fields,
    strictness: Strictness,
}

impl Checker<'_> {
    fn variable(name: &str, field: Option<&Field>) -> Outline {
        let what = format!("`${name}`");
        match field {
            Some(field) if field.sort == Sort::Operand => Outline::list(what, Token::Value, field.arity),
            Some(field) if field.sort == Sort::Successor => Outline::list(what, Token::Block, field.arity),
            Some(field) if field.sort == Sort::Region => Outline::list(what, Token::literal("{"), field.arity),
            Some(field) if field.takes_type => Outline::plain(what, Token::Attribute).swallowing(Token::literal(":")),
            Some(field) if !field.is_flag => Outline::plain(what, Token::Attribute),
            _ => Outline::plain(what, Token::Other),
        }
    }

    fn optional(&self, present: &[Piece], absent: &[Piece]) -> Checked<Outline> {
        let (present, absent) = (self.sequence(present)?, self.sequence(absent)?);
        let skipped = if absent.may_be_empty { &present.first[..] } else { &[] };
        let clashes = |first: &Token| absent.first.iter().any(|other| first.takes(other, self.strictness));
        if self.strictness == Strictness::Worst && present.first.iter().any(clashes) {
            return Err("the two sides of an optional group start alike".into());
        }
        let swallows = [skipped, &present.swallows, &absent.swallows].concat();
        let first = [present.first, absent.first].concat();
        Ok(Outline { what: "an optional group".into(), first, may_be_empty: absent.may_be_empty, swallows })
    }

    fn clauses(&self, clauses: &[Vec<Piece>]) -> Checked<Outline> {
        let mut all = Outline::nothing("`oilist`", Vec::new());
        for clause in clauses {
            let clause = self.optional(clause, &[])?;
            if all.swallows.iter().any(|token| clause.first.iter().any(|next| token.takes(next, self.strictness))) {
                return Err("the parser would take the start of a clause of `oilist` as part of an earlier one".into());
            }
            all.first.extend(clause.first);
            all.swallows.extend(clause.swallows);
        }
        Ok(all)
    }

    fn directive(&self, name: &str, arguments: &[Vec<Piece>]) -> Checked<Outline> {
        let what = format!("`{name}`");
        let arity_of = |sort| if self.fields.list_count(sort) > 0 { Arity::Many } else { Arity::One };
        Ok(match (name, arguments.first().and_then(|first| first.first()).map(|piece| &piece.kind)) {
            ("attr-dict", _) => Outline::list(what, Token::literal("{"), Arity::Optional),
            ("attr-dict-with-keyword", _) => Outline::list(what, Token::literal("attributes"), Arity::Optional),
            ("operands", _) => Outline::list(what, Token::Value, arity_of(Sort::Operand)),
            ("regions", _) => Outline::list(what, Token::literal("{"), arity_of(Sort::Region)),
            ("successors", _) => Outline::list(what, Token::Block, arity_of(Sort::Successor)),
            ("qualified", Some(inner)) => self.outline(inner)?,
            ("type", Some(Kind::Variable(name))) => {
                let arity = self.fields.find(name).map_or(Arity::One, |field| field.arity);
                Outline::list(format!("`type(${name})`"), Token::Type, arity)
            }
            ("type", _) => Outline::list("a list of types".into(), Token::Type, Arity::Many),
            ("functional-type", _) if self.strictness == Strictness::Worst => {
                Outline::plain(what, Token::literal("(")).swallowing(Token::Parameters)
            }
            ("oilist", _) if self.strictness == Strictness::Worst => self.clauses(arguments)?,
            _ => Outline::plain(what, Token::Other),
        })
    }

    fn outline(&self, kind: &Kind) -> Checked<Outline> {
        match kind {
            Kind::Literal(text) if text.is_empty() => {
                Ok(Outline::nothing("what is before ``", vec![Token::RestOfWord]))
            }
            Kind::Literal(_) if kind.is_whitespace() => Ok(Outline::nothing("", Vec::new())),
            Kind::Literal(text) => Ok(Outline::plain(format!("`{text}`"), Token::literal(text))),
            Kind::Variable(name) => Ok(Self::variable(name, self.fields.find(name))),
            Kind::Optional { present, absent } => self.optional(present, absent),
            Kind::Directive { name, arguments, .. } => self.directive(name, arguments),
        }
    }

    fn sequence(&self, pieces: &[Piece]) -> Checked<Outline> {
        let (mut whole, mut open) = (Outline::nothing("", Vec::new()), Vec::<(Token, String)>::new());
        let mut follows_punctuation = false;
        for piece in pieces {
            let mut next = self.outline(&piece.kind)?;
            // A group is printed only if its anchor is there, so that is never left out.
            if piece.is_anchor && next.may_be_empty {
                next.may_be_empty = false;
                next.swallows.retain(|token| !next.first.contains(token));
            }
            if piece.kind.is_whitespace() && next.swallows.is_empty() {
                open.retain(|(token, _)| !matches!(token, Token::Parameters | Token::RestOfWord));
            } else if piece.kind.is_whitespace() && follows_punctuation {
                next.swallows.clear();
            }
            let clashes = |token: &Token| next.first.iter().any(|first| token.takes(first, self.strictness));
            if let Some((_, earlier)) = open.iter().find(|(token, _)| clashes(token)) {
                let advice = if earlier == "`attr-dict`" {
                    "use `attr-dict-with-keyword`"
                } else {
                    "put a keyword or bracket between them"
                };
                return Err(format!("the parser would take the start of {} as part of {earlier}; {advice}", next.what));
            }
            if whole.may_be_empty {
                whole.first.extend(next.first);
            }
            if !next.may_be_empty {
                whole.may_be_empty = false;
                open.clear();
            }
            for token in next.swallows {
                if !open.iter().any(|(known, _)| *known == token) {
                    open.push((token, next.what.clone()));
                }
            }
            follows_punctuation =
                matches!(&piece.kind, Kind::Literal(text) if !is_word(text) && text != "-" && !text.is_empty());
        }
        whole.swallows = open.into_iter().map(|(token, _)| token).collect();
        Ok(whole)
    }
}

/// Gives the keywords that the parser would take if they came after the op. After one that `ends_block` comes no value.
pub(crate) fn check(
    fields: &Fields,
    pieces: &[Piece],
    ends_block: bool,
    strictness: Strictness,
) -> Checked<Vec<String>> {
    let swallows = Checker { fields, strictness }.sequence(pieces)?.swallows;
    // The next op starts with the name of a result, or with its own in quotes.
    let takes_op = swallows.contains(&Token::Value) || swallows.contains(&Token::Attribute);
    if strictness == Strictness::Worst && (swallows.contains(&Token::Block) || takes_op && !ends_block) {
        return Err("the format ends in what may be absent, and would then take the start of the next line".into());
    }
    let word = |token| if let Token::Literal(text) = token { Some(text).filter(|text| is_word(text)) } else { None };
    Ok(swallows.into_iter().filter_map(word).collect())
}
