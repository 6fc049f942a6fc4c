//! The JIT's kernel for `stablehlo.fft` against the loops that object files get.
#![cfg(all(feature = "dialects", feature = "jit"))]
#![allow(unsafe_code)]

use stratir::num::FloatFormat;
use stratir::prelude::*;
use stratir_dialects::convert::{OptimizeForCpu, lower_to_llvm};
use stratir_jit::{Array, Element, Jit};

/// Each with how many of its dimensions are transformed. The larger ones are cut into several tasks.
const SHAPES: [(&[usize], usize); 7] =
    [(&[1], 1), (&[3, 2], 1), (&[97], 1), (&[300, 30], 1), (&[90, 100], 2), (&[50, 12, 15], 2), (&[2, 5, 1, 6], 3)];

/// With no number of threads, it takes the loops.
fn run(text: &str, input: &Array<'_>, threads: Option<usize>) -> Vec<u8> {
    let mut context = Context::new();
    stratir_dialects::register_all(&mut context);
    let ir = &mut Ir::new(context);
    let module = ir.parse(text).unwrap();
    if let Some(threads) = threads {
        OptimizeForCpu::new().kernels(true).threads(threads).apply(ir, module).unwrap();
        assert!(module.display(ir).to_string().contains("call @stratir.fft"));
    }
    lower_to_llvm(ir, module).unwrap();
    // SAFETY: it has no constructors, and stays within its tensors.
    unsafe {
        let main = Jit::new().load(ir, module).unwrap().callable("main").unwrap();
        main.call_on_arrays(std::slice::from_ref(input)).unwrap()[0].bytes().to_vec()
    }
}

fn check(kind: &str, shape: &[usize], dimensions: usize, format: FloatFormat) {
    let (mut half, width) = (shape.to_vec(), format.width());
    half[shape.len() - 1] = shape[shape.len() - 1] / 2 + 1;
    let (real, complex) = (Element::Float(format), Element::Complex(format));
    let [from, to] = match kind {
        "RFFT" => [(shape, real), (&half[..], complex)],
        "IRFFT" => [(&half[..], complex), (shape, real)],
        _ => [(shape, complex); 2],
    };
    let [a, b] = [from, to].map(|(shape, element)| {
        let element = if element == real { format!("f{width}") } else { format!("complex<f{width}>") };
        format!("tensor<{}{element}>", shape.iter().map(|size| format!("{size}x")).collect::<String>())
    });
    let text = format!(
        "func.func @main(%x: {a}) -> {b} {{
           %y = stablehlo.fft %x, type = {kind}, length = {:?} : ({a}) -> {b}
           return %y : {b}
         }}",
        &shape[shape.len() - dimensions..]
    );
    let (mut random, is_single) = (fastrand::Rng::with_seed(1), format == FloatFormat::F32);
    let fill = |bytes: &mut [u8]| match is_single {
        true => bytes.as_chunks_mut().0.fill_with(|| (random.f32() - 0.5).to_ne_bytes()),
        false => bytes.as_chunks_mut().0.fill_with(|| (random.f64() - 0.5).to_ne_bytes()),
    };
    let input = Array::filled(from.1, from.0, fill).unwrap();
    let [wanted, found, on_threads] = [None, Some(1), Some(3)].map(|threads| run(&text, &input, threads));
    assert!(found == on_threads, "by the number of threads:\n{text}");
    let [wanted, found]: [Vec<f64>; 2] = [wanted, found].map(|bytes| match is_single {
        true => bytes.as_chunks().0.iter().map(|&each| f32::from_ne_bytes(each).into()).collect(),
        false => bytes.as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect(),
    });
    let slack = wanted.iter().fold(0.0, |most, each| each.abs().max(most)) * if is_single { 1e-5 } else { 1e-13 };
    assert!(wanted.iter().zip(found).all(|(wanted, found)| (wanted - found).abs() <= slack), "{text}");
}

#[test]
fn the_kernel_agrees_with_loops() {
    for (first, (shape, dimensions)) in SHAPES.into_iter().enumerate() {
        for (turn, kind) in (first..).zip(["FFT", "IFFT", "RFFT", "IRFFT"]) {
            check(kind, shape, dimensions, [FloatFormat::F32, FloatFormat::F64][turn % 2]);
        }
    }
}
