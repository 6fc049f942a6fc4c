//! The `irdl` dialect itself.

mod constraints;
mod definitions;
mod fields;
mod names;

use stratir::prelude::*;

pub use self::constraints::*;
pub use self::definitions::*;
pub use self::fields::*;
pub use self::names::Names;
pub(crate) use self::names::check_name;

/// The dialect in which other dialects are defined.
#[derive(Debug)]
pub struct Irdl;

impl Dialect for Irdl {
    const NAME: &str = "irdl";
    // Files from before it was registered may hold ops of other versions of it.
    const IS_PARTIAL: bool = true;
    const POSITIONAL_PROPERTIES: bool = true;

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [AttributeType, RegionType, VariadicityAttr, VariadicityArrayAttr]);
        register!(registry, [DialectOp, OperationOp, TypeOp, AttributeOp]);
        register!(registry, [ParametersOp, OperandsOp, ResultsOp, AttributesOp, RegionsOp]);
        register!(registry, [IsOp, BaseOp, ParametricOp, AnyOp, AnyOfOp, AllOfOp, CPredOp, RegionOp]);
    }
}
