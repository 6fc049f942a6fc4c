//! The JIT as a library. These tests need no other tool, so they also run under an emulator.
#![allow(unsafe_code)]

mod embedding;
mod limits;
mod loading;
mod numbers;
mod system;
mod wide;

use stratir::{Context, Ir, Result};
use stratir_dialects::convert::lower_to_llvm;
use stratir_jit::{Jit, Program};

fn context() -> Context {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    context
}

fn load(jit: Jit, text: &str) -> Result<Program> {
    let mut ir = Ir::new(context());
    let module = ir.parse(text).unwrap();
    // SAFETY: the modules of these tests have no undefined behaviour.
    unsafe { jit.load(&ir, module) }
}

fn lower_and_load(jit: Jit, text: &str, optimizes: bool) -> Result<Program> {
    let mut ir = Ir::new(context());
    let module = ir.parse(text).unwrap();
    if optimizes {
        stratir::transforms::optimize(&mut ir, module)?;
    }
    lower_to_llvm(&mut ir, module)?;
    // SAFETY: likewise.
    unsafe { jit.load(&ir, module) }
}
