//! Bringing into one function the things that are about to use each other.
//!
//! A detached op can go anywhere, with the other detached ops that it is linked to by uses. What is in a module or in a
//! function is *pinned*, and so is all that is linked to it.

use hashbrown::{HashMap, HashSet};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use stratir::builtin::ModuleOp;
use stratir::{Block, Ir, Op, Region};

use super::draft::{Draft, copy_of, scaffold};
use super::handle::{Item, Part, Place};
use super::moves;
use super::store::Store;

/// The ops that `op` uses a value or block of, and those that use its own.
fn linked_ops(ir: &Ir, op: Op) -> impl Iterator<Item = Op> {
    let blocks = op.regions(ir).flat_map(|region| region.blocks(ir));
    let defined = op.results(ir).chain(blocks.clone().flat_map(|block| block.arguments(ir)));
    let users =
        defined.flat_map(|value| value.users(ir)).chain(blocks.flat_map(|block| block.uses(ir).map(|edge| edge.op())));
    let used = op.operands(ir).map(Part::item).chain(op.successors(ir).map(Part::item));
    used.map(|item| item.holder(ir)).chain(users)
}

/// The detached op that `op` is, or is inside, unless a function or a module is in between.
fn detached_around(ir: &Ir, op: Op) -> Option<Op> {
    let function = op.owning_function(ir);
    let top = op.ancestors(ir).take_while(|&outer| Some(outer) != function).last().unwrap_or(op);
    (top.block(ir).is_none() && !top.is::<ModuleOp>(ir)).then_some(top)
}

/// `first`, and the detached ops that must go with it. Absent if it is linked to something that is pinned.
fn with_companions(ir: &Ir, first: Op) -> Option<Vec<Op>> {
    let (mut roots, mut pending) = (vec![first], first.walk(ir).collect::<Vec<_>>());
    let mut members: HashSet<Op> = pending.iter().copied().collect();
    while let Some(op) = pending.pop() {
        for linked in linked_ops(ir, op) {
            if !members.contains(&linked) {
                let root = detached_around(ir, linked).filter(|root| !root.contains(ir, first))?;
                // It may have been detached from inside a function that moves.
                if root.owning_function(ir) != first.owning_function(ir) {
                    return None;
                }
                roots.push(root);
                members.extend(root.walk(ir));
                pending.extend(root.walk(ir));
            }
        }
    }
    Some(roots)
}

/// The function that stores an op, a block or a value.
pub(super) fn function_of(ir: &Ir, item: Item) -> Option<Op> {
    match item {
        Item::Op(op) => op.owning_function(ir),
        Item::Block(block) => block.owning_function(ir),
        Item::Value(value) => value.owning_function(ir),
        Item::Region(_) => unreachable!("a region is not used, and does not move"),
    }
}

fn are_together(first: &Place<'_, Item>, second: &Place<'_, Item>) -> PyResult<bool> {
    Ok(first.store.is(&second.store) && first.read(function_of)? == second.read(function_of)?)
}

/// Rebuilds `op` and its companions, detached, beside the value or block `neighbour`. Returns false if they are pinned.
fn relocate(op: &Place<'_, Op>, neighbour: &Place<'_, Item>) -> PyResult<bool> {
    let Some(roots) = op.read(with_companions)? else { return Ok(false) };
    // What was detached from a function is not inside it, but would end with it.
    let goes_along = |ir: &Ir, item: Item| {
        let mut holders = function_of(ir, item).into_iter().chain([item.holder(ir)]);
        holders.any(|holder| roots.iter().any(|root| root.contains(ir, holder)))
    };
    if op.store.is(&neighbour.store) && neighbour.read(goes_along)? {
        return Ok(false);
    }
    rebuild(op, &roots, &neighbour.store, Some(neighbour.part)).map(|()| true)
}

/// Builds `roots`, which are in the store of `beside`, again in `to`, and erases them.
fn rebuild(beside: &Place<'_, Op>, roots: &[Op], to: &Bound<'_, Store>, neighbour: Option<Item>) -> PyResult<()> {
    roots.iter().try_for_each(|&root| beside.with(root).check_removable())?;
    for &root in roots {
        // The ops that it rescues are rebuilt too, and may hold functions.
        stratir::with_stack(|| rescue_detached(&beside.with(root)))?;
    }
    let (draft, mut copies) = (beside.read(|ir, _| Draft::of(ir, roots))?, HashMap::new());
    to.get().edit(|rewriter, _| {
        neighbour.map_or(Ok(()), |neighbour| neighbour.check_live(rewriter))?;
        draft.build(rewriter, neighbour, &mut copies);
        roots.iter().for_each(|&root| to.get().note_detached(rewriter, copy_of(&copies, root)));
        Ok(())
    })?;
    beside.change(|rewriter, _| rewriter.erase_all(roots))?;
    moves::record(&beside.store, to, &copies);
    Ok(())
}

/// What was detached from a function is still stored in it. This gives stores of their own to those ops in the
/// functions of `doomed` that need nothing there.
pub(super) fn rescue_detached(doomed: &Place<'_, Op>) -> PyResult<()> {
    let endangered = doomed.read(|ir, doomed_op| {
        let mut ops = if doomed_op.region_count(ir) > 0 { doomed.store.get().detached_ops(ir) } else { Vec::new() };
        ops.retain(|op| op.owning_function(ir).is_some_and(|function| doomed_op.contains(ir, function)));
        ops
    })?;
    for op in endangered.into_iter().map(|op| doomed.with(op)) {
        // It may have gone as the companion of another.
        if op.is_live()?
            && let Some(roots) = op.read(with_companions)?
        {
            rebuild(&op, &roots, &Store::empty(op.context())?, None)?;
        }
    }
    Ok(())
}

/// Brings a value or block to the function of `neighbour`. Returns false if it is pinned in another.
fn bring(part: &Place<'_, Item>, neighbour: &Place<'_, Item>) -> PyResult<bool> {
    if are_together(part, neighbour)? {
        return Ok(true);
    }
    neighbour.context().get().check_same(part.context().as_unbound(), part.part.noun())?;
    let root = part.read(|ir, item| {
        let holder = item.holder(ir);
        // What is in the body of a function cannot leave it, even if that is detached.
        detached_around(ir, holder).filter(|_| function_of(ir, item) != Some(holder))
    })?;
    root.map_or(Ok(false), |root| relocate(&part.with(root), neighbour))
}

/// Brings values and blocks into one function, and updates their places.
pub(super) fn unite(parts: &mut [Place<'_, Item>]) -> PyResult<()> {
    let Some((first, others)) = parts.split_first().filter(|(_, others)| !others.is_empty()) else { return Ok(()) };
    let are_united = first.read(|ir, item| {
        let function = function_of(ir, item);
        let is_there = |item: Item| item.is_live(ir) && function_of(ir, item) == function;
        others.iter().all(|other| other.store.is(&first.store) && is_there(other.part))
    })?;
    if are_united {
        return Ok(());
    }
    // They gather at the first or else, if one cannot come, at that one.
    let Some(pinned) = gather(parts, 0)? else { return Ok(()) };
    if gather(parts, pinned)?.is_none() {
        return Ok(());
    }
    let noun = parts[pinned].part.noun();
    Err(PyValueError::new_err(format!("the {noun} belongs to another function or module, and cannot be used here")))
}

/// Returns the first of `parts` that cannot come to the one at `host`.
fn gather(parts: &mut [Place<'_, Item>], host: usize) -> PyResult<Option<usize>> {
    let host = parts[host].clone().current()?;
    for (index, part) in parts.iter_mut().enumerate() {
        if !bring(&part.clone().current()?, &host)? {
            return Ok(Some(index));
        }
        *part = part.clone().current()?;
    }
    Ok(None)
}

/// Brings together an op and the block that it is about to move to. Both places must be looked up again.
pub(super) fn prepare_move(op: &Place<'_, Op>, to: &Place<'_, Block>) -> PyResult<()> {
    to.context().get().check_same(op.context().as_unbound(), "operation")?;
    op.check_removable()?;
    to.check_editable()?;
    if op.store.is(&to.store) && to.read(|ir, block| op.part.contains(ir, block.parent_op(ir)))? {
        return Err(PyValueError::new_err("an operation cannot move into itself"));
    }
    if are_together(&op.any(), &to.any())? || relocate(op, &to.any())? {
        return Ok(());
    }
    // The op is linked to something, so it has one of these.
    let neighbour = op.read(|ir, op| {
        let values = op.operands(ir).chain(op.results(ir)).map(Part::item);
        let blocks = op.successors(ir).chain(op.regions(ir).flat_map(|region| region.blocks(ir))).map(Part::item);
        values.chain(blocks).find(|&item| function_of(ir, item) == op.owning_function(ir))
    })?;
    match neighbour {
        Some(neighbour) if bring(&to.any(), &op.with(neighbour))? => Ok(()),
        _ => Err(PyValueError::new_err(
            "the operation cannot leave its function while it uses values there, or its results are used there; \
             `clone(ip, mapping)` copies it with other operands",
        )),
    }
}

/// Moves a block to the end of any region.
pub(super) fn move_block(block: Place<'_, Block>, to: &Place<'_, Region>) -> PyResult<()> {
    block.check_editable()?;
    to.check_editable()?;
    let is_inside = |ir: &Ir, region: Region| {
        std::iter::successors(region.parent_op(ir).block(ir), |inner| inner.parent_op(ir).block(ir))
            .any(|outer| outer == block.part)
    };
    if block.store.is(&to.store) && to.read(is_inside)? {
        return Err(PyValueError::new_err("a block cannot move into itself"));
    }
    // Only ops are relocated, so the block travels in one, to a block that marks its place.
    let marker = to.with(to.change(|rewriter, region| rewriter.create_block(region, []))?);
    let (source, next) = block.read(|ir, block| (block.region(ir), block.next(ir)))?;
    let carrier = block.with(block.edit(|rewriter, block| {
        let carrier = scaffold(rewriter, Some(block.item()));
        rewriter.move_block(block, carrier.region_at(rewriter, 0), None);
        Ok(carrier)
    })?);
    let outcome = prepare_move(&carrier, &marker);
    let (block, marker) = (block.current()?, marker.current()?);
    let destination = marker.read(|ir, marker| marker.region(ir))?;
    let (region, before) = if outcome.is_ok() { (destination, None) } else { (source, next) };
    carrier.current()?.edit(|rewriter, carrier| {
        rewriter.move_block(block.part, region, before);
        rewriter.erase(carrier);
        Ok(())
    })?;
    marker.edit(|rewriter, marker| {
        rewriter.erase_blocks(&[marker]);
        outcome
    })
}

/// Refuses IR that is linked to a detached op. Passes take each user of a value, and its definition, to have a place.
pub(super) fn check_nothing_dangles(store: &Store, ir: &Ir, root: Op) -> PyResult<()> {
    for detached in store.detached_ops(ir).into_iter().filter(|detached| !detached.contains(ir, root)) {
        if let Some(linked) =
            detached.walk(ir).flat_map(|op| linked_ops(ir, op)).find(|&linked| root.contains(ir, linked))
        {
            let (detached, linked) = (detached.name(ir), linked.name(ir));
            return Err(PyRuntimeError::new_err(format!(
                "a detached '{detached}' uses, or is used by, a '{linked}' that has a place; insert it or erase it"
            )));
        }
    }
    Ok(())
}
