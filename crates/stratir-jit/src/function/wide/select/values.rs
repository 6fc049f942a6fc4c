//! The forms of a value, and how it gets from one to another or from the caller.

use smallvec::{SmallVec, smallvec};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm::{ConstantOp, InsertElementOp, PoisonOp, ShuffleVectorOp, UndefOp, ZeroOp};

use super::super::opcodes::{self, VECTOR_BYTES};
use super::super::program::{Address, Node, Program, SHARES};
use super::{Input, Selector};
use crate::module::data::{Writer, number, splat_bits};
use crate::spread::{CHUNK_BITS, Field};
use crate::target::WIDE_BITS;

/// A value of more bits than this would spend its life in memory.
const MOST_BITS: u32 = 32 * WIDE_BITS;

#[derive(Clone)]
pub(super) struct Vector {
    /// The bits that a lane takes.
    pub(super) width: u32,
    pub(super) lanes: u32,
    pub(super) parts: SmallVec<[Node; 4]>,
    /// Whether all lanes are known to be alike, with the spare ones. Those of a scalar are.
    pub(super) is_splat: bool,
}

impl Vector {
    pub(super) fn splat(node: Node, width: u32, lanes: u32) -> Self {
        Self { width, lanes, parts: smallvec![node; part_count(width, lanes)], is_splat: true }
    }

    /// One with the lanes of `field` and no parts yet, for [`Program::build`].
    pub(super) fn like(field: Field) -> Self {
        Self { width: resting_width(field), lanes: field.lanes, parts: SmallVec::new(), is_splat: !field.is_vector }
    }

    /// A splat as one of more lanes. Only a mask can change its width so.
    pub(super) fn spread_over(&self, width: u32, lanes: u32) -> Self {
        Self::splat(self.parts[0], width, lanes)
    }

    pub(super) fn lanes_in_part(&self) -> usize {
        (WIDE_BITS / self.width) as usize
    }
}

pub(super) fn part_count(width: u32, lanes: u32) -> usize {
    (width * lanes).div_ceil(WIDE_BITS) as usize
}

/// The width of a value's lanes where it comes from the caller or goes there.
pub(super) fn resting_width(field: Field) -> u32 {
    field.chunk_lane_width().unwrap_or(field.width.max(8))
}

pub(super) fn is_constant(ir: &Ir, op: Op) -> bool {
    op.is::<ConstantOp>(ir) || op.is::<ZeroOp>(ir) || op.is::<PoisonOp>(ir) || op.is::<UndefOp>(ir)
}

impl Program {
    /// Makes a vector from each of its parts in turn.
    pub(super) fn build(
        &mut self,
        like: &Vector,
        width: u32,
        mut part: impl FnMut(&mut Self, usize) -> Node,
    ) -> Vector {
        let count = part_count(width, like.lanes);
        let mut parts = SmallVec::new();
        for at in 0..count {
            self.share = (!like.is_splat).then_some(at * SHARES / count);
            parts.push(if like.is_splat && at > 0 { parts[0] } else { part(self, at) });
        }
        self.share = None;
        Vector { width, lanes: like.lanes, parts, is_splat: like.is_splat }
    }

    /// Works part by part on vectors of one shape.
    pub(super) fn map<const N: usize>(
        &mut self,
        operands: [&Vector; N],
        mut each: impl FnMut(&mut Self, [Node; N]) -> Node,
    ) -> Vector {
        let like = operands.into_iter().find(|operand| !operand.is_splat).unwrap_or(operands[0]);
        self.build(like, like.width, |this, at| each(this, operands.map(|operand| operand.parts[at])))
    }

    pub(super) fn broadcast(&mut self, word: Node, width: u32) -> Node {
        let lowest = self.apply(opcodes::WORD_TO_VECTOR, &[word]);
        self.apply(opcodes::load(width / 8), &[lowest])
    }
}

impl Selector<'_, '_, '_> {
    /// Describes a value that a routine can hold.
    pub(super) fn field(&mut self, value: Value) -> Option<Field> {
        let field = self.caller.spreads.field(value.ty(self.ir)).ok()?;
        let has_lanes = matches!(field.width, 1 | 8 | 16 | 32 | 64) && (!field.is_soft() || field.width == 16);
        let fits = field.lanes <= MOST_BITS / field.width.max(8) && field.is_vector == (field.lanes > 1);
        (has_lanes && fits).then_some(field)
    }

    /// The bits of a scalar that is a constant.
    pub(super) fn known(&mut self, value: Value) -> Option<u64> {
        let constant = value.defined_by::<ConstantOp>(self.ir)?;
        number(constant.value(self.ir), self.field(value).filter(|field| !field.is_vector)?.width, self.ir)?.to_u64()
    }

    /// Whether the routine can get a value that is no operand of its ops. An earlier one may have kept it to itself.
    pub(super) fn has(&self, value: Value) -> bool {
        let is_taken = value.defining_op(self.ir).is_some_and(|op| self.taken.contains(&op));
        is_taken || self.caller.values.contains_key(&value)
    }

    pub(super) fn add_input(&mut self, input: Input, bytes: u32) -> i32 {
        let offset = self.program.reserve(bytes);
        self.inputs.push((offset, input));
        offset
    }

    pub(super) fn vector(&mut self, value: Value) -> Option<Vector> {
        if let Some(vector) = self.vectors.get(&value) {
            return Some(vector.clone());
        }
        let field = self.field(value)?;
        let vector = if self.inside.contains(&value) {
            let word = self.word(value)?;
            Vector::splat(self.program.broadcast(word, field.width), field.width, 1)
        } else {
            self.vector_of_caller(value, field)?
        };
        self.vectors.insert(value, vector.clone());
        Some(vector)
    }

    pub(super) fn vector_of_caller(&mut self, value: Value, field: Field) -> Option<Vector> {
        let (ir, width) = (self.ir, resting_width(field));
        if let Some(op) = value.defining_op(ir).filter(|&op| is_constant(ir, op)) {
            return self.constant(op, field);
        } else if !field.is_vector {
            let at = Address::in_record(self.add_input(Input::Scalar(value), 8));
            return Some(Vector::splat(self.program.read(opcodes::load(width / 8), at), width, 1));
        }
        let scalar = value.defined_by(ir).and_then(|shuffle| self.splatted(shuffle));
        if let Some(scalar) = scalar.filter(|&scalar| self.has(scalar)) {
            return Some(self.vector(scalar)?.spread_over(width, field.lanes));
        }
        // A load of both halves at once would wait until their stores had reached the cache.
        const HALF: u32 = VECTOR_BYTES / 2;
        let chunks = (width * field.lanes).div_ceil(CHUNK_BITS) as usize;
        let halves: Vec<_> = (0..chunks).map(|at| self.add_input(Input::Chunk(value, at), HALF)).collect();
        let parts = halves.chunks(2).map(|pair| {
            let low = self.program.read(opcodes::load(HALF), Address::in_record(pair[0]));
            let high = self.program.read(opcodes::load(HALF), Address::in_record(pair[pair.len() - 1]));
            self.program.apply_with(opcodes::BLEND_BY_IMMEDIATE, &[low, high], 0xf0)
        });
        Some(Vector { width, lanes: field.lanes, parts: parts.collect(), is_splat: false })
    }

    /// The scalar that a shuffle puts in every lane, if it is the usual idiom.
    pub(super) fn splatted(&mut self, shuffle: ShuffleVectorOp) -> Option<Value> {
        let insert = shuffle.first(self.ir).defined_by::<InsertElementOp>(self.ir)?;
        let is_splat =
            shuffle.mask(self.ir).iter().all(|&pick| pick == 0) && self.known(insert.position(self.ir))? == 0;
        is_splat.then(|| insert.value(self.ir))
    }

    /// Zeros also stand for what is undefined or poison.
    fn constant(&mut self, op: Op, field: Field) -> Option<Vector> {
        let (ir, mut bytes) = (self.ir, Vec::new());
        if let Some(constant) = op.cast::<ConstantOp>(ir) {
            if let Some(bits) = splat_bits(constant.value(ir), field, ir) {
                return Some(self.constant_vector(field, |_| bits));
            }
            let mut writer = Writer::new(ir, self.caller.image, self.caller.spreads, None);
            writer.attribute(constant.value(ir), constant.res(ir).ty(ir), 0).ok()?;
            bytes = writer.relocations.is_empty().then_some(writer.bytes)?;
        }
        bytes.resize((field.width * field.lanes).div_ceil(8) as usize, 0);
        let size = field.width as usize / 8;
        Some(self.constant_vector(field, |lane| match size {
            0 => u64::from(bytes[lane / 8] >> (lane % 8) & 1).wrapping_neg(),
            _ => bytes[lane * size..][..size].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)),
        }))
    }

    pub(super) fn constant_vector(&mut self, field: Field, lane: impl Fn(usize) -> u64) -> Vector {
        let (width, last) = (resting_width(field), field.lanes as usize - 1);
        if (1..=last).all(|at| lane(at) == lane(0)) {
            return Vector::splat(self.program.splat(width, lane(0)), width, field.lanes);
        }
        let each = (WIDE_BITS / width) as usize;
        let parts = (0..=last).step_by(each).map(|first| self.program.lanes(width, |at| lane(last.min(first + at))));
        Vector { width, lanes: field.lanes, parts: parts.collect(), is_splat: false }
    }

    /// An integer or a pointer in a general register. The bits beyond its width hold anything.
    pub(super) fn word(&mut self, value: Value) -> Option<Node> {
        if let Some(&word) = self.words.get(&value) {
            return Some(word);
        }
        let word = match self.sum(value) {
            Some(sum) => self.word_of_sum(&sum),
            None if self.inside.contains(&value) => {
                let splat = self.vectors.get(&value)?.parts[0];
                self.program.apply(opcodes::VECTOR_TO_WORD, &[splat])
            }
            None => self.word_of_caller(value),
        };
        self.words.insert(value, word);
        Some(word)
    }

    pub(super) fn word_of_caller(&mut self, value: Value) -> Node {
        match self.known(value) {
            Some(bits) => self.program.word(bits),
            None => {
                let offset = self.add_input(Input::Scalar(value), 8);
                self.program.input(offset)
            }
        }
    }
}
