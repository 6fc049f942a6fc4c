//! From text or bytecode to a function in memory.

use pyo3::exceptions::PyUnicodeDecodeError;
use pyo3::prelude::*;
use stratir::builtin::ModuleOp;
use stratir::bytecode::{ReadOptions, is_bytecode};
use stratir::prelude::*;
use stratir::text::ParseOptions;
use stratir::{Visibility, did_you_mean};
use stratir_dialects::convert::{OptimizeForCpu, lower_to_llvm};
use stratir_jit::{Callable, Jit, use_host_layout};

use super::function::Function;
use crate::errors::exception;
use crate::{fork, registry};

const USUAL_ENTRY: &str = "main";

/// The work of `stratir.compile`. `source` is UTF-8 text or bytecode, and errors call it `name`.
#[pyfunction]
pub(super) fn compile(
    py: Python<'_>,
    source: &[u8],
    name: &str,
    entry: Option<&str>,
    optimize: bool,
    threads: u16,
) -> PyResult<Function> {
    let text = (!is_bytecode(source)).then(|| str::from_utf8(source)).transpose();
    let text = text.map_err(|error| PyUnicodeDecodeError::new_err_from_utf8(py, source, error))?;
    let compiled = fork::compiling(py, || {
        let mut context = registry::context();
        context.set_threading(threads != 1);
        let ir = &mut Ir::new(context);
        let module = match text {
            Some(text) => ir.parse_with(text, &ParseOptions::new(name)),
            None => ir.read_bytecode(source, &ReadOptions::new(name)),
        }?;
        let entry = expose_entry(ir, module, entry)?;
        let callable = load(ir, module, &entry, optimize.then_some(threads))?;
        Ok((entry, callable))
    });
    let with_lines = |error: Diagnostic| exception(error.with_source(name, text.unwrap_or_default()));
    let (entry, callable) = compiled.map_err(with_lines)?;
    Function::new(py, entry, callable)
}

/// Finds the function to call, makes it public so that no pass removes it, and gives its name.
fn expose_entry(ir: &mut Ir, module: ModuleOp, wanted: Option<&str>) -> Result<String> {
    let is_defined = |op: &Op| op.interface::<AnyFunction>(ir).is_some_and(|function| !function.body(ir).is_empty(ir));
    let with_name = |op: Op| Some((op, op.symbol_name(ir)?.as_str(ir)));
    let functions: Vec<_> = module.body(ir).ops(ir).filter(is_defined).filter_map(with_name).collect();
    let public: Vec<_> = functions.iter().filter(|(op, _)| op.symbol_visibility(ir) == Visibility::Public).collect();
    let name = match (wanted, &public[..]) {
        (Some(name), _) => name,
        (None, [(_, only)]) => only,
        (None, _) => USUAL_ENTRY,
    };
    let Some(&(entry, _)) = functions.iter().find(|function| function.1 == name) else {
        let hint = match wanted {
            None if !functions.is_empty() => "; name one with `entry=`".into(),
            _ => did_you_mean(name, functions.iter().map(|function| function.1)),
        };
        return Err(module.error(ir, format_args!("defines no function `{name}`{hint}")));
    };
    let name = name.to_owned();
    Rewriter::new(ir).remove_attribute(entry, "sym_visibility");
    Ok(name)
}

/// With a limit on threads, the module is optimised.
fn load(ir: &mut Ir, module: ModuleOp, entry: &str, threads: Option<u16>) -> Result<Callable> {
    let jit = Jit::new().checked(true).debug_info(false);
    use_host_layout(ir, module);
    if let Some(threads) = threads {
        OptimizeForCpu::new().kernels(true).threads(threads.into()).vector_bits(jit.vector_bits()).apply(ir, module)?;
    }
    lower_to_llvm(ir, module)?;
    // SAFETY: whoever compiles IR vouches for it, as the documentation of `compile` says.
    unsafe { jit.load(ir, module) }?.callable(entry)
}
