//! Conversions between number types. Each keeps the shape of its operand.

use stratir::builtin::{MemRefType, RankedTensorType};
use stratir::prelude::*;
use stratir::type_constraint;

use super::cast_folds::{convert_directly, extend_less, keep_zero_extension, shift_in_zeros};
use super::matching::element_width;
use super::{FastMathFlags, OverflowFlags, RoundingMode};

type Integers = Like<SignlessInteger>;
type Floats = Like<AnyFloat>;

fn is_like_or_memref<C: TypeConstraint>(ty: Type, context: &Context) -> bool {
    Like::<C>::accepts(ty, context) || ty.is::<MemRefType>(context) && C::accepts(ty.element_or_self(context), context)
}

type_constraint! {
    Indices = "a signless integer or index, or a vector, tensor or memref of that",
        is_like_or_memref::<Either<SignlessInteger, Index>>;
    Bits = "a signless integer or float, or a vector, tensor or memref of that",
        is_like_or_memref::<Either<SignlessInteger, AnyFloat>>;
}

/// What a cast asks of the element types.
#[derive(Clone, Copy)]
enum Rule {
    Any,
    Wider,
    Narrower,
    SameWidth,
    OneIndex,
}

fn verify_cast(op: Op, ir: &Ir, rule: Rule) -> Result<()> {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result_at(ir, 0).ty(ir));
    let is_index = |ty: Type| Index::accepts(ty.element_or_self(ir), ir);
    let order = element_width(to, ir).cmp(&element_width(from, ir));
    let has_same_sizes = match AnyTensor::accepts(from, ir) {
        true => from.is::<RankedTensorType>(ir) && from.ranked_shape(ir) == to.ranked_shape(ir),
        false => stratir::builtin::have_compatible_shapes(from, to, ir),
    };
    let problem = match rule {
        _ if !has_same_sizes => "both need the same shape, of known rank",
        Rule::Wider if !order.is_gt() => "the result must be wider",
        Rule::Narrower if !order.is_lt() => "the result must be narrower",
        Rule::SameWidth if order.is_ne() => "both need the same width",
        Rule::OneIndex if is_index(from) == is_index(to) => "exactly one must be of index",
        _ => return Ok(()),
    };
    Err(op.error(ir, format_args!("cannot convert {} to {}: {problem}", from.display(ir), to.display(ir))))
}

macro_rules! casts {
    ($($(#[$doc:meta])* $op:ident $name:tt $from:ident -> $to:ident, $rule:ident [$($patterns:tt)*];)*) => {$(
        cast! {
            $(#[$doc])*
            $op $name $from -> $to, $rule [implements(Verify, Fold), patterns($($patterns)*)]
            "$input attr-dict `:` type($input) `to` type($result)" {}
        }
    )*};
}

macro_rules! cast {
    ($(#[$doc:meta])* $op:ident $name:tt $from:ident -> $to:ident, $rule:ident [$($options:tt)*] $format:tt
     {$($fields:tt)*}) => {
        $(#[$doc])*
        #[op($name, traits(Pure, Elementwise, ContextFree), $($options)*, format = $format)]
        pub struct $op {
            /// What is converted.
            input: Operand<$from>,
            $($fields)*
            /// What it becomes.
            result: OpResult<$to>,
        }

        impl Verify for $op {
            fn verify_op(self, ir: &Ir) -> Result<()> {
                verify_cast(self.into(), ir, Rule::$rule)
            }
        }
    };
}

casts! {
    /// Widens an integer with zeros.
    ExtUIOp "arith.extui" Integers -> Integers, Wider [];
    /// Widens an integer with copies of its sign.
    ExtSIOp "arith.extsi" Integers -> Integers, Wider [keep_zero_extension];
    /// The float nearest to an unsigned integer.
    UIToFPOp "arith.uitofp" Integers -> Floats, Any [];
    /// The float nearest to a signed integer.
    SIToFPOp "arith.sitofp" Integers -> Floats, Any [];
    /// The integer part of a float, or poison if no unsigned result is that.
    FPToUIOp "arith.fptoui" Floats -> Integers, Any [];
    /// The integer part of a float, or poison if no signed result is that.
    FPToSIOp "arith.fptosi" Floats -> Integers, Any [];
    /// Converts to or from `index`, by widening with copies of the sign or by keeping the low bits.
    IndexCastOp "arith.index_cast" Indices -> Indices, OneIndex [];
    /// Converts to or from `index`, by widening with zeros or by keeping the low bits.
    IndexCastUIOp "arith.index_castui" Indices -> Indices, OneIndex [];
    /// The same bits, as another type.
    BitcastOp "arith.bitcast" Bits -> Bits, SameWidth [];
}

cast! {
    /// The low bits of an integer.
    TruncIOp "arith.trunci" Integers -> Integers, Narrower
    [implements(Verify, Fold), patterns(extend_less, shift_in_zeros), camel_case]
    "$input (`overflow` `` $overflow_flags^)? attr-dict `:` type($input) `to` type($result)" {
        /// Whether the result is poison if its signed, or unsigned, value is not that of the input.
        #[default(OverflowFlags::NONE)]
        overflow_flags: Property<OverflowFlags>,
    }
}

cast! {
    /// Converts a float to a wider format.
    ExtFOp "arith.extf" Floats -> Floats, Wider [implements(Verify, Fold)]
    "$input (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)" {
        /// What it may assume.
        fastmath: Option<Property<FastMathFlags>>,
    }
}

cast! {
    /// Rounds a float to a narrower format.
    TruncFOp "arith.truncf" Floats -> Floats, Narrower [implements(Verify, Fold), patterns(convert_directly)]
    "$input ($rounding_mode^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `to` type($result)" {
        /// How it rounds, if not in the default way.
        #[name = "roundingmode"]
        rounding_mode: Option<Property<RoundingMode>>,
        /// What it may assume.
        fastmath: Option<Property<FastMathFlags>>,
    }
}

cast! {
    /// Converts a float to a wider format, and multiplies it by a power of two.
    ScalingExtFOp "arith.scaling_extf" Floats -> Floats, Wider [implements(Verify)]
    "$input `,` $scale (`fastmath` `` $fastmath^)? attr-dict `:` type($input) `,` type($scale) `to` type($result)" {
        /// What gives the power of two, once it is converted to `f8E8M0FNU`.
        scale: Operand<Floats>,
        /// What it may assume.
        fastmath: Option<Property<FastMathFlags>>,
    }
}

cast! {
    /// Divides a float by a power of two, and rounds it to a narrower format.
    ScalingTruncFOp "arith.scaling_truncf" Floats -> Floats, Narrower [implements(Verify)]
    "$input `,` $scale ($rounding_mode^)? (`fastmath` `` $fastmath^)? attr-dict \
     `:` type($input) `,` type($scale) `to` type($result)" {
        /// What gives the power of two, once it is converted to `f8E8M0FNU`.
        scale: Operand<Floats>,
        /// How it rounds, if not in the default way.
        #[name = "roundingmode"]
        rounding_mode: Option<Property<RoundingMode>>,
        /// What it may assume.
        fastmath: Option<Property<FastMathFlags>>,
    }
}
