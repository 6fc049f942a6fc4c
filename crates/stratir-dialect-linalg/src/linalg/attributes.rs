//! The dialect's attributes.

use stratir::prelude::*;
use stratir_dialect_tensor::interfaces::Iteration;

/// The kind of one loop of a [`GenericOp`](super::GenericOp).
#[enumeration(attribute = "linalg.iterator_type")]
pub enum IteratorType {
    /// Its iterations update different elements.
    Parallel,
    /// Its iterations update the same elements.
    Reduction,
}

impl From<IteratorType> for Iteration {
    fn from(kind: IteratorType) -> Self {
        if kind == IteratorType::Parallel { Self::Parallel } else { Self::Reduction }
    }
}

impl From<Iteration> for IteratorType {
    fn from(kind: Iteration) -> Self {
        if kind == Iteration::Parallel { Self::Parallel } else { Self::Reduction }
    }
}

/// How an input's elements are converted to the type of the destination's.
#[enumeration(attribute = "linalg.type_fn")]
pub enum TypeFn {
    /// Integers are signed, so a true `i1` is -1.
    CastSigned,
    /// Integers are unsigned.
    CastUnsigned,
}

/// Defines the functions of each arity, and the enum of them all, whose numbers follow on from each other.
macro_rules! functions {
    ($($(#[$doc:meta])* $group:ident $name:tt $arity:literal { $($(#[$case_doc:meta])* $case:ident,)* })*) => {
        $(
            $(#[$doc])*
            #[enumeration(attribute = $name)]
            pub enum $group { $($(#[$case_doc])* $case,)* }
        )*

        /// What an [`ElementwiseOp`](super::ElementwiseOp) computes.
        #[enumeration(attribute = "linalg.elementwise_kind")]
        pub enum ElementwiseKind { $($($(#[$case_doc])* $case,)*)* }

        impl ElementwiseKind {
            /// How many inputs it takes.
            pub const fn arity(self) -> usize {
                match self { $($(Self::$case)|* => $arity,)* }
            }
        }
    };
}

functions! {
    /// A function of one float.
    UnaryFn "linalg.unary_fn" 1 {
        /// `e` to its power.
        Exp,
        /// The natural logarithm.
        Log,
        /// The magnitude.
        Abs,
        /// The next integer up.
        Ceil,
        /// The next integer down.
        Floor,
        /// The opposite.
        Negf,
        /// One divided by it.
        Reciprocal,
        /// The nearest integer, with ties away from zero.
        Round,
        /// The square root.
        Sqrt,
        /// One divided by the square root.
        Rsqrt,
        /// Its product with itself.
        Square,
        /// The hyperbolic tangent.
        Tanh,
        /// The error function.
        Erf,
    }

    /// A function of two numbers of one type.
    BinaryFn "linalg.binary_fn" 2 {
        /// The sum, which of two `i1` is their `or`.
        Add,
        /// The difference.
        Sub,
        /// The product, which of two `i1` is their `and`.
        Mul,
        /// The quotient. Integers are signed.
        Div,
        /// The quotient of unsigned integers.
        DivUnsigned,
        /// The greater, or NaN if either is. Integers are signed.
        MaxSigned,
        /// The lesser, or NaN if either is. Integers are signed.
        MinSigned,
        /// The greater of unsigned integers.
        MaxUnsigned,
        /// The lesser of unsigned integers.
        MinUnsigned,
        /// One float to the power of the other.
        Powf,
    }

    /// A function of three values.
    TernaryFn "linalg.ternary_fn" 3 {
        /// The second if the first is true, and otherwise the third.
        Select,
    }
}

/// The sizes of one step of Winograd's convolution: `F_m_r` gives `m` outputs of a filter of `r` weights.
#[enumeration(width = 32)]
pub enum WinogradFmr {
    /// Two outputs, of three weights.
    #[keyword = "F_2_3"]
    F2R3,
    /// Four outputs, of three weights.
    #[keyword = "F_4_3"]
    F4R3,
    /// Two outputs, of five weights.
    #[keyword = "F_2_5"]
    F2R5,
}

impl WinogradFmr {
    /// How many outputs a tile gives in each direction: `m`.
    pub fn outputs(self) -> i64 {
        if self == Self::F4R3 { 4 } else { 2 }
    }

    /// How many weights the filter has in each direction: `r`.
    pub fn weights(self) -> i64 {
        if self == Self::F2R5 { 5 } else { 3 }
    }

    /// How many inputs a tile takes in each direction.
    pub fn inputs(self) -> i64 {
        self.outputs() + self.weights() - 1
    }
}
