//! Where arguments and results go under the x86-64 System V convention, as LLVM applies it to its IR.
//!
//! Cranelift knows neither variadic functions nor aggregates, so places are assigned here. Its signatures then list
//! only the registers in use, followed by the words on the stack.

use cranelift_codegen::ir::{self as cl, InstBuilder, MemFlagsData, types};
use smallvec::SmallVec;

use super::memory::Access;
use super::{Num, Parts, Translator};
use crate::Lowered;
use crate::spread::{Class, Field, Spread, container};

pub(super) const INTEGER_REGISTERS: usize = 6;
pub(super) const FLOAT_REGISTERS: usize = 8;

/// Each word on the stack is an operand of the call.
const MAX_STACK_BYTES: u64 = 1 << 16;

/// The types of the registers that carry a value.
pub(super) type Carriers = SmallVec<[cl::Type; 4]>;

#[derive(Clone, Copy)]
pub(super) enum Place {
    /// The next free register of its class.
    Register,
    Stack(u64),
}

/// How much is taken by the arguments so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Taken {
    pub(super) integers: usize,
    pub(super) floats: usize,
    pub(super) stack: u64,
}

impl Taken {
    pub(super) fn on_stack(&mut self, size: u64, alignment: u64) -> Lowered<u64> {
        let offset = self.stack.next_multiple_of(alignment.max(8));
        if alignment > 16 || size > MAX_STACK_BYTES || offset > MAX_STACK_BYTES {
            return Err(format!("arguments on the stack can take {MAX_STACK_BYTES} bytes, and be aligned to 16"));
        }
        self.stack = offset + size.next_multiple_of(8);
        Ok(offset)
    }

    /// Places the carriers of one value.
    pub(super) fn place(&mut self, spread: &Spread) -> Lowered<SmallVec<[(cl::Type, Place); 4]>> {
        let mut places = SmallVec::new();
        for &field in &spread.fields {
            // The halves of an `i128` stay together.
            let is_pair = field.width == 128 && !field.is_vector;
            let is_spilled = is_pair && self.integers + 2 > INTEGER_REGISTERS;
            if is_spilled {
                self.on_stack(0, 16)?;
            }
            for ty in carriers(&[field])? {
                let place = if ty.is_int() && self.integers < INTEGER_REGISTERS && !is_spilled {
                    self.integers += 1;
                    Place::Register
                } else if !ty.is_int() && self.floats < FLOAT_REGISTERS {
                    self.floats += 1;
                    Place::Register
                } else {
                    Place::Stack(self.on_stack(ty.bytes().into(), ty.bytes().into())?)
                };
                places.push((ty, place));
            }
        }
        Ok(places)
    }
}

/// Whether a field travels whole in one SSE register, laid out as in memory.
fn is_packed(field: Field) -> bool {
    match field.class {
        Class::Foreign if !field.is_vector => true,
        _ => field.lanes > 1 && matches!(field.width, 8 | 16 | 32 | 64) && field.width * field.lanes <= 128,
    }
}

/// Whether other compilers' code passes a value as ours does. We pass the lanes of other vectors one by one.
pub(super) fn is_standard(spread: &Spread) -> bool {
    spread.fields.iter().all(|&field| field.lanes == 1 || is_packed(field))
}

fn carriers(fields: &[Field]) -> Lowered<Carriers> {
    let mut types = Carriers::new();
    for &field in fields {
        match field.class {
            Class::Foreign if field.width == 80 => return Err("an f80 cannot be passed or returned".into()),
            _ if is_packed(field) => types.push(types::I64X2),
            Class::Float => types.extend(std::iter::repeat_n(field.part_type(), field.part_count())),
            _ => types.extend(std::iter::repeat_n(container(field.width.max(32)), field.part_count())),
        }
    }
    Ok(types)
}

/// The registers that return a value, or `None` if the caller passes a pointer to memory for it.
pub(super) fn result_carriers(spread: &Spread) -> Lowered<Option<Carriers>> {
    let types = carriers(&spread.fields)?;
    let integers = types.iter().filter(|ty| ty.is_int()).count();
    // LLVM returns in `rax`, `rdx` and `rcx`, one more than C needs, and in two SSE registers.
    Ok((integers <= 3 && types.len() - integers <= 2).then_some(types))
}

impl Translator<'_, '_> {
    /// From the parts of a value to what its carriers hold.
    pub(super) fn pack(&mut self, spread: &Spread, mut parts: &[cl::Value], is_signed: bool) -> Lowered<Parts> {
        let mut carried = Parts::new();
        for &field in &spread.fields {
            let own;
            (own, parts) = parts.split_at(field.part_count());
            if is_packed(field) {
                // Lanes are separate values here, and are gathered in one register by way of memory.
                let scratch = self.scratch()?;
                self.store(&[Field { offset: 0, ..field }], own, scratch);
                carried.push(self.load_part(types::I64X2, scratch));
            } else if field.width < 64 && field.class != Class::Float {
                let width = container(field.width.max(32)).bits();
                carried
                    .extend(own.iter().map(|&part| self.resize(&Num::new(field.width, part), width, is_signed).low()));
            } else {
                carried.extend_from_slice(own);
            }
        }
        Ok(carried)
    }

    /// Undoes [`pack`](Self::pack). Nothing is assumed of the spare bits in a carrier.
    pub(super) fn unpack(&mut self, spread: &Spread, carried: Parts) -> Lowered<Parts> {
        let (mut carried, mut parts) = (carried.into_iter(), Parts::new());
        for &field in &spread.fields {
            for _ in 0..if is_packed(field) { 1 } else { field.lanes } {
                let limbs: Parts = carried.by_ref().take(if is_packed(field) { 1 } else { field.limbs() }).collect();
                if is_packed(field) {
                    let scratch = self.scratch()?;
                    self.store_part(limbs[0], scratch);
                    parts.extend(self.load(&[Field { offset: 0, ..field }], scratch));
                } else if field.class == Class::Float {
                    parts.extend(limbs);
                } else {
                    let width = self.type_of(limbs[0]).bits() * limbs.len() as u32;
                    parts.extend(self.resize(&Num { width, limbs }, field.width, false).limbs);
                }
            }
        }
        Ok(parts)
    }

    /// Sixteen bytes of the frame, for use within one op.
    pub(super) fn scratch(&mut self) -> Lowered<Access> {
        let slot = self.frame.scratch.map_or_else(|| self.slot(16), Ok)?;
        self.frame.scratch = Some(slot);
        Ok(Access::new(self.slot_address(slot)))
    }

    /// What a carrier holds, as words for the stack.
    pub(super) fn stack_words(&mut self, carried: cl::Value) -> Lowered<Parts> {
        let ty = self.type_of(carried);
        if ty.is_vector() {
            let scratch = self.scratch()?;
            self.store_part(carried, scratch);
            return Ok(self.load_integer(128, scratch).limbs);
        }
        let bits =
            if ty.is_int() { carried } else { self.cursor.ins().bitcast(ty.as_int(), MemFlagsData::new(), carried) };
        Ok(self.resize(&Num::new(ty.bits(), bits), 64, false).limbs)
    }
}
