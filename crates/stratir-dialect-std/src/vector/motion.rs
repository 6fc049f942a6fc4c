//! Where each element comes from, for the ops that only move elements. Folds and the lowering both ask here.

use stratir::prelude::*;

use super::{BroadcastOp, DeinterleaveOp, ExtractStridedSliceOp, FixedVector, InsertStridedSliceOp, InterleaveOp};
use super::{ShapeCastOp, ShuffleOp, TransposeOp, vector_type};

/// How one result of an op is made of the elements of its operands.
pub(crate) enum Motion {
    /// A step along a dimension of the result is a fixed number of elements in the first operand.
    Strided { shape: Vec<i64>, strides: Vec<i64>, first: i64 },
    /// The first operand is a box of these sizes within the second.
    Inserted { shape: Vec<i64>, offsets: Vec<i64>, sizes: Vec<i64> },
    /// The two operands take turns.
    Interleaved,
    /// Runs of `run` elements are picked from the operands, of which the first has `split` runs.
    Picked { mask: Vec<i64>, run: i64, split: i64 },
}

/// The index in each dimension of the element with this number.
pub(crate) fn coordinates(shape: &[i64], mut number: i64) -> Vec<i64> {
    let mut position = vec![0; shape.len()];
    for (index, &size) in position.iter_mut().zip(shape).rev() {
        *index = number % size;
        number /= size;
    }
    position
}

fn row_major_strides(shape: &[i64]) -> Vec<i64> {
    let mut strides = vec![1; shape.len()];
    for dim in (1..shape.len()).rev() {
        strides[dim - 1] = strides[dim] * shape[dim];
    }
    strides
}

fn dot(position: &[i64], strides: &[i64]) -> i64 {
    position.iter().zip(strides).map(|(index, stride)| index * stride).sum()
}

impl Motion {
    /// The motion that gives `result`, if its op only moves the elements of fixed vectors.
    pub(crate) fn of(ir: &Ir, result: Value) -> Option<Self> {
        let op = result.defining_op(ir)?;
        // With the counts in range, none of the arithmetic below overflows.
        let is_countable = |value: Value| {
            let ty = value.ty(ir);
            FixedVector::accepts(ty, ir) && ty.element_count(ir).is_some_and(|count| i64::try_from(count).is_ok())
        };
        op.operands(ir).chain([result]).all(is_countable).then_some(())?;
        let (source, shape) = (vector_type(op.operands(ir).get(0)?, ir).shape(ir), vector_type(result, ir).shape(ir));
        let strided = |strides, first| Some(Self::Strided { shape: shape.to_vec(), strides, first });
        if op.is::<ShapeCastOp>(ir) {
            strided(row_major_strides(shape), 0)
        } else if op.is::<BroadcastOp>(ir) {
            let mut strides = vec![0; shape.len() - source.len()];
            let own = source.iter().zip(row_major_strides(source));
            strides.extend(own.map(|(&size, stride)| if size == 1 { 0 } else { stride }));
            strided(strides, 0)
        } else if let Some(transpose) = op.cast::<TransposeOp>(ir) {
            let strides = row_major_strides(source);
            strided(transpose.permutation(ir).iter().map(|&dim| strides[dim as usize]).collect(), 0)
        } else if let Some(slice) = op.cast::<ExtractStridedSliceOp>(ir) {
            let strides = row_major_strides(source);
            let first = dot(&slice.offset_numbers(ir), &strides);
            strided(strides, first)
        } else if op.is::<DeinterleaveOp>(ir) {
            let strides = row_major_strides(shape).into_iter().map(|stride| stride * 2);
            strided(strides.collect(), result.index(ir) as i64)
        } else if let Some(slice) = op.cast::<InsertStridedSliceOp>(ir) {
            let sizes = [&vec![1; shape.len() - source.len()], source].concat();
            Some(Self::Inserted { shape: shape.to_vec(), offsets: slice.offset_numbers(ir), sizes })
        } else if let Some(shuffle) = op.cast::<ShuffleOp>(ir) {
            let (run, split) = (shape[1..].iter().product(), source.first().copied().unwrap_or(1));
            Some(Self::Picked { mask: shuffle.mask(ir), run, split })
        } else {
            op.is::<InterleaveOp>(ir).then_some(Self::Interleaved)
        }
    }

    /// The number of the operand that an element comes from, and of the element there, unless it is poison.
    pub(crate) fn source(&self, lane: u64) -> Option<(usize, u64)> {
        let lane = lane as i64;
        let (operand, source) = match self {
            Self::Strided { shape, strides, first } => (0, first + dot(&coordinates(shape, lane), strides)),
            Self::Inserted { shape, offsets, sizes } => {
                let mut position = coordinates(shape, lane);
                position.iter_mut().zip(offsets).for_each(|(index, offset)| *index -= offset);
                let is_inside = position.iter().zip(sizes).all(|(index, &size)| (0..size).contains(index));
                if is_inside { (0, dot(&position, &row_major_strides(sizes))) } else { (1, lane) }
            }
            Self::Interleaved => ((lane % 2) as usize, lane / 2),
            Self::Picked { mask, run, split } => match mask[(lane / run) as usize] {
                super::POISON_INDEX => return None,
                entry if entry < *split => (0, entry * run + lane % run),
                entry => (1, (entry - split) * run + lane % run),
            },
        };
        Some((operand, source as u64))
    }
}
