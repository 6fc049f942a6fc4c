//! Visiting an op and all that is nested in it, without recursion.

use super::unit::NONE;
use super::{Block, Ir, Op, Region};
use crate::{OpHandle, Rewriter};

/// Whether an op is visited before or after those inside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

enum Cursor {
    Op(Op),
    Block(Block),
}

/// A pre-order walk. An op's regions are read when the op after it is asked for.
pub(crate) struct Descendants<'a> {
    ir: &'a Ir,
    pending: Vec<Cursor>,
    unopened: Option<Op>,
    enters_functions: bool,
}

impl<'a> Descendants<'a> {
    pub(crate) fn of_op(ir: &'a Ir, op: Op) -> Self {
        Self { ir, pending: Vec::new(), unopened: Some(op), enters_functions: true }
    }

    /// What is inside `op`, but not inside the ops there that have a body of their own.
    pub(crate) fn in_unit(ir: &'a Ir, op: Op) -> Self {
        Self { enters_functions: false, ..Self::of_op(ir, op) }
    }

    /// Leaves out what is inside the op that came last.
    pub(crate) fn skip_inside(&mut self) {
        self.unopened = None;
    }
}

impl Iterator for Descendants<'_> {
    type Item = Op;

    #[inline]
    fn next(&mut self) -> Option<Op> {
        let ir = self.ir;
        if let Some(op) = self.unopened.take() {
            self.pending.extend(op.regions(ir).rev().filter_map(|region| region.entry(ir)).map(Cursor::Block));
        }
        loop {
            match self.pending.pop()? {
                Cursor::Block(block) => {
                    self.pending.extend(block.next(ir).map(Cursor::Block));
                    self.pending.extend(block.first_op(ir).map(Cursor::Op));
                }
                Cursor::Op(op) => {
                    let (unit, record) = ir.op_record(op);
                    self.pending.extend(unit.op_if_any(record.next).map(Cursor::Op));
                    self.unopened =
                        (record.region_count > 0 && (self.enters_functions || record.body == NONE)).then_some(op);
                    return Some(op);
                }
            }
        }
    }
}

impl Op {
    /// This op and all those nested in it, in pre-order.
    #[track_caller]
    pub fn walk(self, ir: &Ir) -> impl Iterator<Item = Op> {
        ir.op_record(self);
        std::iter::once(self).chain(Descendants::of_op(ir, self))
    }

    /// The `T`s among this op and those nested in it, in pre-order.
    #[track_caller]
    pub fn walk_of<T: OpHandle>(self, ir: &Ir) -> impl Iterator<Item = T> {
        self.walk(ir).filter_map(|op| op.cast(ir))
    }

    /// This op and all those nested in it, in post-order.
    #[track_caller]
    pub fn post_order(self, ir: &Ir) -> Vec<Op> {
        let (mut reversed, mut pending) = (Vec::new(), vec![self]);
        while let Some(op) = pending.pop() {
            reversed.push(op);
            pending.extend(op.regions(ir).flat_map(|region| region.ops(ir)));
        }
        reversed.reverse();
        reversed
    }

    /// Visits this op and those nested in it, in pre-order, as `visit` directs. Returns [`Walk::Interrupt`] if it
    /// was stopped.
    #[track_caller]
    pub fn visit<W: Into<Walk>>(self, ir: &Ir, mut visit: impl FnMut(Op) -> W) -> Walk {
        ir.op_record(self);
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
        Descendants {
            ir,
            pending: self.entry(ir).map(Cursor::Block).into_iter().collect(),
            unopened: None,
            enters_functions: true,
        }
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
        self.op_record(root);
        let mut pending = if order == Order::Pre { vec![root] } else { root.post_order(self) };
        pending.reverse();
        while let Some(op) = pending.pop() {
            if !op.is_live(self) {
                continue;
            }
            match visit(self, op).into() {
                Walk::Interrupt => return Walk::Interrupt,
                Walk::Advance if order == Order::Pre && op.is_live(self) => {
                    pending.extend(op.regions(self).flat_map(|region| region.ops(self)).rev());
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
