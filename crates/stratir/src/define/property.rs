//! What an op's property can hold.

use std::marker::PhantomData;

use super::Bound;
use crate::builtin::{ArrayAttr, DenseArrayAttr, FlatSymbolRef, IntegerAttr, IntegerType, StringAttr};
use crate::builtin::{SymbolRefAttr, TypeAttr, UnitAttr};
use crate::constraints::{AnyType, TypeConstraint};
use crate::num::Int;
use crate::text::{Parser, Printer};
use crate::{AttrHandle, Attribute, Context, Result, Type};

/// The `K` of [`Property<K>`](super::Property): which attributes are allowed, and how Rust and the custom form show
/// them.
///
/// Attribute handles and enumerations are kinds. So are [`Attribute`], [`Type`], `bool`, the integer types, `Vec<i32>`
/// and `Vec<i64>` (dense arrays), [`Flag`], [`TypeOf`], [`ArrayOf`] and [`FlatSymbolRef`].
pub trait PropertyKind: 'static {
    /// What the getter returns, and the setter and builder take.
    type Value;

    /// Set for a property that MLIR stores as a plain number. It turns each spelling that the generic form allows
    /// into the stored attribute. An entry of the same name in the op's attribute dictionary is then discardable.
    const NORMALIZE: Option<fn(Attribute, &Context) -> Attribute> = None;

    #[doc(hidden)]
    const IS_FLAG: bool = false;

    /// Completes "must be …" in an error.
    fn describe() -> String;

    /// Whether the property may hold `attribute`.
    fn accepts(attribute: Attribute, context: &Context) -> bool;

    /// A set that holds all that it accepts, for those who cannot call [`accepts`](Self::accepts).
    fn bound(context: &Context) -> Bound {
        let _ = context;
        Bound::ANY
    }

    /// The value of an accepted attribute.
    fn decode(attribute: Attribute, context: &Context) -> Self::Value;

    /// The attribute for a value.
    fn encode(value: Self::Value, context: &Context) -> Attribute;

    /// Whether a value starts here, where the format makes it optional.
    fn starts(parser: &Parser<'_>) -> bool {
        parser.at_attribute()
    }

    /// Reads the property where a format names it.
    fn parse(parser: &mut Parser<'_>) -> Result<Attribute> {
        parser.attribute()
    }

    /// Writes the property where a format names it.
    fn print(attribute: Attribute, printer: &mut Printer<'_>) {
        printer.attribute(attribute);
    }
}

impl PropertyKind for Attribute {
    type Value = Self;

    fn describe() -> String {
        "an attribute".into()
    }

    fn accepts(_: Attribute, _: &Context) -> bool {
        true
    }

    fn decode(attribute: Attribute, _: &Context) -> Self {
        attribute
    }

    fn encode(value: Self, _: &Context) -> Attribute {
        value
    }
}

/// A property that is there or not: a unit attribute, seen as a `bool`.
#[derive(Debug)]
pub struct Flag(());

impl PropertyKind for Flag {
    type Value = ();

    fn describe() -> String {
        "a unit attribute".into()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        attribute.is::<UnitAttr>(context)
    }

    fn decode(_: Attribute, _: &Context) {}

    fn encode((): (), context: &Context) -> Attribute {
        UnitAttr::new(context).into()
    }
}

/// A `bool` that MLIR stores as a `UnitProp`: the generic form shows a unit attribute or `false`, and bytecode has a
/// byte. Give the field a default.
#[derive(Debug)]
pub struct NativeFlag(());

impl PropertyKind for NativeFlag {
    type Value = bool;
    const IS_FLAG: bool = true;
    const NORMALIZE: Option<fn(Attribute, &Context) -> Attribute> = Some(|attribute, context| {
        if Self::accepts(attribute, context) {
            Self::encode(Self::decode(attribute, context), context)
        } else {
            attribute
        }
    });

    fn describe() -> String {
        "a unit attribute, `true` or `false`".into()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        Flag::accepts(attribute, context) || bool::accepts(attribute, context)
    }

    fn decode(attribute: Attribute, context: &Context) -> bool {
        Flag::accepts(attribute, context) || bool::decode(attribute, context)
    }

    fn encode(is_set: bool, context: &Context) -> Attribute {
        if is_set { Flag::encode((), context) } else { bool::encode(false, context) }
    }
}

macro_rules! integer_kinds {
    ($($int:ty: $width:literal),*) => {$(
        /// A signless integer attribute of this width.
        impl PropertyKind for $int {
            type Value = Self;

            fn describe() -> String {
                concat!("an integer of type i", $width).into()
            }

            fn accepts(attribute: Attribute, context: &Context) -> bool {
                is_signless(attribute, context, $width)
            }

            fn bound(context: &Context) -> Bound {
                IntegerAttr::bound(context)
            }

            #[inline]
            fn decode(attribute: Attribute, context: &Context) -> Self {
                signless_bits(attribute, context) as Self
            }

            fn encode(value: Self, context: &Context) -> Attribute {
                signless(context, $width, value as u64)
            }

            fn parse(parser: &mut Parser<'_>) -> Result<Attribute> {
                parser.attribute_of_type(IntegerType::signless(parser.context(), $width).into())
            }

            fn print(attribute: Attribute, printer: &mut Printer<'_>) {
                printer.attribute_without_type(attribute);
            }
        }
    )*};
}

integer_kinds!(i8: 8, i16: 16, i32: 32, i64: 64, u8: 8, u16: 16, u32: 32, u64: 64);

impl PropertyKind for bool {
    type Value = Self;

    fn describe() -> String {
        "`true` or `false`".into()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        is_signless(attribute, context, 1)
    }

    fn bound(context: &Context) -> Bound {
        Bound::exactly(Self::encode(true, context)).or(Bound::exactly(Self::encode(false, context)))
    }

    fn decode(attribute: Attribute, context: &Context) -> Self {
        signless_bits(attribute, context) != 0
    }

    fn encode(value: Self, context: &Context) -> Attribute {
        signless(context, 1, value.into())
    }

    fn parse(parser: &mut Parser<'_>) -> Result<Attribute> {
        parser.attribute_of_type(IntegerType::signless(parser.context(), 1).into())
    }
}

#[inline]
pub fn is_signless(attribute: Attribute, context: &Context, width: u32) -> bool {
    attribute.cast::<IntegerAttr>(context).is_some_and(|integer| integer.ty(context).is_signless(context, width))
}

#[inline]
pub fn signless_bits(attribute: Attribute, context: &Context) -> u64 {
    IntegerAttr::from_unchecked(attribute).value(context).to_u64().unwrap_or(u64::MAX)
}

pub fn signless(context: &Context, width: u32, bits: u64) -> Attribute {
    IntegerAttr::new(context, IntegerType::signless(context, width), Int::from_u64(width, bits)).into()
}

macro_rules! dense_array_kinds {
    ($($int:ty: $width:literal),*) => {$(
        /// A dense array, written `[1, 2]` where a format names it.
        impl PropertyKind for Vec<$int> {
            type Value = Self;

            fn describe() -> String {
                concat!("an `array<i", $width, ": ...>`").into()
            }

            fn accepts(attribute: Attribute, context: &Context) -> bool {
                let array = attribute.cast::<DenseArrayAttr>(context);
                array.is_some_and(|array| array.element_type(context).is_signless(context, $width))
            }

            fn decode(attribute: Attribute, context: &Context) -> Self {
                DenseArrayAttr::from_unchecked(attribute).integers(context).map(|value| value as $int).collect()
            }

            fn encode(values: Self, context: &Context) -> Attribute {
                DenseArrayAttr::from_integers(context, $width, values.into_iter().map(i64::from)).into()
            }

            fn starts(parser: &Parser<'_>) -> bool {
                parser.at("[")
            }

            fn parse(parser: &mut Parser<'_>) -> Result<Attribute> {
                if parser.at("#") {
                    return parser.attribute();
                }
                Ok(Self::encode(parser.list("[", "]", Parser::integer)?, parser.context()))
            }

            fn print(attribute: Attribute, printer: &mut Printer<'_>) {
                let values = DenseArrayAttr::from_unchecked(attribute).integers(printer.context());
                printer.list("[", "]", values, Printer::signed);
            }
        }
    )*};
}

dense_array_kinds!(i32: 32, i64: 64);

/// A property that holds a type which meets the constraint `C`.
#[derive(Debug)]
pub struct TypeOf<C>(PhantomData<C>);

impl<C: TypeConstraint> PropertyKind for TypeOf<C> {
    type Value = Type;

    fn describe() -> String {
        C::describe()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        attribute.cast::<TypeAttr>(context).is_some_and(|held| C::accepts(held.value(context), context))
    }

    #[inline]
    fn decode(attribute: Attribute, context: &Context) -> Type {
        TypeAttr::from_unchecked(attribute).value(context)
    }

    fn encode(value: Type, context: &Context) -> Attribute {
        TypeAttr::new(context, value).into()
    }

    fn starts(parser: &Parser<'_>) -> bool {
        parser.at_type()
    }
}

impl PropertyKind for Type {
    type Value = Self;

    fn describe() -> String {
        "a type".into()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        attribute.is::<TypeAttr>(context)
    }

    #[inline]
    fn decode(attribute: Attribute, context: &Context) -> Self {
        TypeOf::<AnyType>::decode(attribute, context)
    }

    fn encode(value: Self, context: &Context) -> Attribute {
        TypeOf::<AnyType>::encode(value, context)
    }

    fn starts(parser: &Parser<'_>) -> bool {
        parser.at_type()
    }
}

/// A property that holds an array whose items are all of the kind `K`.
#[derive(Debug)]
pub struct ArrayOf<K>(PhantomData<K>);

impl<K: PropertyKind> PropertyKind for ArrayOf<K> {
    type Value = ArrayAttr;

    fn describe() -> String {
        format!("an array in which each item is {}", K::describe())
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        let array = attribute.cast::<ArrayAttr>(context);
        array.is_some_and(|array| array.items(context).iter().all(|&item| K::accepts(item, context)))
    }

    fn decode(attribute: Attribute, _: &Context) -> ArrayAttr {
        ArrayAttr::from_unchecked(attribute)
    }

    fn encode(value: ArrayAttr, _: &Context) -> Attribute {
        value.into()
    }

    fn starts(parser: &Parser<'_>) -> bool {
        parser.at("[") || parser.at("#")
    }
}

impl PropertyKind for FlatSymbolRef {
    type Value = StringAttr;

    fn describe() -> String {
        "a reference to a symbol, with no `::`".into()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        attribute.cast::<SymbolRefAttr>(context).is_some_and(|symbol| symbol.nested(context).is_empty())
    }

    fn decode(attribute: Attribute, context: &Context) -> StringAttr {
        SymbolRefAttr::from_unchecked(attribute).root(context)
    }

    fn encode(name: StringAttr, context: &Context) -> Attribute {
        SymbolRefAttr::new(context, name, []).into()
    }

    fn starts(parser: &Parser<'_>) -> bool {
        parser.at("@")
    }
}
