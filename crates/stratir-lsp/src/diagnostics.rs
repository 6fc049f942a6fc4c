//! The problems of a document, as the editor shows them.

use serde_json::{Value, json};
use stratir::Severity;
use stratir::test_files::Expectations;
use stratir::text::Problem;

use crate::document::{Document, Piece};

/// More would only keep the editor busy.
const MOST_DIAGNOSTICS: usize = 1000;

const ERROR: u8 = 1;
const WARNING: u8 = 2;
const INFORMATION: u8 = 3;
const HINT: u8 = 4;

/// Those that start no later than the byte `end` of their piece.
pub(crate) fn diagnostics(document: &Document, end: usize) -> Vec<Value> {
    let all = document.pieces().flat_map(|piece| labelled(piece).map(move |(problem, label)| (piece, problem, label)));
    let mut all = all.filter(|(_, problem, _)| problem.range().start <= end);
    let first = all.by_ref().take(MOST_DIAGNOSTICS);
    let mut shown: Vec<_> = first.map(|(piece, problem, label)| diagnostic(piece, problem, label)).collect();
    if let Some((piece, problem, _)) = all.next() {
        let message = format!("{} more from here on are not shown", all.count() + 1);
        shown.push(json!({ "range": piece.range(problem.range()), "severity": INFORMATION, "message": message }));
    }
    shown
}

/// What stands in for the diagnostics of a text that could not be analysed.
pub(crate) fn failure(document: &Document, message: &str) -> Value {
    json!({ "range": document.text.range(0..0), "severity": ERROR, "message": message })
}

/// Each problem, with a label if it is no fault in a test file.
fn labelled(piece: Piece<'_>) -> impl Iterator<Item = (&Problem, Option<&'static str>)> {
    let problems = piece.analysis.problems();
    let mut expectations = Expectations::read(if problems.is_empty() { "" } else { piece.text() }, 0);
    let (first_line, mut has_failed) = (piece.line(0), false);
    problems.iter().map(move |problem| {
        let line = (piece.line(problem.origin()) - first_line).try_into().ok();
        let is_expected =
            [line, None].into_iter().any(|line| expectations.meet(line, problem.severity(), problem.message()));
        has_failed |= is_expected && problem.severity() == Severity::Error;
        // A test seldom gets past its error, so it need not be right after that.
        (problem, if is_expected { Some("expected") } else { has_failed.then_some("after the expected error") })
    })
}

fn diagnostic(piece: Piece<'_>, problem: &Problem, label: Option<&str>) -> Value {
    let severity = match problem.severity() {
        _ if label.is_some() => HINT,
        Severity::Error => ERROR,
        Severity::Warning => WARNING,
        _ => INFORMATION,
    };
    let message = label.map_or_else(|| problem.message().into(), |label| format!("{label}: {}", problem.message()));
    let note = |note: &Problem| json!({ "location": piece.location(note.range()), "message": note.message() });
    json!({
        "range": piece.range(problem.range()),
        "severity": severity,
        "source": "stratir",
        "message": message,
        "relatedInformation": problem.notes().iter().map(note).collect::<Vec<_>>(),
    })
}
