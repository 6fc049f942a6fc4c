//! Each dialect has its own enum of predicates, for its own syntax. What they mean is in [`stratir::num`].

/// Converts an enum of predicates to the comparisons of the same names.
macro_rules! comparisons {
    (integers: $predicate:ident) => {
        comparisons!($predicate as IntComparison: Eq Ne Slt Sle Sgt Sge Ult Ule Ugt Uge);
    };
    (floats: $predicate:ident) => {
        comparisons!($predicate as FloatComparison: False Oeq Ogt Oge Olt Ole One Ord Ueq Ugt Uge Ult Ule Une Uno True);
    };
    ($predicate:ident as $comparison:ident: $($case:ident)*) => {
        impl From<$predicate> for stratir::num::$comparison {
            #[inline]
            fn from(predicate: $predicate) -> Self {
                match predicate {
                    $($predicate::$case => Self::$case,)*
                }
            }
        }
    };
}

pub(crate) use comparisons;
