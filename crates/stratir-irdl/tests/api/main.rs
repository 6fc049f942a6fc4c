//! IRDL through the library.

mod export;
mod formats;
mod refusals;

use stratir::prelude::*;
use stratir_irdl::Irdl;

/// An `Ir` that allows unregistered dialects, and has those that `definitions` defines.
fn loaded(definitions: &str) -> Result<Ir> {
    let mut context = Context::new();
    context.register::<Irdl>().allow_unregistered_dialects(true);
    let ir = Ir::new(context);
    stratir_irdl::load(ir.context(), definitions, "test.irdl").map(|()| ir)
}
