//! The native half of the Python package `stratir`. The other half, with the stubs and tests, is in `python/`.

// A test executable would have to link with an interpreter.
#![cfg(not(test))]

mod calls;
mod command;
mod errors;
mod fork;
mod ir;
mod registry;

use pyo3::prelude::*;

/// The native half of `stratir`. Import its names from there.
#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("Error", module.py().get_type::<errors::Error>())?;
    fork::install_handlers();
    module.add_function(wrap_pyfunction!(command::run_command, module)?)?;
    calls::register(module)?;
    ir::register(module)
}
