//! Float arithmetic. It rounds to the nearest value, with ties to even, and never traps.

use stratir::num::{Float, FloatOp};
use stratir::prelude::*;

use super::FastMathFlags;
use super::matching::{fold_binary, fold_unary, has_result_type, input_of, inputs_of};

/// The operand with the opposite sign.
#[op(
    "arith.negf",
    traits(Pure, SameOperandsAndResultType, Elementwise),
    implements(Fold),
    format = "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
)]
pub struct NegFOp {
    /// The operand.
    input: Operand<Like<AnyFloat>>,
    /// What it may assume.
    #[default(FastMathFlags::NONE)]
    fastmath: Property<FastMathFlags>,
    /// The result.
    result: OpResult<Like<AnyFloat>>,
}

impl Fold for NegFOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let negate = |value: &Float| value.format().has_sign().then(|| value.neg());
        let source =
            input_of::<Self>(self.input(ir), ir).filter(|&found| has_result_type(found.into(), self.into(), ir));
        source.map_or_else(|| fold_unary(self, ir, negate), Folded::to)
    }
}

macro_rules! float_ops {
    ($($(#[$doc:meta])* $op:ident $name:tt [$($traits:tt)*] [$($patterns:tt)*] $identity:expr, $operation:ident;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure, SameOperandsAndResultType, Elementwise, $($traits)*),
            implements(Fold),
            patterns($($patterns)*),
            format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
        )]
        pub struct $op {
            /// The first operand.
            lhs: Operand<Like<AnyFloat>>,
            /// The second operand.
            rhs: Operand<Like<AnyFloat>>,
            /// What it may assume.
            #[default(FastMathFlags::NONE)]
            fastmath: Property<FastMathFlags>,
            /// The result.
            result: OpResult<Like<AnyFloat>>,
        }

        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                let (lhs, rhs) = (self.lhs(ir), self.rhs(ir));
                let operands = Operands { lhs, rhs, known: ir.float(rhs), flags: self.fastmath(ir) };
                fold(self.into(), ir, &operands, $identity, FloatOp::$operation)
            }
        }
    )*};
}

float_ops! {
    /// The sum.
    AddFOp "arith.addf" [Commutative] [] |op| op.neutral(|c| c.is_zero() && c.is_negative()), Add;
    /// The difference.
    SubFOp "arith.subf" [] [] |op| op.neutral(|c| c.is_zero() && !c.is_negative()), Sub;
    /// The product.
    MulFOp "arith.mulf" [Commutative] [cancel_signs] |op| op.neutral(is_one).or(op.times_zero()), Mul;
    /// The quotient.
    DivFOp "arith.divf" [] [cancel_signs] |op| op.neutral(is_one), Div;
    /// The remainder of the quotient rounded toward zero. It has the sign of `lhs`.
    RemFOp "arith.remf" [] [] |_| None, Rem;
    /// The greater operand, with +0 above -0, or NaN if either is.
    MaximumFOp "arith.maximumf" [Commutative] [] |op| op.extreme(|c| c.is_infinite() && c.is_negative()), Maximum;
    /// The lesser operand, with -0 below +0, or NaN if either is.
    MinimumFOp "arith.minimumf" [Commutative] [] |op| op.extreme(|c| c.is_infinite() && !c.is_negative()), Minimum;
    /// The greater operand, passing over a NaN. Of two zeros it may be either.
    MaxNumFOp "arith.maxnumf" [Commutative] [] |op| op.extreme(Float::is_nan), MaxNum;
    /// The lesser operand, passing over a NaN. Of two zeros it may be either.
    MinNumFOp "arith.minnumf" [Commutative] [] |op| op.extreme(Float::is_nan), MinNum;
}

/// The operands of the op that is being folded.
struct Operands {
    lhs: Value,
    rhs: Value,
    /// What `rhs`, or each of its elements, is. A commutative op has its constant there.
    known: Option<Float>,
    flags: FastMathFlags,
}

impl Operands {
    /// `lhs`, if `rhs` is a constant that changes nothing.
    fn neutral(&self, is_neutral: fn(Float) -> bool) -> Option<Value> {
        self.known.is_some_and(is_neutral).then_some(self.lhs)
    }

    /// A minimum or maximum, given the value that always loses.
    fn extreme(&self, loses: fn(Float) -> bool) -> Option<Value> {
        (self.lhs == self.rhs).then_some(self.lhs).or(self.neutral(loses))
    }

    /// Without both flags, a product with zero may be NaN or the other zero.
    fn times_zero(&self) -> Option<Value> {
        let is_allowed = self.flags.contains(FastMathFlags::NNAN | FastMathFlags::NSZ);
        (is_allowed && self.known.is_some_and(Float::is_zero)).then_some(self.rhs)
    }
}

fn is_one(value: Float) -> bool {
    value == Float::one(value.format())
}

fn fold(
    op: Op,
    ir: &FoldContext<'_>,
    operands: &Operands,
    identity: fn(&Operands) -> Option<Value>,
    operation: FloatOp,
) -> Option<Folded> {
    let simpler = identity(operands).filter(|&found| has_result_type(found.into(), op, ir));
    simpler.map_or_else(|| fold_binary(op, ir, |&a, &b| Some(operation.compute(a, b))), Folded::to)
}

/// In a product or quotient of two negations, the signs cancel.
fn cancel_signs(op: impl OpHandle, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (op, ir): (Op, &Ir) = (op.into(), rewriter);
    let (lhs, rhs) = inputs_of::<NegFOp>(op.operand(ir, 0), op.operand(ir, 1), ir).ok_or("not two negations")?;
    NoMatch::unless(lhs.ty(ir) == op.result_at(ir, 0).ty(ir), "the types differ")?;
    rewriter.set_operands(op, [lhs, rhs]);
    Ok(())
}
