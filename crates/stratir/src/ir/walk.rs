//! Visiting an op and all that is nested in it, without recursion.

use super::unit::{NONE, OpRecord, Unit};
use super::{Ir, Op, Region};
use crate::{OpHandle, OpKind, Rewriter};

const BODIES_READ_AHEAD: usize = 8;
const OPS_READ_AHEAD: usize = 64;

/// Whether an op is visited before or after those inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// An op comes before those inside it.
    Pre,
    /// An op comes after those inside it.
    Post,
}

/// How a walk goes on after a visit.
#[doc(alias = "WalkResult")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Walk {
    /// Go on.
    Advance,
    /// In pre-order, leave out the ops inside this one.
    Skip,
    /// Stop.
    Interrupt,
}

impl From<()> for Walk {
    fn from((): ()) -> Self {
        Self::Advance
    }
}

/// A pre-order walk. An op's regions are read when the op after it is asked for.
pub(crate) struct Descendants<'a> {
    ir: &'a Ir,
    place: Place<'a>,
    /// Where to go on after that place's region, last first.
    pending: smallvec::SmallVec<[Place<'a>; 2]>,
    unopened: Option<Op>,
    enters_functions: bool,
}

/// The next op of a block, and the block after that one. Either may be [`NONE`].
#[derive(Clone, Copy)]
struct Place<'a> {
    unit: &'a Unit,
    op: u32,
    block: u32,
}

impl<'a> Place<'a> {
    #[track_caller]
    fn start_of(ir: &'a Ir, region: Region) -> Self {
        let (unit, record) = ir.region_record(region);
        Self { unit, op: NONE, block: record.first }
    }
}

impl<'a> Descendants<'a> {
    #[track_caller]
    pub(crate) fn of_op(ir: &'a Ir, op: Op) -> Self {
        let place = Place { unit: ir.op_record(op).0, op: NONE, block: NONE };
        Self { ir, place, pending: Default::default(), unopened: Some(op), enters_functions: true }
    }

    /// What is inside `op`, but not inside the ops there that have a body of their own.
    #[track_caller]
    pub(crate) fn in_unit(ir: &'a Ir, op: Op) -> Self {
        Self { enters_functions: false, ..Self::of_op(ir, op) }
    }

    /// Leaves out what is inside the op that came last.
    pub(crate) fn skip_inside(&mut self) {
        self.unopened = None;
    }

    /// The next op whose record is wanted. Those before it are passed over, but not what is inside them.
    #[inline]
    fn next_where(&mut self, is_wanted: impl Fn(&OpRecord) -> bool) -> Option<Op> {
        loop {
            if let Some(op) = self.unopened.take() {
                self.open(op);
            }
            let Place { unit, op, block } = self.place;
            let Some(record) = unit.ops.get(op as usize) else {
                self.place = match unit.blocks.get(block as usize) {
                    Some(record) => Place { unit, op: record.first, block: record.next },
                    None => self.pending.pop()?,
                };
                continue;
            };
            // Ops mostly lie in their order. Guessing so lets the processor run ahead of the memory that says it.
            self.place.op = op + 1;
            if record.next != op + 1 {
                self.jump(record.next);
            }
            if record.region_count > 0 && (self.enters_functions || record.body == NONE) {
                self.unopened = Some(unit.op(op));
            }
            if is_wanted(record) {
                return Some(unit.op(op));
            }
        }
    }

    /// It is a call so that the compiler keeps the guess in [`Self::next_where`] as a branch.
    #[inline(never)]
    fn jump(&mut self, op: u32) {
        self.place.op = op;
    }

    fn open(&mut self, op: Op) {
        // Nothing is pending at the root, and a walk of one function has no use for its neighbours.
        let body = self.ir.op_record(op).1.body;
        if !self.pending.is_empty() && body != NONE && (body as usize).is_multiple_of(BODIES_READ_AHEAD) {
            read_ahead(self.ir, body);
        }
        for region in op.regions(self.ir).rev() {
            self.pending.push(std::mem::replace(&mut self.place, Place::start_of(self.ir, region)));
        }
    }
}

/// Brings the starts of the bodies from `first` on into the cache. A walk mostly meets bodies in the order of their numbers.
///
/// A small function ends before the processor has learnt to fetch ahead in it, so a walk over many would spend its time
/// waiting for memory. Reading several in step makes those waits overlap.
fn read_ahead(ir: &Ir, first: u32) {
    let units: [_; BODIES_READ_AHEAD] = std::array::from_fn(|at| ir.try_unit(first + at as u32));
    let mut read = 0;
    for unit in units.iter().flatten() {
        read ^= unit.id ^ unit.regions.first().map_or(0, |region| region.first);
        read ^= unit.blocks.first().map_or(0, |block| block.first);
    }
    let tables = units.map(|unit| unit.map_or(&[][..], |unit| &unit.ops));
    let longest = tables.iter().map(|ops| ops.len()).max().unwrap_or(0);
    for at in 0..longest.min(OPS_READ_AHEAD) {
        for ops in tables {
            read ^= ops.get(at).map_or(0, |op| op.next);
        }
    }
    std::hint::black_box(read);
}

impl Iterator for Descendants<'_> {
    type Item = Op;

    #[inline]
    fn next(&mut self) -> Option<Op> {
        self.next_where(|_| true)
    }
}

/// The ops of one kind in a walk that starts with its root.
struct OfKind<'a> {
    root: Option<Op>,
    inside: Descendants<'a>,
    kind: OpKind,
}

impl Iterator for OfKind<'_> {
    type Item = Op;

    #[inline]
    fn next(&mut self) -> Option<Op> {
        self.root.take().or_else(|| self.inside.next_where(|record| record.kind == self.kind))
    }
}

impl Op {
    /// This op and all those nested in it, in pre-order.
    #[track_caller]
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> {
        std::iter::once(self).chain(Descendants::of_op(ir, self))
    }

    /// The `T`s among this op and those nested in it, in pre-order.
    #[track_caller]
    pub fn walk_of<T: OpHandle>(self, ir: &Ir) -> impl Iterator<Item = T> {
        let root = self.is::<T>(ir).then_some(self);
        OfKind { root, inside: Descendants::of_op(ir, self), kind: OpKind::of::<T>() }.map(T::from_unchecked)
    }

    /// This op and all those nested in it, in post-order.
    #[track_caller]
    pub fn post_order(self, ir: &Ir) -> Vec<Op> {
        let mut ops = self.reverse_post_order(ir);
        ops.reverse();
        ops
    }

    #[track_caller]
    fn reverse_post_order(self, ir: &Ir) -> Vec<Op> {
        let (mut ops, mut pending) = (vec![self], smallvec::SmallVec::<[Place<'_>; 4]>::new());
        // Here a place goes backward: it has the next op to list, and the block before that op's.
        let end_of = |region: Region| {
            let (unit, record) = ir.region_record(region);
            Place { unit, op: NONE, block: record.last }
        };
        pending.extend(self.regions(ir).map(end_of));
        while let Some(Place { unit, mut op, block }) = pending.pop() {
            while let Some(record) = unit.ops.get(op as usize).filter(|record| record.region_count == 0) {
                ops.push(unit.op(op));
                op = record.previous;
            }
            if let Some(record) = unit.ops.get(op as usize) {
                ops.push(unit.op(op));
                pending.push(Place { unit, op: record.previous, block });
                pending.extend(unit.op(op).regions(ir).map(end_of));
            } else if let Some(record) = unit.blocks.get(block as usize) {
                pending.push(Place { unit, op: record.last, block: record.previous });
            }
        }
        ops
    }

    /// Adds the ops that are directly inside this one, in order.
    #[track_caller]
    fn push_children(self, ir: &Ir, list: &mut Vec<Op>) {
        for region in self.regions(ir) {
            let unit = ir.region_record(region).0;
            for block in unit.blocks_of(region.0.index()) {
                list.extend(unit.ops_of(block).map(|op| unit.op(op)));
            }
        }
    }

    /// Visits this op and those nested in it, in pre-order, as `visit` directs. Returns [`Walk::Interrupt`] if it
    /// was stopped.
    #[track_caller]
    pub fn visit<W: Into<Walk>>(self, ir: &Ir, mut visit: impl FnMut(Op) -> W) -> Walk {
        let (mut rest, mut next) = (Descendants::of_op(ir, self), Some(self));
        while let Some(op) = next {
            match visit(op).into() {
                Walk::Advance => {}
                Walk::Skip => rest.skip_inside(),
                Walk::Interrupt => return Walk::Interrupt,
            }
            next = rest.next();
        }
        Walk::Advance
    }
}

impl Region {
    /// All ops in the region, at any depth, in pre-order.
    #[track_caller]
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> {
        let place = Place::start_of(ir, self);
        Descendants { ir, place, pending: Default::default(), unopened: None, enters_functions: true }
    }
}

impl Rewriter<'_> {
    /// Visits `root` and the ops nested in it. `visit` may change anything: an op that was erased before its turn is
    /// left out, and so is one that is added beside those being visited. Returns [`Walk::Interrupt`] if it was
    /// stopped.
    #[track_caller]
    pub fn walk<W: Into<Walk>>(
        &mut self,
        root: impl Into<Op>,
        order: Order,
        mut visit: impl FnMut(&mut Self, Op) -> W,
    ) -> Walk {
        let root = root.into();
        let mut pending = if order == Order::Pre { vec![root] } else { root.reverse_post_order(self) };
        self.op_record(root);
        while let Some(op) = pending.pop() {
            if !op.is_live(self) {
                continue;
            }
            let has_regions = order == Order::Pre && op.region_count(self) > 0;
            match visit(self, op).into() {
                Walk::Interrupt => return Walk::Interrupt,
                Walk::Advance if has_regions && op.is_live(self) => {
                    let first = pending.len();
                    op.push_children(self, &mut pending);
                    pending[first..].reverse();
                }
                _ => {}
            }
        }
        Walk::Advance
    }

    /// As [`Self::walk`], for the `T`s alone.
    #[track_caller]
    pub fn walk_of<T: OpHandle, W: Into<Walk>>(
        &mut self,
        root: impl Into<Op>,
        order: Order,
        mut visit: impl FnMut(&mut Self, T) -> W,
    ) -> Walk {
        self.walk(root, order, |rewriter, op| op.cast(rewriter).map_or(Walk::Advance, |op| visit(rewriter, op).into()))
    }
}

/// The outermost ops inside `op` that have a body of their own.
pub(crate) fn functions_in(ir: &Ir, op: Op) -> Vec<Op> {
    let (mut functions, mut inside) = (Vec::new(), Descendants::of_op(ir, op));
    if op.regions(ir).next().is_some_and(|region| ir.region_record(region).0.has_nested_units) {
        while let Some(op) = inside.next() {
            if ir.op_record(op).1.body != NONE {
                functions.push(op);
                inside.skip_inside();
            }
        }
    }
    functions
}
