//! The stack frame: slots, and `alloca`.
//!
//! Cranelift's frames have a constant size, and it finds their spill slots from the stack pointer. So when the `alloca`s
//! of varying size outgrow the room that the frame has for them, the function *moves* its spill slots down, and the stack
//! pointer with them. Nothing has their address. Our own slots lie in one of Cranelift's, but are found from the frame
//! pointer, which stays:
//!
//! ```text
//! frame pointer -> saved registers, and the spill slots until they move
//!      headroom -> our slots
//!                  each varying `alloca`
//!           top -> room for more
//!         floor -> the spill slots, once they have moved
//! ```
//!
//! This is the thread's own stack, so `longjmp` and unwinding free it as they do any other frame.

use cranelift_codegen::CompiledCode;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder, Opcode, types};
use cranelift_codegen::isa::unwind::UnwindInst;
use stratir_dialect_llvm::llvm;

use super::memory::Access;
use super::{Held, Num, Translator};
use crate::Lowered;
use crate::module::data::number;
use crate::target::{Movable, Stub};

pub(super) const STACK_ALIGNMENT: u64 = 16;
const MAX_FRAME_SIZE: u64 = 1 << 30;

/// A move leaves this much room above the floor, and no more than the second is ever left there.
const SPARE_ROOM: u64 = 512;
const MOST_SPARE_ROOM: u64 = 16 << 10;

/// A frame that has moved takes the size of its slots twice, so a larger `alloca` is made as a varying one.
const LARGEST_IN_MOVING_FRAME: u64 = 1 << 10;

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
    /// What the routines share, and its size.
    record: Option<(Slot, u64)>,
    moving: Option<Moving>,
}

#[derive(Clone, Copy)]
struct Moving {
    headroom: u64,
    /// The slot of Cranelift's that ours lie in, and the constant that will be the distance to their end.
    whole: cl::StackSlot,
    end: cl::Value,
    has_saved_stack: bool,
}

/// The first slots of a frame that moves, by their distance from the headroom. The last is zero until it does move,
/// and then where the epilogue expects the spill slots to end.
const TOP: u64 = 8;
const FLOOR: u64 = 16;
const FIRST_FLOOR: u64 = 24;

/// How a frame that moves has turned out.
pub(super) enum Fit {
    Fits(Movable),
    /// The spill slots reach into ours, so the function must be compiled again with this much.
    NeedsHeadroom(u64),
}

impl Frame {
    /// A guess at how far the saved registers and spill slots of a function of this many ops reach.
    pub(super) fn likely_headroom(ops: usize) -> u64 {
        (384 + ops as u64 / 8).min(2048).next_multiple_of(STACK_ALIGNMENT)
    }

    pub(super) fn fit(&self, compiled: &CompiledCode) -> Fit {
        let Some((moving, layout)) = self.moving.zip(compiled.buffer.frame_layout()) else {
            return Fit::Fits(Movable::default());
        };
        let saved = compiled.buffer.unwind_info.iter().find_map(|(_, step)| match step {
            UnwindInst::DefineNewFrame { offset_downward_to_clobbers, .. } => Some(*offset_downward_to_clobbers),
            _ => None,
        });
        let reach = layout.frame_to_fp_offset - layout.stackslots[moving.whole].offset - self.whole_size();
        let (saved, needed) = (saved.unwrap_or(0), reach.next_multiple_of(16) + 16);
        match u64::from(needed) <= moving.headroom {
            true => Fit::Fits(Movable { size: layout.frame_to_fp_offset - saved, copied: needed - saved }),
            false => Fit::NeedsHeadroom(u64::from(needed).next_multiple_of(256) + 256),
        }
    }

    /// Wherever Cranelift puts a slot of this size below its spill slots, it covers our slots and the first room.
    fn whole_size(&self) -> u32 {
        (self.size.next_multiple_of(STACK_ALIGNMENT) + SPARE_ROOM) as u32
    }
}

impl Translator<'_, '_> {
    /// Makes the frame one that moves. It must have no slot yet.
    pub(super) fn start_moving_frame(&mut self, headroom: u64) {
        let data = cl::StackSlotData::new(cl::StackSlotKind::ExplicitSlot, 0, STACK_ALIGNMENT.ilog2() as u8);
        let (whole, end) = (self.cursor.func.create_sized_stack_slot(data), self.bits(types::I64, 0));
        let moving = Some(Moving { headroom, whole, end, has_saved_stack: false });
        self.frame = Frame { size: headroom + FIRST_FLOOR, scratch: None, record: None, moving };
        let (frame, zero) = (self.cursor.ins().get_frame_pointer(types::I64), self.bits(types::I64, 0));
        let top = self.cursor.ins().isub(frame, end);
        let floor = self.offset(top, SPARE_ROOM.wrapping_neg());
        for (distance, word) in [(TOP, top), (FLOOR, floor), (FIRST_FLOOR, zero)] {
            self.write_slot(Slot::Below(headroom + distance), word);
        }
    }

    pub(super) fn finish_frame(&mut self) {
        if let Some(Moving { whole, end, .. }) = self.frame.moving {
            let constant = self.cursor.func.dfg.value_def(end).unwrap_inst();
            let distance = self.frame.size.next_multiple_of(STACK_ALIGNMENT);
            self.cursor.func.replace(constant).iconst(types::I64, distance as i64);
            self.cursor.func.sized_stack_slots[whole].size = self.frame.whole_size();
        }
    }

    fn moving_slot(&self, distance: u64) -> Option<Slot> {
        self.frame.moving.map(|moving| Slot::Below(moving.headroom + distance))
    }

    /// Does something, out of the way, if a condition holds.
    pub(super) fn rarely(&mut self, condition: cl::Value, act: impl FnOnce(&mut Self)) {
        let (rare, after) = (self.new_block(), self.new_block());
        self.cursor.ins().brif(condition, rare, &[], after, &[]);
        self.switch_to(rare);
        self.cursor.func.layout.set_cold(rare);
        act(self);
        self.cursor.ins().jump(after, &[]);
        self.switch_to(after);
    }

    /// Comes last before a return.
    pub(super) fn leave_frame(&mut self) {
        if let Some(slot) = self.moving_slot(FIRST_FLOOR) {
            let first = self.read_slot(slot);
            self.rarely(first, |this| _ = this.call_stub(Stub::MoveFrame, &[first], &[]));
        }
    }

    /// The slot and the size of what says where the frame is now, if it moves.
    pub(super) fn frame_state(&self) -> Option<(Slot, u64)> {
        self.moving_slot(FLOOR).map(|slot| (slot, FLOOR))
    }

    pub(super) fn save_stack(&mut self) -> cl::Value {
        self.frame.moving.iter_mut().for_each(|moving| moving.has_saved_stack = true);
        self.top()
    }

    fn top(&mut self) -> cl::Value {
        match self.moving_slot(TOP) {
            Some(slot) => self.read_slot(slot),
            None => self.bits(types::I64, 0),
        }
    }

    pub(super) fn set_top(&mut self, top: cl::Value) {
        let [Some(top_slot), Some(floor_slot), Some(first_slot)] =
            [TOP, FLOOR, FIRST_FLOOR].map(|each| self.moving_slot(each))
        else {
            return;
        };
        // Below the floor the difference wraps, and so is too large as well.
        let floor = self.read_slot(floor_slot);
        let room = Num::new(64, self.cursor.ins().isub(top, floor));
        let must_move = self.compare_with(IntCC::UnsignedGreaterThan, &room, MOST_SPARE_ROOM);
        self.rarely(must_move, |this| {
            let floor = this.offset(top, SPARE_ROOM.wrapping_neg());
            let (old, first) =
                (this.call_stub(Stub::MoveFrame, &[floor], &[types::I64])[0], this.read_slot(first_slot));
            let first = this.cursor.ins().select(first, first, old);
            this.write_slot(first_slot, first);
            this.write_slot(floor_slot, floor);
        });
        self.write_slot(top_slot, top);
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
        Ok(self.aligned_address(slot, alignment))
    }

    /// The first address with this alignment in a slot that has the stack's.
    fn aligned_address(&mut self, slot: Slot, alignment: u64) -> cl::Value {
        let (start, spare) = (self.slot_address(slot), alignment.saturating_sub(STACK_ALIGNMENT));
        let beyond = self.offset(start, spare);
        if spare == 0 { start } else { self.with_immediate(Opcode::Band, beyond, alignment.wrapping_neg()) }
    }

    /// As [`room`](Self::room), for use within the call of one routine.
    pub(super) fn record(&mut self, size: u64, alignment: u64) -> Lowered<cl::Value> {
        let size = (size + alignment).next_power_of_two();
        let record = match self.frame.record {
            Some(record) if record.1 >= size => record,
            _ => (self.slot(size)?, size),
        };
        self.frame.record = Some(record);
        Ok(self.aligned_address(record.0, alignment))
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
        // What is made as a varying one would be freed by a `stackrestore` to an earlier mark.
        let is_too_large = |count: u64| {
            self.frame.moving.is_some_and(|moving| !moving.has_saved_stack)
                && (LARGEST_IN_MOVING_FRAME..MAX_FRAME_SIZE).contains(&size.saturating_mul(count))
        };
        let address = match self.fixed_count(op).filter(|&count| !is_too_large(count)) {
            Some(count) if alignment <= STACK_ALIGNMENT => {
                let slot = self.aligned_slot(size.saturating_mul(count), alignment)?;
                return self.hold(op.into(), Held::SlotAddress(slot));
            }
            Some(count) => self.room(size.saturating_mul(count), alignment)?,
            None => {
                let count = self.num(op.array_size(ir))?;
                let (count, top) = (self.widened(&count), self.top());
                let bytes = self.scale(count, size);
                self.check_stack(bytes);
                let below = self.cursor.ins().isub(top, bytes);
                let aligned = self.with_immediate(Opcode::Band, below, alignment.max(STACK_ALIGNMENT).wrapping_neg());
                self.set_top(aligned);
                aligned
            }
        };
        self.set_result(op.into(), [address])
    }
}
