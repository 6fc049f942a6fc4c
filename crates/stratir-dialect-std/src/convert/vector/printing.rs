//! `vector.print` of a scalar or a string, as a call of C's `printf`.
//!
//! The text is that of MLIR's runner library, which is not needed. Both write to C's `stdout`, so their order is kept.

use stratir::builtin::{FloatType, IntegerType, Signedness, StringAttr};
use stratir::convert::Converter;
use stratir::num::FloatFormat;
use stratir::prelude::*;

use crate::convert::emit::{Emit, Lowered, define_global, int_type, pointer_type, width_of};
use crate::func;
use crate::llvm::{self, Linkage};
use crate::vector::{self, Punctuation};

const FNV_BASIS: u128 = 0x6c62272e07bb014262b821756295c58d;
const FNV_PRIME: u128 = 0x0000000001000000000000000000013b;

pub(super) fn is_unsigned(context: &Context, ty: Type) -> bool {
    ty.cast::<IntegerType>(context).is_some_and(|integer| integer.signedness(context) == Signedness::Unsigned)
}

fn spelling(punctuation: Punctuation) -> &'static str {
    match punctuation {
        Punctuation::NoPunctuation => "",
        Punctuation::Newline => "\n",
        Punctuation::Comma => ", ",
        Punctuation::Open => "( ",
        Punctuation::Close => " )",
    }
}

/// The directive for a scalar that had the type `ty`, and the scalar as `printf` takes it.
fn promote(rw: &mut Converter<'_>, ty: Type, value: Value) -> Result<(&'static str, Value), NoMatch> {
    let width = value.ty(rw).scalar_width(rw).ok_or("it does not print a number")?;
    if ty.float_format(rw).is_some() {
        let double = FloatType::new(rw, FloatFormat::F64).into();
        let promoted = match width.cmp(&width_of(rw, double)) {
            std::cmp::Ordering::Less => rw.emit::<llvm::FpExtOp>(&[value], double),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => rw.emit::<llvm::FpTruncOp>(&[value], double),
        };
        return Ok(("%g", promoted));
    }
    NoMatch::unless(width <= u64::BITS, "it prints an integer of more than 64 bits")?;
    let is_signed = !(is_unsigned(rw, ty) || Index::accepts(ty, rw) || width == 1);
    let long = int_type(rw, u64::BITS);
    Ok((if is_signed { "%lld" } else { "%llu" }, rw.resize(value, long, is_signed)))
}

/// The address of a C string. It is named after its text, so that all who print that share it.
fn string(rw: &mut Converter<'_>, user: Op, mut text: Vec<u8>) -> Value {
    text.push(0);
    let hash = text.iter().fold(FNV_BASIS, |hash, &byte| (hash ^ u128::from(byte)).wrapping_mul(FNV_PRIME));
    let name = StringAttr::new(rw, format!("vector_print_{hash:032x}"));
    let ty = llvm::ArrayType::new(rw, int_type(rw, 8), text.len() as u64).into();
    let value = StringAttr::new(rw, text).into();
    rw.require_symbol(user, name, move |rewriter| {
        define_global(rewriter, (name, ty, Linkage::Private), Some(value), None).set_constant(rewriter, true);
    });
    let pointer = pointer_type(rw);
    rw.address_of(name, pointer)
}

pub(super) fn print(rw: &mut Converter<'_>, op: vector::PrintOp, operands: &[Value], _: &[Type]) -> Lowered {
    let (name, result) = (StringAttr::new(rw, "printf"), int_type(rw, 32));
    let signature = llvm::FunctionType::new(rw, result, [pointer_type(rw)], true);
    let existing = op.lookup_symbol(rw, name);
    let is_function = |symbol: Op| symbol.is::<llvm::FuncOp>(rw) || symbol.is::<func::FuncOp>(rw);
    NoMatch::unless(existing.is_none_or(is_function), "the name `printf` is taken")?;
    let (mut format, mut arguments) = (Vec::new(), Vec::new());
    if let Some(source) = op.source(rw) {
        let (directive, value) = promote(rw, source.ty(rw), operands[0])?;
        format.extend(directive.bytes());
        arguments.push(value);
    }
    match op.string_literal(rw) {
        Some(text) => {
            for &byte in text.bytes(rw) {
                format.extend(std::iter::repeat_n(byte, if byte == b'%' { 2 } else { 1 }));
            }
        }
        None => format.extend(spelling(op.punctuation(rw)).bytes()),
    }
    arguments.insert(0, string(rw, op.into(), format));
    // The program may have declared it in its own way, which only a call through its address can ignore.
    let is_usual =
        |symbol: &Op| symbol.cast::<llvm::FuncOp>(rw).is_some_and(|function| function.signature(rw) == signature);
    let unusual = existing.filter(|symbol| !is_usual(symbol));
    if let Some(symbol) = unusual {
        let address = match symbol.cast::<func::FuncOp>(rw) {
            Some(function) => {
                let reference = rw.result(func::ConstantOp::build(name, function.signature(rw)));
                rw.value(reference)?
            }
            None => rw.address_of(name, pointer_type(rw)),
        };
        arguments.insert(0, address);
    }
    rw.require_symbol(op, name, move |rewriter| _ = rewriter.create(llvm::FuncOp::build(name, signature)));
    let call = llvm::CallOp::build(arguments).result_type(result).var_callee_type(Type::from(signature));
    rw.create(if unusual.is_some() { call } else { call.callee(name) });
    Ok(Vec::new())
}
