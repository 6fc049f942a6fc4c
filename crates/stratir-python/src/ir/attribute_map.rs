//! The attributes of an op, as a mapping.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyKeyError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyIterator, PyString, PyTuple};
use smallvec::SmallVec;
use stratir::Op;
use stratir::builtin::{self, DictionaryAttr};

use super::attributes::Attribute;
use super::context::Context;
use super::create::attribute_name;
use super::handle::Handle;
use super::lists::{out_of_range, pick};

/// An attribute with its name.
#[pyclass(frozen, get_all, module = "stratir.ir")]
pub(super) struct NamedAttribute {
    /// The name.
    name: Py<PyString>,
    /// The attribute.
    attr: Py<PyAny>,
}

impl NamedAttribute {
    pub(super) fn of(context: &Bound<'_, Context>, entry: builtin::NamedAttribute) -> PyResult<Self> {
        Ok(Self { name: name_of(context, entry).unbind(), attr: Attribute::wrap(context, entry.value())?.unbind() })
    }
}

#[pymethods]
impl NamedAttribute {
    fn __repr__(&self) -> String {
        format!("NamedAttribute({}={})", self.name, self.attr)
    }
}

fn name_of<'py>(context: &Bound<'py, Context>, entry: builtin::NamedAttribute) -> Bound<'py, PyString> {
    PyString::new(context.py(), entry.name().as_str(&context.get().core))
}

/// The properties and discardable attributes of an op, as a mutable mapping that is sorted by name.
///
/// As in MLIR, an `int` for a key gives the `NamedAttribute` at that position.
#[pyclass(frozen, mapping, module = "stratir.ir")]
pub(super) struct OpAttributeMap(pub(super) Handle<Op>);

impl OpAttributeMap {
    fn entries(&self, py: Python<'_>) -> PyResult<SmallVec<[builtin::NamedAttribute; 4]>> {
        self.0.read(py, |ir, op| {
            let mut entries: SmallVec<[_; 4]> = op.properties(ir).collect();
            entries.extend_from_slice(op.discardable_attributes(ir));
            entries.sort_unstable_by_key(|entry| entry.name().bytes(ir));
            entries
        })
    }

    /// As in MLIR, the properties of an unregistered op can be asked for, but are not listed.
    fn find(&self, py: Python<'_>, name: &str) -> PyResult<Option<stratir::Attribute>> {
        self.0.read(py, |ir, op| {
            op.attribute(ir, name).or_else(|| op.opaque_properties(ir)?.cast::<DictionaryAttr>(ir)?.get(ir, name))
        })
    }
}

#[pymethods]
impl OpAttributeMap {
    /// The attribute of this name, or else `default`.
    #[pyo3(signature = (key, default = None))]
    fn get<'py>(
        &self,
        py: Python<'py>,
        key: &str,
        default: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let found = self.find(py, key)?.map(|found| Attribute::wrap(self.0.context().bind(py), found));
        Ok(found.transpose()?.or(default))
    }

    /// A list of the names.
    fn keys<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyString>>> {
        Ok(self.entries(py)?.into_iter().map(|entry| name_of(self.0.context().bind(py), entry)).collect())
    }

    /// A list of the attributes.
    fn values<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.entries(py)?.into_iter().map(|entry| Attribute::wrap(self.0.context().bind(py), entry.value())).collect()
    }

    /// A list of each name with its attribute.
    fn items<'py>(&self, py: Python<'py>) -> PyResult<Vec<(Bound<'py, PyString>, Bound<'py, PyAny>)>> {
        let context = self.0.context().bind(py);
        let item =
            |entry: builtin::NamedAttribute| Ok((name_of(context, entry), Attribute::wrap(context, entry.value())?));
        self.entries(py)?.into_iter().map(item).collect()
    }

    fn __getitem__<'py>(&self, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let py = key.py();
        if let Ok(name) = key.cast::<PyString>() {
            return self.get(py, name.to_str()?, None)?.ok_or_else(|| PyKeyError::new_err(name.clone().unbind()));
        }
        let entry = pick(self.entries(py)?.into_iter(), key.extract()?);
        let entry = entry.ok_or_else(out_of_range)?;
        NamedAttribute::of(self.0.context().bind(py), entry)?.into_bound_py_any(py)
    }

    fn __setitem__(&self, py: Python<'_>, name: &str, value: &Attribute) -> PyResult<()> {
        let (name, value) = (attribute_name(name)?, value.within(self.0.context().bind(py))?);
        self.0.place(py)?.change(|rewriter, op| rewriter.set_attribute(op, name, value))
    }

    fn __delitem__(&self, py: Python<'_>, name: &str) -> PyResult<()> {
        self.find(py, name)?.ok_or_else(|| PyKeyError::new_err(name.to_owned()))?;
        self.0.place(py)?.change(|rewriter, op| rewriter.remove_attribute(op, name))?;
        // Segment sizes, and the properties of an unregistered op.
        self.find(py, name)?.map_or(Ok(()), |_| Err(PyValueError::new_err(format!("`{name}` cannot be removed"))))
    }

    fn __contains__(&self, py: Python<'_>, name: &str) -> PyResult<bool> {
        Ok(self.find(py, name)?.is_some())
    }

    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        self.0.read(py, |ir, op| op.properties(ir).count() + op.discardable_attributes(ir).len())
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        PyTuple::new(py, self.keys(py)?)?.try_iter()
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        self.0.read(py, |ir, op| stratir::Attribute::from(op.attributes(ir)).display(ir).to_string())
    }
}
