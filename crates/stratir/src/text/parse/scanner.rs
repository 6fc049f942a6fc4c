//! The parser's place in the text, and its words, strings and punctuation. There are no tokens: after each thing
//! that it reads, it skips spaces and comments.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt::Display;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use hashbrown::HashMap;

use super::ParseOptions;
use super::aliases::Aliases;
use super::dialect::Memo;
use crate::builtin::{DistinctAttr, Resource, StringAttr};
use crate::limits::MAX_NESTING;
use crate::text::{IN_KEYWORD, IN_SUFFIX, starts_keyword};
use crate::{Context, Diagnostic, Element, Location, Result, Type, with_stack};

/// What the parsers of one file's chunks share.
#[derive(Default)]
pub(super) struct FileState {
    /// Whether some location names an alias that was not yet defined.
    pub(super) has_pending_locations: AtomicBool,
    pub(super) distinct: Mutex<HashMap<u64, DistinctAttr>>,
    pub(super) resources: Mutex<HashMap<Box<[u8]>, Resource>>,
}

/// The last place whose line was asked for.
#[derive(Clone, Copy)]
struct LineCursor {
    offset: usize,
    line: u32,
    line_start: usize,
}

/// Reads types and attributes. The hooks of a custom syntax are given one.
#[doc(alias = "AsmParser")]
pub struct Parser<'a> {
    pub(super) context: &'a Context,
    pub(super) source: &'a str,
    pub(super) at: usize,
    file_name: StringAttr,
    pub(super) keeps_names: bool,
    cursor: Cell<LineCursor>,
    depth: usize,
    pub(super) aliases: Arc<Aliases<'a>>,
    pub(super) file: Arc<FileState>,
    pub(super) memo: Memo<'a>,
    /// The recursive types whose bodies are being read.
    pub(super) open: hashbrown::HashSet<Element>,
    pub(super) self_type: Option<Type>,
}

/// The methods that take a callback, for each parser, so that the callback gets that parser.
macro_rules! list_methods {
    () => {
        /// Reads one item or more, with commas between them.
        pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
            let mut items = vec![item(self)?];
            while self.eat(",") {
                items.push(item(self)?);
            }
            Ok(items)
        }

        /// Reads `open`, any number of items with commas between them, and `close`.
        pub fn list<T>(
            &mut self,
            open: &str,
            close: &str,
            mut item: impl FnMut(&mut Self) -> Result<T>,
        ) -> Result<Vec<T>> {
            let mut items = Vec::new();
            self.each(open, close, |parser| item(parser).map(|item| items.push(item)))?;
            Ok(items)
        }

        /// As [`Self::list`], for a callback that keeps the items itself.
        #[inline]
        pub fn each(&mut self, open: &str, close: &str, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
            self.expect(open)?;
            if self.eat(close) {
                return Ok(());
            }
            loop {
                item(self)?;
                if !self.eat(",") {
                    return if self.eat(close) { Ok(()) } else { Err(self.expected(format_args!("`,` or `{close}`"))) };
                }
            }
        }
    };
}
pub(super) use list_methods;

impl<'a> Parser<'a> {
    pub(super) fn new(context: &'a Context, source: &'a str, options: &ParseOptions) -> Self {
        let mut parser = Self {
            context,
            source: source.strip_prefix('\u{feff}').unwrap_or(source),
            at: 0,
            file_name: StringAttr::new(context, &options.file_name),
            keeps_names: options.keep_names,
            cursor: Cell::new(LineCursor { offset: 0, line: options.first_line, line_start: 0 }),
            depth: 0,
            aliases: Arc::new(Aliases::new(source)),
            file: Arc::default(),
            memo: Memo::default(),
            open: Default::default(),
            self_type: None,
        };
        parser.advance_to(0);
        parser
    }

    /// A parser for another thread, at `at`.
    pub(super) fn fork(&self, at: usize) -> Self {
        self.location_at(at);
        let (aliases, file, cursor) = (Arc::clone(&self.aliases), Arc::clone(&self.file), self.cursor.clone());
        Self { at, aliases, file, cursor, memo: Memo::default(), open: Default::default(), ..*self }
    }

    /// A parser at `at` that is outside all regions, and changes nothing that this one has.
    pub(super) fn fork_at_top_level(&self, at: usize, file: FileState) -> Self {
        Self { at, depth: 0, file: Arc::new(file), ..self.fork(self.at) }
    }

    /// A fork at each of these rising positions. Their lines are counted in parallel.
    pub(super) fn forks(&self, starts: &[usize]) -> Vec<Self> {
        let bytes = self.source.as_bytes();
        let count_lines = |(): &mut (), pair: &[usize]| memchr::memchr_iter(b'\n', &bytes[pair[0]..pair[1]]).count();
        let counts = crate::parallel::map(self.context, starts.windows(2).collect(), || (), count_lines);
        let mut forks = vec![self.fork(starts[0])];
        for (&offset, count) in starts[1..].iter().zip(counts) {
            let line = self.cursor.get().line.saturating_add(count.try_into().unwrap_or(u32::MAX));
            let line_start = memchr::memrchr(b'\n', &bytes[..offset]).map_or(0, |newline| newline + 1);
            self.cursor.set(LineCursor { offset, line, line_start });
            forks.push(self.fork(offset));
        }
        forks
    }

    /// The context in which types and attributes are made.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.context
    }

    /// Where the next thing starts, for [`Self::error_at`] and [`Self::rewind`].
    #[inline]
    pub fn position(&self) -> usize {
        self.at
    }

    /// Goes back to an earlier [`Self::position`].
    #[inline]
    pub fn rewind(&mut self, position: usize) {
        assert!(self.source.is_char_boundary(position), "this is not a position in the text");
        self.at = position;
    }

    #[inline]
    pub(super) fn byte_at(&self, offset: usize) -> u8 {
        self.source.as_bytes().get(offset).copied().unwrap_or(0)
    }

    /// The next byte, or 0 at the end.
    #[inline]
    pub(super) fn peek(&self) -> u8 {
        self.byte_at(self.at)
    }

    #[inline]
    pub(super) fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.at..]
    }

    pub(super) fn at_end(&self) -> bool {
        self.at == self.source.len()
    }

    /// Moves to `offset`, and on past spaces and comments.
    #[inline]
    pub(super) fn advance_to(&mut self, offset: usize) {
        self.at = self.after_spaces(offset);
    }

    /// Where the spaces and comments that start at `offset` end. As in MLIR, NUL is a space.
    #[inline]
    pub(super) fn after_spaces(&self, mut offset: usize) -> usize {
        let bytes = self.source.as_bytes();
        loop {
            match bytes.get(offset) {
                Some(b' ' | b'\n' | b'\t' | b'\r' | 0) => offset += 1,
                Some(b'/') if bytes.get(offset + 1) == Some(&b'/') => {
                    offset += memchr::memchr2(b'\n', b'\r', &bytes[offset..]).unwrap_or(bytes.len() - offset);
                }
                _ => break offset,
            }
        }
    }

    /// Consumes the text up to `end`.
    #[inline]
    pub(super) fn take_to(&mut self, end: usize) -> &'a str {
        let taken = &self.source[self.at..end];
        self.advance_to(end);
        taken
    }

    /// Where the run of bytes in `class` that starts at `start` ends.
    #[inline]
    pub(super) fn span(&self, start: usize, class: impl Fn(u8) -> bool) -> usize {
        let rest = self.source.as_bytes().get(start..).unwrap_or_default();
        start + rest.iter().position(|&byte| !class(byte)).unwrap_or(rest.len())
    }

    /// Where the name ends whose `%`, `^`, `#` or `!` is at `sigil`.
    #[inline]
    pub(super) fn suffix_end(&self, sigil: usize) -> usize {
        if self.byte_at(sigil + 1).is_ascii_digit() {
            self.span(sigil + 1, |byte| byte.is_ascii_digit())
        } else {
            self.span(sigil + 1, |byte| IN_SUFFIX[usize::from(byte)])
        }
    }

    /// Whether this keyword or punctuation is next. `%`, `^`, `@`, `#`, `!` and `"` test for what they start.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn at(&self, text: &str) -> bool {
        // Formats give their literals at run time, and most tests fail or end at the first byte.
        let first_matches = text.as_bytes().first().is_none_or(|&first| first == self.peek());
        if !first_matches || text.len() > 1 && !self.rest().starts_with(text.as_bytes()) {
            return false;
        }
        let next = self.byte_at(self.at + text.len());
        match text.as_bytes() {
            b"-" => next != b'>',
            b"{" => !self.rest().starts_with(b"{-#"),
            [first, ..] if starts_keyword(*first) => !IN_KEYWORD[usize::from(next)],
            _ => true,
        }
    }

    /// Reads this keyword or punctuation if it is next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance_to(self.at + text.len());
        }
        found
    }

    /// Reads this keyword or punctuation.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.missing(text)) }
    }

    /// As in MLIR, a missing keyword is reported at what stands in its place, even on a later line.
    #[cold]
    fn missing(&self, text: &str) -> Diagnostic {
        if text.bytes().next().is_some_and(starts_keyword) && !self.at_end() {
            return self.error(format_args!("expected `{text}`, found {}", self.describe_next()));
        }
        self.expected(format_args!("`{text}`"))
    }

    /// The keyword that is next, if one is. It is not read.
    #[inline]
    pub fn peek_keyword(&self) -> Option<&'a str> {
        starts_keyword(self.peek())
            .then(|| &self.source[self.at..self.span(self.at + 1, |byte| IN_KEYWORD[usize::from(byte)])])
    }

    /// Reads a keyword if one is next.
    #[inline]
    pub fn eat_keyword(&mut self) -> Option<&'a str> {
        let keyword = self.peek_keyword()?;
        self.advance_to(self.at + keyword.len());
        Some(keyword)
    }

    /// Reads a keyword.
    pub fn keyword(&mut self) -> Result<&'a str> {
        self.eat_keyword().ok_or_else(|| self.expected("a keyword"))
    }

    /// Reads a keyword or a string.
    pub fn keyword_or_string(&mut self) -> Result<Cow<'a, [u8]>> {
        match self.eat_keyword() {
            Some(keyword) => Ok(keyword.as_bytes().into()),
            None if self.peek() == b'"' => self.string(),
            None => Err(self.expected("a keyword or a string")),
        }
    }

    /// Reads a string, and gives its bytes with the escapes undone.
    pub fn string(&mut self) -> Result<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (bytes, mut start, mut unescaped) = (self.source.as_bytes(), self.at + 1, Vec::new());
        loop {
            let stop =
                memchr::memchr3(b'"', b'\\', b'\n', &bytes[start..]).map_or(bytes.len(), |length| start + length);
            let hex = |offset: usize| char::from(self.byte_at(stop + offset)).to_digit(16);
            let (byte, length) = match (self.byte_at(stop), self.byte_at(stop + 1)) {
                (b'"', _) if unescaped.is_empty() => {
                    self.advance_to(stop + 1);
                    return Ok(bytes[start..stop].into());
                }
                (b'"', _) => {
                    unescaped.extend_from_slice(&bytes[start..stop]);
                    self.advance_to(stop + 1);
                    return Ok(unescaped.into());
                }
                (b'\\', byte @ (b'"' | b'\\')) => (byte, 2),
                (b'\\', b'n') => (b'\n', 2),
                (b'\\', b't') => (b'\t', 2),
                (b'\\', _) => match hex(1).zip(hex(2)) {
                    Some((high, low)) => ((high * 16 + low) as u8, 3),
                    None => {
                        return Err(
                            self.error_at(stop, r#"an escape is `\"`, `\\`, `\n`, `\t` or two hexadecimal digits"#)
                        );
                    }
                },
                _ => return Err(self.error("this string has no closing quote on its line")),
            };
            unescaped.extend_from_slice(&bytes[start..stop]);
            unescaped.push(byte);
            start = stop + length;
        }
    }

    /// Reads `@name`.
    pub fn symbol_name(&mut self) -> Result<StringAttr> {
        if self.peek() != b'@' || !(starts_keyword(self.byte_at(self.at + 1)) || self.byte_at(self.at + 1) == b'"') {
            return Err(self.expected("a symbol, such as `@name`"));
        }
        self.at += 1;
        Ok(StringAttr::new(self.context, self.keyword_or_string()?))
    }

    list_methods!();

    /// Runs a callback that may read nested things, within the limit on nesting.
    #[inline]
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.descend()?;
        let parsed = if self.depth.is_multiple_of(4) { with_stack(|| parse(self)) } else { parse(self) };
        self.ascend();
        parsed
    }

    #[inline]
    pub(super) fn descend(&mut self) -> Result<()> {
        // An op's own types and attributes may be as deep as its regions are.
        if self.depth >= 2 * MAX_NESTING {
            return Err(self.too_deep(self.at));
        }
        self.depth += 1;
        Ok(())
    }

    #[inline]
    pub(super) fn ascend(&mut self) {
        self.depth -= 1;
    }

    #[cold]
    pub(super) fn too_deep(&self, position: usize) -> Diagnostic {
        self.error_at(position, format_args!("this is nested deeper than the limit of {MAX_NESTING}"))
    }

    /// The file, line and column of a [`Self::position`].
    #[inline]
    pub fn location_at(&self, position: usize) -> Location {
        let (bytes, mut cursor) = (self.source.as_bytes(), self.cursor.get());
        let position = position.min(bytes.len());
        if position >= cursor.offset {
            let passed = &bytes[cursor.offset..position];
            let is_newline = |&byte: &u8| byte == b'\n';
            // Usually just the names of an op's results were passed, which are not worth a vector search.
            let last =
                if passed.len() < 24 { passed.iter().rposition(is_newline) } else { memchr::memrchr(b'\n', passed) };
            if let Some(last) = last {
                let earlier = if last == 0 { 0 } else { memchr::memchr_iter(b'\n', &passed[..last]).count() };
                cursor.line = cursor.line.saturating_add(u32::try_from(earlier + 1).unwrap_or(u32::MAX));
                cursor.line_start = cursor.offset + last + 1;
            }
        } else if position < cursor.line_start {
            cursor.line -= memchr::memchr_iter(b'\n', &bytes[position..cursor.line_start]).count() as u32;
            cursor.line_start = memchr::memrchr(b'\n', &bytes[..position]).map_or(0, |newline| newline + 1);
        }
        self.cursor.set(LineCursor { offset: position, ..cursor });
        let column = u32::try_from(position - cursor.line_start + 1).unwrap_or(u32::MAX);
        Location::place(self.context, self.file_name, cursor.line, column)
    }

    /// Saves a search: no line ends between the last place that was located and `offset`.
    #[inline]
    pub(super) fn stay_on_line_until(&self, offset: usize) {
        self.cursor.set(LineCursor { offset, ..self.cursor.get() });
    }

    pub(super) fn file_location(&self) -> Location {
        Location::place(self.context, self.file_name, 0, 0)
    }

    /// An error at the next thing.
    pub fn error(&self, message: impl Display) -> Diagnostic {
        // The newline that ends a file starts no line.
        self.error_at(self.at - usize::from(self.at_end() && self.source.ends_with('\n')), message)
    }

    /// An error at a [`Self::position`].
    #[cold]
    pub fn error_at(&self, position: usize, message: impl Display) -> Diagnostic {
        Diagnostic::error(self.context, self.location_at(position), message)
    }

    fn describe_next(&self) -> String {
        let word = self.span(self.at + 1, |byte| IN_KEYWORD[usize::from(byte)]).min(self.at + 40);
        match self.source[self.at..].chars().next() {
            None => "the end".into(),
            Some(first) if first.is_ascii_alphanumeric() || "_%^#!@".contains(first) => {
                format!("`{}`", &self.source[self.at..word])
            }
            Some(first) if first.is_ascii_graphic() => format!("`{first}`"),
            Some(first) => format!("U+{:04X}", u32::from(first)),
        }
    }

    /// The error "expected …, found …". If the next thing is on a later line, it points at the end of the last.
    #[cold]
    pub fn expected(&self, what: impl Display) -> Diagnostic {
        let mut before = &self.source[..self.at];
        let position = loop {
            let (line_start, is_own_line) =
                (before.rfind('\n').map_or(0, |newline| newline + 1), before.len() == self.at);
            let line = &before[line_start..];
            let code = if is_own_line { line } else { line.split("//").next().unwrap_or(line) }.trim_end();
            match (code.is_empty(), line_start) {
                (false, _) => break if is_own_line { self.at } else { line_start + code.len() },
                (true, 0) => break self.at,
                _ => before = &before[..line_start - 1],
            }
        };
        self.error_at(position, format_args!("expected {what}, found {}", self.describe_next()))
    }
}

impl std::fmt::Debug for Parser<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Parser").field("position", &self.at).finish_non_exhaustive()
    }
}
