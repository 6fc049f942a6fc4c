//! The sets of types that the dialect's ops take and give.

use std::marker::PhantomData;

use stratir::builtin::VectorType;
use stratir::constraints::{Either, TypeConstraint};
use stratir::{Context, Type, type_constraint};

use super::{ArrayType, FunctionType, PointerType, StructType, VoidType};
use super::{is_compatible_float, is_compatible_outer_type, is_compatible_vector, is_loadable_type};

fn is_aggregate(ty: Type, context: &Context) -> bool {
    ty.is::<StructType>(context) || ty.is::<ArrayType>(context)
}

fn is_scalable(ty: Type, context: &Context) -> bool {
    ty.cast::<VectorType>(context).is_some_and(|vector| vector.is_scalable(context))
}

type_constraint! {
    /// A kind of type that LLVM has. What is inside it is not checked.
    pub LlvmType = "a type that LLVM has", is_compatible_outer_type;
    /// An [`LlvmType`] that is neither void nor a function.
    pub LlvmPrimitive = "a type that an LLVM value can have", |ty, context| {
        is_compatible_outer_type(ty, context) && !ty.is::<VoidType>(context) && !ty.is::<FunctionType>(context)
    };
    /// A float that LLVM has.
    pub LlvmFloat = "a float that LLVM has", is_compatible_float;
    /// A pointer in any address space. Unlike [`PointerType`], a format writes it in full.
    pub LlvmPointer = "an LLVM pointer", |ty, context| ty.is::<PointerType>(context);
    /// A struct. Unlike [`StructType`], a format writes it in full.
    pub LlvmStruct = "an LLVM struct", |ty, context| ty.is::<StructType>(context);
    /// A type that can be loaded and stored.
    pub Loadable = "an LLVM type that has a size", is_loadable_type;
    /// A struct or an array.
    pub LlvmAggregate = "an LLVM struct or array", is_aggregate;
    /// An [`LlvmType`] that is neither a struct nor an array.
    pub LlvmNonAggregate = "an LLVM type other than a struct or array", |ty, context| {
        is_compatible_outer_type(ty, context) && !is_aggregate(ty, context)
    };
    /// A vector that LLVM has.
    pub LlvmVector = "a vector that LLVM has", is_compatible_vector;
    /// An [`LlvmVector`] whose length is a constant.
    pub LlvmFixedVector = "an LLVM vector of fixed length", |ty, context| {
        is_compatible_vector(ty, context) && !is_scalable(ty, context)
    };
    /// An [`LlvmVector`] whose length is known only at run time.
    pub LlvmScalableVector = "a scalable LLVM vector", |ty, context| {
        is_compatible_vector(ty, context) && is_scalable(ty, context)
    };
}

/// The pointer in the address space `SPACE`.
#[derive(Debug)]
pub enum PointerIn<const SPACE: u32> {}

impl<const SPACE: u32> TypeConstraint for PointerIn<SPACE> {
    const ONLY: Option<fn(&Context) -> Type> = Some(|context| PointerType::new(context, SPACE).into());

    fn describe() -> String {
        format!("an LLVM pointer in address space {SPACE}")
    }

    fn accepts(ty: Type, context: &Context) -> bool {
        ty.cast::<PointerType>(context).is_some_and(|pointer| pointer.address_space(context) == SPACE)
    }
}

/// `!llvm.ptr`.
pub type DefaultPointer = PointerIn<0>;

/// An [`LlvmVector`] whose elements meet `C`.
#[derive(Debug)]
pub struct LlvmVectorOf<C>(PhantomData<C>);

impl<C: TypeConstraint> TypeConstraint for LlvmVectorOf<C> {
    fn describe() -> String {
        format!("an LLVM vector in which each element is {}", C::describe())
    }

    fn accepts(ty: Type, context: &Context) -> bool {
        is_compatible_vector(ty, context) && C::accepts(ty.element_or_self(context), context)
    }
}

/// A type that meets `C`, or an [`LlvmVector`] of it.
pub type ScalarOrVector<C> = Either<C, LlvmVectorOf<C>>;
