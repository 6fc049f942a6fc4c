//! The older and rarer ops of `stablehlo`. Most are rewritten as basic ones.

use stratir::builtin::{FloatAttr, StringAttr};
use stratir::prelude::*;

use crate::syntax::forms;
use crate::verify::{algebra, regions};
use crate::{Precision, RngDistribution, expand};

define! {
    register_custom [traits(Pure, ContextFree), implements(Verify), format = custom]
    /// Repeats a tensor along new first dimensions.
    BroadcastOp "stablehlo.broadcast", expand::check, forms::PREFIXED => {
        /// The tensor.
        input: Operand,
        /// Their sizes.
        broadcast_sizes: Property<Vec<i64>>,
        /// The result.
        result: OpResult,
    }
    /// The product of vectors or matrices.
    DotOp "stablehlo.dot", expand::check, forms::DOT => {
        /// The first argument.
        lhs: Operand,
        /// The second argument.
        rhs: Operand,
        /// The precision that is asked for each factor.
        precision_config: Option<Property<ArrayOf<Precision>>>,
        /// The result.
        result: OpResult,
    }
    /// Sums of products, with a letter for each dimension.
    EinsumOp "stablehlo.einsum", expand::check, forms::EINSUM => {
        /// The first argument.
        lhs: Operand,
        /// The second argument.
        rhs: Operand,
        /// The letters, as in `ab,bc->ac`.
        einsum_config: Property<StringAttr>,
        /// The result.
        result: OpResult,
    }
    /// Sums and a transposition, with a letter for each dimension.
    UnaryEinsumOp "stablehlo.unary_einsum", expand::check, forms::EINSUM => {
        /// The tensor.
        input: Operand,
        /// The letters, as in `abc->ca`.
        einsum_config: Property<StringAttr>,
        /// The result.
        result: OpResult,
    }
    /// The size of a dimension.
    GetDimensionSizeOp "stablehlo.get_dimension_size", expand::check, forms::CONCATENATE => {
        /// The tensor.
        input: Operand,
        /// That dimension.
        dimension: Property<i64>,
        /// The result.
        result: OpResult,
    }
    /// The number of this replica, which is 0.
    ReplicaIdOp "stablehlo.replica_id", algebra::device_number, forms::SAME_OR_NONE => {
        /// The result.
        result: OpResult,
    }
    /// The number of this partition, which is 0.
    PartitionIdOp "stablehlo.partition_id", algebra::device_number, forms::SAME_OR_NONE => {
        /// The result.
        result: OpResult,
    }
}

define! {
    register_generic [traits(Pure, ContextFree), implements(Verify)]
    /// Takes the slices at some indices of one dimension.
    TorchIndexSelectOp "stablehlo.torch_index_select", expand::check => {
        /// The tensor.
        input: Operand,
        /// The indices.
        index: Operand,
        /// That dimension.
        dim: Property<i64>,
        /// How many first dimensions the two share.
        batch_dims: Property<i64>,
        /// The result.
        result: OpResult,
    }
    /// Normalises each feature by a given mean and variance.
    BatchNormInferenceOp "stablehlo.batch_norm_inference", expand::check => {
        /// The tensor.
        input: Operand,
        /// The scale of each feature.
        scale: Operand,
        /// The offset of each feature.
        offset: Operand,
        /// The mean of each feature.
        mean: Operand,
        /// The variance of each feature.
        variance: Operand,
        /// What is added to the variance.
        epsilon: Property<FloatAttr>,
        /// The dimension of the features.
        feature_index: Property<i64>,
        /// The result.
        result: OpResult,
    }
    /// Normalises each feature by its own mean and variance.
    BatchNormTrainingOp "stablehlo.batch_norm_training", expand::check => {
        /// The tensor.
        input: Operand,
        /// The scale of each feature.
        scale: Operand,
        /// The offset of each feature.
        offset: Operand,
        /// What is added to the variance.
        epsilon: Property<FloatAttr>,
        /// The dimension of the features.
        feature_index: Property<i64>,
        /// The result.
        output: OpResult,
        /// The means.
        batch_mean: OpResult,
        /// The variances.
        batch_var: OpResult,
    }
    /// The gradients of `batch_norm_training`.
    BatchNormGradOp "stablehlo.batch_norm_grad", expand::check => {
        /// The tensor.
        input: Operand,
        /// The scale of each feature.
        scale: Operand,
        /// The mean of each feature.
        mean: Operand,
        /// The variance of each feature.
        variance: Operand,
        /// The gradient for the result.
        grad_output: Operand,
        /// What is added to the variance.
        epsilon: Property<FloatAttr>,
        /// The dimension of the features.
        feature_index: Property<i64>,
        /// That for the tensor.
        grad_operand: OpResult,
        /// That for the scales.
        grad_scale: OpResult,
        /// That for the offsets.
        grad_offset: OpResult,
    }
}

define! {
    register_map [traits(SingleBlock, RecursiveMemoryEffects), implements(Verify)]
    /// Computes each element from those of some tensors.
    MapOp "stablehlo.map", regions::map => {
        /// The tensors, of one shape.
        inputs: Vec<Operand>,
        /// All their dimensions, in order.
        dimensions: Property<Vec<i64>>,
        /// The result.
        result: OpResult,
        /// Takes an element of each.
        computation: Region,
    }
}

define! {
    register_rng [implements(Verify), format = custom]
    /// Random numbers, which differ each time.
    RngOp "stablehlo.rng", algebra::random_numbers, forms::RANDOM => {
        /// The least number, or the mean.
        a: Operand,
        /// The bound that all are below, or the standard deviation.
        b: Operand,
        /// The shape of the result.
        shape: Operand,
        /// Their distribution.
        rng_distribution: Property<RngDistribution>,
        /// The result.
        result: OpResult,
    }
}

pub(crate) fn register(registry: &mut Registry<'_>) {
    register_custom(registry);
    register_generic(registry);
    register_map(registry);
    register_rng(registry);
}
