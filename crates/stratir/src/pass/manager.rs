//! Pipelines, and their settings.

use std::fmt;
use std::sync::Arc;

use super::instrumentation::Watchers;
use super::run::Run;
use super::timing::{Stopwatch, Timings};
use super::{Instrumentation, Pass, Statistics};
use crate::traits::flag;
use crate::{Ir, Op, OpKind, Result, with_stack};

/// The anchor that stands for every isolated op.
pub(super) const ANY: &str = "any";

#[derive(Clone)]
pub(super) enum Stage {
    /// With the text of its options.
    Pass(Arc<dyn Pass>, String),
    Nested(PassManager),
}

/// Passes for one kind of op, and pipelines for the ops directly inside it. Those run in parallel, and the result does
/// not depend on the number of threads. It displays in the syntax that [`Self::parse`] reads.
#[doc(alias = "OpPassManager")]
#[derive(Clone)]
pub struct PassManager {
    pub(super) anchor: String,
    pub(super) stages: Vec<Stage>,
    pub(super) verify_each: bool,
    pub(super) watchers: Watchers,
}

impl PassManager {
    /// An empty pipeline for the ops of this name, such as `builtin.module`, or for `any` isolated op.
    pub fn new(anchor: impl Into<String>) -> Self {
        Self { anchor: anchor.into(), stages: Vec::new(), verify_each: true, watchers: Watchers::default() }
    }

    /// Adds a pass to the end, in a nested pipeline if it is [for another kind of op](Pass::anchor).
    #[doc(alias = "addPass")]
    pub fn add(&mut self, pass: impl Pass) -> &mut Self {
        self.push(Arc::new(pass), String::new())
    }

    pub(super) fn push(&mut self, pass: Arc<dyn Pass>, options: String) -> &mut Self {
        let pipeline = match pass.anchor() {
            Some(anchor) if anchor != self.anchor && self.anchor != ANY => self.nest(anchor),
            _ => &mut *self,
        };
        pipeline.stages.push(Stage::Pass(pass, options));
        self
    }

    /// Adds to the end a pipeline for the ops of this name, and returns it to be filled.
    pub fn nest(&mut self, anchor: impl Into<String>) -> &mut Self {
        self.stages.push(Stage::Nested(Self::new(anchor)));
        match self.stages.last_mut() {
            Some(Stage::Nested(nested)) => nested,
            _ => unreachable!("a nested pipeline was just added"),
        }
    }

    /// How many passes it holds, with those of its nested pipelines.
    pub fn pass_count(&self) -> usize {
        let count_of = |stage: &Stage| match stage {
            Stage::Pass(..) => 1,
            Stage::Nested(nested) => with_stack(|| nested.pass_count()),
        };
        self.stages.iter().map(count_of).sum()
    }

    /// Keeps the passes whose index `keep` accepts, counted in the order of the pipeline's text. A nested pipeline that
    /// is left empty goes too.
    ///
    /// ```
    /// use stratir::pass::{PassManager, PassRegistry};
    ///
    /// let mut pipeline = PassManager::parse("any(any(sccp),any(cse,dce),inline)", &PassRegistry::new())?;
    /// assert_eq!(pipeline.pass_count(), 4);
    /// pipeline.retain_passes(|index| index >= 2);
    /// assert_eq!(pipeline.to_string(), "any(any(dce),inline)");
    /// # Ok::<(), stratir::pass::PipelineError>(())
    /// ```
    pub fn retain_passes(&mut self, keep: impl FnMut(usize) -> bool) -> &mut Self {
        self.retain_answered(&mut (0..).map(keep));
        self
    }

    fn retain_answered(&mut self, answers: &mut dyn Iterator<Item = bool>) {
        self.stages.retain_mut(|stage| match stage {
            Stage::Pass(..) => answers.next() == Some(true),
            Stage::Nested(nested) => {
                with_stack(|| nested.retain_answered(answers));
                !nested.stages.is_empty()
            }
        });
    }

    pub(crate) fn anchor(&self) -> &str {
        &self.anchor
    }

    /// Its passes, unless it holds a nested pipeline.
    pub(crate) fn passes(&self) -> Option<Vec<Arc<dyn Pass>>> {
        let pass_of = |stage: &Stage| match stage {
            Stage::Pass(pass, _) => Some(Arc::clone(pass)),
            Stage::Nested(_) => None,
        };
        self.stages.iter().map(pass_of).collect()
    }

    /// Sets whether the IR is verified at the start, and after each pass that changed it. At first it is. The outermost
    /// pipeline's setting counts.
    pub fn verify_each(&mut self, verify_each: bool) -> &mut Self {
        self.verify_each = verify_each;
        self
    }

    /// Adds something that hears of each pass. That of the outermost pipeline counts.
    #[doc(alias = "addInstrumentation")]
    pub fn instrument(&mut self, instrumentation: impl Instrumentation) -> &mut Self {
        self.watchers.instruments.push(Arc::new(instrumentation));
        self
    }

    /// Adds what the passes count to `statistics`. The outermost pipeline's setting counts.
    #[doc(alias = "enableStatistics")]
    pub fn count_into(&mut self, statistics: &Statistics) -> &mut Self {
        self.watchers.statistics = Some(statistics.clone());
        self
    }

    /// Sets whether a panic in a pass becomes an error that names the pass. The IR may then be in any state. At first
    /// the panic goes on to the caller. The outermost pipeline's setting counts.
    pub fn catch_panics(&mut self, catch_panics: bool) -> &mut Self {
        self.watchers.catches_panics = catch_panics;
        self
    }

    /// Runs the pipeline on `op`, and stops at the first error.
    #[track_caller]
    pub fn run(&self, ir: &mut Ir, op: impl Into<Op>) -> Result<()> {
        self.start(ir, op.into(), Stopwatch::off()).map(drop)
    }

    /// As [`Self::run`], and reports the time that each pass took.
    #[track_caller]
    pub fn run_timed(&self, ir: &mut Ir, op: impl Into<Op>) -> Result<Timings> {
        self.start(ir, op.into(), Stopwatch::on()).map(|stopwatch| stopwatch.report(self))
    }

    #[track_caller]
    fn start(&self, ir: &mut Ir, op: Op, stopwatch: Stopwatch) -> Result<Stopwatch> {
        if self.anchor != op.name(ir) && self.anchor != ANY {
            return Err(op.error(ir, format_args!("cannot be given a pipeline for '{}'", self.anchor)));
        }
        self.check_anchors(ir).map_err(|problem| op.diagnostic(ir, crate::Severity::Error, problem))?;
        self.prepare(ir)?;
        if self.verify_each {
            op.ensure_valid(ir)?;
        }
        let run = Run { verify_each: self.verify_each, stopwatch, watchers: &self.watchers };
        let kept_bodies = ir.keeps_bodies;
        ir.keeps_bodies |= self.watchers.instruments.iter().any(|instrument| instrument.reads_all_functions());
        let result = run.whole(self, ir, op);
        ir.keeps_bodies = kept_bodies;
        result.map(|()| run.stopwatch)
    }

    fn prepare(&self, ir: &Ir) -> Result<()> {
        self.stages.iter().try_for_each(|stage| match stage {
            Stage::Pass(pass, _) => pass.prepare(ir),
            Stage::Nested(nested) => with_stack(|| nested.prepare(ir)),
        })
    }

    fn check_anchors(&self, ir: &Ir) -> Result<(), String> {
        for stage in &self.stages {
            let Stage::Nested(nested) = stage else { continue };
            let name = &nested.anchor;
            match OpKind::lookup(ir, name) {
                Some(kind) if !kind.info(ir).has(flag::ISOLATED) => {
                    return Err(format!("passes cannot be nested on `{name}`, since it is not isolated from above"));
                }
                None if name != ANY => {
                    return Err(format!("the pipeline names the unknown op `{name}`{}", OpKind::suggest(ir, name)));
                }
                _ => with_stack(|| nested.check_anchors(ir))?,
            }
        }
        Ok(())
    }
}

impl fmt::Display for PassManager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}(", self.anchor)?;
        for (index, stage) in self.stages.iter().enumerate() {
            f.write_str(if index > 0 { "," } else { "" })?;
            match stage {
                Stage::Pass(pass, options) if options.is_empty() => f.write_str(pass.name())?,
                Stage::Pass(pass, options) => write!(f, "{}{{{options}}}", pass.name())?,
                Stage::Nested(nested) => nested.fmt(f)?,
            }
        }
        f.write_str(")")
    }
}

impl fmt::Debug for PassManager {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
