//! Each transform as a function and as a pass.

use stratir::Walk;
use stratir::pass::{Pass, PassContext, PassOptions, PassRegistry, PipelineError};
use stratir::prelude::*;

use crate::nest::{Work, is_out_of_reach, transform_nests};
use crate::{interchange, jam, scalars, split, unroll, vectorize};

/// The dialects whose ops the transforms create.
const NEEDED_DIALECTS: [&str; 4] = ["arith", "memref", "scf", "vector"];

fn apply(rewriter: &mut Rewriter<'_>, root: Op, work: Work<'_>) -> Vec<Diagnostic> {
    let ir: &Ir = rewriter;
    let around = || std::iter::once(root).chain(root.ancestors(ir));
    if NEEDED_DIALECTS.iter().any(|name| ir.dialect(name).is_none()) || around().any(|op| is_out_of_reach(ir, op)) {
        return Vec::new();
    }
    let is_function = |op: &Op| op.interface::<AnyFunction>(ir).is_some() && op.has_trait::<IsolatedFromAbove>(ir);
    let enclosing = around().find(is_function);
    if let Some(function) = enclosing {
        return transform_nests(rewriter, function, root, work);
    }
    let mut functions = Vec::new();
    root.visit(ir, |op| {
        if is_out_of_reach(ir, op) {
            return Walk::Skip;
        }
        if !is_function(&op) {
            return Walk::Advance;
        }
        functions.push(op);
        Walk::Skip
    });
    let each = |rewriter: &mut Rewriter<'_>, op| transform_nests(rewriter, op, op, work);
    rewriter.edit_in_parallel(&functions, each).into_iter().flatten().collect()
}

macro_rules! passes {
    ($($(#[$doc:meta])* $function:ident, $pass:ident = $name:literal, $summary:literal,
       $transforms:expr, expands_copies = $copies:literal;)*) => {
        $(
            $(#[$doc])*
            pub fn $function(rewriter: &mut Rewriter<'_>, root: Op) {
                apply(rewriter, root, Work { transforms: &$transforms, expands_copies: $copies, wants_remarks: false });
            }

            #[doc = concat!("`", $name, "`: see [`", stringify!($function), "`]. Option: `remarks`.")]
            #[derive(Clone, Copy, Debug, Default)]
            pub struct $pass {
                remarks: bool,
            }

            impl $pass {
                /// The pass, without remarks.
                pub fn new() -> Self {
                    Self::default()
                }

                /// Sets whether it emits remarks that say what became of each loop, or why nothing did.
                #[must_use]
                pub fn remarks(self, remarks: bool) -> Self {
                    Self { remarks }
                }
            }

            impl Pass for $pass {
                fn name(&self) -> &'static str {
                    $name
                }

                fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
                    self.remarks = options.get("remarks")?.unwrap_or(self.remarks);
                    Ok(())
                }

                fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
                    let root = context.op();
                    let work = Work { transforms: &$transforms, expands_copies: $copies, wants_remarks: self.remarks };
                    for remark in apply(context, root, work) {
                        context.emit(remark);
                    }
                    Ok(())
                }
            }
        )*

        /// Registers the passes on loops.
        pub fn register_passes(registry: &mut PassRegistry) {
            $(registry.register($pass::new(), $summary);)*
        }
    };
}

passes! {
    /// Applies all the transforms to the loops in `root`. The IR should be optimised before, and cleaned up afterwards.
    optimize_loops, OptimizeLoops = "optimize-loops", "Make nests of scf.for over memrefs fast", [
        interchange::interchange,
        jam::unroll_and_jam,
        split::split,
        scalars::replace_scalars,
        vectorize::vectorize,
        unroll::unroll,
    ], expands_copies = true;
    /// Swaps perfectly nested loops where the inner one then walks along memory.
    interchange_loops, InterchangeLoops = "loop-interchange", "Swap loops so that the inner ones walk along memory",
        [interchange::interchange], expands_copies = false;
    /// Does four trips of a loop in one run of the loop inside it, where they update one row or are reductions over a
    /// triangle.
    unroll_and_jam, UnrollAndJam = "loop-unroll-jam", "Unroll outer loops and merge the copies of their inner loops",
        [jam::unroll_and_jam], expands_copies = false;
    /// Splits a loop around the one trip that writes an element which all trips read.
    split_loops, SplitLoops = "loop-split", "Split loops around the one trip that the others depend on",
        [split::split], expands_copies = false;
    /// Carries in a value an element that all trips access, or that each passes to the next. It also merges the repeated
    /// accesses within a trip.
    replace_scalars, ReplaceScalars = "loop-scalar-replacement", "Keep the elements that loops reuse in values",
        [scalars::replace_scalars], expands_copies = false;
    /// Runs several trips at once in the lanes of vectors, for whichever loop of a nest gains most. A
    /// `memref.copy` of rows with gaps between them counts as a nest.
    vectorize_loops, VectorizeLoops = "loop-vectorize", "Vectorise inner or outer loops",
        [vectorize::vectorize], expands_copies = true;
    /// Replaces small loops with a few trips by those trips.
    unroll_loops, UnrollLoops = "loop-unroll-full", "Unroll small loops with a few trips",
        [unroll::unroll], expands_copies = false;
}
