//! Runs IR files as tests. Each file says how to run itself and what should come out:
//!
//! ```text
//! // RUN: stratir opt %s --cse | FileCheck %s
//!
//! // CHECK-LABEL: func.func @twice
//! // CHECK-NEXT:    %[[ONE:.*]] = arith.constant 1
//! // CHECK-NEXT:    return %[[ONE]], %[[ONE]]
//! ```
//!
//! The notation is the one that MLIR's tests use, but neither LLVM's tools nor a shell is needed. A [`Suite`] makes
//! each file of a folder a test of `cargo test`.
//!
//! # RUN lines
//!
//! A line that starts with `// RUN:`, `; RUN:` or `# RUN:` holds a pipeline. One that ends in `\` goes on in the next
//! RUN line.
//!
//! | Syntax | Meaning |
//! |---|---|
//! | `'a b'`, `"a b"` | One word. Between double quotes, `\"` and `\\` are escapes. |
//! | `a \| b` | `b` reads what `a` printed. Both must succeed. |
//! | `a < FILE`, `a > FILE` | `a` reads the file, or what it prints goes there. |
//! | `2>&1` | Standard error joins standard output, wherever that goes. |
//! | `not a` | `a` must exit with status 1. A crash or a panic still fails. |
//! | `%s`, `%S`, `%t`, `%%` | The file, its folder, a scratch path that its RUN lines share, and `%`. |
//! | `diff A B` | The files are equal, byte for byte. `-` is standard input. |
//! | `FileCheck FILE` | Standard input satisfies the checks in `FILE`. |
//!
//! `FileCheck` takes `--check-prefix=P`, `--check-prefixes=A,B` and `--implicit-check-not=PATTERN`. The last forbids
//! the pattern in all text that no check matched. Any other program must be one of those given to [`Suite::program`].
//!
//! # Checks
//!
//! | Directive | The pattern must match |
//! |---|---|
//! | `CHECK:` | after the previous match |
//! | `CHECK-NEXT:`, `CHECK-SAME:` | on the line after the previous match, or on the rest of its line |
//! | `CHECK-EMPTY:` | (no pattern) the next line is empty |
//! | `CHECK-COUNT-3:` | three times in succession |
//! | `CHECK-DAG:` | in any order with the adjacent `DAG` checks, without overlapping them |
//! | `CHECK-NOT:` | nowhere between the matches around it |
//! | `CHECK-LABEL:` | like `CHECK:`, but labels are found first and other checks cannot cross them |
//!
//! A pattern matches within one line, and any run of spaces and tabs counts as one space. It is plain text, except for
//! `{{regex}}`, `[[NAME:regex]]` to capture, `[[NAME]]` to repeat a capture, and `[[@LINE]]`, `[[@LINE+1]]` or
//! `[[@LINE-1]]` for a line number. Regular expressions have the syntax of the `regex` crate. `{LITERAL}` before the
//! colon makes the whole pattern plain text.
//!
//! A test that would check nothing fails: a file without a RUN line, a prefix without checks, or a misspelt directive.

mod diff;
mod execute;
mod filecheck;
mod script;
mod suite;

use std::path::Path;

pub use self::suite::Suite;

/// Errors are only ever shown to the test's author.
type Result<T, E = String> = std::result::Result<T, E>;

/// How a command that ran to its end came out. `not` swaps the two, whereas an `Err` fails the test either way.
#[derive(Debug, PartialEq)]
enum Verdict {
    Pass,
    Fail(String),
}

fn read(path: impl AsRef<Path>) -> Result<Vec<u8>> {
    let path = path.as_ref();
    std::fs::read(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
}

fn read_text(path: impl AsRef<Path>) -> Result<String> {
    Ok(String::from_utf8_lossy(&read(path)?).trim_start_matches('\u{feff}').to_owned())
}

/// Numbers the lines around line `focus` (counted from 0), and marks that one.
fn excerpt(text: &str, focus: usize) -> String {
    const BEFORE: usize = 4;
    const AFTER: usize = 10;
    let lines = text.split('\n').enumerate().take(focus + AFTER + 1).skip(focus.saturating_sub(BEFORE));
    lines
        .map(|(index, line)| format!("{} {:4} | {line}\n", if index == focus { '>' } else { ' ' }, index + 1))
        .collect()
}
