//! What the `with` statements of this thread have made the default context, location and insertion point.

use std::cell::RefCell;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use super::context::{Context, OptionalContext};
use super::insertion::InsertionPoint;

pub(super) struct Frame {
    entered: Py<PyAny>,
    context: Py<Context>,
    pub(super) location: Option<stratir::Location>,
    pub(super) point: Option<Py<InsertionPoint>>,
}

thread_local! {
    static FRAMES: RefCell<Vec<Frame>> = const { RefCell::new(Vec::new()) };
}

/// Starts a frame for `entered`, which `fill` completes. It inherits from the one around it if that has its context.
pub(super) fn enter(entered: &Bound<'_, PyAny>, context: &Py<Context>, fill: impl FnOnce(&mut Frame)) {
    let py = entered.py();
    let outer = innermost(|frame| frame.context.is(context).then(|| (frame.location, point_of(py, frame))));
    let (location, point) = outer.unwrap_or_default();
    let (entered, context) = (entered.clone().unbind(), context.clone_ref(py));
    let mut frame = Frame { entered, context, location, point: point.map(Bound::unbind) };
    fill(&mut frame);
    FRAMES.with_borrow_mut(|frames| frames.push(frame));
}

pub(super) fn exit(entered: &Bound<'_, PyAny>) -> PyResult<()> {
    let frame = FRAMES.with_borrow_mut(|frames| frames.pop_if(|frame| frame.entered.is(entered)));
    frame
        .map(drop)
        .ok_or_else(|| PyRuntimeError::new_err("this is not what the innermost `with` of the thread entered"))
}

fn innermost<R>(read: impl FnOnce(&Frame) -> Option<R>) -> Option<R> {
    FRAMES.with_borrow(|frames| read(frames.last()?))
}

fn point_of<'py>(py: Python<'py>, frame: &Frame) -> Option<Bound<'py, InsertionPoint>> {
    frame.point.as_ref().map(|point| point.bind(py).clone())
}

pub(super) fn current_context(py: Python<'_>) -> OptionalContext<'_> {
    innermost(|frame| Some(frame.context.bind(py).clone()))
}

/// The given context, or else the current one.
pub(super) fn context<'py>(py: Python<'py>, given: OptionalContext<'py>) -> PyResult<Bound<'py, Context>> {
    let context = given.or_else(|| current_context(py));
    context.ok_or_else(|| PyRuntimeError::new_err("this needs a Context: call it inside `with Context():`"))
}

/// The current location, if it is of `context`.
pub(super) fn location(context: &Py<Context>) -> Option<stratir::Location> {
    innermost(|frame| frame.location.filter(|_| frame.context.is(context)))
}

pub(super) fn point(py: Python<'_>) -> Option<Bound<'_, InsertionPoint>> {
    innermost(|frame| point_of(py, frame))
}

type Find = for<'py> fn(Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>>;

/// The descriptor behind `current`, which is a property of a class.
#[pyclass(frozen, module = "stratir._ir")]
pub(super) struct Current(Find);

impl Current {
    pub(super) fn of(find: Find) -> Self {
        Self(find)
    }
}

#[pymethods]
impl Current {
    fn __get__<'py>(
        &self,
        object: &Bound<'py, PyAny>,
        _class: &Bound<'py, PyAny>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.0(object.py())
    }
}
