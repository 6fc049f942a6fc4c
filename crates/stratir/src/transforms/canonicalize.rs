//! `canonicalize`

use crate::pass::{Pass, PassContext, PassOptions, PipelineError};
use crate::rewrite::{Greedy, Patterns};
use crate::{Result, Severity, did_you_mean};

/// `canonicalize`: runs the [greedy driver](Greedy) with every op's folds and canonicalization patterns.
///
/// Its options are `max-iterations` and `max-num-rewrites` (where -1 leaves only the driver's own bound), `top-down`,
/// `region-simplify` (`disabled`, `normal`, or `aggressive`, which also [merges blocks](Greedy::merge_blocks)), and
/// `test-convergence`, which makes it an error to stop at a bound. In the text of a pipeline, it also takes the lists
/// `enable-patterns` and `disable-patterns`.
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

    fn run_with(&self, context: &mut PassContext<'_>, patterns: &Patterns) -> Result<()> {
        context.for_each_unit(&|context| {
            let op = context.op();
            let (converged, rewrites) =
                context.counting_removals(|context| self.settings.apply_in_unit(context, op, patterns))?;
            context.count("folds-and-patterns-applied", rewrites);
            if converged || !self.must_converge {
                Ok(())
            } else {
                Err(op.error(context, "was still changing when `canonicalize` reached its bound"))
            }
        })
    }
}

impl Pass for Canonicalize {
    fn name(&self) -> &'static str {
        "canonicalize"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        let settings = self.settings.with_options(options)?;
        *self = Self { settings, must_converge: options.get("test-convergence")?.unwrap_or(false) };
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let patterns = context.canonical_patterns();
        self.run_with(context, &patterns)
    }
}

/// [`Canonicalize`] with a choice of patterns. That type is `Copy`, and so cannot hold the lists.
#[derive(Clone, Default)]
pub(super) struct SelectiveCanonicalize {
    pass: Canonicalize,
    /// If it is empty, all are.
    enabled: Vec<String>,
    disabled: Vec<String>,
}

impl Pass for SelectiveCanonicalize {
    fn name(&self) -> &'static str {
        self.pass.name()
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        self.enabled = options.list("enable-patterns")?.unwrap_or_default();
        self.disabled = options.list("disable-patterns")?.unwrap_or_default();
        self.pass.set_options(options)
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        if self.enabled.is_empty() && self.disabled.is_empty() {
            return self.pass.run(context);
        }
        let mut patterns = Patterns::clone(&context.canonical_patterns());
        let listed = context.op_kinds().into_iter().flat_map(|kind| patterns.for_kind(kind));
        let names: Vec<_> = listed.map(|pattern| pattern.name()).collect();
        for label in self.enabled.iter().chain(&self.disabled) {
            // A pipeline may be shared among tools that load different dialects, so this is no error.
            if !names.iter().any(|name| is_label_of(label, name)) {
                let hint = did_you_mean(label, names.iter().flat_map(|name| path_of(name)));
                let message = format_args!("no canonicalization pattern is named `{label}`{hint}");
                context.emit(context.op().diagnostic(context, Severity::Warning, message));
            }
        }
        patterns.retain(|name| {
            let is_listed = |labels: &[String]| labels.iter().any(|label| is_label_of(label, name));
            (self.enabled.is_empty() || is_listed(&self.enabled)) && !is_listed(&self.disabled)
        });
        self.pass.run_with(context, &patterns)
    }
}

/// The parts of the Rust path that names a pattern, without its type arguments.
fn path_of(name: &str) -> impl Iterator<Item = &str> {
    name.trim_start_matches('<').split('<').next().unwrap_or(name).split("::")
}

/// A label is some adjacent parts of the path, such as the function's own name, or its dialect's module.
fn is_label_of(label: &str, name: &str) -> bool {
    let (wanted, path): (Vec<_>, Vec<_>) = (label.split("::").collect(), path_of(name).collect());
    label == name || path.windows(wanted.len()).any(|parts| parts == wanted)
}
