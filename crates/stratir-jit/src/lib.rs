//! Machine code for modules in the `llvm` dialect, made by Cranelift. [`Jit`] loads it into this process, and
//! [`object_file`] writes it for the system's linker, or [`Target::object_file`] for another platform's.
//!
//! ```
//! use stratir::builtin::{IntegerType, ModuleOp};
//! use stratir::prelude::*;
//! use stratir_dialects::llvm::{FuncOp, FunctionType, Llvm, MulOp, ReturnOp};
//!
//! let mut context = Context::new();
//! context.register::<Llvm>();
//! let mut ir = Ir::new(context);
//! let rw = &mut Rewriter::new(&mut ir);
//! let (module, int) = (ModuleOp::new(rw, Location::UNKNOWN, None), IntegerType::signless(rw, 32).into());
//! rw.set_insertion_point(InsertPoint::End(module.body(rw)));
//! let (name, ty) = (stratir::builtin::StringAttr::new(rw, "square"), FunctionType::new(rw, int, [int], false));
//! let body = rw.create(FuncOp::build(name, ty)).body(rw);
//! let entry = rw.create_block(body, [int]);
//! rw.set_insertion_point(InsertPoint::End(entry));
//! let product = rw.create(MulOp::build(entry.argument(rw, 0), entry.argument(rw, 0))).result(rw);
//! rw.create(ReturnOp::build().arg(product));
//!
//! // SAFETY: the module has no constructor, and `square` is defined for every argument.
//! let program = unsafe { stratir_jit::Jit::new().load(rw, module) }?;
//! assert_eq!(unsafe { program.function::<extern "C" fn(i32) -> i32>("square")?.call(7) }, 49);
//! assert!(program.function::<extern "C" fn(f64) -> f64>("square").is_err());
//! # Ok::<(), Diagnostic>(())
//! ```

mod embed;
mod function;
mod image;
mod load;
mod module;
mod object;
mod spread;
mod tables;
mod target;
mod tuning;

pub use self::embed::{
    Argument, Arguments, Array, ArrayType, Callable, Closure, CustomCall, Element, Function, Jit, MemRef, MemRefError,
    Output, OwnedFunction, Program, Results, Returned, ReturnedMemRef, Scalar, Setting, Signature, Tensor,
};
pub use self::object::object_file;
pub use self::target::{Target, TargetError, use_host_layout};

/// A result whose error says why an op cannot be compiled. The caller adds the op and its place.
type Lowered<T> = Result<T, String>;

fn refusal(ir: &stratir::Ir, op: impl Into<stratir::Op>, reason: impl std::fmt::Display) -> stratir::Diagnostic {
    op.into().error(ir, format_args!("cannot be compiled: {reason}"))
}
