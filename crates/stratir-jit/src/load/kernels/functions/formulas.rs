//! Functions of ordinary arguments, as arithmetic with no branch. They need a fused multiply-add.
//!
//! Each gives up on an argument that is huge, not finite or otherwise rare. The coefficients are Chebyshev fits, and
//! start with the constant one.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, LN_2, LOG2_E, SQRT_2};

/// What `f64`'s own constants lack, in descending parts.
const REST_OF_PI_2: [f64; 2] = [6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33];
const REST_OF_LN_2: f64 = 2.319_046_813_846_299_6e-17;
const TAN_PI_8: f64 = SQRT_2 - 1.0;
/// A smaller number, added to this, is rounded to an integer that then lies in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
const SIGN: u64 = 1 << 63;
/// Up to here, three parts of π leave no error in what remains of an angle.
const MOST_ANGLE: f64 = 1e9;
/// Up to here, an exponential and its inverse are normal numbers.
const MOST_EXPONENT: f64 = 700.0;
/// Between these, no step overflows or loses digits.
const ORDINARY: std::ops::Range<f64> = 1e-290..1e290;
/// An exponent magnifies the error of a logarithm. Up to this product of the two, that stays well below half a unit.
const MOST_MAGNIFIED: f64 = 4.0;

/// `(sin(r) / r - 1) / r²` and `(cos(r) - 1) / r²` as ones of `r²`, for `r` within a quarter of π.
const SINE: [f64; 7] = [
    -0.166_666_666_666_666_66,
    0.008_333_333_333_333_331,
    -0.000_198_412_698_412_650_4,
    2.755_731_921_932_058e-6,
    -2.505_210_622_599_44e-8,
    1.605_853_059_664_595_3e-10,
    -7.586_636_882_825_159e-13,
];
const COSINE: [f64; 7] = [
    -0.5,
    0.041_666_666_666_666_64,
    -0.001_388_888_888_888_073_4,
    2.480_158_729_366_189e-5,
    -2.755_731_555_538_128_3e-7,
    2.087_588_500_162_890_6e-9,
    -1.136_789_634_714_201e-11,
];
/// `(atan(t) / t - 1) / t²` as one of `t²`, for `t` up to [`TAN_PI_8`].
const ARCTANGENT: [f64; 11] = [
    -0.333_333_333_333_333_3,
    0.199_999_999_999_954_8,
    -0.142_857_142_846_578_94,
    0.111_111_110_145_610_13,
    -0.090_909_045_498_846_11,
    0.076_921_825_351_166_48,
    -0.066_645_022_156_714_47,
    0.058_580_687_568_615_106,
    -0.050_850_304_928_109_41,
    0.039_219_552_532_551_29,
    -0.019_162_068_915_902_577,
];
/// `(exp(r) - 1 - r) / r²`, for `r` within half of `ln 2`.
const EXPONENTIAL: [f64; 11] = [
    0.5,
    0.166_666_666_666_666_7,
    0.041_666_666_666_666_67,
    0.008_333_333_333_326_12,
    0.001_388_888_888_888_373_7,
    0.000_198_412_698_748_739_75,
    2.480_158_732_558_584e-5,
    2.755_725_533_255_441e-6,
    2.755_727_359_479_941_3e-7,
    2.510_524_515_390_137e-8,
    2.091_470_706_961_235_5e-9,
];
/// `(2 atanh(s) / s - 2) / s²` as one of `s²`, for `s` up to 0.172.
const LOGARITHM: [f64; 8] = [
    0.666_666_666_666_666_6,
    0.400_000_000_000_008_8,
    0.285_714_285_708_024_04,
    0.222_222_223_919_877_28,
    0.181_817_956_108_790_42,
    0.153_862_412_937_343_57,
    0.132_687_305_391_008_95,
    0.130_870_715_800_673_8,
];

/// A result, and whether it is right. Unlike an `Option`, it takes no branch.
pub(super) type Guess = (f64, bool);

/// The even and the odd powers are two chains, whose steps do not wait for each other.
#[inline(always)]
fn polynomial<const N: usize>(x: f64, coefficients: &[f64; N]) -> f64 {
    let (square, mut chains) = (x * x, [0.0; 2]);
    for power in (1..N).rev() {
        let chain = &mut chains[power % 2];
        *chain = if power + 2 >= N { coefficients[power] } else { chain.mul_add(square, coefficients[power]) };
    }
    chains[0].mul_add(x, chains[1]).mul_add(x, coefficients[0])
}

#[inline(always)]
fn is_ordinary(x: f64) -> bool {
    ORDINARY.contains(&x)
}

#[inline(always)]
fn with_sign_flipped(x: f64, bits: u64) -> f64 {
    f64::from_bits(x.to_bits() ^ bits & SIGN)
}

/// The sine and the cosine of what remains of `|x|` after a whole number of quarter turns, and bits that end in that.
#[inline(always)]
fn quarter_turns(x: f64) -> (f64, f64, u64) {
    let shifted = x.abs().mul_add(FRAC_2_PI, ROUNDER);
    let turns = shifted - ROUNDER;
    let exact = turns.mul_add(-FRAC_PI_2, x.abs());
    let rest = turns.mul_add(-REST_OF_PI_2[1], turns.mul_add(-REST_OF_PI_2[0], exact));
    let square = rest * rest;
    let sine = (rest * square).mul_add(polynomial(square, &SINE), rest);
    (sine, square.mul_add(polynomial(square, &COSINE), 1.0), shifted.to_bits())
}

/// `sin(|x| + phase * π / 2)`.
#[inline(always)]
fn wave(x: f64, phase: u64) -> f64 {
    let (sine, cosine, turns) = quarter_turns(x);
    let turns = turns.wrapping_add(phase);
    with_sign_flipped(if turns % 2 == 0 { sine } else { cosine }, turns << 62)
}

#[inline(always)]
pub(super) fn sin(x: f64) -> Guess {
    (with_sign_flipped(wave(x, 0), x.to_bits()), x.abs() < MOST_ANGLE)
}

#[inline(always)]
pub(super) fn cos(x: f64) -> Guess {
    (wave(x, 1), x.abs() < MOST_ANGLE)
}

#[inline(always)]
pub(super) fn tan(x: f64) -> Guess {
    let (sine, cosine, turns) = quarter_turns(x);
    let (above, below) = if turns % 2 == 0 { (sine, cosine) } else { (-cosine, sine) };
    (with_sign_flipped(above / below, x.to_bits()), x.abs() < MOST_ANGLE)
}

/// It measures the angle from the nearest axis or diagonal.
#[inline(always)]
pub(super) fn atan2(y: f64, x: f64) -> Guess {
    let (up, along) = (y.abs(), x.abs());
    let (is_flat, is_steep) = (up <= TAN_PI_8 * along, along <= TAN_PI_8 * up);
    let (above, below, quarters) = if is_steep { (-along, up, 1.0) } else { (up - along, up + along, 0.5) };
    let (above, below, quarters) = if is_flat { (up, along, 0.0) } else { (above, below, quarters) };
    let slope = with_sign_flipped(above / below, x.to_bits());
    let (quarters, square): (f64, _) = (if x.is_sign_negative() { 2.0 - quarters } else { quarters }, slope * slope);
    let small = (slope * square).mul_add(polynomial(square, &ARCTANGENT), quarters * REST_OF_PI_2[0]);
    (quarters.mul_add(FRAC_PI_2, slope + small).copysign(y), is_ordinary(up + along))
}

#[inline(always)]
pub(super) fn atan(x: f64) -> Guess {
    atan2(x, 1.0)
}

#[inline(always)]
pub(super) fn asin(x: f64) -> Guess {
    atan2(x, x.mul_add(-x, 1.0).sqrt())
}

#[inline(always)]
pub(super) fn acos(x: f64) -> Guess {
    atan2(x.mul_add(-x, 1.0).sqrt(), x)
}

/// `exp(x + tiny)` is `power * (1 + rest + small)`, where the first is a power of two and the second is exact.
#[inline(always)]
fn exponential(x: f64, tiny: f64) -> [f64; 3] {
    let shifted = x.mul_add(LOG2_E, ROUNDER);
    let doublings = shifted - ROUNDER;
    let (rest, tiny) = (doublings.mul_add(-LN_2, x), doublings.mul_add(-REST_OF_LN_2, tiny));
    let power = f64::from_bits((shifted.to_bits() << FRACTION_BITS).wrapping_add(1f64.to_bits()));
    let higher = rest * rest * polynomial(rest, &EXPONENTIAL);
    [power, rest, tiny.mul_add(1.0 + rest + higher, higher)]
}

#[inline(always)]
pub(super) fn sinh(x: f64) -> Guess {
    let [power, rest, small] = exponential(x.abs(), 0.0);
    let less_one = power.mul_add(small, power.mul_add(rest, power - 1.0));
    ((less_one + less_one / (less_one + 1.0)) * 0.5f64.copysign(x), x.abs() < MOST_EXPONENT)
}

#[inline(always)]
pub(super) fn cosh(x: f64) -> Guess {
    let [power, rest, small] = exponential(x.abs(), 0.0);
    let whole = power.mul_add(rest + small, power);
    (whole.mul_add(0.5, 0.5 / whole), x.abs() < MOST_EXPONENT)
}

/// A sum, and what its rounding has lost. `large` must be zero, or at least as large as `small`.
#[inline(always)]
fn exact_sum(large: f64, small: f64) -> (f64, f64) {
    let sum = large + small;
    (sum, small - (sum - large))
}

/// Each step keeps what its rounding has lost, so that a power which a float can hold comes out exactly.
#[inline(always)]
pub(super) fn pow(x: f64, y: f64) -> Guess {
    // This splits it into a power of two and a factor between the roots of a half and of two.
    let least = FRAC_1_SQRT_2.to_bits();
    let biased = x.to_bits().wrapping_add(1f64.to_bits() - least) >> FRACTION_BITS;
    let factor = f64::from_bits(x.to_bits().wrapping_add(1f64.to_bits()).wrapping_sub(biased << FRACTION_BITS));
    let doublings = f64::from_bits(ROUNDER.to_bits() | biased) - (ROUNDER + f64::from(f64::MAX_EXP - 1));

    // With `f` as its excess and `s = f / (2 + f)`, the factor's logarithm is `2 atanh(s)`.
    let (excess, inverse) = (factor - 1.0, 1.0 / (factor + 1.0));
    let ratio = excess * inverse;
    let ratio_lost = ratio.mul_add(-excess, ratio.mul_add(-2.0, excess)) * inverse;
    let square = ratio * ratio;
    let higher = (ratio * square).mul_add(polynomial(square, &LOGARITHM), ratio_lost * square.mul_add(2.0, 2.0));
    let (of_factor, factor_lost) = exact_sum(2.0 * ratio, higher);

    let of_power = doublings * LN_2;
    let power_lost = doublings.mul_add(REST_OF_LN_2, doublings.mul_add(LN_2, -of_power));
    let (logarithm, lost) = exact_sum(of_power, of_factor);
    let product = y * logarithm;
    let [power, rest, small] =
        exponential(product, y.mul_add(lost + (factor_lost + power_lost), y.mul_add(logarithm, -product)));
    let is_tame = (product.abs() < MOST_EXPONENT) & ((y * of_factor).abs() < MOST_MAGNIFIED);
    let (near_one, lost) = exact_sum(1.0, rest);
    ((near_one + (lost + small)) * power, is_ordinary(x) & is_tame)
}
