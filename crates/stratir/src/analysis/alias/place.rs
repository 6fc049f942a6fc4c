//! Pieces of memory, and how two of them compare.

use std::ops::Range;

use smallvec::SmallVec;

use crate::{Op, Type, Value};

/// How two places lie to each other.
#[doc(alias = "AliasResult")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Alias {
    /// They have no byte in common.
    No,
    /// Nothing is known.
    May,
    /// They are the same memory, accessed as the same type.
    Must,
}

/// The variable that a place is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Root {
    /// An allocation whose address never escapes.
    Private(Op),
    Escaped(Op),
    Global(Op),
    Constant(Op),
    /// An argument that the function provides itself.
    Owned(Value),
    /// Something that was there before the function was called.
    Argument,
    Unknown,
}

/// What offsets and indices count from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Base {
    Start(Op),
    Pointer(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Index {
    Constant(u64),
    Value(Value),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Extent {
    pub(super) base: Base,
    pub(super) offset: i64,
    /// Outermost first. If there are any, the offset is zero and there is no size.
    pub(super) indices: SmallVec<[Index; 2]>,
    pub(super) elements_overlap: bool,
    pub(super) size: Option<i64>,
    pub(super) ty: Type,
}

/// A piece of memory, as an [`AliasAnalysis`](super::AliasAnalysis) describes it.
#[doc(alias = "MemoryLocation")]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub(super) root: Root,
    /// With none, it may be any part of the variable.
    pub(super) extent: Option<Extent>,
}

impl Place {
    /// How it lies to `other`, provided that each SSA value stands for the same thing in both. That fails if a value
    /// is defined anew between the two accesses, as in another trip of a loop.
    pub fn alias(&self, other: &Self) -> Alias {
        let are_apart = match (self.root, other.root) {
            (first, second) if first == second => false,
            (Root::Private(_), _) | (_, Root::Private(_)) => true,
            (Root::Unknown, _) | (_, Root::Unknown) => false,
            (Root::Argument, known) | (known, Root::Argument) => matches!(known, Root::Escaped(_) | Root::Owned(_)),
            _ => true,
        };
        match self.comparable(other) {
            Some((first, second)) if first == second => Alias::Must,
            Some((first, second)) if first.is_apart_from(second) => Alias::No,
            _ if are_apart => Alias::No,
            _ => Alias::May,
        }
    }

    /// Whether it is in an allocation whose address never escapes, so that no call or other thread can reach it.
    pub fn is_private(&self) -> bool {
        matches!(self.root, Root::Private(_))
    }

    /// The op that allocates it, if that is in this function.
    pub fn allocation(&self) -> Option<Op> {
        match self.root {
            Root::Private(op) | Root::Escaped(op) => Some(op),
            _ => None,
        }
    }

    /// Whether it holds all of `other`, on the terms of [`Self::alias`].
    pub fn covers(&self, other: &Self) -> bool {
        self.comparable(other).is_some_and(|(outer, inner)| {
            let holds = |(outer, inner): (Range<i64>, Range<i64>)| outer.start <= inner.start && inner.end <= outer.end;
            outer == inner || outer.bytes().zip(inner.bytes()).is_some_and(holds)
        })
    }

    fn comparable<'a>(&'a self, other: &'a Self) -> Option<(&'a Extent, &'a Extent)> {
        self.extent.as_ref().zip(other.extent.as_ref()).filter(|(first, second)| first.base == second.base)
    }
}

impl Extent {
    fn bytes(&self) -> Option<Range<i64>> {
        Some(self.offset..self.offset + self.size?)
    }

    fn is_apart_from(&self, other: &Self) -> bool {
        if let Some((first, second)) = self.bytes().zip(other.bytes()) {
            return first.end <= second.start || second.end <= first.start;
        }
        let differ = |pair| matches!(pair, (&Index::Constant(first), &Index::Constant(second)) if first != second);
        !self.elements_overlap && !other.elements_overlap && self.indices.iter().zip(&other.indices).any(differ)
    }
}

/// Some memory that an op reads, or changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Touch {
    pub(crate) writes: bool,
    /// With none, it is all memory that is not private.
    pub(crate) place: Option<Place>,
}

impl Touch {
    pub(crate) fn may_change(&self, place: &Place) -> bool {
        self.writes && !matches!(place.root, Root::Constant(_)) && self.may_reach(place)
    }

    /// An op that may write anything may also end the program, or hand over to another thread.
    pub(crate) fn may_observe(&self, place: &Place) -> bool {
        (!self.writes || self.place.is_none()) && self.may_reach(place)
    }

    fn may_reach(&self, place: &Place) -> bool {
        self.place.as_ref().map_or(!place.is_private(), |own| own.alias(place) != Alias::No)
    }
}
