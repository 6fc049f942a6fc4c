//! `strip-debuginfo`

use crate::ir::Descendants;
use crate::ir::unit::NONE;
use crate::pass::{Pass, PassContext};
use crate::{Location, Op, Result, Rewriter};

/// `strip-debuginfo`: makes the location of every op and argument unknown, and lets each dialect
/// [remove](crate::Dialect::strip_debug_info) what else it has for debuggers.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct StripDebugInfo;

impl StripDebugInfo {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for StripDebugInfo {
    fn name(&self) -> &'static str {
        "strip-debuginfo"
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        context.for_each_unit(&|context| {
            let root = context.op();
            // A function is stripped with its body, in its own turn.
            let inside = Descendants::in_unit(context, root).filter(|&op| context.op_record(op).1.body == NONE);
            for op in inside.chain([root]).collect::<Vec<_>>() {
                if op.is_live(context) {
                    strip(context, op);
                }
            }
            Ok(())
        })
    }
}

fn strip(rewriter: &mut Rewriter<'_>, op: Op) {
    if op.location(rewriter) != Location::UNKNOWN {
        rewriter.set_op_location(op, Location::UNKNOWN);
    }
    let blocks: Vec<_> = op.regions(rewriter).flat_map(|region| region.blocks(rewriter)).collect();
    for block in blocks {
        for index in 0..block.arguments(rewriter).len() {
            if block.argument(rewriter, index).location(rewriter) != Location::UNKNOWN {
                rewriter.set_argument_location(block, index, Location::UNKNOWN);
            }
        }
    }
    if let Some(dialect) = op.dialect(rewriter) {
        (dialect.info(rewriter).strip_debug_info)(rewriter, op);
    }
}
