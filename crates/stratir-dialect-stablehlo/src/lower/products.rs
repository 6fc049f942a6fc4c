//! Contractions and convolutions, as the sums of products that the kernels recognise.

use stratir::affine::AffineExpr;

use super::arrays::{Access, counter, counters};
use super::code::Term;
use super::movement::{padded, reversed};
use super::reductions::window_index;
use crate::node::{Node, Padding};
use crate::types::{ArrayType, Element, pick};

/// The type in which products are added: the result's, unless that is a float that would lose what a factor has.
fn accumulated(node: &Node) -> Element {
    let wider = |sum: Element, factor: &ArrayType| match (sum, factor.element) {
        (Element::Float(_), Element::F64) => Element::F64,
        _ => sum,
    };
    node.operands.iter().fold(node.results[0].element.working(), wider)
}

/// The first loops go over `shape`, and the rest over the terms of each sum.
fn sum_of_products<'e>(loops: usize, factors: [Access<'e>; 2], shape: &[i64]) -> Term<'e> {
    let first = factors[0].0;
    let zeros = first.code.zeros(&first.shaped(shape));
    first.code.nest(loops, &factors, &[zeros.each()], |elements| vec![elements[2] + elements[0] * elements[1]])[0]
}

pub(super) fn dot_general<'e>(node: &Node, operands: &[Term<'e>]) -> Term<'e> {
    let (ty, dimensions) = (&node.results[0], node.product_dimensions());
    if node.operands[0].is_empty() {
        return operands[0].code.zeros(ty);
    }
    let [batch, contracted, rows] = dimensions[0].each_ref().map(Vec::len);
    let factors = [(0, batch), (1, batch + rows)].map(|(side, first_free)| {
        let mut loops = vec![0; node.operands[side].rank()];
        for (list, first) in dimensions[side].iter().zip([0, ty.rank(), first_free]) {
            list.iter().zip(first..).for_each(|(&at, counter)| loops[at] = counter);
        }
        (operands[side].converted(accumulated(node)), counters(loops))
    });
    sum_of_products(ty.rank() + contracted, factors, &ty.shape).converted(ty.element)
}

/// Splits one dimension of an access in two, whose outer one is the group.
fn grouped((tensor, mut indices): Access<'_>, at: usize, groups: i64, group: AffineExpr) -> Access<'_> {
    let mut shape = tensor.shape();
    if shape[at] == groups {
        indices[at] = group;
        return (tensor, indices);
    }
    shape[at] /= groups;
    shape.insert(at, groups);
    indices.insert(at, group);
    (tensor.reshaped(&shape), indices)
}

pub(super) fn convolution<'e>(node: &Node, operands: &[Term<'e>]) -> Term<'e> {
    let (code, ty, element) = (operands[0].code, &node.results[0], accumulated(node));
    if node.operands.iter().any(ArrayType::is_empty) {
        return code.zeros(ty);
    }
    let ([input, kernel, output], rank) = (["input", "kernel", "output"].map(|name| node.dimensions(name)), ty.rank());
    let windows = node.windows(&pick(&node.operands[1].shape, &kernel[2..])).expect("the windows are verified");
    let [feature_groups, batch_groups] = ["feature_group_count", "batch_group_count"].map(|name| node.number(name));
    let groups = feature_groups * batch_groups;

    // The loops go over the result, whose features are split by group, then over a window, then over input features.
    // A depthwise convolution has one feature in each group, and vectorises only if that gets no loop.
    let (group, is_split) = (output[1], groups > 1 && ty.shape[output[1]] > groups);
    let result_loop = |at: usize| at + usize::from(is_split && at >= group);
    let first_term = rank + usize::from(is_split);
    let features = first_term + windows.len();
    let mut paddings = vec![Padding::default(); rank];
    let (mut read, mut weights) = (vec![counter(features); rank], vec![counter(features); rank]);
    read[input[0]] = counter(result_loop(output[0]));
    weights[kernel[1]] = counter(result_loop(output[1]));
    for (at, &window) in windows.iter().enumerate() {
        let place = output[at + 2];
        paddings[input[at + 2]] = window.padding;
        read[input[at + 2]] = window_index(window, ty.shape[place], [result_loop(place), first_term + at]);
        weights[kernel[at + 2]] = counter(first_term + at);
    }

    let flags = kernel[2..].iter().zip(node.list("window_reversal"));
    let flipped: Vec<_> = flags.filter(|(_, flag)| **flag != 0).map(|(&at, _)| at).collect();
    let mut factors = [
        (padded(operands[0].converted(element), code.number(element, 0), &paddings), read),
        (reversed(operands[1].converted(element), &flipped), weights),
    ];
    let mut shape = ty.shape.clone();
    if groups > 1 {
        let [image, filter] = factors;
        let split = input[usize::from(feature_groups > 1)];
        factors = [grouped(image, split, groups, counter(group)), grouped(filter, kernel[1], groups, counter(group))];
    }
    if is_split {
        shape[group] /= groups;
        shape.insert(group, groups);
    }
    sum_of_products(features + 1, factors, &shape).reshaped(&ty.shape).converted(ty.element)
}
