//! How each value of a loop differs from lane to lane.

use hashbrown::HashMap;
use stratir::num::FloatFormat;
use stratir::prelude::*;
use stratir_dialect_std::arith::{AddIOp, IndexCastOp, IndexCastUIOp, MulIOp, ShLIOp, SubIOp, TruncIOp};
use stratir_dialect_std::scf::{ForOp, IfOp};

use super::reduction::Reduction;
use crate::Refusal;
use crate::analysis::{Body, Stride, has_unit_stride};
use crate::counted::{bounds, constant, exit, statements};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// All lanes have the same, so it stays a scalar.
    Uniform,
    /// An integer that is greater by this much in each lane than in the one before. A scalar holds the first.
    Stepping(i64),
    Vector,
}

pub(super) struct Shapes {
    /// Those that are not uniform.
    shapes: HashMap<Value, Shape>,
    /// One for each value that the loop carries.
    pub(super) reductions: Vec<Reduction>,
    /// The bits in the widest lane of any vector.
    widest: usize,
}

/// The bits in a lane of this type, if vectors of it are worth having.
pub(super) fn lane_bits(ir: &Ir, ty: Type) -> Option<usize> {
    match ty.float_format(ir) {
        Some(FloatFormat::F16 | FloatFormat::Bf16) => Some(16),
        Some(FloatFormat::F32) => Some(32),
        Some(FloatFormat::F64) => Some(64),
        Some(_) => None,
        None if Index::accepts(ty, ir) => Some(64),
        None if !SignlessInteger::accepts(ty, ir) => None,
        None => ty.int_width(ir).map(|width| width as usize).filter(|width| [1, 8, 16, 32, 64].contains(width)),
    }
}

impl Shapes {
    pub(super) fn of(ir: &Ir, op: ForOp) -> Result<Self, Refusal> {
        let reductions = (0..op.inits(ir).len()).map(|at| Reduction::of(ir, op, at)).collect::<Result<_, _>>()?;
        let mut shapes = Self { shapes: HashMap::new(), reductions, widest: 0 };
        shapes.shapes.insert(op.counter(ir), Shape::Stepping(1));
        shapes.make_vectors(ir, op.carried(ir))?;
        shapes.add_block(ir, op.body(ir))?;
        if shapes.widest < 8 { Err("it computes nothing that vectors could") } else { Ok(shapes) }
    }

    pub(super) fn widest(&self) -> usize {
        self.widest
    }

    pub(super) fn shape(&self, value: Value) -> Shape {
        self.shapes.get(&value).copied().unwrap_or(Shape::Uniform)
    }

    pub(super) fn are_uniform(&self, values: impl IntoIterator<Item = Value>) -> bool {
        values.into_iter().all(|value| self.shape(value) == Shape::Uniform)
    }

    /// How an access moves from lane to lane.
    pub(super) fn stride(&self, ir: &Ir, memref: Value, mut indices: Values<'_>) -> Stride {
        let last = indices.next_back().map_or(Shape::Uniform, |last| self.shape(last));
        // A vector of `i1` is packed in memory, and a memref of them is not.
        let has_whole_bytes = memref.ty(ir).element_or_self(ir).int_width(ir) != Some(1);
        match last {
            _ if !self.are_uniform(indices) => Stride::Other,
            Shape::Uniform => Stride::Zero,
            Shape::Stepping(1) if has_whole_bytes && has_unit_stride(ir, memref) => Stride::One,
            _ => Stride::Other,
        }
    }

    fn note_lanes(&mut self, ir: &Ir, values: impl IntoIterator<Item = Value>) -> Result<(), Refusal> {
        for value in values {
            let bits = lane_bits(ir, value.ty(ir)).ok_or("it computes with a type that has no fast vectors")?;
            self.widest = self.widest.max(bits);
        }
        Ok(())
    }

    fn make_vectors(&mut self, ir: &Ir, values: Values<'_>) -> Result<(), Refusal> {
        self.shapes.extend(values.clone().map(|value| (value, Shape::Vector)));
        self.note_lanes(ir, values)
    }

    fn add_block(&mut self, ir: &Ir, block: Block) -> Result<(), Refusal> {
        statements(ir, block).into_iter().try_for_each(|op| self.add(ir, op))
    }

    fn add(&mut self, ir: &Ir, op: Op) -> Result<(), Refusal> {
        if let Some(inner) = op.cast::<ForOp>(ir) {
            if !self.are_uniform(bounds(ir, inner)) {
                return Err("the bounds of a loop inside it differ between trips");
            }
            self.make_vectors(ir, inner.carried(ir))?;
            self.add_block(ir, inner.body(ir))?;
        } else if let Some(choice) = op.cast::<IfOp>(ir) {
            let (blocks, is_uniform) = (blocks_of(ir, choice), self.are_uniform(op.operands(ir)));
            blocks.iter().try_for_each(|&block| self.add_block(ir, block))?;
            // If the lanes disagree, both blocks run for all of them, with masks on their accesses.
            let is_harmless = |op: Op| match Body::operands_of(ir, op) {
                Some((memref, indices, _)) => self.stride(ir, memref, indices) == Stride::One,
                None => op.region_count(ir) == 0 && op.is_effect_free(ir) && op.is_speculatable(ir),
            };
            if !is_uniform && !blocks.iter().flat_map(|&block| statements(ir, block)).all(is_harmless) {
                return Err("a scattered access, a loop or a division is under a condition that differs between trips");
            }
            if is_uniform && blocks.iter().all(|&block| self.are_uniform(exit(ir, block).operands(ir))) {
                return Ok(());
            }
        } else if self.are_uniform(op.operands(ir)) {
            return Ok(());
        } else if let Some((_, _, stored)) = Body::operands_of(ir, op) {
            self.note_lanes(ir, stored)?;
        } else if let Some(step) = self.step_of(ir, op) {
            self.shapes.insert(op.result_at(ir, 0), Shape::Stepping(step));
            return Ok(());
        } else if op.has_trait::<Elementwise>(ir) && [ir.dialect("arith"), ir.dialect("math")].contains(&op.dialect(ir))
        {
            self.note_lanes(ir, op.operands(ir))?;
        } else {
            return Err("it holds an op that has no form for vectors");
        }
        self.make_vectors(ir, op.results(ir))
    }

    /// The step of the op's result, if it has one. All these ops commute with wrapping.
    fn step_of(&self, ir: &Ir, op: Op) -> Option<i64> {
        let bits = lane_bits(ir, op.results(ir).get(0)?.ty(ir)).filter(|&bits| bits > 1)?;
        let step = |at: usize| match self.shape(op.operand(ir, at)) {
            Shape::Uniform => Some(0),
            Shape::Stepping(step) => Some(step),
            Shape::Vector => None,
        };
        let number = |at: usize| constant(ir, op.operand(ir, at));
        if op.is::<AddIOp>(ir) {
            Some(step(0)?.wrapping_add(step(1)?))
        } else if op.is::<SubIOp>(ir) {
            Some(step(0)?.wrapping_sub(step(1)?))
        } else if op.is::<MulIOp>(ir) {
            [0, 1].into_iter().find_map(|at| Some(step(at)?.wrapping_mul(number(1 - at)?)))
        } else if op.is::<ShLIOp>(ir) {
            Some(step(0)? << number(1).filter(|places| (0..bits as i64).contains(places))?)
        } else if is_any!(op, ir, IndexCastOp, IndexCastUIOp, TruncIOp) {
            step(0).filter(|_| lane_bits(ir, op.operand(ir, 0).ty(ir)) >= Some(bits))
        } else {
            None
        }
    }
}

/// The first block, and the second if there is one.
pub(super) fn blocks_of(ir: &Ir, choice: IfOp) -> Vec<Block> {
    std::iter::once(choice.then_block(ir)).chain(choice.else_block(ir)).collect()
}
