//! The passes that a program on tensors is tested with. Unlike the others, these have an order to keep.

use crate::random::Random;

const ON_TENSORS: [&str; 21] = [
    "linalg-tile{tile-sizes=2,4,2,1}",
    "linalg-tile{tile-sizes=2,2,1,1 fuse-producers}",
    "linalg-tile{tile-sizes=4,0,2 fuse-producers forall}",
    "canonicalize",
    "cse",
    "inline",
    "optimize",
    "loop-invariant-code-motion",
    "remove-dead-values",
    "convert-elementwise-to-linalg",
    "convert-tensor-to-linalg",
    "linalg-decompose",
    "linalg-generalize-named-ops",
    "linalg-fuse-elementwise-ops",
    "linalg-scalarize-small-tensors",
    "linalg-split-short-dimensions",
    "linalg-merge-structured-ops",
    "linalg-fold-transpositions",
    "linalg-reorder-dimensions",
    "linalg-choose-destinations",
    "eliminate-empty-tensors",
];
const BUFFERIZERS: [&str; 2] = [
    "one-shot-bufferize{bufferize-function-boundaries}",
    "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}",
];
const BEFORE_FREEING: [&str; 4] =
    ["canonicalize", "buffer-hoisting", "buffer-loop-hoisting", "promote-buffers-to-stack"];
const ON_BUFFERS: [&str; 9] = [
    "linalg-mark-cold-ops",
    "linalg-collapse-loops",
    "linalg-fuse-multiply-adds",
    "plan-buffers",
    "linalg-tile{tile-sizes=2,2,2 forall}",
    "optimize",
    "convert-linalg-to-loops",
    "convert-linalg-to-affine-loops",
    "convert-linalg-to-parallel-loops",
];
/// How many of the first passes on tensors tile.
const TILINGS: usize = 3;
const WHOLE_PIPELINES: usize = 4;

/// Whether a pass is only for programs that have, or had, tensors.
pub(crate) fn is_for_tensors(pass: &str) -> bool {
    ["linalg", "tensor", "buffer"].iter().any(|word| pass.contains(word))
}

/// Each pass on tensors alone, and some ways down to buffers that are all freed.
pub(crate) fn pipelines(random: &mut Random) -> Vec<Vec<&'static str>> {
    let mut pipelines = ON_TENSORS.map(|pass| vec![pass]).to_vec();
    pipelines.extend([
        vec!["lower-to-loops"],
        vec!["optimize-for-cpu"],
        vec!["optimize-for-cpu{vector-bits=256}"],
        vec![random.pick(&ON_TENSORS[..TILINGS]), "optimize-for-cpu"],
        vec!["linalg-fuse-elementwise-ops", "optimize-for-cpu"],
    ]);
    for round in 0..WHOLE_PIPELINES {
        let mut passes: Vec<_> = (0..round).map(|_| random.pick(&ON_TENSORS)).collect();
        passes.extend(["convert-elementwise-to-linalg", "linalg-decompose", random.pick(&BUFFERIZERS)]);
        passes.extend((0..random.below(round + 1)).map(|_| random.pick(&BEFORE_FREEING)));
        passes.extend(["buffer-deallocation-pipeline", "convert-bufferization-to-memref"]);
        passes.extend((0..round.min(2)).map(|_| random.pick(&ON_BUFFERS)));
        pipelines.push(passes);
    }
    pipelines
}
