//! Debug information about source-language types.

use stratir::builtin::{DistinctAttr, StringAttr};
use stratir::prelude::*;

use super::{DiExpressionAttr, DiFileAttr, DiNodeAttr, DiScopeAttr, DiVariableAttr};
use super::{DwarfCallingConvention, DwarfEncoding, DwarfTag};
use crate::llvm::DiFlags;

attribute_family! {
    /// Any debug type.
    DiTypeAttr = "a debug type",
        DiDerivedTypeAttr | DiBasicTypeAttr | DiCompositeTypeAttr | DiSubroutineTypeAttr | DiNullTypeAttr
        | DiStringTypeAttr;
}

/// No type: a `void` result, or the `...` of a variadic function.
#[attribute("llvm.di_null_type", alias = "di_null_type")]
pub struct DiNullTypeAttr;

/// A type that is built into the language, such as `int`.
#[attribute("llvm.di_basic_type", format = "`<` struct(params) `>`", alias = "di_basic_type", camel_case)]
pub struct DiBasicTypeAttr {
    /// What kind of entry it is.
    #[default]
    tag: DwarfTag,
    /// Its name in the source.
    name: StringAttr,
    /// Its size.
    #[default]
    size_in_bits: u64,
    /// How its bits are read.
    encoding: Option<DwarfEncoding>,
}

/// A pointer, typedef or qualified type, or a member of a composite type.
#[attribute("llvm.di_derived_type", format = "`<` struct(params) `>`", alias = "di_derived_type", camel_case)]
pub struct DiDerivedTypeAttr {
    /// What kind of entry it is.
    #[default]
    tag: DwarfTag,
    /// Its name in the source.
    name: Option<StringAttr>,
    /// The type that it is made from.
    base_type: Option<DiTypeAttr>,
    /// Its size.
    #[default]
    size_in_bits: u64,
    /// Its alignment, or 0 for the usual one.
    #[default]
    align_in_bits: u32,
    /// Where a member starts.
    #[default]
    offset_in_bits: u64,
    /// The address space of a pointer.
    dwarf_address_space: Option<u32>,
    /// What else the tag calls for, such as the class of a pointer to a member.
    extra_data: Option<DiNodeAttr>,
}

/// A struct, union, class, enumeration or array type.
#[attribute("llvm.di_composite_type", format = "`<` struct(params) `>`", alias = "di_composite_type", camel_case)]
pub struct DiCompositeTypeAttr {
    /// Set if it refers to itself, which it does through a placeholder with the same identity.
    rec_id: Option<DistinctAttr>,
    /// Whether this is only the placeholder for the enclosing attribute with the same `rec_id`.
    #[default]
    is_rec_self: bool,
    /// What kind of entry it is.
    #[default]
    tag: DwarfTag,
    /// Its name in the source.
    name: Option<StringAttr>,
    /// The file that declares it.
    file: Option<DiFileAttr>,
    /// The line that declares it, or 0.
    #[default]
    line: u32,
    /// What it is declared in.
    scope: Option<DiScopeAttr>,
    /// The type of an array's elements, or of an enumeration's values.
    base_type: Option<DiTypeAttr>,
    /// Its access and other properties.
    #[default]
    flags: DiFlags,
    /// Its size.
    #[default]
    size_in_bits: u64,
    /// Its alignment, or 0 for the usual one.
    #[default]
    align_in_bits: u64,
    /// Finds the data of an array from its descriptor.
    data_location: Option<DiExpressionAttr>,
    /// Finds an array's number of dimensions.
    rank: Option<DiExpressionAttr>,
    /// Finds whether an array is allocated.
    allocated: Option<DiExpressionAttr>,
    /// Finds whether an array pointer has a target.
    associated: Option<DiExpressionAttr>,
    /// Its members, or an array's dimensions.
    #[default]
    elements: Vec<DiNodeAttr>,
}

/// The type of a function.
#[attribute("llvm.di_subroutine_type", format = "`<` struct(params) `>`", alias = "di_subroutine_type", camel_case)]
pub struct DiSubroutineTypeAttr {
    /// How it is called.
    calling_convention: Option<DwarfCallingConvention>,
    /// The result's type, and then each parameter's.
    #[default]
    types: Vec<DiTypeAttr>,
}

/// A string type of Fortran.
#[attribute("llvm.di_string_type", format = "`<` struct(params) `>`", alias = "di_string_type", camel_case)]
pub struct DiStringTypeAttr {
    /// What kind of entry it is.
    #[default]
    tag: DwarfTag,
    /// Its name in the source.
    name: StringAttr,
    /// Its size.
    #[default]
    size_in_bits: u64,
    /// Its alignment, or 0 for the usual one.
    #[default]
    align_in_bits: u32,
    /// The variable that holds its length.
    string_length: Option<DiVariableAttr>,
    /// Finds its length.
    string_length_exp: Option<DiExpressionAttr>,
    /// Finds its characters.
    string_location_exp: Option<DiExpressionAttr>,
    /// How its characters are read.
    encoding: Option<DwarfEncoding>,
}

/// One dimension of an array. Each part is an integer, a variable or an expression.
#[attribute("llvm.di_subrange", format = "`<` struct(params) `>`", camel_case)]
pub struct DiSubrangeAttr {
    /// The number of elements.
    count: Option<Attribute>,
    /// The first index.
    lower_bound: Option<Attribute>,
    /// The last index.
    upper_bound: Option<Attribute>,
    /// The distance between elements.
    stride: Option<Attribute>,
}

/// Every dimension of an array whose rank is known only at run time.
#[attribute("llvm.di_generic_subrange", format = "`<` struct(params) `>`", camel_case)]
pub struct DiGenericSubrangeAttr {
    /// The number of elements.
    count: Option<Attribute>,
    /// The first index.
    lower_bound: Attribute,
    /// The last index.
    upper_bound: Option<Attribute>,
    /// The distance between elements.
    stride: Attribute,
}

pub(super) fn register(registry: &mut Registry<'_>) {
    register!(registry, [DiNullTypeAttr, DiBasicTypeAttr, DiDerivedTypeAttr, DiCompositeTypeAttr]);
    register!(registry, [DiSubroutineTypeAttr, DiStringTypeAttr, DiSubrangeAttr, DiGenericSubrangeAttr]);
}
