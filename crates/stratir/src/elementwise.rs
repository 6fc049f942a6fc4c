//! Computing with constants in a fold: scalars, splats and dense vectors or tensors alike, one element at a time.

use crate::builtin::{DenseElementsAttr, DenseResourceElementsAttr, FloatAttr, IntegerAttr};
use crate::num::{Float, Int, Scalar, ScalarType};
use crate::prelude::*;

/// The most elements of a resource that a fold reads. What it gives stays in the context, which a resource is there to avoid.
const LARGEST_RESOURCE: u64 = 1 << 16;

/// What a constant's elements are: [`Int`], [`Float`], or either as a [`Scalar`].
pub trait Number: Clone + sealed::Sealed {
    /// The number in an integer or float attribute of this kind.
    fn from_scalar(attribute: Attribute, context: &Context) -> Option<Self>;
    /// The elements that are stored, so one for a splat.
    fn from_dense(dense: DenseElementsAttr, context: &Context) -> Option<impl ExactSizeIterator<Item = Self>>;
    /// `None` if `ty` cannot hold it.
    fn into_scalar(self, ty: Type, context: &Context) -> Option<Attribute>;
    /// How it is stored among dense elements.
    fn into_bits(self) -> Int;
}

mod sealed {
    pub trait Sealed {}

    impl Sealed for super::Int {}
    impl Sealed for super::Float {}
    impl Sealed for super::Scalar {}
}

impl Number for Int {
    fn from_scalar(attribute: Attribute, context: &Context) -> Option<Self> {
        Some(attribute.cast::<IntegerAttr>(context)?.value(context).clone())
    }

    fn from_dense(dense: DenseElementsAttr, context: &Context) -> Option<impl ExactSizeIterator<Item = Self>> {
        dense.ints(context)
    }

    fn into_scalar(self, ty: Type, context: &Context) -> Option<Attribute> {
        (ty.int_width(context)? == self.width()).then(|| IntegerAttr::new(context, ty, self).into())
    }

    fn into_bits(self) -> Int {
        self
    }
}

impl Number for Float {
    fn from_scalar(attribute: Attribute, context: &Context) -> Option<Self> {
        Some(attribute.cast::<FloatAttr>(context)?.value(context))
    }

    fn from_dense(dense: DenseElementsAttr, context: &Context) -> Option<impl ExactSizeIterator<Item = Self>> {
        dense.floats(context)
    }

    fn into_scalar(self, ty: Type, context: &Context) -> Option<Attribute> {
        (ty.float_format(context)? == self.format()).then(|| FloatAttr::new(context, self).into())
    }

    fn into_bits(self) -> Int {
        Int::from_u128(self.format().width(), self.bits())
    }
}

impl Number for Scalar {
    fn from_scalar(attribute: Attribute, context: &Context) -> Option<Self> {
        Int::from_scalar(attribute, context)
            .map(Self::Int)
            .or_else(|| Float::from_scalar(attribute, context).map(Self::Float))
    }

    fn from_dense(dense: DenseElementsAttr, context: &Context) -> Option<impl ExactSizeIterator<Item = Self>> {
        let ty = scalar_type(context, dense.element_type(context))?;
        Some(dense.bits(context).map(move |bits| Self::from_bits(ty, &bits)))
    }

    fn into_scalar(self, ty: Type, context: &Context) -> Option<Attribute> {
        match self {
            Self::Int(value) => value.into_scalar(ty, context),
            Self::Float(value) => value.into_scalar(ty, context),
        }
    }

    fn into_bits(self) -> Int {
        self.bits()
    }
}

/// What `ty` is, if it is an integer, an index or a float.
pub fn scalar_type(context: &Context, ty: Type) -> Option<ScalarType> {
    ty.int_width(context).map(ScalarType::Int).or_else(|| ty.float_format(context).map(ScalarType::Float))
}

/// The elements of a constant.
#[derive(Clone, Debug)]
pub enum Elements<T> {
    /// A scalar, or what all the elements of a splat are.
    Same(T),
    /// Each, in row-major order.
    Each(Vec<T>),
}

impl<T: Number> Elements<T> {
    /// The elements of `value`, if it is a constant of such numbers.
    pub fn of(ir: &FoldContext<'_>, value: Value) -> Option<Self> {
        Self::from_attribute(ir, ir.constant(value)?)
    }

    /// The elements of `constant`, if it is made of such numbers.
    pub fn from_attribute(context: &Context, constant: Attribute) -> Option<Self> {
        if let Some(scalar) = T::from_scalar(constant, context) {
            return Some(Self::Same(scalar));
        }
        let is_small = |resource: DenseResourceElementsAttr| {
            resource.ty(context).element_count(context).is_some_and(|count| count <= LARGEST_RESOURCE)
        };
        let dense = match constant.cast(context) {
            Some(resource) => is_small(resource).then(|| DenseElementsAttr::resolve(context, resource).ok())??,
            None => constant.cast(context)?,
        };
        let mut stored = T::from_dense(dense, context)?;
        if stored.len() == 1 { stored.next().map(Self::Same) } else { Some(Self::Each(stored.collect())) }
    }

    /// Each element once, or the one that all are.
    pub fn stored(&self) -> &[T] {
        match self {
            Self::Same(all) => std::slice::from_ref(all),
            Self::Each(each) => each,
        }
    }

    /// The element at a row-major `index`.
    pub fn get(&self, index: usize) -> Option<&T> {
        match self {
            Self::Same(all) => Some(all),
            Self::Each(each) => each.get(index),
        }
    }

    /// The constant of type `ty`, if that has a known shape and can hold these.
    pub fn into_attribute(self, context: &Context, ty: Type) -> Option<Attribute> {
        let dense = match self {
            Self::Same(scalar) if ty.shaped_element(context).is_none() => return scalar.into_scalar(ty, context),
            Self::Same(all) => DenseElementsAttr::from_ints(context, ty, [all.into_bits()]),
            Self::Each(each) => DenseElementsAttr::from_ints(context, ty, each.into_iter().map(T::into_bits)),
        };
        dense.ok().map(Into::into)
    }
}

/// The constant of type `ty` in which every element is `value`.
pub fn splat(context: &Context, ty: Type, value: impl Number) -> Option<Attribute> {
    Elements::Same(value).into_attribute(context, ty)
}

/// Applies `compute` to each element of a constant operand. `None` if it gives `None` for any.
pub fn unary<A: Number, R: Number>(
    ir: &FoldContext<'_>,
    operand: Value,
    result_type: Type,
    compute: impl Fn(&A) -> Option<R>,
) -> Option<Attribute> {
    let result = match Elements::of(ir, operand)? {
        Elements::Same(all) => Elements::Same(compute(&all)?),
        Elements::Each(each) => Elements::Each(each.iter().map(compute).collect::<Option<_>>()?),
    };
    result.into_attribute(ir, result_type)
}

/// Applies `compute` to each pair of elements of two constant operands. `None` if it gives `None` for any.
#[doc(alias = "constFoldBinaryOp")]
pub fn binary<A: Number, B: Number, R: Number>(
    ir: &FoldContext<'_>,
    lhs: Value,
    rhs: Value,
    result_type: Type,
    compute: impl Fn(&A, &B) -> Option<R>,
) -> Option<Attribute> {
    let (lhs, rhs) = (Elements::of(ir, lhs)?, Elements::of(ir, rhs)?);
    let count = match (&lhs, &rhs) {
        (Elements::Same(lhs), Elements::Same(rhs)) => return splat(ir, result_type, compute(lhs, rhs)?),
        (Elements::Each(each), _) => each.len(),
        (_, Elements::Each(each)) => each.len(),
    };
    let results = (0..count).map(|index| compute(lhs.get(index)?, rhs.get(index)?));
    Elements::Each(results.collect::<Option<_>>()?).into_attribute(ir, result_type)
}
