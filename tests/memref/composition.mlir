// RUN: stratir opt %s --canonicalize=test-convergence | FileCheck %s

// CHECK-LABEL: func.func @subviews
// CHECK-NEXT:    memref.subview %arg0[4, 5] [2, 1] [6, 1] : memref<16x16xf32> to memref<2xf32, strided<[96], offset: 69>>
// CHECK-NEXT:    return
func.func @subviews(%m: memref<16x16xf32>) -> memref<2xf32, strided<[96], offset: 69>> {
  %0 = memref.subview %m[2, 5] [6, 1] [2, 1] : memref<16x16xf32> to memref<6xf32, strided<[32], offset: 37>>
  %1 = memref.subview %0[1] [2] [3] : memref<6xf32, strided<[32], offset: 37>> to memref<2xf32, strided<[96], offset: 69>>
  return %1 : memref<2xf32, strided<[96], offset: 69>>
}

// MLIR would take one subview to drop the first dimension, since that has the stride of the third.
// CHECK-LABEL: func.func @unclear_dimensions
// CHECK-COUNT-2: memref.subview
func.func @unclear_dimensions(%m: memref<4x6x2xf32, strided<[?, 2, ?]>>) -> memref<1x3xf32, strided<[?, 2]>> {
  %0 = memref.subview %m[0, 0, 0] [2, 4, 1] [1, 1, 1] : memref<4x6x2xf32, strided<[?, 2, ?]>> to memref<2x4xf32, strided<[?, 2]>>
  %1 = memref.subview %0[0, 0] [1, 3] [1, 1] : memref<2x4xf32, strided<[?, 2]>> to memref<1x3xf32, strided<[?, 2]>>
  return %1 : memref<1x3xf32, strided<[?, 2]>>
}

// CHECK-LABEL: func.func @reshapes
// CHECK-NEXT:    memref.collapse_shape %arg0 {{.}}[0, 1, 2]] : memref<?x3x4xf32> into memref<?xf32>
// CHECK-NEXT:    memref.collapse_shape %arg0 {{.}}[0], [1, 2]] : memref<?x3x4xf32> into memref<?x12xf32>
// CHECK-NEXT:    memref.expand_shape %arg0 {{.}}[0], [1], [2, 3]] output_shape [%arg1, 3, 2, 2]
// CHECK-NEXT:    return
func.func @reshapes(%m: memref<?x3x4xf32>, %n: index) -> (memref<?xf32>, memref<?x12xf32>, memref<?x3x2x2xf32>) {
  %0 = memref.collapse_shape %m [[0, 1], [2]] : memref<?x3x4xf32> into memref<?x4xf32>
  %1 = memref.collapse_shape %0 [[0, 1]] : memref<?x4xf32> into memref<?xf32>
  %2 = memref.expand_shape %1 [[0, 1]] output_shape [%n, 12] : memref<?xf32> into memref<?x12xf32>
  %3 = memref.expand_shape %1 [[0, 1, 2, 3]] output_shape [%n, 3, 2, 2] : memref<?xf32> into memref<?x3x2x2xf32>
  return %1, %2, %3 : memref<?xf32>, memref<?x12xf32>, memref<?x3x2x2xf32>
}

// CHECK-LABEL: func.func @split_in_another_way
// CHECK-NEXT:    memref.collapse_shape
// CHECK-NEXT:    memref.expand_shape
func.func @split_in_another_way(%m: memref<?x?xf32>, %a: index, %b: index) -> memref<?x?xf32> {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  %1 = memref.expand_shape %0 [[0, 1]] output_shape [%a, %b] : memref<?xf32> into memref<?x?xf32>
  return %1 : memref<?x?xf32>
}

// CHECK-LABEL: func.func @cast_first
// CHECK-NEXT:    memref.collapse_shape %arg0 {{.*}} into memref<12xf32>
// CHECK-NEXT:    memref.cast
func.func @cast_first(%m: memref<3x4xf32>) -> memref<?xf32> {
  %0 = memref.cast %m : memref<3x4xf32> to memref<?x?xf32>
  %1 = memref.collapse_shape %0 [[0, 1]] : memref<?x?xf32> into memref<?xf32>
  return %1 : memref<?xf32>
}

// CHECK-LABEL: func.func @put_together_again
// CHECK-NEXT:    return %arg0
func.func @put_together_again(%m: memref<?xf32, strided<[2], offset: ?>>) -> memref<?xf32, strided<[2], offset: ?>> {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m
      : memref<?xf32, strided<[2], offset: ?>> -> memref<f32>, index, index, index
  %0 = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [2]
      : memref<f32> to memref<?xf32, strided<[2], offset: ?>>
  return %0 : memref<?xf32, strided<[2], offset: ?>>
}

// CHECK-LABEL: func.func @unread_realloc
// CHECK-NEXT:    memref.dealloc %arg0
// CHECK-NEXT:    return
func.func @unread_realloc(%m: memref<4xf32>) {
  %0 = memref.realloc %m : memref<4xf32> to memref<8xf32>
  memref.dealloc %0 : memref<8xf32>
  return
}

// CHECK-LABEL: func.func private @use
// CHECK-COUNT-2: memref.subview
func.func private @use(memref<?xf32, strided<[1], offset: ?>>)
%n = builtin.unrealized_conversion_cast to index
%a = memref.subview %b[1] [%n] [1] : memref<?xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[1], offset: ?>>
%b = memref.subview %a[1] [%n] [1] : memref<?xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[1], offset: ?>>
func.call @use(%b) : (memref<?xf32, strided<[1], offset: ?>>) -> ()
