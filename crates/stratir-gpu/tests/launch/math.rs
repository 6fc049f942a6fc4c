//! Each function of `math` agrees with libm over the whole range of each type, to within the documented error.

use std::f64::consts::FRAC_PI_2;

use stratir::num::{Float, FloatFormat};

use crate::{device, parse};

/// The op without its dialect and type, the most units in the last place that it may be off, and its true value.
type Function = (&'static str, u64, fn(f64, f64) -> f64);

const OF_ANY_TYPE: [Function; 18] = [
    ("absf %a", 0, |a, _| a.abs()),
    ("ceil %a", 0, |a, _| a.ceil()),
    ("floor %a", 0, |a, _| a.floor()),
    ("trunc %a", 0, |a, _| a.trunc()),
    ("round %a", 0, |a, _| a.round()),
    ("roundeven %a", 0, |a, _| a.round_ties_even()),
    ("copysign %a, %b", 0, f64::copysign),
    ("clampf %a to [%b, %b]", 0, |a, b| if a.is_nan() { a } else { b }),
    ("fma %a, %b, %b", 2, |a, b| libm::fma(a, b, b)),
    ("fma %a, %b, %opposite", 2, |a, b| libm::fma(a, b, -a)),
    ("fma %a, %b, %zero", 2, |a, b| libm::fma(a, b, 0.0)),
    ("sqrt %a", 1, |a, _| a.sqrt()),
    ("rsqrt %a", 2, |a, _| 1.0 / a.sqrt()),
    ("exp %a", 4, |a, _| libm::exp(a)),
    ("exp2 %a", 4, |a, _| libm::exp2(a)),
    ("log %a", 4, |a, _| libm::log(a)),
    ("log2 %a", 4, |a, _| libm::log2(a)),
    ("log10 %a", 4, |a, _| libm::log10(a)),
];

const NOT_OF_DOUBLES: [Function; 19] = [
    ("cbrt %a", 4, |a, _| libm::cbrt(a)),
    ("expm1 %a", 4, |a, _| libm::expm1(a)),
    ("log1p %a", 4, |a, _| libm::log1p(a)),
    ("powf %a, %b", 8, libm::pow),
    ("sin %a", 4, |a, _| libm::sin(a)),
    ("cos %a", 4, |a, _| libm::cos(a)),
    ("tan %a", 8, |a, _| libm::tan(a)),
    ("asin %a", 4, |a, _| libm::asin(a)),
    ("acos %a", 4, |a, _| libm::acos(a)),
    ("atan %a", 4, |a, _| libm::atan(a)),
    ("atan2 %a, %b", 4, libm::atan2),
    ("sinh %a", 4, |a, _| libm::sinh(a)),
    ("cosh %a", 4, |a, _| libm::cosh(a)),
    ("tanh %a", 4, |a, _| libm::tanh(a)),
    ("asinh %a", 4, |a, _| libm::asinh(a)),
    ("acosh %a", 4, |a, _| if a < 1.0 { f64::NAN } else { libm::acosh(a) }),
    ("atanh %a", 4, |a, _| libm::atanh(a)),
    ("erf %a", 4, |a, _| libm::erf(a)),
    ("erfc %a", 16, |a, _| libm::erfc(a)),
];

const BLOCK_SIZE: usize = 64;

/// Each pair of awkward numbers, and then random ones: of any bits, of moderate size, and near 1 and right angles.
fn samples(format: FloatFormat) -> Vec<[Float; 2]> {
    let (number, from_bits) =
        (|value| Float::from_f64(format, value), |bits: u64| Float::from_bits(format, bits.into()));
    let plain =
        [0.0, 1e-30, 1e-6, 0.5, 1.0, 1.5, 2.0, 3.0, 10.0, 88.7, 89.4, 103.9, 149.5, 150.0, 709.7, 745.1, 1e10, 1e30];
    let least_normal = 1 << (format.precision() - 1);
    let ends = [1, 3, least_normal - 1, least_normal].map(from_bits);
    let others =
        [Float::largest(format), number(f64::INFINITY), number(f64::NAN), number(16_367_173.0 * 2_f64.powi(72))];
    let awkward: Vec<_> =
        plain.map(number).into_iter().chain(ends).chain(others).flat_map(|each| [each, each.neg()]).collect();
    let mut pairs: Vec<_> = awkward.iter().flat_map(|&a| awkward.iter().map(move |&b| [a, b])).collect();
    let mut state = 1_u64;
    let mut bits = || {
        state = state.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f);
        state
    };
    for trip in 0..8192 {
        pairs.push([bits(), bits()].map(|bits| from_bits(bits >> (64 - format.width()))));
        let [a, b, c] = [bits(), bits(), bits()].map(|bits| bits.cast_signed() as f64 / i64::MAX as f64);
        let near = a * 0.5_f64.powi(trip % 24);
        pairs.push([a * 2.0, b * 200.0].map(number));
        pairs.push([c * 12.0, (b * 30.0).round()].map(number));
        pairs.push([b * 800.0, c * 15.0].map(number));
        pairs.push([1.0 + near, c * 80.0 / near].map(number));
        pairs.push([f64::from(trip) * FRAC_PI_2, near].map(number));
    }
    pairs.resize(pairs.len().next_multiple_of(BLOCK_SIZE), pairs[0]);
    pairs
}

fn on_device(op: &str, format: FloatFormat, pairs: &[[Float; 2]]) -> Vec<Float> {
    let (ty, size) = (format!("f{}", format.width()), format.width() as usize / 8);
    let (ir, module) = parse(&format!(
        "gpu.module @m {{ gpu.func @k(%first: memref<?x{ty}>, %second: memref<?x{ty}>, %out: memref<?x{ty}>) kernel {{
           %i = gpu.global_id x
           %a = memref.load %first[%i] : memref<?x{ty}>
           %b = memref.load %second[%i] : memref<?x{ty}>
           %zero = arith.constant 0.0 : {ty}
           %opposite = arith.negf %a : {ty}
           %result = math.{op} : {ty}
           memref.store %result, %out[%i] : memref<?x{ty}>
           gpu.return
         }} }}"
    ));
    let column = |index: usize| {
        let bytes = pairs.iter().flat_map(|pair| pair[index].bits().to_le_bytes().into_iter().take(size));
        device().buffer(&bytes.collect::<Vec<_>>()).unwrap()
    };
    let buffers = [column(0), column(1), device().zeroed_buffer((size * pairs.len()) as u64).unwrap()];
    let [grid, block] = [pairs.len() / BLOCK_SIZE, BLOCK_SIZE].map(|count| [count as u32, 1, 1]);
    device().compile(&ir, module).unwrap()[0].launch(grid, block, &buffers.each_ref().map(Into::into)).unwrap();
    let bits = |bytes: &[u8]| bytes.iter().rfold(0, |high, &byte| (high << 8) | u128::from(byte));
    buffers[2].read().unwrap().chunks(size).map(|bytes| Float::from_bits(format, bits(bytes))).collect()
}

/// How many floats lie between. A wrong sign is always too far, and so is anything but an exact zero, infinity or NaN.
fn distance(found: Float, exact: f64) -> u64 {
    let expected = Float::from_f64(found.format(), exact);
    match found.bits().abs_diff(expected.bits()) {
        _ if found.is_nan() && expected.is_nan() => 0,
        0 => 0,
        _ if found.is_nan() || found.is_negative() != expected.is_negative() || exact == 0.0 || !exact.is_finite() => {
            u64::MAX
        }
        steps => steps as u64,
    }
}

fn sweep<'a>(format: FloatFormat, functions: impl IntoIterator<Item = &'a Function>) {
    let (pairs, mut wrong) = (samples(format), Vec::new());
    let operands: Vec<_> = pairs.iter().map(|pair| pair.map(Float::to_f64)).collect();
    for &(op, allowed, reference) in functions {
        let results = operands.iter().zip(on_device(op, format, &pairs));
        let errors = results.map(|(&[a, b], found)| (distance(found, reference(a, b)), a, b, found));
        let (error, a, b, found) = errors.max_by_key(|worst| worst.0).unwrap();
        let report = format!("{op} is {error} off at {a:e}, {b:e}: {:e} and not {:e}", found.to_f64(), reference(a, b));
        println!("{report}");
        wrong.extend((error > allowed).then_some(report));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn halves() {
    sweep(FloatFormat::F16, OF_ANY_TYPE.iter().chain(&NOT_OF_DOUBLES));
}

#[test]
fn singles() {
    sweep(FloatFormat::F32, OF_ANY_TYPE.iter().chain(&NOT_OF_DOUBLES));
}

#[test]
fn doubles() {
    sweep(FloatFormat::F64, &OF_ANY_TYPE);
}

#[test]
fn the_logarithm_of_a_power_of_ten_is_whole() {
    for (format, count) in [(FloatFormat::F32, 11), (FloatFormat::F64, 23)] {
        let exponents = || (0..count).cycle().take(BLOCK_SIZE);
        let powers: Vec<_> = exponents().map(|n| [Float::from_f64(format, 10_u128.pow(n) as f64); 2]).collect();
        let found: Vec<_> = on_device("log10 %a", format, &powers).into_iter().map(Float::to_f64).collect();
        assert_eq!(found, exponents().map(f64::from).collect::<Vec<_>>());
    }
}
