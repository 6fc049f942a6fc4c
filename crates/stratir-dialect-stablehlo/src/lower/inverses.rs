//! The inverse of the error function, and the functions of complex numbers that `complex` lacks.

use std::f64::consts::{FRAC_2_SQRT_PI, PI};

use super::code::Term;
use crate::types::Element;

/// Giles's polynomials for `erf_inv(x) / x` in single precision, from "Approximating the erfinv function".
const CENTRAL: [f64; 9] = [
    2.81022636e-08,
    3.43273939e-07,
    -3.5233877e-06,
    -4.39150654e-06,
    0.00021858087,
    -0.00125372503,
    -0.00417768164,
    0.246640727,
    1.50140941,
];
const TAIL: [f64; 9] = [
    -0.000200214257,
    0.000100950558,
    0.00134934322,
    -0.00367342844,
    0.00573950773,
    -0.0076224613,
    0.00943887047,
    1.00167406,
    2.83297682,
];

pub(super) fn erf_inv(x: Term<'_>) -> Term<'_> {
    let (size, rest) = (x.abs(), x.like(1) - x.abs());
    let w = -(rest * (size + 1)).function("log");
    let ratio = w.below(5).select((w - 2.5).polynomial(&CENTRAL), (w.function("sqrt") - 3).polynomial(&TAIL));
    let mut y = ratio * size;
    if x.element == Element::F64 {
        // Past the reach of an `f32`, the guess comes from `erfc(y) = exp(-y^2) / (y sqrt(pi))`.
        let depth = -rest.function("log");
        y = y.unless(w.above(16), (depth - (depth * PI).function("log") * 0.5).function("sqrt"));
        // Each step of Halley's method triples the digits that are right.
        for _ in 0..2 {
            let error = size.below(0.5).select(y.function("erf") - size, rest - y.function("erfc"));
            let step = error * (y * y).function("exp") / FRAC_2_SQRT_PI;
            y = y - step / (y * step + 1);
        }
    }
    y.unless(size.equals(1), f64::INFINITY).binary("math.copysign", x)
}

/// The inverses follow Kahan's "Branch cuts for complex elementary functions", so the sign of a zero picks the side.
pub(super) fn complex<'e>(name: &str, z: Term<'e>) -> Term<'e> {
    let (x, y) = (z.real(), z.imaginary());
    let root = |real: Term<'e>, imaginary| {
        let root = real.with_imaginary(imaginary).function("sqrt");
        (root.real(), root.imaginary())
    };
    // `f(i z) / i`, which turns a circular function into a hyperbolic one, and back.
    let rotated = |function: &dyn Fn(Term<'e>) -> Term<'e>| {
        let turned = function((-y).with_imaginary(x));
        turned.imaginary().with_imaginary(-turned.real())
    };
    match name {
        "sinh" => rotated(&|z| z.function("sin")),
        "cosh" => (-y).with_imaginary(x).function("cos"),
        "asinh" => rotated(&|z| complex("asin", z)),
        "atan" => rotated(&|z| complex("atanh", z)),
        "atanh" => {
            let twice = z.function("log1p") - (-z).function("log1p");
            (twice.real() * 0.5).with_imaginary(twice.imaginary() * 0.5)
        }
        "acosh" => {
            let ((a, b), (c, d)) = (root(x - 1, y), root(x + 1, y));
            (a * c + b * d).function("asinh").with_imaginary(b.binary("math.atan2", c) * 2)
        }
        _ => {
            let ((a, b), (c, d)) = (root(x.like(1) - x, -y), root(x + 1, y));
            match name {
                "asin" => x.binary("math.atan2", a * c - b * d).with_imaginary((a * d - b * c).function("asinh")),
                "_asin_acos_kernel" => (a * c - b * d).with_imaginary((a * d - b * c).function("asinh").abs()),
                _ => (a.binary("math.atan2", c) * 2).with_imaginary((b * c - a * d).function("asinh")),
            }
        }
    }
}
