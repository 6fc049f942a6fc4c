//! Arithmetic on an integer, or a vector of them, that is held as two halves.

use stratir::prelude::*;

use crate::arith::CmpIPredicate::{self, Eq, Ne, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult};
use crate::arith::{AddIOp, AddUIExtendedOp, AndIOp, MulIOp, MulUIExtendedOp, OrIOp, ShLIOp, ShRSIOp, ShRUIOp};
use crate::arith::{SubIOp, XOrIOp};
use crate::transforms::emit::{Emit, ints_like, width_of};

#[derive(Clone, Copy)]
pub(super) struct Pair {
    pub(super) low: Value,
    pub(super) high: Value,
}

impl Pair {
    pub(super) fn new(low: Value, high: Value) -> Self {
        Self { low, high }
    }

    pub(super) fn to_vec(self) -> Vec<Value> {
        vec![self.low, self.high]
    }

    /// The bits in each half.
    pub(super) fn half(self, ir: &Ir) -> u32 {
        width_of(ir, self.low.ty(ir))
    }

    /// Takes apart a wide value that stays, with wide ops.
    pub(super) fn split(rewriter: &mut Rewriter<'_>, whole: Value) -> Self {
        let half = width_of(rewriter, whole.ty(rewriter)) / 2;
        let upper = rewriter.binary_with::<ShRUIOp>(whole, half.into());
        Self::new(rewriter.resize(whole, half, false), rewriter.resize(upper, half, false))
    }

    /// The reverse of [`Self::split`].
    pub(super) fn join(self, rewriter: &mut Rewriter<'_>) -> Value {
        let half = self.half(rewriter);
        let Self { low, high } = self.map(|part| rewriter.resize(part, 2 * half, false));
        let upper = rewriter.binary_with::<ShLIOp>(high, half.into());
        rewriter.binary::<OrIOp>(low, upper)
    }

    pub(super) fn map(self, mut change: impl FnMut(Value) -> Value) -> Self {
        Self::new(change(self.low), change(self.high))
    }

    /// Extends a value of the type of a half.
    pub(super) fn extend(rewriter: &mut Rewriter<'_>, low: Value, is_signed: bool) -> Self {
        let (ty, top) = (low.ty(rewriter), width_of(rewriter, low.ty(rewriter)) - 1);
        Self::new(low, if is_signed { rewriter.binary_with::<ShRSIOp>(low, top.into()) } else { rewriter.int(ty, 0) })
    }

    pub(super) fn zero_like(self, rewriter: &mut Rewriter<'_>) -> Self {
        let zero = rewriter.int(self.low.ty(rewriter), 0);
        Self::new(zero, zero)
    }

    pub(super) fn bitwise<T: OpHandle>(self, rewriter: &mut Rewriter<'_>, other: Self) -> Self {
        Self::new(rewriter.binary::<T>(self.low, other.low), rewriter.binary::<T>(self.high, other.high))
    }

    pub(super) fn select(rewriter: &mut Rewriter<'_>, condition: Value, yes: Self, no: Self) -> Self {
        Self::new(rewriter.select(condition, yes.low, no.low), rewriter.select(condition, yes.high, no.high))
    }

    pub(super) fn add(self, rewriter: &mut Rewriter<'_>, other: Self) -> Self {
        let flag = ints_like(rewriter, self.low.ty(rewriter), 1);
        let low = rewriter.create(AddUIExtendedOp::build(self.low, other.low, flag));
        let (low, carry, half) = (low.sum(rewriter), low.overflow(rewriter), self.half(rewriter));
        let (carry, high) = (rewriter.resize(carry, half, false), rewriter.binary::<AddIOp>(self.high, other.high));
        Self::new(low, rewriter.binary::<AddIOp>(high, carry))
    }

    pub(super) fn subtract(self, rewriter: &mut Rewriter<'_>, other: Self) -> Self {
        let (Self { low, high }, half) = (self.bitwise::<SubIOp>(rewriter, other), self.half(rewriter));
        let borrows = rewriter.compare(Ult, self.low, other.low);
        let borrow = rewriter.resize(borrows, half, false);
        Self::new(low, rewriter.binary::<SubIOp>(high, borrow))
    }

    pub(super) fn is_negative(self, rewriter: &mut Rewriter<'_>) -> Value {
        rewriter.compare_with(Slt, self.high, 0)
    }

    pub(super) fn negate_if(self, rewriter: &mut Rewriter<'_>, condition: Value) -> Self {
        let negated = self.zero_like(rewriter).subtract(rewriter, self);
        Self::select(rewriter, condition, negated, self)
    }

    /// The magnitude, which is right as an unsigned number, and whether the value is negative.
    pub(super) fn magnitude(self, rewriter: &mut Rewriter<'_>) -> (Self, Value) {
        let is_negative = self.is_negative(rewriter);
        (self.negate_if(rewriter, is_negative), is_negative)
    }

    /// The whole unsigned product of two halves.
    fn product(rewriter: &mut Rewriter<'_>, lhs: Value, rhs: Value) -> Self {
        let product = rewriter.create(MulUIExtendedOp::build(lhs, rhs));
        Self::new(product.low(rewriter), product.high(rewriter))
    }

    pub(super) fn multiply(self, rewriter: &mut Rewriter<'_>, other: Self) -> Self {
        let mut product = Self::product(rewriter, self.low, other.low);
        for (lhs, rhs) in [(self.low, other.high), (self.high, other.low)] {
            let cross = rewriter.binary::<MulIOp>(lhs, rhs);
            product.high = rewriter.binary::<AddIOp>(product.high, cross);
        }
        product
    }

    fn add_half(self, rewriter: &mut Rewriter<'_>, half: Value) -> Self {
        let extended = Self::extend(rewriter, half, false);
        self.add(rewriter, extended)
    }

    /// The lower and the upper part of the product at twice the width.
    pub(super) fn multiply_extended(self, rewriter: &mut Rewriter<'_>, other: Self, is_signed: bool) -> [Self; 2] {
        // A product of two halves has room for two more halves, so none of these sums overflows.
        let lowest = Self::product(rewriter, self.low, other.low);
        let first = Self::product(rewriter, self.low, other.high).add_half(rewriter, lowest.high);
        let second = Self::product(rewriter, self.high, other.low).add_half(rewriter, first.low);
        let highest = Self::product(rewriter, self.high, other.high);
        let mut upper = highest.add_half(rewriter, first.high).add_half(rewriter, second.high);
        if is_signed {
            // Read as unsigned, a negative factor is too large by 2 to the power of the width.
            for (factor, excess) in [(self, other), (other, self)] {
                let (is_negative, corrected) = (factor.is_negative(rewriter), upper.subtract(rewriter, excess));
                upper = Self::select(rewriter, is_negative, corrected, upper);
            }
        }
        [Self::new(lowest.low, second.low), upper]
    }

    pub(super) fn compare(self, rewriter: &mut Rewriter<'_>, predicate: CmpIPredicate, other: Self) -> Value {
        let unsigned = match predicate {
            Slt => Ult,
            Sle => Ule,
            Sgt => Ugt,
            Sge => Uge,
            _ => predicate,
        };
        let (by_low, by_high) =
            (rewriter.compare(unsigned, self.low, other.low), rewriter.compare(predicate, self.high, other.high));
        match predicate {
            Eq => rewriter.binary::<AndIOp>(by_low, by_high),
            Ne => rewriter.binary::<OrIOp>(by_low, by_high),
            _ => {
                let is_tie = rewriter.compare(Eq, self.high, other.high);
                rewriter.select(is_tie, by_low, by_high)
            }
        }
    }

    /// For a shift by `amount`, which has the type of a half: how far each half moves, and whether the halves also change
    /// places. Last comes what `T`, the opposite shift, leaves of `source` to go into the other half.
    fn plan_shift<T: OpHandle>(rewriter: &mut Rewriter<'_>, amount: Value, source: Value) -> [Value; 3] {
        let half = i64::from(width_of(rewriter, source.ty(rewriter)));
        let within = rewriter.binary_with::<AndIOp>(amount, half - 1);
        let is_far = rewriter.compare(Ne, amount, within);
        // It goes in two steps, since one shift by the whole width would give poison.
        let (first, rest) = (rewriter.binary_with::<T>(source, 1), rewriter.binary_with::<XOrIOp>(within, half - 1));
        [within, is_far, rewriter.binary::<T>(first, rest)]
    }

    pub(super) fn shift_left(self, rewriter: &mut Rewriter<'_>, amount: Value) -> Self {
        let [within, is_far, spilled] = Self::plan_shift::<ShRUIOp>(rewriter, amount, self.low);
        let Self { low, high } = self.map(|part| rewriter.binary::<ShLIOp>(part, within));
        let high = rewriter.binary::<OrIOp>(high, spilled);
        Self::new(rewriter.select_with(is_far, 0, low), rewriter.select(is_far, low, high))
    }

    pub(super) fn shift_right(self, rewriter: &mut Rewriter<'_>, amount: Value, is_signed: bool) -> Self {
        let [within, is_far, spilled] = Self::plan_shift::<ShLIOp>(rewriter, amount, self.high);
        let low = rewriter.binary::<ShRUIOp>(self.low, within);
        let high = if is_signed {
            rewriter.binary::<ShRSIOp>(self.high, within)
        } else {
            rewriter.binary::<ShRUIOp>(self.high, within)
        };
        let (near, far) =
            (Self::new(rewriter.binary::<OrIOp>(low, spilled), high), Self::extend(rewriter, high, is_signed));
        Self::select(rewriter, is_far, far, near)
    }
}
