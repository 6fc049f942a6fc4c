//! The bounds of ids and sizes.

use stratir::analysis::{IntRange, RangeContext};
use stratir::builtin::IntegerAttr;
use stratir::prelude::*;

use super::ids::*;
use super::known_size;

/// Every device counts blocks and threads along a dimension in 32 bits.
const MAX_SIZE: u64 = u32::MAX as u64;

/// No device has a larger subgroup.
const MAX_SUBGROUP_SIZE: u64 = 128;

const BLOCK: &str = "gpu.known_block_size";
const GRID: &str = "gpu.known_grid_size";
const CLUSTER: &str = "gpu.known_cluster_size";

/// The least and the greatest number of things.
type Count = (u64, u64);

/// An op that gives the number of some things, or the position of one among them.
trait Counting: OpHandle {
    const IS_POSITION: bool;
    const COUNT: fn(Op, &RangeContext<'_>) -> Count;
}

#[model(op, implements(InferIntRange))]
struct Bounded<T: Counting>(T);

impl<T: Counting> InferIntRange for Bounded<T> {
    fn infer_range(self, ir: &RangeContext<'_>, value: Value) -> Option<IntRange> {
        let (op, width): (Op, _) = (self.0.into(), ir.width(value)?);
        let stated = op.attribute_as::<IntegerAttr>(ir, "upper_bound").and_then(|bound| bound.value(ir).to_u64());
        let (min, max) = T::COUNT(op, ir);
        let max = stated.filter(|&bound| bound >= min).map_or(max, |bound| bound.min(max));
        Some(if T::IS_POSITION { IntRange::from_u64(width, 0, max - 1) } else { IntRange::from_u64(width, min, max) })
    }
}

/// The size along the op's dimension, which the attribute `name` of its function may state.
fn size(op: Op, ir: &RangeContext<'_>, name: &str) -> Count {
    let stated = || {
        let dimension = op.attribute_as::<DimensionAttr>(ir, "dimension")?.value(ir);
        let size = known_size(ir.function()?, ir, name)?[dimension as usize];
        u64::try_from(size).ok().filter(|&size| size > 0)
    };
    stated().map_or((1, MAX_SIZE), |size| (size, size))
}

macro_rules! counts {
    ($($position:ident $(of $size:ident)?: $count:expr;)*) => {
        $(
            impl Counting for $position {
                const IS_POSITION: bool = true;
                const COUNT: fn(Op, &RangeContext<'_>) -> Count = $count;
            }

            $(impl Counting for $size {
                const IS_POSITION: bool = false;
                const COUNT: fn(Op, &RangeContext<'_>) -> Count = $position::COUNT;
            })?
        )*

        pub(super) fn attach(context: &mut Context) {
            $(context.attach::<Bounded<$position>>() $(.attach::<Bounded<$size>>())?;)*
        }
    };
}

counts! {
    ThreadIdOp of BlockDimOp: |op, ir| size(op, ir, BLOCK);
    BlockIdOp of GridDimOp: |op, ir| size(op, ir, GRID);
    GlobalIdOp: |op, ir| (1, size(op, ir, BLOCK).1 * size(op, ir, GRID).1);
    ClusterBlockIdOp of ClusterDimBlocksOp: |op, ir| size(op, ir, CLUSTER);
    ClusterIdOp of ClusterDimOp: |_, _| (1, MAX_SIZE);
    LaneIdOp of SubgroupSizeOp: |_, _| (1, MAX_SUBGROUP_SIZE);
    SubgroupIdOp of NumSubgroupsOp: |_, _| (1, MAX_SIZE);
}
