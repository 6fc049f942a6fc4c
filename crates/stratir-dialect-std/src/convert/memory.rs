//! `memory` to `llvm`. Every address space is the CPU's one.

use hashbrown::HashMap;
use stratir::builtin::{ArrayAttr, StringAttr};
use stratir::convert::{Conversion, Converter};
use stratir::prelude::*;
use stratir::with_stack;

use super::arith::constant;
use super::emit::{Emit, Lowered, define_global, function_entry, rule};
use super::memref::check_stored;
use super::options::Settings;
use crate::llvm::{self, GepIndex, Linkage};
use crate::memory::{self, AddressSpace};
use crate::ub::PoisonAttr;

pub(super) fn add(_: &Context, conversion: &mut Conversion, settings: Settings) {
    rule(conversion, declare);
    rule(conversion, |rw, op: memory::FieldOp, operands, _| {
        let (whole, index) =
            (pointee(rw, op.base(rw))?, i32::try_from(op.index(rw)).map_err(|_| "its index is too large")?);
        Ok(vec![rw.result(llvm::GepOp::with_indices(rw, operands[0], whole, [0, index].map(GepIndex::Constant)))])
    });
    rule(conversion, |rw, op: memory::IndexOp, operands, _| {
        Ok(vec![rw.advance(operands[0], pointee(rw, op.result(rw))?, operands[1])])
    });
    rule(conversion, |rw, _: memory::LoadOp, operands, types| Ok(vec![rw.emit::<llvm::LoadOp>(operands, types[0])]));
    rule(conversion, |rw, op: memory::StoreOp, operands, _| {
        let variable = op.operand(rw, 1).defined_by::<memory::DeclareVariableOp>(rw);
        let is_local = variable.is_some_and(|variable| variable.address_space(rw) == AddressSpace::Local);
        check_stored(rw, op.into(), op.value(rw), is_local)?;
        rw.effect::<llvm::StoreOp>(operands);
        Ok(Vec::new())
    });
    rule(conversion, move |rw, op: memory::CopyOp, operands, _| {
        let ty = pointee(rw, op.source(rw))?;
        if ty.is::<llvm::StructType>(rw) || ty.is::<llvm::ArrayType>(rw) {
            // LLVM's `memcpy` allows the two places to be the same, but the C function that it may become does not.
            let size = rw.size_of(ty, 1, settings);
            rw.copy_bytes::<llvm::MemmoveOp>(operands[1], operands[0], size);
        } else {
            let value = rw.emit::<llvm::LoadOp>(&operands[..1], ty);
            rw.effect::<llvm::StoreOp>(&[value, operands[1]]);
        }
        Ok(Vec::new())
    });
    rule(conversion, |rw, op: memory::ConstantOp, _, types| {
        let value = op.value(rw);
        Ok(vec![build_constant(rw, value, types[0], &mut HashMap::new())?])
    });
    rule(conversion, |rw, op: memory::AggregateOp, operands, types| {
        op.operands(rw).try_for_each(|part| check_stored(rw, op.into(), part, false))?;
        Ok(vec![rw.aggregate(types[0], operands)])
    });
    rule(conversion, |rw, op: memory::ExtractOp, operands, types| {
        Ok(vec![rw.extract(operands[0], &[op.index(rw) as i64], types[0])])
    });
}

fn pointee(rw: &Converter<'_>, pointer: Value) -> Result<Type, NoMatch> {
    rw.convert_type(pointer.ty_as::<memory::PointerType>(rw).pointee(rw))
}

/// `built` keeps the work linear where parts of the constant are shared.
fn build_constant(
    rw: &mut Converter<'_>,
    value: Attribute,
    ty: Type,
    built: &mut HashMap<(Attribute, Type), Value>,
) -> Result<Value, NoMatch> {
    if let Some(&known) = built.get(&(value, ty)) {
        return Ok(known);
    }
    let new = if let Some(list) = value.cast::<ArrayAttr>(rw) {
        let (whole, mut parts) =
            (ty.interface::<AnyDestructurableType>(rw).ok_or("it is not an aggregate")?, Vec::new());
        for (index, item) in (0..).zip(list.items(rw).to_vec()) {
            let part = whole.part_type(rw, index).ok_or("its constant has too many parts")?;
            parts.push(with_stack(|| build_constant(rw, item, part, built))?);
        }
        rw.aggregate(ty, &parts)
    } else if value.is::<PoisonAttr>(rw) {
        rw.emit::<llvm::PoisonOp>(&[], ty)
    } else {
        constant(rw, value, ty)?
    };
    built.insert((value, ty), new);
    Ok(new)
}

fn declare(rw: &mut Converter<'_>, op: memory::DeclareVariableOp, _: &[Value], types: &[Type]) -> Lowered {
    let ty = pointee(rw, op.pointer(rw))?;
    let natural = stratir::analysis::DataLayout::of(rw, op).preferred_alignment(rw, ty);
    let alignment = Some(op.alignment(rw).max(natural.unwrap_or(1)));
    let (name, linkage, ty, alignment) = match op.address_space(rw) {
        AddressSpace::Local => return declare_local(rw, op, ty, alignment),
        AddressSpace::Shared => (rw.fresh_symbol(op, "stratir.shared"), Linkage::Internal, ty, alignment),
        // Declarations of one buffer may differ in type, so the global promises nothing about its size.
        AddressSpace::Global(binding) => {
            let bytes = llvm::ArrayType::new(rw, super::emit::int_type(rw, 8), 0).into();
            (StringAttr::new(rw, format!("stratir.buffer.{binding}")), Linkage::External, bytes, None)
        }
    };
    rw.require_symbol(op, name, move |rewriter| {
        define_global(rewriter, (name, ty, linkage), None, alignment);
    });
    Ok(vec![rw.address_of(name, types[0])])
}

fn declare_local(rw: &mut Converter<'_>, op: memory::DeclareVariableOp, ty: Type, alignment: Option<u64>) -> Lowered {
    let entry = function_entry(rw, op.into()).ok_or("it is not in a function")?;
    let initial = op.initializer(rw).filter(|value| !value.is::<PoisonAttr>(rw));
    let initial = initial.map(|value| build_constant(rw, value, ty, &mut HashMap::new())).transpose()?;
    rw.set_insertion_point(InsertPoint::Start(entry));
    let one = rw.index(1);
    let slot = rw.alloca(ty, one, alignment);
    rw.before(op);
    if let Some(value) = initial {
        rw.effect::<llvm::StoreOp>(&[value, slot]);
    }
    Ok(vec![slot])
}
