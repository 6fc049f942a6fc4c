//! The ops of `stablehlo` that work element by element.

use stratir::prelude::*;

use crate::syntax::forms;
use crate::verify::elementwise as check;
use crate::{ComparisonDirection, ComparisonType};

unary! {
    register_unary forms::SAME;
    /// The absolute value, or the modulus of a complex number.
    AbsOp "stablehlo.abs" check::magnitude;
    /// The least integer that is not less.
    CeilOp "stablehlo.ceil" check::float;
    /// The number of zero bits before the highest one.
    CountLeadingZerosOp "stablehlo.count_leading_zeros" check::integer;
    /// The greatest integer that is not greater.
    FloorOp "stablehlo.floor" check::float;
    /// The imaginary part.
    ImagOp "stablehlo.imag" check::part;
    /// Whether it is neither infinite nor NaN.
    IsFiniteOp "stablehlo.is_finite" check::float_test;
    /// `-x`.
    NegateOp "stablehlo.negate" check::number;
    /// The complement of each bit.
    NotOp "stablehlo.not" check::bits;
    /// The number of bits that are set.
    PopcntOp "stablehlo.popcnt" check::integer;
    /// The real part.
    RealOp "stablehlo.real" check::part;
    /// The nearest integer, with ties away from zero.
    RoundNearestAfzOp "stablehlo.round_nearest_afz" check::float;
    /// The nearest integer, with ties to the even one.
    RoundNearestEvenOp "stablehlo.round_nearest_even" check::float;
    /// `x / abs(x)`, or `x` if that is zero or NaN.
    SignOp "stablehlo.sign" check::signed;
}

elementwise! {
    register_approximated {
        /// The argument.
        input: Operand,
        /// How exact the result must be.
        result_accuracy: Option<Property<Attribute>>,
        /// The function of each element.
        result: OpResult,
    } forms::SAME;
    /// The cube root.
    CbrtOp "stablehlo.cbrt" check::inexact;
    /// The cosine.
    CosineOp "stablehlo.cosine" check::inexact;
    /// `e^x`.
    ExponentialOp "stablehlo.exponential" check::inexact;
    /// `e^x - 1`, exact near zero.
    ExponentialMinusOneOp "stablehlo.exponential_minus_one" check::inexact;
    /// The natural logarithm.
    LogOp "stablehlo.log" check::inexact;
    /// `log(1 + x)`, exact near zero.
    LogPlusOneOp "stablehlo.log_plus_one" check::inexact;
    /// `1 / (1 + e^-x)`.
    LogisticOp "stablehlo.logistic" check::inexact;
    /// `1 / sqrt(x)`.
    RsqrtOp "stablehlo.rsqrt" check::inexact;
    /// The sine.
    SineOp "stablehlo.sine" check::inexact;
    /// The square root.
    SqrtOp "stablehlo.sqrt" check::inexact;
    /// The tangent.
    TanOp "stablehlo.tan" check::inexact;
    /// The hyperbolic tangent.
    TanhOp "stablehlo.tanh" check::inexact;
}

binary! {
    register_binary forms::SAME;
    /// The sum, which wraps. Of booleans, their disjunction.
    AddOp "stablehlo.add" check::any;
    /// The conjunction of each pair of bits.
    AndOp "stablehlo.and" check::bits;
    /// The angle of the point whose `y` and `x` they are.
    Atan2Op "stablehlo.atan2" check::inexact;
    /// The quotient. An integer divided by zero has all bits set.
    DivideOp "stablehlo.divide" check::number;
    /// The greater, or NaN if either is.
    MaximumOp "stablehlo.maximum" check::any;
    /// The lesser, or NaN if either is.
    MinimumOp "stablehlo.minimum" check::any;
    /// The product, which wraps. Of booleans, their conjunction.
    MultiplyOp "stablehlo.multiply" check::any;
    /// The disjunction of each pair of bits.
    OrOp "stablehlo.or" check::bits;
    /// The first to the power of the second.
    PowerOp "stablehlo.power" check::number;
    /// The remainder, with the sign of the dividend. That of an integer by zero is the dividend.
    RemainderOp "stablehlo.remainder" check::number;
    /// A shift to the left. One by the width or more gives zero.
    ShiftLeftOp "stablehlo.shift_left" check::integer;
    /// A shift to the right that copies the highest bit.
    ShiftRightArithmeticOp "stablehlo.shift_right_arithmetic" check::integer;
    /// A shift to the right that brings in zeros.
    ShiftRightLogicalOp "stablehlo.shift_right_logical" check::integer;
    /// The difference, which wraps.
    SubtractOp "stablehlo.subtract" check::number;
    /// Whether each pair of bits differs.
    XorOp "stablehlo.xor" check::bits;
}

define! {
    register_others [traits(Pure, ContextFree), implements(Verify), format = custom]
    /// Complex numbers from their real and imaginary parts.
    ComplexOp "stablehlo.complex", check::complex, forms::COMPLEX => {
        /// The first argument.
        lhs: Operand,
        /// The second argument.
        rhs: Operand,
        /// The result.
        result: OpResult,
    }
    /// Compares each pair of elements.
    CompareOp "stablehlo.compare", check::compare, forms::COMPARE => {
        /// The first argument.
        lhs: Operand,
        /// The second argument.
        rhs: Operand,
        /// The relation.
        comparison_direction: Property<ComparisonDirection>,
        /// The order, which by default is that of the type.
        compare_type: Option<Property<ComparisonType>>,
        /// The result.
        result: OpResult,
    }
    /// Takes each element from one of two tensors.
    SelectOp "stablehlo.select", check::select, forms::SELECT => {
        /// The choice for each element, or one for all.
        pred: Operand,
        /// What is taken where that is true.
        on_true: Operand,
        /// What is taken elsewhere.
        on_false: Operand,
        /// The result.
        result: OpResult,
    }
    /// Keeps each element between two bounds.
    ClampOp "stablehlo.clamp", check::clamp, forms::SAME => {
        /// The lower bound for each element, or one for all.
        min: Operand,
        /// The tensor.
        input: Operand,
        /// The upper bound, likewise.
        max: Operand,
        /// The result.
        result: OpResult,
    }
    /// Rounds as a conversion to a narrower float and back would.
    ReducePrecisionOp "stablehlo.reduce_precision", check::reduce_precision, forms::REDUCE_PRECISION => {
        /// The tensor.
        input: Operand,
        /// The width of the narrower exponent.
        exponent_bits: Property<i32>,
        /// The width of the narrower fraction.
        mantissa_bits: Property<i32>,
        /// The result.
        result: OpResult,
    }
    /// The same bits as another type. The narrower type has a last dimension for its pieces, lowest first.
    BitcastConvertOp "stablehlo.bitcast_convert", check::bitcast, forms::FUNCTIONAL => {
        /// The tensor.
        input: Operand,
        /// The result.
        result: OpResult,
    }
}
