//! The ops that broadcast their operands.

use stratir_dialect_std::support::require;

use super::Parts;
use super::recipe::{Part, Recipe, text};
use crate::node::Node;
use crate::types::{ArrayType, Element};
use crate::verify::distinct_dimensions;

pub(super) fn prefixed(recipe: &mut Recipe, node: &Node) -> Parts {
    let sizes = node.list("broadcast_sizes");
    let shape = [sizes, &node.operands[0].shape].concat();
    Ok(vec![recipe.broadcast(Part(0), &(sizes.len()..shape.len()).collect::<Vec<_>>(), &shape)])
}

/// Dimensions are paired from the last, as in NumPy, unless `broadcast_dimensions` places those of the lower rank.
pub(super) fn elementwise(recipe: &mut Recipe, node: &Node) -> Parts {
    let rank = node.operands.iter().map(ArrayType::rank).max().unwrap_or(0);
    let (given, mut shape, mut places) = (node.dimensions("broadcast_dimensions"), vec![1; rank], Vec::new());
    for ty in &node.operands {
        let is_placed = ty.rank() < rank && !given.is_empty();
        let own = if is_placed { given.clone() } else { (rank - ty.rank()..rank).collect() };
        distinct_dimensions("broadcast dimensions", &own, rank)?;
        require!(own.len() == ty.rank(), "needs a broadcast dimension for each of {ty}")?;
        for (&at, &size) in own.iter().zip(&ty.shape).filter(|(_, size)| **size != 1) {
            require!(shape[at] == 1 || shape[at] == size, "cannot broadcast the sizes {} and {size}", shape[at])?;
            shape[at] = size;
        }
        places.push(own);
    }
    let operands: Vec<_> = places.iter().enumerate().map(|(at, own)| recipe.broadcast(Part(at), own, &shape)).collect();
    let [.., other, last] = &node.operands[..] else { unreachable!("each has two operands or three") };
    require!(other.element == last.element, "needs operands with one type of element")?;

    let (name, ty) = (&node.name()["broadcast_".len()..], |element| ArrayType::new(&shape, element));
    Ok(vec![match (name, last.element) {
        ("compare", _) => {
            let order = Some(node.keyword("compare_type")).filter(|order| !order.is_empty()).unwrap_or("NOTYPE");
            let direction =
                text(format_args!("#stablehlo<comparison_direction {}>", node.keyword("comparison_direction")));
            let order = text(format_args!("#stablehlo<comparison_type {order}>"));
            recipe.op(
                name,
                &operands,
                [("comparison_direction", direction), ("compare_type", order)],
                ty(Element::Bool),
            )
        }
        ("complex", Element::Float(format)) => recipe.op(name, &operands, [], ty(Element::Complex(format))),
        ("next_after" | "polygamma" | "zeta", _) => recipe.apply(&format!("chlo.{name}"), &operands),
        _ => recipe.op(name, &operands, [], ty(last.element)),
    }])
}
