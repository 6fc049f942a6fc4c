//! The types and attributes of dialects that were loaded at run time, and the dictionaries of their ops.

use smallvec::SmallVec;

use super::{OpParser, Parser};
use crate::builtin::{DictionaryAttr, NamedAttribute};
use crate::context::ElementId;
use crate::define::SEGMENT_NAMES;
use crate::dynamic::DynamicElement;
use crate::ir::store_inherent;
use crate::{Attribute, Result, Type};

impl Parser<'_> {
    /// Reads `!dialect.name<parameters>` or `!dialect<name<parameters>>`, or the same with `#`. `spelled` is the
    /// `dialect.name` or `dialect` after the sigil.
    pub(super) fn dynamic_symbol(
        &mut self,
        spelled: &str,
        is_type: bool,
        known_type: Option<Type>,
    ) -> Result<ElementId> {
        let (context, start, is_pretty) = (self.context, self.at, spelled.contains('.'));
        let end = start + 1 + spelled.len();
        self.advance_to(end);
        // In the pretty form, a bracket after a space belongs to what comes next.
        let (name, has_parameters) = if is_pretty {
            (spelled.to_owned(), self.byte_at(end) == b'<')
        } else {
            self.expect("<")?;
            (format!("{spelled}.{}", self.keyword()?), self.at("<"))
        };
        let element = DynamicElement::find(context, &name, is_type).map_err(|problem| self.error_at(start, problem))?;
        let parameter = |parser: &mut Self| parser.nested(Self::attribute);
        let parameters = if has_parameters { self.list("<", ">", parameter)? } else { Vec::new() };
        if !is_pretty {
            self.expect(">")?;
        }
        // MLIR allows a type after any dialect's attribute, though these have none.
        if !is_type {
            self.trailing_type(known_type)?;
        }
        element.instantiate(context, parameters).map_err(|problem| self.error_at(start, problem))
    }
}

impl OpParser<'_, '_> {
    /// Reads the `{...}` of a generic op that has its properties there. The whole is never interned, which would cost
    /// more than all the rest of an op whose constant is unlike any other.
    pub(super) fn dictionary_of_properties(&mut self) -> Result<()> {
        let (context, start, info) = (self.context, self.at, self.info);
        let mut entries = SmallVec::<[NamedAttribute; 8]>::new();
        if self.at("{") {
            self.each("{", "}", |parser| parser.named_attribute().map(|entry| entries.push(entry)))?;
        }
        NamedAttribute::sort_by_name(context, &mut entries);
        if let Some(pair) = entries.windows(2).find(|pair| pair[0].name() == pair[1].name()) {
            return Err(
                self.error_at(start, format_args!("the dictionary has `{}` twice", pair[0].name().as_str(context)))
            );
        }
        // Without its sizes the op would seem to have empty lists, which may be valid.
        let is_lacking = |name: &&str| {
            info.definition.segment_words(name).is_some()
                && entries.iter().all(|entry| entry.name().as_str(context) != *name)
        };
        if let Some(name) = SEGMENT_NAMES.into_iter().find(is_lacking) {
            return Err(self.op_error(format_args!("has several lists, and so needs the attribute `{name}`")));
        }
        let mut discardable = Vec::new();
        for entry in entries {
            if !store_inherent(context, info, &mut self.state.words, entry).map_err(|problem| self.op_error(problem))? {
                discardable.push(entry);
            }
        }
        if !discardable.is_empty() {
            let dictionary = DictionaryAttr::new(context, discardable);
            self.within_limit(start, Attribute::from(dictionary).0)?;
            self.state.attributes = Some(dictionary);
        }
        Ok(())
    }
}
