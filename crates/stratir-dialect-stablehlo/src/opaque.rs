//! Types and attributes that are kept as text, and not looked into.

use stratir::builtin::{FloatAttr, StringAttr};
use stratir::num::FloatFormat;
use stratir::prelude::*;

/// Defines types or attributes that hold all from their `<` to their `>`.
macro_rules! kept_as_text {
    ($kind:ident $($(#[$doc:meta])* $name:ident $text:tt)*) => {$(
        $(#[$doc])*
        #[$kind($text, format = custom)]
        pub(crate) struct $name {
            /// All from its `<` to its `>`.
            text: String,
        }

        impl ElementSyntax for $name {
            fn parse(parser: &mut Parser<'_>) -> Result<Self> {
                let text = $crate::opaque::parse_bracketed(parser)?;
                Ok(Self::new(parser.context(), text))
            }

            fn print(self, printer: &mut Printer<'_>) {
                printer.display(self.text(printer.context()));
            }
        }
    )*};
}

pub(crate) use kept_as_text;

/// Reads from a `<` to its `>`, and gives that with the usual spaces.
pub(crate) fn parse_bracketed(parser: &mut Parser<'_>) -> Result<String> {
    const MARKS: [&str; 14] = ["->", "<", ">", "[", "]", "{", "}", "(", ")", ",", "=", ":", "?", "*"];
    let context = parser.context();
    parser.expect("<")?;
    let (mut text, mut depth) = (String::from("<"), 1);
    while depth > 0 {
        let follows_word = text.ends_with(|last: char| last.is_alphanumeric() || last == ')');
        if let Some(mark) = MARKS.into_iter().find(|mark| parser.eat(mark)) {
            depth += i32::from(mark == "<") - i32::from(mark == ">");
            text += if mark == "{" && follows_word { " " } else { "" };
            text += if mark == "," { ", " } else { mark };
        } else if parser.at("@") {
            let name = parser.symbol_ref()?;
            text += &Attribute::from(name).display(context).to_string();
        } else if parser.at("\"") {
            let string = StringAttr::new(context, parser.string()?);
            text += &Attribute::from(string).display(context).to_string();
        } else if parser.at("#") {
            text += &parser.attribute()?.display(context).to_string();
        } else if parser.at_number() {
            text += &parse_number(parser)?;
        } else {
            text += if follows_word { " " } else { "" };
            text += parser.keyword()?;
        }
    }
    Ok(text)
}

fn parse_number(parser: &mut Parser<'_>) -> Result<String> {
    let (start, context) = (parser.position(), parser.context());
    if let Some(integer) = parser.integer::<i64>().ok().filter(|_| !parser.at(".")) {
        return Ok(integer.to_string());
    }
    parser.rewind(start);
    Ok(spelled(FloatAttr::new(context, parser.float(FloatFormat::F64)?), context))
}

/// The text of an `f64`, without its type.
pub(crate) fn spelled(number: FloatAttr, context: &Context) -> String {
    Attribute::from(number).display(context).to_string().trim_end_matches(" : f64").into()
}

kept_as_text! {
    attribute
    /// The channel of a collective or a transfer.
    ChannelHandleAttr "stablehlo.channel_handle"
    /// The devices of a collective, by the axes of a mesh.
    MeshGroupsAttr "stablehlo.replica_group_mesh_axes"
    /// Such a mesh.
    DeviceMeshAttr "stablehlo.mesh"
    /// One of its axes.
    AxisAttr "stablehlo.axis_ref"
    /// The greatest sizes of a tensor whose shape is dynamic.
    BoundsAttr "stablehlo.bounds"
    /// An older spelling of those.
    TypeExtensionsAttr "stablehlo.type_extensions"
}

kept_as_text! {
    ty
    /// What a collective that has been started will give.
    FutureType "stablehlo.future"
    /// Integers that stand for evenly spaced floats.
    QuantisedType "quant.uniform"
}

/// The dialect `quant`, of which only the type `uniform` is read, so that the lowering can refuse it with its op.
#[derive(Debug)]
pub(crate) struct Quant;

impl Dialect for Quant {
    const NAME: &str = "quant";
    const IS_PARTIAL: bool = true;

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [QuantisedType]);
    }
}

pub(crate) fn register(registry: &mut Registry<'_>) {
    register!(registry, [ChannelHandleAttr, MeshGroupsAttr, DeviceMeshAttr, AxisAttr]);
    register!(registry, [BoundsAttr, TypeExtensionsAttr, FutureType]);
}
