//! How the parser of a type or attribute knows that an optional group is there, and whether it can be misled.

use stratir_format::Checked;
use stratir_format::grammar::{Kind, Piece};

use super::{Definition, Parameter};
use crate::options::head;

/// What a builtin type can start with, other than the name of an integer or float type.
const TYPE_STARTS: [&str; 8] = ["(", "index", "none", "complex", "memref", "tensor", "tuple", "vector"];
/// What else a builtin attribute can start with.
const ATTRIBUTE_STARTS: [&str; 9] = ["[", "{", "-", "true", "false", "unit", "array", "dense", "loc"];
const INTEGERS: [&str; 8] = ["i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"];

/// What a piece of text starts with.
#[derive(Clone, PartialEq)]
enum Token {
    Literal(String),
    Number,
    Bool,
    String,
    Type,
    Attribute,
    /// The handle of a type or attribute, whose text may lack its name, and then starts with `<`.
    Handle {
        is_type: bool,
    },
    /// An enumeration or another parameter, by the name of its Rust type. Its text is not known here.
    Other(String),
    /// Any of the above but a literal.
    AnyParameter,
}

impl Token {
    fn of_type(ty: &syn::Type) -> Self {
        let (name, inner) = head(ty);
        match (name.as_str(), inner) {
            ("Option" | "Vec", Some(inner)) => Self::of_type(inner),
            ("bool", _) => Self::Bool,
            ("String" | "StringAttr", _) => Self::String,
            ("Type", _) => Self::Type,
            ("Attribute", _) => Self::Attribute,
            (name, _) if INTEGERS.contains(&name) => Self::Number,
            (name, _) if name.ends_with("Type") => Self::Handle { is_type: true },
            (name, _) if name.ends_with("Attr") => Self::Handle { is_type: false },
            _ => Self::Other(name),
        }
    }

    /// Whether some text could start as both.
    fn overlaps(&self, other: &Self) -> bool {
        self == other || self.includes(other) || other.includes(self)
    }

    fn includes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::AnyParameter, other) => !matches!(other, Self::Literal(_)),
            (Self::Number, Self::Literal(text)) => text == "-",
            (Self::Bool, Self::Literal(text)) => text == "true" || text == "false",
            (Self::Type, Self::Literal(text)) => TYPE_STARTS.contains(&text.as_str()) || is_scalar_type(text),
            (Self::Attribute, Self::Literal(text)) => {
                ATTRIBUTE_STARTS.contains(&text.as_str()) || Self::Type.includes(other)
            }
            (Self::Attribute, other) => !matches!(other, Self::Other(_)),
            (Self::Handle { .. }, Self::Literal(text)) => text == "<",
            (Self::Handle { .. }, Self::Handle { .. }) | (Self::Handle { is_type: true }, Self::Type) => true,
            (Self::Handle { is_type: false }, Self::Number | Self::Bool | Self::String) => true,
            _ => false,
        }
    }
}

/// Whether a keyword is like `i32`, `ui8` or `f8E5M2`.
fn is_scalar_type(keyword: &str) -> bool {
    let mut widths = ["i", "si", "ui", "f", "bf", "tf"].into_iter().filter_map(|prefix| keyword.strip_prefix(prefix));
    widths.any(|width| width.starts_with(|c: char| c.is_ascii_digit()))
}

/// What the parser looks for, to decide that a group is there.
pub(super) enum Opening<'a> {
    /// All the literals that come before anything else.
    Literals(Vec<&'a str>),
    Parameter(&'a Parameter),
}

fn visible(pieces: &[Piece]) -> Vec<&Kind> {
    pieces.iter().map(|piece| &piece.kind).filter(|kind| !kind.is_whitespace()).collect()
}

/// How many parameters some pieces show. `params` counts as several.
pub(super) fn parameter_count(pieces: &[Piece]) -> usize {
    let count = |piece: &Piece| match &piece.kind {
        Kind::Literal(_) => 0,
        Kind::Variable(_) => 1,
        Kind::Directive { name, .. } if name == "params" => 2,
        Kind::Directive { arguments, .. } => arguments.iter().map(|argument| parameter_count(argument)).sum(),
        Kind::Optional { present, absent } => parameter_count(present) + parameter_count(absent),
    };
    pieces.iter().map(count).sum()
}

/// The literals that some pieces can start with, where `after_all` can follow them.
pub(super) fn first_literals(pieces: &[Piece], after_all: &[String]) -> Vec<String> {
    let Some((first, rest)) = pieces.split_first() else { return after_all.to_vec() };
    match &first.kind {
        kind if kind.is_whitespace() => first_literals(rest, after_all),
        Kind::Literal(text) => vec![text.clone()],
        Kind::Optional { present, absent } => {
            let after_group = first_literals(rest, after_all);
            [first_literals(present, &[]), first_literals(absent, &after_group)].concat()
        }
        _ => Vec::new(),
    }
}

impl Definition {
    /// The parameter that a `$name` or a `qualified($name)` shows.
    fn shown_by(&self, kind: &Kind) -> Option<&Parameter> {
        match kind {
            Kind::Variable(name) => self.parameter(name),
            Kind::Directive { name, arguments, .. } if name == "qualified" => {
                self.shown_by(&arguments.first()?.first()?.kind)
            }
            _ => None,
        }
    }

    pub(super) fn opening<'a>(&'a self, group: &'a [Piece]) -> Checked<Opening<'a>> {
        let kinds = visible(group);
        let text_of = |kind: &&'a Kind| if let Kind::Literal(text) = *kind { Some(text.as_str()) } else { None };
        let literals: Vec<_> = kinds.iter().map_while(text_of).collect();
        if !literals.is_empty() {
            return Ok(Opening::Literals(literals));
        }
        let parameter = kinds.first().and_then(|kind| self.shown_by(kind));
        parameter
            .map(Opening::Parameter)
            .ok_or_else(|| "an optional group starts with a literal or a `$parameter`".into())
    }

    /// Refuses a format that could print text which its parser reads differently.
    pub(super) fn check_ambiguity(&self, pieces: &[Piece]) -> Checked<()> {
        self.check_before(&visible(pieces), &[])
    }

    fn check_before(&self, kinds: &[&Kind], following: &[&Kind]) -> Checked<()> {
        for (at, kind) in kinds.iter().enumerate() {
            let rest = [&kinds[at + 1..], following].concat();
            if let Some(list) = self.shown_by(kind).filter(|parameter| parameter.is("Vec"))
                && self.can_start(&rest, &[Token::Literal(",".into()), Token::AnyParameter])
            {
                let name = &list.ident;
                return Err(format!(
                    "the parser would take what follows `${name}` as part of it; put the list in brackets"
                ));
            }
            let Kind::Optional { present, absent } = kind else { continue };
            let (start, tokens) = match self.opening(present)? {
                Opening::Literals(texts) => {
                    (texts.join(" "), texts.into_iter().map(|text| Token::Literal(text.into())).collect())
                }
                Opening::Parameter(parameter) => (format!("${}", parameter.ident), vec![Token::of_type(&parameter.ty)]),
            };
            if self.can_start(&[&visible(absent), &rest[..]].concat(), &tokens) {
                return Err(format!(
                    "the parser would take what follows the optional group `{start} ...` for the group; give it a keyword of its own"
                ));
            }
            self.check_before(&visible(present), &rest)?;
            self.check_before(&visible(absent), &rest)?;
        }
        Ok(())
    }

    /// Whether the text of `kinds` can start with `tokens`.
    fn can_start(&self, kinds: &[&Kind], tokens: &[Token]) -> bool {
        let Some((token, later_tokens)) = tokens.split_first() else { return true };
        let Some((&kind, rest)) = kinds.split_first() else { return false };
        let parameter = match kind {
            Kind::Literal(text) => {
                return token.overlaps(&Token::Literal(text.clone())) && self.can_start(rest, later_tokens);
            }
            Kind::Optional { present, absent } => {
                return [present, absent].iter().any(|part| self.can_start(&[&visible(part), rest].concat(), tokens));
            }
            _ => self.shown_by(kind),
        };
        // The text of a `custom` is not known, and that of a `struct` starts with a key that no literal would repeat.
        parameter.is_some_and(|parameter| {
            token.overlaps(&Token::of_type(&parameter.ty)) || parameter.is("Vec") && self.can_start(rest, tokens)
        })
    }
}
