//! `Operation.walk`. The IR is free between two visits, so the callback may change anything.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use stratir::{Ir, Op};

use super::handle::Place;
use super::operation::Operation;

/// Whether an op is visited before or after those inside it.
#[pyclass(frozen, eq, hash, from_py_object, module = "stratir.ir")]
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum WalkOrder {
    #[pyo3(name = "PRE_ORDER")]
    Pre,
    #[pyo3(name = "POST_ORDER")]
    Post,
}

/// How a walk goes on after a visit. `SKIP` leaves out the ops inside this one, in pre-order.
#[pyclass(frozen, eq, hash, rename_all = "UPPERCASE", module = "stratir.ir")]
#[derive(Clone, Copy, PartialEq, Hash)]
pub(super) enum WalkResult {
    Advance,
    Interrupt,
    Skip,
}

pub(super) fn walk<'py>(
    root: Place<'py, Op>,
    callback: &Bound<'py, PyAny>,
    order: WalkOrder,
    class: Option<&Bound<'py, PyAny>>,
) -> PyResult<()> {
    if !callback.is_callable() {
        return Err(PyTypeError::new_err("the callback of a walk must be callable"));
    }
    let first = root.read(|ir, op| if order == WalkOrder::Pre { vec![op] } else { op.post_order(ir) })?;
    // Each level has the ops that are yet to be visited, and a place in their store.
    let mut levels = vec![(root, first.into_iter())];
    while let Some((beside, ops)) = levels.last_mut() {
        let Some(op) = ops.next() else {
            levels.pop();
            continue;
        };
        let op = beside.with(op).current()?;
        let Some(has_regions) = if_live(&op, |ir, op| op.region_count(ir) > 0)? else { continue };
        match visit(op.clone(), callback, class)? {
            WalkResult::Interrupt => break,
            WalkResult::Advance if has_regions && order == WalkOrder::Pre => {
                let op = op.current()?;
                let inside =
                    if_live(&op, |ir, op| op.regions(ir).flat_map(|region| region.ops(ir)).collect::<Vec<_>>())?;
                levels.push((op, inside.unwrap_or_default().into_iter()));
            }
            WalkResult::Advance | WalkResult::Skip => {}
        }
    }
    Ok(())
}

#[inline]
fn if_live<R>(op: &Place<'_, Op>, read: impl FnOnce(&Ir, Op) -> R) -> PyResult<Option<R>> {
    op.store.get().read(|ir| Ok(op.part.is_live(ir).then(|| read(ir, op.part))))
}

#[inline]
fn visit<'py>(
    op: Place<'py, Op>,
    callback: &Bound<'py, PyAny>,
    class: Option<&Bound<'py, PyAny>>,
) -> PyResult<WalkResult> {
    let op = Bound::new(callback.py(), Operation::from(op))?;
    if !class.map_or(Ok(true), |class| op.is_instance(class))? {
        return Ok(WalkResult::Advance);
    }
    let answer = callback.call1((op,))?;
    match answer.cast::<WalkResult>() {
        Ok(result) => Ok(*result.get()),
        Err(_) if answer.is_none() => Ok(WalkResult::Advance),
        Err(_) => Err(PyTypeError::new_err("the callback of a walk must return a WalkResult or None")),
    }
}
