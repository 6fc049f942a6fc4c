//! The ops that take shapes as operands, where those are constant.

use stratir::builtin::DenseElementsAttr;
use stratir::prelude::*;
use stratir_dialect_std::support::require;

use super::Parts;
use super::recipe::Setting::Own;
use super::recipe::{Part, Recipe, array, extents, listed, text};
use crate::node::Node;
use crate::types::{ArrayType, Element, is_within_limit};

/// The most ops that are looked at to find the numbers of one operand, and the most numbers in a constant.
const MOST_STEPS: usize = 256;

/// The numbers in a tensor that is made of constants in the ways that exporters put shapes together.
fn integers(value: Value, ir: &Ir, budget: &mut usize) -> Option<Vec<i64>> {
    *budget = budget.checked_sub(1)?;
    let op = value.defining_op(ir)?;
    let node = Node::of(op, ir).ok().filter(|node| node.results.iter().all(|ty| ty.element.is_integer()))?;
    let mut operands = op.operands(ir).map(|operand| integers(operand, ir, budget));
    let (ty, name) = (&node.results[0], op.name(ir).strip_prefix("stablehlo.")?);
    let count = usize::try_from(ty.shape.iter().product::<i64>()).ok().filter(|&count| count <= MOST_STEPS)?;
    let mut combined = |operation: fn(i64, i64) -> Option<i64>| {
        let (lhs, rhs) = (operands.next()??, operands.next()??);
        lhs.into_iter().zip(rhs).map(|(x, y)| operation(x, y)).collect::<Option<Vec<_>>>()
    };
    let numbers = match name {
        "add" => combined(i64::checked_add)?,
        "subtract" => combined(i64::checked_sub)?,
        "multiply" => combined(i64::checked_mul)?,
        "constant" => {
            let dense = op.attribute_as::<DenseElementsAttr>(ir, "value")?;
            dense.ints(ir)?.cycle().take(count).map(|number| number.to_i64()).collect::<Option<_>>()?
        }
        "concatenate" if node.dimension("dimension") == 0 => operands.collect::<Option<Vec<_>>>()?.concat(),
        "reshape" | "convert" => operands.next()??,
        "broadcast_in_dim" => Some(operands.next()??).filter(|numbers| numbers.len() == 1)?.repeat(count),
        _ => return None,
    };
    // One that would wrap is not followed.
    let most = i64::MAX >> (i64::BITS - ty.element.width());
    let least = if matches!(ty.element, Element::Unsigned(_)) { 0 } else { -most };
    numbers.iter().all(|number| (least..=most).contains(number)).then_some(numbers)
}

fn constant_operand(node: &Node, ir: &Ir, at: usize) -> Option<Vec<i64>> {
    integers(node.op.operand(ir, at), ir, &mut { MOST_STEPS })
}

/// The type of the result says all that the last operand could.
pub(super) fn by_result(recipe: &mut Recipe, node: &Node, ir: &Ir) -> Parts {
    let (ty, given) = (node.results[0].clone(), constant_operand(node, ir, node.operands.len() - 1));
    if node.name() == "dynamic_gather" {
        let (indexing, mut sizes) = (node.indexing(), vec![1; node.operands[0].rank()]);
        for (&own, &at) in indexing.kept.iter().zip(&indexing.window) {
            sizes[own] = *ty.shape.get(at).ok_or("needs offset dimensions that its result has")?;
        }
        let settings = [("dimension_numbers", Own), ("slice_sizes", array(given.unwrap_or(sizes)))];
        return Ok(vec![recipe.op("gather", &[Part(0), Part(1)], settings, ty)]);
    }
    require!(given.is_none_or(|shape| shape == ty.shape), "is given another shape than that of its result")?;
    Ok(vec![match node.name() {
        "dynamic_iota" => recipe.op("iota", &[], [("iota_dimension", Own)], ty),
        "dynamic_reshape" => recipe.reshape(Part(0), &ty.shape),
        _ => recipe.op("broadcast_in_dim", &[Part(0)], [("broadcast_dimensions", Own)], ty),
    }])
}

pub(super) fn by_operands(recipe: &mut Recipe, node: &Node, ir: &Ir) -> Parts {
    let problem = |at| format!("needs a constant as operand {at}, since dynamic shapes are not supported");
    let (ty, constant) = (node.results[0].clone(), |at| constant_operand(node, ir, at).ok_or_else(|| problem(at)));
    Ok(vec![match node.name() {
        "dynamic_pad" => {
            let (low, high, interior) = (array(constant(2)?), array(constant(3)?), array(constant(4)?));
            let settings = [("edge_padding_low", low), ("edge_padding_high", high), ("interior_padding", interior)];
            recipe.op("pad", &[Part(0), Part(1)], settings, ty)
        }
        "dynamic_conv" => {
            let rows: Vec<_> = constant(2)?.chunks(2).map(|row| format!("[{}]", listed(row))).collect();
            let elements = if rows.is_empty() { String::new() } else { format!("[{}]", listed(&rows)) };
            let settings = [
                ("padding", text(format_args!("dense<{elements}> : tensor<{}x2xi64>", rows.len()))),
                ("window_strides", Own),
                ("lhs_dilation", Own),
                ("rhs_dilation", Own),
                ("window_reversal", Own),
                ("dimension_numbers", Own),
                ("feature_group_count", Own),
                ("batch_group_count", Own),
            ];
            recipe.op("convolution", &[Part(0), Part(1)], settings, ty)
        }
        _ => {
            let strides = constant(3)?;
            let is_stride = |stride: &i64| (1..=i64::from(i32::MAX)).contains(stride);
            require!(
                strides.len() == ty.rank() && strides.iter().all(is_stride),
                "needs a positive stride for each dimension"
            )?;
            require!(
                is_within_limit(extents(&ty.shape, &strides).into_iter().map(i128::from)),
                "reaches past its operand"
            )?;
            strided_slice(recipe, node, &strides)
        }
    }])
}

/// Only the strides need be constant: the limits follow from the starts and the result's type.
fn strided_slice(recipe: &mut Recipe, node: &Node, strides: &[i64]) -> Part {
    let (ty, mut operands) = (&node.results[0], vec![Part(0)]);
    for at in 0..ty.rank() as i64 {
        let start = recipe.slice(Part(1), &[at], &[1], &[1]);
        operands.push(recipe.reshape(start, &[]));
    }
    let sizes = extents(&ty.shape, strides);
    let dense =
        recipe.op("dynamic_slice", &operands, [("slice_sizes", array(&sizes))], ArrayType::new(&sizes, ty.element));
    recipe.slice(dense, &vec![0; ty.rank()], strides, &ty.shape)
}
