//! The ops that are read only so that the lowering can refuse them by name, at their locations.

use stratir::prelude::*;

use crate::syntax::forms;

/// Defines ops that take and give anything. Their properties are kept, and not looked into.
macro_rules! communications {
    ($($(#[$doc:meta])* $name:ident $text:tt [$($property:ident)*] $($region:ident)?;)*) => {
        define! {
            register_communications [implements(Verify)]
            $($(#[$doc])* $name $text, |_| Ok(()) => {
                /// The operands.
                inputs: Vec<Operand>,
                $(#[doc = "As the specification has it."] $property: Option<Property<Attribute>>,)*
                /// The results.
                outputs: Vec<OpResult>,
                $(#[doc = "What it computes."] $region: Region,)?
            })*
        }

        const COMMUNICATIONS: &[&str] = &[$($text),*];
    };
}

communications! {
    /// Joins the tensors of several devices. It is not lowered.
    AllGatherOp "stablehlo.all_gather" [all_gather_dim replica_groups channel_handle use_global_device_ids];
    /// Combines the tensors of several devices. It is not lowered.
    AllReduceOp "stablehlo.all_reduce" [replica_groups channel_handle use_global_device_ids] body;
    /// Exchanges parts of tensors among devices. It is not lowered.
    AllToAllOp "stablehlo.all_to_all" [split_dimension concat_dimension split_count replica_groups channel_handle];
    /// Combines the tensors of several devices, and gives each a part. It is not lowered.
    ReduceScatterOp "stablehlo.reduce_scatter" [scatter_dimension replica_groups channel_handle use_global_device_ids] body;
    /// Copies a tensor from one device to others. It is not lowered.
    CollectiveBroadcastOp "stablehlo.collective_broadcast" [replica_groups channel_handle];
    /// Passes tensors between pairs of devices. It is not lowered.
    CollectivePermuteOp "stablehlo.collective_permute" [source_target_pairs channel_handle];
    /// Adds the tensors of several devices. It is not lowered.
    CrossReplicaSumOp "stablehlo.cross-replica-sum" [replica_groups];
    /// Starts a collective. It is not lowered.
    AsyncStartOp "stablehlo.async_start" [] body;
    /// Waits for one. It is not lowered.
    AsyncDoneOp "stablehlo.async_done" [];
    /// Sends tensors to another device or to the host. It is not lowered.
    SendOp "stablehlo.send" [channel_handle is_host_transfer source_target_pairs];
    /// Receives tensors. It is not lowered.
    RecvOp "stablehlo.recv" [channel_handle is_host_transfer source_target_pairs];
    /// Takes tensors from the host's queue. It is not lowered.
    InfeedOp "stablehlo.infeed" [infeed_config layout];
    /// Puts tensors into the host's queue. It is not lowered.
    OutfeedOp "stablehlo.outfeed" [outfeed_config];
}

unary! {
    register_quantised forms::SAME;
    /// Turns floats into quantised numbers. It is not lowered.
    UniformQuantizeOp "stablehlo.uniform_quantize" |_| Ok(());
    /// Turns quantised numbers into floats. It is not lowered.
    UniformDequantizeOp "stablehlo.uniform_dequantize" |_| Ok(());
}

define! {
    register_bounded [traits(Pure, ContextFree), implements(Verify), format = custom]
    /// Gives a dimension a size that is known only at run time. It is not lowered.
    SetDimensionSizeOp "stablehlo.set_dimension_size", |_| Ok(()), forms::CONCATENATE => {
        /// The tensor.
        input: Operand,
        /// The size.
        size: Operand,
        /// The dimension.
        dimension: Property<i64>,
        /// The result.
        result: OpResult,
    }
}

/// What an op needs that is not supported, if it is one of these.
pub(crate) fn unsupported_need(name: &str) -> Option<&'static str> {
    match name {
        _ if COMMUNICATIONS.contains(&name) => Some("collectives and other transfers between devices"),
        UniformQuantizeOp::NAME | UniformDequantizeOp::NAME => Some("quantised types"),
        SetDimensionSizeOp::NAME => Some("dynamic shapes"),
        _ => None,
    }
}

pub(crate) fn register(registry: &mut Registry<'_>) {
    register_communications(registry);
    register_quantised(registry);
    register_bounded(registry);
}
