//! The stack frame: slots, and `alloca`.
//!
//! Cranelift's frames have a constant size, and it finds their spill slots from the stack pointer. So a function with an
//! `alloca` of varying size makes room by *moving* its spill slots down, and the stack pointer with them. Nothing has
//! their address, and all that does is found from the frame pointer, which stays:
//!
//! ```text
//! frame pointer -> saved registers
//!                  our slots
//!                  each varying `alloca`
//!           top -> Cranelift's spill slots and outgoing arguments
//! stack pointer ->
//! ```
//!
//! This is the thread's own stack, so `longjmp` and unwinding free it as they do any other frame.

use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use stratir_dialect_llvm::llvm;

use super::memory::Access;
use super::{Held, Translator};
use crate::Lowered;
use crate::module::data::number;
use crate::target::Stub;

pub(super) const STACK_ALIGNMENT: u64 = 16;
const MAX_FRAME_SIZE: u64 = 1 << 30;

/// No convention has a function save more bytes of registers below its frame pointer.
const MOST_SAVED: u64 = 256;

/// Room for each register that can hold a part of a result.
const SCRATCH_SIZE: u64 = 9 * 16;

#[derive(Clone, Copy)]
pub(super) enum Slot {
    Cranelift(cl::StackSlot),
    /// This far below the frame pointer, in a frame that moves.
    Below(u64),
}

#[derive(Default)]
pub(super) struct Frame {
    size: u64,
    scratch: Option<Slot>,
    moving: Option<Moving>,
}

#[derive(Clone, Copy)]
struct Moving {
    /// The constant that will be the size of our slots.
    size: cl::Value,
    /// These hold where the top is now, and where the epilogue expects it.
    top: Slot,
    first_top: Slot,
}

impl Translator<'_, '_> {
    /// Makes the frame one that moves. It must have no slot yet.
    pub(super) fn start_moving_frame(&mut self) {
        let (size, top, first_top) =
            (self.bits(types::I64, 0), Slot::Below(MOST_SAVED + 8), Slot::Below(MOST_SAVED + 16));
        self.frame = Frame { size: MOST_SAVED + 16, scratch: None, moving: Some(Moving { size, top, first_top }) };
        let frame = self.cursor.ins().get_frame_pointer(types::I64);
        let below_slots = self.cursor.ins().isub(frame, size);
        let first = self.call_stub(Stub::MoveFrame, &[below_slots], &[types::I64])[0];
        self.write_slot(first_top, first);
        self.write_slot(top, below_slots);
    }

    pub(super) fn finish_frame(&mut self) {
        if let Some(Moving { size, .. }) = self.frame.moving {
            let constant = self.cursor.func.dfg.value_def(size).unwrap_inst();
            self.cursor
                .func
                .replace(constant)
                .iconst(types::I64, self.frame.size.next_multiple_of(STACK_ALIGNMENT) as i64);
        }
    }

    /// Comes last before a return. No slot may be used afterwards.
    pub(super) fn leave_frame(&mut self) {
        if let Some(Moving { first_top, .. }) = self.frame.moving {
            let first = self.read_slot(first_top);
            self.call_stub(Stub::MoveFrame, &[first], &[]);
        }
    }

    /// The slot that holds the top, if the frame moves.
    pub(super) fn top_slot(&self) -> Option<Slot> {
        self.frame.moving.map(|moving| moving.top)
    }

    pub(super) fn save_stack(&mut self) -> cl::Value {
        match self.top_slot() {
            Some(top) => self.read_slot(top),
            None => self.bits(types::I64, 0),
        }
    }

    pub(super) fn set_top(&mut self, new: cl::Value) {
        if let Some(top) = self.top_slot() {
            self.call_stub(Stub::MoveFrame, &[new], &[]);
            self.write_slot(top, new);
        }
    }

    /// A piece of the frame, aligned as far as its size can need.
    pub(super) fn slot(&mut self, size: u64) -> Lowered<Slot> {
        self.aligned_slot(size, if size > 8 { STACK_ALIGNMENT } else { 8 })
    }

    fn aligned_slot(&mut self, size: u64, alignment: u64) -> Lowered<Slot> {
        // Cranelift gives each of its slots whole words.
        self.frame.size = (self.frame.size + size.clamp(1, 2 * MAX_FRAME_SIZE)).next_multiple_of(alignment.max(8));
        if self.frame.size > MAX_FRAME_SIZE {
            return Err(format!("the stack frame would take more than {MAX_FRAME_SIZE} bytes"));
        } else if self.frame.moving.is_some() {
            return Ok(Slot::Below(self.frame.size));
        }
        let data = cl::StackSlotData::new(cl::StackSlotKind::ExplicitSlot, size.max(1) as u32, alignment.ilog2() as u8);
        Ok(Slot::Cranelift(self.cursor.func.create_sized_stack_slot(data)))
    }

    /// The address of a new piece of the frame, with any alignment.
    pub(super) fn room(&mut self, size: u64, alignment: u64) -> Lowered<cl::Value> {
        let spare = alignment.saturating_sub(STACK_ALIGNMENT);
        let slot = self.aligned_slot(size.saturating_add(spare), STACK_ALIGNMENT)?;
        let start = self.slot_address(slot);
        let beyond = self.offset(start, spare);
        Ok(if spare == 0 { start } else { self.with_immediate(Opcode::Band, beyond, alignment.wrapping_neg()) })
    }

    pub(super) fn slot_address(&mut self, slot: Slot) -> cl::Value {
        match slot {
            Slot::Cranelift(slot) => self.cursor.ins().stack_addr(types::I64, slot, 0),
            Slot::Below(distance) => {
                let frame = self.cursor.ins().get_frame_pointer(types::I64);
                self.offset(frame, distance.wrapping_neg())
            }
        }
    }

    pub(super) fn slot_access(&mut self, slot: Slot) -> Access {
        Access::new(self.slot_address(slot))
    }

    pub(super) fn read_slot(&mut self, slot: Slot) -> cl::Value {
        let from = self.slot_access(slot);
        self.load_part(types::I64, from)
    }

    pub(super) fn write_slot(&mut self, slot: Slot, word: cl::Value) {
        let to = self.slot_access(slot);
        self.store_part(word, to);
    }

    /// The address of some of the frame, for use within one op.
    pub(super) fn scratch(&mut self) -> Lowered<cl::Value> {
        let slot = self.frame.scratch.map_or_else(|| self.slot(SCRATCH_SIZE), Ok)?;
        self.frame.scratch = Some(slot);
        Ok(self.slot_address(slot))
    }

    /// The number of elements of an `alloca` that can be a slot: it runs once, and has a constant size.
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
        let address = match self.fixed_count(op) {
            Some(count) if alignment <= STACK_ALIGNMENT => {
                let slot = self.aligned_slot(size.saturating_mul(count), alignment)?;
                return self.hold(op.into(), Held::SlotAddress(slot));
            }
            Some(count) => self.room(size.saturating_mul(count), alignment)?,
            None => {
                let count = self.num(op.array_size(ir))?;
                let (count, top) = (self.widened(&count), self.save_stack());
                let bytes = self.scale(count, size);
                let below = self.cursor.ins().isub(top, bytes);
                let aligned = self.with_immediate(Opcode::Band, below, alignment.max(STACK_ALIGNMENT).wrapping_neg());
                self.set_top(aligned);
                aligned
            }
        };
        self.set_result(op.into(), [address])
    }
}
