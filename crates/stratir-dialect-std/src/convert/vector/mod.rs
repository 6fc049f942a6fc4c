//! `vector` to `llvm`, in two steps.
//!
//! First [`expand`] rewrites transfers, masked ops, contractions and their kin as simpler ops of `vector`, `arith`,
//! `memref` and `scf`. Then the conversion lowers the rest, [row by row](super::rows).

mod access;
pub(super) mod expand;
mod masks;
mod moves;
pub(super) mod passes;
mod positions;
mod printing;
mod reduction;

use stratir::builtin::{DenseElementsAttr, VectorType};
use stratir::convert::{Conversion, Converter};
use stratir::num::Int;
use stratir::prelude::*;

use super::emit::{Emit, Lowered, rule, width_of};
use super::options::Settings;
use super::rows::{Rows, row_at};
use crate::{llvm, vector};

/// The most elements of a row for which ops or constants are written one by one.
const MOST_LANES: i64 = 1 << 16;

pub(super) fn add(_: &Context, conversion: &mut Conversion, settings: Settings) {
    rule(conversion, |rw, _: vector::FmaOp, operands, types| Ok(vec![rw.emit::<llvm::FmaOp>(operands, types[0])]));
    rule(conversion, bit_cast);
    rule(conversion, |rw, _: vector::StepOp, _, types| Ok(vec![step(rw, types[0])?]));
    rule(conversion, |rw, _: vector::VScaleOp, _, types| Ok(vec![rw.emit::<llvm::VScaleOp>(&[], types[0])]));
    rule(conversion, printing::print);
    rule(conversion, move |rw, op, operands, types| reduction::reduce(rw, op, operands, types[0], settings));
    access::add(conversion, settings);
    masks::add(conversion);
    moves::add(conversion);
    positions::add(conversion);
}

/// An op is still inside a `vector.mask` only if the expansion could not take it out.
fn check_unmasked(ir: &Ir, op: impl Into<Op>) -> Rewrite {
    NoMatch::unless(vector::MaskOp::around(ir, op).is_none(), "it is masked")
}

fn is_scalable(context: &Context, ty: Type) -> bool {
    ty.expect_cast::<VectorType>(context).is_scalable(context)
}

/// The number of elements of a row, or the least if it is scalable.
fn least_length(context: &Context, ty: Type) -> Result<i64, NoMatch> {
    let length = ty.expect_cast::<VectorType>(context).shape(context)[0];
    NoMatch::unless(length <= MOST_LANES, "its vector has more than 65536 elements").map(|()| length)
}

fn length(context: &Context, ty: Type) -> Result<i64, NoMatch> {
    NoMatch::unless(!is_scalable(context, ty), "its vector is scalable")?;
    least_length(context, ty)
}

fn read_lane(rw: &mut Converter<'_>, vector: Value, lane: i64) -> Value {
    let lane = rw.index(lane);
    rw.result(llvm::ExtractElementOp::build(vector, lane))
}

/// A vector that starts with these elements. The others are poison.
fn assemble(rw: &mut Converter<'_>, ty: Type, elements: impl IntoIterator<Item = Option<Value>>) -> Value {
    let empty = rw.emit::<llvm::PoisonOp>(&[], ty);
    let given = (0..).zip(elements).filter_map(|(lane, element)| Some((lane, element?)));
    given.fold(empty, |vector, (lane, element)| {
        let lane = rw.index(lane);
        rw.result(llvm::InsertElementOp::build(vector, element, lane))
    })
}

/// A row with one value in all its lanes. Its [`least_length`] is within the limit.
fn repeat(rw: &mut Converter<'_>, element: Value, ty: Type) -> Value {
    let mask = vec![0; ty.expect_cast::<VectorType>(rw).shape(rw)[0] as usize];
    let first = assemble(rw, ty, [Some(element)]);
    rw.result(llvm::ShuffleVectorOp::build(first, first, mask, ty))
}

/// A row of these integers, which are as many as its lanes.
fn constant_row(rw: &mut Converter<'_>, ty: Type, lanes: impl Iterator<Item = i64>) -> Value {
    let width = width_of(rw, ty);
    let lanes = DenseElementsAttr::from_ints(rw, ty, lanes.map(|lane| Int::from_i64(width, lane)));
    rw.result(llvm::ConstantOp::build(lanes.expect("there is an integer for each lane"), ty))
}

fn step(rw: &mut Converter<'_>, ty: Type) -> Result<Value, NoMatch> {
    if is_scalable(rw, ty) {
        return Ok(rw.emit::<llvm::StepVectorOp>(&[], ty));
    }
    Ok(constant_row(rw, ty, 0..length(rw, ty)?))
}

fn bit_cast(rw: &mut Converter<'_>, _: vector::BitCastOp, operands: &[Value], types: &[Type]) -> Lowered {
    let (from, to) = (Rows::of(rw, operands[0].ty(rw)), Rows::of(rw, types[0]));
    NoMatch::unless(is_scalable(rw, from.row) == is_scalable(rw, to.row), "only one side is scalable")?;
    let is_number = |ty: Type| ty.element_or_self(rw).scalar_width(rw).is_some();
    NoMatch::unless(is_number(from.row) && is_number(to.row), "its elements are not numbers")?;
    Ok(vec![to.build(rw, |rw, position| {
        let row = row_at(rw, operands[0], position);
        rw.emit::<llvm::BitcastOp>(&[row], to.row)
    })])
}
