//! The text after a directive's colon, and the search for it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use fancy_regex::{Regex, escape};

use crate::Result;

/// The latest capture under each name.
pub(super) type Variables = BTreeMap<String, String>;

pub(super) struct Pattern(Vec<Piece>);

enum Piece {
    Text(String),
    Regex(String),
    Define { name: String, regex: String },
    Use(String),
}

/// Where a pattern matched, and what it captured there.
pub(super) struct Match {
    pub(super) span: Range<usize>,
    pub(super) captures: Variables,
}

impl Pattern {
    pub(super) fn literal(text: &str) -> Self {
        Self(vec![Piece::Text(text.into())])
    }

    /// `line` is the value of `@LINE`.
    pub(super) fn parse(mut text: &str, line: usize) -> Result<Self> {
        let mut pieces = Vec::new();
        while let Some(first) = text.chars().next() {
            if let Some((piece, rest)) = parse_special(text, line)? {
                pieces.push(piece);
                text = rest;
                continue;
            }
            match pieces.last_mut() {
                Some(Piece::Text(plain)) => plain.push(first),
                _ => pieces.push(Piece::Text(first.into())),
            }
            text = &text[first.len_utf8()..];
        }
        Ok(Self(pieces))
    }

    pub(super) fn has_variables(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Define { .. } | Piece::Use(_)))
    }

    /// The names of the variables that the pattern reads.
    pub(super) fn uses(&self) -> BTreeSet<&String> {
        self.0.iter().filter_map(|piece| if let Piece::Use(name) = piece { Some(name) } else { None }).collect()
    }

    /// Returns the first match in `input[range]`.
    pub(super) fn find(&self, input: &str, range: Range<usize>, variables: &Variables) -> Result<Option<Match>> {
        // Compiling a regex is slow in a debug build, and most patterns need none.
        if let [Piece::Text(text)] = &self.0[..] {
            let start = input[range.clone()].find(text).map(|offset| range.start + offset);
            return Ok(start.map(|start| Match { span: start..start + text.len(), captures: Variables::new() }));
        }
        let (regex, groups) = self.compile(variables)?;
        let mut start = range.start;
        // Line by line, so that a class like `[^,]*` cannot run on into the next op.
        for line in input[range].split('\n') {
            if let Some(found) = regex.captures(line).map_err(|error| error.to_string())? {
                let whole = found.get(0).expect("group 0 is the whole match");
                let captures = groups.iter().map(|(&name, group)| (name.into(), found[group.as_str()].into()));
                return Ok(Some(Match {
                    span: start + whole.start()..start + whole.end(),
                    captures: captures.collect(),
                }));
            }
            start += line.len() + 1;
        }
        Ok(None)
    }

    /// Returns the regex, and the name of its group for each variable that it defines.
    fn compile(&self, variables: &Variables) -> Result<(Regex, BTreeMap<&str, String>)> {
        let mut groups = BTreeMap::new();
        let mut source = String::new();
        for (index, piece) in self.0.iter().enumerate() {
            source += &match piece {
                Piece::Text(text) => escape(text).into_owned(),
                Piece::Regex(regex) => format!("(?:{regex})"),
                Piece::Define { name, regex } => {
                    groups.insert(name.as_str(), format!("g{index}"));
                    format!("(?<g{index}>{regex})")
                }
                Piece::Use(name) => match (groups.get(name.as_str()), variables.get(name)) {
                    (Some(group), _) => format!(r"\k<{group}>"),
                    (None, Some(value)) => escape(value).into_owned(),
                    (None, None) => return Err(format!("the variable `{name}` is not defined")),
                },
            };
        }
        Ok((Regex::new(&source).map_err(|error| format!("bad regular expression `{source}`: {error}"))?, groups))
    }
}

/// Parses the `{{...}}` or `[[...]]` that starts `text`, if one does, and returns it with the remaining text.
fn parse_special(text: &str, line: usize) -> Result<Option<(Piece, &str)>> {
    // In `{{{.*}}}` the outer braces are the IR's.
    if let Some(inside) = text.strip_prefix("{{").filter(|inside| !inside.starts_with('{')) {
        let (regex, rest) = split_at_closer(inside, "}}")?;
        return Ok(Some((Piece::Regex(regex.into()), rest)));
    }
    // Brackets that open no name are the IR's too, as in `dense<[[1, 2]]>` and `[[[NAME]]]`.
    let opens_name = |inside: &&str| inside.starts_with(|c: char| c.is_alphabetic() || "_$@#".contains(c));
    let Some(inside) = text.strip_prefix("[[").filter(opens_name) else { return Ok(None) };
    let (body, rest) = split_at_closer(inside, "]]")?;
    if let Some(offset) = body.strip_prefix("@LINE") {
        let offset = if offset.is_empty() { Some(0) } else { offset.replace(' ', "").parse().ok() };
        let number = offset.and_then(|offset| line.checked_add_signed(offset));
        return Ok(Some((Piece::Text(number.ok_or(format!("bad line number `{body}`"))?.to_string()), rest)));
    }
    let (name, regex) = body.split_once(':').map_or((body, None), |(name, regex)| (name, Some(regex)));
    if !name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$') {
        return Err(format!("`{name}` is not a variable name; use `{{LITERAL}}` if the brackets are plain text"));
    }
    let piece = match regex {
        Some(regex) => Piece::Define { name: name.into(), regex: regex.into() },
        None => Piece::Use(name.into()),
    };
    Ok(Some((piece, rest)))
}

/// Splits around the first `closer` that is outside the regex's own escapes, classes and repetition counts.
fn split_at_closer<'a>(text: &'a str, closer: &str) -> Result<(&'a str, &'a str)> {
    let (mut open_classes, mut in_count) = (0_usize, false);
    let mut chars = text.char_indices().peekable();
    while let Some((index, c)) = chars.next() {
        if open_classes == 0
            && !in_count
            && let Some(rest) = text[index..].strip_prefix(closer)
        {
            return Ok((&text[..index], rest));
        }
        match c {
            '\\' => _ = chars.next(),
            '[' => open_classes += 1,
            ']' => open_classes = open_classes.saturating_sub(1),
            '{' if open_classes == 0 => in_count = chars.peek().is_some_and(|(_, next)| next.is_ascii_digit()),
            '}' => in_count = false,
            _ => {}
        }
    }
    Err(format!("expected `{closer}`; in a regular expression, a plain bracket is `\\[` or `\\]`"))
}
