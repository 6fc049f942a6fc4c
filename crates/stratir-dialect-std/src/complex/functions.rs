//! The formulas for exponentials, logarithms and trigonometric functions.

use super::arithmetic::{divide, magnitudes, modulus, multiply, sqrt, squared_ratio};
use super::code::{Pair, Real};

/// `factor * growth`, where `growth` is `weight * exp(exponent)` if it is large. It may have overflowed although the
/// product does not.
fn times_growth<'c>(factor: Real<'c>, growth: Real<'c>, weight: f64, exponent: Real<'c>) -> Real<'c> {
    let root = (exponent * 0.5).exp();
    let in_steps = factor * root * weight * root.copysign(growth);
    let product = growth.is_infinite().select(in_steps, factor * growth);
    factor.equals(0.0).select(growth.is_nan().select(factor, factor * growth.constant(1.0).copysign(growth)), product)
}

pub(super) fn exp([a, b]: Pair<'_>) -> Pair<'_> {
    let growth = a.exp();
    let usual = [b.cos(), b.sin()].map(|factor| times_growth(factor, growth, 1.0, a));
    // An angle that is not finite does not matter to a modulus of zero or infinity.
    let limit = [growth, growth.equals(0.0).select(0.0, f64::NAN)];
    (a.is_infinite() & (b * 0.0).is_nan()).select_pair(limit, usual)
}

pub(super) fn exp_m1([a, b]: Pair<'_>) -> Pair<'_> {
    let ([real, imaginary], half_sine) = (exp([a, b]), (b * 0.5).sin());
    let near_zero = a.exp_m1() * b.cos() - half_sine * half_sine * 2.0;
    [a.abs().below(1.0).select(near_zero, real - 1.0), imaginary]
}

fn log_of_modulus(number: Pair<'_>) -> Real<'_> {
    let [greater, lesser] = magnitudes(number);
    let usual = greater.ln() + squared_ratio([greater, lesser]).ln_1p() * 0.5;
    // Near the unit circle those two terms would cancel.
    let near_one = ((greater - 1.0) * (greater + 1.0) + lesser * lesser).ln_1p() * 0.5;
    let finite = (greater.above(0.5) & greater.below(2.0)).select(near_one, usual);
    (number[0].is_infinite() | number[1].is_infinite()).select(f64::INFINITY, finite)
}

pub(super) fn angle([a, b]: Pair<'_>) -> Real<'_> {
    b.atan2(a)
}

pub(super) fn log(number: Pair<'_>) -> Pair<'_> {
    [log_of_modulus(number), angle(number)]
}

pub(super) fn log_1p([a, b]: Pair<'_>) -> Pair<'_> {
    let [real, imaginary] = log([a + 1.0, b]);
    let near_zero = (a * (a + 2.0) + b * b).ln_1p() * 0.5;
    [(a.abs().below(0.5) & b.abs().below(0.5)).select(near_zero, real), imaginary]
}

pub(super) fn pow<'c>(base: Pair<'c>, [c, d]: Pair<'c>) -> Pair<'c> {
    let ([log_length, angle], length, is_real) = (log(base), modulus(base), d.equals(0.0));
    // With a real exponent, `pow` is more accurate than the exponential of a rounded logarithm.
    let magnitude = (is_real & length.is_finite()).select(length.pow(c), (c * log_length - d * angle).exp());
    let phase = is_real.select(c * angle, c * angle + d * log_length);
    let power = [magnitude * phase.cos(), phase.equals(0.0).select(phase, magnitude * phase.sin())];
    let power = (length.equals(0.0) & c.above(0.0)).select_pair([0.0, 0.0], power);
    let is_one = c.equals(0.0) & is_real | base[0].equals(1.0) & base[1].equals(0.0);
    is_one.select_pair([1.0, 0.0], power)
}

/// `[even * cosh(b), odd * sinh(b)]`
fn times_hyperbolic<'c>([even, odd]: Pair<'c>, b: Real<'c>) -> Pair<'c> {
    let exponent = b.abs();
    let imaginary = (b.equals(0.0) & odd.is_nan()).select(b, times_growth(odd, b.sinh(), 0.5, exponent));
    [times_growth(even, b.cosh(), 0.5, exponent), imaginary]
}

pub(super) fn sin([a, b]: Pair<'_>) -> Pair<'_> {
    let [real, imaginary] = times_hyperbolic([a.sin(), a.cos()], b);
    // The modulus is infinite even if the angle is lost.
    [real, (b.is_infinite() & imaginary.is_nan()).select(f64::INFINITY, imaginary)]
}

pub(super) fn cos([a, b]: Pair<'_>) -> Pair<'_> {
    let [real, imaginary] = times_hyperbolic([a.cos(), -a.sin()], b);
    [(b.is_infinite() & real.is_nan()).select(f64::INFINITY, real), imaginary]
}

/// Kahan's formula.
pub(super) fn tanh([a, b]: Pair<'_>) -> Pair<'_> {
    let (tangent, sinh) = (b.tan(), a.sinh());
    let secant_squared = tangent * tangent + 1.0;
    let denominator = secant_squared * sinh * sinh + 1.0;
    let real = secant_squared * (sinh * sinh + 1.0).sqrt() * sinh / denominator;
    let usual = [a.equals(0.0).select(a, real), b.equals(0.0).select(b, tangent / denominator)];
    // From here on the real part rounds to 1, and soon the squares overflow.
    let is_far = a.abs().above(f64::from(a.format().precision()) / 2.0);
    let decay = (-a.abs()).exp();
    let imaginary = (a.is_infinite() & tangent.is_nan()).select(0.0, tangent / secant_squared * 4.0 * decay * decay);
    let is_lost = a.is_finite() & tangent.is_nan();
    is_far.select_pair([is_lost.select(f64::NAN, a.constant(1.0).copysign(a)), imaginary], usual)
}

/// `-i tanh(i z)`
pub(super) fn tan([a, b]: Pair<'_>) -> Pair<'_> {
    let [real, imaginary] = tanh([-b, a]);
    [imaginary, -real]
}

pub(super) fn atan2<'c>(y: Pair<'c>, x: Pair<'c>) -> Pair<'c> {
    let (is_real, real_angle) = (y[1].equals(0.0) & x[1].equals(0.0), y[0].atan2(x[0]));
    // Only the ratio of the operands counts, so they are scaled for their squares to stay in range.
    let greatest = magnitudes([magnitudes(y)[0], magnitudes(x)[0]])[0];
    let (y, x) = (y.map(|part| part / greatest), x.map(|part| part / greatest));
    let (y_squared, x_squared) = (multiply(y, y), multiply(x, x));
    let length = sqrt([x_squared[0] + y_squared[0], x_squared[1] + y_squared[1]]);
    let [real, imaginary] = log(divide([x[0] - y[1], x[1] + y[0]], length));
    [is_real.select(real_angle, imaginary), is_real.select(0.0, -real)]
}
