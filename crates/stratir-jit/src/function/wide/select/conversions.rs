//! Conversions between the widths of lanes, and between integers and floats.

use stratir::num::{FloatComparison, FloatFormat, IntOp};

use super::super::opcodes::{self, OnFloats, Opcode, Rounding};
use super::super::program::{Node, Program};
use super::Vector;
use super::floats::float_bits;
use crate::spread::{Class, Field};

const TWO_TO_32: f64 = (1u64 << 32) as f64;
/// From here to twice this, the low bits of an `f64` count in ones.
const TWO_TO_52: f64 = (1u64 << 52) as f64;
/// The immediates that pick the even lanes of 32 bits from two sources, and that swap the middle lanes of 64 bits.
const EVEN_LANES: u8 = 0b10_00_10_00;
const MIDDLE_SWAPPED: u8 = 0b11_01_10_00;
/// The immediate that blends in the upper half of each lane of 64 bits.
const UPPER_HALVES: u8 = 0b1010_1010;

impl Program {
    /// Only the classes and widths of the fields count.
    pub(super) fn convert(&mut self, vector: &Vector, from: Field, to: Field, is_signed: bool) -> Vector {
        match (from.class, to.class) {
            _ if from.width == 1 && to.width == 1 => vector.clone(),
            _ if from.width == 1 => {
                let bits = match (to.class, is_signed) {
                    (Class::Float, _) => float_bits(to.width, if is_signed { -1.0 } else { 1.0 }),
                    (_, true) => return self.resize_mask(vector, to.width),
                    (_, false) => 1,
                };
                let mask = self.resize_mask(vector, to.width);
                self.map([&mask], |this, [mask]| this.with_bits(opcodes::AND, to.width, mask, bits))
            }
            (Class::Integer, _) if to.width == 1 => self.map([vector], |this, [part]| {
                let lowest = this.with_bits(opcodes::AND, from.width, part, 1);
                this.with_bits(opcodes::equal(from.width), from.width, lowest, 1)
            }),
            (Class::Integer, Class::Integer) => self.resize(vector, to.width, is_signed),
            (Class::Integer, _) => self.integers_to_floats(vector, to.width, is_signed),
            (_, Class::Integer) => {
                let integers = self.floats_to_integers(vector, to.width < 32 || to.width == 32 && is_signed);
                self.convert(&integers, Field::integer(integers.width), to, false)
            }
            _ => self.resize_floats(vector, to.width),
        }
    }

    /// Converts between `f32` and a float of 16 bits. Every processor with AVX2 has the instructions for `f16`.
    pub(super) fn convert_halves(&mut self, vector: &Vector, from: FloatFormat, to: FloatFormat) -> Option<Vector> {
        use FloatFormat::{Bf16, F16, F32};
        const TO_NEAREST_EVEN: u8 = 0;
        Some(match (from, to) {
            (F16, F32) => self.widen(vector, opcodes::F16_TO_F32),
            (F32, F16) => self.narrow(vector, |this, pair| {
                let halves = pair.map(|part| this.apply_with(opcodes::F32_TO_F16, &[part], TO_NEAREST_EVEN));
                this.apply_with(opcodes::INSERT_HALF, &halves, 1)
            }),
            (Bf16, F32) => {
                let words = self.resize(vector, 32, false);
                self.map([&words], |this, [part]| this.shift(IntOp::Shl, 32, part, 16))
            }
            (F32, Bf16) => {
                let words = self.map([vector], |this, [part]| this.upper_half_rounded(part));
                self.resize(&words, 16, false)
            }
            _ => return None,
        })
    }

    /// The `bf16` that is nearest to each `f32`, in the lower half of its lane.
    fn upper_half_rounded(&mut self, bits: Node) -> Node {
        const UNDER_HALF: u64 = 0x7fff;
        const QUIET: u64 = 0x40;
        // Adding the last bit that stays makes ties go to even. A NaN could round to an infinity.
        let upper = self.shift(IntOp::LShr, 32, bits, 16);
        let (last, raised) = (self.with_bits(opcodes::AND, 32, upper, 1), self.splat(32, UNDER_HALF));
        let raised = self.integer(IntOp::Add, 32, bits, raised);
        let sum = self.integer(IntOp::Add, 32, raised, last);
        let (rounded, nan) = (self.shift(IntOp::LShr, 32, sum, 16), self.with_bits(opcodes::OR, 32, upper, QUIET));
        let is_nan = self.compare_floats(FloatComparison::Uno, 32, bits, bits);
        self.choose(32, is_nan, nan, rounded)
    }

    /// Doubles the width, with an instruction that reads half a register.
    fn widen(&mut self, vector: &Vector, opcode: Opcode) -> Vector {
        self.build(vector, 2 * vector.width, |this, at| {
            let part = vector.parts[at / 2];
            let half = if at % 2 == 0 { part } else { this.apply_with(opcodes::EXTRACT_HALF, &[part], 1) };
            this.apply(opcode, &[half])
        })
    }

    /// Halves the width, by making one register of each two.
    fn narrow(&mut self, vector: &Vector, mut join: impl FnMut(&mut Self, [Node; 2]) -> Node) -> Vector {
        let last = vector.parts.len() - 1;
        self.build(vector, vector.width / 2, |this, at| {
            join(this, [2 * at, last.min(2 * at + 1)].map(|at| vector.parts[at]))
        })
    }

    /// Halves the width, with an instruction that fills half a register.
    fn narrow_with(&mut self, vector: &Vector, opcode: Opcode) -> Vector {
        self.narrow(vector, |this, pair| {
            let halves = pair.map(|part| this.apply(opcode, &[part]));
            this.apply_with(opcodes::INSERT_HALF, &halves, 1)
        })
    }

    /// Extends or truncates integers.
    pub(super) fn resize(&mut self, vector: &Vector, width: u32, is_signed: bool) -> Vector {
        self.resize_lanes(vector, width, is_signed, false)
    }

    /// Any other vector must have this width already.
    pub(super) fn resize_mask(&mut self, mask: &Vector, width: u32) -> Vector {
        if mask.is_splat { mask.spread_over(width, mask.lanes) } else { self.resize_lanes(mask, width, true, true) }
    }

    fn resize_lanes(&mut self, vector: &Vector, width: u32, is_signed: bool, is_mask: bool) -> Vector {
        let mut vector = vector.clone();
        while vector.width < width {
            vector = self.widen(&vector, opcodes::widen(vector.width, is_signed));
        }
        while vector.width > width {
            let from = vector.width;
            vector = self.narrow(&vector, |this, mut pair| {
                // Packing saturates, which leaves a mask alone, and a lane whose upper half is clear.
                if from < 64 && !is_mask {
                    pair = pair.map(|part| this.with_bits(opcodes::AND, from, part, (1 << (from / 2)) - 1));
                }
                let interleaved = match from {
                    64 => this.apply_with(opcodes::SHUFFLE_PAIRS, &pair, EVEN_LANES),
                    _ => this.apply(opcodes::pack(from, is_mask), &pair),
                };
                this.apply_with(opcodes::PERMUTE_64, &[interleaved], MIDDLE_SWAPPED)
            });
        }
        vector
    }

    fn resize_floats(&mut self, vector: &Vector, width: u32) -> Vector {
        match (vector.width, width) {
            (32, 64) => self.widen(vector, opcodes::F32_TO_F64),
            (64, 32) => self.narrow_with(vector, opcodes::F64_TO_F32),
            _ => vector.clone(),
        }
    }

    fn integers_to_floats(&mut self, vector: &Vector, width: u32, is_signed: bool) -> Vector {
        if vector.width < 32 || vector.width == 32 && is_signed {
            let integers = self.resize(vector, 32, is_signed);
            return match width {
                32 => self.map([&integers], |this, part| this.apply(opcodes::I32_TO_F32, &part)),
                _ => self.widen(&integers, opcodes::I32_TO_F64),
            };
        } else if vector.width == 32 && width == 32 {
            // Both halves convert exactly, so only their sum is rounded.
            return self.map([vector], |this, [part]| {
                let halves = [this.shift(IntOp::LShr, 32, part, 16), this.with_bits(opcodes::AND, 32, part, 0xffff)];
                let [high, low] = halves.map(|half| this.apply(opcodes::I32_TO_F32, &[half]));
                let scale = this.splat(32, float_bits(32, 65536.0));
                this.apply(opcodes::multiply_add(32), &[high, scale, low])
            });
        }
        let integers = self.resize(vector, 64, is_signed);
        let doubles = self.map([&integers], |this, [part]| {
            let part = if width == 32 { this.keep_53_bits(part, is_signed) } else { part };
            this.long_to_double(part, is_signed)
        });
        self.resize_floats(&doubles, width)
    }

    /// Folds the bits of a large integer that no `f64` has room for into the next one, so that it is rounded only once.
    fn keep_53_bits(&mut self, part: Node, is_signed: bool) -> Node {
        const LOST: u64 = (1 << 11) - 1;
        let (lost, all_lost) = (self.with_bits(opcodes::AND, 64, part, LOST), self.splat(64, LOST));
        let carried = self.integer(IntOp::Add, 64, lost, all_lost);
        let sticky = self.integer(IntOp::Or, 64, part, carried);
        let folded = self.with_bits(opcodes::AND, 64, sticky, !LOST);
        let magnitude = if is_signed { self.magnitude(64, part) } else { part };
        let excess = self.shift(IntOp::LShr, 64, magnitude, 53);
        let is_small = self.with_bits(opcodes::equal(64), 64, excess, 0);
        self.choose(64, is_small, part, folded)
    }

    /// Puts each half in the low bits of a float. Taking the excess from the upper one is exact, so only the sum rounds.
    fn long_to_double(&mut self, part: Node, is_signed: bool) -> Node {
        let upper_bits = (TWO_TO_52 * TWO_TO_32).to_bits() | u64::from(is_signed) << 31;
        let (lower_bits, high) = (self.splat(64, TWO_TO_52.to_bits()), self.shift(IntOp::LShr, 64, part, 32));
        let low = self.apply_with(opcodes::BLEND_BY_IMMEDIATE, &[part, lower_bits], UPPER_HALVES);
        let high = self.with_bits(opcodes::XOR, 64, high, upper_bits);
        let high = self.float_with(OnFloats::Subtract, 64, high, (f64::from_bits(upper_bits) + TWO_TO_52).to_bits());
        self.float(OnFloats::Add, 64, high, low)
    }

    /// To 32 bits with a sign if those are enough, and otherwise to 64 bits with or without one.
    fn floats_to_integers(&mut self, vector: &Vector, fits_32_bits: bool) -> Vector {
        match (vector.width, fits_32_bits) {
            (32, true) => return self.map([vector], |this, part| this.apply(opcodes::F32_TO_I32, &part)),
            (_, true) => return self.narrow_with(vector, opcodes::F64_TO_I32),
            _ => {}
        }
        let doubles = self.resize_floats(vector, 64);
        self.map([&doubles], |this, [part]| {
            let whole = this.round(64, part, Rounding::ToZero);
            let scaled = this.float_with(OnFloats::Multiply, 64, whole, TWO_TO_32.recip().to_bits());
            let (high, scale) = (this.round(64, scaled, Rounding::Down), this.splat(64, (-TWO_TO_32).to_bits()));
            let low = this.apply(opcodes::multiply_add(64), &[high, scale, whole]);
            // Each half is then in the low bits of its sum, even if it is negative.
            let [high, low] =
                [high, low].map(|half| this.float_with(OnFloats::Add, 64, half, (1.5 * TWO_TO_52).to_bits()));
            let high = this.shift(IntOp::Shl, 64, high, 32);
            this.apply_with(opcodes::BLEND_BY_IMMEDIATE, &[low, high], UPPER_HALVES)
        })
    }
}
