//! The grammar of MLIR's declarative formats, and their rules for spaces. Ops, types and attributes share both.

/// A piece of a format, with whether a `^` follows it.
pub(crate) struct Piece {
    pub(crate) kind: Kind,
    pub(crate) is_anchor: bool,
}

pub(crate) enum Kind {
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
    pub(crate) fn is_whitespace(&self) -> bool {
        matches!(self, Self::Literal(text) if matches!(text.as_str(), "" | " " | "\n" | "\\n"))
    }
}

pub(crate) type Checked<T> = Result<T, String>;

struct Reader<'a>(&'a str);

pub(crate) fn parse(format: &str) -> Checked<Vec<Piece>> {
    let mut reader = Reader(format);
    let pieces = reader.sequence()?;
    if reader.0.is_empty() { Ok(pieces) } else { Err(reader.unexpected()) }
}

impl Reader<'_> {
    fn eat(&mut self, symbol: char) -> bool {
        self.0 = self.0.trim_start();
        self.0.strip_prefix(symbol).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, symbol: char) -> Checked<()> {
        if self.eat(symbol) { Ok(()) } else { Err(format!("expected `{symbol}`: {}", self.unexpected())) }
    }

    fn unexpected(&self) -> String {
        match self.0.split_whitespace().next() {
            Some(piece) => format!("`{piece}` is out of place"),
            None => "the format ends too soon".into(),
        }
    }

    fn word(&mut self) -> Checked<String> {
        let end = self.0.find(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).unwrap_or(self.0.len());
        let (word, rest) = self.0.split_at(end);
        if word.is_empty() {
            return Err(self.unexpected());
        }
        self.0 = rest;
        Ok(word.into())
    }

    fn sequence(&mut self) -> Checked<Vec<Piece>> {
        let mut pieces = Vec::new();
        loop {
            self.0 = self.0.trim_start();
            if self.0.is_empty() || self.0.starts_with([')', ',', '|']) {
                return Ok(pieces);
            }
            let kind = self.piece()?;
            pieces.push(Piece { kind, is_anchor: self.eat('^') });
        }
    }

    fn piece(&mut self) -> Checked<Kind> {
        if self.eat('`') {
            let (text, rest) = self.0.split_once('`').ok_or("a literal has no closing backtick")?;
            self.0 = rest;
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
pub(crate) fn only<'a>(directive: &str, argument: &'a [Piece]) -> Checked<&'a Piece> {
    match argument {
        [piece] => Ok(piece),
        _ => Err(format!("each argument of `{directive}` is one field or directive")),
    }
}

/// Whether a literal is an opening bracket, which no space follows.
pub(crate) fn is_opening(text: &str) -> bool {
    matches!(text, "<" | "(" | "{" | "[")
}

/// Decides, piece by piece, where the printer puts spaces.
#[derive(Clone, Copy)]
pub(crate) struct Spacing {
    wanted: bool,
    after_punctuation: bool,
}

impl Spacing {
    pub(crate) const START: Self = Self { wanted: true, after_punctuation: false };

    /// Whether a space comes before this literal.
    pub(crate) fn literal(&mut self, text: &str) -> bool {
        let hugging = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
        let space = self.wanted && !(text.len() == 1 && hugging.contains(text));
        self.wanted = !is_opening(text);
        self.after_punctuation = !text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_');
        space
    }

    /// Notes a literal that is empty or is one space.
    pub(crate) fn explicit(&mut self, is_space: bool) {
        *self = Self { wanted: false, after_punctuation: !is_space };
    }

    /// Whether a space comes before a field.
    pub(crate) fn field(&mut self) -> bool {
        let space = self.wanted || !self.after_punctuation;
        *self = Self::START;
        space
    }

    /// Notes a dictionary, which brings its own space.
    pub(crate) fn dictionary(&mut self) {
        self.after_punctuation = false;
    }
}
