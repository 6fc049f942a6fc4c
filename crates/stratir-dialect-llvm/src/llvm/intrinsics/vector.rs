//! Ops on whole vectors, and on matrices that are held in them column by column.

use stratir::builtin::VectorType;
use stratir::prelude::*;

use super::{FloatVector, IntVector};
use crate::llvm::{FastMathFlags, LlvmPointer, LlvmType, LlvmVector, primitive_bits};

/// The size of the largest vector that a part can be taken from or put into.
const MOST_BITS: u64 = 1 << 17;

/// The least number of lanes in a vector of one dimension, and whether it is scalable.
pub(super) fn lanes(ty: Type, context: &Context) -> Option<(i64, bool)> {
    let vector = ty.cast::<VectorType>(context)?;
    let &[count] = vector.shape(context) else { return None };
    Some((count, vector.is_scalable(context)))
}

families! {
    fn register_families;

    (traits(Pure, SameOperandsAndResultElementType)) { input: Operand<IntVector>, res: OpResult<LlvmType> } => {
        /// The wrapped sum of the lanes.
        VectorReduceAddOp = "llvm.intr.vector.reduce.add";
        /// The wrapped product of the lanes.
        VectorReduceMulOp = "llvm.intr.vector.reduce.mul";
        /// The bits that are set in every lane.
        VectorReduceAndOp = "llvm.intr.vector.reduce.and";
        /// The bits that are set in some lane.
        VectorReduceOrOp = "llvm.intr.vector.reduce.or";
        /// The bits that are set in an odd number of lanes.
        VectorReduceXorOp = "llvm.intr.vector.reduce.xor";
        /// The greatest lane, with sign.
        VectorReduceSMaxOp = "llvm.intr.vector.reduce.smax";
        /// The least lane, with sign.
        VectorReduceSMinOp = "llvm.intr.vector.reduce.smin";
        /// The greatest lane, without sign.
        VectorReduceUMaxOp = "llvm.intr.vector.reduce.umax";
        /// The least lane, without sign.
        VectorReduceUMinOp = "llvm.intr.vector.reduce.umin";
    }

    (call_syntax, traits(Pure, SameOperandsAndResultElementType)) {
        input: Operand<FloatVector>,
        #[default(FastMathFlags::NONE)]
        fastmath_flags: Property<FastMathFlags>,
        res: OpResult<LlvmType>,
    } => {
        /// The greatest lane, leaving out quiet NaNs.
        VectorReduceFMaxOp = "llvm.intr.vector.reduce.fmax";
        /// The least lane, leaving out quiet NaNs.
        VectorReduceFMinOp = "llvm.intr.vector.reduce.fmin";
        /// The greatest lane, or NaN if one is.
        VectorReduceFMaximumOp = "llvm.intr.vector.reduce.fmaximum";
        /// The least lane, or NaN if one is.
        VectorReduceFMinimumOp = "llvm.intr.vector.reduce.fminimum";
    }

    (traits(Pure, SameOperandsAndResultElementType)) {
        start_value: Operand<AnyFloat>,
        input: Operand<FloatVector>,
        #[default(FastMathFlags::NONE)]
        fastmath_flags: Property<FastMathFlags>,
        res: OpResult<LlvmType>,
    } => {
        /// Adds each lane to `start_value`, in order unless the flags have `reassoc`.
        VectorReduceFAddOp = "llvm.intr.vector.reduce.fadd";
        /// Multiplies `start_value` by each lane, in order unless the flags have `reassoc`.
        VectorReduceFMulOp = "llvm.intr.vector.reduce.fmul";
    }
}

/// The factor by which a scalable vector has more lanes than its type says.
#[op("llvm.intr.vscale")]
pub struct VScaleOp {
    res: OpResult<LlvmType>,
}

/// The vector 0, 1, 2 and so on.
#[op("llvm.intr.stepvector", traits(Pure), format = "attr-dict `:` type($res)")]
pub struct StepVectorOp {
    res: OpResult<IntVector>,
}

/// `dstvec`, with its lanes from `pos` on replaced by `srcvec`. It is poison if they do not all exist.
#[op(
    "llvm.intr.vector.insert",
    traits(Pure),
    implements(Verify),
    format = "$srcvec `,` $dstvec `[` $pos `]` attr-dict `:` type($srcvec) `into` type($res)"
)]
pub struct VectorInsertOp {
    #[same_type(res)]
    dstvec: Operand<LlvmVector>,
    srcvec: Operand<LlvmVector>,
    /// The first lane, which is scaled if `srcvec` is scalable.
    pos: Property<u64>,
    res: OpResult<LlvmVector>,
}

/// The lanes of `srcvec` from `pos` on. It is poison if they do not all exist.
#[op(
    "llvm.intr.vector.extract",
    traits(Pure),
    implements(Verify),
    format = "$srcvec `[` $pos `]` attr-dict `:` type($res) `from` type($srcvec)"
)]
pub struct VectorExtractOp {
    srcvec: Operand<LlvmVector>,
    /// The first lane, which is scaled if the result is scalable.
    pos: Property<u64>,
    res: OpResult<LlvmVector>,
}

fn verify_part(op: Op, ir: &Ir, part: Type, whole: Type) -> Result<()> {
    let is_scalable = |ty| lanes(ty, ir).is_some_and(|(_, is_scalable)| is_scalable);
    // The size overflows, or the elements are pointers and it is not known.
    let is_too_large = |ty: Type| match primitive_bits(ty, ir) {
        Some(bits) => bits > MOST_BITS,
        None => primitive_bits(ty.element_or_self(ir), ir).is_some(),
    };
    if is_too_large(part) || is_too_large(whole) {
        Err(op.error(ir, format_args!("works on vectors of at most {MOST_BITS} bits")))
    } else if is_scalable(part) && !is_scalable(whole) {
        Err(op.error(ir, "cannot treat a scalable vector as part of a fixed one"))
    } else {
        Ok(())
    }
}

impl Verify for VectorInsertOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        verify_part(*self, ir, self.srcvec(ir).ty(ir), self.dstvec(ir).ty(ir))
    }
}

impl Verify for VectorExtractOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        verify_part(*self, ir, self.res(ir).ty(ir), self.srcvec(ir).ty(ir))
    }
}

/// A vector whose even lanes are `vec1` and whose odd lanes are `vec2`.
#[op("llvm.intr.vector.interleave2", traits(Pure, SameTypeOperands), implements(Verify))]
pub struct VectorInterleave2Op {
    vec1: Operand<LlvmVector>,
    vec2: Operand<LlvmVector>,
    res: OpResult<LlvmType>,
}

impl Verify for VectorInterleave2Op {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (half, whole) = (self.vec1(ir).ty(ir), self.res(ir).ty(ir));
        let doubled = lanes(half, ir).and_then(|(count, is_scalable)| Some((count.checked_mul(2)?, is_scalable)));
        if doubled.is_some() && doubled == lanes(whole, ir) && half.shaped_element(ir) == whole.shaped_element(ir) {
            return Ok(());
        }
        Err(self.error(ir, format_args!("must give a vector like {}, with twice the lanes", half.display(ir))))
    }
}

/// A struct of the even lanes of `vec` and its odd lanes.
#[op("llvm.intr.vector.deinterleave2", traits(Pure))]
pub struct VectorDeinterleave2Op {
    vec: Operand<LlvmVector>,
    res: OpResult<LlvmType>,
}

/// Loads a matrix whose columns start `stride` elements apart.
#[op(
    "llvm.intr.matrix.column.major.load",
    camel_case,
    format = "$data `,` `<` `stride` `=` $stride `>` attr-dict `:` type($res) `from` type($data) `stride` type($stride)"
)]
pub struct MatrixColumnMajorLoadOp {
    data: Operand<LlvmPointer>,
    stride: Operand<SignlessInteger>,
    is_volatile: Property<bool>,
    rows: Property<u32>,
    columns: Property<u32>,
    res: OpResult<LlvmVector>,
}

/// Stores a matrix so that its columns start `stride` elements apart.
#[op(
    "llvm.intr.matrix.column.major.store",
    camel_case,
    format = "$matrix `,` $data `,` `<` `stride` `=` $stride `>` attr-dict \
              `:` type($matrix) `to` type($data) `stride` type($stride)"
)]
pub struct MatrixColumnMajorStoreOp {
    matrix: Operand<LlvmVector>,
    data: Operand<LlvmPointer>,
    stride: Operand<SignlessInteger>,
    is_volatile: Property<bool>,
    rows: Property<u32>,
    columns: Property<u32>,
}

/// The product of two matrices.
#[op(
    "llvm.intr.matrix.multiply",
    format = "$lhs `,` $rhs attr-dict `:` `(` type($lhs) `,` type($rhs) `)` `->` type($res)"
)]
pub struct MatrixMultiplyOp {
    lhs: Operand<LlvmVector>,
    rhs: Operand<LlvmVector>,
    lhs_rows: Property<u32>,
    lhs_columns: Property<u32>,
    rhs_columns: Property<u32>,
    res: OpResult<LlvmVector>,
}

/// Swaps a matrix's rows and columns.
#[op("llvm.intr.matrix.transpose", format = "$matrix attr-dict `:` type($matrix) `into` type($res)")]
pub struct MatrixTransposeOp {
    matrix: Operand<LlvmVector>,
    rows: Property<u32>,
    columns: Property<u32>,
    res: OpResult<LlvmVector>,
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register_families(registry);
    register!(registry, [VScaleOp, StepVectorOp, VectorInsertOp, VectorExtractOp]);
    register!(registry, [VectorInterleave2Op, VectorDeinterleave2Op]);
    register!(registry, [MatrixColumnMajorLoadOp, MatrixColumnMajorStoreOp, MatrixMultiplyOp, MatrixTransposeOp]);
}
