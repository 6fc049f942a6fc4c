//! Integers and floats against the host's arithmetic, and spellings that `mlir-opt` 22 gives.

use std::cmp::Ordering;

use fastrand::Rng;
use stratir::limits::MAX_INTEGER_WIDTH;
use stratir::num::FloatFormat::{self, *};
use stratir::num::{Float, Int, Rounding};

/// A signed value of `width` bits, often at or next to a boundary.
fn random_int(random: &mut Rng, width: u32) -> i128 {
    let value = match random.u8(..4) {
        0 => random.i128(-2..=2),
        1 => (1i128 << (width - 1)).wrapping_sub(random.bool().into()),
        _ => random.i128(..) >> random.u32(..128),
    };
    wrap(width, value)
}

fn random_double(random: &mut Rng) -> f64 {
    const EDGES: [f64; 8] = [0.0, 1.0, 0.5, 2.5, f64::INFINITY, f64::NAN, f64::MAX, 5e-324];
    let magnitude = match random.u8(..3) {
        0 => EDGES[random.usize(..EDGES.len())],
        1 => (random.u64(..) >> random.u32(..64)) as f64 / 1024.0,
        _ => f64::from_bits(random.u64(..)),
    };
    if random.bool() { magnitude } else { -magnitude }
}

fn wrap(width: u32, value: i128) -> i128 {
    value << (128 - width) >> (128 - width)
}

#[test]
fn integers_agree_with_i128() {
    let mut random = Rng::with_seed(1);
    for width in [1, 2, 7, 8, 32, 63, 64, 65, 100, 127, 128] {
        let mask = u128::MAX >> (128 - width);
        let int = |value: i128| Int::from_i128(width, value);
        let uint = |value: u128| Int::from_u128(width, value);
        let signed = |value: Option<i128>| value.filter(|&value| wrap(width, value) == value).map(int);
        let unsigned = |value: Option<u128>| value.filter(|&value| value <= mask).map(uint);
        for _ in 0..1000 {
            let (a, b) = (random_int(&mut random, width), random_int(&mut random, width));
            let (ua, ub) = (a as u128 & mask, b as u128 & mask);
            let (x, y) = (int(a), int(b));
            assert_eq!((x.to_i128(), x.to_u128()), (Some(a), Some(ua)));
            assert_eq!((x.to_i64(), x.to_u64()), (a.try_into().ok(), ua.try_into().ok()));
            assert_eq!(format!("{} {}", x.display_signed(), x.display_unsigned()), format!("{a} {ua}"));

            assert_eq!(x.wrapping_add(&y), int(a.wrapping_add(b)));
            assert_eq!(x.wrapping_sub(&y), int(a.wrapping_sub(b)));
            assert_eq!(x.wrapping_mul(&y), int(a.wrapping_mul(b)));
            assert_eq!(x.wrapping_pow(&Int::from_i64(8, 11)), int(a.wrapping_pow(11)));
            assert_eq!([&x & &y, &x | &y, &x ^ &y, !&x], [a & b, a | b, a ^ b, !a].map(int));
            assert_eq!(x.checked_sadd(&y), signed(a.checked_add(b)));
            assert_eq!(x.checked_ssub(&y), signed(a.checked_sub(b)));
            assert_eq!(x.checked_smul(&y), signed(a.checked_mul(b)));
            assert_eq!(x.checked_uadd(&y), unsigned(ua.checked_add(ub)));
            assert_eq!(x.checked_usub(&y), unsigned(ua.checked_sub(ub)));
            assert_eq!(x.checked_umul(&y), unsigned(ua.checked_mul(ub)));
            assert_eq!(x.umul_high(&y), x.zext(256).wrapping_mul(&y.zext(256)).lshr(width).trunc(width));

            assert_eq!((x.udiv(&y), x.urem(&y)), (unsigned(ua.checked_div(ub)), unsigned(ua.checked_rem(ub))));
            assert_eq!(x.ceil_udiv(&y), (ub != 0).then(|| uint(ua.div_ceil(ub))));
            let quotient = signed(a.checked_div(b));
            assert_eq!(x.sdiv(&y), quotient);
            assert_eq!(x.srem(&y), quotient.as_ref().map(|_| int(a % b)));
            let fraction_sign = || (a % b).signum() * b.signum();
            assert_eq!(x.floor_sdiv(&y), quotient.as_ref().map(|_| int(a / b + fraction_sign().min(0))));
            assert_eq!(x.ceil_sdiv(&y), quotient.as_ref().map(|_| int(a / b + fraction_sign().max(0))));

            let by = random.u32(..width);
            assert_eq!([x.shl(by), x.ashr(by), x.lshr(by)], [int(a << by), int(a >> by), uint(ua >> by)]);
            assert_eq!(x.checked_sshl(by).is_some(), wrap(width, a << by) >> by == a);
            assert_eq!(x.checked_ushl(by).is_some(), (ua << by & mask) >> by == ua);
            assert_eq!(x.bit(by), ua >> by & 1 == 1);
            assert_eq!((x.cmp_signed(&y), x.cmp_unsigned(&y)), (a.cmp(&b), ua.cmp(&ub)));
            assert_eq!(x.leading_zeros(), ua.leading_zeros() - (128 - width));
            assert_eq!((x.trailing_zeros(), x.count_ones()), (ua.trailing_zeros().min(width), ua.count_ones()));
            assert_eq!((x.is_one(), x.is_power_of_two()), (ua == 1, ua.is_power_of_two()));
            assert_eq!((x.is_signed_min(), x.is_signed_max()), (ua == mask / 2 + 1, ua == mask / 2));

            let mut bytes = Vec::new();
            x.write_le_bytes(&mut bytes);
            assert_eq!(bytes, ua.to_le_bytes()[..width.div_ceil(8) as usize]);
            assert_eq!(Int::from_le_bytes(width, &bytes), x);
        }
    }
}

#[test]
fn extreme_widths() {
    let empty = Int::all_ones(0);
    assert_eq!([&Int::signed_min(0), &Int::signed_max(0), &empty.shl(1), &empty.lshr(0)], [&Int::zero(0); 4]);
    assert_eq!((empty.to_u64(), empty.significant_bits(), empty.sdiv(&empty)), (Some(0), 0, None));

    let minus_one = Int::all_ones(MAX_INTEGER_WIDTH);
    assert_eq!(minus_one.count_ones(), MAX_INTEGER_WIDTH);
    assert!(minus_one.wrapping_mul(&minus_one).is_one());
    assert_eq!(minus_one.lshr(1), Int::signed_max(MAX_INTEGER_WIDTH));
}

#[test]
fn digits_are_an_unsigned_magnitude() {
    assert_eq!(Int::from_digits("007", 10), Some(Int::from_i64(64, 7)));
    assert_eq!(Int::from_digits("ffffFFFFffffFFFF", 16).unwrap().to_i128(), Some(u64::MAX.into()));
    let long = "1234567".repeat(3000);
    assert_eq!(Int::from_digits(&long, 10).unwrap().display_unsigned().to_string(), long);
    for bad in ["", "-1", "+1", "1_0", "a"] {
        assert_eq!(Int::from_digits(bad, 10), None);
    }
}

#[track_caller]
fn assert_same(actual: Float, expected: f64) {
    let value = actual.to_f64();
    assert!(value.to_bits() == expected.to_bits() || value.is_nan() && expected.is_nan(), "{actual:?} != {expected:e}");
}

/// `f128` is precise enough that rounding its results again gives those of `f64`.
#[test]
fn float_arithmetic_agrees_with_f64() {
    let mut random = Rng::with_seed(2);
    for format in [F64, F128] {
        for _ in 0..5000 {
            let (a, b, c) = (random_double(&mut random), random_double(&mut random), random_double(&mut random));
            let [x, y] = [a, b].map(|value| Float::from_f64(format, value));
            assert_same(x.add(y), a + b);
            assert_same(x.sub(y), a - b);
            assert_same(x.mul(y), a * b);
            assert_same(x.div(y), a / b);
            assert_same(x.rem(y), a % b);
            assert_same(x.sqrt(), a.sqrt());
            assert_same(x.neg(), -a);
            assert_same(x.copysign(y), a.copysign(b));
            assert_same(x.round_to_integral(Rounding::Downward), a.floor());
            assert_same(x.round_to_integral(Rounding::Upward), a.ceil());
            assert_same(x.round_to_integral(Rounding::TowardZero), a.trunc());
            assert_same(x.round_to_integral(Rounding::NearestAway), a.round());
            assert_same(x.round_to_integral(Rounding::NearestEven), a.round_ties_even());
            assert_eq!(x.compare(y), a.partial_cmp(&b));

            // A product of two `f32`s is exact in `f64`, which leaves one rounding.
            let [a, b, c] = [a, b, c].map(|value| f64::from(value as f32));
            let [x, y, z] = [a, b, c].map(|value| Float::from_f64(format, value));
            assert_same(x.fma(y, z), a * b + c);
        }
    }
}

#[test]
fn conversions_agree_with_casts() {
    let mut random = Rng::with_seed(3);
    for _ in 0..5000 {
        let a = random_double(&mut random);
        let x = Float::from_f64(F80, a);
        let (single, exact) = x.convert(F32);
        assert_same(single, (a as f32).into());
        if !a.is_nan() {
            assert_eq!(exact, f64::from(a as f32) == a);
            let [below, above] =
                [Rounding::Downward, Rounding::Upward].map(|mode| x.convert_with(F32, mode).0.to_f64());
            assert!(below <= a && a <= above);
            assert_eq!(above as f32, if exact { below as f32 } else { (below as f32).next_up() });
        }
        let whole = (!a.is_nan()).then_some(a as i128);
        assert_eq!(x.to_int(32, true), whole.and_then(|v| i32::try_from(v).ok()).map(|v| Int::from_i64(32, v.into())));
        assert_eq!(x.to_int(64, false), whole.and_then(|v| u64::try_from(v).ok()).map(|v| Int::from_u64(64, v)));

        let value = random_int(&mut random, 128);
        assert_same(Float::from_int(F32, &Int::from_i128(128, value), true), (value as f32).into());
        assert_same(Float::from_int(F64, &Int::from_i128(128, value), false), value as u128 as f64);
    }
    assert_eq!(Float::from_f64(F32, -128.9).to_int(8, true), Some(Int::signed_min(8)));
    assert_same(Float::from_int(F128, &Int::signed_min(1001), true), -(2f64.powi(1000)));
}

#[test]
fn every_format_converts_to_f128_and_back() {
    let mut random = Rng::with_seed(4);
    for &format in FloatFormat::ALL {
        assert_eq!(FloatFormat::from_keyword(format.keyword()), Some(format));
        for _ in 0..2000 {
            let value = Float::from_bits(format, random.u128(..));
            let (back, exact) = value.convert(F128).0.convert(format);
            // An `f80` denormal may be stored with its leading bit set, so compare values there.
            let same = back == value || format == F80 && back.compare(value) == Some(Ordering::Equal);
            assert!(if value.is_nan() { back.is_nan() } else { exact && same }, "{value:?}");
        }
    }
}

#[test]
fn extremes_treat_zeros_and_nans() {
    let (zero, nan, signaling) = (Float::zero(F16), Float::nan(F16), Float::from_bits(F16, 0x7C01));
    assert_eq!([zero.minimum(zero.neg()), zero.neg().minnum(zero)], [zero.neg(); 2]);
    assert_eq!([zero.neg().maximum(zero), nan.maxnum(zero), zero.minnum(nan)], [zero; 3]);
    assert_eq!([zero.maximum(nan), nan.minimum(zero), zero.div(zero)], [nan; 3]);
    assert_eq!(zero.add(signaling).bits(), 0x7E01);
}

#[test]
fn float_spellings() {
    for (format, literal, printed) in [
        (F32, "1.5", "1.500000e+00"),
        (F32, "-0.0", "-0.000000e+00"),
        (F32, "0.3333333333", "0.333333343"),
        (F32, "3.4028235e38", "3.40282347E+38"),
        (F32, "16777216.0", "0x4B800000"),
        (F32, "1.0e39", "0x7F800000"),
        (F64, "3.141592653589793", "3.1415926535897931"),
        (F64, "1.0e-300", "1.000000e-300"),
        (F16, "0.1", "9.997550e-02"),
        (F80, "0.1", "0x3FFBCCCCCCCCCCCCCCCD"),
        (F80, "0.1000000000000000055511151231257827021181583404541015625", "0.100000000000000005551"),
        (F8E4M3Fn, "480.0", "0x7F"),
        (F8E4M3Fnuz, "-0.0", "0.000000e+00"),
        (F8E8M0Fnu, "0.0", "5.877470e-39"),
        (F4E2M1Fn, "100.0", "6.000000e+00"),
    ] {
        let value = Float::from_decimal(format, literal).unwrap();
        assert_eq!(value.to_string(), printed);
        assert_eq!(value.prints_as_hex(), printed.starts_with("0x"));
    }
    for bad in ["", "-", "inf", "nan", "+1.0", ".5", "1.0e", "--1.0"] {
        assert_eq!(Float::from_decimal(F32, bad), None);
    }
}

#[test]
fn printed_floats_read_back() {
    let mut random = Rng::with_seed(5);
    for &format in FloatFormat::ALL.iter().filter(|format| format.width() <= 64) {
        for _ in 0..2000 {
            let value = Float::from_bits(format, random.u128(..));
            assert!(value.prints_as_hex() || Float::from_decimal(format, &value.to_string()) == Some(value));
        }
    }
}

/// These are the only decimals that a wide float is written as.
#[test]
fn wide_floats_that_equal_a_double_read_back() {
    let mut random = Rng::with_seed(6);
    for format in [F80, F128] {
        for _ in 0..2000 {
            let value = Float::from_bits(F64, random.u128(..)).convert(format).0;
            assert!(value.prints_as_hex() || Float::from_decimal(format, &value.to_string()) == Some(value), "{value}");
        }
    }
}

#[test]
fn decimals_are_rounded_once() {
    let far_digit = format!("1.00048828125{}1", "0".repeat(20_000));
    for (format, literal, bits) in [
        (F128, "0.1", 0x3FFB_9999_9999_9999_9999_9999_9999_999A),
        (F128, "-3.14159265358979323846264338327950288", 0xC000_921F_B544_42D1_8469_898C_C517_01B8),
        (F128, "1.18973149535723176508575932662800702e4932", 0x7FFE_FFFF_FFFF_FFFF_FFFF_FFFF_FFFF_FFFF),
        (F128, "1.2e4932", 0x7FFF << 112),
        (F128, "6.5e-4966", 1),
        (F128, "3.2e-4966", 0),
        (F128, "1.0e99999999999999999999", 0x7FFF << 112),
        (F128, "-1.0e-99999999999999999999", 1 << 127),
        (F128, "0.0e99999999999999999999", 0),
        (F80, "3.14159265358979323846", 0x4000_C90F_DAA2_2168_C235),
        (F80, "3.6e-4951", 1),
        // As an `f64`, each of these is the midpoint between two values.
        (F32, "1.0000000596046447753906251", 0x3F80_0001),
        (F16, "1.00048828125", 0x3C00),
        (F16, &far_digit, 0x3C01),
        (F16, "65519.99999999999999999", 0x7BFF),
        (Bf16, "1.01171874999999999999999", 0x3F81),
    ] {
        assert_eq!(Float::from_decimal(format, literal).map(Float::bits), Some(bits), "{literal:.50}");
    }
}

#[test]
fn huge_numbers_are_written_right_each_time() {
    let digits = |first: char| format!("{first}{}", "0123456789".repeat(32_000));
    let texts = ['1', '2'].map(digits);
    let numbers = texts.each_ref().map(|text| Int::from_digits(text, 10).unwrap());
    for index in [0, 1, 0] {
        assert!(numbers[index].display_signed().to_string() == texts[index]);
    }
}
