//! The ops of `stablehlo` that make, move and multiply whole tensors.

use stratir::builtin::{DenseArrayAttr, DenseElementsAttr, ElementsAttr};
use stratir::prelude::*;

use crate::syntax::{convolution::CONVOLUTION, forms};
use crate::verify::{algebra, elementwise, indexing, movement};
use crate::{ConvAttr, DotAlgorithmAttr, DotAttr, FftType, GatherAttr, Precision, RngAlgorithm, Transposition};

define! {
    register_constant [traits(Pure, ConstantLike), implements(Verify, Fold, ValueNames), format = "attr-dict $value"]
    /// A constant tensor.
    ConstantOp "stablehlo.constant", |_| Ok(()) => {
        /// Its elements.
        value: Property<ElementsAttr>,
        /// The result.
        #[same_type(value)]
        result: OpResult,
    }
}

impl ValueNames for ConstantOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        let is_integer = self.value(ir).element_type(ir).int_width(ir).is_some();
        hints.name(self.result(ir), if is_integer { "c" } else { "cst" });
    }
}

define! {
    register_folded [traits(Pure, ContextFree), implements(Verify, Fold), format = custom]
    /// Converts each element. A float becomes the nearest integer towards zero that the type has, and NaN becomes 0.
    ConvertOp "stablehlo.convert", elementwise::convert, forms::SAME => {
        /// The tensor.
        input: Operand,
        /// The result.
        result: OpResult,
    }
    /// Repeats a tensor along new dimensions, and along those of size 1.
    BroadcastInDimOp "stablehlo.broadcast_in_dim", movement::broadcast, forms::BROADCAST => {
        /// The tensor.
        input: Operand,
        /// The result's dimension for each of the tensor's.
        broadcast_dimensions: Property<Vec<i64>>,
        /// The result.
        result: OpResult,
    }
    /// The same elements in another shape.
    ReshapeOp "stablehlo.reshape", movement::reshape, forms::FUNCTIONAL => {
        /// The tensor.
        input: Operand,
        /// The result.
        result: OpResult,
    }
    /// Reorders the dimensions.
    TransposeOp "stablehlo.transpose", movement::transpose, forms::TRANSPOSE => {
        /// The tensor.
        input: Operand,
        /// The tensor's dimension for each of the result's.
        permutation: Property<Vec<i64>>,
        /// The result.
        result: OpResult,
    }
    /// Evenly spaced elements between static bounds.
    SliceOp "stablehlo.slice", movement::slice, forms::SLICE => {
        /// The tensor.
        input: Operand,
        /// The first index in each dimension.
        start_indices: Property<Vec<i64>>,
        /// The index before which each ends.
        limit_indices: Property<Vec<i64>>,
        /// The steps.
        strides: Property<Vec<i64>>,
        /// The result.
        result: OpResult,
    }
    /// Reverses the order of the elements along some dimensions.
    ReverseOp "stablehlo.reverse", movement::reverse, forms::REVERSE => {
        /// The tensor.
        input: Operand,
        /// Those dimensions.
        dimensions: Property<Vec<i64>>,
        /// The result.
        result: OpResult,
    }
}

define! {
    register_custom [traits(Pure, ContextFree), implements(Verify), format = custom]
    /// A tensor whose elements are their own indices in one dimension.
    IotaOp "stablehlo.iota", movement::iota, forms::IOTA => {
        /// That dimension.
        iota_dimension: Property<i64>,
        /// The result.
        result: OpResult,
    }
    /// Joins tensors end to end.
    ConcatenateOp "stablehlo.concatenate", movement::concatenate, forms::CONCATENATE => {
        /// The tensors.
        inputs: Vec<Operand>,
        /// The dimension that grows.
        dimension: Property<i64>,
        /// The result.
        result: OpResult,
    }
    /// Puts a value around and between the elements. A negative amount removes elements.
    PadOp "stablehlo.pad", movement::pad, forms::PAD => {
        /// The tensor.
        input: Operand,
        /// The value.
        padding_value: Operand,
        /// How many go before each dimension.
        edge_padding_low: Property<Vec<i64>>,
        /// How many go after it.
        edge_padding_high: Property<Vec<i64>>,
        /// How many go between two elements.
        interior_padding: Property<Vec<i64>>,
        /// The result.
        result: OpResult,
    }
    /// A slice that starts at computed indices.
    DynamicSliceOp "stablehlo.dynamic_slice", movement::dynamic_slice, forms::DYNAMIC_SLICE => {
        /// The tensor.
        input: Operand,
        /// Where it starts in each dimension. It is moved so that it lies inside.
        start_indices: Vec<Operand>,
        /// Its sizes.
        slice_sizes: Property<Vec<i64>>,
        /// The result.
        result: OpResult,
    }
    /// Replaces a slice that starts at computed indices.
    DynamicUpdateSliceOp "stablehlo.dynamic_update_slice", movement::dynamic_update_slice, forms::FUNCTIONAL => {
        /// The tensor.
        input: Operand,
        /// The new slice.
        update: Operand,
        /// Where it starts in each dimension. It is moved so that it lies inside.
        start_indices: Vec<Operand>,
        /// The result.
        result: OpResult,
    }
    /// Gives its operands back.
    OptimizationBarrierOp "stablehlo.optimization_barrier", movement::identity, forms::BARRIER => {
        /// The tensors.
        inputs: Vec<Operand>,
        /// The same tensors.
        outputs: Vec<OpResult>,
    }
    /// Sums of products. The result has the batch dimensions, then the first factor's free ones, then the second's.
    DotGeneralOp "stablehlo.dot_general", algebra::dot_general, forms::DOT_GENERAL => {
        /// The first argument.
        lhs: Operand,
        /// The second argument.
        rhs: Operand,
        /// The batch and contracted dimensions.
        dot_dimension_numbers: Property<DotAttr>,
        /// In which types it may be computed. It gets those of its operands and result.
        algorithm: Option<Property<DotAlgorithmAttr>>,
        /// The precision that is asked for each factor.
        precision_config: Option<Property<ArrayOf<Precision>>>,
        /// The result.
        result: OpResult,
    }
    /// The product of a kernel with each window of an input.
    ConvolutionOp "stablehlo.convolution", algebra::convolution, CONVOLUTION => {
        /// The input.
        lhs: Operand,
        /// The kernel.
        rhs: Operand,
        /// The steps between windows.
        window_strides: Option<Property<Vec<i64>>>,
        /// A row for each dimension, with the padding before and after it.
        padding: Option<Property<DenseElementsAttr>>,
        /// The steps at which the input's elements are spread out.
        lhs_dilation: Option<Property<Vec<i64>>>,
        /// The steps at which the kernel's are.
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
    /// The discrete Fourier transform over the last dimensions.
    FftOp "stablehlo.fft", algebra::fft, forms::FFT => {
        /// The tensor.
        input: Operand,
        /// Which transform.
        fft_type: Property<FftType>,
        /// The lengths of the signal in those dimensions.
        fft_length: Property<Vec<i64>>,
        /// The result.
        result: OpResult,
    }
    /// Random bits that follow from a state.
    RngBitGeneratorOp "stablehlo.rng_bit_generator", algebra::random_bits, forms::RNG => {
        /// The key, and then the counter.
        initial_state: Operand,
        /// The generator.
        rng_algorithm: Property<RngAlgorithm>,
        /// The state to go on from.
        output_state: OpResult,
        /// The bits.
        output: OpResult,
    }
    /// The triangular factor of each positive definite matrix.
    CholeskyOp "stablehlo.cholesky", algebra::cholesky, forms::CHOLESKY => {
        /// The matrices.
        a: Operand,
        /// Whether the lower triangle is read and made, or the upper.
        lower: Option<Property<bool>>,
        /// The result.
        result: OpResult,
    }
}

define! {
    register_generic [traits(Pure, ContextFree), implements(Verify)]
    /// Collects slices that start at computed indices. Each is moved so that it lies inside.
    GatherOp "stablehlo.gather", indexing::gather => {
        /// The tensor.
        input: Operand,
        /// Where the slices start.
        start_indices: Operand,
        /// How the dimensions correspond.
        dimension_numbers: Property<GatherAttr>,
        /// The sizes of a slice.
        slice_sizes: Property<Vec<i64>>,
        /// A promise, which is not used.
        indices_are_sorted: Option<Property<bool>>,
        /// The result.
        result: OpResult,
    }
    /// Solves `a x = b`, or `x a = b`, for each triangular matrix.
    TriangularSolveOp "stablehlo.triangular_solve", algebra::triangular_solve => {
        /// The matrices.
        a: Operand,
        /// The right-hand sides.
        b: Operand,
        /// Whether `a` is on the left.
        left_side: Property<bool>,
        /// Whether its lower triangle is read, or the upper.
        lower: Property<bool>,
        /// Whether its diagonal is taken to be ones.
        unit_diagonal: Property<bool>,
        /// What is done to it first.
        transpose_a: Property<Transposition>,
        /// The result.
        result: OpResult,
    }
}
