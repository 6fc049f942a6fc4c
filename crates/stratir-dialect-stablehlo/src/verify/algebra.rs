//! Products, Fourier transforms, random bits and triangular matrices.

use stratir_dialect_std::support::{Checked, require};

use super::{distinct_dimensions, gives, same_types, window_places};
use crate::node::Node;
use crate::types::{ArrayType, Element, is_within_limit, pick};

pub(crate) fn dot_general(node: &Node) -> Checked {
    gives(node, &paired_sizes(node)?, node.results[0].element)
}

/// Checks that a product's dimensions are in pairs, and gives its shape.
pub(crate) fn paired_sizes(node: &Node) -> Result<Vec<i64>, String> {
    let mut sizes = Vec::new();
    for (factor, lists) in node.operands.iter().zip(node.product_dimensions()) {
        distinct_dimensions("batching and contracting dimensions", &lists[..2].concat(), factor.rank())?;
        sizes.push(lists.map(|list| pick(&factor.shape, &list)));
    }
    let (lhs, rhs) = (&sizes[0], &sizes[1]);
    require!(lhs[..2] == rhs[..2], "needs batching and contracting dimensions in pairs of one size")?;
    Ok([&lhs[0][..], &lhs[2], &rhs[2]].concat())
}

pub(crate) fn convolution(node: &Node) -> Checked {
    let types = [&node.operands[0], &node.operands[1], &node.results[0]];
    let layouts = ["input", "kernel", "output"].map(|name| node.dimensions(name));
    let rank = layouts[0].len();
    require!(types.iter().all(|ty| ty.rank() == rank), "needs operands and a result with {rank} dimensions")?;
    let [input, kernel] = [0, 1].map(|at| pick(&types[at].shape, &layouts[at]));
    let [feature_groups, batch_groups] = ["feature_group_count", "batch_group_count"].map(|name| node.number(name));
    require!(feature_groups.min(batch_groups) == 1, "needs group counts that are positive, and one of them 1")?;
    let groups = feature_groups * batch_groups;
    require!(
        input[0] % batch_groups == 0 && kernel[1] % groups == 0,
        "cannot split its operands into {groups} groups"
    )?;
    let has_features = kernel[0].checked_mul(feature_groups) == Some(input[1]);
    require!(has_features, "has {} input features, but a kernel for {feature_groups} times {}", input[1], kernel[0])?;
    require!(
        node.list_or("window_reversal", rank - 2, 0).len() == rank - 2,
        "needs a reversal for each spatial dimension"
    )?;

    let places = window_places(node, &input[2..], &kernel[2..])?;
    let padded = node.windows(&kernel[2..]).into_iter().flatten().zip(&input[2..]);
    let padded = padded.map(|(window, &size)| window.padding.padded(size));
    require!(
        is_within_limit(padded.chain([input[0].into(), input[1].into()])),
        "pads its input to over 2^48 elements"
    )?;
    let mut shape = vec![0; rank];
    for (&at, size) in layouts[2].iter().zip([input[0] / batch_groups, kernel[1]].into_iter().chain(places)) {
        shape[at] = size;
    }
    gives(node, &shape, types[2].element)
}

pub(crate) fn fft(node: &Node) -> Checked {
    let (input, result, lengths) = (&node.operands[0], &node.results[0], node.list("fft_length"));
    let kind = node.keyword("fft_type");
    let (signal, spectrum) = if kind == "IRFFT" { (result, input) } else { (input, result) };
    require!((1..=3).contains(&lengths.len()), "needs 1 to 3 lengths")?;
    require!(signal.shape.ends_with(lengths), "needs the lengths of the last dimensions of {signal}")?;
    let is_real = matches!(kind, "RFFT" | "IRFFT");
    let element = if is_real { spectrum.element.part() } else { spectrum.element };
    let suits = spectrum.element.is_complex() && signal.element == element;
    require!(suits, "cannot take {} to {} by an {kind}", input.element, result.element)?;
    let mut wanted = ArrayType::new(&signal.shape, spectrum.element);
    if let Some(last) = wanted.shape.last_mut().filter(|last| is_real && **last > 0) {
        *last = *last / 2 + 1;
    }
    same_types("its spectrum", std::slice::from_ref(spectrum), &[wanted])
}

pub(crate) fn random_bits(node: &Node) -> Checked {
    let (state, element) = (&node.operands[0], node.results[1].element);
    let longest = if node.keyword("rng_algorithm") == "THREE_FRY" { 2 } else { 3 };
    let is_state = [2, longest].iter().any(|&length| *state == ArrayType::new(&[length], Element::Unsigned(64)));
    require!(is_state, "needs a state of 2 numbers of ui64, or of 3 for Philox")?;
    require!(element.is_integer() || element.is_float(), "cannot make elements of {element}")?;
    same_types("its next state", &node.results[..1], &node.operands)
}

pub(crate) fn random_numbers(node: &Node) -> Checked {
    let ArrayType { shape, element } = &node.results[0];
    let is_defined = element.is_float() || !element.is_complex() && node.keyword("rng_distribution") == "UNIFORM";
    require!(is_defined, "cannot make elements of {element}")?;
    let (scalar, sizes) =
        (ArrayType::new(&[], *element), ArrayType::new(&[shape.len() as i64], node.operands[2].element));
    same_types("its operands", &node.operands, &[scalar.clone(), scalar, sizes])
}

pub(crate) fn device_number(node: &Node) -> Checked {
    gives(node, &[], Element::Unsigned(32))
}

/// The sizes of the batch of square matrices that the first operand is, and their order.
fn square_matrices(node: &Node) -> Result<(&[i64], i64, Element), String> {
    match &node.operands[0] {
        ArrayType { shape, element }
            if let [batch @ .., rows, columns] = &shape[..]
                && rows == columns
                && element.is_inexact() =>
        {
            Ok((batch, *rows, *element))
        }
        ty => Err(format!("needs square matrices of floats or complex numbers, but has {ty}")),
    }
}

pub(crate) fn cholesky(node: &Node) -> Checked {
    square_matrices(node)?;
    same_types("its result", &node.results, &node.operands)
}

pub(crate) fn triangular_solve(node: &Node) -> Checked {
    let ((batch, order, element), sides) = (square_matrices(node)?, &node.operands[1]);
    let is_left = node.flag("left_side");
    let count = sides.shape.get(batch.len() + usize::from(is_left)).copied().unwrap_or(1);
    let shape = [batch, &if is_left { [order, count] } else { [count, order] }].concat();
    same_types("its right-hand sides", &node.operands[1..], &[ArrayType::new(&shape, element)])?;
    gives(node, &shape, element)
}
