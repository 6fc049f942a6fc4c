//! `--verify-diagnostics`: comments such as `// expected-error @+1 {{part of the message}}`.

use std::collections::BTreeMap;

use regex_lite::Regex;
use stratir::{Diagnostic, Severity};

use crate::input::{Input, Piece};

const SEVERITIES: [Severity; 4] = [Severity::Error, Severity::Warning, Severity::Remark, Severity::Note];

enum Wanted {
    Text(String),
    Pattern(Regex),
}

struct Expectation {
    severity: Severity,
    /// Where the comment is.
    line: u32,
    column: usize,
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

/// The expectations of a piece, by the line of their diagnostic. One with no place is under `None`.
fn gather(input: &Input, piece: &Piece, problems: &mut Vec<String>) -> BTreeMap<Option<i64>, Vec<Expectation>> {
    let (mut by_line, mut for_next_line, mut last_plain) = (BTreeMap::<_, Vec<_>>::new(), Vec::new(), 0);
    for (text, line) in input.text(piece).lines().zip(piece.first_line..) {
        let found =
            text.match_indices("expected-").find_map(|(at, prefix)| Some((at, parse(&text[at + prefix.len()..])?)));
        let Some((at, (severity, is_regex, target, spelling))) = found else {
            if !for_next_line.is_empty() {
                by_line.entry(Some(line.into())).or_default().append(&mut for_next_line);
            }
            last_plain = line;
            continue;
        };
        let wanted = if is_regex { compile(spelling).map(Wanted::Pattern) } else { Ok(Wanted::Text(spelling.into())) };
        let Ok(wanted) =
            wanted.map_err(|error| problems.push(format!("{}:{line}:{}: error: {error}", input.name, at + 1)))
        else {
            continue;
        };
        let expectation =
            Expectation { severity, line, column: at + 1, spelling: spelling.into(), wanted, is_met: false };
        match target {
            Target::Offset(offset) => by_line.entry(Some(i64::from(line).saturating_add(offset))).or_default(),
            Target::Above => by_line.entry(Some(last_plain.into())).or_default(),
            Target::Unknown => by_line.entry(None).or_default(),
            Target::Below => &mut for_next_line,
        }
        .push(expectation);
    }
    by_line.entry(Some(-1)).or_default().append(&mut for_next_line);
    by_line
}

/// An error for each diagnostic that no comment expects, and for each comment that no diagnostic meets. A note need
/// not be expected, and with `only_expected` nothing need be.
pub(crate) fn mismatches(input: &Input, piece: &Piece, diagnostics: &[Diagnostic], only_expected: bool) -> Vec<String> {
    let mut problems = Vec::new();
    let mut by_line = gather(input, piece, &mut problems);
    for diagnostic in diagnostics.iter().flat_map(|diagnostic| std::iter::once(diagnostic).chain(diagnostic.notes())) {
        let (place, severity, message) = (diagnostic.place(), diagnostic.severity(), diagnostic.message());
        let line = place.filter(|place| place.0 == input.name).map(|place| i64::from(place.1));
        let fits = |expectation: &&mut Expectation| {
            expectation.severity == severity
                && match &expectation.wanted {
                    Wanted::Text(text) => message.contains(text.as_str()),
                    Wanted::Pattern(pattern) => pattern.is_match(message),
                }
        };
        match by_line.get_mut(&line).into_iter().flatten().filter(fits).min_by_key(|expectation| expectation.is_met) {
            Some(expectation) => expectation.is_met = true,
            None if severity == Severity::Note || only_expected => {}
            None => {
                let place = place.map(|(file, line, column)| format!("{file}:{line}:{column}: ")).unwrap_or_default();
                problems.push(format!("{place}error: unexpected {severity}: {message}"));
            }
        }
    }
    for Expectation { severity, line, column, spelling, .. } in
        by_line.into_values().flatten().filter(|expectation| !expectation.is_met)
    {
        problems.push(format!(
            "{}:{line}:{column}: error: the expected {severity} \"{spelling}\" was not produced",
            input.name
        ));
    }
    problems
}
