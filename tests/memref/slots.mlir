// RUN: stratir opt %s --sroa --mem2reg | FileCheck %s

// CHECK-LABEL: @matrix
// CHECK-NOT: memref
// CHECK: return %arg1, %arg0
func.func @matrix(%x: f32, %y: f32) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloca() : memref<2x2xf32>
  memref.store %x, %a[%c0, %c1] : memref<2x2xf32>
  memref.store %y, %a[%c1, %c0] {alignment = 8} : memref<2x2xf32>
  %0 = memref.load %a[%c1, %c0] : memref<2x2xf32>
  %1 = memref.load %a[%c0, %c1] : memref<2x2xf32>
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @through_a_scope
// CHECK-NOT: memref.alloca()
// CHECK: %[[R:.*]] = memref.alloca_scope
// CHECK-NEXT: memref.alloca_scope.return %arg0
// CHECK: return %[[R]]
func.func @through_a_scope(%x: f32) -> f32 {
  %a = memref.alloca() : memref<f32>
  memref.alloca_scope {
    memref.store %x, %a[] : memref<f32>
  }
  %0 = memref.load %a[] : memref<f32>
  return %0 : f32
}

// CHECK-LABEL: @kept
// CHECK: memref.alloca() : memref<2xf32>
// CHECK: memref.alloca() : memref<3xf32>
// CHECK: memref.alloca() : memref<f32>
func.func @kept(%i: index, %out: memref<memref<f32>>) -> (f32, f32) {
  %c3 = arith.constant 3 : index
  %dynamic = memref.alloca() : memref<2xf32>
  %outside = memref.alloca() : memref<3xf32>
  %escapes = memref.alloca() : memref<f32>
  %0 = memref.load %dynamic[%i] : memref<2xf32>
  %1 = memref.load %outside[%c3] : memref<3xf32>
  memref.store %escapes, %out[] : memref<memref<f32>>
  return %0, %1 : f32, f32
}
