// RUN: stratir opt %s --verify-roundtrip | FileCheck %s

// CHECK-LABEL: @build
func.func @build(%n: index, %x: f32, %t: tensor<?x2xf32>) {
  // CHECK-NEXT: %0 = tensor.empty(%arg0) : tensor<?x2xf32>
  %0 = tensor.empty(%n) : tensor<?x2xf32>
  // CHECK-NEXT: %splat = tensor.splat %arg1[%arg0] : tensor<?xf32>
  %1 = tensor.splat %x[%n] : tensor<?xf32>
  // CHECK-NEXT: %from_elements = tensor.from_elements %arg1, %arg1 : tensor<2x1xf32>
  %2 = tensor.from_elements %x, %x : tensor<2x1xf32>
  // CHECK-NEXT: %concat = tensor.concat dim(0) %0, %arg2 : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  %3 = tensor.concat dim(0) %0, %t : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xf32>
  // CHECK-NEXT: %generated = tensor.generate %arg0 {
  %4 = tensor.generate %n { ^bb0(%i: index): tensor.yield %i : index } : tensor<?xindex>
  // CHECK: %padded = tensor.pad %arg2 nofold low[%arg0, 1] high[0, 2] {
  %5 = tensor.pad %t nofold low[%n, 1] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<?x2xf32> to tensor<?x5xf32>
  return
}

// CHECK-LABEL: @view
func.func @view(%n: index, %t: tensor<?x6xf32>, %shape: tensor<1xi32>, %at: tensor<3x1xindex>) {
  // CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg1[%arg0, 0] [1, 3] [1, 2] : tensor<?x6xf32> to tensor<3xf32>
  %0 = tensor.extract_slice %t[%n, 0] [1, 3] [1, 2] : tensor<?x6xf32> to tensor<3xf32>
  // CHECK-NEXT: %inserted_slice = tensor.insert_slice %extracted_slice into %arg1[0, 1] [1, 3] [1, 1] : tensor<3xf32> into
  %1 = tensor.insert_slice %0 into %t[0, 1] [1, 3] [1, 1] : tensor<3xf32> into tensor<?x6xf32>
  // CHECK-NEXT{LITERAL}: %expanded = tensor.expand_shape %arg1 [[0], [1, 2]] output_shape [%arg0, 2, 3] :
  %2 = tensor.expand_shape %t [[0], [1, 2]] output_shape [%n, 2, 3] : tensor<?x6xf32> into tensor<?x2x3xf32>
  // CHECK-NEXT{LITERAL}: %collapsed = tensor.collapse_shape %arg1 [[0, 1]] : tensor<?x6xf32> into tensor<?xf32>
  %3 = tensor.collapse_shape %t [[0, 1]] : tensor<?x6xf32> into tensor<?xf32>
  // CHECK-NEXT: %reshape = tensor.reshape %arg1(%arg2) : (tensor<?x6xf32>, tensor<1xi32>) -> tensor<?xf32>
  %4 = tensor.reshape %t(%shape) : (tensor<?x6xf32>, tensor<1xi32>) -> tensor<?xf32>
  // CHECK-NEXT: %gather = tensor.gather %arg1[%arg3] gather_dims([0]) :
  %5 = tensor.gather %t[%at] gather_dims([0]) : (tensor<?x6xf32>, tensor<3x1xindex>) -> tensor<3x6xf32>
  // CHECK-NEXT: %scatter = tensor.scatter %gather into %arg1[%arg3] scatter_dims([0]) unique :
  %6 = tensor.scatter %5 into %t[%at] scatter_dims([0]) unique : (tensor<3x6xf32>, tensor<?x6xf32>, tensor<3x1xindex>) -> tensor<?x6xf32>
  // CHECK-NEXT: %cast = tensor.cast %arg1 : tensor<?x6xf32> to tensor<*xf32>
  %7 = tensor.cast %t : tensor<?x6xf32> to tensor<*xf32>
  // CHECK-NEXT: %0 = tensor.bitcast %arg1 : tensor<?x6xf32> to tensor<?x6xui32>
  %8 = tensor.bitcast %t : tensor<?x6xf32> to tensor<?x6xui32>
  // CHECK-NEXT: %rank = tensor.rank %cast : tensor<*xf32>
  %9 = tensor.rank %7 : tensor<*xf32>
  return
}
