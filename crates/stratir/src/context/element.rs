//! The untyped handles of types and attributes.

use std::fmt;

use super::{Context, DialectId, ElementId, Entry};
use crate::define::{ElementDefinition, Interface};
use crate::text::Printer;

/// The type of a value. Equal types are one handle. Using one with a [`Context`] that did not make it panics.
///
/// ```
/// # use stratir::prelude::*;
/// # let mut context = Context::new();
/// # context.allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
/// use stratir::builtin::{IntegerType, VectorType};
///
/// let ty = ir.parse_type("vector<4xi8>")?;
/// assert_eq!(ty, VectorType::fixed(ir, &[4], IntegerType::signless(ir, 8)).into());
/// assert_eq!(ty.cast::<VectorType>(ir).unwrap().shape(ir), [4]);
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(pub(crate) ElementId);

/// A constant piece of data. Equal attributes are one handle. Using one with a [`Context`] that did not make it panics.
///
/// ```
/// # use stratir::prelude::*;
/// # let mut context = Context::new();
/// # context.allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
/// use stratir::builtin::IntegerAttr;
///
/// let attribute = ir.parse_attribute("-1 : i8")?;
/// assert_eq!(attribute.cast::<IntegerAttr>(ir).unwrap().value(ir).to_u64(), Some(255));
/// assert_eq!(attribute.ty(ir), Some(ir.parse_type("i8")?));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Attribute(pub(crate) ElementId);

/// A type or an attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    /// A type.
    Type(Type),
    /// An attribute.
    Attribute(Attribute),
}

impl Element {
    pub(crate) fn id(self) -> ElementId {
        match self {
            Self::Type(Type(id)) | Self::Attribute(Attribute(id)) => id,
        }
    }

    /// The types and attributes directly inside this one. The body of a recursive type is left out.
    #[track_caller]
    pub fn children(self, context: &Context) -> Vec<Element> {
        let entry = context.interner.entry(self.id());
        let mut children = Vec::new();
        (entry.definition.visit)(&*entry.data, &mut |child| children.push(child));
        children
    }
}

/// The handle of one kind of type, such as [`IntegerType`](crate::builtin::IntegerType).
pub trait TypeHandle: Copy + Into<Type> + 'static {
    #[doc(hidden)]
    fn definition() -> &'static ElementDefinition;
    #[doc(hidden)]
    fn from_unchecked(ty: Type) -> Self;
}

/// The handle of one kind of attribute, such as [`StringAttr`](crate::builtin::StringAttr).
pub trait AttrHandle: Copy + Into<Attribute> + 'static {
    #[doc(hidden)]
    fn definition() -> &'static ElementDefinition;
    #[doc(hidden)]
    fn from_unchecked(attribute: Attribute) -> Self;
}

macro_rules! element_methods {
    ($handle:ident, $typed:ident, $print:ident) => {
        impl $handle {
            #[inline]
            #[track_caller]
            pub(crate) fn entry(self, context: &Context) -> &Entry {
                context.interner.entry(self.0)
            }

            /// Whether this is a `T`.
            #[doc(alias = "isa")]
            #[inline]
            #[track_caller]
            pub fn is<T: $typed>(self, context: &Context) -> bool {
                std::ptr::eq(self.entry(context).definition, T::definition())
            }

            /// This as a `T`, if it is one.
            #[doc(alias = "dyn_cast")]
            #[inline]
            #[track_caller]
            pub fn cast<T: $typed>(self, context: &Context) -> Option<T> {
                self.is::<T>(context).then(|| T::from_unchecked(self))
            }

            /// This as an interface, if it implements it.
            #[track_caller]
            pub fn interface<I: Interface<Subject = Self>>(self, context: &Context) -> Option<I> {
                context.interfaces_of(self.entry(context).definition)?.get(self)
            }

            /// The name of its kind, such as `llvm.ptr` or `builtin.integer`.
            #[track_caller]
            pub fn kind_name(self, context: &Context) -> &str {
                self.entry(context).kind_name(context)
            }

            /// The dialect that defines it, if that is registered.
            #[track_caller]
            pub fn dialect(self, context: &Context) -> Option<DialectId> {
                DialectId::of_name(context, self.kind_name(context))
            }

            /// Its text, without aliases.
            #[track_caller]
            pub fn display(self, context: &Context) -> impl fmt::Display + use<'_> {
                context.interner.check(self.0);
                fmt::from_fn(move |f| f.write_str(&Printer::render(context, |printer| printer.$print(self))))
            }
        }

        impl From<$handle> for Element {
            fn from(handle: $handle) -> Self {
                Self::$handle(handle)
            }
        }

        // The index depends on how threads were scheduled, so it is not shown.
        impl fmt::Debug for $handle {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(concat!(stringify!($handle), "(..)"))
            }
        }
    };
}

element_methods!(Type, TypeHandle, ty);
element_methods!(Attribute, AttrHandle, attribute);

impl Attribute {
    /// The type of an attribute that has one, such as an integer or dense elements.
    #[doc(alias = "TypedAttr", alias = "TypedAttrInterface")]
    #[inline]
    #[track_caller]
    pub fn ty(self, context: &Context) -> Option<Type> {
        self.entry(context).ty
    }

    #[inline]
    pub(crate) fn from_word(word: u32) -> Option<Self> {
        ElementId::from_word(word).map(Self)
    }

    #[inline]
    pub(crate) fn word(attribute: Option<Self>) -> u32 {
        attribute.map_or(0, |attribute| attribute.0.word())
    }
}
