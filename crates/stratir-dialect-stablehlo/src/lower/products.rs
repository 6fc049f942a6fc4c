//! Contractions and convolutions, as the sums of products that the kernels recognise.

use stratir::affine::AffineExpr;

use super::arrays::{Access, counter, counters, fixed};
use super::code::Term;
use super::movement::{padded, reversed};
use super::reductions::window_index;
use crate::node::{Node, Padding, Window};
use crate::types::{ArrayType, Element, pick};

/// With fewer multiplications than these, one plain nest is done before several faster ones are compiled.
const LEAST_SPLIT_WORK: f64 = (1 << 14) as f64;
/// Complex factors are split into their parts if each element is used at least so often.
const LEAST_USES_TO_SPLIT: f64 = 4.0;
/// A convolution of a dilated input is split into at most so many plain ones.
const MOST_PHASES: i64 = 16;

/// The type in which products are added: the result's, unless that is a float that would lose what a factor has.
fn accumulated(node: &Node) -> Element {
    let wider = |sum: Element, factor: &ArrayType| match (sum, factor.element) {
        (Element::Float(_), Element::F64) => Element::F64,
        _ => sum,
    };
    node.operands.iter().fold(node.results[0].element.working(), wider)
}

/// A float cannot overflow.
fn count_of(shape: &[i64]) -> f64 {
    shape.iter().map(|&size| size as f64).product()
}

/// The first loops go over `shape`, and the rest over the terms of each sum, of which there are so many.
fn sum_of_products<'e>(loops: usize, factors: [Access<'e>; 2], shape: &[i64], terms: f64) -> Term<'e> {
    let (Term { code, element, .. }, work) = (factors[0].0, count_of(shape) * terms);
    let add = |sums: Term<'e>, factors: [Access<'e>; 2]| {
        code.nest(loops, &factors, &[sums.each()], |elements| vec![elements[2] + elements[0] * elements[1]])[0]
    };
    let zeros = |element| code.zeros(&ArrayType::new(shape, element));
    let is_used_often = |factor: &Access<'e>| work >= LEAST_USES_TO_SPLIT * count_of(&factor.0.shape());
    if !element.is_complex() || work < LEAST_SPLIT_WORK || !factors.iter().all(is_used_often) {
        return add(zeros(element), factors);
    }
    // Kernels and vectors take only real numbers.
    let part = |side: usize, take: fn(Term<'e>) -> Term<'e>| {
        (factors[side].0.map(element.part(), take), factors[side].1.clone())
    };
    let [[a, b], [c, d]] = [0, 1].map(|side| [part(side, Term::real), part(side, Term::imaginary)]);
    let minus_b = part(0, |number| -number.imaginary());
    let real = add(add(zeros(element.part()), [a.clone(), c.clone()]), [minus_b, d.clone()]);
    let imaginary = add(add(zeros(element.part()), [a, d]), [b, c]);
    code.gather(&ArrayType::new(shape, element), &[real.each(), imaginary.each()], |parts| {
        parts[0].with_imaginary(parts[1])
    })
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
    let terms = count_of(&pick(&node.operands[0].shape, &dimensions[0][1]));
    sum_of_products(ty.rank() + contracted, factors, &ty.shape, terms).converted(ty.element)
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
    let [input, kernel, output] = ["input", "kernel", "output"].map(|name| node.dimensions(name));
    let windows = node.windows(&pick(&node.operands[1].shape, &kernel[2..])).expect("the windows are verified");
    let flags = kernel[2..].iter().zip(node.list("window_reversal"));
    let flipped: Vec<_> = flags.filter(|(_, flag)| **flag != 0).map(|(&at, _)| at).collect();
    let (image, filter) = (operands[0].converted(element), reversed(operands[1].converted(element), &flipped));

    let work = count_of(&ty.shape) * count_of(&filter.shape()) / ty.shape[output[1]] as f64;
    let has_phases = |(window, &at): (&Window, &usize)| {
        window.padding.interior == 0
            || [window.stride, window.dilation] == [1, 1] && ty.shape[at] > window.padding.interior
    };
    let phases = windows.iter().fold(1, |count: i64, window| count.saturating_mul(window.padding.interior + 1));
    if (2..=MOST_PHASES).contains(&phases)
        && work >= LEAST_SPLIT_WORK
        && windows.iter().zip(&output[2..]).all(has_phases)
    {
        return by_phases(node, [image, filter], &windows, phases).converted(ty.element);
    }
    let mut paddings = vec![Padding::default(); ty.rank()];
    input[2..].iter().zip(&windows).for_each(|(&at, window)| paddings[at] = window.padding);
    correlate(node, [padded(image, code.number(element, 0), &paddings), filter], &windows, &ty.shape)
        .converted(ty.element)
}

/// A slice of a tensor, which starts as all of it.
struct Slice {
    offsets: Vec<i64>,
    sizes: Vec<i64>,
    strides: Vec<i64>,
}

impl Slice {
    fn whole(sizes: Vec<i64>) -> Self {
        Self { offsets: vec![0; sizes.len()], strides: vec![1; sizes.len()], sizes }
    }

    /// Keeps one in `step` of the elements along a dimension, and gives how many that is.
    fn thin(&mut self, at: usize, first: i64, step: i64) -> i64 {
        (self.offsets[at], self.strides[at]) = (first, step);
        self.sizes[at] = (self.sizes[at] - first + step - 1) / step;
        self.sizes[at]
    }

    fn of<'e>(&self, tensor: Term<'e>) -> Term<'e> {
        tensor.slice(&fixed(&self.offsets), &self.sizes, &self.strides)
    }
}

/// A transposed convolution, whose input is dilated by some step. Results that are a step apart meet elements, and not
/// holes, with the same weights. So each such phase is a plain convolution with only those.
fn by_phases<'e>(node: &Node, [image, filter]: [Term<'e>; 2], windows: &[Window], phases: i64) -> Term<'e> {
    let (code, shape) = (image.code, &node.results[0].shape);
    let [input, kernel, output] = ["input", "kernel", "output"].map(|name| node.dimensions(name));
    let spatial = || (2..).zip(windows).map(|(at, &window)| (window, [input[at], kernel[at], output[at]]));
    let mut paddings = vec![Padding::default(); shape.len()];
    for (Window { padding: Padding { low, high, interior }, .. }, [at, ..]) in spatial() {
        paddings[at] = Padding { low: low.div_euclid(interior + 1), high: high.div_euclid(interior + 1), interior: 0 };
    }
    let image = padded(image, code.number(image.element, 0), &paddings);
    let mut result = code.zeros(&image.shaped(shape));
    for mut number in 0..phases {
        let [mut read, mut weights, mut written] = [image.shape(), filter.shape(), shape.clone()].map(Slice::whole);
        for (window, [in_image, in_filter, in_result]) in spatial().filter(|each| each.0.padding.interior > 0) {
            let (low, step) = (window.padding.low, window.padding.interior + 1);
            let (phase, start) = (number % step, low.rem_euclid(step));
            number /= step;
            let places = written.thin(in_result, phase, step);
            let taps = weights.thin(in_filter, (start - phase).rem_euclid(step), step);
            // The first element lies `start` after the first window's edge, so later phases begin with the second.
            (read.offsets[in_image], read.sizes[in_image]) = ((phase > start).into(), places + taps - 1);
        }
        if !weights.sizes.contains(&0) {
            let part = correlate(node, [read.of(image), weights.of(filter)], windows, &written.sizes);
            result = result.with_slice(&fixed(&written.offsets), &written.strides, part);
        }
    }
    result
}

/// A convolution of an image that is padded already. Of the windows, it takes only the strides and the dilations.
fn correlate<'e>(node: &Node, [image, filter]: [Term<'e>; 2], windows: &[Window], result: &[i64]) -> Term<'e> {
    let ([input, kernel, output], rank) =
        (["input", "kernel", "output"].map(|name| node.dimensions(name)), result.len());
    let [feature_groups, batch_groups] = ["feature_group_count", "batch_group_count"].map(|name| node.number(name));
    let groups = feature_groups * batch_groups;

    // The loops go over the result, whose features are split by group, then over a window, then over input features.
    // A depthwise convolution has one feature in each group, and vectorises only if that gets no loop.
    let (group, is_split) = (output[1], groups > 1 && result[output[1]] > groups);
    let result_loop = |at: usize| at + usize::from(is_split && at >= group);
    let first_term = rank + usize::from(is_split);
    let features = first_term + windows.len();
    let (mut read, mut weights) = (vec![counter(features); rank], vec![counter(features); rank]);
    read[input[0]] = counter(result_loop(output[0]));
    weights[kernel[1]] = counter(result_loop(output[1]));
    for (at, &window) in windows.iter().enumerate() {
        let place = output[at + 2];
        read[input[at + 2]] = window_index(window, result[place], [result_loop(place), first_term + at]);
        weights[kernel[at + 2]] = counter(first_term + at);
    }

    let terms = count_of(&filter.shape()) / result[group] as f64;
    let (mut factors, mut shape) = ([(image, read), (filter, weights)], result.to_vec());
    if groups > 1 {
        let [image, filter] = factors;
        let split = input[usize::from(feature_groups > 1)];
        factors = [grouped(image, split, groups, counter(group)), grouped(filter, kernel[1], groups, counter(group))];
    }
    if is_split {
        shape[group] /= groups;
        shape.insert(group, groups);
    }
    sum_of_products(features + 1, factors, &shape, terms).reshaped(result)
}
