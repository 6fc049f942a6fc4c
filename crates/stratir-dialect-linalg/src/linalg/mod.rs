//! The `linalg` dialect: loop nests over whole tensors and buffers.
//!
//! Most ops here are [`Structured`](stratir_dialect_tensor::interfaces::Structured): perfect loop nests, whose ranges
//! are the sizes of their operands. It is undefined behaviour if those sizes disagree when the op runs. On tensors an
//! op has a result for each destination and no effects. On memrefs it has no results, and writes its destinations.
//!
//! A *named* op, such as [`MatmulOp`], has a body that follows from its name and its operands' types. [`create`] makes
//! one with that body.

mod attributes;
mod body;
mod checks;
mod contraction;
mod elementwise;
mod fills;
mod generic;
mod mapping;
mod movement;
mod named;
mod optimize;
mod packing;
mod scalar;
mod simplify;
mod softmax;
mod structured;
mod syntax;
mod tiling;
pub(crate) mod transforms;
mod winograd;

use stratir::builtin::NamedAttribute;
use stratir::prelude::*;
use stratir_dialect_affine::affine::Affine;
use stratir_dialect_std::arith::Arith;
use stratir_dialect_std::complex::Complex;
use stratir_dialect_std::math::Math;
use stratir_dialect_std::scf::Scf;
use stratir_dialect_tensor::tensor::Tensor;

pub use self::attributes::*;
pub use self::body::create;
pub use self::checks::verify_structured;
pub use self::contraction::*;
pub use self::elementwise::*;
pub use self::generic::*;
pub use self::mapping::*;
pub use self::movement::*;
pub use self::named::Steps;
pub use self::named::table::*;
pub use self::optimize::*;
pub use self::packing::*;
pub use self::softmax::*;
pub use self::structured::{TensorOrMemRef, loop_sizes, static_loop_sizes};
pub use self::tiling::Tile;
pub use self::transforms::*;
pub use self::winograd::*;

/// The dialect, to pass to [`Context::register`]. It brings those that its bodies and lowerings use.
#[derive(Debug)]
pub struct Linalg;

impl Dialect for Linalg {
    const NAME: &str = "linalg";
    const POSITIONAL_PROPERTIES: bool = true;
    // Files from before the dialect was whole may hold any name of it as unregistered.
    const IS_PARTIAL: bool = true;

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<Math>().register::<Complex>().register::<Scf>();
        registry.context().register::<Tensor>().register::<Affine>();
        register!(registry, [IteratorTypeAttr, TypeFnAttr, ElementwiseKindAttr]);
        register!(registry, [UnaryFnAttr, BinaryFnAttr, TernaryFnAttr]);
        register!(registry, [GenericOp, YieldOp, IndexOp, MapOp, ReduceOp, TransposeOp, BroadcastOp, ElementwiseOp]);
        register!(registry, [MatmulOp, BatchMatmulOp, BatchReduceMatmulOp, ContractOp, SoftmaxOp, PackOp, UnPackOp]);
        register!(registry, [WinogradFilterTransformOp, WinogradInputTransformOp, WinogradOutputTransformOp]);
        named::table::register(registry);
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        Arith::materialize_constant(context, value, ty)
    }

    fn verify_op_attribute(ir: &Ir, op: Op, attribute: NamedAttribute) -> Result<()> {
        match attribute.name().as_str(ir) {
            named::MEMOIZED_MAPS => Ok(()),
            name => Err(op.error(ir, format_args!("has the attribute `{name}`, which `linalg` does not know"))),
        }
    }
}
