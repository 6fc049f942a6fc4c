// RUN: stratir opt %s --canonicalize | FileCheck %s

!z = complex<f32>

// CHECK-LABEL: @constants
// CHECK-DAG: complex.constant [-1.100000e+01 : f32, 2.900000e+01 : f32]
// CHECK-DAG: arith.constant -0.000000e+00 : f32
// CHECK-DAG: arith.constant false
// CHECK-NEXT: return
func.func @constants() -> (!z, f32, i1) {
  %x = complex.constant [2.0 : f32, 3.0 : f32] : !z
  %y = complex.constant [5.0 : f32, -7.0 : f32] : !z
  %nan = complex.constant [0x7FC00000 : f32, 0.0 : f32] : !z
  %conjugate = complex.conj %y : !z
  %0 = complex.mul %x, %conjugate : !z
  %zero = complex.sub %x, %x : !z
  %negated = complex.neg %zero : !z
  %1 = complex.im %negated : !z
  %2 = complex.eq %nan, %nan : !z
  return %0, %1, %2 : !z, f32, i1
}

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0, %arg0, %arg0, %arg0, %arg0, %arg0 :
func.func @identities(%x: !z) -> (!z, !z, !z, !z, !z, !z) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : !z
  %negative_zero = complex.constant [-0.0 : f32, -0.0 : f32] : !z
  %one = complex.constant [1.0 : f32, 0.0 : f32] : !z
  %0 = complex.add %x, %negative_zero : !z
  %1 = complex.sub %x, %zero : !z
  %2 = complex.add %zero, %x fastmath<nsz> : !z
  %3 = complex.mul %x, %one fastmath<fast> : !z
  %conjugate = complex.conj %x : !z
  %4 = complex.conj %conjugate : !z
  %re = complex.re %x : !z
  %im = complex.im %x : !z
  %5 = complex.create %re, %im : !z
  return %0, %1, %2, %3, %4, %5 : !z, !z, !z, !z, !z, !z
}

// These would change the sign of a zero, turn a NaN into an infinity, or leave the principal branch.
// CHECK-LABEL: @no_identities
// CHECK: complex.add
// CHECK: complex.mul
// CHECK: complex.log
func.func @no_identities(%x: !z) -> (!z, !z, !z) {
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : !z
  %one = complex.constant [1.0 : f32, 0.0 : f32] : !z
  %0 = complex.add %x, %zero : !z
  %1 = complex.mul %x, %one : !z
  %exponential = complex.exp %x : !z
  %2 = complex.log %exponential : !z
  return %0, %1, %2 : !z, !z, !z
}
