//! The builtin dialect's own encodings.

use super::Decoder;
use crate::builtin::*;
use crate::bytecode::format::{FLOATS, attribute_code, type_code};
use crate::num::{Float, Int};
use crate::{Attribute, Location, Result, Type};

impl Decoder<'_> {
    fn valid<T: Into<E>, E>(&self, made: Result<T, String>) -> Result<E> {
        made.map(T::into).map_err(|problem| self.error(problem))
    }

    pub(super) fn builtin_type(&mut self) -> Result<Type> {
        use type_code::*;
        let (context, code) = (self.context(), self.number()?);
        let has_attribute = matches!(code, MEMREF_IN_SPACE | ENCODED_TENSOR | UNRANKED_MEMREF_IN_SPACE);
        let attribute = has_attribute.then(|| self.attribute()).transpose()?;
        let made = match code {
            INTEGER => {
                let bits = self.cursor.small_number()?;
                let signedness = [Signedness::Signless, Signedness::Signed, Signedness::Unsigned];
                let signedness = signedness[self.cursor.checked_index((bits & 3).into(), 3, "signedness")?];
                IntegerType::try_new(context, bits >> 2, signedness).map(Type::from)
            }
            INDEX => Ok(IndexType::new(context).into()),
            FUNCTION => Ok(FunctionType::new(context, self.list(Self::ty)?, self.list(Self::ty)?).into()),
            FLOAT..COMPLEX => Ok(FloatType::new(context, FLOATS[(code - FLOAT) as usize]).into()),
            COMPLEX => ComplexType::try_new(context, self.ty()?).map(Type::from),
            MEMREF | MEMREF_IN_SPACE => {
                MemRefType::try_new(context, &self.shape()?, self.ty()?, Some(self.attribute()?), attribute)
                    .map(Type::from)
            }
            NONE => Ok(NoneType::new(context).into()),
            TENSOR | ENCODED_TENSOR => {
                RankedTensorType::try_new(context, self.shape()?, self.ty()?, attribute).map(Type::from)
            }
            TUPLE => Ok(TupleType::new(context, self.list(Self::ty)?).into()),
            UNRANKED_MEMREF | UNRANKED_MEMREF_IN_SPACE => {
                UnrankedMemRefType::try_new(context, self.ty()?, attribute).map(Type::from)
            }
            UNRANKED_TENSOR => UnrankedTensorType::try_new(context, self.ty()?).map(Type::from),
            VECTOR | SCALABLE_VECTOR => {
                let (scalable, shape) =
                    ((code != VECTOR).then(|| self.list(Self::boolean)).transpose()?, self.shape()?);
                let scalable = scalable.unwrap_or_else(|| vec![false; shape.len()]);
                VectorType::try_new(context, shape, scalable, self.ty()?).map(Type::from)
            }
            _ => Err(format!("no builtin type has the code {code}")),
        };
        self.valid(made)
    }

    fn shape(&mut self) -> Result<Vec<i64>> {
        self.list(|decoder| decoder.cursor.signed())
    }

    pub(super) fn builtin_attribute(&mut self) -> Result<Attribute> {
        use attribute_code::*;
        let (context, code) = (self.context(), self.number()?);
        Ok(match code {
            ARRAY => ArrayAttr::new(context, self.list(Self::attribute)?).into(),
            DICTIONARY => self.dictionary()?.into(),
            STRING => self.string()?.into(),
            TYPED_STRING => {
                StringAttr::with_type(context, self.file.string_to_copy(&mut self.cursor)?, self.ty()?).into()
            }
            FLAT_SYMBOL => SymbolRefAttr::new(context, self.name()?, []).into(),
            SYMBOL => SymbolRefAttr::new(context, self.name()?, self.list(Self::flat_symbol)?).into(),
            TYPE => TypeAttr::new(context, self.ty()?).into(),
            UNIT => UnitAttr::new(context).into(),
            INTEGER => {
                let ty = self.ty()?;
                let width = ty.int_width(context).ok_or_else(|| self.error("expected an integer or index type"))?;
                IntegerAttr::new(context, ty, self.bits(width)?).into()
            }
            FLOAT => {
                let format = self.ty()?.float_format(context).ok_or_else(|| self.error("expected a float type"))?;
                let bits = self.bits(format.width())?.to_u128().unwrap_or_default();
                FloatAttr::new(context, Float::from_bits(format, bits)).into()
            }
            CALL_SITE => CallSiteLoc::new(context, self.location()?, self.location()?).into(),
            PLACE => self.place()?.to_attribute(context),
            FUSED | FUSED_WITH_METADATA => {
                let parts = self.list(Self::location)?;
                FusedLoc::new(context, (code != FUSED).then(|| self.attribute()).transpose()?, parts).into()
            }
            NAME => NameLoc::new(context, self.name()?, self.location()?).into(),
            UNKNOWN => Location::UNKNOWN.to_attribute(context),
            RESOURCE => {
                let (ty, resources) = (self.ty()?, &self.file.resources);
                let resource = resources[self.cursor.index(resources.len(), "resource")?].clone();
                self.valid(DenseResourceElementsAttr::try_new(context, ty, resource))?
            }
            DENSE_ARRAY => self.dense_array()?,
            DENSE_NUMBERS => {
                let (ty, raw) = (self.ty()?, self.cursor.sized()?.rest());
                // Numbers of no bits take no bytes in the file.
                let has_bits = ty.element_or_self(context).int_width(context) != Some(0);
                let raw = if has_bits || ty.element_count(context) == Some(0) { raw } else { &[0] };
                self.valid(DenseElementsAttr::from_raw(context, ty, raw.to_vec()))?
            }
            DENSE_STRINGS => {
                let ty = self.ty()?;
                let count = if self.number()? != 0 { 1 } else { ty.element_count(context).unwrap_or_default() };
                let strings =
                    (0..self.cursor.checked_count(count)?).map(|_| self.file.string_to_copy(&mut self.cursor));
                let strings = strings.collect::<Result<Vec<_>>>()?;
                self.valid(DenseStringElementsAttr::from_strings(context, ty, strings))?
            }
            SPARSE => {
                let made = SparseElementsAttr::try_new(context, self.ty()?, self.attribute_as()?, self.attribute()?);
                self.valid(made)?
            }
            DISTINCT => DistinctAttr::create(context, self.attribute()?).into(),
            RANGE => self.range()?.into(),
            _ => return Err(self.error(format_args!("no builtin attribute has the code {code}"))),
        })
    }

    fn dictionary(&mut self) -> Result<DictionaryAttr> {
        let entries = self.list(|decoder| Ok(NamedAttribute::new(decoder.name()?, decoder.attribute()?)))?;
        let (context, count) = (self.context(), entries.len());
        let dictionary = DictionaryAttr::new(context, entries);
        match dictionary.entries(context) {
            kept if kept.len() < count => Err(self.error("this dictionary has a name twice")),
            [first, ..] if first.name().bytes(context).is_empty() => {
                Err(self.error("the name of an attribute cannot be empty"))
            }
            _ => Ok(dictionary),
        }
    }

    fn flat_symbol(&mut self) -> Result<StringAttr> {
        let (context, symbol) = (self.context(), self.attribute_as::<SymbolRefAttr>()?);
        let name = symbol.nested(context).is_empty().then(|| symbol.root(context));
        name.ok_or_else(|| self.error("expected a symbol with no `::`"))
    }

    fn bits(&mut self, width: u32) -> Result<Int> {
        Ok(match width {
            0..=8 => Int::from_u64(width, self.cursor.byte()?.into()),
            9..=64 => Int::from_i64(width, self.cursor.signed()?),
            _ => Int::from_le_bytes(
                width,
                self.list(|decoder| decoder.cursor.signed().map(i64::to_le_bytes))?.as_flattened(),
            ),
        })
    }

    fn dense_array(&mut self) -> Result<Attribute> {
        let (context, element, count, bytes) =
            (self.context(), self.ty()?, self.number()?, self.cursor.sized()?.rest());
        let bytes = match element.scalar_width(context) {
            Some(0) => vec![0; self.cursor.checked_index(count, 1 << 8, "length for an array of `i0`")?],
            Some(1) => bytes.iter().map(|&byte| u8::from(byte != 0)).collect(),
            _ => bytes.to_vec(),
        };
        let fits = |array: DenseArrayAttr| match array.len(context) {
            length if length as u64 == count => Ok(array),
            length => Err(format!("an array of {count} has the bytes of {length}")),
        };
        self.valid(DenseArrayAttr::try_new(context, element, bytes).and_then(fits))
    }

    fn range(&mut self) -> Result<FileLineColLoc> {
        let file = self.name()?;
        let [line, column, end_line, end_column] = match self.list(|decoder| decoder.cursor.small_number())?[..] {
            [] => [0; 4],
            [line] => [line, 0, line, 0],
            [line, column] => [line, column, line, column],
            [line, column, end_column] => [line, column, line, end_column],
            [line, column, end_line, end_column] => [line, column, end_line, end_column],
            _ => return Err(self.error("a range in a file has at most four numbers")),
        };
        Ok(FileLineColLoc::new(self.context(), file, line, column, end_line, end_column))
    }
}
