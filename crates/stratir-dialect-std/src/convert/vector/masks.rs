//! Making masks from their bounds.

use stratir::convert::{Conversion, Converter};
use stratir::prelude::*;

use super::{constant_row, is_scalable, least_length, repeat, step};
use crate::convert::emit::{Emit, Lowered, int_type, ints_like, rule, width_of};
use crate::convert::rows::Rows;
use crate::llvm::{self, IntPredicate};
use crate::vector;

/// The bits in which the numbers of lanes are compared. Narrow lanes take fewer registers.
const LANE_WIDTH: u32 = 32;

pub(super) fn add(conversion: &mut Conversion) {
    rule(conversion, create_mask);
    rule(conversion, constant_mask);
}

/// A row whose lanes below `bound` are set.
fn lanes_below(rw: &mut Converter<'_>, mut bound: Value, ty: Type) -> Result<Value, NoMatch> {
    let length = least_length(rw, ty)?;
    if !is_scalable(rw, ty) {
        if width_of(rw, bound.ty(rw)) > LANE_WIDTH {
            // Cutting a bound that is far outside the row could put it inside.
            let (zero, length) = (rw.index(0), rw.index(length));
            bound = rw.binary::<llvm::SMaxOp>(bound, zero);
            bound = rw.binary::<llvm::SMinOp>(bound, length);
        }
        let narrow = int_type(rw, LANE_WIDTH);
        bound = rw.resize(bound, narrow, true);
    }
    let numbers = ints_like(rw, ty, width_of(rw, bound.ty(rw)));
    let (lanes, bounds) = (step(rw, numbers)?, repeat(rw, bound, numbers));
    Ok(rw.compare(IntPredicate::Slt, lanes, bounds))
}

fn create_mask(rw: &mut Converter<'_>, _: vector::CreateMaskOp, operands: &[Value], types: &[Type]) -> Lowered {
    let rows = Rows::of(rw, types[0]);
    let inside = lanes_below(rw, operands[rows.leading.len()], rows.row)?;
    if rows.leading.is_empty() {
        return Ok(vec![inside]);
    }
    let outside = rw.int(rows.row, 0);
    Ok(vec![rows.build(rw, |rw, position| {
        position.iter().zip(operands).fold(inside, |row, (&index, &bound)| {
            let index = rw.index(index);
            let is_inside = rw.compare(IntPredicate::Slt, index, bound);
            rw.select(is_inside, row, outside)
        })
    })])
}

fn constant_mask(rw: &mut Converter<'_>, op: vector::ConstantMaskOp, _: &[Value], types: &[Type]) -> Lowered {
    let (rows, bounds) = (Rows::of(rw, types[0]), op.mask_dim_sizes(rw));
    let (length, last) = (least_length(rw, rows.row)?, bounds[rows.leading.len()]);
    let inside = constant_row(rw, rows.row, (0..length).map(|lane| i64::from(lane < last)));
    let mut outside = None;
    Ok(vec![rows.build(rw, |rw, position| {
        let is_inside = position.iter().zip(&bounds).all(|(index, bound)| index < bound);
        if is_inside { inside } else { *outside.get_or_insert_with(|| rw.int(rows.row, 0)) }
    })])
}
