//! `--verify-diagnostics`: comments such as `// expected-error @+1 {{part of the message}}`.

use stratir::test_files::Expectations;
use stratir::{Diagnostic, Severity};

use crate::input::{Input, Piece};

/// An error for each diagnostic that no comment expects, and for each comment that no diagnostic meets. A note need
/// not be expected, and with `only_expected` nothing need be.
pub(crate) fn mismatches(input: &Input, piece: &Piece, diagnostics: &[Diagnostic], only_expected: bool) -> Vec<String> {
    let mut expectations = Expectations::read(input.text(piece), piece.first_line);
    let at_comment = |(line, column, message)| format!("{}:{line}:{column}: error: {message}", input.name);
    let mut problems: Vec<_> = expectations.malformed().map(at_comment).collect();
    for diagnostic in diagnostics.iter().flat_map(|diagnostic| std::iter::once(diagnostic).chain(diagnostic.notes())) {
        let (place, severity, message) = (diagnostic.place(), diagnostic.severity(), diagnostic.message());
        let line = place.filter(|place| place.0 == input.name).map(|place| place.1);
        if !expectations.meet(line, severity, message) && severity != Severity::Note && !only_expected {
            let place = place.map(|(file, line, column)| format!("{file}:{line}:{column}: ")).unwrap_or_default();
            problems.push(format!("{place}error: unexpected {severity}: {message}"));
        }
    }
    problems.extend(expectations.unmet().map(at_comment));
    problems
}
