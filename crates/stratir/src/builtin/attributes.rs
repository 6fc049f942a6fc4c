//! The builtin attributes for scalars, strings, lists, types and symbols.

use std::hash::{Hash, Hasher};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{FloatType, IntegerType, NoneType};
use crate::num::{Float, Int};
use crate::text::{BuiltinSyntax, Printer};
use crate::{AttrHandle, Attribute, Context, Type, attribute};

/// `unit`: an attribute that says something by being there.
#[attribute("builtin.unit", format = builtin)]
pub struct UnitAttr;

impl BuiltinSyntax for UnitAttr {
    fn print(self, printer: &mut Printer<'_>) {
        printer.write("unit");
    }
}

/// `7 : i32`, `3 : index` or `true`.
#[doc(alias = "BoolAttr")]
#[attribute("builtin.integer", format = builtin, verify = check_integer)]
pub struct IntegerAttr {
    /// An integer type or `index`.
    #[self_type]
    ty: Type,
    /// The value, as wide as the type.
    #[opaque]
    #[by_ref]
    value: Int,
}

#[inline]
fn check_integer(integer: IntegerAttr, context: &Context) -> Result<(), String> {
    let (ty, width) = (integer.ty(context), integer.value(context).width());
    if ty.int_width(context) == Some(width) {
        return Ok(());
    }
    let ty = ty.display(context);
    Err(format!("an integer attribute needs an integer or index type as wide as its value: {width} bits, not {ty}"))
}

impl IntegerAttr {
    /// `value`, wrapped to the width of `ty`.
    ///
    /// # Panics
    /// If `ty` is not an integer or `index`.
    #[track_caller]
    pub fn from_i64(context: &Context, ty: impl Into<Type>, value: i64) -> Self {
        let ty = ty.into();
        Self::new(context, ty, Int::from_i64(ty.int_width(context).unwrap_or(0), value))
    }

    /// `true` or `false`, of type `i1`.
    #[track_caller]
    pub fn from_bool(context: &Context, value: bool) -> Self {
        Self::new(context, IntegerType::signless(context, 1), Int::from_bool(value))
    }
}

impl BuiltinSyntax for IntegerAttr {
    fn print(self, printer: &mut Printer<'_>) {
        printer.int(self.value(printer.context()), self.ty(printer.context()));
    }
}

/// `1.5 : f32`
#[attribute("builtin.float", format = builtin, private_constructor)]
pub struct FloatAttr {
    /// A float type.
    #[self_type]
    ty: Type,
    /// The value.
    #[opaque]
    value: Float,
}

impl FloatAttr {
    /// `value`, with the type of its format.
    #[track_caller]
    pub fn new(context: &Context, value: Float) -> Self {
        Self::from_parameters(context, FloatType::new(context, value.format()), value)
    }
}

impl BuiltinSyntax for FloatAttr {
    fn print(self, printer: &mut Printer<'_>) {
        printer.display(self.value(printer.context()));
    }
}

/// Most strings are text, and are then handed out with no check.
#[derive(Clone)]
pub(crate) enum Contents {
    Text(Box<str>),
    /// Not UTF-8. The text is made when it is asked for.
    Bytes(Box<(Box<[u8]>, OnceLock<String>)>),
}

impl Contents {
    #[inline]
    fn bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => &bytes.0,
        }
    }
}

impl PartialEq for Contents {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}

impl Eq for Contents {}

impl Hash for Contents {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.bytes().hash(state);
    }
}

/// `"text"`: any bytes. Names of attributes and symbols are strings too.
#[doc(alias = "Identifier", alias = "BytesAttr")]
#[attribute("builtin.string", format = builtin, private_constructor)]
pub struct StringAttr {
    #[opaque]
    #[by_ref]
    #[hidden]
    contents: Contents,
    /// The type after the string, which is rare.
    explicit_type: Option<Type>,
}

impl StringAttr {
    /// The string with these bytes.
    #[inline]
    #[track_caller]
    pub fn new(context: &Context, bytes: impl AsRef<[u8]>) -> Self {
        Self::intern(context, bytes.as_ref(), None)
    }

    /// A string with a type, as in `"text" : i32`.
    #[track_caller]
    pub fn with_type(context: &Context, bytes: impl AsRef<[u8]>, ty: Type) -> Self {
        Self::intern(context, bytes.as_ref(), Some(ty).filter(|ty| !ty.is::<NoneType>(context)))
    }

    /// Allocates only if the string is new.
    fn intern(context: &Context, bytes: &[u8], ty: Option<Type>) -> Self {
        let matches =
            |data: &StringAttrParameters, key: &(&[u8], _)| (data.contents.bytes(), data.explicit_type) == *key;
        let make = |(bytes, explicit_type): (&[u8], _)| {
            let raw = |_| Contents::Bytes(Box::new((bytes.into(), OnceLock::new())));
            StringAttrParameters {
                contents: str::from_utf8(bytes).map_or_else(raw, |text| Contents::Text(text.into())),
                explicit_type,
            }
        };
        Self(Attribute(context.interner.intern(Self::definition(), (bytes, ty), matches, make)))
    }

    /// Its bytes.
    #[inline]
    #[track_caller]
    pub fn bytes(self, context: &Context) -> &[u8] {
        self.contents(context).bytes()
    }

    /// Its text. Bytes that are not UTF-8 appear as U+FFFD.
    #[inline]
    #[track_caller]
    pub fn as_str(self, context: &Context) -> &str {
        match self.contents(context) {
            Contents::Text(text) => text,
            Contents::Bytes(bytes) => bytes.1.get_or_init(|| String::from_utf8_lossy(&bytes.0).into_owned()),
        }
    }
}

impl BuiltinSyntax for StringAttr {
    fn print(self, printer: &mut Printer<'_>) {
        printer.string(self.bytes(printer.context()));
    }
}

/// `[1, "two", 3.0]`
#[attribute("builtin.array", format = builtin)]
pub struct ArrayAttr {
    /// What it holds.
    items: Vec<Attribute>,
}

impl BuiltinSyntax for ArrayAttr {
    fn print(self, printer: &mut Printer<'_>) {
        printer.list("[", "]", self.items(printer.context()).iter().copied(), Printer::attribute_eliding_default_type);
    }
}

/// A type, where an attribute is expected.
#[attribute("builtin.type", format = builtin)]
pub struct TypeAttr {
    /// The type.
    value: Type,
}

impl BuiltinSyntax for TypeAttr {
    fn print(self, printer: &mut Printer<'_>) {
        printer.ty(self.value(printer.context()));
    }
}

/// `@name`, or `@table::@name`.
#[attribute("builtin.symbol_ref", format = builtin)]
pub struct SymbolRefAttr {
    /// The first name.
    root: StringAttr,
    /// The name after each `::`.
    nested: Vec<StringAttr>,
}

impl SymbolRefAttr {
    /// `@name`
    #[track_caller]
    pub fn flat(context: &Context, name: impl AsRef<[u8]>) -> Self {
        Self::new(context, StringAttr::new(context, name), [])
    }
}

impl BuiltinSyntax for SymbolRefAttr {
    fn print(self, printer: &mut Printer<'_>) {
        printer.symbol_name(self.root(printer.context()));
        for &name in self.nested(printer.context()) {
            printer.write("::");
            printer.symbol_name(name);
        }
    }
}

/// The kind of a property that holds a [`SymbolRefAttr`] with no `::`. Its value is the symbol's name.
#[doc(alias = "FlatSymbolRefAttr")]
#[derive(Debug)]
pub struct FlatSymbolRef(());

/// `distinct[0]<...>`: an attribute that is equal only to itself.
#[attribute("builtin.distinct", format = builtin, private_constructor, file_scoped, alias = distinct_alias)]
pub struct DistinctAttr {
    #[opaque]
    #[hidden]
    identity: u64,
    #[opaque]
    #[hidden]
    is_bare: bool,
    /// What it holds, which is `unit` if the text shows nothing.
    referenced: Attribute,
}

fn distinct_alias(distinct: &DistinctAttrParameters) -> Option<&'static str> {
    (!distinct.is_bare).then_some("distinct")
}

impl DistinctAttr {
    /// One that differs from all others.
    #[track_caller]
    pub fn create(context: &Context, referenced: impl Into<Attribute>) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let referenced = referenced.into();
        Self::from_parameters(
            context,
            NEXT.fetch_add(1, Ordering::Relaxed),
            referenced.is::<UnitAttr>(context),
            referenced,
        )
    }
}

impl BuiltinSyntax for DistinctAttr {
    fn print(self, printer: &mut Printer<'_>) {
        let (context, number) = (printer.context(), printer.distinct_number(self));
        printer.display(format_args!("distinct[{number}]<"));
        if !self.is_bare(context) {
            printer.attribute(self.referenced(context));
        }
        printer.write(">");
    }
}

/// An attribute of a dialect that is not registered, kept as its text.
#[attribute("builtin.opaque", format = builtin)]
pub struct OpaqueAttr {
    /// The dialect's prefix.
    namespace: StringAttr,
    /// What follows the prefix and its dot, or stands between `<` and `>` after the prefix.
    body: String,
    /// The type after it, or `none`.
    #[self_type]
    ty: Type,
}

impl BuiltinSyntax for OpaqueAttr {
    fn print(self, printer: &mut Printer<'_>) {
        let context = printer.context();
        printer
            .dialect_symbol('#', self.namespace(context).as_str(context), |printer| printer.write(self.body(context)));
    }
}
