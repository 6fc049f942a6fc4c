// RUN: stratir opt %s -O | FileCheck %s

// A masked op is not its unmasked like, and stays with its mask. An unused one goes.
// CHECK-LABEL: func.func @masked
// CHECK:         %[[ALL:.*]] = vector.reduction <add>
// CHECK-NEXT:    %[[SOME:.*]] = vector.mask %arg1 { vector.reduction <add>
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      vector.create_mask
// CHECK-NEXT:      vector.mask %{{.*}} { vector.reduction <add>
// CHECK:         return %[[ALL]], %[[ALL]], %[[SOME]]
func.func @masked(%v: vector<4xi64>, %k: vector<4xi1>, %n: index) -> (i64, i64, i64, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %all = vector.reduction <add>, %v : vector<4xi64> into i64
  %again = vector.reduction <add>, %v : vector<4xi64> into i64
  %some = vector.mask %k { vector.reduction <add>, %v : vector<4xi64> into i64 } : vector<4xi1> -> i64
  %unused = vector.mask %k { vector.reduction <mul>, %v : vector<4xi64> into i64 } : vector<4xi1> -> i64
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %all) -> i64 {
    %m = vector.create_mask %i : vector<4xi1>
    %part = vector.mask %m { vector.reduction <add>, %v : vector<4xi64> into i64 } : vector<4xi1> -> i64
    %next = arith.addi %sum, %part : i64
    scf.yield %next : i64
  }
  return %all, %again, %some, %total : i64, i64, i64, i64
}

// No store is dropped or forwarded past a masked transfer, or past a store through a cast.
// CHECK-LABEL: func.func @memory
// CHECK:         memref.store
// CHECK-NEXT:    vector.mask %arg1 { vector.transfer_write
// CHECK-NEXT:    memref.load
// CHECK:         memref.store
// CHECK-NEXT:    memref.load
func.func @memory(%v: vector<4xf32>, %k: vector<4xi1>, %p: f32) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %m = memref.alloca() : memref<4xf32>
  memref.store %p, %m[%c0] : memref<4xf32>
  vector.mask %k { vector.transfer_write %v, %m[%c0] : vector<4xf32>, memref<4xf32> } : vector<4xi1>
  %x = memref.load %m[%c0] : memref<4xf32>
  %whole = vector.type_cast %m : memref<4xf32> to memref<vector<4xf32>>
  memref.store %v, %whole[] : memref<vector<4xf32>>
  %y = memref.load %m[%c0] : memref<4xf32>
  return %x, %y : f32, f32
}

// A transfer on a tensor has no effect.
// CHECK-LABEL: func.func @tensors
// CHECK-NEXT:    %[[V:.*]] = vector.transfer_read
// CHECK-NEXT:    return %[[V]], %[[V]]
func.func @tensors(%t: tensor<?xf32>, %i: index, %p: f32, %v: vector<4xf32>) -> (vector<4xf32>, vector<4xf32>) {
  %0 = vector.transfer_read %t[%i], %p : tensor<?xf32>, vector<4xf32>
  %1 = vector.transfer_write %v, %t[%i] : vector<4xf32>, tensor<?xf32>
  %2 = vector.transfer_read %t[%i], %p : tensor<?xf32>, vector<4xf32>
  return %0, %2 : vector<4xf32>, vector<4xf32>
}
