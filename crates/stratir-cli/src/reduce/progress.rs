//! Telling the user how far the search has come, on standard error.

use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use super::case::{Case, Size};
use crate::{report, signals};

const TERMINAL_INTERVAL: Duration = Duration::from_millis(100);
/// A log gets a line at most this often, and only if the case has shrunk.
const LOG_INTERVAL: Duration = Duration::from_secs(1);
const CLEAR_LINE: &str = "\r\x1b[K";

pub(super) struct Progress {
    is_quiet: bool,
    is_terminal: bool,
    start: Instant,
    last_shown: Option<Instant>,
    first_size: Option<Size>,
    /// The size of the best case, and the step that found it.
    status: String,
    has_news: bool,
    test_count: usize,
}

impl Progress {
    pub(super) fn start(is_quiet: bool) -> Self {
        Self {
            is_quiet,
            is_terminal: io::stderr().is_terminal(),
            start: Instant::now(),
            last_shown: None,
            first_size: None,
            status: String::new(),
            has_news: false,
            test_count: 0,
        }
    }

    pub(super) fn note_case(&mut self, case: &Case, step_name: &str) {
        self.first_size.get_or_insert(case.size);
        self.status = format!("{} ({step_name})", describe(case.size));
        self.has_news = true;
    }

    pub(super) fn show(&mut self, test_count: usize) {
        self.test_count = test_count;
        let interval = if self.is_terminal { TERMINAL_INTERVAL } else { LOG_INTERVAL };
        let is_due = self.last_shown.is_none_or(|last| last.elapsed() >= interval);
        if self.is_quiet || !is_due || !(self.is_terminal || self.has_news) {
            return;
        }
        let line = format!("[{:6.1} s, {test_count:5} tests] {}", self.start.elapsed().as_secs_f64(), self.status);
        if self.is_terminal {
            _ = write!(io::stderr(), "{CLEAR_LINE}{line}");
        } else {
            report(line);
        }
        self.last_shown = Some(Instant::now());
        self.has_news = false;
    }

    pub(super) fn finish(&mut self, best: &Case, destination: &str) {
        self.clear();
        if !self.is_quiet {
            let verb = if signals::is_interrupted() { "Interrupted; so far reduced" } else { "Reduced" };
            let (from, to) = (describe(self.first_size.unwrap_or(best.size)), describe(best.size));
            let (tests, seconds) = (counted(self.test_count, "test", "tests"), self.start.elapsed().as_secs_f64());
            report(format_args!("{verb} {from} to {to} with {tests} in {seconds:.1} s: {destination}"));
            if let Some(pipeline) = &best.pipeline {
                report(format_args!("Its pipeline, which `--run-reproducer` runs: {pipeline}"));
            }
        }
        if best.size.ops == 0 {
            report("warning: the test accepts an empty module, so it may not be reading the file that `$1` names");
        }
    }

    fn clear(&mut self) {
        if self.is_terminal && self.last_shown.take().is_some() {
            _ = write!(io::stderr(), "{CLEAR_LINE}");
        }
    }
}

/// An error must start on a line of its own.
impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}

fn describe(size: Size) -> String {
    let ops = counted(size.ops, "op", "ops");
    if size.passes == 0 { ops } else { format!("{ops} and {}", counted(size.passes, "pass", "passes")) }
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
