//! `canonicalize`

use crate::Result;
use crate::pass::{Pass, PassContext, PassOptions, PipelineError};
use crate::rewrite::Greedy;

/// `canonicalize`: runs the [greedy driver](Greedy) with every op's folds and canonicalization patterns.
///
/// Its options are `max-iterations` and `max-num-rewrites` (where -1 leaves only the driver's own bound), `top-down`,
/// `region-simplify` (`disabled`, or `normal` or `aggressive`, which are the same), and `test-convergence`, which
/// makes it an error to stop at a bound.
#[derive(Clone, Copy, Debug, Default)]
pub struct Canonicalize {
    settings: Greedy,
    must_converge: bool,
}

impl Canonicalize {
    /// The pass with its defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The pass with these settings of the driver.
    pub fn with_settings(settings: Greedy) -> Self {
        Self { settings, must_converge: false }
    }
}

impl Pass for Canonicalize {
    fn name(&self) -> &'static str {
        "canonicalize"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        let mut settings = self.settings;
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
            Some("normal" | "aggressive") => settings = settings.simplify_regions(true),
            Some("disabled") => settings = settings.simplify_regions(false),
            Some(other) => {
                return Err(PipelineError::new(format_args!(
                    "`region-simplify` is `disabled`, `normal` or `aggressive`, not `{other}`"
                )));
            }
        }
        *self = Self { settings, must_converge: options.get("test-convergence")?.unwrap_or(false) };
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let shared = std::sync::Arc::clone(context.context());
        let patterns = shared.canonical_patterns();
        context.for_each_unit(&|context| {
            let op = context.op();
            let (converged, rewrites) =
                context.counting_removals(|context| self.settings.apply_in_unit(context, op, patterns));
            context.count("folds-and-patterns-applied", rewrites);
            if converged || !self.must_converge {
                Ok(())
            } else {
                Err(op.error(context, "was still changing when `canonicalize` reached its bound"))
            }
        })
    }
}
