//! The `bufferization` dialect: where tensors meet buffers, and the passes that turn the first into the second.

mod boundary;
mod buffers;
mod context;
mod deallocation;
mod empties;
mod flow;
mod interface;
mod lifetime;
mod models;
mod one_shot;
mod out_parameters;
mod placement;
mod planning;
mod tensors;

use stratir::builtin::{AffineMapAttr, IntegerAttr, NamedAttribute, StridedLayoutAttr, StringAttr};
use stratir::pass::PassRegistry;
use stratir::prelude::*;
use stratir_dialect_std::{cf::Cf, func::Func, scf::Scf, vector::Vector};

pub use self::boundary::*;
pub use self::buffers::*;
pub use self::context::Bufferizer;
pub use self::deallocation::{BufferDeallocation, deallocate};
pub use self::empties::{EliminateEmptyTensors, EmptyToAllocTensor, eliminate_empty_tensors};
pub use self::interface::{AnyBufferize, Bufferize, NewBuffer, Usage};
pub use self::one_shot::{BoundaryLayout, NewBuffers, OneShotBufferize};
pub use self::out_parameters::ResultsToOutParameters;
pub use self::placement::{BufferHoisting, BufferLoopHoisting, PromoteBuffersToStack};
pub use self::planning::{PlanBuffers, plan_buffers};
pub use self::tensors::*;
use crate::tensor::Tensor;

/// On a function's argument: whether the function may write its buffer.
const WRITABLE: &str = "bufferization.writable";
/// On a declaration's argument: what the function does to its buffer.
const ACCESS: &str = "bufferization.access";
/// On a function's argument: the layout of its buffer.
const BUFFER_LAYOUT: &str = "bufferization.buffer_layout";
/// On an allocation or a deallocation that the program takes care of itself.
const MANUAL_DEALLOCATION: &str = "bufferization.manual_deallocation";

/// The dialect, to pass to [`Context::register`]. It brings `tensor`, and the dialects whose ops it bufferizes.
#[derive(Debug)]
pub struct Bufferization;

impl Dialect for Bufferization {
    const NAME: &str = "bufferization";
    const POSITIONAL_PROPERTIES: bool = true;
    // Files from before the dialect was whole may hold any name of it as unregistered.
    const IS_PARTIAL: bool = true;

    fn register(registry: &mut Registry<'_>) {
        registry
            .context()
            .register::<Tensor>()
            .register::<Cf>()
            .register::<Func>()
            .register::<Scf>()
            .register::<Vector>();
        register!(registry, [AllocTensorOp, DeallocTensorOp, ToTensorOp, ToBufferOp, MaterializeInDestinationOp]);
        register!(registry, [CloneOp, DeallocOp]);
        models::attach(registry.context());
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        Tensor::materialize_constant(context, value, ty)
    }

    fn verify_op_attribute(ir: &Ir, op: Op, attribute: NamedAttribute) -> Result<()> {
        let manages_memory = |effects: Effects| {
            effects.iter().any(|effect| matches!(effect.kind(), EffectKind::Allocate | EffectKind::Free))
        };
        match attribute.name().as_str(ir) {
            MANUAL_DEALLOCATION if op.effects(ir).is_some_and(manages_memory) => Ok(()),
            MANUAL_DEALLOCATION => Err(
                op.error(ir, format_args!("cannot have `{MANUAL_DEALLOCATION}`, since it neither allocates nor frees"))
            ),
            _ if ir.allows_unregistered_dialects() => Ok(()),
            name => Err(op.error(ir, format_args!("has the attribute `{name}`, which is not one of that dialect's"))),
        }
    }

    fn verify_argument_attribute(ir: &Ir, function: Op, _: usize, _: Type, attribute: NamedAttribute) -> Result<()> {
        let (name, value) = (attribute.name().as_str(ir), attribute.value());
        let (is_valid, wanted) = match name {
            WRITABLE => {
                let is_bool = value.is::<IntegerAttr>(ir) && value.ty(ir).is_some_and(|ty| ty.is_signless(ir, 1));
                (is_bool && !function.region_at(ir, 0).is_empty(ir), "`true` or `false`, on a function with a body")
            }
            ACCESS => {
                let access = value.cast::<StringAttr>(ir).map(|access| access.as_str(ir));
                (
                    matches!(access, Some("none" | "read" | "write" | "read-write")),
                    r#""none", "read", "write" or "read-write""#,
                )
            }
            BUFFER_LAYOUT => (value.is::<AffineMapAttr>(ir) || value.is::<StridedLayoutAttr>(ir), "a layout"),
            _ => (ir.allows_unregistered_dialects(), "an attribute that its dialect has"),
        };
        if is_valid { Ok(()) } else { Err(function.error(ir, format_args!("needs `{name}` to be {wanted}"))) }
    }
}

pub(crate) fn register_passes(registry: &mut PassRegistry) {
    registry
        .register(OneShotBufferize::new(), "Turn tensors into buffers, which are written in place where that is safe")
        .register(EliminateEmptyTensors::new(), "Compute a tensor in the place that it is later inserted into")
        .register(EmptyToAllocTensor::new(), "Turn each tensor.empty into a bufferization.alloc_tensor")
        .register(BufferHoisting::new(), "Move allocations out of branches")
        .register(PlanBuffers::new(), "Give temporary buffers their places in an arena that outlasts the call")
        .register(BufferLoopHoisting::new(), "Move allocations out of loops")
        .register(PromoteBuffersToStack::new(), "Put small buffers on the stack")
        .register(ResultsToOutParameters::new(), "Make callers provide the buffers of results")
        .register(BufferDeallocation::new(), "Free each buffer after its last use")
        .register(BufferDeallocation::by_other_name(), "The same as buffer-deallocation-pipeline")
        .register(BufferizationToMemRef::new(), "Rewrite bufferization.clone and bufferization.dealloc as memref ops");
}
