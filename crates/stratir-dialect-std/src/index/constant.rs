//! The ops with no operands.

use stratir::builtin::{IndexType, IntegerAttr};
use stratir::define::PropertyKind;
use stratir::prelude::*;

/// The kind of a property that holds an integer attribute of type `index`.
#[derive(Debug)]
pub enum IndexValue {}

impl PropertyKind for IndexValue {
    type Value = i64;

    fn describe() -> String {
        "an integer of type index".into()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        attribute.cast::<IntegerAttr>(context).is_some_and(|integer| Index::accepts(integer.ty(context), context))
    }

    fn decode(attribute: Attribute, context: &Context) -> i64 {
        let value = attribute.cast::<IntegerAttr>(context).and_then(|integer| integer.value(context).to_i64());
        value.expect("an index has 64 bits")
    }

    fn encode(value: i64, context: &Context) -> Attribute {
        IntegerAttr::from_i64(context, IndexType::new(context), value).into()
    }

    fn parse(parser: &mut Parser<'_>) -> Result<Attribute> {
        parser.attribute_of_type(IndexType::new(parser.context()).into())
    }

    fn print(attribute: Attribute, printer: &mut Printer<'_>) {
        printer.attribute_without_type(attribute);
    }
}

/// A given index.
#[op("index.constant", traits(ConstantLike, Pure), implements(Fold, ValueNames), format = "attr-dict $value")]
pub struct ConstantOp {
    /// The index, in 64 bits.
    value: Property<IndexValue>,
    /// The index as a value.
    result: OpResult<Index>,
}

impl Fold for ConstantOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(self.attribute(ir, "value")?)
    }
}

impl ValueNames for ConstantOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        hints.name(self.result(ir), format!("idx{}", self.value(ir)));
    }
}

/// `true` or `false`: what a comparison folds to.
#[op("index.bool.constant", traits(ConstantLike, Pure), implements(Fold, ValueNames), format = "attr-dict $value")]
pub struct BoolConstantOp {
    /// Which of the two.
    value: Property<bool>,
    /// That as a value.
    result: OpResult<I1>,
}

impl Fold for BoolConstantOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(self.attribute(ir, "value")?)
    }
}

impl ValueNames for BoolConstantOp {
    fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
        hints.name(self.result(ir), if self.value(ir) { "true" } else { "false" });
    }
}

/// How many bits an index has on the target.
#[op("index.sizeof", traits(Pure), format = "attr-dict")]
pub struct SizeOfOp {
    /// That number.
    result: OpResult<Index>,
}
