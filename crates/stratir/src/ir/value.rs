//! Values, their uses, and lists of them.

use std::ops::Range;

use super::handle::Handle;
use super::unit::{NONE, Unit};
use super::{Block, Ir, Location, Op, Region};
use crate::{OpHandle, Type};

/// The result of an op, or the argument of a block.
///
/// ```
/// # use stratir::prelude::*;
/// # let mut context = Context::new();
/// # context.allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
/// let module = ir.parse(r#"%x = "toy.read"() : () -> i32  "toy.write"(%x, %x) : (i32, i32) -> ()"#)?;
/// let x = module.body(ir).first_op(ir).unwrap().result_at(ir, 0);
/// assert!(x.ty(ir).is_signless(ir, 32));
/// assert!(x.users(ir).map(|user| user.name(ir)).eq(["toy.write", "toy.write"]));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value(pub(crate) Handle);

/// One operand of an op, or one of its successors.
#[doc(alias = "OpOperand", alias = "BlockOperand")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub(crate) op: Op,
    pub(crate) index: u32,
}

impl Use {
    /// The op that has the operand or successor.
    pub fn op(self) -> Op {
        self.op
    }

    /// Which of the op's operands, or of its successors, this is.
    pub fn index(self) -> usize {
        self.index as usize
    }
}

impl Unit {
    /// Follows a use list. The uses of a block are counted from the op's first successor.
    #[inline]
    pub(crate) fn uses_from<const BLOCK: bool>(&self, first: u32) -> impl Iterator<Item = Use> + Clone {
        let mut at = first;
        std::iter::from_fn(move || {
            let record = self.uses.get(at as usize)?;
            let owner = &self.ops[record.owner as usize];
            let index = at - owner.uses - if BLOCK { owner.operand_count } else { 0 };
            at = record.next;
            Some(Use { op: self.op(record.owner), index })
        })
    }
}

impl Value {
    /// Whether the handle is still good: the value was not erased.
    pub fn is_live(self, ir: &Ir) -> bool {
        let record = ir.try_unit(self.0.unit()).and_then(|unit| unit.values.get(self.0.index() as usize));
        record.is_some_and(|record| record.generation == self.0.generation())
    }

    /// Its type.
    #[doc(alias = "getType")]
    #[inline]
    #[track_caller]
    pub fn ty(self, ir: &Ir) -> Type {
        ir.value_record(self).1.ty
    }

    /// The op whose result it is.
    #[inline]
    #[track_caller]
    pub fn defining_op(self, ir: &Ir) -> Option<Op> {
        let (unit, record) = ir.value_record(self);
        if record.is_argument { None } else { unit.op_if_any(record.owner) }
    }

    /// The op whose result it is, if that is a `T`.
    #[doc(alias = "getDefiningOp")]
    #[inline]
    #[track_caller]
    pub fn defined_by<T: OpHandle>(self, ir: &Ir) -> Option<T> {
        self.defining_op(ir)?.cast(ir)
    }

    /// The block whose argument it is.
    #[inline]
    #[track_caller]
    pub fn argument_of(self, ir: &Ir) -> Option<Block> {
        let (unit, record) = ir.value_record(self);
        record.is_argument.then(|| unit.block(record.owner))
    }

    /// Which of its op's results, or of its block's arguments, it is.
    #[doc(alias = "getResultNumber", alias = "getArgNumber")]
    #[inline]
    #[track_caller]
    pub fn index(self, ir: &Ir) -> usize {
        ir.value_record(self).1.position as usize
    }

    /// The block that it is defined in, unless its op is detached.
    #[inline]
    #[track_caller]
    pub fn block(self, ir: &Ir) -> Option<Block> {
        let (unit, record) = ir.value_record(self);
        unit.block_if_any(if record.is_argument { record.owner } else { unit.ops.get(record.owner as usize)?.block })
    }

    /// The region that it is defined in.
    #[track_caller]
    pub fn region(self, ir: &Ir) -> Option<Region> {
        Some(self.block(ir)?.region(ir))
    }

    /// The location of the argument, or of the defining op.
    #[track_caller]
    pub fn location(self, ir: &Ir) -> Location {
        let (unit, record) = ir.value_record(self);
        if record.is_argument {
            unit.blocks[record.owner as usize].arguments[record.position as usize].1
        } else {
            unit.ops.get(record.owner as usize).map_or(Location::UNKNOWN, |op| op.location)
        }
    }

    /// Its uses, newest first.
    #[inline]
    #[track_caller]
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> + Clone {
        let (unit, record) = ir.value_record(self);
        unit.uses_from::<false>(record.first_use)
    }

    /// The op of each use, so an op may come more than once.
    #[inline]
    #[track_caller]
    pub fn users(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        self.uses(ir).map(Use::op)
    }

    /// Whether nothing uses it.
    #[doc(alias = "use_empty")]
    #[inline]
    #[track_caller]
    pub fn is_unused(self, ir: &Ir) -> bool {
        ir.value_record(self).1.first_use == NONE
    }

    /// Whether exactly one operand uses it.
    #[inline]
    #[track_caller]
    pub fn has_one_use(self, ir: &Ir) -> bool {
        let (unit, record) = ir.value_record(self);
        unit.uses.get(record.first_use as usize).is_some_and(|first| first.next == NONE)
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Source {
    Operands,
    Results,
    Arguments(u32),
}

/// Some operands, results or block arguments, in order. It is its own iterator.
#[doc(alias = "ValueRange", alias = "OperandRange", alias = "ResultRange")]
#[derive(Clone)]
pub struct Values<'a> {
    unit: &'a Unit,
    source: Source,
    start: u32,
    end: u32,
}

impl<'a> Values<'a> {
    #[inline]
    pub(crate) fn new(unit: &'a Unit, source: Source, range: Range<usize>) -> Self {
        Self { unit, source, start: range.start as u32, end: range.end as u32 }
    }

    #[inline]
    fn index_at(&self, at: u32) -> u32 {
        match self.source {
            Source::Operands => self.unit.uses[at as usize].target,
            Source::Results => at,
            Source::Arguments(block) => self.unit.blocks[block as usize].arguments[at as usize].0,
        }
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.start == self.end
    }

    /// The value at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> Option<Value> {
        (index < self.len()).then(|| self.unit.value(self.index_at(self.start + index as u32)))
    }

    /// The values in `range`, or as many of them as there are.
    #[inline]
    pub fn slice(&self, range: Range<usize>) -> Self {
        let end = range.end.min(self.len());
        Self { start: self.start + range.start.min(end) as u32, end: self.start + end as u32, ..*self }
    }

    /// The type of each value.
    #[inline]
    pub fn types(&self) -> impl ExactSizeIterator<Item = Type> + DoubleEndedIterator + Clone + use<'a> {
        let values = self.clone();
        (self.start..self.end).map(move |at| values.unit.values[values.index_at(at) as usize].ty)
    }

    /// A copy that does not borrow the IR.
    pub fn to_vec(&self) -> Vec<Value> {
        self.clone().collect()
    }
}

impl Iterator for Values<'_> {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        let value = self.get(0)?;
        self.start += 1;
        Some(value)
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<Value> {
        *self = self.slice(skipped..usize::MAX);
        self.next()
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let length = (self.end - self.start) as usize;
        (length, Some(length))
    }
}

impl DoubleEndedIterator for Values<'_> {
    #[inline]
    fn next_back(&mut self) -> Option<Value> {
        let value = self.get(self.len().checked_sub(1)?)?;
        self.end -= 1;
        Some(value)
    }
}

impl ExactSizeIterator for Values<'_> {}

impl std::fmt::Debug for Values<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
