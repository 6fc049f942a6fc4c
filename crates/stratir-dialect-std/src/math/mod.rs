//! The `math` dialect: the functions of a mathematical library.
//!
//! On vectors and tensors, ops apply to each element. None traps or sets `errno`. A function whose result is not
//! exactly defined folds only for `f32` and `f64`, to what the host's library gives, and never to a NaN.

mod float;
mod integer;
mod mixed;

use stratir::prelude::*;

pub use self::float::*;
pub use self::integer::*;
pub use self::mixed::*;
use crate::arith::Arith;

/// The dialect, to pass to [`Context::register`]. It brings `arith` with it.
#[derive(Debug)]
pub struct Math;

impl Dialect for Math {
    const NAME: &str = "math";
    const POSITIONAL_PROPERTIES: bool = true;

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<Arith>();
        register!(registry, [AbsIOp, CountLeadingZerosOp, CountTrailingZerosOp, CtPopOp, IPowIOp]);
        register!(registry, [AbsFOp, CopySignOp, CeilOp, FloorOp, RoundOp, RoundEvenOp, TruncOp, ClampFOp, FmaOp]);
        register!(registry, [SqrtOp, RsqrtOp, CbrtOp, PowFOp, FPowIOp, ErfOp, ErfcOp]);
        register!(registry, [ExpOp, Exp2Op, ExpM1Op, LogOp, Log2Op, Log10Op, Log1pOp]);
        register!(registry, [SinOp, CosOp, SincosOp, TanOp, AsinOp, AcosOp, AtanOp, Atan2Op]);
        register!(registry, [SinhOp, CoshOp, TanhOp, AsinhOp, AcoshOp, AtanhOp]);
        register!(registry, [IsFiniteOp, IsInfOp, IsNaNOp, IsNormalOp]);
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        Arith::materialize_constant(context, value, ty)
    }
}

/// A signless integer or an index, or a vector or tensor of them.
type IntegerLike = Like<Either<SignlessInteger, Index>>;
