//! `Location`

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use stratir::builtin::{CallSiteLoc, FileLineColLoc, FusedLoc, NameLoc, StringAttr};

use super::attributes::Attribute;
use super::classes::{Parameter, element_class};
use super::context::{Context, OptionalContext};
use super::scopes::{self, Current};

element_class! {
    /// Where an op or an argument came from.
    ///
    /// Inside `with location:` it is the default for what takes a `loc`. Outside any, that is the unknown location.
    Location(stratir::Location), "location", LOCATIONS, {
        /// The location of the innermost `with` on this thread, or `None`.
        #[classattr]
        fn current() -> Current {
            Current::of(|py| {
                let Some(context) = scopes::current_context(py) else { return Ok(None) };
                scopes::location(context.as_unbound()).map(|location| Self::wrap(&context, location)).transpose()
            })
        }

        /// No location.
        #[staticmethod]
        #[pyo3(signature = (context = None))]
        fn unknown<'py>(py: Python<'py>, context: OptionalContext<'py>) -> PyResult<Bound<'py, PyAny>> {
            Self::wrap(&scopes::context(py, context)?, stratir::Location::UNKNOWN)
        }

        /// A place in a file, or the range from there to `end_line` and `end_col`.
        #[staticmethod]
        #[pyo3(signature = (filename, line, col, end_line = None, end_col = None, context = None))]
        fn file<'py>(
            py: Python<'py>,
            filename: &str,
            line: u32,
            col: u32,
            end_line: Option<&Bound<'py, PyAny>>,
            end_col: Option<u32>,
            context: OptionalContext<'py>,
        ) -> PyResult<Bound<'py, PyAny>> {
            // MLIR has two signatures, and in the shorter one the context comes fourth.
            let (context, end_line) = match end_line.map(|fourth| fourth.cast::<Context>()) {
                Some(Ok(fourth)) => (fourth.clone(), None),
                _ => (scopes::context(py, context)?, end_line.map(|line| line.extract()).transpose()?),
            };
            let (core, end_line, end_col) = (&context.get().core, end_line.unwrap_or(line), end_col.unwrap_or(col));
            let range = FileLineColLoc::new(core, StringAttr::new(core, filename), line, col, end_line, end_col);
            Self::wrap(&context, stratir::Location::from_attribute(core, range.into()).unwrap_or_default())
        }

        /// A name, for `childLoc` if that is given.
        #[staticmethod]
        #[pyo3(signature = (name, childLoc = None, context = None))]
        #[allow(non_snake_case, reason = "it is MLIR's keyword")]
        fn name<'py>(
            py: Python<'py>,
            name: &str,
            childLoc: Option<&Self>,
            context: OptionalContext<'py>,
        ) -> PyResult<Bound<'py, PyAny>> {
            let context = scopes::context(py, context.or_else(|| Some(childLoc?.context.bind(py).clone())))?;
            let (core, child) = (&context.get().core, childLoc.map(|child| child.within(&context)).transpose()?);
            Self::wrap(&context, NameLoc::new(core, StringAttr::new(core, name), child.unwrap_or_default()))
        }

        /// The place `callee`, as reached through the calls in `frames`, of which the innermost is first.
        #[staticmethod]
        #[pyo3(signature = (callee, frames, context = None))]
        fn callsite<'py>(
            callee: &Self,
            frames: &Bound<'py, PyAny>,
            context: OptionalContext<'py>,
        ) -> PyResult<Bound<'py, PyAny>> {
            let context = context.unwrap_or_else(|| callee.context.bind(frames.py()).clone());
            let call = |caller, callee| CallSiteLoc::new(&context.get().core, callee, caller).into();
            let caller = Self::all_within(&context, frames)?.into_iter().rev().reduce(call);
            let caller = caller.ok_or_else(|| PyValueError::new_err("a call site needs at least one frame"))?;
            Self::wrap(&context, call(caller, callee.within(&context)?))
        }

        /// One location for several.
        #[staticmethod]
        #[pyo3(signature = (locations, metadata = None, context = None))]
        fn fused<'py>(
            locations: &Bound<'py, PyAny>,
            metadata: Option<&Attribute>,
            context: OptionalContext<'py>,
        ) -> PyResult<Bound<'py, PyAny>> {
            let context = scopes::context(locations.py(), context)?;
            let metadata = metadata.map(|metadata| metadata.within(&context)).transpose()?;
            let parts = Self::all_within(&context, locations)?;
            Self::wrap(&context, stratir::Location::fused(&context.get().core, parts, metadata))
        }

        /// The location that an attribute spells.
        #[staticmethod]
        fn from_attr<'py>(py: Python<'py>, attribute: &Attribute) -> PyResult<Bound<'py, PyAny>> {
            let context = attribute.context.bind(py);
            let location = stratir::Location::from_attribute(&context.get().core, attribute.within(context)?);
            Self::wrap(context, location.ok_or_else(|| PyValueError::new_err("the attribute is no location"))?)
        }

        /// It as an attribute.
        #[getter]
        fn attr<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
            Attribute::wrap(self.context.bind(py), self.core.to_attribute(&self.context.get().core))
        }

        fn __enter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
            scopes::enter(this.as_any(), &this.get().context, |frame| frame.location = Some(this.get().core));
            this
        }

        #[pyo3(signature = (*_exception))]
        fn __exit__(this: &Bound<'_, Self>, _exception: &Bound<'_, PyTuple>) -> PyResult<()> {
            scopes::exit(this.as_any())
        }
    }
}

impl Location {
    /// What the argument `loc` means.
    #[inline]
    pub(super) fn of_argument(context: &Bound<'_, Context>, given: Option<&Self>) -> PyResult<stratir::Location> {
        given.map_or_else(
            || Ok(scopes::location(context.as_unbound()).unwrap_or_default()),
            |given| given.within(context),
        )
    }

    /// Making its attribute would intern each place that is read.
    fn kind(context: &stratir::Context, location: stratir::Location) -> &'static str {
        match location {
            stratir::Location::UNKNOWN => "unknown",
            _ if location.cast::<NameLoc>(context).is_some() => "name",
            _ if location.cast::<CallSiteLoc>(context).is_some() => "call_site",
            _ if location.cast::<FusedLoc>(context).is_some() => "fused",
            _ => "file",
        }
    }

    fn parameter<'py>(context: &Bound<'py, Context>, location: stratir::Location, name: &str) -> Parameter<'py> {
        let (py, core) = (context.py(), &*context.get().core);
        Some(match name {
            "range" => {
                let range = location.to_attribute(core).cast::<FileLineColLoc>(core)?;
                let file = range.file(core).as_str(core);
                (file, range.line(core), range.column(core), range.end_line(core), range.end_column(core))
                    .into_bound_py_any(py)
            }
            "name" => location.cast::<NameLoc>(core)?.name(core).as_str(core).into_bound_py_any(py),
            "child" => Self::wrap(context, location.cast::<NameLoc>(core)?.child(core)),
            "callee" => Self::wrap(context, location.cast::<CallSiteLoc>(core)?.callee(core)),
            "caller" => Self::wrap(context, location.cast::<CallSiteLoc>(core)?.caller(core)),
            "parts" => Self::wrap_all(context, location.cast::<FusedLoc>(core)?.parts(core)),
            "metadata" => Attribute::wrap_optional(context, location.cast::<FusedLoc>(core)?.metadata(core)),
            _ => return None,
        })
    }
}
