//! The comments of a test file: `// -----`, which splits it, and `// expected-error @+1 {{part of the message}}`.

use std::collections::BTreeMap;

use regex_lite::Regex;

use crate::Severity;

/// What usually stands between the pieces of a file.
pub const SPLIT_MARKER: &str = "// -----";

/// The offset of each `marker` in `text`. One that runs on into more dashes is only a comment.
pub fn split_markers<'a>(text: &'a str, marker: &'a str) -> impl Iterator<Item = usize> {
    memchr::memmem::find_iter(text.as_bytes(), marker).filter(|at| !text[at + marker.len()..].starts_with('-'))
}

const SEVERITIES: [Severity; 4] = [Severity::Error, Severity::Warning, Severity::Remark, Severity::Note];

enum Wanted {
    Text(String),
    Pattern(Regex),
}

/// A comment that announces a diagnostic.
struct Expectation {
    severity: Severity,
    /// The line and column of the comment.
    place: (u32, usize),
    spelling: String,
    wanted: Wanted,
    is_met: bool,
}

/// What a comment says about the line of its diagnostic.
enum Target {
    Offset(i64),
    Above,
    Below,
    Unknown,
}

/// Reads what follows `expected-`, if it is an expectation.
fn parse(rest: &str) -> Option<(Severity, bool, Target, &str)> {
    let (severity, rest) =
        SEVERITIES.into_iter().find_map(|severity| Some((severity, rest.strip_prefix(&severity.to_string())?)))?;
    let (is_regex, rest) = rest.strip_prefix("-re").map_or((false, rest), |rest| (true, rest));
    let (place, rest) = rest.split_once("{{")?;
    let target = match place.trim() {
        "" => Target::Offset(0),
        "@above" => Target::Above,
        "@below" => Target::Below,
        "@unknown" => Target::Unknown,
        offset => Target::Offset(offset.strip_prefix('@')?.parse().ok()?),
    };
    Some((severity, is_regex, target, rest.trim_end().strip_suffix("}}")?))
}

/// Text in which each `{{...}}` is a regular expression.
fn compile(spelling: &str) -> Result<Regex, regex_lite::Error> {
    let mut parts = spelling.split("{{");
    let mut pattern = regex_lite::escape(parts.next().unwrap_or_default());
    for part in parts {
        let (expression, text) = part.split_once("}}").unwrap_or((part, ""));
        pattern += &format!("(?:{expression}){}", regex_lite::escape(text));
    }
    Regex::new(&pattern)
}

/// The diagnostics that the comments of a text announce.
///
/// ```
/// use stratir::{Severity, test_files::Expectations};
///
/// let mut expectations = Expectations::read("// expected-error @below {{unknown op}}\noops", 1);
/// assert!(expectations.meet(Some(2), Severity::Error, "unknown op `oops`"));
/// assert_eq!(expectations.unmet().count(), 0);
/// ```
#[derive(Default)]
pub struct Expectations {
    /// By the line of their diagnostic. One with no place is under `None`.
    by_line: BTreeMap<Option<i64>, Vec<Expectation>>,
    malformed: Vec<(u32, usize, String)>,
}

impl Expectations {
    /// Those of a text whose first line has this number.
    pub fn read(text: &str, first_line: u32) -> Self {
        const PREFIX: &str = "expected-";
        let (Self { mut by_line, mut malformed }, mut for_next_line, mut last_plain) = (Self::default(), Vec::new(), 0);
        let has_any = memchr::memmem::find(text.as_bytes(), PREFIX.as_bytes()).is_some();
        for (text, line) in text.lines().zip(first_line..).take_while(|_| has_any) {
            let found = text.match_indices(PREFIX).find_map(|(at, _)| Some((at, parse(&text[at + PREFIX.len()..])?)));
            let Some((at, (severity, is_regex, target, spelling))) = found else {
                if !for_next_line.is_empty() {
                    by_line.entry(Some(line.into())).or_default().append(&mut for_next_line);
                }
                last_plain = line;
                continue;
            };
            let wanted =
                if is_regex { compile(spelling).map(Wanted::Pattern) } else { Ok(Wanted::Text(spelling.into())) };
            let Ok(wanted) = wanted.map_err(|error| malformed.push((line, at + 1, error.to_string()))) else {
                continue;
            };
            let expectation =
                Expectation { severity, place: (line, at + 1), spelling: spelling.into(), wanted, is_met: false };
            match target {
                Target::Offset(offset) => by_line.entry(Some(i64::from(line).saturating_add(offset))).or_default(),
                Target::Above => by_line.entry(Some(last_plain.into())).or_default(),
                Target::Unknown => by_line.entry(None).or_default(),
                Target::Below => &mut for_next_line,
            }
            .push(expectation);
        }
        by_line.entry(Some(-1)).or_default().append(&mut for_next_line);
        Self { by_line, malformed }
    }

    /// Whether a comment announces this diagnostic, which has no `line` if it is not about the text.
    pub fn meet(&mut self, line: Option<u32>, severity: Severity, message: &str) -> bool {
        let fits = |expectation: &&mut Expectation| {
            expectation.severity == severity
                && match &expectation.wanted {
                    Wanted::Text(text) => message.contains(text.as_str()),
                    Wanted::Pattern(pattern) => pattern.is_match(message),
                }
        };
        let fitting = self.by_line.get_mut(&line.map(i64::from)).into_iter().flatten().filter(fits);
        fitting.min_by_key(|expectation| expectation.is_met).map(|expectation| expectation.is_met = true).is_some()
    }

    /// The line, the column and an error message for each comment whose regular expression is wrong.
    pub fn malformed(&self) -> impl Iterator<Item = (u32, usize, String)> {
        self.malformed.iter().cloned()
    }

    /// The line, the column and an error message for each comment that no diagnostic has met.
    pub fn unmet(&self) -> impl Iterator<Item = (u32, usize, String)> {
        let unmet = self.by_line.values().flatten().filter(|expectation| !expectation.is_met);
        unmet.map(|Expectation { severity, place: (line, column), spelling, .. }| {
            (*line, *column, format!("the expected {severity} \"{spelling}\" was not produced"))
        })
    }
}

impl std::fmt::Debug for Expectations {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Expectations").finish_non_exhaustive()
    }
}
