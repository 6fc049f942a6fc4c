//! What a constant's value says of itself.

use stratir::builtin::DenseResourceElementsAttr;
use stratir::builtin::{ArrayAttr, DenseElementsAttr, FloatAttr, IntegerAttr, IntegerType, OpaqueAttr, VectorType};
use stratir::num::Int;
use stratir::prelude::*;

use super::check::is_extension;
use super::{AggregateAttr, BytesAttr, SplatAttr, SymbolAddrAttr};
use crate::llvm::{ArrayType, is_compatible_type};

/// The most lanes that a fold copies out of a resource.
const MOST_RESOLVED_LANES: u64 = 1 << 12;

/// The six kinds of value that a [`ConstantOp`](super::ConstantOp) holds, whichever way they are spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConstantKind {
    /// An integer of any width.
    Integer(IntegerAttr),
    /// A float of any format.
    Float(FloatAttr),
    /// An array, a struct or a vector: an [`AggregateAttr`], an [`ArrayAttr`], or dense or sparse elements.
    Aggregate(Attribute),
    /// One element, given here, in every place: a [`SplatAttr`], or dense elements that are all the same.
    Splat(Attribute),
    /// An array of `i8`.
    Bytes(BytesAttr),
    /// The address of a symbol.
    SymbolAddr(SymbolAddrAttr),
}

impl ConstantKind {
    /// The kind of `value`, unless no constant can hold it.
    pub fn of(context: &Context, value: impl Into<Attribute>) -> Option<Self> {
        let value = value.into();
        let dense_splat = || value.cast::<DenseElementsAttr>(context).filter(|dense| dense.is_splat(context));
        let is_aggregate = || {
            value.is::<AggregateAttr>(context)
                || value.is::<ArrayAttr>(context)
                || elements_type(value, context).is_some()
        };
        (value.cast(context).map(Self::Integer))
            .or_else(|| value.cast(context).map(Self::Float))
            .or_else(|| value.cast(context).map(Self::Bytes))
            .or_else(|| value.cast(context).map(Self::SymbolAddr))
            .or_else(|| value.cast::<SplatAttr>(context).map(|splat| Self::Splat(splat.element(context))))
            .or_else(|| dense_splat()?.element(context, 0).map(Self::Splat))
            .or_else(|| is_aggregate().then_some(Self::Aggregate(value)))
    }
}

/// The shaped type of dense, sparse or resource elements.
pub(super) fn elements_type(value: Attribute, context: &Context) -> Option<Type> {
    let only_has_type =
        value.is::<BytesAttr>(context) || value.is::<OpaqueAttr>(context) || is_extension(value, context);
    value.ty(context).filter(|ty| !only_has_type && ty.ranked_shape(context).is_some())
}

pub(crate) fn bytes_type(bytes: BytesAttr, context: &Context) -> Type {
    ArrayType::new(context, IntegerType::signless(context, 8), bytes.bytes(context).len() as u64).into()
}

pub(super) fn own_type(value: Attribute, context: &Context) -> Option<Type> {
    let ty = match (ConstantKind::of(context, value)?, elements_type(value, context)) {
        (ConstantKind::Bytes(bytes), _) => bytes_type(bytes, context),
        (_, Some(shaped)) => nested_arrays(shaped, context)?,
        _ => value.ty(context)?,
    };
    is_compatible_type(ty, context).then_some(ty)
}

/// An array for each dimension, except that the last dimension of a vector stays a vector.
fn nested_arrays(shaped: Type, context: &Context) -> Option<Type> {
    let (mut shape, mut ty) = (shaped.ranked_shape(context)?, shaped.shaped_element(context)?);
    match (shaped.cast::<VectorType>(context), shape) {
        (Some(_), [_]) => return Some(shaped),
        (Some(vector), [outer @ .., last]) if !vector.is_scalable(context) => {
            (shape, ty) = (outer, VectorType::fixed(context, &[*last], ty).into());
        }
        (Some(_), _) | (None, []) => return None,
        _ => {}
    }
    shape
        .iter()
        .rev()
        .try_fold(ty, |ty, &size| Some(ArrayType::try_new(context, ty, size.try_into().ok()?).ok()?.into()))
}

/// A vector of type `ty` that a resource holds, as the dense elements that folds read.
pub(super) fn resolved_vector(value: Attribute, ty: Type, context: &Context) -> Option<Attribute> {
    let resource = value.cast::<DenseResourceElementsAttr>(context)?;
    if !ty.is::<VectorType>(context) || ty.element_count(context)? > MOST_RESOLVED_LANES {
        return None;
    }
    DenseElementsAttr::resolve(context, resource).ok().map(Attribute::from)
}

/// The bits that a number of type `from` gives an integer of `width` bits.
fn resize(bits: &Int, from: Type, width: u32, context: &Context) -> Int {
    if from.is_unsigned(context) || bits.width() == 1 { bits.zext_or_trunc(width) } else { bits.sext_or_trunc(width) }
}

/// The value that a constant of type `ty` really has, if it is a number or a vector that is written with another
/// type, as in `(1 : index) : i64`. Folds then never meet operands of different widths.
pub(super) fn retyped(value: Attribute, ty: Type, context: &Context) -> Option<Attribute> {
    let element = ty.element_or_self(context);
    let width = element.int_width(context);
    if let Some(dense) = value.cast::<DenseElementsAttr>(context) {
        let from = dense.element_type(context);
        if !ty.is::<VectorType>(context) || from.scalar_width(context).is_none() || width.is_none() && from != element {
            return None;
        }
        let stored = dense.bits(context).take(if dense.is_splat(context) { 1 } else { usize::MAX });
        let bits = stored.map(|bits| resize(&bits, from, width.unwrap_or(bits.width()), context));
        return DenseElementsAttr::from_ints(context, ty, bits).ok().map(Into::into);
    }
    let width = width.filter(|_| element == ty)?;
    let bits = match value.cast::<IntegerAttr>(context) {
        Some(integer) => resize(integer.value(context), integer.ty(context), width, context),
        None => Int::from_u128(width, value.cast::<FloatAttr>(context)?.value(context).bits()),
    };
    Some(IntegerAttr::new(context, ty, bits).into())
}
