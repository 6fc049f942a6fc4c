//! The edits that change who uses what.

use hashbrown::HashSet;
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use stratir::{Op, Value};

use super::handle::{Handle, Item, Part, Place};
use super::relocate::{rescue_detached, unite};
use super::value::place_of_value;

/// Which users of a value an edit is for.
#[derive(Clone, Copy)]
pub(super) enum Users<'a> {
    Only(&'a Handle<Op>),
    AllBut(&'a [&'a Handle<Op>]),
}

/// Makes some uses of `old` use `new`.
pub(super) fn replace<'py>(old: Place<'py, Value>, new: Place<'py, Value>, users: Users<'_>) -> PyResult<()> {
    let mut pair = [old.any(), new.any()];
    unite(&mut pair)?;
    let (old, new) = (old.current()?, Value::from_item(pair[1].part));
    let (handles, is_wanted) = match &users {
        Users::Only(only) => (std::slice::from_ref(only), true),
        Users::AllBut(exceptions) => (*exceptions, false),
    };
    let mut listed = HashSet::new();
    for handle in handles {
        let op = handle.place(old.py())?;
        op.read(|_, _| ())?;
        listed.extend(op.store.is(&old.store).then_some(op.part));
    }
    let uses: Vec<_> =
        old.read(|ir, old| old.uses(ir).filter(|used| listed.contains(&used.op()) == is_wanted).collect())?;
    // It is the users that change, and none may until all are known to be in reach.
    uses.iter().try_for_each(|used| old.with(used.op()).check_editable())?;
    old.store.get().edit(|rewriter, _| {
        uses.iter().for_each(|used| rewriter.set_operand(used.op(), used.index(), new));
        Ok(())
    })
}

/// Makes the operand or successor of `op` at `index` lead to `new`.
pub(super) fn retarget<'py>(op: Place<'py, Op>, old: Item, index: usize, new: Place<'py, Item>) -> PyResult<()> {
    op.check_editable()?;
    let mut pair = [op.with(old), new];
    unite(&mut pair)?;
    op.current()?.change(|rewriter, op| match pair[1].part {
        Item::Block(block) => rewriter.set_successor(op, index, block),
        value => rewriter.set_operand(op, index, Value::from_item(value)),
    })
}

pub(super) fn erase(op: &Place<'_, Op>) -> PyResult<()> {
    op.check_removable()?;
    rescue_detached(op)?;
    op.edit(|rewriter, op| {
        let ir: &stratir::Ir = rewriter;
        if let Some(user) = op.results(ir).flat_map(|result| result.users(ir)).find(|&user| !op.contains(ir, user)) {
            let (name, user) = (op.name(ir), user.name(ir));
            return Err(PyRuntimeError::new_err(format!("'{name}' cannot be erased while '{user}' uses its result")));
        }
        rewriter.erase(op);
        Ok(())
    })
}

/// Gives the uses of the results of `op` to `values`, and erases it.
pub(super) fn replace_op<'py>(op: Place<'py, Op>, values: &[Bound<'py, PyAny>]) -> PyResult<()> {
    op.check_removable()?;
    let results = op.read(|ir, op| op.results(ir).to_vec())?;
    if results.len() != values.len() {
        let (wanted, given) = (results.len(), values.len());
        return Err(PyValueError::new_err(format!(
            "the operation needs one value for each result: {wanted}, not {given}"
        )));
    }
    let mut parts: Vec<_> = results.iter().map(|result| op.with(result.item())).collect();
    for value in values {
        parts.push(place_of_value(value)?.any());
    }
    unite(&mut parts)?;
    let values = parts[results.len()..].iter().map(|value| Value::from_item(value.part));
    op.current()?.change(|rewriter, op| rewriter.replace(op, values))
}
