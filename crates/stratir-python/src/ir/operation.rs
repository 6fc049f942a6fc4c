//! `Operation`

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyString};
use stratir::builtin::StringAttr;
use stratir::{Ir, Op, Rewriter, SymbolTable};

use super::attribute_map::OpAttributeMap;
use super::block::Block;
use super::context::{Context, OptionalContext};
use super::create::{self, Request, each};
use super::guard::exception;
use super::handle::{Handle, Place};
use super::insertion::{InsertionPoint, Position};
use super::lists::{HandleList, Sort};
use super::location::Location;
use super::module::Source;
use super::store::Store;
use super::uses::{self, Users};
use super::value::{OpOperand, Value, only_result};
use super::walk::{self, WalkOrder};
use super::{fields, scopes, text};

/// An op of any kind. It keeps its module alive, and raises `RuntimeError` once it is erased.
///
/// A registered op also has the fields of its definition as attributes: `add.lhs`, `function.sym_name`, `loop.region`.
/// Its `location`, a property and a single operand can be assigned to.
#[pyclass(frozen, module = "stratir.ir")]
pub(super) struct Operation(pub(super) Handle<Op>);

impl From<Place<'_, Op>> for Operation {
    #[inline]
    fn from(place: Place<'_, Op>) -> Self {
        Self(place.handle())
    }
}

#[pymethods]
impl Operation {
    /// Creates an op at `ip`, which defaults to the current point. With none, or with `ip=False`, it is detached.
    ///
    /// `regions` defaults to the number that the op's definition has. With `infer_type`, the result types follow from
    /// the operands and attributes. Nothing else is checked until `verify`.
    #[staticmethod]
    #[pyo3(signature = (
        name, results=None, operands=None, attributes=None, successors=None, regions=None, loc=None, ip=None,
        infer_type=false,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are MLIR's")]
    fn create<'py>(
        py: Python<'py>,
        name: &str,
        results: Option<&Bound<'py, PyAny>>,
        operands: Option<&Bound<'py, PyAny>>,
        attributes: Option<&Bound<'py, PyDict>>,
        successors: Option<&Bound<'py, PyAny>>,
        regions: Option<usize>,
        loc: Option<&Location>,
        ip: Option<&Bound<'py, PyAny>>,
        infer_type: bool,
    ) -> PyResult<Self> {
        let (location, point, infers_types) =
            (loc, InsertionPoint::of_argument(py, ip)?, infer_type && results.is_none());
        let request =
            Request { name, results, operands, attributes, successors, regions, location, point, infers_types };
        request.create(py).map(Self::from)
    }

    /// Reads and verifies one op, from text or bytecode. It is detached.
    #[staticmethod]
    #[pyo3(signature = (source, *, source_name = "-", context = None))]
    fn parse<'py>(source: &Bound<'py, PyAny>, source_name: &str, context: OptionalContext<'py>) -> PyResult<Self> {
        let context = scopes::context(source.py(), context)?;
        let (mut ir, module) = Source::of(source, source_name)?.read(&context.get().core)?;
        let part = module.into_top_op(&mut Rewriter::new(&mut ir)).map_err(exception)?;
        Ok(Place { store: Store::new(&context, ir)?, part }.into())
    }

    /// Its full name, such as `arith.addi`.
    #[getter]
    fn name<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        Ok(self.0.context().get().op_name(py, self.0.read(py, |ir, op| op.kind(ir))?))
    }

    /// Its context.
    #[getter]
    fn context(&self) -> &Py<Context> {
        self.0.context()
    }

    /// Itself. MLIR has two classes for an op, and here they are one.
    #[getter(operation)]
    fn itself(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    /// Itself, as `operation` is.
    #[getter]
    fn opview(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    /// The values that it uses. An item can be assigned to.
    #[getter]
    fn operands(&self, py: Python<'_>) -> PyResult<HandleList> {
        HandleList::of(py, &self.0, Sort::Operands)
    }

    /// Its uses of those values.
    #[getter]
    fn op_operands(&self, py: Python<'_>) -> PyResult<Vec<OpOperand>> {
        let op = self.0.place(py)?;
        Ok((0..op.read(|ir, op| op.operands(ir).len())?).map(|index| OpOperand::new(op.clone(), index)).collect())
    }

    /// The values that it defines.
    #[getter]
    fn results(&self, py: Python<'_>) -> PyResult<HandleList> {
        HandleList::of(py, &self.0, Sort::Results)
    }

    /// Its only result.
    #[getter]
    fn result<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Value::wrap(only_result(&self.0.place(py)?)?, false)
    }

    /// Its regions.
    #[getter]
    fn regions(&self, py: Python<'_>) -> PyResult<HandleList> {
        HandleList::of(py, &self.0, Sort::Regions)
    }

    /// The blocks to which it may branch. An item can be assigned to.
    #[getter]
    fn successors(&self, py: Python<'_>) -> PyResult<HandleList> {
        HandleList::of(py, &self.0, Sort::Successors)
    }

    /// Its properties and discardable attributes, by name.
    #[getter]
    fn attributes(&self, py: Python<'_>) -> PyResult<OpAttributeMap> {
        let op = self.0.place(py)?;
        op.read(|_, _| ()).map(|()| OpAttributeMap(op.handle()))
    }

    /// Where it came from.
    #[getter]
    fn location<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        Location::wrap(self.0.context().bind(py), self.0.read(py, |ir, op| op.location(ir))?)
    }

    /// The op that it is directly inside, or `None`.
    #[getter]
    fn parent(&self, py: Python<'_>) -> PyResult<Option<Self>> {
        Ok(self.0.place(py)?.find_any(|ir, op| op.parent_op(ir))?.map(Self::from))
    }

    /// The block that it is in, or `None`.
    #[getter]
    fn block(&self, py: Python<'_>) -> PyResult<Option<Block>> {
        Ok(self.0.place(py)?.find_any(|ir, op| op.block(ir))?.map(Block::from))
    }

    /// Whether it is in a block.
    #[getter]
    fn attached(&self, py: Python<'_>) -> PyResult<bool> {
        self.0.read(py, |ir, op| op.block(ir).is_some())
    }

    /// Whether it can still be used: it has not been erased or replaced.
    #[getter]
    fn is_live(&self, py: Python<'_>) -> PyResult<bool> {
        self.0.place(py)?.is_live()
    }

    /// Gives a function its first block, with an argument for each input of its `function_type`.
    fn add_entry_block(&self, py: Python<'_>) -> PyResult<Block> {
        fields::add_entry_block(&self.0.place(py)?).map(Block::from)
    }

    /// Whether it comes before `other`, which is in the same block.
    fn is_before_in_block(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        let (op, other) = (self.0.place(py)?, other.0.place(py)?);
        let block = other.read(|ir, op| op.block(ir))?.filter(|_| op.store.is(&other.store));
        let order = op
            .read(|ir, op| (block.is_some() && op.block(ir) == block).then(|| op.is_before_in_block(ir, other.part)))?;
        order.ok_or_else(|| PyValueError::new_err("only the operations of one block have an order"))
    }

    /// Checks it and all that is inside it. Returns `True`, or raises `stratir.Error`.
    fn verify(&self, py: Python<'_>) -> PyResult<bool> {
        self.0.read(py, text::verify)?.map(|()| true)
    }

    /// Calls `callback` on it and on each op inside it, or on those that are an `op_class`.
    ///
    /// The callback returns a `WalkResult` or `None`, and may change anything. An op that it erases is not visited.
    #[pyo3(signature = (callback, walk_order = WalkOrder::Post, op_class = None))]
    fn walk<'py>(
        &self,
        callback: &Bound<'py, PyAny>,
        walk_order: WalkOrder,
        op_class: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<()> {
        walk::walk(self.0.place(callback.py())?, callback, walk_order, op_class)
    }

    /// Erases it, with all that is inside it. Nothing else may still use its results.
    fn erase(&self, py: Python<'_>) -> PyResult<()> {
        uses::erase(&self.0.place(py)?)
    }

    /// Gives the uses of its results to `values`, one for each, and erases it.
    fn replace_with(&self, py: Python<'_>, values: &Bound<'_, PyAny>) -> PyResult<()> {
        let values = each(Some(values), Ok)?;
        uses::replace_op(self.0.place(py)?, &values)
    }

    /// Makes its operands that are `of` use `with_`.
    fn replace_uses_of_with(&self, py: Python<'_>, of: &Value, with_: &Value) -> PyResult<()> {
        uses::replace(of.0.place(py)?, with_.0.place(py)?, Users::Only(&self.0))
    }

    /// Copies it to `ip`, which defaults to the current point. With none, or with `ip=False`, the copy is detached.
    ///
    /// Where it uses a value or block from outside that is a key of `mapping`, the copy uses that key's value. Its
    /// results are added to `mapping`, so one dict serves to copy a run of ops into another function.
    #[pyo3(signature = (ip = None, mapping = None))]
    fn clone<'py>(
        &self,
        py: Python<'py>,
        ip: Option<&Bound<'py, PyAny>>,
        mapping: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Self> {
        let point = InsertionPoint::of_argument(py, ip)?;
        create::clone(&self.0.place(py)?, point.as_ref().map(Bound::get), mapping).map(Self::from)
    }

    /// Moves it to just before `other`.
    fn move_before(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        Position::Before(other.0.place(py)?.handle()).receive(self.0.place(py)?)
    }

    /// Moves it to just after `other`.
    fn move_after(&self, py: Python<'_>, other: &Self) -> PyResult<()> {
        Position::after(&other.0.place(py)?)?.receive(self.0.place(py)?)
    }

    /// Takes it out of its block, and returns it. It keeps its operands and its users.
    fn detach_from_parent(this: Bound<'_, Self>) -> PyResult<Bound<'_, Self>> {
        let place = this.get().0.place(this.py())?;
        place.check_removable()?;
        place.edit(|rewriter, op| {
            op.block(rewriter).ok_or_else(|| PyValueError::new_err("the operation is already detached"))?;
            rewriter.detach(op);
            place.store.get().note_detached(rewriter, op);
            Ok(this)
        })
    }

    /// Its text, as `bytes` if `binary`. Invalid IR comes in the generic form. The keywords are those of `print`.
    #[pyo3(signature = (binary = false, **options))]
    fn get_asm<'py>(
        &self,
        py: Python<'py>,
        binary: bool,
        options: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let options = text::print_options(options)?;
        let text = self.0.read(py, |ir, op| text::of_op(ir, op, options))??;
        Ok(if binary {
            PyBytes::new(py, &text).into_any()
        } else {
            PyString::new(py, &String::from_utf8_lossy(&text)).into_any()
        })
    }

    /// Writes its text to `file`, which defaults to `sys.stdout`.
    ///
    /// `large_elements_limit` and `large_resource_limit` leave out larger constants. The switches are
    /// `enable_debug_info`, `pretty_debug_info`, `print_generic_op_form`, `use_local_scope`, `use_name_loc_as_prefix`,
    /// `assume_verified` and `skip_regions`.
    #[pyo3(signature = (*, file = None, binary = false, **options))]
    fn print<'py>(
        &self,
        py: Python<'py>,
        file: Option<Bound<'py, PyAny>>,
        binary: bool,
        options: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<()> {
        let file = file.map_or_else(|| py.import("sys")?.getattr("stdout"), Ok)?;
        file.call_method1("write", (self.get_asm(py, binary, options)?,)).map(drop)
    }

    /// Verifies it, and writes it to a binary `file` as MLIR's bytecode, by default of the newest version.
    #[pyo3(signature = (file, desired_version = None))]
    fn write_bytecode(&self, file: &Bound<'_, PyAny>, desired_version: Option<u64>) -> PyResult<()> {
        let bytes = text::bytecode(self.0.place(file.py())?, desired_version)?;
        file.call_method1("write", (PyBytes::new(file.py(), &bytes),)).map(drop)
    }

    fn _holds_symbols(&self, py: Python<'_>) -> PyResult<bool> {
        self.0.read(py, |ir, op| SymbolTable::of(ir, op).is_some())
    }

    fn _lookup_symbol(&self, py: Python<'_>, name: &str) -> PyResult<Option<Self>> {
        let lookup = |ir: &Ir, op: Op| SymbolTable::of(ir, op)?.lookup(ir, StringAttr::new(ir, name));
        Ok(self.0.place(py)?.find_any(lookup)?.map(Self::from))
    }

    fn __getattr__<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        fields::read(&self.0.place(py)?, name)
    }

    fn __setattr__(&self, name: &str, value: &Bound<'_, PyAny>) -> PyResult<()> {
        fields::write(self.0.place(value.py())?, name, value)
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

    fn __repr__(&self, py: Python<'_>) -> String {
        self.name(py).map_or_else(|_| "<Operation that cannot be read>".into(), |name| format!("<Operation '{name}'>"))
    }
}
