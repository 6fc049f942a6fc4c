//! Lowerings: from each level to the next, and from every dialect here to `llvm`.
//!
//! The context must have all of these dialects: see [`register_all`](crate::register_all).

use stratir::pass::{Pass, PassContext};
use stratir::prelude::*;
#[doc(inline)]
pub use stratir_dialect_std::convert::{AnyConvertToLlvm, ConvertToLlvm, Lowering};

pub use crate::speed::OptimizeForCpu;

/// Verifies a module, and lowers everything in it to the `llvm` dialect, from whichever level it is at. It is an error
/// if any other op would be left, or if the result is not valid.
///
/// ```
/// use stratir::prelude::*;
///
/// let mut context = Context::new();
/// stratir_dialects::register_all(&mut context);
/// let mut ir = Ir::new(context);
/// let module = ir.parse("func.func @same(%x: index) -> index { return %x : index }")?;
/// stratir_dialects::convert::lower_to_llvm(&mut ir, module)?;
/// assert!(module.display(&ir).to_string().contains("llvm.func @same(%arg0: i64) -> i64"));
/// # Ok::<(), Diagnostic>(())
/// ```
pub fn lower_to_llvm(ir: &mut Ir, module: impl Into<Op>) -> Result<()> {
    let module = module.into();
    lower_to_loops(ir, module)?;
    stratir_dialect_std::convert::lower_to_llvm(ir, module)?;
    #[cfg(feature = "loops")]
    crate::threads::outline_marked_loops(&mut Rewriter::new(ir), module)?;
    Ok(())
}

/// Lowers the ops on tensors, and those of `linalg` and `affine`, to loops of `scf` over memrefs. This is the level at
/// which `-O` does most. A module with none of them stays as it is.
///
/// A public function then takes each tensor as a memref that it does not write, and returns each as a new memref that
/// its caller frees. All these have the identity layout. The function frees all other buffers that tensors needed.
pub fn lower_to_loops(ir: &mut Ir, module: impl Into<Op>) -> Result<()> {
    crate::levels::lower(&mut Rewriter::new(ir), module.into(), &|_| {})
}

/// `lower-to-loops`: see [`lower_to_loops`].
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct LowerToLoops;

impl LowerToLoops {
    /// The pass.
    pub fn new() -> Self {
        Self
    }
}

impl Pass for LowerToLoops {
    fn name(&self) -> &'static str {
        "lower-to-loops"
    }

    fn anchor(&self) -> Option<&'static str> {
        Some("builtin.module")
    }

    fn run(&self, context: &mut PassContext<'_>) -> Result<()> {
        let module = context.op();
        crate::levels::lower(context, module, &|_| {})
    }
}
