//! Python's functions as StableHLO's custom calls.

use std::cell::Cell;
use std::sync::Arc;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString, PyTuple};
use stratir::Diagnostic;
use stratir_jit::{Array, CustomCall, Jit, Output, Setting};

use super::input::Lender;
use super::numpy::{NumPy, describe};
use crate::errors::exception;

/// The compiled code and its `Function` share one reference, so that the latter can show it to the collector of cycles.
pub(super) type Callback = Arc<Py<PyAny>>;

thread_local! {
    /// What a callback has raised, while the compiled code unwinds.
    static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
}

/// Offers each function under its name, and gives them all.
pub(super) fn offer(mut jit: Jit, functions: &Bound<'_, PyDict>) -> PyResult<(Jit, Vec<Callback>)> {
    let mut callbacks = Vec::new();
    for (target, function) in functions {
        let target: String = target.extract()?;
        if !function.is_callable() {
            return Err(PyTypeError::new_err(format!("the custom call `{target}` is not callable")));
        }
        let callback = Arc::new(function.unbind());
        callbacks.push(Arc::clone(&callback));
        jit = jit.custom_call(&target, move |call| {
            // A thread that is left running when the interpreter ends cannot enter it.
            let outcome = Python::try_attach(|py| answer(callback.bind(py), call)).ok_or("Python has ended")?;
            outcome.map_err(|error| {
                RAISED.set(Some(error));
                "it raised this exception".into()
            })
        });
    }
    Ok((jit, callbacks))
}

/// The exception for a call that has failed: what a callback raised, with the place as a note, or else the diagnostic.
#[cold]
pub(super) fn failure(py: Python<'_>, diagnostic: Diagnostic) -> PyErr {
    match RAISED.take() {
        Some(error) => error.add_note(py, diagnostic.to_string()).err().unwrap_or(error),
        None => exception(diagnostic),
    }
}

fn answer(function: &Bound<'_, PyAny>, call: &mut CustomCall<'_>) -> PyResult<()> {
    let (py, numpy) = (function.py(), NumPy::get(function.py())?);
    let keywords = PyDict::new(py);
    for (name, setting) in call.settings() {
        keywords.set_item(name, setting_as_object(py, &setting)?)?;
    }
    // The function may keep its arguments, so it gets copies.
    let (inputs, outputs) = call.arrays();
    let arguments = inputs.iter().map(|input| numpy.copy(py, input)).collect::<PyResult<Vec<_>>>()?;
    let returned = function.call(PyTuple::new(py, arguments)?, Some(&keywords))?;
    let results = if returned.is_none() {
        Vec::new()
    } else if returned.is_instance_of::<PyTuple>() || returned.is_instance_of::<PyList>() {
        returned.extract()?
    } else {
        vec![returned]
    };
    if results.len() != outputs.len() {
        let (wanted, given) = (outputs.len(), results.len());
        return Err(PyValueError::new_err(format!("the custom call has {wanted} results, but {given} were returned")));
    }
    results.iter().zip(outputs).try_for_each(|(result, output)| store(result, output))
}

fn setting_as_object<'py>(py: Python<'py>, setting: &Setting<'_>) -> PyResult<Bound<'py, PyAny>> {
    Ok(match setting {
        Setting::Numbers(number) if number.sizes().is_empty() => NumPy::get(py)?.copy(py, number)?.get_item(())?,
        Setting::Numbers(numbers) => NumPy::get(py)?.copy(py, numbers)?,
        Setting::Text(bytes) => match str::from_utf8(bytes) {
            Ok(text) => PyString::new(py, text).into_any(),
            Err(_) => PyBytes::new(py, bytes).into_any(),
        },
        _ => py.None().into_bound(py),
    })
}

fn store(result: &Bound<'_, PyAny>, output: &mut Output<'_>) -> PyResult<()> {
    let mut lender = Lender::new(result.py())?;
    // SAFETY: the lender outlives the array.
    let array: Array<'_> = unsafe { lender.lend_as(result, output.element()) }?;
    if (array.element(), array.sizes()) != (output.element(), output.sizes()) {
        let (wanted, given) = (describe(output.element(), output.sizes()), describe(array.element(), array.sizes()));
        return Err(PyTypeError::new_err(format!("the custom call must return {wanted}, not {given}")));
    }
    output.bytes_mut().copy_from_slice(array.bytes());
    Ok(())
}
