//! Gather and scatter.

use stratir_dialect_std::support::{Checked, require};

use super::movement::sizes_fit;
use super::regions::{combined_elements, common_shape, gives_each};
use super::{distinct_dimensions, gives};
use crate::node::{Indexing, Node};
use crate::types::{ArrayType, other_dimensions, pick};

/// The shape of the result of a gather, or of the updates of a scatter, whose windows have these sizes.
fn windows_shape(
    indexing: &Indexing,
    operand: &ArrayType,
    indices: &ArrayType,
    sizes: &[i64],
) -> Result<Vec<i64>, String> {
    let Indexing { window, kept, dropped, operand_batch, indices_batch, starts, vector } = indexing;
    require!(indices.element.is_integer(), "needs indices that are integers")?;
    require!(*vector <= indices.rank(), "needs an `index_vector_dim` from 0 to {}", indices.rank())?;
    let length = indices.shape.get(*vector).copied().unwrap_or(1);
    require!(
        starts.len() as i64 == length,
        "needs a dimension of its operand for each of the {length} numbers of an index"
    )?;
    distinct_dimensions("indexed and batching dimensions", &[&starts[..], operand_batch].concat(), operand.rank())?;
    distinct_dimensions("left-out and batching dimensions", &[&dropped[..], operand_batch].concat(), operand.rank())?;
    distinct_dimensions("batching dimensions of its indices", indices_batch, indices.rank())?;
    let are_paired = pick(&operand.shape, operand_batch) == pick(&indices.shape, indices_batch);
    require!(are_paired && !indices_batch.contains(vector), "needs batching dimensions in pairs of one size")?;
    require!(window.len() == kept.len() && window.is_sorted(), "needs {} window dimensions, in order", kept.len())?;

    let mut shape = pick(&indices.shape, &other_dimensions(indices.rank(), &[&[*vector]]));
    distinct_dimensions("window dimensions", window, shape.len() + window.len())?;
    for (&at, &size) in window.iter().zip(sizes) {
        shape.insert(at, size);
    }
    Ok(shape)
}

pub(crate) fn gather(node: &Node) -> Checked {
    let (indexing, operand, sizes) = (node.indexing(), &node.operands[0], node.list("slice_sizes"));
    sizes_fit(operand, sizes)?;
    let shape = windows_shape(&indexing, operand, &node.operands[1], &pick(sizes, &indexing.kept))?;
    let are_thin = indexing.dropped.iter().chain(&indexing.operand_batch).all(|&at| sizes[at] <= 1);
    require!(are_thin, "needs a slice size of at most 1 in each collapsed or batching dimension")?;
    gives(node, &shape, operand.element)
}

pub(crate) fn scatter(node: &Node) -> Checked {
    let count = node.operands.len() / 2;
    let (inputs, indices, updates) = (&node.operands[..count], &node.operands[count], &node.operands[count + 1..]);
    let (shape, given) = (common_shape(inputs)?, common_shape(updates)?);
    let indexing = node.indexing();
    distinct_dimensions("window dimensions", &indexing.window, given.len())?;
    let sizes = pick(given, &indexing.window);
    let wanted = windows_shape(&indexing, &inputs[0], indices, &sizes)?;
    require!(given == wanted, "needs updates of the shape {wanted:?}")?;
    require!(
        sizes.iter().zip(&indexing.kept).all(|(&size, &at)| size <= shape[at]),
        "has windows larger than its inputs"
    )?;
    gives_each(node, shape, &combined_elements(&node.bodies[0], inputs, updates)?)
}
