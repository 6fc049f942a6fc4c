//! Aggregates as values.

use stratir::builtin::ArrayAttr;
use stratir::prelude::*;

use super::address::picked_type;
use super::{ArrayType, StructType, initializer, part_count, part_type};

/// A constant of any type, written as the initializer of a [`DeclareVariableOp`](super::DeclareVariableOp) is.
#[op(
    "memory.constant",
    traits(ConstantLike, Pure),
    implements(Verify, Fold),
    format = "`(` $value `)` attr-dict `:` type($result)"
)]
pub struct ConstantOp {
    /// The constant.
    value: Property<Attribute>,
    /// The constant as a value.
    result: OpResult,
}

impl Verify for ConstantOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        initializer::check(ir, self.value(ir), self.result(ir).ty(ir)).map_err(|problem| self.error(ir, problem))
    }
}

impl Fold for ConstantOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(self.value(ir))
    }
}

/// Whether each constant of this type is a valid initializer. Another dialect spells its own in its own way.
fn is_own_aggregate(ty: Type, context: &Context) -> bool {
    ty.is::<StructType>(context) || ty.is::<ArrayType>(context)
}

/// Makes an aggregate from all of its parts.
#[op(
    "memory.aggregate",
    traits(Pure),
    implements(Verify, Fold),
    format = "`(` $parts `)` attr-dict `:` functional-type($parts, $result)"
)]
pub struct AggregateOp {
    /// Each field or element, in order.
    parts: Vec<Operand>,
    /// The aggregate.
    result: OpResult,
}

impl Verify for AggregateOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        let (parts, ty) = (self.parts(ir), self.result(ir).ty(ir));
        let fits = part_count(ty, ir) == Some(parts.len() as u64)
            && (0..).zip(parts.types()).all(|(index, part)| part_type(ty, ir, index) == Some(part));
        if fits {
            Ok(())
        } else {
            Err(self.error(ir, "needs one operand of the right type for each part of its result"))
        }
    }
}

impl AggregateOp {
    /// The value whose parts it puts back together.
    fn original(self, ir: &Ir) -> Option<Value> {
        let whole = self.parts(ir).get(0)?.defined_by::<ExtractOp>(ir)?.aggregate(ir);
        let is_in_place = |(index, part): (u64, Value)| {
            part.defined_by::<ExtractOp>(ir).is_some_and(|op| op.aggregate(ir) == whole && op.index(ir) == index)
        };
        (whole.ty(ir) == self.result(ir).ty(ir) && (0..).zip(self.parts(ir)).all(is_in_place)).then_some(whole)
    }
}

impl Fold for AggregateOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        if let Some(whole) = self.original(ir) {
            return Folded::to(whole);
        }
        is_own_aggregate(self.result(ir).ty(ir), ir).then_some(())?;
        let constant = |part: Value| {
            let (value, ty) = (ir.constant(part)?, part.ty(ir));
            (is_own_aggregate(ty, ir) || initializer::check(ir, value, ty).is_ok()).then_some(value)
        };
        Folded::to(ArrayAttr::new(ir, self.parts(ir).map(constant).collect::<Option<Vec<_>>>()?))
    }
}

/// One field or element of an aggregate.
#[op(
    "memory.extract",
    traits(Pure),
    implements(InferResultTypes, Fold),
    format = "$aggregate `[` $index `]` attr-dict `:` type($aggregate)"
)]
pub struct ExtractOp {
    /// The aggregate.
    aggregate: Operand,
    /// Which part, counted from 0.
    index: Property<u64>,
    /// The part.
    result: OpResult,
}

impl InferResultTypes for ExtractOp {
    fn infer_result_types(context: &Context, input: &InferenceInput<'_>) -> Result<Vec<Type>, String> {
        Ok(vec![picked_type(context, input, *input.operand_types().first().ok_or("needs an aggregate")?)?])
    }
}

impl Fold for ExtractOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        let (whole, index, ty) = (self.aggregate(ir), self.index(ir), self.result(ir).ty(ir));
        if let Some(made) = whole.defined_by::<AggregateOp>(ir) {
            return Folded::to(made.parts(ir).get(index.try_into().ok()?)?);
        }
        let part = initializer::part(ir, ir.constant(whole)?, index)?;
        let is_valid = is_own_aggregate(whole.ty(ir), ir) || initializer::check(ir, part, ty).is_ok();
        // A list would mean something else to the ops of the part's own dialect.
        (is_valid && (is_own_aggregate(ty, ir) || !part.is::<ArrayAttr>(ir))).then(|| Folded::to(part))?
    }
}
