//! As much of Shardy's dialect as JAX writes for one device, where a sharding changes nothing. So what an annotation
//! says is kept as text, and not looked into.

use stratir::builtin::StringAttr;
use stratir::prelude::*;

/// The dialect `sdy` of sharding annotations, which the lowering drops. [`Stablehlo`](crate::Stablehlo) registers it.
#[derive(Debug)]
pub struct Sdy;

impl Dialect for Sdy {
    const NAME: &str = "sdy";
    const IS_PARTIAL: bool = true;

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [MeshAttr, ShardingAttr, ShardingPerValueAttr, ShardingRuleAttr]);
        register!(registry, [MeshOp, ShardingConstraintOp]);
    }
}

/// Reads from a `<` to its `>`, and gives that with the usual spaces.
fn parse_bracketed(parser: &mut Parser<'_>) -> Result<String> {
    const MARKS: [&str; 13] = ["->", "<", ">", "[", "]", "{", "}", "(", ")", ",", "=", ":", "?"];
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
        } else if parser.at_number() {
            text += &parser.integer::<i64>()?.to_string();
        } else {
            text += if follows_word { " " } else { "" };
            text += parser.keyword()?;
        }
    }
    Ok(text)
}

macro_rules! annotations {
    ($($(#[$doc:meta])* $name:ident $text:tt)*) => {$(
        $(#[$doc])*
        #[attribute($text, format = custom)]
        pub(crate) struct $name {
            /// All from its `<` to its `>`.
            text: String,
        }

        impl ElementSyntax for $name {
            fn parse(parser: &mut Parser<'_>) -> Result<Self> {
                let text = parse_bracketed(parser)?;
                Ok(Self::new(parser.context(), text))
            }

            fn print(self, printer: &mut Printer<'_>) {
                printer.display(self.text(printer.context()));
            }
        }
    )*};
}

annotations! {
    /// The axes along which devices are arranged.
    MeshAttr "sdy.mesh"
    /// How a tensor is split among the devices.
    ShardingAttr "sdy.sharding"
    /// The same for each result of an op.
    ShardingPerValueAttr "sdy.sharding_per_value"
    /// How the shardings of an op's operands and results depend on each other.
    ShardingRuleAttr "sdy.op_sharding_rule"
}

/// Names an arrangement of devices.
#[op("sdy.mesh", traits(Symbol), format = "custom<Name>($sym_name) `=` $mesh attr-dict")]
pub(crate) struct MeshOp {
    /// The name.
    sym_name: Property<StringAttr>,
    /// The arrangement.
    mesh: Property<MeshAttr>,
}

fn parse_name(parser: &mut OpParser<'_, '_>) -> Result<StringAttr> {
    parser.symbol_name()
}

fn print_name(printer: &mut OpPrinter<'_>, name: StringAttr) {
    printer.symbol_name(name);
}

/// Gives its operand back, and asks for a sharding of it.
#[op("sdy.sharding_constraint", traits(Pure), format = "$input $sharding attr-dict `:` type($result)")]
pub(crate) struct ShardingConstraintOp {
    /// The tensor.
    #[same_type(result)]
    input: Operand,
    /// The sharding.
    sharding: Property<ShardingAttr>,
    /// The same tensor.
    result: OpResult,
}
