//! Constants that MLIR cannot spell. Each is checked when it is made, so one that holds another need not look inside.

use stratir::builtin::{ArrayAttr, StringAttr, SymbolRefAttr, VectorType};
use stratir::prelude::*;

use super::check::{check_constant, is_extension};
use super::ops::has_zero;
use crate::llvm::{ArrayType, PointerType, PoisonAttr, StructType, UndefAttr, ZeroAttr};
use crate::llvm::{is_compatible_type, is_compatible_vector};

/// Bytes, as a constant of type `!llvm.array<N x i8>`. MLIR spells them as a string.
pub type BytesAttr = StringAttr;

/// `#llvm.symbol_addr<@name> : !llvm.ptr`: the address of a global, a function, an alias or an ifunc.
///
/// MLIR lacks it: [`ExpandConstants`](crate::llvm::ExpandConstants) rewrites it into ops that `mlir-opt` reads.
#[attribute("llvm.symbol_addr", format = "`<` $symbol `>`", verify = check_symbol_addr)]
pub struct SymbolAddrAttr {
    /// A pointer in the symbol's address space.
    #[self_type]
    ty: Type,
    /// The symbol, with no `::`.
    symbol: SymbolRefAttr,
}

fn check_symbol_addr(address: SymbolAddrAttr, context: &Context) -> Result<(), String> {
    if !address.ty(context).is::<PointerType>(context) {
        return Err(format!("an address is a pointer, not {}", address.ty(context).display(context)));
    }
    if !address.symbol(context).nested(context).is_empty() {
        return Err("the symbol of an address cannot have `::`".into());
    }
    Ok(())
}

/// `#llvm.aggregate<[1 : i32, "ab"]> : !llvm.struct<(i32, array<2 x i8>)>`: a struct, an array or a vector of fixed
/// length, element by element.
///
/// MLIR lacks it: [`ExpandConstants`](crate::llvm::ExpandConstants) rewrites it into ops that `mlir-opt` reads.
#[attribute("llvm.aggregate", format = "`<` $items `>`", verify = check_aggregate)]
pub struct AggregateAttr {
    /// The struct, array or vector type.
    #[self_type]
    ty: Type,
    /// Each is `#llvm.zero`, `#llvm.undef`, `#llvm.poison`, or a constant that knows its type and has just the one
    /// needed in its place. See [`ConstantOp::type_of`](super::ConstantOp::type_of).
    items: ArrayAttr,
}

impl AggregateAttr {
    /// Each element, with its type.
    pub fn elements(self, context: &Context) -> impl ExactSizeIterator<Item = (Attribute, Type)> + Clone {
        let ty = self.ty(context);
        let items = self.items(context).items(context).iter().enumerate();
        items.map(move |(index, &item)| match (ty.cast::<StructType>(context), ty.cast::<ArrayType>(context)) {
            (Some(structure), _) => (item, structure.fields(context)[index]),
            (_, Some(array)) => (item, array.element_type(context)),
            _ => (item, ty.element_or_self(context)),
        })
    }
}

fn element_count(ty: Type, context: &Context) -> Option<u64> {
    if let Some(structure) = ty.cast::<StructType>(context) {
        return (!structure.is_opaque(context)).then(|| structure.fields(context).len() as u64);
    }
    match ty.cast::<VectorType>(context) {
        Some(vector) => ty.element_count(context).filter(|_| !vector.is_scalable(context)),
        None => ty.cast::<ArrayType>(context).map(|array| array.length(context)),
    }
}

fn check_aggregate(aggregate: AggregateAttr, context: &Context) -> Result<(), String> {
    let (ty, given) = (aggregate.ty(context), aggregate.items(context).items(context).len());
    let Some(wanted) = element_count(ty, context).filter(|_| is_compatible_type(ty, context)) else {
        return Err(format!("{} is not an LLVM struct, array or vector of known length", ty.display(context)));
    };
    if wanted != given as u64 {
        return Err(format!("{} has {wanted} elements, not {given}", ty.display(context)));
    }
    aggregate.elements(context).enumerate().try_for_each(|(index, (element, ty))| {
        check_element(element, ty, context).map_err(|problem| format!("element #{index} {problem}"))
    })
}

fn check_element(element: Attribute, ty: Type, context: &Context) -> Result<(), String> {
    let fits = if element.is::<ZeroAttr>(context) {
        has_zero(ty, context)
    } else {
        element.is::<UndefAttr>(context)
            || element.is::<PoisonAttr>(context)
            || super::ConstantOp::type_of(context, element) == Some(ty)
                && (is_extension(element, context) || check_constant(element, ty, context).is_ok())
    };
    if fits { Ok(()) } else { Err(format!("must be a constant of type {}", ty.display(context))) }
}

/// `#llvm.splat<#llvm.symbol_addr<@name> : !llvm.ptr> : vector<[4]x!llvm.ptr>`: a fixed or scalable vector whose
/// elements are all the same.
///
/// MLIR lacks it: [`ExpandConstants`](crate::llvm::ExpandConstants) rewrites it into ops that `mlir-opt` reads. A
/// splat of a number needs no rewriting if it is made by
/// [`DenseElementsAttr::splat`](stratir::builtin::DenseElementsAttr::splat).
#[attribute("llvm.splat", format = "`<` $element `>`", verify = check_splat)]
pub struct SplatAttr {
    /// The vector type.
    #[self_type]
    ty: Type,
    /// The element, as in an [`AggregateAttr`].
    element: Attribute,
}

fn check_splat(splat: SplatAttr, context: &Context) -> Result<(), String> {
    let ty = splat.ty(context);
    if !is_compatible_vector(ty, context) {
        return Err(format!("a splat is an LLVM vector, not {}", ty.display(context)));
    }
    check_element(splat.element(context), ty.element_or_self(context), context)
        .map_err(|problem| format!("the element {problem}"))
}
