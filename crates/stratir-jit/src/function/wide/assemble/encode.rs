//! The bytes of instructions, and of the constants that follow them.

use hashbrown::HashMap;

use super::super::opcodes::{self, Bank, Form, Opcode, VECTOR_BYTES};
use super::super::program::Bytes;
use super::registers::RECORD;

const ZERO_UPPER_HALVES: [u8; 3] = [0xc5, 0xf8, 0x77];
const RETURN: u8 = 0xc3;
const TRAP: u8 = 0xcc;

/// In the field for a base these numbers do not mean `rsp` and `rbp`.
const HAS_INDEX: u8 = 4;
const HAS_NO_BASE: u8 = 5;

/// The operand of an instruction that may be in memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Register(u8),
    Memory {
        base: u8,
        index: Option<u8>,
        offset: i32,
    },
    /// The constant with this index.
    Constant(usize),
}

impl Place {
    pub(super) fn in_record(offset: i32) -> Self {
        Self::Memory { base: RECORD, index: None, offset }
    }
}

#[derive(Default)]
pub(super) struct Encoder {
    pub(super) code: Vec<u8>,
    constants: Vec<Bytes>,
    indices: HashMap<Bytes, usize>,
    /// The offset of a displacement, that of the end of its instruction, and the index of its constant.
    references: Vec<(usize, usize, usize)>,
}

impl Encoder {
    pub(super) fn constant(&mut self, bytes: Bytes) -> Place {
        Place::Constant(*self.indices.entry(bytes).or_insert_with(|| {
            self.constants.push(bytes);
            self.constants.len() - 1
        }))
    }

    /// Writes an instruction by its fields. `other` is the register in the VEX prefix, or zero if it has none.
    pub(super) fn emit(&mut self, opcode: Opcode, register: u8, other: u8, place: Place, immediate: Option<u8>) {
        let (base, index) = match place {
            Place::Register(base) => (base, 0),
            Place::Memory { base, index, .. } => (base, index.unwrap_or(0)),
            Place::Constant(_) => (0, 0),
        };
        let high_bits = (register >> 3) << 2 | (index >> 3) << 1 | base >> 3;
        let long = u8::from(opcode.is_long);
        // VEX holds the numbers of registers inverted.
        let last = (!other & 15) << 3 | u8::from(opcode.is_wide) << 2 | opcode.prefix;
        if !opcode.is_vex {
            self.code.push(0x40 | long << 3 | high_bits);
            self.code.extend((opcode.map == 1).then_some(0x0f));
        } else if opcode.map == 1 && long == 0 && high_bits & 3 == 0 {
            self.code.extend([0xc5, (!high_bits & 4) << 5 | last]);
        } else {
            self.code.extend([0xc4, (!high_bits & 7) << 5 | opcode.map, long << 7 | last]);
        }
        self.code.push(opcode.byte);
        self.operands((register & 7) << 3, place, usize::from(immediate.is_some()));
        self.code.extend(immediate);
    }

    /// The ModRM byte, whose middle is `register`, and what follows it up to the immediate.
    fn operands(&mut self, register: u8, place: Place, immediate_size: usize) {
        match place {
            Place::Register(number) => self.code.push(0xc0 | register | number & 7),
            Place::Constant(index) => {
                self.code.push(register | HAS_NO_BASE);
                self.references.push((self.code.len(), self.code.len() + 4 + immediate_size, index));
                self.code.extend([0; 4]);
            }
            Place::Memory { base, index, offset } => {
                let (mode, size) = match i8::try_from(offset) {
                    Ok(0) if base & 7 != HAS_NO_BASE => (0x00, 0),
                    Ok(_) => (0x40, 1),
                    Err(_) => (0x80, 4),
                };
                if index.is_some() || base & 7 == HAS_INDEX {
                    // As an index, the same number means that there is none.
                    let index = index.unwrap_or(HAS_INDEX);
                    self.code.extend([mode | register | HAS_INDEX, (index & 7) << 3 | base & 7]);
                } else {
                    self.code.push(mode | register | base & 7);
                }
                self.code.extend(&offset.to_le_bytes()[..size]);
            }
        }
    }

    /// Writes an instruction from its result and its sources, less the one that a multiply-add overwrites.
    pub(super) fn instruction(&mut self, opcode: Opcode, result: u8, sources: &[Place], immediate: Option<u8>) {
        let register = |at: usize| match sources.get(at) {
            Some(&Place::Register(number)) => number,
            _ => 0,
        };
        match (opcode.form, sources) {
            (Form::Shift(kind), _) => self.emit(opcode, kind, result, sources[0], immediate),
            (Form::Outward, _) => self.emit(opcode, register(0), 0, Place::Register(result), immediate),
            (Form::Store, _) => self.emit(opcode, register(1), register(2), sources[0], immediate),
            (Form::Compare, _) => self.emit(opcode, register(0), 0, sources[1], None),
            (Form::Blend, _) => self.emit(opcode, result, register(0), sources[1], Some(register(2) << 4)),
            (_, &[only]) => self.emit(opcode, result, 0, only, immediate),
            _ => self.emit(opcode, result, register(0), sources[1], immediate),
        }
    }

    /// Like all moves, it leaves the flags alone.
    pub(super) fn copy(&mut self, bank: Bank, to: u8, from: Place) {
        if from != Place::Register(to) {
            self.emit(opcodes::copy(bank), to, 0, from, None);
        }
    }

    pub(super) fn spill(&mut self, bank: Bank, slot: i32, from: u8) {
        self.emit(opcodes::spill(bank), from, 0, Place::in_record(slot), None);
    }

    pub(super) fn branch_back(&mut self, condition: u8, to: usize) {
        let distance = |size: usize| (to as i64 - (self.code.len() + size) as i64) as i32;
        match (i8::try_from(distance(2)), distance(6)) {
            (Ok(short), _) => self.code.extend([0x70 | condition, short.cast_unsigned()]),
            (Err(_), long) => self.code.extend([0x0f, 0x80 | condition].into_iter().chain(long.to_le_bytes())),
        }
    }

    /// Ends the routine. The constants are aligned if the offset `aligned` is.
    pub(super) fn finish(mut self, aligned: usize) -> Vec<u8> {
        // Code that uses only the lower halves is slow on some processors while the upper ones hold anything.
        self.code.extend(ZERO_UPPER_HALVES);
        self.code.push(RETURN);
        let size = VECTOR_BYTES as usize;
        let start = aligned + (self.code.len() - aligned).next_multiple_of(size);
        self.code.resize(start, TRAP);
        self.code.extend(self.constants.as_flattened());
        for (offset, end, index) in self.references {
            let distance = (start + index * size - end) as u32;
            self.code[offset..offset + 4].copy_from_slice(&distance.to_le_bytes());
        }
        self.code
    }
}
