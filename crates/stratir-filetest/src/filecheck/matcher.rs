//! Walks the checks and the input together.

use std::ops::Range;

use super::directive::{Directive, Kind};
use super::pattern::{Match, Variables};
use super::squeeze_blanks;
use crate::{Result, Verdict, excerpt};

pub(super) fn check(directives: &[Directive], implicit_nots: &[Directive], original: &str) -> Result<Verdict> {
    let input = squeeze_blanks(original);
    let mut matcher = Matcher {
        original,
        input: &input,
        cursor: 0,
        variables: Variables::new(),
        pending_nots: Vec::new(),
        matched: Vec::new(),
    };
    match matcher.match_all(directives).and_then(|()| matcher.forbid_in_gaps(implicit_nots)) {
        Ok(()) => Ok(Verdict::Pass),
        Err(Stop::Mismatch(message)) => Ok(Verdict::Fail(message)),
        Err(Stop::BadCheck(message)) => Err(message),
    }
}

/// Why matching ended early.
enum Stop {
    Mismatch(String),
    BadCheck(String),
}

struct Matcher<'a> {
    /// The input as it was printed, for messages.
    original: &'a str,
    /// The input with its blanks squeezed. All offsets are into this.
    input: &'a str,
    /// The end of the previous match.
    cursor: usize,
    variables: Variables,
    /// `NOT` checks wait here until the next match shows where their range ends.
    pending_nots: Vec<&'a Directive>,
    /// Every match so far, in the input's order.
    matched: Vec<Range<usize>>,
}

impl<'a> Matcher<'a> {
    fn match_all(&mut self, directives: &'a [Directive]) -> Result<(), Stop> {
        for section in directives.split_inclusive(|directive| directive.kind == Kind::Label) {
            match section.split_last() {
                Some((label, checks)) if label.kind == Kind::Label => {
                    let span = self.require(label, self.cursor..self.input.len(), "no match from here on")?;
                    self.match_section(checks, span.start)?;
                    self.advance(span)?;
                }
                _ => self.match_section(section, self.input.len())?,
            }
        }
        self.advance(self.input.len()..self.input.len())
    }

    /// Matches checks, none of them a label, against the input up to `end`.
    fn match_section(&mut self, checks: &'a [Directive], end: usize) -> Result<(), Stop> {
        let not_found =
            if end == self.input.len() { "no match from here on" } else { "no match before the next label" };
        for group in checks.chunk_by(|a, b| a.kind == Kind::Dag && b.kind == Kind::Dag) {
            let check = &group[0];
            match check.kind {
                Kind::Not => self.pending_nots.push(check),
                Kind::Dag => self.match_unordered(group, end)?,
                Kind::Count(count) => {
                    for index in 1..=count {
                        let complaint = match count {
                            1 => not_found.into(),
                            _ => format!("{not_found}, for repetition {index} of {count}"),
                        };
                        self.match_in(check, self.cursor..end, &complaint)?;
                    }
                }
                Kind::Same => {
                    let range = self.cursor..self.line_end(self.cursor).min(end);
                    self.match_in(check, range, "no match on the rest of this line")?;
                }
                Kind::Next => {
                    let line = self.next_line(check, end)?;
                    self.match_in(check, line.start..line.end.min(end), "no match on this line")?;
                }
                Kind::Empty => {
                    let line = self.next_line(check, end)?;
                    if !line.is_empty() {
                        return Err(self.mismatch(check, line.start, "this line is not empty"));
                    }
                    self.advance(line)?;
                }
                Kind::Label => unreachable!("sections are split at labels"),
            }
        }
        Ok(())
    }

    /// Gives each check of a `DAG` group its first match that no earlier one has taken.
    fn match_unordered(&mut self, group: &[Directive], end: usize) -> Result<(), Stop> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        for check in group {
            let mut from = self.cursor;
            let found = loop {
                let Some(found) = self.find(check, from..end)? else {
                    return Err(self.mismatch(check, self.cursor, "no unclaimed match from here on"));
                };
                match taken.iter().find(|other| other.start < found.span.end && found.span.start < other.end) {
                    Some(other) => from = other.end,
                    None => break found,
                }
            };
            self.variables.extend(found.captures);
            taken.push(found.span);
        }
        taken.sort_by_key(|span| (span.start, span.end));
        taken.into_iter().try_for_each(|span| self.advance(span))
    }

    fn match_in(&mut self, check: &Directive, range: Range<usize>, complaint: &str) -> Result<(), Stop> {
        let span = self.require(check, range, complaint)?;
        self.advance(span)
    }

    fn require(&mut self, check: &Directive, range: Range<usize>, complaint: &str) -> Result<Range<usize>, Stop> {
        let found = self.find(check, range.clone())?.ok_or_else(|| self.mismatch(check, range.start, complaint))?;
        self.variables.extend(found.captures);
        Ok(found.span)
    }

    /// Moves past a match, holding the text skipped on the way to the pending `NOT` checks.
    fn advance(&mut self, span: Range<usize>) -> Result<(), Stop> {
        for check in std::mem::take(&mut self.pending_nots) {
            self.forbid(check, self.cursor..span.start)?;
        }
        self.cursor = span.end;
        self.matched.push(span);
        Ok(())
    }

    fn forbid_in_gaps(&self, checks: &[Directive]) -> Result<(), Stop> {
        let mut start = 0;
        for span in &self.matched {
            checks.iter().try_for_each(|check| self.forbid(check, start..span.start))?;
            start = span.end;
        }
        Ok(())
    }

    fn forbid(&self, check: &Directive, range: Range<usize>) -> Result<(), Stop> {
        match self.find(check, range)? {
            Some(found) => Err(self.mismatch(check, found.span.start, "forbidden text is on this line")),
            None => Ok(()),
        }
    }

    fn find(&self, check: &Directive, range: Range<usize>) -> Result<Option<Match>, Stop> {
        let found = check.pattern.find(self.input, range, &self.variables);
        found.map_err(|message| Stop::BadCheck(format!("{}\n{message}", check.origin)))
    }

    fn line_end(&self, offset: usize) -> usize {
        self.input[offset..].find('\n').map_or(self.input.len(), |length| offset + length)
    }

    /// The line after the cursor's, which must start by `end`. The input's last newline starts no line.
    fn next_line(&self, check: &Directive, end: usize) -> Result<Range<usize>, Stop> {
        let start = self.line_end(self.cursor) + 1;
        if start > end || start == self.input.len() {
            return Err(self.mismatch(check, self.cursor, "no line is left to match after this one"));
        }
        Ok(start..self.line_end(start))
    }

    fn mismatch(&self, check: &Directive, offset: usize, complaint: &str) -> Stop {
        let values = check.pattern.uses().into_iter().filter_map(|name| Some((name, self.variables.get(name)?)));
        let values: String = values.map(|(name, value)| format!("with {name} = `{value}`\n")).collect();
        let nearby = excerpt(self.original, self.input[..offset].matches('\n').count());
        Stop::Mismatch(format!("{}\n{values}{complaint}:\n{nearby}", check.origin))
    }
}
