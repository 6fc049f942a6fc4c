//! What a type or attribute can be made of.

use std::hash::Hash;

use super::SetOnce;
use crate::text::{Parser, Printer};
use crate::{Attribute, Element, Result, Type};

/// A Rust type that can be a field of a type or attribute.
pub trait Parameter: Clone + Eq + Hash + Send + Sync + 'static {
    /// Reads a value where a format names the field.
    fn parse(parser: &mut Parser<'_>) -> Result<Self>;

    /// Writes a value where a format names the field.
    fn print(&self, printer: &mut Printer<'_>);

    /// Writes a value for `qualified($field)`: with its dialect and name, if it has them.
    fn print_qualified(&self, printer: &mut Printer<'_>) {
        self.print(printer);
    }

    /// Reports the types and attributes directly inside the value.
    fn visit(&self, visitor: &mut dyn FnMut(Element)) {
        let _ = visitor;
    }
}

/// A [`Parameter`] that the parser can recognise, so that it can start an optional group.
#[diagnostic::on_unimplemented(
    message = "the parser cannot tell whether a `{Self}` is next",
    note = "start the optional group with a literal, or implement `OptionalParameter`"
)]
pub trait OptionalParameter: Parameter {
    /// Whether the text of a value is next.
    fn is_next(parser: &Parser<'_>) -> bool;
}

macro_rules! optional_parameters {
    ($($($ty:ty),* => $is_next:expr;)*) => {$($(
        impl OptionalParameter for $ty {
            fn is_next(parser: &Parser<'_>) -> bool {
                $is_next(parser)
            }
        }
    )*)*};
}

optional_parameters! {
    i8, i16, i32, i64, u8, u16, u32, u64 => Parser::at_number;
    bool => |parser: &Parser<'_>| parser.at("true") || parser.at("false");
    String => |parser: &Parser<'_>| parser.at("\"");
    Type => Parser::at_type;
    Attribute => Parser::at_attribute;
}

impl<T: OptionalParameter> OptionalParameter for Option<T> {
    fn is_next(parser: &Parser<'_>) -> bool {
        T::is_next(parser)
    }
}

impl<T: OptionalParameter> OptionalParameter for Vec<T> {
    fn is_next(parser: &Parser<'_>) -> bool {
        T::is_next(parser)
    }
}

macro_rules! integer_parameters {
    ($($int:ty),*) => {$(
        impl Parameter for $int {
            fn parse(parser: &mut Parser<'_>) -> Result<Self> {
                parser.integer()
            }

            fn print(&self, printer: &mut Printer<'_>) {
                printer.display(self);
            }
        }
    )*};
}

integer_parameters!(i8, i16, i32, i64, u8, u16, u32, u64);

impl Parameter for bool {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        if parser.eat("true") {
            Ok(true)
        } else if parser.eat("false") {
            Ok(false)
        } else {
            parser.integer::<i64>().map(|value| value != 0).map_err(|_| parser.expected("`true` or `false`"))
        }
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.display(self);
    }
}

impl Parameter for String {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let start = parser.position();
        String::from_utf8(parser.string()?.into_owned())
            .map_err(|_| parser.error_at(start, "this string must be UTF-8"))
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.string(self.as_bytes());
    }
}

impl Parameter for Type {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.ty()
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.ty(*self);
    }

    fn visit(&self, visitor: &mut dyn FnMut(Element)) {
        visitor((*self).into());
    }
}

impl Parameter for Attribute {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        parser.attribute()
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.attribute(*self);
    }

    fn visit(&self, visitor: &mut dyn FnMut(Element)) {
        visitor((*self).into());
    }
}

/// The format decides whether the value is there.
impl<T: Parameter> Parameter for Option<T> {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        T::parse(parser).map(Some)
    }

    fn print(&self, printer: &mut Printer<'_>) {
        self.iter().for_each(|value| value.print(printer));
    }

    fn print_qualified(&self, printer: &mut Printer<'_>) {
        self.iter().for_each(|value| value.print_qualified(printer));
    }

    fn visit(&self, visitor: &mut dyn FnMut(Element)) {
        self.iter().for_each(|value| value.visit(visitor));
    }
}

/// Items with commas between them. The list ends before a closing bracket, or before `, key =`.
impl<T: Parameter> Parameter for Vec<T> {
    fn parse(parser: &mut Parser<'_>) -> Result<Self> {
        let mut items = Vec::new();
        if [">", ")", "]", "}"].iter().any(|close| parser.at(close)) {
            return Ok(items);
        }
        loop {
            items.push(T::parse(parser)?);
            let comma = parser.position();
            if !parser.eat(",") {
                return Ok(items);
            }
            let item = parser.position();
            if parser.eat_keyword().is_some() && parser.at("=") {
                parser.rewind(comma);
                return Ok(items);
            }
            parser.rewind(item);
        }
    }

    fn print(&self, printer: &mut Printer<'_>) {
        printer.separated(self, |printer, item| item.print(printer));
    }

    fn print_qualified(&self, printer: &mut Printer<'_>) {
        printer.separated(self, |printer, item| item.print_qualified(printer));
    }

    fn visit(&self, visitor: &mut dyn FnMut(Element)) {
        self.iter().for_each(|item| item.visit(visitor));
    }
}

/// It can be set only on a handle that exists, so it needs `format = custom`.
impl<T: Clone + PartialEq + Send + Sync + 'static> Parameter for SetOnce<T> {
    fn parse(_: &mut Parser<'_>) -> Result<Self> {
        Ok(Self::default())
    }

    fn print(&self, _: &mut Printer<'_>) {}
}
