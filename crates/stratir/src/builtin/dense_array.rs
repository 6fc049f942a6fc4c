//! Flat arrays of numbers.

use smallvec::SmallVec;

use super::{IntegerType, push_bits};
use crate::num::Int;
use crate::text::{BuiltinSyntax, Printer};
use crate::{AttrHandle, Attribute, Context, Type, attribute};

/// `array<i32: 1, 2, 3>`
#[doc(alias = "DenseI32ArrayAttr", alias = "DenseI64ArrayAttr")]
#[attribute("builtin.dense_array", format = builtin, verify = check)]
pub struct DenseArrayAttr {
    /// `i1`, or an integer or float of whole bytes.
    element_type: Type,
    /// The elements, in little-endian order.
    #[opaque]
    bytes: Vec<u8>,
}

fn check(array: DenseArrayAttr, context: &Context) -> Result<(), String> {
    match array.element_type(context).scalar_width(context) {
        Some(width) if width == 1 || width % 8 == 0 => {
            let (given, size) = (array.bytes(context).len(), width.div_ceil(8).max(1) as usize);
            if given.is_multiple_of(size) {
                Ok(())
            } else {
                Err(format!(
                    "the bytes of a dense array are not a whole number of elements: there are {given}, and each takes {size}"
                ))
            }
        }
        _ => Err("the elements of a dense array are `i1`, or integers or floats of whole bytes".into()),
    }
}

impl DenseArrayAttr {
    /// An array of signless integers of `width` bits. A short one that already exists costs no allocation.
    #[track_caller]
    pub fn from_integers(context: &Context, width: u32, values: impl IntoIterator<Item = i64>) -> Self {
        let element_type = Type::from(IntegerType::signless(context, width));
        if !matches!(width, 8 | 16 | 32 | 64) {
            let mut bytes = Vec::new();
            values.into_iter().for_each(|value| push_bits(&mut bytes, &Int::from_i64(width, value)));
            return Self::new(context, element_type, bytes);
        }
        let mut bytes = SmallVec::<[u8; 64]>::new();
        values.into_iter().for_each(|value| bytes.extend_from_slice(&value.to_le_bytes()[..width as usize / 8]));
        // The key hashes as the parameters do.
        let matches = |data: &DenseArrayAttrParameters, key: &(Type, &[u8])| (data.element_type, &*data.bytes) == *key;
        let make =
            |(element_type, bytes): (Type, &[u8])| DenseArrayAttrParameters { element_type, bytes: bytes.into() };
        Self(Attribute(context.interner.intern(Self::definition(), (element_type, &bytes[..]), matches, make)))
    }

    /// The bits of each element.
    #[track_caller]
    pub fn bits(self, context: &Context) -> impl ExactSizeIterator<Item = Int> + Clone {
        let width = self.element_type(context).scalar_width(context).unwrap_or(8);
        let size = width.div_ceil(8) as usize;
        self.bytes(context).chunks_exact(size.max(1)).map(move |bytes| Int::from_le_bytes(width, &bytes[..size]))
    }

    /// The elements as signed integers. Those wider than 64 bits are cut short.
    #[inline]
    #[track_caller]
    pub fn integers(self, context: &Context) -> impl ExactSizeIterator<Item = i64> + Clone {
        let width = self.element_type(context).scalar_width(context).unwrap_or(8);
        let (size, unused) = (width.div_ceil(8) as usize, 64 - width.clamp(1, 64));
        self.bytes(context).chunks_exact(size.max(1)).map(move |bytes| match *bytes {
            [a, b, c, d] => i32::from_le_bytes([a, b, c, d]).into(),
            _ => bytes[..size.min(8)].iter().rfold(0, |bits, &byte| bits << 8 | i64::from(byte)) << unused >> unused,
        })
    }

    /// The number of elements.
    #[track_caller]
    pub fn len(self, context: &Context) -> usize {
        self.bits(context).len()
    }

    /// Whether there are no elements.
    #[track_caller]
    pub fn is_empty(self, context: &Context) -> bool {
        self.bytes(context).is_empty()
    }
}

impl BuiltinSyntax for DenseArrayAttr {
    fn print(self, printer: &mut Printer<'_>) {
        let (context, element) = (printer.context(), self.element_type(printer.context()));
        printer.write("array<");
        printer.ty(element);
        printer.list(if self.is_empty(context) { "" } else { ": " }, ">", self.bits(context), |printer, bits| {
            printer.packed_number(&bits, element);
        });
    }
}
