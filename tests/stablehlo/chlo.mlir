// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir opt %s | stratir opt --mlir-print-op-generic | stratir run | FileCheck %s

// CHLO's ops that broadcast, select and scan.
// CHECK: [11.0, 12.0, 13.0]
// CHECK-NEXT: [25.0, 26.0, 19.0]
// CHECK-NEXT: [10.0, 20.0]
// CHECK-NEXT: [20.0, 40.0]
// CHECK-NEXT: [30.0, 60.0]
// CHECK-NEXT: [1.0, 9.0, 9.0]
// CHECK-NEXT: [9.0, 9.0, 2.0]
// CHECK-NEXT: [(9.0, 10.0), (9.0, 20.0)]
// CHECK-NEXT: [1.5, 1.5, 1.5]
// CHECK-NEXT: [(1.0, 2.0)]
// CHECK-NEXT: [true, false, false]
// CHECK-NEXT: [false, true, false]
// CHECK-NEXT: [18446744073709551614, 0]
// CHECK-NEXT: [-1, 0]
// CHECK-NEXT: [10.0]
// CHECK-NEXT: [200.0]
// CHECK-NEXT: [0.0]
// CHECK-NEXT: [1.0]
// CHECK-NEXT: [5.0]
// CHECK-NEXT: [4.0]
// CHECK-NEXT: [12.0]
// CHECK-NEXT: [15.0, 13.0, 10.0]
// CHECK-NEXT: [25.0, 19.0, 20.0]
// CHECK-NEXT: [16.0, 30.0]
// CHECK-NEXT: [9, 9, 8, 7, 7]
// CHECK-NEXT: [9, 8, 7, 6, 5]
// CHECK-NEXT: [1, 3, 7, 5, 6]
// CHECK-NEXT: [9, 8, 7, 6, 5]
// CHECK-NEXT: [9.869604, -61.948475]
func.func @main() -> (
    tensor<2x3xf32>, tensor<3x2xf32>, tensor<2x3xf32>, tensor<2xcomplex<f32>>, tensor<3xf32>, tensor<1xcomplex<f32>>,
    tensor<3xi1>, tensor<3xi1>, tensor<2xui64>, tensor<2xi32>, tensor<3x1xf32>, tensor<2x2x1xf32>, tensor<2x3xf32>,
    tensor<2xf32>, tensor<2x5xi32>, tensor<2x5xi32>, tensor<2xf32>) {
  %a = stablehlo.constant dense<[[1.0, 2.0, 3.0], [5.0, 6.0, -1.0]]> : tensor<2x3xf32>
  %v = stablehlo.constant dense<[1.0, 0.0, 2.0]> : tensor<3xf32>
  %i = stablehlo.constant dense<[1, 0]> : tensor<2xi32>
  %s = stablehlo.constant dense<9.0> : tensor<f32>
  %u = stablehlo.constant dense<[18446744073709551615, 3]> : tensor<2xui64>
  %n = stablehlo.constant dense<[-2147483648, 3]> : tensor<2xi32>
  %odd = stablehlo.constant dense<[0xFF800000, 0x7F800000, 0.0]> : tensor<3xf32>
  %rows = stablehlo.constant dense<[[1.0], [2.0], [3.0]]> : tensor<3x1xf32>
  %weights = stablehlo.constant dense<[[[10.0]], [[100.0]]]> : tensor<2x1x1xf32>
  %sizes = stablehlo.constant dense<[1, 1]> : tensor<2xi32>
  %long = stablehlo.constant dense<[[3, 9, 1, 9, 4, 7, 7, 8, 0, 7], [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]]> : tensor<2x10xi32>
  %order = stablehlo.constant dense<[2.0, 3.0]> : tensor<2xf64>
  %far = stablehlo.constant dense<[-3000000.5, -2.25]> : tensor<2xf64>
  %z = stablehlo.constant dense<(0.0, 0.0)> : tensor<1xcomplex<f32>>
  %c = chlo.constant dense<[10.0, 20.0]> : tensor<2xf32>
  %0 = chlo.broadcast_add %a, %c {broadcast_dimensions = array<i64: 0>} : (tensor<2x3xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  %1 = chlo.broadcast_multiply %rows, %c : (tensor<3x1xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  %less = chlo.broadcast_compare %v, %a {comparison_direction = #chlo<comparison_direction LT>}
    : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
  %2 = chlo.broadcast_select %less, %s, %v : (tensor<2x3xi1>, tensor<f32>, tensor<3xf32>) -> tensor<2x3xf32>
  %3 = chlo.broadcast_complex %s, %c : (tensor<f32>, tensor<2xf32>) -> tensor<2xcomplex<f32>>
  %4 = "chlo.constant_like"(%v) <{value = 1.5 : f32}> : (tensor<3xf32>) -> tensor<3xf32>
  %5 = "chlo.constant_like"(%z) <{value = #complex.number<:f32 1.0, 2.0>}>
    : (tensor<1xcomplex<f32>>) -> tensor<1xcomplex<f32>>
  %6 = chlo.is_neg_inf %odd : tensor<3xf32> -> tensor<3xi1>
  %7 = chlo.is_pos_inf %odd : tensor<3xf32> -> tensor<3xi1>
  %8 = chlo.mulhi %u, %u : tensor<2xui64>, tensor<2xui64> -> tensor<2xui64>
  %9 = chlo.mulhi %n, %i : tensor<2xi32>, tensor<2xi32> -> tensor<2xi32>
  %10 = "chlo.ragged_dot"(%rows, %weights, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<
    lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0],
    rhs_group_dimensions = [0]>}> : (tensor<3x1xf32>, tensor<2x1x1xf32>, tensor<2xi32>) -> tensor<3x1xf32>
  %11 = "chlo.ragged_dot"(%a, %rows, %sizes) <{ragged_dot_dimension_numbers = #chlo.ragged_dot<
    lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0], lhs_ragged_dimensions = [1]>}>
    : (tensor<2x3xf32>, tensor<3x1xf32>, tensor<2xi32>) -> tensor<2x2x1xf32>
  %12:2 = chlo.scan(%a) inits (%c) dimension=1 attributes {is_reverse = true} {
  ^bb0(%column: tensor<2xf32>, %sum: tensor<2xf32>):
    %next = stablehlo.add %column, %sum : tensor<2xf32>
    stablehlo.return %sum, %next : tensor<2xf32>, tensor<2xf32>
  } : (tensor<2x3xf32>, tensor<2xf32>) -> (tensor<2x3xf32>, tensor<2xf32>)
  %13:2 = chlo.top_k(%long, k = 5) : tensor<2x10xi32> -> (tensor<2x5xi32>, tensor<2x5xi32>)
  %zeta = chlo.zeta %order, %far : tensor<2xf64>, tensor<2xf64> -> tensor<2xf64>
  %14 = stablehlo.convert %zeta : (tensor<2xf64>) -> tensor<2xf32>
  return
    %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12#0, %12#1, %13#0, %13#1, %14 :
    tensor<2x3xf32>, tensor<3x2xf32>, tensor<2x3xf32>, tensor<2xcomplex<f32>>, tensor<3xf32>, tensor<1xcomplex<f32>>,
    tensor<3xi1>, tensor<3xi1>, tensor<2xui64>, tensor<2xi32>, tensor<3x1xf32>, tensor<2x2x1xf32>, tensor<2x3xf32>,
    tensor<2xf32>, tensor<2x5xi32>, tensor<2x5xi32>, tensor<2xf32>
}
