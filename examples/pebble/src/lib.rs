//! A compiler for Pebble, a small imperative language. `docs/tutorial.md` walks through it.

pub mod dialect;
pub mod kernel;
mod lexer;
mod lower;
pub mod native;
mod parser;
mod simplify;

use stratir::builtin::ModuleOp;
use stratir::prelude::*;

pub use self::lower::lower;

/// An empty `Ir` that knows Pebble's dialect, and those that it is lowered to.
pub fn new_ir() -> Ir {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context).register::<dialect::Pebble>();
    Ir::new(context)
}

/// Reads a program, and checks its types.
pub fn read(ir: &mut Ir, file: &str, text: &str) -> Result<ModuleOp> {
    let module = parser::program(ir, file, text).and_then(|module| module.verify(ir).map(|()| module));
    module.map_err(|error| error.with_source(file, text))
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tutorial.md")]
struct Tutorial;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/building.md")]
#[doc = include_str!("../../../docs/bytecode.md")]
#[doc = include_str!("../../../docs/dataflow.md")]
#[doc = include_str!("../../../docs/gpu.md")]
#[doc = include_str!("../../../docs/embedding.md")]
#[doc = include_str!("../../../docs/llvm-ir.md")]
#[doc = include_str!("../../../docs/lowering.md")]
#[doc = include_str!("../../../docs/tensors.md")]
#[doc = include_str!("../../../docs/stablehlo.md")]
#[doc = include_str!("../../../docs/bufferization.md")]
#[doc = include_str!("../../../README.md")]
struct Manual;
