//! Removing what the dialect's ops hold for debuggers.

use stratir::prelude::*;

use super::inlining::is_debug_marker;
use super::{GlobalOp, LoopAnnotationAttr};

pub(super) fn strip(rewriter: &mut Rewriter<'_>, op: Op) {
    if is_debug_marker(rewriter, op) {
        rewriter.erase(op);
    } else if op.is::<GlobalOp>(rewriter) {
        rewriter.remove_attribute(op, "dbg_exprs");
    } else if let Some(hints) = op.attribute_as::<LoopAnnotationAttr>(rewriter, "loop_annotation") {
        let stripped = without_places(rewriter, hints);
        if stripped != hints {
            rewriter.set_attribute(op, "loop_annotation", stripped);
        }
    }
}

fn without_places(context: &Context, hints: LoopAnnotationAttr) -> LoopAnnotationAttr {
    LoopAnnotationAttr::new(
        context,
        hints.disable_nonforced(context),
        hints.vectorize(context),
        hints.interleave(context),
        hints.unroll(context),
        hints.unroll_and_jam(context),
        hints.licm(context),
        hints.distribute(context),
        hints.pipeline(context),
        hints.peeled(context),
        hints.unswitch(context),
        hints.must_progress(context),
        hints.is_vectorized(context),
        None,
        None,
        hints.parallel_accesses(context).iter().copied(),
    )
}
