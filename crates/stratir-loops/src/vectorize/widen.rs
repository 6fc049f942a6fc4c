//! Writes the loop that does a group of trips at once.

use stratir::Mapping;
use stratir::builtin::{FloatAttr, VectorType};
use stratir::num::Float;
use stratir::prelude::*;
use stratir_dialect_std::arith::{AddIOp, ConstantOp, MinSIOp, SelectOp, XOrIOp};
use stratir_dialect_std::scf::{ForOp, IfOp};
use stratir_dialect_std::vector::{self, BroadcastOp, ExtractOp, FromElementsOp, MaskedLoadOp, MaskedStoreOp};

use super::shapes::{Shape, Shapes, blocks_of};
use crate::analysis::{Body, Stride};
use crate::counted::{bounds, end_of_groups, exit, resume_at, statements};
use crate::emit::Emit;

/// Puts a vector loop before `op`, which does all whole groups of `lanes` trips. `op` is left with the rest, unless the
/// last group `overlaps` the one before it.
pub(super) fn take_groups(rewriter: &mut Rewriter<'_>, op: ForOp, shapes: &Shapes, lanes: usize, overlaps: bool) {
    let mut widener = Widener { shapes, lanes, mapping: Mapping::new(), mask: None };
    let upper = op.upper_bound(rewriter.before(op));
    let end = if overlaps { upper } else { end_of_groups(rewriter, op, lanes as u64) };
    let last_start = overlaps.then(|| rewriter.add(upper, -(lanes as i64)));
    let range = [op.lower_bound(rewriter), end, rewriter.index(lanes as i64)];
    let inits = op.inits(rewriter).to_vec();
    let mut starts = Vec::new();
    for (reduction, &init) in shapes.reductions.iter().zip(&inits) {
        let ty = widener.vector_type(rewriter, init);
        starts.push(reduction.start(rewriter, init, ty));
    }
    let groups = widener.copy_loop(rewriter, op, range, &starts, last_start);
    groups.set_independent(rewriter, op.is_independent(rewriter));
    let parts = groups.results(rewriter).to_vec();
    let each = shapes.reductions.iter().zip(inits).zip(parts);
    let totals: Vec<_> = each.map(|((reduction, init), part)| reduction.finish(rewriter, init, part)).collect();
    resume_at(rewriter, op, end, &totals);
}

struct Widener<'a> {
    shapes: &'a Shapes,
    lanes: usize,
    /// What stands for each old value, as its [`Shape`] says.
    mapping: Mapping,
    /// The lanes that would run the block which is being copied, if not all would.
    mask: Option<Value>,
}

impl Widener<'_> {
    fn vector_type(&self, ir: &Ir, value: Value) -> VectorType {
        VectorType::fixed(ir, &[self.lanes as i64], value.ty(ir))
    }

    /// All lanes of an old value. The clean-up that follows merges and hoists what this repeats.
    fn vector(&self, rewriter: &mut Rewriter<'_>, value: Value) -> Value {
        let (new, ty, shape) = (self.mapping.value(value), self.vector_type(rewriter, value), self.shapes.shape(value));
        if shape == Shape::Vector {
            return new;
        }
        let first = rewriter.value(BroadcastOp::build(new, ty));
        let Shape::Stepping(step) = shape else { return first };
        let element = value.ty(rewriter);
        let steps: Vec<_> = (0..self.lanes as i64).map(|lane| rewriter.int(element, step.wrapping_mul(lane))).collect();
        let steps = rewriter.value(FromElementsOp::build(steps, ty));
        rewriter.binary::<AddIOp>(first, steps)
    }

    fn vectors(&self, rewriter: &mut Rewriter<'_>, values: Vec<Value>) -> Vec<Value> {
        values.into_iter().map(|value| self.vector(rewriter, value)).collect()
    }

    /// The operands of an old op in one lane.
    fn operands_in_lane(&self, rewriter: &mut Rewriter<'_>, op: Op, lane: usize) -> Vec<Value> {
        let operands = op.operands(rewriter).to_vec();
        let in_lane = |value: Value| {
            let new = self.mapping.value(value);
            match self.shapes.shape(value) {
                Shape::Uniform => new,
                Shape::Stepping(step) => rewriter.add(new, step.wrapping_mul(lane as i64)),
                Shape::Vector => rewriter.value(ExtractOp::build(new, [], vec![lane as i64], value.ty(rewriter))),
            }
        };
        operands.into_iter().map(in_lane).collect()
    }

    /// The body sees no greater counter than `most`.
    fn copy_loop(
        &mut self,
        rewriter: &mut Rewriter<'_>,
        op: ForOp,
        range: [Value; 3],
        inits: &[Value],
        most: Option<Value>,
    ) -> ForOp {
        let is_unsigned = op.is_unsigned(rewriter);
        let new = ForOp::create(rewriter, range, inits, |rewriter, counter, carried| {
            let counter = most.map_or(counter, |most| rewriter.binary::<MinSIOp>(counter, most));
            for (old, &new) in op.body(rewriter).arguments(rewriter).zip([counter].iter().chain(carried)) {
                self.mapping.map_value(old, new);
            }
            let yielded = self.copy_block(rewriter, op.body(rewriter));
            self.vectors(rewriter, yielded)
        });
        new.set_is_unsigned(rewriter, is_unsigned);
        new
    }

    /// Gives the old values that the block yields.
    fn copy_block(&mut self, rewriter: &mut Rewriter<'_>, block: Block) -> Vec<Value> {
        for op in statements(rewriter, block) {
            rewriter.set_location(op.location(rewriter));
            let results = self.copy(rewriter, op);
            for (old, new) in op.results(rewriter).zip(results) {
                self.mapping.map_value(old, new);
            }
        }
        exit(rewriter, block).operands(rewriter).to_vec()
    }

    fn copy(&mut self, rewriter: &mut Rewriter<'_>, op: Op) -> Vec<Value> {
        if let Some(inner) = op.cast::<ForOp>(rewriter) {
            let inits = self.vectors(rewriter, inner.inits(rewriter).to_vec());
            let range = bounds(rewriter, inner).map(|bound| self.mapping.value(bound));
            return self.copy_loop(rewriter, inner, range, &inits, None).results(rewriter).to_vec();
        }
        if let Some(choice) = op.cast::<IfOp>(rewriter) {
            return self.copy_choice(rewriter, choice);
        }
        if self.shapes.are_uniform(op.operands(rewriter)) {
            return rewriter.clone_op(op, &mut self.mapping).results(rewriter).to_vec();
        }
        if Body::operands_of(rewriter, op).is_some() {
            return self.copy_access(rewriter, op).into_iter().collect();
        }
        // A promise not to overflow, made for one trip, holds neither for the lanes that follow from it nor for a part
        // of a total. So these ops are made anew, without flags.
        let (bare, result) = (OpState::new(rewriter, op.kind(rewriter)), op.result_at(rewriter, 0));
        let state = if self.shapes.shape(result) == Shape::Vector {
            let is_integer = result.ty(rewriter).float_format(rewriter).is_none();
            let is_partial = is_integer && self.shapes.reductions.iter().any(|each| each.chain.contains(&op));
            let state = if is_partial { bare } else { OpState::of(rewriter, op) };
            let operands = self.vectors(rewriter, op.operands(rewriter).to_vec());
            let types = op.results(rewriter).map(|result| self.vector_type(rewriter, result).into());
            state.operands(operands).result_types(types)
        } else {
            bare.operands(self.operands_in_lane(rewriter, op, 0)).result_types([result.ty(rewriter)])
        };
        rewriter.create(state).results(rewriter).to_vec()
    }

    fn copy_choice(&mut self, rewriter: &mut Rewriter<'_>, choice: IfOp) -> Vec<Value> {
        let (blocks, condition) = (blocks_of(rewriter, choice), choice.condition(rewriter));
        let is_scalar = self.shapes.are_uniform(choice.results(rewriter));
        let (is_uniform, scalar_condition) = (self.shapes.are_uniform([condition]), self.mapping.value(condition));
        let mask = (!is_uniform).then(|| self.vector(rewriter, condition));
        let this = std::cell::RefCell::new(self);
        let branch = |rewriter: &mut Rewriter<'_>, at: usize| -> Vec<Value> {
            let mut this = this.borrow_mut();
            let yielded = blocks.get(at).map(|&block| this.copy_block(rewriter, block)).unwrap_or_default();
            match is_scalar {
                true => yielded.into_iter().map(|value| this.mapping.value(value)).collect(),
                false => this.vectors(rewriter, yielded),
            }
        };
        let Some(mask) = mask else {
            let new = IfOp::create(rewriter, scalar_condition, |inside| branch(inside, 0), |inside| branch(inside, 1));
            return new.results(rewriter).to_vec();
        };
        let all = rewriter.value(ConstantOp::bool(rewriter, true));
        let all = rewriter.value(BroadcastOp::build(all, mask.ty_as::<VectorType>(rewriter)));
        let masks = [mask, rewriter.binary::<XOrIOp>(mask, all)];
        let [yes, no] = [0, 1].map(|at| {
            this.borrow_mut().mask = Some(masks[at]);
            branch(rewriter, at)
        });
        this.borrow_mut().mask = None;
        yes.into_iter().zip(no).map(|(yes, no)| rewriter.value(SelectOp::build(mask, yes, no))).collect()
    }

    /// Gives the result of a load.
    fn copy_access(&self, rewriter: &mut Rewriter<'_>, op: Op) -> Option<Value> {
        let (memref, indices, stored) = Body::operands_of(rewriter, op)?;
        let ty = self.vector_type(rewriter, stored.unwrap_or_else(|| op.result_at(rewriter, 0)));
        let first: Vec<_> = indices.clone().map(|index| self.mapping.value(index)).collect();
        let stride = self.shapes.stride(rewriter, memref, indices);
        if let Some(mask) = self.mask {
            let Some(stored) = stored else {
                let zeros = zeros(rewriter, ty);
                return Some(rewriter.value(MaskedLoadOp::build(memref, first, mask, zeros, Type::from(ty))));
            };
            let stored = self.vector(rewriter, stored);
            rewriter.create(MaskedStoreOp::build(memref, first, mask, stored));
            return None;
        } else if stride == Stride::One {
            let Some(stored) = stored else { return Some(rewriter.value(vector::LoadOp::build(memref, first, ty))) };
            let stored = self.vector(rewriter, stored);
            rewriter.create(vector::StoreOp::build(stored, memref, first));
            return None;
        }
        // Of the stores to one element, only the last counts.
        let first_lane = if stride == Stride::Zero { self.lanes - 1 } else { 0 };
        let mut elements = Vec::new();
        for lane in first_lane..self.lanes {
            let state = OpState::of(rewriter, op).operands(self.operands_in_lane(rewriter, op, lane));
            elements.extend(rewriter.create(state).results(rewriter));
        }
        stored.is_none().then(|| rewriter.value(FromElementsOp::build(elements, ty)))
    }
}

fn zeros(rewriter: &mut Rewriter<'_>, ty: VectorType) -> Value {
    let element = Type::from(ty).element_or_self(rewriter);
    let zero = match element.float_format(rewriter) {
        Some(format) => rewriter.value(ConstantOp::build(FloatAttr::new(rewriter, Float::from_f64(format, 0.0)))),
        None => rewriter.int(element, 0),
    };
    rewriter.value(BroadcastOp::build(zero, ty))
}
