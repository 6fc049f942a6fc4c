//! `Module`, and reading one.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyString};
use stratir::builtin::ModuleOp;
use stratir::bytecode::{ReadOptions, is_bytecode};
use stratir::text::ParseOptions;
use stratir::{Diagnostic, Ir, Op, Rewriter};

use super::block::Block;
use super::context::{Context, OptionalContext};
use super::guard::{exception, guard};
use super::handle::{Handle, Place};
use super::location::Location;
use super::operation::Operation;
use super::store::Store;
use super::{scopes, text};
use crate::errors::Error;
use crate::fork;

/// Other threads run while a source of more bytes is read. A shorter one takes less time than getting the GIL back may.
const LONG_SOURCE: usize = 1 << 16;

/// IR that is yet to be read.
pub(super) struct Source<'a> {
    name: &'a str,
    contents: Contents<'a>,
}

enum Contents<'a> {
    Text(Cow<'a, str>),
    Bytecode(Cow<'a, [u8]>),
}

/// The op of a `Module` or an `Operation`.
fn place_of_op<'py>(object: &Bound<'py, PyAny>) -> Option<PyResult<Place<'py, Op>>> {
    let module = object.cast::<Module>().ok().map(|module| &module.get().0);
    let handle = module.or_else(|| object.cast::<Operation>().ok().map(|op| &op.get().0))?;
    Some(handle.place(object.py()))
}

/// A `Module` or an `Operation` as bytecode, with its locations. It is `None` for any other object.
fn bytecode_of(object: &Bound<'_, PyAny>) -> PyResult<Option<Vec<u8>>> {
    place_of_op(object).map(|op| text::bytecode(op?, None)).transpose()
}

impl<'a> Source<'a> {
    /// From text, bytes, or IR of any context.
    pub(super) fn of(object: &'a Bound<'_, PyAny>, name: &'a str) -> PyResult<Self> {
        if let Ok(text) = object.cast::<PyString>() {
            return Ok(Self { name, contents: Contents::Text(text.to_str()?.into()) });
        }
        let bytes: Cow<'_, [u8]> = match (object.cast::<PyBytes>(), object.cast::<PyByteArray>()) {
            (Ok(bytes), _) => bytes.as_bytes().into(),
            (_, Ok(bytes)) => bytes.to_vec().into(),
            _ => bytecode_of(object)?
                .ok_or_else(|| PyTypeError::new_err("IR is a str, bytes, a Module or an Operation"))?
                .into(),
        };
        if is_bytecode(&bytes) {
            return Ok(Self { name, contents: Contents::Bytecode(bytes) });
        }
        let text = String::from_utf8(bytes.into_owned());
        let text =
            text.map_err(|_| Error::new_err(format!("{name}: error: this is neither bytecode nor UTF-8 text")))?;
        Ok(Self { name, contents: Contents::Text(text.into()) })
    }

    fn is_long(&self) -> bool {
        match &self.contents {
            Contents::Text(text) => text.len() > LONG_SOURCE,
            Contents::Bytecode(bytes) => bytes.len() > LONG_SOURCE,
        }
    }

    /// Reads and verifies it.
    pub(super) fn read(&self, context: &Arc<stratir::Context>) -> PyResult<(Ir, ModuleOp)> {
        guard(|| {
            let mut ir = Ir::new(Arc::clone(context));
            let module = match &self.contents {
                Contents::Text(text) => ir.parse_with(text, &ParseOptions::new(self.name)),
                Contents::Bytecode(bytes) => ir.read_bytecode(bytes, &ReadOptions::new(self.name)),
            };
            module.map(|module| (ir, module)).map_err(exception)
        })
    }

    pub(super) fn with_excerpts(&self, error: Diagnostic) -> Diagnostic {
        match &self.contents {
            Contents::Text(text) => error.with_source(self.name, text),
            Contents::Bytecode(_) => error,
        }
    }
}

/// A `builtin.module` at the top of the IR. That is freed with the last object that refers to any part of it.
#[pyclass(frozen, module = "stratir.ir")]
pub(super) struct Module(Handle<Op>);

impl Module {
    fn owning(context: &Bound<'_, Context>, ir: Ir, module: ModuleOp) -> PyResult<Self> {
        Ok(Self(Place { store: Store::new(context, ir)?, part: module.into() }.handle()))
    }
}

#[pymethods]
impl Module {
    /// Reads and verifies text or bytecode. What is not one module is put into a new one. Errors call it `source_name`.
    #[staticmethod]
    #[pyo3(signature = (asm, context = None, *, source_name = "-"))]
    fn parse<'py>(asm: &Bound<'py, PyAny>, context: OptionalContext<'py>, source_name: &str) -> PyResult<Self> {
        let (context, source) = (scopes::context(asm.py(), context)?, Source::of(asm, source_name)?);
        let core = &context.get().core;
        let (ir, module) =
            if source.is_long() { fork::compiling(asm.py(), || source.read(core)) } else { source.read(core) }?;
        Self::owning(&context, ir, module)
    }

    /// Reads and verifies a file of text or bytecode.
    #[staticmethod]
    #[pyo3(name = "parseFile", signature = (path, context = None))]
    fn parse_file<'py>(py: Python<'py>, path: PathBuf, context: OptionalContext<'py>) -> PyResult<Self> {
        // Python's own errors name the file.
        let bytes = path.as_path().into_pyobject(py)?.call_method0("read_bytes")?;
        Self::parse(&bytes, context, &path.to_string_lossy())
    }

    /// An empty module.
    #[staticmethod]
    #[pyo3(signature = (loc = None))]
    fn create(py: Python<'_>, loc: Option<&Location>) -> PyResult<Self> {
        let context = scopes::context(py, loc.map(|location| location.context.bind(py).clone()))?;
        let (mut ir, location) = (Ir::new(context.get().core.clone()), Location::of_argument(&context, loc)?);
        let module = ModuleOp::new(&mut Rewriter::new(&mut ir), location, None);
        Self::owning(&context, ir, module)
    }

    /// Its context.
    #[getter]
    fn context(&self) -> &Py<Context> {
        self.0.context()
    }

    /// It as an op.
    #[getter]
    fn operation(&self, py: Python<'_>) -> PyResult<Operation> {
        self.0.place(py).map(Operation::from)
    }

    /// Its one block.
    #[getter]
    fn body(&self, py: Python<'_>) -> PyResult<Block> {
        let body = self.0.place(py)?.find_any(|ir, op| op.region_at(ir, 0).entry(ir))?;
        body.map(Block::from).ok_or_else(|| PyValueError::new_err("the module has lost its block"))
    }

    /// Writes its text to `sys.stderr`.
    fn dump(&self, py: Python<'_>) -> PyResult<()> {
        text::dump(py, &self.__str__(py)?)
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        self.0.equals(py, &other.0)
    }

    fn __hash__(&self, py: Python<'_>) -> PyResult<u64> {
        self.0.hash(py)
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.0.read(py, text::of_op_as_usual)?
    }
}
