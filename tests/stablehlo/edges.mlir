// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir opt %s | stratir opt --mlir-print-op-generic | stratir run | FileCheck %s

// What `arith` leaves undefined has one answer here.
// CHECK: [-1, -128, -3, 0]
// CHECK-NEXT: [7, 0, -1, 1]
// CHECK-NEXT: [255, 28, 0, 0] : tensor<4xui8>
// CHECK-NEXT: [7, 0, -28, 0]
// CHECK-NEXT: [7, -1, -2, 0]
// CHECK-NEXT: [7, 0, 62, 0]
// CHECK-NEXT: [1, 0, 49, 1]
// CHECK-NEXT: [1, 0, 3, 0]
// CHECK-NEXT: [0, 127, -128, -1]
// CHECK-NEXT: [0, 255, 0, 0]
// CHECK-NEXT: [NaN, NaN, -300.5, -1.5]
// CHECK-NEXT: [true, false, false, false]
// CHECK-NEXT: [NaN, inf, -inf, -1.5]
// CHECK-NEXT: 33802440
func.func @main() -> (
    tensor<4xi8>, tensor<4xi8>, tensor<4xui8>, tensor<4xi8>, tensor<4xi8>, tensor<4xi8>, tensor<4xi8>, tensor<4xui8>,
    tensor<4xi8>, tensor<4xui8>, tensor<4xf32>, tensor<4xi1>, tensor<4xf32>, tensor<ui32>) {
  %x = stablehlo.constant dense<[7, -128, -7, 1]> : tensor<4xi8>
  %y = stablehlo.constant dense<[0, -1, 2, 8]> : tensor<4xi8>
  %u = stablehlo.constant dense<[200, 200, 3, 2]> : tensor<4xui8>
  %v = stablehlo.constant dense<[0, 7, 129, 128]> : tensor<4xui8>
  %f = stablehlo.constant dense<[0x7FC00000, 300.5, -300.5, -1.5]> : tensor<4xf32>
  %g = stablehlo.constant dense<[1.0, 0x7FC00000, 0.0, 0.0]> : tensor<4xf32>
  %0 = stablehlo.divide %x, %y : tensor<4xi8>
  %1 = stablehlo.remainder %x, %y : tensor<4xi8>
  %2 = stablehlo.divide %u, %v : tensor<4xui8>
  %3 = stablehlo.shift_left %x, %y : tensor<4xi8>
  %4 = stablehlo.shift_right_arithmetic %x, %y : tensor<4xi8>
  %5 = stablehlo.shift_right_logical %x, %y : tensor<4xi8>
  %6 = stablehlo.power %x, %y : tensor<4xi8>
  %7 = stablehlo.power %u, %v : tensor<4xui8>
  %8 = stablehlo.convert %f : (tensor<4xf32>) -> tensor<4xi8>
  %9 = stablehlo.convert %f : (tensor<4xf32>) -> tensor<4xui8>
  %10 = stablehlo.minimum %f, %g : tensor<4xf32>
  %11 = stablehlo.compare GT, %f, %g, TOTALORDER : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  %12 = stablehlo.reduce_precision %f, format = e4m1 : tensor<4xf32>
  %13 = stablehlo.bitcast_convert %u : (tensor<4xui8>) -> tensor<ui32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13
    : tensor<4xi8>, tensor<4xi8>, tensor<4xui8>, tensor<4xi8>, tensor<4xi8>, tensor<4xi8>, tensor<4xi8>, tensor<4xui8>,
    tensor<4xi8>, tensor<4xui8>, tensor<4xf32>, tensor<4xi1>, tensor<4xf32>, tensor<ui32>
}
