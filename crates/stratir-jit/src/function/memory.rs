//! Loads, stores and addresses.

use cranelift_codegen::ir::{self as cl, InstBuilder, MemFlagsData, Opcode, types};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{self, AtomicOrdering, GepIndex};

use super::{Lanes, Num, Parts, Translator};
use crate::Lowered;
use crate::module::data::number;
use crate::spread::{Class, Field, chunk_of, container};

pub(super) const PLAIN: MemFlagsData = MemFlagsData::new().with_notrap();

/// Cranelift keeps a load that may trap, even if nothing uses it.
const VOLATILE: MemFlagsData = MemFlagsData::new();

/// Copying or filling more bytes than this is left to the C library.
const MAX_INLINE_BYTES: u64 = 128;

/// Indices, each with the bytes that one step of it takes.
type Scaled = smallvec::SmallVec<[(Value, u64); 2]>;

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

    /// A place that is always there and never changes, so that it need be read only where its value is used.
    pub(super) fn constant(base: cl::Value) -> Self {
        Self { base, offset: 0, flags: PLAIN.with_readonly().with_can_move() }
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

/// As [`pieces`], but with whole chunks first.
fn block_pieces(size: u64) -> impl Iterator<Item = (u64, cl::Type)> {
    let whole = size - size % 16;
    let rest = pieces(size - whole).map(move |(offset, bits)| (whole + offset, container(bits)));
    (0..whole).step_by(16).map(|offset| (offset, types::I8X16)).chain(rest)
}

impl Translator<'_, '_> {
    /// Does something at an address. Cranelift has no volatile accesses, but it merges none across a sequence point.
    pub(super) fn access<T>(
        &mut self,
        base: cl::Value,
        is_volatile: bool,
        act: impl FnOnce(&mut Self, Access) -> T,
    ) -> T {
        if !is_volatile {
            return act(self, Access::new(base));
        }
        self.cursor.ins().sequence_point();
        let result = act(self, Access { base, offset: 0, flags: VOLATILE });
        self.cursor.ins().sequence_point();
        result
    }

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

    /// Reads only the first `size` bytes of a chunk.
    fn load_chunk(&mut self, ty: cl::Type, size: u64, from: Access) -> cl::Value {
        if size >= 16 {
            return self.load_part(ty, from);
        }
        let chunk = pieces(size).fold(None, |chunk, (offset, bits)| {
            let (piece, view) = (self.load_part(container(bits), from.at(offset)), chunk_of(container(bits)));
            Some(match chunk.map(|chunk| self.reinterpret(chunk, view)) {
                Some(chunk) => self.cursor.ins().insertlane(chunk, piece, (8 * offset as u32 / bits) as u8),
                None if bits >= 32 => self.cursor.ins().scalar_to_vector(view, piece),
                None => self.cursor.ins().splat(view, piece),
            })
        });
        self.reinterpret(chunk.expect("a chunk has a lane"), ty)
    }

    fn store_chunk(&mut self, chunk: cl::Value, size: u64, to: Access) {
        if size >= 16 {
            return self.store_part(chunk, to);
        }
        for (offset, bits) in pieces(size) {
            let view = self.reinterpret(chunk, chunk_of(container(bits)));
            let piece = self.lane_of(view, (8 * offset as u32 / bits) as usize);
            self.store_part(piece, to.at(offset));
        }
    }

    pub(super) fn load(&mut self, fields: &[Field], from: Access) -> Parts {
        let mut parts = Parts::new();
        for &field in fields {
            let (from, width, size) = (from.at(field.offset), field.width, u64::from(field.width * field.lanes / 8));
            if field.is_plain_simd() {
                parts
                    .extend((0..size).step_by(16).map(|at| self.load_chunk(field.part_type(), size - at, from.at(at))));
            } else if field.is_vector && !width.is_multiple_of(8) {
                // Lanes that are not whole bytes are packed, so the vector is read as one integer.
                let whole = self.load_integer(width * field.lanes, from);
                let lanes = self.split(&whole, width);
                parts.extend(self.gather(&lanes, field));
            } else {
                for from in (0..field.lanes).map(|lane| from.at((lane * width / 8).into())) {
                    match field.class {
                        Class::Float => parts.push(self.load_part(field.lane_type(), from)),
                        _ => parts.extend(self.load_integer(width, from).limbs),
                    }
                }
            }
        }
        parts
    }

    pub(super) fn store(&mut self, fields: &[Field], mut parts: &[cl::Value], start: Access) {
        for &field in fields {
            let (to, size) = (start.at(field.offset), u64::from(field.width * field.lanes / 8));
            let own;
            (own, parts) = parts.split_at(field.part_count());
            if field.is_plain_simd() {
                (0..).step_by(16).zip(own).for_each(|(at, &chunk)| self.store_chunk(chunk, size - at, to.at(at)));
                continue;
            }
            let mut lanes = self.scatter(own, field);
            if !field.width.is_multiple_of(8) {
                lanes = Lanes::from_buf([self.join(&lanes)]);
            }
            for (index, lane) in (0..).zip(&lanes) {
                let to = to.at(index * u64::from(field.width / 8));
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
        let (spread, from) = (self.spread(op.result(ir))?, self.word(op.address(ir))?);
        let parts = self.access(from, op.is_volatile(ir), |this, from| this.load(&spread.fields, from));
        self.define(op.result(ir), parts)
    }

    pub(super) fn store_op(&mut self, op: llvm::StoreOp) -> Lowered<()> {
        let ir = self.ir;
        if op.ordering(ir) != AtomicOrdering::NotAtomic {
            return self.atomic_store(op);
        }
        let (spread, parts, to) = (self.spread(op.value(ir))?, self.parts(op.value(ir))?, self.word(op.address(ir))?);
        self.access(to, op.is_volatile(ir), |this, to| this.store(&spread.fields, &parts, to));
        Ok(())
    }

    pub(super) fn offset(&mut self, address: cl::Value, bytes: u64) -> cl::Value {
        if bytes == 0 { address } else { self.with_immediate(Opcode::Iadd, address, bytes) }
    }

    pub(super) fn scale(&mut self, count: cl::Value, size: u64) -> cl::Value {
        match size {
            1 => count,
            _ if size.is_power_of_two() => self.with_immediate(Opcode::Ishl, count, size.ilog2()),
            _ => self.with_immediate(Opcode::Imul, count, size),
        }
    }

    /// What the constant indices add up to, and each other index with the distance of one element.
    pub(super) fn element_offsets(&mut self, op: llvm::GepOp) -> Lowered<(u64, Scaled)> {
        let (mut offset, mut scaled, mut ty) = (0u64, Scaled::new(), op.element_type(self.ir));
        for (depth, index) in op.indices(self.ir).enumerate() {
            let count = match index {
                GepIndex::Constant(index) => i64::from(index) as u64,
                GepIndex::Value(_) => 1,
            };
            let step;
            (step, ty) = match depth {
                0 if count == 0 => (0, ty),
                0 => (self.spreads.size(ty)?.wrapping_mul(count), ty),
                _ => self.spreads.member(ty, count)?,
            };
            match index {
                GepIndex::Constant(_) => offset = offset.wrapping_add(step),
                GepIndex::Value(index) => scaled.push((index, step)),
            }
        }
        Ok((offset, scaled))
    }

    pub(super) fn element_address(&mut self, op: llvm::GepOp) -> Lowered<()> {
        let (offset, scaled) = self.element_offsets(op)?;
        self.lanewise(op.into(), |this, operands, _| {
            let mut address = operands[0].low();
            for (index, &(_, step)) in operands[1..].iter().zip(&scaled) {
                let index = this.resize(index, 64, true).low();
                let bytes = this.scale(index, step);
                address = this.cursor.ins().iadd(address, bytes);
            }
            Ok(Num::new(64, this.offset(address, offset)))
        })
    }

    /// `memcpy`, `memmove` or `memset`, or an `inline` form of one.
    pub(super) fn block_op(&mut self, op: Op, kind: BlockOp) -> Lowered<()> {
        let ir = self.ir;
        let (to, source, length) =
            (self.word(op.operand(ir, 0))?, self.num(op.operand(ir, 1))?, op.operands(ir).get(2));
        let stated = || number(op.attribute(ir, "len")?, 64, ir)?.to_u64();
        let (source, known) = (self.widened(&source), length.map_or_else(stated, |length| self.known(length)));
        let is_volatile =
            op.attribute(ir, "isVolatile").and_then(|flag| number(flag, 1, ir)).is_some_and(|flag| flag.is_one());
        let length = match (known, length) {
            (Some(size @ ..=MAX_INLINE_BYTES), _) => {
                self.access(to, is_volatile, |this, to| match kind {
                    BlockOp::Fill => this.fill(to, source, size),
                    _ => this.copy(to, Access { base: source, ..to }, size),
                });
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
        let read: Parts = block_pieces(size).map(|(offset, ty)| self.load_part(ty, from.at(offset))).collect();
        block_pieces(size).zip(read).for_each(|((offset, _), piece)| self.store_part(piece, to.at(offset)));
    }

    /// Gives the address of a new copy.
    pub(super) fn copy_to_frame(&mut self, from: cl::Value, size: u64, alignment: u64) -> Lowered<cl::Value> {
        let to = self.room(size, alignment)?;
        if size <= MAX_INLINE_BYTES {
            self.copy(Access::new(to), Access::new(from), size);
        } else {
            let size = self.bits(types::I64, size);
            self.call_helper("memcpy", &[to, from, size], types::I64);
        }
        Ok(to)
    }

    fn fill(&mut self, to: Access, byte: cl::Value, size: u64) {
        // The factor has a one in each byte, so the product repeats `byte`.
        let pattern = Num::new(64, self.with_immediate(Opcode::Imul, byte, u64::MAX / 0xff));
        for (offset, ty) in block_pieces(size) {
            let piece = match ty.is_vector() {
                true => self.cursor.ins().splat(types::I64X2, pattern.low()),
                false => self.resize(&pattern, ty.bits(), false).low(),
            };
            self.store_part(piece, to.at(offset));
        }
    }
}
