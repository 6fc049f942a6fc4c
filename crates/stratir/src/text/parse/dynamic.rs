//! The types and attributes of dialects that were loaded at run time.

use super::Parser;
use crate::context::ElementId;
use crate::dynamic::DynamicElement;
use crate::{Result, Type};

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
