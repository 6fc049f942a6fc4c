//! The lexical level of LLVM's text. There are no tokens: each method reads bytes, and then skips space and comments.

use std::borrow::Cow;
use std::fmt::{self, Display};

/// Why the text cannot be imported. Its line is worked out only if it is reported.
pub(super) struct Fault {
    pub(super) offset: usize,
    pub(super) message: String,
}

pub(super) type Parsed<T> = Result<T, Box<Fault>>;

#[cold]
pub(super) fn fault(offset: usize, message: impl Display) -> Box<Fault> {
    Box::new(Fault { offset, message: message.to_string() })
}

/// Some of the input, cut short and made safe for a message.
pub(super) fn shown(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let mut shown: String = text.chars().take(100).map(|c| if c.is_control() { '?' } else { c }).collect();
    if text.chars().nth(100).is_some() {
        shown.push_str("...");
    }
    shown
}

/// What follows `%`, `@` or `$`, or stands before the colon of a label.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Name<'a> {
    Number(u32),
    Text(Cow<'a, [u8]>),
}

impl Display for Name<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => shown(text).fmt(formatter),
        }
    }
}

static IS_IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < 256 {
        table[byte] = matches!(byte as u8, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'$' | b'-');
        byte += 1;
    }
    table
};

/// The value of decimal digits, if it fits.
#[inline]
pub(super) fn decimal(digits: &[u8]) -> Option<u64> {
    let push = |value: u64, &digit: &u8| match digit {
        b'0'..=b'9' => value.checked_mul(10)?.checked_add(u64::from(digit - b'0')),
        _ => None,
    };
    if digits.is_empty() { None } else { digits.iter().try_fold(0, push) }
}

/// A word as text. Words are ASCII.
pub(super) fn ascii(word: &[u8]) -> &str {
    str::from_utf8(word).unwrap_or_default()
}

/// A place in the text, which is never at space or a comment.
#[derive(Clone, Copy)]
pub(super) struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(text: &'a [u8], at: usize) -> Self {
        let mut scanner = Self { text, at };
        scanner.advance(0);
        scanner
    }

    #[inline]
    pub(super) fn offset(&self) -> usize {
        self.at
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// The text from `start` to here.
    pub(super) fn since(&self, start: usize) -> &'a [u8] {
        &self.text[start..self.at]
    }

    /// The next byte, which is 0 at the end.
    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.text.get(self.at).copied().unwrap_or(0)
    }

    pub(super) fn at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// Moves over `count` bytes, and the space after them.
    #[inline]
    pub(super) fn advance(&mut self, count: usize) {
        self.at += count;
        loop {
            match self.peek() {
                b' ' | b'\n' | b'\t' | b'\r' => self.at += 1,
                b';' => self.at = self.line_end(),
                b'/' if self.skip_block_comment() => {}
                _ => return,
            }
        }
    }

    fn line_end(&self) -> usize {
        memchr::memchr(b'\n', self.rest()).map_or(self.text.len(), |length| self.at + length)
    }

    #[cold]
    fn skip_block_comment(&mut self) -> bool {
        let length = self.rest().strip_prefix(b"/*").and_then(|rest| memchr::memmem::find(rest, b"*/"));
        length.inspect(|length| self.at += length + 4).is_some()
    }

    pub(super) fn skip_line(&mut self) {
        self.advance(self.line_end() - self.at);
    }

    #[inline]
    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        if is_next {
            self.advance(1);
        }
        is_next
    }

    #[inline]
    pub(super) fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected(format_args!("`{}`", char::from(byte)))) }
    }

    #[inline]
    fn word_at(&self, start: usize) -> &'a [u8] {
        let rest = self.text.get(start..).unwrap_or_default();
        &rest[..rest.iter().position(|&byte| !IS_IN_WORD[usize::from(byte)]).unwrap_or(rest.len())]
    }

    /// The keyword or number that is next. It is empty if there is none.
    #[inline]
    pub(super) fn peek_word(&self) -> &'a [u8] {
        self.word_at(self.at)
    }

    #[inline]
    pub(super) fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    #[inline]
    pub(super) fn at_word(&self, word: &str) -> bool {
        let after = self.rest().strip_prefix(word.as_bytes());
        after.is_some_and(|after| after.first().is_none_or(|&byte| !IS_IN_WORD[usize::from(byte)]))
    }

    #[inline]
    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let is_next = self.at_word(word);
        if is_next {
            self.advance(word.len());
        }
        is_next
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(format_args!("`{word}`"))) }
    }

    /// Reads a comma if what follows it passes `test`, which may read on.
    #[inline]
    pub(super) fn eat_comma_if(&mut self, test: impl FnOnce(&mut Self) -> bool) -> bool {
        let mut ahead = *self;
        let passes = ahead.eat(b',') && test(&mut ahead);
        if passes {
            *self = ahead;
        }
        passes
    }

    /// Reads a comma, unless it starts an instruction's metadata.
    #[inline]
    pub(super) fn eat_comma(&mut self) -> bool {
        self.eat_comma_if(|ahead| ahead.peek() != b'!')
    }

    /// Steps through a list whose opening bracket has been read, and says whether an item is next.
    #[inline]
    pub(super) fn next_item(&mut self, is_first: bool, close: u8) -> Parsed<bool> {
        if self.eat(close) {
            Ok(false)
        } else if is_first || self.eat(b',') {
            Ok(true)
        } else {
            Err(self.expected(format_args!("`,` or `{}`", char::from(close))))
        }
    }

    #[inline]
    pub(super) fn number<T: TryFrom<u64>>(&mut self) -> Parsed<T> {
        let word = self.peek_word();
        match decimal(word).and_then(|value| value.try_into().ok()) {
            Some(value) => {
                self.advance(word.len());
                Ok(value)
            }
            None if !word.is_empty() && word.iter().all(u8::is_ascii_digit) => {
                Err(self.error("this number is too large"))
            }
            None => Err(self.expected("a number")),
        }
    }

    /// Reads a number that may be negative, and gives its bits.
    pub(super) fn signed_number(&mut self) -> Parsed<u64> {
        if self.eat(b'-') { self.number().map(u64::wrapping_neg) } else { self.number() }
    }

    pub(super) fn number_in_parentheses<T: TryFrom<u64>>(&mut self) -> Parsed<T> {
        self.expect(b'(')?;
        let number = self.number()?;
        self.expect(b')').map(|()| number)
    }

    /// Reads the number after `align`.
    #[inline]
    pub(super) fn alignment(&mut self) -> Parsed<u64> {
        let start = self.at;
        let bytes: u64 = if self.peek() == b'(' { self.number_in_parentheses()? } else { self.number()? };
        match bytes.is_power_of_two() && bytes <= 1 << 32 {
            true => Ok(bytes),
            false => Err(fault(start, "an alignment must be a power of two, and at most 2^32")),
        }
    }

    /// Reads `addrspace(N)`, if it is next.
    #[inline]
    pub(super) fn address_space(&mut self) -> Parsed<Option<u32>> {
        let start = self.at;
        match self.eat_word("addrspace").then(|| self.number_in_parentheses()).transpose()? {
            Some(space) if space >= 1 << 24 => Err(fault(start, "an address space must be below 2^24")),
            space => Ok(space),
        }
    }

    /// Reads a string, and leaves its escapes as they are.
    fn raw_string(&mut self) -> Parsed<&'a [u8]> {
        let contents = self.rest().strip_prefix(b"\"").ok_or_else(|| self.expected("a string"))?;
        let length = memchr::memchr(b'"', contents).ok_or_else(|| self.error("this string has no end"))?;
        self.advance(length + 2);
        Ok(&contents[..length])
    }

    pub(super) fn string(&mut self) -> Parsed<Cow<'a, [u8]>> {
        self.raw_string().map(unescape)
    }

    /// Reads `sigil` and the name that follows it.
    #[inline]
    pub(super) fn name(&mut self, sigil: u8) -> Parsed<Name<'a>> {
        if self.peek() != sigil {
            return Err(self.expected(format_args!("a name that starts with `{}`", char::from(sigil))));
        }
        self.at += 1;
        self.bare_name()
    }

    #[inline]
    pub(super) fn bare_name(&mut self) -> Parsed<Name<'a>> {
        let start = self.at;
        let text = if self.peek() == b'"' {
            self.string()?
        } else {
            let word = self.word();
            if let Some(number) = decimal(word) {
                return number.try_into().map(Name::Number).map_err(|_| fault(start, "this number is too large"));
            }
            word.into()
        };
        if text.is_empty() { Err(fault(start, "expected a name")) } else { Ok(Name::Text(text)) }
    }

    /// Reads the `!name` of a kind of metadata.
    pub(super) fn metadata_name(&mut self) -> Parsed<&'a [u8]> {
        let rest = self.rest().strip_prefix(b"!").unwrap_or_default();
        let length = rest.iter().take_while(|&&byte| IS_IN_WORD[usize::from(byte)] || byte == b'\\').count();
        if length == 0 {
            return Err(self.expected("the name of a kind of metadata"));
        }
        self.advance(length + 1);
        Ok(&rest[..length])
    }

    /// Whether the name of a block, or of a field of metadata, and its colon are next.
    #[inline]
    pub(super) fn at_label(&self) -> bool {
        let length = match self.rest() {
            [b'"', rest @ ..] => memchr::memchr(b'"', rest).map_or(0, |length| length + 2),
            _ => self.peek_word().len(),
        };
        length > 0 && self.rest().get(length) == Some(&b':')
    }

    /// Moves over a word, a string, or brackets with all that is in them.
    pub(super) fn skip_piece(&mut self) -> Parsed<()> {
        let (start, mut depth) = (self.at, 0_usize);
        loop {
            match self.peek() {
                _ if self.at_end() && depth > 0 => return Err(fault(start, "this bracket is never closed")),
                _ if self.at_end() => return Err(self.expected("more")),
                b'"' => drop(self.raw_string()?),
                b'(' | b'{' | b'[' | b'<' => {
                    depth += 1;
                    self.advance(1);
                }
                b')' | b'}' | b']' | b'>' => {
                    depth = depth.checked_sub(1).ok_or_else(|| self.error("this bracket closes nothing"))?;
                    self.advance(1);
                }
                _ => self.advance(self.peek_word().len().max(1)),
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Moves to the comma or bracket that ends an item of a list.
    pub(super) fn skip_item(&mut self) -> Parsed<()> {
        loop {
            self.skip_piece()?;
            if matches!(self.peek(), b',' | b')' | b'}') {
                return Ok(());
            }
        }
    }

    #[cold]
    pub(super) fn error(&self, message: impl Display) -> Box<Fault> {
        fault(self.at, message)
    }

    #[cold]
    pub(super) fn expected(&self, what: impl Display) -> Box<Fault> {
        if self.at_end() {
            let last = self.text.trim_ascii_end().len();
            return fault(last, format_args!("expected {what}, but the text ends here"));
        }
        let character = self.rest().utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
        let length = self.peek_word().len().max(character.map_or(1, char::len_utf8));
        self.error(format_args!("expected {what}, but found `{}`", shown(&self.rest()[..length])))
    }
}

pub(super) fn unescape(raw: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(b'\\', raw).is_none() {
        return raw.into();
    }
    let (mut bytes, mut rest) = (Vec::with_capacity(raw.len()), raw);
    let digit = |byte: u8| char::from(byte).to_digit(16);
    loop {
        let (byte, length) = match *rest {
            [] => return bytes.into(),
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] if let Some((high, low)) = digit(high).zip(digit(low)) => {
                ((high << 4 | low) as u8, 3)
            }
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// Turns offsets into lines and columns, in time that is linear in how far it is moved on.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    line: u32,
    line_start: usize,
    counted_to: usize,
}

impl Lines {
    pub(super) fn starting_at(line: u32) -> Self {
        Self { line, line_start: 0, counted_to: 0 }
    }

    /// The line and column of `offset`, which is not before any that was asked for earlier.
    #[inline]
    pub(super) fn locate(&mut self, text: &[u8], offset: usize) -> (u32, u32) {
        let passed = &text[self.counted_to..offset];
        if let Some(last) = memchr::memrchr(b'\n', passed) {
            let before = memchr::memchr_iter(b'\n', &passed[..last]).count();
            self.line = self.line.saturating_add(before as u32 + 1);
            self.line_start = self.counted_to + last + 1;
        }
        self.counted_to = offset;
        (self.line, (offset - self.line_start + 1) as u32)
    }
}
