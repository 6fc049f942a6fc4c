//! Reading and writing elements.

use stratir::builtin::DYNAMIC;
use stratir::convert::{Conversion, Converter};
use stratir::prelude::*;

use super::descriptor::{Descriptor, Number, dense_strides};
use super::unranked::check_stored;
use crate::arith::AtomicRmwKind;
use crate::convert::emit::{Emit, Lowered, int_type, may_branch, rule, width_of};
use crate::convert::options::Settings;
use crate::llvm::{self, AtomicBinOp, AtomicOrdering, IntPredicate};
use crate::memref;

pub(super) fn add(conversion: &mut Conversion, settings: Settings) {
    rule(conversion, |rw, op: memref::LoadOp, operands, types| {
        let address = Descriptor::new(rw, op.memref(rw), operands[0])?.address(rw, &operands[1..]);
        let load = llvm::LoadOp::build(address, types[0]).alignment(op.alignment(rw));
        Ok(vec![rw.result(load.nontemporal(op.nontemporal(rw)))])
    });
    rule(conversion, |rw, op: memref::StoreOp, operands, _| {
        check_stored(rw, op.into(), op.value(rw), op.memref(rw).defined_by::<memref::AllocaOp>(rw).is_some())?;
        let address = Descriptor::new(rw, op.memref(rw), operands[1])?.address(rw, &operands[2..]);
        rw.create(
            llvm::StoreOp::build(operands[0], address).alignment(op.alignment(rw)).nontemporal(op.nontemporal(rw)),
        );
        Ok(Vec::new())
    });
    rule(conversion, |rw, op: memref::PrefetchOp, operands, _| {
        let address = Descriptor::new(rw, op.memref(rw), operands[0])?.address(rw, &operands[1..]);
        let (is_write, is_data) = (u32::from(op.is_write(rw)), u32::from(op.is_data_cache(rw)));
        rw.create(llvm::PrefetchOp::build(address, is_write, op.locality_hint(rw), is_data));
        Ok(Vec::new())
    });
    rule(conversion, move |rw, op, operands, _| copy(rw, op, operands, settings));
    rule(conversion, update);
    rule(conversion, update_with_region);
}

fn is_contiguous(memref: &Descriptor) -> bool {
    let mut expected = Some(1);
    memref.shape.iter().zip(memref.layout.strides()).rev().all(|(&size, &stride)| {
        let fits = size == 1 || expected == Some(stride);
        expected = expected.filter(|_| size != DYNAMIC).and_then(|stride: i64| stride.checked_mul(size));
        fits
    })
}

fn copy(rw: &mut Converter<'_>, op: memref::CopyOp, operands: &[Value], settings: Settings) -> Lowered {
    let (source, target) =
        (Descriptor::new(rw, op.source(rw), operands[0])?, Descriptor::new(rw, op.target(rw), operands[1])?);
    let is_dense = |original: Value, memref| {
        original.ty_as::<stratir::builtin::MemRefType>(rw).layout(rw).is_none() || is_contiguous(memref)
    };
    if is_dense(op.source(rw), &source) && is_dense(op.target(rw), &target) {
        let sizes = source.sizes(rw);
        let count = dense_strides(rw, &sizes, Number::Known(1)).1.value(rw);
        let (to, from) = (target.address(rw, &[]), source.address(rw, &[]));
        let size = rw.size_of(source.element, count, settings);
        rw.copy_bytes::<llvm::MemmoveOp>(to, from, size);
        return Ok(Vec::new());
    }
    may_branch(rw, op.into())?;
    let (sizes, zero, one) = (source.sizes(rw), rw.index(0), rw.index(1));
    let ((mut current, tail), mut indices) = (rw.split_before(op.into()), Vec::new());
    // Where to go when the loop that is being built ends.
    let mut done = (tail, Vec::new());
    for size in sizes {
        let (test, body) = (rw.block_before(tail, &[zero.ty(rw)]), rw.block_before(tail, &[]));
        rw.at_end(current);
        rw.jump(test, &[zero]);
        rw.at_end(test);
        let (index, size) = (test.argument(rw, 0), size.value(rw));
        let (goes_on, next) = (rw.compare(IntPredicate::Slt, index, size), rw.binary::<llvm::AddOp>(index, one));
        rw.branch(goes_on, (body, &[]), (done.0, &done.1));
        (current, done) = (body, (test, vec![next]));
        indices.push(index);
    }
    rw.at_end(current);
    let (from, to) = (source.address(rw, &indices), target.address(rw, &indices));
    let value = rw.emit::<llvm::LoadOp>(&[from], source.element);
    rw.effect::<llvm::StoreOp>(&[value, to]);
    rw.jump(done.0, &done.1);
    Ok(Vec::new())
}

fn check_atomic(context: &Context, ty: Type) -> Rewrite {
    let width = width_of(context, ty);
    NoMatch::unless(width >= 8 && width.is_power_of_two(), "LLVM has no atomics of this width")
}

fn update(rw: &mut Converter<'_>, op: memref::AtomicRmwOp, operands: &[Value], types: &[Type]) -> Lowered {
    check_atomic(rw, types[0])?;
    let address = Descriptor::new(rw, op.memref(rw), operands[1])?.address(rw, &operands[2..]);
    let operation = match op.operation(rw) {
        AtomicRmwKind::Addf => AtomicBinOp::Fadd,
        AtomicRmwKind::Addi => AtomicBinOp::Add,
        AtomicRmwKind::Andi => AtomicBinOp::And,
        AtomicRmwKind::Assign => AtomicBinOp::Xchg,
        AtomicRmwKind::Maximumf => AtomicBinOp::Fmaximum,
        AtomicRmwKind::Maxnumf => AtomicBinOp::Fmax,
        AtomicRmwKind::Maxs => AtomicBinOp::Max,
        AtomicRmwKind::Maxu => AtomicBinOp::Umax,
        AtomicRmwKind::Minimumf => AtomicBinOp::Fminimum,
        AtomicRmwKind::Minnumf => AtomicBinOp::Fmin,
        AtomicRmwKind::Mins => AtomicBinOp::Min,
        AtomicRmwKind::Minu => AtomicBinOp::Umin,
        AtomicRmwKind::Ori => AtomicBinOp::Or,
        AtomicRmwKind::Xori => AtomicBinOp::Xor,
        AtomicRmwKind::Mulf => {
            return retry(rw, op.into(), address, types[0], |rw, old| Ok(rw.binary::<llvm::FMulOp>(old, operands[0])));
        }
        AtomicRmwKind::Muli => {
            return retry(rw, op.into(), address, types[0], |rw, old| Ok(rw.binary::<llvm::MulOp>(old, operands[0])));
        }
    };
    Ok(vec![rw.result(llvm::AtomicRmwOp::build(operation, address, operands[0], AtomicOrdering::AcqRel))])
}

fn update_with_region(
    rw: &mut Converter<'_>,
    op: memref::GenericAtomicRmwOp,
    operands: &[Value],
    types: &[Type],
) -> Lowered {
    check_atomic(rw, types[0])?;
    let body = op.body(rw).entry(rw).ok_or("it has no body")?;
    let end = body.last_op(rw).ok_or("it has no terminator")?;
    let address = Descriptor::new(rw, op.memref(rw), operands[0])?.address(rw, &operands[1..]);
    retry(rw, op.into(), address, types[0], |rw, old| {
        let (point, argument) = (rw.insertion_point().ok_or("there is no insertion point")?, body.argument(rw, 0));
        rw.replace_value(argument, &[old]);
        rw.inline_block(body, point, &[old]);
        let new = end.operand(rw, 0);
        rw.erase(end);
        rw.value(new)
    })
}

/// Repeats `compute` until nothing else has changed the element meanwhile, and gives the old value.
fn retry(
    rw: &mut Converter<'_>,
    op: Op,
    address: Value,
    ty: Type,
    compute: impl FnOnce(&mut Converter<'_>, Value) -> Result<Value, NoMatch>,
) -> Lowered {
    may_branch(rw, op)?;
    let (bits, bytes) = (int_type(rw, width_of(rw, ty)), u64::from(width_of(rw, ty) / 8));
    let cast =
        |rw: &mut Converter<'_>, value, to| if bits == ty { value } else { rw.emit::<llvm::BitcastOp>(&[value], to) };
    let first = rw.result(llvm::LoadOp::build(address, bits).ordering(AtomicOrdering::Monotonic).alignment(bytes));
    let (head, tail) = rw.split_before(op);
    let attempt = rw.block_before(tail, &[bits]);
    let expected = attempt.argument(rw, 0);
    let old = cast(rw, expected, ty);
    let new = compute(rw, old)?;
    let new = cast(rw, new, bits);
    let pair =
        rw.result(llvm::CmpXchgOp::build(address, expected, new, AtomicOrdering::AcqRel, AtomicOrdering::Monotonic));
    let (seen, is_done) = (rw.extract(pair, &[0], bits), rw.extract(pair, &[1], int_type(rw, 1)));
    rw.branch(is_done, (tail, &[]), (attempt, &[seen]));
    rw.at_end(head);
    rw.jump(attempt, &[first]);
    Ok(vec![old])
}
