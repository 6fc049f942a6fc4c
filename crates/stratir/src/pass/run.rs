//! Running a pipeline's stages.
//!
//! Each function goes through all the stages of a nested pipeline by itself. One that asks for a symbol of its module
//! *pauses* after that pass, since only the module's thread can make it. When the others have ended or paused, the
//! symbols are made in source order, and the paused functions are verified and go on.

use hashbrown::HashMap;

use super::context::Analyses;
use super::instrumentation::Watchers;
use super::manager::Stage;
use super::symbols::{SymbolRequest, create_symbols};
use super::timing::Stopwatch;
use super::{Pass, PassContext, PassManager};
use crate::analysis::Dominance;
use crate::traits::flag;
use crate::{Ir, Op, OpKind, Result, with_stack};

/// The settings of the outermost pipeline.
pub(super) struct Run<'a> {
    pub(super) verify_each: bool,
    pub(super) stopwatch: Stopwatch,
    pub(super) watchers: &'a Watchers,
}

/// Where a pipeline on one op has paused.
#[derive(Clone)]
struct Pause {
    stage: usize,
    /// If that stage is a nested pipeline, the ops on which that has paused.
    inside: Vec<(Op, Pause)>,
}

/// How far a pipeline, or one stage of it, has come.
enum Progress<P> {
    Done,
    /// It needs these symbols from a table around its op.
    Paused(P, Vec<SymbolRequest>),
}

type StageProgress = Progress<Vec<(Op, Pause)>>;

impl Run<'_> {
    /// Runs all of `pipeline` on `op`.
    pub(super) fn whole(&self, pipeline: &PassManager, ir: &mut Ir, op: Op) -> Result<()> {
        match self.pipeline(pipeline, ir, op, None)? {
            Progress::Done => Ok(()),
            Progress::Paused(_, requests) => Err(requests[0].refusal(ir, op, "run the pipeline on its module instead")),
        }
    }

    fn pipeline(&self, pipeline: &PassManager, ir: &mut Ir, op: Op, pause: Option<&Pause>) -> Result<Progress<Pause>> {
        let mut analyses = Analyses::new();
        for (index, stage) in pipeline.stages.iter().enumerate().skip(pause.map_or(0, |pause| pause.stage)) {
            let resumed = pause.filter(|pause| pause.stage == index);
            let progress = match stage {
                Stage::Pass(pass, _) if resumed.is_some() => {
                    self.verify(&mut PassContext::new(ir, op, &mut analyses, self.watchers, ""), pass.name())?;
                    Progress::Done
                }
                Stage::Pass(pass, _) => self.pass(stage, &**pass, ir, op, &mut analyses)?,
                Stage::Nested(nested) => self.nested(nested, ir, op, resumed, &mut analyses)?,
            };
            if let Progress::Paused(inside, requests) = progress {
                return Ok(Progress::Paused(Pause { stage: index, inside }, requests));
            }
        }
        Ok(Progress::Done)
    }

    fn pass(
        &self,
        stage: &Stage,
        pass: &dyn Pass,
        ir: &mut Ir,
        op: Op,
        analyses: &mut Analyses,
    ) -> Result<StageProgress> {
        let name = pass.name();
        if let Some(anchor) = pass.anchor().filter(|&anchor| anchor != op.name(ir)) {
            return Err(op.error(ir, format_args!("cannot be given the pass `{name}`, which is for '{anchor}'")));
        }
        let edits_before = ir.revision().any;
        let mut context = PassContext::new(ir, op, analyses, self.watchers, name);
        self.watchers.around(pass, &mut context, |context| {
            self.stopwatch.time(Some(stage), || pass.run(context))?;
            if context.revision().any != edits_before {
                context.mend_operands()?;
            }
            context.create_own_symbols();
            // What refers to a symbol that is yet to be made is verified when the pipeline goes on.
            let can_verify = context.requests.is_empty();
            if can_verify && context.revision().any != edits_before { self.verify(context, name) } else { Ok(()) }
        })?;
        Ok(if context.requests.is_empty() { Progress::Done } else { Progress::Paused(Vec::new(), context.requests) })
    }

    /// Runs `nested` on the ops directly inside `parent`, or only on those that have paused.
    fn nested(
        &self,
        nested: &PassManager,
        ir: &mut Ir,
        parent: Op,
        resumed: Option<&Pause>,
        analyses: &mut Analyses,
    ) -> Result<StageProgress> {
        let headers_before = ir.revision().headers;
        let mut has_paused = resumed.is_some();
        let mut paused = resumed.map(|pause| pause.inside.clone()).unwrap_or_default();
        let mut ops = if has_paused { paused.iter().map(|(op, _)| *op).collect() } else { anchors(nested, ir, parent) };
        while !ops.is_empty() {
            let pauses: HashMap<Op, Pause> = paused.drain(..).collect();
            let outcomes = ir.lend(&ops, &|ir, op| with_stack(|| self.pipeline(nested, ir, op, pauses.get(&op))));
            let mut requests = Vec::new();
            let mut first_error = None;
            for (op, outcome) in ops.drain(..).zip(outcomes) {
                match outcome {
                    Ok(Progress::Done) => {}
                    Ok(Progress::Paused(pause, more)) => {
                        paused.push((op, pause));
                        requests.extend(more);
                    }
                    Err(error) => first_error = first_error.or(Some(error)),
                }
            }
            // Even if one function failed, the others are not left to refer to nothing.
            let for_outer_tables = create_symbols(ir, parent, requests);
            if let Some(error) = first_error {
                return Err(error);
            }
            if !for_outer_tables.is_empty() {
                return Ok(Progress::Paused(paused, for_outer_tables));
            }
            has_paused |= !paused.is_empty();
            ops.extend(paused.iter().map(|(op, _)| *op));
        }
        // Each op was checked by itself, but a changed signature or name, or a new symbol, concerns the others too.
        if has_paused || ir.revision().headers != headers_before {
            self.verify(&mut PassContext::new(ir, parent, analyses, self.watchers, ""), &nested.anchor)?;
        }
        Ok(Progress::Done)
    }

    fn verify(&self, context: &mut PassContext<'_>, culprit: &str) -> Result<()> {
        if !self.verify_each {
            return Ok(());
        }
        let op = context.op();
        let errors = self.stopwatch.time(None, || {
            let dominance = context.analysis::<Dominance>();
            op.errors_with(context, Some(&dominance))
        });
        let Some(error) = errors.into_iter().next() else { return Ok(()) };
        Err(error.with_note(
            context,
            op.location(context),
            format_args!("the IR is invalid after the stage `{culprit}`"),
        ))
    }
}

/// The ops directly inside `parent` that `nested` is for.
fn anchors(nested: &PassManager, ir: &Ir, parent: Op) -> Vec<Op> {
    let kind = OpKind::lookup(ir, &nested.anchor);
    let is_anchor = |op: &Op| kind.map_or_else(|| op.has(ir, flag::ISOLATED), |kind| op.kind(ir) == kind);
    parent.regions(ir).flat_map(|region| region.ops(ir)).filter(is_anchor).collect()
}
