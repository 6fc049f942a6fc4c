//! The integer ops of two operands and one result.

use stratir::num::{Int, IntOp};
use stratir::prelude::*;

use super::index_width::on_target;
use super::integer_patterns::narrow_bitwise;
use super::integer_patterns::{add_negation, cancel_minuend, invert_comparison, merge_factors, merge_terms};
use super::{IntegerLike, OverflowFlags};
use stratir::elementwise::Elements;

/// Each op is plain, has `overflow` flags, or may be `exact`.
macro_rules! integer_ops {
    ($($(#[$doc:meta])* $op:ident $name:tt $kind:ident [$($traits:tt)*] [$($more:tt)*] $($patterns:ident)*;)*) => {$(
        integer_ops!(@$kind $(#[$doc])* $op [
            $name,
            traits(SameOperandsAndResultType, Elementwise, $($traits)*),
            implements(Fold, $($more)*),
            patterns($($patterns),*)
        ]);
    )*};
    (@plain $(#[$doc:meta])* $op:ident $options:tt) => {
        integer_ops!(@define $(#[$doc])* $op $options "$lhs `,` $rhs attr-dict `:` type($result)" {});
    };
    (@overflow $(#[$doc:meta])* $op:ident $options:tt) => {
        integer_ops!(@define $(#[$doc])* $op $options
            "$lhs `,` $rhs (`overflow` `` $overflow_flags^)? attr-dict `:` type($result)" {
            /// Which kinds of overflow make the result poison.
            #[default(OverflowFlags::NONE)]
            overflow_flags: Property<OverflowFlags>,
        });
    };
    (@exact $(#[$doc:meta])* $op:ident $options:tt) => {
        integer_ops!(@define $(#[$doc])* $op $options
            "$lhs `,` $rhs (`exact` $is_exact^)? attr-dict `:` type($result)" {
            /// Whether the result is poison if it had to be rounded.
            is_exact: Property<Flag>,
        });
    };
    (@define $(#[$doc:meta])* $op:ident [$($options:tt)*] $format:tt {$($fields:tt)*}) => {
        $(#[$doc])*
        #[op($($options)*, camel_case, format = $format)]
        pub struct $op {
            /// The first operand.
            lhs: Operand<IntegerLike>,
            /// The second operand.
            rhs: Operand<IntegerLike>,
            $($fields)*
            /// The result.
            result: OpResult<IntegerLike>,
        }
    };
}

integer_ops! {
    /// The sum, which wraps unless a flag says otherwise.
    AddIOp "arith.addi" overflow [Pure, Commutative] [] merge_terms add_negation;
    /// The difference, which wraps unless a flag says otherwise.
    SubIOp "arith.subi" overflow [Pure] [] merge_terms cancel_minuend;
    /// The product, which wraps unless a flag says otherwise.
    MulIOp "arith.muli" overflow [Pure, Commutative] [ValueNames] merge_factors;
    /// The unsigned quotient, rounded down. A zero divisor is undefined behaviour.
    DivUIOp "arith.divui" exact [NoMemoryEffect] [Speculation];
    /// The signed quotient, rounded toward zero. A zero divisor or overflow is undefined behaviour.
    DivSIOp "arith.divsi" exact [NoMemoryEffect] [Speculation];
    /// The unsigned quotient, rounded up. A zero divisor is undefined behaviour.
    CeilDivUIOp "arith.ceildivui" plain [NoMemoryEffect] [Speculation];
    /// The signed quotient, rounded up. A zero divisor or overflow is undefined behaviour.
    CeilDivSIOp "arith.ceildivsi" plain [NoMemoryEffect] [Speculation];
    /// The signed quotient, rounded down. A zero divisor or overflow is undefined behaviour.
    FloorDivSIOp "arith.floordivsi" plain [NoMemoryEffect] [Speculation];
    /// The unsigned remainder. A zero divisor is undefined behaviour.
    RemUIOp "arith.remui" plain [NoMemoryEffect] [Speculation];
    /// The remainder with the dividend's sign. A zero divisor, or a quotient that overflows, is undefined behaviour.
    RemSIOp "arith.remsi" plain [NoMemoryEffect] [Speculation];
    /// The bits that are set in both operands.
    AndIOp "arith.andi" plain [Pure, Commutative, Idempotent] [] narrow_bitwise;
    /// The bits that are set in either operand.
    OrIOp "arith.ori" plain [Pure, Commutative, Idempotent] [] narrow_bitwise;
    /// The bits in which the operands differ.
    XOrIOp "arith.xori" plain [Pure, Commutative] [] invert_comparison narrow_bitwise;
    /// `lhs` shifted left. An amount of the width or more gives poison.
    ShLIOp "arith.shli" overflow [Pure] [];
    /// `lhs` shifted right, with zeros coming in. An amount of the width or more gives poison.
    ShRUIOp "arith.shrui" exact [Pure] [];
    /// `lhs` shifted right, with copies of its sign coming in. An amount of the width or more gives poison.
    ShRSIOp "arith.shrsi" exact [Pure] [];
    /// The greater signed value.
    MaxSIOp "arith.maxsi" plain [Pure, Commutative] [];
    /// The greater unsigned value.
    MaxUIOp "arith.maxui" plain [Pure, Commutative] [];
    /// The lesser signed value.
    MinSIOp "arith.minsi" plain [Pure, Commutative] [];
    /// The lesser unsigned value.
    MinUIOp "arith.minui" plain [Pure, Commutative] [];
}

/// Whether a division is defined for every dividend.
fn has_safe_divisor(op: Op, ir: &Ir, operation: IntOp) -> bool {
    let divisor = op.operand(ir, 1);
    let is_unsafe = |element: &Int| {
        let [held] = on_target(op, ir, [element]);
        !operation.is_always_defined(&held)
    };
    Elements::of(&FoldContext::new(ir), divisor).is_some_and(|elements| !elements.stored().iter().any(is_unsafe))
}

macro_rules! divisions {
    ($($op:ident),*) => {$(
        impl Speculation for $op {
            fn can_speculate(self, ir: &Ir) -> bool {
                has_safe_divisor(self.into(), ir, Self::OPERATION)
            }
        }
    )*};
}

divisions!(DivUIOp, CeilDivUIOp, RemUIOp, DivSIOp, CeilDivSIOp, FloorDivSIOp, RemSIOp);

impl ValueNames for MulIOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        let is_vscale = |value: Value| value.defining_op(ir).is_some_and(|op| op.name(ir) == "vector.vscale");
        let (lhs, rhs, result) = (self.lhs(ir), self.rhs(ir), self.result(ir));
        if Index::accepts(result.ty(ir), ir)
            && let Some((factor, _)) = [(lhs, rhs), (rhs, lhs)].into_iter().find(|pair| is_vscale(pair.1))
            && let Some(factor) = FoldContext::new(ir).int(factor)
        {
            hints.name(result, format!("c{}_vscale", factor.display_signed()));
        }
    }
}
