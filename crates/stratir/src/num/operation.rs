//! The one table of what scalar operations compute. Folds, and the evaluation of initializers, all read it.
//!
//! Flags such as `nsw` are left out. They only make more results poison, and any value may stand for poison.

use super::{Float, FloatComparison, FloatFormat, Int, IntComparison};

/// Any operation on scalars, whatever a dialect calls it.
///
/// ```
/// use stratir::num::{Int, IntOp, NoValue, Scalar, ScalarOp, ScalarType};
///
/// let byte = |value| Scalar::Int(Int::from_i64(8, value));
/// let divide = |a, b| ScalarOp::Int(IntOp::FloorSDiv).evaluate(&[byte(a), byte(b)], ScalarType::Int(8));
/// assert_eq!(divide(-7, 2), Ok(byte(-4)));
/// assert_eq!(divide(-128, -1), Err(NoValue::Undefined));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScalarOp {
    /// Arithmetic on two integers.
    Int(IntOp),
    /// Arithmetic on two floats.
    Float(FloatOp),
    /// A float with the opposite sign.
    Negate,
    /// A comparison of two integers, which gives one bit.
    CompareInts(IntComparison),
    /// A comparison of two floats, which gives one bit.
    CompareFloats(FloatComparison),
    /// A conversion to the type of the result.
    Cast(Cast),
}

impl ScalarOp {
    /// Its result on constants. Only a cast reads `result`.
    ///
    /// # Panics
    ///
    /// If the operation does not take so many operands, or operands of those types.
    #[track_caller]
    pub fn evaluate(self, operands: &[Scalar], result: ScalarType) -> Result<Scalar, NoValue> {
        Ok(match (self, operands) {
            (Self::Int(op), [Scalar::Int(a), Scalar::Int(b)]) => Scalar::Int(op.compute(a, b)?),
            (Self::Float(op), &[Scalar::Float(a), Scalar::Float(b)]) => Scalar::Float(op.compute(a, b)),
            (Self::Negate, [Scalar::Float(a)]) => Scalar::Float(a.neg()),
            (Self::CompareInts(comparison), [Scalar::Int(a), Scalar::Int(b)]) => {
                Scalar::Int(Int::from_bool(comparison.holds(a, b)))
            }
            (Self::CompareFloats(comparison), &[Scalar::Float(a), Scalar::Float(b)]) => {
                Scalar::Int(Int::from_bool(comparison.holds(a, b)))
            }
            (Self::Cast(cast), [a]) => cast.compute(a, result)?,
            _ => panic!("{self:?} cannot take the operands {operands:?}"),
        })
    }
}

/// Why an operation gives no number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoValue {
    /// The result is poison, which does harm only where it is used.
    Poison,
    /// To run it at all is undefined behaviour.
    Undefined,
}

/// An operation that makes one integer from two of its width.
///
/// A division or remainder is undefined if the divisor is zero, or if the signed quotient overflows. A shift by the
/// width or more is poison. All else wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum IntOp {
    /// The sum.
    Add,
    /// The difference.
    Sub,
    /// The product.
    Mul,
    /// The unsigned quotient, rounded down.
    UDiv,
    /// The signed quotient, rounded toward zero.
    SDiv,
    /// The unsigned quotient, rounded up.
    CeilUDiv,
    /// The signed quotient, rounded up.
    CeilSDiv,
    /// The signed quotient, rounded down.
    FloorSDiv,
    /// The unsigned remainder.
    URem,
    /// The remainder with the dividend's sign.
    SRem,
    /// The bits that both operands have.
    And,
    /// The bits that either operand has.
    Or,
    /// The bits in which the operands differ.
    Xor,
    /// A shift to the left.
    Shl,
    /// A shift to the right that fills with zeros.
    LShr,
    /// A shift to the right that copies the sign.
    AShr,
    /// The greater signed operand.
    SMax,
    /// The greater unsigned operand.
    UMax,
    /// The lesser signed operand.
    SMin,
    /// The lesser unsigned operand.
    UMin,
}

impl IntOp {
    /// Its result on two integers of one width.
    #[inline]
    pub fn compute(self, a: &Int, b: &Int) -> Result<Int, NoValue> {
        let first_if = |is_first: bool| if is_first { a.clone() } else { b.clone() };
        Ok(match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::UDiv => a.udiv(b).ok_or(NoValue::Undefined)?,
            Self::SDiv => a.sdiv(b).ok_or(NoValue::Undefined)?,
            Self::CeilUDiv => a.ceil_udiv(b).ok_or(NoValue::Undefined)?,
            Self::CeilSDiv => a.ceil_sdiv(b).ok_or(NoValue::Undefined)?,
            Self::FloorSDiv => a.floor_sdiv(b).ok_or(NoValue::Undefined)?,
            Self::URem => a.urem(b).ok_or(NoValue::Undefined)?,
            Self::SRem => a.srem(b).ok_or(NoValue::Undefined)?,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a.shl(shift_amount(b)?),
            Self::LShr => a.lshr(shift_amount(b)?),
            Self::AShr => a.ashr(shift_amount(b)?),
            Self::SMax => first_if(a.cmp_signed(b).is_ge()),
            Self::UMax => first_if(a.cmp_unsigned(b).is_ge()),
            Self::SMin => first_if(a.cmp_signed(b).is_le()),
            Self::UMin => first_if(a.cmp_unsigned(b).is_le()),
        })
    }

    /// Whether, with this second operand, it is [defined](NoValue::Undefined) for every first one.
    pub fn is_always_defined(self, b: &Int) -> bool {
        match self {
            Self::UDiv | Self::CeilUDiv | Self::URem => !b.is_zero(),
            Self::SDiv | Self::CeilSDiv | Self::FloorSDiv | Self::SRem => !b.is_zero() && !b.is_all_ones(),
            _ => true,
        }
    }
}

fn shift_amount(amount: &Int) -> Result<u32, NoValue> {
    let bits = amount.to_u64().and_then(|bits| u32::try_from(bits).ok());
    bits.filter(|&bits| bits < amount.width()).ok_or(NoValue::Poison)
}

/// An operation that makes one float from two of its format. It rounds to the nearest, with ties to even.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FloatOp {
    /// The sum.
    Add,
    /// The difference.
    Sub,
    /// The product.
    Mul,
    /// The quotient.
    Div,
    /// The remainder of the quotient rounded toward zero.
    Rem,
    /// The greater operand, with +0 above -0, or NaN if either is.
    Maximum,
    /// The lesser operand, with -0 below +0, or NaN if either is.
    Minimum,
    /// The greater operand, passing over any NaN.
    MaxNum,
    /// The lesser operand, passing over any NaN.
    MinNum,
}

impl FloatOp {
    /// Its result on two floats of one format.
    #[inline]
    pub fn compute(self, a: Float, b: Float) -> Float {
        match self {
            Self::Add => a.add(b),
            Self::Sub => a.sub(b),
            Self::Mul => a.mul(b),
            Self::Div => a.div(b),
            Self::Rem => a.rem(b),
            Self::MaxNum | Self::MinNum if b.is_nan() => a,
            Self::MaxNum | Self::MinNum if a.is_nan() => b,
            Self::Maximum | Self::MaxNum => a.maximum(b),
            Self::Minimum | Self::MinNum => a.minimum(b),
        }
    }
}

/// A conversion of one scalar to another type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cast {
    /// Keeps the value as far as it can, and reads or makes integers as signed.
    ///
    /// An integer is extended or cut to its low bits, or becomes the nearest float. A float becomes the nearest of
    /// another format, or its integer part, which is poison if it does not fit.
    Signed,
    /// As [`Signed`](Self::Signed), with integers as unsigned.
    Unsigned,
    /// Keeps the bits.
    Bits,
}

impl Cast {
    /// `value`, as a scalar of type `to`.
    #[inline]
    pub fn compute(self, value: &Scalar, to: ScalarType) -> Result<Scalar, NoValue> {
        let is_signed = self == Self::Signed;
        Ok(match (value, to) {
            _ if self == Self::Bits => Scalar::from_bits(to, &value.bits()),
            (Scalar::Int(value), ScalarType::Int(width)) if is_signed => Scalar::Int(value.sext_or_trunc(width)),
            (Scalar::Int(value), ScalarType::Int(width)) => Scalar::Int(value.zext_or_trunc(width)),
            (Scalar::Int(value), ScalarType::Float(format)) => Scalar::Float(Float::from_int(format, value, is_signed)),
            (Scalar::Float(value), ScalarType::Float(format)) => Scalar::Float(value.convert(format).0),
            (Scalar::Float(value), ScalarType::Int(width)) => {
                Scalar::Int(value.to_int(width, is_signed).ok_or(NoValue::Poison)?)
            }
        })
    }
}

/// A number of either kind.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Scalar {
    /// An integer.
    Int(Int),
    /// A float.
    Float(Float),
}

impl Scalar {
    /// The scalar of type `ty` that has these bits, cut or filled with zeros to its width.
    pub fn from_bits(ty: ScalarType, bits: &Int) -> Self {
        match ty {
            ScalarType::Int(width) => Self::Int(bits.zext_or_trunc(width)),
            ScalarType::Float(format) => {
                let bits = bits.zext_or_trunc(format.width()).to_u128();
                Self::Float(Float::from_bits(format, bits.expect("no format has more than 128 bits")))
            }
        }
    }

    /// Its bits.
    pub fn bits(&self) -> Int {
        match self {
            Self::Int(value) => value.clone(),
            Self::Float(value) => Int::from_u128(value.format().width(), value.bits()),
        }
    }
}

/// The type of a [`Scalar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ScalarType {
    /// An integer of this many bits.
    Int(u32),
    /// A float of this format.
    Float(FloatFormat),
}
