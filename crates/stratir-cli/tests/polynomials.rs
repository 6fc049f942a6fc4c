//! The errors of the polynomials that stand for functions of `math`, with and without fused multiply-adds.
//!
//! Samples are compared with the C library's `long double`. The sweep over `f32` is compared with `f64`, and is
//! itself IR, so that it is quick in any build.
#![cfg(all(feature = "dialects", feature = "jit"))]
#![allow(unsafe_code)]

use stratir::prelude::*;
use stratir_dialects::convert::lower_to_llvm;
use stratir_dialects::{arith, math, transforms};
use stratir_jit::{Jit, Program};

/// Each with the most units in the last place by which it may be off.
const FUNCTIONS: [(&str, f64); 9] = [
    ("exp", 1.5),
    ("exp2", 1.5),
    ("expm1", 2.5),
    ("log", 1.5),
    ("log2", 2.0),
    ("log1p", 1.5),
    ("tanh", 3.0),
    ("erf", 3.0),
    ("erfc", 6.0),
];
const OF_F32_ALONE: [(&str, f64); 2] = [("sin", 1.0), ("cos", 1.0)];
const ANY_POWER: f64 = 1.0;
/// The JIT's kernels, with their errors in `f64`. In `f32` they are off by no more than the library.
const KERNELS: [(&str, f64); 10] = [
    ("sin", 1.6),
    ("cos", 1.6),
    ("tan", 3.5),
    ("asin", 3.0),
    ("acos", 2.5),
    ("atan", 2.5),
    ("atan2", 2.5),
    ("sinh", 2.5),
    ("cosh", 2.0),
    ("powf", 1.0),
];
/// A kernel takes four lanes together, and the fifth on its own.
const LANES: usize = 5;
const CONSTANT_POWER: f64 = 4.0;
const EXPONENTS: [f64; 13] = [-3.0, -2.0, -1.5, -1.0, -0.5, 0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0];

const SPECIAL: [f64; 13] = [
    0.0,
    0.5,
    1.0,
    2.0,
    3.0,
    16_777_215.0,
    1e-45,
    5e-324,
    1.18e-38,
    f32::MAX as f64,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

/// The widest type that the C library has, the suffix of its functions, and how far they may be off in an `f64`.
const REFERENCE: (&str, &str, f64) = match (cfg!(target_os = "linux"), cfg!(target_arch = "x86_64")) {
    (true, true) => ("f80", "l", 0.0),
    (true, false) => ("f128", "l", 0.0),
    (false, _) => ("f64", "", 4.0),
};

/// The op with the attribute `unfused` gets the code of a processor that rounds each product.
fn load(text: &str) -> Program {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    let ir = &mut Ir::new(context);
    let module = ir.parse(text).unwrap();
    let rewriter = &mut Rewriter::new(ir);
    let ops_where = |ir: &Ir, holds: fn(Op, &Ir) -> bool| -> Vec<_> {
        Op::from(module).walk(ir).filter(|&op| holds(op, ir)).collect()
    };
    for op in ops_where(rewriter, |op, ir| op.attribute(ir, "unfused").is_some()) {
        transforms::approximate(rewriter, op);
    }
    for op in ops_where(rewriter, Op::is::<math::FmaOp>) {
        let [a, b, c] = [0, 1, 2].map(|index| op.operand(rewriter, index));
        let product = rewriter.before(op).create(arith::MulFOp::build(a, b)).result(rewriter);
        let sum = rewriter.create(arith::AddFOp::build(product, c)).result(rewriter);
        rewriter.replace(op, [sum]);
    }
    ops_where(rewriter, |op, ir| !transforms::is_function_kernel(ir, op))
        .into_iter()
        .for_each(|op| transforms::approximate(rewriter, op));
    assert!(!module.display(rewriter).to_string().contains("fused"), "it was left to the library:\n{text}");
    stratir::transforms::optimize(ir, module).unwrap();
    lower_to_llvm(ir, module).unwrap();
    // SAFETY: it has no constructors.
    unsafe { Jit::new().load(ir, module) }.unwrap()
}

/// An op that changes the type of a float, if the two differ.
fn cast(op: &str, value: &str, from: &str, to: &str) -> String {
    format!("arith.{} {value} : {from} to {to}", if from == to { "bitcast" } else { op })
}

/// Any bits, or a number of a size at which functions change.
fn sample(random: &mut fastrand::Rng, is_single: bool) -> f64 {
    match random.u8(..8) {
        0 if is_single => f32::from_bits(random.u32(..)).into(),
        0 => f64::from_bits(random.u64(..)),
        1 => 1.0 + (random.f64() - 0.5) * f64::from(random.i32(-50..0)).exp2(),
        2 => f64::from(random.i32(-1100..1100) >> random.u32(..8)),
        _ => (random.f64() - 0.5) * f64::from(random.i32(-4..12)).exp2(),
    }
}

/// The distance from a float to the next one above or below it.
fn unit_beside(size: f64, is_above: bool, is_single: bool) -> f64 {
    let (single, is_largest) = (size as f32, size == if is_single { f32::MAX.into() } else { f64::MAX });
    match (is_single, is_above && !is_largest) {
        (true, true) => (single.next_up() - single).into(),
        (true, false) => (single - single.next_down()).into(),
        (false, true) => size.next_up() - size,
        (false, false) => size - size.next_down(),
    }
}

/// Ways to compute `%r` with the op `OP` on `%x` and `%y` of type `TYPE`.
const POLYNOMIALS: [&str; 2] = ["%r = OP {fused} : TYPE", "%r = OP {unfused} : TYPE"];
const KERNEL_OF_SCALAR: &str = "%r = OP fastmath<afn> : TYPE";

/// The same in one lane, beside others that are ordinary.
fn kernel_of_vector(lane: usize, operands: &str) -> String {
    let (vector, operands) = (format!("vector<{LANES}xTYPE>"), operands.replace('%', "%all."));
    format!(
        "%halves = arith.constant dense<0.5> : {vector}
        %all.x = vector.insert %x, %halves[{lane}] : TYPE into {vector}
        %all.y = vector.insert %y, %halves[{lane}] : TYPE into {vector}
        %all.r = math.NAME {operands} fastmath<afn> : {vector}
        %r = vector.extract %all.r[{lane}] : TYPE from {vector}"
    )
}

fn operands_of(name: &str) -> &'static str {
    if matches!(name, "powf" | "atan2") { "%x, %y" } else { "%x" }
}

/// Checks `math.NAME` in each of these ways. `powf` has the exponent that is given, or else any.
fn check_samples((name, most): (&str, f64), ty: &str, exponent: Option<f64>, ways: &[&str], count: usize) {
    let ((wide, suffix, slack), is_single) = (REFERENCE, ty == "f32");
    let operands = operands_of(name);
    let types = operands.replace("%x", wide).replace("%y", wide);
    let library = name.replace("powf", "pow") + suffix;
    let second = exponent.map_or(cast("truncf", "%b", "f64", ty), |number| format!("arith.constant {number:?} : {ty}"));
    let [x, y, found, unit] = ["%a", "%b", "%c", "%d"].map(|value| cast("extf", value, "f64", wide));
    let text = format!(
        "func.func private @{library}({types}) -> {wide}
        func.func @found(%a: f64, %b: f64) -> f64 {{
          %x = {}
          %y = {second}
          WAY
          %result = {}
          return %result : f64
        }}
        func.func @lack(%a: f64, %b: f64, %c: f64, %d: f64) -> f64 {{
          %x = {x}  %y = {y}  %found = {found}  %unit = {unit}
          %exact = func.call @{library}({operands}) : ({types}) -> {wide}
          %lack = arith.subf %exact, %found : {wide}
          %units = arith.divf %lack, %unit : {wide}
          %result = {}
          return %result : f64
        }}",
        cast("truncf", "%a", "f64", ty),
        cast("extf", "%r", ty, "f64"),
        cast("truncf", "%units", wide, "f64"),
    );
    let round = |number: f64| if is_single { (number as f32).into() } else { number };
    let worst = ways.iter().map(|way| {
        let way = way.replace("OP", &format!("math.NAME {operands}")).replace("NAME", name).replace("TYPE", ty);
        let (program, mut random) = (load(&text.replace("WAY", &way)), fastrand::Rng::with_seed(1));
        let found = program.function::<extern "C" fn(f64, f64) -> f64>("found").unwrap();
        let lack = program.function::<extern "C" fn(f64, f64, f64, f64) -> f64>("lack").unwrap();
        let special = || SPECIAL.into_iter().flat_map(|x| [x, -x]);
        let samples = (0..count).map(|_| (sample(&mut random, is_single), sample(&mut random, is_single)));
        let errors = special().flat_map(|x| special().map(move |y| (x, y))).chain(samples).map(|(x, y)| {
            let (x, y) = (round(x), round(exponent.unwrap_or(y)));
            // SAFETY: both are defined for all floats.
            let (found, nearest) = unsafe { (found.call(x, y), round(lack.call(x, y, 0.0, 1.0))) };
            let is_nearest = found.to_bits() == nearest.to_bits() || found.is_nan() && nearest.is_nan();
            // SAFETY: likewise.
            let is_above = unsafe { lack.call(x, y, nearest, nearest) } > 0.0;
            let unit = unit_beside(nearest.abs(), is_above, is_single);
            // SAFETY: likewise.
            let error = unsafe { lack.call(x, y, found, unit) }.abs();
            let is_exact = !nearest.is_finite() || nearest == 0.0 && (found == 0.0 || x == 0.0 || !x.is_finite());
            assert!(is_nearest || !is_exact && error.is_finite(), "{name}({x:e}, {y:e}) of {ty} is {found:e}");
            (if is_exact { 0.0 } else { error }, x, y)
        });
        errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
    });
    let worst: Vec<_> = worst.collect();
    println!("{name} of {ty}: {:.2?}, {exponent:?}", worst.iter().map(|each| each.0).collect::<Vec<_>>());
    assert!(worst.iter().all(|each| each.0 <= most + slack), "{name} of {ty} is off: {worst:?}");
}

fn check_all_samples(count: usize) {
    for ty in ["f32", "f64"] {
        FUNCTIONS.into_iter().for_each(|function| check_samples(function, ty, None, &POLYNOMIALS, count));
        EXPONENTS
            .into_iter()
            .for_each(|each| check_samples(("powf", CONSTANT_POWER), ty, Some(each), &POLYNOMIALS, count / 8));
    }
    OF_F32_ALONE
        .into_iter()
        .chain([("powf", ANY_POWER)])
        .for_each(|each| check_samples(each, "f32", None, &POLYNOMIALS, count));
}

fn check_kernels(count: usize) {
    for (name, most) in KERNELS {
        let [first, last] = [1, LANES - 1].map(|lane| kernel_of_vector(lane, operands_of(name)));
        check_samples((name, most), "f64", None, &[KERNEL_OF_SCALAR, &first, &last], count);
        check_samples((name, most.max(2.0)), "f32", None, &[KERNEL_OF_SCALAR, &first], count);
    }
}

/// The largest error among the floats whose bits are `step` times a number below `count`, which is a multiple of 16.
/// `S`, `D` and `I` stand for vectors.
const SWEEP: &str = "
    func.func @sweep(%count: i64, %step: i32) -> f64 {
      %first = arith.constant 0 : i64
      %lanes = arith.constant 16 : i64
      %zeros = arith.constant dense<0.0> : <D>
      %infinities = arith.constant dense<0x7FF0000000000000> : <D>
      %least = arith.constant dense<0x36A0000000000000> : <D>
      %epsilon = arith.constant dense<0x3E80000000000000> : <D>
      %exponents = arith.constant dense<0x7FF0000000000000> : vector<16xi64>
      %offsets = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]> : <I>
      %steps = vector.broadcast %step : i32 to <I>
      %all = scf.for %i = %first to %count step %lanes iter_args(%worst = %zeros) -> <D> : i64 {
        %low = arith.trunci %i : i64 to i32
        %lows = vector.broadcast %low : i32 to <I>
        %numbers = arith.addi %lows, %offsets : <I>
        %bits = arith.muli %numbers, %steps : <I>
        %x = arith.bitcast %bits : <I> to <S>
        %double = arith.extf %x : <S> to <D>
        %exact = math.NAME %double : <D>
        %nearest = arith.truncf %exact : <D> to <S>
        %should_be_nan = arith.cmpf uno, %nearest, %nearest : <S>
        %exact_bits = arith.bitcast %exact : <D> to vector<16xi64>
        %size_bits = arith.andi %exact_bits, %exponents : vector<16xi64>
        %size = arith.bitcast %size_bits : vector<16xi64> to <D>
        %scaled = arith.mulf %size, %epsilon : <D>
        %unit = arith.maximumf %scaled, %least : <D>
        ERRORS
        %error = arith.maximumf %fused.error, %unfused.error : <D>
        %next = arith.maximumf %worst, %error : <D>
        scf.yield %next : <D>
      }
      %result = vector.reduction <maximumf>, %all : <D> into f64
      return %result : f64
    }";

/// Where a result or its reference is NaN or infinite, both must be the same.
const ERROR: &str = "
        %KIND = math.NAME %x {KIND} : <S>
        %KIND.wide = arith.extf %KIND : <S> to <D>
        %KIND.lack = arith.subf %exact, %KIND.wide : <D>
        %KIND.signed = arith.divf %KIND.lack, %unit : <D>
        %KIND.units = math.absf %KIND.signed : <D>
        %KIND.is_finite = arith.cmpf olt, %KIND.units, %infinities : <D>
        %KIND.is_nearest = arith.cmpf oeq, %KIND, %nearest : <S>
        %KIND.is_nan = arith.cmpf uno, %KIND, %KIND : <S>
        %KIND.both_nan = arith.andi %KIND.is_nan, %should_be_nan : vector<16xi1>
        %KIND.agrees = arith.ori %KIND.is_nearest, %KIND.both_nan : vector<16xi1>
        %KIND.special = arith.select %KIND.agrees, %zeros, %infinities : vector<16xi1>, <D>
        %KIND.error = arith.select %KIND.is_finite, %KIND.units, %KIND.special : vector<16xi1>, <D>";

/// Checks one in `step` of the floats whose bits are below `end`.
fn sweep(functions: &[(&str, f64)], end: i64, step: i32) {
    let text = SWEEP.replace("ERRORS", &["fused", "unfused"].map(|kind| ERROR.replace("KIND", kind)).concat());
    let text = text.replace("<S>", "vector<16xf32>").replace("<D>", "vector<16xf64>").replace("<I>", "vector<16xi32>");
    let mut too_large = Vec::new();
    for &(name, most) in functions {
        let program = load(&text.replace("NAME", name));
        let sweep = program.function::<extern "C" fn(i64, i32) -> f64>("sweep").unwrap();
        // SAFETY: it is defined for all numbers.
        let worst = unsafe { sweep.call(end / i64::from(step) / 16 * 16, step) };
        println!("{name} of f32: {worst:.2}");
        too_large.extend((worst > most).then_some((name, worst)));
    }
    assert_eq!(too_large, []);
}

#[test]
fn samples_agree_with_the_library() {
    check_all_samples(20_000);
}

#[test]
fn kernels_agree_with_the_library() {
    check_kernels(10_000);
}

#[test]
fn the_kernel_for_powers_is_exact_where_it_can_be() {
    let way = kernel_of_vector(0, "%x, %y").replace("NAME", "powf").replace("TYPE", "f64");
    let program = load(&format!("func.func @power(%x: f64, %y: f64) -> f64 {{ {way} return %r : f64 }}"));
    let power = program.function::<extern "C" fn(f64, f64) -> f64>("power").unwrap();
    for base in 2..3000u64 {
        let powers = (1..).map_while(|exponent| Some((exponent, base.checked_pow(exponent)?)));
        for (exponent, exact) in powers.filter(|each| each.1 < 1 << f64::MANTISSA_DIGITS) {
            // SAFETY: it is defined for all floats.
            assert_eq!(unsafe { power.call(base as f64, exponent.into()) }, exact as f64, "{base} to {exponent}");
        }
    }
}

#[test]
#[ignore = "it takes a minute"]
fn dense_samples_of_kernels_agree_with_the_library() {
    check_kernels(500_000);
}

#[test]
fn a_sweep_of_f32() {
    sweep(&[&FUNCTIONS[..], &OF_F32_ALONE].concat(), 1 << 32, 1021);
}

#[test]
#[ignore = "it takes a minute"]
fn dense_samples_agree_with_the_library() {
    check_all_samples(2_000_000);
}

#[test]
#[ignore = "it takes minutes"]
fn all_of_f32() {
    sweep(&FUNCTIONS, 1 << 32, 1);
}

/// Both are computed from the magnitude, and their reference is slow.
#[test]
#[ignore = "it takes minutes"]
fn sines_of_all_positive_f32() {
    sweep(&OF_F32_ALONE, 1 << 31, 1);
}
