// RUN: stratir opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constant_size
// CHECK-NEXT: %[[A:.*]] = memref.alloc(%arg0) : memref<4x?xf32>
// CHECK-NEXT: memref.cast %[[A]] : memref<4x?xf32> to memref<?x?xf32>
func.func @constant_size(%n: index) -> memref<?x?xf32> {
  %c4 = arith.constant 4 : index
  %a = memref.alloc(%c4, %n) : memref<?x?xf32>
  return %a : memref<?x?xf32>
}

// CHECK-LABEL: @negative_size
// CHECK: memref.alloc(%c-1) : memref<?xf32>
func.func @negative_size() -> memref<?xf32> {
  %n = arith.constant -1 : index
  %a = memref.alloc(%n) : memref<?xf32>
  return %a : memref<?xf32>
}

// CHECK-LABEL: @never_read
// CHECK-NEXT: return
func.func @never_read(%i: index, %x: f32) {
  %a = memref.alloc() : memref<4xf32>
  memref.store %x, %a[%i] : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  return
}

// CHECK-LABEL: @stored_away
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: memref.store
func.func @stored_away(%out: memref<memref<f32>>) {
  %a = memref.alloc() : memref<f32>
  memref.store %a, %out[] : memref<memref<f32>>
  return
}

// CHECK-LABEL: @casts
// CHECK-NEXT: %[[X:.*]] = memref.load %arg0[%arg1] : memref<4xf32>
// CHECK-NEXT: return %[[X]]
func.func @casts(%m: memref<4xf32>, %i: index) -> f32 {
  %u = memref.cast %m : memref<4xf32> to memref<*xf32>
  %d = memref.cast %u : memref<*xf32> to memref<?xf32>
  memref.copy %d, %m : memref<?xf32> to memref<4xf32>
  %x = memref.load %d[%i] : memref<?xf32>
  return %x : f32
}

// CHECK-LABEL: @dims
// CHECK: return %c3, %arg1, %arg0
func.func @dims(%m: index, %n: index) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = memref.alloc(%m, %n) : memref<?x3x?xf32>
  %s = memref.subview %a[0, 0, 0] [1, 3, %m] [1, 1, 1] : memref<?x3x?xf32> to memref<3x?xf32, strided<[?, 1]>>
  %0 = memref.dim %a, %c1 : memref<?x3x?xf32>
  %1 = memref.dim %a, %c2 : memref<?x3x?xf32>
  %2 = memref.dim %s, %c1 : memref<3x?xf32, strided<[?, 1]>>
  return %0, %1, %2 : index, index, index
}

// CHECK-LABEL: @subviews
// CHECK-NEXT: %[[S:.*]] = memref.subview %arg0[2] [3] [1] : memref<8xf32> to memref<3xf32, strided<[1], offset: 2>>
// CHECK-NEXT: memref.load %[[S]][%arg1]
func.func @subviews(%m: memref<8xf32>, %i: index) -> f32 {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %all = memref.subview %m[0] [8] [1] : memref<8xf32> to memref<8xf32, strided<[1]>>
  %s = memref.subview %all[%c2] [%c3] [1] : memref<8xf32, strided<[1]>> to memref<?xf32, strided<[1], offset: ?>>
  %x = memref.load %s[%i] : memref<?xf32, strided<[1], offset: ?>>
  return %x : f32
}

// CHECK-LABEL: @undone
// CHECK: return %arg0, %c6
func.func @undone(%m: memref<4x6xf32>) -> (memref<4x6xf32>, index) {
  %0 = memref.collapse_shape %m [[0, 1]] : memref<4x6xf32> into memref<24xf32>
  %1 = memref.expand_shape %0 [[0, 1]] output_shape [4, 6] : memref<24xf32> into memref<4x6xf32>
  %2 = memref.transpose %1 (i, j) -> (j, i) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
  %3 = memref.transpose %2 (i, j) -> (j, i) : memref<6x4xf32, strided<[1, 6]>> to memref<4x6xf32>
  %4:6 = memref.extract_strided_metadata %3 : memref<4x6xf32> -> memref<f32>, index, index, index, index, index
  return %3, %4#4 : memref<4x6xf32>, index
}

// CHECK-LABEL: @scopes
// CHECK-NEXT: memref.store
// CHECK-NEXT: memref.alloca_scope
// CHECK-NEXT: memref.alloca()
func.func @scopes(%m: memref<f32>, %x: f32) {
  memref.alloca_scope {
    memref.store %x, %m[] : memref<f32>
  }
  memref.alloca_scope {
    %a = memref.alloca() : memref<f32>
    func.call @scopes(%a, %x) : (memref<f32>, f32) -> ()
  }
  return
}
