//! Fourier transforms, by Stockham's form of the algorithm of Cooley and Tukey: one pass for each factor of a length.

use std::f64::consts::TAU;

use super::arrays::{counters, fixed};
use super::code::{Term, Terms};
use super::host::Setting;
use crate::node::Node;
use crate::types::{ArrayType, Element};

pub(super) fn fft<'e>(node: &Node, input: Term<'e>) -> Term<'e> {
    let (code, ty, kind, lengths) = (input.code, &node.results[0], node.keyword("fft_type"), node.list("fft_length"));
    let (first, last, is_inverse) = (ty.rank() - lengths.len(), ty.rank() - 1, matches!(kind, "IFFT" | "IRFFT"));
    let outer_transforms = |tensor| (first..last).fold(tensor, |tensor, axis| transform(tensor, axis, is_inverse));
    let spectrum = match kind {
        "RFFT" => {
            let whole = transform(input.converted(ty.element), last, is_inverse);
            outer_transforms(whole.slice(&fixed(&vec![0; ty.rank()]), &ty.shape, &vec![1; ty.rank()]))
        }
        "IRFFT" => {
            // The spectrum of real numbers is symmetric, so only half of it is given.
            let half = outer_transforms(input);
            let whole = code.generate(&input.shaped(&ty.shape), |position| {
                let (at, mirrored) = (position[last], code.index(ty.shape[last]) - position[last]);
                let element = half.at(&[&position[..last], &[at.min(mirrored)]].concat());
                mirrored.below(at).select(element.conjugate(), element)
            });
            transform(whole, last, is_inverse)
        }
        _ => transform(outer_transforms(input), last, is_inverse),
    };
    if !is_inverse {
        return spectrum;
    }
    let count: i64 = lengths.iter().product();
    spectrum.map(ty.element, |sum| match ty.element {
        Element::Complex(_) => (sum.real() / count).with_imaginary(sum.imaginary() / count),
        _ => sum.real() / count,
    })
}

/// A call of the JIT's kernel, on at most so many threads.
pub(super) fn by_kernel<'e>(node: &Node, input: Term<'e>, threads: usize) -> Terms<'e> {
    let (code, ty) = (input.code, &node.results[0]);
    let numbers = [threads as i64].into_iter().chain(node.list("fft_length").iter().copied());
    let settings = [Setting::integers(node.keyword("fft_type"), numbers)];
    // It transforms complex numbers in place.
    let (inputs, output) = if input.element == ty.element { (None, input) } else { (Some(input), code.empty(ty)) };
    code.call_host(node.op, "stratir.fft", [inputs.as_slice(), &[output]], &settings, drop)
}

/// The prime factors of a length, with each two twos as a four.
fn radices(mut length: i64) -> Vec<i64> {
    let mut found = Vec::new();
    for radix in [4, 2].into_iter().chain((3..).step_by(2)) {
        while length % radix == 0 {
            found.push(radix);
            length /= radix;
        }
        if radix > 4 && radix * radix > length {
            break;
        }
    }
    found.extend((length > 1).then_some(length));
    found
}

/// The sums along one dimension, not yet divided by its length.
fn transform(input: Term<'_>, axis: usize, is_inverse: bool) -> Term<'_> {
    /// A pass for a greater factor takes longer than three transforms of up to four times the length.
    const GREATEST_RADIX: i64 = 200;
    /// Past this, the square of an index overflows.
    const LONGEST_CHIRP: i64 = 1 << 31;
    let length = input.shape()[axis];
    let has_large_factor = radices(length).last().is_some_and(|&radix| radix > GREATEST_RADIX);
    if has_large_factor && length < LONGEST_CHIRP {
        by_chirp(input, axis, is_inverse)
    } else {
        by_factors(input, axis, is_inverse)
    }
}

/// Bluestein's method: as `2 j k` is `j^2 + k^2 - (k - j)^2`, the sums are a convolution, which any greater length serves.
fn by_chirp<'e>(input: Term<'e>, axis: usize, is_inverse: bool) -> Term<'e> {
    let (code, shape) = (input.code, input.shape());
    let (length, mut longer) = (shape[axis], shape.clone());
    longer[axis] = (2 * length as u64 - 1).next_power_of_two() as i64;
    let chirp = code.generate(&input.shaped(&[length]), |position| {
        let half_turns = (position[0] * position[0] % (2 * length)).converted(Element::F64);
        let angle = half_turns * (if is_inverse { TAU } else { -TAU } / (2 * length) as f64);
        angle.function("cos").with_imaginary(angle.function("sin")).converted(input.element)
    });
    let filter = code.generate(&input.shaped(&[longer[axis]]), |position| {
        let distance = position[0].min(code.index(longer[axis]) - position[0]);
        let weight = chirp.at(&[distance.min(length - 1)]).conjugate() * (1.0 / longer[axis] as f64);
        distance.below(length).select(weight, 0)
    });
    let times = |tensor: Term<'e>, factors: Term<'e>| {
        let inputs = [tensor.each(), (factors, counters([axis]))];
        code.gather(&tensor.shaped(&tensor.shape()), &inputs, |pair| pair[0] * pair[1])
    };
    let (origin, steps) = (fixed(&vec![0; shape.len()]), vec![1; shape.len()]);
    let padded = code.zeros(&input.shaped(&longer)).with_slice(&origin, &steps, times(input, chirp));
    let spectrum = times(by_factors(padded, axis, false), by_factors(filter, 0, false));
    times(by_factors(spectrum, axis, true).slice(&origin, &shape, &steps), chirp)
}

fn by_factors(input: Term<'_>, axis: usize, is_inverse: bool) -> Term<'_> {
    let (code, shape) = (input.code, input.shape());
    let (outer, length, inner): (i64, _, i64) =
        (shape[..axis].iter().product(), shape[axis], shape[axis + 1..].iter().product());
    let roots = code.generate(&input.shaped(&[length]), |position| {
        let angle = position[0].converted(Element::F64) * (if is_inverse { TAU } else { -TAU } / length as f64);
        // At each quarter turn the parts are exact, so that what should be real has no imaginary part.
        let is_on_axis = (position[0] * 4 % length).equals(0);
        let [real, imaginary] = ["cos", "sin"].map(|name| {
            let part = angle.function(name);
            is_on_axis.select(part.function("roundeven"), part)
        });
        real.with_imaginary(imaginary).converted(input.element)
    });
    // `tensor` has transforms of the length `done`, one for each run of evenly spaced elements.
    let (mut tensor, mut done) = (input, 1);
    for radix in radices(length) {
        let rest = length / done / radix;
        let parts = (tensor.reshaped(&[outer, done, radix, rest * inner]), counters([0, 2, 4, 3]));
        let zeros = code.zeros(&ArrayType::new(&[outer, radix, done, rest * inner], input.element));
        tensor = code.nest(5, &[parts], &[zeros.each()], |elements| {
            let position = code.position(5);
            let turns = (position[1] * done + position[2]) * position[4] % (done * radix);
            vec![elements[1] + elements[0] * roots.at(&[turns * rest])]
        })[0];
        done *= radix;
    }
    tensor.reshaped(&shape)
}
