//! The ops that make one index from two.

use stratir::builtin::IntegerAttr;
use stratir::num::Int;
use stratir::prelude::*;

use super::{ConstantOp, narrow_widths};

/// An op's result on constants of any one width, unless that is poison or undefined.
type Compute = fn(&Int, &Int) -> Option<Int>;

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $op:ident $name:tt [$($traits:tt)*] [$($patterns:tt)*] $neutral:expr, $compute:expr;)*) => {$(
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
            const COMPUTE: Compute = $compute;
        }

        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                fold(ir, self.into(), Self::NEUTRAL, Self::COMPUTE)
            }
        }
    )*};
}

trait Binary: OpHandle {
    /// The second operand that makes the result equal to the first.
    const NEUTRAL: Option<i64>;
    const COMPUTE: Compute;
}

binary_ops! {
    /// The sum, which wraps.
    AddOp "index.add" [Pure, Commutative] [join_constants] Some(0), |a, b| Some(a.wrapping_add(b));
    /// The difference, which wraps.
    SubOp "index.sub" [Pure] [] Some(0), |a, b| Some(a.wrapping_sub(b));
    /// The product, which wraps.
    MulOp "index.mul" [Pure, Commutative] [absorb_zero, join_constants] Some(1), |a, b| Some(a.wrapping_mul(b));
    /// The signed quotient, rounded toward zero. Division by zero and overflow are undefined behaviour.
    DivSOp "index.divs" [NoMemoryEffect] [] Some(1), Int::sdiv;
    /// The unsigned quotient, rounded down. Division by zero is undefined behaviour.
    DivUOp "index.divu" [NoMemoryEffect] [] Some(1), Int::udiv;
    /// The signed quotient, rounded up. Division by zero and overflow are undefined behaviour.
    CeilDivSOp "index.ceildivs" [NoMemoryEffect] [] Some(1), Int::ceil_sdiv;
    /// The unsigned quotient, rounded up. Division by zero is undefined behaviour.
    CeilDivUOp "index.ceildivu" [NoMemoryEffect] [] Some(1), Int::ceil_udiv;
    /// The signed quotient, rounded down. Division by zero and overflow are undefined behaviour.
    FloorDivSOp "index.floordivs" [NoMemoryEffect] [] Some(1), Int::floor_sdiv;
    /// The signed remainder, with the sign of the first operand. Division by zero is undefined behaviour.
    RemSOp "index.rems" [NoMemoryEffect] [] None, Int::srem;
    /// The unsigned remainder. Division by zero is undefined behaviour.
    RemUOp "index.remu" [NoMemoryEffect] [] None, Int::urem;
    /// The greater operand, as signed numbers.
    MaxSOp "index.maxs" [Pure, Commutative, Idempotent] [join_constants] None, |a, b| pick(a.cmp_signed(b).is_gt(), a, b);
    /// The greater operand, as unsigned numbers.
    MaxUOp "index.maxu" [Pure, Commutative, Idempotent] [join_constants] Some(0), |a, b| pick(a.cmp_unsigned(b).is_gt(), a, b);
    /// The lesser operand, as signed numbers.
    MinSOp "index.mins" [Pure, Commutative, Idempotent] [join_constants] None, |a, b| pick(a.cmp_signed(b).is_lt(), a, b);
    /// The lesser operand, as unsigned numbers.
    MinUOp "index.minu" [Pure, Commutative, Idempotent] [join_constants] Some(-1), |a, b| pick(a.cmp_unsigned(b).is_lt(), a, b);
    /// A shift to the left. It is poison if the amount is the width or more.
    ShlOp "index.shl" [Pure] [] Some(0), |a, b| Some(a.shl(shift_amount(b)?));
    /// A shift to the right that copies the sign. It is poison if the amount is the width or more.
    ShrSOp "index.shrs" [Pure] [] Some(0), |a, b| Some(a.ashr(shift_amount(b)?));
    /// A shift to the right that fills with zeros. It is poison if the amount is the width or more.
    ShrUOp "index.shru" [Pure] [] Some(0), |a, b| Some(a.lshr(shift_amount(b)?));
    /// The bits that both operands have.
    AndOp "index.and" [Pure, Commutative, Idempotent] [absorb_zero, join_constants] Some(-1), |a, b| Some(a & b);
    /// The bits that either operand has.
    OrOp "index.or" [Pure, Commutative, Idempotent] [join_constants] Some(0), |a, b| Some(a | b);
    /// The bits that exactly one operand has.
    XOrOp "index.xor" [Pure, Commutative] [join_constants] Some(0), |a, b| Some(a ^ b);
}

fn pick(is_first: bool, first: &Int, second: &Int) -> Option<Int> {
    Some(if is_first { first } else { second }.clone())
}

fn shift_amount(amount: &Int) -> Option<u32> {
    u32::try_from(amount.to_u64()?).ok().filter(|&bits| bits < amount.width())
}

/// The result in 64 bits, if that on each narrower target is its low bits.
fn compute_portably(ir: &Ir, op: Op, lhs: &Int, rhs: &Int, compute: Compute) -> Option<Int> {
    let wide = compute(lhs, rhs)?;
    let agrees = |width| compute(&lhs.trunc(width), &rhs.trunc(width)) == Some(wide.trunc(width));
    narrow_widths(ir, op).into_iter().all(agrees).then_some(wide)
}

fn fold(ir: &FoldContext<'_>, op: Op, neutral: Option<i64>, compute: Compute) -> Option<Folded> {
    let (lhs, rhs) = (op.operand(ir, 0), op.operand(ir, 1));
    let known = ir.int(rhs)?;
    match ir.int(lhs) {
        Some(first) => Folded::to(IntegerAttr::new(ir, lhs.ty(ir), compute_portably(ir, op, &first, &known, compute)?)),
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
        let joined = compute_portably(ir, op, &ir.int(inner.operand(ir, 1))?, &ir.int(op.operand(ir, 1))?, T::COMPUTE)?;
        Some((inner.operand(ir, 0), joined.to_i64()?))
    };
    let (variable, joined) = find().ok_or("there are no two constants to join")?;
    let constant = rewriter.create(ConstantOp::build(joined)).result(rewriter);
    rewriter.set_operands(op, [variable, constant]);
    Ok(())
}
