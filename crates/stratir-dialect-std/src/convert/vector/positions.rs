//! Reading and replacing a part of a vector.
//!
//! LLVM's arrays take only constant indices. A dynamic one selects among the parts, which costs no more than putting
//! the array in memory would, and is harmless when it is out of bounds.

use stratir::builtin::{DYNAMIC, VectorType};
use stratir::convert::{Conversion, Converter};
use stratir::prelude::*;

use super::{assemble, read_lane};
use crate::convert::emit::{Emit, Lowered, rule};
use crate::llvm::{self, IntPredicate};
use crate::memref::Mixed;
use crate::vector::{self, POISON_INDEX, part_type, vector_type};

pub(super) fn add(conversion: &mut Conversion) {
    rule(conversion, extract);
    rule(conversion, insert);
    rule(conversion, |rw, op: vector::ScalableExtractOp, operands, types| {
        Ok(vec![rw.result(llvm::VectorExtractOp::build(operands[0], op.pos(rw), types[0]))])
    });
    rule(conversion, |rw, op: vector::ScalableInsertOp, operands, _| {
        Ok(vec![rw.result(llvm::VectorInsertOp::build(operands[1], operands[0], op.pos(rw)))])
    });
}

/// The indices into a lowered vector, unless one is poison. A vector with no dimensions has gained one.
fn lowered_position(ir: &Ir, original: Value, numbers: Vec<i64>, values: &[Value]) -> Option<Vec<Mixed>> {
    if vector_type(original, ir).shape(ir).is_empty() {
        return Some(vec![Mixed::Static(0)]);
    }
    let mut values = values.iter().copied();
    let index = |number| match number {
        POISON_INDEX => None,
        DYNAMIC => values.next().map(Mixed::Dynamic),
        _ => Some(Mixed::Static(number)),
    };
    numbers.into_iter().map(index).collect()
}

fn index_value(rw: &mut Converter<'_>, index: Mixed) -> Value {
    match index {
        Mixed::Static(number) => rw.index(number),
        Mixed::Dynamic(value) => value,
    }
}

fn is_index(rw: &mut Converter<'_>, index: Value, number: i64) -> Value {
    let number = rw.index(number);
    rw.compare(IntPredicate::Eq, index, number)
}

/// One part of an array or a row. LLVM too gives poison for a lane that is out of bounds.
fn read(rw: &mut Converter<'_>, whole: Value, index: Mixed) -> Value {
    let Some(array) = whole.ty(rw).cast::<llvm::ArrayType>(rw) else {
        let lane = index_value(rw, index);
        return rw.result(llvm::ExtractElementOp::build(whole, lane));
    };
    let ty = array.element_type(rw);
    let index = match index {
        Mixed::Static(number) => return rw.extract(whole, &[number], ty),
        Mixed::Dynamic(index) => index,
    };
    let mut found = rw.extract(whole, &[0], ty);
    for number in 1..array.length(rw) as i64 {
        let (is_wanted, part) = (is_index(rw, index, number), rw.extract(whole, &[number], ty));
        found = rw.select(is_wanted, part, found);
    }
    found
}

fn write(rw: &mut Converter<'_>, whole: Value, index: Mixed, part: Value) -> Value {
    let Some(array) = whole.ty(rw).cast::<llvm::ArrayType>(rw) else {
        let lane = index_value(rw, index);
        return rw.result(llvm::InsertElementOp::build(whole, part, lane));
    };
    let index = match index {
        Mixed::Static(number) => return rw.insert(whole, &[number], part),
        Mixed::Dynamic(index) => index,
    };
    let mut copy = rw.emit::<llvm::PoisonOp>(&[], array.into());
    for number in 0..array.length(rw) as i64 {
        let (is_wanted, old) = (is_index(rw, index, number), rw.extract(whole, &[number], part.ty(rw)));
        let new = rw.select(is_wanted, part, old);
        copy = rw.insert(copy, &[number], new);
    }
    copy
}

fn extract(rw: &mut Converter<'_>, op: vector::ExtractOp, operands: &[Value], types: &[Type]) -> Lowered {
    let Some(position) = lowered_position(rw, op.source(rw), op.static_position(rw), &operands[1..]) else {
        return Ok(vec![rw.emit::<llvm::PoisonOp>(&[], types[0])]);
    };
    let part = position.into_iter().fold(operands[0], |whole, index| read(rw, whole, index));
    // An element and a row of one element may stand for each other.
    Ok(vec![match part.ty(rw) {
        ty if ty == types[0] => part,
        ty if ty.is::<VectorType>(rw) => read_lane(rw, part, 0),
        _ => assemble(rw, types[0], [Some(part)]),
    }])
}

fn insert(rw: &mut Converter<'_>, op: vector::InsertOp, operands: &[Value], types: &[Type]) -> Lowered {
    let numbers = op.static_position(rw);
    let fits = op.value(rw).ty(rw) == part_type(vector_type(op.dest(rw), rw), rw, numbers.len());
    NoMatch::unless(fits, "the new part does not fit its place")?;
    let Some(position) = lowered_position(rw, op.dest(rw), numbers, &operands[2..]) else {
        return Ok(vec![rw.emit::<llvm::PoisonOp>(&[], types[0])]);
    };
    // Goes down to the part, and then replaces each whole on the way back.
    let mut wholes = vec![operands[1]];
    for (depth, &index) in position.iter().enumerate().take(position.len().saturating_sub(1)) {
        wholes.push(read(rw, wholes[depth], index));
    }
    let steps = wholes.into_iter().zip(position).rev();
    Ok(vec![steps.fold(operands[0], |part, (whole, index)| write(rw, whole, index, part))])
}
