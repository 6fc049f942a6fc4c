//! The three ways to a CPU. Each takes a module that is [lowered](crate::lower).

use stratir::builtin::ModuleOp;
use stratir::prelude::*;
use stratir_dialects::convert::lower_to_llvm;
use stratir_jit::Jit;

use crate::lower::PRINT;

extern "C" fn print(value: i32) {
    println!("{value}");
}

/// Compiles the program in memory, and gives the result of its `main`.
#[allow(unsafe_code)]
pub fn run(ir: &mut Ir, module: ModuleOp) -> Result<i32> {
    lower_to_llvm(ir, module)?;
    // SAFETY: Pebble has no pointers and no constructors, and `print` is the only way out of it.
    let program = unsafe { Jit::new().function(PRINT, print as extern "C" fn(i32)).load(ir, module) }?;
    let main = program.function::<extern "C" fn() -> i32>("main")?;
    Ok(unsafe { main.call() })
}

/// An object file, to be linked with `runtime.c`.
pub fn object_file(ir: &mut Ir, module: ModuleOp) -> Result<Vec<u8>> {
    lower_to_llvm(ir, module)?;
    stratir_jit::object_file(ir, module)
}

/// The text of a module of LLVM IR, to be compiled with `runtime.c`.
pub fn llvm_ir(ir: &mut Ir, module: ModuleOp) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    lower_to_llvm(ir, module)?;
    stratir_llvmir::export(ir, module, &mut text).map(|()| text)
}
