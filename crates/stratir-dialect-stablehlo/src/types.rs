//! The types that are checked and lowered, as plain data.

use std::fmt;

use stratir::builtin::{ComplexType, FloatType, IndexType, IntegerType, RankedTensorType};
use stratir::num::FloatFormat;
use stratir::prelude::*;

use crate::opaque::QuantisedType;

/// With no more elements than these in a tensor, no arithmetic on its sizes overflows.
const MOST_ELEMENTS: i128 = 1 << 48;

/// The type of an element. Unlike a type of `arith`, it knows whether it has a sign.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Element {
    Bool,
    Signed(u32),
    Unsigned(u32),
    Float(FloatFormat),
    Complex(FloatFormat),
    /// Only the lowering makes these.
    Index,
}

impl Element {
    pub(crate) const F32: Self = Self::Float(FloatFormat::F32);
    pub(crate) const F64: Self = Self::Float(FloatFormat::F64);

    fn of(ty: Type, context: &Context) -> Option<Self> {
        use FloatFormat::{Bf16, F16, F32, F64};
        if let Some(complex) = ty.cast::<ComplexType>(context) {
            let format = complex.element_type(context).float_format(context)?;
            return matches!(format, F32 | F64).then_some(Self::Complex(format));
        }
        if let Some(format) = ty.float_format(context) {
            return matches!(format, Bf16 | F16 | F32 | F64).then_some(Self::Float(format));
        }
        match ty.cast::<IntegerType>(context)?.width(context) {
            1 if ty.is_signless(context, 1) => Some(Self::Bool),
            width @ (8 | 16 | 32 | 64) if ty.is_unsigned(context) => Some(Self::Unsigned(width)),
            width @ (8 | 16 | 32 | 64) if ty.is_signless(context, width) => Some(Self::Signed(width)),
            _ => None,
        }
    }

    /// The type that stands for it after the lowering.
    pub(crate) fn lowered(self, context: &Context) -> Type {
        match self {
            Self::Bool | Self::Signed(_) | Self::Unsigned(_) => IntegerType::signless(context, self.width()).into(),
            Self::Float(format) => FloatType::new(context, format).into(),
            Self::Complex(_) => ComplexType::new(context, self.part().lowered(context)).into(),
            Self::Index => IndexType::new(context).into(),
        }
    }

    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::Signed(width) | Self::Unsigned(width) => width,
            Self::Float(format) => format.width(),
            Self::Complex(format) => 2 * format.width(),
            Self::Index => 64,
        }
    }

    /// The type of its real part.
    pub(crate) fn part(self) -> Self {
        if let Self::Complex(format) = self { Self::Float(format) } else { self }
    }

    /// The type to compute in: floats of 16 bits are widened.
    pub(crate) fn working(self) -> Self {
        if self.is_float() && self.width() < 32 { Self::F32 } else { self }
    }

    /// The type of double precision that is complex if this is.
    pub(crate) fn doubled(self) -> Self {
        if self.is_complex() { Self::Complex(FloatFormat::F64) } else { Self::F64 }
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self, Self::Signed(_) | Self::Unsigned(_))
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Float(_))
    }

    pub(crate) fn is_complex(self) -> bool {
        matches!(self, Self::Complex(_))
    }

    pub(crate) fn is_inexact(self) -> bool {
        self.is_float() || self.is_complex()
    }
}

impl fmt::Display for Element {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool | Self::Signed(_) => write!(f, "i{}", self.width()),
            Self::Unsigned(width) => write!(f, "ui{width}"),
            Self::Float(format) => f.write_str(format.keyword()),
            Self::Complex(format) => write!(f, "complex<{}>", format.keyword()),
            Self::Index => f.write_str("index"),
        }
    }
}

/// A tensor type of a static shape.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ArrayType {
    pub(crate) shape: Vec<i64>,
    pub(crate) element: Element,
}

impl ArrayType {
    pub(crate) fn new(shape: &[i64], element: Element) -> Self {
        Self { shape: shape.to_vec(), element }
    }

    /// The type as data, or what keeps it from being lowered.
    pub(crate) fn of(ty: Type, context: &Context) -> Result<Self, &'static str> {
        let tensor = ty.cast::<RankedTensorType>(context).ok_or("it is not a ranked tensor")?;
        let shape = tensor.shape(context);
        if shape.iter().any(|&size| size < 0) {
            return Err("its shape is dynamic, and dynamic shapes are not supported");
        } else if tensor.element_type(context).is::<QuantisedType>(context) {
            return Err("quantised types are not supported");
        } else if tensor.encoding(context).is_some() {
            return Err("it has an encoding");
        } else if !is_within_limit(shape.iter().map(|&size| size.into())) {
            return Err("it has over 2^48 elements");
        }
        let element = Element::of(tensor.element_type(context), context);
        Ok(Self::new(shape, element.ok_or("its elements are not of a type that NumPy has, or bf16")?))
    }

    pub(crate) fn rank(&self) -> usize {
        self.shape.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }
}

impl fmt::Display for ArrayType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("tensor<")?;
        self.shape.iter().try_for_each(|size| write!(f, "{size}x"))?;
        write!(f, "{}>", self.element)
    }
}

pub(crate) fn is_within_limit(sizes: impl IntoIterator<Item = i128>) -> bool {
    sizes.into_iter().fold(1, |count: i128, size| count.saturating_mul(size.max(1))) <= MOST_ELEMENTS
}

/// The dimensions below `rank` that none of the lists has, in order.
pub(crate) fn other_dimensions(rank: usize, lists: &[&[usize]]) -> Vec<usize> {
    (0..rank).filter(|dimension| !lists.iter().any(|list| list.contains(dimension))).collect()
}

/// The items at these positions.
pub(crate) fn pick<T: Clone>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| items[position].clone()).collect()
}
