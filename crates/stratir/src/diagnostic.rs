//! Errors, warnings and remarks, with their places.

use std::fmt::{self, Display};

use unicode_width::UnicodeWidthStr;

use crate::{Context, Location, Op};

/// The result of something that may fail with a [`Diagnostic`].
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// A longer source line is shown only around the column.
const SHOWN_COLUMNS: usize = 240;
/// How many of the calls that led to a place get a note.
const SHOWN_CALLS: usize = 10;

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The input is wrong.
    Error,
    /// The input is suspect.
    Warning,
    /// Something that may be of interest.
    Remark,
    /// More about another diagnostic.
    Note,
}

impl Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
            Self::Note => "note",
        })
    }
}

/// A message about a place in the input. It displays as `file:line:col: error: message`, then the source line if
/// that is known, then its notes.
///
/// ```
/// # use stratir::prelude::*;
/// # let mut context = Context::new();
/// # context.allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
/// let place = Location::place(ir, stratir::builtin::StringAttr::new(ir, "main.toy"), 1, 7);
/// let error = Diagnostic::error(ir, place, "there is no `x`").with_source("main.toy", "print x");
/// assert!(error.to_string().starts_with("main.toy:1:7: error: there is no `x`"));
/// assert!(error.to_string().contains("print x"));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
#[must_use = "return a diagnostic as an error, or pass it to `Ir::emit`"]
pub struct Diagnostic(Box<Contents>);

#[derive(Clone, PartialEq, Eq)]
struct Contents {
    severity: Severity,
    location: Location,
    place: Option<(String, u32, u32)>,
    /// The last line and column, if the place starts a range.
    end: Option<(u32, u32)>,
    message: String,
    excerpt: Option<String>,
    notes: Vec<Diagnostic>,
    subject: Subject,
}

/// The op that a diagnostic is about. Handles differ from one run to the next, so it takes no part in equality.
#[derive(Clone, Copy, Eq)]
struct Subject(Option<Op>);

impl PartialEq for Subject {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Diagnostic {
    /// A diagnostic at `location`. If that is a call site, it gets a note for each caller.
    #[cold]
    #[track_caller]
    pub fn new(context: &Context, severity: Severity, location: Location, message: impl Display) -> Self {
        Self::with_callers(context, severity, location, message.to_string())
    }

    #[track_caller]
    fn with_callers(context: &Context, severity: Severity, location: Location, message: String) -> Self {
        location.check(context);
        let at = |frame: Location, severity, location, message| {
            let place =
                frame.own_place(context).map(|(file, line, column)| (file.as_str(context).into(), line, column));
            let end = frame.range(context).map(|range| (range.end_line(context), range.end_column(context)));
            let (notes, subject) = (Vec::new(), Subject(None));
            Self(Box::new(Contents { severity, location, place, end, message, excerpt: None, notes, subject }))
        };
        let mut frames = location.frames(context);
        let mut diagnostic = at(frames.next().unwrap_or_default(), severity, location, message);
        if severity != Severity::Note {
            let note = |caller| at(caller, Severity::Note, caller, "called from".into());
            diagnostic.0.notes.extend(frames.take(SHOWN_CALLS).map(note));
        }
        diagnostic
    }

    /// An error at `location`.
    #[doc(alias = "emitError")]
    #[track_caller]
    pub fn error(context: &Context, location: Location, message: impl Display) -> Self {
        Self::new(context, Severity::Error, location, message)
    }

    /// Adds a note about another place.
    #[doc(alias = "attachNote")]
    #[track_caller]
    pub fn with_note(mut self, context: &Context, location: Location, message: impl Display) -> Self {
        self.0.notes.push(Self::new(context, Severity::Note, location, message));
        self
    }

    pub(crate) fn about(mut self, op: Op) -> Self {
        self.0.subject = Subject(Some(op));
        self
    }

    /// The op that it is about. Its location cannot tell, since many ops may have the same.
    pub(crate) fn subject(&self) -> Option<Op> {
        self.0.subject.0
    }

    /// Drops all its notes.
    pub fn without_notes(mut self) -> Self {
        self.0.notes.clear();
        self
    }

    /// Shows the source line wherever this or a note points into the file `name`, whose contents are `text`.
    pub fn with_source(self, name: &str, text: &str) -> Self {
        self.with_source_from(name, text, 1)
    }

    /// As [`Self::with_source`], for a piece of the file that starts at the line `first_line`.
    pub fn with_source_from(mut self, name: &str, text: &str, first_line: u32) -> Self {
        let contents = &mut *self.0;
        if let Some((file, line, column)) = &contents.place
            && file == name
            && contents.excerpt.is_none()
            && let Some(skipped) = line.checked_sub(first_line)
        {
            let text = text.strip_prefix('\u{feff}').unwrap_or(text);
            // A range that goes on in later lines is underlined to the end of its first.
            let last_column = match contents.end {
                Some((end_line, end_column)) if end_line == *line => end_column,
                Some((end_line, _)) if end_line > *line => u32::MAX,
                _ => *column,
            };
            contents.excerpt = text.lines().nth(skipped as usize).map(|line| excerpt(line, *column, last_column));
        }
        contents.notes = contents.notes.drain(..).map(|note| note.with_source_from(name, text, first_line)).collect();
        self
    }

    /// How serious it is.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What it is about.
    pub fn location(&self) -> Location {
        self.0.location
    }

    /// The file, line and column, if the location holds them.
    pub fn place(&self) -> Option<(&str, u32, u32)> {
        self.0.place.as_ref().map(|(file, line, column)| (file.as_str(), *line, *column))
    }

    /// The text, without place or severity.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The notes that go with it.
    pub fn notes(&self) -> &[Diagnostic] {
        &self.0.notes
    }
}

/// The line, and under it a caret at the byte `column` and tildes up to the byte `last_column`.
fn excerpt(line: &str, column: u32, last_column: u32) -> String {
    let at = line.floor_char_boundary((column as usize).saturating_sub(1));
    let start =
        if line.len() > SHOWN_COLUMNS { line.floor_char_boundary(at.saturating_sub(SHOWN_COLUMNS / 2)) } else { 0 };
    let end = line.floor_char_boundary(start + SHOWN_COLUMNS);
    let (before, after) = (if start > 0 { "..." } else { "" }, if end < line.len() { "..." } else { "" });
    let shown = line[start..end].replace(|c: char| c.is_control() && c != '\t', " ");
    let padding = blank_for(before) + &blank_for(&line[start..at]);
    let marked = &line[at..line.ceil_char_boundary((last_column as usize).min(end).max(at))];
    let width = blank_for(marked).len();
    format!("{before}{shown}{after}\n{padding}^{}", "~".repeat(width.saturating_sub(1)))
}

/// White space that a terminal shows as wide as `text`. Tabs stay, and other control characters are shown as spaces.
fn blank_for(text: &str) -> String {
    text.split('\t').map(|part| " ".repeat(part.replace(char::is_control, " ").width())).collect::<Vec<_>>().join("\t")
}

impl Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((file, line, column)) = self.place() {
            write!(f, "{file}:{line}:{column}: ")?;
        }
        write!(f, "{}: {}", self.0.severity, self.0.message)?;
        if let Some(excerpt) = &self.0.excerpt {
            write!(f, "\n{excerpt}")?;
        }
        self.0.notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}

// `unwrap` and a failing `main` show this, and should be readable.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}

/// "; did you mean `x`?" for the candidate nearest to `given`, or nothing if none is near.
pub fn did_you_mean<'a>(given: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    // A comparison takes quadratic time and memory, and nobody types a longer name.
    const LONGEST: usize = 100;
    let allowed = (given.len() / 3).clamp(1, 5);
    candidates
        .into_iter()
        .filter(|candidate| given.len() <= LONGEST && candidate.len().abs_diff(given.len()) <= allowed)
        .map(|candidate| (strsim::damerau_levenshtein(given, candidate), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min()
        .map(|(_, nearest)| format!("; did you mean `{nearest}`?"))
        .unwrap_or_default()
}

/// "1 operand", or "2 operands".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
