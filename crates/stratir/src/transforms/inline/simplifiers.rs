//! The passes that the inliner runs on a function before it judges the calls to that.

use std::sync::Arc;

use crate::pass::{Pass, PassContext, PassManager, PassOptions, PipelineError};
use crate::transforms::{Canonicalize, Cse, Mem2Reg, SimplifyCfg, Sroa};
use crate::{OpKind, Result, with_stack};

type Passes = Vec<Arc<dyn Pass>>;

#[derive(Clone)]
pub(super) struct Simplifiers {
    default: Passes,
    /// By the name of the function's op.
    special: Vec<(String, Passes)>,
    /// Whether a pipeline's text named them. Its writer expects them to run on every function, as in MLIR.
    are_for_all: bool,
}

impl Simplifiers {
    pub(super) fn new(default: Passes) -> Self {
        Self { default, special: Vec::new(), are_for_all: false }
    }

    pub(super) fn stock() -> Self {
        Self::new(vec![
            Arc::new(Sroa::new()),
            Arc::new(Mem2Reg::new()),
            Arc::new(Canonicalize::new()),
            Arc::new(SimplifyCfg::new()),
            Arc::new(Cse::new()),
        ])
    }

    pub(super) fn are_for_all(&self) -> bool {
        self.are_for_all
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.default.iter().map(|pass| pass.name())
    }

    pub(super) fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        let registry = options.registry();
        let parse = |text: &str| {
            let pipeline = with_stack(|| PassManager::parse(text, registry))?;
            let nested =
                || PipelineError::new(format_args!("`inline` takes passes, with no pipeline nested in `{text}`"));
            Ok((pipeline.anchor().to_owned(), pipeline.passes().ok_or_else(nested)?))
        };
        if let Some(text) = options.get::<String>("default-pipeline")? {
            (_, self.default) = parse(&format!("any({text})"))?;
            self.are_for_all = true;
        }
        if let Some(pieces) = options.list::<String>("op-pipelines")? {
            self.special = join_within_parentheses(pieces).iter().map(|text| parse(text)).collect::<Result<_, _>>()?;
            self.are_for_all = true;
        }
        if options.get("simplify")? == Some(false) {
            *self = Self::new(Vec::new());
        }
        Ok(())
    }

    /// Refuses a pipeline for an op that does not exist, which would never run.
    pub(super) fn check(&self, context: &PassContext<'_>) -> Result<()> {
        let Some((name, _)) = self.special.iter().find(|(name, _)| OpKind::lookup(context, name).is_none()) else {
            return Ok(());
        };
        let message = format!("`op-pipelines` names the unknown op `{name}`{}", OpKind::suggest(context, name));
        Err(context.op().diagnostic(context, crate::Severity::Error, message))
    }

    pub(super) fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let special = self.special.iter().find(|(name, _)| name == context.op().name(context));
        special.map_or(&self.default, |(_, passes)| passes).iter().try_for_each(|pass| context.run_pass(&**pass))
    }
}

/// A list is split at every comma, so this puts `func.func(cse,dce)` together again.
fn join_within_parentheses(pieces: Vec<String>) -> Vec<String> {
    let mut texts = Vec::<String>::new();
    for piece in pieces {
        match texts.last_mut().filter(|text| text.matches('(').count() > text.matches(')').count()) {
            Some(open) => open.extend([",", &piece]),
            None => texts.push(piece),
        }
    }
    texts
}
