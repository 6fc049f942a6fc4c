//! As much of Shardy's dialect as JAX writes for one device, where a sharding changes nothing. So what an annotation
//! says is kept as text, and not looked into.

use stratir::builtin::StringAttr;
use stratir::prelude::*;

use crate::opaque::kept_as_text;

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

kept_as_text! {
    attribute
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
