//! The `stablehlo` and `chlo` dialects that JAX writes, and their lowering. Users reach them through
//! `stratir-dialects`.
//!
//! The ops may be read and printed with any types, but they are checked and
//! lowered only on tensors of static shapes, whose elements are of a type that NumPy has, or `bf16`.

mod accuracy;
mod attributes;
mod expand;
mod folds;
mod lower;
mod node;
mod opaque;
mod ops;
mod sharding;
mod syntax;
mod types;
mod verify;

use stratir::OpKind;
use stratir::builtin::ElementsAttr;
use stratir::pass::PassRegistry;
use stratir::prelude::*;
use stratir_dialect_linalg::linalg::Linalg;
use stratir_dialect_std::cf::Cf;
use stratir_dialect_std::func::Func;
use stratir_dialect_tensor::bufferization::Bufferization;

pub use self::accuracy::{AccuracyMode, AccuracyModeAttr, DotAlgorithmAttr, ResultAccuracyAttr};
pub use self::attributes::*;
pub use self::lower::{StablehloToLinalg, allow_custom_calls, lower_to_linalg};
pub use self::ops::arrays::*;
pub use self::ops::chlo;
pub use self::ops::dynamic::*;
pub use self::ops::elementwise::*;
pub use self::ops::rare::*;
pub use self::ops::regions::*;
pub use self::ops::tuples::*;
pub use self::ops::unsupported::*;
pub use self::sharding::Sdy;

/// The dialect, to pass to [`Context::register`]. It brings [`Chlo`], [`Sdy`], and those that its lowering uses.
#[derive(Debug)]
pub struct Stablehlo;

impl Dialect for Stablehlo {
    const NAME: &str = "stablehlo";
    const IS_PARTIAL: bool = true;

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<Func>().register::<Linalg>().register::<Chlo>().register::<Sdy>();
        registry.context().register::<Cf>().register::<Bufferization>().register::<opaque::Quant>();
        attributes::register(registry);
        opaque::register(registry);
        ops::register(registry);
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        let state = OpState::new(context, OpKind::of::<ConstantOp>()).result_types([ty]);
        (ElementsAttr::from_attribute(context, value)?.ty() == ty).then(|| state.attribute(context, "value", value))
    }
}

/// The dialect of the functions that StableHLO leaves to be composed of its own ops. [`Stablehlo`] registers it.
#[derive(Debug)]
pub struct Chlo;

impl Dialect for Chlo {
    const NAME: &str = "chlo";
    const IS_PARTIAL: bool = true;

    fn register(registry: &mut Registry<'_>) {
        register!(registry, [ChloDirectionAttr, ChloOrderAttr, ChloPrecisionAttr, RaggedDotAttr]);
        chlo::register(registry);
    }
}

/// Registers the passes of this crate.
pub fn register_passes(registry: &mut PassRegistry) {
    registry.register(StablehloToLinalg::new(), "Lower stablehlo and chlo to linalg, tensor and scf");
}
