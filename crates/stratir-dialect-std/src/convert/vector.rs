//! `vector` to `llvm`. A vector with no dimensions has become one of one element; one with several has no type there.

use stratir::OpKind;
use stratir::builtin::{DYNAMIC, DenseElementsAttr, FloatAttr, VectorType};
use stratir::convert::{Conversion, Converter};
use stratir::num::{Float, Int};
use stratir::prelude::*;

use super::arith::{with_fast_math, with_flags};
use super::emit::{Emit, Lowered, kinds, rule, width_of};
use super::memref::Descriptor;
use super::options::Settings;
use crate::arith::FastMathFlags;
use crate::llvm;
use crate::vector::{self, CombiningKind};

/// The most elements for which ops or constants are written one by one.
const MOST_LANES: i64 = 1 << 16;

pub(super) fn add(_: &Context, conversion: &mut Conversion, settings: Settings) {
    rule(conversion, |rw, _: vector::FromElementsOp, operands, types| {
        Ok(vec![assemble(rw, types[0], operands.iter().copied().map(Some))])
    });
    rule(conversion, |rw, _: vector::ToElementsOp, operands, _| {
        Ok((0..length(rw, operands[0].ty(rw))?).map(|lane| read_lane(rw, operands[0], lane)).collect())
    });
    rule(conversion, |rw, _: vector::FmaOp, operands, types| Ok(vec![rw.emit::<llvm::FmaOp>(operands, types[0])]));
    rule(conversion, |rw, _: vector::BitCastOp, operands, types| {
        NoMatch::unless(is_scalable(rw, operands[0].ty(rw)) == is_scalable(rw, types[0]), "only one side is scalable")?;
        let is_number = |ty: Type| ty.element_or_self(rw).scalar_width(rw).is_some();
        NoMatch::unless(is_number(operands[0].ty(rw)) && is_number(types[0]), "its elements are not numbers")?;
        Ok(vec![rw.emit::<llvm::BitcastOp>(operands, types[0])])
    });
    rule(conversion, |_, _: vector::ShapeCastOp, operands, _| Ok(operands.to_vec()));
    rule(conversion, broadcast);
    rule(conversion, shuffle);
    rule(conversion, step);
    rule(conversion, extract);
    rule(conversion, insert);
    rule(conversion, move |rw, op, operands, types| load(rw, op, operands, types[0], settings));
    rule(conversion, move |rw, op, operands, _| store(rw, op, operands, settings));
    rule(conversion, move |rw, op, operands, types| reduce(rw, op, operands, types[0], settings));
}

fn is_scalable(context: &Context, ty: Type) -> bool {
    ty.expect_cast::<VectorType>(context).is_scalable(context)
}

/// The number of elements of a lowered vector, or the least if it is scalable.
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

fn broadcast(rw: &mut Converter<'_>, _: vector::BroadcastOp, operands: &[Value], types: &[Type]) -> Lowered {
    let (source, ty) = (operands[0], types[0]);
    if source.ty(rw) == ty {
        return Ok(vec![source]);
    }
    let mask = vec![0; least_length(rw, ty)? as usize];
    let element = if source.ty(rw).is::<VectorType>(rw) { read_lane(rw, source, 0) } else { source };
    let first = assemble(rw, ty, [Some(element)]);
    Ok(vec![rw.result(llvm::ShuffleVectorOp::build(first, first, mask, ty))])
}

fn shuffle(rw: &mut Converter<'_>, op: vector::ShuffleOp, operands: &[Value], types: &[Type]) -> Lowered {
    let (first, second, mask) = (operands[0], operands[1], op.mask(rw));
    let split = length(rw, first.ty(rw))?;
    if first.ty(rw) == second.ty(rw) {
        let mask = mask.into_iter().map(|entry| entry as i32).collect();
        return Ok(vec![rw.result(llvm::ShuffleVectorOp::build(first, second, mask, types[0]))]);
    }
    let pick = |entry| match entry {
        vector::POISON_INDEX => None,
        _ if entry < split => Some(read_lane(rw, first, entry)),
        _ => Some(read_lane(rw, second, entry - split)),
    };
    let elements: Vec<_> = mask.into_iter().map(pick).collect();
    Ok(vec![assemble(rw, types[0], elements)])
}

fn step(rw: &mut Converter<'_>, _: vector::StepOp, _: &[Value], types: &[Type]) -> Lowered {
    if is_scalable(rw, types[0]) {
        return Ok(vec![rw.emit::<llvm::StepVectorOp>(&[], types[0])]);
    }
    let lanes = (0..length(rw, types[0])?).map(|lane| Int::from_i64(width_of(rw, types[0]), lane));
    let lanes = DenseElementsAttr::from_ints(rw, types[0], lanes).map_err(|_| "its elements do not fit")?;
    Ok(vec![rw.result(llvm::ConstantOp::build(lanes, types[0]))])
}

/// The index that a position of at most one stands for. LLVM too gives poison for one that is out of bounds.
fn lane_index(rw: &mut Converter<'_>, position: &[i64], dynamic: &[Value]) -> Value {
    match position.first() {
        Some(&DYNAMIC) => dynamic[0],
        index => rw.index(index.copied().unwrap_or(0)),
    }
}

fn extract(rw: &mut Converter<'_>, op: vector::ExtractOp, operands: &[Value], types: &[Type]) -> Lowered {
    let position = op.static_position(rw);
    if position.is_empty() && operands[0].ty(rw) == types[0] {
        return Ok(vec![operands[0]]);
    }
    let lane = lane_index(rw, &position, &operands[1..]);
    let element = rw.result(llvm::ExtractElementOp::build(operands[0], lane));
    Ok(vec![if types[0].is::<VectorType>(rw) { assemble(rw, types[0], [Some(element)]) } else { element }])
}

fn insert(rw: &mut Converter<'_>, op: vector::InsertOp, operands: &[Value], types: &[Type]) -> Lowered {
    let (part, position) = (operands[0], op.static_position(rw));
    if part.ty(rw) == types[0] {
        return Ok(vec![part]);
    }
    NoMatch::unless(part.ty(rw) == types[0].element_or_self(rw), "the new part does not fit its place")?;
    let lane = lane_index(rw, &position, &operands[2..]);
    Ok(vec![rw.result(llvm::InsertElementOp::build(operands[1], part, lane))])
}

/// How a vector lies in a memref.
enum Storage {
    /// As it does in LLVM, with this alignment if that is not the vector's own.
    Whole(Option<u64>),
    /// With padding after each of this many elements, which an LLVM vector lacks.
    Padded(i64),
}

fn storage(
    context: &Context,
    memref: &Descriptor,
    ty: Type,
    promised: Option<u64>,
    settings: Settings,
) -> Result<Storage, NoMatch> {
    match memref.element.scalar_width(context) {
        _ if memref.element == ty => Ok(Storage::Whole(promised)),
        Some(width) if width < 8 || !width.is_power_of_two() => length(context, ty).map(Storage::Padded),
        _ if settings.uses_vector_alignment => Ok(Storage::Whole(promised)),
        width => Ok(Storage::Whole(promised.or(Some(width.map_or(1, |width| u64::from(width / 8).min(8)))))),
    }
}

fn load(rw: &mut Converter<'_>, op: vector::LoadOp, operands: &[Value], ty: Type, settings: Settings) -> Lowered {
    let memref = Descriptor::new(rw, op.base(rw), operands[0])?;
    let storage = storage(rw, &memref, ty, op.alignment(rw), settings)?;
    let address = memref.address(rw, &operands[1..]);
    Ok(vec![match storage {
        Storage::Whole(alignment) => rw.result(llvm::LoadOp::build(address, ty).alignment(alignment)),
        Storage::Padded(count) => {
            let read = |lane| {
                let address = rw.advance(address, memref.element, lane as i32);
                Some(rw.emit::<llvm::LoadOp>(&[address], memref.element))
            };
            let elements: Vec<_> = (0..count).map(read).collect();
            assemble(rw, ty, elements)
        }
    }])
}

fn store(rw: &mut Converter<'_>, op: vector::StoreOp, operands: &[Value], settings: Settings) -> Lowered {
    let (vector, memref) = (operands[0], Descriptor::new(rw, op.base(rw), operands[1])?);
    let storage = storage(rw, &memref, vector.ty(rw), op.alignment(rw), settings)?;
    let address = memref.address(rw, &operands[2..]);
    match storage {
        Storage::Whole(alignment) => _ = rw.create(llvm::StoreOp::build(vector, address).alignment(alignment)),
        Storage::Padded(count) => (0..count).for_each(|lane| {
            let (element, address) = (read_lane(rw, vector, lane), rw.advance(address, memref.element, lane as i32));
            rw.effect::<llvm::StoreOp>(&[element, address]);
        }),
    }
    Ok(Vec::new())
}

fn reduce(
    rw: &mut Converter<'_>,
    op: vector::ReductionOp,
    operands: &[Value],
    ty: Type,
    settings: Settings,
) -> Lowered {
    let (vector, acc) = (operands[0], operands.get(1).copied());
    let emit = |rw: &mut Converter<'_>, kind: OpKind, operands: &[Value]| {
        let state =
            if ty.float_format(rw).is_some() { with_flags(rw, op.into(), kind) } else { OpState::new(rw, kind) };
        rw.finish(state.operands(operands.iter().copied()), ty)
    };
    let [across, between] = match (op.kind(rw), ty.float_format(rw)) {
        (kind @ (CombiningKind::Add | CombiningKind::Mul), Some(format)) => {
            // Only a negative zero changes no sum: 0 + -0 is 0.
            let (across, unit) = if kind == CombiningKind::Add {
                (OpKind::of::<llvm::VectorReduceFAddOp>(), Float::zero(format).neg())
            } else {
                (OpKind::of::<llvm::VectorReduceFMulOp>(), Float::one(format))
            };
            let start = acc.unwrap_or_else(|| rw.splat(ty, FloatAttr::new(rw, unit).into()));
            let mut flags = op.fastmath(rw);
            if settings.reassociates_reductions {
                flags = flags | FastMathFlags::REASSOC;
            }
            let state = OpState::new(rw, across);
            return Ok(vec![rw.finish(with_fast_math(rw, state, flags).operands([start, vector]), ty)]);
        }
        (CombiningKind::Add, _) => kinds![llvm::VectorReduceAddOp, llvm::AddOp],
        (CombiningKind::Mul, _) => kinds![llvm::VectorReduceMulOp, llvm::MulOp],
        (CombiningKind::And, _) => kinds![llvm::VectorReduceAndOp, llvm::AndOp],
        (CombiningKind::Or, _) => kinds![llvm::VectorReduceOrOp, llvm::OrOp],
        (CombiningKind::Xor, _) => kinds![llvm::VectorReduceXorOp, llvm::XorOp],
        (CombiningKind::Minui, _) => kinds![llvm::VectorReduceUMinOp, llvm::UMinOp],
        (CombiningKind::Minsi, _) => kinds![llvm::VectorReduceSMinOp, llvm::SMinOp],
        (CombiningKind::Maxui, _) => kinds![llvm::VectorReduceUMaxOp, llvm::UMaxOp],
        (CombiningKind::Maxsi, _) => kinds![llvm::VectorReduceSMaxOp, llvm::SMaxOp],
        (CombiningKind::Minnumf, _) => kinds![llvm::VectorReduceFMinOp, llvm::MinNumOp],
        (CombiningKind::Maxnumf, _) => kinds![llvm::VectorReduceFMaxOp, llvm::MaxNumOp],
        (CombiningKind::Minimumf, _) => kinds![llvm::VectorReduceFMinimumOp, llvm::MinimumOp],
        (CombiningKind::Maximumf, _) => kinds![llvm::VectorReduceFMaximumOp, llvm::MaximumOp],
    };
    let reduced = emit(rw, across, &[vector]);
    Ok(vec![acc.map_or(reduced, |acc| emit(rw, between, &[acc, reduced]))])
}
