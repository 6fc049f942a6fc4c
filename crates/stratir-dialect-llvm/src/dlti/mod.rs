//! The `dlti` dialect: attributes that describe a target and its data layout.
//!
//! [`DataLayout`](stratir::analysis::DataLayout) follows the `dlti.dl_spec` attribute of a module.

mod attributes;
mod layout;

use stratir::builtin::{ModuleOp, NamedAttribute};
use stratir::prelude::*;

pub use self::attributes::*;
#[cfg(feature = "llvm")]
pub(crate) use self::layout::{check_alignments, read_alignments, read_numbers};

/// The dialect, to pass to [`Context::register`].
#[derive(Debug)]
pub struct Dlti;

impl Dialect for Dlti {
    const NAME: &str = "dlti";

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [EntryAttr, DataLayoutSpecAttr, MapAttr, FunctionPointerAlignmentAttr]);
        register!(registry, [TargetSystemSpecAttr, TargetDeviceSpecAttr]);
        registry.context().attach::<layout::SpecReader>();
    }

    fn verify_op_attribute(ir: &Ir, op: Op, attribute: NamedAttribute) -> Result<()> {
        let (name, value) = (attribute.name().as_str(ir), attribute.value());
        if !matches!(name, layout::SPEC | "dlti.map" | "dlti.target_system_spec") {
            return Err(op.error(ir, format_args!("has the attribute `{name}`, which `dlti` does not define")));
        }
        if value.kind_name(ir) != name {
            return Err(op.error(ir, format_args!("needs `{name}` to be a `#{name}`")));
        }
        match value.cast::<DataLayoutSpecAttr>(ir) {
            Some(spec) if op.is::<ModuleOp>(ir) => layout::verify_spec(ir, op, spec),
            _ => Ok(()),
        }
    }
}
