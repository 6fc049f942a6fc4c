//! Applying a pass's rewrites to all that is inside its op.

use stratir::pass::PassContext;
use stratir::prelude::*;
use stratir::rewrite::Greedy;

use crate::walking::ops_outside_functions;

/// Defines the type of a pass that has no options, and its constructor.
#[doc(hidden)]
#[macro_export]
macro_rules! plain_pass {
    ($(#[$doc:meta])* $pass:ident = $name:literal, $run:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default)]
        #[non_exhaustive]
        pub struct $pass;

        impl $pass {
            /// The pass.
            pub fn new() -> Self {
                Self
            }
        }

        impl stratir::pass::Pass for $pass {
            fn name(&self) -> &'static str {
                $name
            }

            fn run(&self, context: &mut stratir::pass::PassContext<'_>) -> Result<()> {
                let run: fn(&mut stratir::pass::PassContext<'_>) -> Result<()> = $run;
                run(context)
            }
        }
    };
}

pub(super) use crate::plain_pass;

/// Refuses to go on unless the dialects whose ops are to stand for `op` are registered.
pub(super) fn require_dialects(ir: &Ir, op: impl Into<Op>, names: &[&str]) -> Result<()> {
    match names.iter().find(|name| ir.dialect(name).is_none()) {
        Some(name) => {
            Err(op.into().error(ir, format_args!("cannot be rewritten unless the dialect `{name}` is registered")))
        }
        None => Ok(()),
    }
}

type RewriteOne<'a> = dyn Fn(Op, &mut Rewriter<'_>) -> Result<()> + Sync + 'a;

/// Offers each op to `rewrite` once, from the top. New ops go before it, and are not offered.
pub(super) fn rewrite_each(context: &mut PassContext<'_>, rewrite: &RewriteOne<'_>) -> Result<()> {
    context.for_each_function(|function| rewrite_each(function, rewrite))?;
    for op in ops_outside_functions(context, context.op()) {
        if op.is_live(context) {
            rewrite(op, context.before(op))?;
        }
    }
    Ok(())
}

/// As [`rewrite_each`], for the `T`s alone.
pub(super) fn rewrite_each_of<T: OpHandle>(
    context: &mut PassContext<'_>,
    rewrite: impl Fn(T, &mut Rewriter<'_>) -> Result<()> + Sync,
) -> Result<()> {
    rewrite_each(context, &|op, rewriter| op.cast(rewriter).map_or(Ok(()), |op| rewrite(op, rewriter)))
}

/// Applies folds and `patterns` until none is left, wherever there is an op for which there are patterns.
pub(super) fn apply_greedily(context: &mut PassContext<'_>, patterns: &Patterns) -> Result<()> {
    context.for_each_function(|function| apply_greedily(function, patterns))?;
    let root = context.op();
    let has_patterns = |op: Op| patterns.names(op.kind(context)).next().is_some();
    if ops_outside_functions(context, root).into_iter().any(has_patterns) {
        Greedy::new().apply(context, root, patterns);
    }
    Ok(())
}
