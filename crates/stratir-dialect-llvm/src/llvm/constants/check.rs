//! Which values a constant of a given type may have.

use hashbrown::HashSet;
use stratir::builtin::{
    ArrayAttr, DenseElementsAttr, DenseStringElementsAttr, FloatAttr, IntegerAttr, IntegerType, VectorType,
};
use stratir::num::FloatFormat;
use stratir::prelude::*;

use super::kind::elements_type;
use super::{AggregateAttr, BytesAttr, SplatAttr, SymbolAddrAttr};
use crate::llvm::symbols::check_address;
use crate::llvm::{ArrayType, PpcFp128Type, StructType, TargetExtensionType, UndefAttr, ZeroAttr};

/// Why a value does not fit. It follows the name of the op.
type Checked = Result<(), String>;

/// Whether it is one of the attributes that MLIR lacks.
pub(super) fn is_extension(value: Attribute, context: &Context) -> bool {
    value.is::<AggregateAttr>(context) || value.is::<SplatAttr>(context) || value.is::<SymbolAddrAttr>(context)
}

fn require(holds: bool, ty: Type, context: &Context, what: &str) -> Checked {
    if holds { Ok(()) } else { Err(format!("cannot make {} from {what}", ty.display(context))) }
}

fn require_count(items: &[Attribute], wanted: u64, ty: Type, context: &Context) -> Checked {
    let given = items.len() as u64;
    require(given == wanted, ty, context, "this number of elements")
        .map_err(|problem| format!("{problem}: it needs {wanted}, but has {given}"))
}

/// For what MLIR can spell, this is as lenient as MLIR is.
pub(super) fn check_constant(value: Attribute, ty: Type, context: &Context) -> Checked {
    if value.is::<IntegerAttr>(context) {
        return require(ty.is::<IntegerType>(context), ty, context, "an integer");
    }
    if let Some(bytes) = value.cast::<BytesAttr>(context) {
        return check_bytes(bytes, ty, context);
    }
    check_extensions(value, ty, context)?;
    if is_extension(value, context) {
        return Ok(());
    }
    if let Some(array) = value.cast::<ArrayAttr>(context) {
        return match ty.cast::<StructType>(context) {
            Some(structure) => check_struct(array, structure, context),
            None => check_array_of_structs(array, ty, context),
        };
    }
    require(!ty.is::<StructType>(context) && !ty.is::<TargetExtensionType>(context), ty, context, "this value")?;
    match (value.cast::<FloatAttr>(context), elements_type(value, context)) {
        (Some(float), _) => check_float(float.value(context).format(), ty, context),
        (_, Some(shaped)) => check_elements(value, shaped, ty, context),
        _ => Err("needs a number, a string, an aggregate, a splat or an `#llvm.symbol_addr` as its value".into()),
    }
}

pub(crate) fn check_bytes(bytes: BytesAttr, ty: Type, context: &Context) -> Checked {
    let length = bytes.bytes(context).len();
    let fits = |array: ArrayType| {
        array.length(context) == length as u64 && array.element_type(context).int_width(context) == Some(8)
    };
    if ty.cast(context).is_some_and(fits) {
        return Ok(());
    }
    Err(format!("holds a string, so its type must be !llvm.array<{length} x i8>"))
}

/// Checks that one of our own attributes has the type `ty`, and that none hides in a plain array, where it would
/// escape its checks.
pub(crate) fn check_extensions(value: Attribute, ty: Type, context: &Context) -> Checked {
    if is_extension(value, context) {
        return require(value.ty(context) == Some(ty), ty, context, "a value of another type");
    }
    let Some(array) = value.cast::<ArrayAttr>(context) else { return Ok(()) };
    let (mut pending, mut seen) = (vec![array], HashSet::new());
    while let Some(array) = pending.pop() {
        for &item in array.items(context) {
            if is_extension(item, context) {
                return Err(format!("needs an `#llvm.aggregate` around the `#{}`", item.kind_name(context)));
            }
            pending.extend(item.cast::<ArrayAttr>(context).filter(|&inner| seen.insert(inner)));
        }
    }
    Ok(())
}

/// Checks each symbol whose address is in `value`, at any depth.
pub(crate) fn check_symbol_addresses(op: Op, ir: &Ir, value: Attribute) -> Result<()> {
    if !is_extension(value, ir) {
        return Ok(());
    }
    let (mut pending, mut seen) = (vec![value], HashSet::new());
    while let Some(value) = pending.pop() {
        if let Some(address) = value.cast::<SymbolAddrAttr>(ir) {
            check_address(op, ir, address.symbol(ir).root(ir), address.ty(ir))?;
        } else if let Some(splat) = value.cast::<SplatAttr>(ir) {
            pending.push(splat.element(ir));
        } else if let Some(aggregate) = value.cast::<AggregateAttr>(ir) {
            let items = aggregate.items(ir).items(ir).iter().rev();
            pending.extend(items.filter(|&&item| is_extension(item, ir) && seen.insert(item)));
        }
    }
    Ok(())
}

/// An integer of the same width holds the bits of a float, which is how formats that LLVM lacks are written.
fn check_float(format: FloatFormat, ty: Type, context: &Context) -> Checked {
    let fits = match (ty.float_format(context), ty.cast::<IntegerType>(context)) {
        (Some(own), _) => own == format,
        (_, Some(integer)) => integer.width(context) == format.width(),
        _ => !ty.is::<PpcFp128Type>(context),
    };
    require(fits, ty, context, "a float of this format")
}

fn check_elements(value: Attribute, shaped: Type, ty: Type, context: &Context) -> Checked {
    let (mut scalar, mut count) = (ty, Some(1_u64));
    while let Some(array) = scalar.cast::<ArrayType>(context) {
        count = count.and_then(|count| count.checked_mul(array.length(context)));
        scalar = array.element_type(context);
    }
    if let Some(vector) = scalar.cast::<VectorType>(context) {
        if vector.is_scalable(context) {
            let is_splat = value.cast::<DenseElementsAttr>(context).is_some_and(|dense| dense.is_splat(context))
                || value.cast::<DenseStringElementsAttr>(context).is_some_and(|dense| dense.is_splat(context));
            return require(is_splat, ty, context, "elements that are not all the same");
        }
        count = count.zip(scalar.element_count(context)).and_then(|(outer, inner)| outer.checked_mul(inner));
        scalar = vector.element_type(context);
    }
    require(scalar != ty, ty, context, "a list of elements")?;
    if count != shaped.element_count(context) {
        let wanted = count.map_or_else(|| "more than 2^64".into(), |count| count.to_string());
        let (ty, shaped) = (ty.display(context), shaped.display(context));
        return Err(format!("cannot make {ty} from this number of elements: it needs {wanted}, but has {shaped}"));
    }
    let element = shaped.element_or_self(context).element_or_self(context);
    match element.float_format(context) {
        Some(format) => check_float(format, scalar, context),
        None => {
            require(!element.is::<IntegerType>(context) || scalar.is::<IntegerType>(context), ty, context, "integers")
        }
    }
}

fn check_struct(array: ArrayAttr, structure: StructType, context: &Context) -> Checked {
    let (items, fields) = (array.items(context), structure.fields(context));
    require_count(items, fields.len() as u64, structure.into(), context)?;
    let fits = |(&item, &field): (&Attribute, &Type)| {
        let is_plain = Either::<Either<SignlessInteger, Index>, AnyFloat>::accepts(field, context);
        is_plain
            && (item.is::<IntegerAttr>(context) || item.is::<FloatAttr>(context))
            && item.ty(context) == Some(field)
    };
    match items.iter().zip(fields).position(|pair| !fits(pair)) {
        Some(index) => Err(format!(
            "needs element #{index} to be a number of its field's type, {}; `#llvm.aggregate` can hold other things",
            fields[index].display(context)
        )),
        None => Ok(()),
    }
}

/// Only lengths are checked, and not the fields of the structs.
fn check_array_of_structs(array: ArrayAttr, ty: Type, context: &Context) -> Checked {
    let (mut pending, mut seen) = (vec![(array, ty)], HashSet::new());
    while let Some((array, ty)) = pending.pop() {
        let items = array.items(context);
        if let Some(structure) = ty.cast::<StructType>(context) {
            require_count(items, structure.fields(context).len() as u64, ty, context)?;
            continue;
        }
        let Some(outer) = ty.cast::<ArrayType>(context) else { return require(false, ty, context, "an array") };
        let element = outer.element_type(context);
        require_count(items, outer.length(context), ty, context)?;
        let is_nested = element.is::<ArrayType>(context) || element.is::<StructType>(context);
        require(is_nested, ty, context, "`[...]`: use `dense<...>` or `#llvm.aggregate`")?;
        for &item in items.iter().filter(|item| !item.is::<ZeroAttr>(context) && !item.is::<UndefAttr>(context)) {
            let inner = item.cast::<ArrayAttr>(context);
            require(inner.is_some(), element, context, "what is not an array, `#llvm.zero` or `#llvm.undef`")?;
            pending.extend(inner.map(|inner| (inner, element)).filter(|&pair| seen.insert(pair)));
        }
    }
    Ok(())
}
