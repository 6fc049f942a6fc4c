//! Integer and float arithmetic.

use stratir::num::{Int, IntOp};
use stratir::prelude::*;

use super::constants::{fold_binary, fold_to_int, int_constant, width_of};
use super::properties::OverflowClause;
use crate::llvm::{FastMathFlags, LlvmFloat, OverflowFlags, ScalarOrVector};

macro_rules! integer_ops {
    ($format:literal $flag:tt $($(#[$doc:meta])* $op:ident($name:literal, $($option:tt)*) = $operation:ident $(.$rule:ident($argument:expr))*;)*) => {$(
        integer_ops!(@one $format $flag $(#[$doc])* $op $name $($option)*);

        impl $op {
            pub(crate) const OPERATION: IntOp = IntOp::$operation;
        }

        impl Fold for $op {
            fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
                Rules::new(Self::OPERATION)$(.$rule($argument))*.fold(self.into(), ir)
            }
        }
    )*};
    (@one $format:literal {$($flag:tt)*} $(#[$doc:meta])* $op:ident $name:literal $($trait:ident)|+ $(, $more:ident)?) => {
        $(#[$doc])*
        #[op($name, traits(SameOperandsAndResultType, ContextFree, $($trait),+), implements(Fold $(, $more)?), camel_case, patterns(super::peephole::use_known_bits), format = $format)]
        pub struct $op {
            lhs: Operand<ScalarOrVector<SignlessInteger>>,
            rhs: Operand<ScalarOrVector<SignlessInteger>>,
            $($flag)*
            result: OpResult<ScalarOrVector<SignlessInteger>>,
        }
    };
}

integer_ops! {
    "$lhs `,` $rhs ($overflow_flags^)? attr-dict `:` type($result)"
    {
        /// The kinds of overflow that make the result poison.
        #[default(OverflowFlags::NONE)]
        overflow_flags: Property<OverflowClause>,
    }
    /// Wrapping addition.
    AddOp("llvm.add", Pure | Commutative) = Add.identity(Int::is_zero);
    /// Wrapping subtraction.
    SubOp("llvm.sub", Pure) = Sub.identity(Int::is_zero).with_itself(Same::Zero);
    /// Wrapping multiplication.
    MulOp("llvm.mul", Pure | Commutative) = Mul.identity(Int::is_one).absorbing(Int::is_zero);
    /// Shifts left. It is poison if `rhs` is not below the width.
    ShlOp("llvm.shl", Pure) = Shl.identity(Int::is_zero);
}

integer_ops! {
    "(`exact` $is_exact^)? $lhs `,` $rhs attr-dict `:` type($result)"
    {
        /// Whether the result is poison if it is rounded.
        is_exact: Property<Flag>,
    }
    /// Unsigned division, rounding down. Division by zero is undefined behaviour.
    UDivOp("llvm.udiv", NoMemoryEffect, Speculation) = UDiv.identity(Int::is_one);
    /// Signed division, rounding toward zero. Division by zero, and overflow, are undefined behaviour.
    SDivOp("llvm.sdiv", NoMemoryEffect, Speculation) = SDiv.identity(Int::is_one);
    /// Shifts right, filling with zeros. It is poison if `rhs` is not below the width.
    LShrOp("llvm.lshr", Pure) = LShr.identity(Int::is_zero);
    /// Shifts right, filling with the sign. It is poison if `rhs` is not below the width.
    AShrOp("llvm.ashr", Pure) = AShr.identity(Int::is_zero);
}

integer_ops! {
    "$lhs `,` $rhs attr-dict `:` type($result)"
    {}
    /// The remainder of [`UDivOp`], which is undefined where that is.
    URemOp("llvm.urem", NoMemoryEffect, Speculation) = URem.with_itself(Same::Zero);
    /// The remainder of [`SDivOp`], which is undefined where that is. It has the sign of `lhs`.
    SRemOp("llvm.srem", NoMemoryEffect, Speculation) = SRem.with_itself(Same::Zero);
    /// Bitwise and.
    AndOp("llvm.and", Pure | Commutative) = And.identity(Int::is_all_ones).absorbing(Int::is_zero).with_itself(Same::Operand);
    /// Bitwise exclusive or.
    XorOp("llvm.xor", Pure | Commutative) = Xor.identity(Int::is_zero).with_itself(Same::Zero);
}

integer_ops! {
    "(`disjoint` $is_disjoint^)? $lhs `,` $rhs attr-dict `:` type($result)"
    {
        /// Whether the result is poison if a bit is set in both operands.
        is_disjoint: Property<Flag>,
    }
    /// Bitwise or.
    OrOp("llvm.or", Pure | Commutative) = Or.identity(Int::is_zero).absorbing(Int::is_all_ones).with_itself(Same::Operand);
}

/// What `x op x` is.
enum Same {
    Unknown,
    Zero,
    Operand,
}

/// How an integer op folds. Flags are ignored: they only make results poison, and any value may stand for poison.
struct Rules {
    operation: IntOp,
    /// Whether `x op c` is `x`.
    identity: fn(&Int) -> bool,
    /// Whether `x op c` is `c`.
    absorbing: fn(&Int) -> bool,
    same: Same,
}

impl Rules {
    fn new(operation: IntOp) -> Self {
        Self { operation, identity: |_| false, absorbing: |_| false, same: Same::Unknown }
    }

    fn identity(self, identity: fn(&Int) -> bool) -> Self {
        Self { identity, ..self }
    }

    fn absorbing(self, absorbing: fn(&Int) -> bool) -> Self {
        Self { absorbing, ..self }
    }

    fn with_itself(self, same: Same) -> Self {
        Self { same, ..self }
    }

    fn fold(&self, op: Op, ir: &FoldContext<'_>) -> Option<Folded> {
        let (lhs, rhs) = (op.operand(ir, 0), op.operand(ir, 1));
        match (int_constant(ir, rhs), &self.same) {
            (Some(right), _) if (self.identity)(&right) => Folded::to(lhs),
            (Some(right), _) if (self.absorbing)(&right) => Folded::to(rhs),
            (None, Same::Zero) if lhs == rhs => fold_to_int(ir, op.result_at(ir, 0), Int::zero(width_of(ir, lhs))),
            (None, Same::Operand) if lhs == rhs => Folded::to(lhs),
            _ => fold_binary(op, ir, |a, b| self.operation.compute(a, b).ok()),
        }
    }
}

macro_rules! divisions {
    ($($op:ident),*) => {$(
        impl Speculation for $op {
            fn can_speculate(self, ir: &Ir) -> bool {
                let divisor = int_constant(&FoldContext::new(ir), self.rhs(ir));
                divisor.is_some_and(|divisor| Self::OPERATION.is_always_defined(&divisor))
            }
        }
    )*};
}

divisions!(UDivOp, URemOp, SDivOp, SRemOp);

macro_rules! float_ops {
    ($($(#[$doc:meta])* $op:ident = $name:literal;)*) => {$(
        $(#[$doc])*
        #[op($name, traits(Pure, SameOperandsAndResultType), camel_case, format = "$lhs `,` $rhs attr-dict `:` type($result)")]
        pub struct $op {
            lhs: Operand<ScalarOrVector<LlvmFloat>>,
            rhs: Operand<ScalarOrVector<LlvmFloat>>,
            /// What may be assumed of the operands and the result.
            #[default(FastMathFlags::NONE)]
            fastmath_flags: Property<FastMathFlags>,
            result: OpResult<ScalarOrVector<LlvmFloat>>,
        }
    )*};
}

float_ops! {
    /// Float addition.
    FAddOp = "llvm.fadd";
    /// Float subtraction.
    FSubOp = "llvm.fsub";
    /// Float multiplication.
    FMulOp = "llvm.fmul";
    /// Float division.
    FDivOp = "llvm.fdiv";
    /// The remainder of a float division that rounds toward zero, as C's `fmod`.
    FRemOp = "llvm.frem";
}

/// Flips the sign bit of a float.
#[op(
    "llvm.fneg",
    traits(Pure, SameOperandsAndResultType),
    implements(Fold),
    camel_case,
    format = "$input attr-dict `:` type($result)"
)]
pub struct FNegOp {
    input: Operand<ScalarOrVector<LlvmFloat>>,
    /// What may be assumed of the operand and the result.
    #[default(FastMathFlags::NONE)]
    fastmath_flags: Property<FastMathFlags>,
    result: OpResult<ScalarOrVector<LlvmFloat>>,
}

impl Fold for FNegOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(self.input(ir).defined_by::<Self>(ir)?.input(ir))
    }
}
