//! The flags, predicates and modes that ops carry.

use std::cmp::Ordering;

use stratir::num::{Float, FloatComparison, Int, IntComparison, Rounding};
use stratir::prelude::*;

use stratir::comparisons;

/// What a float op may assume, and how far its result may stray from IEEE 754's.
#[flags(attribute = "arith.fastmath", separator = ",")]
pub enum FastMathFlags {
    /// Nothing.
    None = 0,
    /// Operations may be regrouped.
    Reassoc = 1,
    /// A NaN operand or result makes the result poison.
    Nnan = 2,
    /// An infinite operand or result makes the result poison.
    Ninf = 4,
    /// The sign of a zero does not matter.
    Nsz = 8,
    /// A division may become a multiplication by the reciprocal.
    Arcp = 16,
    /// Operations may be fused, with no rounding between them.
    Contract = 32,
    /// Functions may be approximated.
    Afn = 64,
    /// All of these.
    Fast = 127,
}

/// Which kinds of overflow make an integer op's result poison.
#[flags(attribute = "arith.overflow", separator = ", ")]
pub enum OverflowFlags {
    /// Neither: the result wraps.
    None = 0,
    /// Overflow of the signed values.
    Nsw = 1,
    /// Overflow of the unsigned values.
    Nuw = 2,
}

/// Which neighbour stands for a number that the result type cannot hold.
#[enumeration(width = 32)]
pub enum RoundingMode {
    /// The nearer one, or on a tie the even one.
    ToNearestEven = 0,
    /// The lesser one.
    Downward = 1,
    /// The greater one.
    Upward = 2,
    /// The one nearer to zero.
    TowardZero = 3,
    /// The nearer one, or on a tie the one farther from zero.
    ToNearestAway = 4,
}

impl From<RoundingMode> for Rounding {
    fn from(mode: RoundingMode) -> Self {
        match mode {
            RoundingMode::ToNearestEven => Self::NearestEven,
            RoundingMode::Downward => Self::Downward,
            RoundingMode::Upward => Self::Upward,
            RoundingMode::TowardZero => Self::TowardZero,
            RoundingMode::ToNearestAway => Self::NearestAway,
        }
    }
}

/// How `arith.cmpi` compares. `s` reads the operands as signed, and `u` as unsigned.
#[enumeration]
pub enum CmpIPredicate {
    Eq = 0,
    Ne = 1,
    Slt = 2,
    Sle = 3,
    Sgt = 4,
    Sge = 5,
    Ult = 6,
    Ule = 7,
    Ugt = 8,
    Uge = 9,
}

comparisons!(integers: CmpIPredicate);

impl CmpIPredicate {
    /// Whether it holds for two integers of one width.
    pub fn holds(self, lhs: &Int, rhs: &Int) -> bool {
        IntComparison::from(self).holds(lhs, rhs)
    }

    pub(super) fn is_signed(self) -> bool {
        IntComparison::from(self).is_signed()
    }

    pub(super) fn accepts(self, order: Ordering) -> bool {
        IntComparison::from(self).accepts(order)
    }

    /// The predicate that holds exactly when this one does not.
    pub fn inverse(self) -> Self {
        use CmpIPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The predicate that gives the same answer once the operands are exchanged.
    pub fn swapped(self) -> Self {
        use CmpIPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }
}

/// How `arith.cmpf` compares. If an operand is NaN, those with `o` are false and those with `u` are true.
#[enumeration]
pub enum CmpFPredicate {
    False = 0,
    Oeq = 1,
    Ogt = 2,
    Oge = 3,
    Olt = 4,
    Ole = 5,
    One = 6,
    /// Neither operand is NaN.
    Ord = 7,
    Ueq = 8,
    Ugt = 9,
    Uge = 10,
    Ult = 11,
    Ule = 12,
    Une = 13,
    /// An operand is NaN.
    Uno = 14,
    True = 15,
}

comparisons!(floats: CmpFPredicate);

impl CmpFPredicate {
    /// Whether it holds for two floats of one format.
    pub fn holds(self, lhs: Float, rhs: Float) -> bool {
        FloatComparison::from(self).holds(lhs, rhs)
    }

    pub(super) fn accepts(self, order: Option<Ordering>) -> bool {
        FloatComparison::from(self).accepts(order)
    }
}

/// How an atomic update or a reduction in another dialect combines two values.
#[enumeration]
pub enum AtomicRmwKind {
    Addf = 0,
    Addi = 1,
    Andi = 2,
    Assign = 3,
    Maximumf = 4,
    Maxnumf = 5,
    Maxs = 6,
    Maxu = 7,
    Minimumf = 8,
    Minnumf = 9,
    Mins = 10,
    Minu = 11,
    Mulf = 12,
    Muli = 13,
    Ori = 14,
    Xori = 15,
}
