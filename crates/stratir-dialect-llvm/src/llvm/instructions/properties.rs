//! The kinds of property that only instructions have.

use std::marker::PhantomData;

use stratir::builtin::{DenseArrayAttr, IntegerAttr};
use stratir::define::PropertyKind;
use stratir::prelude::*;

use crate::llvm::{OverflowFlags, OverflowFlagsAttr};

/// The items that a kind takes unchanged from `$kind`.
macro_rules! stored_as {
    ($kind:ty) => {
        type Value = <$kind as PropertyKind>::Value;

        fn describe() -> String {
            <$kind>::describe()
        }

        fn accepts(attribute: Attribute, context: &Context) -> bool {
            <$kind>::accepts(attribute, context)
        }

        fn decode(attribute: Attribute, context: &Context) -> Self::Value {
            <$kind>::decode(attribute, context)
        }

        fn encode(value: Self::Value, context: &Context) -> Attribute {
            <$kind>::encode(value, context)
        }
    };
}

/// An integer of any type, as an `i32`.
fn as_i32(attribute: Attribute, context: &Context) -> Attribute {
    let bits = attribute.cast::<IntegerAttr>(context).and_then(|integer| integer.value(context).to_u64());
    bits.map_or(attribute, |bits| u32::encode(bits as u32, context))
}

/// The flags `K`, which the generic form may give as an integer of any type.
#[derive(Debug)]
pub struct Plain<K>(PhantomData<K>);

impl<K: PropertyKind> PropertyKind for Plain<K> {
    const NORMALIZE: Option<fn(Attribute, &Context) -> Attribute> = Some(as_i32);

    stored_as!(K);

    fn starts(parser: &Parser<'_>) -> bool {
        K::starts(parser)
    }

    fn parse(parser: &mut Parser<'_>) -> Result<Attribute> {
        K::parse(parser)
    }

    fn print(attribute: Attribute, printer: &mut Printer<'_>) {
        K::print(attribute, printer);
    }
}

/// Overflow flags that are written `overflow<nsw, nuw>`.
#[derive(Debug)]
pub enum OverflowClause {}

impl PropertyKind for OverflowClause {
    const NORMALIZE: Option<fn(Attribute, &Context) -> Attribute> =
        Some(|attribute, context| match attribute.cast::<OverflowFlagsAttr>(context) {
            Some(flags) => Self::encode(flags.value(context), context),
            None => as_i32(attribute, context),
        });

    stored_as!(OverflowFlags);

    fn starts(parser: &Parser<'_>) -> bool {
        parser.at("overflow")
    }

    fn parse(parser: &mut Parser<'_>) -> Result<Attribute> {
        parser.expect("overflow")?;
        parser.expect("<")?;
        let flags = OverflowFlags::parse(parser)?;
        parser.expect(">").map(|()| flags)
    }

    fn print(attribute: Attribute, printer: &mut Printer<'_>) {
        printer.write("overflow<");
        OverflowFlags::print(attribute, printer);
        printer.write(">");
    }
}

/// The kind `K`, a vector of integers, with a getter that does not copy them.
#[derive(Debug)]
pub struct Borrowed<K>(PhantomData<K>);

impl<K: PropertyKind> PropertyKind for Borrowed<K> {
    type Value = DenseArrayAttr;

    fn describe() -> String {
        K::describe()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        K::accepts(attribute, context)
    }

    fn decode(attribute: Attribute, context: &Context) -> DenseArrayAttr {
        attribute.cast(context).expect("the op is invalid: this property is not a dense array")
    }

    fn encode(array: DenseArrayAttr, _: &Context) -> Attribute {
        array.into()
    }
}
