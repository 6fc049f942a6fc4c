// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s

// The stride passes over the second row.
// CHECK: [3, 5]] : tensor<1x2xsi32>
func.func @main() -> tensor<1x2xi32> {
  %x = stablehlo.constant dense<[[1, 2, 3], [10, 20, 30]]> : tensor<2x3xi32>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %sums = "stablehlo.reduce_window"(%x, %zero)
    <{window_dimensions = array<i64: 1, 2>, window_strides = array<i64: 2, 1>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %sum = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %sum : tensor<i32>
  }) : (tensor<2x3xi32>, tensor<i32>) -> tensor<1x2xi32>
  return %sums : tensor<1x2xi32>
}
