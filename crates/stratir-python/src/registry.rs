//! The dialects and passes of the package, which are those of the command.

use stratir::Context;
use stratir::pass::PassRegistry;
use stratir_irdl::Irdl;
use stratir_pdl::ApplyPdl;
use stratir_pdl::dialect::Pdl;

/// A new context with all the dialects.
pub(crate) fn context() -> Context {
    let mut context = Context::new();
    add_dialects(&mut context);
    context
}

pub(crate) fn add_dialects(context: &mut Context) {
    stratir_dialects::register_all(context).register::<Irdl>().register::<Pdl>();
}

/// A new registry with all the passes.
pub(crate) fn passes() -> PassRegistry {
    let mut registry = PassRegistry::new();
    add_passes(&mut registry);
    registry
}

pub(crate) fn add_passes(registry: &mut PassRegistry) {
    stratir_dialects::register_passes(registry);
    ApplyPdl::new().register(registry);
}
