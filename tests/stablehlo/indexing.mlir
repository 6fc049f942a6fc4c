// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir opt %s | stratir opt --mlir-print-op-generic | stratir run | FileCheck %s

// A slice that is read is moved inside, and a window that is scattered outside is left out.
// CHECK: [30, 10],
// CHECK-NEXT: [10, 40],
// CHECK-NEXT: [40, 20]
// CHECK-NEXT: [30, 13, 44, 20]
// CHECK-NEXT: [40, 20]
// CHECK-NEXT: [30, 1, 2, 4]
// CHECK-NEXT: [0, 10, 0, 40]
// CHECK-NEXT: [10, 20, 30, 40]
// CHECK-NEXT: [100, 70, 60, 20]
// CHECK-NEXT: [30, 50, 20]
// CHECK-NEXT: [1, 0, 6, 0]
// CHECK-NEXT: {{^}}0
func.func @main() -> (
    tensor<3x2xi32>, tensor<4xi32>, tensor<2xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>,
    tensor<3xi32>, tensor<4xi32>, tensor<i32>) {
  %x = stablehlo.constant dense<[30, 10, 40, 20]> : tensor<4xi32>
  %at = stablehlo.constant dense<[[-1], [1], [3]]> : tensor<3x1xi64>
  %new = stablehlo.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %far = stablehlo.constant dense<255> : tensor<ui8>
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %three = stablehlo.constant dense<[1, 2, 4]> : tensor<3xi32>
  %none = stablehlo.constant dense<> : tensor<0xi32>
  %0 = "stablehlo.gather"(%x, %at) <{slice_sizes = array<i64: 2>,
    dimension_numbers = #stablehlo.gather<offset_dims = [1], start_index_map = [0], index_vector_dim = 1>}>
    : (tensor<4xi32>, tensor<3x1xi64>) -> tensor<3x2xi32>
  %1 = "stablehlo.scatter"(%x, %at, %new) <{scatter_dimension_numbers =
    #stablehlo.scatter<update_window_dims = [1], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.add %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<4xi32>, tensor<3x1xi64>, tensor<3x2xi32>) -> tensor<4xi32>
  %2 = stablehlo.dynamic_slice %x, %far, sizes = [2] : (tensor<4xi32>, tensor<ui8>) -> tensor<2xi32>
  %3 = stablehlo.dynamic_update_slice %x, %three, %far : (tensor<4xi32>, tensor<3xi32>, tensor<ui8>) -> tensor<4xi32>
  %4 = stablehlo.pad %x, %zero, low = [-1], high = [-2], interior = [1] : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  %5 = "stablehlo.sort"(%x) ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.compare LT, %p, %q : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %r : tensor<i1>
  }) : (tensor<4xi32>) -> tensor<4xi32>
  %6 = "stablehlo.reduce_window"(%x, %zero)
    <{window_dimensions = array<i64: 4>, padding = dense<[[0, 3]]> : tensor<1x2xi64>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.add %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<4xi32>, tensor<i32>) -> tensor<4xi32>
  %7 = "stablehlo.reduce_window"(%x, %zero)
    <{window_dimensions = array<i64: 2>, window_strides = array<i64: 2>, padding = dense<1> : tensor<1x2xi64>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.add %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<4xi32>, tensor<i32>) -> tensor<3xi32>
  %8 = "stablehlo.select_and_scatter"(%x, %three, %zero) <{window_dimensions = array<i64: 2>}> ({
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.compare GE, %p, %q : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %r : tensor<i1>
  }, {
  ^bb0(%p: tensor<i32>, %q: tensor<i32>):
    %r = stablehlo.add %p, %q : tensor<i32>
    stablehlo.return %r : tensor<i32>
  }) : (tensor<4xi32>, tensor<3xi32>, tensor<i32>) -> tensor<4xi32>
  %9 = stablehlo.reduce(%none init: %zero) applies stablehlo.maximum across dimensions = [0]
    : (tensor<0xi32>, tensor<i32>) -> tensor<i32>
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9
    : tensor<3x2xi32>, tensor<4xi32>, tensor<2xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>, tensor<4xi32>,
    tensor<3xi32>, tensor<4xi32>, tensor<i32>
}
