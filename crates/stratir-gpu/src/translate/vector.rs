//! The `vector` dialect. A vector is its elements, in row-major order.

use stratir::builtin::VectorType;
use stratir::prelude::*;
use stratir_dialects::vector;

use super::access::Address;
use super::memref::numbers;
use super::{Lowered, Rules, Translator, Val, one, ops};
use crate::code::Expr;
use crate::number::{Combine, Int, Kind};

pub(super) fn add<'t>(rules: &mut Rules<'t>) {
    rules.add(ops![vector::FromElementsOp], |this, op| one(this.scalars(op.operands(this.ir))));
    rules
        .add(ops![vector::ToElementsOp], |this, op| Ok(this.operand(op, 0).lanes.into_iter().map(Val::from).collect()));
    rules.add(ops![vector::ShapeCastOp], |this, op| Ok(this.operands(op)));
    rules.add(ops![vector::StepOp], |this, op| {
        one((0..this.lane_count(op)?).map(|n| this.index(n as i64)).collect::<Vec<_>>())
    });
    rules.add(ops![vector::BroadcastOp], Translator::broadcast);
    rules.add(ops![vector::ExtractOp], Translator::extract);
    rules.add(ops![vector::InsertOp], Translator::insert);
    rules.add(ops![vector::ShuffleOp], Translator::permute);
    rules.add(ops![vector::BitCastOp], Translator::regroup_bits);
    rules.add(ops![vector::ReductionOp], |this, op| {
        let combine = Combine::try_from(op.expect_cast::<vector::ReductionOp>(this.ir).kind(this.ir))?;
        let kind = this.kind(op.result_at(this.ir, 0))?;
        // The accumulator comes first.
        let lanes = this.operands(op).into_iter().rev().flat_map(|operand| operand.lanes);
        one(lanes.reduce(|so_far, next| combine.apply(kind, so_far, next)).ok_or("its vector is empty")?)
    });
    rules.add(ops![vector::LoadOp], |this, op| {
        let (kind, addresses) = this.spread(op, 0, op.result_at(this.ir, 0))?;
        one(addresses.into_iter().map(|address| this.load_number(address, kind)).collect::<Vec<_>>())
    });
    rules.add(ops![vector::StoreOp], |this, op| {
        let ((kind, addresses), value) = (this.spread(op, 1, op.operand(this.ir, 0))?, this.operand(op, 0));
        addresses.into_iter().zip(value.lanes).for_each(|(address, lane)| this.store_number(address, kind, lane));
        Ok(Vec::new())
    });
}

fn shape(ir: &Ir, value: Value) -> &[i64] {
    value.ty(ir).ranked_shape(ir).unwrap_or_default()
}

/// The indices of the element with this row-major number, from the last dimension to the first.
fn indices_backwards(shape: &[i64], number: u64) -> impl Iterator<Item = u64> {
    shape.iter().rev().scan(number, |rest, &size| Some(std::mem::replace(rest, *rest / size as u64) % size as u64))
}

impl<'t> Translator<'t> {
    fn lane_count(&mut self, op: Op) -> Lowered<u64> {
        Ok(self.layouts.of(self.result_type(op))?.lanes)
    }

    fn broadcast(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (from, to) = (shape(self.ir, op.operand(self.ir, 0)), shape(self.ir, op.result_at(self.ir, 0)));
        let source = self.operand(op, 0).lanes;
        let lane = |number| {
            let dims = indices_backwards(to, number).zip(from.iter().rev().map(|&size| size as u64));
            source[dims.fold((0, 1), |(sum, stride), (index, size)| (sum + index % size * stride, stride * size)).0
                as usize]
        };
        one((0..self.lane_count(op)?).map(lane).collect::<Vec<_>>())
    }

    /// Which part of the vector at `operand` the op's position picks, and how many elements a part has.
    fn position(&self, op: Op, operand: usize) -> (Expr<'t>, usize) {
        let (ir, shape) = (self.ir, shape(self.ir, op.operand(self.ir, operand)));
        let indices = self.mixed(&numbers(ir, op, "static_position"), &mut op.operands(ir).skip(operand + 1));
        let part =
            indices.iter().zip(shape).fold(self.code.word(0), |sum, (&index, &size)| sum * size as u64 + index.low());
        (part, shape[indices.len()..].iter().product::<i64>() as usize)
    }

    fn extract(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let ((wanted, size), source) = (self.position(op, 0), self.operand(op, 0).lanes);
        let mut lanes = source[..size].to_vec();
        for (number, part) in (0_u64..).zip(source.chunks(size)).skip(1) {
            let is_wanted = wanted.eq(number);
            lanes.iter_mut().zip(part).for_each(|(lane, &new)| *lane = is_wanted.select(new, *lane));
        }
        one(lanes)
    }

    fn insert(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let ((wanted, size), value, mut whole) = (self.position(op, 1), self.operand(op, 0), self.operand(op, 1));
        for (number, part) in (0_u64..).zip(whole.lanes.chunks_mut(size)) {
            let is_wanted = wanted.eq(number);
            part.iter_mut().zip(&value.lanes).for_each(|(lane, &new)| *lane = is_wanted.select(new, *lane));
        }
        one(whole)
    }

    fn permute(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (mask, both) = (numbers(self.ir, op, "mask"), [0, 1].map(|index| self.operand(op, index).lanes).concat());
        let size = self.lane_count(op)? as usize / mask.len().max(1);
        // An entry of -1 is poison.
        one(mask.iter().flat_map(|&entry| &both[entry.max(0) as usize * size..][..size]).copied().collect::<Vec<_>>())
    }

    fn regroup_bits(&mut self, op: Op) -> Lowered<Vec<Val<'t>>> {
        let (from, to) = (self.kind(op.operand(self.ir, 0))?, self.kind(op.result_at(self.ir, 0))?);
        if from == to {
            return Ok(self.operands(op));
        }
        if self.indices.is_narrow && [from, to].contains(&Kind::Index) {
            return Err("an `index` has 32 bits in this module, but takes 64 in a vector".into());
        }
        let (source, [from_width, to_width]) =
            (self.operand(op, 0).lanes, [from, to].map(|kind| u64::from(kind.width())));
        let zero = Int::new(self.code.word(0), to.width()).bits;
        let lane = |number: u64| {
            let (start, end) = (number * to_width, (number + 1) * to_width);
            to.decode((start / from_width..end.div_ceil(from_width)).fold(zero, |sum, piece| {
                let (bits, at) = (source[piece as usize].bits(), piece * from_width);
                sum | ((bits >> start.saturating_sub(at)).convert(zero.scalar()) << at.saturating_sub(start))
            }))
        };
        one((0..self.lane_count(op)?).map(|number| self.hide_if_float(lane(number))).collect::<Vec<_>>())
    }

    /// Where each element of a vector goes in the memref at `operand`.
    fn spread(&mut self, op: Op, operand: usize, vector: Value) -> Lowered<(Kind, Vec<Address<'t>>)> {
        let (ir, (first, element), strides) = (self.ir, self.element(op, operand)?, self.view(op, operand)?.strides);
        let (leaves, layout) = (self.layouts.leaves(element)?, self.layouts.of(vector.ty(ir))?);
        let (kind, shape) = (leaves.first().ok_or("its elements are empty")?.1, shape(ir, vector));
        if layout.is_packed {
            return Err("memory cannot hold a vector whose elements are not whole bytes".into());
        }
        if element.is::<VectorType>(ir) {
            return Ok((kind, leaves.iter().map(|&(offset, _)| first.after(offset)).collect()));
        }
        let strides = strides.iter().rev().map(|stride| stride.low()).chain(std::iter::repeat(self.code.word(1)));
        let address = |number| {
            let steps = indices_backwards(shape, number).zip(strides.clone());
            Address { units: steps.fold(first.units, |sum, (index, stride)| sum + stride * index), ..first }
        };
        Ok((kind, (0..layout.lanes).map(address).collect()))
    }
}
