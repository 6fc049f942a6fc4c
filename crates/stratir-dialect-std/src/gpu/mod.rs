//! The part of the `gpu` dialect that kernels and their launches need.
//!
//! A launch runs a kernel on a grid of *blocks*, also called workgroups. A block's threads share its workgroup memory,
//! and are divided into *subgroups*, whose *lanes* can exchange values directly.

mod collective;
mod first_lane;
mod function;
mod host;
mod ids;
mod inline_launch;
mod launch;
mod module;
mod ranges;
mod uniformity;

use stratir::builtin::{DenseArrayAttr, ModuleOp, NamedAttribute, UnitAttr};
use stratir::prelude::*;

pub use self::collective::*;
pub use self::first_lane::*;
pub use self::function::*;
pub use self::host::*;
pub use self::ids::*;
pub use self::inline_launch::*;
pub use self::launch::*;
pub use self::module::*;
use crate::arith::Arith;

/// The name of the unit attribute that a `builtin.module` needs if kernels are launched from it.
pub const CONTAINER_MODULE: &str = "gpu.container_module";

/// The name of the unit attribute that makes a function a kernel.
pub const KERNEL: &str = "gpu.kernel";

/// The dialect, to pass to [`Context::register`]. It brings `arith` and `ub` with it.
#[derive(Debug)]
pub struct Gpu;

impl Dialect for Gpu {
    const NAME: &str = "gpu";
    const POSITIONAL_PROPERTIES: bool = true;
    const IS_PARTIAL: bool = true;

    fn register(registry: &mut Registry<'_>) {
        registry.context().register::<Arith>();
        register!(registry, [AsyncTokenType, AddressSpaceAttr, DimensionAttr, ReduceKindAttr, ShuffleModeAttr]);
        register!(registry, [GpuModuleOp, GpuFuncOp, ReturnOp, LaunchFuncOp]);
        register!(registry, [ThreadIdOp, BlockIdOp, BlockDimOp, GridDimOp, GlobalIdOp]);
        register!(registry, [ClusterIdOp, ClusterDimOp, ClusterBlockIdOp, ClusterDimBlocksOp]);
        register!(registry, [LaneIdOp, SubgroupIdOp, SubgroupSizeOp, NumSubgroupsOp]);
        register!(registry, [BarrierOp, ShuffleOp, SubgroupReduceOp]);
        register!(registry, [LaunchOp, TerminatorOp, WarpExecuteOnLane0Op, YieldOp]);
        register!(registry, [WaitOp, AllocOp, DeallocOp, MemcpyOp, HostRegisterOp, HostUnregisterOp]);
        ranges::attach(registry.context());
        uniformity::attach(registry.context());
    }

    fn materialize_constant(context: &Context, value: Attribute, ty: Type) -> Option<OpState> {
        Arith::materialize_constant(context, value, ty)
    }

    fn verify_op_attribute(ir: &Ir, op: Op, attribute: NamedAttribute) -> Result<()> {
        match (attribute.name().as_str(ir), attribute.value()) {
            (name @ ("gpu.known_block_size" | "gpu.known_grid_size" | "gpu.known_cluster_size"), value) => {
                check_three_sizes(op, ir, name, value)
            }
            (CONTAINER_MODULE, value) if value.is::<UnitAttr>(ir) && !op.is::<ModuleOp>(ir) => {
                Err(op.error(ir, format_args!("has `{CONTAINER_MODULE}`, which only a 'builtin.module' can have")))
            }
            _ => Ok(()),
        }
    }
}

/// Which threads can reach a memref. It is the memref's memory space.
#[enumeration(attribute = "gpu.address_space")]
pub enum AddressSpace {
    /// All threads of the device.
    Global = 1,
    /// The threads of one block.
    Workgroup = 2,
    /// One thread.
    Private = 3,
}

impl AddressSpace {
    /// The `#gpu.address_space` of a ranked memref type, if it has one.
    pub fn of(ty: Type, context: &Context) -> Option<Self> {
        let space = ty.cast::<stratir::builtin::MemRefType>(context)?.memory_space(context)?;
        Some(space.cast::<AddressSpaceAttr>(context)?.value(context))
    }
}

fn has_unit_attribute(op: impl Into<Op>, ir: &Ir, name: &str) -> bool {
    op.into().attribute_as::<UnitAttr>(ir, name).is_some()
}

fn three_sizes(value: Attribute, context: &Context) -> Option<[i32; 3]> {
    let array = value.cast::<DenseArrayAttr>(context)?;
    let sizes = array.element_type(context).is_signless(context, 32).then(|| array.integers(context))?;
    sizes.map(|size| size as i32).collect::<Vec<_>>().try_into().ok()
}

/// The sizes in the attribute `name` of any function, or in the property of a `gpu.func` that has no `gpu.` before it.
fn known_size(function: Op, ir: &Ir, name: &str) -> Option<[i32; 3]> {
    let property = function.is::<GpuFuncOp>(ir).then(|| function.attribute(ir, &name["gpu.".len()..])).flatten();
    three_sizes(property.or_else(|| function.attribute(ir, name))?, ir)
}

fn check_three_sizes(op: Op, ir: &Ir, name: &str, value: Attribute) -> Result<()> {
    match three_sizes(value, ir) {
        Some(_) => Ok(()),
        None => Err(op.error(ir, format_args!("needs `{name}` to be an `array<i32: x, y, z>`"))),
    }
}

fn type_list(context: &Context, types: impl IntoIterator<Item = Type>) -> String {
    Printer::render(context, |printer| printer.list("(", ")", types, Printer::ty))
}
