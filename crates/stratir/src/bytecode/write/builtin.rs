//! The builtin dialect's own encodings.

use super::Encoder;
use crate::affine::AffineMap;
use crate::builtin::*;
use crate::bytecode::format::{FLOATS, attribute_code, type_code};
use crate::num::Int;
use crate::{Attribute, Location, Type};

impl<'a> Encoder<'a> {
    /// Returns false, and writes nothing, for a type that has only its text.
    pub(super) fn builtin_type(&mut self, ty: Type) -> bool {
        use type_code::*;
        let context = self.context();
        if let Some(integer) = ty.cast::<IntegerType>(context) {
            self.number(INTEGER);
            self.number(u64::from(integer.width(context)) << 2 | integer.signedness(context) as u64);
        } else if let Some(position) = FLOATS.iter().position(|&format| ty.float_format(context) == Some(format)) {
            self.number(FLOAT + position as u64);
        } else if ty.is::<IndexType>(context) {
            self.number(INDEX);
        } else if ty.is::<NoneType>(context) {
            self.number(NONE);
        } else if let Some(function) = ty.cast::<FunctionType>(context) {
            self.number(FUNCTION);
            self.list(function.inputs(context), Self::ty);
            self.list(function.results(context), Self::ty);
        } else if let Some(complex) = ty.cast::<ComplexType>(context) {
            self.number(COMPLEX);
            self.ty(complex.element_type(context));
        } else if let Some(tuple) = ty.cast::<TupleType>(context) {
            self.number(TUPLE);
            self.list(tuple.types(context), Self::ty);
        } else if let Some(element) = ty.shaped_element(context) {
            self.shaped_type(ty, element);
        } else {
            return false;
        }
        true
    }

    fn shaped_type(&mut self, ty: Type, element: Type) {
        use type_code::*;
        let (context, memref) = (self.context(), ty.cast::<MemRefType>(self.context()));
        let scalable = ty.cast::<VectorType>(context).filter(|vector| vector.is_scalable(context));
        let (plain, with_attribute, attribute) = if let Some(memref) = memref {
            (MEMREF, MEMREF_IN_SPACE, memref.memory_space(context))
        } else if let Some(memref) = ty.cast::<UnrankedMemRefType>(context) {
            (UNRANKED_MEMREF, UNRANKED_MEMREF_IN_SPACE, memref.memory_space(context))
        } else if let Some(tensor) = ty.cast::<RankedTensorType>(context) {
            (TENSOR, ENCODED_TENSOR, tensor.encoding(context))
        } else if ty.is::<UnrankedTensorType>(context) {
            (UNRANKED_TENSOR, 0, None)
        } else {
            (if scalable.is_some() { SCALABLE_VECTOR } else { VECTOR }, 0, None)
        };
        self.number(if attribute.is_some() { with_attribute } else { plain });
        attribute.into_iter().for_each(|attribute| self.attribute(attribute));
        scalable.into_iter().for_each(|vector| self.list(vector.scalable(context), Self::boolean));
        if let Some(shape) = ty.ranked_shape(context) {
            self.list(shape, |encoder, size| encoder.entry.signed(size));
        }
        self.ty(element);
        if let Some(memref) = memref {
            let identity = || AffineMapAttr::new(context, AffineMap::identity(memref.shape(context).len() as u32));
            self.attribute(memref.layout(context).unwrap_or_else(|| identity().into()));
        }
    }

    /// Returns false, and writes nothing, for an attribute that has only its text.
    pub(super) fn builtin_attribute(&mut self, attribute: Attribute) -> bool {
        use attribute_code::*;
        let context = self.context();
        if let Some(string) = attribute.cast::<StringAttr>(context) {
            match string.explicit_type(context) {
                None => {
                    self.number(STRING);
                    self.string(string);
                }
                Some(ty) => {
                    self.number(TYPED_STRING);
                    self.unshared_string(string.bytes(context));
                    self.ty(ty);
                }
            }
        } else if let Some(integer) = attribute.cast::<IntegerAttr>(context) {
            self.scalar(INTEGER, integer.ty(context), integer.value(context));
        } else if let Some(float) = attribute.cast::<FloatAttr>(context) {
            let value = float.value(context);
            self.scalar(FLOAT, float.ty(context), &Int::from_u128(value.format().width(), value.bits()));
        } else if let Some(array) = attribute.cast::<ArrayAttr>(context) {
            self.number(ARRAY);
            self.list(array.items(context), Self::attribute);
        } else if let Some(dictionary) = attribute.cast::<DictionaryAttr>(context) {
            self.number(DICTIONARY);
            self.list(dictionary.entries(context), |encoder, entry| {
                encoder.attribute(entry.name());
                encoder.attribute(entry.value());
            });
        } else if let Some(symbol) = attribute.cast::<SymbolRefAttr>(context) {
            let nested = symbol.nested(context);
            self.number(if nested.is_empty() { FLAT_SYMBOL } else { SYMBOL });
            self.attribute(symbol.root(context));
            if !nested.is_empty() {
                self.list(nested, |encoder, name| encoder.attribute(SymbolRefAttr::new(context, name, [])));
            }
        } else if let Some(held) = attribute.cast::<TypeAttr>(context) {
            self.number(TYPE);
            self.ty(held.value(context));
        } else if attribute.is::<UnitAttr>(context) {
            self.number(UNIT);
        } else if let Some(distinct) = attribute.cast::<DistinctAttr>(context) {
            self.number(DISTINCT);
            self.attribute(distinct.referenced(context));
        } else {
            return self.location_attribute(attribute) || self.elements(attribute);
        }
        true
    }

    /// The reader copies such a string for each use, and bounds that by the size of the file.
    fn unshared_string(&mut self, bytes: &'a [u8]) {
        let index = if bytes.len() < 64 { self.strings.index(bytes) } else { self.strings.append(bytes) };
        self.number(index.into());
    }

    fn scalar(&mut self, code: u64, ty: Type, bits: &Int) {
        self.number(code);
        self.ty(ty);
        match (bits.width(), bits.to_u64()) {
            (0..=8, Some(small)) => self.entry.byte(small as u8),
            (9..=64, Some(small)) => self.entry.signed(small.cast_signed()),
            _ => {
                let (words, mut bytes) = (bits.active_bits().div_ceil(64).max(1), Vec::new());
                bits.zext_or_trunc(words * 64).write_le_bytes(&mut bytes);
                self.list(bytes.as_chunks().0, |encoder, word| encoder.entry.signed(i64::from_le_bytes(word)));
            }
        }
    }

    /// Writes a location that is not an attribute: a `file:line:column`, or the unknown one.
    pub(super) fn packed_location(&mut self, location: Location) {
        let Some((file, line, column)) = location.packed_place(self.context()) else {
            return self.number(attribute_code::UNKNOWN);
        };
        self.number(attribute_code::PLACE);
        self.attribute(file);
        self.number(line.into());
        self.number(column.into());
    }

    fn location_attribute(&mut self, attribute: Attribute) -> bool {
        use attribute_code::*;
        let context = self.context();
        if let Some(fused) = attribute.cast::<FusedLoc>(context) {
            self.number(if fused.metadata(context).is_some() { FUSED_WITH_METADATA } else { FUSED });
            self.list(fused.parts(context), Self::location);
            fused.metadata(context).into_iter().for_each(|metadata| self.attribute(metadata));
        } else if let Some(call) = attribute.cast::<CallSiteLoc>(context) {
            self.number(CALL_SITE);
            self.location(call.callee(context));
            self.location(call.caller(context));
        } else if let Some(named) = attribute.cast::<NameLoc>(context) {
            self.number(NAME);
            self.attribute(named.name(context));
            self.location(named.child(context));
        } else if let Some(range) = attribute.cast::<FileLineColLoc>(context) {
            let start = [range.line(context), range.column(context)];
            let end = [range.end_line(context), range.end_column(context)];
            self.number(if start == end { PLACE } else { RANGE });
            self.attribute(range.file(context));
            let numbers: &[u32] = if start == end { &start } else { &[4, start[0], start[1], end[0], end[1]] };
            numbers.iter().for_each(|&number| self.number(number.into()));
        } else if attribute.is::<UnknownLoc>(context) {
            self.number(UNKNOWN);
        } else {
            return false;
        }
        true
    }

    fn elements(&mut self, attribute: Attribute) -> bool {
        use attribute_code::*;
        let context = self.context();
        let has_bits = |element: Type| element.int_width(context) != Some(0);
        if let Some(array) = attribute.cast::<DenseArrayAttr>(context) {
            if !has_bits(array.element_type(context)) && !array.is_empty(context) {
                return false;
            }
            self.number(DENSE_ARRAY);
            self.ty(array.element_type(context));
            self.entry.count(array.len(context));
            self.entry.sized(array.bytes(context));
        } else if let Some(dense) = attribute.cast::<DenseElementsAttr>(context) {
            self.number(DENSE_NUMBERS);
            self.ty(dense.ty(context));
            self.entry.sized(&if has_bits(dense.element_type(context)) {
                dense.raw(context)
            } else {
                Default::default()
            });
        } else if let Some(dense) = attribute.cast::<DenseStringElementsAttr>(context) {
            self.number(DENSE_STRINGS);
            self.ty(dense.ty(context));
            self.number(dense.is_splat(context).into());
            dense.strings(context).for_each(|string| self.unshared_string(string));
        } else if let Some(sparse) = attribute.cast::<SparseElementsAttr>(context) {
            self.number(SPARSE);
            self.ty(sparse.ty(context));
            self.attribute(sparse.indices(context));
            self.attribute(sparse.values(context));
        } else if let Some(elements) = attribute.cast::<DenseResourceElementsAttr>(context) {
            self.number(RESOURCE);
            self.ty(elements.ty(context));
            self.entry.count(self.fragments.resource_index(elements.resource(context)));
        } else {
            return false;
        }
        true
    }
}
