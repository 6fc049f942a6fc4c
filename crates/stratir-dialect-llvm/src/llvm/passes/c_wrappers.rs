//! `llvm-request-c-wrappers`

use stratir::builtin::{MemRefType, UnitAttr, UnrankedMemRefType};
use stratir::interfaces::AnyFunction;
use stratir::pass::{Pass, PassContext};
use stratir::prelude::*;

/// `llvm-request-c-wrappers`: gives a `func.func` the attribute `llvm.emit_c_interface`. The lowering to
/// `llvm` then adds an `_mlir_ciface_` function, which takes its memrefs by pointer.
///
/// On a declaration, the attribute makes calls go to that other name. So one that C can define as it is, with no memref
/// and at most one result, is left alone: it may well be the C library's.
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
        if !function.interface(context).is_some_and(|function| is_plain_declaration(context, function)) {
            context.set_attribute(function, "llvm.emit_c_interface", unit);
        }
        Ok(())
    }
}

fn is_plain_declaration(ir: &Ir, function: AnyFunction) -> bool {
    let (arguments, results) = (function.argument_types(ir), function.result_types(ir));
    let is_memref = |ty: &Type| ty.is::<MemRefType>(ir) || ty.is::<UnrankedMemRefType>(ir);
    function.body(ir).is_empty(ir) && results.len() <= 1 && !arguments.iter().chain(&results).any(is_memref)
}
