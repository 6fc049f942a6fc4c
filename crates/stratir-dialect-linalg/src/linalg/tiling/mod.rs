//! Computing a structured op tile by tile, and its producers inside those tiles.
//!
//! The parallel loops are cut first. The reductions of the op in each tile are cut next, so that a producer of a
//! destination runs once for each tile, before all its terms.

mod loops;
mod plan;
mod tiles;

use stratir::pass::{Pass, PassContext, PassOptions, PipelineError};
use stratir::prelude::*;
use stratir_dialect_tensor::interfaces::AnyStructured;

use self::plan::{Plan, independent_loops, ordered_loops};
use super::{static_loop_sizes, verify_structured};

/// `linalg-tile`: computes each [`Structured`](stratir_dialect_tensor::interfaces::Structured) op, of any dialect, on
/// slices of its tensors or memrefs, in loops over tiles. The last tile of a loop may be smaller.
///
/// A loop stays whole if an index does other than add positive multiples of its counter, or if cutting it would change
/// the order of a reduction that is no sum or product. So does an op whose payload has effects.
#[derive(Clone, Debug, Default)]
pub struct Tile {
    sizes: Vec<u32>,
    fuses_producers: bool,
    uses_forall: bool,
}

impl Tile {
    /// The pass, with `tile-sizes`: the iterations of each loop in a tile, outermost first. A loop with 0, or with none,
    /// stays whole.
    pub fn new(sizes: impl IntoIterator<Item = u32>) -> Self {
        Self { sizes: sizes.into_iter().collect(), ..Self::default() }
    }

    /// Sets `fuse-producers`: whether each tile also computes its parts of the tensors that only this op needs, and of
    /// fills. A part that several tiles need is computed by each.
    #[must_use]
    pub fn fuse_producers(self, fuses_producers: bool) -> Self {
        Self { fuses_producers, ..self }
    }

    /// Sets `forall`: whether the tiles of the parallel loops are the trips of one `scf.forall`, and not of `scf.for`s.
    #[must_use]
    pub fn forall(self, uses_forall: bool) -> Self {
        Self { uses_forall, ..self }
    }

    /// Tiles each structured op inside `root`, from the last to the first.
    pub fn apply(&self, rewriter: &mut Rewriter<'_>, root: Op) {
        let ops = root.post_order(rewriter).into_iter().filter(|&op| op != root);
        let ops: Vec<_> = ops.filter(|op| op.interface::<AnyStructured>(rewriter).is_some()).collect();
        for op in ops.into_iter().rev() {
            // A producer is gone once it is fused.
            if op.is_live(rewriter) {
                self.apply_to(rewriter, op);
            }
        }
    }

    /// Tiles one op. Gives the op that computes a tile, or `None` if nothing has changed.
    pub fn apply_to(&self, rewriter: &mut Rewriter<'_>, op: impl Into<Op>) -> Option<Op> {
        let op = as_tileable(rewriter, op.into())?;
        let lengths = static_loop_sizes(rewriter, op);
        let size = |at: usize| {
            let size = i64::from(self.sizes.get(at).copied().unwrap_or(0));
            if (0..=size).contains(&lengths[at]) { 0 } else { size }
        };
        let sizes: Vec<_> = (0..lengths.len()).map(size).collect();
        let (outer, inner) = (independent_loops(rewriter, op, &sizes), ordered_loops(rewriter, op, &sizes));
        let mut tile = None;
        for (sizes, is_parallel) in [(outer, true), (inner, false)] {
            if sizes.iter().any(|&size| size > 0) {
                let plan = Plan::new(rewriter, tile.unwrap_or(op), &sizes, self.fuses_producers, is_parallel);
                tile = Some(loops::cut(rewriter, &plan, &sizes, is_parallel && self.uses_forall));
            }
        }
        tile.map(|tile| *tile)
    }
}

fn as_tileable(ir: &Ir, op: Op) -> Option<AnyStructured> {
    let nest = op.interface::<AnyStructured>(ir).filter(|_| ir.dialect("linalg").is_some())?;
    // In a graph region, an op may be its own producer.
    let is_ordered = op.parent_region(ir).is_some_and(|region| region.has_ssa_dominance(ir));
    let is_sliceable = |ty: Type| match ty.cast::<stratir::builtin::MemRefType>(ir) {
        Some(memref) => stratir_dialect_std::memref::Strides::of(ir, memref).is_some(),
        None => true,
    };
    let fits = is_ordered
        && verify_structured(ir, op).is_ok()
        && op.operands(ir).types().all(is_sliceable)
        && !static_loop_sizes(ir, nest).contains(&0)
        && nest.payload(ir).ops(ir).rev().skip(1).all(|inner| inner.is_effect_free(ir));
    fits.then_some(nest)
}

impl Pass for Tile {
    fn name(&self) -> &'static str {
        "linalg-tile"
    }

    fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
        if let Some(sizes) = options.list("tile-sizes")? {
            self.sizes = sizes;
        }
        self.fuses_producers = options.get("fuse-producers")?.unwrap_or(self.fuses_producers);
        self.uses_forall = options.get("forall")?.unwrap_or(self.uses_forall);
        Ok(())
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let root = context.op();
        if root.has_trait::<HoldsSymbols>(context) {
            return context.for_each_function(|function| self.run(function));
        }
        self.apply(context, root);
        Ok(())
    }
}
