//! Ops that move lanes about.

use smallvec::SmallVec;
use stratir_dialect_llvm::llvm::{ExtractElementOp, InsertElementOp, ShuffleVectorOp};

use super::super::opcodes;
use super::super::program::{Node, Program, SHARES};
use super::{Selector, Vector};
use crate::spread::Field;

/// The lanes of 32 bits in a register, which is what most shuffles work on.
const SLOTS: usize = 8;

impl Program {
    /// One lane, in all lanes.
    pub(super) fn extract(&mut self, vector: &Vector, lane: usize) -> Node {
        let (part, lane) = (vector.parts[lane / vector.lanes_in_part()], lane % vector.lanes_in_part());
        let size = vector.width as usize / 8;
        if vector.is_splat {
            return part;
        } else if lane == 0 {
            return self.apply(opcodes::load(size as u32), &[part]);
        }
        // This leaves the same 64 bits everywhere, and each digit of base 4 in the immediate is their index.
        let around = self.apply_with(opcodes::PERMUTE_64, &[part], 0b0101_0101 * (lane * size / 8) as u8);
        let start = lane * size % 8;
        match size {
            8 => around,
            4 => self.apply_with(opcodes::SHUFFLE_PAIRS, &[around, around], 0b0101_0101 * (start / 4) as u8),
            _ => {
                let picks = self.lanes(8, |at| (start + at % size) as u64);
                self.apply(opcodes::SHUFFLE_BYTES, &[around, picks])
            }
        }
    }

    /// Takes one lane from `splat`.
    pub(super) fn insert(&mut self, mut vector: Vector, lane: usize, splat: Node) -> Vector {
        let (at, lane) = (lane / vector.lanes_in_part(), lane % vector.lanes_in_part());
        let (part, slots) = (vector.parts[at], vector.width as usize / 32);
        self.share = Some(at * SHARES / vector.parts.len());
        vector.parts[at] = if slots > 0 {
            self.apply_with(opcodes::BLEND_BY_IMMEDIATE, &[part, splat], ((1 << slots) - 1) << (slots * lane))
        } else {
            let mask = self.lanes(vector.width, |other| if other == lane { u64::MAX } else { 0 });
            self.choose(vector.width, mask, splat, part)
        };
        self.share = None;
        Vector { is_splat: false, ..vector }
    }

    /// One register, from slots of others. A slot that is not picked holds anything.
    fn assemble(&mut self, picks: [Option<(Node, usize)>; SLOTS]) -> Node {
        let (mut result, mut done) = (None, SmallVec::<[Node; SLOTS]>::new());
        for (source, _) in picks.into_iter().flatten() {
            if done.contains(&source) {
                continue;
            }
            done.push(source);
            let own = picks.map(|pick| pick.filter(|pick| pick.0 == source).map(|pick| pick.1));
            let mut moved = source;
            if (0..SLOTS).any(|at| own[at].is_some_and(|from| from != at)) {
                let indices = self.lanes(32, |at| own[at].unwrap_or(at) as u64);
                moved = self.apply(opcodes::PERMUTE_32, &[indices, source]);
            }
            let taken = (0..SLOTS).fold(0, |bits, at| bits | u8::from(own[at].is_some()) << at);
            result =
                Some(result.map_or(moved, |old| self.apply_with(opcodes::BLEND_BY_IMMEDIATE, &[old, moved], taken)));
        }
        result.unwrap_or_else(|| self.splat(32, 0))
    }
}

impl Selector<'_, '_, '_> {
    fn lane(&mut self, position: stratir::Value, vector: &Vector) -> Option<usize> {
        self.known(position).filter(|&lane| lane < vector.lanes.into()).map(|lane| lane as usize)
    }

    pub(super) fn extract_element(&mut self, op: ExtractElementOp) -> Option<Vector> {
        let vector = self.vector(op.vector(self.ir))?;
        let lane = self.lane(op.position(self.ir), &vector)?;
        Some(Vector::splat(self.program.extract(&vector, lane), vector.width, 1))
    }

    pub(super) fn insert_element(&mut self, op: InsertElementOp) -> Option<Vector> {
        let (vector, element) = (self.vector(op.vector(self.ir))?, self.vector(op.value(self.ir))?);
        let lane = self.lane(op.position(self.ir), &vector)?;
        Some(self.program.insert(vector, lane, element.parts[0]))
    }

    pub(super) fn shuffle(&mut self, op: ShuffleVectorOp, field: Field) -> Option<Vector> {
        let (ir, like) = (self.ir, Vector::like(field));
        if let Some(scalar) = self.splatted(op).filter(|scalar| self.has(*scalar)) {
            return Some(self.vector(scalar)?.spread_over(like.width, field.lanes));
        }
        let width = if field.width == 1 { 32 } else { field.width };
        let sources = [self.vector(op.first(ir))?, self.vector(op.second(ir))?];
        let sources = sources.map(|source| self.program.resize_mask(&source, width));
        let (mask, count) = (op.mask(ir), sources[0].lanes as usize);
        let pick = |lane: usize| {
            let from = usize::try_from(*mask.get(lane)?).ok()?;
            Some((sources.get(from / count)?, from % count))
        };
        if mask.iter().all(|&other| other == mask[0]) {
            let (source, lane) = pick(0)?;
            return Some(Vector::splat(self.program.extract(source, lane), width, field.lanes));
        }
        let slots = Some(width as usize / 32).filter(|&slots| slots > 0)?;
        Some(self.program.build(&like, width, |program, part| {
            program.assemble(std::array::from_fn(|at| {
                let (source, lane) = pick((part * SLOTS + at) / slots)?;
                let slot = lane * slots + at % slots;
                Some((source.parts[slot / SLOTS], slot % SLOTS))
            }))
        }))
    }
}
