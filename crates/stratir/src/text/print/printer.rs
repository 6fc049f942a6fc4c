//! Writing types, attributes and locations.

use std::fmt::{Display, Write};

use hashbrown::{HashMap, HashSet};

use super::aliases::FileTables;
use super::irdl;
use super::survey::{Surveyor, is_file_scoped};
use super::templates::Templates;
use crate::builtin::{CallSiteLoc, DYNAMIC, FloatAttr, FunctionType, FusedLoc, IntegerAttr, NameLoc};
use crate::builtin::{NamedAttribute, NoneType, StringAttr, UnitAttr};
use crate::context::ElementId;
use crate::num::{FloatFormat, Int};
use crate::text::is_keyword;
use crate::{Attribute, Context, Element, Location, Type, with_stack};

/// The rendered text that one printer keeps. Past this, it starts afresh.
const CACHE_BYTES: usize = 2 << 20;
/// A longer text is not kept, since a few such would empty the cache.
const LONGEST_CACHED: usize = CACHE_BYTES / 16;
/// The room on the stack is checked once in this many levels.
const LEVELS_PER_STACK_CHECK: u32 = 4;

/// Whether the type after an attribute is written.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TrailingType {
    Always,
    /// Unless it is the `i64` or `f64` that a bare number has.
    UnlessDefault,
    Never,
}

/// Writes types and attributes. The hooks of a custom syntax are given one.
#[doc(alias = "AsmPrinter")]
pub struct Printer<'a> {
    pub(super) context: &'a Context,
    pub(super) text: String,
    pub(super) tables: &'a FileTables,
    /// Present in the dry run that finds what needs an alias.
    pub(super) surveyor: Option<Box<Surveyor>>,
    /// Where each type or attribute that was written at the top level is in `cached_text`.
    cache: HashMap<ElementId, (u32, u32)>,
    cached_text: String,
    pub(super) templates: Option<Box<Templates>>,
    /// Set where the dry run does not look, and where an alias that is defined after the ops cannot be read.
    pub(super) avoids_late_aliases: bool,
    depth: u32,
    /// The recursive types whose bodies are being written.
    open: HashSet<Element>,
}

/// The methods that take a callback, for each printer, so that the callback gets that printer.
macro_rules! list_methods {
    () => {
        /// Writes items with `, ` between them.
        #[inline]
        pub fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut item: impl FnMut(&mut Self, T)) {
            for (index, next) in items.into_iter().enumerate() {
                if index > 0 {
                    self.write(", ");
                }
                item(self, next);
            }
        }

        /// Writes `open`, items with `, ` between them, and `close`.
        #[inline]
        pub fn list<T>(
            &mut self,
            open: &str,
            close: &str,
            items: impl IntoIterator<Item = T>,
            item: impl FnMut(&mut Self, T),
        ) {
            self.write(open);
            self.separated(items, item);
            self.write(close);
        }
    };
}
pub(super) use list_methods;

impl<'a> Printer<'a> {
    pub(super) fn new(context: &'a Context, tables: &'a FileTables) -> Self {
        let (text, cache, cached_text, open) = Default::default();
        Self {
            context,
            text,
            tables,
            surveyor: None,
            cache,
            cached_text,
            templates: None,
            avoids_late_aliases: false,
            depth: 0,
            open,
        }
    }

    /// What `print` writes, with no aliases.
    pub fn render(context: &Context, print: impl FnOnce(&mut Printer<'_>)) -> String {
        let tables = FileTables::default();
        let mut printer = Printer { depth: 1, ..Printer::new(context, &tables) };
        print(&mut printer);
        printer.text
    }

    /// The context of the types and attributes.
    #[inline]
    pub fn context(&self) -> &'a Context {
        self.context
    }

    /// Writes text as it is.
    #[inline]
    pub fn write(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Writes anything that has a `Display`.
    pub fn display(&mut self, value: impl Display) {
        write!(self.text, "{value}").expect("a string takes any text");
    }

    /// Writes an integer in decimal.
    #[inline]
    pub fn unsigned(&mut self, value: u64) {
        self.text.push_str(itoa::Buffer::new().format(value));
    }

    /// Writes a name such as `^bb7`.
    #[inline]
    pub(super) fn numbered(&mut self, prefix: &str, number: u32) {
        self.write(prefix);
        self.unsigned(number.into());
    }

    /// Writes an integer in decimal, with its sign.
    #[inline]
    pub fn signed(&mut self, value: i64) {
        self.text.push_str(itoa::Buffer::new().format(value));
    }

    /// Writes an integer, or `?` for [`DYNAMIC`].
    pub fn size(&mut self, size: i64) {
        if size == DYNAMIC { self.write("?") } else { self.signed(size) }
    }

    /// Writes a constant of the integer or index type `ty`, with no type after it.
    pub fn int(&mut self, value: &Int, ty: Type) {
        match value.to_i64() {
            _ if ty.is_signless(self.context, 1) => self.write(if value.is_zero() { "false" } else { "true" }),
            _ if ty.is_unsigned(self.context) => self.display(value.display_unsigned()),
            Some(small) => self.signed(small),
            None => self.display(value.display_signed()),
        }
    }

    /// Writes bytes in quotes, with escapes for all but printable ASCII.
    pub fn string(&mut self, bytes: &[u8]) {
        let is_plain = |byte: u8| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\';
        self.text.push('"');
        match str::from_utf8(bytes) {
            Ok(text) if text.bytes().fold(true, |all, byte| all & is_plain(byte)) => self.write(text),
            _ => bytes.iter().for_each(|&byte| match byte {
                b'\\' => self.write("\\\\"),
                _ if is_plain(byte) => self.text.push(byte.into()),
                _ => {
                    self.text.extend([b'\\', HEX[usize::from(byte >> 4)], HEX[usize::from(byte & 15)]].map(char::from))
                }
            }),
        }
        self.text.push('"');
    }

    /// Writes bytes bare if they are a keyword, and otherwise as a string.
    pub fn keyword_or_string(&mut self, bytes: &[u8]) {
        match str::from_utf8(bytes) {
            Ok(keyword) if is_keyword(bytes) => self.write(keyword),
            _ => self.string(bytes),
        }
    }

    /// Writes `@name`.
    pub fn symbol_name(&mut self, name: StringAttr) {
        self.write("@");
        self.keyword_or_string(name.bytes(self.context));
    }

    list_methods!();

    /// Writes a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) {
        if !self.alias_of(ty.into()) {
            self.definition(ty.0);
        }
    }

    /// Writes types with `, ` between them.
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.separated(types, Self::ty);
    }

    /// Writes `(inputs) -> results`.
    pub fn functional_type(&mut self, inputs: impl IntoIterator<Item = Type>, results: impl IntoIterator<Item = Type>) {
        self.list("(", ") -> ", inputs, Self::ty);
        self.result_types(results);
    }

    /// Writes what follows `->`: one type, or any number in parentheses.
    pub fn result_types(&mut self, results: impl IntoIterator<Item = Type>) {
        let mut results = results.into_iter();
        match (results.next(), results.next()) {
            (Some(only), None) if !only.is::<FunctionType>(self.context) => self.ty(only),
            (first, second) => self.list("(", ")", first.into_iter().chain(second).chain(results), Self::ty),
        }
    }

    /// Writes an attribute.
    #[inline]
    pub fn attribute(&mut self, attribute: Attribute) {
        self.attribute_with(attribute, TrailingType::Always);
    }

    /// Writes an attribute without the type that would follow it.
    pub fn attribute_without_type(&mut self, attribute: Attribute) {
        self.attribute_with(attribute, TrailingType::Never);
    }

    /// Writes an attribute as an array does its items: with no `: i64` or `: f64`.
    pub fn attribute_eliding_default_type(&mut self, attribute: Attribute) {
        self.attribute_with(attribute, TrailingType::UnlessDefault);
    }

    #[inline]
    fn attribute_with(&mut self, attribute: Attribute, trailing: TrailingType) {
        if !self.alias_of(attribute.into()) {
            self.definition(attribute.0);
            self.trailing_type(attribute, trailing);
        }
    }

    #[inline]
    fn trailing_type(&mut self, attribute: Attribute, trailing: TrailingType) {
        let context = self.context;
        let Some(ty) = attribute.ty(context).or_else(|| attribute.cast::<StringAttr>(context)?.explicit_type(context))
        else {
            return;
        };
        let is_integer = |width| attribute.is::<IntegerAttr>(context) && ty.is_signless(context, width);
        let is_decimal_f64 = || {
            let value = attribute.cast::<FloatAttr>(context).map(|float| float.value(context));
            value.is_some_and(|value| value.format() == FloatFormat::F64 && !value.prints_as_hex())
        };
        let is_implied = trailing == TrailingType::UnlessDefault && (is_integer(64) || is_decimal_f64());
        if trailing != TrailingType::Never && !is_implied && !is_integer(1) && !ty.is::<NoneType>(context) {
            self.write(" : ");
            self.ty(ty);
        }
    }

    /// Writes `name = value`, or the name alone for a unit attribute.
    #[inline]
    pub fn named_attribute(&mut self, entry: NamedAttribute) {
        self.keyword_or_string(entry.name().bytes(self.context));
        if !entry.value().is::<UnitAttr>(self.context) {
            self.write(" = ");
            self.attribute(entry.value());
        }
    }

    /// Writes a dialect's type or attribute without its `!dialect.name`, where the reader knows which kind it is.
    #[doc(alias = "printStrippedAttrOrType")]
    pub fn stripped(&mut self, element: impl Into<Element>) {
        let element = element.into();
        let (entry, start) = (self.context.interner.entry(element.id()), self.text.len());
        let definition = entry.definition;
        let needs_name = definition.is_builtin() || definition.self_type.is_some() || entry.dynamic_name().is_some();
        if !needs_name && !self.alias_of(element) {
            self.nested(|printer| (definition.print)(element.id(), printer));
        }
        if self.text.len() == start {
            self.element(element);
        }
    }

    fn element(&mut self, element: Element) {
        match element {
            Element::Type(ty) => self.ty(ty),
            Element::Attribute(attribute) => self.attribute(attribute),
        }
    }

    /// Writes the alias of `element` and returns true, if it has one. In the dry run, it notes the use instead.
    #[inline]
    fn alias_of(&mut self, element: Element) -> bool {
        let interned = Attribute(element.id());
        // The table of names is far smaller than the interner's, so it is asked first.
        if !self.is_dry_run() && self.use_alias(Location::interned(interned)) {
            return true;
        }
        if !is_file_scoped(self.context, interned) {
            // There is nothing in it for the dry run to find.
            return self.is_dry_run();
        }
        // An attribute that spells a packed location shares the alias of that.
        let key = Location::from_attribute(self.context, interned).unwrap_or(Location::interned(interned));
        self.use_alias(key)
    }

    /// Writes the whole of what an alias stands for.
    pub(super) fn aliased(&mut self, key: Location) {
        match key.attribute() {
            Some(element) => {
                self.uncached_definition(element.0);
                self.trailing_type(element, TrailingType::Always);
            }
            None => self.spelled_location(key),
        }
    }

    /// Writes an element's own text. A type is written many times over, so its text is kept.
    #[inline]
    fn definition(&mut self, id: ElementId) {
        // Inside a recursive type an element may be spelled otherwise, so only the top level is kept.
        if self.depth > 0 || !self.context.is_caching() {
            return self.uncached_definition(id);
        }
        if let Some(&(start, end)) = self.cache.get(&id) {
            return self.text.push_str(&self.cached_text[start as usize..end as usize]);
        }
        let start = self.text.len();
        self.uncached_definition(id);
        let written = &self.text[start..];
        if self.cached_text.len() > CACHE_BYTES {
            (self.cache, self.cached_text) = Default::default();
        }
        if written.len() < LONGEST_CACHED {
            self.cache.insert(id, (self.cached_text.len() as u32, (self.cached_text.len() + written.len()) as u32));
            self.cached_text.push_str(written);
        }
    }

    fn uncached_definition(&mut self, id: ElementId) {
        let (context, entry) = (self.context, self.context.interner.entry(id));
        let definition = entry.definition;
        if definition.is_builtin() {
            return self.nested(|printer| (definition.print)(id, printer));
        }
        let full_name = entry.kind_name(context);
        let is_unchecked = self.tables.style.is_for_irdl && irdl::is_unchecked(context, entry);
        let (dialect, name) =
            full_name.split_once('.').filter(|_| !is_unchecked).unwrap_or((irdl::UNCHECKED, full_name));
        self.nested(|printer| {
            printer.dialect_symbol(if definition.is_type { '!' } else { '#' }, dialect, |printer| {
                printer.write(name);
                (definition.print)(id, printer);
            })
        });
    }

    /// Runs a callback that may write nested things, on a stack that grows.
    #[inline]
    pub fn nested(&mut self, print: impl FnOnce(&mut Self)) {
        self.depth += 1;
        if self.depth.is_multiple_of(LEVELS_PER_STACK_CHECK) {
            with_stack(|| print(self))
        } else {
            print(self)
        }
        self.depth -= 1;
    }

    /// Runs `print` on the body of a recursive type or attribute. If that body is already being written, it returns
    /// false instead.
    pub fn inside(&mut self, element: impl Into<Element>, print: impl FnOnce(&mut Self)) -> bool {
        let element = element.into();
        let is_outermost = self.open.insert(element);
        if is_outermost {
            self.nested(print);
            self.open.remove(&element);
        }
        is_outermost
    }

    /// Writes `!dialect.body` if the body is a name with at most one `<...>` after it, and else `!dialect<body>`.
    pub(crate) fn dialect_symbol(&mut self, sigil: char, dialect: &str, body: impl FnOnce(&mut Self)) {
        self.text.push(sigil);
        self.write(dialect);
        self.text.push('.');
        let start = self.text.len();
        body(self);
        let body = &self.text[start..];
        let rest = body.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_');
        let is_pretty = body.starts_with(|c: char| c.is_ascii_alphabetic())
            && (rest.is_empty() || rest.starts_with('<') && rest.ends_with('>'));
        // A closing bracket would make an arrow of a final `-`.
        if !is_pretty && !body.ends_with('-') {
            self.text.replace_range(start - 1..start, "<");
            self.text.push('>');
        }
    }

    /// Writes `loc(...)`.
    pub fn location(&mut self, location: Location) {
        if self.tables.style.has_pretty_locations && !self.is_dry_run() {
            return self.spelled_location(location);
        }
        self.list("loc(", ")", [location], Self::inner_location);
    }

    /// As [`Self::location`], with no alias for the location itself.
    pub(crate) fn spelled_location(&mut self, location: Location) {
        let (open, close) = if self.tables.style.has_pretty_locations { ("", "") } else { ("loc(", ")") };
        self.list(open, close, [location], Self::location_body);
    }

    fn inner_location(&mut self, location: Location) {
        if !self.use_alias(location) {
            self.nested(|printer| printer.location_body(location));
        }
    }

    /// Writes what stands in `loc(...)`, with no alias for the location itself.
    pub(crate) fn location_body(&mut self, location: Location) {
        let context = self.context;
        let (range, is_pretty) = (location.range(context), self.tables.style.has_pretty_locations);
        if let Some((file, line, column)) = location.own_place(context) {
            if is_pretty {
                self.write(file.as_str(context))
            } else {
                self.string(file.bytes(context))
            }
            for number in [line, column] {
                self.write(":");
                self.unsigned(number.into());
            }
            match range
                .map(|range| (range.end_line(context), range.end_column(context)))
                .filter(|&end| end != (line, column))
            {
                Some((end_line, end_column)) if end_line == line => self.display(format_args!(" to :{end_column}")),
                Some((end_line, end_column)) => self.display(format_args!(" to {end_line}:{end_column}")),
                None => {}
            }
        } else if let Some(fused) = location.cast::<FusedLoc>(context) {
            self.write(if is_pretty { "" } else { "fused" });
            if let Some(metadata) = fused.metadata(context) {
                self.list("<", ">", [metadata], Self::attribute);
            }
            self.list("[", "]", fused.parts(context).iter().copied(), Self::inner_location);
        } else if let Some(call) = location.cast::<CallSiteLoc>(context) {
            let (callee, caller) = (call.callee(context), call.caller(context));
            let fits_a_line = callee.cast::<NameLoc>(context).is_some() && caller.own_place(context).is_some();
            let (open, middle, close) = match is_pretty {
                false => ("callsite(", " at ", ")"),
                true if fits_a_line => ("", " at ", ""),
                true => ("", "\n at ", ""),
            };
            self.list(open, middle, [callee], Self::inner_location);
            self.list("", close, [caller], Self::inner_location);
        } else if let Some(name) = location.cast::<NameLoc>(context) {
            self.string(name.name(context).bytes(context));
            if name.child(context) != Location::UNKNOWN {
                self.list("(", ")", [name.child(context)], Self::inner_location);
            }
        } else {
            self.write(if is_pretty { "[unknown]" } else { "unknown" });
        }
    }
}

const HEX: &[u8; 16] = b"0123456789ABCDEF";

impl std::fmt::Debug for Printer<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Printer").finish_non_exhaustive()
    }
}
