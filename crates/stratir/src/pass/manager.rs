//! Running a pipeline.

use std::fmt;
use std::sync::Arc;

use super::context::Analyses;
use super::timing::{Stopwatch, Timings};
use super::{Pass, PassContext};
use crate::analysis::Dominance;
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
    verify_each: bool,
}

struct Run {
    verify_each: bool,
    stopwatch: Stopwatch,
}

impl PassManager {
    /// An empty pipeline for the ops of this name, such as `builtin.module`, or for `any` isolated op.
    pub fn new(anchor: impl Into<String>) -> Self {
        Self { anchor: anchor.into(), stages: Vec::new(), verify_each: true }
    }

    /// Adds a pass to the end.
    #[doc(alias = "addPass")]
    pub fn add(&mut self, pass: impl Pass) -> &mut Self {
        self.stages.push(Stage::Pass(Arc::new(pass), String::new()));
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

    /// Sets whether the IR is verified after each pass that changed it. At first it is. The outermost pipeline's
    /// setting counts.
    pub fn verify_each(&mut self, verify_each: bool) -> &mut Self {
        self.verify_each = verify_each;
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
        let run = Run { verify_each: self.verify_each, stopwatch };
        self.run_on(ir, op, &run).map(|()| run.stopwatch)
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

    fn run_on(&self, ir: &mut Ir, op: Op, run: &Run) -> Result<()> {
        let mut analyses = Analyses::new();
        for stage in &self.stages {
            let before = ir.revision();
            let (needs_check, culprit) = match stage {
                Stage::Pass(pass, _) => {
                    run.stopwatch.time(Some(stage), || pass.run(&mut PassContext::new(ir, op, &mut analyses)))?;
                    (ir.revision().any != before.any, pass.name())
                }
                // Each op was checked by itself, but a changed signature or name concerns the others too.
                Stage::Nested(nested) => {
                    nested.run_inside(ir, op, run)?;
                    (ir.revision().headers != before.headers, nested.anchor.as_str())
                }
            };
            if needs_check && run.verify_each {
                let checked = run.stopwatch.time(None, || {
                    let dominance = PassContext::new(ir, op, &mut analyses).analysis::<Dominance>();
                    op.errors_with(ir, Some(&dominance)).into_iter().next().map_or(Ok(()), Err)
                });
                checked.map_err(|error| {
                    error.with_note(ir, op.location(ir), format_args!("the IR is invalid after the stage `{culprit}`"))
                })?;
            }
        }
        Ok(())
    }

    fn run_inside(&self, ir: &mut Ir, parent: Op, run: &Run) -> Result<()> {
        let kind = OpKind::lookup(ir, &self.anchor);
        let is_anchor = |op: &Op| kind.map_or_else(|| op.has(ir, flag::ISOLATED), |kind| op.kind(ir) == kind);
        let ops: Vec<_> = parent.regions(ir).flat_map(|region| region.ops(ir)).filter(is_anchor).collect();
        ir.lend(&ops, |ir, op| with_stack(|| self.run_on(ir, op, run))).into_iter().collect()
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
