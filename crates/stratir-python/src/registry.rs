//! The dialects and passes of the package, which are those of the command.

use stratir::Context;
use stratir::pass::PassRegistry;
use stratir_irdl::Irdl;
use stratir_pdl::ApplyPdl;
use stratir_pdl::dialect::Pdl;

/// A new context with all the dialects.
pub(crate) fn context() -> Context {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context).register::<Irdl>().register::<Pdl>();
    context
}

/// A new registry with all the passes.
pub(crate) fn passes() -> PassRegistry {
    let mut registry = PassRegistry::new();
    stratir_dialects::register_passes(&mut registry);
    ApplyPdl::new().register(&mut registry);
    registry
}
