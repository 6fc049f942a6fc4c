//! The ops that work element by element.

use stratir_dialect_std::support::{Checked, require};

use super::{gives, same_types};
use crate::node::Node;
use crate::types::{ArrayType, Element};

/// Checks that the operands have one type, whose elements are accepted, and what the result's elements are.
fn maps(node: &Node, accepts: fn(Element) -> bool, result: fn(Element) -> Element) -> Checked {
    let first = &node.operands[0];
    same_types("its operands", &node.operands, &vec![first.clone(); node.operands.len()])?;
    require!(accepts(first.element), "is not defined on elements of {}", first.element)?;
    gives(node, &first.shape, result(first.element))
}

fn keeps(node: &Node, accepts: fn(Element) -> bool) -> Checked {
    maps(node, accepts, |element| element)
}

fn has_sign(element: Element) -> bool {
    !matches!(element, Element::Bool | Element::Unsigned(_))
}

pub(crate) fn any(node: &Node) -> Checked {
    keeps(node, |_| true)
}

pub(crate) fn number(node: &Node) -> Checked {
    keeps(node, |element| element != Element::Bool)
}

pub(crate) fn signed(node: &Node) -> Checked {
    keeps(node, has_sign)
}

pub(crate) fn integer(node: &Node) -> Checked {
    keeps(node, Element::is_integer)
}

pub(crate) fn bits(node: &Node) -> Checked {
    keeps(node, |element| !element.is_inexact())
}

pub(crate) fn float(node: &Node) -> Checked {
    keeps(node, Element::is_float)
}

pub(crate) fn inexact(node: &Node) -> Checked {
    keeps(node, Element::is_inexact)
}

pub(crate) fn magnitude(node: &Node) -> Checked {
    maps(node, has_sign, Element::part)
}

pub(crate) fn part(node: &Node) -> Checked {
    maps(node, Element::is_inexact, Element::part)
}

pub(crate) fn float_test(node: &Node) -> Checked {
    maps(node, Element::is_float, |_| Element::Bool)
}

pub(crate) fn complex(node: &Node) -> Checked {
    let whole = |part| if let Element::Float(format) = part { Element::Complex(format) } else { part };
    maps(node, |part| matches!(part, Element::F32 | Element::F64), whole)
}

pub(crate) fn compare(node: &Node) -> Checked {
    maps(node, |_| true, |_| Element::Bool)?;
    let (order, element) = (node.keyword("compare_type"), node.operands[0].element);
    let suits = match order {
        "FLOAT" => element.is_inexact(),
        "TOTALORDER" => element.is_float(),
        "SIGNED" => matches!(element, Element::Signed(_)),
        "UNSIGNED" => !has_sign(element),
        _ => true,
    };
    require!(suits, "cannot compare elements of {element} as {order}")
}

/// The type that an operand needs if it may be one element for all.
fn one_or_each(operand: &ArrayType, shape: &[i64], element: Element) -> ArrayType {
    ArrayType::new(if operand.rank() == 0 { &[] } else { shape }, element)
}

pub(crate) fn select(node: &Node) -> Checked {
    let result = &node.results[0];
    let condition = one_or_each(&node.operands[0], &result.shape, Element::Bool);
    same_types("its operands", &node.operands, &[condition, result.clone(), result.clone()])
}

pub(crate) fn clamp(node: &Node) -> Checked {
    let result = &node.results[0];
    let [min, max] = [0, 2].map(|at| one_or_each(&node.operands[at], &result.shape, result.element));
    same_types("its operands", &node.operands, &[min, result.clone(), max])
}

pub(crate) fn reduce_precision(node: &Node) -> Checked {
    let are_widths = node.number("exponent_bits") >= 1 && node.number("mantissa_bits") >= 0;
    require!(are_widths, "needs at least 1 bit of exponent, and at least 0 of mantissa")?;
    float(node)
}

pub(crate) fn convert(node: &Node) -> Checked {
    gives(node, &node.operands[0].shape, node.results[0].element)
}

pub(crate) fn bitcast(node: &Node) -> Checked {
    let mut types = [&node.operands[0], &node.results[0]];
    types.sort_by_key(|ty| ty.element.width());
    let [narrow, wide] = types;
    require!(narrow.element.is_complex() == wide.element.is_complex(), "cannot mix complex and other elements")?;
    let pieces = i64::from(wide.element.width() / narrow.element.width());
    let shape: Vec<_> = wide.shape.iter().copied().chain((pieces > 1).then_some(pieces)).collect();
    same_types("its narrower type", std::slice::from_ref(narrow), &[ArrayType::new(&shape, narrow.element)])
}

pub(crate) fn only_complex(node: &Node) -> Checked {
    keeps(node, Element::is_complex)
}
