//! Integer ops that also give the part of the result that does not fit.

use stratir::num::Int;
use stratir::prelude::*;

use super::index_width::compute_on_target;
use super::matching::{create_splat, int_of, poison_among, splat_int};
use super::{AddIOp, CmpIOp, CmpIPredicate, ExtSIOp, IntegerLike, MulIOp};
use stratir::elementwise;

/// The wrapped sum, and whether the unsigned sum overflowed.
#[op(
    "arith.addui_extended",
    traits(Pure, Commutative, Elementwise),
    implements(Fold, ValueNames),
    patterns(drop_unused_overflow),
    format = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)"
)]
pub struct AddUIExtendedOp {
    /// The first term.
    lhs: Operand<IntegerLike>,
    /// The second term.
    #[same_type(lhs)]
    rhs: Operand<IntegerLike>,
    /// The wrapped sum.
    #[same_type(lhs)]
    sum: OpResult<IntegerLike>,
    /// The carry.
    overflow: OpResult<Like<I1>>,
}

macro_rules! multiplications {
    ($($(#[$doc:meta])* $op:ident $name:tt $($patterns:ident)*;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure, Commutative, Elementwise),
            implements(Fold, ValueNames),
            patterns($($patterns),*),
            format = "$lhs `,` $rhs attr-dict `:` type($lhs)"
        )]
        pub struct $op {
            /// The first factor.
            lhs: Operand<IntegerLike>,
            /// The second factor.
            #[same_type(lhs)]
            rhs: Operand<IntegerLike>,
            /// The lower half.
            #[same_type(lhs)]
            low: OpResult<IntegerLike>,
            /// The upper half.
            #[same_type(lhs)]
            high: OpResult<IntegerLike>,
        }

        impl ValueNames for $op {
            fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
                hints.name(self.low(ir), "low");
                hints.name(self.high(ir), "high");
            }
        }
    )*};
}

multiplications! {
    /// Both halves of the signed product at twice the width.
    MulSIExtendedOp "arith.mulsi_extended" drop_unused_high multiply_by_one;
    /// Both halves of the unsigned product at twice the width.
    MulUIExtendedOp "arith.mului_extended" drop_unused_high;
}

impl ValueNames for AddUIExtendedOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        hints.name(self.sum(ir), "sum");
        hints.name(self.overflow(ir), "overflow");
    }
}

type Compute = fn(&Int, &Int) -> Int;

/// `neutral` tells the `rhs` for which the results are `lhs` and zero, and `absorbing` that for which both are `rhs`.
fn fold(
    op: Op,
    ir: &FoldContext<'_>,
    [neutral, absorbing]: [fn(&Int) -> bool; 2],
    parts: [Compute; 2],
) -> Option<Folded> {
    let (lhs, rhs, type_of) = (op.operand(ir, 0), op.operand(ir, 1), |index| op.result_at(ir, index).ty(ir));
    match ir.int(rhs) {
        Some(known) if absorbing(&known) => return Folded::to_all([rhs, rhs]),
        Some(known) if neutral(&known) => {
            return Folded::to_all([FoldResult::Value(lhs), splat_int(ir, type_of(1), 0)?.into()]);
        }
        _ => {}
    }
    let poison = poison_among(ir, [lhs, rhs]);
    let part = |index: usize| {
        let compute =
            |a: &Int, b: &Int| compute_on_target(op, ir, [a, b], type_of(index), |a, b| Some(parts[index](a, b)));
        poison.or_else(|| elementwise::binary(ir, lhs, rhs, type_of(index), compute))
    };
    Folded::to_all([part(0)?, part(1)?])
}

impl Fold for AddUIExtendedOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let carry: Compute = |a, b| Int::from_bool(a.checked_uadd(b).is_none());
        fold(self.into(), ir, [Int::is_zero, |_| false], [Int::wrapping_add, carry])
    }
}

impl Fold for MulSIExtendedOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold(self.into(), ir, [|_| false, Int::is_zero], [Int::wrapping_mul, Int::smul_high])
    }
}

impl Fold for MulUIExtendedOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        fold(self.into(), ir, [Int::is_one, Int::is_zero], [Int::wrapping_mul, Int::umul_high])
    }
}

/// Replaces an op whose second result is unused by one that gives only the first.
fn keep_first_result<B: Build>(op: Op, rewriter: &mut Rewriter<'_>, build: fn(Value, Value) -> B) -> Rewrite {
    NoMatch::unless(op.result_at(rewriter, 1).is_unused(rewriter), "the second result is used")?;
    let simple: Op = rewriter.create(build(op.operand(rewriter, 0), op.operand(rewriter, 1))).into();
    rewriter.replace_all_uses(op.result_at(rewriter, 0), simple.result_at(rewriter, 0));
    rewriter.erase(op);
    Ok(())
}

fn drop_unused_overflow(op: AddUIExtendedOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    keep_first_result(op.into(), rewriter, AddIOp::build)
}

fn drop_unused_high(op: impl OpHandle, rewriter: &mut Rewriter<'_>) -> Rewrite {
    keep_first_result(op.into(), rewriter, MulIOp::build)
}

/// The upper half of `x * 1` is the sign of `x`. In one bit there is no signed 1.
fn multiply_by_one(op: MulSIExtendedOp, rewriter: &mut Rewriter<'_>) -> Rewrite {
    let one = int_of(op.rhs(rewriter), rewriter).filter(|factor| factor.is_one() && !factor.is_negative());
    let (width, lhs) = (one.ok_or("the factor is not 1")?.width(), op.lhs(rewriter));
    let ty = lhs.ty(rewriter);
    let can_extend = !Index::accepts(ty.element_or_self(rewriter), rewriter);
    NoMatch::unless(can_extend && lhs != op.low(rewriter) && lhs != op.high(rewriter), "no extension gives it")?;
    let zero = create_splat(rewriter, ty, Int::zero(width))?;
    let is_negative = rewriter.create(CmpIOp::build(CmpIPredicate::Slt, lhs, zero)).result(rewriter);
    let sign = rewriter.create(ExtSIOp::build(is_negative, ty)).result(rewriter);
    rewriter.replace(op, [lhs, sign]);
    Ok(())
}
