//! Constants.

use stratir::builtin::{DenseElementsAttr, FloatAttr, IntegerAttr, OpaqueAttr, StringAttr, VectorType};
use stratir::prelude::*;

/// An integer, a float, or a vector or tensor of given elements.
#[op(
    "arith.constant",
    traits(ConstantLike, Pure, ContextFree),
    implements(Verify, Fold, ValueNames),
    format = "attr-dict $value"
)]
pub struct ConstantOp {
    /// The constant, which has the result's type.
    value: Property<Attribute>,
    /// The constant as a value.
    #[same_type(value)]
    result: OpResult,
}

impl ConstantOp {
    /// Describes an integer or index constant, sign-extended or wrapped to the width of `ty`.
    #[track_caller]
    pub fn int(context: &Context, ty: impl Into<Type>, value: i64) -> ConstantOpBuilder {
        Self::build(IntegerAttr::from_i64(context, ty, value))
    }

    /// Describes `true` or `false`.
    pub fn bool(context: &Context, value: bool) -> ConstantOpBuilder {
        Self::build(IntegerAttr::from_bool(context, value))
    }
}

/// Says what is wrong with `value` as the value of a constant.
pub(super) fn check_value(value: Attribute, context: &Context) -> Result<(), &'static str> {
    const WRONG_KIND: &str = "needs an integer, a float or elements as its value";
    let ty = value.ty(context).ok_or(WRONG_KIND)?;
    if value.is::<IntegerAttr>(context) {
        let is_signless = SignlessInteger::accepts(ty, context) || Index::accepts(ty, context);
        return if is_signless { Ok(()) } else { Err("cannot be a signed or unsigned integer") };
    }
    if value.is::<FloatAttr>(context) {
        return Ok(());
    }
    if ty.shaped_element(context).is_none() || value.is::<StringAttr>(context) || value.is::<OpaqueAttr>(context) {
        return Err(WRONG_KIND);
    }
    let is_scalable = ty.cast::<VectorType>(context).is_some_and(|vector| vector.is_scalable(context));
    if is_scalable && !value.cast::<DenseElementsAttr>(context).is_some_and(|dense| dense.is_splat(context)) {
        return Err("of a scalable vector needs all elements to be the same");
    }
    Ok(())
}

impl Verify for ConstantOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        check_value(self.value(ir), ir).map_err(|problem| self.error(ir, problem))
    }
}

impl Fold for ConstantOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(self.value(ir))
    }
}

impl ValueNames for ConstantOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        let result = self.result(ir);
        let Some(integer) = self.value(ir).cast::<IntegerAttr>(ir) else { return hints.name(result, "cst") };
        let value = integer.value(ir);
        match value.width() {
            1 => hints.name(result, if value.is_zero() { "false" } else { "true" }),
            _ if Index::accepts(result.ty(ir), ir) => hints.name(result, format!("c{}", value.display_signed())),
            width => hints.name(result, format!("c{}_i{width}", value.display_signed())),
        }
    }
}
