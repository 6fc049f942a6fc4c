// RUN: stratir run %s | FileCheck %s
// RUN: stratir run -O %s | FileCheck %s
// RUN: stratir opt %s | stratir opt --mlir-print-op-generic | stratir run | FileCheck %s

// The ops that take shapes as operands, where those are constant.
// CHECK: [0, 0]
// CHECK-NEXT: [1, 1]
// CHECK-NEXT: [2, 2]
// CHECK-NEXT: [1.0, 2.0]
// CHECK-NEXT: [3.0, 5.0]
// CHECK-NEXT: [6.0, -1.0]
// CHECK-NEXT: [1.0, 1.0]
// CHECK-NEXT: [0.0, 0.0]
// CHECK-NEXT: [2.0, 2.0]
// CHECK-NEXT: [5.0, -1.0]
// CHECK-NEXT: [9.0, 9.0, 9.0]
// CHECK-NEXT: [1.0, 2.0, 3.0]
// CHECK-NEXT: [5.0, 6.0, -1.0]
// CHECK-NEXT: [5.0, 6.0, -1.0]
// CHECK-NEXT: [1.0, 2.0, 3.0]
// CHECK-NEXT: [10.0]
// CHECK-NEXT: [21.0]
func.func @main() -> (
    tensor<3x2xi32>, tensor<3x2xf32>, tensor<3x2xf32>, tensor<1x2xf32>, tensor<3x3xf32>, tensor<2x3xf32>,
    tensor<1x2x1xf32>) {
  %a = stablehlo.constant dense<[[1.0, 2.0, 3.0], [5.0, 6.0, -1.0]]> : tensor<2x3xf32>
  %v = stablehlo.constant dense<[1.0, 0.0, 2.0]> : tensor<3xf32>
  %i = stablehlo.constant dense<[1, 0]> : tensor<2xi32>
  %s = stablehlo.constant dense<9.0> : tensor<f32>
  %shape = stablehlo.constant dense<[3, 2]> : tensor<2xi32>
  %ones = stablehlo.constant dense<1> : tensor<2xi32>
  %zeros = stablehlo.constant dense<0> : tensor<2xi32>
  %row = stablehlo.constant dense<[1, 3]> : tensor<2xi32>
  %ends = stablehlo.constant dense<[2, 3]> : tensor<2xi32>
  %image = stablehlo.constant dense<[[[1.0], [2.0]]]> : tensor<1x2x1xf32>
  %kernel = stablehlo.constant dense<[[[1.0]], [[10.0]]]> : tensor<2x1x1xf32>
  %padding = stablehlo.constant dense<[[1, 0]]> : tensor<1x2xi32>
  %steps = stablehlo.subtract %ends, %ones : tensor<2xi32>
  %0 = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<2xi32>) -> tensor<3x2xi32>
  %1 = stablehlo.dynamic_reshape %a, %shape : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  %2 = stablehlo.dynamic_broadcast_in_dim %v, %shape, dims = [0] : (tensor<3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  %3 = stablehlo.real_dynamic_slice %a, %i, %ends, %steps
    : (tensor<2x3xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<1x2xf32>
  %4 = stablehlo.dynamic_pad %a, %s, %i, %zeros, %zeros
    : (tensor<2x3xf32>, tensor<f32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<3x3xf32>
  %5 = "stablehlo.dynamic_gather"(%a, %i, %row) <{dimension_numbers = #stablehlo.gather<offset_dims = [1],
    collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}>
    : (tensor<2x3xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x3xf32>
  %6 = "stablehlo.dynamic_conv"(%image, %kernel, %padding) <{batch_group_count = 1, feature_group_count = 1,
    dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>}>
    : (tensor<1x2x1xf32>, tensor<2x1x1xf32>, tensor<1x2xi32>) -> tensor<1x2x1xf32>
  return
    %0, %1, %2, %3, %4, %5, %6 :
    tensor<3x2xi32>, tensor<3x2xf32>, tensor<3x2xf32>, tensor<1x2xf32>, tensor<3x3xf32>, tensor<2x3xf32>,
    tensor<1x2x1xf32>
}
