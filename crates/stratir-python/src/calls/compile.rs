//! From text or bytecode to a function in memory.

use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::PyUnicodeDecodeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use stratir::builtin::ModuleOp;
use stratir::bytecode::{ReadOptions, is_bytecode};
use stratir::prelude::*;
use stratir::text::ParseOptions;
use stratir_dialects::convert::{OptimizeForCpu, lower_to_llvm};
use stratir_dialects::stablehlo::allow_custom_calls;
use stratir_jit::{Callable, Jit, use_host_layout};

use super::function::Function;
use super::{callbacks, entry, sizes};
use crate::errors::exception;
use crate::{fork, registry};

/// The work of `stratir.compile`. `source` is UTF-8 text or bytecode, and errors call it `name`.
#[pyfunction]
pub(super) fn compile(
    source: &[u8],
    name: &str,
    entry: Option<&str>,
    optimize: bool,
    threads: u16,
    custom_calls: &Bound<'_, PyDict>,
) -> PyResult<Function> {
    let py = custom_calls.py();
    let (jit, callbacks) = callbacks::offer(Jit::new().checked(true).debug_info(false), custom_calls)?;
    let text = (!is_bytecode(source)).then(|| str::from_utf8(source)).transpose();
    let text = text.map_err(|error| PyUnicodeDecodeError::new_err_from_utf8(py, source, error))?;
    let compiled = fork::compiling(py, || {
        let ir = &mut Ir::new(context_for(source.len(), threads != 1));
        let module = match text {
            Some(text) => ir.parse_with(text, &ParseOptions::new(name)),
            None => ir.read_bytecode(source, &ReadOptions::new(name)),
        }?;
        let entry = entry::prepare(ir, module, entry)?;
        let callable = load(&jit, ir, module, &entry, optimize.then_some(threads))?;
        Ok((entry, callable))
    });
    let with_lines = |error: Diagnostic| exception(error.with_source(name, text.unwrap_or_default()));
    let (entry, callable) = compiled.map_err(with_lines)?;
    Function::new(py, entry, callable, callbacks)
}

/// Making a context takes as long as a tenth of a small compilation, so small modules share one. It keeps all that it has
/// interned while any of their functions lives, so it serves only a few.
fn context_for(bytes: usize, is_threaded: bool) -> Arc<Context> {
    const LARGEST_SHARED: usize = 1 << 17;
    const MOST_MODULES: usize = 16;
    /// The context, and how many more modules it will serve.
    static SHARED: Mutex<Option<(Arc<Context>, usize)>> = Mutex::new(None);
    let new = || {
        let mut context = registry::context();
        context.set_threading(is_threaded);
        Arc::new(context)
    };
    if bytes > LARGEST_SHARED || !is_threaded {
        return new();
    }
    let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
    let (context, left) = shared.take().unwrap_or_else(|| (new(), MOST_MODULES));
    *shared = (left > 1).then(|| (Arc::clone(&context), left - 1));
    context
}

/// With a limit on threads, the module is optimised.
fn load(jit: &Jit, ir: &mut Ir, module: ModuleOp, entry: &str, threads: Option<u16>) -> Result<Callable> {
    use_host_layout(ir, module);
    sizes::assert_all(ir, module);
    allow_custom_calls(ir, module, jit.custom_call_targets());
    if let Some(threads) = threads {
        OptimizeForCpu::new().kernels(true).threads(threads.into()).vector_bits(jit.vector_bits()).apply(ir, module)?;
    }
    lower_to_llvm(ir, module)?;
    // SAFETY: whoever compiles IR vouches for it, as the documentation of `compile` says.
    unsafe { jit.load(ir, module) }?.callable(entry)
}
