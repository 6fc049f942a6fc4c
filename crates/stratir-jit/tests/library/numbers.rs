//! Arithmetic of any width and format, against the folder's.

use stratir::num::{Float, FloatFormat, Int, Rounding};
use stratir_jit::Jit;

use crate::load;

/// The result for two operands, unless it is poison or undefined.
type Reference = fn(&Int, &Int) -> Option<Int>;

fn amount(b: &Int) -> Option<u32> {
    b.to_u64().filter(|&amount| amount < b.width().into()).map(|amount| amount as u32)
}

fn count(a: &Int, count: u32) -> Option<Int> {
    Some(Int::from_u64(64, count.into()).zext_or_trunc(a.width()))
}

const INTEGER_OPS: &[(&str, Reference)] = &[
    ("llvm.add %a, %b : T", |a, b| Some(a.wrapping_add(b))),
    ("llvm.sub %a, %b : T", |a, b| Some(a.wrapping_sub(b))),
    ("llvm.mul %a, %b : T", |a, b| Some(a.wrapping_mul(b))),
    ("llvm.udiv %a, %b : T", Int::udiv),
    ("llvm.urem %a, %b : T", Int::urem),
    ("llvm.sdiv %a, %b : T", |a, b| a.sdiv(b).filter(|_| !a.is_signed_min() || !b.is_all_ones())),
    ("llvm.srem %a, %b : T", |a, b| a.srem(b).filter(|_| !a.is_signed_min() || !b.is_all_ones())),
    ("llvm.shl %a, %b : T", |a, b| Some(a.shl(amount(b)?))),
    ("llvm.lshr %a, %b : T", |a, b| Some(a.lshr(amount(b)?))),
    ("llvm.ashr %a, %b : T", |a, b| Some(a.ashr(amount(b)?))),
    ("llvm.intr.smin(%a, %b) : (T, T) -> T", |a, b| Some(if a.cmp_signed(b).is_lt() { a } else { b }.clone())),
    ("llvm.intr.umax(%a, %b) : (T, T) -> T", |a, b| Some(if a.cmp_unsigned(b).is_gt() { a } else { b }.clone())),
    ("llvm.intr.usub.sat(%a, %b) : (T, T) -> T", |a, b| a.checked_usub(b).or(Some(Int::zero(a.width())))),
    ("llvm.intr.sadd.sat(%a, %b) : (T, T) -> T", |a, b| {
        a.checked_sadd(b).or(Some(if a.is_negative() { Int::signed_min } else { Int::signed_max }(a.width())))
    }),
    ("llvm.intr.fshl(%a, %b, %b) : (T, T, T) -> T", |a, b| {
        let (width, amount) = (a.width(), amount(b)?);
        let both = &a.zext(2 * width).shl(width) | &b.zext(2 * width);
        Some(both.shl(amount).lshr(width).trunc(width))
    }),
    ("llvm.intr.ctpop(%a) : (T) -> T", |a, _| count(a, a.count_ones())),
    (r#""llvm.intr.ctlz"(%a) <{is_zero_poison = false}> : (T) -> T"#, |a, _| count(a, a.leading_zeros())),
    (r#""llvm.intr.cttz"(%a) <{is_zero_poison = false}> : (T) -> T"#, |a, _| count(a, a.trailing_zeros())),
];

#[test]
fn integers_of_any_width_agree_with_the_folder() {
    let bytes = |value: &Int| {
        let mut bytes = Vec::new();
        value.write_le_bytes(&mut bytes);
        bytes
    };
    for width in [1, 7, 8, 16, 24, 32, 50, 64, 65, 128, 200] {
        let functions = INTEGER_OPS.iter().enumerate().map(|(index, (op, _))| in_memory(index, op));
        let program = load(Jit::new(), &functions.collect::<String>().replace('T', &format!("i{width}"))).unwrap();
        let mixed = Int::from_u64(256, 0x9e37_79b9_7f4a_7c15).wrapping_pow(&Int::from_u64(256, 5));
        let mut values =
            vec![Int::signed_min(width), Int::signed_max(width), mixed.trunc(width), mixed.lshr(150).trunc(width)];
        values.extend([0, 1, 5, 64, 131, -1, -3].map(|value| Int::from_i64(64, value).sext_or_trunc(width)));
        for (index, (op, reference)) in INTEGER_OPS.iter().enumerate() {
            let function = program.function::<extern "C" fn(*mut u8, *const u8)>(&format!("f{index}")).unwrap();
            for (a, b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
                let Some(expected) = reference(a, b) else { continue };
                let mut result = bytes(a);
                // SAFETY: each buffer holds one integer, and the op is defined for them.
                unsafe { function.call(result.as_mut_ptr(), bytes(b).as_ptr()) };
                assert_eq!(result, bytes(&expected), "{op} at {width} bits, of {a:?} and {b:?}");
            }
        }
    }
}

type FloatReference = fn(Float, Float) -> Float;

const FLOAT_OPS: &[(&str, FloatReference)] = &[
    ("llvm.fadd %a, %b : T", Float::add),
    ("llvm.fsub %a, %b : T", Float::sub),
    ("llvm.fmul %a, %b : T", Float::mul),
    ("llvm.fdiv %a, %b : T", Float::div),
    ("llvm.intr.minimum(%a, %b) : (T, T) -> T", Float::minimum),
    ("llvm.intr.maximum(%a, %b) : (T, T) -> T", Float::maximum),
    ("llvm.intr.copysign(%a, %b) : (T, T) -> T", Float::copysign),
    ("llvm.intr.sqrt(%a) : (T) -> T", |a, _| a.sqrt()),
];

/// Windows has no library for wider formats.
const LIBRARY_OPS: &[(&str, FloatReference)] = &[
    ("llvm.frem %a, %b : T", Float::rem),
    ("llvm.intr.fma(%a, %b, %a) : (T, T, T) -> T", |a, b| a.fma(b, a)),
    ("llvm.intr.trunc(%a) : (T) -> T", |a, _| a.round_to_integral(Rounding::TowardZero)),
];

#[test]
fn floats_of_each_format_agree_with_the_folder() {
    use FloatFormat::*;
    let mut random = fastrand::Rng::with_seed(1);
    let wide = [(F80, cfg!(target_arch = "x86_64")), (F128, cfg!(target_os = "linux"))];
    for format in [F16, Bf16, F32, F64].into_iter().chain(wide.into_iter().filter(|each| each.1).map(|each| each.0)) {
        let ops = FLOAT_OPS.iter().chain(LIBRARY_OPS.iter().filter(|_| cfg!(unix) || format.width() <= 64));
        let mut values = vec![Float::zero(format), Float::infinity(format), Float::nan(format), Float::largest(format)];
        values.push(Float::from_bits(format, 3));
        values.extend((0..30).map(|_| {
            let (a, b) = (random.f64() * f64::from(random.i32(-12..12)).exp2(), 1.0 + random.f64());
            Float::from_f64(format, a).div(Float::from_f64(format, b))
        }));
        values.extend(values.clone().into_iter().map(Float::neg));
        for (op, reference) in ops {
            let program = load(Jit::new(), &in_memory(0, op).replace('T', format.keyword())).unwrap();
            let function = program.function::<extern "C" fn(*mut u128, *const u128)>("f0").unwrap();
            for (&a, &b) in values.iter().flat_map(|a| values.iter().map(move |b| (a, b))) {
                let (mut bits, expected) = (a.bits(), reference(a, b));
                // SAFETY: each buffer holds one float.
                unsafe { function.call(&raw mut bits, &b.bits()) };
                let result = Float::from_bits(format, bits);
                assert!(
                    bits == expected.bits() || result.is_nan() && expected.is_nan(),
                    "{op} of {a:?} and {b:?}: {result:?}"
                );
            }
        }
    }
}

#[test]
fn fma_and_round_are_exact_on_the_plainest_processor() {
    let mut random = fastrand::Rng::with_seed(2);
    for format in [FloatFormat::F32, FloatFormat::F64] {
        let text = "llvm.func @f(%p: !llvm.ptr) {
              %all = llvm.load %p : !llvm.ptr -> !llvm.array<3 x struct<(T, i64)>>
              %a = llvm.extractvalue %all[0, 0] : !llvm.array<3 x struct<(T, i64)>>
              %b = llvm.extractvalue %all[1, 0] : !llvm.array<3 x struct<(T, i64)>>
              %c = llvm.extractvalue %all[2, 0] : !llvm.array<3 x struct<(T, i64)>>
              %fused = llvm.intr.fma(%a, %b, %c) : (T, T, T) -> T
              %round = llvm.intr.round(%b) : (T) -> T
              %q = llvm.getelementptr %p[16] : (!llvm.ptr) -> !llvm.ptr, i8
              llvm.store %fused, %p : T, !llvm.ptr
              llvm.store %round, %q : T, !llvm.ptr
              llvm.return
            }";
        let jit = Jit::new().cpu(if cfg!(target_arch = "x86_64") { "x86-64" } else { "generic" });
        let program = load(jit, &text.replace('T', format.keyword())).unwrap();
        let function = program.function::<extern "C" fn(*mut u128)>("f").unwrap();
        let mut next = || {
            let any = Float::from_bits(format, (random.u64(..) >> (64 - format.width())).into());
            let number = match random.u8(..8) {
                0 => [Float::zero, Float::infinity, Float::nan, Float::largest][random.usize(..4)](format),
                1 => Float::from_bits(format, any.bits() >> random.u32(6..format.width())),
                2 => Float::from_bits(format, Float::from_f64(format, 0.5).bits() - random.u128(..2)),
                3 | 4 => Float::from_f64(format, f64::from(random.u32(..) >> random.u8(..32)) / 4.0),
                _ => any,
            };
            if random.bool() { number.neg() } else { number }
        };
        for round in 0..50_000 {
            let (a, b) = (next(), next());
            // An addend that cancels the rounded product leaves just what a second rounding would lose.
            let c = if round % 4 == 0 { a.mul(b).neg() } else { next() };
            let mut bits = [a, b, c].map(Float::bits);
            // SAFETY: it has room for three floats.
            unsafe { function.call(bits.as_mut_ptr()) };
            for (bits, expected) in bits.into_iter().zip([a.fma(b, c), b.round_to_integral(Rounding::NearestAway)]) {
                let result = Float::from_bits(format, bits);
                assert!(
                    bits == expected.bits() || result.is_nan() && expected.is_nan(),
                    "{a:?} {b:?} {c:?}: {result:?}"
                );
            }
        }
    }
}

/// A function that replaces the first of two values of the type `T` by the result of an op.
fn in_memory(index: usize, op: &str) -> String {
    format!(
        "llvm.func @f{index}(%p: !llvm.ptr, %q: !llvm.ptr) {{
           %a = llvm.load %p : !llvm.ptr -> T
           %b = llvm.load %q : !llvm.ptr -> T
           %r = {op}
           llvm.store %r, %p : T, !llvm.ptr
           llvm.return
         }}\n"
    )
}
