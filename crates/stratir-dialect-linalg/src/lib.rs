//! MLIR 22's `linalg` dialect. Users reach it through `stratir-dialects`.

pub mod linalg;

use stratir::pass::PassRegistry;

use self::linalg::{Decompose, ElementwiseToLinalg, GeneralizeNamedOps, TensorToLinalg};
use self::linalg::{LinalgToAffineLoops, LinalgToLoops, LinalgToParallelLoops};

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    registry
        .register(ElementwiseToLinalg::new(), "Turn elementwise ops on tensors into linalg.generic")
        .register(TensorToLinalg::new(), "Turn tensor.pad into linalg ops and slices")
        .register(Decompose::new(), "Rewrite softmax, pack, unpack and the Winograd transforms as structured ops")
        .register(GeneralizeNamedOps::new(), "Turn each structured op into a linalg.generic")
        .register(linalg::FuseElementwiseOps::new(), "Compute the elements of a tensor where they are used")
        .register(linalg::ScalarizeSmallTensors::new(), "Rewrite ops on tensors of a few elements as ops on those")
        .register(linalg::SplitShortDimensions::new(), "Keep each column of a tensor with short rows as a tensor")
        .register(linalg::MergeStructuredOps::new(), "Merge ops that have the same loops into one with several results")
        .register(linalg::FoldTranspositions::new(), "Transpose constants now, and products as they are written")
        .register(linalg::ReorderDimensions::new(), "Order the dimensions of tensors so that loops vectorise well")
        .register(linalg::MarkColdOps::new(), "Mark the ops that take too little of the time to be worth fast loops")
        .register(linalg::CollapseLoops::new(), "Join the loops of an op that go through memory as one")
        .register(linalg::ChooseDestinations::new(), "Choose the tensors that ops update, for fewer buffers and copies")
        .register(linalg::FuseMultiplyAdds::new(), "Fuse the multiplication that feeds a reduction's sum into it")
        .register(linalg::RelaxPayloads::new(), "Let reductions be reordered, and turn math functions into polynomials")
        .register(linalg::Tile::default(), "Compute structured ops, and their producers, tile by tile")
        .register(LinalgToLoops::new(), "Turn structured ops on memrefs into nests of scf.for")
        .register(LinalgToAffineLoops::new(), "Turn structured ops on memrefs into nests of affine.for")
        .register(LinalgToParallelLoops::new(), "Turn structured ops on memrefs into scf.parallel and scf.for");
}
