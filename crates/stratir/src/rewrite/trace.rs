//! The log of the folds and patterns that a driver tries.

use super::folding::Applied;
use super::{Rewrite, Rewriter};
use crate::interfaces::AnyFold;
use crate::{Ir, Location, Op, OpKind};

/// The op that is being tried, which may be gone by the time of the report.
#[derive(Clone, Copy)]
pub(crate) struct Trace(OpKind, Location);

impl Trace {
    /// Absent unless the context asks for a trace.
    #[inline]
    pub(crate) fn of(ir: &Ir, op: Op) -> Option<Self> {
        ir.traces_patterns.then(|| Self(op.kind(ir), op.location(ir)))
    }

    #[cold]
    pub(crate) fn line(self, ir: &Ir, event: impl std::fmt::Display) {
        let name = self.0.name(ir).escape_debug();
        match self.1.find_place(ir) {
            Some((file, line, column)) => {
                ir.log(format_args!("{}:{line}:{column}: {name}: {event}\n", file.as_str(ir)))
            }
            None => ir.log(format_args!("{name}: {event}\n")),
        }
    }

    #[cold]
    pub(super) fn fold(self, ir: &Ir, applied: &Applied) {
        match applied {
            Applied::Nothing if !self.0.implements::<AnyFold>(ir) => {}
            Applied::Nothing => self.line(ir, "fold found nothing"),
            Applied::NoConstantOp => {
                self.line(ir, "fold found a constant, but `materialize_constant` has no op for it")
            }
            _ => self.line(ir, "fold applied"),
        }
    }

    #[cold]
    pub(crate) fn pattern(self, rewriter: &Rewriter<'_>, name: &str, result: Rewrite) {
        // The parameters of a generic pattern only repeat the op's name.
        let name = name.split_once('<').filter(|parts| !parts.0.is_empty()).map_or(name, |parts| parts.0);
        let reason = result.err().map(|no_match| rewriter.reason_for(no_match));
        self.outcome(rewriter, name.trim_end_matches("::{{closure}}"), reason.as_deref().map_or(Ok(()), Err));
    }

    /// As [`Self::pattern`], for a name that is no Rust path.
    #[cold]
    pub(crate) fn outcome(self, ir: &Ir, name: &str, result: Result<(), &str>) {
        match result {
            Ok(()) => self.line(ir, format_args!("pattern `{name}` applied")),
            Err(reason) => self.line(ir, format_args!("pattern `{name}` failed: {reason}")),
        }
    }
}
