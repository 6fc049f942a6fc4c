//! Integer arithmetic and bit manipulation. On vectors, each op works lane by lane.

use stratir::prelude::*;

use super::Ints;
use crate::llvm::LlvmType;

families! {
    fn register_families;

    (call_syntax, traits(Pure, SameOperandsAndResultType)) { input: Operand<Ints>, res: OpResult<LlvmType> } => {
        /// Reverses the order of the bits.
        BitReverseOp = "llvm.intr.bitreverse";
        /// Reverses the order of the bytes.
        ByteSwapOp = "llvm.intr.bswap";
        /// The number of bits that are set.
        CtPopOp = "llvm.intr.ctpop";
    }

    (traits(Pure, SameOperandsAndResultType)) {
        input: Operand<Ints>,
        /// Whether the result for zero is poison, rather than the width.
        #[name = "is_zero_poison"]
        is_zero_poison: Property<bool>,
        res: OpResult<LlvmType>,
    } => {
        /// The number of clear bits above the highest set one.
        CountLeadingZerosOp = "llvm.intr.ctlz";
        /// The number of clear bits below the lowest set one.
        CountTrailingZerosOp = "llvm.intr.cttz";
    }

    (call_syntax, traits(Pure, SameOperandsAndResultType)) {
        a: Operand<Ints>,
        b: Operand<Ints>,
        res: OpResult<LlvmType>,
    } => {
        /// The greater of two signed integers.
        SMaxOp = "llvm.intr.smax";
        /// The lesser of two signed integers.
        SMinOp = "llvm.intr.smin";
        /// The greater of two unsigned integers.
        UMaxOp = "llvm.intr.umax";
        /// The lesser of two unsigned integers.
        UMinOp = "llvm.intr.umin";
        /// `a + b`, clamped to the signed range.
        SAddSatOp = "llvm.intr.sadd.sat";
        /// `a + b`, clamped to the unsigned range.
        UAddSatOp = "llvm.intr.uadd.sat";
        /// `a - b`, clamped to the signed range.
        SSubSatOp = "llvm.intr.ssub.sat";
        /// `a - b`, clamped to the unsigned range.
        USubSatOp = "llvm.intr.usub.sat";
        /// `a << b`, clamped to the signed range. It is poison if `b` is the width or more.
        SShlSatOp = "llvm.intr.sshl.sat";
        /// `a << b`, clamped to the unsigned range. It is poison if `b` is the width or more.
        UShlSatOp = "llvm.intr.ushl.sat";
    }

    (call_syntax, traits(Pure, SameOperandsAndResultType)) {
        a: Operand<Ints>,
        b: Operand<Ints>,
        c: Operand<Ints>,
        res: OpResult<LlvmType>,
    } => {
        /// Joins `a` above `b`, shifts them left by `c` modulo the width, and gives the high half.
        FshlOp = "llvm.intr.fshl";
        /// Joins `a` above `b`, shifts them right by `c` modulo the width, and gives the low half.
        FshrOp = "llvm.intr.fshr";
    }

    (call_syntax, traits(Pure, SameTypeOperands)) { a: Operand<Ints>, b: Operand<Ints>, res: OpResult<Ints> } => {
        /// -1, 0 or 1 as the signed `a` is less than, equal to or greater than `b`.
        SCmpOp = "llvm.intr.scmp";
        /// -1, 0 or 1 as the unsigned `a` is less than, equal to or greater than `b`.
        UCmpOp = "llvm.intr.ucmp";
    }

    (traits(Pure, SameWidthOperands)) { a: Operand<Ints>, b: Operand<Ints>, res: OpResult<LlvmType> } => {
        /// A struct of the wrapped `a + b`, and whether it left the signed range.
        SAddWithOverflowOp = "llvm.intr.sadd.with.overflow";
        /// A struct of the wrapped `a + b`, and whether it left the unsigned range.
        UAddWithOverflowOp = "llvm.intr.uadd.with.overflow";
        /// A struct of the wrapped `a - b`, and whether it left the signed range.
        SSubWithOverflowOp = "llvm.intr.ssub.with.overflow";
        /// A struct of the wrapped `a - b`, and whether it left the unsigned range.
        USubWithOverflowOp = "llvm.intr.usub.with.overflow";
        /// A struct of the wrapped `a * b`, and whether it left the signed range.
        SMulWithOverflowOp = "llvm.intr.smul.with.overflow";
        /// A struct of the wrapped `a * b`, and whether it left the unsigned range.
        UMulWithOverflowOp = "llvm.intr.umul.with.overflow";
    }
}

/// The operands are integers of one width, or vectors of them.
struct SameWidthOperands;

impl OpTrait for SameWidthOperands {
    const VERIFY: Option<fn(Op, &Ir) -> Result<()>> = Some(|op, ir| {
        let mut elements = op.operands(ir).types().map(|ty| ty.element_or_self(ir));
        match elements.next().zip(elements.next()) {
            Some((first, second)) if first != second => {
                let (first, second) = (first.display(ir), second.display(ir));
                Err(op.error(ir, format_args!("needs operands of one width, but has {first} and {second}")))
            }
            _ => Ok(()),
        }
    });
}

/// The magnitude of a signed integer.
#[op("llvm.intr.abs", traits(Pure))]
pub struct AbsOp {
    input: Operand<Ints>,
    /// Whether the result for the least integer is poison, rather than that integer.
    is_int_min_poison: Property<bool>,
    res: OpResult<LlvmType>,
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register_families(registry);
    registry.add::<AbsOp>();
}
