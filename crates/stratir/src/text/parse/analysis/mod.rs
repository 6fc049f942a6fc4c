//! Reading a text for an editor: all of its errors, and where each thing is.
//!
//! Ops are read by the ordinary parser, which asks once for each region whether it is to recover. All else happens
//! around it:
//!
//! - [`reading`] has the loops over ops and blocks, which note errors and [`spans`] in a [`Recovery`];
//! - [`skipping`] finds the end of an op whose text is wrong, and leaves a *placeholder* op for it;
//! - [`layout`] tells from indentation where a brace is missing or too many, if the braces do not match;
//! - [`names`] keeps quiet about the names that wrong text would have defined, and completes the IR;
//! - [`verifying`] keeps those errors of the verifier that are not due to a placeholder;
//! - [`update`] reads only the functions that an edit touches.

mod layout;
mod names;
mod problem;
mod reading;
mod recovery;
mod skipping;
mod spans;
mod tokens;
mod update;
mod verifying;

use std::sync::Arc;

pub use self::problem::Problem;
pub(super) use self::recovery::Recovery;
use self::recovery::SyntaxProblem;
pub(crate) use self::recovery::note_conflict;
use self::spans::Record;
pub use self::spans::{Span, SpanKind};
pub use self::tokens::{Token, TokenKind, Tokens};
use super::Reader;
use super::scanner::FileState;
use crate::builtin::ModuleOp;
use crate::ir::ROOT;
use crate::verify::Survey;
use crate::{Context, Ir, Location, Op, OpKind, OpState};

/// Reads and verifies `text`, and goes on after each error.
///
/// An error is left out if it may just follow from another. So there is at least one if and only if
/// [`Ir::parse`] refuses the text. Use a new context, since one remembers the bodies of named structs.
///
/// ```
/// let text = "module @a {\n  %x = oops\n}\nmodule @a {}";
/// let analysis = stratir::text::analyze(stratir::Context::new(), text);
/// let underlined: Vec<_> = analysis.problems().iter().map(|problem| &text[problem.range()]).collect();
/// assert_eq!(underlined, ["oops", "module"]);
/// ```
pub fn analyze(context: impl Into<Arc<Context>>, text: &str) -> Analysis {
    let context = context.into();
    let mut reader = Reader::with_recovery(&context, Ir::new(Arc::clone(&context)), text, 0..text.len(), 0);
    let (region, block) = reader.top_block();
    reader.file_with_recovery(region, block);
    reader.complete(block);
    let (file, mut ir, recovery) = (reader.parser.file, reader.ir, reader.recovery.expect("the reader recovers"));
    let (state, region) = (OpState::new(&ir, OpKind::of::<ModuleOp>()), ir.unit(ROOT).region(region));
    let mut analysis = Analysis {
        root: ir.create_op(ROOT, &state, Location::UNKNOWN, &[region]),
        ir,
        text: text.into(),
        file,
        is_entangled: recovery.is_entangled(),
        records: recovery.records,
        syntax_problems: recovery.problems,
        unmatched_braces: recovery.unmatched_braces,
        survey: Survey::default(),
        problems: Vec::new(),
        bytes_reread: 0,
    };
    analysis.verify();
    analysis
}

/// What [`analyze`] has found in a text.
pub struct Analysis {
    text: String,
    ir: Ir,
    /// A module around all the ops, even if they are one module.
    root: Op,
    file: Arc<FileState>,
    records: Vec<Record>,
    syntax_problems: Vec<SyntaxProblem>,
    /// Where recovery has made up for a brace.
    unmatched_braces: Vec<usize>,
    /// Whether the ops of a module cannot be read apart from each other.
    is_entangled: bool,
    survey: Survey,
    /// Those of the syntax, and those of the verifier.
    problems: Vec<Problem>,
    /// Since the context was new.
    bytes_reread: usize,
}

impl Analysis {
    /// The errors and warnings, in the order of the text.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The text that was analysed.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The context of the kinds, types and names in its [spans](Self::spans).
    pub fn context(&self) -> &Context {
        &self.ir
    }
}

impl std::fmt::Debug for Analysis {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Analysis").field("problems", &self.problems).finish_non_exhaustive()
    }
}
