//! `arith` and `index` to `llvm`.

use stratir::OpKind;
use stratir::builtin::{DenseElementsAttr, DenseResourceElementsAttr, FloatAttr, IntegerAttr, VectorType};
use stratir::convert::{Conversion, Converter};
use stratir::define::PropertyKind;
use stratir::prelude::*;

use super::emit::{Emit, Lowered, ints_like, kind_named, rule, rule_for, width_of};
use super::options::Settings;
use crate::arith::{IntegerCode, RoundedDivision};
use crate::llvm::{self, IntPredicate};
use crate::{arith, index};

/// The ops that `arith` and `index` share: their names there, and in `llvm`.
const SHARED: [(&str, &str, &str); 17] = [
    ("addi", "add", "add"),
    ("subi", "sub", "sub"),
    ("muli", "mul", "mul"),
    ("divsi", "divs", "sdiv"),
    ("divui", "divu", "udiv"),
    ("remsi", "rems", "srem"),
    ("remui", "remu", "urem"),
    ("andi", "and", "and"),
    ("ori", "or", "or"),
    ("xori", "xor", "xor"),
    ("shli", "shl", "shl"),
    ("shrsi", "shrs", "ashr"),
    ("shrui", "shru", "lshr"),
    ("maxsi", "maxs", "intr.smax"),
    ("maxui", "maxu", "intr.umax"),
    ("minsi", "mins", "intr.smin"),
    ("minui", "minu", "intr.umin"),
];

const ONLY_ARITH: [(&str, &str); 18] = [
    ("addf", "fadd"),
    ("subf", "fsub"),
    ("mulf", "fmul"),
    ("divf", "fdiv"),
    ("remf", "frem"),
    ("negf", "fneg"),
    ("maximumf", "intr.maximum"),
    ("minimumf", "intr.minimum"),
    ("maxnumf", "intr.maxnum"),
    ("minnumf", "intr.minnum"),
    ("extsi", "sext"),
    ("extui", "zext"),
    ("trunci", "trunc"),
    ("sitofp", "sitofp"),
    ("uitofp", "uitofp"),
    ("fptosi", "fptosi"),
    ("fptoui", "fptoui"),
    ("select", "select"),
];

pub(super) fn add(context: &Context, conversion: &mut Conversion, _: Settings) {
    for (from, to) in SHARED.map(|(from, _, to)| (from, to)).into_iter().chain(ONLY_ARITH) {
        add_direct(context, conversion, &format!("arith.{from}"), to);
    }
    let names = ["arith.ceildivsi", "arith.floordivsi", "arith.ceildivui", "arith.index_cast", "arith.index_castui"];
    add_divisions_and_casts(context, conversion, names);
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

pub(super) fn add_index(context: &Context, conversion: &mut Conversion, settings: Settings) {
    for (_, from, to) in SHARED {
        add_direct(context, conversion, &format!("index.{from}"), to);
    }
    let names = ["index.ceildivs", "index.floordivs", "index.ceildivu", "index.casts", "index.castu"];
    add_divisions_and_casts(context, conversion, names);
    for name in ["index.constant", "index.bool.constant"] {
        rule_for(context, conversion, name, |rw, op, _, types| {
            Ok(vec![constant(rw, op.attribute(rw, "value").ok_or("it has no value")?, types[0])?])
        });
    }
    rule(conversion, move |rw, _: index::SizeOfOp, _, _| Ok(vec![rw.index(settings.index_width.into())]));
    rule(conversion, |rw, op: index::CmpOp, operands, _| compare(rw, op.predicate(rw).bits(), operands));
}

fn add_divisions_and_casts(context: &Context, conversion: &mut Conversion, names: [&str; 5]) {
    let [ceil, floor, unsigned_ceil, cast, unsigned_cast] = names;
    let divisions = [
        (ceil, RoundedDivision::SignedUp),
        (floor, RoundedDivision::SignedDown),
        (unsigned_ceil, RoundedDivision::UnsignedUp),
    ];
    for (name, division) in divisions {
        rule_for(context, conversion, name, move |rw, _, operands, _| {
            Ok(vec![division.expand(&mut LlvmCode(rw), operands[0], operands[1])])
        });
    }
    for (name, is_signed) in [(cast, true), (unsigned_cast, false)] {
        rule_for(context, conversion, name, move |rw, _, operands, types| {
            NoMatch::unless(!types[0].is::<llvm::StructType>(rw), "it casts a memref")?;
            Ok(vec![rw.resize(operands[0], types[0], is_signed)])
        });
    }
}

/// Lowers an op to one with the same operands and flags.
pub(super) fn add_direct(context: &Context, conversion: &mut Conversion, from: &str, to: &str) {
    let kind = kind_named(context, &format!("llvm.{to}"));
    rule_for(context, conversion, from, move |rw, op, operands, types| {
        Ok(vec![rw.finish(with_flags(rw, op, kind).operands(operands.iter().copied()), types[0])])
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
    NoMatch::unless(ty.is::<VectorType>(rw) || ty.scalar_width(rw).is_some(), "it is not a number or a vector")?;
    Ok(rw.result(llvm::ConstantOp::build(convert_number(rw, value, ty)?, ty)))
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
