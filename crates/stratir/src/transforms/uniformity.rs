//! `annotate-uniformity` and `check-barriers`

use crate::analysis::UniformityAnalysis;
use crate::builtin::{ArrayAttr, StringAttr};
use crate::interfaces::{AnyFunction, Uniformity};
use crate::pass::{Pass, PassContext};
use crate::traits::flag;
use crate::{Attribute, Ir, Op, Result, Values};

/// `annotate-uniformity`: writes what the [`UniformityAnalysis`] finds into attributes.
///
/// | Attribute | On | Holds |
/// |---|---|---|
/// | `uniformity.results` | an op with results | the level of each |
/// | `uniformity.arguments` | an op with blocks that have arguments | for each such block, the level of each |
/// | `uniformity.control` | the first op of a block, and one where control changes | the level of control from there on |
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct AnnotateUniformity;

impl AnnotateUniformity {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for AnnotateUniformity {
    fn name(&self) -> &'static str {
        "annotate-uniformity"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let (root, analysis) = (context.op(), context.analysis::<UniformityAnalysis>());
        for op in root.walk(context).collect::<Vec<_>>() {
            for (name, value) in annotations(context, &analysis, op) {
                match value {
                    Some(value) => context.set_attribute(op, name, value),
                    None => _ = context.remove_attribute(op, name),
                }
            }
        }
        Ok(())
    }
}

fn annotations(ir: &Ir, analysis: &UniformityAnalysis, op: Op) -> [(&'static str, Option<Attribute>); 3] {
    let text = |level: Uniformity| Attribute::from(StringAttr::new(ir, level.keyword()));
    let list = |items: Vec<Attribute>| (!items.is_empty()).then(|| Attribute::from(ArrayAttr::new(ir, items)));
    let levels = |values: Values<'_>| list(values.map(|value| text(analysis.of_value(value))).collect());
    let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
    let is_code = op.interface::<AnyFunction>(ir).is_none()
        && op.parent_op(ir).is_some_and(|parent| !parent.has(ir, flag::SYMBOL_TABLE));
    let control = analysis.control_at(op);
    let is_change = op.previous(ir).is_none_or(|previous| analysis.control_at(previous) != control);
    [
        ("uniformity.results", levels(op.results(ir))),
        ("uniformity.arguments", list(blocks.filter_map(|block| levels(block.arguments(ir))).collect())),
        ("uniformity.control", (is_code && is_change).then(|| text(control))),
    ]
}

/// Fails with the first error that [`CheckBarriers`] would give for the code inside `root`.
pub fn check_barriers(ir: &Ir, root: impl Into<Op>) -> Result<()> {
    UniformityAnalysis::new(ir, root).barrier_errors(ir).next().map_or(Ok(()), Err)
}

/// `check-barriers`: gives an error at each barrier, or other [`Collective`](crate::interfaces::Collective) op, that
/// only some threads of its group may reach. It sees the calls inside the op that it runs on, so run it on a module.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct CheckBarriers;

impl CheckBarriers {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for CheckBarriers {
    fn name(&self) -> &'static str {
        "check-barriers"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let analysis = context.analysis::<UniformityAnalysis>();
        // A pass returns one error, so all but the last are emitted.
        let last = analysis.barrier_errors(context).reduce(|earlier, later| {
            context.emit(earlier);
            later
        });
        last.map_or(Ok(()), Err)
    }
}
