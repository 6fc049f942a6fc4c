//! What memory a kernel has, what each pointer may lead to, and how each piece is used.

use hashbrown::HashMap;
use naga::Scalar;
use stratir::prelude::*;

use super::Resource;
use crate::number::Kind;
use crate::shared::{Barrier, Lifetime, Moment, SharedLayout, SharedVariable};

/// A piece of memory, or a point where pointers to several may meet. Both walks number them alike.
pub(super) type Node = usize;

#[derive(Clone)]
pub(super) enum Storage {
    Bound(Resource),
    Shared(SharedVariable),
    Local { size: u64 },
    Constant(Vec<u8>),
}

/// What gives the same node each time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Buffer(u32),
    Declaration(Op),
    /// All pointers of a type that are kept in memory or in an aggregate.
    Held(Type),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    Load,
    Store,
    Atomic,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// The type that suits all accesses best.
    cell: Option<Scalar>,
    /// The bytes of the widest atomic access.
    atomic_size: u64,
    has_narrow_store: bool,
    pub(super) is_written: bool,
    pub(super) lifetime: Option<Lifetime>,
}

impl Usage {
    pub(super) fn and(self, other: Self) -> Self {
        let (Some(own), Some(others)) = (self.lifetime, other.lifetime) else {
            return if self.lifetime.is_some() { self } else { other };
        };
        let time = |moment: &Moment| moment.time;
        Self {
            cell: if self.cell == other.cell { self.cell } else { Some(Scalar::U32) },
            atomic_size: self.atomic_size.max(other.atomic_size),
            has_narrow_store: self.has_narrow_store || other.has_narrow_store,
            is_written: self.is_written || other.is_written,
            lifetime: Some((std::cmp::min_by_key(own.0, others.0, time), std::cmp::max_by_key(own.1, others.1, time))),
        }
    }

    /// The type of the cells, and whether they are atomic where threads share them. A store to a part of a cell must
    /// be atomic, since another thread may store to the rest.
    pub(super) fn cell(self) -> (Scalar, bool) {
        match (self.atomic_size, self.cell.unwrap_or(Scalar::U32)) {
            (0, cell) => (cell, self.has_narrow_store && cell == Scalar::U32),
            (8, _) => (Scalar::U64, true),
            _ => (Scalar::U32, true),
        }
    }
}

pub(super) struct Entry {
    pub(super) storage: Option<Storage>,
    pub(super) usage: Usage,
    /// A node that it has met, or itself. After [`Survey::finish`], it is the same for all that have met.
    pub(super) leader: Node,
}

#[derive(Default)]
pub(super) struct Survey {
    pub(super) entries: Vec<Entry>,
    keyed: HashMap<Key, Node>,
    /// Each gives new memory whenever it runs, but has one variable in the shader.
    pub(super) allocas: Vec<Node>,
    pub(super) barriers: Vec<Barrier>,
    /// The barriers that lie directly in the innermost open region.
    open_barriers: Vec<usize>,
    time: usize,
    in_loop: Option<usize>,
    /// Whether the kernel asks for its place in a subgroup, which naga allows only in a block of one dimension.
    pub(super) is_flat: bool,
}

/// What [`Survey::leave`] needs to know of the start of a region.
pub(super) struct Opening {
    moment: Moment,
    outer_barriers: Vec<usize>,
}

impl Survey {
    pub(super) fn add(&mut self, storage: Option<Storage>) -> Node {
        self.entries.push(Entry { storage, usage: Usage::default(), leader: self.entries.len() });
        self.entries.len() - 1
    }

    pub(super) fn find(&self, key: Key) -> Option<Node> {
        self.keyed.get(&key).copied()
    }

    pub(super) fn find_or_add(&mut self, key: Key, storage: Option<Storage>) -> Node {
        let node = self.find(key).unwrap_or_else(|| self.add(storage));
        *self.keyed.entry(key).or_insert(node)
    }

    fn leader(&mut self, mut node: Node) -> Node {
        while self.entries[node].leader != node {
            self.entries[node].leader = self.entries[self.entries[node].leader].leader;
            node = self.entries[node].leader;
        }
        node
    }

    pub(super) fn join(&mut self, first: Node, second: Node) {
        let (first, second) = (self.leader(first), self.leader(second));
        self.entries[first.max(second)].leader = first.min(second);
    }

    /// Whether a pointer may lead to one of the `allocas` after the first `skipped`.
    pub(super) fn may_reach_alloca(&mut self, node: Node, skipped: usize) -> bool {
        (skipped..self.allocas.len()).any(|index| self.leader(self.allocas[index]) == self.leader(node))
    }

    fn now(&mut self) -> Moment {
        self.time += 1;
        Moment { time: self.time, in_loop: self.in_loop }
    }

    pub(super) fn is_in_loop(&self) -> bool {
        self.in_loop.is_some()
    }

    pub(super) fn record(&mut self, node: Node, kind: Kind, access: Access) {
        let now = self.now();
        let usage = Usage {
            cell: Some(if kind == Kind::Int(1) { Scalar::U32 } else { kind.scalar() }),
            atomic_size: if access == Access::Atomic { kind.size() } else { 0 },
            has_narrow_store: access == Access::Store && kind.size() < 4,
            is_written: access != Access::Load,
            lifetime: Some((now, now)),
        };
        self.entries[node].usage = self.entries[node].usage.and(usage);
    }

    /// Gives the barrier's number.
    pub(super) fn barrier(&mut self) -> usize {
        let moment = self.now();
        self.open_barriers.push(self.barriers.len());
        self.barriers.push(Barrier { moment, region: (0, usize::MAX) });
        self.barriers.len() - 1
    }

    /// Starts a region that may be skipped, or if it `repeats`, run again.
    pub(super) fn enter(&mut self, repeats: bool) -> Opening {
        let moment = self.now();
        self.in_loop = self.in_loop.or(repeats.then_some(moment.time));
        Opening { moment, outer_barriers: std::mem::take(&mut self.open_barriers) }
    }

    pub(super) fn leave(&mut self, opening: Opening) {
        let region = (opening.moment.time, self.now().time);
        for index in std::mem::replace(&mut self.open_barriers, opening.outer_barriers) {
            self.barriers[index].region = region;
        }
        self.in_loop = opening.moment.in_loop;
    }

    /// Counts each access through a merged pointer against all the memory that it may reach.
    pub(super) fn finish(&mut self) {
        let mut indirect = vec![Usage::default(); self.entries.len()];
        for node in 0..self.entries.len() {
            let leader = self.leader(node);
            let entry = &mut self.entries[node];
            entry.leader = leader;
            if entry.storage.is_none() {
                indirect[leader] = indirect[leader].and(entry.usage);
            }
        }
        self.entries.iter_mut().for_each(|entry| entry.usage = entry.usage.and(indirect[entry.leader]));
    }

    pub(super) fn shared_nodes(&self) -> impl Iterator<Item = (Node, SharedVariable)> {
        self.entries.iter().enumerate().filter_map(|(node, entry)| match entry.storage {
            Some(Storage::Shared(variable)) => Some((node, variable)),
            _ => None,
        })
    }

    pub(super) fn shared_layout(&self) -> SharedLayout {
        let wanted = self.shared_nodes().map(|(node, variable)| (variable, self.entries[node].usage.lifetime));
        SharedLayout::place(wanted.collect(), &self.barriers)
    }
}
