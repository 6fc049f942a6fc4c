//! What Python's ops, regions, blocks and values hold.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use stratir::{Block, Ir, Op, Region, Rewriter, Value};

use super::context::Context;
use super::moves;
use super::store::Store;

/// Any part of the IR.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    Op(Op),
    Region(Region),
    Block(Block),
    Value(Value),
}

/// An [`Item`], or one sort of them.
pub(super) trait Part: Copy + PartialEq {
    fn item(self) -> Item;

    /// # Panics
    /// If it is of another sort.
    fn from_item(item: Item) -> Self;
}

impl Part for Item {
    fn item(self) -> Item {
        self
    }

    fn from_item(item: Item) -> Self {
        item
    }
}

macro_rules! parts {
    ($($sort:ident),*) => {$(
        impl Part for $sort {
            #[inline]
            fn item(self) -> Item {
                Item::$sort(self)
            }

            #[inline]
            fn from_item(item: Item) -> Self {
                let Item::$sort(part) = item else { unreachable!("a part of the IR keeps its sort") };
                part
            }
        }
    )*};
}

parts!(Op, Region, Block, Value);

impl Item {
    #[inline]
    pub(super) fn is_live(self, ir: &Ir) -> bool {
        match self {
            Self::Op(op) => op.is_live(ir),
            Self::Region(region) => region.is_live(ir),
            Self::Block(block) => block.is_live(ir),
            Self::Value(value) => value.is_live(ir),
        }
    }

    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Op(_) => "operation",
            Self::Region(_) => "region",
            Self::Block(_) => "block",
            Self::Value(_) => "value",
        }
    }

    /// The op that it is, or is a part of.
    pub(super) fn holder(self, ir: &Ir) -> Op {
        match self {
            Self::Op(op) => op,
            Self::Region(region) => region.parent_op(ir),
            Self::Block(block) => block.parent_op(ir),
            Self::Value(value) => match value.argument_of(ir) {
                Some(block) => block.parent_op(ir),
                None => value.defining_op(ir).expect("a value is an argument or a result"),
            },
        }
    }

    #[inline]
    pub(super) fn check_live(self, ir: &Ir) -> PyResult<()> {
        if self.is_live(ir) { Ok(()) } else { Err(self.stale()) }
    }

    #[cold]
    fn stale(self) -> PyErr {
        PyRuntimeError::new_err(format!("the {} has been erased or replaced", self.noun()))
    }
}

/// The outermost op around `op`, or itself.
pub(super) fn top(ir: &Ir, op: Op) -> Op {
    op.ancestors(ir).last().unwrap_or(op)
}

/// A part, and the store where it was when Python got it.
pub(super) struct Handle<T> {
    store: Py<Store>,
    part: T,
}

impl<T: Part> Handle<T> {
    /// Where it was when the handle was made.
    #[inline]
    pub(super) fn first_place<'py>(&self, py: Python<'py>) -> Place<'py, T> {
        Place { store: self.store.bind(py).clone(), part: self.part }
    }

    #[inline]
    pub(super) fn place<'py>(&self, py: Python<'py>) -> PyResult<Place<'py, T>> {
        self.first_place(py).current()
    }

    #[inline]
    pub(super) fn read<R>(&self, py: Python<'_>, work: impl FnOnce(&Ir, T) -> R) -> PyResult<R> {
        self.place(py)?.read(work)
    }

    pub(super) fn context(&self) -> &Py<Context> {
        &self.store.get().context
    }

    pub(super) fn equals(&self, py: Python<'_>, other: &Self) -> PyResult<bool> {
        Ok(self.place(py)?.is(&other.place(py)?))
    }

    pub(super) fn hash(&self, py: Python<'_>) -> PyResult<u64> {
        self.place(py).map(|place| moves::hash(place.store.get(), place.part.item()))
    }
}

/// A part, and the store where it is. It holds until something is relocated, or Python code runs.
#[derive(Clone)]
pub(super) struct Place<'py, T> {
    pub(super) store: Bound<'py, Store>,
    pub(super) part: T,
}

impl<'py, T: Part> Place<'py, T> {
    /// Where it is now.
    #[inline]
    pub(super) fn current(self) -> PyResult<Self> {
        if self.store.get().moves.get().is_none() {
            return Ok(self);
        }
        let Place { store, part } = moves::follow(Place { store: self.store, part: self.part.item() })?;
        Ok(Self { store, part: T::from_item(part) })
    }

    #[inline]
    pub(super) fn py(&self) -> Python<'py> {
        self.store.py()
    }

    #[inline]
    pub(super) fn context(&self) -> &Bound<'py, Context> {
        self.store.get().context.bind(self.py())
    }

    /// Another part of the same store.
    #[inline]
    pub(super) fn with<U>(&self, part: U) -> Place<'py, U> {
        Place { store: self.store.clone(), part }
    }

    pub(super) fn any(&self) -> Place<'py, Item> {
        self.with(self.part.item())
    }

    #[inline]
    pub(super) fn handle(self) -> Handle<T> {
        Handle { store: self.store.unbind(), part: self.part }
    }

    pub(super) fn is(&self, other: &Self) -> bool {
        self.store.is(&other.store) && self.part == other.part
    }

    pub(super) fn is_live(&self) -> PyResult<bool> {
        self.store.get().read(|ir| Ok(self.part.item().is_live(ir)))
    }

    #[inline]
    pub(super) fn read<R>(&self, work: impl FnOnce(&Ir, T) -> R) -> PyResult<R> {
        self.store.get().read(|ir| self.part.item().check_live(ir).map(|()| work(ir, self.part)))
    }

    /// The part to which `find` leads from this one.
    #[inline]
    pub(super) fn find<U>(&self, find: impl FnOnce(&Ir, T) -> U) -> PyResult<Place<'py, U>> {
        self.read(find).map(|part| self.with(part))
    }

    /// As [`Self::find`], for a part that may be absent.
    pub(super) fn find_any<U>(&self, find: impl FnOnce(&Ir, T) -> Option<U>) -> PyResult<Option<Place<'py, U>>> {
        Ok(self.read(find)?.map(|part| self.with(part)))
    }

    /// Changes the part, or what is inside it.
    #[inline]
    pub(super) fn edit<R>(&self, work: impl FnOnce(&mut Rewriter<'_>, T) -> PyResult<R>) -> PyResult<R> {
        self.store.get().edit(|rewriter, scope| {
            let item = self.part.item();
            item.check_live(rewriter)?;
            scope.map_or(Ok(()), |scope| check_scope(rewriter, scope, item.holder(rewriter)))?;
            work(rewriter, self.part)
        })
    }

    /// As [`Self::edit`], for work that refuses nothing itself.
    pub(super) fn change<R>(&self, work: impl FnOnce(&mut Rewriter<'_>, T) -> R) -> PyResult<R> {
        self.edit(|rewriter, part| Ok(work(rewriter, part)))
    }

    /// Fails if [`Self::edit`] would.
    pub(super) fn check_editable(&self) -> PyResult<()> {
        self.change(|_, _| ())
    }
}

impl Place<'_, Op> {
    /// Fails unless the op may be taken from where it is.
    pub(super) fn check_removable(&self) -> PyResult<()> {
        self.check_editable()?;
        if self.store.get().edit(|_, scope| Ok(scope == Some(self.part)))? {
            return Err(PyRuntimeError::new_err(
                "the operation that a pass or patterns run on cannot be moved or erased",
            ));
        }
        Ok(())
    }
}

/// The driver relies on what is around `scope`, and verifies none of that. What is detached is free.
fn check_scope(ir: &Ir, scope: Op, edited: Op) -> PyResult<()> {
    if scope.contains(ir, edited) || top(ir, edited) != top(ir, scope) {
        return Ok(());
    }
    let (scope, edited) = (scope.name(ir), edited.name(ir));
    Err(PyRuntimeError::new_err(format!(
        "a pass or pattern may change only the '{scope}' that it runs on, and this '{edited}' is outside that"
    )))
}
