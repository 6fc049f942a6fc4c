//! The ops that combine or order elements, and control flow.

use stratir_dialect_std::support::{Checked, require};

use super::{distinct_dimensions, same_types, window_places};
use crate::node::{Body, Node};
use crate::types::{ArrayType, Element, other_dimensions, pick};

fn scalars(elements: impl IntoIterator<Item = Element>) -> Vec<ArrayType> {
    elements.into_iter().map(|element| ArrayType::new(&[], element)).collect()
}

fn has_signature(body: &Body, arguments: &[ArrayType], results: &[ArrayType]) -> Checked {
    same_types("the arguments of a region", &body.arguments, arguments)?;
    same_types("what a region returns", &body.results, results)
}

pub(super) fn common_shape(types: &[ArrayType]) -> Result<&[i64], String> {
    let first = types.first().filter(|first| types.iter().all(|ty| ty.shape == first.shape));
    Ok(&first.ok_or("needs at least one input, and all of one shape")?.shape)
}

pub(super) fn gives_each(node: &Node, shape: &[i64], elements: &[Element]) -> Checked {
    let wanted: Vec<_> = elements.iter().map(|&element| ArrayType::new(shape, element)).collect();
    same_types("its results", &node.results, &wanted)
}

/// The elements that a body combines, which may be wider than those of the two lists that it is given.
pub(super) fn combined_elements(
    body: &Body,
    inputs: &[ArrayType],
    others: &[ArrayType],
) -> Result<Vec<Element>, String> {
    let agree = inputs.iter().map(|ty| ty.element).eq(others.iter().map(|ty| ty.element));
    require!(agree, "needs the elements of its inputs in what it combines them with")?;
    let kind = |element: Element| (element.is_integer(), element.is_float(), element.is_complex());
    let widened = |(at, input): (usize, &ArrayType)| {
        let given = body.results.get(at).map(|ty| ty.element);
        given
            .filter(|&to| kind(to) == kind(input.element) && to.width() >= input.element.width())
            .unwrap_or(input.element)
    };
    let elements: Vec<_> = inputs.iter().enumerate().map(widened).collect();
    has_signature(body, &scalars(elements.repeat(2)), &scalars(elements.clone()))?;
    Ok(elements)
}

/// The shape of a reduction's inputs, and the elements of its results.
fn reduced(node: &Node) -> Result<(&[i64], Vec<Element>), String> {
    let (inputs, inits) = node.operands.split_at(node.operands.len() / 2);
    require!(inits.iter().all(|init| init.rank() == 0), "needs initial values with no dimensions")?;
    Ok((common_shape(inputs)?, combined_elements(&node.bodies[0], inputs, inits)?))
}

pub(crate) fn reduce(node: &Node) -> Checked {
    let ((shape, elements), dimensions) = (reduced(node)?, node.dimensions("dimensions"));
    distinct_dimensions("dimensions", &dimensions, shape.len())?;
    gives_each(node, &pick(shape, &other_dimensions(shape.len(), &[&dimensions])), &elements)
}

fn places(node: &Node, shape: &[i64]) -> Result<Vec<i64>, String> {
    let sizes = node.list("window_dimensions");
    require!(sizes.iter().all(|&size| size > 0), "needs window dimensions that are positive")?;
    window_places(node, shape, sizes)
}

pub(crate) fn reduce_window(node: &Node) -> Checked {
    let (shape, elements) = reduced(node)?;
    gives_each(node, &places(node, shape)?, &elements)
}

pub(crate) fn select_and_scatter(node: &Node) -> Checked {
    let input = &node.operands[0];
    let wanted = [ArrayType::new(&places(node, &input.shape)?, input.element), ArrayType::new(&[], input.element)];
    same_types("its source and initial value", &node.operands[1..], &wanted)?;
    has_signature(&node.bodies[0], &scalars([input.element; 2]), &scalars([Element::Bool]))?;
    gives_each(node, &input.shape, &combined_elements(&node.bodies[1], &wanted[..1], &wanted[1..])?)
}

pub(crate) fn sort(node: &Node) -> Checked {
    common_shape(&node.operands)?;
    node.sorted_dimension().ok_or("needs a dimension that its inputs have")?;
    let pairs = scalars(node.operands.iter().flat_map(|input| [input.element; 2]));
    has_signature(&node.bodies[0], &pairs, &scalars([Element::Bool]))?;
    same_types("its results", &node.results, &node.operands)
}

pub(crate) fn top_k(node: &Node) -> Checked {
    let (input, count) = (&node.operands[0], node.number("k"));
    let (&size, rows) = input.shape.split_last().ok_or("needs an operand with a dimension")?;
    require!((0..=size).contains(&count), "cannot take {count} elements of {size}")?;
    require!(size <= i32::MAX.into(), "has a last dimension whose indices do not fit i32")?;
    require!(!input.element.is_complex(), "is not defined on elements of {}", input.element)?;
    gives_each(node, &[rows, &[count]].concat(), &[input.element, Element::Signed(32)])
}

pub(crate) fn map(node: &Node) -> Checked {
    let (shape, element) = (common_shape(&node.operands)?, node.results[0].element);
    require!(node.dimensions("dimensions").into_iter().eq(0..shape.len()), "needs all its dimensions, in order")?;
    has_signature(&node.bodies[0], &scalars(node.operands.iter().map(|input| input.element)), &scalars([element]))?;
    gives_each(node, shape, &[element])
}

pub(crate) fn scan(node: &Node) -> Checked {
    let ((length, carries), axis) = (node.scan_sizes(), node.dimension("dimension"));
    let inits = &node.operands[node.operands.len() - carries..];
    // The types in the body, for inputs or outputs that the carried values follow.
    let sliced = |types: &[ArrayType]| {
        let slice = |ty: &ArrayType| {
            let rest = pick(&ty.shape, &other_dimensions(ty.rank(), &[&[axis]]));
            (ty.shape.get(axis) == Some(&length)).then(|| ArrayType::new(&rest, ty.element))
        };
        let slices: Option<Vec<_>> = types.strip_suffix(inits).and_then(|wholes| wholes.iter().map(slice).collect());
        let problem =
            "needs inputs and outputs of one size in its dimension, and carries of the types that they start with";
        slices.map(|slices| [&slices, inits].concat()).ok_or(problem)
    };
    has_signature(&node.bodies[0], &sliced(&node.operands)?, &sliced(&node.results)?)
}

pub(crate) fn while_loop(node: &Node) -> Checked {
    has_signature(&node.bodies[0], &node.operands, &scalars([Element::Bool]))?;
    has_signature(&node.bodies[1], &node.operands, &node.operands)
}

pub(crate) fn branch(node: &Node) -> Checked {
    let choice = if node.name() == "if" { Element::Bool } else { Element::Signed(32) };
    same_types("its operand", &node.operands, &scalars([choice]))?;
    require!(!node.bodies.is_empty(), "needs at least one region")?;
    node.bodies.iter().try_for_each(|body| has_signature(body, &[], &node.results))
}
