//! Where the things that have left a function are now.

use std::hash::BuildHasher;

use hashbrown::HashMap;
use pyo3::prelude::*;

use super::handle::{Item, Place};
use super::store::{Store, lock};

#[derive(Default)]
pub(super) struct Moves {
    /// The new place of each thing that has left. It names no store if that is this one.
    departures: HashMap<Item, (Option<Py<Store>>, Item)>,
    /// The hash of each thing that has arrived, which must stay what it was for Python's sets and dicts.
    hashes: HashMap<Item, u64>,
}

impl Moves {
    pub(super) fn stores(&self) -> impl Iterator<Item = &Py<Store>> {
        self.departures.values().filter_map(|(store, _)| store.as_ref())
    }
}

impl Drop for Moves {
    /// Each store may hold the last reference to the next, as many times as an op has moved.
    fn drop(&mut self) {
        stratir::with_stack(|| self.departures.clear());
    }
}

/// Notes that each old thing of `from` is now the new one of `to`.
pub(super) fn record(from: &Bound<'_, Store>, to: &Bound<'_, Store>, moved: &HashMap<Item, Item>) {
    for (&old, &new) in moved {
        let hash = hash(from.get(), old);
        lock(to.get().moves.get_or_init(Default::default)).hashes.insert(new, hash);
        send_on(from, old, to, new);
    }
}

fn send_on(from: &Bound<'_, Store>, old: Item, to: &Bound<'_, Store>, new: Item) {
    let store = (!from.is(to)).then(|| to.clone().unbind());
    // The store that this replaces may be dropped with it, so the lock is given up first.
    let replaced = lock(from.get().moves.get_or_init(Default::default)).departures.insert(old, (store, new));
    drop(replaced);
}

pub(super) fn hash(store: &Store, item: Item) -> u64 {
    let kept = store.moves.get().and_then(|moves| lock(moves).hashes.get(&item).copied());
    kept.unwrap_or_else(|| foldhash::fast::FixedState::default().hash_one(item))
}

/// The last place of what was at `start`.
#[inline(never)]
pub(super) fn follow(start: Place<'_, Item>) -> PyResult<Place<'_, Item>> {
    let (mut place, mut steps) = (start.clone(), 0);
    while let Some(next) = next_place(&place)? {
        (place, steps) = (next, steps + 1);
    }
    // An op that moves back and forth would otherwise make its first handle ever slower.
    if steps > 1 {
        send_on(&start.store, start.part, &place.store, place.part);
    }
    Ok(place)
}

fn next_place<'py>(place: &Place<'py, Item>) -> PyResult<Option<Place<'py, Item>>> {
    let (py, store) = (place.store.py(), place.store.get());
    let departure = store.moves.get().and_then(|moves| {
        let moves = lock(moves);
        let (to, item) = moves.departures.get(&place.part)?;
        Some(Place { store: to.as_ref().map_or(&place.store, |to| to.bind(py)).clone(), part: *item })
    });
    // A record is used again, and in the end under the same handle.
    let is_new = departure.is_some() && store.read(|ir| Ok(place.part.is_live(ir)))?;
    Ok(departure.filter(|_| !is_new))
}
