//! Ops that move the lanes of vectors about.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as cl, InstBuilder};
use smallvec::SmallVec;
use stratir::num::{FloatOp, IntOp, ScalarOp};
use stratir::prelude::*;
use stratir_dialect_llvm::llvm;

use super::memory::Access;
use super::{Lanes, Num, Parts, Translator};
use crate::Lowered;
use crate::spread::{Class, Field};

const MISFIT: &str = "its operands and its result do not fit each other";

impl Translator<'_, '_> {
    /// The part that a lane starts in, and its index there if that is a chunk.
    fn locate_lane(field: Field, lane: u64) -> (usize, Option<usize>) {
        // A lane that does not exist is poison, for which any will do.
        let (lane, count) = (lane.min(u64::from(field.lanes) - 1) as usize, field.part_type().lane_count() as usize);
        if count > 1 { (lane / count, Some(lane % count)) } else { (lane * field.limbs(), None) }
    }

    /// Copies a vector to the frame. Gives the copy, and the lane in it that `position` picks.
    fn in_memory(&mut self, vector: Value, position: Value) -> Lowered<(Access, Access)> {
        let (field, parts, position) = (self.field(vector)?, self.parts(vector)?, self.num(position)?);
        let start = if parts.len() <= 8 { self.scratch()? } else { self.room(16 * parts.len() as u64, 16)? };
        self.store(&[field], &parts, Access::new(start));
        let (position, last) = (self.widened(&position), self.small(64, (field.lanes - 1).into()));
        let position = self.cursor.ins().umin(position, last.low());
        let offset = self.scale(position, (field.width / 8).into());
        Ok((Access::new(start), Access::new(self.cursor.ins().iadd(start, offset))))
    }

    /// `chosen` if `position` is `lane`, and otherwise `other`.
    fn if_at(&mut self, position: &Num, lane: usize, chosen: &Num, other: &Num) -> Num {
        let position = self.resize(position, 64, false);
        let is_here = self.compare_with(IntCC::Equal, &position, lane as u64);
        self.select(is_here, chosen, other)
    }

    pub(super) fn extract_element(&mut self, op: llvm::ExtractElementOp) -> Lowered<()> {
        let (vector, position) = (op.vector(self.ir), op.position(self.ir));
        let field = self.field(vector)?;
        let found = match self.known(position).map(|lane| Self::locate_lane(field, lane)) {
            Some((part, None)) => self.some_parts(vector, part..part + field.limbs())?,
            Some((part, Some(index))) => {
                let chunk = self.some_parts(vector, part..part + 1)?[0];
                self.read_lane(chunk, index, field).limbs
            }
            None if field.is_plain_simd() => {
                let (_, lane) = self.in_memory(vector, position)?;
                self.load(&[field.lane()], lane)
            }
            None => {
                let (lanes, position) = (self.lanes(vector)?, self.num(position)?);
                (1..lanes.len()).fold(lanes[0].clone(), |found, at| self.if_at(&position, at, &lanes[at], &found)).limbs
            }
        };
        self.set_result(op.into(), found)
    }

    pub(super) fn insert_element(&mut self, op: llvm::InsertElementOp) -> Lowered<()> {
        let (vector, position, result) = (op.vector(self.ir), op.position(self.ir), op.result_at(self.ir, 0));
        let (field, new) = (self.field(vector)?, self.num(op.value(self.ir))?);
        let parts = match self.known(position).map(|lane| Self::locate_lane(field, lane)) {
            Some((part, index)) => {
                let mut parts = self.take_parts(vector, op.into())?;
                match index.map(|index| (index as u8, self.as_in_chunk(&new, field))) {
                    Some((index, scalar)) => parts[part] = self.cursor.ins().insertlane(parts[part], scalar, index),
                    None => parts[part..][..field.limbs()].copy_from_slice(&new.limbs),
                }
                parts
            }
            None if field.is_plain_simd() => {
                let (whole, lane) = self.in_memory(vector, position)?;
                self.store(&[field.lane()], &new.limbs, lane);
                self.load(&[field], whole)
            }
            None => {
                let (lanes, position) = (self.lanes(vector)?, self.num(position)?);
                let lanes: Lanes =
                    lanes.iter().enumerate().map(|(at, old)| self.if_at(&position, at, &new, old)).collect();
                self.gather(&lanes, field)
            }
        };
        self.define(result, parts)
    }

    /// Defines the result by picking lanes of `vectors`, which are counted on from one to the next. `pick` is given
    /// the index of a lane among all fields of the result, and gives `None` for poison.
    pub(super) fn rearrange(
        &mut self,
        op: Op,
        vectors: &[Value],
        pick: impl Fn(usize) -> Option<usize>,
    ) -> Lowered<()> {
        let result = op.results(self.ir).next().ok_or(MISFIT)?;
        let (spread, mut parts, mut done) = (self.spread(result)?, Parts::new(), 0);
        for &field in &spread.fields {
            let count = field.part_type().lane_count() as usize;
            // Each lane of the sources, as its chunk and its index there, or else by itself.
            let (mut chunked, mut single) = (Vec::new(), Lanes::new());
            let fields = vectors.iter().map(|&vector| self.field(vector)).collect::<Lowered<SmallVec<[_; 2]>>>()?;
            let is_chunked = count > 1 && fields.iter().all(|own| own.chunk_lane_width().is_some());
            for (&vector, own) in vectors.iter().zip(fields) {
                if own.lane() != field.lane() {
                    return Err(MISFIT.into());
                } else if is_chunked {
                    let chunks = if own.is_mask() {
                        self.mask(vector, field.part_type().lane_bits())?
                    } else {
                        self.parts(vector)?
                    };
                    chunked.extend((0..own.lanes as usize).map(|at| (chunks[at / count], at % count)));
                } else {
                    single.extend(self.lanes(vector)?);
                }
            }
            let picks: Vec<_> = (done..done + field.lanes as usize).map(&pick).collect();
            done += picks.len();
            if is_chunked {
                let picked: Vec<_> = picks.into_iter().map(|at| chunked.get(at?).copied()).collect();
                parts.extend(picked.chunks(count).map(|own| self.assemble(own, field.part_type())));
            } else {
                let first = single.first().ok_or(MISFIT)?;
                let lanes: Lanes =
                    picks.into_iter().map(|at| at.and_then(|at| single.get(at)).unwrap_or(first).clone()).collect();
                parts.extend(self.gather(&lanes, field));
            }
        }
        self.define(result, parts)
    }

    /// One chunk, from lanes of others.
    fn assemble(&mut self, picks: &[Option<(cl::Value, usize)>], ty: cl::Type) -> cl::Value {
        let (count, mut given) = (ty.lane_count() as usize, picks.iter().flatten());
        let Some(&first) = given.clone().next() else { return self.bits(ty, 0) };
        let second = given.clone().map(|pick| pick.0).find(|&chunk| chunk != first.0).unwrap_or(first.0);
        if given.clone().all(|&pick| pick == first) {
            let scalar = self.lane_of(first.0, first.1);
            return self.cursor.ins().splat(ty, scalar);
        } else if given.all(|pick| pick.0 == first.0 || pick.0 == second) {
            let index = |at| {
                picks
                    .get(at)
                    .copied()
                    .flatten()
                    .map_or(at, |(chunk, lane)| if chunk == first.0 { lane } else { count + lane })
            };
            if let Some(chunk) =
                self.permute(first.0, second, &(0..count).map(|at| index(at) as u8).collect::<SmallVec<[_; 16]>>())
            {
                return chunk;
            }
        }
        let scalars: Parts =
            picks.iter().map(|pick| pick.unwrap_or(first)).map(|(chunk, lane)| self.lane_of(chunk, lane)).collect();
        self.chunks_of(&scalars)[0]
    }

    pub(super) fn shuffle(&mut self, op: llvm::ShuffleVectorOp) -> Lowered<()> {
        let (ir, mask) = (self.ir, op.mask(self.ir));
        self.rearrange(op.into(), &[op.first(ir), op.second(ir)], |at| usize::try_from(*mask.get(at)?).ok())
    }

    fn lane_count(&mut self, vector: Option<Value>) -> Lowered<usize> {
        Ok(self.field(vector.ok_or(MISFIT)?)?.lanes as usize)
    }

    pub(super) fn insert_vector(&mut self, op: llvm::VectorInsertOp) -> Lowered<()> {
        let (vectors, start) = ([op.dstvec(self.ir), op.srcvec(self.ir)], op.pos(self.ir) as usize);
        let (whole, part) = (self.lane_count(Some(vectors[0]))?, self.lane_count(Some(vectors[1]))?);
        self.rearrange(op.into(), &vectors, |at| {
            Some(at.checked_sub(start).filter(|&at| at < part).map_or(at, |at| whole + at))
        })
    }

    pub(super) fn extract_vector(&mut self, op: llvm::VectorExtractOp) -> Lowered<()> {
        let start = op.pos(self.ir) as usize;
        self.rearrange(op.into(), &[op.srcvec(self.ir)], |at| at.checked_add(start))
    }

    /// Takes a lane from each operand in turn.
    pub(super) fn interleave(&mut self, op: Op) -> Lowered<()> {
        let vectors = op.operands(self.ir).to_vec();
        let each = self.lane_count(vectors.first().copied())?;
        self.rearrange(op, &vectors, |at| Some(at % vectors.len() * each + at / vectors.len()))
    }

    /// Deals the lanes out to the fields of the result.
    pub(super) fn deinterleave(&mut self, op: Op) -> Lowered<()> {
        let result = op.results(self.ir).next().ok_or(MISFIT)?;
        let (spread, vectors) = (self.spread(result)?, op.operands(self.ir).to_vec());
        let each = spread.fields.first().ok_or(MISFIT)?.lanes as usize;
        self.rearrange(op, &vectors, |at| Some(at % each * spread.fields.len() + at / each))
    }

    pub(super) fn transpose(&mut self, op: llvm::MatrixTransposeOp) -> Lowered<()> {
        let (rows, columns) = (op.rows(self.ir) as usize, op.columns(self.ir).max(1) as usize);
        self.rearrange(op.into(), &[op.matrix(self.ir)], |at| Some(at % columns * rows + at / columns))
    }

    pub(super) fn multiply_matrices(&mut self, op: llvm::MatrixMultiplyOp) -> Lowered<()> {
        const MAX_PRODUCTS: usize = 1 << 16;
        let ir = self.ir;
        let (a, b, field) = (self.lanes(op.lhs(ir))?, self.lanes(op.rhs(ir))?, self.field(op.res(ir))?.lane());
        let [rows, inner, columns] =
            [op.lhs_rows(ir), op.lhs_columns(ir), op.rhs_columns(ir)].map(|count| count as usize);
        let are_alike = self.field(op.lhs(ir))?.lane() == field && self.field(op.rhs(ir))?.lane() == field;
        if !are_alike || a.len() != rows * inner || b.len() != inner * columns {
            return Err(MISFIT.into());
        } else if a.len() * columns > MAX_PRODUCTS {
            return Err(format!("it can take at most {MAX_PRODUCTS} multiplications"));
        }
        let (multiply, add) = match field.class {
            Class::Integer => (ScalarOp::Int(IntOp::Mul), ScalarOp::Int(IntOp::Add)),
            _ => (ScalarOp::Float(FloatOp::Mul), ScalarOp::Float(FloatOp::Add)),
        };
        let mut lanes = Lanes::new();
        for (column, row) in (0..columns).flat_map(|column| (0..rows).map(move |row| (column, row))) {
            let mut sum = None;
            for at in 0..inner {
                let product = self.arithmetic(
                    op.into(),
                    multiply,
                    &[a[at * rows + row].clone(), b[column * inner + at].clone()],
                    field,
                    field,
                )?;
                sum = Some(sum.map_or(Ok(product.clone()), |sum| {
                    self.arithmetic(op.into(), add, &[sum, product], field, field)
                })?);
            }
            lanes.extend(sum);
        }
        self.set_lanes(op.into(), &lanes)
    }
}
