//! Passing over the text of an op that is wrong. Its regions are still read.
//!
//! Where it ends is a guess: before the first line that looks like the start of something else, and is not indented as
//! the rest of an open bracket.

use std::ops::Range;

use super::problem::token_range;
use super::reading::Entry;
use super::tokens::{Token, TokenKind, Tokens, indent_at, line_end};
use crate::builtin::StringAttr;
use crate::limits::{MAX_FUNCTIONS, MAX_NESTING};
use crate::text::parse::Reader;
use crate::traits::flag;
use crate::{Diagnostic, Op, OpKind};

/// What is known of the text that was skipped so far.
#[derive(Default)]
struct Skipped {
    /// Where its last token ends.
    end: usize,
    /// How many of `(`, `[`, `<` and `{` are open, and how many of those are braces.
    brackets: usize,
    braces: usize,
    /// The values that it names after its last region.
    values: Vec<Range<usize>>,
    /// The aliases whose definitions it seems to hide.
    aliases: Vec<Range<usize>>,
    /// Where its name as a symbol would be.
    symbol: Option<usize>,
}

/// What is being skipped.
#[derive(Clone, Copy)]
enum Wrong {
    Op {
        kind: Option<OpKind>,
        name_start: usize,
    },
    /// The label of a block, or an alias.
    Header,
}

fn is_alias(token: Token<'_>) -> bool {
    token.text().starts_with(['#', '!']) && !token.text().contains('.')
}

impl<'a> Reader<'a> {
    fn tokens_at(&self, offset: usize) -> impl Iterator<Item = Token<'a>> + Clone + use<'a> {
        Tokens::new(self.parser.source, offset).code()
    }

    /// The name of the op that starts at `start`. If there is none, it is the empty range after the names of its
    /// results.
    pub(super) fn op_name(&self, start: usize) -> Range<usize> {
        let (mut end, mut has_equals) = (start, false);
        for token in self.tokens_at(start) {
            let is_on_new_line = end > start && indent_at(self.parser.source, token.range().start).is_some();
            match (token.kind(), token.text()) {
                (TokenKind::Word | TokenKind::String | TokenKind::Type, _) if has_equals || !is_on_new_line => {
                    return token.range();
                }
                (TokenKind::Value, _) if !has_equals && (!is_on_new_line || self.parser.byte_at(end - 1) == b',') => {}
                (TokenKind::Number, _) | (_, ":" | ",") if !has_equals && end > start => {}
                (_, "=") if !has_equals && end > start => has_equals = true,
                _ => break,
            }
            end = token.range().end;
        }
        end..end
    }

    fn kind_named(&self, name: &str) -> Option<OpKind> {
        let (context, name) = (self.parser.context, name.trim_matches('"'));
        OpKind::lookup(context, name).or_else(|| OpKind::lookup(context, &format!("{}.{name}", self.default_dialect)))
    }

    /// Reports `error`, moves past the op that starts at `start`, and adds a placeholder to `block`. Returns that, the
    /// kind that `name` says, and where the op ends.
    pub(super) fn skip_op(
        &mut self,
        block: u32,
        start: usize,
        name: Range<usize>,
        error: &Diagnostic,
    ) -> (Op, Option<OpKind>, usize) {
        let (context, spelling, reached) = (self.parser.context, &self.parser.source[name.clone()], self.parser.at);
        let kind = self.kind_named(spelling);
        self.recovery().op.is_unknown = kind.is_none();
        let resume = self.recovery().op.resume;
        let mut skipped = Skipped { end: resume, ..Skipped::default() };
        self.skip(start, Wrong::Op { kind, name_start: name.start }, &mut skipped);
        let region = self.recovery().region;
        // It may well be an op of the default dialect.
        let is_excused = kind.is_none() && region.lacks_dialect && !spelling.is_empty() && !spelling.contains('.');
        if !is_excused {
            self.report_skipped(start..skipped.end, reached, error);
        }
        // Only now, or the op's own error might be taken for one that follows from another.
        skipped.aliases.into_iter().for_each(|alias| self.excuse(alias));
        self.define_untyped_in(start..name.start);
        // More ops may have been on the line.
        for value in skipped.values {
            if self.tokens_at(value.end).next().is_some_and(|next| next.text() == "=") {
                self.define_untyped(value);
            }
        }

        let is_symbol = kind.map(|kind| kind.info(context).has(flag::SYMBOL));
        let written = if resume > start { self.symbol_between(start..resume) } else { None }.or(skipped.symbol);
        let symbol = match written.and_then(|offset| self.symbol_at(offset)) {
            _ if !region.holds_symbols || is_symbol == Some(false) => None,
            None if is_symbol.unwrap_or(spelling.contains('.')) => Some(StringAttr::new(context, "")),
            name => name,
        };
        let regions = std::mem::take(&mut self.recovery().op.regions);
        (self.add_placeholder_with(block, symbol, &regions), kind, skipped.end)
    }

    /// Reports `error`, and moves past the label or alias that starts at `start`. Returns its range.
    pub(super) fn skip_header(&mut self, start: usize, error: &Diagnostic) -> Range<usize> {
        let (reached, mut skipped) = (self.parser.at, Skipped { end: start, ..Skipped::default() });
        self.skip(start, Wrong::Header, &mut skipped);
        self.report_skipped(start..skipped.end, reached, error);
        start..skipped.end
    }

    /// Reports an error inside the text that was skipped for it. The parser had come as far as `reached`.
    fn report_skipped(&mut self, range: Range<usize>, reached: usize, error: &Diagnostic) {
        let (text, mut problem) = (self.parser.source, self.problem(error, range.start));
        if problem.origin < range.start {
            problem.range = token_range(text, range.start);
        } else if problem.origin > range.end {
            problem.range = text.floor_char_boundary(range.end - 1)..range.end;
            problem.message = format!("this is unfinished, and what follows does not complete it: {}", problem.message);
        }
        // A `<` is reported if nothing in the rest of the file closes it.
        let searched_all = self.parser.byte_at(problem.origin) == b'<';
        let end = if searched_all { text.len() } else { line_end(text, reached.max(problem.origin)) };
        self.report_problem(range.start..end, problem);
    }

    /// Where the first `@name`, or the string of `sym_name = "name"`, starts in the first line of `range`.
    fn symbol_between(&self, range: Range<usize>) -> Option<usize> {
        let text = &self.parser.source[..range.end];
        Tokens::new(&text[..line_end(text, range.start)], range.start).find_map(|token| self.symbol_start(token))
    }

    fn symbol_start(&self, token: Token<'_>) -> Option<usize> {
        match (token.kind(), token.text()) {
            (TokenKind::Symbol, _) => Some(token.range().start + 1),
            (_, "sym_name") => self.tokens_at(token.range().end).nth(1).map(|name| name.range().start),
            _ => None,
        }
    }

    fn symbol_at(&mut self, offset: usize) -> Option<StringAttr> {
        let resume = std::mem::replace(&mut self.parser.at, offset);
        let name = self.parser.keyword_or_string().ok().map(|name| StringAttr::new(self.parser.context, name));
        self.parser.at = resume;
        name
    }

    /// Moves from `skipped.end` to the end of what starts at `start`.
    fn skip(&mut self, start: usize, wrong: Wrong, skipped: &mut Skipped) {
        let own_indent = if matches!(wrong, Wrong::Op { .. }) { self.recovery().op.indent } else { None };
        let mut tokens = self.tokens_at(skipped.end);
        while let Some(token) = tokens.next() {
            let at = token.range().start;
            let is_beyond = at > start && self.starts_next(token, own_indent, skipped);
            if let Wrong::Op { kind, .. } = wrong
                && self.region_depth < MAX_NESTING
            {
                let has_brace = !is_beyond && token.text() == "{" && self.opens_region(token);
                // The default dialect inside may make an op of any word.
                let may_be_op = is_beyond || at == start || token.kind() == TokenKind::Word && skipped.brackets == 0;
                if has_brace || may_be_op && self.lacks_opening_brace(at) {
                    self.read_skipped_region(kind, token, has_brace, skipped);
                    tokens = self.tokens_at(skipped.end);
                    continue;
                }
            }
            if is_beyond {
                break;
            }
            match token.text() {
                "}" if skipped.braces == 0 && at > start && !self.is_stray_brace(at) => break,
                "}" if skipped.braces == 0 => self.mend_braces(at, -1),
                "}" => skipped.braces -= 1,
                "{" => skipped.braces += 1,
                _ => {}
            }
            match (token.kind(), token.text(), wrong) {
                (_, "(" | "[" | "<" | "{", _) => skipped.brackets += 1,
                (_, ")" | "]" | ">" | "}", _) => skipped.brackets = skipped.brackets.saturating_sub(1),
                (TokenKind::Value, _, Wrong::Op { name_start, .. }) if at > name_start => {
                    skipped.values.push(token.range())
                }
                (TokenKind::Attribute | TokenKind::Type, _, Wrong::Op { .. }) if self.looks_like_start(token) => {
                    skipped.aliases.push(token.range())
                }
                _ => skipped.symbol = skipped.symbol.or_else(|| self.symbol_start(token)),
            }
            skipped.end = token.range().end;
        }
        if skipped.braces > 0 {
            self.mend_braces(start, skipped.braces as isize);
        }
        self.parser.advance_to(skipped.end);
    }

    /// Reads the region that starts with `token`, which is its `{` if it `has_brace`.
    fn read_skipped_region(&mut self, kind: Option<OpKind>, token: Token<'_>, has_brace: bool, skipped: &mut Skipped) {
        let (context, start) = (self.parser.context, token.range().start);
        if !has_brace {
            self.mend_braces(start, -1);
        }
        self.recovery().op.is_cut_off = !has_brace;
        self.parser.advance_to(start + usize::from(has_brace));
        let info = kind.map(|kind| kind.info(context));
        // An unknown op in a module is most likely a function, or a module.
        let is_in_module = self.recovery().region.holds_symbols && self.scope.has_no_values();
        let holds_symbols = info.map_or(is_in_module, |info| info.has(flag::SYMBOL_TABLE));
        let owns_unit = info.map_or(is_in_module, |info| info.owns_unit()) && self.ir.unit_count() < MAX_FUNCTIONS;
        let unit = match self.recovery().op.regions.first().copied() {
            Some(first) => first.0.unit(),
            None if owns_unit => self.ir.create_unit(),
            None => self.scope.unit,
        };
        let (names, outer_dialect) = (std::mem::take(&mut skipped.values), self.default_dialect);
        self.default_dialect = info.map_or(outer_dialect, |info| info.definition.default_dialect);
        let read = |reader: &mut Self| reader.region_after_brace(start, Entry::Guessed(&names), holds_symbols);
        let region = if unit == self.scope.unit { read(self) } else { self.in_unit(unit, read) };
        region.expect("regions alone stay within the limit on nesting");
        self.default_dialect = outer_dialect;
        skipped.end = self.recovery().op.resume.max(token.range().end);
    }

    /// Whether `token` starts a line that is no part of what is being skipped, which is indented by `own_indent`.
    fn starts_next(&self, token: Token<'_>, own_indent: Option<usize>, skipped: &Skipped) -> bool {
        let Some(indent) = indent_at(self.parser.source, token.range().start) else { return false };
        if self.region_depth >= MAX_NESTING && skipped.braces > 0 {
            return false;
        }
        if token.text() == "}" {
            return skipped.braces == 0 || own_indent.is_some_and(|own| indent < own);
        }
        let (is_indented, is_closed) = (own_indent.is_some_and(|own| indent > own), skipped.brackets == 0);
        if self.looks_like_start(token) {
            return is_closed || !is_indented;
        }
        // It may be wrong itself. But `else {` and `outs(...)` go on with an op.
        let goes_on = || self.tokens_at(token.range().end).next().is_some_and(|next| matches!(next.text(), "{" | "("));
        matches!(token.kind(), TokenKind::Word | TokenKind::Value) && is_closed && !is_indented && !goes_on()
    }

    /// Whether an op, a label, an alias or the resources seem to start with `token`.
    fn looks_like_start(&self, token: Token<'_>) -> bool {
        let next = self.tokens_at(token.range().end).next().map_or("", Token::text);
        match token.kind() {
            TokenKind::Value => {
                let start = token.range().start;
                let name = self.op_name(start);
                self.parser.source[start..name.start].contains('=') && (!name.is_empty() || next == "=")
            }
            TokenKind::Block => next == ":" || next == "(" && self.names_arguments(token),
            TokenKind::String => next == "(",
            TokenKind::Word if next == "=" => false,
            TokenKind::Word => {
                self.kind_named(token.text()).is_some() || token.text().contains('.') && !matches!(next, "," | "}")
            }
            TokenKind::Attribute | TokenKind::Type => next == "=" && self.region_depth == 0 && is_alias(token),
            _ => token.text() == "{-#",
        }
    }

    /// Whether the line that starts with the block `token` ends as a label does, and not as a successor.
    fn names_arguments(&self, token: Token<'_>) -> bool {
        let (text, start) = (self.parser.source, token.range().start);
        Tokens::new(&text[..line_end(text, start)], start).code().last().is_some_and(|last| last.text() == ":")
    }

    /// Whether the `{` starts a region, and not a dictionary.
    fn opens_region(&self, brace: Token<'_>) -> bool {
        let mut tokens = self.tokens_at(brace.range().end);
        let Some(first) = tokens.next().filter(|first| first.text() != "}") else { return false };
        let is_on_new_line = indent_at(self.parser.source, first.range().start).is_some();
        let is_entry = match tokens.next().map(Token::text) {
            Some("=" | ",") => matches!(first.kind(), TokenKind::Word | TokenKind::String),
            _ => false,
        };
        self.looks_like_start(first) || is_on_new_line && !is_entry
    }
}
