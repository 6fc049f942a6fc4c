//! The gamma functions and their kin, on `f64`.

use std::f64::consts::{PI, TAU};

use super::code::Term;

/// Lanczos's approximation for `g = 7`.
const LANCZOS_G: f64 = 7.0;
const LANCZOS: [f64; 9] = [
    0.999_999_999_999_809_9,
    676.520_368_121_885_1,
    -1_259.139_216_722_402_8,
    771.323_428_777_653_1,
    -176.615_029_162_140_6,
    12.507_343_278_686_905,
    -0.138_571_095_265_720_12,
    9.984_369_578_019_572e-6,
    1.505_632_735_149_311_6e-7,
];
/// The Bernoulli numbers 2, 4, 6 and so on.
const BERNOULLI: [f64; 10] = [
    1.0 / 6.0,
    -1.0 / 30.0,
    1.0 / 42.0,
    -1.0 / 30.0,
    5.0 / 66.0,
    -691.0 / 2730.0,
    7.0 / 6.0,
    -3617.0 / 510.0,
    43867.0 / 798.0,
    -174611.0 / 330.0,
];
/// By how much a recurrence raises an argument, so that a series in those numbers is exact to the last place.
const SHIFT: i64 = 10;

fn is_integer(x: Term<'_>) -> Term<'_> {
    x.equals(x.function("floor"))
}

fn is_pole(x: Term<'_>) -> Term<'_> {
    x.at_most(0) & is_integer(x)
}

/// `pi x`, less the nearest multiple of `pi`, without the error that a large product would have.
fn reduced_angle(x: Term<'_>) -> Term<'_> {
    (x - x.function("roundeven")) * PI
}

pub(super) fn lgamma(x: Term<'_>) -> Term<'_> {
    let is_reflected = x.below(0.5);
    let z = is_reflected.select(-x, x - 1);
    let sum = (1..LANCZOS.len()).fold(x.like(LANCZOS[0]), |sum, at| sum + x.like(LANCZOS[at]) / (z + at as f64));
    let t = z + (LANCZOS_G + 0.5);
    let direct = (z + 0.5) * (t.function("log") - 1) + sum.function("log") + (TAU.ln() / 2.0 - LANCZOS_G);
    let reflected = x.like(PI.ln()) - reduced_angle(x).function("sin").abs().function("log") - direct;
    let result = is_reflected.select(reflected, direct).unless(x.equals(1) | x.equals(2), 0);
    result.unless(x.abs().equals(f64::INFINITY), f64::INFINITY)
}

pub(super) fn digamma(x: Term<'_>) -> Term<'_> {
    let is_reflected = x.below(0);
    let z = is_reflected.select(x.like(1) - x, x);
    let steps = (0..SHIFT).fold(x.like(0), |sum, step| sum + x.like(1) / (z + step));
    let far = z + SHIFT;
    let inverse_square = x.like(1) / (far * far);
    let series: Vec<_> = (0..BERNOULLI.len()).rev().map(|at| BERNOULLI[at] / (2 * at + 2) as f64).collect();
    let direct = far.function("log") - x.like(0.5) / far - inverse_square * inverse_square.polynomial(&series) - steps;
    let reflected = direct - x.like(PI) / reduced_angle(x).function("tan");
    is_reflected.select(reflected, direct).unless(is_pole(x), f64::NAN)
}

/// The sum of `(q + k)^-s` over all `k` from 0, for a positive `q`, by the formula of Euler and Maclaurin.
fn positive_zeta<'e>(s: Term<'e>, q: Term<'e>) -> Term<'e> {
    let term = |k: Term<'e>| (q + k.converted(q.element)).binary("math.powf", -s);
    let head = s.code.sweep(&[SHIFT], &[s.like(0)], &|k, sum| vec![sum[0] + term(k[0])])[0];
    let far = q + SHIFT;
    let (mut tail, mut factor) = (far / (s - 1) + 0.5, s / far / 2);
    for (at, number) in BERNOULLI.into_iter().enumerate() {
        let order = (2 * at + 2) as f64;
        tail = tail + factor * number;
        factor = factor * (s + (order - 1.0)) * (s + order) / (far * far * ((order + 1.0) * (order + 2.0)));
    }
    let power = far.binary("math.powf", -s);
    head + (power * tail).unless(power.equals(0), 0)
}

pub(super) fn zeta<'e>(s: Term<'e>, q: Term<'e>) -> Term<'e> {
    // The terms of a negative `q` are the positive ones from its fraction on, and the negative ones. But for their sign,
    // those are the terms from `1 - fraction` on, less those from `1 - q` on.
    let (code, is_negative, one) = (s.code, q.below(0), s.like(1));
    let (fraction, sign) = (q - q.function("floor"), is_integer(s * 0.5).select(one, -1));
    let parts = [(is_negative.select(fraction, q), one), (q.function("ceil") - q, sign), (one - q, -sign)];
    let bounds = [code.index(0), is_negative.select(code.index(parts.len() as i64), 1)];
    let sum = code.count(bounds, &[s.like(0)], |at, sum| {
        let chosen = |all: [Term<'e>; 3]| all[0].unless(at.equals(1), all[1]).unless(at.equals(2), all[2]);
        vec![sum[0] + positive_zeta(s, chosen(parts.map(|part| part.0))) * chosen(parts.map(|part| part.1))]
    })[0];
    let at_pole = s.like(f64::INFINITY).unless(!is_integer(s * 0.5), f64::NAN);
    let is_undefined = s.below(1) | q.at_most(0) & !is_integer(s);
    sum.unless(is_undefined, f64::NAN).unless(is_pole(q), at_pole).unless(s.equals(1), f64::INFINITY)
}

pub(super) fn polygamma<'e>(order: Term<'e>, x: Term<'e>) -> Term<'e> {
    let size = lgamma(order + 1).function("exp") * zeta(order + 1, x);
    let signed = is_integer(order * 0.5).select(-size, size);
    signed.unless(order.equals(0), digamma(x)).unless(order.below(0) | !is_integer(order), f64::NAN)
}

pub(super) fn bessel_i1e(x: Term<'_>) -> Term<'_> {
    /// Up to here it uses the power series, and then the asymptotic one. Each has as many terms as it needs there.
    const SWITCH: f64 = 20.0;
    let coefficients = |terms: u32, ratio: fn(f64) -> f64| {
        let mut all = vec![1.0];
        (1..terms).for_each(|k| all.insert(0, all[0] * ratio(k.into())));
        all
    };
    let size = x.abs();
    let near =
        (size * size).polynomial(&coefficients(36, |k| 0.25 / (k * (k + 1.0)))) * size * 0.5 * (-size).function("exp");
    let series = coefficients(26, |k| ((2.0 * k - 1.0).powi(2) - 4.0) / (8.0 * k));
    let far = (x.like(1) / size).polynomial(&series) / (size.function("sqrt") * TAU.sqrt());
    size.at_most(SWITCH).select(near, far).binary("math.copysign", x)
}
