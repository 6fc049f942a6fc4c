//! Which diagnostics the user hears of, and which the input must announce.

use std::sync::{Arc, Mutex, PoisonError};

use stratir::{Context, Diagnostic, Severity};

use crate::Failure;
use crate::flags::CommandLine;
use crate::input::Input;

/// Which diagnostics must be announced by a comment.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Expecting {
    Nothing,
    All,
    OnlyExpected,
}

pub(crate) struct Reporting {
    pub(crate) expecting: Expecting,
    /// The kinds of diagnostic that are not reported.
    hidden: &'static [Severity],
    shows_notes: bool,
}

impl Reporting {
    pub(crate) fn new(line: &CommandLine) -> Result<Self, Failure> {
        let expecting = match line.text("verify-diagnostics").as_deref() {
            Some("only-expected") => Expecting::OnlyExpected,
            Some("all") => Expecting::All,
            _ if line.switch("verify-diagnostics")? => Expecting::All,
            _ => Expecting::Nothing,
        };
        let hidden: &[Severity] = match line.text("mlir-diagnostic-verbosity-level").as_deref() {
            Some("errors") => &[Severity::Warning, Severity::Remark],
            Some("warnings") => &[Severity::Remark],
            Some("remarks") | None => &[],
            Some(other) => {
                return Err(Failure::new(format_args!(
                    "`--mlir-diagnostic-verbosity-level` is `errors`, `warnings` or `remarks`, not `{other}`"
                )));
            }
        };
        Ok(Self { expecting, hidden, shows_notes: !line.switch("mlir-disable-diagnostic-notes")? })
    }

    /// The diagnostics as the user wants to hear of them.
    pub(crate) fn filtered(&self, all: Vec<Diagnostic>) -> Vec<Diagnostic> {
        let shown = all.into_iter().filter(|diagnostic| !self.hidden.contains(&diagnostic.severity()));
        shown.map(|diagnostic| if self.shows_notes { diagnostic } else { diagnostic.without_notes() }).collect()
    }

    /// Writes them to standard error, and returns whether none was an error.
    pub(crate) fn report(&self, input: &Input, all: Vec<Diagnostic>) -> bool {
        let succeeded = !has_error(&all);
        self.filtered(all).into_iter().for_each(|diagnostic| input.report(diagnostic));
        succeeded
    }
}

pub(crate) fn has_error(all: &[Diagnostic]) -> bool {
    all.iter().any(|diagnostic| diagnostic.severity() == Severity::Error)
}

/// The diagnostics that a context has emitted.
pub(crate) struct Emitted(Arc<Mutex<Vec<Diagnostic>>>);

impl Emitted {
    /// Holds all that `context` emits from now on.
    pub(crate) fn by(context: &mut Context) -> Self {
        let held = Arc::new(Mutex::new(Vec::new()));
        let sink = Arc::clone(&held);
        context.set_diagnostic_handler(move |diagnostic| {
            sink.lock().unwrap_or_else(PoisonError::into_inner).push(diagnostic)
        });
        Self(held)
    }

    pub(crate) fn take(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut *self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
