//! Diagnostics as Python exceptions.

use pyo3::exceptions::PyException;
use pyo3::{PyErr, create_exception};
use stratir::Diagnostic;

create_exception!(stratir, Error, PyException, "IR was refused, or compiled code failed. The text is the diagnostic.");

/// The exception with the text that the command would show. For the lines that it is about, call
/// [`Diagnostic::with_source`] first.
pub(crate) fn exception(diagnostic: Diagnostic) -> PyErr {
    Error::new_err(diagnostic.to_string())
}
