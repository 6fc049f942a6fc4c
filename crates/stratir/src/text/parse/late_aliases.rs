//! Reading the aliases at the end of a file while other threads read its ops.
//!
//! With debug information a quarter of a file is locations that are defined after the ops. Each may name the ones
//! before it, so one thread must read them all, but they need nothing from the ops. Where they start is a guess, as
//! with [chunks](super::chunks). They are read into tables of their own, which count only if the sequential parser
//! arrives at that very place, and would have made the same of them.

use std::sync::{Arc, Mutex, PoisonError};

use super::Parser;
use super::aliases::Aliases;
use super::scanner::FileState;

pub(super) struct LateAliases<'a> {
    start: usize,
    /// Those that were defined when the guess was made.
    earlier: Arc<Aliases<'a>>,
    parser: Parser<'a>,
}

impl<'a> LateAliases<'a> {
    /// Takes them to start after the last line that starts with `}`.
    pub(super) fn guess(main: &Parser<'a>) -> Option<Self> {
        let bytes = main.source.as_bytes();
        let mut braces = memchr::memrchr_iter(b'}', main.rest()).map(|at| main.at + at);
        let brace = braces.find(|&at| bytes[..at].ends_with(b"\n"))?;
        let start = main.after_spaces(brace + memchr::memchr(b'\n', &bytes[brace..])?);
        if main.byte_at(start) != b'#' {
            return None;
        }
        let distinct = Mutex::new(main.file.distinct.lock().unwrap_or_else(PoisonError::into_inner).clone());
        let parser = main.fork_at_top_level(start, FileState { distinct, ..FileState::default() });
        Some(Self { start, earlier: Arc::clone(&main.aliases), parser })
    }

    /// Reads the definitions. If one is wrong, all are left to the sequential parser, which reports it.
    pub(super) fn read(mut self) -> Option<Self> {
        // Reading a named struct sets its body in the context, which could not be undone.
        if memchr::memchr(b'!', self.parser.rest()).is_some() {
            return None;
        }
        while self.parser.peek() == b'#' {
            self.parser.alias_definition().ok()?;
        }
        Some(self)
    }

    pub(super) fn start(&self) -> usize {
        self.start
    }

    /// Moves `main`, which is at their start, past them. Returns false instead if it must read them itself.
    pub(super) fn hand_to(self, main: &mut Parser<'a>) -> bool {
        let own = &self.parser.file;
        let own_distinct = own.distinct.lock().unwrap_or_else(PoisonError::into_inner);
        let mut distinct = main.file.distinct.lock().unwrap_or_else(PoisonError::into_inner);
        // A number or a resource's name that the ops use too must stand for one thing in both places.
        let agrees = own_distinct.iter().all(|(number, own)| distinct.get(number).is_none_or(|known| known == own))
            && own.resources.lock().unwrap_or_else(PoisonError::into_inner).is_empty();
        // `earlier` shares the table, so any definition since the guess has given `main` a copy of it.
        if !agrees || !Arc::ptr_eq(&self.earlier, &main.aliases) {
            return false;
        }
        distinct.extend(own_distinct.iter());
        main.aliases = self.parser.aliases;
        main.at = self.parser.at;
        true
    }
}
