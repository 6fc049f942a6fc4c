//! MLIR's numbers and their operations, in terms of the few that shaders have.

pub(crate) mod exponential;
pub(crate) mod float;
mod integer;
pub(crate) mod trigonometry;

use naga::Scalar;
use stratir::builtin::IndexType;
use stratir::num::FloatFormat;
use stratir::prelude::*;
use stratir_dialects::arith::AtomicRmwKind;
use stratir_dialects::gpu::ReduceKind;
use stratir_dialects::vector::CombiningKind;

pub(crate) use self::integer::Int;
use crate::code::{Expr, PAIR};

/// A type of number that a kernel can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Int(u32),
    Index,
    Float(Scalar),
}

impl Kind {
    pub(crate) fn of(context: &Context, ty: Type) -> Result<Self, String> {
        match ty.float_format(context) {
            _ if ty.is::<IndexType>(context) => Ok(Self::Index),
            Some(FloatFormat::F16) => Ok(Self::Float(Scalar::F16)),
            Some(FloatFormat::F32) => Ok(Self::Float(Scalar::F32)),
            Some(FloatFormat::F64) => Ok(Self::Float(Scalar::F64)),
            _ => (ty.int_width(context).filter(|width| (1..=64).contains(width)).map(Self::Int))
                .ok_or_else(|| format!("shaders have no type {}", ty.display(context))),
        }
    }

    /// What holds it. An integer is held unsigned, with zeros above its width.
    pub(crate) fn scalar(self) -> Scalar {
        match self {
            Self::Int(1) => Scalar::BOOL,
            Self::Int(33..) => Scalar::U64,
            Self::Int(_) => Scalar::U32,
            Self::Index => PAIR,
            Self::Float(scalar) => scalar,
        }
    }

    /// Its bits on the device.
    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Int(width) => width,
            Self::Index => 64,
            Self::Float(scalar) => 8 * u32::from(scalar.width),
        }
    }

    /// Its bytes in the host's memory, and so in a buffer.
    pub(crate) fn size(self) -> u64 {
        self.width().div_ceil(8).next_power_of_two().into()
    }

    /// The number whose bits are the low ones of an unsigned integer.
    pub(crate) fn decode(self, bits: Expr<'_>) -> Expr<'_> {
        match self {
            Self::Float(Scalar::F64) => bits.into_float(Scalar::F64),
            Self::Float(scalar) => bits.convert(Scalar::U32).into_float(scalar),
            Self::Index => bits.convert(PAIR),
            Self::Int(width) => Int::wrapping(bits, width).value(),
        }
    }
}

/// A way to combine two numbers, as atomics and reductions do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combine {
    Add,
    Mul,
    MinSigned,
    MaxSigned,
    MinUnsigned,
    MaxUnsigned,
    And,
    Or,
    Xor,
    Minimum,
    Maximum,
    MinNum,
    MaxNum,
    Assign,
}

/// Each dialect has its own enumeration of the ways to combine, and these two have the same cases.
macro_rules! reductions {
    ($($kind:ident),*) => {$(
        impl TryFrom<$kind> for Combine {
            type Error = String;

            fn try_from(kind: $kind) -> Result<Self, String> {
                Ok(match kind {
                    $kind::Add => Self::Add,
                    $kind::Mul => Self::Mul,
                    $kind::Minsi => Self::MinSigned,
                    $kind::Maxsi => Self::MaxSigned,
                    $kind::Minui => Self::MinUnsigned,
                    $kind::Maxui => Self::MaxUnsigned,
                    $kind::And => Self::And,
                    $kind::Or => Self::Or,
                    $kind::Xor => Self::Xor,
                    $kind::Minimumf => Self::Minimum,
                    $kind::Maximumf => Self::Maximum,
                    $kind::Minnumf => Self::MinNum,
                    $kind::Maxnumf => Self::MaxNum,
                    _ => return Err(format!("shaders have no `{}`", kind.keyword())),
                })
            }
        }
    )*};
}

reductions!(CombiningKind, ReduceKind);

impl TryFrom<AtomicRmwKind> for Combine {
    type Error = String;

    fn try_from(kind: AtomicRmwKind) -> Result<Self, String> {
        use AtomicRmwKind::*;
        Ok(match kind {
            Addi | Addf => Self::Add,
            Muli | Mulf => Self::Mul,
            Mins => Self::MinSigned,
            Maxs => Self::MaxSigned,
            Minu => Self::MinUnsigned,
            Maxu => Self::MaxUnsigned,
            Andi => Self::And,
            Ori => Self::Or,
            Xori => Self::Xor,
            Minimumf => Self::Minimum,
            Maximumf => Self::Maximum,
            Minnumf => Self::MinNum,
            Maxnumf => Self::MaxNum,
            Assign => Self::Assign,
            _ => return Err(format!("shaders have no `{}`", kind.keyword())),
        })
    }
}

impl Combine {
    pub(crate) fn apply<'c>(self, kind: Kind, left: Expr<'c>, right: Expr<'c>) -> Expr<'c> {
        let integer = |compute: fn(Int<'c>, Int<'c>) -> Int<'c>| {
            compute(Int::new(left, kind.width()), Int::new(right, kind.width())).value()
        };
        match (self, kind) {
            (Self::Assign, _) => right,
            (Self::Add, Kind::Float(_)) => left + right,
            (Self::Mul, Kind::Float(_)) => left * right,
            (Self::Add, _) => integer(Int::plus),
            (Self::Mul, _) => integer(Int::times),
            (Self::MinSigned, _) => integer(|a, b| a.when(a.is_less(b, true), b)),
            (Self::MaxSigned, _) => integer(|a, b| b.when(a.is_less(b, true), a)),
            (Self::MinUnsigned, _) => integer(|a, b| a.when(a.is_less(b, false), b)),
            (Self::MaxUnsigned, _) => integer(|a, b| b.when(a.is_less(b, false), a)),
            (Self::And, _) => left & right,
            (Self::Or, _) => left | right,
            (Self::Xor, Kind::Int(1)) => left.ne(right),
            (Self::Xor, _) => left ^ right,
            (Self::Minimum | Self::Maximum, _) => float::extreme(left, right, self == Self::Maximum, true),
            (Self::MinNum | Self::MaxNum, _) => float::extreme(left, right, self == Self::MaxNum, false),
        }
    }
}
