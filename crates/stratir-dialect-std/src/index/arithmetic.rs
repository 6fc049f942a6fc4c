//! The ops that make one index from two.

use stratir::builtin::IntegerAttr;
use stratir::num::{Int, IntOp};
use stratir::prelude::*;

use super::{ConstantOp, narrow_widths};

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $op:ident $name:tt [$($traits:tt)*] [$($patterns:tt)*] $neutral:expr, $operation:ident;)*) => {$(
        $(#[$doc])*
        #[op($name, traits($($traits)*), implements(Fold), patterns($($patterns)*), format = "$lhs `,` $rhs attr-dict")]
        pub struct $op {
            /// The first operand.
            lhs: Operand<Index>,
            /// The second operand.
            rhs: Operand<Index>,
            /// The result.
            result: OpResult<Index>,
        }

        impl Binary for $op {
            const NEUTRAL: Option<i64> = $neutral;
            const OPERATION: IntOp = IntOp::$operation;
        }

        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                fold(ir, self.into(), Self::NEUTRAL, Self::OPERATION)
            }
        }
    )*};
}

trait Binary: OpHandle {
    /// The second operand that makes the result equal to the first.
    const NEUTRAL: Option<i64>;
    const OPERATION: IntOp;
}

binary_ops! {
    /// The sum, which wraps.
    AddOp "index.add" [Pure, Commutative] [join_constants] Some(0), Add;
    /// The difference, which wraps.
    SubOp "index.sub" [Pure] [] Some(0), Sub;
    /// The product, which wraps.
    MulOp "index.mul" [Pure, Commutative] [absorb_zero, join_constants] Some(1), Mul;
    /// The signed quotient, rounded toward zero. Division by zero and overflow are undefined behaviour.
    DivSOp "index.divs" [NoMemoryEffect] [] Some(1), SDiv;
    /// The unsigned quotient, rounded down. Division by zero is undefined behaviour.
    DivUOp "index.divu" [NoMemoryEffect] [] Some(1), UDiv;
    /// The signed quotient, rounded up. Division by zero and overflow are undefined behaviour.
    CeilDivSOp "index.ceildivs" [NoMemoryEffect] [] Some(1), CeilSDiv;
    /// The unsigned quotient, rounded up. Division by zero is undefined behaviour.
    CeilDivUOp "index.ceildivu" [NoMemoryEffect] [] Some(1), CeilUDiv;
    /// The signed quotient, rounded down. Division by zero and overflow are undefined behaviour.
    FloorDivSOp "index.floordivs" [NoMemoryEffect] [] Some(1), FloorSDiv;
    /// The signed remainder, with the sign of the first operand. Division by zero is undefined behaviour.
    RemSOp "index.rems" [NoMemoryEffect] [] None, SRem;
    /// The unsigned remainder. Division by zero is undefined behaviour.
    RemUOp "index.remu" [NoMemoryEffect] [] None, URem;
    /// The greater operand, as signed numbers.
    MaxSOp "index.maxs" [Pure, Commutative, Idempotent] [join_constants] None, SMax;
    /// The greater operand, as unsigned numbers.
    MaxUOp "index.maxu" [Pure, Commutative, Idempotent] [join_constants] Some(0), UMax;
    /// The lesser operand, as signed numbers.
    MinSOp "index.mins" [Pure, Commutative, Idempotent] [join_constants] None, SMin;
    /// The lesser operand, as unsigned numbers.
    MinUOp "index.minu" [Pure, Commutative, Idempotent] [join_constants] Some(-1), UMin;
    /// A shift to the left. It is poison if the amount is the width or more.
    ShlOp "index.shl" [Pure] [] Some(0), Shl;
    /// A shift to the right that copies the sign. It is poison if the amount is the width or more.
    ShrSOp "index.shrs" [Pure] [] Some(0), AShr;
    /// A shift to the right that fills with zeros. It is poison if the amount is the width or more.
    ShrUOp "index.shru" [Pure] [] Some(0), LShr;
    /// The bits that both operands have.
    AndOp "index.and" [Pure, Commutative, Idempotent] [absorb_zero, join_constants] Some(-1), And;
    /// The bits that either operand has.
    OrOp "index.or" [Pure, Commutative, Idempotent] [join_constants] Some(0), Or;
    /// The bits that exactly one operand has.
    XOrOp "index.xor" [Pure, Commutative] [join_constants] Some(0), Xor;
}

/// The result in 64 bits, if that on each narrower target is its low bits.
fn compute_portably(ir: &Ir, op: Op, lhs: &Int, rhs: &Int, operation: IntOp) -> Option<Int> {
    let wide = operation.compute(lhs, rhs).ok()?;
    let agrees = |width| operation.compute(&lhs.trunc(width), &rhs.trunc(width)) == Ok(wide.trunc(width));
    narrow_widths(ir, op).into_iter().all(agrees).then_some(wide)
}

fn fold(ir: &FoldContext<'_>, op: Op, neutral: Option<i64>, operation: IntOp) -> Option<Folded> {
    let (lhs, rhs) = (op.operand(ir, 0), op.operand(ir, 1));
    let known = ir.int(rhs)?;
    match ir.int(lhs) {
        Some(first) => {
            Folded::to(IntegerAttr::new(ir, lhs.ty(ir), compute_portably(ir, op, &first, &known, operation)?))
        }
        None => Folded::to((known.to_i64()? == neutral?).then_some(lhs)?),
    }
}

fn absorb_zero(op: impl Binary, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let op: Op = op.into();
    let rhs = op.operand(rewriter, 1);
    NoMatch::unless(FoldContext::new(rewriter).int(rhs).is_some_and(|rhs| rhs.is_zero()), "it is not zero")?;
    rewriter.replace(op, [rhs]);
    Ok(())
}

/// For an associative op, `(x op a) op b` becomes `x op (a op b)`.
fn join_constants<T: Binary>(op: T, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let (op, ir): (Op, _) = (op.into(), &FoldContext::new(rewriter));
    let find = || {
        let inner = op.operand(ir, 0).defining_op(ir).filter(|&inner| inner.is::<T>(ir) && inner != op)?;
        let joined =
            compute_portably(ir, op, &ir.int(inner.operand(ir, 1))?, &ir.int(op.operand(ir, 1))?, T::OPERATION)?;
        Some((inner.operand(ir, 0), joined.to_i64()?))
    };
    let (variable, joined) = find().ok_or("there are no two constants to join")?;
    let constant = rewriter.create(ConstantOp::build(joined)).result(rewriter);
    rewriter.set_operands(op, [variable, constant]);
    Ok(())
}
