//! The instructions of x86-64 that routines are made of.

use stratir::num::{FloatComparison, IntComparison, IntOp};

/// The bytes in a vector register.
pub(super) const VECTOR_BYTES: u32 = crate::target::WIDE_BITS / 8;

/// The kind of register that a value needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Bank {
    General,
    Vector,
}

/// What the sources of an instruction are, and which of them may be in memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Form {
    /// Its last source may be in memory.
    Plain,
    /// Likewise, and the result overwrites the first.
    InPlace,
    /// Two vectors, of which the second may be in memory, and a mask that picks its lanes.
    Blend,
    /// Two factors and an addend. The result overwrites any of them, and any other may be in memory.
    MultiplyAdd,
    /// A register, and an immediate. The number tells the kinds of shift apart.
    Shift(u8),
    /// A register, with the result in the field that is usually for memory.
    Outward,
    /// An address, a register, and perhaps a mask.
    Store,
    /// As `Plain`, but the result is in the flags.
    Compare,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Opcode {
    /// Whether it has a VEX prefix, and not REX.
    pub(super) is_vex: bool,
    /// VEX's numbers for the implied prefix and for the bytes that precede `byte`.
    pub(super) prefix: u8,
    pub(super) map: u8,
    pub(super) byte: u8,
    /// The bit W, which mostly asks for 64 bits.
    pub(super) is_long: bool,
    /// Whether it works on 256 bits, and not on 128.
    pub(super) is_wide: bool,
    pub(super) form: Form,
    /// Where its result goes.
    pub(super) bank: Bank,
    /// How many bytes it reads of a source in memory.
    pub(super) reads: u32,
    pub(super) commutes: bool,
}

const NONE: u8 = 0;
const P66: u8 = 1;
const PF3: u8 = 2;
const PF2: u8 = 3;

const fn vex(prefix: u8, map: u8, byte: u8) -> Opcode {
    let (form, bank, reads) = (Form::Plain, Bank::Vector, VECTOR_BYTES);
    Opcode { is_vex: true, prefix, map, byte, is_long: false, is_wide: true, form, bank, reads, commutes: false }
}

const fn general(map: u8, byte: u8) -> Opcode {
    Opcode { is_vex: false, is_long: true, bank: Bank::General, reads: 8, ..vex(NONE, map, byte) }
}

impl Opcode {
    const fn with_form(self, form: Form) -> Self {
        Self { form, ..self }
    }

    const fn commuting(self) -> Self {
        Self { commutes: true, ..self }
    }

    const fn reading(self, reads: u32) -> Self {
        Self { reads, ..self }
    }

    const fn long_if(self, is_long: bool) -> Self {
        Self { is_long, ..self }
    }

    const fn narrow(self) -> Self {
        Self { is_wide: false, ..self }
    }

    /// Whether it only brings its source into a register, whose lowest bytes are then those that it read.
    pub(super) fn is_vector_load(self) -> bool {
        self.reads.is_power_of_two() && self == load(self.reads)
    }
}

/// The position of a width among 8, 16, 32 and 64.
fn rank(width: u32) -> usize {
    width.ilog2() as usize - 3
}

pub(super) const ADDRESS: Opcode = general(0, 0x8d);
pub(super) const WORD_TO_VECTOR: Opcode = vex(P66, 1, 0x6e).long_if(true).narrow().reading(8);
pub(super) const VECTOR_TO_WORD: Opcode =
    Opcode { bank: Bank::General, ..vex(P66, 1, 0x7e).long_if(true).narrow().with_form(Form::Outward) };

/// From a register or from memory.
pub(super) fn copy(bank: Bank) -> Opcode {
    if bank == Bank::General { general(0, 0x8b) } else { load(VECTOR_BYTES) }
}

pub(super) fn spill(bank: Bank) -> Opcode {
    if bank == Bank::General { general(0, 0x89).with_form(Form::Store) } else { store(VECTOR_BYTES) }
}

/// The operations on words whose low bits do not depend on the high bits of their sources.
pub(super) fn on_words(operation: IntOp) -> Option<Opcode> {
    let opcode = match operation {
        IntOp::Sub => return Some(general(0, 0x2b).with_form(Form::InPlace)),
        IntOp::Add => general(0, 0x03),
        IntOp::Mul => general(1, 0xaf),
        IntOp::And => general(0, 0x23),
        IntOp::Or => general(0, 0x0b),
        IntOp::Xor => general(0, 0x33),
        _ => return None,
    };
    Some(opcode.with_form(Form::InPlace).commuting())
}

/// Extends the lowest `width` bits of a register, or those in memory, to a word.
pub(super) fn extend_word(width: u32, is_signed: bool) -> Opcode {
    let opcode = match (width, is_signed) {
        (8, _) => general(1, if is_signed { 0xbe } else { 0xb6 }),
        (16, _) => general(1, if is_signed { 0xbf } else { 0xb7 }),
        (32, true) => general(0, 0x63),
        _ => general(0, 0x8b).long_if(width == 64),
    };
    opcode.reading(width / 8)
}

/// For 32 or 64 bits.
pub(super) fn compare_words(width: u32) -> Opcode {
    general(0, 0x3b).long_if(width == 64).with_form(Form::Compare)
}

/// The number of a condition on the flags. Its last bit negates it.
pub(super) fn condition(comparison: IntComparison) -> u8 {
    match comparison {
        IntComparison::Ult => 0x2,
        IntComparison::Uge => 0x3,
        IntComparison::Eq => 0x4,
        IntComparison::Ne => 0x5,
        IntComparison::Ule => 0x6,
        IntComparison::Ugt => 0x7,
        IntComparison::Slt => 0xc,
        IntComparison::Sge => 0xd,
        IntComparison::Sle => 0xe,
        _ => 0xf,
    }
}

/// Fills a register with copies of this many bytes, which is a power of two. Only 16 cannot come from a register.
pub(super) fn load(bytes: u32) -> Opcode {
    let opcode = match bytes {
        VECTOR_BYTES => vex(NONE, 1, 0x10),
        _ => vex(P66, 2, [0x78, 0x79, 0x18, 0x19, 0x1a][bytes.ilog2() as usize]),
    };
    opcode.reading(bytes)
}

/// Stores the lowest bytes of a register. For one or two, it needs the index of the lane as its immediate.
pub(super) fn store(bytes: u32) -> Opcode {
    let opcode = match bytes {
        1 => vex(P66, 3, 0x14),
        2 => vex(P66, 3, 0x15),
        4 => vex(PF3, 1, 0x11),
        8 => vex(PF2, 1, 0x11),
        _ => vex(NONE, 1, 0x11),
    };
    Opcode { is_wide: bytes == VECTOR_BYTES, ..opcode.with_form(Form::Store) }
}

/// These two take lanes of 32 or 64 bits.
pub(super) fn masked_load(width: u32) -> Opcode {
    vex(P66, 2, if width == 32 { 0x2c } else { 0x2d })
}

pub(super) fn masked_store(width: u32) -> Opcode {
    vex(P66, 2, if width == 32 { 0x2e } else { 0x2f }).with_form(Form::Store)
}

/// The instructions that are alike for `f32` and `f64`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnFloats {
    SquareRoot = 0x51,
    And = 0x54,
    /// It inverts its first source.
    AndNot = 0x55,
    Or = 0x56,
    Xor = 0x57,
    Add = 0x58,
    Multiply = 0x59,
    Subtract = 0x5c,
    /// The first source if it is less than the second, and otherwise the second.
    Lesser = 0x5d,
    Divide = 0x5e,
    /// Likewise, if it is greater.
    Greater = 0x5f,
    Compare = 0xc2,
}

pub(super) fn on_floats(operation: OnFloats, width: u32) -> Opcode {
    use OnFloats::*;
    let opcode = vex(if width == 32 { NONE } else { P66 }, 1, operation as u8);
    Opcode { commutes: matches!(operation, And | Or | Xor | Add | Multiply), ..opcode }
}

/// The immediate of [`OnFloats::Compare`].
pub(super) fn predicate(comparison: FloatComparison) -> u8 {
    use FloatComparison::*;
    match comparison {
        Oeq => 0x00,
        Uno => 0x03,
        Une => 0x04,
        Ord => 0x07,
        Ueq => 0x08,
        False => 0x0b,
        One => 0x0c,
        Olt => 0x11,
        Ole => 0x12,
        Uge => 0x15,
        Ugt => 0x16,
        Ult => 0x19,
        Ule => 0x1a,
        Oge => 0x1d,
        Ogt => 0x1e,
        _ => 0x0f,
    }
}

/// The immediate of [`round`]. Each has the bit that keeps it from raising an exception.
#[derive(Clone, Copy)]
pub(super) enum Rounding {
    Nearest = 8,
    Down = 9,
    Up = 10,
    ToZero = 11,
    ByMode = 12,
}

pub(super) fn round(width: u32) -> Opcode {
    vex(P66, 3, if width == 32 { 0x08 } else { 0x09 })
}

/// The variant whose result overwrites a factor, with the other in memory. The other two follow at these distances.
pub(super) fn multiply_add(width: u32) -> Opcode {
    vex(P66, 2, 0x98).long_if(width == 64).with_form(Form::MultiplyAdd)
}
pub(super) const ADDEND_IN_MEMORY: u8 = 0x10;
pub(super) const ADDEND_OVERWRITTEN: u8 = 0x20;

pub(super) const I32_TO_F32: Opcode = vex(NONE, 1, 0x5b);
pub(super) const F32_TO_I32: Opcode = vex(PF3, 1, 0x5b);
/// These two read the lower half of their source.
pub(super) const I32_TO_F64: Opcode = vex(PF3, 1, 0xe6).reading(16);
pub(super) const F16_TO_F32: Opcode = vex(P66, 2, 0x13).reading(16);
pub(super) const F32_TO_F16: Opcode = vex(P66, 3, 0x1d).with_form(Form::Outward);
pub(super) const F32_TO_F64: Opcode = vex(NONE, 1, 0x5a).reading(16);
/// These two fill the lower half of their result.
pub(super) const F64_TO_I32: Opcode = vex(P66, 1, 0xe6);
pub(super) const F64_TO_F32: Opcode = vex(P66, 1, 0x5a);

pub(super) const AND: Opcode = vex(P66, 1, 0xdb).commuting();
pub(super) const OR: Opcode = vex(P66, 1, 0xeb).commuting();
pub(super) const XOR: Opcode = vex(P66, 1, 0xef).commuting();
/// The whole product of the lower halves of each lane of 64 bits.
pub(super) const MULTIPLY_HALVES: Opcode = vex(P66, 1, 0xf4).commuting();

/// An operation on lanes of integers, if it is one instruction.
pub(super) fn on_integers(operation: IntOp, width: u32) -> Option<Opcode> {
    let in_map_2 = |byte| vex(P66, 2, byte);
    let pick = |choices: &[(u8, u8)]| choices.get(rank(width)).map(|&(map, byte)| vex(P66, map, byte));
    let opcode = match operation {
        IntOp::Sub => return pick(&[(1, 0xf8), (1, 0xf9), (1, 0xfa), (1, 0xfb)]),
        IntOp::Shl if width >= 32 => return Some(in_map_2(0x47).long_if(width == 64)),
        IntOp::LShr if width >= 32 => return Some(in_map_2(0x45).long_if(width == 64)),
        IntOp::AShr if width == 32 => return Some(in_map_2(0x46)),
        IntOp::And => AND,
        IntOp::Or => OR,
        IntOp::Xor => XOR,
        IntOp::Add => pick(&[(1, 0xfc), (1, 0xfd), (1, 0xfe), (1, 0xd4)])?,
        IntOp::Mul if width == 16 => vex(P66, 1, 0xd5),
        IntOp::Mul if width == 32 => in_map_2(0x40),
        IntOp::SMin => pick(&[(2, 0x38), (1, 0xea), (2, 0x39)])?,
        IntOp::SMax => pick(&[(2, 0x3c), (1, 0xee), (2, 0x3d)])?,
        IntOp::UMin => pick(&[(1, 0xda), (2, 0x3a), (2, 0x3b)])?,
        IntOp::UMax => pick(&[(1, 0xde), (2, 0x3e), (2, 0x3f)])?,
        _ => return None,
    };
    Some(opcode.commuting())
}

/// A shift of all lanes by its immediate, if it is one instruction.
pub(super) fn shift(operation: IntOp, width: u32) -> Option<Opcode> {
    let kind = match operation {
        IntOp::LShr => 2,
        IntOp::AShr if width < 64 => 4,
        IntOp::Shl => 6,
        _ => return None,
    };
    (width > 8).then(|| vex(P66, 1, 0x70 + rank(width) as u8).with_form(Form::Shift(kind)))
}

pub(super) fn equal(width: u32) -> Opcode {
    if width == 64 { vex(P66, 2, 0x29) } else { vex(P66, 1, 0x74 + rank(width) as u8) }.commuting()
}

/// With signs.
pub(super) fn greater(width: u32) -> Opcode {
    if width == 64 { vex(P66, 2, 0x37) } else { vex(P66, 1, 0x64 + rank(width) as u8) }
}

pub(super) fn magnitude(width: u32) -> Option<Opcode> {
    (width < 64).then(|| vex(P66, 2, 0x1c + rank(width) as u8))
}

/// Doubles the width of the lanes in the lower half of its source.
pub(super) fn widen(width: u32, is_signed: bool) -> Opcode {
    vex(P66, 2, [0x00, 0x03, 0x05][rank(width)] + if is_signed { 0x20 } else { 0x30 }).reading(16)
}

/// Halves lanes of 16 or 32 bits, with saturation. Each half of the result has those of that half of both sources.
pub(super) fn pack(width: u32, is_signed: bool) -> Opcode {
    match (width, is_signed) {
        (16, true) => vex(P66, 1, 0x63),
        (16, false) => vex(P66, 1, 0x67),
        (_, true) => vex(P66, 1, 0x6b),
        (_, false) => vex(P66, 2, 0x2b),
    }
}

pub(super) fn blend(width: u32) -> Opcode {
    vex(P66, 3, if width >= 32 { 0x4a } else { 0x4c }).with_form(Form::Blend)
}

/// Each bit of its immediate takes 32 bits from the second source.
pub(super) const BLEND_BY_IMMEDIATE: Opcode = vex(P66, 3, 0x02);
/// In each half, two lanes of 32 bits from either source.
pub(super) const SHUFFLE_PAIRS: Opcode = vex(NONE, 1, 0xc6);
/// The second source has the index of each byte, within its half.
pub(super) const SHUFFLE_BYTES: Opcode = vex(P66, 2, 0x00);
/// The first source has the index of each lane of 32 bits.
pub(super) const PERMUTE_32: Opcode = vex(P66, 2, 0x36);
pub(super) const PERMUTE_64: Opcode = vex(P66, 3, 0x00).long_if(true);
/// The immediate of these two says which half.
pub(super) const INSERT_HALF: Opcode = vex(P66, 3, 0x38).reading(16);
pub(super) const EXTRACT_HALF: Opcode = vex(P66, 3, 0x39).with_form(Form::Outward);
