//! `Value`, its two subclasses, and `OpOperand`.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use stratir::{Ir, Op};

use super::context::Context;
use super::create::each;
use super::handle::{Handle, Part, Place};
use super::lists::wrap;
use super::location::Location;
use super::operation::Operation;
use super::text;
use super::types::Type;
use super::uses::{self, Users};

/// The result of an op, or the argument of a block.
#[pyclass(frozen, subclass, module = "stratir.ir")]
pub(super) struct Value(pub(super) Handle<stratir::Value>);

/// The result of an op.
#[pyclass(frozen, extends = Value, module = "stratir.ir")]
pub(super) struct OpResult;

/// The argument of a block.
#[pyclass(frozen, extends = Value, module = "stratir.ir")]
pub(super) struct BlockArgument;

/// A value, or an op that stands for its only result.
#[inline]
pub(super) fn place_of_value<'py>(object: &Bound<'py, PyAny>) -> PyResult<Place<'py, stratir::Value>> {
    if let Ok(value) = object.cast::<Value>() {
        return value.get().0.place(object.py());
    }
    match object.cast::<Operation>() {
        Ok(op) => only_result(&op.get().0.place(object.py())?),
        Err(_) => Err(PyTypeError::new_err(format!("expected a Value, but got {}", object.get_type().name()?))),
    }
}

#[inline]
pub(super) fn only_result<'py>(op: &Place<'py, Op>) -> PyResult<Place<'py, stratir::Value>> {
    let result = op.read(|ir, op| match op.results(ir).len() {
        1 => Ok(op.result_at(ir, 0)),
        count => Err(PyValueError::new_err(format!("'{}' has {count} results, and not just one", op.name(ir)))),
    })?;
    result.map(|result| op.with(result))
}

impl Value {
    #[inline]
    pub(super) fn wrap<'py>(place: Place<'py, stratir::Value>, is_argument: bool) -> PyResult<Bound<'py, PyAny>> {
        let (py, value) = (place.py(), PyClassInitializer::from(Self(place.handle())));
        if is_argument {
            Bound::new(py, value.add_subclass(BlockArgument)).map(Bound::into_any)
        } else {
            Bound::new(py, value.add_subclass(OpResult)).map(Bound::into_any)
        }
    }

    /// Another handle to it, if it is of the wanted sort.
    fn cast(&self, py: Python<'_>, wants_argument: bool) -> PyResult<PyClassInitializer<Self>> {
        let place = self.0.place(py)?;
        match place.read(|ir, value| value.argument_of(ir).is_some())? {
            is_argument if is_argument == wants_argument => Ok(Self(place.handle()).into()),
            true => Err(PyValueError::new_err("the value is a BlockArgument")),
            false => Err(PyValueError::new_err("the value is an OpResult")),
        }
    }

    fn index(&self, py: Python<'_>) -> PyResult<usize> {
        self.0.read(py, |ir, value| value.index(ir))
    }
}

#[pymethods]
impl Value {
    #[new]
    fn new(py: Python<'_>, value: &Self) -> PyResult<Self> {
        Ok(Self(value.0.place(py)?.handle()))
    }

    /// Its context.
    #[getter]
    fn context(&self) -> &Py<Context> {
        self.0.context()
    }

    /// Its type.
    #[getter]
    #[pyo3(name = "type")]
    fn ty<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Type::wrap(self.0.context().bind(py), self.0.read(py, |ir, value| value.ty(ir))?)
    }

    /// Changes its type.
    fn set_type(&self, py: Python<'_>, r#type: &Type) -> PyResult<()> {
        let ty = r#type.within(self.0.context().bind(py))?;
        self.0.place(py)?.change(|rewriter, value| rewriter.set_type(value, ty))
    }

    /// The op whose result it is, or the block whose argument it is.
    #[getter]
    fn owner<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let owner = |ir: &Ir, value: stratir::Value| match value.argument_of(ir) {
            Some(block) => block.item(),
            None => value.item().holder(ir).item(),
        };
        wrap(&self.0.place(py)?.find(owner)?)
    }

    /// The location of the argument, or of the defining op.
    #[getter]
    fn location<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Location::wrap(self.0.context().bind(py), self.0.read(py, |ir, value| value.location(ir))?)
    }

    /// A list of its uses, newest first.
    #[getter]
    fn uses(&self, py: Python<'_>) -> PyResult<Vec<OpOperand>> {
        let value = self.0.place(py)?;
        let uses: Vec<_> = value.read(|ir, value| value.uses(ir).collect())?;
        Ok(uses.into_iter().map(|used| OpOperand::new(value.with(used.op()), used.index())).collect())
    }

    /// The name that the text gives it, such as `%0`.
    fn get_name(&self, py: Python<'_>) -> PyResult<String> {
        self.0.read(py, |ir, value| value.display(ir).to_string())
    }

    /// Makes all its uses use `with_`.
    fn replace_all_uses_with(&self, py: Python<'_>, with_: &Self) -> PyResult<()> {
        uses::replace(self.0.place(py)?, with_.0.place(py)?, Users::AllBut(&[]))
    }

    /// Makes its uses use `with_`, but for those in `exceptions`: an op, or several.
    fn replace_all_uses_except(&self, py: Python<'_>, with_: &Self, exceptions: &Bound<'_, PyAny>) -> PyResult<()> {
        let ops = match exceptions.cast::<Operation>() {
            Ok(only) => smallvec::smallvec![only.clone()],
            Err(_) => each(Some(exceptions), |op| Ok(op.cast_into::<Operation>()?))?,
        };
        let handles: Vec<_> = ops.iter().map(|op| &op.get().0).collect();
        uses::replace(self.0.place(py)?, with_.0.place(py)?, Users::AllBut(&handles))
    }

    /// It as an `OpResult` or a `BlockArgument`.
    fn maybe_downcast<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        wrap(&self.0.place(py)?.any())
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.0.equals(py, &other.0)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<u64> {
        self.0.hash(py)
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.0.read(py, |ir, value| match value.defining_op(ir) {
            Some(op) => Ok(format!("OpResult({})", text::of_op_as_usual(ir, op)?.trim_end())),
            None => {
                let (ty, index) = (value.ty(ir).display(ir), value.index(ir));
                Ok(format!("BlockArgument(<block argument> of type '{ty}' at index: {index})"))
            }
        })?
    }
}

#[pymethods]
impl OpResult {
    #[new]
    fn new(py: Python<'_>, value: &Value) -> PyResult<PyClassInitializer<Self>> {
        Ok(value.cast(py, false)?.add_subclass(Self))
    }

    /// Which of its op's results it is.
    #[getter]
    fn result_number(this: &Bound<'_, Self>) -> PyResult<usize> {
        this.as_super().get().index(this.py())
    }
}

#[pymethods]
impl BlockArgument {
    #[new]
    fn new(py: Python<'_>, value: &Value) -> PyResult<PyClassInitializer<Self>> {
        Ok(value.cast(py, true)?.add_subclass(Self))
    }

    /// Which of its block's arguments it is.
    #[getter]
    fn arg_number(this: &Bound<'_, Self>) -> PyResult<usize> {
        this.as_super().get().index(this.py())
    }

    /// Changes its location.
    fn set_location(this: &Bound<'_, Self>, loc: &Location) -> PyResult<()> {
        let value = this.as_super().get().0.place(this.py())?;
        let location = loc.within(value.context())?;
        value.change(|rewriter, value| {
            let (block, index) = (value.argument_of(rewriter), value.index(rewriter));
            block.into_iter().for_each(|block| rewriter.set_argument_location(block, index, location));
        })
    }
}

/// One use of a value.
#[pyclass(frozen, module = "stratir.ir")]
pub(super) struct OpOperand {
    op: Handle<Op>,
    /// Which of that op's operands it is.
    #[pyo3(get)]
    operand_number: usize,
}

impl OpOperand {
    pub(super) fn new(op: Place<'_, Op>, operand_number: usize) -> Self {
        Self { op: op.handle(), operand_number }
    }
}

#[pymethods]
impl OpOperand {
    /// The op that uses the value.
    #[getter]
    fn owner(&self, py: Python<'_>) -> PyResult<Operation> {
        self.op.place(py).map(Operation::from)
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        Ok(self.operand_number == other.operand_number && self.op.equals(py, &other.op)?)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<u64> {
        Ok(self.op.hash(py)?.wrapping_add(self.operand_number as u64))
    }
}
