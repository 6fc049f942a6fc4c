//! The attributes of parameters and results.

use stratir::Type;
use stratir::builtin::{ArrayAttr, DictionaryAttr, NamedAttribute, StringAttr, TypeAttr};
use stratir::define::PropertyKind;
use stratir_dialect_llvm::llvm::{ConstantRangeAttr, PointerType};

use super::attributes::entry;
use super::reader::Reader;
use super::scanner::{Parsed, Scanner, ascii, fault};
use crate::kept;

/// What becomes of an attribute of a parameter, by what follows its name.
#[derive(Clone, Copy, PartialEq)]
enum Parameter {
    Flag,
    /// A flag that the dialect allows only on a pointer.
    PointerFlag,
    Bytes,
    Type,
    Range,
    Captures,
    /// A hint that the dialect lacks.
    Dropped,
    /// A part of the calling convention that the dialect lacks.
    Refused,
}

fn parameter_attribute(name: &[u8]) -> Option<Parameter> {
    Some(match name {
        b"noundef" | b"signext" | b"zeroext" | b"inreg" | b"returned" | b"allocalign" | b"noext" => Parameter::Flag,
        b"nonnull" | b"noalias" | b"nocapture" | b"nofree" | b"readnone" | b"readonly" | b"writeonly" | b"nest"
        | b"allocptr" => Parameter::PointerFlag,
        b"align" | b"dereferenceable" | b"dereferenceable_or_null" | b"alignstack" => Parameter::Bytes,
        b"byval" | b"byref" | b"sret" | b"inalloca" | b"preallocated" | b"elementtype" => Parameter::Type,
        b"range" => Parameter::Range,
        b"captures" => Parameter::Captures,
        b"initializes" | b"writable" | b"dead_on_unwind" | b"dead_on_return" | b"nofpclass" | b"immarg" => {
            Parameter::Dropped
        }
        b"swiftself" | b"swifterror" | b"swiftasync" => Parameter::Refused,
        _ => return None,
    })
}

impl Scanner<'_> {
    /// Moves over the attributes of a parameter, and returns their text.
    #[inline]
    pub(super) fn skip_parameter_attributes(&mut self) -> Parsed<std::ops::Range<usize>> {
        let start = self.offset();
        loop {
            if self.peek() == b'"' {
                self.string()?;
                self.eat(b'=').then(|| self.string()).transpose()?;
            } else if self.peek().is_ascii_lowercase() && parameter_attribute(self.peek_word()).is_some() {
                if self.word() == b"align" || self.peek() == b'(' {
                    self.skip_piece()?;
                }
            } else {
                return Ok(start..self.offset());
            }
        }
    }
}

impl<'a> Reader<'a> {
    /// Reads the attributes that follow the type `ty`.
    pub(super) fn next_parameter_attributes(&mut self, ty: Type) -> Parsed<Option<DictionaryAttr>> {
        let extent = self.skip_parameter_attributes()?;
        self.parameter_attributes(extent, ty)
    }

    pub(super) fn parameter_attributes(
        &mut self,
        extent: std::ops::Range<usize>,
        ty: Type,
    ) -> Parsed<Option<DictionaryAttr>> {
        if extent.is_empty() {
            return Ok(None);
        }
        let key = (&self.outline.text[extent.clone()], ty);
        if let Some(&known) = self.parameter_attributes.get(&key) {
            return Ok(known);
        }
        let (context, mut entries, mut strings, mut is_whole) = (self.context, Vec::new(), Vec::new(), true);
        self.within(extent, |reader| {
            while !reader.at_end() {
                if reader.peek() == b'"' {
                    let (key, value) = reader.key_and_value()?;
                    strings.push(entry(context, key.bytes(context), &value));
                    continue;
                }
                let entry = reader.parameter_attribute(ty)?;
                is_whole &= entry.is_some();
                entries.extend(entry);
            }
            Ok(())
        })?;
        if !strings.is_empty() {
            let name = StringAttr::new(context, kept::PARAMETER_ATTRIBUTES);
            entries.push(NamedAttribute::new(name, ArrayAttr::new(context, strings)));
        }
        let dictionary = (!entries.is_empty()).then(|| DictionaryAttr::new(self.context, entries));
        // A loss must be seen at each place, or its first place would depend on which thread met it.
        if is_whole {
            self.parameter_attributes.insert(key, dictionary);
        }
        Ok(dictionary)
    }

    /// Reads one attribute, and gives nothing if it is dropped.
    fn parameter_attribute(&mut self, ty: Type) -> Parsed<Option<NamedAttribute>> {
        let (start, context) = (self.offset(), self.context);
        let (written, is_pointer) = (self.word(), ty.is::<PointerType>(context));
        let (mut name, kind) = (ascii(written), parameter_attribute(written));
        let value = match kind.ok_or_else(|| fault(start, "expected an attribute"))? {
            Parameter::Flag => Some(self.unit()),
            Parameter::PointerFlag => is_pointer.then(|| self.unit()),
            Parameter::Bytes => {
                let bytes = if name == "align" { self.alignment()? } else { self.number_in_parentheses()? };
                (is_pointer || name == "alignstack").then(|| u64::encode(bytes, context))
            }
            Parameter::Type => {
                if !self.eat(b'(') {
                    return Err(fault(start, format_args!("`{name}` needs its type, as in `{name}(%struct.S)`")));
                }
                let held = self.ty()?;
                self.expect(b')').map(|()| Some(TypeAttr::new(context, held).into()))?
            }
            Parameter::Range => {
                let bounds = self.expect(b'(').and_then(|()| self.ty())?;
                let width = bounds.int_width(context).ok_or_else(|| fault(start, "a range needs an integer type"))?;
                let (lower, upper) = (self.integer(width)?, self.expect(b',').and_then(|()| self.integer(width))?);
                self.expect(b')').map(|()| Some(ConstantRangeAttr::new(context, lower, upper).into()))?
            }
            Parameter::Captures => {
                let mut inside = **self;
                self.skip_piece()?;
                name = "nocapture";
                (is_pointer && inside.eat(b'(') && inside.eat_word("none") && inside.eat(b')')).then(|| self.unit())
            }
            Parameter::Dropped => (self.peek() == b'(').then(|| self.skip_piece()).transpose().map(|_| None)?,
            Parameter::Refused => {
                return Err(fault(
                    start,
                    format_args!("the llvm dialect cannot spell `{name}`, which is part of the ABI"),
                ));
            }
        };
        // `immarg` is only on intrinsics, where LLVM puts it back.
        if value.is_none() && written != b"immarg" {
            self.lose(start, "the parameter attribute", written);
        }
        Ok(value.map(|value| NamedAttribute::new(StringAttr::new(context, format!("llvm.{name}")), value)))
    }

    /// The `arg_attrs` or `res_attrs` of an op.
    pub(super) fn attribute_list(&self, each: &[Option<DictionaryAttr>]) -> Option<ArrayAttr> {
        let filled =
            |entry: &Option<DictionaryAttr>| entry.unwrap_or_else(|| DictionaryAttr::new(self.context, [])).into();
        each.iter().any(Option::is_some).then(|| ArrayAttr::new(self.context, each.iter().map(filled)))
    }
}
