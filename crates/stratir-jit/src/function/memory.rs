//! Loads, stores, addresses and the stack.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, MemFlagsData, Opcode, types};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{self, AtomicOrdering, GepIndex};

use super::{Held, Lanes, Num, Parts, Translator, lanes_of};
use crate::Lowered;
use crate::data::number;
use crate::spread::{Class, Field, container};

pub(super) const PLAIN: MemFlagsData = MemFlagsData::new().with_notrap();

/// Cranelift keeps a load that may trap, even if nothing uses it.
const VOLATILE: MemFlagsData = MemFlagsData::new();

/// The stack pointer's alignment, and `malloc`'s.
const STACK_ALIGNMENT: u64 = 16;
const MAX_FRAME_SIZE: u64 = 1 << 30;

/// Copying or filling more bytes than this is left to the C library.
const MAX_INLINE_BYTES: u64 = 64;

/// What is done to a block of bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum BlockOp {
    Copy,
    Move,
    Fill,
}

/// A place in memory.
#[derive(Clone, Copy)]
pub(super) struct Access {
    base: cl::Value,
    offset: i32,
    flags: MemFlagsData,
}

impl Access {
    pub(super) fn new(base: cl::Value) -> Self {
        Self { base, offset: 0, flags: PLAIN }
    }

    fn volatile(self, is_volatile: bool) -> Self {
        Self { flags: if is_volatile { VOLATILE } else { PLAIN }, ..self }
    }

    /// Values that fit in registers are far smaller than 2 GiB.
    pub(super) fn at(self, offset: u64) -> Self {
        Self { offset: self.offset + offset as i32, ..self }
    }
}

/// Cuts `size` bytes into pieces that one instruction moves: the offset and the bits of each.
fn pieces(size: u64) -> impl Iterator<Item = (u64, u32)> {
    let piece = move |offset: u64| (offset < size).then(|| (offset, 8 << (size - offset).min(8).ilog2()));
    std::iter::successors(piece(0), move |&(offset, bits)| piece(offset + u64::from(bits / 8)))
}

impl Translator<'_, '_> {
    pub(super) fn load_part(&mut self, ty: cl::Type, from: Access) -> cl::Value {
        self.cursor.ins().load(ty, from.flags, from.base, from.offset)
    }

    pub(super) fn store_part(&mut self, part: cl::Value, to: Access) {
        self.cursor.ins().store(to.flags, part, to.base, to.offset);
    }

    /// Reads only the bytes that the integer has.
    pub(super) fn load_integer(&mut self, width: u32, from: Access) -> Num {
        let (ty, mut limbs) = (container(width), Parts::new());
        for (offset, bits) in pieces(width.div_ceil(8).into()) {
            let piece = self.load_part(container(bits), from.at(offset));
            let piece = self.resize(&Num::new(bits, piece), ty.bits(), false).low();
            match limbs.get_mut(offset as usize / 8) {
                Some(limb) => {
                    let piece = self.with_immediate(Opcode::Ishl, piece, offset % 8 * 8);
                    *limb = self.cursor.ins().bor(*limb, piece);
                }
                None => limbs.push(piece),
            }
        }
        self.masked(width, limbs)
    }

    fn store_integer(&mut self, value: &Num, to: Access) {
        for (offset, bits) in pieces(value.width.div_ceil(8).into()) {
            let mut limb = value.limbs[offset as usize / 8];
            if offset % 8 != 0 {
                limb = self.with_immediate(Opcode::Ushr, limb, offset % 8 * 8);
            }
            let piece = self.resize(&Num::new(container(value.width).bits(), limb), bits, false);
            self.store_part(piece.low(), to.at(offset));
        }
    }

    pub(super) fn load(&mut self, fields: &[Field], from: Access) -> Parts {
        let mut parts = Parts::new();
        for field in fields {
            let (from, width) = (from.at(field.offset), field.width);
            // Lanes that are not whole bytes are packed, so the vector is read as one integer.
            if field.is_vector && !width.is_multiple_of(8) {
                let whole = self.load_integer(width * field.lanes, from);
                parts.extend(super::parts_of(self.split(&whole, width)));
                continue;
            }
            for from in (0..field.lanes).map(|lane| from.at((lane * width / 8).into())) {
                match field.class {
                    Class::Float => parts.push(self.load_part(field.part_type(), from)),
                    _ => parts.extend(self.load_integer(width, from).limbs),
                }
            }
        }
        parts
    }

    pub(super) fn store(&mut self, fields: &[Field], mut parts: &[cl::Value], to: Access) {
        for &field in fields {
            let own;
            (own, parts) = parts.split_at(field.part_count());
            let mut lanes = lanes_of(own, field);
            if !field.width.is_multiple_of(8) {
                lanes = Lanes::from_buf([self.join(&lanes)]);
            }
            for (index, lane) in (0..).zip(&lanes) {
                let to = to.at(field.offset + index * u64::from(field.width / 8));
                match field.class {
                    Class::Float => self.store_part(lane.low(), to),
                    _ => self.store_integer(lane, to),
                }
            }
        }
    }

    pub(super) fn load_op(&mut self, op: llvm::LoadOp) -> Lowered<()> {
        let ir = self.ir;
        if op.ordering(ir) != AtomicOrdering::NotAtomic {
            return self.atomic_load(op);
        }
        let (spread, from) = (self.spread(op.result(ir))?, Access::new(self.word(op.address(ir))?));
        let parts = self.load(&spread.fields, from.volatile(op.is_volatile(ir)));
        self.define(op.result(ir), parts)
    }

    pub(super) fn store_op(&mut self, op: llvm::StoreOp) -> Lowered<()> {
        let ir = self.ir;
        if op.ordering(ir) != AtomicOrdering::NotAtomic {
            return self.atomic_store(op);
        }
        let (spread, parts, to) = (self.spread(op.value(ir))?, self.parts(op.value(ir))?, self.word(op.address(ir))?);
        self.store(&spread.fields, &parts, Access::new(to));
        Ok(())
    }

    pub(super) fn offset(&mut self, address: cl::Value, bytes: u64) -> cl::Value {
        if bytes == 0 { address } else { self.with_immediate(Opcode::Iadd, address, bytes) }
    }

    fn scale(&mut self, count: cl::Value, size: u64) -> cl::Value {
        match size {
            1 => count,
            _ if size.is_power_of_two() => self.with_immediate(Opcode::Ishl, count, size.ilog2()),
            _ => self.with_immediate(Opcode::Imul, count, size),
        }
    }

    pub(super) fn element_address(&mut self, op: llvm::GepOp) -> Lowered<()> {
        let ir = self.ir;
        self.lanewise(op.into(), |this, operands, _| {
            let (mut address, mut offset, mut ty) = (operands[0].low(), 0u64, op.element_type(ir));
            let mut dynamic = operands[1..].iter();
            for (depth, index) in op.indices(ir).enumerate() {
                // Constant indices add up to one offset. For any other, `step` is the distance of one element.
                let (count, variable) = match index {
                    GepIndex::Constant(index) => (i64::from(index) as u64, None),
                    GepIndex::Value(_) => (1, dynamic.next()),
                };
                let step;
                (step, ty) = match depth {
                    0 if count == 0 => (0, ty),
                    0 => (this.spreads.size(ty)?.wrapping_mul(count), ty),
                    _ => this.spreads.member(ty, count)?,
                };
                match variable {
                    Some(index) => {
                        let index = this.resize(index, 64, true).low();
                        let scaled = this.scale(index, step);
                        address = this.cursor.ins().iadd(address, scaled);
                    }
                    None => offset = offset.wrapping_add(step),
                }
            }
            Ok(Num::new(64, this.offset(address, offset)))
        })
    }

    /// A piece of the frame, aligned as far as its size can need.
    pub(super) fn slot(&mut self, size: u64) -> Lowered<cl::StackSlot> {
        self.aligned_slot(size, if size > 8 { STACK_ALIGNMENT } else { 8 })
    }

    fn aligned_slot(&mut self, size: u64, alignment: u64) -> Lowered<cl::StackSlot> {
        self.frame.size = self.frame.size.saturating_add(size).saturating_add(STACK_ALIGNMENT);
        if self.frame.size > MAX_FRAME_SIZE {
            return Err(format!("the stack frame would take more than {MAX_FRAME_SIZE} bytes"));
        }
        let data = cl::StackSlotData::new(cl::StackSlotKind::ExplicitSlot, size.max(1) as u32, alignment.ilog2() as u8);
        Ok(self.cursor.func.create_sized_stack_slot(data))
    }

    pub(super) fn slot_address(&mut self, slot: cl::StackSlot) -> cl::Value {
        self.cursor.ins().stack_addr(types::I64, slot, 0)
    }

    /// The number of elements of an `alloca` that can be part of the frame: it runs once, and has a constant size.
    pub(super) fn fixed_count(&self, op: llvm::AllocaOp) -> Option<u64> {
        let (ir, count) = (self.ir, op.array_size(self.ir));
        op.block(ir).filter(|block| block.is_entry(ir))?;
        number(count.defined_by::<llvm::ConstantOp>(ir)?.value(ir), count.ty(ir).int_width(ir)?, ir)?.to_u64()
    }

    pub(super) fn alloca(&mut self, op: llvm::AllocaOp) -> Lowered<()> {
        let (ir, ty) = (self.ir, op.element_type(self.ir));
        let size = self.spreads.size(ty)?;
        let alignment = op.alignment(ir).filter(|&stated| stated > 0).map_or_else(|| self.spreads.alignment(ty), Ok)?;
        if !alignment.is_power_of_two() || alignment > MAX_FRAME_SIZE {
            return Err(format!("its alignment must be a power of two, and at most {MAX_FRAME_SIZE}"));
        }
        self.spread(op.result(ir))?;
        let start = match (self.fixed_count(op), self.frame.heap_allocas) {
            (Some(count), _) if alignment <= STACK_ALIGNMENT => {
                let slot = self.aligned_slot(size.saturating_mul(count), alignment)?;
                return self.hold(op.into(), Held::SlotAddress(slot));
            }
            (Some(count), _) => {
                let slot = self.slot(size.saturating_mul(count).saturating_add(alignment))?;
                self.slot_address(slot)
            }
            // Cranelift's frames have a constant size. So these come from the heap, each with a link to the one before.
            (None, Some(newest)) => {
                let count = self.num(op.array_size(ir))?;
                let count = self.widened(&count);
                let bytes = self.scale(count, size);
                self.push_on_heap(newest, bytes, alignment)
            }
            (None, None) => return Err("its function keeps no list of allocations".into()),
        };
        // There is room to spare, so the start is rounded up to the alignment.
        let beyond = self.offset(start, alignment - 1);
        let aligned = self.with_immediate(Opcode::Band, beyond, alignment.wrapping_neg());
        self.set_result(op.into(), [aligned])
    }

    /// Room for `bytes` at any alignment up to `alignment`. No bytes take no room, as on a real stack.
    fn push_on_heap(&mut self, newest: cl::StackSlot, bytes: cl::Value, alignment: u64) -> cl::Value {
        let (push, after) = (self.new_block(), self.new_block());
        self.cursor.ins().brif(bytes, push, &[], after, &[]);
        self.switch_to(push);
        // The first word links to the block before.
        let bytes = self.offset(bytes, 8 + alignment);
        let block = self.call_helper("malloc", &[bytes], types::I64);
        let older = self.save_stack();
        self.store_part(older, Access::new(block));
        self.cursor.ins().stack_store(types::I64, block, newest, 0);
        self.cursor.ins().jump(after, &[]);
        self.switch_to(after);
        let block = self.save_stack();
        self.offset(block, 8)
    }

    /// The newest `alloca` on the heap, or null.
    pub(super) fn save_stack(&mut self) -> cl::Value {
        match self.frame.heap_allocas {
            Some(newest) => self.cursor.ins().stack_load(types::I64, types::I64, newest, 0),
            None => self.bits(types::I64, 0),
        }
    }

    /// Frees each `alloca` on the heap that is newer than `mark`.
    pub(super) fn restore_stack(&mut self, mark: cl::Value) {
        let Some(slot) = self.frame.heap_allocas else { return };
        let (head, _) = self.start_loop(&[]);
        let (newest, body, after) = (self.save_stack(), self.new_block(), self.new_block());
        let is_done = self.cursor.ins().icmp(IntCC::Equal, newest, mark);
        self.cursor.ins().brif(is_done, after, &[], body, &[]);
        self.switch_to(body);
        let older = self.load_part(types::I64, Access::new(newest));
        self.cursor.ins().stack_store(types::I64, older, slot, 0);
        self.call_helper("free", &[newest], types::I64);
        self.cursor.ins().jump(head, &[]);
        self.switch_to(after);
    }

    /// `memcpy`, `memmove` or `memset`, or an `inline` form of one.
    pub(super) fn block_op(&mut self, op: Op, kind: BlockOp) -> Lowered<()> {
        let ir = self.ir;
        let (to, source, length) =
            (self.word(op.operand(ir, 0))?, self.num(op.operand(ir, 1))?, op.operands(ir).get(2));
        let stated = || number(op.attribute(ir, "len")?, 64, ir)?.to_u64();
        let (source, known) = (self.widened(&source), length.map_or_else(stated, |length| self.known(length)));
        let length = match (known, length) {
            (Some(size @ ..=MAX_INLINE_BYTES), _) => {
                if kind == BlockOp::Fill {
                    self.fill(Access::new(to), source, size);
                } else {
                    self.copy(Access::new(to), Access::new(source).volatile(true), size);
                }
                return Ok(());
            }
            (Some(size), _) => Num::new(64, self.bits(types::I64, size)),
            (None, length) => self.num(length.ok_or("it has no length")?)?,
        };
        let length = self.widened(&length);
        let name = match kind {
            BlockOp::Copy => "memcpy",
            BlockOp::Move => "memmove",
            BlockOp::Fill => "memset",
        };
        self.call_helper(name, &[to, source, length], types::I64);
        Ok(())
    }

    /// Reads all before it writes, so the two may overlap.
    pub(super) fn copy(&mut self, to: Access, from: Access, size: u64) {
        let read: Parts = pieces(size).map(|(offset, bits)| self.load_part(container(bits), from.at(offset))).collect();
        pieces(size).zip(read).for_each(|((offset, _), piece)| self.store_part(piece, to.at(offset)));
    }

    fn fill(&mut self, to: Access, byte: cl::Value, size: u64) {
        // The factor has a one in each byte, so the product repeats `byte`.
        let pattern = Num::new(64, self.with_immediate(Opcode::Imul, byte, u64::MAX / 0xff));
        for (offset, bits) in pieces(size) {
            let piece = self.resize(&pattern, bits, false);
            self.store_part(piece.low(), to.at(offset));
        }
    }
}
