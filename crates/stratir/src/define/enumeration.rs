//! Enumerations and sets of flags, written as keywords.

use crate::Result;
use crate::diagnostic::did_you_mean;
use crate::text::{Parser, Printer};

/// A choice among keywords, or a set of them. The [`enumeration`](crate::enumeration) and [`flags`](crate::flags)
/// macros implement it.
pub trait Enumeration: Copy + Eq + 'static {
    #[doc(hidden)]
    const CASES: Cases;

    /// The value's number.
    fn bits(self) -> u64;

    /// The value with this number, if there is one.
    fn from_bits(bits: u64) -> Option<Self>;

    /// The value that this one keyword stands for.
    fn from_keyword(keyword: &str) -> Option<Self> {
        Self::from_bits(Self::CASES.find(keyword)?)
    }

    /// Reads a value if one of the keywords is next, and otherwise reads nothing.
    fn eat(parser: &mut Parser<'_>) -> Option<Self> {
        let value = Self::from_keyword(parser.peek_keyword()?)?;
        parser.eat_keyword();
        Some(value)
    }
}

pub struct Cases {
    pub name: &'static str,
    pub cases: &'static [(&'static str, u64)],
    /// What stands between the members of a set. A plain enumeration has none.
    pub separator: Option<&'static str>,
    /// Whether a set of several members is written as one string.
    pub is_quoted: bool,
}

impl Cases {
    fn find(&self, keyword: &str) -> Option<u64> {
        self.cases.iter().find(|case| case.0 == keyword).map(|case| case.1)
    }

    pub fn starts(&self, parser: &Parser<'_>) -> bool {
        parser.peek_keyword().is_some_and(|keyword| self.find(keyword).is_some()) || parser.at("\"")
    }

    /// As [`Self::starts`], but a string counts only if some value is printed as one.
    pub fn is_next(&self, parser: &Parser<'_>) -> bool {
        let needs_quotes = |(keyword, _): &(&str, u64)| !crate::text::is_keyword(keyword.as_bytes());
        self.starts(parser) && (!parser.at("\"") || self.is_quoted || self.cases.iter().any(needs_quotes))
    }

    fn parse_one(&self, parser: &mut Parser<'_>) -> Result<u64> {
        let start = parser.position();
        let word = parser.keyword_or_string().unwrap_or_default();
        let word = String::from_utf8_lossy(&word);
        let find = |word: &str| {
            self.find(word).ok_or_else(|| {
                let keywords = || self.cases.iter().map(|case| case.0);
                let (all, hint) = (keywords().collect::<Vec<_>>().join(", "), did_you_mean(word, keywords()));
                parser.error_at(start, format_args!("expected a {} ({all}){hint}", self.name))
            })
        };
        match self.separator.filter(|_| self.is_quoted) {
            Some(separator) => word.split(separator.trim()).try_fold(0, |bits, word| Ok(bits | find(word.trim())?)),
            None => find(&word),
        }
    }

    pub fn print(&self, bits: u64, printer: &mut Printer<'_>) {
        if let Some((keyword, _)) = self.cases.iter().find(|case| case.1 == bits) {
            return printer.keyword_or_string(keyword.as_bytes());
        }
        // A keyword for several flags comes first, and stands in for its members.
        let groups = self.cases.iter().rev().filter(|case| case.1.count_ones() > 1);
        let (mut left, quote) = (bits, if self.is_quoted { "\"" } else { "" });
        printer.write(quote);
        for &(keyword, case) in groups.chain(self.cases.iter().filter(|case| case.1.is_power_of_two())) {
            if left & case == case {
                printer.write(if left == bits { "" } else { self.separator.unwrap_or_default() });
                printer.write(keyword);
                left &= !case;
            }
        }
        printer.write(quote);
    }
}

pub fn parse_enumeration<E: Enumeration>(parser: &mut Parser<'_>) -> Result<E> {
    let mut bits = E::CASES.parse_one(parser)?;
    while !E::CASES.is_quoted && E::CASES.separator.is_some_and(|separator| parser.eat(separator.trim())) {
        bits |= E::CASES.parse_one(parser)?;
    }
    E::from_bits(bits).ok_or_else(|| parser.expected(E::CASES.name))
}
