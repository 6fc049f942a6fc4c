//! What comparisons of scalars answer.

use std::cmp::Ordering;

use super::{Float, Int};

/// A comparison of two integers. `S` reads them as signed, and `U` as unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are LLVM's and MLIR's")]
pub enum IntComparison {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl IntComparison {
    /// Whether it holds for two integers of one width.
    #[inline]
    pub fn holds(self, lhs: &Int, rhs: &Int) -> bool {
        self.accepts(if self.is_signed() { lhs.cmp_signed(rhs) } else { lhs.cmp_unsigned(rhs) })
    }

    /// Whether it orders its operands as signed numbers.
    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge)
    }

    /// Whether it holds for operands that are in this order.
    #[inline]
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }
}

/// A comparison of two floats. If one is NaN, those with `O` are false and those with `U` are true.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names are LLVM's and MLIR's")]
pub enum FloatComparison {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    /// Neither operand is NaN.
    Ord,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    /// An operand is NaN.
    Uno,
    True,
}

impl FloatComparison {
    /// Whether it holds for two floats of one format. The two zeros are equal.
    #[inline]
    pub fn holds(self, lhs: Float, rhs: Float) -> bool {
        self.accepts(lhs.compare(rhs))
    }

    /// Whether it holds for operands that are in this order, or in none because one is NaN.
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        use FloatComparison::*;
        let Some(order) = order else { return matches!(self, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True) };
        match self {
            False | Uno => false,
            Oeq | Ueq => order.is_eq(),
            Ogt | Ugt => order.is_gt(),
            Oge | Uge => order.is_ge(),
            Olt | Ult => order.is_lt(),
            Ole | Ule => order.is_le(),
            One | Une => order.is_ne(),
            Ord | True => true,
        }
    }
}

/// Converts a dialect's own enum of predicates to the [`IntComparison`]s or [`FloatComparison`]s of the same names:
/// `comparisons!(integers: MyPredicate)` or `comparisons!(floats: MyPredicate)`.
#[macro_export]
macro_rules! comparisons {
    (integers: $predicate:ident) => {
        $crate::comparisons!($predicate as IntComparison: Eq Ne Slt Sle Sgt Sge Ult Ule Ugt Uge);
    };
    (floats: $predicate:ident) => {
        $crate::comparisons!($predicate as FloatComparison: False Oeq Ogt Oge Olt Ole One Ord Ueq Ugt Uge Ult Ule Une Uno True);
    };
    ($predicate:ident as $comparison:ident: $($case:ident)*) => {
        impl From<$predicate> for $crate::num::$comparison {
            #[inline]
            fn from(predicate: $predicate) -> Self {
                match predicate {
                    $($predicate::$case => Self::$case,)*
                }
            }
        }
    };
}
