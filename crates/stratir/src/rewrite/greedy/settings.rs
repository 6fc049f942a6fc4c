//! The settings of the greedy driver, and the ways to start it.

use super::{End, run};
use crate::ir::functions_in;
use crate::pass::{PassOptions, PipelineError};
use crate::rewrite::Patterns;
use crate::{Op, Result, Rewriter, with_stack};

/// The settings of the greedy driver, which folds ops, applies patterns, erases dead ops and gathers constants at the
/// start of each function, until nothing changes or its bound is reached. [`Patterns`] has an example.
#[doc(alias = "applyPatternsGreedily", alias = "GreedyRewriteConfig")]
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Greedy {
    pub(super) max_iterations: usize,
    pub(super) max_rewrites: Option<usize>,
    pub(super) simplify_regions: bool,
    pub(super) merge_blocks: bool,
    pub(super) top_down: bool,
}

impl Default for Greedy {
    fn default() -> Self {
        Self { max_iterations: 10, max_rewrites: None, simplify_regions: true, merge_blocks: false, top_down: true }
    }
}

impl Greedy {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how often all of a function's ops may be visited. At first, 10 times.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { max_iterations, ..self }
    }

    /// Sets how many folds and patterns may apply in one function. At first the bound is proportional to its size,
    /// so that patterns which undo each other still end.
    pub fn max_rewrites(self, max_rewrites: usize) -> Self {
        Self { max_rewrites: Some(max_rewrites), ..self }
    }

    /// Sets whether unreachable blocks, dead cycles and dead block arguments are erased too. At first they are.
    pub fn simplify_regions(self, simplify_regions: bool) -> Self {
        Self { simplify_regions, ..self }
    }

    /// Sets whether simplifying regions also merges the blocks that do the same, which gain an argument for each value
    /// in which they differ. At first it does not. Device code and convergent ops are never merged.
    pub fn merge_blocks(self, merge_blocks: bool) -> Self {
        Self { merge_blocks, ..self }
    }

    /// Sets whether ops are first visited from the top, as at first, or from the bottom.
    pub fn top_down(self, top_down: bool) -> Self {
        Self { top_down, ..self }
    }

    /// Takes the settings that a pipeline's text gives a pass: `top-down`, `max-iterations`, `max-num-rewrites` and
    /// `region-simplify`, as [`Canonicalize`](crate::transforms::Canonicalize) describes them.
    pub fn with_options(self, options: &mut PassOptions<'_>) -> Result<Self, PipelineError> {
        let mut settings = self;
        if let Some(top_down) = options.get("top-down")? {
            settings = settings.top_down(top_down);
        }
        if let Some(count) = options.get::<i64>("max-iterations")? {
            settings = settings.max_iterations(count.try_into().unwrap_or(usize::MAX));
        }
        if let Some(Ok(count)) = options.get::<i64>("max-num-rewrites")?.map(usize::try_from) {
            settings = settings.max_rewrites(count);
        }
        match options.get::<String>("region-simplify")?.as_deref() {
            None => {}
            Some("normal") => settings = settings.simplify_regions(true).merge_blocks(false),
            Some("aggressive") => settings = settings.simplify_regions(true).merge_blocks(true),
            Some("disabled") => settings = settings.simplify_regions(false),
            Some(other) => {
                return Err(PipelineError::new(format_args!(
                    "`region-simplify` is `disabled`, `normal` or `aggressive`, not `{other}`"
                )));
            }
        }
        Ok(settings)
    }

    /// Rewrites all that is inside `root`. Returns false if it stopped at a bound, with the IR valid all the same, or at
    /// the error of a [group](crate::rewrite::PatternGroup), which it [emits](crate::Ir::emit).
    ///
    /// # Panics
    /// If a pattern changes the IR and then reports no match.
    #[track_caller]
    pub fn apply(self, rewriter: &mut Rewriter<'_>, root: impl Into<Op>, patterns: &Patterns) -> bool {
        let (root, mut converged) = (root.into(), true);
        rewriter.op_record(root);
        for function in functions_in(rewriter, root) {
            converged &= with_stack(|| self.apply(rewriter, function, patterns));
        }
        match self.apply_in_unit(rewriter, root, patterns) {
            Ok((has_converged, _)) => has_converged && converged,
            Err(error) => {
                rewriter.emit(error);
                false
            }
        }
    }

    /// As [`Self::apply`], but it returns the error of a group, and it is an error to stop at a bound.
    #[track_caller]
    pub fn converge(self, rewriter: &mut Rewriter<'_>, root: impl Into<Op>, patterns: &Patterns) -> Result<()> {
        let root = root.into();
        rewriter.op_record(root);
        for function in functions_in(rewriter, root) {
            with_stack(|| self.converge(rewriter, function, patterns))?;
        }
        self.converge_outside_functions(rewriter, root, patterns).map(drop)
    }

    /// As [`Self::converge`], but stays out of the functions inside `root`, which a pass
    /// [gives to threads](crate::pass::PassContext::for_each_function). Returns the number of rewrites.
    #[track_caller]
    #[doc(hidden)]
    pub fn converge_outside_functions(
        self,
        rewriter: &mut Rewriter<'_>,
        root: impl Into<Op>,
        patterns: &Patterns,
    ) -> Result<usize> {
        let root = root.into();
        match run(self, rewriter, root, patterns)? {
            (End::Converged, rewrites) => Ok(rewrites),
            (End::AtBound(Some(last)), rewrites) => Err(last.never_ends(rewriter, rewrites)),
            (End::AtBound(None), _) => {
                Err(root.error(rewriter, "was still changing when the driver reached its bound"))
            }
        }
    }

    /// Stays out of the functions inside `root`. Returns whether it converged, and the number of rewrites.
    pub(crate) fn apply_in_unit(
        self,
        rewriter: &mut Rewriter<'_>,
        root: Op,
        patterns: &Patterns,
    ) -> Result<(bool, usize)> {
        run(self, rewriter, root, patterns).map(|(end, rewrites)| (matches!(end, End::Converged), rewrites))
    }
}
