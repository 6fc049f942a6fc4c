//! The addresses of parts.

use stratir::builtin::IntegerAttr;
use stratir::prelude::*;

use super::{ArrayType, PointerType, part_type};

/// The address of one field of a struct, or of another dialect's [aggregate](DestructurableType).
#[op(
    "memory.field",
    traits(Pure),
    implements(InferResultTypes, View, DestructurableAccess),
    format = "$base `[` $index `]` attr-dict `:` qualified(type($base))"
)]
pub struct FieldOp {
    /// The address of the struct.
    base: Operand<PointerType>,
    /// Which field, counted from 0.
    index: Property<u64>,
    /// The address of the field.
    result: OpResult<PointerType>,
}

/// The type of the part that the op's `index` property picks from `whole`.
pub(super) fn picked_type(context: &Context, input: &InferenceInput<'_>, whole: Type) -> Result<Type, String> {
    let index = input.property("index").and_then(|index| index.cast::<IntegerAttr>(context)?.value(context).to_u64());
    let index = index.ok_or("needs an index")?;
    part_type(whole, context, index).ok_or_else(|| format!("finds no part {index} in {}", whole.display(context)))
}

fn base_type(context: &Context, input: &InferenceInput<'_>) -> Result<PointerType, String> {
    input.operand_types().first().and_then(|ty| ty.cast(context)).ok_or_else(|| "needs a pointer".into())
}

impl InferResultTypes for FieldOp {
    fn infer_result_types(context: &Context, input: &InferenceInput<'_>) -> Result<Vec<Type>, String> {
        let base = base_type(context, input)?;
        if base.pointee(context).is::<ArrayType>(context) {
            return Err("needs a pointer to a struct; 'memory.index' is for arrays".into());
        }
        let field = picked_type(context, input, base.pointee(context))?;
        Ok(vec![PointerType::try_new(context, field, base.address_space(context))?.into()])
    }
}

/// The address of one element of an array. It is poison if the index is negative, too large or poison.
#[op(
    "memory.index",
    traits(Pure),
    implements(InferResultTypes, View, DestructurableAccess),
    format = "$base `[` $index `]` attr-dict `:` qualified(type($base))"
)]
pub struct IndexOp {
    /// The address of the array.
    base: Operand<PointerType>,
    /// Which element, counted from 0.
    index: Operand<Index>,
    /// The address of the element.
    result: OpResult<PointerType>,
}

impl InferResultTypes for IndexOp {
    fn infer_result_types(context: &Context, input: &InferenceInput<'_>) -> Result<Vec<Type>, String> {
        let base = base_type(context, input)?;
        let array = base.pointee(context).cast::<ArrayType>(context).ok_or("needs a pointer to an array")?;
        Ok(vec![PointerType::try_new(context, array.element_type(context), base.address_space(context))?.into()])
    }
}

impl View for FieldOp {
    fn view_source(self, ir: &Ir, _: Value) -> Option<Value> {
        Some(self.base(ir))
    }
}

impl View for IndexOp {
    fn view_source(self, ir: &Ir, _: Value) -> Option<Value> {
        Some(self.base(ir))
    }
}
