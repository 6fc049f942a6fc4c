//! Blocks and regions.

use super::handle::Handle;
use super::unit::NONE;
use super::value::Source;
use super::{Ir, Op, Use, Value, Values};
use crate::OpHandle;
use crate::traits::flag;

/// A list of ops with arguments, inside a region.
///
/// ```
/// # use stratir::prelude::*;
/// # let mut context = Context::new();
/// # context.allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
/// let module = ir.parse(r#""toy.f"() ({ "toy.go"()[^end] : () -> ()  ^end: "toy.stop"() : () -> () }) : () -> ()"#)?;
/// let body = module.body(ir).first_op(ir).unwrap().region_at(ir, 0);
/// let entry = body.entry(ir).unwrap();
/// let end = entry.successors(ir).next().unwrap();
/// assert!(end.predecessors(ir).eq([entry]));
/// assert!(body.blocks(ir).eq([entry, end]));
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub(crate) Handle);

/// A list of blocks, inside an op. The first block is its entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Region(pub(crate) Handle);

/// Walks a doubly linked list from both ends.
#[derive(Clone)]
struct Links<F> {
    front: u32,
    back: u32,
    /// The previous and next of an index.
    neighbours: F,
}

impl<F: Fn(u32) -> (u32, u32)> Iterator for Links<F> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        let at = (self.front != NONE).then_some(self.front)?;
        self.front = if at == self.back { NONE } else { (self.neighbours)(at).1 };
        Some(at)
    }
}

impl<F: Fn(u32) -> (u32, u32)> DoubleEndedIterator for Links<F> {
    #[inline]
    fn next_back(&mut self) -> Option<u32> {
        let at = (self.front != NONE).then_some(self.back)?;
        if at == self.front {
            self.front = NONE;
        }
        self.back = (self.neighbours)(at).0;
        Some(at)
    }
}

impl Block {
    /// Whether the handle is still good: the block was not erased.
    pub fn is_live(self, ir: &Ir) -> bool {
        let record = ir.try_unit(self.0.unit()).and_then(|unit| unit.blocks.get(self.0.index() as usize));
        record.is_some_and(|record| record.generation == self.0.generation())
    }

    /// Its arguments.
    #[inline]
    #[track_caller]
    pub fn arguments(self, ir: &Ir) -> Values<'_> {
        let (unit, record) = ir.block_record(self);
        Values::new(unit, Source::Arguments(self.0.index()), 0..record.arguments.len())
    }

    /// The argument at `index`.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    #[track_caller]
    pub fn argument(self, ir: &Ir, index: usize) -> Value {
        self.arguments(ir).get(index).expect("the block has no argument at this index")
    }

    /// Its ops, in order.
    #[inline]
    #[track_caller]
    pub fn ops(self, ir: &Ir) -> impl DoubleEndedIterator<Item = Op> + Clone {
        let (unit, record) = ir.block_record(self);
        let neighbours = |op: u32| (unit.ops[op as usize].previous, unit.ops[op as usize].next);
        Links { front: record.first, back: record.last, neighbours }.map(|op| unit.op(op))
    }

    /// Those of its ops that are `T`s.
    #[doc(alias = "getOps")]
    #[track_caller]
    pub fn ops_of<T: OpHandle>(self, ir: &Ir) -> impl DoubleEndedIterator<Item = T> + Clone {
        self.ops(ir).filter_map(|op| op.cast(ir))
    }

    /// Its first op.
    #[doc(alias = "front")]
    #[inline]
    #[track_caller]
    pub fn first_op(self, ir: &Ir) -> Option<Op> {
        let (unit, record) = ir.block_record(self);
        unit.op_if_any(record.first)
    }

    /// Its last op.
    #[doc(alias = "back")]
    #[inline]
    #[track_caller]
    pub fn last_op(self, ir: &Ir) -> Option<Op> {
        let (unit, record) = ir.block_record(self);
        unit.op_if_any(record.last)
    }

    /// Its last op, if that is a terminator or is unregistered and so might be one.
    #[inline]
    #[track_caller]
    pub fn terminator(self, ir: &Ir) -> Option<Op> {
        self.last_op(ir).filter(|op| op.has(ir, flag::TERMINATOR | flag::UNREGISTERED))
    }

    /// The region that it is in.
    #[doc(alias = "getParent")]
    #[inline]
    #[track_caller]
    pub fn region(self, ir: &Ir) -> Region {
        let (unit, record) = ir.block_record(self);
        unit.region(record.region)
    }

    /// The op whose region it is in.
    #[inline]
    #[track_caller]
    pub fn parent_op(self, ir: &Ir) -> Op {
        self.region(ir).parent_op(ir)
    }

    /// Whether it is the first of its region.
    #[inline]
    #[track_caller]
    pub fn is_entry(self, ir: &Ir) -> bool {
        ir.block_record(self).1.previous == NONE
    }

    /// The block after it in its region.
    #[inline]
    #[track_caller]
    pub fn next(self, ir: &Ir) -> Option<Block> {
        let (unit, record) = ir.block_record(self);
        unit.block_if_any(record.next)
    }

    /// The successors of its last op. A block may come more than once.
    #[inline]
    #[track_caller]
    pub fn successors(self, ir: &Ir) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator + Clone {
        let (unit, record) = ir.block_record(self);
        let uses = unit.ops.get(record.last as usize).map_or(0..0, |last| last.successor_uses());
        unit.uses[uses].iter().map(|edge| unit.block(edge.target))
    }

    /// Each edge that leads here, as a terminator and the index of its successor. The newest comes first.
    #[inline]
    #[track_caller]
    pub fn uses(self, ir: &Ir) -> impl Iterator<Item = Use> + Clone {
        let (unit, record) = ir.block_record(self);
        unit.uses_from::<true>(record.first_use)
    }

    /// The block of each edge that leads here, so a block may come more than once.
    #[inline]
    #[track_caller]
    pub fn predecessors(self, ir: &Ir) -> impl Iterator<Item = Block> + Clone {
        self.uses(ir).filter_map(|edge| edge.op.block(ir))
    }

    /// The edge that leads here, if there is exactly one.
    #[doc(alias = "getSinglePredecessor")]
    #[track_caller]
    pub fn single_use(self, ir: &Ir) -> Option<Use> {
        let mut uses = self.uses(ir);
        uses.next().filter(|_| uses.next().is_none())
    }
}

impl Region {
    /// Whether the handle is still good: the region's op was not erased.
    pub fn is_live(self, ir: &Ir) -> bool {
        let record = ir.try_unit(self.0.unit()).and_then(|unit| unit.regions.get(self.0.index() as usize));
        record.is_some_and(|record| record.generation == self.0.generation())
    }

    /// Its blocks, in order.
    #[inline]
    #[track_caller]
    pub fn blocks(self, ir: &Ir) -> impl DoubleEndedIterator<Item = Block> + Clone {
        let (unit, record) = ir.region_record(self);
        let neighbours = |block: u32| (unit.blocks[block as usize].previous, unit.blocks[block as usize].next);
        Links { front: record.first, back: record.last, neighbours }.map(|block| unit.block(block))
    }

    /// The ops of all its blocks, but not those nested in them.
    #[track_caller]
    pub fn ops(self, ir: &Ir) -> impl DoubleEndedIterator<Item = Op> + Clone {
        self.blocks(ir).flat_map(|block| block.ops(ir))
    }

    /// Its first block.
    #[doc(alias = "front")]
    #[inline]
    #[track_caller]
    pub fn entry(self, ir: &Ir) -> Option<Block> {
        let (unit, record) = ir.region_record(self);
        unit.block_if_any(record.first)
    }

    /// Its block, if it has exactly one.
    #[doc(alias = "hasOneBlock")]
    #[inline]
    #[track_caller]
    pub fn single_block(self, ir: &Ir) -> Option<Block> {
        let (unit, record) = ir.region_record(self);
        unit.block_if_any(record.first).filter(|_| record.first == record.last)
    }

    /// Whether it has no blocks.
    #[inline]
    #[track_caller]
    pub fn is_empty(self, ir: &Ir) -> bool {
        ir.region_record(self).1.first == NONE
    }

    /// The op that it belongs to.
    #[inline]
    #[track_caller]
    pub fn parent_op(self, ir: &Ir) -> Op {
        let (unit, record) = ir.region_record(self);
        unit.op_if_any(record.owner).or(unit.owner).expect("the region's op is still being parsed")
    }

    /// Which of its op's regions it is.
    #[doc(alias = "getRegionNumber")]
    #[track_caller]
    pub fn index(self, ir: &Ir) -> usize {
        self.parent_op(ir).regions(ir).take_while(|&region| region != self).count()
    }

    /// Whether `other` is this region, or is nested in it.
    #[doc(alias = "isAncestor")]
    #[track_caller]
    pub fn contains(self, ir: &Ir, other: Region) -> bool {
        ir.region_record(self);
        ir.region_record(other);
        std::iter::successors(Some(other), |region| region.parent_op(ir).parent_region(ir)).any(|region| region == self)
    }

    /// Whether a value must be defined before it is used. It need not in a graph region, such as a module's.
    #[doc(alias = "RegionKindInterface")]
    #[track_caller]
    pub fn has_ssa_dominance(self, ir: &Ir) -> bool {
        let (_, record) = ir.region_record(self);
        record.first != record.last || !self.parent_op(ir).has(ir, flag::GRAPH_REGIONS | flag::UNREGISTERED)
    }
}
