//! What is known of the buffer of each tensor.
//!
//! Tensors that may share any element are in one *class*. Tensors that are sure to be the very same view have one
//! *place*.

use std::collections::BTreeSet;

use stratir::prelude::*;

use super::timeline::{Setting, Timeline};
use crate::bufferization::NewBuffer;
use crate::bufferization::flow::Partition;
use crate::tensor::{ExtractSliceOp, InsertSliceOp, Slice};

/// How many reads, alternatives or views one question looks at. Past that, the answer is the one that costs a copy.
const MAX_STEPS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(super) struct Storage {
    class: usize,
    pub(super) place: usize,
    /// Whether its elements are all poison, so that nothing is lost if they change.
    pub(super) is_undefined: bool,
}

#[derive(Debug, Default)]
pub(super) struct Class {
    /// The time at which its oldest buffer came to be.
    pub(super) origin: usize,
    pub(super) is_read_only: bool,
    /// Whether a buffer of it is not the function's own.
    pub(super) is_borrowed: bool,
    /// Whether it is a shared tensor of a parallel loop.
    pub(super) is_shared: bool,
    pub(super) is_written: bool,
    /// The time and the index of each read of a member. Those that are past are dropped when they are met.
    reads: BTreeSet<(usize, usize)>,
}

/// A place that lies in another, and the op that says where.
#[derive(Clone, Copy, Debug)]
struct Within {
    outer: usize,
    slice: Option<ExtractSliceOp>,
}

#[derive(Debug, Default)]
pub(super) struct Classes {
    partition: Partition,
    classes: Vec<Class>,
    places: Vec<Option<Within>>,
}

impl Classes {
    pub(super) fn new_buffer(&mut self, time: usize, kind: NewBuffer) -> Storage {
        let (is_read_only, is_borrowed) =
            (kind == NewBuffer::ReadOnly, matches!(kind, NewBuffer::ReadOnly | NewBuffer::Borrowed));
        self.classes.push(Class { origin: time, is_read_only, is_borrowed, ..Class::default() });
        self.places.push(None);
        Storage {
            class: self.partition.add(),
            place: self.places.len() - 1,
            is_undefined: kind == NewBuffer::Undefined,
        }
    }

    pub(super) fn view(&mut self, whole: Storage, slice: Option<ExtractSliceOp>) -> Storage {
        self.places.push(Some(Within { outer: whole.place, slice }));
        Storage { place: self.places.len() - 1, ..whole }
    }

    /// Some unknown part of the buffers of a class.
    pub(super) fn anywhere_in(&mut self, storage: Storage) -> Storage {
        self.places.push(None);
        Storage { place: self.places.len() - 1, ..storage }
    }

    /// A number that is the same for the members of one class, until it is joined to another.
    pub(super) fn id(&mut self, storage: Storage) -> usize {
        self.partition.find(storage.class)
    }

    pub(super) fn of(&mut self, storage: Storage) -> &mut Class {
        let id = self.id(storage);
        &mut self.classes[id]
    }

    /// That of a tensor which may be either.
    pub(super) fn either(&mut self, first: Storage, second: Storage) -> Storage {
        let mut ids = [self.id(first), self.id(second)];
        if ids[0] != ids[1] {
            // The fewer reads move, so that each moves only a logarithmic number of times.
            ids.sort_by_key(|&id| self.classes[id].reads.len());
            let (other, kept) = (std::mem::take(&mut self.classes[ids[0]]), &mut self.classes[ids[1]]);
            kept.origin = kept.origin.min(other.origin);
            kept.is_read_only |= other.is_read_only;
            kept.is_borrowed |= other.is_borrowed;
            kept.is_shared |= other.is_shared;
            kept.is_written |= other.is_written;
            kept.reads.extend(other.reads);
            self.partition.join(ids[1], ids[0]);
        }
        let is_undefined = first.is_undefined && second.is_undefined;
        if first.place == second.place {
            return Storage { is_undefined, ..first };
        }
        self.anywhere_in(Storage { is_undefined, ..first })
    }

    /// Notes when a new tensor will be read.
    pub(super) fn add_reads(&mut self, storage: Storage, tensor: Value, timeline: &Timeline) {
        if !storage.is_undefined {
            self.of(storage).reads.extend(timeline.reads_of(tensor).map(|read| (timeline.reads[read].time, read)));
        }
    }

    /// Whether `part` is just this slice of `whole`.
    pub(super) fn is_slice(&self, ir: &Ir, part: usize, whole: Storage, slice: &Slice) -> bool {
        let taken = self.places[part].filter(|within| within.outer == whole.place).and_then(|within| within.slice);
        taken.is_some_and(|taken| taken.slice(ir).has_window_of(ir, slice))
    }

    /// Whether a read is only of what lies around the slice that `written` is in: that of an insertion's destination.
    fn is_spared(
        &self,
        ir: &Ir,
        read: super::timeline::Read,
        written: Storage,
        storage_of: &dyn Fn(Value) -> Storage,
    ) -> bool {
        let insertion = read.op.cast::<InsertSliceOp>(ir).filter(|_| read.operand == 1 && read.repeater.is_none());
        let Some(slice) = insertion.map(|insertion| insertion.slice(ir)) else { return false };
        let places = std::iter::successors(Some(written.place), |&place| Some(self.places[place]?.outer));
        places.take(MAX_STEPS).any(|place| self.is_slice(ir, place, storage_of(slice.whole), &slice))
    }

    /// An op that may read what a write at this time would change, if there is one.
    pub(super) fn later_reader(
        &mut self,
        ir: &Ir,
        timeline: &Timeline,
        (time, setting): (usize, Setting),
        written: Storage,
        storage_of: &dyn Fn(Value) -> Storage,
    ) -> Option<Op> {
        let id = self.id(written);
        while self.classes[id].reads.first().is_some_and(|&(read_time, _)| read_time <= time) {
            self.classes[id].reads.pop_first();
        }
        let (mut from, mut alternative) = ((time, 0), setting.alternative);
        for step in 1.. {
            let &(read_time, index) = self.classes[id].reads.range(from..).next()?;
            let (read, skipped) = (timeline.reads[index], alternative.map(|index| &timeline.alternatives[index]));
            match skipped {
                _ if step == MAX_STEPS => return Some(read.op),
                Some(skipped) if skipped.times.start <= read_time => {
                    (from, alternative) = (from.max((skipped.times.end, 0)), skipped.next);
                }
                _ if self.is_spared(ir, read, written, storage_of) => from = (read_time, index + 1),
                _ => return Some(read.op),
            }
        }
        None
    }
}

impl Storage {
    /// The same, once something has been written to it.
    pub(super) fn defined(self) -> Self {
        Self { is_undefined: false, ..self }
    }
}
