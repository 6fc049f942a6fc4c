//! The `complex` dialect: arithmetic and elementary functions on complex numbers.
//!
//! Without fast-math flags, a sum or product rounds as its textbook formula does, and no fold changes a result: not even
//! the sign of a zero. The other ops avoid needless overflow, and follow C at zeros, infinities and branch cuts.

mod arithmetic;
mod code;
mod expand;
mod folds;
mod functions;
mod ops;
mod values;

use stratir::OpKind;
use stratir::builtin::{ArrayAttr, ComplexType};
use stratir::prelude::*;

pub use self::expand::{ComplexRange, ComplexToStandard, convert_complex_to_standard};
#[cfg(feature = "convert")]
pub(crate) use self::expand::{expand, expanded_kinds};
pub use self::ops::*;
pub use self::values::*;
use crate::arith::Arith;

/// The dialect, to pass to [`Context::register`]. It brings `arith` and `math` with it.
#[derive(Debug)]
pub struct Complex;

impl Dialect for Complex {
    const NAME: &str = "complex";
    const POSITIONAL_PROPERTIES: bool = true;
    // Files from before the dialect was whole may hold any name of it as unregistered.
    const IS_PARTIAL: bool = true;

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<Arith>().register::<crate::math::Math>();
        register!(registry, [NumberAttr, ConstantOp, CreateOp, ReOp, ImOp, BitcastOp, EqualOp, NotEqualOp]);
        register!(registry, [AddOp, SubOp, MulOp, DivOp, NegOp, ConjOp, AbsOp, AngleOp, SignOp]);
        register!(registry, [ExpOp, Expm1Op, LogOp, Log1pOp, PowOp, PowiOp, SqrtOp, RsqrtOp]);
        register!(registry, [SinOp, CosOp, TanOp, TanhOp, Atan2Op]);
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        let pair = value.cast::<NumberAttr>(context).map(|number| number.parts(context));
        let pair = pair.or_else(|| value.cast::<ArrayAttr>(context));
        let Some(pair) = pair.filter(|&pair| values::is_constant_of(pair, ty, context)) else {
            return Arith::materialize_constant(context, value, ty);
        };
        Some(OpState::new(context, OpKind::of::<ConstantOp>()).attribute(context, "value", pair).result_types([ty]))
    }
}

stratir::type_constraint! {
    /// A complex number whose parts are floats.
    pub ComplexFloat = "a complex number of floats", |ty, context| {
        part_of(ty, context).is_some_and(|part| part.float_format(context).is_some())
    };
}

/// The type of the parts of a complex number.
fn part_of(ty: Type, context: &Context) -> Option<Type> {
    Some(ty.cast::<ComplexType>(context)?.element_type(context))
}
