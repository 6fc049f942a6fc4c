//! Compiling IR, and calling it on Python's arrays.
#![allow(unsafe_code)]

mod buffer;
mod callbacks;
mod compile;
mod dispatch;
mod dlpack;
mod entry;
mod function;
mod input;
mod numpy;
mod sizes;

use pyo3::prelude::*;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<function::Function>()?;
    module.add_class::<dispatch::Dispatcher>()?;
    module.add_function(wrap_pyfunction!(compile::compile, module)?)
}
