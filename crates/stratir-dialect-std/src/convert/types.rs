//! The LLVM type for each type.

use stratir::builtin::{ComplexType, FunctionType, IndexType, IntegerType, MemRefType, UnrankedMemRefType, VectorType};
use stratir::convert::{TypeConverter, Types};
use stratir::prelude::*;

use super::emit::{int_type, pointer_type};
use super::memref::descriptor_type;
use crate::{llvm, memory};

pub(super) fn add(converter: &mut TypeConverter, index_width: u32) {
    converter.add(
        move |types, ty| {
            if ty.is::<IndexType>(&types) { Some(int_type(&types, index_width)) } else { convert(types, ty) }
        },
    );
}

fn convert(types: Types<'_>, ty: Type) -> Option<Type> {
    let context: &Context = &types;
    let structure = |fields: Vec<Type>| llvm::StructType::try_literal(context, fields, false).ok().map(Into::into);
    if let Some(integer) = ty.cast::<IntegerType>(context) {
        (integer.width(context) > 0).then(|| int_type(context, integer.width(context)))
    } else if let Some(vector) = ty.cast::<VectorType>(context) {
        super::rows::lowered_type(context, vector, types.convert(vector.element_type(context))?)
    } else if let Some(complex) = ty.cast::<ComplexType>(context) {
        structure(vec![types.convert(complex.element_type(context))?; 2])
    } else if ty.is::<FunctionType>(context) || ty.is::<memory::PointerType>(context) {
        Some(pointer_type(context))
    } else if let Some(memref) = ty.cast::<MemRefType>(context) {
        types.convert(memref.element_type(context))?;
        descriptor_type(context, memref, types.convert(IndexType::new(context).into())?)
    } else if ty.is::<UnrankedMemRefType>(context) {
        structure(vec![types.convert(IndexType::new(context).into())?, pointer_type(context)])
    } else if let Some(record) = ty.cast::<memory::StructType>(context) {
        structure(record.fields(context).iter().map(|&field| types.convert(field)).collect::<Option<_>>()?)
    } else if let Some(array) = ty.cast::<memory::ArrayType>(context) {
        let element = types.convert(array.element_type(context))?;
        llvm::ArrayType::try_new(context, element, array.length(context).unwrap_or(0)).ok().map(Into::into)
    } else {
        llvm::is_compatible_type(ty, context).then_some(ty)
    }
}
