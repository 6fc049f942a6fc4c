// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @signed_zeros
// CHECK-NEXT:  %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %cst_0 = arith.constant -0.000000e+00 : f32
// CHECK-NEXT:  %0 = arith.addf %arg0, %cst : f32
// CHECK-NEXT:  %1 = arith.subf %arg0, %cst_0 : f32
// CHECK-NEXT:  %2 = arith.subf %cst_0, %arg0 : f32
// CHECK-NEXT:  return %0, %arg0, %arg0, %1, %2 : f32, f32, f32, f32, f32
func.func @signed_zeros(%x: f32) -> (f32, f32, f32, f32, f32) {
  %p = arith.constant 0.0 : f32
  %n = arith.constant -0.0 : f32
  %0 = arith.addf %x, %p : f32
  %1 = arith.addf %n, %x : f32
  %2 = arith.subf %x, %p : f32
  %3 = arith.subf %x, %n : f32
  %4 = arith.subf %n, %x : f32
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

// CHECK-LABEL: @products
// CHECK-NEXT:  %cst = arith.constant 0.000000e+00 : f32
// CHECK-NEXT:  %0 = arith.mulf %arg0, %cst : f32
// CHECK-NEXT:  %1 = arith.mulf %arg0, %arg1 fastmath<ninf> : f32
// CHECK-NEXT:  return %0, %cst, %arg0, %1, %arg0 : f32, f32, f32, f32, f32
func.func @products(%x: f32, %y: f32) -> (f32, f32, f32, f32, f32) {
  %z = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %0 = arith.mulf %x, %z : f32
  %1 = arith.mulf %x, %z fastmath<nnan,nsz> : f32
  %2 = arith.divf %x, %one : f32
  %a = arith.negf %x : f32
  %b = arith.negf %y : f32
  %3 = arith.mulf %a, %b fastmath<ninf> : f32
  %4 = arith.negf %a : f32
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

// CHECK-LABEL: @extremes
// CHECK-NEXT:  %cst = arith.constant 0x7F800000 : f32
// CHECK-NEXT:  %cst_0 = arith.constant 0x7FC00000 : f32
// CHECK-NEXT:  %0 = arith.minnumf %arg0, %cst : f32
// CHECK-NEXT:  %1 = arith.maximumf %arg0, %cst : f32
// CHECK-NEXT:  return %arg0, %0, %arg0, %cst_0, %1 : f32, f32, f32, f32, f32
func.func @extremes(%x: f32) -> (f32, f32, f32, f32, f32) {
  %inf = arith.constant 0x7F800000 : f32
  %nan = arith.constant 0x7FC00000 : f32
  %0 = arith.minimumf %x, %inf : f32
  %1 = arith.minnumf %x, %inf : f32
  %2 = arith.maxnumf %nan, %x : f32
  %3 = arith.maximumf %nan, %inf : f32
  %4 = arith.maximumf %x, %inf : f32
  return %0, %1, %2, %3, %4 : f32, f32, f32, f32, f32
}

// CHECK-LABEL: @constants
// CHECK-NEXT:  %cst = arith.constant dense<[1.500000e+00, -1.500000e+00]> : tensor<2xf16>
// CHECK-NEXT:  %cst_0 = arith.constant dense<[true, false]> : tensor<2xi1>
// CHECK-NEXT:  return %cst, %cst_0 : tensor<2xf16>, tensor<2xi1>
func.func @constants() -> (tensor<2xf16>, tensor<2xi1>) {
  %a = arith.constant dense<[5.5, -5.5]> : tensor<2xf16>
  %b = arith.constant dense<2.0> : tensor<2xf16>
  %0 = arith.remf %a, %b : tensor<2xf16>
  %1 = arith.cmpf ogt, %a, %b : tensor<2xf16>
  return %0, %1 : tensor<2xf16>, tensor<2xi1>
}

// CHECK-LABEL: @comparisons_with_nan
// CHECK-NEXT:  %false = arith.constant false
// CHECK-NEXT:  %true = arith.constant true
// CHECK-NEXT:  %0 = arith.cmpf oeq, %arg0, %arg0 : f32
// CHECK-NEXT:  return %false, %true, %0 : i1, i1, i1
func.func @comparisons_with_nan(%x: f32) -> (i1, i1, i1) {
  %nan = arith.constant 0x7FC00000 : f32
  %0 = arith.cmpf one, %x, %nan : f32
  %1 = arith.cmpf ueq, %nan, %x : f32
  %2 = arith.cmpf oeq, %x, %x : f32
  return %0, %1, %2 : i1, i1, i1
}

// CHECK-LABEL: @comparisons_of_integers
// CHECK-NEXT:  %false = arith.constant false
// CHECK-NEXT:  %true = arith.constant true
// CHECK-NEXT:  %c-56_i8 = arith.constant -56 : i8
// CHECK-NEXT:  %c-4_i8 = arith.constant -4 : i8
// CHECK-NEXT:  %0 = arith.cmpi slt, %arg0, %c-4_i8 : i8
// CHECK-NEXT:  %1 = arith.cmpi ule, %arg0, %c-56_i8 : i8
// CHECK-NEXT:  return %0, %1, %true, %false : i1, i1, i1, i1
func.func @comparisons_of_integers(%x: i8) -> (i1, i1, i1, i1) {
  %s = arith.sitofp %x : i8 to f32
  %u = arith.uitofp %x : i8 to f32
  %a = arith.constant -4.5 : f32
  %b = arith.constant 200.5 : f32
  %0 = arith.cmpf ole, %s, %a : f32
  %1 = arith.cmpf olt, %u, %b : f32
  %2 = arith.cmpf olt, %s, %b : f32
  %3 = arith.cmpf oeq, %s, %a : f32
  return %0, %1, %2, %3 : i1, i1, i1, i1
}

// CHECK-LABEL: @comparison_after_rounding
// CHECK-NEXT:  %c3_i32 = arith.constant 3 : i32
// CHECK-NEXT:  %cst = arith.constant 0x4B800000 : f32
// CHECK-NEXT:  %0 = arith.sitofp %arg0 : i32 to f32
// CHECK-NEXT:  %1 = arith.cmpf oeq, %0, %cst : f32
// CHECK-NEXT:  %2 = arith.cmpi sge, %arg0, %c3_i32 : i32
// CHECK-NEXT:  return %1, %2 : i1, i1
func.func @comparison_after_rounding(%x: i32) -> (i1, i1) {
  %s = arith.sitofp %x : i32 to f32
  %a = arith.constant 16777216.0 : f32
  %b = arith.constant 3.0 : f32
  %0 = arith.cmpf oeq, %s, %a : f32
  %1 = arith.cmpf uge, %s, %b : f32
  return %0, %1 : i1, i1
}
