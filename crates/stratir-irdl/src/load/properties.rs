//! How a format reads an attribute of an op, which follows from its constraint.
//!
//! Many attributes go on with `: type`, so a format can put a colon after one only if it is known not to.

use stratir::builtin::{NoneType, StringAttr};
use stratir::define::PropertyKind;
use stratir::dynamic::DynamicProperty;
use stratir::prelude::*;
use stratir::{DialectId, Element};

use super::reader::Field;
use crate::constraints::{Constraints, Rule};

/// The built-in attributes whose text never ends in `: type`.
const CLOSED: [&str; 9] = [
    "builtin.affine_map",
    "builtin.array",
    "builtin.dense_array",
    "builtin.dictionary",
    "builtin.integer_set",
    "builtin.strided",
    "builtin.symbol_ref",
    "builtin.type",
    "builtin.unit",
];

/// What is known of the text of all that a constraint accepts.
#[derive(Clone, Copy, PartialEq)]
enum Text {
    Unknown,
    String,
    Closed,
    /// It is of a loaded dialect. MLIR allows a type after that, which means nothing.
    Loaded,
}

fn text_of_kind(context: &Context, is_type: bool, name: &str) -> Text {
    match name {
        _ if is_type || CLOSED.contains(&name) => Text::Closed,
        "builtin.string" => Text::String,
        _ if name.starts_with("builtin.") => Text::Unknown,
        // One that is not registered yet is being loaded.
        _ if DialectId::of_name(context, name).is_none_or(DialectId::is_dynamic) => Text::Loaded,
        // Such an attribute writes a type exactly when it reads one.
        _ => Text::Closed,
    }
}

/// For each constraint.
fn texts(context: &Context, constraints: &Constraints) -> Vec<Text> {
    let mut texts: Vec<Text> = Vec::new();
    for rule in &constraints.0 {
        texts.push(match rule {
            Rule::Any => Text::Unknown,
            Rule::Is(Element::Type(_)) => Text::Closed,
            Rule::Is(Element::Attribute(attribute)) => text_of_kind(context, false, attribute.kind_name(context)),
            Rule::Base(base) | Rule::Parametric(base, _) => text_of_kind(context, base.is_type, &base.name),
            Rule::AnyOf(alternatives) => {
                let first = texts[alternatives[0]];
                if alternatives.iter().all(|&other| texts[other] == first) { first } else { Text::Unknown }
            }
            Rule::AllOf(parts) => {
                parts.iter().map(|&part| texts[part]).find(|&text| text != Text::Unknown).unwrap_or(Text::Unknown)
            }
        });
    }
    texts
}

/// One for each of `attributes`.
pub(super) fn properties(
    context: &Context,
    constraints: &Constraints,
    attributes: &[Field],
    is_symbol: bool,
) -> Vec<DynamicProperty> {
    let texts = texts(context, constraints);
    let property = |Field { name, variable, .. }: &Field| match texts[*variable] {
        _ if is_symbol && name == "sym_name" => DynamicProperty::of::<SymbolName>(name),
        Text::Unknown => DynamicProperty::new(name),
        Text::String => DynamicProperty::of::<StringAttr>(name),
        Text::Closed => DynamicProperty::of::<Closed>(name),
        Text::Loaded => DynamicProperty::of::<Loaded>(name),
    };
    attributes.iter().map(property).collect()
}

/// Defines kinds of property that differ from `$like` only in their text.
macro_rules! kinds {
    ($($name:ident: $like:ty { $($syntax:item)* })*) => {$(
        enum $name {}

        impl PropertyKind for $name {
            type Value = Attribute;

            fn describe() -> String {
                <$like as PropertyKind>::describe()
            }

            fn accepts(attribute: Attribute, context: &Context) -> bool {
                <$like as PropertyKind>::accepts(attribute, context)
            }

            fn decode(attribute: Attribute, _: &Context) -> Attribute {
                attribute
            }

            fn encode(value: Attribute, _: &Context) -> Attribute {
                value
            }

            $($syntax)*
        }
    )*};
}

kinds! {
    Closed: Attribute {}
    Loaded: Attribute {
        fn parse(parser: &mut Parser<'_>) -> Result<Attribute> {
            parser.attribute_of_type(NoneType::new(parser.context()).into())
        }
    }
    SymbolName: StringAttr {
        fn parse(parser: &mut Parser<'_>) -> Result<Attribute> {
            parser.symbol_name().map(Attribute::from)
        }

        fn print(attribute: Attribute, printer: &mut Printer<'_>) {
            printer.symbol_name(attribute.expect_cast(printer.context()));
        }
    }
}
