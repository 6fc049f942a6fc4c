// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @nothing_changes
// CHECK-NEXT: return %arg0
func.func @nothing_changes(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = stablehlo.convert %x : tensor<2x2xf32>
  %1 = stablehlo.reshape %0 : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %2 = stablehlo.transpose %1, dims = [0, 1] : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %3 = stablehlo.slice %2 [0:2, 0:2] : (tensor<2x2xf32>) -> tensor<2x2xf32>
  return %3 : tensor<2x2xf32>
}

// CHECK-LABEL: @the_type_alone_does_not_tell
// CHECK-NEXT: stablehlo.broadcast_in_dim %arg0, dims = [1, 0]
// CHECK-NEXT: stablehlo.reverse %0, dims = [1]
func.func @the_type_alone_does_not_tell(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = stablehlo.broadcast_in_dim %x, dims = [1, 0] : (tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = stablehlo.reverse %0, dims = [1] : tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// CHECK-LABEL: @splat
// CHECK-NEXT: %c = stablehlo.constant dense<200> : tensor<3xui8>
// CHECK-NEXT: return %c
func.func @splat() -> tensor<3xui8> {
  %0 = stablehlo.constant dense<200> : tensor<ui8>
  %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<ui8>) -> tensor<3xui8>
  return %1 : tensor<3xui8>
}
