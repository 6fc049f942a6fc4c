//! Watching passes run.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::{Pass, PassContext, Statistics};
use crate::{Diagnostic, Ir, Op, Result};

/// Hears of each pass that a pipeline runs, and of those that they [run in turn](PassContext::run_pass).
///
/// It is called on the thread that runs the pass. What it gives to [`Ir::log`] comes out in source order.
///
/// ```
/// use stratir::pass::{Instrumentation, PassManager, PassRun};
/// use stratir::{Context, Ir, transforms::Cse};
///
/// struct NoteChanges;
///
/// impl Instrumentation for NoteChanges {
///     fn after_pass(&self, run: &PassRun<'_>) {
///         if run.has_changed() {
///             run.ir().log(format_args!("{} changed something\n", run.pass().name()));
///         }
///     }
/// }
///
/// let mut context = Context::new();
/// context.set_log_handler(|text| assert_eq!(text, "cse changed something\n"));
/// let mut ir = Ir::new(context);
/// let module = ir.parse("%unused = unrealized_conversion_cast to i32")?;
/// PassManager::new("any").add(Cse::new()).add(Cse::new()).instrument(NoteChanges).run(&mut ir, module)?;
/// # Ok::<(), stratir::Diagnostic>(())
/// ```
#[doc(alias = "PassInstrumentation")]
pub trait Instrumentation: Send + Sync + 'static {
    /// A pass is about to run.
    fn before_pass(&self, run: &PassRun<'_>) {
        let _ = run;
    }

    /// A pass has run, and may have failed.
    fn after_pass(&self, run: &PassRun<'_>) {
        let _ = run;
    }

    /// Whether it reads the bodies of other functions than the pass's. They then take their turns on one thread.
    fn reads_all_functions(&self) -> bool {
        false
    }
}

/// One run of a pass on one op.
pub struct PassRun<'a> {
    ir: &'a Ir,
    op: Op,
    pass: &'a dyn Pass,
    has_changed: bool,
    error: Option<&'a Diagnostic>,
    has_panicked: bool,
}

impl<'a> PassRun<'a> {
    /// The IR.
    pub fn ir(&self) -> &'a Ir {
        self.ir
    }

    /// The op that the pass runs on.
    pub fn op(&self) -> Op {
        self.op
    }

    /// The pass.
    pub fn pass(&self) -> &'a dyn Pass {
        self.pass
    }

    /// Whether the pass has made an edit.
    pub fn has_changed(&self) -> bool {
        self.has_changed
    }

    /// The error of the pass, or of the verifier after it.
    pub fn error(&self) -> Option<&'a Diagnostic> {
        self.error
    }

    /// Whether that error is a panic of this pass that [was caught](super::PassManager::catch_panics).
    pub fn has_panicked(&self) -> bool {
        self.has_panicked
    }
}

impl std::fmt::Debug for PassRun<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PassRun").field("pass", &self.pass.name()).field("op", &self.op).finish_non_exhaustive()
    }
}

/// All that watches one pipeline.
#[derive(Clone, Default)]
pub(super) struct Watchers {
    pub(super) instruments: Vec<Arc<dyn Instrumentation>>,
    pub(super) statistics: Option<Statistics>,
    pub(super) catches_panics: bool,
}

impl Watchers {
    /// Does `work`, which is a run of `pass` in `context`.
    pub(super) fn around(
        &self,
        pass: &dyn Pass,
        context: &mut PassContext<'_>,
        work: impl FnOnce(&mut PassContext<'_>) -> Result<()>,
    ) -> Result<()> {
        let (op, before) = (context.op(), context.revision().any);
        let run = PassRun { ir: context, op, pass, has_changed: false, error: None, has_panicked: false };
        self.instruments.iter().for_each(|instrument| instrument.before_pass(&run));
        let (location, mut has_panicked) = (op.location(context), false);
        let result = match self.catches_panics {
            true => catch_unwind(AssertUnwindSafe(|| work(context))).unwrap_or_else(|panic| {
                has_panicked = true;
                let message = format!("the pass `{}` panicked: {}", pass.name(), message_of(&*panic));
                Err(Diagnostic::error(context, location, message))
            }),
            false => work(context),
        };
        let has_changed = context.revision().any != before;
        context.count("runs", 1);
        context.count("runs-with-changes", has_changed.into());
        let run = PassRun { ir: context, op, pass, has_changed, error: result.as_ref().err(), has_panicked };
        self.instruments.iter().rev().for_each(|instrument| instrument.after_pass(&run));
        result
    }
}

fn message_of(panic: &(dyn Any + Send)) -> &str {
    panic.downcast_ref::<&str>().copied().or_else(|| Some(panic.downcast_ref::<String>()?)).unwrap_or("no message")
}
