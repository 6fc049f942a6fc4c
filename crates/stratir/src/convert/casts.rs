//! Removing casts that cancel.

use super::driver::ops_of_unit;
use crate::builtin::UnrealizedConversionCastOp as CastOp;
use crate::pass::{Pass, PassContext};
use crate::{Diagnostic, Ir, Op, Result, Rewriter, Value};

/// How far up a chain of casts to look. The bound keeps time linear, and ends cycles.
const LONGEST_CHAIN: usize = 64;

/// `reconcile-unrealized-casts`: removes the unrealized casts that are unused or that undo earlier ones.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ReconcileCasts;

impl ReconcileCasts {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for ReconcileCasts {
    fn name(&self) -> &'static str {
        "reconcile-unrealized-casts"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.for_each_unit(&|context: &mut PassContext<'_>| {
            let ir: &Ir = context;
            let casts = ops_of_unit(ir, context.op()).filter(|op| op.is::<CastOp>(ir)).collect();
            reconcile(context, casts);
            Ok(())
        })
    }
}

/// The values further up a chain of casts that already have the types of this cast's results.
fn originals(ir: &Ir, cast: Op) -> Option<Vec<Value>> {
    let mut inputs = cast.operands(ir);
    for _ in 0..LONGEST_CHAIN {
        if inputs.types().eq(cast.results(ir).types()) {
            return Some(inputs.to_vec());
        }
        let inner = inputs.get(0)?.defined_by::<CastOp>(ir).filter(|inner| inner.outputs(ir).eq(inputs))?;
        inputs = inner.inputs(ir);
    }
    None
}

/// Takes casts in reverse order, and returns those that remain in source order.
pub(super) fn reconcile(rewriter: &mut Rewriter<'_>, mut casts: Vec<Op>) -> Vec<Op> {
    casts.reverse();
    for &cast in &casts {
        for (index, new) in originals(rewriter, cast).into_iter().flatten().enumerate() {
            let old = cast.result_at(rewriter, index);
            if old != new {
                rewriter.replace_all_uses(old, new);
            }
        }
    }
    let mut pending = casts.clone();
    while let Some(cast) = pending.pop() {
        let ir: &Ir = rewriter;
        if cast.is_live(ir) && cast.is_unused(ir) {
            pending.extend(cast.operands(ir).filter_map(|input| input.defined_by::<CastOp>(ir)).map(Into::<Op>::into));
            rewriter.erase(cast);
        }
    }
    casts.retain(|cast| cast.is_live(rewriter));
    casts
}

/// The error for a cast that may not stay. It shows both sides, since one of them was not converted.
pub(super) fn left_over(ir: &Ir, cast: Op) -> Diagnostic {
    let mut error = cast.error(ir, format_args!("is left over, and nothing materialises it: {}", cast.display(ir)));
    if let Some(input) = cast.operands(ir).next() {
        let owner = input.defining_op(ir).or_else(|| Some(input.argument_of(ir)?.parent_op(ir))).unwrap_or(cast);
        let note = format!("'{}' gives the value as {}", owner.name(ir), input.ty(ir).display(ir));
        error = error.with_note(ir, owner.location(ir), note);
    }
    let Some((output, user)) = cast.results(ir).find_map(|output| Some((output, output.users(ir).next()?))) else {
        return error;
    };
    error.with_note(ir, user.location(ir), format_args!("'{}' uses it as {}", user.name(ir), output.ty(ir).display(ir)))
}
