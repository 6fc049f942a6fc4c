//! A compiled function, as Python calls it.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};
use pyo3::{PyTraverseError, PyVisit};
use stratir_jit::{Array, ArrayType, Callable};

use super::callbacks::{Callback, failure};
use super::input::{Lender, PerArgument};
use super::numpy::{NumPy, describe, dtype_of};
use crate::errors::exception;
use crate::fork;

/// Machine code that `stratir.compile` has made.
///
/// Call it with an array or a number for each parameter. It returns an array for one result, a tuple of them for
/// several, and `None` for none. It changes no argument, and releases the GIL while it runs.
#[pyclass(frozen, weakref, module = "stratir")]
pub(super) struct Function {
    name: String,
    callable: Callable,
    pub(super) parameters: Vec<ArrayType>,
    /// Each with its dtype.
    results: Vec<(ArrayType, Py<PyAny>)>,
    callbacks: Vec<Callback>,
}

impl Function {
    pub(super) fn new(py: Python<'_>, name: String, callable: Callable, callbacks: Vec<Callback>) -> PyResult<Self> {
        let (parameters, results) = callable.array_types().map_err(exception)?;
        let with_dtype = |ty: &ArrayType| Ok((ty.clone(), dtype_of(py, ty.element())?.unbind()));
        let (parameters, results) = (parameters.to_vec(), results.iter().map(with_dtype).collect::<PyResult<_>>()?);
        Ok(Self { name, callable, parameters, results, callbacks })
    }

    /// Calls it, and gives each result as an array of the next class.
    ///
    /// # Safety
    ///
    /// Each class must be `ndarray` or a subclass.
    pub(super) unsafe fn run<'a, 'py>(
        &self,
        py: Python<'py>,
        inputs: &[Array<'_>],
        classes: impl Iterator<Item = &'a Py<PyType>>,
    ) -> PyResult<PerArgument<Bound<'py, PyAny>>> {
        // SAFETY: whoever compiles IR vouches for it, as the documentation of `compile` says.
        let results = fork::calling(py, || unsafe { self.callable.call_on_arrays(inputs) });
        let (results, numpy) = (results.map_err(|diagnostic| failure(py, diagnostic))?, NumPy::get(py)?);
        let typed = results.into_iter().zip(&self.results).zip(classes);
        // SAFETY: the dtype is that of the result's type, and the caller vouches for the class.
        typed.map(|((result, (_, dtype)), class)| unsafe { numpy.adopt(class, dtype.bind(py), result) }).collect()
    }

    /// Says in an error which argument it is about.
    #[cold]
    fn blame(&self, py: Python<'_>, index: usize, error: PyErr) -> PyErr {
        let text = format!("argument {index} of `{}`", self.name);
        // An error from another library's Python has a traceback, and stays what it is.
        if error.traceback(py).is_some() {
            return error.add_note(py, format!("This is about {text}.")).err().unwrap_or(error);
        }
        PyErr::from_type(error.get_type(py), format!("{text}: {}", error.value(py)))
    }
}

/// The array that an object stands for, where one of a type is needed.
///
/// # Safety
///
/// The result must not be used once the lender is dropped.
pub(super) unsafe fn read<'py>(
    lender: &mut Lender<'py>,
    object: &Bound<'py, PyAny>,
    ty: &ArrayType,
) -> PyResult<Array<'static>> {
    // SAFETY: the caller vouches for the result.
    let array = unsafe { lender.lend_as(object, ty.element()) }?;
    if ty.accepts(&array) {
        return Ok(array);
    }
    let problem = format!("{ty} is needed, not {}", describe(array.element(), array.sizes()));
    Err(if ty.accepts_element(array.element()) {
        PyValueError::new_err(problem)
    } else {
        PyTypeError::new_err(problem)
    })
}

#[pymethods]
impl Function {
    #[pyo3(signature = (*arguments))]
    fn __call__<'py>(&self, arguments: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let (py, wanted, given) = (arguments.py(), self.parameters.len(), arguments.len());
        if given != wanted {
            let noun = if wanted == 1 { "argument" } else { "arguments" };
            return Err(PyTypeError::new_err(format!("`{}` takes {wanted} {noun}, not {given}", self.name)));
        }
        let (mut lender, mut inputs) = (Lender::new(py)?, PerArgument::with_capacity(given));
        for (index, (argument, ty)) in arguments.iter_borrowed().zip(&self.parameters).enumerate() {
            // SAFETY: the lender outlives the inputs.
            inputs.push(unsafe { read(&mut lender, &argument, ty) }.map_err(|error| self.blame(py, index, error))?);
        }
        // SAFETY: the class is `ndarray`.
        let results = unsafe { self.run(py, &inputs, std::iter::repeat(&NumPy::get(py)?.array_type)) }?;
        match &results[..] {
            [] => Ok(py.None().into_bound(py)),
            [result] => Ok(result.clone()),
            _ => Ok(PyTuple::new(py, results)?.into_any()),
        }
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        self.callbacks.iter().try_for_each(|callback| visit.call(&**callback))
    }

    fn __repr__(&self) -> String {
        let parameters: Vec<_> = self.parameters.iter().map(ArrayType::to_string).collect();
        let results: Vec<_> = self.results.iter().map(|(ty, _)| ty.to_string()).collect();
        format!("<stratir.Function {}({}) -> ({})>", self.name, parameters.join(", "), results.join(", "))
    }
}
