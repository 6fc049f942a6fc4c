//! The passes that a program of loop nests is tested with.

use crate::random::Random;

/// The sizes are small, so that a loop has several tiles, and its last is mostly partial.
const TRANSFORMS: [&str; 26] = [
    "loop-distribute",
    "loop-interchange",
    "affine-loop-fusion",
    "affine-loop-fusion{maximal}",
    "affine-loop-tile{tile-size=3}",
    "affine-loop-tile{tile-sizes=0,2,4}",
    "affine-loop-tile{tile-sizes=4,0,1}",
    "affine-loop-tile{cache-size=1}",
    "loop-peel-edges",
    "scf-for-loop-peeling",
    "scf-for-loop-peeling{peel-front}",
    "affine-loop-unroll-jam",
    "affine-loop-unroll-jam{unroll-jam-factor=3}",
    "loop-wavefront",
    "loop-split",
    "affine-scalrep",
    "affine-super-vectorize",
    "affine-super-vectorize{virtual-vector-size=3}",
    "loop-strength-reduction",
    "affine-loop-unroll{unroll-factor=3}",
    "affine-loop-unroll{unroll-factor=-1}",
    "affine-loop-unroll{unroll-full-threshold=5}",
    "affine-parallelize",
    "scf-parallel-loop-tiling{parallel-loop-tile-sizes=2,3}",
    "scf-parallel-loop-fusion",
    "optimize-loops",
];
const SEQUENCES: usize = 3;

/// Each transform alone, and some sequences. Once the kernel is inlined, more is known of its memrefs and its sizes.
pub(crate) fn pipelines(random: &mut Random) -> Vec<Vec<&'static str>> {
    let mut pipelines = TRANSFORMS.map(|pass| vec![pass]).to_vec();
    pipelines.push(vec!["optimize", "optimize-loops", "optimize"]);
    pipelines.push(vec!["optimize-for-cpu{vector-bits=256}"]);
    // The interpreter checks each loop that is left marked as independent.
    for pass in ["optimize-loops", random.pick(&TRANSFORMS), random.pick(&TRANSFORMS)] {
        pipelines.push(vec!["affine-parallelize", pass]);
    }
    for round in 0..SEQUENCES {
        let mut passes = if round % 2 == 0 { vec!["optimize"] } else { Vec::new() };
        passes.extend((0..2 + round).map(|_| random.pick(&TRANSFORMS)));
        pipelines.push(passes);
    }
    pipelines
}
