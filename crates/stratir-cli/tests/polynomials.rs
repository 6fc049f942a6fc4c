//! The errors of the polynomials that stand for functions of `math`.
#![cfg(all(feature = "dialects", feature = "jit"))]
#![allow(unsafe_code)]

use stratir::prelude::*;
use stratir_dialects::convert::{OptimizeForCpu, lower_to_llvm};
use stratir_jit::{Jit, Tensor};

const MOST_ULPS: f64 = 2.0;
const BATCH: usize = 1 << 16;

unsafe extern "C" {
    safe fn erf(x: f64) -> f64;
}

type Function = (&'static str, fn(f64) -> f64);
const FUNCTIONS: [Function; 4] = [("exp", f64::exp), ("log", f64::ln), ("tanh", f64::tanh), ("erf", |x| erf(x))];

fn error_in_ulps(found: f32, exact: f64) -> f64 {
    let nearest = exact as f32;
    if !nearest.is_finite() || exact == 0.0 {
        let is_right = found.to_bits() == nearest.to_bits() || found.is_nan() && nearest.is_nan();
        return if is_right { 0.0 } else { f64::INFINITY };
    }
    let magnitude = nearest.abs().min(f32::MAX.next_down());
    let error = (f64::from(found) - exact).abs() / f64::from(magnitude.next_up() - magnitude);
    if error.is_nan() { f64::INFINITY } else { error }
}

/// Checks the special numbers, and one float in every `step`.
fn check((name, exact): Function, step: usize) {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    let ir = &mut Ir::new(context);
    let body = format!("%y = math.{name} %x : tensor<?xf32>  return %y : tensor<?xf32>");
    let module = ir.parse(&format!("func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {{ {body} }}")).unwrap();
    OptimizeForCpu::new().apply(ir, module).unwrap();
    assert!(!module.display(ir).to_string().contains(&format!("math.{name}")));
    lower_to_llvm(ir, module).unwrap();
    // SAFETY: it is defined for every tensor.
    let function = unsafe { Jit::new().load(ir, module) }.unwrap().callable("f").unwrap();
    let special = [0.0, 1.0, f32::INFINITY, f32::NAN, f32::MAX, f32::MIN_POSITIVE, f32::from_bits(1)];
    let mut all = special.into_iter().flat_map(|x| [x, -x]).chain((0..=u32::MAX).step_by(step).map(f32::from_bits));
    let mut worst = (0.0, 0.0);
    while let batch = all.by_ref().take(BATCH).collect::<Vec<_>>()
        && !batch.is_empty()
    {
        // SAFETY: likewise.
        let results: Tensor<f32, 1> = unsafe { function.call((&batch[..],)) }.unwrap();
        let errors = batch.iter().zip(results.iter()).map(|(&x, &found)| (error_in_ulps(found, exact(x.into())), x));
        worst = errors.fold(worst, |worst, each| if each.0 > worst.0 { each } else { worst });
    }
    println!("{name}: {:.2} ulps, at {:e}", worst.0, worst.1);
    assert!(worst.0 <= MOST_ULPS, "{name} is off by {} ulps at {:e}", worst.0, worst.1);
}

#[test]
fn a_sample_of_all_floats() {
    FUNCTIONS.into_iter().for_each(|function| check(function, 9973));
}

#[test]
#[ignore = "it takes minutes, even in a release build"]
fn all_floats() {
    FUNCTIONS.into_iter().for_each(|function| check(function, 1));
}
