// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir opt %s | stratir opt --mlir-print-op-generic | stratir run | FileCheck %s

// Each input is chosen so that the result is exact.
// CHECK: [60.0],
// CHECK-NEXT: [156.0]
// CHECK-NEXT: [2.0, 0.0],
// CHECK-NEXT: [1.0, 3.0]
// CHECK-NEXT: [2.0],
// CHECK-NEXT: [1.0]
// CHECK-NEXT: [1, 23],
// CHECK-NEXT: [4, 1]
// CHECK-NEXT: [(4.0, 0.0), (2.0, 0.0)]
// CHECK-NEXT: [(1.0, 0.0)]
// CHECK-NEXT: [0.0, 0.0, inf]
// CHECK-NEXT: [-0.57721566490153{{[0-9]*}}, 0.42278433509846{{[0-9]*}}, NaN]
func.func @main() -> (
    tensor<2x1xf64>, tensor<2x2xf64>, tensor<2x1xf64>, tensor<1x2x2xi32>, tensor<2xcomplex<f32>>,
    tensor<1xcomplex<f32>>, tensor<3xf64>, tensor<3xf64>) {
  %a = stablehlo.constant dense<[[4.0, 2.0], [2.0, 10.0]]> : tensor<2x2xf64>
  %b = stablehlo.constant dense<[[8.0], [14.0]]> : tensor<2x1xf64>
  %x = stablehlo.constant dense<[[[1, 2, 3], [4, 5, 6]]]> : tensor<1x2x3xi32>
  %k = stablehlo.constant dense<[[[1, 10]], [[1, -1]]]> : tensor<2x1x2xi32>
  %ones = stablehlo.constant dense<(1.0, 0.0)> : tensor<1xcomplex<f32>>
  %wave = stablehlo.constant dense<[3.0, 1.0]> : tensor<2xf32>
  %n = stablehlo.constant dense<[1.0, 2.0, 0.0]> : tensor<3xf64>
  %0 = stablehlo.dot_general %a, %b, contracting_dims = [0] x [0], precision = [DEFAULT, HIGHEST]
    : (tensor<2x2xf64>, tensor<2x1xf64>) -> tensor<2x1xf64>
  %1 = stablehlo.cholesky %a, lower = true : tensor<2x2xf64>
  %2 = "stablehlo.triangular_solve"(%a, %b)
    <{left_side = true, lower = true, unit_diagonal = false, transpose_a = #stablehlo<transpose NO_TRANSPOSE>}>
    : (tensor<2x2xf64>, tensor<2x1xf64>) -> tensor<2x1xf64>
  %3 = stablehlo.convolution(%x, %k) dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0],
    window = {stride = [2], pad = [[1, 1]], reverse = [true]} {batch_group_count = 1, feature_group_count = 2}
    : (tensor<1x2x3xi32>, tensor<2x1x2xi32>) -> tensor<1x2x2xi32>
  %4 = stablehlo.fft %wave, type = RFFT, length = [2] : (tensor<2xf32>) -> tensor<2xcomplex<f32>>
  %5 = stablehlo.sqrt %ones : tensor<1xcomplex<f32>>
  %6 = chlo.lgamma %n : tensor<3xf64> -> tensor<3xf64>
  %7 = chlo.digamma %n : tensor<3xf64> -> tensor<3xf64>
  return %0, %1, %2, %3, %4, %5, %6, %7
    : tensor<2x1xf64>, tensor<2x2xf64>, tensor<2x1xf64>, tensor<1x2x2xi32>, tensor<2xcomplex<f32>>,
    tensor<1xcomplex<f32>>, tensor<3xf64>, tensor<3xf64>
}
