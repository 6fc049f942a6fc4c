//! Cutting any text into words, names and punctuation, with no knowledge of the ops' syntax.

use std::ops::Range;

use crate::text::{IN_KEYWORD, IN_SUFFIX, starts_keyword};

pub(super) const BYTE_ORDER_MARK: &str = "\u{feff}";

/// What sort of thing a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TokenKind {
    /// `%name`. The `#1` of `%name#1` is a number of its own.
    Value,
    /// `^name`.
    Block,
    /// `@name` or `@"name"`.
    Symbol,
    /// `#alias` or `#dialect.name`.
    Attribute,
    /// `!alias`, `!dialect.name`, or the keyword of a builtin type.
    Type,
    /// Any other keyword or name.
    Word,
    /// A number, or a list of sizes such as `4x8x`.
    Number,
    /// A string. One with no closing quote ends with its line.
    String,
    /// From `//` to the end of the line.
    Comment,
    /// `->`, `::`, `{-#`, `#-}` or any other one character.
    Punctuation,
}

/// A piece of a text, within one line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    kind: TokenKind,
    start: usize,
    text: &'a str,
}

impl<'a> Token<'a> {
    /// What sort of thing it is.
    pub fn kind(self) -> TokenKind {
        self.kind
    }

    /// Its bytes in the text.
    pub fn range(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// How it is spelled.
    pub fn text(self) -> &'a str {
        self.text
    }
}

/// The tokens of a text, which may be wrong in any way.
///
/// ```
/// use stratir::text::Tokens;
///
/// let tokens: Vec<_> = Tokens::new("%x#1 : tensor<4xf32>", 0).map(|token| token.text()).collect();
/// assert_eq!(tokens, ["%x", "#1", ":", "tensor", "<", "4x", "f32", ">"]);
/// ```
#[derive(Clone, Debug)]
pub struct Tokens<'a> {
    text: &'a str,
    at: usize,
    /// How many `<` of a dialect's type or attribute are open on this line. It may hold any text.
    body_depth: usize,
}

impl<'a> Tokens<'a> {
    /// Those from the byte `start` on, which must not be inside a token.
    pub fn new(text: &'a str, start: usize) -> Self {
        let at = if start == 0 && text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { start };
        Self { text, at: text.ceil_char_boundary(at), body_depth: 0 }
    }

    /// Leaves out the comments.
    pub fn code(self) -> impl Iterator<Item = Token<'a>> + Clone {
        self.filter(|token| token.kind != TokenKind::Comment)
    }

    fn byte_at(&self, offset: usize) -> u8 {
        self.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    fn run_end(&self, start: usize, class: impl Fn(u8) -> bool) -> usize {
        let rest = &self.text.as_bytes()[start..];
        start + rest.iter().position(|&byte| !class(byte)).unwrap_or(rest.len())
    }

    fn keyword_end(&self, start: usize) -> usize {
        self.run_end(start, |byte| IN_KEYWORD[usize::from(byte)])
    }

    fn suffix_end(&self, sigil: usize) -> usize {
        match self.byte_at(sigil + 1) {
            b'0'..=b'9' => self.run_end(sigil + 1, |byte| byte.is_ascii_digit()),
            _ => self.run_end(sigil + 1, |byte| IN_SUFFIX[usize::from(byte)]),
        }
    }

    fn string_end(&self, quote: usize) -> usize {
        let mut at = quote + 1;
        loop {
            at = self.run_end(at, |byte| !matches!(byte, b'"' | b'\\' | b'\n'));
            match (self.byte_at(at), self.byte_at(at + 1)) {
                (b'"', _) => return at + 1,
                (b'\\', b'"' | b'\\') => at += 2,
                (b'\\', _) => at += 1,
                _ => return at - usize::from(self.byte_at(at - 1) == b'\r'),
            }
        }
    }

    fn number_end(&self, start: usize) -> usize {
        // `0xf32` may be a size and a type too, which only the parser can tell.
        if self.text[start..].starts_with("0x") && self.byte_at(start + 2).is_ascii_hexdigit() {
            return self.run_end(start + 2, |byte| byte.is_ascii_hexdigit());
        }
        let end = self.run_end(start, |byte| byte.is_ascii_digit() || matches!(byte, b'.' | b'x' | b'?'));
        let digits = end + 1 + usize::from(matches!(self.byte_at(end + 1), b'+' | b'-'));
        let has_exponent = matches!(self.byte_at(end), b'e' | b'E') && self.byte_at(digits).is_ascii_digit();
        if has_exponent { self.run_end(digits, |byte| byte.is_ascii_digit()) } else { end }
    }

    /// The kind and the end of the token that starts at `start`.
    fn token_at(&mut self, start: usize) -> (TokenKind, usize) {
        let (rest, is_in_body) = (&self.text[start..], self.body_depth > 0);
        match *rest.as_bytes() {
            [b'/', b'/', ..] => {
                // In a body that ends on this line, it is part of the body.
                let stops = |byte| matches!(byte, b'\n' | b'\r') || is_in_body && byte == b'>';
                let stop = self.run_end(start, |byte| !stops(byte));
                match self.byte_at(stop) {
                    b'>' => (TokenKind::Word, stop),
                    _ => (TokenKind::Comment, stop),
                }
            }
            [b'{', b'-', b'#', ..] | [b'#', b'-', b'}', ..] => (TokenKind::Punctuation, start + 3),
            [b'-', b'>', ..] | [b':', b':', ..] => (TokenKind::Punctuation, start + 2),
            [b'%', ..] if !is_in_body => (TokenKind::Value, self.suffix_end(start)),
            [b'^', ..] if !is_in_body => (TokenKind::Block, self.suffix_end(start)),
            [b'@', b'"', ..] => (TokenKind::Symbol, self.string_end(start + 1)),
            [b'@', ..] => (TokenKind::Symbol, self.keyword_end(start + 1)),
            [b'#', b'0'..=b'9', ..] if self.follows_name(start, b"%") => (TokenKind::Number, self.suffix_end(start)),
            [b'#', ..] => (TokenKind::Attribute, self.suffix_end(start)),
            [b'!', ..] => (TokenKind::Type, self.suffix_end(start)),
            [b'"', ..] => (TokenKind::String, self.string_end(start)),
            [b'0'..=b'9', ..] | [b'?', b'x', ..] => (TokenKind::Number, self.number_end(start)),
            [first, ..] if starts_keyword(first) => {
                let end = self.keyword_end(start);
                let is_type = crate::text::parse::types::is_type_keyword(&self.text[start..end]);
                (if is_type { TokenKind::Type } else { TokenKind::Word }, end)
            }
            [b'<', ..] if is_in_body || self.follows_name(start, b"#!") => {
                self.body_depth += 1;
                (TokenKind::Punctuation, start + 1)
            }
            [b'>', ..] => {
                self.body_depth = self.body_depth.saturating_sub(1);
                (TokenKind::Punctuation, start + 1)
            }
            _ => (TokenKind::Punctuation, self.text.ceil_char_boundary(start + 1)),
        }
    }

    /// Whether a name with one of these sigils ends at `end`.
    fn follows_name(&self, end: usize, sigils: &[u8]) -> bool {
        let before = &self.text.as_bytes()[..end];
        let sigil = before.iter().rposition(|&byte| !IN_SUFFIX[usize::from(byte)]);
        sigil.is_some_and(|sigil| sigil + 1 < end && sigils.contains(&before[sigil]))
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            match self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | 0 => {}
                b'\n' => self.body_depth = 0,
                _ => break,
            }
            self.at += 1;
        }
        let start = self.at;
        let (kind, end) = self.token_at(start);
        self.at = end;
        Some(Token { kind, start, text: &self.text[start..end] })
    }
}

/// How far the thing at `offset` is indented, if it is the first on its line.
pub(super) fn indent_at(text: &str, offset: usize) -> Option<usize> {
    let before = text[..offset].trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with(['\n', '\r']) || before == BYTE_ORDER_MARK).then_some(offset - before.len())
}

/// Where the line ends that holds `offset`.
pub(super) fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr(b'\n', &text.as_bytes()[offset..]).map_or(text.len(), |length| offset + length)
}

/// Where the last token in `range` ends, comments aside. With none, that is the range's start.
pub(super) fn code_end(text: &str, range: Range<usize>) -> usize {
    let trimmed = text[range.clone()].trim_end_matches([' ', '\t', '\r', '\n', '\0']);
    if memchr::memchr(b'/', trimmed.as_bytes()).is_none() {
        return range.start + trimmed.len();
    }
    Tokens::new(&text[..range.end], range.start).code().last().map_or(range.start, |last| last.range().end)
}
