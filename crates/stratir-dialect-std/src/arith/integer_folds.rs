//! The folds of the integer ops.
//!
//! A fold may give a number where the op gives poison, so constants wrap whatever the flags say. Divisions that are
//! undefined, and shifts by too much, are left alone.

use stratir::num::{Int, IntOp};
use stratir::prelude::*;

use super::OverflowFlags;
use super::index_width::on_target;
use super::integer::*;
use super::matching::{complement_of, fold_integers, has_result_type, operands_of, other_than, splat_int};

/// The operands of the op that is being folded.
struct Operands<'a> {
    ir: &'a FoldContext<'a>,
    lhs: Value,
    rhs: Value,
    /// What `rhs`, or each of its elements, is. A commutative op has its constant there.
    known: Option<Int>,
}

impl Operands<'_> {
    /// `lhs`, if `rhs` is a constant that changes nothing.
    fn neutral(&self, is_neutral: fn(&Int) -> bool) -> Option<FoldResult> {
        self.known.as_ref().is_some_and(is_neutral).then_some(self.lhs.into())
    }

    /// `rhs`, if it is a constant that decides the result alone.
    fn absorbing(&self, is_absorbing: fn(&Int) -> bool) -> Option<FoldResult> {
        self.known.as_ref().is_some_and(is_absorbing).then_some(self.rhs.into())
    }

    fn constant_if(&self, condition: bool, value: i64) -> Option<FoldResult> {
        condition.then(|| splat_int(self.ir, self.lhs.ty(self.ir), value))?.map(Into::into)
    }

    /// Tries `find` on the operands in both orders.
    fn either_way(&self, find: impl Fn(Value, Value) -> Option<Value>) -> Option<FoldResult> {
        find(self.lhs, self.rhs).or_else(|| find(self.rhs, self.lhs)).map(Into::into)
    }

    fn are_complements(&self) -> bool {
        self.either_way(|one, other| complement_of(one, self.ir).filter(|&input| input == other)).is_some()
    }
}

fn add(op: &Operands<'_>) -> Option<FoldResult> {
    // (a - b) + b
    let minuend = |difference, term| Some(operands_of::<SubIOp>(difference, op.ir).filter(|pair| pair.1 == term)?.0);
    op.neutral(Int::is_zero).or_else(|| op.either_way(minuend))
}

fn subtract(op: &Operands<'_>) -> Option<FoldResult> {
    // (a + b) - b, and a - (a - b)
    let other_term = || other_than(op.rhs, operands_of::<AddIOp>(op.lhs, op.ir)?);
    let subtrahend = || Some(operands_of::<SubIOp>(op.rhs, op.ir).filter(|pair| pair.0 == op.lhs)?.1);
    let trivial = op.constant_if(op.lhs == op.rhs, 0).or_else(|| op.neutral(Int::is_zero));
    trivial.or_else(|| other_term().or_else(subtrahend).map(Into::into))
}

/// `(a * b) / b` is `a` if the product cannot overflow.
fn divide(op: &Operands<'_>, no_overflow: OverflowFlags) -> Option<FoldResult> {
    op.neutral(Int::is_one).or_else(|| {
        let product = op.lhs.defined_by::<MulIOp>(op.ir)?;
        let factor = other_than(op.rhs, (product.lhs(op.ir), product.rhs(op.ir)))?;
        product.overflow_flags(op.ir).contains(no_overflow).then_some(factor.into())
    })
}

fn remainder(op: &Operands<'_>) -> Option<FoldResult> {
    op.constant_if(op.known.as_ref().is_some_and(Int::is_one), 0)
}

/// By -1 the remainder is 0, which may also stand for the one case that is undefined.
fn signed_remainder(op: &Operands<'_>) -> Option<FoldResult> {
    let is_by_minus_one = op.known.as_ref().is_some_and(Int::is_all_ones) && op.ir.int(op.lhs).is_some();
    remainder(op).or_else(|| op.constant_if(is_by_minus_one, 0))
}

fn and(op: &Operands<'_>) -> Option<FoldResult> {
    // (a & b) & a
    let repeated = |both, one| other_than(one, operands_of::<AndIOp>(both, op.ir)?).map(|_| both);
    let by_constant = op.absorbing(Int::is_zero).or_else(|| op.neutral(Int::is_all_ones));
    by_constant.or_else(|| op.constant_if(op.are_complements(), 0)).or_else(|| op.either_way(repeated))
}

fn or(op: &Operands<'_>) -> Option<FoldResult> {
    let by_constant = op.neutral(Int::is_zero).or_else(|| op.absorbing(Int::is_all_ones));
    by_constant.or_else(|| op.constant_if(op.are_complements(), -1))
}

fn xor(op: &Operands<'_>) -> Option<FoldResult> {
    // (a ^ b) ^ b
    let cancelled = |both, one| other_than(one, operands_of::<XOrIOp>(both, op.ir)?);
    op.neutral(Int::is_zero).or_else(|| op.constant_if(op.lhs == op.rhs, 0)).or_else(|| op.either_way(cancelled))
}

/// A minimum or maximum, given the values that always lose and always win.
fn extreme(op: &Operands<'_>, loses: fn(&Int) -> bool, wins: fn(&Int) -> bool) -> Option<FoldResult> {
    (op.lhs == op.rhs).then_some(op.lhs.into()).or_else(|| op.absorbing(wins)).or_else(|| op.neutral(loses))
}

/// Each op has the operation that it computes, and its identities.
macro_rules! folds {
    ($($op:ident = $operation:ident: $identities:expr;)*) => {$(
        impl $op {
            pub(super) const OPERATION: IntOp = IntOp::$operation;
        }

        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                fold(self.into(), ir, $identities, Self::OPERATION)
            }
        }
    )*};
}

fn fold(
    op: Op,
    ir: &FoldContext<'_>,
    identities: fn(&Operands<'_>) -> Option<FoldResult>,
    operation: IntOp,
) -> Option<Folded> {
    let (lhs, rhs) = (op.operand(ir, 0), op.operand(ir, 1));
    let known = ir.int(rhs).map(|known| on_target(op, ir, [&known])).map(|[known]| known);
    let simpler = identities(&Operands { ir, lhs, rhs, known }).filter(|&found| has_result_type(found, op, ir));
    simpler.map_or_else(|| fold_integers(op, ir, |a, b| operation.compute(a, b).ok()), Folded::to)
}

folds! {
    AddIOp = Add: add;
    SubIOp = Sub: subtract;
    MulIOp = Mul: |op| op.absorbing(Int::is_zero).or_else(|| op.neutral(Int::is_one));
    DivUIOp = UDiv: |op| divide(op, OverflowFlags::NUW);
    DivSIOp = SDiv: |op| divide(op, OverflowFlags::NSW);
    CeilDivUIOp = CeilUDiv: |op| op.neutral(Int::is_one);
    CeilDivSIOp = CeilSDiv: |op| op.neutral(Int::is_one);
    FloorDivSIOp = FloorSDiv: |op| op.neutral(Int::is_one);
    RemUIOp = URem: remainder;
    RemSIOp = SRem: signed_remainder;
    AndIOp = And: and;
    OrIOp = Or: or;
    XOrIOp = Xor: xor;
    ShLIOp = Shl: |op| op.neutral(Int::is_zero);
    ShRUIOp = LShr: |op| op.neutral(Int::is_zero);
    ShRSIOp = AShr: |op| op.neutral(Int::is_zero);
    MaxSIOp = SMax: |op| extreme(op, Int::is_signed_min, Int::is_signed_max);
    MaxUIOp = UMax: |op| extreme(op, Int::is_zero, Int::is_all_ones);
    MinSIOp = SMin: |op| extreme(op, Int::is_signed_max, Int::is_signed_min);
    MinUIOp = UMin: |op| extreme(op, Int::is_all_ones, Int::is_zero);
}
