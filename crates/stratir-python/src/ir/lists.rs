//! The sequences of an op, a region and a block. Each is a view that follows the edits to the IR.

use std::sync::atomic::{AtomicUsize, Ordering};

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyAttributeError, PyIndexError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyList, PySlice, PyTuple};
use smallvec::SmallVec;
use stratir::{Ir, Op};

use super::block::{Arguments, Block, Region};
use super::handle::{Handle, Item, Part, Place};
use super::operation::Operation;
use super::types::Type;
use super::uses;
use super::value::{Value, place_of_value};

/// An item, with what decides its class in Python.
#[derive(Clone, Copy)]
pub(super) struct Found {
    item: Item,
    is_argument: bool,
}

impl Found {
    #[inline]
    pub(super) fn new(ir: &Ir, part: impl Part) -> Self {
        let item = part.item();
        Self { item, is_argument: matches!(item, Item::Value(value) if value.argument_of(ir).is_some()) }
    }

    /// Its object. `beside` is in the same store.
    #[inline]
    pub(super) fn wrap<'py>(self, beside: &Place<'py, impl Part>) -> PyResult<Bound<'py, PyAny>> {
        match self.item {
            Item::Op(op) => Operation::from(beside.with(op)).into_bound_py_any(beside.py()),
            Item::Region(region) => Region(beside.with(region).handle()).into_bound_py_any(beside.py()),
            Item::Block(block) => Block::from(beside.with(block)).into_bound_py_any(beside.py()),
            Item::Value(value) => Value::wrap(beside.with(value), self.is_argument),
        }
    }
}

pub(super) fn wrap<'py>(place: &Place<'py, Item>) -> PyResult<Bound<'py, PyAny>> {
    place.read(Found::new)?.wrap(place)
}

pub(super) fn results_of<'py>(op: &Place<'py, Op>) -> PyResult<Objects<'py>> {
    Sort::Results.objects(&op.any())
}

type Objects<'py> = SmallVec<[Bound<'py, PyAny>; 4]>;

/// Which of its owner's lists a view shows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sort {
    Operands,
    Results,
    Regions,
    Successors,
    Blocks,
    Arguments,
    Operations,
}

/// Evaluates `$body` with `$items` as the list's iterator, whose type depends on the sort.
macro_rules! with_items {
    ($sort:expr, $ir:ident, $owner:ident, |$items:ident| $body:expr) => {
        match $sort {
            Sort::Operands => with_items!($items = Op::from_item($owner).operands($ir), $body),
            Sort::Results => with_items!($items = Op::from_item($owner).results($ir), $body),
            Sort::Regions => with_items!($items = Op::from_item($owner).regions($ir), $body),
            Sort::Successors => with_items!($items = Op::from_item($owner).successors($ir), $body),
            Sort::Blocks => with_items!($items = stratir::Region::from_item($owner).blocks($ir), $body),
            Sort::Arguments => with_items!($items = stratir::Block::from_item($owner).arguments($ir), $body),
            Sort::Operations => with_items!($items = stratir::Block::from_item($owner).ops($ir), $body),
        }
    };
    ($items:ident = $iterator:expr, $body:expr) => {{
        let $items = $iterator;
        $body
    }};
}

impl Sort {
    fn objects<'py>(self, owner: &Place<'py, Item>) -> PyResult<Objects<'py>> {
        let found: SmallVec<[_; 4]> = owner
            .read(|ir, owner| with_items!(self, ir, owner, |items| items.map(|item| Found::new(ir, item)).collect()))?;
        found.into_iter().map(|found| found.wrap(owner)).collect()
    }

    /// A negative `index` counts from the end.
    fn item_at(self, owner: &Place<'_, Item>, index: isize) -> PyResult<Found> {
        let found = owner.read(|ir, owner| {
            with_items!(self, ir, owner, |items| pick(items, index).map(|item| Found::new(ir, item)))
        })?;
        found.ok_or_else(out_of_range)
    }
}

/// The number of items, which only a linked list must count.
fn length(items: impl Iterator) -> usize {
    match items.size_hint() {
        (least, Some(most)) if least == most => least,
        _ => items.count(),
    }
}

pub(super) fn out_of_range() -> PyErr {
    PyIndexError::new_err("index out of range")
}

/// The item at an index that may be negative.
pub(super) fn pick<T>(mut items: impl DoubleEndedIterator<Item = T>, index: isize) -> Option<T> {
    match (usize::try_from(index), items.size_hint()) {
        (Ok(index), _) => items.nth(index),
        (Err(_), (least, Some(most))) if least == most => items.nth(least.checked_add_signed(index)?),
        (Err(_), _) => items.nth_back(index.unsigned_abs() - 1),
    }
}

/// The operands, results, regions or successors of an op, the blocks of a region, or the arguments or ops of a block.
///
/// It shows the IR as it is now. A slice of it is a `list`.
#[pyclass(frozen, sequence, generic, module = "stratir.ir")]
pub(super) struct HandleList {
    owner: Handle<Item>,
    sort: Sort,
}

impl HandleList {
    #[inline]
    pub(super) fn of(py: Python<'_>, owner: &Handle<impl Part>, sort: Sort) -> PyResult<Self> {
        let Place { store, part } = owner.place(py)?;
        let owner = Place { store, part: part.item() };
        owner.read(|_, _| ())?;
        Ok(Self { owner: owner.handle(), sort })
    }

    pub(super) fn iterate<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let owner = self.owner.place(py)?;
        let (Sort::Operations, Item::Block(block)) = (self.sort, owner.part) else {
            return PyTuple::new(py, self.sort.objects(&owner)?)?.try_iter().map(Bound::into_any);
        };
        let ops = owner.read(|ir, _| block.ops(ir).collect())?;
        OperationIterator { block: owner.with(block).handle(), ops, next: AtomicUsize::new(0) }.into_bound_py_any(py)
    }

    fn to_list<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        PyList::new(py, self.sort.objects(&self.owner.place(py)?)?)
    }
}

#[pymethods]
impl HandleList {
    /// A list of the type of each value.
    #[getter]
    fn types<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let types: Option<Vec<_>> = self.owner.read(py, |ir, owner| match self.sort {
            Sort::Operands => Some(Op::from_item(owner).operands(ir).types().collect()),
            Sort::Results => Some(Op::from_item(owner).results(ir).types().collect()),
            Sort::Arguments => Some(stratir::Block::from_item(owner).arguments(ir).types().collect()),
            _ => None,
        })?;
        let types = types.ok_or_else(|| PyAttributeError::new_err("only a list of values has `types`"))?;
        Type::wrap_all(self.owner.context().bind(py), &types)
    }

    /// Adds a block to the end of a list of blocks, and returns it.
    #[pyo3(signature = (*arg_types, arg_locs = None))]
    fn append(&self, arg_types: &Bound<'_, PyTuple>, arg_locs: Option<&Bound<'_, PyAny>>) -> PyResult<Block> {
        if self.sort != Sort::Blocks {
            return Err(PyTypeError::new_err("only a list of blocks has `append`"));
        }
        let arguments = Arguments::read(self.owner.context().bind(arg_types.py()), Some(arg_types), arg_locs)?;
        let region = self.owner.place(arg_types.py())?;
        arguments.add_block(&region.with(Part::from_item(region.part)), None)
    }

    /// The position of the first item that equals `item`.
    fn index(&self, item: &Bound<'_, PyAny>) -> PyResult<usize> {
        self.to_list(item.py())?.index(item)
    }

    /// How many items equal `item`.
    fn count(&self, item: &Bound<'_, PyAny>) -> PyResult<usize> {
        self.to_list(item.py())?.as_sequence().count(item)
    }

    fn __len__(&self, py: Python<'_>) -> PyResult<usize> {
        self.owner.read(py, |ir, owner| with_items!(self.sort, ir, owner, |items| length(items)))
    }

    fn __bool__(&self, py: Python<'_>) -> PyResult<bool> {
        self.owner.read(py, |ir, owner| with_items!(self.sort, ir, owner, |items| pick(items, 0).is_some()))
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        if index.is_instance_of::<PySlice>() {
            return self.to_list(index.py())?.as_any().get_item(index);
        }
        let (position, owner) = (index.extract()?, self.owner.place(index.py())?);
        self.sort.item_at(&owner, position)?.wrap(&owner)
    }

    fn __setitem__(&self, index: isize, item: &Bound<'_, PyAny>) -> PyResult<()> {
        let py = item.py();
        let new = match self.sort {
            Sort::Operands => place_of_value(item)?.any(),
            Sort::Successors => item.cast::<Block>()?.get().0.place(py)?.any(),
            _ => return Err(PyTypeError::new_err("only operands and successors can be assigned to")),
        };
        let owner = self.owner.place(py)?;
        let old = self.sort.item_at(&owner, index)?.item;
        let position = if index < 0 { self.__len__(py)? - index.unsigned_abs() } else { index.unsigned_abs() };
        uses::retarget(owner.with(Op::from_item(owner.part)), old, position, new)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.iterate(py)
    }

    fn __reversed__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.to_list(py)?.call_method0("__reversed__")
    }

    fn __contains__(&self, item: &Bound<'_, PyAny>) -> PyResult<bool> {
        self.to_list(item.py())?.contains(item)
    }

    fn __add__<'py>(&self, other: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        let list = self.to_list(other.py())?;
        list.call_method1("extend", (other,)).map(|_| list)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        Ok(self.to_list(py)?.to_string())
    }
}

/// The ops that a block had at the start of a loop, and still has.
#[pyclass(frozen, module = "stratir._ir")]
struct OperationIterator {
    block: Handle<stratir::Block>,
    /// In the store where `block` was then.
    ops: Vec<Op>,
    next: AtomicUsize,
}

#[pymethods]
impl OperationIterator {
    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__(&self, py: Python<'_>) -> PyResult<Option<Operation>> {
        let block = self.block.place(py)?;
        // Only the thread that has the interpreter gets here.
        for (index, &op) in self.ops.iter().enumerate().skip(self.next.load(Ordering::Relaxed)) {
            let op = self.block.first_place(py).with(op).current()?;
            let is_there = |ir: &Ir| Ok(op.part.is_live(ir) && op.part.block(ir) == Some(block.part));
            if op.store.is(&block.store) && op.store.get().read(is_there)? {
                self.next.store(index + 1, Ordering::Relaxed);
                return Ok(Some(op.into()));
            }
        }
        self.next.store(self.ops.len(), Ordering::Relaxed);
        Ok(None)
    }
}
