//! The static description of a type or an attribute.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::OnceLock;

use super::interface::InterfaceTable;
use super::slot::Slot;
use crate::context::{ElementId, contains};
use crate::text::{Parser, Printer};
use crate::{AttrHandle, Attribute, Context, Element, Result, Type};

/// The syntax of a type or attribute declared with `format = custom`.
pub trait ElementSyntax: Sized {
    /// Reads what follows the name, which usually starts with `<`.
    fn parse(parser: &mut Parser<'_>) -> Result<Self>;

    /// Writes what follows the name.
    fn print(self, printer: &mut Printer<'_>);
}

/// A parameter that takes no part in identity and is filled in later, such as the body of a recursive type.
#[derive(Clone, Debug)]
pub struct SetOnce<T>(OnceLock<T>);

impl<T: PartialEq> SetOnce<T> {
    /// The value, once it is set.
    pub fn get(&self) -> Option<&T> {
        self.0.get()
    }

    /// Sets the value. Returns false, and changes nothing, if it was already set to a different one.
    #[must_use]
    pub fn set(&self, value: T) -> bool {
        let agrees = self.0.set(value).map_or_else(|refused| self.0.get() == Some(&refused), |()| true);
        if !agrees {
            crate::text::note_conflict();
        }
        agrees
    }
}

impl<T> Default for SetOnce<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> PartialEq for SetOnce<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for SetOnce<T> {}

impl<T> Hash for SetOnce<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

pub struct ElementDefinition {
    pub name: &'static str,
    /// What its reference page is made from.
    pub description: &'static str,
    pub is_type: bool,
    pub slot: Slot,
    /// The stem of the alias that the printer gives it.
    pub alias: Option<fn(&dyn Any) -> Option<&'static str>>,
    /// Whether the printer must find it before it writes the file, although it may have no alias.
    pub file_scoped: bool,
    pub self_type: Option<fn(&dyn Any) -> Type>,
    pub visit: fn(&dyn Any, &mut dyn FnMut(Element)),
    pub parse: fn(&mut Parser<'_>) -> Result<ElementId>,
    pub print: fn(ElementId, &mut Printer<'_>),
    pub add_interfaces: fn(&mut InterfaceTable),
}

impl ElementDefinition {
    pub(crate) fn is_builtin(&self) -> bool {
        self.name.starts_with("builtin.")
    }

    pub(crate) fn own_contents(&self, data: &dyn Any) -> u8 {
        if std::ptr::eq(self, crate::builtin::SymbolRefAttr::definition()) {
            contains::SYMBOL_REF
        } else if self.file_scoped || self.alias.is_some_and(|alias| alias(data).is_some()) {
            contains::FILE_SCOPED
        } else {
            0
        }
    }
}

/// The untyped handles, for code that is generated alike for both.
pub trait RawElement: Copy {
    fn from_id(id: ElementId) -> Self;
    fn id(self) -> ElementId;
}

impl RawElement for Type {
    #[inline]
    fn from_id(id: ElementId) -> Self {
        Self(id)
    }

    #[inline]
    fn id(self) -> ElementId {
        self.0
    }
}

impl RawElement for Attribute {
    #[inline]
    fn from_id(id: ElementId) -> Self {
        Self(id)
    }

    #[inline]
    fn id(self) -> ElementId {
        self.0
    }
}

#[inline]
#[track_caller]
pub fn intern<D: Any + Eq + Hash + Send + Sync>(
    context: &Context,
    definition: &'static ElementDefinition,
    data: D,
) -> ElementId {
    context.interner.intern(definition, data, D::eq, |data| data)
}

#[inline]
#[track_caller]
pub fn parameters<D: Any>(context: &Context, id: ElementId) -> &D {
    downcast(&*context.interner.entry(id).data)
}

#[inline]
#[track_caller]
pub fn downcast<D: Any>(data: &dyn Any) -> &D {
    data.downcast_ref().expect("this type or attribute is of another kind")
}

/// Reads `key = value` pairs in any order. `value` is given the index of the key.
pub fn parse_struct(
    parser: &mut Parser<'_>,
    keys: &[&'static str],
    value: &mut dyn FnMut(&mut Parser<'_>, usize) -> Result<()>,
) -> Result<()> {
    if parser.peek_keyword().is_none() {
        return Ok(());
    }
    let (mut seen, mut next) = (0u128, 0);
    loop {
        let start = parser.position();
        // Keys mostly come in the order in which they are declared.
        let expected = (next..keys.len()).find(|&index| parser.eat(keys[index]));
        let key = expected.map_or_else(|| parser.keyword(), |index| Ok(keys[index]))?;
        let Some(index) = expected.or_else(|| keys.iter().position(|&known| known == key)) else {
            let hint = crate::diagnostic::did_you_mean(key, keys.iter().copied());
            return Err(parser.error_at(start, format_args!("unknown parameter `{key}`{hint}")));
        };
        if seen >> index & 1 == 1 {
            return Err(parser.error_at(start, format_args!("the parameter `{key}` is given twice")));
        }
        seen |= 1 << index;
        next = index + 1;
        parser.expect("=")?;
        value(parser, index)?;
        if !parser.eat(",") {
            return Ok(());
        }
    }
}

/// Whether all these literals are next. It reads nothing.
pub fn at_literals(parser: &mut Parser<'_>, literals: &[&str]) -> bool {
    let start = parser.position();
    let are_next = literals.iter().all(|literal| parser.eat(literal));
    parser.rewind(start);
    are_next
}

pub fn print_struct_key(printer: &mut Printer<'_>, first: &mut bool, key: &str) {
    printer.write(if std::mem::take(first) { "" } else { ", " });
    printer.write(key);
    printer.write(" = ");
}

pub fn required<T>(parser: &Parser<'_>, position: usize, value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| parser.error_at(position, format_args!("the parameter `{name}` is missing")))
}

/// The type after the attribute that is being read, or `none`.
pub fn parsed_self_type(parser: &Parser<'_>) -> Type {
    parser.self_type()
}
