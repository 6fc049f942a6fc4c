//! Between the chunks of a vector and its lanes, and between chunks with lanes of different widths.

use cranelift_codegen::ir::{self as cl, Endianness, InstBuilder, InstructionData, MemFlagsData, Opcode, types};
use smallvec::SmallVec;
use stratir::prelude::*;

use super::{Held, Lanes, Num, Parts, Translator};
use crate::Lowered;
use crate::spread::{CHUNK_BITS, Field, chunk_of, container};

/// What the bits beyond a lane's width are, or become.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extension {
    Zeros,
    Sign,
    /// Each lane is all ones or all zeros, at any width.
    Mask,
}

impl Translator<'_, '_> {
    /// The same bits as another type.
    pub(super) fn reinterpret(&mut self, value: cl::Value, ty: cl::Type) -> cl::Value {
        if self.type_of(value) == ty {
            return value;
        }
        self.cursor.ins().bitcast(ty, MemFlagsData::new().with_endianness(Endianness::Little), value)
    }

    pub(super) fn definition(&self, value: cl::Value) -> Option<InstructionData> {
        crate::tuning::definition(self.cursor.func, value)
    }

    /// The scalar that a chunk is known to have in every lane.
    pub(super) fn splat_of(&self, chunk: cl::Value) -> Option<cl::Value> {
        match self.definition(chunk)? {
            InstructionData::Unary { opcode: Opcode::Splat, arg } => Some(arg),
            _ => None,
        }
    }

    /// A lane that was put in lately is not taken out again.
    pub(super) fn lane_of(&mut self, chunk: cl::Value, index: usize) -> cl::Value {
        let mut older = chunk;
        for _ in 0..self.type_of(chunk).lane_count() {
            match self.definition(older) {
                Some(InstructionData::TernaryImm8 { opcode: Opcode::Insertlane, args, imm })
                    if usize::from(imm) == index =>
                {
                    return args[1];
                }
                Some(InstructionData::TernaryImm8 { opcode: Opcode::Insertlane, args, .. }) => older = args[0],
                _ => break,
            }
        }
        self.splat_of(older).unwrap_or_else(|| self.cursor.ins().extractlane(chunk, index as u8))
    }

    /// Scalars of one type, as chunks.
    pub(super) fn chunks_of(&mut self, scalars: &[cl::Value]) -> Parts {
        let ty = chunk_of(self.type_of(scalars[0]));
        let chunks = scalars.chunks(ty.lane_count() as usize).map(|own| {
            let others = (0u8..).zip(own).filter(|&(_, &scalar)| scalar != own[0]);
            others.fold(self.cursor.ins().splat(ty, own[0]), |chunk, (at, &scalar)| {
                self.cursor.ins().insertlane(chunk, scalar, at)
            })
        });
        chunks.collect()
    }

    /// One lane of a chunk of `field`, as a scalar.
    pub(super) fn read_lane(&mut self, chunk: cl::Value, index: usize, field: Field) -> Num {
        let lane = Num::new(self.type_of(chunk).lane_bits(), self.lane_of(chunk, index));
        self.resize(&lane, field.width, false)
    }

    /// Undoes [`read_lane`](Self::read_lane).
    pub(super) fn as_in_chunk(&mut self, lane: &Num, field: Field) -> cl::Value {
        self.resize(lane, field.part_type().lane_bits(), true).low()
    }

    /// The lanes of a field, from its parts.
    pub(super) fn scatter(&mut self, parts: &[cl::Value], field: Field) -> Lanes {
        if field.chunk_lane_width().is_none() {
            return parts.chunks(field.limbs()).map(|limbs| Num { width: field.width, limbs: limbs.into() }).collect();
        }
        let count = self.type_of(parts[0]).lane_count() as usize;
        (0..field.lanes as usize).map(|at| self.read_lane(parts[at / count], at % count, field)).collect()
    }

    /// Undoes [`scatter`](Self::scatter).
    pub(super) fn gather(&mut self, lanes: &[Num], field: Field) -> Parts {
        if field.chunk_lane_width().is_none() {
            return lanes.iter().flat_map(|lane| lane.limbs.iter().copied()).collect();
        }
        let scalars: Parts = lanes.iter().map(|lane| self.as_in_chunk(lane, field)).collect();
        self.chunks_of(&scalars)
    }

    /// The width of the lanes in which a vector of `i1` is held just now.
    pub(super) fn mask_width(&mut self, value: Value) -> Lowered<u32> {
        match self.values.get(&value) {
            Some(&Held::Mask { width, .. }) => Ok(width),
            _ => Ok(self.field(value)?.part_type().lane_bits()),
        }
    }

    /// A vector of `i1`, as chunks with lanes of this width.
    pub(super) fn mask(&mut self, value: Value, width: u32) -> Lowered<Parts> {
        let chunks = match self.values.get(&value) {
            Some(Held::Mask { chunks, .. }) => chunks.clone(),
            _ => self.parts(value)?,
        };
        let lanes = self.field(value)?.lanes;
        Ok(self.resize_lanes(chunks, lanes, width, Extension::Mask))
    }

    /// Extends or truncates each of this many integer lanes.
    pub(super) fn resize_lanes(&mut self, mut chunks: Parts, lanes: u32, width: u32, extension: Extension) -> Parts {
        loop {
            let from = self.type_of(chunks[0]).lane_bits();
            if from == width {
                return chunks;
            } else if from > width {
                chunks = chunks.chunks(2).map(|pair| self.narrow(pair[0], pair[pair.len() - 1], extension)).collect();
                continue;
            }
            let halves = (0..(2 * from * lanes).div_ceil(CHUNK_BITS) as usize).map(|at| {
                let (builder, chunk) = (self.cursor.ins(), chunks[at / 2]);
                match (extension, at % 2) {
                    (Extension::Zeros, 0) => builder.uwiden_low(chunk),
                    (Extension::Zeros, _) => builder.uwiden_high(chunk),
                    (_, 0) => builder.swiden_low(chunk),
                    _ => builder.swiden_high(chunk),
                }
            });
            chunks = halves.collect();
        }
    }

    /// The low half of each lane of two chunks.
    fn narrow(&mut self, first: cl::Value, second: cl::Value, extension: Extension) -> cl::Value {
        let half = self.type_of(first).lane_bits() / 2;
        if half == 32 {
            return self.shuffle_words(first, second, [0, 2, 4, 6], types::I32X4);
        }
        // The instruction saturates, which leaves alone a lane that is its own low half with the sign extended.
        let [first, second] = [first, second].map(|chunk| match extension {
            Extension::Mask => chunk,
            _ => self.extend_within(chunk, half),
        });
        self.cursor.ins().snarrow(first, second)
    }

    /// Fills each lane with copies of the sign of its lowest `width` bits.
    pub(super) fn extend_within(&mut self, chunk: cl::Value, width: u32) -> cl::Value {
        let spare = self.bits(types::I32, (self.type_of(chunk).lane_bits() - width).into());
        let raised = self.cursor.ins().ishl(chunk, spare);
        self.cursor.ins().sshr(raised, spare)
    }

    /// Picks lanes by their index among those of both chunks, if that is quicker than moving them one by one.
    pub(super) fn permute(&mut self, first: cl::Value, second: cl::Value, picks: &[u8]) -> Option<cl::Value> {
        let ty = self.type_of(first);
        let size = ty.lane_bits() as u8 / 8;
        let bytes: SmallVec<[u8; 16]> = picks.iter().flat_map(|&pick| pick * size..(pick + 1) * size).collect();
        if (0..16).eq(bytes.iter().copied()) {
            Some(first)
        } else if self.features.shuffles_bytes {
            Some(self.shuffle_bytes(first, second, &bytes, ty))
        } else {
            (size >= 4).then(|| self.shuffle_words(first, second, [0, 4, 8, 12].map(|at| bytes[at] / 4), ty))
        }
    }

    /// Picks lanes of 32 bits, which every processor can do.
    pub(super) fn shuffle_words(
        &mut self,
        first: cl::Value,
        second: cl::Value,
        picks: [u8; 4],
        ty: cl::Type,
    ) -> cl::Value {
        let bytes = |picks: [u8; 4]| picks.map(|pick| [0, 1, 2, 3].map(|byte| 4 * pick + byte)).concat();
        let is_second = picks.map(|pick| pick >= 4);
        // Plain x86-64 takes each half of the result from one chunk.
        if self.features.shuffles_bytes || is_second[0] == is_second[1] && is_second[2] == is_second[3] {
            return self.shuffle_bytes(first, second, &bytes(picks), ty);
        }
        let [first, second] =
            [first, second].map(|chunk| self.shuffle_bytes(chunk, chunk, &bytes(picks.map(|pick| pick % 4)), ty));
        let chosen = is_second.map(|is_second| [if is_second { 0xff } else { 0 }; 4]).concat();
        let chosen = self.cursor.func.dfg.constants.insert(chosen.into());
        let chosen = self.cursor.ins().vconst(ty, chosen);
        self.cursor.ins().bitselect(chosen, second, first)
    }

    fn shuffle_bytes(&mut self, first: cl::Value, second: cl::Value, picks: &[u8], ty: cl::Type) -> cl::Value {
        let [first, second] = [first, second].map(|chunk| self.reinterpret(chunk, types::I8X16));
        let picks = self.cursor.func.dfg.immediates.push(picks.into());
        let shuffled = self.cursor.ins().shuffle(first, second, picks);
        self.reinterpret(shuffled, ty)
    }

    /// `select`, for scalars or lane by lane.
    pub(super) fn choose(&mut self, condition: cl::Value, a: cl::Value, b: cl::Value) -> cl::Value {
        if !self.type_of(condition).is_vector() {
            return self.cursor.ins().select(condition, a, b);
        }
        let condition = self.reinterpret(condition, self.type_of(a));
        self.cursor.ins().bitselect(condition, a, b)
    }

    /// A bit for each lane of a vector of `i1`.
    pub(super) fn mask_bits(&mut self, value: Value) -> Lowered<Num> {
        let (width, lanes) = (self.mask_width(value)?, self.field(value)?.lanes);
        let pieces = self.mask(value, width)?.into_iter().map(|chunk| {
            let bits = Num::new(32, self.cursor.ins().vhigh_bits(container(32), chunk));
            self.resize(&bits, CHUNK_BITS / width, false)
        });
        let pieces: Lanes = pieces.collect();
        let all = self.join(&pieces);
        Ok(self.resize(&all, lanes, false))
    }
}
