//! What Pebble means: its type, its attribute and its ops.

use stratir::OpKind;
use stratir::builtin::{IntegerAttr, StringAttr};
use stratir::prelude::*;

use crate::simplify::{cancel_term, merge_offsets};

/// The `pebble` dialect.
#[derive(Debug)]
pub struct Pebble;

impl Dialect for Pebble {
    const NAME: &str = "pebble";

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [FieldAttr, StructType, ConstantOp, AddOp, SubOp, MulOp, CompareOp, PrintOp]);
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        let state = OpState::new(context, OpKind::of::<ConstantOp>()).result_types([ty]);
        value.is::<IntegerAttr>(context).then(|| state.attribute(context, "value", value))
    }
}

/// One field of a struct.
#[attribute("pebble.field", format = "`<` $name `is` $ty `>`")]
pub struct FieldAttr {
    /// What the source calls it.
    name: StringAttr,
    /// The type of its value.
    ty: Type,
}

/// A struct. Two with different names are different types.
#[ty("pebble.struct", format = "`<` $name `,` `[` $fields `]` `>`", implements(DestructurableType))]
pub struct StructType {
    /// What the source calls it.
    name: StringAttr,
    /// Its fields, in order.
    fields: Vec<FieldAttr>,
}

impl DestructurableType for StructType {
    fn part_count(self, context: &Context) -> Option<u64> {
        Some(self.fields(context).len() as u64)
    }

    fn part_type(self, context: &Context, index: u64) -> Option<Type> {
        Some(self.fields(context).get(index as usize)?.ty(context))
    }
}

/// An `int` or a `bool`.
#[op("pebble.constant", traits(Pure, ConstantLike), implements(Fold), format = "attr-dict $value")]
pub struct ConstantOp {
    /// The constant.
    value: Property<IntegerAttr>,
    /// The constant as a value.
    #[same_type(value)]
    result: OpResult<Either<I32, I1>>,
}

/// A sum, which wraps.
#[op(
    "pebble.add",
    traits(Pure, Commutative),
    implements(Fold),
    patterns(merge_offsets),
    format = "$lhs `,` $rhs attr-dict"
)]
pub struct AddOp {
    lhs: Operand<I32>,
    rhs: Operand<I32>,
    result: OpResult<I32>,
}

/// A difference, which wraps.
#[op("pebble.sub", traits(Pure), implements(Fold), patterns(cancel_term), format = "$lhs `,` $rhs attr-dict")]
pub struct SubOp {
    lhs: Operand<I32>,
    rhs: Operand<I32>,
    result: OpResult<I32>,
}

/// A product, which wraps.
#[op("pebble.mul", traits(Pure, Commutative), implements(Fold), format = "$lhs `,` $rhs attr-dict")]
pub struct MulOp {
    lhs: Operand<I32>,
    rhs: Operand<I32>,
    result: OpResult<I32>,
}

/// What a comparison asks.
#[enumeration]
pub enum Relation {
    /// `<`
    Less,
    /// `==`
    Equal,
}

/// A comparison of two `int`s, or a test of whether two `bool`s are equal.
#[op("pebble.compare", traits(Pure), implements(Fold, Verify), format = "$lhs $relation $rhs attr-dict `:` type($lhs)")]
pub struct CompareOp {
    relation: Property<Relation>,
    lhs: Operand<Either<I32, I1>>,
    #[same_type(lhs)]
    rhs: Operand,
    result: OpResult<I1>,
}

impl Verify for CompareOp {
    fn verify_op(self, ir: &Ir) -> Result<()> {
        if self.relation(ir) == Relation::Less && self.lhs(ir).ty(ir).is_signless(ir, 1) {
            let error = self.error(ir, "cannot put `bool`s in order");
            return Err(error.with_note(ir, self.lhs(ir).location(ir), "this is a `bool`"));
        }
        Ok(())
    }
}

/// Writes a number on a line. It declares no effects, so no pass moves or erases it.
#[op("pebble.print", format = "$value attr-dict")]
pub struct PrintOp {
    value: Operand<I32>,
}
