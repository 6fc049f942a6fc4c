// RUN: stratir opt %s --forward-stores --dead-stores | FileCheck %s

func.func private @opaque()

// CHECK-LABEL: @indices
// CHECK: %[[AGAIN:.*]] = memref.load
// CHECK-NEXT: return %arg2, %[[AGAIN]]
func.func @indices(%m: memref<4x4xi32>, %i: index, %x: i32, %y: i32) -> (i32, i32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  memref.store %x, %m[%i, %zero] : memref<4x4xi32>
  memref.store %y, %m[%zero, %one] : memref<4x4xi32>
  %0 = memref.load %m[%i, %zero] : memref<4x4xi32>
  memref.store %y, %m[%one, %i] : memref<4x4xi32>
  %1 = memref.load %m[%i, %zero] : memref<4x4xi32>
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @stride_may_be_zero
// CHECK: memref.load
func.func @stride_may_be_zero(%m: memref<4xi32, strided<[?]>>, %x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  memref.store %x, %m[%zero] : memref<4xi32, strided<[?]>>
  memref.store %y, %m[%one] : memref<4xi32, strided<[?]>>
  %0 = memref.load %m[%zero] : memref<4xi32, strided<[?]>>
  return %0 : i32
}

// CHECK-LABEL: @private_buffer
// CHECK-NEXT: call @opaque
// CHECK-NEXT: return %arg1
func.func @private_buffer(%i: index, %x: i32) -> i32 {
  %m = memref.alloc() : memref<4xi32>
  memref.store %x, %m[%i] : memref<4xi32>
  call @opaque() : () -> ()
  %0 = memref.load %m[%i] : memref<4xi32>
  memref.dealloc %m : memref<4xi32>
  return %0 : i32
}

// CHECK-LABEL: @written_through_a_view
// CHECK-COUNT-2: memref.store
// CHECK-NEXT: memref.load
func.func @written_through_a_view(%i: index, %x: i32, %y: i32) -> i32 {
  %m = memref.alloca() : memref<4xi32>
  %view = memref.cast %m : memref<4xi32> to memref<?xi32>
  memref.store %x, %m[%i] : memref<4xi32>
  memref.store %y, %view[%i] : memref<?xi32>
  %0 = memref.load %m[%i] : memref<4xi32>
  return %0 : i32
}
