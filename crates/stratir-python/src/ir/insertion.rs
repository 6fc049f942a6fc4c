//! `InsertionPoint`

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use stratir::Op;
use stratir::rewrite::InsertPoint;

use super::block::Block;
use super::context::Context;
use super::handle::{Handle, Place};
use super::operation::Operation;
use super::relocate::prepare_move;
use super::scopes::{self, Current};

/// Where new ops go: before an op, or at the end of a block.
///
/// Inside `with point:` it is the default for what takes an `ip`.
#[pyclass(frozen, module = "stratir.ir")]
pub(super) struct InsertionPoint(Position);

pub(super) enum Position {
    Before(Handle<Op>),
    End(Handle<stratir::Block>),
}

impl Position {
    /// Before `next` or, with none, at the end of `block`.
    fn in_block(block: Place<'_, stratir::Block>, next: Option<Op>) -> Self {
        match next {
            Some(next) => Self::Before(block.with(next).handle()),
            None => Self::End(block.handle()),
        }
    }

    pub(super) fn after(op: &Place<'_, Op>) -> PyResult<Self> {
        Ok(Self::in_block(block_of(op)?, op.read(|ir, op| op.next(ir))?))
    }

    /// Its block, and the place in that.
    #[inline]
    pub(super) fn locate<'py>(&self, py: Python<'py>) -> PyResult<(Place<'py, stratir::Block>, InsertPoint)> {
        match self {
            Self::Before(op) => op.place(py).and_then(|op| Ok((block_of(&op)?, InsertPoint::Before(op.part)))),
            Self::End(block) => block.place(py).map(|block| {
                let end = InsertPoint::End(block.part);
                (block, end)
            }),
        }
    }

    /// Moves an op here, from anywhere.
    pub(super) fn receive(&self, op: Place<'_, Op>) -> PyResult<()> {
        prepare_move(&op, &self.locate(op.py())?.0)?;
        let (op, (block, point)) = (op.clone().current()?, self.locate(op.py())?);
        block.change(|rewriter, _| rewriter.move_op(op.part, point))
    }

    fn context(&self) -> &Py<Context> {
        match self {
            Self::Before(op) => op.context(),
            Self::End(block) => block.context(),
        }
    }
}

fn block_of<'py>(op: &Place<'py, Op>) -> PyResult<Place<'py, stratir::Block>> {
    let block = op.read(|ir, op| op.block(ir))?;
    block
        .map(|block| op.with(block))
        .ok_or_else(|| PyValueError::new_err("there is no place beside a detached operation"))
}

impl InsertionPoint {
    /// What the argument `ip` means: `None` is the current point if there is one, and `False` is no point.
    #[inline]
    pub(super) fn of_argument<'py>(
        py: Python<'py>,
        ip: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Option<Bound<'py, Self>>> {
        let Some(ip) = ip else { return Ok(scopes::point(py)) };
        match ip.cast::<Self>() {
            Ok(point) => Ok(Some(point.clone())),
            Err(_) if ip.extract::<bool>().is_ok_and(|is_wanted| !is_wanted) => Ok(None),
            Err(_) => Err(PyTypeError::new_err("`ip` must be an InsertionPoint, None or False")),
        }
    }

    pub(super) fn position(&self) -> &Position {
        &self.0
    }
}

#[pymethods]
impl InsertionPoint {
    #[new]
    fn new(place: &Bound<'_, PyAny>) -> PyResult<Self> {
        let py = place.py();
        let position = match (place.cast::<Block>(), place.cast::<Operation>()) {
            (Ok(block), _) => Position::End(block.get().0.place(py)?.handle()),
            (_, Ok(op)) => Position::Before(op.get().0.place(py)?.handle()),
            _ => return Err(PyTypeError::new_err("an InsertionPoint is made from a Block or an Operation")),
        };
        position.locate(py)?.0.read(|_, _| Self(position))
    }

    /// The point of the innermost `with` on this thread. With none, reading it raises `ValueError`.
    #[classattr]
    fn current() -> Current {
        Current::of(|py| match scopes::point(py) {
            Some(point) => Ok(Some(point.into_any())),
            None => Err(PyValueError::new_err("there is no current InsertionPoint")),
        })
    }

    /// The point before the op that is now first in `block`.
    #[staticmethod]
    fn at_block_begin(py: Python<'_>, block: &Block) -> PyResult<Self> {
        let block = block.0.place(py)?;
        let first = block.read(|ir, block| block.first_op(ir))?;
        Ok(Self(Position::in_block(block, first)))
    }

    /// The point before the terminator of `block`.
    #[staticmethod]
    fn at_block_terminator(py: Python<'_>, block: &Block) -> PyResult<Self> {
        let block = block.0.place(py)?;
        match block.read(|ir, block| block.terminator(ir))? {
            None => Err(PyValueError::new_err("the block has no terminator")),
            terminator => Ok(Self(Position::in_block(block, terminator))),
        }
    }

    /// The point between `operation` and what now follows it.
    #[staticmethod]
    #[pyo3(name = "after")]
    fn after_operation(py: Python<'_>, operation: &Operation) -> PyResult<Self> {
        Position::after(&operation.0.place(py)?).map(Self)
    }

    /// Puts a detached op here.
    fn insert(&self, py: Python<'_>, operation: &Operation) -> PyResult<()> {
        let op = operation.0.place(py)?;
        if op.read(|ir, op| op.block(ir).is_some())? {
            return Err(PyValueError::new_err(
                "the operation is already in a block; use `move_before` or `move_after`",
            ));
        }
        self.0.receive(op)
    }

    /// The block that it is in.
    #[getter]
    fn block(&self, py: Python<'_>) -> PyResult<Block> {
        Ok(self.0.locate(py)?.0.into())
    }

    /// The op that follows it, or `None` at the end of a block.
    #[getter]
    fn ref_operation(&self, py: Python<'_>) -> PyResult<Option<Operation>> {
        match &self.0 {
            Position::Before(op) => Ok(Some(op.place(py)?.into())),
            Position::End(_) => Ok(None),
        }
    }

    fn __enter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        scopes::enter(this.as_any(), this.get().0.context(), |frame| frame.point = Some(this.clone().unbind()));
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(this: &Bound<'_, Self>, _exception: &Bound<'_, PyTuple>) -> PyResult<()> {
        scopes::exit(this.as_any())
    }
}
