//! The owner of one `Ir`, and who may use it when.

use std::ptr::NonNull;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::ThreadId;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};
use stratir::{Ir, Op, Rewriter};

use super::context::Context;
use super::guard::guard;
use super::moves::Moves;

/// A module, or an op that is in none, with what was detached from it.
///
/// Its locks are taken only by the thread that has the interpreter, and never while Python code runs. So none is ever
/// waited for, and none is held at a fork.
#[pyclass(frozen, module = "stratir._ir")]
pub(super) struct Store {
    pub(super) context: Py<Context>,
    access: Mutex<Access>,
    /// Absent until something moves.
    pub(super) moves: OnceLock<Mutex<Moves>>,
    /// Among these are all the ops that are detached and may use, or be used by, others.
    detached: Mutex<Vec<Op>>,
}

enum Access {
    Idle(Box<Ir>),
    /// A driver has the IR.
    Taken,
    /// That driver is calling a pass or pattern in Python.
    Lent(Lease),
}

/// What a driver calls.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Callback {
    Pass,
    Pattern,
}

/// A driver's rewriter. The edits of a callback must go through that, since the driver has borrowed the IR.
struct Lease {
    rewriter: NonNull<Rewriter<'static>>,
    thread: ThreadId,
    callback: Callback,
    /// The callback may change this op and what is inside it.
    scope: Op,
}

// SAFETY: the pointer is followed only on the thread that lent it.
#[allow(unsafe_code)]
unsafe impl Send for Lease {}

impl Lease {
    #[allow(unsafe_code)]
    fn rewriter(&mut self) -> PyResult<&mut Rewriter<'static>> {
        if self.thread != std::thread::current().id() {
            return Err(busy());
        }
        // SAFETY: `Store::lend` holds the only other reference, and does not use it until it has dropped the lease.
        // The reference goes only to closures that take a rewriter of any lifetime, so they cannot keep it.
        Ok(unsafe { self.rewriter.as_mut() })
    }
}

#[cold]
fn busy() -> PyErr {
    PyRuntimeError::new_err("another thread is running passes or patterns on this module")
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Store {
    pub(super) fn new<'py>(context: &Bound<'py, Context>, ir: Ir) -> PyResult<Bound<'py, Self>> {
        let (access, moves) = (Mutex::new(Access::Idle(Box::new(ir))), OnceLock::new());
        Bound::new(context.py(), Self { context: context.clone().unbind(), access, moves, detached: Mutex::default() })
    }

    pub(super) fn empty<'py>(context: &Bound<'py, Context>) -> PyResult<Bound<'py, Self>> {
        Self::new(context, Ir::new(context.get().core.clone()))
    }

    #[inline]
    pub(super) fn read<R>(&self, work: impl FnOnce(&Ir) -> PyResult<R>) -> PyResult<R> {
        let mut access = lock(&self.access);
        let ir: &Ir = match &mut *access {
            Access::Idle(ir) => ir,
            Access::Taken => return Err(busy()),
            Access::Lent(lease) => lease.rewriter()?,
        };
        guard(|| work(ir))
    }

    /// `work` also gets the op to which a running callback is confined.
    #[inline]
    pub(super) fn edit<R>(&self, work: impl FnOnce(&mut Rewriter<'_>, Option<Op>) -> PyResult<R>) -> PyResult<R> {
        lock(&self.access).edit(work)
    }

    /// Gives the IR to a pipeline. Meanwhile Python can reach it only through [`Self::lend`].
    pub(super) fn drive_passes<R>(&self, work: impl FnOnce(&mut Ir) -> PyResult<R>) -> PyResult<R> {
        self.take(|access| match access {
            Access::Idle(ir) => guard(|| work(ir)),
            other => other.edit(|_, _| {
                Err(PyRuntimeError::new_err(
                    "a pass or pattern cannot run a pipeline on the module that it is changing",
                ))
            }),
        })
    }

    /// As [`Self::drive_passes`], for the greedy driver, which a pass may start.
    pub(super) fn drive_patterns<R>(&self, work: impl FnOnce(&mut Rewriter<'_>) -> PyResult<R>) -> PyResult<R> {
        self.take(|access| {
            let is_in_pattern = matches!(access, Access::Lent(lease) if lease.callback == Callback::Pattern);
            access.edit(|rewriter, _| {
                if is_in_pattern {
                    return Err(PyRuntimeError::new_err(
                        "a pattern cannot apply patterns to the module that it is changing",
                    ));
                }
                work(rewriter)
            })
        })
    }

    fn take<R>(&self, work: impl FnOnce(&mut Access) -> R) -> R {
        let mut previous = Restore::replace(self, Access::Taken);
        work(&mut previous.access)
    }

    /// Lets this thread use a driver's rewriter while `call` runs.
    pub(super) fn lend<R>(
        &self,
        rewriter: &mut Rewriter<'_>,
        callback: Callback,
        scope: Op,
        call: impl FnOnce() -> R,
    ) -> R {
        let (rewriter, thread) = (NonNull::from(rewriter).cast(), std::thread::current().id());
        let _previous = Restore::replace(self, Access::Lent(Lease { rewriter, thread, callback, scope }));
        call()
    }

    pub(super) fn note_detached(&self, ir: &Ir, op: Op) {
        let mut detached = lock(&self.detached);
        // Most are soon inserted. Dropping those only when the list is full takes constant time for each.
        if detached.len() == detached.capacity() {
            keep_detached(ir, &mut detached);
            let kept = detached.len();
            detached.reserve(kept);
        }
        detached.push(op);
    }

    pub(super) fn detached_ops(&self, ir: &Ir) -> Vec<Op> {
        let mut detached = lock(&self.detached);
        keep_detached(ir, &mut detached);
        detached.clone()
    }
}

fn keep_detached(ir: &Ir, ops: &mut Vec<Op>) {
    let mut seen = hashbrown::HashSet::new();
    ops.retain(|&op| op.is_live(ir) && op.block(ir).is_none() && seen.insert(op));
}

impl Access {
    #[inline]
    fn edit<R>(&mut self, work: impl FnOnce(&mut Rewriter<'_>, Option<Op>) -> PyResult<R>) -> PyResult<R> {
        guard(|| match self {
            Self::Idle(ir) => work(&mut Rewriter::new(ir), None),
            Self::Taken => Err(busy()),
            Self::Lent(lease) => {
                let scope = lease.scope;
                work(lease.rewriter()?, Some(scope))
            }
        })
    }
}

/// Puts back what a store had, even after a panic.
struct Restore<'a> {
    store: &'a Store,
    access: Access,
}

impl<'a> Restore<'a> {
    fn replace(store: &'a Store, access: Access) -> Self {
        Self { store, access: std::mem::replace(&mut lock(&store.access), access) }
    }
}

impl Drop for Restore<'_> {
    fn drop(&mut self) {
        std::mem::swap(&mut *lock(&self.store.access), &mut self.access);
    }
}

/// Two stores that have each sent an op to the other form a cycle.
#[pymethods]
impl Store {
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        let Some(moves) = self.moves.get().map(lock) else { return Ok(()) };
        moves.stores().try_for_each(|store| visit.call(store))
    }

    fn __clear__(&self) {
        // The lock is given up before the other stores are dropped.
        let moves = self.moves.get().map(|moves| std::mem::take(&mut *lock(moves)));
        drop(moves);
    }
}
