//! Where a thread is in its launch, and how large that is.
//!
//! Each op may have an `upper_bound`. It is undefined behaviour if an id reaches it, or a size exceeds it.

use stratir::builtin::{IndexType, IntegerAttr};
use stratir::define::PropertyKind;
use stratir::prelude::*;

/// One of a launch's three dimensions.
#[enumeration(attribute = "gpu.dim", format = "$value")]
pub enum Dimension {
    /// The first.
    X = 0,
    /// The second.
    Y = 1,
    /// The third.
    Z = 2,
}

/// The kind of a property that is an integer of type `index`. It is read as an `i64`.
#[derive(Debug)]
pub struct IndexBound(());

impl PropertyKind for IndexBound {
    type Value = i64;

    fn describe() -> String {
        "an integer of type index".into()
    }

    fn accepts(attribute: Attribute, context: &Context) -> bool {
        attribute.cast::<IntegerAttr>(context).is_some_and(|integer| integer.ty(context).is::<IndexType>(context))
    }

    fn decode(attribute: Attribute, context: &Context) -> i64 {
        attribute.expect_cast::<IntegerAttr>(context).value(context).to_i64().unwrap_or(i64::MAX)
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

macro_rules! along_a_dimension {
    ($($(#[$doc:meta])* $op:ident = $name:tt;)*) => {$(
        $(#[$doc])*
        #[op(
            $name,
            traits(Pure),
            implements(ValueNames),
            format = "$dimension (`upper_bound` $upper_bound^)? attr-dict"
        )]
        pub struct $op {
            /// Which dimension is asked about.
            dimension: Property<Dimension>,
            /// What every launch keeps to.
            upper_bound: Option<Property<IndexBound>>,
            /// The answer.
            result: OpResult<Index>,
        }

        impl ValueNames for $op {
            fn suggest_names(self, ir: &Ir, hints: &mut NameHints) {
                hints.name(self.result(ir), format!("{}_{}", &$name["gpu.".len()..], self.dimension(ir).keyword()));
            }
        }
    )*};
}

along_a_dimension! {
    /// The thread's index in its block.
    ThreadIdOp = "gpu.thread_id";
    /// The block's index in the grid.
    BlockIdOp = "gpu.block_id";
    /// How many threads a block has.
    BlockDimOp = "gpu.block_dim";
    /// How many blocks the grid has.
    GridDimOp = "gpu.grid_dim";
    /// The thread's index in the grid: `block_id * block_dim + thread_id`.
    GlobalIdOp = "gpu.global_id";
    /// The cluster's index in the grid.
    ClusterIdOp = "gpu.cluster_id";
    /// How many clusters the grid has.
    ClusterDimOp = "gpu.cluster_dim";
    /// The block's index in its cluster.
    ClusterBlockIdOp = "gpu.cluster_block_id";
    /// How many blocks a cluster has.
    ClusterDimBlocksOp = "gpu.cluster_dim_blocks";
}

macro_rules! of_subgroups {
    ($($(#[$doc:meta])* $op:ident = $name:tt, $format:tt;)*) => {$(
        $(#[$doc])*
        #[op($name, traits(Pure), format = $format)]
        pub struct $op {
            /// What every launch keeps to.
            upper_bound: Option<Property<IndexBound>>,
            /// The answer.
            result: OpResult<Index>,
        }
    )*};
}

of_subgroups! {
    /// The thread's index in its subgroup.
    LaneIdOp = "gpu.lane_id", "(`upper_bound` $upper_bound^)? attr-dict";
    /// The subgroup's index in its block.
    SubgroupIdOp = "gpu.subgroup_id", "(`upper_bound` $upper_bound^)? attr-dict `:` type($result)";
    /// How many threads a subgroup has.
    SubgroupSizeOp = "gpu.subgroup_size", "(`upper_bound` $upper_bound^)? attr-dict `:` type($result)";
    /// How many subgroups a block has.
    NumSubgroupsOp = "gpu.num_subgroups", "(`upper_bound` $upper_bound^)? attr-dict `:` type($result)";
}
