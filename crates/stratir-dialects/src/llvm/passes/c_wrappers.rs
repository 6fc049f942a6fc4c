//! `llvm-request-c-wrappers`

use stratir::builtin::UnitAttr;
use stratir::pass::{Pass, PassContext};
use stratir::prelude::*;

/// `llvm-request-c-wrappers`: gives a `func.func` the attribute `llvm.emit_c_interface`. The lowering to
/// `llvm` then adds an `_mlir_ciface_` function, which takes its memrefs by pointer.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
#[doc(alias = "LLVMRequestCWrappers")]
pub struct RequestCWrappers;

impl RequestCWrappers {
    /// The pass, which has no options.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for RequestCWrappers {
    fn name(&self) -> &'static str {
        "llvm-request-c-wrappers"
    }

    fn anchor(&self) -> Option<&'static str> {
        Some("func.func")
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let (function, unit) = (context.op(), UnitAttr::new(context));
        context.set_attribute(function, "llvm.emit_c_interface", unit);
        Ok(())
    }
}
