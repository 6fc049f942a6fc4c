//! Attributes with names.

use super::StringAttr;
use crate::define::Parameter;
use crate::text::{BuiltinSyntax, Parser, Printer};
use crate::{Attribute, Context, Element, Result, attribute};

/// One entry of a dictionary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NamedAttribute {
    name: StringAttr,
    value: Attribute,
}

impl NamedAttribute {
    pub(crate) fn sort_by_name(context: &Context, entries: &mut [Self]) {
        entries.sort_by_key(|entry| entry.name.bytes(context));
    }

    /// The entry `name = value`.
    #[inline]
    pub fn new(name: StringAttr, value: impl Into<Attribute>) -> Self {
        Self { name, value: value.into() }
    }

    /// Its name.
    #[inline]
    pub fn name(self) -> StringAttr {
        self.name
    }

    /// Its value.
    #[inline]
    pub fn value(self) -> Attribute {
        self.value
    }

    /// Whether the name has a dot, as `llvm.noalias` does.
    #[track_caller]
    pub fn has_dialect_prefix(self, context: &Context) -> bool {
        self.name.bytes(context).contains(&b'.')
    }
}

impl Parameter for NamedAttribute {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.named_attribute()
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.named_attribute(*self);
    }

    fn visit(&self, visitor: &mut dyn FnMut(Element)) {
        visitor(self.value.into());
    }
}

/// `{a = 1, b}`
#[attribute("builtin.dictionary", format = builtin, private_constructor)]
pub struct DictionaryAttr {
    /// The entries, sorted by name.
    entries: Vec<NamedAttribute>,
}

impl DictionaryAttr {
    /// The dictionary with these entries. Of several with one name, the last is kept.
    #[track_caller]
    pub fn new(context: &Context, entries: impl IntoIterator<Item = NamedAttribute>) -> Self {
        Self::from_unsorted(context, entries.into_iter().collect())
    }

    fn from_unsorted(context: &Context, mut entries: Vec<NamedAttribute>) -> Self {
        entries.reverse();
        NamedAttribute::sort_by_name(context, &mut entries);
        entries.dedup_by_key(|entry| entry.name);
        Self::from_parameters(context, entries)
    }

    /// The value of this name.
    #[track_caller]
    pub fn get(self, context: &Context, name: &str) -> Option<Attribute> {
        self.find(context, name.as_bytes())
    }

    fn find(self, context: &Context, name: &[u8]) -> Option<Attribute> {
        let entries = self.entries(context);
        Some(entries[entries.binary_search_by_key(&name, |entry| entry.name.bytes(context)).ok()?].value)
    }

    pub(crate) fn get_by_key(self, context: &Context, name: StringAttr) -> Option<Attribute> {
        self.find(context, name.bytes(context))
    }

    /// An op's discardable attributes, with one set or removed. An op stores no empty dictionary.
    pub(crate) fn edited(context: &Context, old: Option<Self>, name: &str, value: Option<Attribute>) -> Option<Self> {
        let name = StringAttr::new(context, name);
        let kept = old.iter().flat_map(|old| old.entries(context)).filter(|entry| entry.name != name).copied();
        let new = Self::new(context, kept.chain(value.map(|value| NamedAttribute { name, value })));
        Some(new).filter(|new| !new.entries(context).is_empty())
    }
}

impl BuiltinSyntax for DictionaryAttr {
    fn print(self, printer: &mut Printer<'_>) {
        printer.list("{", "}", self.entries(printer.context()).iter().copied(), Printer::named_attribute);
    }
}
