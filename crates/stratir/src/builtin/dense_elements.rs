//! Constant vectors and tensors of numbers, stored packed.

use std::borrow::Cow;

use super::{ComplexType, DenseResourceElementsAttr, FloatAttr, IntegerAttr};
use crate::diagnostic::counted;
use crate::num::{Float, Int};
use crate::{Attribute, Context, Type, attribute};

/// `dense<[1, 2]> : tensor<2xi32>`. If all elements are equal it is a splat, and stores one.
#[doc(alias = "DenseIntOrFPElementsAttr", alias = "SplatElementsAttr", alias = "SplatAttr")]
#[attribute("builtin.dense_elements", format = builtin, private_constructor)]
pub struct DenseElementsAttr {
    /// A vector, tensor or memref of known shape, whose elements are integers, indices, floats or complex numbers.
    #[self_type]
    ty: Type,
    /// The stored elements in row-major order. Each number is little-endian, and takes whole bytes.
    #[opaque]
    bytes: Vec<u8>,
}

/// The bytes that one element of this type takes.
pub(super) fn element_size(element: Type, context: &Context) -> Option<usize> {
    let (part, parts) =
        element.cast::<ComplexType>(context).map_or((element, 1), |complex| (complex.element_type(context), 2));
    Some(part.scalar_width(context)?.div_ceil(8).max(1) as usize * parts)
}

/// Appends a number in whole bytes. One of no bits takes a byte too, so that it can be counted.
pub(crate) fn push_bits(bytes: &mut Vec<u8>, bits: &Int) {
    if bits.width() == 0 { bytes.push(0) } else { bits.write_le_bytes(bytes) }
}

impl DenseElementsAttr {
    /// From the bytes of all the elements, or of the one element of a splat.
    #[track_caller]
    pub fn from_bytes(context: &Context, ty: impl Into<Type>, mut bytes: Vec<u8>) -> Result<Self, String> {
        let ty = ty.into();
        let count = ty.element_count(context).ok_or("dense elements need a vector, tensor or memref of known shape")?;
        let size = element_size(ty.element_or_self(context), context).ok_or("these dense elements must be numbers")?;
        if bytes.len() != size && Some(bytes.len() as u64) != count.checked_mul(size as u64) {
            let (given, needed) = match bytes.len() % size {
                0 => (counted(bytes.len() / size, "element"), count.into()),
                _ => (counted(bytes.len(), "byte"), u128::from(count) * size as u128),
            };
            return Err(format!("{given} cannot fill {}, which takes {needed}", ty.display(context)));
        }
        // Bits above the width would make equal numbers differ.
        let width = scalar_type(ty, context).scalar_width(context).unwrap_or_default();
        if !width.is_multiple_of(8) || width == 0 {
            let step = width as usize / 8 + 1;
            bytes.iter_mut().skip(step - 1).step_by(step).for_each(|top| *top &= (1 << (width % 8)) - 1);
        }
        if bytes.len() > size && bytes[size..] == bytes[..bytes.len() - size] {
            bytes.truncate(size);
        }
        bytes.shrink_to_fit();
        Ok(Self::from_parameters(context, ty, bytes))
    }

    /// The numbers of `dense<...>`, or a copy of those that a `dense_resource<...>` holds now. The error says why the
    /// attribute has none.
    #[track_caller]
    pub fn resolve(context: &Context, attribute: impl Into<Attribute>) -> Result<Self, String> {
        let attribute = attribute.into();
        if let Some(dense) = attribute.cast::<Self>(context) {
            return Ok(dense);
        }
        let held = attribute.cast::<DenseResourceElementsAttr>(context).ok_or("it is not a dense list of numbers")?;
        Self::from_bytes(context, held.ty(context), held.checked_blob(context)?.bytes().to_vec())
    }

    /// From the bytes of MLIR's hexadecimal form, which packs eight 1-bit elements into a byte.
    pub(crate) fn from_raw(context: &Context, ty: Type, raw: Vec<u8>) -> Result<Self, String> {
        let count = ty.element_count(context).unwrap_or_default();
        let bytes = match raw[..] {
            _ if ty.element_or_self(context).int_width(context) != Some(1) => raw,
            [0 | 0xFF] => raw,
            [_] if count == 1 => vec![1],
            _ if raw.len() as u64 == count.div_ceil(8) => {
                (0..count as usize).map(|index| raw[index / 8] >> (index % 8)).collect()
            }
            _ => return Err(format!("{count} bits take {} bytes, but {} are given", count.div_ceil(8), raw.len())),
        };
        Self::from_bytes(context, ty, bytes)
    }

    /// The stored elements as [`Self::from_raw`] takes them.
    pub(crate) fn raw(self, context: &Context) -> Cow<'_, [u8]> {
        match self.bytes(context) {
            bytes if self.element_type(context).int_width(context) != Some(1) => bytes.into(),
            [1] => vec![0xFF].into(),
            bits => bits.chunks(8).map(|bits| bits.iter().rfold(0, |byte, bit| byte << 1 | bit)).collect(),
        }
    }

    /// From all the elements, or from the one element of a splat. The two parts of a complex number are given in turn.
    #[track_caller]
    pub fn from_ints(
        context: &Context,
        ty: impl Into<Type>,
        values: impl IntoIterator<Item = Int>,
    ) -> Result<Self, String> {
        let (ty, mut bytes) = (ty.into(), Vec::new());
        for value in values {
            let width = scalar_type(ty, context).scalar_width(context).ok_or("these dense elements must be numbers")?;
            if value.width() != width {
                return Err(format!(
                    "an element of {} cannot have {} bits, but needs {width}",
                    ty.display(context),
                    value.width()
                ));
            }
            push_bits(&mut bytes, &value);
        }
        Self::from_bytes(context, ty, bytes)
    }

    /// As [`Self::from_ints`], for floats.
    #[track_caller]
    pub fn from_floats(
        context: &Context,
        ty: impl Into<Type>,
        values: impl IntoIterator<Item = Float>,
    ) -> Result<Self, String> {
        Self::from_ints(
            context,
            ty,
            values.into_iter().map(|value| Int::from_u128(value.format().width(), value.bits())),
        )
    }

    /// Every element is `value`, an integer or float attribute of the element type.
    #[track_caller]
    pub fn splat(context: &Context, ty: impl Into<Type>, value: impl Into<Attribute>) -> Result<Self, String> {
        let (ty, value) = (ty.into(), value.into());
        match (value.cast::<IntegerAttr>(context), value.cast::<FloatAttr>(context)) {
            _ if value.ty(context) != ty.shaped_element(context) => {
                let (element, value) = (ty.element_or_self(context).display(context), value.display(context));
                Err(format!("a splat's value must have the element type, {element}, but it is {value}"))
            }
            (Some(integer), _) => Self::from_ints(context, ty, [integer.value(context).clone()]),
            (_, Some(float)) => Self::from_floats(context, ty, [float.value(context)]),
            _ => Err("a splat's value must be an integer or a float".into()),
        }
    }

    /// The type of each element.
    #[track_caller]
    pub fn element_type(self, context: &Context) -> Type {
        self.ty(context).element_or_self(context)
    }

    /// The number of elements that its type has.
    #[track_caller]
    pub fn count(self, context: &Context) -> u64 {
        self.ty(context).element_count(context).unwrap_or_default()
    }

    /// Whether one stored element stands for all.
    #[track_caller]
    pub fn is_splat(self, context: &Context) -> bool {
        Some(self.bytes(context).len()) == element_size(self.element_type(context), context)
    }

    /// The bits of each stored number: one element's for a splat, and two numbers for a complex element.
    #[track_caller]
    pub fn bits(self, context: &Context) -> impl ExactSizeIterator<Item = Int> + Clone {
        let width = scalar_type(self.ty(context), context).scalar_width(context).unwrap_or(8);
        let size = width.div_ceil(8) as usize;
        self.bytes(context).chunks_exact(size.max(1)).map(move |bytes| Int::from_le_bytes(width, &bytes[..size]))
    }

    /// The stored elements, if they are integers or indices. A splat has one.
    #[track_caller]
    pub fn ints(self, context: &Context) -> Option<impl ExactSizeIterator<Item = Int> + Clone> {
        self.element_type(context).int_width(context).map(|_| self.bits(context))
    }

    /// The stored elements, if they are floats. A splat has one.
    #[track_caller]
    pub fn floats(self, context: &Context) -> Option<impl ExactSizeIterator<Item = Float> + Clone> {
        let format = self.element_type(context).float_format(context)?;
        Some(self.bits(context).map(move |bits| Float::from_bits(format, bits.to_u128().unwrap_or_default())))
    }

    /// The element at a row-major `index`, if it is an integer, index or float.
    #[track_caller]
    pub fn element(self, context: &Context, index: u64) -> Option<Attribute> {
        let (element, stored) = (self.element_type(context), if self.is_splat(context) { 0 } else { index as usize });
        let width = element.scalar_width(context).filter(|_| index < self.count(context))?;
        let size = width.div_ceil(8) as usize;
        let bits = Int::from_le_bytes(width, &self.bytes(context)[stored * size..][..size]);
        Some(match element.float_format(context) {
            Some(format) => FloatAttr::new(context, Float::from_bits(format, bits.to_u128()?)).into(),
            None => IntegerAttr::new(context, element, bits).into(),
        })
    }
}

/// The type of each stored number.
fn scalar_type(shaped: Type, context: &Context) -> Type {
    let element = shaped.element_or_self(context);
    element.cast::<ComplexType>(context).map_or(element, |complex| complex.element_type(context))
}

impl crate::text::BuiltinSyntax for DenseElementsAttr {
    fn print(self, printer: &mut crate::text::Printer<'_>) {
        if !self.is_splat(printer.context()) && printer.elide_elements(self.ty(printer.context())) {
            return;
        }
        printer.write("dense<");
        printer.dense_elements(self);
        printer.write(">");
    }
}
