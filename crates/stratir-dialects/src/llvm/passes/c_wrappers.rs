//! `llvm-request-c-wrappers`

use stratir::builtin::UnitAttr;
use stratir::pass::{Pass, PassContext};
use stratir::prelude::*;

/// This dialect can be built without `func`, so that op is known by its name.
const FUNCTION: &str = "func.func";

/// `llvm-request-c-wrappers`: gives a `func.func`, or each one directly in a module, `llvm.emit_c_interface`. The
/// lowering to `llvm` then adds an `_mlir_ciface_` function, which takes its memrefs by pointer.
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

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let (ir, root): (&Ir, _) = (context, context.op());
        let functions: Vec<Op> = if root.name(ir) == FUNCTION {
            vec![root]
        } else {
            root.regions(ir).flat_map(|region| region.ops(ir)).filter(|op| op.name(ir) == FUNCTION).collect()
        };
        let unit = UnitAttr::new(ir);
        for function in functions {
            context.set_attribute(function, "llvm.emit_c_interface", unit);
        }
        Ok(())
    }
}
