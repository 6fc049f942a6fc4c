//! The ops that only move elements.

use stratir_dialect_std::support::{Checked, require};

use super::{distinct_dimensions, gives, same_types};
use crate::node::{Node, Padding};
use crate::types::{ArrayType, Element, pick};

/// Checks that the result has this shape, and the elements of the first operand.
fn moves_to(node: &Node, shape: &[i64]) -> Checked {
    gives(node, shape, node.operands[0].element)
}

pub(crate) fn identity(node: &Node) -> Checked {
    same_types("its results", &node.results, &node.operands)
}

pub(crate) fn iota(node: &Node) -> Checked {
    require!(node.results[0].element != Element::Bool, "is not defined on elements of i1")?;
    require!(node.dimension("iota_dimension") < node.results[0].rank(), "needs a dimension that its result has")
}

pub(crate) fn broadcast(node: &Node) -> Checked {
    let (input, result, dimensions) = (&node.operands[0], &node.results[0], node.dimensions("broadcast_dimensions"));
    require!(dimensions.len() == input.rank(), "needs one dimension for each of its operand's")?;
    distinct_dimensions("dimensions", &dimensions, result.rank())?;
    let fits = input.shape.iter().zip(dimensions).all(|(&size, at)| size == 1 || size == result.shape[at]);
    require!(fits, "can only repeat along a dimension of size 1")?;
    moves_to(node, &result.shape)
}

pub(crate) fn reshape(node: &Node) -> Checked {
    let [before, after] = [&node.operands[0], &node.results[0]].map(|ty| ty.shape.iter().product::<i64>());
    require!(before == after, "cannot make {after} elements of {before}")?;
    moves_to(node, &node.results[0].shape)
}

pub(crate) fn transpose(node: &Node) -> Checked {
    let (input, permutation) = (&node.operands[0], node.dimensions("permutation"));
    require!(permutation.len() == input.rank(), "needs one dimension for each of its operand's")?;
    distinct_dimensions("dimensions", &permutation, input.rank())?;
    moves_to(node, &pick(&input.shape, &permutation))
}

pub(crate) fn reverse(node: &Node) -> Checked {
    distinct_dimensions("dimensions", &node.dimensions("dimensions"), node.operands[0].rank())?;
    identity(node)
}

pub(crate) fn slice(node: &Node) -> Checked {
    let input = &node.operands[0];
    let [starts, limits, strides] = ["start_indices", "limit_indices", "strides"].map(|name| node.list(name));
    require!([starts.len(), limits.len(), strides.len()] == [input.rank(); 3], "needs one range for each dimension")?;
    let mut shape = Vec::new();
    for (at, &size) in input.shape.iter().enumerate() {
        let (start, limit, stride) = (starts[at], limits[at], strides[at]);
        let is_inside = [0, start, limit, size].is_sorted() && stride > 0;
        require!(is_inside, "cannot take {start}:{limit}:{stride} of a dimension of size {size}")?;
        shape.push(((limit - start) as u64).div_ceil(stride as u64) as i64);
    }
    moves_to(node, &shape)
}

pub(crate) fn concatenate(node: &Node) -> Checked {
    let (result, dimension) = (&node.results[0], node.dimension("dimension"));
    require!(!node.operands.is_empty() && dimension < result.rank(), "needs operands, and a dimension that they have")?;
    let mut shape = result.shape.clone();
    let mut total: i64 = 0;
    for input in &node.operands {
        shape[dimension] = input.shape.get(dimension).copied().unwrap_or(0);
        same_types("an operand", std::slice::from_ref(input), &[ArrayType::new(&shape, result.element)])?;
        total = total.saturating_add(shape[dimension]);
    }
    shape[dimension] = total;
    moves_to(node, &shape)
}

pub(crate) fn pad(node: &Node) -> Checked {
    let input = &node.operands[0];
    same_types("its padding value", &node.operands[1..], &[ArrayType::new(&[], input.element)])?;
    let paddings = Padding::of_pad(node).ok_or("needs three amounts for each dimension")?;
    require!(paddings.iter().all(|padding| padding.interior >= 0), "cannot have a negative interior padding")?;
    let sizes = paddings.iter().zip(&input.shape).map(|(padding, &size)| i64::try_from(padding.padded(size)));
    let shape: Vec<_> = sizes.collect::<Result<_, _>>().map_err(|_| "has amounts that overflow")?;
    moves_to(node, &shape)
}

fn slice_at(input: &ArrayType, sizes: &[i64], starts: &[ArrayType]) -> Checked {
    let is_index = |start: &ArrayType| start.rank() == 0 && start.element.is_integer() && *start == starts[0];
    let are_indices = starts.len() == input.rank() && starts.iter().all(is_index);
    require!(are_indices, "needs one start for each dimension, all integers of one type")?;
    sizes_fit(input, sizes)
}

pub(super) fn sizes_fit(input: &ArrayType, sizes: &[i64]) -> Checked {
    let fits =
        sizes.len() == input.rank() && sizes.iter().zip(&input.shape).all(|(size, &most)| (0..=most).contains(size));
    require!(fits, "cannot have a slice of the sizes {sizes:?} in {input}")
}

pub(crate) fn dynamic_slice(node: &Node) -> Checked {
    slice_at(&node.operands[0], node.list("slice_sizes"), &node.operands[1..])?;
    moves_to(node, node.list("slice_sizes"))
}

pub(crate) fn dynamic_update_slice(node: &Node) -> Checked {
    let (input, update) = (&node.operands[0], &node.operands[1]);
    require!(input.element == update.element, "needs an update with elements of {}", input.element)?;
    slice_at(input, &update.shape, &node.operands[2..])?;
    moves_to(node, &input.shape)
}
