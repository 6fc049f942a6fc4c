//! Which threads agree on each id and size, and which must reach an op together.

use stratir::prelude::*;

use super::{BarrierOp, GpuFuncOp, GpuModuleOp, ShuffleMode, ShuffleOp, SubgroupReduceOp};
use super::{BlockDimOp, BlockIdOp, GlobalIdOp, GridDimOp, ThreadIdOp};
use super::{ClusterBlockIdOp, ClusterDimBlocksOp, ClusterDimOp, ClusterIdOp};
use super::{LaneIdOp, NumSubgroupsOp, SubgroupIdOp, SubgroupSizeOp};

pub(super) fn attach(context: &mut Context) {
    context.attach::<PerThread<ThreadIdOp>>().attach::<PerThread<GlobalIdOp>>().attach::<PerThread<LaneIdOp>>();
    context.attach::<PerSubgroup<SubgroupIdOp>>();
    context.attach::<PerBlock<BlockIdOp>>().attach::<PerBlock<ClusterIdOp>>().attach::<PerBlock<ClusterBlockIdOp>>();
    context.attach::<PerLaunch<BlockDimOp>>().attach::<PerLaunch<GridDimOp>>();
    context.attach::<PerLaunch<ClusterDimOp>>().attach::<PerLaunch<ClusterDimBlocksOp>>();
    context.attach::<PerLaunch<SubgroupSizeOp>>().attach::<PerLaunch<NumSubgroupsOp>>();
    context.attach::<DeviceModule>().attach::<DeviceFunction>();
    context.attach::<Barrier>().attach::<Shuffle>().attach::<Reduction>();
    #[cfg(feature = "func")]
    context.register::<crate::func::Func>().attach::<MarkedFunction>();
}

macro_rules! levels {
    ($($model:ident = $level:ident;)*) => {$(
        #[model(op, implements(UniformOpInterface))]
        struct $model<T: OpHandle>(T);

        impl<T: OpHandle> UniformOpInterface for $model<T> {
            fn uniformity(self, _: &Ir, _: Value) -> Uniformity {
                Uniformity::$level
            }
        }
    )*};
}

levels! {
    PerThread = None;
    PerSubgroup = Subgroup;
    PerBlock = Workgroup;
    PerLaunch = Device;
}

#[model(op, implements(UniformOpInterface))]
struct DeviceModule(GpuModuleOp);

impl UniformOpInterface for DeviceModule {
    fn uniformity(self, _: &Ir, _: Value) -> Uniformity {
        Uniformity::None
    }

    fn holds_device_code(self, _: &Ir) -> bool {
        true
    }
}

#[model(op, implements(UniformOpInterface))]
struct DeviceFunction(GpuFuncOp);

impl UniformOpInterface for DeviceFunction {
    fn uniformity(self, ir: &Ir, value: Value) -> Uniformity {
        match value.index(ir).checked_sub(self.0.arguments(ir).len()) {
            None if self.0.is_kernel(ir) => Uniformity::Device,
            Some(index) if index < self.0.workgroup_attributions(ir).len() => Uniformity::Workgroup,
            _ => Uniformity::None,
        }
    }

    fn is_thread_private(self, ir: &Ir, value: Value) -> bool {
        self.0.private_attributions(ir).next().is_some_and(|first| value.index(ir) >= first.index(ir))
    }

    fn starts_threads(self, ir: &Ir) -> bool {
        self.0.is_kernel(ir)
    }
}

/// A `func.func` is a kernel if it has the attribute.
#[cfg(feature = "func")]
#[model(op, implements(UniformOpInterface))]
struct MarkedFunction(crate::func::FuncOp);

#[cfg(feature = "func")]
impl UniformOpInterface for MarkedFunction {
    fn uniformity(self, ir: &Ir, _: Value) -> Uniformity {
        if self.starts_threads(ir) { Uniformity::Device } else { Uniformity::None }
    }

    fn starts_threads(self, ir: &Ir) -> bool {
        super::has_unit_attribute(self.0, ir, super::KERNEL)
    }
}

#[model(op, implements(Collective))]
struct Barrier(BarrierOp);

impl Collective for Barrier {
    fn scope(self, _: &Ir) -> Uniformity {
        Uniformity::Workgroup
    }

    fn is_barrier(self, _: &Ir) -> bool {
        true
    }
}

#[model(op, implements(Collective, UniformOpInterface))]
struct Shuffle(ShuffleOp);

impl Collective for Shuffle {
    fn scope(self, _: &Ir) -> Uniformity {
        Uniformity::Subgroup
    }
}

// Lanes agree only if they all read one lane, and none of them is beyond the width.
impl UniformOpInterface for Shuffle {
    fn uniformity(self, ir: &Ir, _: Value) -> Uniformity {
        let is_broadcast = self.0.mode(ir) == ShuffleMode::Idx && is_subgroup_size(self.0.width(ir), ir);
        if is_broadcast { Uniformity::Subgroup } else { Uniformity::None }
    }

    fn depends_on(self, _: &Ir, _: Value, operand: usize) -> bool {
        operand != 0
    }
}

fn is_subgroup_size(width: Value, ir: &Ir) -> bool {
    let is_cast = |op: &Op| op.is::<crate::arith::IndexCastOp>(ir) || op.is::<crate::arith::IndexCastUIOp>(ir);
    width
        .defining_op(ir)
        .filter(is_cast)
        .is_some_and(|cast| cast.operand(ir, 0).defined_by::<SubgroupSizeOp>(ir).is_some())
}

#[model(op, implements(Collective, UniformOpInterface))]
struct Reduction(SubgroupReduceOp);

impl Collective for Reduction {
    fn scope(self, _: &Ir) -> Uniformity {
        Uniformity::Subgroup
    }
}

// Even a uniform value gives another sum in a subgroup that is not full.
impl UniformOpInterface for Reduction {
    fn uniformity(self, ir: &Ir, _: Value) -> Uniformity {
        if self.0.cluster_size(ir).is_none() { Uniformity::Subgroup } else { Uniformity::None }
    }

    fn depends_on(self, _: &Ir, _: Value, _: usize) -> bool {
        false
    }
}
