//! The ops that take shapes as operands. They are checked as they are lowered, which needs static types.

use stratir::builtin::DenseArrayAttr;
use stratir::prelude::*;

use crate::syntax::forms;
use crate::{ConvAttr, GatherAttr, Precision};

define! {
    register_custom [traits(Pure, ContextFree), implements(Verify), format = custom]
    /// An `iota` of a given shape.
    DynamicIotaOp "stablehlo.dynamic_iota", |_| Ok(()), forms::DYNAMIC_IOTA => {
        /// The shape of the result.
        output_shape: Operand,
        /// The dimension that is counted.
        iota_dimension: Property<i64>,
        /// The result.
        result: OpResult,
    }
    /// A `reshape` to a given shape.
    DynamicReshapeOp "stablehlo.dynamic_reshape", |_| Ok(()), forms::FUNCTIONAL => {
        /// The tensor.
        input: Operand,
        /// The shape of the result.
        output_shape: Operand,
        /// The result.
        result: OpResult,
    }
    /// A `broadcast_in_dim` to a given shape.
    DynamicBroadcastInDimOp "stablehlo.dynamic_broadcast_in_dim", |_| Ok(()), forms::BROADCAST => {
        /// The tensor.
        input: Operand,
        /// The shape of the result.
        output_dimensions: Operand,
        /// The result's dimension for each of the tensor's.
        broadcast_dimensions: Property<Vec<i64>>,
        /// A promise, which is not used.
        known_expanding_dimensions: Option<Property<Vec<i64>>>,
        /// Another such promise.
        known_nonexpanding_dimensions: Option<Property<Vec<i64>>>,
        /// The result.
        result: OpResult,
    }
    /// A `slice` between given bounds. Its strides must be constant.
    RealDynamicSliceOp "stablehlo.real_dynamic_slice", |_| Ok(()), forms::FUNCTIONAL => {
        /// The tensor.
        input: Operand,
        /// The first index in each dimension.
        start_indices: Operand,
        /// The index before which each ends.
        limit_indices: Operand,
        /// The steps.
        strides: Operand,
        /// The result.
        result: OpResult,
    }
    /// A `pad` by given amounts, which must be constant.
    DynamicPadOp "stablehlo.dynamic_pad", |_| Ok(()), forms::FUNCTIONAL => {
        /// The tensor.
        input: Operand,
        /// The value.
        padding_value: Operand,
        /// How many go before each dimension.
        edge_padding_low: Operand,
        /// How many go after it.
        edge_padding_high: Operand,
        /// How many go between two elements.
        interior_padding: Operand,
        /// The result.
        result: OpResult,
    }
}

define! {
    register_generic [traits(Pure, ContextFree), implements(Verify)]
    /// A `gather` of slices of given sizes.
    DynamicGatherOp "stablehlo.dynamic_gather", |_| Ok(()) => {
        /// The tensor.
        input: Operand,
        /// Where the slices start.
        start_indices: Operand,
        /// The sizes of a slice.
        slice_sizes: Operand,
        /// How the dimensions correspond.
        dimension_numbers: Property<GatherAttr>,
        /// A promise, which is not used.
        indices_are_sorted: Option<Property<bool>>,
        /// The result.
        result: OpResult,
    }
    /// A `convolution` with a given padding, which must be constant.
    DynamicConvOp "stablehlo.dynamic_conv", |_| Ok(()) => {
        /// The input.
        lhs: Operand,
        /// The kernel.
        rhs: Operand,
        /// A row for each dimension, with the padding before and after it.
        padding: Operand,
        /// The steps between windows.
        window_strides: Option<Property<Vec<i64>>>,
        /// The steps at which the input is spread out.
        lhs_dilation: Option<Property<Vec<i64>>>,
        /// The steps at which the kernel is.
        rhs_dilation: Option<Property<Vec<i64>>>,
        /// Whether a window is reversed in each dimension.
        window_reversal: Option<Property<DenseArrayAttr>>,
        /// The roles of the dimensions.
        dimension_numbers: Property<ConvAttr>,
        /// Into how many groups the features are split.
        feature_group_count: Property<i64>,
        /// Into how many groups the batch is split.
        batch_group_count: Property<i64>,
        /// The precision that is asked for each factor.
        precision_config: Option<Property<ArrayOf<Precision>>>,
        /// The result.
        result: OpResult,
    }
}

pub(crate) fn register(registry: &mut Registry<'_>) {
    register_custom(registry);
    register_generic(registry);
}
