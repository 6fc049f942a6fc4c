//! The untyped handle of an op: its kind, operands, results, regions and place.

use std::fmt::Display;

use super::handle::Handle;
use super::unit::NONE;
use super::value::Source;
use super::{Block, Ir, Location, Region, Value, Values};
use crate::context::OpInfo;
use crate::define::Interface;
use crate::text::PrintOptions;
use crate::traits::{OpTrait, flag};
use crate::{Diagnostic, DialectId, OpHandle, OpKind, Severity};

/// A diagnostic leaves out the constants of its op that have more elements.
const SHOWN_ELEMENTS: u64 = 16;

/// An operation of any kind. Typed handles dereference to it.
///
/// ```
/// # use stratir::prelude::*;
/// # let mut context = Context::new();
/// # context.allow_unregistered_dialects(true);
/// # let ir = &mut Ir::new(context);
/// let module = ir.parse(r#"%x = "toy.read"() {port = 7} : () -> i32  "toy.write"(%x) : (i32) -> ()"#)?;
/// let write = module.walk(ir).find(|op| op.name(ir) == "toy.write").unwrap();
/// let read = write.operand(ir, 0).defining_op(ir).unwrap();
/// assert_eq!(read.attribute(ir, "port"), Some(ir.parse_attribute("7")?));
/// assert_eq!(read.parent_op(ir), Some(module.into()));
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias = "Operation")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Op(pub(crate) Handle);

impl Op {
    /// Whether the handle is still good: the op was not erased.
    #[inline]
    pub fn is_live(self, ir: &Ir) -> bool {
        let record = ir.try_unit(self.0.unit()).and_then(|unit| unit.ops.get(self.0.index() as usize));
        record.is_some_and(|record| record.generation == self.0.generation())
    }

    /// Its kind.
    #[doc(alias = "get_opid")]
    #[inline]
    #[track_caller]
    pub fn kind(self, ir: &Ir) -> OpKind {
        ir.op_record(self).1.kind
    }

    #[inline]
    #[track_caller]
    pub(crate) fn info(self, ir: &Ir) -> &OpInfo {
        self.kind(ir).info(ir)
    }

    /// Whether it has any of these [flags](crate::traits::flag).
    #[inline]
    #[track_caller]
    pub(crate) fn has(self, ir: &Ir, flags: u32) -> bool {
        self.info(ir).has(flags)
    }

    /// Its full name, such as `arith.addi`.
    #[track_caller]
    pub fn name(self, ir: &Ir) -> &str {
        self.kind(ir).name(ir)
    }

    /// Its dialect, if that is registered.
    #[track_caller]
    pub fn dialect(self, ir: &Ir) -> Option<DialectId> {
        self.kind(ir).dialect(ir)
    }

    /// Whether it is a `T`.
    #[doc(alias = "classof", alias = "isa")]
    #[inline]
    #[track_caller]
    pub fn is<T: OpHandle>(self, ir: &Ir) -> bool {
        self.kind(ir) == OpKind::of::<T>()
    }

    /// This as a `T`, if it is one.
    #[doc(alias = "dyn_cast", alias = "getFromOpaquePointer")]
    #[inline]
    #[track_caller]
    pub fn cast<T: OpHandle>(self, ir: &Ir) -> Option<T> {
        self.is::<T>(ir).then(|| T::from_unchecked(self))
    }

    /// This as an interface, if it implements it.
    #[doc(alias = "getInterface")]
    #[inline]
    #[track_caller]
    pub fn interface<I: Interface<Subject = Self>>(self, ir: &Ir) -> Option<I> {
        self.info(ir).interfaces.get(self)
    }

    /// Whether its kind has the trait `T`.
    #[doc(alias = "hasTrait")]
    #[inline]
    #[track_caller]
    pub fn has_trait<T: OpTrait>(self, ir: &Ir) -> bool {
        self.kind(ir).has_trait::<T>(ir)
    }

    /// Where it came from.
    #[doc(alias = "getLoc")]
    #[inline]
    #[track_caller]
    pub fn location(self, ir: &Ir) -> Location {
        ir.op_record(self).1.location
    }

    /// Its operands.
    #[inline]
    #[track_caller]
    pub fn operands(self, ir: &Ir) -> Values<'_> {
        let (unit, record) = ir.op_record(self);
        Values::new(unit, Source::Operands, record.operand_uses())
    }

    /// The operand at `index`.
    ///
    /// # Panics
    /// If there is none.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn operand(self, ir: &Ir, index: usize) -> Value {
        let (unit, record) = ir.op_record(self);
        assert!(index < record.operand_count as usize, "the op has no operand at this index");
        unit.value(unit.uses[record.uses as usize + index].target)
    }

    /// Its results.
    #[inline]
    #[track_caller]
    pub fn results(self, ir: &Ir) -> Values<'_> {
        let (unit, record) = ir.op_record(self);
        Values::new(unit, Source::Results, record.result_values())
    }

    /// The result at `index`.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    #[track_caller]
    pub fn result_at(self, ir: &Ir, index: usize) -> Value {
        let (unit, record) = ir.op_record(self);
        assert!(index < record.result_count as usize, "the op has no result at this index");
        unit.value(record.results + index as u32)
    }

    /// Whether none of its results is used.
    #[doc(alias = "use_empty")]
    #[inline]
    #[track_caller]
    pub fn is_unused(self, ir: &Ir) -> bool {
        let (unit, record) = ir.op_record(self);
        unit.values[record.result_values()].iter().all(|value| value.first_use == NONE)
    }

    /// The blocks to which it may pass control.
    #[inline]
    #[track_caller]
    pub fn successors(self, ir: &Ir) -> impl ExactSizeIterator<Item = Block> + DoubleEndedIterator + Clone {
        let (unit, record) = ir.op_record(self);
        unit.uses[record.successor_uses()].iter().map(|edge| unit.block(edge.target))
    }

    /// The successor at `index`.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    #[track_caller]
    pub fn successor(self, ir: &Ir, index: usize) -> Block {
        let (unit, record) = ir.op_record(self);
        unit.block(unit.uses[record.successor_uses()].get(index).expect("the op has no successor at this index").target)
    }

    /// Its regions.
    #[inline]
    #[track_caller]
    pub fn regions(self, ir: &Ir) -> impl ExactSizeIterator<Item = Region> + DoubleEndedIterator + Clone {
        let (unit, record) = ir.op_record(self);
        let body = if record.body == NONE { unit } else { ir.unit(record.body) };
        unit.words[record.region_words()].iter().map(|&region| body.region(region))
    }

    /// How many regions it has.
    #[inline]
    #[track_caller]
    pub fn region_count(self, ir: &Ir) -> usize {
        ir.op_record(self).1.region_count as usize
    }

    /// The region at `index`.
    ///
    /// # Panics
    /// If there is none.
    #[inline]
    #[track_caller]
    pub fn region_at(self, ir: &Ir, index: usize) -> Region {
        let (unit, record) = ir.op_record(self);
        let body = if record.body == NONE { unit } else { ir.unit(record.body) };
        body.region(*unit.words[record.region_words()].get(index).expect("the op has no region at this index"))
    }

    /// The block that it is in, unless it is detached.
    #[inline]
    #[track_caller]
    pub fn block(self, ir: &Ir) -> Option<Block> {
        let (unit, record) = ir.op_record(self);
        unit.block_if_any(record.block)
    }

    /// The region that it is in.
    #[inline]
    #[track_caller]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        let (unit, record) = ir.op_record(self);
        Some(unit.region(unit.blocks.get(record.block as usize)?.region))
    }

    /// The op that it is directly inside.
    #[inline]
    #[track_caller]
    pub fn parent_op(self, ir: &Ir) -> Option<Op> {
        Some(self.parent_region(ir)?.parent_op(ir))
    }

    /// The ops that it is inside, nearest first.
    #[track_caller]
    pub fn ancestors(self, ir: &Ir) -> impl Iterator<Item = Op> + Clone {
        std::iter::successors(self.parent_op(ir), |op| op.parent_op(ir))
    }

    /// The nearest `T` that it is inside.
    #[doc(alias = "getParentOfType")]
    #[track_caller]
    pub fn parent_of_type<T: OpHandle>(self, ir: &Ir) -> Option<T> {
        self.ancestors(ir).find_map(|op| op.cast(ir))
    }

    /// Whether `other` is this op, or is nested in it.
    #[doc(alias = "isAncestor")]
    #[track_caller]
    pub fn contains(self, ir: &Ir, other: Op) -> bool {
        ir.op_record(self);
        other == self || other.ancestors(ir).any(|op| op == self)
    }

    /// The op after it in its block.
    #[inline]
    #[track_caller]
    pub fn next(self, ir: &Ir) -> Option<Op> {
        let (unit, record) = ir.op_record(self);
        unit.op_if_any(record.next)
    }

    /// The op before it in its block.
    #[inline]
    #[track_caller]
    pub fn previous(self, ir: &Ir) -> Option<Op> {
        let (unit, record) = ir.op_record(self);
        unit.op_if_any(record.previous)
    }

    /// Whether it comes before `other`, in constant time.
    ///
    /// # Panics
    /// If the two are not in one block.
    #[inline]
    #[track_caller]
    pub fn is_before_in_block(self, ir: &Ir, other: Op) -> bool {
        let (own, others) = (ir.op_record(self).1, ir.op_record(other).1);
        let same_block = self.0.unit() == other.0.unit() && own.block == others.block && own.block != NONE;
        assert!(same_block, "only ops of one block have an order");
        own.order < others.order
    }

    /// An error at the op's location that starts with its name: `'arith.addi' op message`.
    #[doc(alias = "emitOpError")]
    #[cold]
    #[track_caller]
    pub fn error(self, ir: &Ir, message: impl Display) -> Diagnostic {
        self.diagnostic(ir, Severity::Error, format_args!("'{}' op {message}", self.name(ir)))
    }

    /// A diagnostic at the op's location.
    #[doc(alias = "emitError", alias = "emitWarning", alias = "emitRemark")]
    #[track_caller]
    pub fn diagnostic(self, ir: &Ir, severity: Severity, message: impl Display) -> Diagnostic {
        let diagnostic = Diagnostic::new(ir, severity, self.location(ir), message).about(self);
        if ir.shows_op_on_diagnostic { self.show_in(ir, diagnostic) } else { diagnostic }
    }

    fn show_in(self, ir: &Ir, diagnostic: Diagnostic) -> Diagnostic {
        // The bodies of other functions may be lent out.
        let skips_regions = self.has(ir, flag::SYMBOL_TABLE) || !self.can_read_regions(ir);
        let options = PrintOptions::new().generic(true).local_scope(true).skip_regions(skips_regions);
        let text = self.display_with(ir, options.elide_elements_above(Some(SHOWN_ELEMENTS)));
        diagnostic.with_note(ir, self.location(ir), format_args!("see current operation: {text}"))
    }
}
