// RUN: stratir opt %s | stratir opt | FileCheck %s
// RUN: stratir opt %s --mlir-print-op-generic | stratir opt | FileCheck %s
// RUN: stratir opt %s --emit-bytecode -o %t.mlirbc
// RUN: stratir opt %t.mlirbc | FileCheck %s

// CHECK: a = #complex.number<:f32 1.000000e+00, -5.000000e-01> : complex<f32>
// CHECK-SAME: b = #complex.number<:f16 0x7FF0000000000000, 0.000000e+00> : complex<f16>
func.func @f(%x: f32, %k: i8) attributes {a = #complex.number<:f32 1.0, -0.5>, b = #complex.number<:f16 1.0e9, 0.0>} {
  // CHECK: %cst = complex.constant [1 : i16, 2 : i16] : complex<i16>
  %0 = complex.constant [1 : i16, 2 : i16] : complex<i16>
  // CHECK: complex.bitcast %cst : complex<i16> to f32
  %1 = complex.bitcast %0 : complex<i16> to f32
  // CHECK: complex.create %arg0, %0 : complex<f32>
  %2 = complex.create %x, %1 : complex<f32>
  // CHECK: complex.div %1, %1 fastmath<nnan,ninf> : complex<f32>
  %3 = complex.div %2, %2 fastmath<nnan,ninf> : complex<f32>
  // CHECK: complex.abs %2 fastmath<fast> : complex<f32>
  %4 = complex.abs %3 fastmath<fast> : complex<f32>
  // CHECK: complex.powi %2, %arg1 : complex<f32>, i8
  %5 = complex.powi %3, %k : complex<f32>, i8
  // CHECK: complex.eq %4, %1 : complex<f32>
  %6 = complex.eq %5, %2 : complex<f32>
  return
}
