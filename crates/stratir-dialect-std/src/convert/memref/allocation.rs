//! The stack and globals, and the descriptor of any new buffer.

use stratir::Visibility;
use stratir::builtin::{ArrayAttr, ComplexType, FloatAttr, IntegerAttr, MemRefType, UnitAttr};
use stratir::convert::{Conversion, Converter};
use stratir::num::{Float, Int};
use stratir::prelude::*;

use super::descriptor::{Number, address_space, dense_strides, pack_result};
use crate::convert::arith::{convert_number, elements};
use crate::convert::emit::{Emit, Lowered, define_global, fill_with_zeros, may_branch, pointer_type, rule};
use crate::llvm::{self, Linkage};
use crate::memref;

pub(super) fn add(conversion: &mut Conversion) {
    rule(conversion, |rw, op: memref::AllocaOp, operands, _| {
        allocate(rw, op.into(), operands, |rw, element, count| {
            let count = count.value(rw);
            Ok([rw.alloca(element, count, op.alignment(rw)); 2])
        })
    });
    rule(conversion, |rw, op: memref::GetGlobalOp, _, types| {
        let global = op.lookup_symbol(rw, op.global(rw));
        NoMatch::unless(global.is_some_and(|global| global.is::<llvm::GlobalOp>(rw)), "its global is not lowered")?;
        let pointer = types[0].expect_cast::<llvm::StructType>(rw).fields(rw)[0];
        allocate(rw, op.into(), &[], |rw, _, _| Ok([rw.address_of(op.global(rw), pointer); 2]))
    });
    conversion.add(lower_global).add(lower_scope);
}

pub(super) fn in_space(rw: &mut Converter<'_>, pointer: Value, ty: Type) -> Value {
    if pointer.ty(rw) == ty { pointer } else { rw.emit::<llvm::AddrSpaceCastOp>(&[pointer], ty) }
}

/// Describes the op's result, with the pointers that `place` gives for a type and a count of elements.
pub(super) fn allocate(
    rw: &mut Converter<'_>,
    op: Op,
    dynamic_sizes: &[Value],
    place: impl FnOnce(&mut Converter<'_>, Type, Number) -> Result<[Value; 2], NoMatch>,
) -> Lowered {
    let memref = op.result_at(rw, 0).ty_as::<MemRefType>(rw);
    NoMatch::unless(memref.layout(rw).is_none(), "its layout is not the identity")?;
    let (ty, element) = (rw.convert_type(memref.into())?, rw.convert_type(memref.element_type(rw))?);
    let sizes = Number::mixed(memref.shape(rw), &mut dynamic_sizes.iter().copied());
    let (strides, count) = dense_strides(rw, &sizes, Number::Known(1));
    let pointer = ty.expect_cast::<llvm::StructType>(rw).fields(rw)[0];
    let pointers = place(rw, element, count)?.map(|value| in_space(rw, value, pointer));
    Ok(vec![pack_result(rw, (op, ty), pointers, Number::Known(0), [&sizes, &strides])])
}

/// The two parts of the only element of `value`, which is how the constant of a struct is spelled.
fn complex_parts(rw: &mut Converter<'_>, value: Attribute) -> Result<Attribute, NoMatch> {
    let dense = elements(rw, value)?;
    let ty = dense.element_type(rw).cast::<ComplexType>(rw).ok_or("its element is not complex")?.element_type(rw);
    let ty = rw.convert_type(ty)?;
    let part = |bits: Int| match ty.float_format(rw).zip(bits.to_u128()) {
        Some((format, bits)) => Attribute::from(FloatAttr::new(rw, Float::from_bits(format, bits))),
        None => IntegerAttr::new(rw, ty, bits).into(),
    };
    Ok(ArrayAttr::new(rw, dense.bits(rw).map(part).collect::<Vec<_>>()).into())
}

fn lower_global(op: memref::GlobalOp, rw: &mut Converter<'_>) -> Rewrite {
    NoMatch::unless(llvm::is_in_module(op.into(), rw), "it is not directly inside a module")?;
    let original: Type = op.memref_type(rw);
    let (memref, initial) = (original.expect_cast::<MemRefType>(rw), op.initial_value(rw));
    NoMatch::unless(memref.layout(rw).is_none(), "its layout is not the identity")?;
    let space = address_space(rw, memref.memory_space(rw)).ok_or("its memory space is not one that LLVM has")?;
    let element = rw.convert_type(memref.element_type(rw))?;
    let ty =
        memref.shape(rw).iter().rev().fold(element, |inner, &size| llvm::ArrayType::new(rw, inner, size as u64).into());
    let value = match initial.filter(|value| !value.is::<UnitAttr>(rw)) {
        Some(value) if memref.element_type(rw).is::<ComplexType>(rw) => {
            Some(if ty == element { complex_parts(rw, value)? } else { value })
        }
        Some(value) if ty == element => {
            let only = elements(rw, value)?.element(rw, 0);
            Some(convert_number(rw, only.ok_or("its elements are not numbers")?, element)?)
        }
        Some(value) if element != memref.element_type(rw) => {
            let tensor =
                value.ty(rw).filter(|_| element.scalar_width(rw).is_some()).and_then(|ty| ty.with_element(rw, element));
            Some(convert_number(rw, value, tensor.ok_or("its elements are not numbers")?)?)
        }
        other => other,
    };
    let is_hidden = initial.is_some() && op.symbol_visibility(rw) != Visibility::Public;
    let header = (op.sym_name(rw), ty, if is_hidden { Linkage::Private } else { Linkage::External });
    let (alignment, is_constant) = (op.alignment(rw), op.constant(rw));
    rw.erase(op);
    let global = define_global(rw, header, value, alignment);
    if initial.is_some() && value.is_none() && !is_hidden {
        fill_with_zeros(rw, global, ty);
    }
    global.set_constant(rw, is_constant);
    global.set_addr_space(rw, space);
    Ok(())
}

/// The body becomes a block of its own, so that each of its ops is moved at most once however deep scopes nest.
fn lower_scope(op: memref::AllocaScopeOp, rw: &mut Converter<'_>) -> Rewrite {
    may_branch(rw, op.into())?;
    let body = op.body(rw).entry(rw).ok_or("it has no body")?;
    let end = body.last_op(rw).ok_or("it has no terminator")?;
    let (_, tail) = rw.split_before(op.into());
    let (mark, region) = (rw.emit::<llvm::StackSaveOp>(&[], pointer_type(rw)), tail.region(rw));
    rw.jump(body, &[]);
    rw.move_block(body, region, Some(tail));
    rw.at_end(body);
    rw.effect::<llvm::StackRestoreOp>(&[mark]);
    rw.jump(tail, &[]);
    let values = end.operands(rw).to_vec();
    rw.erase(end);
    rw.replace(op, values);
    Ok(())
}
