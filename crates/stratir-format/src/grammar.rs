//! The grammar of MLIR's declarative formats, which ops, types and attributes share.

use crate::Checked;

/// How deep groups and directives can nest. All that follows a format recurses.
const MAX_DEPTH: usize = 32;

/// A piece of a format, with whether a `^` follows it.
pub struct Piece {
    pub kind: Kind,
    pub is_anchor: bool,
}

pub enum Kind {
    Literal(String),
    Variable(String),
    /// A word, such as `attr-dict` or `type`, with what is between its `<>` and its `()`.
    Directive {
        name: String,
        target: Option<String>,
        arguments: Vec<Vec<Piece>>,
    },
    Optional {
        present: Vec<Piece>,
        absent: Vec<Piece>,
    },
}

impl Kind {
    pub fn is_whitespace(&self) -> bool {
        matches!(self, Self::Literal(text) if matches!(text.as_str(), "" | " " | "\n" | "\\n"))
    }
}

struct Reader<'a> {
    rest: &'a str,
    depth: usize,
}

pub fn parse(format: &str) -> Checked<Vec<Piece>> {
    let mut reader = Reader { rest: format, depth: 0 };
    let pieces = reader.sequence()?;
    if reader.rest.is_empty() { Ok(pieces) } else { Err(reader.unexpected()) }
}

impl Reader<'_> {
    fn eat(&mut self, symbol: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, symbol: char) -> Checked<()> {
        if self.eat(symbol) { Ok(()) } else { Err(format!("expected `{symbol}`: {}", self.unexpected())) }
    }

    fn unexpected(&self) -> String {
        match self.rest.split_whitespace().next() {
            Some(piece) => format!("`{piece}` is out of place"),
            None => "the format ends too soon".into(),
        }
    }

    fn word(&mut self) -> Checked<String> {
        let end = self.rest.find(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).unwrap_or(self.rest.len());
        let (word, rest) = self.rest.split_at(end);
        if word.is_empty() {
            return Err(self.unexpected());
        }
        self.rest = rest;
        Ok(word.into())
    }

    fn sequence(&mut self) -> Checked<Vec<Piece>> {
        let mut pieces = Vec::new();
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty() || self.rest.starts_with([')', ',', '|']) {
                return Ok(pieces);
            }
            if self.depth == MAX_DEPTH {
                return Err(format!("the format nests deeper than the limit of {MAX_DEPTH}"));
            }
            self.depth += 1;
            let kind = self.piece()?;
            self.depth -= 1;
            pieces.push(Piece { kind, is_anchor: self.eat('^') });
        }
    }

    fn piece(&mut self) -> Checked<Kind> {
        if self.eat('`') {
            let (text, rest) = self.rest.split_once('`').ok_or("a literal has no closing backtick")?;
            self.rest = rest;
            let literal = Kind::Literal(text.into());
            let is_keyword = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
                && text.chars().all(|c| c.is_ascii_alphanumeric() || "_$.".contains(c));
            let is_punctuation = matches!(text, "->" | "...") || text.len() == 1 && ":,=<>()[]{}?+*|-".contains(text);
            let valid = is_keyword || is_punctuation || literal.is_whitespace();
            return if valid {
                Ok(literal)
            } else {
                Err(format!("the literal `{text}` is neither one keyword nor punctuation"))
            };
        }
        if self.eat('$') {
            return self.word().map(Kind::Variable);
        }
        if self.eat('(') {
            let (present, mut absent) = (self.sequence()?, Vec::new());
            self.expect(')')?;
            if self.eat(':') {
                self.expect('(')?;
                absent = self.sequence()?;
                self.expect(')')?;
            }
            self.expect('?')?;
            return Ok(Kind::Optional { present, absent });
        }
        let (name, mut target, mut arguments) = (self.word()?, None, Vec::new());
        if name == "custom" {
            self.expect('<')?;
            target = Some(self.word()?);
            self.expect('>')?;
        }
        let takes_none =
            ["attr-dict", "attr-dict-with-keyword", "operands", "results", "regions", "successors", "params"];
        if !takes_none.contains(&name.as_str()) {
            if !["custom", "type", "functional-type", "qualified", "oilist", "ref", "struct"].contains(&name.as_str()) {
                return Err(format!("`{name}` is not a directive; a keyword needs backticks, and a field needs `$`"));
            }
            self.expect('(')?;
            while !self.eat(')') {
                arguments.push(self.sequence()?);
                if !self.eat(if name == "oilist" { '|' } else { ',' }) {
                    self.expect(')')?;
                    break;
                }
            }
        }
        Ok(Kind::Directive { name, target, arguments })
    }
}

/// The one piece that a directive's argument consists of.
pub fn only<'a>(directive: &str, argument: &'a [Piece]) -> Checked<&'a Piece> {
    match argument {
        [piece] => Ok(piece),
        _ => Err(format!("each argument of `{directive}` is one field or directive")),
    }
}
