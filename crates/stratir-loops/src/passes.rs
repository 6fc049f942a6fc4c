//! Each transform as a function and as a pass.

use stratir::Walk;
use stratir::pass::{Pass, PassContext, PassOptions, PassRegistry, PipelineError};
use stratir::prelude::*;

use crate::driver::{is_out_of_reach, transform_nests};
use crate::nest::{Recipe, Settings};
use crate::{distribute, edges, fuse, interchange, jam, parallel, peel, rows, scalars, split, strength, tile};
use crate::{unroll, vectorize, wavefront};

/// The dialects whose ops the transforms create.
const NEEDED_DIALECTS: [&str; 4] = ["arith", "memref", "scf", "vector"];

fn apply(rewriter: &mut Rewriter<'_>, root: Op, recipe: Recipe, settings: &Settings) -> Vec<Diagnostic> {
    let ir: &Ir = rewriter;
    let around = || std::iter::once(root).chain(root.ancestors(ir));
    if NEEDED_DIALECTS.iter().any(|name| ir.dialect(name).is_none()) || around().any(|op| is_out_of_reach(ir, op)) {
        return Vec::new();
    }
    let is_function = |op: &Op| op.interface::<AnyFunction>(ir).is_some() && op.has_trait::<IsolatedFromAbove>(ir);
    let enclosing = around().find(is_function);
    if let Some(function) = enclosing {
        return transform_nests(rewriter, function, root, recipe, settings);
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
    let each = |rewriter: &mut Rewriter<'_>, op| transform_nests(rewriter, op, op, recipe, settings);
    rewriter.edit_in_parallel(&functions, each).into_iter().flatten().collect()
}

/// The type of an option.
trait OptionValue: Sized {
    fn read(options: &mut PassOptions<'_>, key: &'static str) -> Result<Option<Self>, PipelineError>;
}

macro_rules! option_values {
    ($($ty:ty => $read:ident),*) => {$(
        impl OptionValue for $ty {
            fn read(options: &mut PassOptions<'_>, key: &'static str) -> Result<Option<Self>, PipelineError> {
                options.$read(key)
            }
        }
    )*};
}

option_values!(bool => get, u8 => get, i16 => get, u32 => get, Vec<u32> => list);

macro_rules! passes {
    ($($(#[$doc:meta])* $function:ident, $pass:ident = $name:literal, $summary:literal, $recipe:expr, {
        $($(#[$option_doc:meta])* $option:ident: $ty:ty = $key:literal;)*
    })*) => {
        $(
            $(#[$doc])*
            pub fn $function(rewriter: &mut Rewriter<'_>, root: Op) {
                $pass::new().apply(rewriter, root);
            }

            #[doc = concat!("`", $name, "`: see [`", stringify!($function), "`].")]
            #[derive(Clone, Debug, Default)]
            pub struct $pass(Settings);

            impl $pass {
                /// The pass, with no option set.
                pub fn new() -> Self {
                    Self::default()
                }

                /// Sets `remarks`: whether it says what became of each loop, or why nothing did.
                #[must_use]
                pub fn remarks(mut self, remarks: bool) -> Self {
                    self.0.remarks = Some(remarks);
                    self
                }

                $(
                    #[doc = concat!("Sets `", $key, "`:")]
                    $(#[$option_doc])*
                    #[must_use]
                    pub fn $option(mut self, value: $ty) -> Self {
                        self.0.$option = Some(value);
                        self
                    }
                )*

                /// Transforms the loops in `root`, and gives the remarks.
                pub fn apply(&self, rewriter: &mut Rewriter<'_>, root: Op) -> Vec<Diagnostic> {
                    apply(rewriter, root, const { $recipe }, &self.0)
                }
            }

            impl Pass for $pass {
                fn name(&self) -> &'static str {
                    $name
                }

                fn set_options(&mut self, options: &mut PassOptions<'_>) -> Result<(), PipelineError> {
                    self.0.remarks = options.get("remarks")?.or(self.0.remarks);
                    $(self.0.$option = <$ty>::read(options, $key)?.or(self.0.$option.take());)*
                    Ok(())
                }

                fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
                    let root = context.op();
                    for remark in self.apply(context, root) {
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

const ALL: Recipe = Recipe {
    transforms: &[
        distribute::distribute,
        interchange::interchange,
        fuse::fuse,
        crate::threads::find_independent,
        tile::tile,
        edges::peel_edges,
        rows::jam_rows,
        wavefront::jam_wavefronts,
        jam::unroll_and_jam,
        split::split,
        scalars::replace_scalars,
        vectorize::vectorize,
        strength::reduce_strength,
        unroll::unroll,
    ],
    reorders: true,
    expands_copies: true,
    fusion_step: Some(2),
    is_for_machine: true,
};

passes! {
    /// Applies each transform to the loops in `root` where it pays. The IR should be optimised before, and cleaned up
    /// afterwards.
    optimize_loops, OptimizeLoops = "optimize-loops", "Make nests of loops over memrefs fast", ALL, {}

    /// Gives parts of a loop's body loops of their own, where they can then be interchanged, tiled or vectorised.
    distribute_loops, DistributeLoops = "loop-distribute", "Give parts of a loop's body loops of their own",
    Recipe::of(&[distribute::distribute]), {}

    /// Swaps perfectly nested loops where the inner one then walks along memory.
    interchange_loops, InterchangeLoops = "loop-interchange", "Swap loops so that the inner ones walk along memory",
    Recipe::of(&[interchange::interchange]), {}

    /// Merges neighbouring loops that have one range and share a memref.
    fuse_loops, FuseLoops = "affine-loop-fusion", "Merge neighbouring loops over one range",
    Recipe { fusion_step: Some(0), ..Recipe::of(&[fuse::fuse]) }, {
        /// whether loops that share no memref are merged too.
        maximal: bool = "maximal";
    }

    /// Cuts perfectly nested loops into tiles.
    tile_loops, TileLoops = "affine-loop-tile", "Cut perfectly nested loops into tiles", Recipe::of(&[tile::tile]), {
        /// the trips of every loop in a tile.
        tile_size: u32 = "tile-size";
        /// those of each loop, outermost first. A loop with 0, or with none, stays whole.
        tile_sizes: Vec<u32> = "tile-sizes";
        /// the KiB that a tile's elements may take up, if no sizes are given. At first it is 512.
        cache_size: u32 = "cache-size";
    }

    /// Peels up to four trips from each end of an innermost loop, where that decides a comparison, a minimum or a maximum
    /// of its counter in all the others.
    peel_loop_edges, PeelLoopEdges = "loop-peel-edges", "Peel the first and last trips, for which a loop tests",
    Recipe { reorders: false, ..Recipe::of(&[edges::peel_edges]) }, {}

    /// Peels the last trip of each loop if it has less than a whole step, so that the other tiles have a known size.
    peel_loops, PeelLoops = "scf-for-loop-peeling", "Peel a last trip that has less than a whole step",
    Recipe { reorders: false, ..Recipe::of(&[peel::peel]) }, {
        /// whether the first trip is peeled instead.
        peel_front: bool = "peel-front";
    }

    /// Does several trips of a loop in one run of the loops inside it.
    unroll_and_jam, UnrollAndJam = "affine-loop-unroll-jam", "Unroll outer loops and merge the copies of their inner loops",
    Recipe::of(&[rows::jam_rows, jam::unroll_and_jam]), {
        /// how many. At first it is 4.
        unroll_jam_factor: u8 = "unroll-jam-factor";
    }

    /// Runs four rows of a rectangle side by side, each one trip behind the one above it if it needs to be.
    jam_wavefronts, JamWavefronts = "loop-wavefront", "Run the rows of a recurrence side by side",
    Recipe::of(&[wavefront::jam_wavefronts]), {}

    /// Splits a loop around the one trip that writes an element which all trips read.
    split_loops, SplitLoops = "loop-split", "Split loops around the one trip that the others depend on",
    Recipe::of(&[split::split]), {}

    /// Carries in a value an element that all trips access, or that each passes to the next. It also merges the repeated
    /// accesses within a trip.
    replace_scalars, ReplaceScalars = "affine-scalrep", "Keep the elements that loops reuse in values",
    Recipe::of(&[scalars::replace_scalars]), {}

    /// Runs several trips at once in the lanes of vectors, for whichever loop of a nest gains most. A
    /// `memref.copy` of rows with gaps between them counts as a nest.
    vectorize_loops, VectorizeLoops = "affine-super-vectorize", "Vectorise inner or outer loops",
    Recipe { expands_copies: true, ..Recipe::of(&[vectorize::vectorize]) }, {
        /// the lanes of each vector. At first they are chosen for each loop.
        virtual_vector_size: u8 = "virtual-vector-size";
        /// whether a loop that carries a total is vectorised too, where that keeps its result. At first it is.
        vectorize_reductions: bool = "vectorize-reductions";
    }

    /// Carries the products, quotients and remainders of an innermost loop's counter from trip to trip.
    reduce_strength, ReduceStrength = "loop-strength-reduction", "Carry the products and quotients of counters",
    Recipe { reorders: false, ..Recipe::of(&[strength::reduce_strength]) }, {}

    /// Does several trips of each innermost loop in one.
    unroll_loops, UnrollLoops = "affine-loop-unroll", "Unroll innermost loops, or those with few trips",
    Recipe { reorders: false, ..Recipe::of(&[unroll::unroll_as_asked]) }, {
        /// how many, or -1 for all if their number is known. At first it is 4.
        unroll_factor: i16 = "unroll-factor";
        /// that each loop of at most so many trips is unrolled fully instead.
        unroll_full_threshold: u32 = "unroll-full-threshold";
    }

    /// Turns the loops whose trips are shown to be independent into `scf.parallel`.
    parallelize_loops, ParallelizeLoops = "affine-parallelize", "Turn loops with independent trips into scf.parallel",
    Recipe::of(&[parallel::mark_independent, parallel::raise]), {
        /// how many of a nest's loops at most, from the outside in.
        max_nested: u32 = "max-nested";
    }

    /// Turns each parallel loop without reductions into an `scf.parallel` over tiles, and one inside it.
    tile_parallel_loops, TileParallelLoops = "scf-parallel-loop-tiling", "Cut parallel loops into tiles",
    Recipe { reorders: false, ..Recipe::of(&[tile::tile_independent]) }, {
        /// the trips of each dimension in a tile. One with 0, or with none, stays whole.
        tile_sizes: Vec<u32> = "parallel-loop-tile-sizes";
    }

    /// Merges neighbouring parallel loops over one range, where each trip of the second needs only that of the first.
    fuse_parallel_loops, FuseParallelLoops = "scf-parallel-loop-fusion", "Merge neighbouring parallel loops",
    Recipe { fusion_step: Some(0), ..Recipe::of(&[fuse::fuse_independent, parallel::raise]) }, {}
}
