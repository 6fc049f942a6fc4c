//! A shader compiler does not regroup float arithmetic.

use stratir_gpu::Argument;

use crate::{device, parse};

/// Ops that make `%r` from `%a`, `%b` and the constant `%k`, those three, and the same on the host.
type Case = (&'static str, [f32; 3], fn(f32, f32, f32) -> f32);

const CASES: [Case; 19] = [
    ("%r = arith.addf %a, %k", [-0.0, 0.0, 0.0], |a, _, k| a + k),
    ("%r = arith.subf %k, %a", [0.0, 0.0, 0.0], |a, _, k| k - a),
    ("%r = arith.mulf %a, %k", [f32::INFINITY, 0.0, 0.0], |a, _, k| a * k),
    ("%r = arith.mulf %a, %k", [-1.0, 0.0, 0.0], |a, _, k| a * k),
    ("%r = arith.divf %k, %a", [0.0, 0.0, 0.0], |a, _, k| k / a),
    ("%r = arith.divf %a, %a", [0.0, 0.0, 0.0], |_, _, _| f32::NAN),
    ("%r = arith.subf %a, %a", [f32::INFINITY, 0.0, 0.0], |_, _, _| f32::NAN),
    ("%s = arith.addf %a, %b; %r = arith.subf %s, %a", [1e8, 1.0, 0.0], |a, b, _| (a + b) - a),
    ("%s = arith.subf %b, %a; %r = arith.addf %s, %a", [1e8, 1.0, 0.0], |a, b, _| (b - a) + a),
    ("%n = arith.negf %a; %s = arith.addf %a, %b; %r = arith.addf %s, %n", [1e8, 1.0, 0.0], |a, b, _| (a + b) - a),
    ("%s = arith.addf %a, %k; %r = arith.subf %s, %k", [2.7, 0.0, 12_582_912.0], |a, _, k| (a + k) - k),
    ("%s = arith.mulf %a, %k; %r = arith.mulf %s, %k", [1e-30, 0.0, 1e25], |a, _, k| (a * k) * k),
    ("%p = arith.mulf %a, %b; %q = arith.mulf %a, %k; %r = arith.addf %p, %q", [2.0, 3e38, -3e38], |_, _, _| f32::NAN),
    (
        "%n = arith.fptosi %a : f32 to i32 %odd = arith.addi %n, %one : i32 %f = arith.sitofp %odd : i32 to f32
         %back = arith.fptosi %f : f32 to i32 %lost = arith.subi %odd, %back : i32 %l = arith.sitofp %lost : i32 to f32
         %r = arith.addf %l, %k",
        [16_777_216.0, 0.0, 0.0],
        |_, _, _| 1.0,
    ),
    (
        "%c = arith.cmpf olt, %a, %b; %mask = arith.uitofp %c : i1 to f32 %r = arith.mulf %mask, %a",
        [f32::INFINITY, 0.0, 0.0],
        |a, _, _| 0.0 * a,
    ),
    (
        "%n = arith.fptosi %a : f32 to i32 %f = arith.sitofp %n : i32 to f32 %r = arith.negf %f",
        [-0.5, 0.0, 0.0],
        |_, _, _| -0.0,
    ),
    (
        "%n = arith.fptoui %a : f32 to i32 %f = arith.uitofp %n : i32 to f32 %r = arith.negf %f",
        [-0.5, 0.0, 0.0],
        |_, _, _| -0.0,
    ),
    ("%c = arith.cmpf olt, %a, %b; %r = arith.select %c, %a, %b", [1.0, f32::NAN, 0.0], |_, b, _| b),
    ("%c = arith.cmpf olt, %a, %b; %r = arith.select %c, %a, %b", [-0.0, 0.0, 0.0], |_, b, _| b),
];

#[test]
fn each_op_rounds_as_it_is_written() {
    for (ops, [a, b, k], compute) in CASES {
        let (ir, module) = parse(&format!(
            "gpu.module @m {{ gpu.func @k(%a: f32, %b: f32, %out: memref<f32>) kernel {{
               %one = arith.constant 1 : i32
               %k = arith.constant {:#x} : f32
               {} : f32
               memref.store %r, %out[] : memref<f32>
               gpu.return
             }} }}",
            k.to_bits(),
            ops.replace(';', " : f32\n")
        ));
        let (kernel, out) = (device().compile(&ir, module).unwrap().remove(0), device().zeroed_buffer(4).unwrap());
        kernel.launch([1; 3], [1; 3], &[a.into(), b.into(), Argument::from(&out)]).unwrap();
        let (found, expected) = (f32::from_le_bytes(out.read().unwrap().try_into().unwrap()), compute(a, b, k));
        let is_right = found.to_bits() == expected.to_bits() || found.is_nan() && expected.is_nan();
        assert!(is_right, "{ops} gives {found:?}, not {expected:?}");
    }
}
