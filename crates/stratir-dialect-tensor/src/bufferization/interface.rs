//! What bufferization asks of an op.

use stratir::affine::AffineMap;
use stratir::builtin::AffineMapAttr;
use stratir::prelude::*;

use super::Bufferizer;
use crate::interfaces::{AnyDestinationStyle, AnyStructured};

/// What an op does with a tensor operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Usage {
    /// It looks only at the sizes.
    Sizes,
    /// It reads elements.
    Read,
    /// A result has the same buffer, with the same elements at the same indices.
    Alias,
    /// A result may lie somewhere in the same buffer.
    View,
    /// It writes the buffer, and needs what was there.
    Update,
    /// It writes every element of the buffer, and reads none first.
    Overwrite,
}

impl Usage {
    pub(super) fn reads(self) -> bool {
        !matches!(self, Self::Sizes | Self::Overwrite)
    }

    pub(super) fn writes(self) -> bool {
        matches!(self, Self::Update | Self::Overwrite)
    }
}

/// The buffer of a result that lies in no operand's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NewBuffer {
    /// The op allocates and fills it.
    Filled,
    /// The op allocates it, and writes nothing.
    Undefined,
    /// It is somebody else's, and may be written.
    Borrowed,
    /// It is somebody else's, and must stay as it is.
    ReadOnly,
}

/// An op on tensors that has a counterpart on buffers.
///
/// A [`DestinationStyle`](crate::interfaces::DestinationStyle) op that also takes memrefs needs none of this: the
/// defaults are what it gets. Nor does a `RegionBranch` or a `Branch` that only passes tensors on.
#[interface(op)]
#[doc(alias = "BufferizableOpInterface")]
pub trait Bufferize {
    /// Rewrites the op into a form that the other methods can describe. It is called once, before any of them.
    fn prepare(self, rewriter: &mut Rewriter<'_>) {
        let _ = rewriter;
    }

    /// What it does with a tensor operand. At first it updates its destinations, and reads the others.
    fn usage(self, ir: &Ir, operand: usize) -> Usage {
        default_usage(self.into(), ir, operand)
    }

    /// The result that lies in the buffer of an operand that it views or writes. At first that of a destination is its
    /// own, and that of any other operand the first.
    fn result_in(self, ir: &Ir, operand: usize) -> Option<usize> {
        default_result(self.into(), ir, operand)
    }

    /// The argument of its body that stands for an operand which it updates. At first there is none.
    fn argument_in(self, ir: &Ir, operand: usize) -> Option<Value> {
        let _ = (ir, operand);
        None
    }

    /// The buffer of a result that lies in no operand's. At first it is [`NewBuffer::Filled`].
    fn new_buffer(self, ir: &Ir, result: usize) -> NewBuffer {
        let _ = (ir, result);
        NewBuffer::Filled
    }

    /// Whether it is still right if an operand that it reads is the very buffer that it writes. At first that holds
    /// only for a structured op that takes each element of both just once, at the same indices.
    fn may_share(self, ir: &Ir, read: usize, written: usize) -> bool {
        default_sharing(self.into(), ir, read, written)
    }

    /// Whether the program may go on using an operand's buffer in ways that no tensor shows. It is then never written
    /// again. At first it may not.
    fn exposes(self, ir: &Ir, operand: usize) -> bool {
        let _ = (ir, operand);
        false
    }

    /// Replaces the op, giving a memref for each tensor result. Its operands and regions are on buffers already, and new
    /// ops go before it. At first the op stays, and loses the results of its destinations.
    fn bufferize(self, bufferizer: &mut Bufferizer<'_, '_>) -> Result<()> {
        drop_results(self.into(), bufferizer);
        Ok(())
    }
}

fn destinations(op: Op, ir: &Ir) -> std::ops::Range<usize> {
    op.interface::<AnyDestinationStyle>(ir).map_or(0..0, |op| op.destinations(ir))
}

/// Whether a map takes each iteration to another element of a tensor, and leaves none out.
fn visits_each_once(ir: &Ir, map: AffineMapAttr, tensor: Value) -> bool {
    let (map, shape) = (map.value(ir), crate::tensor::shape_of(tensor, ir));
    let stepped = map.results().iter().zip(shape).filter(|&(index, &size)| size != 1 || index.as_constant() != Some(0));
    map.is_permutation() || AffineMap::new(map.dim_count(), 0, stepped.map(|(index, _)| index.clone())).is_permutation()
}

pub(super) fn default_usage(op: Op, ir: &Ir, operand: usize) -> Usage {
    let is_destination = destinations(op, ir).contains(&operand);
    let Some(nest) = op.interface::<AnyStructured>(ir) else {
        return if is_destination { Usage::Update } else { Usage::Read };
    };
    let is_ignored = nest.payload_argument(ir, operand).is_none_or(|element| element.is_unused(ir));
    match (is_destination, is_ignored) {
        // A loop that the map leaves out may have no iterations, and then the old elements stay.
        (true, true) if visits_each_once(ir, nest.operand_maps(ir)[operand], op.operand(ir, operand)) => {
            Usage::Overwrite
        }
        (true, _) => Usage::Update,
        (false, true) => Usage::Sizes,
        (false, false) => Usage::Read,
    }
}

pub(super) fn default_result(op: Op, ir: &Ir, operand: usize) -> Option<usize> {
    let destinations = destinations(op, ir);
    let is_tensor = |&ty: &Type| AnyTensor::accepts(ty, ir);
    let count = op.results(ir).len();
    let index = match destinations.contains(&operand) {
        true if count == destinations.len() => operand - destinations.start,
        // A destination that is a buffer has no result.
        true => op.operands(ir).slice(destinations.start..operand).types().filter(is_tensor).count(),
        false => 0,
    };
    (index < count).then_some(index)
}

pub(super) fn default_sharing(op: Op, ir: &Ir, read: usize, written: usize) -> bool {
    let maps = op.interface::<AnyStructured>(ir).map(|nest| nest.operand_maps(ir));
    maps.is_some_and(|maps| maps[read] == maps[written] && visits_each_once(ir, maps[written], op.operand(ir, written)))
}

/// Puts each destination in the place of its result.
pub(super) fn drop_results(op: Op, bufferizer: &mut Bufferizer<'_, '_>) {
    let mut is_dropped = vec![false; op.results(bufferizer).len()];
    for (operand, result) in bufferizer.shared_results().to_vec() {
        let (tensor, buffer) = (op.result_at(bufferizer, result), op.operand(bufferizer, operand));
        bufferizer.replace_all_uses(tensor, buffer);
        is_dropped[result] = true;
    }
    if is_dropped.contains(&true) {
        bufferizer.erase_results(op, |result| is_dropped[result]);
    }
}
