//! The `pdl` dialect: ops that describe a piece of IR, and what to put in its place.

mod matching;
mod operation;
mod pattern;
mod rewriting;
mod types;

use stratir::builtin::StringAttr;
use stratir::define::PropertyKind;
use stratir::prelude::*;

pub use self::matching::*;
pub use self::operation::OperationOp;
pub use self::pattern::PatternOp;
pub use self::rewriting::*;
pub use self::types::*;

/// The dialect, to pass to [`Context::register`].
#[derive(Debug)]
pub struct Pdl;

impl Dialect for Pdl {
    const NAME: &str = "pdl";
    const POSITIONAL_PROPERTIES: bool = true;

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [AttributeType, OperationType, RangeType, TypeType, ValueType]);
        register!(registry, [PatternOp, OperationOp, OperandOp, OperandsOp, AttributeOp, TypeOp, TypesOp]);
        register!(registry, [ResultOp, ResultsOp, ApplyNativeConstraintOp]);
        register!(registry, [RewriteOp, ReplaceOp, EraseOp, RangeOp, ApplyNativeRewriteOp]);
    }
}

/// A property that holds the name of an op or of a native function: a string, which no type follows in the text.
#[derive(Debug)]
pub enum Name {}

impl PropertyKind for Name {
    type Value = StringAttr;

    fn describe() -> String {
        StringAttr::describe()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        attribute.is::<StringAttr>(context)
    }

    fn decode(attribute: Attribute, context: &Context) -> StringAttr {
        StringAttr::decode(attribute, context)
    }

    fn encode(name: StringAttr, _: &Context) -> Attribute {
        name.into()
    }

    fn starts(parser: &Parser<'_>) -> bool {
        parser.at("\"")
    }

    fn parse(parser: &mut Parser<'_>) -> Result<Attribute> {
        Ok(StringAttr::new(parser.context(), parser.string()?).into())
    }

    fn print(attribute: Attribute, printer: &mut Printer<'_>) {
        printer.attribute_without_type(attribute);
    }
}

/// Whether `op` is directly inside a `T`.
pub(crate) fn is_in<T: OpHandle>(ir: &Ir, op: Op) -> bool {
    op.parent_op(ir).is_some_and(|parent| parent.is::<T>(ir))
}

/// Whether `op` names some results of another.
pub(crate) fn is_result(ir: &Ir, op: Op) -> bool {
    op.is::<ResultOp>(ir) || op.is::<ResultsOp>(ir)
}

/// Checks that something uses a handle that a pattern declares. Only to name an op's results is no use of it.
fn check_is_used(ir: &Ir, op: Op) -> Result<()> {
    let is_use = |user: Op| !is_result(ir, user) || !user.is_unused(ir);
    if !is_in::<PatternOp>(ir, op) || op.result_at(ir, 0).users(ir).any(is_use) {
        return Ok(());
    }
    Err(op.error(ir, "is declared in a pattern, but nothing uses it"))
}
