//! Copies and fills of a constant length.

use std::collections::BTreeMap;

use stratir::analysis::DataLayout;
use stratir::builtin::{ArrayAttr, DictionaryAttr, IntegerAttr, IntegerType, NamedAttribute, StringAttr};
use stratir::prelude::*;

use super::bits::{extract, fits, insert, plain_width, repeat_byte};
use super::geometry::{Geometry, Part, alignment_at, displaced, has_no_padding, is_within};
use crate::llvm::instructions::int_constant;
use crate::llvm::{
    ArrayType, ConstantOp, LoadOp, MemcpyInlineOp, MemcpyOp, MemmoveOp, MemsetInlineOp, MemsetOp, PointerType, StoreOp,
    ZeroOp,
};

/// A copy or fill of a longer array is cheaper than one for each of its elements.
const MOST_ELEMENTS: u64 = 16;
/// How many types are looked at to tell that an aggregate has no padding.
const PADDING_BUDGET: u32 = 256;
/// How many of a slot's users are searched for one that writes its padding, before one is assumed to.
const USERS_SEARCHED: usize = 64;
/// How many are searched for one that takes a piece of a copy, before one is assumed to.
const PIECES_SEARCHED: usize = 512;

pub(super) fn attach(context: &mut Context) {
    context.attach::<BlockOp<MemcpyOp>>().attach::<BlockOp<MemmoveOp>>().attach::<BlockOp<MemcpyInlineOp>>();
    context.attach::<BlockOp<MemsetOp>>().attach::<BlockOp<MemsetInlineOp>>();
}

/// All five have the destination as their first operand, and the source or the byte as their second.
#[model(op, implements(PromotableAccess, DestructurableAccess))]
struct BlockOp<T: OpHandle>(T);

#[derive(Clone, Copy)]
struct Transfer {
    op: Op,
    destination: Value,
    /// A pointer, or the byte of a fill.
    source: Value,
    is_fill: bool,
    length: u64,
}

fn is_fill(ir: &Ir, op: Op) -> bool {
    op.is::<MemsetOp>(ir) || op.is::<MemsetInlineOp>(ir)
}

impl Transfer {
    fn of(ir: &Ir, op: impl Into<Op>) -> Option<Self> {
        let op = op.into();
        let length = match op.operands(ir).get(2) {
            Some(length) => int_constant(&FoldContext::new(ir), length)?.to_u64()?,
            None => op.attribute_as::<IntegerAttr>(ir, "len")?.value(ir).to_u64()?,
        };
        let (destination, source) = (op.operand(ir, 0), op.operand(ir, 1));
        let is_plain = op.attribute_as::<IntegerAttr>(ir, "isVolatile")?.value(ir).is_zero()
            && destination != source
            && length > 0;
        is_plain.then_some(Self { op, destination, source, is_fill: is_fill(ir, op), length })
    }

    /// As [`Self::of`], for an op that may be of any kind.
    fn of_any(ir: &Ir, op: Op) -> Option<Self> {
        let is_copy = op.is::<MemcpyOp>(ir) || op.is::<MemmoveOp>(ir) || op.is::<MemcpyInlineOp>(ir);
        (is_copy || is_fill(ir, op)).then(|| Self::of(ir, op))?
    }

    /// What is known of the alignment of the operand at `index`.
    fn alignment(self, ir: &Ir, index: usize) -> u64 {
        let stated = || {
            let attributes =
                self.op.attribute_as::<ArrayAttr>(ir, "arg_attrs")?.items(ir).get(index)?.cast::<DictionaryAttr>(ir)?;
            attributes.get(ir, "llvm.align")?.cast::<IntegerAttr>(ir)?.value(ir).to_u64()
        };
        alignment_at(stated().unwrap_or(1), 0)
    }

    fn known_byte(self, ir: &Ir) -> Option<u8> {
        int_constant(&FoldContext::new(ir), self.source)?.to_u64()?.try_into().ok()
    }

    /// The type as which the slot's first `length` bytes are moved.
    fn moved_type(self, ir: &Ir, layout: &DataLayout, slot: Slot) -> Option<Type> {
        let (size, is_scalar) = (layout.settled_size(ir, slot.ty())?, plain_width(ir, layout, slot.ty()).is_some());
        let is_whole = self.length == size
            && if self.is_fill { self.known_byte(ir) == Some(0) && !is_scalar } else { true }
            && has_no_padding(ir, layout, slot.ty(), &mut { PADDING_BUDGET });
        if is_whole {
            Some(slot.ty())
        } else {
            let ty = (is_scalar && self.length <= size).then(|| IntegerType::signless(ir, self.length as u32 * 8))?;
            fits(ir, layout, ty.into(), slot.ty()).then_some(ty.into())
        }
    }

    /// Creates the same op for one part, which is at `pointer`.
    fn copy_for(self, rewriter: &mut Rewriter<'_>, slot: Slot, part: Part, pointer: Value) {
        let mut side = |old: Value, is_pointer: bool| match old {
            _ if old == slot.pointer() => pointer,
            _ if is_pointer => displaced(rewriter, old, part.offset),
            _ => old,
        };
        let mut operands = vec![side(self.destination, true), side(self.source, !self.is_fill)];
        let (size, index_type) = (part.size.min(self.length - part.offset), IntegerType::signless(rewriter, 64));
        let length = IntegerAttr::from_i64(rewriter, index_type, size as i64);
        let mut state = OpState::new(rewriter, self.op.kind(rewriter)).attribute(
            rewriter,
            "isVolatile",
            IntegerAttr::from_bool(rewriter, false),
        );
        if self.op.operands(rewriter).len() > 2 {
            operands.push(rewriter.create(ConstantOp::build(length, index_type)).result_at(rewriter, 0));
        } else {
            state = state.attribute(rewriter, "len", length);
        }
        let ir: &Ir = rewriter;
        let attributes_of = |index: usize| {
            let alignment =
                IntegerAttr::from_i64(ir, index_type, alignment_at(self.alignment(ir, index), part.offset) as i64);
            let is_pointer = index == 0 || index == 1 && !self.is_fill;
            DictionaryAttr::new(
                ir,
                is_pointer.then(|| NamedAttribute::new(StringAttr::new(ir, "llvm.align"), alignment)),
            )
            .into()
        };
        let state = state.attribute(ir, "arg_attrs", ArrayAttr::new(ir, (0..operands.len()).map(attributes_of)));
        rewriter.create(state.operands(operands));
    }
}

/// Whether the slot's first `length` bytes are ever taken apart. A copy into the slot becomes one load, which is all
/// poison if one of its bytes is, and that would spread to a piece that has none of those bytes.
fn is_used_in_pieces(ir: &Ir, layout: &DataLayout, slot: Slot, length: u64) -> bool {
    if plain_width(ir, layout, slot.ty()).is_none() {
        return false;
    }
    let is_piece = |ty: Type| {
        let lane = layout.size(ir, ty.element_or_self(ir));
        ty != slot.ty() && lane.is_none_or(|size| size < length)
    };
    let (mut pointers, mut searched) = (vec![slot.pointer()], 0);
    while let Some(pointer) = pointers.pop() {
        for user in pointer.users(ir) {
            searched += 1;
            let takes_piece = if let Some(load) = user.cast::<LoadOp>(ir) {
                is_piece(load.result(ir).ty(ir))
            } else if let Some(store) = user.cast::<StoreOp>(ir) {
                layout.size(ir, store.value(ir).ty(ir)) < Some(length)
            } else if let Some(other) = Transfer::of_any(ir, user) {
                other.length < length
            } else {
                pointers.extend(user.results(ir).filter(|result| result.ty(ir).is::<PointerType>(ir)));
                false
            };
            if takes_piece || searched > PIECES_SEARCHED {
                return true;
            }
        }
    }
    false
}

impl<T: OpHandle> PromotableAccess for BlockOp<T> {
    fn slot_use(self, ir: &Ir, layout: &DataLayout, slot: Slot) -> Option<SlotUse> {
        let transfer = Transfer::of(ir, self).filter(|transfer| transfer.moved_type(ir, layout, slot).is_some())?;
        let loads_bytes = !transfer.is_fill && transfer.destination == slot.pointer() && transfer.length > 1;
        if loads_bytes && is_used_in_pieces(ir, layout, slot, transfer.length) {
            return None;
        }
        Some(match layout.size(ir, slot.ty())? {
            _ if transfer.source == slot.pointer() => SlotUse::Read,
            size if size == transfer.length => SlotUse::Write,
            _ => SlotUse::Update,
        })
    }

    fn promote(
        self,
        rewriter: &mut Rewriter<'_>,
        layout: &DataLayout,
        slot: Slot,
        current: Option<Value>,
    ) -> Option<Value> {
        let transfer = Transfer::of(rewriter, self)?;
        let ty = transfer.moved_type(rewriter, layout, slot)?;
        let written = if transfer.source == slot.pointer() {
            let value = extract(rewriter, layout, current?, ty);
            rewriter.create(StoreOp::build(value, transfer.destination).alignment(transfer.alignment(rewriter, 0)));
            None
        } else if !transfer.is_fill {
            Some(
                rewriter
                    .create(LoadOp::build(transfer.source, ty).alignment(transfer.alignment(rewriter, 1)))
                    .result(rewriter),
            )
        } else if transfer.known_byte(rewriter) == Some(0)
            && !slot.ty().is::<IntegerType>(rewriter)
            && layout.size(rewriter, slot.ty()) == Some(transfer.length)
        {
            Some(rewriter.create(ZeroOp::build(slot.ty())).result_at(rewriter, 0))
        } else {
            Some(repeat_byte(rewriter, transfer.source, transfer.known_byte(rewriter), transfer.length as u32 * 8))
        };
        let written = written.map(|written| insert(rewriter, layout, written, current, slot.ty()));
        rewriter.erase(self);
        written
    }
}

/// Whether anything can have put bytes into the slot's padding.
fn may_have_written_padding(ir: &Ir, layout: &DataLayout, slot: Slot) -> bool {
    let writes_padding = |user: Op| match user.cast::<crate::llvm::GepOp>(ir) {
        Some(gep) => {
            let (offset, geometry) =
                (super::geometry::constant_offset(ir, layout, gep), Geometry::of(ir, layout, slot.ty()));
            offset.zip(geometry).is_none_or(|(offset, geometry)| {
                geometry.part_at(offset as u64).is_none_or(|part| part.index >= geometry.count)
            })
        }
        None => user.operands(ir).len() > 1 && user.operand(ir, 0) == slot.pointer(),
    };
    slot.pointer().users(ir).enumerate().any(|(searched, user)| searched >= USERS_SEARCHED || writes_padding(user))
}

impl<T: OpHandle> DestructurableAccess for BlockOp<T> {
    /// A write lists no parts: it matters only for those that something else uses.
    fn parts_used(self, ir: &Ir, layout: &DataLayout, slot: Slot, _: &mut Vec<Confined>) -> Option<Vec<u64>> {
        let (transfer, geometry) = (Transfer::of(ir, self)?, Geometry::of(ir, layout, slot.ty())?);
        if transfer.length > geometry.size || slot.ty().is::<ArrayType>(ir) && geometry.count > MOST_ELEMENTS {
            return None;
        }
        if transfer.destination == slot.pointer() {
            return Some(Vec::new());
        }
        let mut read: Vec<_> = geometry.prefix(transfer.length).map(|part| part.index).collect();
        if read.iter().any(|&index| index >= geometry.count) && !may_have_written_padding(ir, layout, slot) {
            read.retain(|&index| index < geometry.count);
        }
        Some(read)
    }

    fn stays_within(self, ir: &Ir, layout: &DataLayout, bounds: Confined, _: &mut Vec<Confined>) -> bool {
        Transfer::of(ir, self).is_some_and(|transfer| {
            let alignment = transfer.alignment(ir, usize::from(transfer.source == bounds.pointer()));
            is_within(ir, layout, bounds, Some(transfer.length), Some(alignment))
        })
    }

    fn rewire(self, rewriter: &mut Rewriter<'_>, layout: &DataLayout, slot: Slot, parts: &BTreeMap<u64, Slot>) {
        let Some((transfer, geometry)) = Transfer::of(rewriter, self).zip(Geometry::of(rewriter, layout, slot.ty()))
        else {
            return;
        };
        let covered: Vec<_> = geometry
            .prefix(transfer.length)
            .filter_map(|part| Some((part, parts.get(&part.index)?.pointer())))
            .collect();
        covered.into_iter().for_each(|(part, pointer)| transfer.copy_for(rewriter, slot, part, pointer));
        rewriter.erase(self);
    }
}
