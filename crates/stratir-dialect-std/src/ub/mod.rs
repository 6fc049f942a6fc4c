//! The `ub` dialect: poison, and places that are never reached.

use stratir::OpKind;
use stratir::prelude::*;

/// The dialect, to pass to [`Context::register`].
#[derive(Debug)]
pub struct Ub;

impl Dialect for Ub {
    const NAME: &str = "ub";
    const POSITIONAL_PROPERTIES: bool = true;

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [PoisonAttr, PoisonOp, UnreachableOp]);
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        value.is::<PoisonAttr>(context).then(|| OpState::new(context, OpKind::of::<PoisonOp>()).result_types([ty]))
    }
}

/// `#ub.poison`: the constant that a poison value of any type folds to.
#[attribute("ub.poison")]
pub struct PoisonAttr;

/// A value that may be taken to be anything. Most ops pass it on, and a branch on it is undefined behaviour.
#[op(
    "ub.poison",
    traits(ConstantLike, Pure),
    implements(Fold),
    format = "attr-dict (`<` qualified($value)^ `>`)? `:` type($result)"
)]
pub struct PoisonOp {
    /// What it folds to.
    #[default(PoisonAttr::new(context))]
    value: Property<PoisonAttr>,
    /// The poison.
    result: OpResult,
}

impl Fold for PoisonOp {
    fn fold(self, ir: &FoldContext<'_>) -> Option<Folded> {
        Folded::to(self.value(ir))
    }
}

/// Ends a block. To reach it is undefined behaviour.
#[op("ub.unreachable", traits(Terminator), format = "attr-dict")]
pub struct UnreachableOp {}
