//! `Context`

use std::sync::{Arc, Mutex};

use hashbrown::HashMap;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use stratir::OpKind;

use super::guard::{exception, guard};
use super::module::Source;
use super::scopes::{self, Current};
use super::store::lock;

/// The dialects, and the types and attributes made from them. It has all of Stratir's dialects from the start.
///
/// Inside `with context:` it is the default for what takes a `context`.
#[pyclass(frozen, weakref, module = "stratir.ir")]
pub(super) struct Context {
    pub(super) core: Arc<stratir::Context>,
    /// The names of ops, so that reading one makes no string.
    names: Mutex<HashMap<OpKind, Py<PyString>>>,
}

/// The argument `context`, which defaults to the current one.
pub(super) type OptionalContext<'py> = Option<Bound<'py, Context>>;

impl Context {
    pub(super) fn op_name<'py>(&self, py: Python<'py>, kind: OpKind) -> Bound<'py, PyString> {
        let known = lock(&self.names).get(&kind).map(|name| name.bind(py).clone());
        known.unwrap_or_else(|| {
            let name = PyString::intern(py, kind.name(&self.core));
            lock(&self.names).insert(kind, name.clone().unbind());
            name
        })
    }

    /// Refuses a `noun` that belongs to `other`, unless that is this context.
    #[inline]
    pub(super) fn check_same(&self, other: &Py<Self>, noun: &str) -> PyResult<()> {
        if std::ptr::eq(self, other.get()) {
            return Ok(());
        }
        Err(PyValueError::new_err(format!("the {noun} belongs to another Context")))
    }
}

#[pymethods]
impl Context {
    #[new]
    #[pyo3(signature = (*, allow_unregistered_dialects = false))]
    fn new(allow_unregistered_dialects: bool) -> Self {
        let mut core = crate::registry::context();
        core.allow_unregistered_dialects(allow_unregistered_dialects);
        Self { core: Arc::new(core), names: Mutex::default() }
    }

    /// The context of the innermost `with` on this thread, or `None`.
    #[classattr]
    fn current() -> Current {
        Current::of(|py| Ok(scopes::current_context(py).map(Bound::into_any)))
    }

    /// Whether ops, types and attributes of unknown dialects are accepted. At first they are not.
    #[getter]
    fn allow_unregistered_dialects(&self) -> bool {
        self.core.allows_unregistered_dialects()
    }

    #[setter]
    fn set_allow_unregistered_dialects(&self, allow: bool) {
        self.core.allow_unregistered_while_shared(allow);
    }

    /// Sets whether functions are parsed, verified, optimised and printed in parallel. At first they are.
    fn enable_multithreading(&self, enable: bool) {
        self.core.set_threading_while_shared(enable);
    }

    /// Whether a dialect here defines the op of this name.
    fn is_registered_operation(&self, operation_name: &str) -> bool {
        OpKind::lookup(&self.core, operation_name).is_some()
    }

    /// Does nothing, since all dialects are loaded. It is here for scripts that were written for MLIR.
    fn load_all_available_dialects(&self) {}

    /// Adds the dialects that IRDL defines, given as text, bytecode or a module of any context.
    #[pyo3(signature = (source, *, source_name = "<irdl>"))]
    fn load_irdl(&self, source: &Bound<'_, PyAny>, source_name: &str) -> PyResult<()> {
        let source = Source::of(source, source_name)?;
        guard(|| {
            let (ir, module) = source.read(&self.core)?;
            stratir_irdl::load_from(&ir, module).map_err(|error| exception(source.with_excerpts(error)))
        })
    }

    fn __enter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        scopes::enter(this.as_any(), this.as_unbound(), |_| {});
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(this: &Bound<'_, Self>, _exception: &Bound<'_, PyTuple>) -> PyResult<()> {
        scopes::exit(this.as_any())
    }
}
