//! Builtin attributes, apart from elements, affine maps and locations.

use std::sync::PoisonError;

use super::Parser;
use super::numbers::Notation;
use crate::builtin::{
    ArrayAttr, DenseArrayAttr, DictionaryAttr, DistinctAttr, FloatAttr, FloatType, IntegerAttr, IntegerType,
};
use crate::builtin::{NamedAttribute, StridedLayoutAttr, StringAttr, SymbolRefAttr, TypeAttr, UnitAttr, push_bits};
use crate::num::{FloatFormat, Int};
use crate::{AttrHandle, Attribute, Result, Type};

const KEYWORDS: [&str; 12] = [
    "true",
    "false",
    "unit",
    "loc",
    "dense",
    "dense_resource",
    "sparse",
    "array",
    "affine_map",
    "affine_set",
    "strided",
    "distinct",
];

impl Parser<'_> {
    /// Whether an attribute is next.
    pub fn at_attribute(&self) -> bool {
        matches!(self.peek(), b'"' | b'[' | b'#' | b'@')
            || self.at("{")
            || self.at_number()
            || self.at_type()
            || self.peek_keyword().is_some_and(|keyword| KEYWORDS.contains(&keyword))
    }

    /// Reads an attribute.
    #[doc(alias = "parseAttribute")]
    pub fn attribute(&mut self) -> Result<Attribute> {
        self.attribute_with(None)
    }

    /// Reads an attribute whose type is known, so that none follows it.
    pub fn attribute_of_type(&mut self, ty: Type) -> Result<Attribute> {
        self.attribute_with(Some(ty))
    }

    /// Reads an attribute that must be a `T`. A dialect's attribute may leave out its `#dialect.name`.
    pub fn attribute_as<T: AttrHandle>(&mut self) -> Result<T> {
        self.element_of_kind(T::definition()).map(|id| T::from_unchecked(Attribute(id)))
    }

    /// The known type, or else the one after a colon, if there is one.
    pub(super) fn trailing_type(&mut self, known: Option<Type>) -> Result<Option<Type>> {
        if known.is_none() && self.eat(":") { self.ty().map(Some) } else { Ok(known) }
    }

    fn attribute_with(&mut self, ty: Option<Type>) -> Result<Attribute> {
        let (context, start) = (self.context, self.at);
        let attribute: Attribute = match self.peek() {
            b'0'..=b'9' | b'-' => return self.number(ty),
            b'{' => return self.dictionary().map(Attribute::from),
            // It was within the limit when it was defined.
            b'#' if let Some(attribute) = self.attribute_alias() => return Ok(attribute),
            b'#' => Attribute(self.nested(|parser| parser.dialect_symbol(false, ty))?),
            b'[' => ArrayAttr::new(context, self.nested(|parser| parser.list("[", "]", Self::attribute))?).into(),
            b'@' => self.symbol_ref()?.into(),
            b'"' => {
                let (bytes, written) = (self.string()?, if ty.is_none() { self.trailing_type(None)? } else { ty });
                written
                    .map_or_else(|| StringAttr::new(context, &bytes), |ty| StringAttr::with_type(context, &bytes, ty))
                    .into()
            }
            _ => match self.peek_keyword().filter(|keyword| KEYWORDS.contains(keyword)) {
                Some(keyword) => self.nested(|parser| parser.keyword_attribute(keyword, ty))?,
                None if self.at_type() => TypeAttr::new(context, self.ty()?).into(),
                None => return Err(self.expected("an attribute")),
            },
        };
        self.within_limit(start, attribute.0).map(Attribute)
    }

    fn keyword_attribute(&mut self, keyword: &str, ty: Option<Type>) -> Result<Attribute> {
        let context = self.context;
        if keyword == "loc" {
            return Ok(self.location()?.to_attribute(context));
        }
        self.eat_keyword();
        match keyword {
            "true" | "false" => Ok(IntegerAttr::from_bool(context, keyword == "true").into()),
            "unit" => Ok(UnitAttr::new(context).into()),
            "dense" => self.dense_elements(ty),
            "dense_resource" => self.dense_resource(ty),
            "sparse" => self.sparse_elements(ty),
            "array" => self.dense_array(),
            "affine_map" | "affine_set" => self.affine_attribute(keyword == "affine_set"),
            "strided" => self.strided_layout(),
            _ => self.distinct(),
        }
    }

    fn number(&mut self, ty: Option<Type>) -> Result<Attribute> {
        let (context, literal) = (self.context, self.literal()?);
        let ty = self.trailing_type(ty)?.unwrap_or_else(|| match literal.notation {
            Notation::Float => FloatType::new(context, FloatFormat::F64).into(),
            _ => IntegerType::signless(context, 64).into(),
        });
        Ok(match ty.float_format(context) {
            Some(format) => FloatAttr::new(context, self.literal_to_float(literal, format)?).into(),
            None => IntegerAttr::new(context, ty, self.literal_to_int(literal, ty)?).into(),
        })
    }

    /// Reads `@name`, or `@table::@name`.
    pub fn symbol_ref(&mut self) -> Result<SymbolRefAttr> {
        let (root, mut nested) = (self.symbol_name()?, Vec::new());
        while self.eat("::") {
            nested.push(self.symbol_name()?);
        }
        Ok(SymbolRefAttr::new(self.context, root, nested))
    }

    /// Reads `{name = value, flag}`.
    pub fn dictionary(&mut self) -> Result<DictionaryAttr> {
        let read = |parser: &mut Self| {
            let mut entries = parser.list("{", "}", |parser| Ok((parser.at, parser.named_attribute()?)))?;
            let dictionary = DictionaryAttr::new(parser.context, entries.iter().map(|entry| entry.1));
            if dictionary.entries(parser.context).len() < entries.len() {
                let mut seen = hashbrown::HashSet::new();
                entries.retain(|entry| !seen.insert(entry.1.name()));
                let name = entries[0].1.name().as_str(parser.context);
                return Err(parser.error_at(entries[0].0, format_args!("the dictionary has `{name}` twice")));
            }
            Ok(Attribute::from(dictionary).0)
        };
        self.memoized(b'}', read).map(|id| DictionaryAttr::from_unchecked(Attribute(id)))
    }

    /// Reads `name = value`, or a name alone for a unit attribute.
    pub fn named_attribute(&mut self) -> Result<NamedAttribute> {
        let (start, name) = (self.at, self.keyword_or_string().map_err(|_| self.expected("the name of an attribute"))?);
        if name.is_empty() {
            return Err(self.error_at(start, "the name of an attribute cannot be empty"));
        }
        let value = if self.eat("=") { self.attribute()? } else { UnitAttr::new(self.context).into() };
        Ok(NamedAttribute::new(StringAttr::new(self.context, name), value))
    }

    fn dense_array(&mut self) -> Result<Attribute> {
        self.expect("<")?;
        let (context, start, element, mut bytes) = (self.context, self.at, self.ty()?, Vec::new());
        DenseArrayAttr::try_new(context, element, []).map_err(|problem| self.error_at(start, problem))?;
        let (format, is_bool) = (element.float_format(context), element.int_width(context) == Some(1));
        let mut has_more = self.eat(":");
        while has_more {
            let bits = match format {
                Some(format) => Int::from_u128(format.width(), self.float(format)?.bits()),
                None if is_bool && self.at_number() => return Err(self.expected("`true` or `false`")),
                None => self.int(element)?,
            };
            push_bits(&mut bytes, &bits);
            has_more = self.eat(",");
        }
        self.expect(">")?;
        Ok(DenseArrayAttr::new(context, element, bytes).into())
    }

    fn strided_layout(&mut self) -> Result<Attribute> {
        self.expect("<")?;
        let (strides, mut offset) = (self.list("[", "]", Self::size)?, 0);
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            offset = self.size()?;
        }
        self.expect(">")?;
        Ok(StridedLayoutAttr::new(self.context, strides, offset).into())
    }

    fn distinct(&mut self) -> Result<Attribute> {
        let (context, start) = (self.context, self.at);
        self.expect("[")?;
        let number = self.integer()?;
        self.expect("]")?;
        self.expect("<")?;
        let referenced = if self.at(">") { UnitAttr::new(context).into() } else { self.attribute()? };
        self.expect(">")?;
        let mut known = self.file.distinct.lock().unwrap_or_else(PoisonError::into_inner);
        let distinct = *known.entry(number).or_insert_with(|| DistinctAttr::create(context, referenced));
        if distinct.referenced(context) != referenced {
            super::note_conflict();
            return Err(
                self.error_at(start, format_args!("`distinct[{number}]` holds something else earlier in the file"))
            );
        }
        Ok(distinct.into())
    }
}
