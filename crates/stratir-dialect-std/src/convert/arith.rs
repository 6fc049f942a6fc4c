//! `arith` and `index` to `llvm`.

use stratir::OpKind;
use stratir::builtin::{DenseElementsAttr, DenseResourceElementsAttr, FloatAttr, IntegerAttr};
use stratir::convert::{Conversion, Converter};
use stratir::define::PropertyKind;
use stratir::prelude::*;

use super::emit::{Emit, Lowered, ints_like, kinds, rule, rule_for, width_of};
use super::options::Settings;
use super::rows::Rows;
use crate::arith::{IntegerCode, RoundedDivision};
use crate::llvm::{self, IntPredicate};
use crate::{arith, index};

/// The ops that `arith` and `index` share, and what they are in `llvm`.
fn shared_ops() -> [[OpKind; 3]; 17] {
    [
        kinds![arith::AddIOp, index::AddOp, llvm::AddOp],
        kinds![arith::SubIOp, index::SubOp, llvm::SubOp],
        kinds![arith::MulIOp, index::MulOp, llvm::MulOp],
        kinds![arith::DivSIOp, index::DivSOp, llvm::SDivOp],
        kinds![arith::DivUIOp, index::DivUOp, llvm::UDivOp],
        kinds![arith::RemSIOp, index::RemSOp, llvm::SRemOp],
        kinds![arith::RemUIOp, index::RemUOp, llvm::URemOp],
        kinds![arith::AndIOp, index::AndOp, llvm::AndOp],
        kinds![arith::OrIOp, index::OrOp, llvm::OrOp],
        kinds![arith::XOrIOp, index::XOrOp, llvm::XorOp],
        kinds![arith::ShLIOp, index::ShlOp, llvm::ShlOp],
        kinds![arith::ShRSIOp, index::ShrSOp, llvm::AShrOp],
        kinds![arith::ShRUIOp, index::ShrUOp, llvm::LShrOp],
        kinds![arith::MaxSIOp, index::MaxSOp, llvm::SMaxOp],
        kinds![arith::MaxUIOp, index::MaxUOp, llvm::UMaxOp],
        kinds![arith::MinSIOp, index::MinSOp, llvm::SMinOp],
        kinds![arith::MinUIOp, index::MinUOp, llvm::UMinOp],
    ]
}

fn own_ops() -> [[OpKind; 2]; 18] {
    [
        kinds![arith::AddFOp, llvm::FAddOp],
        kinds![arith::SubFOp, llvm::FSubOp],
        kinds![arith::MulFOp, llvm::FMulOp],
        kinds![arith::DivFOp, llvm::FDivOp],
        kinds![arith::RemFOp, llvm::FRemOp],
        kinds![arith::NegFOp, llvm::FNegOp],
        kinds![arith::MaximumFOp, llvm::MaximumOp],
        kinds![arith::MinimumFOp, llvm::MinimumOp],
        kinds![arith::MaxNumFOp, llvm::MaxNumOp],
        kinds![arith::MinNumFOp, llvm::MinNumOp],
        kinds![arith::ExtSIOp, llvm::SExtOp],
        kinds![arith::ExtUIOp, llvm::ZExtOp],
        kinds![arith::TruncIOp, llvm::TruncOp],
        kinds![arith::SIToFPOp, llvm::SiToFpOp],
        kinds![arith::UIToFPOp, llvm::UiToFpOp],
        kinds![arith::FPToSIOp, llvm::FpToSiOp],
        kinds![arith::FPToUIOp, llvm::FpToUiOp],
        kinds![arith::SelectOp, llvm::SelectOp],
    ]
}

pub(super) fn add(_: &Context, conversion: &mut Conversion, _: Settings) {
    for [from, to] in shared_ops().map(|[from, _, to]| [from, to]).into_iter().chain(own_ops()) {
        add_direct(conversion, from, to);
    }
    add_divisions(conversion, kinds![arith::CeilDivSIOp, arith::FloorDivSIOp, arith::CeilDivUIOp]);
    add_casts(conversion, kinds![arith::IndexCastOp, arith::IndexCastUIOp]);
    rule(conversion, |rw, op: arith::ConstantOp, _, types| Ok(vec![constant(rw, op.value(rw), types[0])?]));
    rule(conversion, |rw, op: arith::CmpIOp, operands, _| compare(rw, op.predicate(rw).bits(), operands));
    rule(conversion, |rw, op: arith::CmpFOp, operands, _| {
        let predicate = llvm::FloatPredicate::from_bits(op.predicate(rw).bits()).ok_or("an unknown predicate")?;
        let builder = llvm::FCmpOp::build(predicate, operands[0], operands[1]);
        Ok(vec![rw.result(builder.fastmath_flags(fast_math(op.fastmath(rw))))])
    });
    rule(conversion, |rw, op: arith::BitcastOp, operands, types| match op.result(rw).ty(rw) {
        ty if ty.is::<stratir::builtin::MemRefType>(rw) => Ok(operands.to_vec()),
        _ => Ok(vec![rw.emit::<llvm::BitcastOp>(operands, types[0])]),
    });
    rule(conversion, |rw, _: arith::ExtFOp, operands, types| Ok(vec![rw.emit::<llvm::FpExtOp>(operands, types[0])]));
    rule(conversion, super::rounding::truncate);
    rule(conversion, |rw, _: arith::AddUIExtendedOp, operands, _| {
        let sum = rw.binary::<llvm::AddOp>(operands[0], operands[1]);
        Ok(vec![sum, rw.compare(IntPredicate::Ult, sum, operands[0])])
    });
    rule(conversion, |rw, _: arith::MulSIExtendedOp, operands, types| multiply_wide(rw, operands, types[0], true));
    rule(conversion, |rw, _: arith::MulUIExtendedOp, operands, types| multiply_wide(rw, operands, types[0], false));
}

pub(super) fn add_index(_: &Context, conversion: &mut Conversion, settings: Settings) {
    for [_, from, to] in shared_ops() {
        add_direct(conversion, from, to);
    }
    add_divisions(conversion, kinds![index::CeilDivSOp, index::FloorDivSOp, index::CeilDivUOp]);
    add_casts(conversion, kinds![index::CastSOp, index::CastUOp]);
    for kind in kinds![index::ConstantOp, index::BoolConstantOp] {
        rule_for(conversion, kind, |rw, op, _, types| {
            Ok(vec![constant(rw, op.attribute(rw, "value").ok_or("it has no value")?, types[0])?])
        });
    }
    rule(conversion, move |rw, _: index::SizeOfOp, _, _| Ok(vec![rw.index(settings.index_width.into())]));
    rule(conversion, |rw, op: index::CmpOp, operands, _| compare(rw, op.predicate(rw).bits(), operands));
}

fn add_divisions(conversion: &mut Conversion, [ceil, floor, unsigned_ceil]: [OpKind; 3]) {
    let divisions = [
        (ceil, RoundedDivision::SignedUp),
        (floor, RoundedDivision::SignedDown),
        (unsigned_ceil, RoundedDivision::UnsignedUp),
    ];
    for (kind, division) in divisions {
        rule_for(conversion, kind, move |rw, _, operands, _| {
            Ok(vec![division.expand(&mut LlvmCode(rw), operands[0], operands[1])])
        });
    }
}

fn add_casts(conversion: &mut Conversion, [signed, unsigned]: [OpKind; 2]) {
    for (kind, is_signed) in [(signed, true), (unsigned, false)] {
        rule_for(conversion, kind, move |rw, _, operands, types| {
            NoMatch::unless(!types[0].is::<llvm::StructType>(rw), "it casts a memref")?;
            Ok(vec![rw.resize(operands[0], types[0], is_signed)])
        });
    }
}

/// Lowers an op to one with the same operands and flags.
pub(super) fn add_direct(conversion: &mut Conversion, from: OpKind, to: OpKind) {
    rule_for(conversion, from, move |rw, op, operands, types| {
        Ok(vec![rw.finish(with_flags(rw, op, to).operands(operands.iter().copied()), types[0])])
    });
}

/// Starts an op that has the overflow or fast-math flags of `op`.
pub(super) fn with_flags(ir: &Ir, op: Op, kind: OpKind) -> OpState {
    op.properties(ir).fold(OpState::new(ir, kind), |state, entry| match entry.name().as_str(ir) {
        "fastmath" => with_fast_math(ir, state, <arith::FastMathFlags as PropertyKind>::decode(entry.value(), ir)),
        "overflowFlags" => {
            let bits = <arith::OverflowFlags as PropertyKind>::decode(entry.value(), ir).bits();
            state.attribute(ir, "overflowFlags", <u32 as PropertyKind>::encode(bits as u32, ir))
        }
        _ => state,
    })
}

pub(super) fn with_fast_math(ir: &Ir, state: OpState, flags: arith::FastMathFlags) -> OpState {
    state.attribute(ir, "fastmathFlags", <llvm::FastMathFlags as PropertyKind>::encode(fast_math(flags), ir))
}

/// `reassoc` is the lowest bit in `arith`, and the highest in `llvm`.
fn fast_math(flags: arith::FastMathFlags) -> llvm::FastMathFlags {
    llvm::FastMathFlags::from_bits(flags.bits() >> 1 | (flags.bits() & 1) << 6).unwrap_or(llvm::FastMathFlags::NONE)
}

/// The elements of a `dense` or `dense_resource` attribute.
pub(super) fn elements(context: &Context, value: Attribute) -> Result<DenseElementsAttr, NoMatch> {
    let problem = if value.is::<DenseResourceElementsAttr>(context) {
        "its resource has no data, or not as much as its type"
    } else {
        "its value is not a number, or a dense list of them"
    };
    Ok(DenseElementsAttr::resolve(context, value).map_err(|_| problem)?)
}

/// The same number or elements, with `index` as an integer and no signedness. `ty` is the converted type.
pub(super) fn convert_number(context: &Context, value: Attribute, ty: Type) -> Result<Attribute, NoMatch> {
    let width = width_of(context, ty);
    if let Some(integer) = value.cast::<IntegerAttr>(context) {
        return Ok(IntegerAttr::new(context, ty, integer.value(context).sext_or_trunc(width)).into());
    } else if value.is::<FloatAttr>(context) {
        return Ok(value);
    }
    let dense = elements(context, value)?;
    if dense.ty(context) == ty {
        return Ok(dense.into());
    }
    let converted =
        DenseElementsAttr::from_ints(context, ty, dense.bits(context).map(|bits| bits.sext_or_trunc(width)));
    Ok(converted.map_err(|_| "its elements do not fit")?.into())
}

pub(super) fn constant(rw: &mut Converter<'_>, value: Attribute, ty: Type) -> Result<Value, NoMatch> {
    let own = if ty.scalar_width(rw).is_some() { Some(ty) } else { Rows::of(rw, ty).as_vector(rw) };
    let number = convert_number(rw, value, own.ok_or("it is not a number or a vector")?)?;
    Ok(rw.result(llvm::ConstantOp::build(number, ty)))
}

/// The three dialects number their predicates alike.
fn compare(rw: &mut Converter<'_>, predicate: u64, operands: &[Value]) -> Lowered {
    let predicate = IntPredicate::from_bits(predicate).ok_or("an unknown predicate")?;
    Ok(vec![rw.compare(predicate, operands[0], operands[1])])
}

/// Integer arithmetic as ops of `llvm`.
struct LlvmCode<'c, 'a>(&'c mut Converter<'a>);

impl IntegerCode for LlvmCode<'_, '_> {
    type Int = Value;
    type Bool = Value;

    fn constant(&mut self, like: Value, value: i64) -> Value {
        self.0.int(like.ty(self.0), value)
    }

    fn sum(&mut self, a: Value, b: Value) -> Value {
        self.0.binary::<llvm::AddOp>(a, b)
    }

    fn product(&mut self, a: Value, b: Value) -> Value {
        self.0.binary::<llvm::MulOp>(a, b)
    }

    fn quotient(&mut self, a: Value, b: Value, is_signed: bool) -> Value {
        if is_signed { self.0.binary::<llvm::SDivOp>(a, b) } else { self.0.binary::<llvm::UDivOp>(a, b) }
    }

    fn remainder(&mut self, a: Value, b: Value) -> Value {
        self.0.binary::<llvm::URemOp>(a, b)
    }

    fn differ(&mut self, a: Value, b: Value) -> Value {
        self.0.compare(IntPredicate::Ne, a, b)
    }

    fn is_negative(&mut self, a: Value) -> Value {
        let zero = self.constant(a, 0);
        self.0.compare(IntPredicate::Slt, a, zero)
    }

    fn just_one(&mut self, a: Value, b: Value) -> Value {
        self.0.binary::<llvm::XorOp>(a, b)
    }

    fn choose(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        self.0.select(condition, yes, no)
    }
}

fn multiply_wide(rw: &mut Converter<'_>, operands: &[Value], ty: Type, is_signed: bool) -> Lowered {
    let width = width_of(rw, ty);
    NoMatch::unless(width < 1 << 22, "LLVM has no integer that is twice as wide")?;
    let wide = ints_like(rw, ty, 2 * width);
    let (lhs, rhs) = (rw.resize(operands[0], wide, is_signed), rw.resize(operands[1], wide, is_signed));
    let (product, shift) = (rw.binary::<llvm::MulOp>(lhs, rhs), rw.int(wide, width.into()));
    let high = rw.binary::<llvm::LShrOp>(product, shift);
    Ok(vec![rw.resize(product, ty, false), rw.resize(high, ty, false)])
}
