//! The one place where a panic or an error of the core becomes an exception.
//!
//! The core answers misuse with a panic, before it changes anything. So the IR is still whole when one is caught.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use stratir::Diagnostic;

use crate::errors::Error;

/// Keeps panics from standard error. It concerns this library alone, which has its own copy of Rust's.
pub(super) fn silence_panics() {
    std::panic::set_hook(Box::new(|_| {}));
}

/// Runs `work`. A panic in it becomes a `RuntimeError` with its message.
#[inline]
pub(super) fn guard<R>(work: impl FnOnce() -> PyResult<R>) -> PyResult<R> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| Err(exception_for(&*panic)))
}

#[cold]
fn exception_for(panic: &(dyn std::any::Any + Send)) -> PyErr {
    let message = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
    PyRuntimeError::new_err(message.unwrap_or("the IR cannot be used in this way").to_owned())
}

pub(super) fn exception(diagnostic: Diagnostic) -> PyErr {
    Error::new_err(in_python_terms(&diagnostic.to_string()))
}

/// The core's advice names the command's flag.
pub(super) fn in_python_terms(message: &str) -> String {
    message.replace("--allow-unregistered-dialect", "`Context.allow_unregistered_dialects`")
}
